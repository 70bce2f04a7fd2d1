//! Splitting a run among machines.

use crate::Result;
use crate::base::error::{invalid, require};

/// It takes every `count`th picture. Job arrays count from 0 or from 1, so the shard `count` has the pictures of shard 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: u32, count: u32) -> Result<Self> {
        require!(count > 0 && index <= count, "there is no shard {index} of {count}");
        Ok(if count == 1 { Self::WHOLE } else { Self { index, count } })
    }

    /// Returns its pictures among the first so many.
    pub(super) fn indices(self, pictures: u32) -> impl Iterator<Item = u32> + Clone {
        (self.index % self.count..pictures).step_by(self.count as usize)
    }

    /// Returns what the extensions of its own annotations start with.
    pub(super) fn prefix(self) -> String {
        if self == Self::WHOLE { String::new() } else { format!("shard-{}-of-{}.", self.index, self.count) }
    }
}

impl std::str::FromStr for Shard {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let (index, count) = numbers
            .ok_or_else(|| invalid!("give this machine's number and how many there are, such as 2/8"))?;
        Self::new(index, count)
    }
}
