//! Buffers that are filled once or grow on demand, and binding them.

use super::Context;
use super::gpu::within_device_limit;
use crate::Result;
use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

/// No binding may be empty, or shorter than one element of its array.
const SMALLEST: u64 = 256;

pub(super) struct Buffer {
    pub raw: wgpu::Buffer,
    /// It says what the bytes are, in an error about a limit too.
    label: &'static str,
    largest: u64,
}

impl Buffer {
    pub fn new(context: &Context, label: &'static str, usage: Usage, bytes: u64) -> Result<Self> {
        Self::with_limit(context, label, usage, bytes, context.largest_buffer(usage))
    }

    /// Lets it outgrow a binding.
    pub fn bound_in_windows(self, context: &Context) -> Self {
        Self { largest: context.largest_buffer(Usage::empty()), ..self }
    }

    fn with_limit(
        context: &Context,
        label: &'static str,
        usage: Usage,
        bytes: u64,
        largest: u64,
    ) -> Result<Self> {
        within_device_limit(label, bytes, largest)?;
        let (size, usage) = (bytes.max(SMALLEST), usage | Usage::COPY_DST);
        let raw = context.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        });
        Ok(Self { raw, label, largest })
    }

    pub fn filled<T: Pod>(context: &Context, label: &'static str, usage: Usage, items: &[T]) -> Result<Self> {
        let buffer = Self::new(context, label, usage, size_of_val(items) as u64)?;
        buffer.write(context, 0, items);
        Ok(buffer)
    }

    /// Returns the bytes written.
    pub fn write<T: Pod>(&self, context: &Context, first: usize, items: &[T]) -> u64 {
        if !items.is_empty() {
            context.queue.write_buffer(
                &self.raw,
                (first * size_of::<T>()) as u64,
                bytemuck::cast_slice(items),
            );
        }
        size_of_val(items) as u64
    }

    /// Makes room for `bytes`. Says whether that took a new, empty buffer.
    pub fn reserve(&mut self, context: &Context, bytes: u64) -> Result<bool> {
        if bytes <= self.raw.size() {
            return Ok(false);
        }
        let roomy = (bytes + bytes / 4).min(self.largest) / SMALLEST * SMALLEST;
        *self = Self::with_limit(context, self.label, self.raw.usage(), roomy.max(bytes), self.largest)?;
        Ok(true)
    }

    pub fn whole(&self) -> wgpu::BindingResource<'_> {
        self.raw.as_entire_binding()
    }

    pub fn window(&self, offset: u64, bytes: u64) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.raw,
            offset,
            size: bytes.try_into().ok(),
        })
    }
}

const fn buffer(ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindingType {
    wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

pub(super) const UNIFORM: wgpu::BindingType = buffer(wgpu::BufferBindingType::Uniform, false);
pub(super) const UNIFORM_AT_OFFSET: wgpu::BindingType = buffer(wgpu::BufferBindingType::Uniform, true);
pub(super) const READ: wgpu::BindingType =
    buffer(wgpu::BufferBindingType::Storage { read_only: true }, false);
pub(super) const WRITE: wgpu::BindingType =
    buffer(wgpu::BufferBindingType::Storage { read_only: false }, false);
pub(super) const SAMPLER: wgpu::BindingType = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

impl Context {
    pub fn largest_buffer(&self, usage: Usage) -> u64 {
        let bound = if usage.contains(Usage::STORAGE) {
            self.limits.max_storage_buffer_binding_size
        } else {
            u64::MAX
        };
        // Shaders count in 32 bits.
        self.limits.max_buffer_size.min(bound).min(u32::MAX.into())
    }

    /// Bindings are numbered in the order given.
    pub fn layout(
        &self,
        label: &str,
        bindings: impl IntoIterator<Item = (wgpu::ShaderStages, wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let entry =
            |(binding, (visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    }

    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    pub fn pipeline_layout(
        &self,
        label: &str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::PipelineLayout {
        let descriptor = wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: groups,
            immediate_size: 0,
        };
        self.device.create_pipeline_layout(&descriptor)
    }
}
