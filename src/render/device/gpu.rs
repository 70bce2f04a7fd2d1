//! Choosing an adapter and a device, and turning wgpu's failures into errors.

use crate::base::platform;
use crate::{Error, Result};

pub(crate) const DEVICE_LOST: &str = "it was lost, as happens when its driver restarts or it is unplugged";

/// A graphics device, for a program that has none of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// What the device runs on.
    pub adapter: wgpu::Adapter,
    /// The device, with the largest buffers and textures that the adapter allows.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter. It needs no display. `WGPU_BACKEND` narrows the choice.
    pub fn new() -> Result<Self> {
        Self::named(None)
    }

    pub(crate) fn named(name: Option<&str>) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        block_on(Self::for_surface(&instance, None, name))
    }

    /// `name` is any part of an adapter's name, or its number.
    pub(crate) async fn for_surface(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        name: Option<&str>,
    ) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = match name {
            Some(name) => find_adapter(instance, name).await?,
            None => instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?,
        };
        let needs = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::VERTEX_STORAGE;
        let lacks = needs - adapter.get_downlevel_capabilities().flags;
        if !lacks.is_empty() {
            let what = if lacks.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) {
                "compute shaders"
            } else {
                "storage buffers in vertex shaders"
            };
            return Err(Error::Device(format!(
                "{} has no {what}; choose another with --adapter or WGPU_BACKEND",
                adapter.get_info().name
            )));
        }
        let offered = adapter.limits();
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size,
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            ..wgpu::Limits::default().using_resolution(offered.clone()).or_worse_values_from(&offered)
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("shapewright"),
            required_limits,
            required_features: adapter.features()
                & (wgpu::Features::POLYGON_MODE_LINE
                    | wgpu::Features::TIMESTAMP_QUERY
                    | wgpu::Features::INDIRECT_FIRST_INSTANCE),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_error)?;
        Ok(Self { adapter, device, queue })
    }
}

async fn find_adapter(instance: &wgpu::Instance, name: &str) -> Result<wgpu::Adapter> {
    let adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    let known: Vec<String> = adapters
        .iter()
        .map(wgpu::Adapter::get_info)
        .map(|info| format!("{} on {}", info.name, info.backend))
        .collect();
    let by_name = || known.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase()));
    let by_number = name.parse().ok().filter(|&index| index < known.len());
    let found = by_number.or_else(by_name).map(|index| adapters[index].clone());
    found.ok_or_else(|| {
        if known.is_empty() {
            Error::NoAdapter
        } else {
            crate::base::error::invalid!("there is no adapter {name:?}; there are {known:?}")
        }
    })
}

pub(crate) fn device_error(error: impl std::fmt::Display) -> Error {
    Error::Device(error.to_string())
}

pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    platform::wait_for(work).unwrap_or_else(|| Err(device_error("it cannot be waited for in a browser")))
}

/// Runs `work` inside error scopes, and returns the device's first error where wgpu would panic.
///
/// A browser cannot wait for the scopes, so there errors go to the device's own handler.
pub(crate) fn with_error_scopes<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    if !platform::HAS_THREADS {
        return work();
    }
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| platform::wait_for(scope.pop())?).collect();
    errors.first().map_or(result, |error| Err(device_error(error)))
}

pub(crate) fn wait(device: &wgpu::Device) -> Result<()> {
    poll(device, wgpu::PollType::wait_indefinitely())
}

/// wgpu has no way but a panic to say that the device was lost during a poll.
pub(crate) fn poll(device: &wgpu::Device, kind: wgpu::PollType) -> Result<()> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| device.poll(kind))) {
        Ok(outcome) => outcome.map(drop).map_err(device_error),
        Err(_) => Err(device_error(DEVICE_LOST)),
    }
}
