//! How a view draws its characters: attachments, shading and render phases. These select a model's pipelines.

use super::shape_layout::SkinningSteps;
use crate::Lighting;
use crate::render::device::{DepthDirection, Flag};
use std::sync::Arc;

/// The prefiltered environment map has this many mips, for roughness from 0 to 1.
pub(crate) const ENVIRONMENT_MIPS: u32 = 6;
pub(crate) const GBUFFER_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Uint;
pub(crate) const READBACK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

/// The formats of the attachments that a render pass of yours draws into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Attachments {
    /// A floating-point format gets linear light, and any other gets sRGB. Alpha is premultiplied.
    pub color: Option<wgpu::TextureFormat>,
    /// The depth format may have a stencil too, which is left alone.
    pub depth: wgpu::TextureFormat,
    /// Which way depth runs.
    pub direction: DepthDirection,
    /// The MSAA sample count, which is 1 by default.
    pub samples: u32,
}

impl Attachments {
    /// Describes a pass with one colour attachment and depth.
    pub fn new(color: wgpu::TextureFormat, depth: wgpu::TextureFormat, direction: DepthDirection) -> Self {
        Self { color: Some(color), ..Self::depth_only(depth, direction) }
    }

    /// Describes a pass with depth alone, as a shadow map has.
    pub fn depth_only(depth: wgpu::TextureFormat, direction: DepthDirection) -> Self {
        Self { color: None, depth, direction, samples: 1 }
    }

    /// Sets `samples`.
    #[must_use]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }
}

/// WGSL of your own that draws a [`View`](crate::View)'s characters, with our deformation included in it.
///
/// It has one `@vertex` function, which takes an `SwVertex` and an `SwInstance` and hands them to `sw_deform`,
/// and at most one `@fragment` function. The manual's page on the library lists what it may call. Every name of
/// ours starts with `sw` or `Sw`, and our bind groups are 0 to 2.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostShader {
    pub(crate) source: Arc<str>,
    pub(crate) layout: Option<wgpu::BindGroupLayout>,
}

impl HostShader {
    /// `layout` is that of its own `@group(3)`, which you set on the pass before drawing.
    pub fn new(source: &str, layout: Option<&wgpu::BindGroupLayout>) -> Self {
        Self { source: source.into(), layout: layout.cloned() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shading {
    Depth,
    Lit {
        lighting: Lighting,
        shadows: bool,
        tone_mapping: bool,
        /// Whether the world position is a varying. Otherwise it is reconstructed from the studio's depth.
        carries_position: bool,
    },
    Host(HostShader),
    /// The flag selects one of the debug views in `shade/debug_view.wgsl`.
    Inspect(Flag),
    ReadBack,
    /// The set has no identity, body parts or motion of its own.
    Labels {
        of_people: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DrawStyle {
    pub shading: Shading,
    pub attachments: Attachments,
    /// Whether `world_from_model` mirrors.
    pub is_crowd_mirrored: bool,
    pub is_view_mirrored: bool,
    /// Whether a playing clip drives morphs.
    pub is_live: bool,
    pub steps: SkinningSteps,
    /// Whether characters have colours of their own.
    pub is_recolored: bool,
    /// Whether the target's alpha channel holds transmittance (one minus opacity), as the studio's does.
    pub stores_transmittance: bool,
    /// Whether the materials that can be go into the G-buffer, to be lit in the resolve.
    pub defers: bool,
}

impl DrawStyle {
    /// Returns the style of a pass that draws data and not colours, with nothing mirrored.
    pub fn for_data(shading: Shading, attachments: Attachments, is_live: bool, steps: SkinningSteps) -> Self {
        Self {
            shading,
            attachments,
            is_crowd_mirrored: false,
            is_view_mirrored: false,
            is_live,
            steps,
            is_recolored: false,
            stores_transmittance: false,
            defers: false,
        }
    }
}

/// A material's faces are drawn in one or more of these phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RenderPhase {
    /// This phase writes depth and the G-buffer, and comes before the others.
    Deferred,
    /// This takes its place for a normal-mapped material at a LOD too coarse to show the map, which it leaves out.
    DeferredSmooth,
    /// This phase writes depth, so its draws may come in any order.
    Opaque,
    /// This phase draws inverted hulls, and also writes depth.
    Outline,
    /// This phase is drawn back to front, after the others.
    Blended,
}

impl RenderPhase {
    pub const ALL: [Self; 5] =
        [Self::Deferred, Self::DeferredSmooth, Self::Opaque, Self::Outline, Self::Blended];

    pub fn is_deferred(self) -> bool {
        matches!(self, Self::Deferred | Self::DeferredSmooth)
    }
}
