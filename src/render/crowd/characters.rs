//! A crowd's table on the GPU: each slot's `ModelInstance`, playback and bounds, and the walkers' keys. Only what has
//! changed is uploaded.

use crate::animation::{Fade, FootOffsets, Playhead};
use crate::base::generation::Generation;
use crate::crowd::{BoundingSphere, ChangeLog, WalkKey, Walkers};
use crate::render::device::{Buffer, Context, NamedResource, upload_ranges};
use crate::render::model::{EARLIER_FADES, PLAYS_ONCE, Rig};
use crate::{Crowd, Layer, ModelInstance, Playback, Result};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rayon::prelude::*;

/// This is `Playhead` in `animate/playback.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuPlayhead {
    pub row: u32,
    pub duration: f32,
    pub phase: f32,
    pub speed: f32,
}

/// This is `Fade` in `animate/playback.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuFade {
    pub previous: GpuPlayhead,
    pub start: f32,
    pub seconds: f32,
}

/// This is `Layer` in `animate/playback.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuLayer {
    pub playhead: GpuPlayhead,
    pub first_preorder: u32,
    pub end_preorder: u32,
    pub start: f32,
    pub end: f32,
    pub fade_seconds: f32,
}

/// This is `Playback` in `animate/playback.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuPlayback {
    pub current: GpuPlayhead,
    pub latest_fade: GpuFade,
    pub fade_count: u32,
    pub has_layer: u32,
    pub feet: FootOffsets,
}

/// This is `Bound` in `cull/select.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuBound {
    pub center: Vec3,
    pub radius: f32,
    pub max_scale: f32,
}

pub(super) struct CharacterBuffers {
    /// This holds a `ModelInstance` for each slot.
    pub records: Buffer,
    playbacks: Buffer,
    bounds: Buffer,
    /// This stays empty until some character has had two fades at once.
    earlier_fades: Buffer,
    /// This stays empty until some character has had a layer.
    layers: Buffer,
    /// These hold the walkers' earlier keys and their later ones. At each step the two change places.
    keys: [(Buffer, Generation); 2],
    /// These say what the buffers hold of the instances, the playbacks and the bounds.
    uploaded: [ChangeLog; 3],
}

impl CharacterBuffers {
    pub const BYTES_EACH: usize = size_of::<ModelInstance>()
        + size_of::<GpuPlayback>()
        + size_of::<GpuBound>()
        + 2 * size_of::<WalkKey>();

    pub fn new(context: &Context) -> Result<Self> {
        let storage = |label| Buffer::new(context, label, wgpu::BufferUsages::STORAGE, 0);
        let keys = || storage("bytes of walkers").map(|buffer| (buffer, Generation::NEVER));
        Ok(Self {
            records: storage("bytes of instance records")?,
            playbacks: storage("bytes of characters")?,
            bounds: storage("bytes of bounds")?,
            earlier_fades: storage("bytes of fades")?,
            layers: storage("bytes of layers")?,
            keys: [keys()?, keys()?],
            uploaded: Default::default(),
        })
    }

    /// Says whether a buffer was replaced.
    pub fn reserve(&mut self, context: &Context, crowd: &Crowd) -> Result<bool> {
        let slots = crowd.slot_count();
        let fades = if crowd.playback_counts.interrupted > 0 { EARLIER_FADES * slots } else { 0 };
        let layers = if crowd.playback_counts.layered > 0 { slots } else { 0 };
        let uploaded = std::mem::take(&mut self.uploaded);
        let grew = self.playbacks.reserve::<GpuPlayback>(context, slots)?
            | self.records.reserve::<ModelInstance>(context, slots)?
            | self.bounds.reserve::<GpuBound>(context, slots)?
            | self.earlier_fades.reserve::<GpuFade>(context, fades)?
            | self.layers.reserve::<GpuLayer>(context, layers)?;
        if !grew {
            self.uploaded = uploaded;
        }
        Ok(grew)
    }

    /// Returns the bytes uploaded. It calls `flush` after each column.
    pub fn update(
        &mut self,
        context: &Context,
        rig: &Rig,
        crowd: &Crowd,
        flush: impl Fn() -> Result<()>,
    ) -> Result<u64> {
        let (table, mut bytes) = (&crowd.table, 0);
        for slots in upload_ranges(self.uploaded[0].catch_up(&table.instances.log)) {
            bytes += self.records.write(context, slots.start, &table.instances[slots]);
        }
        flush()?;
        for slots in upload_ranges(self.uploaded[1].catch_up(&table.playbacks.log)) {
            let playbacks =
                || table.playbacks[slots.clone()].par_iter().with_min_len(4096).map(|own| own.unpacked());
            bytes += self.playbacks.write(
                context,
                slots.start,
                &playbacks().map(|own| record(rig, &own)).collect::<Vec<_>>(),
            );
            if crowd.playback_counts.layered > 0 {
                bytes += self.layers.write(
                    context,
                    slots.start,
                    &playbacks().map(|own| layer(rig, own.layer)).collect::<Vec<_>>(),
                );
            }
            if crowd.playback_counts.interrupted > 0 {
                let earlier = |own: Playback| -> [GpuFade; EARLIER_FADES] {
                    std::array::from_fn(|age| fade(rig, own.fades[age + 1]))
                };
                bytes += self.earlier_fades.write(
                    context,
                    slots.start,
                    &playbacks().map(earlier).collect::<Vec<_>>(),
                );
            }
        }
        flush()?;
        for slots in upload_ranges(self.uploaded[2].catch_up(&table.bounds.log)) {
            bytes += self.bounds.write(
                context,
                slots.start,
                &Vec::from_iter(table.bounds[slots].iter().map(bound)),
            );
        }
        Ok(bytes + crowd.walkers.as_ref().map_or(Ok(0), |walkers| self.update_keys(context, walkers))?)
    }

    fn update_keys(&mut self, context: &Context, walkers: &Walkers) -> Result<u64> {
        if self.keys[1].1 == walkers.steps[0].generation {
            self.keys.swap(0, 1);
        }
        let mut bytes = 0;
        for ((buffer, held), step) in
            self.keys.iter_mut().zip(&walkers.steps).filter(|((_, held), step)| *held != step.generation)
        {
            buffer.reserve::<WalkKey>(context, step.keys.len())?;
            bytes += buffer.write(context, 0, &step.keys);
            *held = step.generation;
        }
        Ok(bytes)
    }

    pub fn resources(&self) -> impl Iterator<Item = NamedResource<'_>> {
        let names =
            ["records", "playbacks", "bounds", "earlier_fades", "layers", "earlier_keys", "later_keys"];
        names.into_iter().zip(self.all().map(Buffer::whole))
    }

    pub fn all(&self) -> [&Buffer; 7] {
        [
            &self.records,
            &self.playbacks,
            &self.bounds,
            &self.earlier_fades,
            &self.layers,
            &self.keys[0].0,
            &self.keys[1].0,
        ]
    }
}

fn bound(sphere: &Option<BoundingSphere>) -> GpuBound {
    let BoundingSphere { center, radius, max_scale } =
        sphere.unwrap_or(BoundingSphere { radius: -1.0, ..Default::default() });
    GpuBound { center, radius, max_scale }
}

fn record(rig: &Rig, playback: &Playback) -> GpuPlayback {
    GpuPlayback {
        current: playhead(rig, playback.current),
        latest_fade: fade(rig, playback.fades[0]),
        fade_count: playback.fades.iter().flatten().count() as u32,
        has_layer: playback.layer.is_some().into(),
        feet: playback.feet,
    }
}

fn fade(rig: &Rig, fade: Option<Fade>) -> GpuFade {
    fade.map_or(GpuFade::zeroed(), |Fade { from, start, seconds }| GpuFade {
        previous: playhead(rig, from),
        start,
        seconds,
    })
}

fn layer(rig: &Rig, layer: Option<Layer>) -> GpuLayer {
    layer.map_or(GpuLayer::zeroed(), |layer| GpuLayer {
        playhead: playhead(rig, layer.playhead),
        first_preorder: rig.spans[layer.top as usize].start,
        end_preorder: rig.spans[layer.top as usize].end,
        start: layer.start,
        end: layer.end,
        fade_seconds: layer.fade_seconds,
    })
}

fn playhead(rig: &Rig, playhead: Playhead) -> GpuPlayhead {
    let clip = playhead.clip().map(|clip| &rig.clips[clip]);
    let once = if playhead.is_once { PLAYS_ONCE } else { 0 };
    GpuPlayhead {
        row: clip.map_or(0, |clip| clip.row) | once,
        duration: clip.map_or(0.0, |clip| clip.duration),
        phase: playhead.after(clip.map_or(0.0, |clip| clip.start_time)).phase,
        speed: playhead.speed,
    }
}
