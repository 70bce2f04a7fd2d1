//! Marks that tell whether something has changed.

use std::sync::atomic::{AtomicU64, Ordering};

/// Unique in the process, so that equal stamps mean equal contents even across clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// Equal to no fresh stamp.
    pub const NEVER: Self = Self(0);

    pub fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
