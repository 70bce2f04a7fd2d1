//! What a frame took.

/// What one frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Characters within the views that have colour.
    pub visible: usize,
    /// Those of them that were not skipped as hidden. The device decides that, so only a
    /// [`Picture`](crate::Picture), which waits for it, has fewer here than are `visible`, or leaves out their triangles.
    pub drawn: usize,
    /// Triangles drawn in the views that have colour.
    pub triangles: u64,
    /// Draw calls for characters, shadows included.
    pub draws: usize,
    /// Shapes that were computed.
    pub shaped: usize,
    /// How many batches the characters were posed in.
    pub batches: usize,
    /// Bytes uploaded about characters and their shapes.
    pub uploaded_bytes: u64,
    /// Bytes uploaded about their colours, and about who draws which part.
    pub look_bytes: u64,
    /// Vertex and index buffers that hold the models: a pair for each material.
    pub mesh_buffers: usize,
    /// The size of all the renderer's buffers and textures.
    pub gpu_bytes: u64,
    /// How many submissions were made for it.
    pub submissions: usize,
    /// Whether something was left undrawn, because its pipelines are still being compiled.
    pub is_compiling: bool,
}
