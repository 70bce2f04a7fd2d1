//! The two instance-stepped vertex buffers that every draw reads.

use crate::render::device::{Buffer, Context, NamedResource};
use crate::{ModelInstance, Result};
use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

/// This is one character in a draw list. `common/draw_item.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct DrawItem {
    pub character: u32,
    pub entry: u32,
    pub palette: u32,
    pub lod_and_row: u32,
}

impl DrawItem {
    pub const FORMAT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![5 => Uint32x4],
    };

    pub fn new(character: u32, entry: u32, palette: u32, lod: u8, recolor_row: u32) -> Self {
        Self { character, entry, palette, lod_and_row: recolor_row << 8 | u32::from(lod) }
    }
}

/// These hold a `ModelInstance` and a `DrawItem` (or an impostor's item, of the same size) for each instance.
#[derive(Clone)]
pub(crate) struct InstanceBuffers {
    pub instances: Buffer,
    pub items: Buffer,
}

impl InstanceBuffers {
    pub fn new(context: &Context) -> Result<Self> {
        let buffer = || Buffer::new(context, "bytes of instances", Usage::STORAGE | Usage::VERTEX, 0);
        Ok(Self { instances: buffer()?, items: buffer()? })
    }

    /// Says whether a buffer was replaced.
    pub fn reserve(&mut self, context: &Context, count: usize) -> Result<bool> {
        Ok(self.instances.reserve::<ModelInstance>(context, count)?
            | self.items.reserve::<DrawItem>(context, count)?)
    }

    /// Binds the buffers from instance `first` on, since not every device lets an indirect draw start past instance 0.
    pub fn set_on(&self, pass: &mut wgpu::RenderPass, first_slot: u32, first: u32) {
        let start = |each: usize| u64::from(first) * each as u64;
        pass.set_vertex_buffer(first_slot, self.instances.raw.slice(start(size_of::<ModelInstance>())..));
        pass.set_vertex_buffer(first_slot + 1, self.items.raw.slice(start(size_of::<DrawItem>())..));
    }

    pub fn resources(&self) -> [NamedResource<'_>; 2] {
        [("instances", self.instances.whole()), ("items", self.items.whole())]
    }

    pub fn bytes(&self) -> u64 {
        self.instances.raw.size() + self.items.raw.size()
    }
}
