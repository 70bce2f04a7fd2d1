//! Takes a shot through its time, and hands its people to a writer, a batch at a time.

use super::keys::Moment;
use super::options::{ExportOptions, SceneFormat};
use super::person::PersonBaker;
use super::prepared_model::{PreparedModel, lost_lines, with_allowed_images};
use crate::base::sorted::sorted_unique;
use crate::formats::baked_scene::{Person, SceneWriter, Stage};
use crate::formats::{GlbSceneWriter, UsdOptions, UsdWriter};
use crate::{Model, Result, Shot, Warning};
use rayon::prelude::*;
use std::io::{Seek, Write};
use std::path::PathBuf;

/// One pass through the scene's time records at most this many moments, of about 100 bytes each.
const MOMENTS_PER_PASS: usize = 2_000_000;
/// This many people are baked side by side, and are in memory at once.
const BATCH: usize = 16;
/// About this fraction of a pass's time goes to recording it.
const RECORDING_SHARE: f32 = 0.1;

/// The distinct models of a shot, with their images allowed.
pub(super) struct Models {
    distinct: Vec<Model>,
    /// For each of the shot's crowds, its place in `distinct`.
    of_crowds: Vec<usize>,
    /// The files that the models were read from.
    pub sources: Vec<PathBuf>,
}

pub(super) struct Exporter<'a> {
    pub options: &'a ExportOptions,
    pub stage: Stage,
    /// Everyone's group and slot.
    pub people: Vec<[usize; 2]>,
    pub warnings: Vec<Warning>,
    prepared: Vec<PreparedModel<'a>>,
    of_crowds: &'a [usize],
}

impl Models {
    pub fn of(shot: &Shot, options: &ExportOptions) -> Result<Self> {
        let mut originals: Vec<&Model> = Vec::new();
        let place = |crowd| {
            let model = crate::Crowd::model(crowd);
            originals.iter().position(|known| known.is(model)).unwrap_or_else(|| {
                originals.push(model);
                originals.len() - 1
            })
        };
        let of_crowds = shot.crowds.iter().map(place).collect();
        // Every outside image is named at once, so that the user is asked only once.
        let (mut distinct, mut sources, mut outside) = (Vec::new(), Vec::new(), Vec::new());
        for model in originals {
            match with_allowed_images(model, options) {
                Err(crate::Error::OutsideImages(images)) => outside.extend(images),
                allowed => {
                    allowed.map(|(model, files)| (distinct.push(model), sources.extend(files))).map(drop)?
                }
            }
        }
        if !outside.is_empty() {
            return Err(crate::Error::OutsideImages(sorted_unique(outside)));
        }
        sources.extend(shot.files().iter().filter_map(|file| crate::base::platform::canonical(file).ok()));
        Ok(Self { distinct, of_crowds, sources: sorted_unique(sources) })
    }
}

impl<'a> Exporter<'a> {
    pub fn new(shot: &Shot, models: &'a Models, options: &'a ExportOptions) -> Result<Self> {
        let (groups, mut warnings) = (shot.characters.len(), Vec::new());
        let of_crowds: Vec<&Model> = models.of_crowds.iter().map(|&model| &models.distinct[model]).collect();
        let stage = super::stage::stage(shot, &of_crowds, options.timeline(shot)?)?;
        // The groups come before the set, and so do their models.
        let of_people =
            &models.distinct[..models.of_crowds[..groups].iter().max().map_or(0, |last| last + 1)];
        let prepared = of_people
            .iter()
            .map(|model| PreparedModel::new(model, options, &mut warnings))
            .collect::<Result<_>>()?;
        warnings.extend(of_crowds[groups..].iter().filter_map(|model| lost_lines(model)));
        let people = (0..groups)
            .flat_map(|group| shot.crowds[group].slots().map(move |slot| [group, slot as usize]))
            .collect();
        Ok(Self { options, stage, people, warnings, prepared, of_crowds: &models.of_crowds })
    }

    pub fn writer<'w>(
        &self,
        stage: &Stage,
        out: &'w mut (impl Write + Seek),
    ) -> Result<Box<dyn SceneWriter + 'w>> {
        let ExportOptions { format, instanceable, .. } = *self.options;
        Ok(match format {
            SceneFormat::Glb => Box::new(GlbSceneWriter::new(stage, out)),
            _ => Box::new(UsdWriter::new(
                stage,
                UsdOptions { is_package: format == SceneFormat::Usdz, is_instanceable: instanceable },
                out,
            )?),
        })
    }

    /// Bakes these people over a stage's timeline, and returns the warnings. `step` is told the fraction that is done.
    pub fn bake(
        &self,
        (shot, stage): (&mut Shot, &Stage),
        people: &[[usize; 2]],
        step: &mut dyn FnMut(f32) -> Result<()>,
        take: &mut dyn FnMut(Person) -> Result<()>,
    ) -> Result<Vec<Warning>> {
        let (ticks, mut warnings, mut done) = (stage.timeline.last_tick() + 1, Vec::new(), 0);
        for pass in people.chunks((MOMENTS_PER_PASS / ticks as usize).max(1)) {
            let mut report =
                |share: f32| step((done as f32 + share * pass.len() as f32) / people.len() as f32);
            let mut moments: Vec<Vec<Moment>> =
                pass.iter().map(|_| Vec::with_capacity(ticks as usize)).collect();
            for tick in 0..ticks {
                report(RECORDING_SHARE * tick as f32 / ticks as f32)?;
                shot.seek(stage.timeline.seconds(tick))?;
                pass.iter()
                    .zip(&mut moments)
                    .for_each(|(&[group, slot], own)| own.push(Moment::of(&shot.crowds[group], slot as u32)));
            }
            for (index, batch) in pass.chunks(BATCH).zip(moments.chunks(BATCH)).enumerate() {
                report(
                    RECORDING_SHARE + (1.0 - RECORDING_SHARE) * (index * BATCH) as f32 / pass.len() as f32,
                )?;
                let crowds = &shot.crowds;
                let bake = |(&person, moments): (&[usize; 2], &Vec<Moment>)| {
                    let baker = PersonBaker {
                        prepared: &self.prepared[self.of_crowds[person[0]]],
                        stage,
                        atlas: self.options.atlas,
                    };
                    let mut warnings = Vec::new();
                    Ok((baker.bake(&crowds[person[0]], person, moments, &mut warnings)?, warnings))
                };
                for (person, own) in batch.0.par_iter().zip(batch.1).map(bake).collect::<Result<Vec<_>>>()? {
                    person.map_or(Ok(()), &mut *take)?;
                    for warning in own {
                        warnings.extend((!warnings.contains(&warning)).then_some(warning));
                    }
                }
            }
            done += pass.len();
        }
        Ok(warnings)
    }
}
