//! Fitting a shadow map to the characters whose shadows are near and in view.

use super::lens::Lens;
use crate::Crowd;
use crate::crowd::Bound;
use crate::mesh::Extent;
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3};

/// That of each tile, if it has cascades.
pub(crate) const SHADOW_MAP_SIDE: u32 = 2048;
/// Shadows reach this many times the distance of the nearest caster, or of so many of its radii.
const SHADOW_REACH: f32 = 4.0;
const SHADOW_REACH_IN_RADII: f32 = 16.0;
/// Room around the casters for penumbras, and for shadows to fade where the map ends.
const SHADOW_MARGIN: f32 = 1.12;

/// Tells whose shadow can fall in a view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShadowReach {
    lens: Lens,
    to_light: Vec3,
    /// Nothing that could catch a shadow is below this.
    lowest: f32,
    /// The distances from the eye between which shadows are wanted, unless they are at all.
    band: Option<[f32; 2]>,
}

/// A tile of the shadow map, which serves what is between two distances from the eye.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascade {
    /// In the whole volume's clip space.
    pub center: Vec2,
    pub zoom: f32,
    pub nearest: f32,
    pub farthest: f32,
}

impl Cascade {
    pub fn tile_from_clip(&self) -> Mat4 {
        Mat4::from_scale(Vec2::splat(self.zoom).extend(1.0))
            * Mat4::from_translation(-self.center.extend(0.0))
    }
}

/// The box that the shadow map covers.
#[derive(Clone, Debug)]
pub(crate) struct ShadowVolume {
    /// Depth is 1 nearest the light, as it is nearest the camera.
    pub clip_from_world: Mat4,
    /// The near casters' mean radius, which sets how soft shadows get.
    pub caster_radius: f32,
    pub reach: ShadowReach,
    /// With none, the map is the whole box.
    pub cascades: Vec<Cascade>,
}

impl ShadowReach {
    pub(super) fn new(lens: Lens, to_light: Vec3, lowest: f32) -> Self {
        Self { lens, to_light, lowest, band: None }
    }

    pub fn between(self, nearest: f32, farthest: f32) -> Self {
        Self { band: Some([nearest, farthest]), ..self }
    }

    pub(super) fn may_show(&self, bound: &Bound) -> bool {
        let length = (bound.center.y + bound.radius - self.lowest) / self.to_light.y.max(1e-6);
        let is_in_band = self.band.is_none_or(|[nearest, farthest]| {
            let middle = self.lens.distance(bound.center - length / 2.0 * self.to_light);
            let spread = length / 2.0 + SHADOW_MARGIN * bound.radius;
            middle + spread >= nearest && middle - spread <= farthest
        });
        is_in_band
            && self
                .lens
                .touches([bound.center, bound.center - length * self.to_light], SHADOW_MARGIN * bound.radius)
    }
}

impl ShadowVolume {
    /// `None` if nobody's shadow can show.
    pub fn fitted(crowds: &[&Crowd], lens: Lens, to_light: Vec3, ground: Option<f32>) -> Option<Self> {
        let everyone = || {
            crowds
                .iter()
                .flat_map(|crowd| crowd.world_bounds().map(|(_, bound)| (bound, crowd.bounds.rest_radius)))
        };
        let bottoms = everyone().map(|(bound, _)| bound.center.y - bound.radius);
        let reach = ShadowReach::new(lens, to_light, bottoms.chain(ground).fold(f32::MAX, f32::min));
        let mut casters: Vec<_> =
            everyone().filter(|(bound, _)| bound.radius.is_normal() && reach.may_show(bound)).collect();

        // Small things, such as props, must not pull the map in from around those who carry them.
        let smallest_of_each = crowds
            .iter()
            .filter_map(|crowd| crowd.world_bounds().map(|(_, bound)| bound.radius).reduce(f32::min));
        let least_radius = smallest_of_each.fold(0.0, f32::max);
        let farthest = casters.iter().map(|(bound, _)| {
            (SHADOW_REACH * lens.distance(bound.center))
                .max(SHADOW_REACH_IN_RADII * bound.radius.max(least_radius))
        });
        let farthest = farthest.reduce(f32::min)?;
        casters.retain(|(bound, _)| lens.distance(bound.center) <= farthest);
        let radii =
            casters.iter().map(|(bound, rest_radius)| rest_radius * bound.growth / casters.len() as f32);

        let light_from_world = light_from_world(to_light);
        let extent = Extent::of(casters.iter().flat_map(|(bound, _)| {
            [-bound.radius, bound.radius].map(|radius| light_from_world * bound.center + radius)
        }));
        let width = SHADOW_MARGIN * extent.size().truncate().max_element();
        // Whoever stands over the map casts into it, so it is deep enough for those beside the near casters too.
        let depth = extent.size().z + 4.0 * width;
        let clip_from_world = clip_from_world(light_from_world, extent.center(), width, depth);
        depth.is_normal().then(|| Self {
            clip_from_world,
            caster_radius: radii.sum(),
            reach,
            cascades: Vec::new(),
        })
    }
}

pub(super) fn light_from_world(to_light: Vec3) -> Mat3 {
    let (side, up) = to_light.any_orthonormal_pair();
    Mat3::from_cols(side, up, to_light).transpose()
}

/// For a box whose `center` is in the light's axes.
pub(super) fn clip_from_world(light_from_world: Mat3, center: Vec3, width: f32, depth: f32) -> Mat4 {
    let clip_from_light = Affine3A::from_translation(0.5 * Vec3::Z)
        * Affine3A::from_scale(Vec3::new(2.0, 2.0, 1.0) / Vec3::new(width, width, depth))
        * Affine3A::from_translation(-center);
    (clip_from_light * Affine3A::from_mat3(light_from_world)).into()
}
