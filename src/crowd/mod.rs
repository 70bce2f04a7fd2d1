//! Crowds: many characters of one model, each with its own instance, shape and playback. Nothing here needs a GPU.

mod added_clips;
mod bounds;
mod change_log;
mod character;
mod default_clips;
mod instance;
mod instance_file;
mod linear_body;
mod look_rules;
mod named_layer;
mod outfit_sampler;
mod person_types;
mod playback_counts;
mod population;
mod queries;
mod scatter;
mod sculpt;
mod shape_packer;
mod shape_sampler;
mod slots;
mod table;
mod variety;
mod walkers;

use crate::animation::ResolvedShape;
use crate::asset::model::Outfit;
use crate::base::error::require;
use crate::base::generation::Generation;
use crate::base::limits;
use crate::character::{LookResolver, ResolvedLook, ShapeResolver};
use crate::{CharacterShape, Error, Model, Playback, Result};
pub(crate) use added_clips::{with_added_clips, with_borrowed_clips};
use bounds::AnimatedBounds;
pub(crate) use bounds::BoundingSphere;
pub(crate) use change_log::ChangeLog;
pub(crate) use character::{Body, Character};
use character::{Features, Interner};
pub(crate) use default_clips::{
    default_clip, find_clip_by_keyword, find_similar_clip, has_suitable_clips, standing_clips,
};
use glam::Affine3A;
pub use instance::ModelInstance;
pub(crate) use instance_file::read_instances;
pub(crate) use named_layer::{NamedLayer, require_similar_clip};
use playback_counts::PlaybackCounts;
pub use queries::Hit;
use rayon::prelude::*;
pub use sculpt::{Sculpt, SculptOptions};
use shape_packer::{PackedShape, ShapePacker};
#[cfg(feature = "editor")]
pub(crate) use shape_sampler::ShapeSampler;
use std::borrow::Cow;
use std::sync::Arc;
use table::{GivenShape, Table};
pub(crate) use table::{PackedPlayback, ShapeSource};
#[cfg(feature = "editor")]
pub(crate) use variety::InstanceVariation;
pub use variety::Variety;
pub(crate) use walkers::{WalkKey, WalkKeys, Walkers};

/// Characters that share one [`Model`]. One character alone is a crowd of one.
///
/// It needs no GPU. A [`GpuCrowd`](crate::GpuCrowd) uploads only what has changed since it last saw it.
#[derive(Clone, Debug)]
pub struct Crowd {
    pub(crate) table: Table,
    free_slots: Vec<u32>,
    /// A scene sets these, and they take the place of the table's instances and playbacks until one of those is set.
    pub(crate) walkers: Option<Walkers>,
    pub(crate) features: Features,
    pub(crate) world_from_model: Affine3A,
    pub(crate) playback_counts: PlaybackCounts,
    /// Changes whenever anything in the crowd does.
    pub(crate) generation: Generation,
    pub(crate) resolver: Arc<ShapeResolver>,
    pub(crate) look_resolver: Arc<LookResolver>,
    pub(crate) bounds: Arc<AnimatedBounds>,
    packer: ShapePacker,
    bodies: Interner<Body>,
    outfits: Interner<Outfit>,
    /// The shape that was last given, which the next character often has too.
    latest: Option<Arc<GivenShape>>,
}

/// Names one character for as long as it is in its crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CharacterId {
    pub(crate) slot: u32,
    created: Generation,
}

impl Crowd {
    /// A crowd with nobody in it.
    pub fn new(model: &Model) -> Self {
        Self {
            table: Table::default(),
            free_slots: Vec::new(),
            walkers: None,
            features: Features::default(),
            world_from_model: Affine3A::IDENTITY,
            playback_counts: PlaybackCounts::new(model.clips().len()),
            generation: Generation::fresh(),
            resolver: Arc::new(ShapeResolver::new(model)),
            look_resolver: Arc::new(LookResolver::new(model)),
            bounds: Arc::new(AnimatedBounds::new(model)),
            packer: ShapePacker::default(),
            bodies: Interner::default(),
            outfits: Interner::default(),
            latest: None,
        }
    }

    /// The model that it was made for.
    pub fn model(&self) -> &Model {
        self.resolver.model()
    }

    /// How many characters it has.
    pub fn len(&self) -> usize {
        self.slot_count() - self.free_slots.len()
    }

    /// Whether it has nobody.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The ID of each of its characters.
    pub fn ids(&self) -> impl Iterator<Item = CharacterId> {
        self.slots().map(|slot| self.id_at(slot))
    }

    /// Adds a character. Names that the model lacks are ignored; [`Model::shape_warnings`] lists them.
    pub fn add(
        &mut self,
        instance: ModelInstance,
        shape: &CharacterShape,
        playback: Playback,
    ) -> Result<CharacterId> {
        let source = self.resolve(shape)?;
        self.add_source(instance, source, playback)
    }

    pub(crate) fn add_source(
        &mut self,
        instance: ModelInstance,
        source: ShapeSource,
        playback: Playback,
    ) -> Result<CharacterId> {
        limits::CHARACTERS.check(self.len() + 1)?;
        instance.check().map_err(|error| error.at("the instance"))?;
        playback.check(self.model())?;
        self.stop_walkers();
        self.playback_counts.add(&playback, 1);
        let slot = self.free_slots.pop().unwrap_or(self.slot_count() as u32);
        self.table.created.resize(self.slot_count().max(slot as usize + 1), Generation::NEVER);
        self.table.created[slot as usize] = Generation::fresh();
        self.table.instances.set(slot as usize, instance);
        self.table.playbacks.set(slot as usize, playback.into());
        self.set_source(slot, Some(source));
        Ok(self.id_at(slot))
    }

    /// Fills an empty crowd from columns that are known to be valid.
    fn fill(
        &mut self,
        instances: Vec<ModelInstance>,
        playbacks: Vec<PackedPlayback>,
        shapes: impl Iterator<Item = ShapeSource>,
    ) {
        self.table = Table {
            created: vec![Generation::fresh(); instances.len()],
            bounds: vec![None; instances.len()].into(),
            is_absent: Vec::new(),
            instances: instances.into(),
            playbacks: playbacks.into(),
            shapes: Vec::from_iter(shapes.map(Some)).into(),
        };
        self.follow_playbacks();
    }

    /// Removes a character.
    pub fn remove(&mut self, id: CharacterId) -> Result<()> {
        let slot = self.slot(id)?;
        self.stop_walkers();
        self.playback_counts.add(&self.playback_at(slot), -1);
        self.free_slots.push(slot);
        self.table.is_absent.iter_mut().skip(slot as usize).take(1).for_each(|own| *own = false);
        self.set_source(slot, None);
        Ok(())
    }

    /// Where a character stands, and its tint.
    pub fn instance(&self, id: CharacterId) -> Result<ModelInstance> {
        Ok(self.instance_at(self.slot(id)?))
    }

    /// Moves, turns, resizes or tints a character.
    pub fn set_instance(&mut self, id: CharacterId, instance: ModelInstance) -> Result<()> {
        instance.check().map_err(|error| error.at("the instance"))?;
        let slot = self.slot(id)?;
        self.stop_walkers();
        self.table.instances.set(slot as usize, instance);
        self.generation = Generation::fresh();
        Ok(())
    }

    /// Sets every character's instance, in the order of [`ids`](Self::ids). If one is invalid, none is changed.
    pub fn set_instances(&mut self, instances: &[ModelInstance]) -> Result<()> {
        let (given, count) = (instances.len(), self.len());
        require!(given == count, "there are {given} instances for {count} characters");
        check_instances(instances)?;
        self.stop_walkers();
        let instances = self.by_slot(instances, ModelInstance::default());
        let set = |own: &mut [ModelInstance], given: &[ModelInstance]| {
            // Bytes are compared, since an intensity of -0 means something other than 0.
            let differs = bytemuck::cast_slice::<_, u8>(own) != bytemuck::cast_slice::<_, u8>(given);
            own.copy_from_slice(given);
            differs
        };
        if self.table.instances.set_all(&instances, set) {
            self.generation = Generation::fresh();
        }
        Ok(())
    }

    /// What a character plays.
    pub fn playback(&self, id: CharacterId) -> Result<Playback> {
        Ok(self.playback_at(self.slot(id)?))
    }

    /// Changes what a character plays. [`Playback::cross_fade`] makes the change gradual.
    pub fn set_playback(&mut self, id: CharacterId, playback: Playback) -> Result<()> {
        playback.check(self.model())?;
        let slot = self.slot(id)?;
        self.stop_walkers();
        self.set_valid_playback(slot, playback);
        Ok(())
    }

    /// Sets a slot's own playback, which must be valid. Walkers walk on.
    pub(crate) fn set_valid_playback(&mut self, slot: u32, playback: Playback) {
        self.playback_counts.add(&self.table.playbacks[slot as usize].unpacked(), -1);
        self.playback_counts.add(&playback, 1);
        self.table.playbacks.set(slot as usize, playback.into());
        self.update_bounds(slot);
    }

    pub(crate) fn set_present(&mut self, slot: u32, is_present: bool) {
        self.table.is_absent.resize(self.slot_count(), false);
        if std::mem::replace(&mut self.table.is_absent[slot as usize], !is_present) == is_present {
            self.update_bounds(slot);
        }
    }

    /// Sets what every character plays, in the order of [`ids`](Self::ids). If one is invalid, none is changed.
    pub fn set_playbacks(&mut self, playbacks: &[Playback]) -> Result<()> {
        let (given, count) = (playbacks.len(), self.len());
        require!(given == count, "there are {given} playbacks for {count} characters");
        first_error("playback", playbacks, |playback| playback.check(self.model()))?;
        self.stop_walkers();
        let playbacks = self.by_slot(playbacks, Playback::default());
        self.set_valid_playbacks(&playbacks, |playback| *playback);
        Ok(())
    }

    /// Sets each slot's playback from its item. The playbacks must be valid.
    pub(crate) fn set_valid_playbacks<T: Sync>(
        &mut self,
        items: &[T],
        playback: impl Fn(&T) -> Playback + Sync,
    ) {
        let set = |own: &mut [PackedPlayback], given: &[T]| {
            let mut differs = false;
            for (own, given) in own.iter_mut().zip(given.iter().map(&playback)) {
                if own.unpacked() != given {
                    (*own, differs) = (given.into(), true);
                }
            }
            differs
        };
        if self.table.playbacks.set_all(items, set) {
            self.follow_playbacks();
        }
    }

    /// The shape that a character was given, or that [`varied`](Self::varied) made for it.
    pub fn shape(&self, id: CharacterId) -> Result<CharacterShape> {
        match &self.table.shapes[self.slot(id)? as usize] {
            Some(ShapeSource::Given(given)) => Ok(self.packer.unpack(&given.packed)),
            Some(ShapeSource::Varied { population, seed }) => {
                Ok(population.sampler.person(population.amount, *seed))
            }
            None => Err(Error::UnknownCharacter),
        }
    }

    /// Gives a character another shape. If only its colours or parts differ, nothing is shaped again.
    pub fn set_shape(&mut self, id: CharacterId, shape: &CharacterShape) -> Result<()> {
        let source = self.resolve(shape)?;
        self.set_source(self.slot(id)?, Some(source));
        Ok(())
    }

    /// Sets the one transform that everyone shares. [`ModelInstance`] says how it applies.
    pub fn set_world_from_model(&mut self, world_from_model: Affine3A) -> Result<()> {
        require!(world_from_model.is_finite(), "world_from_model is not finite");
        self.world_from_model = world_from_model;
        self.generation = Generation::fresh();
        Ok(())
    }

    pub(crate) fn resolve(&mut self, shape: &CharacterShape) -> Result<ShapeSource> {
        shape.check()?;
        let packed = self.packer.pack(shape);
        match &self.latest {
            Some(latest) if Arc::ptr_eq(&latest.packed, &packed) => {
                Ok(ShapeSource::Given(Arc::clone(latest)))
            }
            _ => Ok(self.given(&self.resolver.resolve(shape)?, self.look_resolver.resolve(shape), packed)),
        }
    }

    pub(crate) fn given(
        &mut self,
        body: &ResolvedShape,
        look: ResolvedLook,
        packed: Arc<PackedShape>,
    ) -> ShapeSource {
        self.features.add(body);
        self.features.has_recolors |= !look.recolors.is_empty();
        let body = self.bodies.share(Arc::new(Body::new(body, &self.bounds)));
        let look = ResolvedLook { outfit: self.outfits.share(look.outfit), ..look };
        let given = Arc::new(GivenShape { character: Character { body, look }, packed });
        ShapeSource::Given(Arc::clone(self.latest.insert(given)))
    }

    /// With `None` the slot becomes empty.
    pub(crate) fn set_source(&mut self, slot: u32, source: Option<ShapeSource>) {
        self.table.shapes.set(slot as usize, source);
        self.update_bounds(slot);
    }

    pub(crate) fn set_walkers(&mut self, walkers: Walkers) {
        let state =
            |own: &Walkers| (own.steps.each_ref().map(|step| step.generation), own.fraction, own.clock);
        if self.walkers.as_ref().map(state) != Some(state(&walkers)) {
            self.walkers = Some(walkers);
            self.generation = Generation::fresh();
        }
    }

    /// Writes the walkers into the table as they are now, before one of them is changed.
    fn stop_walkers(&mut self) {
        if self.walkers.is_none() {
            return;
        }
        let now = |slot| (self.instance_at(slot), PackedPlayback::from(self.playback_at(slot)));
        let (instances, playbacks): (Vec<_>, Vec<_>) =
            (0..self.slot_count() as u32).into_par_iter().map(now).unzip();
        (self.table.instances, self.table.playbacks, self.walkers) =
            (instances.into(), playbacks.into(), None);
        self.follow_playbacks();
    }

    /// Returns one value for each slot, from one for each character.
    fn by_slot<'a, T: Copy>(&self, values: &'a [T], empty: T) -> Cow<'a, [T]> {
        if self.free_slots.is_empty() {
            return values.into();
        }
        let mut all = vec![empty; self.slot_count()];
        self.slots().zip(values).for_each(|(slot, value)| all[slot as usize] = *value);
        all.into()
    }

    fn update_bounds(&mut self, slot: u32) {
        let (slot, table) = (slot as usize, &mut self.table);
        let bound = bound_of(&self.bounds, &table.shapes[slot], &table.playbacks[slot])
            .filter(|_| table.is_absent.get(slot) != Some(&true));
        if table.bounds.get(slot) != Some(&bound) {
            table.bounds.set(slot, bound);
        }
        self.generation = Generation::fresh();
    }

    /// Brings all that depends on the playbacks up to date, after many have changed.
    fn follow_playbacks(&mut self) {
        let Table { shapes, playbacks, bounds, is_absent, .. } = &mut self.table;
        let all = shapes.par_iter().zip(&playbacks[..]).with_min_len(ChangeLog::MIN_SLOTS_PER_TASK);
        let mut spheres: Vec<_> =
            all.map(|(shape, playback)| bound_of(&self.bounds, shape, playback)).collect();
        spheres
            .iter_mut()
            .zip(is_absent)
            .filter(|(_, is_absent)| **is_absent)
            .for_each(|(sphere, _)| *sphere = None);
        bounds.set_all(&spheres, |own, given| {
            let differs = own != given;
            own.copy_from_slice(given);
            differs
        });
        self.playback_counts = PlaybackCounts::new(self.playback_counts.players.len());
        for (playback, _) in playbacks.iter().zip(&shapes[..]).filter(|(_, shape)| shape.is_some()) {
            self.playback_counts.add(&playback.unpacked(), 1);
        }
        self.generation = Generation::fresh();
    }
}

fn bound_of(
    bounds: &AnimatedBounds,
    shape: &Option<ShapeSource>,
    playback: &PackedPlayback,
) -> Option<BoundingSphere> {
    Some(bounds.for_playback(shape.as_ref()?.bounds(), &playback.unpacked()))
}

fn check_instances(instances: &[ModelInstance]) -> Result<()> {
    first_error(
        "instance",
        instances,
        |instance| if instance.is_clearly_valid() { Ok(()) } else { instance.check() },
    )
}

/// Checks the values in parallel. The error names the first that fails.
fn first_error<T: Sync>(kind: &str, values: &[T], check: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let in_task = |(task, chunk): (usize, &[T])| {
        let index = chunk.iter().position(|value| check(value).is_err())?;
        Some(
            check(&chunk[index])
                .err()?
                .at(format!("{kind} {}", task * ChangeLog::MIN_SLOTS_PER_TASK + index)),
        )
    };
    values.par_chunks(ChangeLog::MIN_SLOTS_PER_TASK).enumerate().find_map_first(in_task).map_or(Ok(()), Err)
}
