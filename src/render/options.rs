//! How much memory and preparation a model and its crowds get.

/// What is fixed when a model is put on a device.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RendererOptions {
    /// Whether to make simpler levels of detail for distant characters. On by default.
    pub detail_levels: bool,
    /// The most memory for one crowd's shapes that are kept between frames; 96 MiB by default. Shapes that do not fit
    /// are computed again in every frame.
    pub cache_bytes: u64,
    /// The size of each buffer that batches reuse; 32 MiB by default. A [`Studio`](crate::Studio) poses a crowd
    /// that needs more than this in several batches.
    pub scratch_bytes: u64,
}

impl Default for RendererOptions {
    fn default() -> Self {
        Self { detail_levels: true, cache_bytes: 96 << 20, scratch_bytes: 32 << 20 }
    }
}

impl RendererOptions {
    /// The default, with more room on a device that has more. The room is taken only as a crowd needs it.
    pub fn for_device(device: &wgpu::Device) -> Self {
        Self::for_kind(device.adapter_info().device_type)
    }

    /// wgpu does not tell how much memory a device has, so its kind stands for that.
    fn for_kind(kind: wgpu::DeviceType) -> Self {
        let times = match kind {
            wgpu::DeviceType::DiscreteGpu => 4,
            wgpu::DeviceType::IntegratedGpu => 2,
            _ => 1,
        };
        let least = Self::default();
        Self { cache_bytes: times * least.cache_bytes, scratch_bytes: times * least.scratch_bytes, ..least }
    }
}
