//! Which of several files is the one to open. The others are those that it needs.

use crate::formats::has_extension;
use crate::shot::is_scene_file;
use std::path::{Path, PathBuf};

/// After scenes, each may name those that follow it.
const ENDINGS: [&str; 10] = ["json", "jsonc", "vrm", "glb", "gltf", "fbx", "obj", "vrma", "bvh", "hdr"];

pub(super) fn file(paths: &[String]) -> Option<PathBuf> {
    let rank = |path: &&Path| {
        let kind = ENDINGS.iter().position(|ending| has_extension(path, ending)).unwrap_or(ENDINGS.len());
        (!is_scene_file(path), kind, path.components().count())
    };
    paths.iter().map(Path::new).min_by_key(rank).map(Path::to_owned)
}
