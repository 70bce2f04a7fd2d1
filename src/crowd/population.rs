//! A population: all the people that one sampler can give. It makes a seed's character on demand, so that a crowd
//! stores nothing of a varied person but the seed.

use super::bounds::{AnimatedBounds, ShapeBounds};
use super::character::{Body, Character, Features};
use super::shape_sampler::ShapeSampler;
use crate::animation::ResolvedShape;
use crate::character::{LookResolver, ResolvedLook, ShapeResolver};
use crate::{CharacterShape, Result};
use std::sync::{Arc, Mutex, PoisonError};

/// At most this many characters are kept once they have been made, for queries that come again in every frame.
const MAX_CACHED: usize = 4096;
/// Besides the extremes, this many people show which features the shaders need and how far bodies reach.
const TRIAL_PEOPLE: u64 = 8;

#[derive(Debug)]
pub(crate) struct Population {
    pub(super) sampler: ShapeSampler,
    pub(super) amount: f32,
    /// These bounds hold anyone.
    pub(super) bounds: ShapeBounds,
    /// Whether everyone's soles are as high as the base shape's, so that nobody need be resolved to stand them.
    pub is_grounded: bool,
    pub(super) sole_height: f32,
    resolver: Arc<ShapeResolver>,
    animated_bounds: Arc<AnimatedBounds>,
    base: Character,
    /// A slot's character is at the slot's remainder, with its seed.
    cache: Vec<Mutex<Option<(u64, Character)>>>,
}

impl Population {
    /// `base` must use the model's own spelling of each name. It adds what its people use to `features`.
    pub(super) fn new(
        (resolver, look_resolver, animated_bounds): (
            &Arc<ShapeResolver>,
            &Arc<LookResolver>,
            &Arc<AnimatedBounds>,
        ),
        base: &CharacterShape,
        amount: f32,
        count: usize,
        features: &mut Features,
    ) -> Result<Self> {
        let body = Arc::new(Body::new(&resolver.resolve(base)?, animated_bounds));
        let sampler = ShapeSampler::new(resolver, look_resolver, base.clone());
        let mut bounds = body.bounds;
        features.add(&body.shape);
        features.has_recolors |= !base.colors.is_empty();
        if amount > 0.0 {
            let trials = (0..TRIAL_PEOPLE).map(|seed| sampler.person(amount, seed));
            let shapes = trials.chain(sampler.extremes(amount)).map(|shape| resolver.resolve(&shape));
            let shapes = shapes.collect::<Result<Vec<_>>>()?;
            shapes.iter().for_each(|shape| features.add(shape));
            // Any one slider may be all that moves a joint.
            features.has_shifts |= (base.refit || base.ground) && resolver.model().has_joints();
            features.has_recolors |= sampler.has_colors();
            bounds = animated_bounds.for_any_weights(&body.shape, &shapes);
        }
        Ok(Self {
            is_grounded: amount == 0.0 || (base.ground && resolver.model().has_joints()),
            sole_height: resolver.soles().height(resolver.model(), &body.shape),
            base: Character { body, look: look_resolver.resolve(base) },
            cache: (0..count.clamp(1, MAX_CACHED)).map(|_| Mutex::default()).collect(),
            resolver: Arc::clone(resolver),
            animated_bounds: Arc::clone(animated_bounds),
            sampler,
            amount,
            bounds,
        })
    }

    pub(super) fn character(&self, slot: u32, seed: u64) -> Character {
        if self.amount == 0.0 {
            return self.base.clone();
        }
        let cached =
            || self.cache[slot as usize % self.cache.len()].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, character)) = cached().as_ref().filter(|known| known.0 == seed) {
            return character.clone();
        }
        let sample = self.sampler.sample(self.amount, seed);
        // The extremes have been resolved, so no shape between them is too large to be.
        let body = self.resolver.resolve(&self.sampler.shape(&sample)).map_or_else(
            |_| Arc::clone(&self.base.body),
            |shape| Arc::new(Body::new(&shape, &self.animated_bounds)),
        );
        let character = Character { body, look: self.sampler.look(&sample) };
        *cached() = Some((seed, character.clone()));
        character
    }

    /// Returns a person's weights and proportions without grounding or foot locking, and their look. That is all that
    /// shows from afar, and far quicker to find than their character.
    pub fn outline(&self, seed: u64) -> (ResolvedShape, ResolvedLook) {
        if self.amount == 0.0 {
            return (self.base.body.shape.clone(), self.base.look.clone());
        }
        let sample = self.sampler.sample(self.amount, seed);
        (self.sampler.unfitted_body(&sample), self.sampler.look(&sample))
    }

    /// Returns a body whose joints lie as the person's do relative to each other.
    pub(super) fn skeleton(&self, seed: u64) -> ResolvedShape {
        if self.amount == 0.0 {
            return self.base.body.shape.clone();
        }
        let mut body = self.sampler.unfitted_body(&self.sampler.sample(self.amount, seed));
        self.resolver.refit(&self.sampler.base, &mut body);
        body
    }
}

#[cfg(test)]
mod tests {
    use super::super::ShapeSource;
    use crate::animation::Pose;
    use crate::{CharacterShape, Crowd, Model, Variety};

    /// Varied as much as can be, around a shape with proportions and colours of its own.
    fn people() -> Crowd {
        let base = CharacterShape::default()
            .with_proportion("head", 1.2, 0.0)
            .with_slider("weight", -0.4)
            .with_color("shirt", "teal");
        Crowd::varied(&Model::figure().unwrap(), &base, 24, &Variety { variation: 1.0, ..Variety::default() })
            .unwrap()
    }

    #[test]
    fn what_is_found_by_number_is_what_the_persons_shape_resolves_to() {
        let crowd = people();
        for id in crowd.ids() {
            let (shape, character) = (crowd.shape(id).unwrap(), crowd.character(id.slot));
            let Some(ShapeSource::Varied { population, seed }) = &crowd.table.shapes[id.slot as usize] else {
                panic!()
            };
            let (outline, look) = population.outline(*seed);
            assert!(look == crowd.look_resolver.resolve(&shape) && look == character.look);
            assert!(character.body.shape == crowd.resolver.resolve(&shape).unwrap());

            let [rough, exact] =
                [&outline, &character.body.shape].map(|body| body.all_weights(crowd.model()));
            assert!(rough.iter().zip(exact).all(|(rough, exact)| (rough - exact).abs() < 1e-5));
            let [rough, exact] = [&crowd.skeleton(id.slot), &character.body.shape].map(|body| {
                let nodes = Pose::at_rest(crowd.model(), body).model_from_node;
                Vec::from_iter(crowd.model().joint_nodes().map(|node| nodes[node].translation))
            });
            let lift = exact[0] - rough[0];
            assert!(rough.iter().zip(exact).all(|(rough, exact)| (rough + lift).distance(exact) < 1e-5));
            assert!(
                (crowd.sole_height(id.slot)
                    - crowd.resolver.soles().height(crowd.model(), &character.body.shape))
                .abs()
                    < 1e-5
            );
        }
    }

    #[test]
    fn the_shared_bounds_hold_every_vertex_of_everyone() {
        let crowd = people();
        for slot in crowd.slots() {
            let (bound, outfit) =
                (crowd.table.bounds[slot as usize].unwrap(), crowd.character(slot).look.outfit);
            let vertices = crowd.pose(slot, 0.3 * slot as f32).vertices(crowd.model(), &outfit);
            assert!(
                vertices.len() > 1000
                    && vertices.iter().all(|vertex| vertex.distance(bound.center) < bound.radius)
            );
        }
    }
}
