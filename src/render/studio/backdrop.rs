//! The passes that cover the whole picture: the ground's shadow, and the finish.

use super::scene::{Background, Scene};
use super::targets::{GROUND_FORMAT, Targets};
use crate::Result;
use crate::render::device::{Buffer, Compiler, Context, Flag, RenderKey, Shader, bindings, textures};
use crate::srgb::linear_from_byte;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

/// `Backdrop` in `backdrop.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuBackdrop {
    pub background: Vec4,
    pub viewport: Vec2,
    pub exposure: f32,
    pub ground: f32,
}

pub(super) struct Backdrop {
    pub bindings: wgpu::BindGroup,
    uniform: Buffer,
    compiler: Compiler<RenderKey>,
}

pub(super) struct Pipelines {
    pub finish: wgpu::RenderPipeline,
    pub ground: Option<wgpu::RenderPipeline>,
}

impl Backdrop {
    pub fn new(context: &Context) -> Result<Self> {
        let uniform = Buffer::new(context, "backdrop", wgpu::BufferUsages::UNIFORM, 0)?;
        let bindings = bindings::BACKDROP.bind(context, [("backdrop", uniform.whole())]);
        Ok(Self { bindings, uniform, compiler: Compiler::default() })
    }

    pub fn upload(&self, context: &Context, scene: &Scene, viewport: Vec2) {
        let background = match scene.background {
            Background::Flat(color) => Vec3::from(color.map(linear_from_byte)).extend(1.0),
            _ => Vec4::ZERO,
        };
        let backdrop = GpuBackdrop {
            background,
            viewport,
            exposure: scene.exposure.exp2(),
            ground: scene.ground.unwrap_or_default(),
        };
        self.uniform.write(context, 0, &[backdrop]);
    }

    /// Unless it `waits`, it is `None` while they are being compiled.
    pub fn pipelines(
        &self,
        context: &Context,
        scene: &Scene,
        targets: &Targets,
        format: wgpu::TextureFormat,
        has_ground: bool,
        waits: bool,
    ) -> Result<Option<Pipelines>> {
        let finish = Shader::new("finish").flags([
            (Flag::MSAA, targets.group == bindings::FINISH_SAMPLES),
            (Flag::TONE_MAPPING, scene.tone_mapping),
            (Flag::BACKDROP, scene.background == Background::Studio),
            (Flag::GROUND, has_ground),
            (Flag::HDR_TARGET, textures::is_float(format)),
            (Flag::ENCODE_SRGB, textures::needs_encoding(format)),
        ]);
        let mut keys = vec![RenderKey::screen(finish, vec![targets.group, bindings::BACKDROP], format)];
        if has_ground {
            keys.push(RenderKey::screen(
                Shader::new("ground"),
                vec![bindings::VIEW, bindings::BACKDROP],
                GROUND_FORMAT,
            ));
        }
        let ready = self.compiler.pipelines(context, &keys, waits)?;
        Ok(ready.map(|all| Pipelines { finish: all[0].clone(), ground: all.get(1).cloned() }))
    }
}
