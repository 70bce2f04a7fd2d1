//! The people of a varied crowd as separate shapes, which `bake --crowd` writes.

use crate::base::random::Random;
use crate::character::{
    Build, Control, LookResolver, ShapeParameter, ShapeResolver, build_control, check_variety,
};
use crate::crowd::{InstanceVariation, ShapeSampler};
use crate::{CharacterShape, JointProportion, Model, Result, Variety};

/// The people of `Crowd::varied` as shapes and tints, each with its height in its proportions.
pub(crate) fn varied_shapes<'a>(
    model: &'a Model,
    shape: &CharacterShape,
    variety: &Variety,
) -> Result<impl Iterator<Item = (CharacterShape, [u8; 3])> + use<'a>> {
    let amount = variety.amount()?;
    check_variety(model, shape)?;
    let mut seeds = Random::new(variety.seed);
    let resolver = ShapeResolver::new(model);
    let sampler = ShapeSampler::new(
        &resolver,
        &LookResolver::new(model).into(),
        resolver.with_model_spelling(shape.clone()),
    );
    let height_control = build_control(model, Build::Height);
    Ok(std::iter::repeat_with(move || {
        let seed = seeds.bits();
        let (mut shape, mut random) = (sampler.person(amount, seed), sampler.stream_after_body(amount, seed));
        let scale_in_range =
            resolver.resolve(&shape).ok().and_then(|body| sampler.scale_to_height(model, &body, seed));
        let variation = InstanceVariation::new(amount, &mut random);
        let [red, green, blue, _] = sampler.tint(variation.tint, amount, seed);
        let scale = scale_in_range.unwrap_or(variation.scale);
        if let Some(Control { parameter: ShapeParameter::Scale(roots), .. }) = &height_control {
            let scaled = |root: &String| JointProportion { joint: root.clone(), scale, length: 0.0 };
            shape.proportions.extend(roots.iter().map(scaled));
        }
        (shape, [red, green, blue])
    }))
}
