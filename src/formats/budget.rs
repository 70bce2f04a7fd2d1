//! The one budget for all that loading makes of a file, which is held before each allocation.
//!
//! It grows with the bytes that were really read, so a large model has room and a small file cannot expand
//! without bound. Costs are what a thing takes by the time that it is drawn.

use crate::{Error, Result};
use std::cell::Cell;

const BASE_BYTES: u64 = 1 << 30;
/// Draco, the tightest packing that we read, comes to less than half of this.
const BYTES_A_BYTE_READ: u64 = 400;

pub(super) const VERTEX_BYTES: u64 = 320;
pub(super) const CORNER_BYTES: u64 = 40;
pub(super) const DELTA_BYTES: u64 = 200;
pub(super) const KEY_NUMBER_BYTES: u64 = 16;
/// Mipmaps included.
pub(super) const PIXEL_BYTES: u64 = 6;

pub(super) struct Budget {
    allowed: Cell<u64>,
    spent: Cell<u64>,
}

impl Budget {
    pub fn for_file(bytes: &[u8]) -> Self {
        let budget = Self { allowed: BASE_BYTES.into(), spent: 0.into() };
        budget.earn(bytes);
        budget
    }

    /// Counts a file that was read. Each must be counted only once.
    pub fn earn(&self, bytes: &[u8]) {
        self.allowed.update(|allowed| allowed.saturating_add(BYTES_A_BYTE_READ * bytes.len() as u64));
    }

    pub fn spend(&self, count: impl TryInto<u64>, bytes_each: u64) -> Result<()> {
        let bytes = count.try_into().unwrap_or(u64::MAX).saturating_mul(bytes_each);
        self.spent.update(|spent| spent.saturating_add(bytes));
        let found = self.spent.get();
        let limit = self.allowed.get();
        if found > limit {
            return Err(Error::Limit {
                what: "bytes of decoded data, for a file of this size",
                found,
                limit,
            });
        }
        Ok(())
    }
}
