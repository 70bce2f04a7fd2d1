//! Labels as NumPy's `.npz`.

use super::frame::Labels;
use crate::Result;
use crate::character::KEYPOINTS;
use crate::formats::npz::NpzWriter;
use bytemuck::cast_slice;
use std::io::{Seek, Write};

impl Labels {
    /// Writes a compressed `.npz` file, in which each array has the name of its field here.
    pub fn write_npz(&self, out: impl Write + Seek) -> Result<()> {
        let (height, width, people) = (self.height as usize, self.width as usize, self.ids.len());
        let mut file = NpzWriter::new(out);
        file.add("depth", &[height, width], &self.depth)?;
        file.add::<f32>("normal", &[height, width, 3], cast_slice(&self.normal))?;
        file.add("person", &[height, width], &self.person)?;
        file.add("part", &[height, width], &self.part)?;
        file.add::<f32>("flow", &[height, width, 2], cast_slice(&self.flow))?;
        file.add("ids", &[people], &self.ids)?;
        file.add::<i32>("boxes", &[people, 4], cast_slice(&self.boxes))?;
        file.add::<f32>("keypoints", &[people, KEYPOINTS, 3], cast_slice(self.keypoints.as_flattened()))?;
        file.add::<f32>(
            "keypoints_3d",
            &[people, KEYPOINTS, 3],
            cast_slice(self.keypoints_3d.as_flattened()),
        )?;
        file.add("intrinsics", &[3, 3], &self.intrinsics.transpose().to_cols_array())?;
        file.add("camera_from_world", &[4, 4], &self.camera_from_world.transpose().to_cols_array())?;
        file.finish().map(drop)
    }

    /// Reads back what annotations and overlays are made from, for a picture of this size.
    #[cfg(feature = "cli")]
    pub(crate) fn read_people(source: impl std::io::Read + Seek, [width, height]: [u32; 2]) -> Result<Self> {
        use bytemuck::pod_collect_to_vec;
        let mut file = crate::formats::npz::NpzReader::new(source)?;
        let (rows, row, most) =
            (height as usize, [width as usize], crate::base::limits::CHARACTERS.max as usize);
        let labels = Self {
            width,
            height,
            person: file.rows("person", rows, &row)?,
            part: file.rows("part", rows, &row)?,
            ids: file.rows("ids", most, &[])?,
            boxes: pod_collect_to_vec(&file.rows::<i32>("boxes", most, &[4])?),
            keypoints: pod_collect_to_vec(&file.rows::<f32>("keypoints", most, &[KEYPOINTS, 3])?),
            ..Self::default()
        };
        labels.check_people().map(|()| labels)
    }
}
