//! `shapewright render`

use super::destination::{self, Run};
use super::flags::{CastFlags, DeviceFlags, ModelFlags};
use super::output::{progress, warn, while_busy};
use super::values::{self, Angles, Msaa, Switch};
use crate::crowd::usual_clip;
use crate::files::write_file;
use crate::mesh::Extent;
use crate::sight::Orbit;
use crate::subject::{Cast, floor, outline, outline_at_rest};
use crate::{Background, Camera, Crowd, GpuCrowd, GpuModel, RendererOptions, Scene, Studio, Warning, limits};
use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use glam::{Quat, Vec3};
use indicatif::{ProgressBar, ProgressIterator};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  shapewright render -o figure.png
  shapewright render hero.glb --slider weight=0.7 --clip walk --time 0.3 -o hero.png
  shapewright render --focus head --camera 30,5 --transparent -o portrait.png
  shapewright render hero.glb --animation dance.bvh --clip dance --time 2 -o dance.png
  shapewright render --crowd 500 --seed 7 -o crowd.png
  shapewright render --clip run --frames 24 -o run.png    (writes run_0000.png to run_0023.png)";

/// A sequence is framed on this many of its moments at most.
const FRAMED_MOMENTS: usize = 32;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Its size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
    /// No background; the ground leaves only its shadow
    #[arg(long)]
    transparent: bool,
    /// Degrees around and above the characters, where 0,0 looks from +Z; a ZOOM of 2 halves the distance
    #[arg(long, value_name = "YAW,PITCH[,ZOOM]", value_parser = values::angles, allow_hyphen_values = true)]
    camera: Option<Angles>,
    /// Frame what this joint and its descendants carry
    #[arg(long, value_name = "JOINT")]
    focus: Option<String>,
    /// Frame the characters as posed, or their unshaped rest pose so that pictures compare
    #[arg(long, value_name = "posed|rest", default_value = "posed", hide_possible_values = true)]
    fit: Fit,
    /// Samples a pixel
    #[arg(long, value_name = "1|4", default_value = "4", hide_possible_values = true)]
    msaa: Msaa,
    /// Whether the key light casts shadows
    #[arg(long, value_name = "on|off", default_value = "on", hide_possible_values = true)]
    shadows: Switch,
    /// Brighten or darken
    #[arg(long, value_name = "STOPS", default_value = "0", value_parser = values::number, allow_negative_numbers = true)]
    exposure: f32,
    /// Write N numbered pictures of one turn
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    turntable: Option<u32>,
    /// Write N numbered pictures of one loop of the clip
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    cast: CastFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Fit {
    Posed,
    Rest,
}

impl Render {
    pub fn run(mut self) -> Result<()> {
        self.model.lends_figure = true;
        limits::PIXELS_A_SIDE.check(self.size[0].max(self.size[1]))?;
        let count = self.turntable.max(self.frames);
        ensure!(
            [self.turntable, self.frames].iter().all(|one| one.is_none() || *one == count),
            "--turntable and --frames need the same N"
        );
        let (subject, cast, clips) = self.cast.open(&self.model)?;
        let paths = match count {
            Some(count) => {
                let run = Run::after(&self.output, "png", &subject)?;
                run.check(count.into(), &["png"], &subject)?;
                (0..count).map(|index| run.path(index.into(), "png")).collect()
            }
            None => vec![destination::file(&self.output, "png", &subject)?],
        };
        let crowds = self.cast.crowds(&subject, &cast, &clips)?;
        let times = self.times(&crowds, &cast, &clips)?;
        let (camera, pivot) = self.camera(&crowds, &cast, &times)?;
        let scene = Scene {
            shadows: self.shadows == Switch::On,
            ground: floor(&crowds),
            background: if self.transparent { Background::Transparent } else { Background::Studio },
            exposure: self.exposure,
            msaa: self.msaa == Msaa::Four,
            ..Scene::default()
        };

        let gpu = self.device.gpu()?;
        let is_crowd = crowds[0].len() > 1 && !matches!(cast, Cast::Lineup(_));
        let detail_levels = self.cast.lod.map_or(is_crowd, |lod| lod == Switch::On);
        let options = RendererOptions { detail_levels, ..RendererOptions::for_device(&gpu.device) };
        let mut on_device = Vec::new();
        for crowd in &crowds {
            let model = while_busy("Preparing the model", || {
                GpuModel::new(&gpu.device, &gpu.queue, &crowd.worn_model(), &options)
            })?;
            warn(model.warnings());
            on_device.push(GpuCrowd::new(&model)?);
        }
        let mut pairs: Vec<_> = on_device.iter_mut().zip(&crowds).collect();
        let mut studio = Studio::new(&gpu.device, &gpu.queue)?;
        let progress = count.map_or(Ok(ProgressBar::hidden()), |count| progress(count.into(), "pictures"))?;
        for index in (0..count.unwrap_or(1)).progress_with(progress) {
            let turn = Quat::from_rotation_y(
                self.turntable.map_or(0.0, |count| std::f32::consts::TAU * index as f32 / count as f32),
            );
            let around = |point: Vec3| pivot + turn * (point - pivot);
            let camera = Camera {
                eye: around(camera.eye),
                target: around(camera.target),
                up: turn * camera.up,
                ..camera
            };
            let time = times[index as usize % times.len()];
            let picture = studio.picture(&mut pairs, &Scene { camera, time, ..scene }, self.size)?;
            write_file(&paths[index as usize], |out| Ok(picture.write_png(out)?))?;
        }
        Ok(())
    }

    /// With several models, the loop is the longest of their clips.
    fn times(&self, crowds: &[Crowd], cast: &Cast, clips: &[Option<usize>]) -> Result<Vec<f32>> {
        let Some(count) = self.frames else { return Ok(vec![self.cast.time]) };
        let unasked = usual_clip(crowds[0].model()).filter(|_| matches!(cast, Cast::Varied { .. }));
        let playing =
            crowds.iter().zip(clips).filter_map(|(crowd, clip)| crowd.model().clips().get(clip.or(unasked)?));
        let longest = playing
            .max_by(|a, b| a.duration().total_cmp(&b.duration()))
            .context("--frames needs a clip to play; name one with --clip")?;
        Ok((0..count)
            .map(|frame| self.cast.time + longest.lead + longest.duration() * frame as f32 / count as f32)
            .collect())
    }

    /// The first picture's camera, and the point that a turntable turns about.
    fn camera(&self, crowds: &[Crowd], cast: &Cast, times: &[f32]) -> Result<(Camera, Vec3)> {
        let times: Vec<f32> = times.iter().copied().step_by(times.len().div_ceil(FRAMED_MOMENTS)).collect();
        let mut points = Vec::new();
        for (crowd, carried) in crowds.iter().zip(self.focused_nodes(crowds)?) {
            points.extend(match self.fit {
                Fit::Posed => outline(crowd, &times, |node| carried[node]),
                Fit::Rest => outline_at_rest(crowd, |node| carried[node]),
            });
        }
        if points.is_empty() && !crowds.iter().all(Crowd::is_empty) {
            if let Some(joint) = &self.focus {
                bail!("joint {joint:?} carries no vertices to focus on");
            }
            warn(&[Warning::repaired("the model", "it has no mesh to draw, so the picture is empty")]);
        }
        let pivot = Extent::of(points.iter().copied()).center();
        if self.turntable.is_some() {
            points = lathed(&points, pivot);
        }
        let (yaw, pitch) = cast.angles(crowds.iter().map(Crowd::model));
        let Angles { yaw, pitch, zoom } = self.camera.unwrap_or(Angles { yaw, pitch, zoom: 1.0 });
        let orbit = Orbit::framing(&points, yaw, pitch, self.size[0] as f32 / self.size[1] as f32);
        Ok((Orbit { distance: orbit.distance / zoom, ..orbit }.camera(), pivot))
    }

    /// For each crowd, whether each node is framed. The joint must be in one of their models.
    fn focused_nodes(&self, crowds: &[Crowd]) -> Result<Vec<Vec<bool>>> {
        let Some(joint) = &self.focus else {
            return Ok(crowds.iter().map(|crowd| vec![true; crowd.model().nodes().len()]).collect());
        };
        if crowds.iter().all(|crowd| crowd.resolver.joint_nodes(joint).is_err()) {
            crowds[0].resolver.joint_nodes(joint)?;
        }
        let carried = |crowd: &Crowd| {
            let nodes = crowd.resolver.joint_nodes(joint).unwrap_or_default();
            crowd.model().hierarchy().at_or_below(|node| nodes.contains(&node))
        };
        Ok(crowds.iter().map(carried).collect())
    }
}

/// Rings that hold the points however they turn about the upright through `pivot`.
fn lathed(points: &[Vec3], pivot: Vec3) -> Vec<Vec3> {
    const BANDS: usize = 64;
    let extent = Extent::of(points.iter().copied());
    let band_height = extent.size().y / BANDS as f32;
    let mut radii = [0.0f32; BANDS];
    for point in points {
        let radius = &mut radii[(((point.y - extent.min.y) / band_height) as usize).min(BANDS - 1)];
        *radius = radius.max((point - pivot).with_y(0.0).length());
    }
    let rims = (0..BANDS).flat_map(|band| {
        [band, band + 1].map(|edge| (extent.min.y + edge as f32 * band_height, radii[band]))
    });
    let ring = |(height, radius): (f32, f32)| {
        (0..360).step_by(10).map(move |angle| {
            pivot.with_y(height) + Quat::from_rotation_y((angle as f32).to_radians()) * Vec3::X * radius
        })
    };
    rims.flat_map(ring).collect()
}
