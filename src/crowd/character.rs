//! A character's shape, resolved for its crowd's model: a body, an outfit and recolours.

use super::bounds::{AnimatedBounds, ShapeBounds};
use crate::Skinning;
use crate::animation::ResolvedShape;
use crate::character::ResolvedLook;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

#[derive(Clone, Debug)]
pub(crate) struct Character {
    pub body: Arc<Body>,
    pub look: ResolvedLook,
}

/// Characters with equal bodies share an entry in the GPU's shape cache, whose key this is.
#[derive(Debug)]
pub(crate) struct Body {
    pub shape: ResolvedShape,
    pub(super) bounds: ShapeBounds,
    hash: u64,
}

impl Body {
    pub(super) fn new(shape: &ResolvedShape, bounds: &AnimatedBounds) -> Self {
        // A clone has no spare capacity. Shrinking each shape in place would fragment the heap.
        Self { shape: shape.clone(), bounds: bounds.for_shape(shape), hash: FxBuildHasher.hash_one(shape) }
    }
}

impl PartialEq for Body {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.hash == other.hash && self.shape == other.shape)
    }
}

impl Eq for Body {}

impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// These say whether any of a crowd's characters has ever used a feature. Until one has, the shaders leave it out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Features {
    pub has_recolors: bool,
    pub has_shifts: bool,
    /// Foot locking also sets `has_shifts`.
    pub has_foot_locking: bool,
    pub has_stretch: bool,
    pub has_dual_quaternions: bool,
}

impl Features {
    pub(super) fn add(&mut self, shape: &ResolvedShape) {
        self.has_stretch |= shape.stretches;
        self.has_dual_quaternions |= shape.skinning == Some(Skinning::DualQuaternion);
        self.has_foot_locking |= shape.foot_locking.is_some();
        self.has_shifts |= !shape.shifts.is_empty() || self.has_foot_locking;
    }
}

/// This lets equal values share their memory, for as long as one of them is in use.
#[derive(Debug)]
pub(super) struct Interner<T> {
    known: FxHashMap<u64, Weak<T>>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { known: FxHashMap::default() }
    }
}

impl<T> Clone for Interner<T> {
    fn clone(&self) -> Self {
        Self { known: self.known.clone() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn share(&mut self, value: Arc<T>) -> Arc<T> {
        if self.known.len() == self.known.capacity() {
            self.known.retain(|_, known| known.strong_count() > 0);
            self.known.reserve(self.known.len());
        }
        let known = self.known.entry(FxBuildHasher.hash_one(&value)).or_default();
        known.upgrade().filter(|known| *known == value).unwrap_or_else(|| {
            *known = Arc::downgrade(&value);
            value
        })
    }
}
