//! Times a scene as `shapewright bench SCENE` does, but through the library's public calls alone, so that it can be built
//! against an earlier release too. It takes the scene, the frames of warm-up and the frames to time.

use shapewright::{Gpu, GpuCrowd, GpuModel, RendererOptions, Shot, Studio, wgpu};
use std::error::Error;
use std::time::Instant;

fn milliseconds(since: Instant) -> f64 {
    1000.0 * since.elapsed().as_secs_f64()
}

fn target(device: &wgpu::Device) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1280, height: 720, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// Only Linux says this.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kilobytes.trim().parse::<f64>().ok()? / 1024.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let [scene, warmup, frames] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err("give a scene, the frames of warm-up and the frames to time".into());
    };
    let (warmup, frames): (u16, u16) = (warmup.parse()?, frames.parse()?);
    let start = Instant::now();
    let mut shot = Shot::open(scene)?;
    let open_ms = milliseconds(start);

    // The groups of the scenes that are timed all have one model, and a set has no LODs.
    let groups = shot.people().last().map_or(0, |person| person.group + 1);
    let Gpu { device, queue, .. } = Gpu::new()?;
    let mut on_device: Vec<GpuCrowd> = Vec::new();
    for (index, crowd) in shot.crowds().iter().enumerate() {
        let mut options = RendererOptions::for_device(&device);
        options.detail_levels = index < groups;
        let model = match on_device.first().filter(|_| index < groups) {
            Some(first) => first.model().clone(),
            None => GpuModel::new(&device, &queue, crowd.model(), &options)?,
        };
        on_device.push(GpuCrowd::new(&model)?);
    }
    let (mut studio, target) = (Studio::new(&device, &queue)?, target(&device));
    studio.environment = shot.environment();

    let (mut load_ms, mut cpu_ms, mut frame_ms) = (0.0, 0.0, 0.0);
    for frame in 0..=warmup + frames {
        let begun = Instant::now();
        shot.seek(f32::from(frame) / 60.0)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut crowds = Vec::from_iter(on_device.iter_mut().zip(shot.crowds()));
        studio.render(&mut encoder, &target, &mut crowds, &shot.scene())?;
        let (commands, recorded) = (encoder.finish(), milliseconds(begun));
        queue.submit([commands]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        if frame == 0 {
            load_ms = milliseconds(start);
        } else if frame > warmup {
            cpu_ms += recorded / f64::from(frames);
            frame_ms += milliseconds(begun) / f64::from(frames);
        }
    }
    let report = serde_json::json!({
        "open_ms": open_ms, "load_ms": load_ms, "cpu_ms_mean": cpu_ms, "frame_ms_mean": frame_ms, "peak_rss_mb": peak_megabytes(),
    });
    println!("{report}");
    Ok(())
}
