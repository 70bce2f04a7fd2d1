//! Leaving out the meshes that are behind what is drawn already, a wave at a time.

use super::stores::{GpuRun, Stores};
use super::troops::Occluders;
use crate::render::device::{Buffer, Context, Recorder, bindings};
use crate::render::model::{Member, Shared, Sifters, WORKGROUP, dispatch};
use crate::{ModelInstance, Result};
use bytemuck::{Pod, Zeroable};
use glam::Mat4;
use rustc_hash::FxHashMap;
use std::ops::Range;
use wgpu::BufferUsages as Usage;
use wgpu::util::DrawIndexedIndirectArgs as Arguments;

/// `Sentry` in `sift.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuSentry {
    pub clip_from_world: Mat4,
    pub near: f32,
    pub live_reach: f32,
    padding: [u32; 2],
}

/// `Roll` in `roll.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuRoll {
    pub first: u32,
    pub count: u32,
    pub list: u32,
    pub writes: u32,
}

/// Members who are tested together, after the waves before them are drawn.
#[derive(Default)]
pub(crate) struct Wave {
    /// Each with its level.
    pub squads: Vec<(Range<u32>, u8)>,
    /// Each has its members, who may be copies, and its indices.
    pub draws: Vec<[Range<u32>; 2]>,
}

/// Where a sifted draw finds its members and its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Roll {
    list: u32,
    number: u32,
}

/// What the device lists for sifted draws.
#[derive(Clone)]
pub(crate) struct Sifted {
    instances: wgpu::Buffer,
    members: wgpu::Buffer,
    arguments: wgpu::Buffer,
}

pub(crate) struct Sieve {
    waves: Vec<Wave>,
    sentry: Buffer,
    /// Wave by wave, one for each squad and then one for its draws.
    runs: Buffer,
    rolls: Buffer,
    /// A word for each of the crowd's slots.
    shows: Buffer,
    instances: Buffer,
    members: Buffer,
    arguments: Buffer,
}

impl Sieve {
    pub(super) fn new(context: &Context) -> Result<Self> {
        let buffer = |usage| Buffer::new(context, "bytes of people who show", usage, 0);
        Ok(Self {
            waves: Vec::new(),
            sentry: buffer(Usage::UNIFORM)?,
            runs: buffer(Usage::UNIFORM)?,
            rolls: buffer(Usage::STORAGE)?,
            shows: buffer(Usage::STORAGE | Usage::COPY_SRC)?,
            instances: buffer(Usage::STORAGE | Usage::VERTEX)?,
            members: buffer(Usage::STORAGE | Usage::VERTEX)?,
            arguments: buffer(Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC)?,
        })
    }

    /// Returns a roll for each of the waves' draws, in their order.
    pub(super) fn enlist(
        &mut self,
        model: &Shared,
        slots: usize,
        live_channels: u32,
        waves: Vec<Wave>,
    ) -> Result<Vec<Roll>> {
        let run = |range: Range<u32>| GpuRun {
            first: range.start,
            count: range.len() as u32,
            ..Zeroable::zeroed()
        };
        let (mut runs, mut rolls, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        let mut lists = FxHashMap::default();
        let mut listed = 0;
        for wave in &waves {
            for (members, level) in &wave.squads {
                let level = model.rig.level(*level);
                runs.push(GpuRun {
                    bones: level.bones,
                    slots: level.slots,
                    live_channels,
                    ..run(members.clone())
                });
            }
            runs.push(run(rolls.len() as u32..(rolls.len() + wave.draws.len()) as u32));
            for [members, indices] in &wave.draws {
                let count = members.len() as u32;
                let list = *lists.entry(members).or_insert(listed);
                let writes = list == listed;
                if writes {
                    listed += count;
                }
                rolls.push(GpuRoll { first: members.start, count, list, writes: writes.into() });
                arguments.push(Arguments {
                    index_count: indices.len() as u32,
                    first_index: indices.start,
                    ..Default::default()
                });
            }
        }
        let context = &model.context;
        for (buffer, bytes) in [
            (&mut self.runs, size_of_val(&runs[..])),
            (&mut self.rolls, size_of_val(&rolls[..])),
            (&mut self.arguments, size_of_val(&arguments[..])),
            (&mut self.shows, if waves.is_empty() { 0 } else { 4 * slots }),
            (&mut self.instances, listed as usize * size_of::<ModelInstance>()),
            (&mut self.members, listed as usize * size_of::<Member>()),
        ] {
            buffer.reserve(context, bytes as u64)?;
        }
        self.runs.write(context, 0, &runs);
        self.rolls.write(context, 0, &rolls);
        self.arguments.write(context, 0, &arguments);
        self.waves = waves;
        Ok((0..).zip(&rolls).map(|(number, roll)| Roll { list: roll.list, number }).collect())
    }

    pub fn waves(&self) -> usize {
        self.waves.len()
    }

    pub fn sifted(&self) -> Sifted {
        Sifted {
            instances: self.instances.raw.clone(),
            members: self.members.raw.clone(),
            arguments: self.arguments.raw.clone(),
        }
    }

    /// Lists those of a wave who are not behind the occluders. They must be posed.
    pub(super) fn sift(
        &self,
        recorder: &mut Recorder,
        model: &Shared,
        stores: &Stores,
        (index, kernels): (usize, &Sifters),
        occluders: Occluders,
    ) {
        let Some(wave) = self.waves.get(index) else { return };
        let context = &model.context;
        let sentry = GpuSentry {
            clip_from_world: occluders.clip_from_world,
            near: occluders.near,
            live_reach: model.rig.live_reach,
            padding: [0; 2],
        };
        self.sentry.write(context, 0, &[sentry]);
        let shared = [
            ("run", self.runs.window(0, size_of::<GpuRun>() as u64)),
            ("members", stores.members.whole()),
            ("instances", stores.instances.whole()),
            ("shows", self.shows.whole()),
        ];
        let sift = [
            ("sentry", self.sentry.whole()),
            ("placement", stores.placement.whole()),
            ("bones", model.buffers.bones.whole()),
            ("palettes", stores.palettes.whole()),
            ("cache", stores.shapes.whole()),
            ("depths", wgpu::BindingResource::TextureView(occluders.depths)),
        ];
        let roll = [
            ("rolls", self.rolls.whole()),
            ("listed_members", self.members.whole()),
            ("listed_instances", self.instances.whole()),
            ("arguments", self.arguments.whole()),
        ];
        let sift = kernels.group.bind(context, shared.clone().into_iter().chain(sift));
        let roll = bindings::ROLL.bind(context, shared.into_iter().chain(roll));

        let first_run: usize = self.waves[..index].iter().map(|wave| wave.squads.len() + 1).sum();
        let offset = |run: usize| [((first_run + run) * size_of::<GpuRun>()) as u32];
        let mut pass = recorder.begin_compute("sift");
        for (run, (members, _)) in wave.squads.iter().enumerate() {
            pass.set_bind_group(0, &sift, &offset(run));
            dispatch(context, &mut pass, &kernels.sift, members.len() as u32);
        }
        pass.set_bind_group(0, &roll, &offset(wave.squads.len()));
        dispatch(context, &mut pass, &kernels.roll, WORKGROUP * wave.draws.len() as u32);
    }

    /// How many were hidden when every wave was last sifted, and their triangles. It waits for the device.
    pub(super) fn hidden(&self, context: &Context, members: &[Member]) -> Result<(usize, u64)> {
        if self.waves.is_empty() {
            return Ok((0, 0));
        }
        let shows = context.download_words(&self.shows.raw)?;
        let tested = self.waves.iter().flat_map(|wave| &wave.squads).flat_map(|(members, _)| members.clone());
        let count = tested.filter(|&member| shows[members[member as usize].character as usize] == 0).count();

        let words = context.download_words(&self.arguments.raw)?;
        let arguments = words
            .chunks_exact(size_of::<Arguments>() / 4)
            .map(|words| bytemuck::pod_read_unaligned::<Arguments>(bytemuck::cast_slice(words)));
        let skipped = |([members, indices], drawn): (&[Range<u32>; 2], Arguments)| {
            (members.len() as u64).saturating_sub(drawn.instance_count.into()) * (indices.len() / 3) as u64
        };
        Ok((count, self.waves.iter().flat_map(|wave| &wave.draws).zip(arguments).map(skipped).sum()))
    }

    pub(super) fn bytes(&self) -> u64 {
        [&self.shows, &self.instances, &self.members].iter().map(|buffer| buffer.raw.size()).sum()
    }
}

impl Sifted {
    /// It replaces the instance buffers.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, roll: Roll) {
        // Not every device lets an indirect draw start past its first instance.
        let start = |each: usize| u64::from(roll.list) * each as u64;
        pass.set_vertex_buffer(1, self.instances.slice(start(size_of::<ModelInstance>())..));
        pass.set_vertex_buffer(2, self.members.slice(start(size_of::<Member>())..));
        pass.draw_indexed_indirect(&self.arguments, u64::from(roll.number) * size_of::<Arguments>() as u64);
    }
}
