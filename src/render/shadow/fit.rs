//! Fitting a single shadow map to the characters whose shadows are near and in view.

use crate::asset::mesh::BoundingBox;
use crate::crowd::BoundingSphere;
use crate::render::cull::{CasterCuller, Frustum, Hierarchy, Node, SHADOW_MARGIN};
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3};

/// With cascades, each tile has this side.
pub(crate) const SHADOW_MAP_SIDE: u32 = 2048;
/// Shadows end at this many times the distance of the nearest caster, or at the next constant's number of its radii.
const SHADOW_DISTANCE: f32 = 4.0;
const SHADOW_DISTANCE_IN_RADII: f32 = 16.0;

/// A cascade is a tile of the shadow map, which serves what lies between two distances from the eye.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascade {
    /// The centre is in the whole volume's clip space.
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

/// This is the box that the shadow map covers.
#[derive(Clone, Debug)]
pub(crate) struct ShadowVolume {
    /// Depth is 1 nearest the light, as it is nearest the camera.
    pub clip_from_world: Mat4,
    /// The mean radius of the near casters sets how soft shadows get.
    pub caster_radius: f32,
    pub culler: CasterCuller,
    /// With no cascades, the map covers the whole box.
    pub cascades: Vec<Cascade>,
}

/// These are the characters of one crowd.
pub(crate) struct Casters<'a> {
    pub hierarchy: &'a Hierarchy,
    /// This is the radius of their model at rest.
    pub rest_radius: f32,
}

/// Finds the least `value` of any bounding sphere. No value in a node may be below its `floor`.
pub(super) fn least(
    crowds: &[Casters],
    floor: impl Fn(&Node) -> f32,
    value: impl Fn(&BoundingSphere) -> f32,
) -> f32 {
    crowds.iter().map(|crowd| crowd.hierarchy.least(&floor, &value)).fold(f32::MAX, f32::min)
}

/// Returns the box, in the light's axes, around the spheres that `counts` accepts. `may_count` must accept their nodes.
pub(super) fn extent(
    crowds: &[Casters],
    light_from_world: Mat3,
    may_count: impl Fn(&Node) -> bool,
    counts: impl Fn(&BoundingSphere) -> bool,
) -> BoundingBox {
    let least_along = |direction: Vec3| {
        least(
            crowds,
            |node| if may_count(node) { node.least_along(direction) } else { f32::MAX },
            |bound| if counts(bound) { direction.dot(bound.center) - bound.radius } else { f32::MAX },
        )
    };
    let [min, max] = [1.0, -1.0]
        .map(|sign| sign * Vec3::from([0, 1, 2].map(|axis| least_along(sign * light_from_world.row(axis)))));
    BoundingBox { min, max }
}

impl ShadowVolume {
    /// Returns `None` if no shadow can fall in the view.
    pub fn fitted(
        crowds: &[Casters],
        eye: Vec3,
        frustum: Frustum,
        to_light: Vec3,
        ground: Option<f32>,
    ) -> Option<Self> {
        let roots = || crowds.iter().map(|crowd| crowd.hierarchy.root()).filter(|root| root.count > 0);
        // Small things, such as props, must not pull the map in from around those who carry them.
        let min_radius = roots().map(|root| root.radii[0]).fold(0.0, f32::max);
        let culler = CasterCuller::new(
            frustum,
            to_light,
            roots().map(|root| root.heights[0]).chain(ground).fold(f32::MAX, f32::min),
        );
        let casts = |bound: &BoundingSphere| {
            bound.radius.is_normal()
                && culler.may_cast_into_view(bound.center, bound.radius, bound.center.y + bound.radius)
        };
        let may_cast = |node: &Node| {
            let (center, radius) = node.around_centers();
            culler.may_cast_into_view(center, 1.001 * (radius + node.radii[1]), node.heights[1])
        };
        let reach = |distance: f32, radius: f32| {
            (SHADOW_DISTANCE * distance).max(SHADOW_DISTANCE_IN_RADII * radius.max(min_radius))
        };
        let farthest = least(
            crowds,
            |node| if may_cast(node) { reach(node.distances(eye)[0], node.radii[0]) } else { f32::MAX },
            |bound| if casts(bound) { reach(bound.center.distance(eye), bound.radius) } else { f32::MAX },
        );
        let may_count = |node: &Node| node.distances(eye)[0] <= farthest && may_cast(node);
        let counts = |bound: &BoundingSphere| bound.center.distance(eye) <= farthest && casts(bound);

        let (mut radii, mut count) = (0.0, 0);
        for Casters { hierarchy, rest_radius } in crowds {
            hierarchy.visit(|node, leaf| {
                let (center, radius) = node.around_centers();
                let is_in_view = node.radii[0].is_normal()
                    && frustum.contains(&BoundingSphere { center, radius, max_scale: 1.0 });
                if is_in_view && node.distances(eye)[1] <= farthest {
                    (radii, count) = (radii + f64::from(*rest_radius) * node.scale_sum, count + node.count);
                    return false;
                }
                for (_, bound) in
                    leaf.into_iter().flat_map(|leaf| hierarchy.leaf(leaf)).filter(|(_, bound)| counts(bound))
                {
                    (radii, count) =
                        (radii + f64::from(*rest_radius) * f64::from(bound.max_scale), count + 1);
                }
                may_count(node)
            });
        }
        if count == 0 {
            return None;
        }
        let light_from_world = light_from_world(to_light);
        let extent = extent(crowds, light_from_world, may_count, counts);
        let width = SHADOW_MARGIN * extent.size().truncate().max_element();
        // Anything over the map casts into it, so it is deep enough for characters beside the near casters too.
        let depth = extent.size().z + 4.0 * width;
        let clip_from_world = clip_from_world(light_from_world, extent.center(), width, depth);
        depth.is_normal().then(|| Self {
            clip_from_world,
            caster_radius: (radii / f64::from(count)) as f32,
            culler,
            cascades: Vec::new(),
        })
    }
}

pub(super) fn light_from_world(to_light: Vec3) -> Mat3 {
    let (side, up) = to_light.any_orthonormal_pair();
    Mat3::from_cols(side, up, to_light).transpose()
}

/// Returns the orthographic projection of a box whose `center` is in the light's axes.
pub(super) fn clip_from_world(light_from_world: Mat3, center: Vec3, width: f32, depth: f32) -> Mat4 {
    let clip_from_light = Affine3A::from_translation(0.5 * Vec3::Z)
        * Affine3A::from_scale(Vec3::new(2.0, 2.0, 1.0) / Vec3::new(width, width, depth))
        * Affine3A::from_translation(-center);
    (clip_from_light * Affine3A::from_mat3(light_from_world)).into()
}
