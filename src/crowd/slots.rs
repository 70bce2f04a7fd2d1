//! Reading a crowd slot by slot, for the scene and the renderer. A slot that is passed in must be occupied.

use super::bounds::BoundingSphere;
use super::character::Character;
use super::instance::ModelInstance;
use super::table::ShapeSource;
use super::{CharacterId, Crowd};
use crate::animation::{Pose, ResolvedShape};
use crate::asset::rig::largest_stretch;
use crate::{Error, Playback, Result};
use glam::Affine3A;

impl Crowd {
    /// This counts empty slots too.
    pub(crate) fn slot_count(&self) -> usize {
        self.table.shapes.len()
    }

    /// Returns the occupied slots, in rising order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = u32> + Clone {
        (0..).zip(self.table.shapes.iter()).filter(|(_, shape)| shape.is_some()).map(|(slot, _)| slot)
    }

    pub(crate) fn slot(&self, CharacterId { slot, created }: CharacterId) -> Result<u32> {
        let is_there = self.table.created.get(slot as usize) == Some(&created)
            && self.table.shapes[slot as usize].is_some();
        if is_there { Ok(slot) } else { Err(Error::UnknownCharacter) }
    }

    pub(crate) fn id_at(&self, slot: u32) -> CharacterId {
        CharacterId { slot, created: self.table.created[slot as usize] }
    }

    /// It is false for someone in a scene who has not come yet, or has left.
    pub(crate) fn is_present(&self, slot: u32) -> bool {
        self.table.bounds[slot as usize].is_some()
    }

    pub(crate) fn instance_at(&self, slot: u32) -> ModelInstance {
        let own = &self.table.instances[slot as usize];
        self.walkers.as_ref().map_or(*own, |walkers| walkers.instance(slot, own))
    }

    pub(crate) fn playback_at(&self, slot: u32) -> Playback {
        let own = self.table.playbacks[slot as usize].unpacked();
        self.walkers.as_ref().map_or(own, |walkers| walkers.playback(slot, own))
    }

    /// A varied person is resolved now, unless that was done lately.
    pub(crate) fn character(&self, slot: u32) -> Character {
        self.table.shapes[slot as usize].as_ref().map_or_else(
            || Character {
                body: super::Body::new(&ResolvedShape::default(), &self.bounds).into(),
                look: self.look_resolver.resolve(&Default::default()),
            },
            |source| source.character(slot),
        )
    }

    /// Returns a body whose joints lie as a character's do relative to each other. It resolves no varied person.
    pub(crate) fn skeleton(&self, slot: u32) -> ResolvedShape {
        match &self.table.shapes[slot as usize] {
            Some(ShapeSource::Varied { population, seed }) => population.skeleton(*seed),
            _ => self.character(slot).body.shape.clone(),
        }
    }

    /// Returns the factor that the variety rules put on how fast a character walks.
    pub(crate) fn pace(&self, slot: u32) -> f32 {
        match &self.table.shapes[slot as usize] {
            Some(ShapeSource::Varied { population, seed }) => {
                population.sampler.pace(population.amount, *seed)
            }
            _ => 1.0,
        }
    }

    /// Returns the height of a character's soles at rest, in model space.
    pub(crate) fn sole_height(&self, slot: u32) -> f32 {
        match &self.table.shapes[slot as usize] {
            Some(ShapeSource::Varied { population, .. }) if population.is_grounded => population.sole_height,
            _ => self.resolver.soles().height(self.model(), &self.character(slot).body.shape),
        }
    }

    pub(crate) fn pose(&self, slot: u32, time: f32) -> Pose {
        Pose::new(self.model(), &self.character(slot).body.shape, &self.playback_at(slot), time)
    }

    /// Returns the transform from a character's model space to world space.
    pub(crate) fn placement(&self, slot: u32) -> Affine3A {
        self.instance_at(slot).placement(self.world_from_model)
    }

    /// Returns a function from a slot to its bounding sphere in world space. An empty slot has none.
    pub(crate) fn world_bound(&self) -> impl Fn(u32) -> Option<BoundingSphere> + Copy + Sync {
        let stretch = largest_stretch(self.world_from_model.matrix3);
        move |slot| {
            Some(self.table.bounds[slot as usize]?.placed(
                &self.instance_at(slot),
                &self.world_from_model,
                stretch,
            ))
        }
    }

    pub(crate) fn world_bounds(&self) -> impl Iterator<Item = (u32, BoundingSphere)> + Clone {
        let bound = self.world_bound();
        (0..self.slot_count() as u32).filter_map(move |slot| Some((slot, bound(slot)?)))
    }

    /// Returns the model without the parts that no character wears, which is quicker to upload.
    pub(crate) fn worn_model(&self) -> crate::Model {
        /// Past this many varied people, every part is taken to be worn.
        const MAX_SAMPLED: usize = 4096;
        let mut model = self.model().clone();
        let mut is_worn = vec![false; model.nodes().len()];
        for (slot, source) in self.table.shapes.iter().flatten().enumerate() {
            let outfit = match source {
                ShapeSource::Given(given) => given.character.look.outfit.clone(),
                ShapeSource::Varied { population, .. } if slot >= MAX_SAMPLED && population.amount > 0.0 => {
                    return model;
                }
                ShapeSource::Varied { population, seed } => population.outline(*seed).1.outfit,
            };
            is_worn.iter_mut().zip(&outfit.shows).for_each(|(is_worn, shows)| *is_worn |= shows);
        }
        model.hide_where(|node, _| !is_worn[node]);
        model
    }
}
