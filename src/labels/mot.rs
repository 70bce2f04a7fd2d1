//! Annotations in the MOT Challenge's format for ground truth.

use super::frame::Labels;
use crate::Result;
use glam::Vec3;
use std::io::Write;

impl Labels {
    /// Writes a line of MOT's ground truth for each person. `index` counts a video's frames from 0.
    ///
    /// `id_offset` is added to each identity. It is 0 in a video, and keeps the people of unrelated pictures apart.
    pub fn write_mot(&self, index: u32, id_offset: u64, mut out: impl Write) -> Result<()> {
        self.check_people()?;
        for ((&id, bounds), keypoints) in self.ids.iter().zip(&self.boxes).zip(&self.keypoints) {
            // A body that hides its own far side is still in full view.
            let is_in_view = |point: &&Vec3| {
                point.z == 2.0
                    || self.pixel_at(point.truncate()).is_some_and(|pixel| self.person[pixel] == id)
            };
            let known = || keypoints.iter().filter(|point| **point != Vec3::ZERO);
            let visibility = if known().count() > 0 {
                known().filter(is_in_view).count() as f32 / known().count() as f32
            } else {
                1.0
            };
            let [left, top, width, height] = bounds.map(u64::from);
            // MOT counts frames, columns and rows from 1.
            let (frame, id) = (u64::from(index) + 1, id_offset.saturating_add(id.into()));
            writeln!(out, "{frame},{id},{},{},{width},{height},1,1,{visibility:.2}", left + 1, top + 1)?;
        }
        Ok(())
    }
}
