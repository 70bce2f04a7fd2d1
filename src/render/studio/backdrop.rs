//! The studio's full-screen passes: ground shading, and the resolve with its tone mapping and background.

use super::targets::{GROUND_FORMAT, Targets};
use crate::base::srgb::linear_from_byte;
use crate::render::device::{Buffer, Context, Flag, PipelineCache, RenderKey, Shader, bindings, textures};
use crate::render::model::ENVIRONMENT_MIPS;
use crate::render::view::{View, half_floats, ray_from_pixel};
use crate::scene::Panorama;
use crate::{Background, Scene};
use crate::{Environment, Lighting, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};

/// This is `Backdrop` in `post/backdrop.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuBackdrop {
    pub background: Vec4,
    pub stored_background: Vec4,
    pub viewport: Vec2,
    pub exposure: f32,
    pub ground: f32,
    pub ray_from_pixel: [Vec4; 3],
    pub near: f32,
    pub contact_radius: f32,
    padding: [u32; 2],
}

/// This is measured in radii of a character.
const CONTACT_RADIUS: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum GroundShading {
    Nothing,
    /// An invisible floor catches the characters' shadows.
    ShadowCatcher,
    /// A set's own floor gets contact shadows near their feet.
    Contact,
}

pub(super) struct Backdrop {
    pub bindings: wgpu::BindGroup,
    uniform: Buffer,
    /// This environment's panorama is in `bindings`.
    shown: Option<Environment>,
    compiler: PipelineCache<RenderKey>,
}

pub(super) struct PostPipelines {
    pub resolve: wgpu::RenderPipeline,
    pub ground: Option<wgpu::RenderPipeline>,
}

impl Backdrop {
    pub fn new(context: &Context) -> Result<Self> {
        let uniform =
            Buffer::new(context, "backdrop", wgpu::BufferUsages::UNIFORM, size_of::<GpuBackdrop>() as u64)?;
        let bindings = bind(context, &uniform, &Panorama::from_fn(2, |_| Vec3::ZERO));
        Ok(Self { bindings, uniform, shown: None, compiler: PipelineCache::default() })
    }

    pub fn show(&mut self, context: &Context, environment: &Environment) {
        if self.shown.as_ref() != Some(environment) {
            let panorama =
                environment.0.background.clone().downsampled_to(context.limits.max_texture_dimension_2d);
            self.bindings = bind(context, &self.uniform, &panorama);
            self.shown = Some(environment.clone());
        }
    }

    pub fn upload(&self, context: &Context, scene: &Scene, target: &wgpu::Texture, caster_radius: f32) {
        let background = |from_byte: fn(u8) -> f32| match scene.background {
            Background::Flat(color) => Vec3::from(color.map(from_byte)).extend(1.0),
            _ => Vec4::ZERO,
        };
        let is_encoded = textures::needs_encoding(target.format());
        let viewport = Vec2::new(target.width() as f32, target.height() as f32);
        let backdrop = GpuBackdrop {
            background: background(linear_from_byte),
            stored_background: background(if is_encoded {
                |byte| f32::from(byte) / 255.0
            } else {
                linear_from_byte
            }),
            viewport,
            exposure: scene.exposure.exp2(),
            ground: scene.ground.unwrap_or_default(),
            ray_from_pixel: ray_from_pixel(&scene.camera, viewport),
            near: scene.camera.near,
            contact_radius: CONTACT_RADIUS * caster_radius,
            padding: [0; 2],
        };
        self.uniform.write(context, 0, &[backdrop]);
    }

    /// Unless it `waits`, it returns `None` while the pipelines are being compiled.
    pub fn pipelines(
        &self,
        context: &Context,
        (scene, eye): (&Scene, &View),
        targets: &Targets,
        format: wgpu::TextureFormat,
        ground: GroundShading,
        waits: bool,
    ) -> Result<Option<PostPipelines>> {
        let contact = targets.contact.as_ref().filter(|_| ground == GroundShading::Contact);
        let resolve =
            Shader::new("post/resolve").constants([("ENVIRONMENT_MIPS", ENVIRONMENT_MIPS)]).flags([
                (Flag::MSAA, targets.group == bindings::RESOLVE_MSAA),
                (Flag::DEFERRED, eye.defers),
                (Flag::SHADOWS, eye.defers && eye.shadow.is_some()),
                (Flag::IMAGE_BASED, eye.defers && eye.light.lighting != Lighting::Plain),
                (Flag::TONE_MAPPING, scene.tone_mapping),
                (Flag::BACKDROP, scene.background == Background::Studio),
                (Flag::GROUND, ground == GroundShading::ShadowCatcher),
                (Flag::CONTACT, contact.is_some()),
                (Flag::PANORAMA, scene.background == Background::Environment),
                (Flag::HDR_TARGET, textures::is_float(format)),
                (Flag::ENCODE_SRGB, textures::needs_encoding(format)),
            ]);
        let mut keys = vec![RenderKey::screen(
            resolve,
            vec![
                bindings::VIEW,
                bindings::BACKDROP,
                if eye.defers { bindings::RESOLVE_DEFERRED } else { targets.group },
            ],
            format,
        )];
        if let Some((group, _)) = contact {
            let shader = Shader::new("post/contact_shadows").flags([(Flag::MSAA, scene.msaa)]);
            keys.push(RenderKey::screen(shader, vec![*group, bindings::BACKDROP], GROUND_FORMAT));
        }
        if ground == GroundShading::ShadowCatcher {
            let groups = vec![bindings::VIEW, bindings::BACKDROP];
            keys.push(RenderKey::screen(Shader::new("post/shadow_catcher"), groups, GROUND_FORMAT));
        }
        let ready = self.compiler.pipelines(context, &keys, waits)?;
        Ok(ready.map(|all| PostPipelines { resolve: all[0].clone(), ground: all.get(1).cloned() }))
    }
}

fn bind(context: &Context, uniform: &Buffer, panorama: &Panorama) -> wgpu::BindGroup {
    let size = textures::extent([panorama.width, panorama.height]);
    let texels: Vec<_> = panorama.texels.iter().copied().map(half_floats).collect();
    let view = textures::radiance(context, size, 1, &texels).create_view(&Default::default());
    let resources = [("backdrop", uniform.whole()), ("panorama", wgpu::BindingResource::TextureView(&view))];
    bindings::BACKDROP.bind(context, resources)
}
