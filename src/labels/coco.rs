//! Annotations in COCO's format, with masks and keypoints.

use super::frame::Labels;
use crate::Result;
use crate::base::limits;
use serde_json::{Value, json};
use std::io::Write;

/// Writes one COCO file for any number of pictures, and keeps only their names in memory.
///
/// An image's id is 1 + its index, and an annotation's follows from that and its person. So the lists of files that were
/// written apart can be joined as they are.
pub struct CocoWriter<W: Write> {
    out: W,
    /// Each has its index, its name and its size.
    images: Vec<(u32, String, [u32; 2])>,
    has_annotations: bool,
}

impl<W: Write> CocoWriter<W> {
    /// Starts the file.
    pub fn new(mut out: W) -> Result<Self> {
        let info = json!({"description": "Rendered people, with exact labels", "version": env!("CARGO_PKG_VERSION")});
        let person = json!({
            "id": 1, "name": "person", "supercategory": "person", "keypoints": Labels::KEYPOINTS, "skeleton": Labels::SKELETON,
        });
        write!(out, "{{\"info\":{info},\"licenses\":[],\n\"categories\":[{person}],\n\"annotations\":[")?;
        Ok(Self { out, images: Vec::new(), has_annotations: false })
    }

    /// Adds a picture and everyone who shows in it. No two pictures may have the same `index`.
    pub fn add(&mut self, index: u32, file_name: &str, labels: &Labels) -> Result<()> {
        labels.check_people()?;
        for (person, runs) in run_lengths(labels).iter().enumerate() {
            let (id, keypoints) = (labels.ids[person], &labels.keypoints[person]);
            let numbers = keypoints.iter().flat_map(|point| {
                let place = |along: f32| json!((100.0 * f64::from(along)).round() / 100.0);
                if point.z > 0.0 {
                    [place(point.x), place(point.y), json!(point.z as u8)]
                } else {
                    [0; 3].map(Value::from)
                }
            });
            let annotation = json!({
                "id": u64::from(index) * limits::CHARACTERS.max + u64::from(id),
                "image_id": u64::from(index) + 1,
                "category_id": 1,
                "person": id,
                "iscrowd": 0,
                "area": runs.iter().skip(1).step_by(2).sum::<i64>(),
                "bbox": labels.boxes[person],
                "segmentation": {"size": [labels.height, labels.width], "counts": compressed(runs)},
                "num_keypoints": keypoints.iter().filter(|point| point.z > 0.0).count(),
                "keypoints": Vec::from_iter(numbers),
            });
            let comma = if std::mem::replace(&mut self.has_annotations, true) { "," } else { "" };
            write!(self.out, "{comma}\n{annotation}")?;
        }
        self.images.push((index, file_name.to_owned(), [labels.width, labels.height]));
        Ok(())
    }

    /// Ends the file, and returns what it was written to.
    pub fn finish(mut self) -> Result<W> {
        write!(self.out, "],\n\"images\":[")?;
        for (place, (index, file_name, [width, height])) in self.images.iter().enumerate() {
            let image = json!({"id": u64::from(*index) + 1, "file_name": file_name, "width": width, "height": height});
            write!(self.out, "{}\n{image}", if place > 0 { "," } else { "" })?;
        }
        writeln!(self.out, "]}}")?;
        Ok(self.out)
    }
}

/// Returns each person's mask as the lengths of its runs, column by column. The first run is outside the mask.
fn run_lengths(labels: &Labels) -> Vec<Vec<i64>> {
    let (width, height) = (labels.width as usize, labels.height as usize);
    // A run's ends are where a pixel differs from the one before it, which can be found row by row.
    let mut edges: Vec<Vec<i64>> = vec![Vec::new(); labels.ids.len()];
    let mut add = |id: u32, place: usize| {
        labels.ids.binary_search(&id).iter().for_each(|&own| edges[own].push(place as i64))
    };
    for y in 0..height {
        for x in 0..width {
            let before = match (x, y) {
                (0, 0) => 0,
                (_, 0) => labels.person[(height - 1) * width + x - 1],
                _ => labels.person[(y - 1) * width + x],
            };
            if before != labels.person[y * width + x] {
                add(before, x * height + y);
                add(labels.person[y * width + x], x * height + y);
            }
        }
    }
    for own in &mut edges {
        own.sort_unstable();
        own.push(labels.pixel_count() as i64);
        (1..own.len()).rev().for_each(|run| own[run] -= own[run - 1]);
    }
    edges
}

/// COCO's text for run lengths has five bits to a letter, and from the fourth run on, the change from the last of its kind.
fn compressed(runs: &[i64]) -> String {
    let mut text = String::new();
    for (index, run) in runs.iter().enumerate() {
        let mut rest = run - if index > 2 { runs[index - 2] } else { 0 };
        loop {
            let (bits, is_last) = ((rest & 31) as u8, (-16..16).contains(&rest));
            text.push(char::from(b'0' + bits + if is_last { 0 } else { 32 }));
            if is_last {
                break;
            }
            rest >>= 5;
        }
    }
    text
}
