//! Memory budgets and LOD generation for a model and its crowds.

/// These settings are fixed when a model is put on a device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererOptions {
    /// Whether to generate simpler LODs for distant characters. It is on by default.
    pub detail_levels: bool,
    /// The budget for one crowd's shape cache is 192 MiB by default. Shapes that do not fit are computed again in every
    /// frame.
    pub cache_bytes: u64,
    /// The size of each buffer that batches reuse; 64 MiB by default. A [`Studio`](crate::Studio) poses a crowd
    /// that needs more than this in several batches.
    pub scratch_bytes: u64,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self { detail_levels: true, cache_bytes: 192 << 20, scratch_bytes: 64 << 20 }
    }
}

impl RendererOptions {
    /// Returns the defaults, with larger budgets on a discrete GPU. Memory is allocated only as a crowd needs it.
    pub fn for_device(device: &wgpu::Device) -> Self {
        Self::for_kind(device.adapter_info().device_type)
    }

    /// wgpu does not tell how much memory a device has, so its kind stands for that.
    fn for_kind(kind: wgpu::DeviceType) -> Self {
        let times = match kind {
            wgpu::DeviceType::DiscreteGpu => 2,
            _ => 1,
        };
        let base = Self::default();
        Self { cache_bytes: times * base.cache_bytes, scratch_bytes: times * base.scratch_bytes, ..base }
    }
}
