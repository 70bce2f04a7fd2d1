//! The parts that a file itself hides.

use crate::Warning;
use crate::model::Contents;

/// `hidden` has an entry for each node. Nobody means a wholly invisible model, so that is shown.
pub(super) fn hide(contents: &mut Contents, hidden: &[bool]) {
    let shown = || contents.nodes.iter().zip(hidden).filter(|(node, _)| node.shown_mesh().is_some());
    let names: Vec<&str> =
        shown().filter(|(_, hidden)| **hidden).map(|(node, _)| node.name.as_str()).collect();
    if names.is_empty() {
        return;
    }
    if names.len() == shown().count() {
        contents.warnings.push(Warning::repaired("the scene", "it hides every mesh, so all are shown"));
        return;
    }
    let repair =
        format!("it hides {}, so that is left out until a shape shows it", crate::names::some_of(&names));
    contents.warnings.push(Warning::repaired("the scene", repair));
    for (node, &hidden) in contents.nodes.iter_mut().zip(hidden) {
        node.is_stowed |= hidden;
    }
}

/// glTF has no way to say that only one level is meant at a time.
pub(super) fn warn_of_levels(contents: &mut Contents) {
    let has =
        |ending: &str| contents.nodes.iter().any(|node| node.mesh.is_some() && node.name.ends_with(ending));
    if has("_LOD0") && has("_LOD1") {
        let repair = "it has levels of detail, which are all drawn at once; hide \"*_LOD?\" and show \"*_LOD0\" to see one";
        contents.warnings.push(Warning::repaired("the scene", repair));
    }
}
