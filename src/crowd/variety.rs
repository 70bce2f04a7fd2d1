//! Varied crowds: each person's shape, appearance, instance and playback are drawn at random from a seed.

use super::added_clips::{in_place, with_added_clips};
use super::default_clips::{default_clip, everyday_clips};
use super::instance::ModelInstance;
use super::population::Population;
use super::table::{PackedPlayback, ShapeSource};
use super::{Crowd, scatter};
use crate::animation::Pose;
use crate::asset::mesh::BoundingBox;
use crate::base::error::require;
use crate::base::generation::Generation;
use crate::base::limits;
use crate::base::random::Random;
use crate::{CharacterShape, Model, Playback, Result};
use glam::{Quat, Vec2, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// One thread makes this many people first. Otherwise each would decode the textures before their colours are cached.
const FIRST_PEOPLE: usize = 64;

/// How the characters of [`Crowd::varied`] differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variety {
    /// The same seed gives the same people, however many there are. The default is 1.
    pub seed: u64,
    /// From 0, where all are alike, to 1. The default is 0.5.
    pub variation: f32,
    /// The clip that everyone plays. Without one, most play the model's first everyday clip, and some another.
    pub clip: Option<usize>,
}

impl Default for Variety {
    fn default() -> Self {
        Self { seed: 1, variation: 0.5, clip: None }
    }
}

impl Variety {
    /// Returns `variation`, or an error if it is out of range.
    pub(crate) fn amount(&self) -> Result<f32> {
        require!(
            (0.0..=1.0).contains(&self.variation),
            "variation must be from 0 to 1, not {}",
            self.variation
        );
        Ok(self.variation)
    }
}

impl Crowd {
    /// `count` characters who stand at random, varied around `shape` in sliders, proportions, height, parts,
    /// colours, heading, clip and phase, by the model's rules of variety and then the shape's. Expressions and
    /// sliders that a clip drives are left alone, as are the shape's own colours and parts.
    ///
    /// A humanoid with no clip that moves it borrows the figure's, and one whose clip has root motion plays an in-place
    /// copy of it. Those follow its own clips in [`Crowd::model`], and a renderer of `model` can draw them.
    pub fn varied(model: &Model, shape: &CharacterShape, count: usize, variety: &Variety) -> Result<Self> {
        variety.clip.map_or(Ok(()), |clip| Playback::clip(clip).check(model))?;
        Self::for_variety(model).scattered(shape, count, variety)
    }

    /// Makes the crowd that `varied` does. It shares what this one, which `for_variety` began, has worked out from the model.
    pub(crate) fn scattered(&self, shape: &CharacterShape, count: usize, variety: &Variety) -> Result<Self> {
        self.varied_at(shape, count, variety, |amount| {
            if amount == 0.0 {
                scatter::staggered_rows(count)
            } else {
                scatter::poisson_disk(count, &mut Random::new(!variety.seed))
            }
        })
    }

    /// An empty crowd whose model has the clips that varied people need.
    pub(crate) fn for_variety(model: &Model) -> Self {
        Self::new(&with_added_clips(model))
    }

    /// Makes the people of `scattered` at the origin, for a caller that places them.
    pub(crate) fn unplaced(&self, shape: &CharacterShape, count: usize, variety: &Variety) -> Result<Self> {
        self.varied_at(shape, count, variety, |_| vec![Vec2::ZERO; count])
    }

    /// `positions` gets the amount of variation, and returns places in units of the crowd's spacing.
    fn varied_at(
        &self,
        shape: &CharacterShape,
        count: usize,
        variety: &Variety,
        positions: impl FnOnce(f32) -> Vec<Vec2>,
    ) -> Result<Self> {
        limits::CHARACTERS.check(count)?;
        let amount = variety.amount()?;
        let (model, mut crowd) =
            (self.model(), Self { walkers: None, generation: Generation::fresh(), ..self.clone() });
        let shape = crowd.resolver.with_model_spelling(shape.clone());
        let base_shape = crowd.resolver.resolve(&shape)?;
        crate::character::check_variety(model, &shape)?;
        let main_clip = variety.clip.or_else(|| default_clip(model)).map(|clip| in_place(model, clip));
        let main_playback = main_clip.map_or(Playback::default(), Playback::clip);
        let other_clips = if variety.clip.is_none() { everyday_clips(model) } else { Vec::new() };
        let other_clips: Vec<usize> = other_clips.into_iter().map(|clip| in_place(model, clip)).collect();
        let points = positions(amount);
        let spacing = if points.iter().all(|&point| point == Vec2::ZERO) {
            0.0
        } else {
            let pose = Pose::new(model, &base_shape, &main_playback, 0.0);
            let size = BoundingBox::of(pose.vertices(model, &crowd.look_resolver.outfit(&shape))).size();
            (0.7 * size.y).max(1.15 * size.x.max(size.z))
        };
        let population = crowd.population(&shape, amount, count)?;
        let (sampler, soles) = (&population.sampler, crowd.resolver.soles());
        let sole_height = population.sole_height;
        let person = |(slot, (point, &seed)): (usize, (Vec2, &u64))| {
            let mut random = sampler.stream_after_body(amount, seed);
            let InstanceVariation { heading, tint, scale } = InstanceVariation::new(amount, &mut random);
            let needs_body = sampler.has_heights() || !population.is_grounded;
            let body = needs_body.then(|| population.character(slot as u32, seed).body);
            let scale = body
                .as_ref()
                .and_then(|body| sampler.scale_to_height(model, &body.shape, seed))
                .unwrap_or(scale + (1.0 - sampler.proportions) * (1.0 - scale));
            let height =
                sole_height - scale * body.map_or(sole_height, |body| soles.height(model, &body.shape));
            let position = Vec3::new(spacing * point.x, height, spacing * point.y);
            let tint = sampler.tint(tint, amount, seed);
            let instance = ModelInstance::new(position, heading * Vec3::X, Vec3::Y, tint, scale, 1.0);
            let plays_another = random.unit() < amount && !other_clips.is_empty();
            let clip =
                if plays_another { Some(other_clips[random.below(other_clips.len())]) } else { main_clip };
            let playback = clip.map_or(Playback::default(), |clip| {
                let phase = random.unit() * (4.0 * amount).min(1.0) * model.clips()[clip].duration();
                let speed = sampler.pace(amount, seed) * (1.0 + 0.2 * amount * random.spread());
                Playback::clip(clip).with_phase(phase).with_speed(speed)
            });
            (instance, PackedPlayback::from(playback))
        };
        let mut seeds = Random::new(variety.seed);
        let seeds: Vec<u64> = (0..count).map(|_| seeds.bits()).collect();
        seeds.iter().take(FIRST_PEOPLE).for_each(|&seed| drop(population.outline(seed)));
        let (instances, playbacks): (Vec<_>, _) =
            points.into_par_iter().zip(&seeds).enumerate().map(person).unzip();
        super::check_instances(&instances)?;
        let source = |seed| ShapeSource::Varied { population: Arc::clone(&population), seed };
        crowd.fill(instances, playbacks, seeds.into_iter().map(source));
        Ok(crowd)
    }

    fn population(&mut self, base: &CharacterShape, amount: f32, count: usize) -> Result<Arc<Population>> {
        let known = self.table.shapes.iter().flatten().find_map(|source| match source {
            ShapeSource::Varied { population, .. } => Some(population),
            ShapeSource::Given(_) => None,
        });
        if let Some(known) = known.filter(|known| known.amount == amount && known.sampler.base == *base) {
            return Ok(Arc::clone(known));
        }
        let tools = (&self.resolver, &self.look_resolver, &self.bounds);
        Population::new(tools, base, amount, count, &mut self.features).map(Arc::new)
    }
}

#[cfg(feature = "editor")]
impl Crowd {
    /// The slots of those who stand nearest to a point, in no order.
    pub(crate) fn nearest(&self, point: Vec3, count: usize) -> Vec<u32> {
        let mut all: Vec<_> =
            self.world_bounds().map(|(slot, bound)| (bound.center.distance_squared(point), slot)).collect();
        if count < all.len() {
            all.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
        }
        all.into_iter().take(count).map(|(_, slot)| slot).collect()
    }

    /// Varies the people in these slots around another base shape, with the same seeds. They stay where they are.
    pub(crate) fn resample_shapes(&mut self, shape: &CharacterShape, slots: &[u32]) -> Result<()> {
        let shape = self.resolver.with_model_spelling(shape.clone());
        let mut population = None;
        for &slot in slots {
            let Some(ShapeSource::Varied { population: old, seed }) =
                self.table.shapes[slot as usize].clone()
            else {
                continue;
            };
            let population = match &population {
                Some(known) => known,
                None => population.insert(self.population(&shape, old.amount, self.len())?),
            };
            self.set_source(slot, Some(ShapeSource::Varied { population: Arc::clone(population), seed }));
        }
        Ok(())
    }
}

impl ModelInstance {
    /// Returns a given instance with the tint and the scale of this varied one put on top.
    pub(crate) fn varying(&self, given: &Self) -> Self {
        let channel =
            |index: usize| (u16::from(given.color[index]) * u16::from(self.color[index]) / 255) as u8;
        Self { color: std::array::from_fn(channel), scale: self.scale * given.scale, ..*given }
    }
}

/// The random heading, tint and scale of one person's instance.
pub(crate) struct InstanceVariation {
    heading: Quat,
    /// The tint that is used if the model has no colour palettes.
    pub tint: [u8; 4],
    pub scale: f32,
}

impl InstanceVariation {
    pub fn new(amount: f32, random: &mut Random) -> Self {
        // Four numbers are skipped so that existing seeds keep their heights and clips.
        for _ in 0..4 {
            random.bits();
        }
        let heading = Quat::from_rotation_y(2.4 * amount * random.spread());
        // The tint is mostly darker and warmer, since one tint colours skin and clothes alike.
        let shade = 0.45 * (1.6 * amount).min(1.0) * random.unit().powi(2);
        let warmth = 0.14 * amount * random.spread();
        let channel = |loss: f32| (255.0 * (1.0 - loss.clamp(0.0, 1.0))).round() as u8;
        let tint = [channel(0.8 * shade - warmth), channel(shade), channel(1.12 * shade + warmth), 255];
        Self { heading, tint, scale: 1.0 + 0.26 * amount * random.spread() }
    }
}
