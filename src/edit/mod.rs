//! Functions from one `Model` to another: more sliders, or a shape baked in.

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

pub(crate) use bake::bake;
#[cfg(feature = "cli")]
pub(crate) use chains::without_side;
#[cfg(feature = "cli")]
pub(crate) use flex::with_flex_clip;

/// The name of the made-up clip that bends each joint in turn.
#[cfg(feature = "cli")]
pub(crate) const FLEX: &str = "@flex";

/// The model with the sliders that these ask for, unless it has them already.
pub(crate) fn with_sliders(model: &Model, wanted: &Adaptations) -> Result<Model> {
    let done = &model.file().adaptations;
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
