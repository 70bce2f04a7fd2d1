//! Recording a frame's commands, split into submissions that are short enough for the system's GPU watchdog.

use super::context::Context;
use super::pass_timer::PassTimer;

/// Systems reset a device that spends about two seconds on one submission. This much work, counted in
/// triangles, pixels or invocations, takes a weak GPU a small part of that.
pub(crate) const WORK_PER_SUBMISSION: u64 = 1 << 25;

pub(crate) struct Recorder<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// The recorder submits once this much work has been recorded.
    pub budget: u64,
    pub submissions: usize,
    pub context: &'a Context,
    pub timer: Option<&'a mut PassTimer>,
    work: u64,
}

impl<'a> Recorder<'a> {
    /// Records into a caller's encoder, which only the caller may submit.
    pub fn borrowed(context: &'a Context, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, budget: u64::MAX, submissions: 0, context, timer: None, work: 0 }
    }

    pub fn submitting(context: &'a Context, encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { budget: WORK_PER_SUBMISSION, ..Self::borrowed(context, encoder) }
    }

    /// Counts work that has been recorded.
    pub fn spend(&mut self, work: u64) {
        self.work = self.work.saturating_add(work);
        if self.work > self.budget {
            self.submit();
        }
    }

    pub fn begin_compute(&mut self, label: &'static str) -> wgpu::ComputePass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next_pass(label));
        let timestamp_writes = queries.map(|(query_set, [start, end])| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes })
    }

    /// Begins a render pass that either clears its colour and its depth to zero or keeps what they hold.
    pub fn begin_render(
        &mut self,
        label: &'static str,
        color: Option<&wgpu::TextureView>,
        depth: Option<&wgpu::TextureView>,
        clears: [bool; 2],
    ) -> wgpu::RenderPass<'_> {
        let queries = self.timer.as_mut().and_then(|timer| timer.next_pass(label));
        let timestamps = queries.map(|(query_set, [start, end])| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: start,
            end_of_pass_write_index: end,
        });
        begin_pass(self.encoder, label, color, depth, clears, timestamps)
    }

    pub fn submit(&mut self) {
        let next = self.context.device.create_command_encoder(&Default::default());
        let commands = std::mem::replace(self.encoder, next).finish();
        let submit = || _ = self.context.queue.submit([commands]);
        match &mut self.timer {
            Some(timer) => timer.time_submission(submit),
            None => submit(),
        }
        self.submissions += 1;
        self.work = 0;
    }
}

/// Begins a render pass that either clears its targets to zero or keeps what they hold.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    color: Option<&wgpu::TextureView>,
    depth: Option<&wgpu::TextureView>,
    [clears_color, clears_depth]: [bool; 2],
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
) -> wgpu::RenderPass<'a> {
    fn operations<T>(clear: bool, value: T) -> wgpu::Operations<T> {
        wgpu::Operations {
            load: if clear { wgpu::LoadOp::Clear(value) } else { wgpu::LoadOp::Load },
            store: wgpu::StoreOp::Store,
        }
    }
    let color = color.map(|view| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            // Its alpha of 1 is the transmittance of an empty picture.
            ops: operations(clears_color, wgpu::Color::BLACK),
        })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(clears_depth, 0.0)),
            stencil_ops: None,
        }),
        timestamp_writes,
        ..Default::default()
    })
}
