//! A device with its queue and its limits.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

#[derive(Clone)]
pub(crate) struct Context {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: Arc<wgpu::Limits>,
    /// On OpenGL, shaders cannot read a multisampled texture, and only one thread can use the device at a time.
    pub is_opengl: bool,
    /// A software device is a driver that runs on the CPU.
    pub is_software: bool,
    /// Whether an indirect draw may start past instance 0, so that one call can make several.
    pub has_first_instance: bool,
    /// This counts the vertex and index buffers made through the context and its clones.
    pub geometry_buffers: Arc<AtomicUsize>,
}

impl Context {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: Arc::new(device.limits()),
            is_opengl: device.adapter_info().backend == wgpu::Backend::Gl,
            is_software: device.adapter_info().device_type == wgpu::DeviceType::Cpu,
            has_first_instance: device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE),
            geometry_buffers: Arc::default(),
        }
    }

    pub fn largest_buffer(&self, usage: wgpu::BufferUsages) -> u64 {
        let bound = if usage.contains(wgpu::BufferUsages::STORAGE) {
            self.limits.max_storage_buffer_binding_size
        } else {
            u64::MAX
        };
        // Shaders count in 32 bits.
        self.limits.max_buffer_size.min(bound).min(u32::MAX.into())
    }
}

pub(crate) fn within_device_limit(what: &'static str, found: u64, limit: u64) -> Result<()> {
    if found > limit { Err(Error::DeviceLimit { what, found, limit }) } else { Ok(()) }
}
