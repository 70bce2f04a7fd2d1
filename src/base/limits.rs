//! The sizes past which input is refused, before its memory is allocated.

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    what: &'static str,
    pub max: u64,
}

pub(crate) const FILE_BYTES: Limit = Limit { what: "bytes in a file", max: 2 << 30 };
pub(crate) const VERTICES: Limit = Limit { what: "vertices", max: 50_000_000 };
pub(crate) const ACCESSOR_NUMBERS: Limit = Limit { what: "numbers in an accessor", max: 300_000_000 };
pub(crate) const WEIGHTS: Limit = Limit { what: "weights in vertex groups", max: 500_000_000 };
pub(crate) const CORNERS: Limit = Limit { what: "corners of faces", max: 300_000_000 };
pub(crate) const DELTAS: Limit = Limit { what: "morph deltas", max: 50_000_000 };
pub(crate) const KEY_NUMBERS: Limit = Limit { what: "numbers in keyframes", max: 250_000_000 };
pub(crate) const TRACK_SLOTS: Limit = Limit { what: "clips times nodes", max: 20_000_000 };
pub(crate) const JOINT_USES: Limit = Limit { what: "joints, counting every use of a skin", max: 4_000_000 };
pub(crate) const TARGET_USES: Limit = Limit { what: "morph targets, counting every use", max: 16_000_000 };
pub(crate) const NODES: Limit = Limit { what: "nodes", max: 65_535 };
pub(crate) const BONES: Limit = Limit { what: "joints in use, over all skins", max: 65_535 };
pub(crate) const TARGETS: Limit = Limit { what: "morph targets", max: 16_384 };
pub(crate) const PIXELS_PER_SIDE: Limit = Limit { what: "pixels a side", max: 16_384 };
pub(crate) const CHARACTERS: Limit = Limit { what: "characters in a crowd", max: 1_000_000 };
pub(crate) const GROUPS: Limit = Limit { what: "groups in a scene", max: 256 };
pub(crate) const SET_PIECES: Limit = Limit { what: "pieces of a set", max: 10_000 };
pub(crate) const WALKED_TRIANGLES: Limit =
    Limit { what: "triangles in the pieces that people stand among", max: 12_000_000 };
pub(crate) const POINTS: Limit = Limit { what: "points of an area or a path", max: 4096 };
pub(crate) const NAVMESH_TILES: Limit =
    Limit { what: "detailed tiles of floor where people may go", max: 16_384 };
pub(crate) const CUES: Limit = Limit { what: "cues in a group", max: 100 };
pub(crate) const POLYGONS: Limit = Limit { what: "polygons in one list", max: 256 };
pub(crate) const AVOID_LISTS: Limit = Limit { what: "different lists of places to avoid", max: 63 };
#[cfg(feature = "cli")]
pub(crate) const PICTURES: Limit = Limit { what: "shuffled pictures in one run", max: 1_000_000 };
pub(crate) const SECONDS: Limit = Limit { what: "seconds of a scene or a video", max: 3600 };

pub(crate) fn check_seconds(seconds: f32) -> Result<()> {
    crate::base::error::require!(seconds >= 0.0, "it must be a number of seconds, and not negative");
    SECONDS.check(seconds.ceil() as u64)
}

impl Limit {
    pub fn check(self, found: impl TryInto<u64>) -> Result<()> {
        let found = found.try_into().unwrap_or(u64::MAX);
        if found > self.max {
            return Err(Error::Limit { what: self.what, found, limit: self.max });
        }
        Ok(())
    }
}
