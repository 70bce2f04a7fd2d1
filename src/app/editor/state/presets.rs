//! The preset shapes that the Person panel offers.

use crate::CharacterShape;
use crate::base::platform::{contents_of, folder_of};
use crate::formats::{is_json_file, size_of_file};
use std::collections::BTreeSet;
use std::path::Path;

macro_rules! presets {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../../assets/presets/", $name, ".json")))),*] };
}

const FIGURE_PRESETS: &[(&str, &str)] =
    &presets!("athlete" "baker" "child" "dancer" "elder" "gardener" "sprite" "student");
const MAX_PRESETS: usize = 16;
const MAX_PRESET_BYTES: u64 = 1 << 20;

/// The presets for the first group's model: the figure's own, or the shape files beside a model that name it.
pub(crate) fn presets(shot: &crate::Shot) -> Vec<(String, CharacterShape)> {
    let Some(model) = shot.characters.first().and_then(|character| character.path.as_deref()) else {
        return FIGURE_PRESETS
            .iter()
            .filter_map(|&(name, text)| Some((name.to_owned(), CharacterShape::from_json(text).ok()?)))
            .collect();
    };
    let is_small = |path: &Path| size_of_file(path).is_ok_and(|size| size < MAX_PRESET_BYTES);
    let beside = contents_of(folder_of(model)).into_iter();
    let paths: BTreeSet<_> = beside.filter(|path| is_json_file(path) && is_small(path)).collect();
    let names_it =
        |shape: &CharacterShape| shape.target.as_deref().and_then(Path::file_name) == model.file_name();
    let shapes = paths.iter().filter_map(|path| CharacterShape::open(path).ok()).filter(names_it);
    shapes.map(|shape| (shape.asset_id.clone(), shape)).take(MAX_PRESETS).collect()
}
