//! A group's script: its entrance, its goal and its cues, with their names and polygons resolved.

use super::agent::DT;
use super::neighbor_grid::NeighborGrid;
use crate::animation::GaitCycle;
use crate::base::random::Random;
use crate::scene::direction::Then;
use crate::scene::spawner::{SpawnPoint, VERTICAL_CLEARANCE};
use glam::{Vec2, Vec3Swizzles};
use std::sync::Arc;

/// The next in line tries this many places in a step, and needs this multiple of a body's width there.
const ENTRY_ATTEMPTS: usize = 8;
const ENTRY_SPACING: f32 = 1.15;

/// Where to go. Each actor takes one of these flow fields at random.
#[derive(Clone, Copy)]
pub(crate) struct Orders {
    pub first_field: u32,
    pub fields: u32,
    pub then: Then,
}

pub(crate) struct Cue {
    pub time: f32,
    pub spread: f32,
    pub clips: Vec<u32>,
    pub face: Option<Vec2>,
    pub orders: Option<Orders>,
}

pub(crate) struct Entrance {
    pub start: f32,
    /// This many enter in a second, if there is room.
    pub rate: f32,
    /// There is at least one.
    pub places: Vec<SpawnPoint>,
}

/// How far a group has got with entering.
#[derive(Clone, Copy, Default)]
pub(super) struct Admissions {
    pub entered: usize,
    /// This many more may enter now.
    allowance: f32,
}

pub(crate) struct Script {
    pub count: usize,
    pub entrance: Option<Entrance>,
    pub orders: Option<Orders>,
    /// Each of these flow fields leads back to one of the polygons that the group began in.
    pub homes: std::ops::Range<u32>,
    pub face: Option<Vec2>,
    /// These are in the order of their times.
    pub cues: Vec<Cue>,
    /// Each clip has a cycle if it is a gait that the group uses.
    pub gaits: Vec<Option<Arc<GaitCycle>>>,
    /// Those who are on their way stand with this clip.
    pub idle: Option<u32>,
}

impl Script {
    pub(super) fn speed(&self, clip: u32) -> f32 {
        self.gaits[clip as usize].as_ref().map_or(0.0, |cycle| cycle.speed)
    }

    /// Returns the time in a gait at which its feet are most as they are at a time in another.
    pub(super) fn matching_time(&self, earlier: Option<(u32, f32)>, clip: u32) -> f32 {
        let cycle = |clip: u32| self.gaits[clip as usize].as_deref();
        earlier.and_then(|(other, time)| Some(cycle(clip)?.time_like(cycle(other)?, time))).unwrap_or(0.0)
    }
}

impl Admissions {
    /// Returns the places of those who enter at a time. `radius_of` gives the radius of each one in line.
    pub fn admit(
        &mut self,
        script: &Script,
        time: f32,
        radius_of: impl Fn(usize) -> f32,
        neighbors: &NeighborGrid,
    ) -> Vec<SpawnPoint> {
        let Some(entrance) = script.entrance.as_ref().filter(|own| time + DT / 2.0 >= own.start) else {
            return Vec::new();
        };
        // The first enters at once. A wait for room is not made up for later.
        let gained = entrance.rate * DT;
        self.allowance =
            if self.entered == 0 { gained.max(1.0) } else { (self.allowance + gained).min(1.0 + gained) };
        let mut random = Random::new(u64::from(time.to_bits()) << 32 | self.entered as u64);
        let mut admitted: Vec<SpawnPoint> = Vec::new();
        while self.allowance >= 1.0 && self.entered < script.count {
            let radius = radius_of(self.entered);
            let has_room = |own: &&SpawnPoint| {
                let is_apart = |place: Vec2, height: f32, other: f32| {
                    place.distance(own.place.xz()) >= ENTRY_SPACING * (radius + other)
                        || (height - own.place.y).abs() > VERTICAL_CLEARANCE * radius
                };
                let mut is_free = true;
                neighbors.visit(own.place.xz(), radius, |other| {
                    is_free &= is_apart(other.place, other.height, other.radius)
                });
                is_free && admitted.iter().all(|other| is_apart(other.place.xz(), other.place.y, radius))
            };
            let mut places =
                (0..ENTRY_ATTEMPTS).map(|_| &entrance.places[random.below(entrance.places.len())]);
            let Some(&place) = places.find(has_room) else { break };
            admitted.push(place);
            (self.entered, self.allowance) = (self.entered + 1, self.allowance - 1.0);
        }
        admitted
    }
}
