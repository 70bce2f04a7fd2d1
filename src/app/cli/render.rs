//! `shapewright render`: frames a scene, and writes a picture, a numbered sequence or a video of it.

use super::destination::{self, FileSequence, InputFiles};
use super::flags::DeviceFlags;
use super::output::{progress, warn, warn_unused, while_busy};
use super::scene_flags::{LoadedShot, SceneFlags};
use super::shuffle::ShuffleRequest;
use super::values::{self, Angles, ArgChoices, Msaa, Switch};
use crate::app::documents::{framing_points, rest_framing_points};
use crate::app::files::check_output;
use crate::app::pictures::{
    Annotations, DEFAULT_FPS, PictureFiles, PictureOptions, Shard, write_in_background,
};
use crate::app::video::{VideoFormat, VideoSettings};
use crate::asset::humanoid::Role;
use crate::asset::mesh::BoundingBox;
use crate::base::limits;
use crate::scene::{AmbientSource, OrbitCamera, SceneDescription};
use crate::{Camera, Crowd, Labels, Picture, Scene, Shot, Warning};
use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, value_parser};
use glam::{Quat, Vec3};
use indicatif::{ProgressBar, ProgressIterator};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  shapewright render -o figure.png
  shapewright render hero.glb --slider weight=0.7 --clip walk --time 0.3 -o hero.png
  shapewright render --focus head --camera 30,5 --transparent -o portrait.png
  shapewright render hero.glb --animation dance.bvh --clip dance --time 2 -o dance.png
  shapewright render --crowd 500 --seed 7 -o crowd.png
  shapewright render --clip run --frames 24 -o run.png    (writes run_0000.png to run_0023.png)
  shapewright render hero.glb --clip walk --turntable 120 -o turn.mp4
  shapewright render builtin:square --size 640x360 --duration 4 -o square.gif
  shapewright render builtin:square --shuffle 100 --labels -o data/";

/// The camera frames a sequence's poses at this many of its times at most.
const MAX_FRAMING_SAMPLES: usize = 32;
const MAX_FRAMES: u32 = 100_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    /// The picture to write, or a video: .mp4 and .webm through ffmpeg, or .gif
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Its size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size, help_heading = "Picture")]
    size: [u32; 2],
    /// No background; the ground leaves only its shadow
    #[arg(long, help_heading = "Picture")]
    transparent: bool,
    /// Degrees around and above the characters, where 0,0 looks from +Z; a ZOOM of 2 halves the distance
    #[arg(long, value_name = "YAW,PITCH[,ZOOM]", value_parser = values::angles, allow_hyphen_values = true, help_heading = "Picture")]
    camera: Option<Angles>,
    /// Frame the vertices that this joint and its descendants move
    #[arg(long, value_name = "JOINT", help_heading = "Picture")]
    focus: Option<String>,
    /// Frame the characters as posed, or their unshaped rest pose so that pictures compare
    #[arg(long, choices = "posed|rest", default_value = "posed", help_heading = "Picture")]
    fit: Fit,
    /// Samples per pixel
    #[arg(long, choices = "1|4", default_value = "4", help_heading = "Picture")]
    msaa: Msaa,
    /// Whether the key light casts shadows
    #[arg(long, choices = "on|off", default_value = "on", help_heading = "Light")]
    shadows: Switch,
    /// Brighten or darken
    #[arg(long, value_name = "STOPS", default_value = "0", value_parser = values::number, allow_negative_numbers = true, help_heading = "Light")]
    exposure: f32,
    /// The light: the studio, an even one, a generated sky or a panorama [default: on, or a scene's own]
    #[arg(long, value_name = "on|off|sky|FILE.hdr", help_heading = "Light")]
    environment: Option<String>,
    /// Write a video, or numbered pictures, of this long from --time [default for a video: the scene or the clip]
    #[arg(long, value_name = "SECONDS", value_parser = values::positive, conflicts_with = "frames", help_heading = "Video")]
    duration: Option<f32>,
    /// Its frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=240), help_heading = "Video")]
    fps: Option<u32>,
    /// Write N numbered pictures of one turn
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000), help_heading = "Video")]
    turntable: Option<u32>,
    /// Write N numbered pictures of one loop of the clip, or of a whole scene
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000), help_heading = "Video")]
    frames: Option<u32>,
    /// Also write each picture's depth, people, body parts, flow and keypoints as .npz, and COCO and MOT files for all
    #[arg(long, help_heading = "Data set")]
    labels: bool,
    /// Write N unrelated pictures, with new people, times, cameras and light; a run that was stopped goes on
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Data set",
        conflicts_with_all = ["camera", "focus", "fit", "time", "duration", "turntable", "frames"])]
    shuffle: Option<u32>,
    /// Draw only this machine's part of them: number I of N, counting from 0 or from 1
    #[arg(long, value_name = "I/N", requires = "shuffle", help_heading = "Data set")]
    shard: Option<Shard>,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    flags: SceneFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Fit {
    Posed,
    Rest,
}

/// Applies the flags that take the place of a scene's own light and camera.
fn override_scene(
    scene: &mut SceneDescription,
    environment: Option<String>,
    is_framed_by_flags: bool,
    has_angles: bool,
) -> Result<()> {
    scene.light.environment = environment.or(scene.light.environment.take());
    if scene.is_character_preview() {
        return Ok(());
    }
    ensure!(!is_framed_by_flags, "--focus and --fit are not for a scene; give it a camera");
    if has_angles {
        scene.duration = Some(scene.seconds());
        scene.camera.clear();
    }
    Ok(())
}

impl Render {
    pub fn run(mut self) -> Result<()> {
        self.flags.model.previews_on_figure = true;
        limits::PIXELS_PER_SIDE.check(self.size[0].max(self.size[1]))?;
        let environment =
            self.environment.as_deref().map(|name| AmbientSource::named(name).name()).transpose()?;
        let options = PictureOptions {
            fps: self.fps(),
            is_transparent: self.transparent,
            shadows: self.shadows == Switch::On,
            msaa: self.msaa == Msaa::Four,
            exposure: self.exposure,
            lods: self.flags.lod.map(|lod| lod == Switch::On),
            ..PictureOptions::new(self.size, self.labels)
        };
        if self.fps.is_some() && !self.is_timed() && !self.labels {
            warn_unused("--fps", "without --duration, --labels or a video");
        }
        match self.shuffle {
            Some(count) => {
                let request =
                    ShuffleRequest { output: &self.output, count, shard: self.shard, environment, options };
                request.run(&mut self.flags, &self.device)
            }
            None => self.write_in_order(environment, options),
        }
    }

    fn write_in_order(mut self, environment: Option<String>, options: PictureOptions) -> Result<()> {
        limits::check_seconds(self.duration.unwrap_or(0.0)).context("--duration")?;
        let count = self.turntable.max(self.frames);
        ensure!(
            [self.turntable, self.frames].iter().all(|one| one.is_none() || *one == count),
            "--turntable and --frames need the same N"
        );
        let video = VideoFormat::of(&self.output).map(|format| VideoSettings {
            format,
            size: self.size,
            fps: self.fps(),
            is_transparent: self.transparent,
        });
        video.as_ref().map_or(Ok(()), VideoSettings::check)?;
        let (is_framed_by_flags, has_angles) =
            (self.focus.is_some() || self.fit != Fit::Posed, self.camera.is_some());
        let LoadedShot { mut shot, file, inputs } =
            self.flags.load(|scene| override_scene(scene, environment, is_framed_by_flags, has_angles))?;
        let source = InputFiles { file: file.as_deref(), inputs: &inputs };
        let times = self.times(shot.span_from(self.flags.time))?;
        let frames = times.len() as u32 - 1;
        let pivot = self.frame_camera(&mut shot, &times[..frames as usize])?;
        let video = video
            .map(|own| {
                destination::file(&self.output, own.format.extension(), source).map(|path| (own, path))
            })
            .transpose()?;
        let is_sequence = count.is_some() || self.is_timed();
        let files = self.picture_files(
            video.as_ref().map(|(_, path)| path.as_path()),
            is_sequence.then_some(frames),
            source,
        )?;
        let annotations =
            Annotations { files: &files, prefix: String::new(), size: self.size, people_each: None };
        if self.labels {
            annotations.check_outputs(&inputs)?;
        }

        let gpu = self.device.gpu()?;
        let mut renderer = while_busy("Preparing the model", || options.renderer(&gpu, &shot))?;
        warn(renderer.warnings());
        if self.labels || video.is_none() {
            warn(&annotations.remove_stale(0..frames, self.labels));
        }
        let progress = if is_sequence { progress(frames.into(), "pictures")? } else { ProgressBar::hidden() };
        write_in_background(&files, None, |write| {
            let mut pictures = (0..frames).progress_with(progress).map(|index| {
                let scenes =
                    [index, index + 1].map(|own| self.turned(shot.scene_at(times[own as usize]), own, pivot));
                Ok((index, options.draw(&mut renderer, &mut shot, scenes)?))
            });
            let Some((video, path)) = &video else {
                return pictures.try_for_each(|drawn| {
                    drawn.and_then(|(index, (picture, labels))| write(index, picture, labels))
                });
            };
            let keeping_labeled = |(index, (picture, labels)): (u32, (Picture, Option<Labels>))| {
                labels.map_or(Ok(()), |labels| write(index, picture.clone(), Some(labels))).map(|()| picture)
            };
            video.write(path, pictures.map(|drawn| drawn.and_then(keeping_labeled)))
        })?;
        if self.labels { annotations.write(&Vec::from_iter(0..frames), || Ok(())) } else { Ok(()) }
    }

    /// Names the pictures, and checks that they may be written. A sequence has its number of frames.
    fn picture_files(
        &self,
        video: Option<&Path>,
        frames: Option<u32>,
        source: InputFiles,
    ) -> Result<PictureFiles> {
        let Some(frames) = frames else {
            let files = PictureFiles::Single(destination::file(&self.output, "png", source)?);
            if self.labels {
                check_output(&files.npz(0), "npz", source.inputs)?;
            }
            return Ok(files);
        };
        let sequence = match video {
            Some(path) => FileSequence { stem: path.with_extension("") },
            None => FileSequence::after(&self.output, "png", source)?,
        };
        // COCO needs a video's frames as pictures too.
        let formats: &[&str] = if self.labels {
            &["png", "npz"]
        } else if video.is_some() {
            &[]
        } else {
            &["png"]
        };
        sequence.check(frames.into(), formats, source)?;
        Ok(PictureFiles::Numbered(sequence.stem))
    }

    fn fps(&self) -> u32 {
        self.fps.unwrap_or(DEFAULT_FPS)
    }

    /// Whether time advances at `fps`, as in a video, and not by a count of pictures.
    fn is_timed(&self) -> bool {
        self.duration.is_some() || VideoFormat::of(&self.output).is_some()
    }

    /// Applies the turntable's rotation for this picture.
    fn turned(&self, scene: Scene, index: u32, pivot: Vec3) -> Scene {
        let Some(count) = self.turntable else { return scene };
        let turn = Quat::from_rotation_y(std::f32::consts::TAU * index as f32 / count as f32);
        let around = |point: Vec3| pivot + turn * (point - pivot);
        let Camera { eye, target, up, .. } = scene.camera;
        Scene {
            camera: Camera { eye: around(eye), target: around(target), up: turn * up, ..scene.camera },
            ..scene
        }
    }

    /// Frames the camera for pictures at these times, and returns the point that a turntable turns about.
    fn frame_camera(&self, shot: &mut Shot, times: &[f32]) -> Result<Vec3> {
        let points = if shot.description.is_character_preview() {
            self.framed_points(&shot.crowds, times)?
        } else {
            limits::check_seconds(times[times.len() - 1].abs()).context("--time")?;
            shot.framing_points()
        };
        let (camera, center) = self.framing(points, shot.default_angles());
        shot.scene.camera = camera;
        Ok(if shot.description.camera.is_empty() { center } else { shot.scene().camera.target })
    }

    /// Returns each picture's time, and then that of the frame after the last. `span` is when the clip or the scene starts,
    /// and how long it lasts.
    fn times(&self, span: Option<(f32, f32)>) -> Result<Vec<f32>> {
        let start = self.flags.time;
        if let Some(count) = self.frames {
            let (first_key, seconds) = span.context("--frames needs a clip to play; name one with --clip")?;
            return Ok((0..=count)
                .map(|frame| start + first_key + seconds * frame as f32 / count as f32)
                .collect());
        }
        let frames_in = |seconds: f32| ((seconds * self.fps() as f32).round() as u32).max(1);
        let count = match self.turntable {
            _ if self.is_timed() => self
                .duration
                .map(frames_in)
                .or(self.turntable)
                .or(span.map(|(_, seconds)| frames_in(seconds))),
            Some(count) => return Ok(vec![start; count as usize + 1]),
            None => Some(1),
        };
        let count =
            count.context("a video needs something that moves: a --clip, a --turntable or a --duration")?;
        ensure!(count <= MAX_FRAMES, "--duration: {count} frames are over the limit of {MAX_FRAMES}");
        Ok((0..=count).map(|frame| start + frame as f32 / self.fps() as f32).collect())
    }

    fn framed_points(&self, crowds: &[Crowd], times: &[f32]) -> Result<Vec<Vec3>> {
        let mut times: Vec<f32> =
            times.iter().copied().step_by(times.len().div_ceil(MAX_FRAMING_SAMPLES)).collect();
        times.dedup();
        let mut points = Vec::new();
        for (crowd, is_framed) in crowds.iter().zip(self.focused_nodes(crowds)?) {
            points.extend(match self.fit {
                Fit::Posed => framing_points(crowd, &times, |node| is_framed[node]),
                Fit::Rest => rest_framing_points(crowd, |node| is_framed[node]),
            });
        }
        if points.is_empty() && !crowds.iter().all(Crowd::is_empty) {
            if let Some(joint) = &self.focus {
                bail!("joint {joint:?} carries no vertices to focus on");
            }
            warn(&[Warning::repaired("the model", "it has no mesh to draw, so the picture is empty")]);
        }
        Ok(points)
    }

    /// The first picture's camera, and the point that a turntable turns about.
    fn framing(&self, mut points: Vec<Vec3>, (yaw, pitch): (f32, f32)) -> (Camera, Vec3) {
        let pivot = BoundingBox::of(points.iter().copied()).center();
        if self.turntable.is_some() {
            points = solid_of_revolution(&points, pivot);
        }
        let Angles { yaw, pitch, zoom } = self.camera.unwrap_or(Angles { yaw, pitch, zoom: 1.0 });
        let orbit = OrbitCamera::framing(&points, yaw, pitch, self.size[0] as f32 / self.size[1] as f32);
        (OrbitCamera { distance: orbit.distance / zoom, ..orbit }.camera(), pivot)
    }

    /// For each crowd, whether each node is framed. The joint must be in one of their models.
    fn focused_nodes(&self, crowds: &[Crowd]) -> Result<Vec<Vec<bool>>> {
        let Some(joint) = &self.focus else {
            return Ok(crowds.iter().map(|crowd| vec![true; crowd.model().nodes().len()]).collect());
        };
        let nodes_in = |crowd: &Crowd| {
            let of_role = || crowd.model().body().ok()?.get(Role::named(joint).ok()?);
            crowd.resolver.joint_nodes(joint).or_else(|error| of_role().map(|node| vec![node]).ok_or(error))
        };
        if crowds.iter().all(|crowd| nodes_in(crowd).is_err()) {
            nodes_in(&crowds[0])?;
        }
        let is_framed = |crowd: &Crowd| {
            let nodes = nodes_in(crowd).unwrap_or_default();
            crowd.model().hierarchy().at_or_below(|node| nodes.contains(&node))
        };
        Ok(crowds.iter().map(is_framed).collect())
    }
}

/// Returns rings that enclose the points at every rotation about the vertical axis through `pivot`.
fn solid_of_revolution(points: &[Vec3], pivot: Vec3) -> Vec<Vec3> {
    const BANDS: usize = 64;
    let bounds = BoundingBox::of(points.iter().copied());
    let band_height = bounds.size().y / BANDS as f32;
    let mut radii = [0.0f32; BANDS];
    for point in points {
        let radius = &mut radii[(((point.y - bounds.min.y) / band_height) as usize).min(BANDS - 1)];
        *radius = radius.max((point - pivot).with_y(0.0).length());
    }
    let rims = (0..BANDS).flat_map(|band| {
        [band, band + 1].map(|edge| (bounds.min.y + edge as f32 * band_height, radii[band]))
    });
    let ring = |(height, radius): (f32, f32)| {
        (0..360).step_by(10).map(move |angle| {
            pivot.with_y(height) + Quat::from_rotation_y((angle as f32).to_radians()) * Vec3::X * radius
        })
    };
    rims.flat_map(ring).collect()
}
