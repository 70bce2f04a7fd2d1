//! Estimates a scene's size, by writing its set and a few of its people for a short time.

use super::exporter::Exporter;
use crate::formats::baked_scene::{MaterialTable, Person, Sky, Stage, Timeline};
use crate::{Error, Result, SceneFormat, Shot};
use std::io::{Seek, SeekFrom, Write};

const SAMPLED_PEOPLE: usize = 24;
const SAMPLED_SECONDS: u32 = 20;
/// More people have more colours, and so more textures, until they have about this many times those of the sample.
const MAX_TEXTURE_GROWTH: f64 = 3.0;

/// A file's size is `fixed + people * each`.
pub(super) struct Size {
    fixed: f64,
    each: f64,
    people: usize,
}

/// A file that keeps only its length.
#[derive(Default)]
struct Tally {
    position: u64,
    length: u64,
}

impl Write for Tally {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Seek for Tally {
    fn seek(&mut self, to: SeekFrom) -> std::io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}

impl Size {
    pub fn bytes(&self) -> u64 {
        (self.fixed + self.people as f64 * self.each) as u64
    }

    pub fn check(&self, format: SceneFormat) -> Result<()> {
        let (bytes, limit) = (self.bytes(), format.max_bytes());
        // A tenth is left spare, since this is an estimate.
        let fit = (0.9 * (limit as f64 - self.fixed) / self.each) as u64;
        if bytes > limit {
            Err(Error::SceneTooLarge {
                format: format.extension(),
                bytes,
                limit,
                people: self.people as u64,
                fit,
            })
        } else {
            Ok(())
        }
    }
}

impl Exporter<'_> {
    /// Whether it is about as quick to write as to estimate.
    pub(super) fn is_small(&self) -> bool {
        self.people.len() <= SAMPLED_PEOPLE
            && self.stage.timeline.last_frame <= SAMPLED_SECONDS * self.stage.timeline.fps
    }

    pub(super) fn size(&self, shot: &mut Shot, step: &mut dyn FnMut(f32) -> Result<()>) -> Result<Size> {
        let (whole, people) = (self.stage.timeline, self.people.len());
        // A great crowd is slow to simulate, and is refused whatever the estimate's error.
        let seconds = if people > 20_000 { 1 } else { SAMPLED_SECONDS };
        let timeline = Timeline { last_frame: whole.last_frame.min(seconds * whole.fps), ..whole };
        let bare = Stage {
            timeline,
            set: Vec::new(),
            cameras: self.stage.cameras[..=timeline.last_frame as usize].to_vec(),
            sky: Sky { panorama: None, ..self.stage.sky },
            licenses: Vec::new(),
            copyright: Vec::new(),
            group_names: self.stage.group_names.clone(),
            ..self.stage
        };
        let count = people.min(SAMPLED_PEOPLE);
        let sample: Vec<[usize; 2]> = (0..count).map(|index| self.people[index * people / count]).collect();
        let (mut baked, mut table) = (Vec::new(), MaterialTable::default());
        self.bake((shot, &bare), &sample, step, &mut |mut person: Person| {
            for material in &person.geometry.materials {
                table.add(material.clone(), &person.geometry.images);
            }
            person.geometry.images.fill(None);
            baked.push(person);
            Ok(())
        })?;
        let written = |stage: &Stage, people: &mut dyn Iterator<Item = &Person>| -> Result<f64> {
            let mut tally = Tally::default();
            let mut writer = self.writer(stage, &mut tally)?;
            for person in people {
                writer.add(person)?;
            }
            let beside: usize = writer.finish()?.side_files.iter().map(|(_, bytes)| bytes.len()).sum();
            Ok(tally.length as f64 + beside as f64)
        };
        let [set, all] = [written(&self.stage, &mut [].iter())?, written(&bare, &mut baked.iter())?];
        // The second half shows what one more person costs, once all that is shared is there.
        let half = written(&bare, &mut baked.iter().step_by(2))?;
        let mut each = if baked.len() > 1 { (all - half) / (baked.len() / 2) as f64 } else { all };
        let sampled = all - each * baked.len() as f64;
        if whole.last_frame > timeline.last_frame {
            baked.iter_mut().for_each(|person| person.keys.truncate(1));
            let motion = (all - written(&bare, &mut baked.iter())?) / baked.len().max(1) as f64;
            each += motion * (f64::from(whole.last_frame) / f64::from(timeline.last_frame) - 1.0);
        }
        let textures =
            table.contents.images.iter().flatten().map(|image| image.bytes.len()).sum::<usize>() as f64;
        let ratio = people as f64 / count.max(1) as f64;
        let (shared_textures, own_textures) = match self.options.atlas {
            Some(_) => (0.0, textures / count.max(1) as f64),
            None => (textures * ratio.cbrt().min(MAX_TEXTURE_GROWTH), 0.0),
        };
        // Those who are never there are left out, unless the sample was too short to tell.
        let present = if whole.last_frame > timeline.last_frame {
            1.0
        } else {
            baked.len() as f64 / count.max(1) as f64
        };
        Ok(Size { fixed: set + sampled + shared_textures, each: present * each + own_textures, people })
    }
}
