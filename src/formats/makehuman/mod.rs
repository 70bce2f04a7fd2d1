//! MakeHuman's files: its garments (`.mhclo`), their materials (`.mhmat`), and the cage that they are fitted to.

mod cage;
mod garment;
mod installed;
mod mhclo;
mod mhmat;
mod statements;

#[cfg(feature = "install")]
pub(crate) use cage::{
    Anchor, Cage, CageTarget, Following, GENITAL_VERTICES, METRES_PER_UNIT, SKIN_VERTICES, TargetKind,
    VERTEX_COUNT, vertex_normals,
};
pub(super) use garment::read;
pub(crate) use installed::InstalledFile;
