//! Exporting a scene: its set, its camera, its light, and each person with their body, clothes, colours and motion.
//! Nothing here needs a GPU.

mod exporter;
mod keys;
mod options;
mod person;
mod prepared_model;
mod size;
mod stage;

use crate::asset::mesh::JaggedArray;
use crate::base::error::require;
use crate::{Error, Mesh, Result, Shot, Warning};
use exporter::{Exporter, Models};
use glam::Vec3;
#[cfg(feature = "cli")]
pub(crate) use options::MAX_FPS;
pub use options::{ExportOptions, SceneFormat};
use prepared_model::{is_shown, triangle_meshes};
use rustc_hash::FxHashMap;
use std::io::{Seek, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

/// What [`Shot::export`] has to say, and what it leaves to you.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The textures of a `.usda` file, which you write beside it. Each has its path from the file's folder, and is named after its
    /// contents.
    pub side_files: Vec<(PathBuf, Arc<[u8]>)>,
    /// The files that it was made from.
    pub sources: Vec<PathBuf>,
    /// What the format cannot hold.
    pub warnings: Vec<Warning>,
}

impl Shot {
    /// Writes the scene for another program. `progress` is told the fraction that is done, and may cancel.
    ///
    /// A scene too large for its format is refused before anything is written. After any other error `out` is incomplete, so
    /// write to a temporary file, and rename that.
    ///
    /// ```
    /// use shapewright::{ExportOptions, SceneFormat, Shot};
    /// use std::ops::ControlFlow;
    ///
    /// let mut shot = Shot::from_json(r#"{"groups": [{"count": 3, "clips": ["walk"]}], "duration": 1}"#, ".")?;
    /// let mut file = std::io::Cursor::new(Vec::new());
    /// shot.export(&ExportOptions::new(SceneFormat::Usdz), &mut file, |_fraction| ControlFlow::Continue(()))?;
    /// assert!(file.get_ref().starts_with(b"PK"));
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn export(
        &mut self,
        options: &ExportOptions,
        mut out: impl Write + Seek,
        mut progress: impl FnMut(f32) -> ControlFlow<()>,
    ) -> Result<Exported> {
        let mut step =
            |fraction: f32| if progress(fraction).is_break() { Err(Error::Cancelled) } else { Ok(()) };
        self.keeping_time(|shot| shot.write(options, &mut out, &mut step))
    }

    fn write(
        &mut self,
        options: &ExportOptions,
        mut out: &mut dyn crate::base::platform::Output,
        step: &mut dyn FnMut(f32) -> Result<()>,
    ) -> Result<Exported> {
        let models = Models::of(self, options)?;
        let exporter = Exporter::new(self, &models, options)?;
        if !exporter.is_small() {
            exporter.size(self, &mut |_| step(0.0))?.check(options.format)?;
        }
        let mut writer = exporter.writer(&exporter.stage, &mut out)?;
        let of_people = exporter
            .bake((self, &exporter.stage), &exporter.people, step, &mut |person| writer.add(&person))?;
        step(1.0)?;
        let written = writer.finish()?;
        let is_within_limit =
            options.format != SceneFormat::Usdz || out.stream_position()? <= options.format.max_bytes();
        require!(
            is_within_limit,
            "the scene is a little too large for a .usdz file; write fewer people, or a shorter time"
        );
        let warnings = exporter
            .warnings
            .into_iter()
            .chain(of_people)
            .chain(written.lost.into_iter().map(Warning::NotCarried))
            .collect();
        Ok(Exported { side_files: written.side_files, sources: models.sources.clone(), warnings })
    }

    /// About how many bytes [`export`](Self::export) would write. It fails as that would, for a scene that is too large.
    pub fn export_size(&mut self, options: &ExportOptions) -> Result<u64> {
        self.keeping_time(|shot| {
            let models = Models::of(shot, options)?;
            let size = Exporter::new(shot, &models, options)?.size(shot, &mut |_| Ok(()))?;
            size.check(options.format).map(|()| size.bytes())
        })
    }

    fn keeping_time<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let time = self.scene.time;
        let result = work(self);
        self.seek(time).and(result)
    }

    /// For each person who is present, in the order of [`people`](Self::people), the vertices that they show in world space.
    pub fn posed_vertices(&self) -> Vec<Vec<Vec3>> {
        self.posed_meshes().map(|(positions, _)| positions).collect()
    }

    pub(crate) fn posed_meshes(&self) -> impl Iterator<Item = (Vec<Vec3>, JaggedArray<u32>)> {
        let groups = self.crowds[..self.characters.len()].iter().enumerate();
        let people = groups.flat_map(|(group, crowd)| crowd.slots().map(move |slot| (group, crowd, slot)));
        let mut submeshes: FxHashMap<[usize; 2], Vec<Mesh>> = FxHashMap::default();
        people.filter(|(_, crowd, slot)| crowd.is_present(*slot)).map(move |(group, crowd, slot)| {
            let (model, outfit) = (crowd.model(), crowd.character(slot).look.outfit);
            let (pose, placement) = (crowd.pose(slot, self.scene.time), crowd.placement(slot));
            let (mut positions, mut faces) = (Vec::new(), JaggedArray::default());
            for part in model.parts_in(&outfit) {
                let (palette, weights) =
                    (pose.palette(model, &part), &pose.weights[model.channels(part.node)]);
                let meshes =
                    submeshes.entry([group, part.node]).or_insert_with(|| triangle_meshes(model, part.group));
                for mesh in meshes.iter().filter(|mesh| is_shown(model, &part, mesh, &outfit, weights)) {
                    let first = positions.len() as u32;
                    mesh.faces.iter().for_each(|face| faces.push(face.iter().map(|vertex| first + vertex)));
                    let posed = pose.positions(model, &part, &palette, mesh);
                    positions.extend(posed.into_iter().map(|point| placement.transform_point3(point)));
                }
            }
            (positions, faces)
        })
    }
}
