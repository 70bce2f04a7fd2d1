//! The shadow map and the studio, each made when a scene first asks for it.

use super::studio::Studio;
use super::targets::DEPTH_FORMAT;
use super::{Context, textures};
use crate::Result;
use wgpu::BindingResource::{Sampler, TextureView};

const SHADOW_MAP_SIDE: u32 = 2048;

pub(super) struct Lights {
    pub shadow_map: wgpu::TextureView,
    pub studio: Studio,
    pub bindings: wgpu::BindGroup,
    pub has_shadows: bool,
    pub has_studio: bool,
}

impl Lights {
    pub fn new(
        context: &Context,
        layout: &wgpu::BindGroupLayout,
        has_shadows: bool,
        has_studio: bool,
    ) -> Result<Self> {
        let side = if has_shadows { SHADOW_MAP_SIDE } else { 1 };
        let shadow_map = context.attachment("shadow map", [side; 2], DEPTH_FORMAT, 1)?;
        let studio = if has_studio { Studio::new(context) } else { Studio::dark(context) };
        let [comparer, smooth] = [Some(wgpu::CompareFunction::GreaterEqual), None]
            .map(|compare| textures::smooth_sampler(context, compare));
        let resources = [
            TextureView(&shadow_map),
            Sampler(&comparer),
            TextureView(&shadow_map),
            TextureView(&studio.reflections),
            Sampler(&smooth),
        ];
        Ok(Self {
            bindings: context.bind("lights", layout, resources),
            shadow_map,
            studio,
            has_shadows,
            has_studio,
        })
    }

    pub fn bytes(&self) -> u64 {
        textures::bytes_of(self.shadow_map.texture()) + textures::bytes_of(self.studio.reflections.texture())
    }
}
