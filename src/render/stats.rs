//! Frame statistics.

/// Counts of the work and the memory that one frame took.
///
/// Culling runs on the device, so `visible`, `drawn` and `triangles` are exact only in a [`Picture`](crate::Picture), which
/// waits for it. Elsewhere they are estimates that err on the high side, and count the occluded too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Characters that passed frustum culling in the views that have colour.
    pub visible: usize,
    /// Visible characters that also passed occlusion culling.
    pub drawn: usize,
    /// Triangles drawn in the views that have colour.
    pub triangles: u64,
    /// Draw calls for characters, shadows included.
    pub draws: usize,
    /// Shapes that were computed, because they were not in the shape cache.
    pub shaped: usize,
    /// How many batches the characters were posed in.
    pub batches: usize,
    /// Bytes uploaded about characters, their shapes, and the room that is reserved for them.
    pub uploaded_bytes: u64,
    /// Bytes uploaded about their colours, and about how they look from afar.
    pub look_bytes: u64,
    /// Vertex and index buffers that hold the models: a pair for each material.
    pub mesh_buffers: usize,
    /// The size of all the renderer's buffers and textures.
    pub gpu_bytes: u64,
    /// How many queue submissions the frame was split into.
    pub submissions: usize,
    /// Whether something was left undrawn, because its pipelines are still being compiled.
    pub is_compiling: bool,
}
