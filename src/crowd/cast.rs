//! The ways that the commands and the viewer fill a crowd.

use super::{Crowd, ModelInstance, Traits, Variety};
use crate::mesh::Extent;
use crate::random::Random;
use crate::{CharacterShape, Model, Playback, Result};
use glam::Vec3;

/// The space between neighbours in a lineup, as a share of the tallest's height.
const GAP: f32 = 0.06;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cast {
    One,
    Varied {
        count: usize,
        variety: Variety,
    },
    Instances(Vec<ModelInstance>),
    /// Each has its own shape.
    Lineup(Vec<CharacterShape>),
}

impl Cast {
    pub fn crowd(&self, model: &Model, shape: &CharacterShape, clip: Option<usize>) -> Result<Crowd> {
        let playback = clip.map_or(Playback::default(), Playback::clip);
        let instances = match self {
            Self::Varied { count, variety } => {
                return Crowd::varied(model, shape, *count, &Variety { clip, ..*variety });
            }
            Self::Lineup(shapes) => return lineup(model, shapes, playback),
            Self::One => &[ModelInstance::default()][..],
            Self::Instances(instances) => instances,
        };
        let mut crowd = Crowd::new(model);
        let shape = crowd.resolver.resolve(shape)?;
        instances
            .iter()
            .try_for_each(|&instance| crowd.add_resolved(instance, shape.clone(), playback).map(drop))?;
        Ok(crowd)
    }

    /// The shape that `crowd` gives one character.
    pub fn shape_of(&self, model: &Model, shape: &CharacterShape, index: usize) -> CharacterShape {
        match self {
            Self::Varied { variety, .. } => {
                let mut seeds = Random::new(variety.seed);
                let seed = std::iter::repeat_with(|| seeds.bits()).nth(index).unwrap_or_default();
                Traits::new(model, shape.clone()).vary(variety.variation, &mut Random::new(seed))
            }
            _ => self.unvaried_shape(shape, index).clone(),
        }
    }

    /// The shape that one character starts from. Varying it leaves its options alone.
    pub fn unvaried_shape<'a>(&'a self, shape: &'a CharacterShape, index: usize) -> &'a CharacterShape {
        match self {
            Self::Lineup(shapes) => shapes.get(index).unwrap_or(shape),
            _ => shape,
        }
    }

    /// The yaw and pitch that show it best.
    pub fn angles(&self, model: &Model) -> (f32, f32) {
        let front = if model.contents.faces_backward { 180.0 } else { 0.0 };
        match self {
            Self::Varied { count: 2.., .. } => (front + 12.0, 20.0),
            Self::Lineup(_) => (front, 6.0),
            _ => (front + 20.0, 8.0),
        }
    }
}

/// Side by side along X, with their soles level.
fn lineup(model: &Model, shapes: &[CharacterShape], playback: Playback) -> Result<Crowd> {
    let mut crowd = Crowd::new(model);
    let shapes = shapes.iter().map(|shape| crowd.resolver.resolve(shape)).collect::<Result<Vec<_>>>()?;
    let extents: Vec<Extent> = shapes.iter().map(|shape| Extent::of(model.sweep(shape, &playback))).collect();
    let gap = GAP * extents.iter().map(|extent| extent.size().y).fold(0.0, f32::max);
    let mut left = -(extents.iter().map(|extent| extent.size().x + gap).sum::<f32>() - gap) / 2.0;
    for (shape, extent) in shapes.into_iter().zip(&extents) {
        let position = Vec3::new(left - extent.min.x, extents[0].min.y - extent.min.y, 0.0);
        crowd.add_resolved(ModelInstance::at(position), shape, playback)?;
        left += extent.size().x + gap;
    }
    Ok(crowd)
}
