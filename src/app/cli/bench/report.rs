//! Timing frames, and the report that `bench` prints of them.

use crate::render::{wait, with_error_scopes};
use crate::{FrameStats, Gpu, Picture, Result, Studio};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// This is what is timed: a grid or a scene file, on a device.
pub(super) trait Workload {
    /// Brings the crowds to a frame, and returns the part of that time that went to walking.
    fn advance(&mut self, frame: u32) -> Result<Duration>;

    fn submit(&mut self, target: &wgpu::TextureView) -> Result<FrameStats>;

    fn picture(&mut self, size: [u32; 2]) -> Result<Picture>;

    fn studio(&mut self) -> &mut Studio;
}

#[derive(Default)]
pub(super) struct Timings {
    /// This runs from the start of the program to the end of its first frame.
    load: Duration,
    /// These two have a number for each timed frame, in milliseconds.
    frames: Vec<f64>,
    cpu: Vec<f64>,
    /// These three are summed over the timed frames.
    walking: Duration,
    uploaded_bytes: u64,
    passes: BTreeMap<&'static str, Duration>,
    last: FrameStats,
}

impl Timings {
    /// Draws a first frame, then `warmup` more, and then times `count`. Each waits for the device.
    pub fn of(
        workload: &mut impl Workload,
        gpu: &Gpu,
        size: [u32; 2],
        [warmup, count]: [u32; 2],
        start: Instant,
    ) -> Result<Self> {
        let target = with_error_scopes(&gpu.device, || gpu.offscreen(size))?;
        let mut timings = Self::default();
        for frame in 0..=warmup + count {
            let begun = Instant::now();
            let walking = workload.advance(frame)?;
            let (stats, submitted) = with_error_scopes(&gpu.device, || {
                let submitted = (workload.submit(&target)?, begun.elapsed());
                wait(&gpu.device).map(|()| submitted)
            })?;
            let (whole, since_start) = (begun.elapsed(), start.elapsed());
            let times = workload.studio().take_times()?;
            if frame == 0 {
                timings.load = since_start;
            } else if frame > warmup {
                timings.frames.push(milliseconds(whole));
                timings.cpu.push(milliseconds(submitted.saturating_sub(times.submitting)));
                timings.walking += walking;
                timings.uploaded_bytes += stats.uploaded_bytes + stats.look_bytes;
                for (label, time) in times.passes {
                    *timings.passes.entry(label).or_default() += time;
                }
            }
            timings.last = stats;
        }
        Ok(timings)
    }

    /// `last` is the last frame again, since only a picture waits for the device's counts.
    pub fn report(mut self, last: &Picture) -> Value {
        let count = self.frames.len() as u32;
        let mean = |values: &[f64]| (values.iter().sum::<f64>() / f64::from(count) * 1000.0).round() / 1000.0;
        let passes: BTreeMap<_, _> =
            self.passes.into_iter().map(|(label, time)| (label, milliseconds(time / count))).collect();
        json!({
            "frame_ms_mean": mean(&self.frames),
            "frame_ms_median": percentile(&mut self.frames, 50),
            "frame_ms_p95": percentile(&mut self.frames, 95),
            "frame_ms_max": percentile(&mut self.frames, 100),
            "cpu_ms_mean": mean(&self.cpu),
            "cpu_ms_median": percentile(&mut self.cpu, 50),
            "step_ms_mean": milliseconds(self.walking / count),
            "passes_ms": passes,
            "load_ms": milliseconds(self.load),
            "uploaded_bytes": self.uploaded_bytes / u64::from(count),
            "peak_rss_mb": peak_resident_bytes().map(megabytes),
            "gpu_mb": megabytes(self.last.gpu_bytes + last.rgba.len() as u64),
            "visible": last.stats.visible,
            "drawn": last.stats.drawn,
            "triangles": last.stats.triangles,
            "draws": self.last.draws,
        })
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn megabytes(bytes: u64) -> f64 {
    (bytes as f64 / 1_048_576.0 * 10.0).round() / 10.0
}

/// Computes a percentile by the nearest-rank method.
pub(super) fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

/// Returns the peak resident memory on Linux, and the current resident memory elsewhere.
fn peak_resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<u64>().ok());
    kilobytes
        .map(|kilobytes| 1024 * kilobytes)
        .or_else(|| Some(memory_stats::memory_stats()?.physical_mem as u64))
}
