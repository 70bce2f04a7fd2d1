//! The files that cover a whole run: COCO, MOT and the contact sheet.
//!
//! They are made from each picture's own files, and so are the same however the run was split or interrupted.

use super::files::PictureFiles;
use crate::app::files::{check_output, write_file};
use crate::{CocoWriter, Labels, Picture, Warning};
use anyhow::{Context, Result};
use image::{RgbaImage, imageops};
use rayon::prelude::*;
use std::io::BufReader;
use std::path::PathBuf;

const EXTENSIONS: [&str; 3] = ["coco.json", "mot.txt", "sheet.png"];
const MAX_TILES: usize = 16;
const SHEET_SIDE: u32 = 2048;
const GUTTER: u32 = 4;

pub(crate) struct Annotations<'a> {
    pub files: &'a PictureFiles,
    /// The extensions start with this.
    pub prefix: String,
    pub size: [u32; 2],
    /// Unrelated pictures have the number of people in the scene, by which their identities are kept apart.
    pub people_each: Option<u64>,
}

impl Annotations<'_> {
    fn paths(&self) -> [PathBuf; 3] {
        EXTENSIONS.map(|extension| self.files.of_run(&format!("{}{extension}", self.prefix)))
    }

    pub fn check_outputs(&self, inputs: &[PathBuf]) -> Result<()> {
        self.paths()
            .iter()
            .zip(["json", "txt", "png"])
            .try_for_each(|(path, format)| check_output(path, format, inputs))
    }

    /// Removes the labels of pictures that are about to be replaced, and the annotations that were made from them, so that no
    /// picture ever lies beside another's. It warns unless new labels will follow.
    pub fn remove_stale(&self, replaced: impl Iterator<Item = u32>, is_relabeled: bool) -> Option<Warning> {
        let stale = Vec::from_iter(
            replaced.filter(|&index| self.files.has_labels(index)).map(|index| self.files.npz(index)),
        );
        let first = stale.first()?;
        stale.iter().chain(&self.paths()).for_each(|path| drop(std::fs::remove_file(path)));
        let repair = "its picture is replaced, so the old labels and annotations are removed; --labels writes new ones";
        (!is_relabeled).then(|| Warning::repaired(first.display().to_string(), repair))
    }

    /// `go_on` is called now and then, and stops it by failing.
    pub fn write(&self, indices: &[u32], mut go_on: impl FnMut() -> Result<()>) -> Result<()> {
        let [coco, mot, sheet] = self.paths();
        write_file(&coco, |coco| {
            let mut coco = CocoWriter::new(coco)?;
            write_file(&mot, |mot| {
                for batch in indices.chunks(rayon::current_num_threads()) {
                    go_on()?;
                    let labels =
                        batch.par_iter().map(|&index| self.read(index)).collect::<Result<Vec<_>>>()?;
                    for (&index, labels) in batch.iter().zip(labels) {
                        coco.add(
                            index,
                            &self.files.png(index).file_name().unwrap_or_default().to_string_lossy(),
                            &labels,
                        )?;
                        labels.write_mot(
                            index,
                            u64::from(index) * self.people_each.unwrap_or(0),
                            &mut *mot,
                        )?;
                    }
                }
                Ok(())
            })?;
            Ok(coco.finish().map(drop)?)
        })?;
        // Unrelated pictures are all as good as each other, and the first are the easiest to find.
        let step = if self.people_each.is_some() { 1 } else { indices.len().div_ceil(MAX_TILES).max(1) };
        let shown = Vec::from_iter(indices.iter().copied().step_by(step).take(MAX_TILES));
        if shown.is_empty() {
            return Ok(());
        }
        let picture = self.contact_sheet(&shown)?;
        write_file(&sheet, |out| Ok(picture.write_png(out)?))
    }

    fn read(&self, index: u32) -> Result<Labels> {
        let path = self.files.npz(index);
        let read = || Labels::read_people(BufReader::new(std::fs::File::open(&path)?), self.size);
        read().with_context(|| format!("cannot read {}; delete it, and run this again", path.display()))
    }

    fn contact_sheet(&self, indices: &[u32]) -> Result<Picture> {
        let columns = (indices.len() as f32).sqrt().ceil() as u32;
        let scale = ((SHEET_SIDE / columns) as f32 / self.size[0].max(self.size[1]) as f32).min(1.0);
        let [width, height] = self.size.map(|side| ((side as f32 * scale).round() as u32).max(1));
        let tile = |&index: &u32| -> Result<RgbaImage> {
            let path = self.files.png(index);
            let decoded = std::fs::read(&path)
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(image::load_from_memory(&bytes)?));
            let mut tile = decoded.with_context(|| format!("cannot read {}", path.display()))?.into_rgba8();
            if scale < 1.0 {
                tile = imageops::thumbnail(&tile, width, height);
            }
            self.read(index)?.draw_over(&mut tile)?;
            Ok(tile)
        };
        let rows = (indices.len() as u32).div_ceil(columns);
        let mut sheet =
            RgbaImage::new(columns * (width + GUTTER) - GUTTER, rows * (height + GUTTER) - GUTTER);
        sheet.pixels_mut().for_each(|pixel| pixel.0 = [32, 32, 32, 255]);
        for (tile, place) in indices.par_iter().map(tile).collect::<Result<Vec<_>>>()?.iter().zip(0..) {
            let [left, top] = [place % columns * (width + GUTTER), place / columns * (height + GUTTER)];
            imageops::overlay(&mut sheet, tile, left.into(), top.into());
        }
        Ok(Picture {
            width: sheet.width(),
            height: sheet.height(),
            rgba: sheet.into_raw(),
            stats: Default::default(),
        })
    }
}
