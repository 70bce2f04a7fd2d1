//! The depth pyramid that occlusion culling tests against. `cull/depth_pyramid.wgsl` describes it.

use super::frustum::{Frustum, Projection};
use crate::Result;
use crate::render::device::{
    Buffer, ComputeKey, Context, DepthDirection, Flag, NamedResource, PipelineCache, Recorder, bindings,
};
use crate::render::model::{GpuDispatch, kernel};
use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Mat4, Vec2, Vec3};
use wgpu::BufferUsages as Usage;

/// The last level of the largest picture has few enough texels for one test.
const LEVELS: usize = 6;

/// This is `Occluders` in `cull/depth_pyramid.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuOccluders {
    pub screen_from_world: Mat4,
    pub depth_plane: Vec3,
    pub perspective: f32,
    pub eye: Vec3,
    after_eye: u32,
    pub backward: Vec3,
    after_backward: u32,
    pub depth_flip: Vec2,
    padding: [u32; 2],
}

pub(crate) struct DepthPyramid {
    kernels: PipelineCache<ComputeKey>,
    uniform: Buffer,
    dispatches: Buffer,
    levels: Buffer,
}

/// This is a depth buffer with its pyramid, ready to test against.
#[derive(Clone, Copy)]
pub(crate) struct Occluders<'a> {
    depths: &'a wgpu::TextureView,
    pyramid: &'a DepthPyramid,
}

impl GpuOccluders {
    fn new(frustum: &Frustum, direction: DepthDirection, format: wgpu::TextureFormat) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| frustum.clip_from_world.as_dmat4().row(row));
        let (reversed, depth_flip) = match direction {
            DepthDirection::Reversed => (z, Vec2::new(0.0, 1.0)),
            DepthDirection::Forward => (w - z, Vec2::new(1.0, -1.0)),
        };
        let rounding = match (format, direction) {
            (wgpu::TextureFormat::Depth16Unorm, _) => 3e-5,
            (wgpu::TextureFormat::Depth32Float, DepthDirection::Reversed) => 0.0,
            _ => 5e-7,
        };
        let rows = |z: DVec4| DMat4::from_cols(x, y, z, w);
        let own = Self { depth_flip, depth_plane: rounding * Vec3::Z, ..Self::zeroed() };
        match frustum.projection {
            Projection::Parallel { backward } => {
                Self { screen_from_world: rows(reversed).transpose().as_mat4(), backward, ..own }
            }
            // Under perspective, z is a sum of x, y, w and a constant, even where the near plane is oblique.
            Projection::Perspective { eye } => {
                let parts = rows(DVec4::W).inverse() * reversed;
                Self {
                    screen_from_world: rows(parts.z * DVec4::W).transpose().as_mat4(),
                    depth_plane: own.depth_plane + Vec3::new(parts.x as f32, parts.y as f32, parts.w as f32),
                    perspective: 1.0,
                    eye,
                    ..own
                }
            }
        }
    }
}

pub(crate) fn reduction_key(samples: u32) -> ComputeKey {
    ComputeKey {
        shader: kernel("cull/reduce_depth")
            .flags([(Flag::MSAA, samples > 1)])
            .constants([("SAMPLES", samples)]),
        group: if samples > 1 { bindings::REDUCE_DEPTH_MSAA } else { bindings::REDUCE_DEPTH },
    }
}

impl DepthPyramid {
    pub fn new(context: &Context) -> Result<Self> {
        let dispatches: [_; LEVELS] = std::array::from_fn(|level| GpuDispatch::over(level as u32, 0));
        Ok(Self {
            kernels: PipelineCache::default(),
            uniform: Buffer::new(context, "occluders", Usage::UNIFORM, 0)?,
            dispatches: Buffer::filled(context, "levels of the depth pyramid", Usage::UNIFORM, &dispatches)?,
            levels: Buffer::new(context, "bytes of the depth pyramid", Usage::STORAGE, 0)?,
        })
    }

    /// Builds it from what `depths` holds so far. Returns `None` if shaders cannot read those, or unless it `waits`, while
    /// its kernel is being compiled.
    pub fn build<'a>(
        &'a mut self,
        recorder: &mut Recorder,
        depths: &'a wgpu::TextureView,
        (frustum, direction): (&Frustum, DepthDirection),
        waits: bool,
    ) -> Result<Option<Occluders<'a>>> {
        let (context, texture) = (recorder.context, depths.texture());
        if context.is_opengl && texture.sample_count() > 1 {
            return Ok(None);
        }
        let kernels = self.kernels.pipelines(context, &[reduction_key(texture.sample_count())], waits)?;
        let Some(kernel) = kernels.and_then(|mut all| all.pop()) else { return Ok(None) };
        let texels: [u32; LEVELS] = std::array::from_fn(|level| {
            texture.width().div_ceil(4 << (2 * level)) * texture.height().div_ceil(4 << (2 * level))
        });
        self.levels.reserve::<f32>(context, texels.iter().sum::<u32>() as usize)?;
        self.uniform.write(context, 0, &[GpuOccluders::new(frustum, direction, texture.format())]);
        let occluders = Occluders { depths, pyramid: self };
        let dispatch = ("dispatch", occluders.pyramid.dispatches.window(0, GpuDispatch::BYTES.into()));
        let bindings = kernel.group.bind(context, occluders.resources().chain([dispatch]));
        let mut pass = recorder.begin_compute("depth pyramid");
        // A level of at most 256 texels can be read whole, so none is needed after it.
        for (level, count) in (0..).zip(texels).take(1 + texels.iter().filter(|&&count| count > 256).count())
        {
            kernel.run(&mut pass, &bindings, &[level * GpuDispatch::BYTES], count);
        }
        Ok(Some(occluders))
    }
}

impl<'a> Occluders<'a> {
    pub fn samples(self) -> u32 {
        self.depths.texture().sample_count()
    }

    pub fn resources(self) -> impl Iterator<Item = NamedResource<'a>> {
        let DepthPyramid { uniform, levels, .. } = self.pyramid;
        [
            ("occluders", uniform.whole()),
            ("depths", wgpu::BindingResource::TextureView(self.depths)),
            ("pyramid", levels.whole()),
        ]
        .into_iter()
    }
}
