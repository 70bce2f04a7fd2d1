//! `shapewright render --shuffle`: writes unrelated pictures of one scene.

use super::destination::{FileSequence, InputFiles};
use super::flags::DeviceFlags;
use super::output::{progress, report, warn, while_busy};
use super::scene_flags::{LoadedShot, SceneFlags};
use crate::app::pictures::{PictureOptions, Shard, ShuffledRun};
use crate::app::video::VideoFormat;
use crate::base::limits;
use crate::{Shot, ShotRenderer, Shuffle};
use anyhow::{Result, ensure};
use std::ops::ControlFlow;
use std::path::Path;

pub(super) struct ShuffleRequest<'a> {
    pub output: &'a Path,
    pub count: u32,
    pub shard: Option<Shard>,
    pub environment: Option<String>,
    pub options: PictureOptions,
}

impl ShuffleRequest<'_> {
    pub fn run(self, flags: &mut SceneFlags, device: &DeviceFlags) -> Result<()> {
        let Self { output, count, shard, environment, options } = self;
        limits::PICTURES.check(count)?;
        ensure!(
            VideoFormat::of(output).is_none(),
            "shuffled pictures make no video; end {} in .png",
            output.display()
        );
        // A name with no extension is taken for a folder, as so many files call for.
        let output = &if output.extension().is_none() { output.join("") } else { output.to_owned() };
        let (seed, variation) = flags.take_variety();
        let LoadedShot { shot, file, inputs } = flags.load(|scene| {
            (scene.shuffle.seed, scene.shuffle.variation) =
                (seed.or(scene.shuffle.seed), variation.or(scene.shuffle.variation));
            if environment.is_some() {
                (scene.light.environment, scene.shuffle.environments) = (environment, Vec::new());
            }
            Ok(())
        })?;
        let mut shuffle = Shuffle::new(shot)?;
        let sequence =
            FileSequence::after(output, "png", InputFiles { file: file.as_deref(), inputs: &inputs })?;
        sequence.warn_of_leftovers(count.into(), &["png", "npz"]);
        let run = ShuffledRun::new(
            &shuffle,
            sequence.stem,
            count,
            shard.unwrap_or(Shard::WHOLE),
            options,
            &inputs,
        )?;
        if run.kept > 0 {
            report(
                "note",
                format_args!(
                    "{} of the pictures are there already, and {} are left",
                    run.kept,
                    run.missing.len()
                ),
            );
        }
        // A run that only merges its shards needs no device.
        let mut renderer: Option<ShotRenderer> = None;
        let draw = |shot: &mut Shot| {
            let renderer = match &mut renderer {
                Some(renderer) => renderer,
                none => {
                    let gpu = device.gpu()?;
                    let made =
                        none.insert(while_busy("Preparing the model", || options.renderer(&gpu, shot))?);
                    warn(made.warnings());
                    made
                }
            };
            Ok(options.draw_now(renderer, shot)?)
        };
        let bar = progress(run.missing.len() as u64, "pictures")?;
        let finished = run.finish(&mut shuffle, draw, |done| {
            bar.set_position(done as u64);
            ControlFlow::Continue(())
        });
        bar.finish_and_clear();
        finished.map(|warning| warn(&warning))
    }
}
