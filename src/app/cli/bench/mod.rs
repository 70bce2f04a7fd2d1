//! `shapewright bench`, which times the frames of a scene file or of the benchmark grid.

mod grid;
mod report;
mod scene;

use super::destination::{self, InputFiles};
use super::flags::{DeviceFlags, ModelFlags};
use super::output::{print, warn};
use super::scene_flags::load;
use super::values::{self, ArgChoices, Msaa, Switch};
use crate::ShotRenderer;
use crate::app::documents::SceneSource;
use crate::app::files::write_file;
use crate::base::limits;
use crate::scene::AmbientSource;
use crate::{Gpu, Lighting, Scene};
use anyhow::{Context, Result, ensure};
use clap::value_parser;
use grid::{Grid, GridFlags};
use report::{Timings, Workload, milliseconds};
use scene::PlayedScene;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "Examples:
  shapewright bench builtin:square --time 4
  shapewright bench --count 1000
  shapewright bench hero.glb --count 100 --lod off --png crowd.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Bench {
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size, help_heading = "Picture")]
    size: [u32; 2],
    /// Frames to time
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Frames to draw before timing starts
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(..=1_000_000))]
    warmup: u32,
    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::number, allow_negative_numbers = true)]
    time: f32,
    /// Samples per pixel [default: 4 for a scene, 1 for the grid]
    #[arg(long, choices = "1|4", help_heading = "Picture")]
    msaa: Option<Msaa>,
    /// Whether the light casts shadows [default: on for a scene, off for the grid]
    #[arg(long, choices = "on|off", help_heading = "Picture")]
    shadows: Option<Switch>,
    /// Whether the studio gives the light, with tone mapping [default: a scene's own, off for the grid]
    #[arg(long, choices = "on|off", help_heading = "Picture")]
    environment: Option<Switch>,
    /// Whether distant characters use simplified levels of detail [default: on]
    #[arg(long, choices = "on|off", help_heading = "Picture")]
    lod: Option<Switch>,
    /// Write the last frame
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    grid: GridFlags,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    model: ModelFlags,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        print(match self.model.scene()? {
            Some(source) => self.time_scene(source, start)?,
            None => self.time_grid(start)?,
        })
    }

    fn time_scene(&self, mut source: SceneSource, start: Instant) -> Result<Value> {
        ensure!(
            self.grid == GridFlags::default(),
            "a scene has its own people and camera, and takes no flags for the grid"
        );
        limits::check_seconds(self.time.abs() + (self.warmup + self.frames) as f32 / 60.0)
            .context("--time")?;
        if let Some(environment) = self.environment {
            let name = if environment == Switch::On { "on" } else { "off" };
            source.scene.light.environment = Some(AmbientSource::named(name).name()?);
        }
        let shot = load(source)?;
        let open_ms = milliseconds(start.elapsed());
        warn(shot.warnings());
        let inputs = Vec::from_iter(shot.files().into_iter().chain(self.model.files()));
        let png = self.png_path(InputFiles { file: self.model.model.as_deref(), inputs: &inputs })?;

        let gpu = self.device.gpu()?;
        let renderer = ShotRenderer::with_lods(
            &gpu,
            &shot,
            self.lod.map_or(shot.needs_lods(), |lod| lod == Switch::On),
        )?;
        warn(renderer.warnings());
        let count: usize = shot.crowds[..shot.characters.len()].iter().map(|crowd| crowd.len()).sum();
        let (shadows, msaa) =
            (self.shadows != Some(Switch::Off), self.msaa.is_none_or(|msaa| msaa == Msaa::Four));
        let mut played = PlayedScene { shot, renderer, start_time: self.time, shadows, msaa };
        let mut report = self.time_frames(&mut played, &gpu, start, png)?;
        report["count"] = count.into();
        report["open_ms"] = open_ms.into();
        Ok(report)
    }

    fn time_grid(&self, start: Instant) -> Result<Value> {
        limits::CHARACTERS.check(self.grid.count)?;
        let opened = self.model.open()?;
        let png = self.png_path((&opened).into())?;
        let crowd = self.grid.crowd(&opened.primary.model, &opened.shape)?;
        let open_ms = milliseconds(start.elapsed());

        let gpu = self.device.gpu()?;
        let has_studio = self.environment == Some(Switch::On);
        let quality = Scene {
            time: self.time,
            lighting: if has_studio { Lighting::Studio } else { Lighting::Plain },
            tone_mapping: has_studio,
            shadows: self.shadows == Some(Switch::On),
            msaa: self.msaa == Some(Msaa::Four),
            ..Scene::default()
        };
        let mut grid =
            Grid::new(&self.grid, crowd, &opened.shape, &gpu, self.lod != Some(Switch::Off), quality)?;
        let mut report = self.time_frames(&mut grid, &gpu, start, png)?;
        report["count"] = self.grid.count.into();
        report["open_ms"] = open_ms.into();
        if let Some(milliseconds) = grid.copy_milliseconds() {
            report["copy_ms_median"] = milliseconds.into();
        }
        Ok(report)
    }

    fn png_path(&self, inputs: InputFiles) -> Result<Option<PathBuf>> {
        self.png.as_ref().map(|png| destination::file(png, "png", inputs)).transpose()
    }

    fn time_frames(
        &self,
        workload: &mut impl Workload,
        gpu: &Gpu,
        start: Instant,
        png: Option<PathBuf>,
    ) -> Result<Value> {
        let timings = Timings::of(workload, gpu, self.size, [self.warmup, self.frames], start)?;
        let last = workload.picture(self.size)?;
        let mut report = timings.report(&last);
        report["adapter"] = gpu.adapter.get_info().name.into();
        if let Some(path) = &png {
            write_file(path, |out| Ok(last.write_png(out)?))?;
        }
        Ok(report)
    }
}
