//! A view's sun, ambient light and shadow map.

use crate::Lighting;
use crate::Result;
use crate::base::error::require;
use crate::render::device::DepthDirection;
use glam::{Mat4, Vec3};

/// A view's sun and ambient light, in linear units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// The direction toward the sun.
    pub to_sun: Vec3,
    /// The sun's strength: a white matt surface that faces it shows about this over π. The default is 3.
    pub sun: Vec3,
    /// The source of ambient light. The default is [`Lighting::Plain`].
    pub lighting: Lighting,
    /// What a white matt surface shows under plain lighting alone. The default is 0.08.
    pub ambient: Vec3,
    /// The exposure in stops, so 1 doubles the light.
    pub exposure: f32,
    /// Whether highlights are compressed by Khronos PBR Neutral tone mapping. It is off by default, for a
    /// program that maps its whole picture later.
    pub tone_mapping: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(0.4, 1.0, 0.6),
            sun: crate::scene::PLAIN_KEY,
            lighting: Lighting::Plain,
            ambient: Vec3::splat(0.08),
            exposure: 0.0,
            tone_mapping: false,
        }
    }
}

impl Light {
    pub(super) fn check(&self) -> Result<()> {
        require!(self.to_sun.try_normalize().is_some(), "the light needs a direction");
        require!(self.sun.is_finite() && self.ambient.is_finite(), "the light's strength must be finite");
        require!(self.exposure.abs() <= 64.0, "the exposure must be from -64 to 64 stops");
        Ok(())
    }
}

/// A depth map drawn from the sun, which casts shadows on a view's characters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShadowMap {
    /// A view of the depth alone of a single-sampled texture that shaders may read.
    pub depths: wgpu::TextureView,
    /// The orthographic projection that it was drawn with.
    pub clip_from_world: Mat4,
    /// Which way its depth runs.
    pub direction: DepthDirection,
    /// About half a character's height, which sets how soft shadows may get. The default is 1.
    pub caster_radius: f32,
}

impl ShadowMap {
    /// Creates one with the default softness.
    pub fn new(depths: &wgpu::TextureView, clip_from_world: Mat4, direction: DepthDirection) -> Self {
        Self { depths: depths.clone(), clip_from_world, direction, caster_radius: 1.0 }
    }

    pub(super) fn check(&self) -> Result<()> {
        let texture = self.depths.texture();
        require!(
            texture.format().has_depth_aspect()
                && texture.sample_count() == 1
                && texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "a shadow map must be a single-sampled depth texture with the usage TEXTURE_BINDING"
        );
        require!(
            self.clip_from_world.row(3) == glam::Vec4::W,
            "a shadow map's projection must be orthographic"
        );
        Ok(())
    }
}
