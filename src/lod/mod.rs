//! Prepares a `Model` for the GPU: merged vertex and index buffers, levels of detail (LODs), and impostors. Nothing
//! here needs a device.

mod geometry;
mod impostor;
mod morph_probe;
mod pack;
mod silhouette;
mod simplify;

pub(crate) use geometry::MergedGeometry;
pub(crate) use impostor::{IMPOSTOR_LODS, Impostor, ImpostorProportions, SPLAT_COUNT, SplatAppearance};
pub(crate) use pack::{
    BlockSet, FaceKind, FaceRanges, GpuDelta, Lod, PackedModel, PackedPart, PackedSubmesh, SlotBlocks,
    VertexLayout,
};
#[cfg(test)]
pub(crate) use pack::{GpuArm, GpuBone, GpuConstraint, GpuLeg, GpuLink, GpuNode, GpuTrack};
pub(crate) use simplify::{lod_models, with_lods};
