//! Writing shuffled pictures, in a run that can be split among machines and resumed.

use super::annotations::Annotations;
use super::files::PictureFiles;
use super::fingerprint::Fingerprint;
use super::options::PictureOptions;
use super::shard::Shard;
use super::writer::write_in_background;
use crate::app::files::check_output;
use crate::base::limits;
use crate::formats::folder_of;
use crate::{Crowd, Error, Labels, Picture, Shot, Shuffle, Warning};
use anyhow::{Context, Result, bail, ensure};
use std::ops::ControlFlow;
use std::path::PathBuf;

pub(crate) struct ShuffledRun {
    files: PictureFiles,
    count: u32,
    shard: Shard,
    options: PictureOptions,
    fingerprint: Fingerprint,
    people_each: u64,
    /// These pictures of the shard have yet to be drawn.
    pub missing: Vec<u32>,
    /// This many are there from before.
    pub kept: usize,
}

impl ShuffledRun {
    /// Finds out what is left to do, and refuses to write over one of the `inputs` or another run. The pictures are numbered after `stem`.
    pub fn new(
        shuffle: &Shuffle,
        stem: PathBuf,
        count: u32,
        shard: Shard,
        options: PictureOptions,
        inputs: &[PathBuf],
    ) -> Result<Self> {
        limits::PICTURES.check(count)?;
        let folder = folder_of(&stem).to_owned();
        std::fs::create_dir_all(&folder)
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        let shot = shuffle.shot();
        let mut run = Self {
            files: PictureFiles::Numbered(stem),
            count,
            shard,
            options,
            fingerprint: Fingerprint::of(shuffle, &options)?,
            people_each: shot.crowds[..shot.characters.len()].iter().map(Crowd::len).sum::<usize>() as u64,
            missing: Vec::new(),
            kept: 0,
        };
        run.missing = shard.indices(count).filter(|&index| !run.has(index)).collect();
        run.kept = shard.indices(count).count() - run.missing.len();
        let inputs = [inputs, &shuffle.files].concat();
        for &index in &run.missing {
            if let Some(other) =
                Fingerprint::on(&run.files.png(index)).filter(|other| other.run() != run.fingerprint.run())
            {
                bail!(
                    "{} is of another run ({}), and will not be written over. To go on with that run, give the same \
                     scene, files and settings; for this one ({}), choose another name or delete those pictures",
                    run.files.png(index).display(),
                    other.run(),
                    run.fingerprint.run()
                );
            }
            check_output(&run.files.png(index), "png", &inputs)?;
            check_output(&run.files.npz(index), "npz", &inputs)?;
        }
        [shard, Shard::WHOLE].into_iter().try_for_each(|own| run.annotations(own).check_outputs(&inputs))?;
        Ok(run)
    }

    /// Draws what is missing and writes the shard's annotations, and those of the whole run once all its pictures are there.
    /// `progress` gets how many have been drawn.
    pub fn finish(
        &self,
        shuffle: &mut Shuffle,
        mut draw: impl FnMut(&mut Shot) -> Result<(Picture, Option<Labels>)>,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Option<Warning>> {
        let mut go_on = |done: usize| {
            ensure!(progress(done).is_continue(), Error::Cancelled);
            Ok(())
        };
        let mut warning = None;
        write_in_background(&self.files, Some(&self.fingerprint), |write| {
            self.missing.iter().enumerate().try_for_each(|(done, &index)| {
                go_on(done)?;
                let (picture, labels) = draw(shuffle.stage(index.into(), self.options.aspect())?)?;
                // Until a picture has been drawn, the run may yet fail and leave all as it was.
                if done == 0 {
                    let replaced = self.missing.iter().copied().filter(|&own| self.files.png(own).exists());
                    warning = self.annotations(Shard::WHOLE).remove_stale(replaced, self.options.has_labels);
                }
                write(index, picture, labels)
            })
        })?;
        if !self.options.has_labels {
            return Ok(warning);
        }
        let mut annotate = |shard: Shard| {
            self.annotations(shard)
                .write(&Vec::from_iter(shard.indices(self.count)), || go_on(self.missing.len()))
        };
        annotate(self.shard)?;
        if self.shard != Shard::WHOLE && (0..self.count).rev().all(|index| self.has(index)) {
            annotate(Shard::WHOLE)?;
        }
        Ok(warning)
    }

    fn has(&self, index: u32) -> bool {
        let has_labels = |found: &Fingerprint| found.has_labels() && self.files.has_labels(index);
        Fingerprint::on(&self.files.png(index)).is_some_and(|found| {
            found.run() == self.fingerprint.run() && (!self.options.has_labels || has_labels(&found))
        })
    }

    fn annotations(&self, shard: Shard) -> Annotations<'_> {
        Annotations {
            files: &self.files,
            prefix: shard.prefix(),
            size: self.options.size,
            people_each: Some(self.people_each),
        }
    }
}
