//! Allocations that fail with an error, where wgpu would hand back an unusable resource.

use super::context::Context;
use crate::base::platform;
use crate::{Error, Result};

/// The free memory is found to within 1 part in 2 to this power of what was needed.
const BISECTIONS: usize = 6;

impl Context {
    pub fn create_buffer(&self, descriptor: &wgpu::BufferDescriptor) -> Result<wgpu::Buffer> {
        self.allocate(descriptor.size, || self.device.create_buffer(descriptor))
    }

    pub fn create_texture(&self, descriptor: &wgpu::TextureDescriptor) -> Result<wgpu::Texture> {
        let top_level = descriptor.format.theoretical_memory_footprint(descriptor.size);
        self.allocate(top_level * u64::from(descriptor.sample_count), || {
            self.device.create_texture(descriptor)
        })
    }

    /// Runs `create`, which takes about `needed` bytes of the device's memory.
    fn allocate<T>(&self, needed: u64, create: impl FnOnce() -> T) -> Result<T> {
        self.unless_out_of_memory(create).ok_or_else(|| {
            // No API tells how much is free, so this tries buffers of several sizes.
            let usage = wgpu::BufferUsages::COPY_DST;
            let fits = |size| {
                let descriptor =
                    wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
                self.unless_out_of_memory(|| self.device.create_buffer(&descriptor)).is_some()
            };
            Error::DeviceMemory { needed, free: largest_below(needed.min(self.largest_buffer(usage)), fits) }
        })
    }

    /// A browser cannot wait for an error scope, so there the error goes to the device's own handler.
    fn unless_out_of_memory<T>(&self, create: impl FnOnce() -> T) -> Option<T> {
        if !platform::HAS_THREADS {
            return Some(create());
        }
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let created = create();
        platform::wait_for(scope.pop()).flatten().is_none().then_some(created)
    }
}

fn largest_below(too_large: u64, fits: impl Fn(u64) -> bool) -> u64 {
    let halve = |(low, high): (u64, u64), _| {
        let middle = low.midpoint(high);
        if fits(middle) { (middle, high) } else { (low, middle) }
    };
    (0..BISECTIONS).fold((0, too_large), halve).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_memory_is_found_closely_and_never_overstated() {
        for free in [0, 999, 31_000, 63_999] {
            let found = largest_below(64_000, |size| size <= free);
            assert_eq!(found, free / 1000 * 1000);
        }
    }
}
