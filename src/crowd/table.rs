//! The table of a crowd's people, in columns, so that moving, culling or uploading them reads nothing else.

use super::bounds::{BoundingSphere, ShapeBounds};
use super::change_log::ChangeLog;
use super::character::Character;
use super::instance::ModelInstance;
use super::population::Population;
use super::shape_packer::PackedShape;
use crate::Playback;
use crate::animation::Playhead;
use crate::base::generation::Generation;
use std::sync::Arc;

/// Each column has an entry for each slot. A removed character leaves an empty slot, so that no other's record moves.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub instances: Column<ModelInstance>,
    pub playbacks: Column<PackedPlayback>,
    /// These spheres are in model space. An empty slot has none.
    pub bounds: Column<Option<BoundingSphere>>,
    /// An empty slot has none.
    pub shapes: Column<Option<ShapeSource>>,
    /// A scene marks those who have not come yet, or have left. They have no sphere, and so are not drawn.
    pub(super) is_absent: Vec<bool>,
    /// This tells a character from an earlier one in the same slot.
    pub(super) created: Vec<Generation>,
}

/// A column reads as a slice, and logs what is written to it.
#[derive(Clone, Debug)]
pub(crate) struct Column<T> {
    values: Vec<T>,
    pub log: ChangeLog,
}

/// Most people play one clip and nothing else, which takes a sixth of a whole `Playback`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PackedPlayback {
    Plain(Playhead),
    Blended(Box<Playback>),
}

/// This is where a character's shape comes from.
#[derive(Clone, Debug)]
pub(crate) enum ShapeSource {
    Given(Arc<GivenShape>),
    /// The seed becomes a shape only when something asks for it.
    Varied {
        population: Arc<Population>,
        seed: u64,
    },
}

#[derive(Debug)]
pub(crate) struct GivenShape {
    pub character: Character,
    pub(super) packed: Arc<PackedShape>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { values: Vec::new(), log: ChangeLog::default() }
    }
}

impl<T> std::ops::Deref for Column<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.values
    }
}

impl<T> From<Vec<T>> for Column<T> {
    fn from(values: Vec<T>) -> Self {
        let mut log = ChangeLog::default();
        log.mark(0..values.len());
        Self { values, log }
    }
}

impl<T: Send> Column<T> {
    /// The slot may be the first past the end.
    pub(super) fn set(&mut self, slot: usize, value: T) {
        match self.values.get_mut(slot) {
            Some(own) => *own = value,
            None => self.values.push(value),
        }
        self.log.mark(slot..slot + 1);
    }

    /// Sets every slot, block by block. `set` says whether it changed a block, and the result whether any changed.
    pub(super) fn set_all<U: Sync>(
        &mut self,
        given: &[U],
        set: impl Fn(&mut [T], &[U]) -> bool + Sync,
    ) -> bool {
        self.log.set_all(&mut self.values, given, set)
    }
}

impl From<Playback> for PackedPlayback {
    fn from(playback: Playback) -> Self {
        if playback.fades[0].is_none() && playback.layer.is_none() && playback.feet.is_zero() {
            Self::Plain(playback.current)
        } else {
            Self::Blended(Box::new(playback))
        }
    }
}

impl PackedPlayback {
    pub fn unpacked(&self) -> Playback {
        match self {
            Self::Plain(current) => Playback { current: *current, ..Playback::default() },
            Self::Blended(playback) => **playback,
        }
    }
}

impl ShapeSource {
    /// Whether both are known to give the same character, without resolving either.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Given(own), Self::Given(other)) => Arc::ptr_eq(own, other),
            (Self::Varied { population, seed }, Self::Varied { population: other, seed: other_seed }) => {
                Arc::ptr_eq(population, other) && seed == other_seed
            }
            _ => false,
        }
    }

    pub fn character(&self, slot: u32) -> Character {
        match self {
            Self::Given(given) => given.character.clone(),
            Self::Varied { population, seed } => population.character(slot, *seed),
        }
    }

    pub(super) fn bounds(&self) -> ShapeBounds {
        match self {
            Self::Given(given) => given.character.body.bounds,
            Self::Varied { population, .. } => population.bounds,
        }
    }
}
