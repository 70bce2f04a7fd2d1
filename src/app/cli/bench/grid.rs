//! The benchmark grid. `docs/performance.md` defines it, so that other engines can draw it too.

use super::report::{Workload, milliseconds, percentile};
use crate::animation::ResolvedShape;
use crate::app::cli::output::warn;
use crate::app::cli::values::{self, ArgChoices};
use crate::base::random::Random;
use crate::crowd::ShapeSampler;
use crate::lod::MergedGeometry;
use crate::{
    Background, Camera, CharacterId, CharacterShape, Crowd, FrameStats, Gpu, GpuCrowd, GpuModel, Model,
    ModelInstance, Picture, Playback, RendererOptions, Result, Scene, Studio,
};
use glam::{Quat, Vec3};
use std::time::{Duration, Instant};

/// The distance that `--move` moves everyone in each frame.
const MOVE_STEP: f32 = 0.016;

#[derive(Clone, PartialEq, clap::Args)]
pub(super) struct GridFlags {
    /// How many characters
    #[arg(long, value_name = "N", default_value_t = Self::default().count, help_heading = "Grid")]
    pub count: usize,
    /// The model's height in its own units, which sets the spacing and the camera
    #[arg(long, value_name = "H", default_value_t = Self::default().height, value_parser = values::positive, help_heading = "Grid")]
    height: f32,
    /// How many morph targets each character uses
    #[arg(long, value_name = "K", default_value_t = Self::default().active_morphs, help_heading = "Grid")]
    active_morphs: usize,
    /// The crowd's random seed
    #[arg(long, value_name = "S", default_value_t = Self::default().seed, help_heading = "Grid")]
    seed: u64,
    /// Draw the same triangles with no deformation
    #[arg(long = "static", conflicts_with = "reshape", help_heading = "Grid")]
    frozen: bool,
    /// Change every character's weights in every frame
    #[arg(long, help_heading = "Grid")]
    reshape: bool,
    /// Give each character its own parts and colours, as a varied crowd has
    #[arg(long, help_heading = "Grid")]
    looks: bool,
    /// Move the camera in every frame
    #[arg(long, help_heading = "Grid")]
    orbit: bool,
    /// Move every character in every frame
    #[arg(long = "move", help_heading = "Grid")]
    moves: bool,
    /// Where the camera stands
    #[arg(long, choices = "above|street", default_value = "above", help_heading = "Grid")]
    view: Viewpoint,
}

impl Default for GridFlags {
    fn default() -> Self {
        Self {
            count: 1,
            height: 1.7,
            active_morphs: 16,
            seed: 1,
            frozen: false,
            reshape: false,
            looks: false,
            orbit: false,
            moves: false,
            view: Viewpoint::Above,
        }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Viewpoint {
    Above,
    Street,
}

pub(super) struct Grid {
    flags: GridFlags,
    crowd: Crowd,
    gpu_crowd: GpuCrowd,
    studio: Studio,
    base: ResolvedShape,
    /// These are reshaped in every frame.
    reshaped: Vec<CharacterId>,
    /// These are moved in every frame.
    records: Vec<ModelInstance>,
    quality: Scene,
    scene: Scene,
}

impl Grid {
    pub fn new(
        flags: &GridFlags,
        crowd: Crowd,
        shape: &CharacterShape,
        Gpu { device, queue, .. }: &Gpu,
        detail_levels: bool,
        quality: Scene,
    ) -> Result<Self> {
        let model = &crowd.worn_model();
        let geometry = MergedGeometry::new(model);
        let geometry = if flags.frozen { geometry.frozen() } else { geometry };
        let options = RendererOptions { detail_levels, ..RendererOptions::for_device(device) };
        let gpu_model = GpuModel::with_geometry(device, queue, model, geometry, &options)?;
        warn(gpu_model.warnings());
        Ok(Self {
            flags: flags.clone(),
            gpu_crowd: GpuCrowd::new(&gpu_model)?,
            studio: Studio::new(device, queue)?,
            base: crowd.resolver.resolve(shape)?,
            reshaped: if flags.reshape { crowd.ids().collect() } else { Vec::new() },
            records: if flags.moves {
                crowd.ids().map(|id| crowd.instance(id)).collect::<Result<_>>()?
            } else {
                Vec::new()
            },
            scene: quality,
            quality,
            crowd,
        })
    }

    /// Returns the median time of a plain copy of the records that move, which is the least that moving them could take.
    pub fn copy_milliseconds(&self) -> Option<f64> {
        let mut copy = self.records.clone();
        let timed = |_| {
            let begun = Instant::now();
            std::hint::black_box(&mut copy).copy_from_slice(&self.records);
            milliseconds(begun.elapsed())
        };
        self.flags.moves.then(|| percentile(&mut (0..15).map(timed).collect::<Vec<_>>(), 50))
    }
}

impl Workload for Grid {
    fn advance(&mut self, frame: u32) -> Result<Duration> {
        for (index, &id) in self.reshaped.iter().enumerate() {
            let shape = self.flags.shape(self.crowd.model(), &self.base, index, frame);
            let source = self.crowd.given(&shape, self.crowd.character(id.slot).look, Default::default());
            self.crowd.set_source(id.slot, Some(source));
        }
        if self.flags.moves {
            self.records.iter_mut().for_each(|record| record.position.z += MOVE_STEP);
            self.crowd.set_instances(&self.records)?;
        }
        self.scene = self.flags.scene(frame, self.quality);
        Ok(Duration::ZERO)
    }

    fn submit(&mut self, target: &wgpu::TextureView) -> Result<FrameStats> {
        self.studio.submit(target, &mut [(&mut self.gpu_crowd, &self.crowd)], &self.scene)
    }

    fn picture(&mut self, size: [u32; 2]) -> Result<Picture> {
        self.studio.picture(&mut [(&mut self.gpu_crowd, &self.crowd)], &self.scene, size)
    }

    fn studio(&mut self) -> &mut Studio {
        &mut self.studio
    }
}

impl GridFlags {
    fn grid_side(&self) -> usize {
        ((self.count as f64).sqrt().ceil() as usize).max(1)
    }

    fn spacing(&self) -> f32 {
        0.75 * self.height
    }

    fn random(&self, index: usize, stream: u64) -> Random {
        Random::new((self.seed << 32).wrapping_add(2 * index as u64 + stream))
    }

    pub fn crowd(&self, model: &Model, shape: &CharacterShape) -> Result<Crowd> {
        let (mut crowd, grid_side) = (Crowd::new(model), self.grid_side());
        let (base, base_look) = (crowd.resolver.resolve(shape)?, crowd.look_resolver.resolve(shape));
        let packed = std::sync::Arc::default();
        let sampler =
            self.looks.then(|| ShapeSampler::new(&crowd.resolver, &crowd.look_resolver, shape.clone()));
        for index in 0..self.count {
            let [x, z] = [index % grid_side, index / grid_side]
                .map(|cell| (cell as f32 - (grid_side - 1) as f32 / 2.0) * self.spacing());
            let phase = |clip: &crate::Clip| {
                Playback::clip(0).with_phase(self.random(index, 0).unit() * clip.duration())
            };
            let playback = model.clips().first().map(phase).unwrap_or_default();
            let look = sampler.as_ref().map_or_else(
                || base_look.clone(),
                |own| crowd.look_resolver.resolve(&own.sample_look(self.random(index, 0).bits())),
            );
            let source =
                crowd.given(&self.shape(model, &base, index, 0), look, std::sync::Arc::clone(&packed));
            crowd.add_source(ModelInstance::at(Vec3::new(x, 0.0, z)), source, playback)?;
        }
        Ok(crowd)
    }

    /// Returns `base` with one character's random morph weights for a frame.
    fn shape(&self, model: &Model, base: &ResolvedShape, index: usize, frame: u32) -> ResolvedShape {
        let mut weights = Vec::new();
        for (node, own) in model.nodes().iter().enumerate().filter(|(_, own)| !own.default_weights.is_empty())
        {
            let mut random = self.random(index, 1);
            let mut channels: Vec<u32> = model.channels(node).map(|channel| channel as u32).collect();
            for pick in 0..self.active_morphs.min(channels.len()) {
                let other = pick + random.below(channels.len() - pick);
                channels.swap(pick, other);
                weights.push((channels[pick], 0.25 + 0.75 * (random.unit() + frame as f32 / 97.0).fract()));
            }
            let defaults =
                model.channels(node).zip(&own.default_weights).filter(|(_, default)| **default != 0.0);
            weights.extend(defaults.map(|(channel, _)| (channel as u32, 0.0)));
        }
        // Where a channel has several weights, the first is kept.
        weights.splice(..0, base.weights.iter().copied());
        weights.sort_by_key(|weight| weight.0);
        weights.dedup_by_key(|weight| weight.0);
        ResolvedShape { weights, ..base.clone() }
    }

    fn scene(&self, frame: u32, quality: Scene) -> Scene {
        let width = self.grid_side() as f32 * self.spacing();
        let height = self.height;
        let turn = Quat::from_rotation_y(if self.orbit { 0.005 * frame as f32 } else { 0.0 });
        let [eye, target] = match self.view {
            Viewpoint::Above => {
                [Vec3::new(0.0, 0.6 * width + height, 0.9 * width + 2.0 * height), Vec3::Y * height / 2.0]
            }
            Viewpoint::Street => [[0.3, 0.9, 2.0], [0.6, 0.9, 1.0]]
                .map(|place| height * Vec3::from(place) + Vec3::Z * width / 2.0),
        };
        Scene {
            camera: Camera {
                field_of_view: 45.0,
                near: 0.05 * height,
                ..Camera::looking_at(turn * eye, turn * target)
            },
            time: quality.time + frame as f32 / 60.0,
            to_light: Some(Vec3::new(0.4, 1.0, 0.6)),
            ground: None,
            background: Background::Flat([43, 44, 47]),
            ..quality
        }
    }
}

impl MergedGeometry {
    /// The same triangles in the rest pose, with nothing left to deform.
    fn frozen(mut self) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.position = vertex.at_rest);
        self.influences = self.vertices.iter().map(|_| []).collect();
        self.deltas = self.vertices.iter().map(|_| []).collect();
        self
    }
}
