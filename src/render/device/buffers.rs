//! GPU buffers that are filled once or grow on demand.

use super::context::{Context, within_device_limit};
use crate::Result;
use bytemuck::Pod;
use std::ops::Range;
use std::sync::atomic::Ordering;
use wgpu::BufferUsages as Usage;

/// No binding may be empty, or shorter than one element of its array.
const MIN_BYTES: u64 = 256;

/// Changes with no more than this many items between them go in one upload.
const MAX_GAP: usize = 16;
/// Each upload has a cost of its own, so past this many the rest go in one.
const MAX_UPLOADS: usize = 256;

#[derive(Clone)]
pub(crate) struct Buffer {
    pub raw: wgpu::Buffer,
    /// The label also names the contents in an error about a device limit.
    label: &'static str,
    max_bytes: u64,
}

impl Buffer {
    pub fn new(context: &Context, label: &'static str, usage: Usage, bytes: u64) -> Result<Self> {
        Self::with_limit(context, label, usage, bytes, context.largest_buffer(usage))
    }

    /// Lets the buffer grow past the device's limit for one binding, since only ranges of it will be bound.
    pub fn bound_in_ranges(self, context: &Context) -> Self {
        Self { max_bytes: context.largest_buffer(Usage::empty()), ..self }
    }

    fn with_limit(
        context: &Context,
        label: &'static str,
        usage: Usage,
        bytes: u64,
        max_bytes: u64,
    ) -> Result<Self> {
        within_device_limit(label, bytes, max_bytes)?;
        let size = bytes.max(MIN_BYTES);
        let usage = usage | Usage::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        let raw = context.create_buffer(&descriptor)?;
        if usage.intersects(Usage::VERTEX | Usage::INDEX) {
            context.geometry_buffers.fetch_add(1, Ordering::Relaxed);
        }
        Ok(Self { raw, label, max_bytes })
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

    /// Makes room for `count` values of `T`. Says whether that took a new, empty buffer.
    pub fn reserve<T>(&mut self, context: &Context, count: usize) -> Result<bool> {
        let bytes = count as u64 * size_of::<T>() as u64;
        if bytes <= self.raw.size() {
            return Ok(false);
        }
        // A buffer that has never grown may well keep its first size.
        let spare = if self.raw.size() > MIN_BYTES { bytes / 4 } else { 0 };
        let capacity = (bytes + spare).min(self.max_bytes) / MIN_BYTES * MIN_BYTES;
        *self = Self::with_limit(context, self.label, self.raw.usage(), capacity.max(bytes), self.max_bytes)?;
        Ok(true)
    }

    /// Writes the items that differ from those `before`. Returns the bytes written.
    pub fn write_changes<T: Pod + PartialEq>(&self, context: &Context, before: &[T], items: &[T]) -> u64 {
        let changed = (0..items.len()).filter(|&index| before.get(index) != Some(&items[index]));
        spans(changed).into_iter().map(|span| self.write(context, span.start, &items[span])).sum()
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

/// This is a buffer with a copy of what was last put at its start, so that only differences are uploaded.
pub(crate) struct MirroredBuffer<T> {
    buffer: Buffer,
    held: Vec<T>,
}

impl<T> From<Buffer> for MirroredBuffer<T> {
    fn from(buffer: Buffer) -> Self {
        Self { buffer, held: Vec::new() }
    }
}

impl<T> std::ops::Deref for MirroredBuffer<T> {
    type Target = Buffer;

    fn deref(&self) -> &Buffer {
        &self.buffer
    }
}

impl<T: Pod + PartialEq> MirroredBuffer<T> {
    /// Makes room for `count` items. Says whether that took a new, empty buffer.
    pub fn reserve(&mut self, context: &Context, count: usize) -> Result<bool> {
        let grew = self.buffer.reserve::<T>(context, count)?;
        if grew {
            self.held.clear();
        }
        Ok(grew)
    }

    /// Does as `set`, for a buffer that shaders write to: if anything differs, all is uploaded.
    pub fn set_whole(&mut self, context: &Context, items: &[T]) -> Result<u64> {
        if self.held != items {
            self.held.clear();
        }
        self.set(context, items)
    }

    /// Returns the bytes uploaded. It may replace the buffer.
    pub fn set(&mut self, context: &Context, items: &[T]) -> Result<u64> {
        self.reserve(context, items.len())?;
        let bytes = self.buffer.write_changes(context, &self.held, items);
        items.clone_into(&mut self.held);
        Ok(bytes)
    }
}

/// Merges ascending indices into ranges, each of which is worth one upload.
pub(crate) fn spans(indices: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    merged(indices.map(|index| index..index + 1))
}

fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let is_full = spans.len() == MAX_UPLOADS;
        match spans.last_mut() {
            Some(last) if is_full || range.start - last.end < MAX_GAP => last.end = range.end,
            _ => spans.push(range),
        }
    }
    spans
}

/// Returns ranges that cover these ascending ones, each worth one upload and small enough to pack at one time.
pub(crate) fn upload_ranges(changed: Vec<Range<usize>>) -> impl Iterator<Item = Range<usize>> {
    const MAX_ITEMS: usize = 1 << 15;
    let split = |span: Range<usize>| {
        span.clone().step_by(MAX_ITEMS).map(move |first| first..span.end.min(first + MAX_ITEMS))
    };
    merged(changed.into_iter()).into_iter().flat_map(split)
}
