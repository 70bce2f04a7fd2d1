//! Timing a frame: each pass on the device by timestamp queries, and submission on the CPU.

use super::context::Context;
use crate::Result;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// A query set holds this many timestamps at most. Passes beyond them are not timed.
const MAX_TIMESTAMPS: u32 = wgpu::QUERY_SET_MAX_QUERIES;

pub(crate) struct PassTimer {
    /// A device without timestamps has none.
    queries: Option<wgpu::QuerySet>,
    labels: Vec<&'static str>,
    submitting: Duration,
}

/// This is where the time of the frames since the last reading went.
#[cfg_attr(not(feature = "editor"), expect(dead_code, reason = "only the programs read them"))]
pub(crate) struct FrameTimes {
    /// Passes of one label are summed.
    pub passes: BTreeMap<&'static str, Duration>,
    pub submitting: Duration,
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "Only `bench` times frames."))]
impl PassTimer {
    pub fn new(context: &Context) -> Self {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: MAX_TIMESTAMPS,
        };
        let has_timestamps = context.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        Self {
            queries: has_timestamps.then(|| context.device.create_query_set(&descriptor)),
            labels: Vec::new(),
            submitting: Duration::ZERO,
        }
    }

    /// Returns the query set, with the indices for a pass's start and end.
    pub(super) fn next_pass(&mut self, label: &'static str) -> Option<(&wgpu::QuerySet, [Option<u32>; 2])> {
        let first = 2 * self.labels.len() as u32;
        let queries = self.queries.as_ref().filter(|_| first < MAX_TIMESTAMPS)?;
        self.labels.push(label);
        Some((queries, [Some(first), Some(first + 1)]))
    }

    pub(super) fn time_submission(&mut self, submit: impl FnOnce()) {
        let begun = Instant::now();
        submit();
        self.submitting += begun.elapsed();
    }

    /// Reads the times and starts afresh. It waits for the device.
    pub fn take(&mut self, context: &Context) -> Result<FrameTimes> {
        let labels = std::mem::take(&mut self.labels);
        let mut passes = BTreeMap::new();
        if let Some(queries) = self.queries.as_ref().filter(|_| !labels.is_empty()) {
            let count = 2 * labels.len() as u32;
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = super::Buffer::new(context, "bytes of timestamps", usage, 8 * u64::from(count))?;
            let mut encoder = context.device.create_command_encoder(&Default::default());
            encoder.resolve_query_set(queries, 0..count, &resolved.raw, 0);
            context.queue.submit([encoder.finish()]);
            let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&context.download_words(&resolved.raw)?);
            let nanoseconds = f64::from(context.queue.get_timestamp_period());
            for (label, [start, end]) in labels.into_iter().zip(ticks) {
                *passes.entry(label).or_default() +=
                    Duration::from_nanos((end.saturating_sub(start) as f64 * nanoseconds) as u64);
            }
        }
        Ok(FrameTimes { passes, submitting: std::mem::take(&mut self.submitting) })
    }
}
