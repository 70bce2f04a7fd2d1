//! File formats: reading glTF, VRM, FBX, OBJ, BVH and MHCLO as a `Model`, writing GLB, VRM, USD, OBJ and NPZ, images, and JSON with comments.

pub(crate) mod baked_scene;
mod budget;
mod built_in;
mod bvh;
mod fbx;
mod from_mesh;
mod gltf;
pub(crate) mod images;
mod jsonc;
pub(crate) mod makehuman;
pub(crate) mod npz;
mod obj;
mod side_files;
mod usd;
mod used_vertices;
mod visibility;

pub(crate) use crate::base::platform::folder_of;
use crate::{Model, Result, animation};
pub(crate) use built_in::BuiltIn;
pub(crate) use from_mesh::from_mesh;
pub use gltf::VrmOptions;
pub(crate) use gltf::{Glb, GlbSceneWriter, to_glb, to_vrm};
#[cfg(all(feature = "editor", any(feature = "web", test)))]
pub(crate) use jsonc::open_salvaging;
pub(crate) use jsonc::{check_keys, deserialize_jsonc, parse_object, read_text};
#[cfg(feature = "editor")]
pub(crate) use jsonc::{prepend_comments, read_json, three_way_merge};
#[cfg(feature = "editor")]
pub(crate) use obj::write_obj;
pub(crate) use side_files::{check_local, read_file, size_of_file};
use std::path::Path;
pub(crate) use usd::{UsdOptions, UsdWriter};
#[cfg(feature = "install")]
pub(crate) use {
    gltf::to_glb_hiding,
    obj::{IndexedObj, ObjFace},
};

pub(crate) const USD_EXTENSIONS: [&str; 4] = ["usd", "usda", "usdc", "usdz"];

/// Reads a model in the format that its extension names. Any other extension is taken for glTF.
pub(crate) fn open(path: &Path) -> Result<Model> {
    if let Some(built_in) = BuiltIn::named(path)? {
        return built_in.model();
    }
    let read = |bytes: Vec<u8>| {
        if has_extension(path, "fbx") {
            fbx::read(&bytes, path)
        } else if has_extension(path, "bvh") {
            bvh::read(&bytes, &path.file_stem().unwrap_or_default().to_string_lossy())
        } else if has_extension(path, "mhclo") {
            makehuman::read(&bytes, path)
        } else if has_extension(path, "obj") {
            obj::read(&bytes, path)
        } else if USD_EXTENSIONS.iter().any(|extension| has_extension(path, extension)) {
            Err(crate::base::error::invalid!("USD can be written, but not opened"))
        } else {
            gltf::read(&bytes, Some(folder_of(path)))
        }
    };
    read_file(path).and_then(read).and_then(finish_clips).map_err(|error| error.in_file(path))
}

/// Reads glTF from memory. Without a `folder`, it may refer to no other files.
pub(crate) fn read_gltf(bytes: &[u8], folder: Option<&Path>) -> Result<Model> {
    finish_clips(gltf::read(bytes, folder)?)
}

fn finish_clips(model: Model) -> Result<Model> {
    animation::with_spring_tracks(animation::repair_mocap(model)?)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Whether its extension is that of a shape file or a scene file.
pub(crate) fn is_json_file(path: &Path) -> bool {
    has_extension(path, "json") || has_extension(path, "jsonc")
}
