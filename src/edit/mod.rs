//! Functions from one `Model` to another: more clips, more sliders, or a shape baked in.

mod animation;
mod bake;
mod bind;
mod chains;
#[cfg(feature = "cli")]
mod flex;
mod pair;
mod synthesize;
mod targets;
mod transfer;

use crate::model::Adaptations;
use crate::{Model, Result};
pub(crate) use animation::with_clips_from;
pub(crate) use bake::bake;
#[cfg(feature = "cli")]
pub(crate) use chains::without_side;
#[cfg(feature = "cli")]
pub(crate) use flex::with_flex_clip;

/// The name of the made-up clip that bends each joint in turn.
pub(crate) const FLEX: &str = "@flex";

/// The model after each of these that it has not been through.
pub(crate) fn adapted(model: &Model, wanted: Adaptations) -> Result<Model> {
    let done = model.file().adaptations;
    let mut model = model.clone();
    if wanted.synthesize && !done.synthesize {
        model = synthesize::synthesized(&model)?;
    }
    if wanted.transfer && !done.transfer {
        model = transfer::transferred(&model)?;
    }
    if wanted.pair && !done.pair {
        model = pair::paired(&model)?;
    }
    Ok(model)
}
