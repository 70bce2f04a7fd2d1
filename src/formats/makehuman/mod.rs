//! MakeHuman's files: its garments (`.mhclo`), their materials (`.mhmat`), and the cage that they are fitted to.

mod cage;
mod installed;

pub(crate) use cage::{
    Anchor, Cage, Following, GENITAL_VERTICES, METRES_PER_UNIT, SKIN_VERTICES, VERTEX_COUNT,
};
#[cfg(feature = "install")]
pub(crate) use cage::{CageTarget, TargetKind, vertex_normals};
pub(crate) use installed::InstalledFile;
