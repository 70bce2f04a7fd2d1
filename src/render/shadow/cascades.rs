//! Cascaded shadow maps: fitting four cascades to everything that a camera sees of a wide scene.

use super::fit::{
    Cascade, Casters, SHADOW_MAP_SIDE, ShadowVolume, clip_from_world, extent, least, light_from_world,
};
use crate::Camera;
use crate::asset::mesh::BoundingBox;
use crate::render::cull::{CasterCuller, Frustum};
use glam::{Vec2, Vec3};

pub(crate) const CASCADES: usize = 4;
/// The first cascade ends this many character radii past the nearest character.
const FIRST_DEPTH: f32 = 7.0;
/// The last cascade ends at most this many times farther away than the first.
const MAX_DEPTH_RATIO: f32 = 150.0;
/// A pixel may use a cascade from this fraction of its start distance on; see `receiver_at` in
/// `shade/soft_shadows.wgsl`.
const OVERLAP: f32 = 0.88;
/// The margin leaves room for penumbras, and for the fade at a tile's edge.
const MARGIN: f32 = 1.15;

/// Anything larger than this many times a character is a set, which does not count as near and has no feet.
const MAX_PERSON_RADIUS: f32 = 4.0;

/// Returns `None` if nothing casts a shadow.
pub(crate) fn cascaded(
    crowds: &[Casters],
    camera: &Camera,
    size: Vec2,
    to_light: Vec3,
    ground: Option<f32>,
) -> Option<ShadowVolume> {
    let frustum = Frustum::of_camera(camera, size);
    let light_axes = light_from_world(to_light);
    // The largest crowd gives a character's size, since sets are large and props are few.
    let most = crowds.iter().map(|crowd| crowd.hierarchy.root().count).max().filter(|&most| most > 0)?;
    let largest = crowds.iter().filter(|crowd| crowd.hierarchy.root().count == most);
    let caster_radius = largest
        .map(|crowd| crowd.rest_radius * (crowd.hierarchy.root().scale_sum / f64::from(most)) as f32)
        .reduce(f32::min)?;
    let max_radius = MAX_PERSON_RADIUS * caster_radius;

    let all = extent(crowds, light_axes, |_| true, |_| true);
    // The size at rest decides, since the bounds of a crowd with strong morph targets are as wide as a small set.
    let is_person = |crowd: &Casters, scale: f32| crowd.rest_radius * scale < max_radius;
    let nearest_of = |crowd: &Casters| {
        crowd.hierarchy.least(
            |node| if is_person(crowd, node.scales[0]) { node.distances(camera.eye)[0] } else { f32::MAX },
            |bound| {
                if is_person(crowd, bound.max_scale) { bound.center.distance(camera.eye) } else { f32::MAX }
            },
        )
    };
    let nearest = crowds.iter().map(nearest_of).fold(f32::MAX, f32::min);
    let farthest = -least(
        crowds,
        |node| -(node.distances(camera.eye)[1] + node.radii[1]),
        |bound| -(bound.center.distance(camera.eye) + bound.radius),
    );
    // A set's bound reaches far below its floor, and would make every shadow seem long. Its floor may lie somewhat below
    // the lowest feet, whereas an unseen ground is all that there is.
    let feet_of = |crowd: &Casters| {
        let root = crowd.hierarchy.root();
        let radius = crowd.rest_radius * root.scales[1];
        let depth =
            if ground.is_some() { radius } else { 2.0 * root.radii[1].min(2.0 * radius).min(max_radius) };
        is_person(crowd, root.scales[0]).then_some(root.centers[0].y - depth)
    };
    let bottom = || crowds.iter().map(|crowd| crowd.hierarchy.root().heights[0]).reduce(f32::min);
    let lowest =
        crowds.iter().filter_map(feet_of).reduce(f32::min).or_else(bottom)?.min(ground.unwrap_or(f32::MAX));
    // The camera's height is steadier than whoever passes nearest, so it decides when it can.
    let start = (camera.eye.y - lowest).max(0.0).max(nearest.min(farthest) / 2.0);
    let first = quantized(start + FIRST_DEPTH * caster_radius);
    let last =
        quantized(farthest + FIRST_DEPTH * caster_radius).max(2.0 * first).min(MAX_DEPTH_RATIO * first);
    let end = |index: usize| first * (last / first).powf(index as f32 / (CASCADES - 1) as f32);

    let width = quantized(MARGIN * all.size().truncate().max_element());
    // An unseen floor takes shadows beyond the casters' own depths.
    let depth = 2.0 * all.size().z + width;
    let slopes = camera.half_extents(size.x / size.y);
    let rays: Vec<Vec3> = (0..25u8)
        .map(|index| Vec2::new(f32::from(index % 5), f32::from(index / 5)) / 2.0 - 1.0)
        .map(|place| light_axes * camera.axes() * (place * slopes).extend(-1.0).normalize())
        .collect();
    let cascade = |index: usize| {
        let [nearest, farthest] =
            [index.checked_sub(1).map_or(0.0, |before| OVERLAP * end(before)), end(index)];
        let seen = BoundingBox::of(
            rays.iter()
                .flat_map(|ray| [nearest, farthest].map(|culler| light_axes * camera.eye + culler * *ray)),
        );
        let part =
            BoundingBox { min: seen.min.max(all.min).min(all.max), max: seen.max.max(all.min).min(all.max) };
        let side = quantized(MARGIN * part.size().truncate().max_element() + caster_radius);
        // It moves by whole texels, so that edges do not crawl as the camera moves.
        let texel = side / SHADOW_MAP_SIDE as f32;
        let center = (part.center().truncate() / texel).round() * texel;
        Cascade {
            center: 2.0 * (center - all.center().truncate()) / width,
            zoom: width / side,
            nearest,
            farthest,
        }
    };
    (depth.is_normal() && first.is_normal()).then(|| ShadowVolume {
        clip_from_world: clip_from_world(light_axes, all.center(), width, depth),
        caster_radius,
        culler: CasterCuller::new(frustum, to_light, lowest),
        cascades: (0..CASCADES).map(cascade).collect(),
    })
}

/// Rounds a length up to a quarter of an octave, so that it seldom changes.
fn quantized(length: f32) -> f32 {
    ((4.0 * length.log2()).ceil() / 4.0).exp2()
}
