//! A varied crowd as shape files.

use crate::crowd::{Bearing, Traits};
use crate::look::Stylist;
use crate::random::Random;
use crate::shape::Resolver;
use crate::{CharacterShape, JointProportion, Model, Result, Variety};

/// The people of `Crowd::varied` as shapes alone, each with its height in its proportions and its soles on the floor.
pub(crate) fn varied_shapes<'a>(
    model: &'a Model,
    shape: &CharacterShape,
    variety: &Variety,
) -> Result<impl Iterator<Item = CharacterShape> + use<'a>> {
    let amount = variety.amount()?;
    let mut seeds = Random::new(variety.seed);
    let traits = Traits::new(&Stylist::new(model).into(), Resolver::new(model).respelled(shape.clone()));
    let is_top = |&joint: &usize| {
        model.hierarchy().parents[joint].and_then(|parent| model.joint_over(parent)).is_none()
    };
    let tops: std::collections::BTreeSet<_> =
        model.joint_nodes().filter(is_top).map(|top| &model.nodes()[top].name).collect();
    Ok(std::iter::repeat_with(move || {
        let (mut shape, mut random) = traits.person(amount, seeds.bits());
        shape.ground = true;
        let scale = Bearing::new(amount, &mut random).scale;
        shape.proportions.extend(tops.iter().map(|&top| JointProportion {
            joint: top.clone(),
            scale,
            length: 0.0,
        }));
        shape
    }))
}
