//! Baked characters and scenes as files, for the commands and the editor.

use crate::app::files::{write_bytes, write_file};
use crate::asset::model::{EXPRESSION_GROUP, expression_channels};
use crate::formats::{folder_of, to_glb};
use crate::{BakeOptions, ExportOptions, Exported, Model, Result, Shot, VrmOptions, Warning};
use anyhow::Context;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// How one character is baked and encoded.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct CharacterOptions {
    pub bake: BakeOptions,
    /// With these it is a VRM, and otherwise a GLB.
    pub vrm: Option<VrmOptions>,
    /// Images may come from these folders too.
    pub include_from: Vec<PathBuf>,
}

pub(crate) struct BakedFiles {
    /// The full character, and then each coarser level of detail.
    pub glbs: Vec<Vec<u8>>,
    /// What the files cannot carry, and what baking changed.
    pub warnings: Vec<Warning>,
    /// The buffers, images, clips and worn files that went in.
    pub sources: Vec<PathBuf>,
}

impl CharacterOptions {
    pub fn extension(&self) -> &'static str {
        if self.vrm.is_some() { "vrm" } else { "glb" }
    }
}

impl BakedFiles {
    /// Warnings that are `known` already are left out.
    pub fn of(
        model: &Model,
        (shape, tint): (&crate::CharacterShape, [u8; 3]),
        options: &CharacterOptions,
        known: &[Warning],
    ) -> Result<Self> {
        let mut bake = options.bake.clone();
        // An avatar is of little use without its face.
        let has_face = || expression_channels(model).contains(&true);
        bake.keep.extend((options.vrm.is_some() && has_face()).then(|| EXPRESSION_GROUP.to_owned()));
        let mut baked = model.bake_with(shape, &bake)?;
        baked.tint(tint);
        crate::character::require_all_clips(&baked)?;
        options.include_from.iter().try_for_each(|folder| baked.include_from(folder))?;
        let encode =
            |model: &Model| options.vrm.as_ref().map_or_else(|| to_glb(model), |vrm| model.vrm_file(vrm));
        let mut full = encode(&baked)?;
        full.warnings.extend(baked.warnings().iter().filter(|warning| !known.contains(warning)).cloned());
        let coarser = baked.lods().iter().map(|lod| Ok(encode(lod)?.bytes));
        let glbs = [Ok(full.bytes)].into_iter().chain(coarser).collect::<Result<_>>()?;
        Ok(Self { glbs, warnings: full.warnings, sources: full.files })
    }
}

/// A sentence for each licence that forbids changing one of these models.
pub(crate) fn license_notices<'a>(models: impl IntoIterator<Item = &'a Model>) -> Vec<String> {
    let forbidding = models.into_iter().flat_map(Model::licenses).filter(|license| license.forbids_changes());
    let notice = |license: &crate::License| {
        let title = license
            .terms()
            .into_iter()
            .find(|term| term.0 == "Title")
            .map_or("this model".to_owned(), |term| format!("{:?}", term.1));
        format!(
            "the licence of {title} forbids changing it; go on only if you are its author, or have their permission"
        )
    };
    crate::base::sorted::sorted_unique(forbidding.map(notice))
}

/// The file appears whole or not at all, and only after its textures.
pub(crate) fn export_scene(
    shot: &mut Shot,
    options: &ExportOptions,
    path: &Path,
    progress: impl FnMut(f32) -> ControlFlow<()>,
) -> anyhow::Result<Exported> {
    let mut result = None;
    write_file(path, |out| {
        let exported = result.insert(shot.export(options, out, progress)?);
        for (file, bytes) in &exported.side_files {
            let file = folder_of(path).join(file);
            std::fs::create_dir_all(folder_of(&file))
                .with_context(|| format!("cannot make the folder {}", folder_of(&file).display()))?;
            write_bytes(&file, bytes)?;
        }
        Ok(())
    })?;
    result.context("nothing was written")
}

/// The path of a LOD's file: `a.glb` for LOD 0, and `a_LOD1.glb` and so on beside it.
pub(crate) fn lod_path(path: &Path, lod: usize) -> PathBuf {
    if lod == 0 {
        return path.to_owned();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_LOD{lod}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
