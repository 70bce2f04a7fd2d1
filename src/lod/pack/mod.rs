//! Packs a model into the flat arrays that the GPU reads: vertices, indices, skeleton, morph deltas and keyframes.

mod lod_order;
mod morphs;
mod skeleton;
mod slot_blocks;
mod submeshes;
mod tracks;
mod vertex_layout;

use super::geometry::MergedGeometry;
use super::simplify::{Target, generate_lods, optimize_vertex_cache};
use crate::asset::mesh::BoundingBox;
use crate::{Model, Result};
pub(crate) use morphs::GpuDelta;
use morphs::Morphs;
use skeleton::Skeleton;
pub(crate) use slot_blocks::{BlockSet, SlotBlocks};
pub(crate) use submeshes::{FaceKind, FaceRanges, PackedPart, PackedSubmesh};
use tracks::Tracks;
pub(crate) use vertex_layout::VertexLayout;
#[cfg(test)]
pub(crate) use {
    skeleton::{GpuArm, GpuBone, GpuConstraint, GpuLeg, GpuLink, GpuNode},
    tracks::GpuTrack,
};

/// This is a fraction of the model's size. A LOD's error is about a pixel, so such a model is under 200 pixels high.
const MAX_ERROR_FOR_NORMAL_MAPS: f32 = 0.005;

pub(crate) struct PackedModel {
    /// One for each material in use.
    pub submeshes: Vec<PackedSubmesh>,
    /// From full detail to the coarsest.
    pub lods: Vec<Lod>,
    pub skeleton: Skeleton,
    pub morphs: Morphs,
    pub tracks: Tracks,
    /// Skin influences beyond each vertex's fourth, as a bone and a weight's bits. A weight of zero ends each list.
    pub extra_influences: Vec<[u32; 2]>,
}

/// One LOD. Nodes and bones are each ordered so that a LOD uses only a prefix, whose length is here.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lod {
    /// Its geometric error against full detail, in the model's units.
    pub error: f32,
    /// Whether it is seen from near enough for a normal map to show.
    pub shows_normal_maps: bool,
    pub nodes: u32,
    pub bones: u32,
}

impl PackedModel {
    pub fn new(model: &Model, mut geometry: MergedGeometry, has_lods: bool) -> Result<Self> {
        optimize_vertex_cache(model, &mut geometry);
        let errors = if has_lods { generate_lods(model, &mut geometry, Target::Renderer) } else { vec![0.0] };
        let lod_counts = geometry.lod_counts();
        let skeleton = Skeleton::new(model, &geometry, &lod_counts)?;
        let morphs = Morphs::new(model, &geometry, &lod_counts);
        let tracks = Tracks::new(model, &skeleton.nodes, &morphs.live_channels);
        let (submeshes, extra_influences) = submeshes::pack(model, &geometry, &skeleton, &morphs);
        let size =
            BoundingBox::of(geometry.vertices.iter().map(|vertex| vertex.at_rest)).size().max_element();
        let lod = |(lod, error)| Lod {
            error,
            shows_normal_maps: error <= MAX_ERROR_FOR_NORMAL_MAPS * size,
            nodes: skeleton.nodes.count_at(lod),
            bones: skeleton.bones.count_at(lod),
        };
        let lods = errors.into_iter().enumerate().map(lod).collect();
        Ok(Self { submeshes, lods, skeleton, morphs, tracks, extra_influences })
    }
}
