//! Reads Wavefront OBJ and MTL, through ufbx, and writes OBJ.

mod indexed;
mod mtl;
mod text;
#[cfg(feature = "editor")]
mod write;

use super::budget::Budget;
use super::fbx::{self, Exporter};
use crate::asset::model::Contents;
use crate::base::error::require;
use crate::{Error, Model, Result};
pub(crate) use indexed::IndexedObj;
#[cfg(feature = "install")]
pub(crate) use indexed::ObjFace;
use std::path::Path;
pub(super) use text::at_line;
use text::{first_error, normalized};
#[cfg(feature = "editor")]
pub(crate) use write::write_obj;

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Model> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = normalized(&text);
    let budget = Budget::for_file(bytes);
    let mut contents = Contents::default();
    let library = mtl::read_libraries(&text, path, &budget, &mut contents)?;
    let parse = |index_error_handling| {
        let options = ufbx::LoadOpts {
            file_format: ufbx::FileFormat::Obj,
            obj_mtl_data: library.as_bytes().into(),
            index_error_handling,
            ..fbx::options(bytes)
        };
        fbx::load(text.as_bytes(), options, "OBJ")
    };
    let with_line = |error: Error| match error {
        Error::Invalid(_) => first_error(&text).unwrap_or(error),
        other => other,
    };
    // The parser takes a face that has no UVs, among faces that do, for one with a bad index.
    let scene = parse(ufbx::IndexErrorHandling::AbortLoading)
        .or_else(|_| first_error(&text).map_or_else(|| parse(ufbx::IndexErrorHandling::NoIndex), Err))?;
    let has_vertices =
        |mesh: &ufbx::Mesh| mesh.vertex_indices.iter().all(|&index| (index as usize) < mesh.num_vertices);
    require!(
        scene.meshes.iter().all(|mesh| has_vertices(mesh)),
        "a corner of one of its faces has no vertex"
    );
    require!(scene.meshes.iter().any(|mesh| mesh.num_indices > 0), "it has no faces, lines or points");
    fbx::convert(&scene, path, Exporter::of_obj(&text), &budget, contents).map_err(with_line)
}
