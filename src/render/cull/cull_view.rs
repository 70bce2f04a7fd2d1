//! What frustum culling and LOD selection know of each view, and the CPU twin of `cull/select.wgsl`.

use super::frustum::{Frustum, Projection};
use super::shadow_casters::CasterCuller;
use crate::crowd::BoundingSphere;
use crate::lod::IMPOSTOR_LODS;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

/// People become impostors at distances that differ by up to this fraction, so that a crowd never changes all at once.
pub(super) const IMPOSTOR_SPREAD: f32 = 0.15;

/// This is everything about one view that culling and LOD selection depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CullView {
    pub frustum: Frustum,
    /// This is the error that a LOD may have, in pixels.
    pub tolerance: f32,
    pub culling: bool,
    /// A view with only depth takes its LODs from the views that have colour, because a shadow caster that differed
    /// much from its own surface would cause shadow acne.
    pub has_color: bool,
    /// Such a view allows this many times their error.
    pub coarsening: f32,
    /// Whether its shader can draw impostors.
    pub draws_impostors: bool,
    pub caster_culler: Option<CasterCuller>,
}

/// These are the geometric errors of a model's LODs, in its own units, from fine to coarse.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LodErrors {
    pub meshes: Vec<f32>,
    /// This is the model's radius at rest.
    pub rest_radius: f32,
    /// A crowd that uses no impostors has none.
    pub impostors: Option<[f32; IMPOSTOR_LODS.len()]>,
}

/// It chooses each character's LOD in each view. Impostor LODs are numbered on from the last mesh LOD.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LodSelector {
    pub views: Vec<CullView>,
    pub errors: LodErrors,
}

/// This is `CullView` in `cull/select.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuCullView {
    pub planes: [Mat4; 2],
    pub receiver_planes: [Mat4; 2],
    pub eye: Vec3,
    pub tolerance: f32,
    pub receiver_eye: Vec3,
    pub lowest: f32,
    pub to_light: Vec3,
    pub flags: u32,
    pub band: Vec2,
    pub coarsening: f32,
    padding: u32,
}

/// This is the start of `Selection` in `cull/select.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GpuSelection {
    pub errors: [[f32; 4]; 9],
    pub lods: u32,
    pub view_count: u32,
    pub stretch: f32,
    pub blends: u32,
    pub rest_radius: f32,
    padding: [u32; 3],
}

impl CullView {
    /// Whether anything within `radius` of a point, and no higher than `top`, may show.
    #[inline]
    pub(super) fn may_show(&self, center: Vec3, radius: f32, top: f32) -> bool {
        !self.culling
            || (self
                .caster_culler
                .as_ref()
                .is_none_or(|culler| culler.may_cast_into_view(center, radius, top))
                && self.frustum.intersects([center], radius))
    }

    fn for_device(&self, has_impostors: bool) -> GpuCullView {
        let eye_of = |frustum: &Frustum| match frustum.projection {
            Projection::Perspective { eye } => Some(eye),
            Projection::Parallel { .. } => None,
        };
        let eye = eye_of(&self.frustum);
        let flags = [
            eye.is_some(),
            self.culling,
            self.caster_culler.is_some(),
            self.has_color,
            self.draws_impostors && has_impostors,
        ];
        let view = GpuCullView {
            planes: self.frustum.planes,
            eye: eye.unwrap_or_default(),
            tolerance: self.error_per_distance(),
            flags: (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
            coarsening: self.coarsening,
            ..Zeroable::zeroed()
        };
        self.caster_culler.map_or(view, |CasterCuller { frustum, to_light, lowest, band }| GpuCullView {
            receiver_planes: frustum.planes,
            receiver_eye: eye_of(&frustum).unwrap_or_default(),
            lowest,
            to_light,
            band: band.into(),
            ..view
        })
    }

    fn error_per_distance(&self) -> f32 {
        (self.tolerance * self.frustum.pixel).min(1e18)
    }

    /// Returns the error that a LOD may have in the world, at `nearer` less than a point's distance from the eye.
    #[inline]
    fn allowed_error(&self, point: Vec3, nearer: f32) -> f32 {
        match self.frustum.projection {
            Projection::Perspective { eye } => self.error_per_distance() * (point.distance(eye) - nearer),
            Projection::Parallel { .. } => self.error_per_distance(),
        }
    }
}

impl LodSelector {
    /// Returns the LOD at which a view draws the character in a slot, if it does.
    pub fn lod(&self, view: usize, slot: u32, bound: &BoundingSphere) -> Option<usize> {
        let own = &self.views[view];
        let spread = 1.0 + IMPOSTOR_SPREAD * ((slot.wrapping_mul(0x9e37_79b9) >> 16) as f32 / 32768.0 - 1.0);
        own.may_show(bound.center, bound.radius, bound.center.y + bound.radius).then(|| {
            let allowed =
                self.allowed_error(own, bound.center, self.extent(bound.radius, [bound.max_scale; 2]));
            self.impostor_lod(own, allowed, bound.max_scale * spread)
                .unwrap_or_else(|| self.mesh_lod(allowed, bound.max_scale))
        })
    }

    /// Returns how far a character extends from its bounding sphere's centre, as far as LODs are concerned. That sphere
    /// has room for poses that no clip takes, so it counts only where root motion has made it far larger than the body.
    /// With a least and a greatest scale, the result is the greatest for any scale between them.
    #[inline]
    pub(super) fn extent(&self, radius: f32, scales: [f32; 2]) -> f32 {
        let [least, most] = scales.map(|scale| self.errors.rest_radius * scale);
        (radius - 2.0 * least).max(radius.min(most))
    }

    #[inline]
    pub(super) fn allowed_error(&self, view: &CullView, point: Vec3, nearer: f32) -> f32 {
        let colored = self.views.iter().filter(|other| other.has_color && !view.has_color);
        let least = colored.map(|other| other.allowed_error(point, nearer)).reduce(f32::min);
        least.map_or_else(|| view.allowed_error(point, nearer), |least| least * view.coarsening)
    }

    #[inline]
    pub(super) fn mesh_lod(&self, allowed: f32, scale: f32) -> usize {
        self.errors.meshes[1..].iter().take_while(|&&error| error * scale < allowed).count()
    }

    #[inline]
    pub(super) fn impostor_lod(&self, view: &CullView, allowed: f32, scale: f32) -> Option<usize> {
        let errors = self.errors.impostors.filter(|_| view.draws_impostors)?;
        Some(self.errors.meshes.len() + errors.iter().rposition(|error| error * scale < allowed)?)
    }

    /// Returns the contents of `Selection` in `cull/select.wgsl`.
    pub fn for_device(&self, stretch: f32, blends: bool) -> Vec<u32> {
        let LodErrors { meshes, impostors, rest_radius } = &self.errors;
        let mut header = GpuSelection {
            lods: meshes.len() as u32,
            view_count: self.views.len() as u32,
            stretch,
            blends: blends.into(),
            rest_radius: *rest_radius,
            ..Zeroable::zeroed()
        };
        let errors = meshes.iter().chain(impostors.iter().flatten());
        header.errors.as_flattened_mut().iter_mut().zip(errors).for_each(|(own, error)| *own = *error);
        let views: Vec<_> = self.views.iter().map(|view| view.for_device(impostors.is_some())).collect();
        [bytemuck::cast_slice(&[header]), bytemuck::cast_slice(&views)].concat()
    }
}
