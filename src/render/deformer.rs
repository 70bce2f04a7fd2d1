//! The compute half of a frame: it shapes and poses a plan's characters, one round at a time.

use super::buffers::Buffer;
use super::cache::Cache;
use super::jobs::JobBatch;
use super::kernels::Kernels;
use super::plan::{Member, Plan};
use super::residents::Residents;
use super::rig::{Rig, RigBuffers};
use super::rows::Rows;
use super::{Context, FrameStats, RendererOptions};
use crate::crowd::Choice;
use crate::prepare::Prepared;
use crate::{Crowd, Model, ModelInstance, Result};
use bytemuck::{Pod, Zeroable};
use wgpu::BufferUsages as Usage;

const ROW_BYTES: u64 = 16;

/// `Batch` in `batch.wgsl`, spaced for dynamic offsets.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GpuBatch {
    pub first: u32,
    pub count: u32,
    pub nodes: u32,
    pub bones: u32,
    pub live_channels: u32,
    pub clock: f32,
    padding: [[u32; 2]; 29],
}

pub(super) struct Deformer {
    pub rig: Rig,
    pub plan: Plan,
    /// `ModelInstance` records and `Member`s, both in drawing order.
    pub instances: Buffer,
    pub members: Buffer,
    /// For heat maps.
    pub heat: Buffer,
    palettes: Rows,
    locals: Buffer,
    shapes: Rows,
    jobs: Buffer,
    batches: Buffer,
    buffers: RigBuffers,
    residents: Residents,
    cache: Cache,
    scratch_rows: u32,
    kernels: Kernels,
    /// For the pose and the palette kernels.
    bindings: Vec<wgpu::BindGroup>,
    /// The round whose palettes are in the scratch memory.
    posed: Option<usize>,
}

impl Deformer {
    pub fn new(
        context: &Context,
        model: &Model,
        prepared: &Prepared,
        options: &RendererOptions,
    ) -> Result<Self> {
        let rig = Rig::new(model, prepared);
        // The cache and the scratch for shapes share one texture.
        let most_rows = Rows::most(context);
        let binding_rows = context.largest_buffer(Usage::STORAGE) / ROW_BYTES;
        let scratch_rows = (options.scratch_bytes / ROW_BYTES).min(binding_rows.min(most_rows) / 4) as u32;
        let spare_rows = most_rows.saturating_sub(scratch_rows.max(rig.entry_length(0)).into());
        let storage = |label, usage| Buffer::new(context, label, Usage::STORAGE | usage, 0);
        Ok(Self {
            plan: Plan::default(),
            instances: storage("bytes of instances", Usage::VERTEX)?,
            members: storage("bytes of drawn characters", Usage::VERTEX)?,
            heat: storage("bytes of a heat map", Usage::empty())?,
            palettes: Rows::new(context, "rows of posed joints", 0)?,
            locals: storage("bytes of posed nodes", Usage::empty())?,
            shapes: Rows::new(context, "rows of shaped vertices", 0)?,
            jobs: storage("bytes of slider weights", Usage::empty())?.bound_in_windows(context),
            batches: Buffer::new(context, "bytes of batches", Usage::UNIFORM, 0)?,
            buffers: RigBuffers::new(context, model, prepared)?,
            residents: Residents::new(context)?,
            cache: Cache::new(&rig, (options.cache_bytes / ROW_BYTES).min(spare_rows) as u32),
            scratch_rows,
            kernels: Kernels::new(context, &rig),
            bindings: Vec::new(),
            posed: None,
            rig,
        })
    }

    /// Makes a new plan, uploads what differs from the last, and shapes whoever enters the cache.
    pub fn replan(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        crowd: &Crowd,
        choices: &[Choice],
        stats: &mut FrameStats,
    ) -> Result<()> {
        let changed = self.residents.update(context, &self.rig, crowd)?;
        if crowd.shapes.has_shifts && !std::mem::replace(&mut self.rig.has_shifts, true) {
            self.cache.clear();
        }
        let plan = Plan::new(&self.rig, crowd, choices, &mut self.cache, self.scratch_rows);
        let mut old_members = std::mem::replace(&mut self.plan, plan).members;
        let grew = self.make_room(context, encoder).inspect_err(|_| self.forget())?;
        if grew {
            old_members.clear();
        }
        let Plan { members, job_words, .. } = &mut self.plan;
        let differs = |index: &usize| old_members.get(*index) != Some(&members[*index]);
        let span = (0..members.len()).find(differs).zip((0..members.len()).rfind(differs));
        let reordered =
            span.map_or(0, |(first, last)| self.members.write(context, first, &members[first..=last]));
        stats.uploaded_bytes += changed + reordered + self.jobs.write(context, 0, &std::mem::take(job_words));
        if grew || self.bindings.is_empty() {
            self.bind(context);
        }

        let mut pass = begin(encoder, "shape");
        if changed + reordered > 0 && !self.plan.members.is_empty() {
            let members = self.members.window(0, size_of_val(&self.plan.members[..]) as u64);
            let resources = [self.residents.buffer.whole(), members, self.instances.whole()];
            pass.set_bind_group(0, &context.bind("gather", &self.kernels.gather.layout, resources), &[]);
            self.kernels.gather.run(context, &mut pass, &[], self.plan.members.len() as u32);
        }
        for batch in std::mem::take(&mut self.plan.fills) {
            self.shape(context, &mut pass, &batch, stats);
        }
        Ok(())
    }

    /// For when work that was planned will not run.
    pub fn forget(&mut self) {
        self.cache.clear();
        self.plan = Plan::default();
        self.bindings.clear();
    }

    /// Says whether any buffer was replaced.
    fn make_room(&mut self, context: &Context, encoder: &mut wgpu::CommandEncoder) -> Result<bool> {
        let plan = &self.plan;
        let mut grew = std::mem::take(&mut self.residents.moved)
            | self.palettes.reserve(context, plan.palette_rows)?.is_some();
        if let Some(old) = self.shapes.reserve(context, plan.cache_rows)? {
            self.shapes.copy_from(encoder, &old);
            grew = true;
        }
        for (buffer, count, each) in [
            (&mut self.instances, plan.members.len(), size_of::<ModelInstance>()),
            (&mut self.members, plan.members.len(), size_of::<Member>()),
            (&mut self.locals, plan.local_rows as usize, ROW_BYTES as usize),
            (&mut self.batches, plan.runs.len(), size_of::<GpuBatch>()),
        ] {
            grew |= buffer.reserve(context, count as u64 * each as u64)?;
        }
        self.jobs.reserve(context, size_of_val(&plan.job_words[..]) as u64)?;
        Ok(grew)
    }

    fn bind(&mut self, context: &Context) {
        let RigBuffers { tracks, keys, nodes, bones, .. } = &self.buffers;
        let Self { members, shapes, locals, palettes, .. } = &*self;
        let batch = self.batches.window(0, size_of::<GpuBatch>() as u64);
        let pose = [tracks, keys, nodes, &self.residents.buffer, members].map(Buffer::whole);
        let pose =
            [batch.clone()].into_iter().chain(pose).chain([shapes.whole(), locals.whole(), palettes.whole()]);
        let palette = [nodes, bones, members, locals].map(Buffer::whole);
        let palette = [batch].into_iter().chain(palette).chain([shapes.whole(), palettes.whole()]);
        self.bindings = vec![
            context.bind("pose", &self.kernels.pose.layout, pose),
            context.bind("palette", &self.kernels.palette.layout, palette),
        ];
    }

    /// What `deform.wgsl` and `inspect.wgsl` read, in the order of their bindings.
    pub fn results(&self) -> [wgpu::BindingResource<'_>; 6] {
        [
            self.palettes.whole(),
            self.shapes.whole(),
            self.buffers.deltas.whole(),
            self.buffers.extra_influences.whole(),
            self.heat.whole(),
            self.buffers.slot_ranges.whole(),
        ]
    }

    pub fn set_clock(&mut self, context: &Context, clock: f32) {
        let batch = |run: &super::plan::Run| GpuBatch {
            first: run.members.start,
            count: run.members.len() as u32,
            nodes: self.rig.levels[run.level].nodes,
            bones: self.rig.levels[run.level].bones,
            live_channels: self.plan.live_channels,
            clock,
            ..Zeroable::zeroed()
        };
        self.batches.write(context, 0, &self.plan.runs.iter().map(batch).collect::<Vec<_>>());
        self.posed = None;
    }

    /// Leaves a round's shapes and palettes ready to draw with.
    pub fn pose(
        &mut self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        round: usize,
        stats: &mut FrameStats,
    ) {
        if self.posed.replace(round) == Some(round) {
            return;
        }
        let mut pass = begin(encoder, "pose");
        for batch in self.plan.rounds[round].shaping.clone() {
            self.shape(context, &mut pass, &batch, stats);
        }
        let shifts = ("SHIFTS", self.rig.has_shifts);
        let flags = [shifts, ("FADING", self.residents.fading), ("LIVE", self.plan.live_channels > 0)];
        for index in self.plan.rounds[round].runs.clone() {
            let run = &self.plan.runs[index];
            let (count, level) = (run.members.len() as u32, self.rig.levels[run.level]);
            let offset = [(index * size_of::<GpuBatch>()) as u32];
            pass.set_bind_group(0, &self.bindings[0], &offset);
            self.kernels.pose.run(
                context,
                &mut pass,
                &flags,
                count * (level.nodes + self.plan.live_channels),
            );
            pass.set_bind_group(0, &self.bindings[1], &offset);
            self.kernels.palette.run(context, &mut pass, &[shifts], count * level.bones);
        }
    }

    fn shape(
        &mut self,
        context: &Context,
        pass: &mut wgpu::ComputePass,
        batch: &JobBatch,
        stats: &mut FrameStats,
    ) {
        let RigBuffers { deltas, slot_ranges, default_weights, live_channels, .. } = &self.buffers;
        let jobs = self.jobs.window(4 * batch.words.start as u64, 4 * batch.words.len() as u64);
        let others = [deltas, slot_ranges, default_weights, live_channels].map(Buffer::whole);
        pass.set_bind_group(
            0,
            &context.bind(
                "shape",
                &self.kernels.shape.layout,
                [jobs].into_iter().chain(others).chain([self.shapes.whole()]),
            ),
            &[],
        );
        self.kernels.shape.run(context, pass, &[("SHIFTS", self.rig.has_shifts)], batch.invocations);
        stats.shaped += batch.shapes;
    }

    pub fn bytes(&self) -> u64 {
        let Self { instances, members, palettes, locals, shapes, jobs, batches, .. } = self;
        let own = [instances, members, locals, jobs, batches, &self.residents.buffer];
        self.buffers.bytes()
            + palettes.bytes()
            + shapes.bytes()
            + own.iter().map(|buffer| buffer.raw.size()).sum::<u64>()
    }
}

fn begin<'a>(encoder: &'a mut wgpu::CommandEncoder, label: &str) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None })
}
