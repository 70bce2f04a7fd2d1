//! Crowds in which everyone is different, believably and repeatably.

use super::Crowd;
use super::everyday::{everyday_clips, usual_clip};
use super::instance::ModelInstance;
use super::origin::Origin;
use super::traits::Traits;
use crate::error::require;
use crate::mesh::Extent;
use crate::random::Random;
use crate::shape::{Pose, ResolvedShape};
use crate::{CharacterShape, Model, Playback, Result, limits};
use glam::{Quat, Vec3};
use std::sync::Arc;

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
    /// `count` characters on a loose grid, varied around `shape` in sliders, proportions, height, tint,
    /// heading, clip and phase. Sliders that a clip drives, such as a blink, are left alone,
    /// as are those under the heading "Expression".
    pub fn varied(model: &Model, shape: &CharacterShape, count: usize, variety: &Variety) -> Result<Self> {
        limits::CHARACTERS.check(count)?;
        let amount = variety.amount()?;
        let mut crowd = Self::new(model);
        let shape = crowd.resolver.respelled(shape.clone());
        let usual = crowd.resolver.resolve(&shape)?;
        let usual_clip = variety.clip.or_else(|| usual_clip(model));
        let usual_playback = usual_clip.map_or(Playback::default(), Playback::clip);
        usual_playback.check(model)?;
        let other_clips = if variety.clip.is_none() { everyday_clips(model) } else { Vec::new() };
        let traits = Arc::new(Traits::new(model, shape));
        let grid = Grid::new(model, &usual, usual_playback, count);
        let floor = crowd.resolver.soles().height(model, &usual);
        let mut seeds = Random::new(variety.seed);
        for index in 0..count {
            let seed = seeds.bits();
            let random = &mut Random::new(seed);
            let shape = crowd.resolver.resolve(&traits.vary(amount, random))?;
            let mut instance = grid.place(index, amount, random);
            instance.position.y = floor - instance.scale * crowd.resolver.soles().height(model, &shape);
            let strays = random.unit() < amount && !other_clips.is_empty();
            let clip = if strays { Some(other_clips[random.below(other_clips.len())]) } else { usual_clip };
            let playback = clip.map_or(Playback::default(), |clip| {
                let phase = random.unit() * (4.0 * amount).min(1.0) * model.clips()[clip].duration();
                Playback::clip(clip).with_phase(phase).with_speed(1.0 + 0.2 * amount * random.spread())
            });
            crowd.add_resolved(
                instance,
                shape,
                Origin::Varied { traits: Arc::clone(&traits), amount, seed },
                playback,
            )?;
        }
        Ok(crowd)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    columns: usize,
    rows: usize,
    spacing: f32,
}

impl Default for Grid {
    /// For one character.
    fn default() -> Self {
        Self { columns: 1, rows: 1, spacing: 0.0 }
    }
}

impl Grid {
    fn new(model: &Model, shape: &ResolvedShape, playback: Playback, count: usize) -> Self {
        let size = Extent::of(Pose::new(model, shape, &playback, 0.0).vertices(model)).size();
        let columns = ((count as f32).sqrt().ceil() as usize).max(1);
        Self {
            columns,
            rows: count.div_ceil(columns),
            spacing: (0.7 * size.y).max(1.15 * size.x.max(size.z)),
        }
    }

    pub fn place(&self, index: usize, amount: f32, random: &mut Random) -> ModelInstance {
        let from_middle = |cell: usize, cells: usize| cell as f32 - (cells - 1) as f32 / 2.0;
        let column = index % self.columns;
        let row = index / self.columns;
        // Staggered rows let each be seen between the two in front.
        let stagger = if self.rows > 1 { 0.5 * (row % 2) as f32 - 0.25 } else { 0.0 };
        let cell = Vec3::new(from_middle(column, self.columns) + stagger, 0.0, -from_middle(row, self.rows));
        let stray = 0.35 * amount * Vec3::new(random.spread(), 0.0, random.spread());
        let heading = Quat::from_rotation_y(2.4 * amount * random.spread());
        // Mostly darker and warmer, since one tint colours skin and clothes alike.
        let shade = 0.45 * (1.6 * amount).min(1.0) * random.unit().powi(2);
        let warmth = 0.14 * amount * random.spread();
        let channel = |loss: f32| (255.0 * (1.0 - loss.clamp(0.0, 1.0))).round() as u8;
        let color = [channel(0.8 * shade - warmth), channel(shade), channel(1.12 * shade + warmth), 255];
        let scale = 1.0 + 0.26 * amount * random.spread();
        ModelInstance::new(self.spacing * (cell + stray), heading * Vec3::X, Vec3::Y, color, scale, 1.0)
    }
}
