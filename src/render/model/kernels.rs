//! The compute kernels that move, cull, shape and pose a crowd.

use super::rig::Rig;
use super::shape_layout::{ShapeLayout, SkinningSteps};
use crate::animation::MAX_FADES;
use crate::lod::{IMPOSTOR_LODS, SPLAT_COUNT};
use crate::render::device::{ComputeKey, Flag, Kernel, Shader, WORKGROUP, bindings};
use bytemuck::{Pod, Zeroable};

/// This bit of `GpuPlayhead::row` marks a clip that does not loop.
pub(crate) const PLAYS_ONCE: u32 = 1 << 31;
/// Each character has room for this many fades that its latest one interrupted.
pub(crate) const EARLIER_FADES: usize = MAX_FADES - 1;

/// This is `Dispatch` in `common/dispatch.wgsl`, padded to the alignment of dynamic offsets.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuDispatch {
    pub first: u32,
    pub count: u32,
    pub nodes: u32,
    pub bones: u32,
    pub live_channels: u32,
    pub clock: f32,
    pub fraction: f32,
    pub first_set: u32,
    pub of_impostors: u32,
    pub first_bin: u32,
    pub bin_count: u32,
    pub first_list: u32,
    pub list_count: u32,
    pub occluded_word: u32,
    /// Culling writes the sizes of indirect dispatches here. No shader reads them.
    pub workgroups: [[u32; 3]; 3],
    pub padding: [u32; 32],
    pub more_padding: [u32; 9],
}

impl GpuDispatch {
    pub const BYTES: u32 = size_of::<Self>() as u32;
    pub const WORDS: u32 = Self::BYTES / 4;
    pub const COUNT_WORD: u32 = std::mem::offset_of!(Self, count) as u32 / 4;
    pub const WORKGROUPS_WORD: u32 = std::mem::offset_of!(Self, workgroups) as u32 / 4;

    pub fn over(first: u32, count: usize) -> Self {
        Self { first, count: count as u32, ..Self::zeroed() }
    }
}

/// These are the features that a crowd uses. The others are compiled out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct KernelFlags {
    pub has_shifts: bool,
    pub steps: SkinningSteps,
    pub locks_feet: bool,
    pub is_fading: bool,
    pub is_layered: bool,
    /// Whether a playing clip drives morphs.
    pub is_live: bool,
    pub walks: bool,
    /// Whether the model has blended parts.
    pub blends: bool,
    pub has_impostors: bool,
}

pub(crate) struct Kernels {
    pub flags: KernelFlags,
    pub select: Kernel,
    pub scan: Kernel,
    pub scatter: Kernel,
    pub shape: Kernel,
    pub pose: Kernel,
    pub palette: Kernel,
    pub lock_feet: Option<Kernel>,
    pub walk: Option<Kernel>,
    pub gather: Option<Kernel>,
    pub scatter_impostors: Option<Kernel>,
    pub constrain: Option<Kernel>,
}

pub(crate) fn kernel(file: &'static str) -> Shader {
    Shader::new(file).constants([("WORKGROUP", WORKGROUP), ("PLAYS_ONCE", PLAYS_ONCE)])
}

/// Returns the keys in the order of the fields of `Kernels`.
pub(crate) fn kernel_keys(rig: &Rig, flags: KernelFlags) -> Vec<ComputeKey> {
    let with_cache = |file| {
        let layout = ShapeLayout { rig, has_shifts: flags.has_shifts, steps: flags.steps };
        kernel(file)
            .flags([(Flag::SHIFTS, flags.has_shifts)])
            .constants(layout.constants())
            .constants([("LIVE_CHANNELS", rig.live_channels)])
    };
    let shape = with_cache("animate/shape")
        .flags([(Flag::DEFAULT_WEIGHTS, rig.has_default_weights)])
        .constants(rig.morph_constants())
        .constants([("CHANNELS", rig.channels)]);
    let pose = with_cache("animate/pose")
        .flags([
            (Flag::FADING, flags.is_fading),
            (Flag::LAYERED, flags.is_layered),
            (Flag::LIVE, flags.is_live),
        ])
        .constants([("NODES", rig.lods[0].nodes), ("EARLIER_FADES", EARLIER_FADES as u32)]);
    let palette = flags.steps.applied_to(with_cache("animate/palette"));
    let mut keys = vec![
        ComputeKey { shader: kernel("cull/select"), group: bindings::SELECT },
        ComputeKey { shader: kernel("cull/scan"), group: bindings::SCAN },
        ComputeKey { shader: kernel("cull/scatter"), group: bindings::SCATTER },
        ComputeKey { shader: shape, group: bindings::SHAPE },
        ComputeKey { shader: pose, group: bindings::POSE },
        ComputeKey { shader: palette, group: bindings::PALETTE },
    ];
    if flags.locks_feet {
        keys.push(ComputeKey { shader: with_cache("animate/foot_locking"), group: bindings::FOOT_LOCKING });
    }
    if flags.walks {
        let shader = kernel("animate/walkers").constants([("TRACKS_PER_CLIP", rig.tracks_per_clip.max(1))]);
        keys.push(ComputeKey { shader, group: bindings::WALKERS });
    }
    if flags.blends {
        keys.push(ComputeKey { shader: kernel("cull/gather"), group: bindings::GATHER });
    }
    if flags.has_impostors {
        keys.push(ComputeKey {
            shader: for_impostors("cull/scatter", rig, flags),
            group: bindings::SCATTER_IMPOSTORS,
        });
    }
    if rig.constraints > 0 {
        let shader = kernel("animate/constraints").constants([("CONSTRAINTS", rig.constraints)]);
        keys.push(ComputeKey { shader, group: bindings::CONSTRAIN });
    }
    keys
}

pub(super) fn with_splats(shader: Shader) -> Shader {
    shader.constants([("SPLATS", SPLAT_COUNT as u32), ("NEAR_SPLATS", IMPOSTOR_LODS[0].splats.end as u32)])
}

fn for_impostors(file: &'static str, rig: &Rig, flags: KernelFlags) -> Shader {
    with_splats(kernel(file))
        .flags([(Flag::IMPOSTOR, true), (Flag::FADING, flags.is_fading)])
        .constants([("TRACKS_PER_CLIP", rig.tracks_per_clip.max(1))])
}

/// `samples` is the sample count of the depth buffer.
pub(crate) fn occlusion_key(rig: &Rig, flags: KernelFlags, of_impostors: bool, samples: u32) -> ComputeKey {
    let (shader, groups) = if of_impostors {
        (
            for_impostors("cull/occlusion", rig, flags),
            [bindings::IMPOSTOR_OCCLUSION, bindings::IMPOSTOR_OCCLUSION_MSAA],
        )
    } else {
        (
            flags.steps.applied_to(kernel("cull/occlusion")),
            [bindings::MESH_OCCLUSION, bindings::MESH_OCCLUSION_MSAA],
        )
    };
    let shader = shader.flags([(Flag::MSAA, samples > 1)]).constants([("SAMPLES", samples)]);
    ComputeKey { shader, group: groups[usize::from(samples > 1)] }
}
