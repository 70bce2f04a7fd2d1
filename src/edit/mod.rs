//! Functions from one `Model` to another: more clips, more sliders, or a shape baked in.

mod animation;
mod bake;
mod bind;
mod chains;
mod flex;
mod pair;
mod synthesize;
mod targets;
mod transfer;

use crate::{CharacterShape, Model, Result};
pub(crate) use chains::without_side;
pub(crate) use flex::FLEX;

/// Which of a shape's options a model has been through, so that none is applied twice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Adaptations {
    pub synthesize: bool,
    pub transfer: bool,
    pub pair: bool,
}

impl Adaptations {
    pub fn of(shape: &CharacterShape) -> Self {
        Self { synthesize: shape.synthesize, transfer: shape.transfer, pair: shape.pair }
    }
}

impl Model {
    /// Applies the options of a shape that change the model itself: `synthesize`, `transfer`, `pair` and `bake`.
    ///
    /// It returns the model to make a crowd and a renderer from, and the shape to give its characters. After
    /// `bake`, that shape is empty.
    pub fn adapted_to(&self, shape: &CharacterShape) -> Result<(Self, CharacterShape)> {
        if !shape.bake {
            return Ok((self.with(Adaptations::of(shape))?, shape.clone()));
        }
        let CharacterShape { asset_id, target, .. } = shape.clone();
        Ok((self.bake(shape, &[])?, CharacterShape { asset_id, target, ..CharacterShape::default() }))
    }

    pub(crate) fn with(&self, wanted: Adaptations) -> Result<Self> {
        let mut model = self.clone();
        if wanted.synthesize && !std::mem::replace(&mut model.contents.adaptations.synthesize, true) {
            model = synthesize::synthesized(&model)?;
        }
        if wanted.transfer && !std::mem::replace(&mut model.contents.adaptations.transfer, true) {
            model = transfer::transferred(&model)?;
        }
        if wanted.pair && !std::mem::replace(&mut model.contents.adaptations.pair, true) {
            pair::pair(&mut model);
        }
        Ok(model)
    }
}
