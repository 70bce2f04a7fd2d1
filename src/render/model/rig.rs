//! The parts of a model that deform it, on the GPU: the skeleton, keyframe tracks and morph deltas.

use crate::lod::{GpuDelta, Lod, PackedModel, SlotBlocks};
use crate::render::device::{Buffer, Context, DataTexture, NamedResource, TEXEL_BYTES, within_device_limit};
use crate::{Model, Result};
use wgpu::BufferUsages as Usage;

/// This is what culling and the shaders need to know about a model's skeleton, morphs and clips.
pub(crate) struct Rig {
    pub lods: Vec<Lod>,
    /// This maps each of the model's nodes to its index among the posed nodes, or to `u32::MAX`.
    pub node_places: Vec<u32>,
    /// Each node has the range of ranks that it and its descendants take.
    pub spans: Vec<std::ops::Range<u32>>,
    /// A LOD with fewer nodes than this has no feet to lock.
    pub foot_locking_nodes: u32,
    pub constraints: u32,
    /// Heat maps and body parts need the model's node for each bone.
    pub bone_nodes: Vec<usize>,
    pub channels: u32,
    /// A live channel is a morph channel that a clip or an expression can drive.
    pub live_channels: u32,
    /// This is the farthest that a weight of 1 on a live channel moves a vertex.
    pub max_live_delta: f32,
    /// A morphed vertex takes this many texels in the shape cache.
    pub slot_length: u32,
    pub blocks: SlotBlocks,
    deltas_width: u32,
    pub has_default_weights: bool,
    pub is_scaled_unevenly: bool,
    pub has_dual_quat_weights: bool,
    pub clips: Vec<ClipRow>,
    pub tracks_per_clip: u32,
}

pub(crate) struct ClipRow {
    /// The clip's tracks start at this index in the table of tracks.
    pub row: u32,
    pub duration: f32,
    pub start_time: f32,
    pub drives_morphs: bool,
}

pub(crate) struct RigBuffers {
    pub deltas: DataTexture,
    /// Each storage buffer has the name that shaders bind it by.
    storage: Vec<(&'static str, Buffer)>,
}

impl Rig {
    pub fn new(model: &Model, prepared: &PackedModel, deltas_width: u32) -> Self {
        let live_channels = prepared.morphs.live_channels.len() as u32;
        let clip = |(index, clip): (usize, &crate::Clip)| ClipRow {
            row: ((index + 1) * prepared.tracks.row_length) as u32,
            duration: clip.duration(),
            start_time: clip.start_time,
            drives_morphs: live_channels > 0 && model.channels_driven_by(clip).next().is_some(),
        };
        let default_weights = model.default_weights();
        let skeleton = &prepared.skeleton;
        let live_deltas = prepared.morphs.deltas.iter().filter(|delta| delta.live_channel < live_channels);
        Self {
            lods: prepared.lods.clone(),
            node_places: skeleton.nodes.new_indices.clone(),
            spans: model.hierarchy().subtree_ranges(),
            foot_locking_nodes: skeleton.foot_locking_nodes,
            constraints: skeleton.gpu_constraints.len() as u32,
            bone_nodes: skeleton
                .gpu_bones
                .iter()
                .map(|bone| skeleton.nodes.order[bone.node as usize])
                .collect(),
            channels: default_weights.len() as u32,
            live_channels,
            max_live_delta: live_deltas.map(|delta| delta.position.length()).fold(0.0, f32::max),
            slot_length: 1 + u32::from(prepared.morphs.has_tangent_deltas),
            blocks: prepared.morphs.blocks.clone(),
            deltas_width,
            has_default_weights: default_weights.iter().any(|&weight| weight != 0.0),
            is_scaled_unevenly: model.is_scaled_unevenly(),
            has_dual_quat_weights: model.has_dual_quat_weights(),
            tracks_per_clip: prepared.tracks.row_length as u32,
            clips: model.clips().iter().enumerate().map(clip).collect(),
        }
    }

    pub fn lod(&self, lod: u8) -> Lod {
        self.lods[usize::from(lod)]
    }

    /// Returns the constants for shaders that read morph deltas or cached shapes.
    pub fn morph_constants(&self) -> [(&'static str, u32); 3] {
        [
            ("SLOT_LENGTH", self.slot_length),
            ("BLOCK_TABLE_LENGTH", self.blocks.table_length()),
            ("DELTAS_WIDTH", self.deltas_width),
        ]
    }
}

impl RigBuffers {
    /// Refuses a model with too many morph deltas at once, before the long work of building its LODs.
    pub fn check_room(context: &Context, model: &Model) -> Result<()> {
        let meshes = model.available_parts().flat_map(|part| &part.group.meshes);
        check_deltas(context, meshes.map(|mesh| mesh.blend_shapes.items.len()).sum())
    }

    pub fn new(context: &Context, model: &Model, prepared: &PackedModel) -> Result<Self> {
        let PackedModel { skeleton, tracks, morphs, extra_influences, .. } = prepared;
        check_deltas(context, morphs.deltas.len())?;
        let live_channels: Vec<u32> = morphs.live_channels.iter().map(|&channel| channel as u32).collect();
        // The rest pose comes first, as it does in the table of tracks.
        let start_times =
            Vec::from_iter([0.0].into_iter().chain(model.clips().iter().map(|clip| clip.start_time)));
        let named = |name, label, bytes: &[u8]| {
            Buffer::filled(context, label, Usage::STORAGE, bytes).map(|buffer| (name, buffer))
        };
        use bytemuck::cast_slice as bytes;
        let storage = vec![
            named("nodes", "bytes of nodes", bytes(&skeleton.gpu_nodes))?,
            named("bones", "bytes of bones", bytes(&skeleton.gpu_bones))?,
            named("links", "bytes of bind poses", bytes(&skeleton.gpu_links))?,
            named("legs", "bytes of legs", bytes(&skeleton.gpu_legs))?,
            named("constraints", "bytes of constraints", bytes(&skeleton.gpu_constraints))?,
            named("tracks", "bytes of tracks", bytes(&tracks.table))?,
            named("keys", "bytes of keyframes", bytes(&tracks.keys))?,
            named("start_times", "bytes of clips", bytes(&start_times))?,
            named("slot_ranges", "bytes of morphed vertices", bytes(&morphs.slot_ranges))?,
            named("default_weights", "bytes of default weights", bytes(&model.default_weights()))?,
            named("live_channels", "bytes of animated morphs", bytes(&live_channels))?,
            named("extra_influences", "bytes of joint weights", bytes(extra_influences))?,
        ];
        Ok(Self { deltas: DataTexture::filled(context, "morph deltas", bytes(&morphs.deltas))?, storage })
    }

    pub fn resources(&self) -> impl Iterator<Item = NamedResource<'_>> {
        self.storage
            .iter()
            .map(|(name, buffer)| (*name, buffer.whole()))
            .chain([("deltas", self.deltas.whole())])
    }

    pub fn bytes(&self) -> u64 {
        self.deltas.bytes() + self.storage.iter().map(|(_, buffer)| buffer.raw.size()).sum::<u64>()
    }
}

/// The deltas are one allocation, and the largest buffer is a device's only hint of how large one may be.
fn check_deltas(context: &Context, count: usize) -> Result<()> {
    let most = (DataTexture::max_filled_texels(context) * TEXEL_BYTES).min(context.limits.max_buffer_size);
    within_device_limit("bytes of morph deltas", count as u64 * size_of::<GpuDelta>() as u64, most)
}
