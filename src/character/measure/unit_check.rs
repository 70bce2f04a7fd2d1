//! Refusing a length in metres that was probably meant in centimetres.

use super::height_probe::HeightProbe;
use super::kinds::Measure;
use crate::base::error::require;
use crate::character::shape::ShapeResolver;
use crate::{CharacterShape, Model, Result};

/// A length is suspect only if it is over this many metres, and also over this many times the body's own.
const MAX_METERS: f32 = 10.0;
const MAX_GROWTH: f32 = 20.0;

/// `own` is what the body measures now, so a giant, or a body that is modelled in centimetres, passes.
pub(super) fn check_metres(measure: Measure, metres: f32, own: f32) -> Result<()> {
    require!(
        metres <= MAX_METERS.max(MAX_GROWTH * own),
        "{} of {metres} m is far more than this body's {own:.2} m; were centimetres meant? Then give {}, or on the command \
         line {metres}cm. For a giant, scale the body first",
        measure.with_article(),
        metres / 100.0
    );
    Ok(())
}

/// Checks the population, the ages and the heights that a crowd of this shape would have.
pub(crate) fn check_variety(model: &Model, shape: &CharacterShape) -> Result<()> {
    shape.variety.check_against(&model.file().variety)?;
    let range = shape.variety.heights.or(model.file().variety.heights);
    let Some([_, max]) = range.filter(|[_, max]| *max > MAX_METERS) else { return Ok(()) };
    let resolved = ShapeResolver::new(model).resolve(shape)?;
    let own = HeightProbe::new(model, shape, &resolved).of(model, &resolved);
    // A skeleton alone has no height to compare with.
    if own.is_finite() {
        check_metres(Measure::Height, max, own).map_err(|error| error.at("heights"))
    } else {
        Ok(())
    }
}
