//! Tells the inside of a solid from a room, by which side of its faces shows from there.

use super::collision_mesh::{CollisionMesh, WATER};
use super::tiles::AgentSize;
use crate::asset::mesh::Ray;
use crate::scene::ground_geometry::Rect;
use glam::{Vec3, Vec3Swizzles};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Enclosure {
    /// It is under the sky, or under a ceiling that faces it.
    Outside,
    /// It is shut in by faces that are there on both sides, as in a room or in a solid.
    TwoSided,
    /// It is shut in by the backs of faces, as in a block, a hill or a building that is only a shell, or is under water.
    Solid,
}

/// Which sides of the nearest faces a ray meets.
#[derive(Default)]
struct Sides {
    front: bool,
    back: bool,
    is_sloping: bool,
}

impl Enclosure {
    pub fn at(mesh: &CollisionMesh, floor: Vec3, size: AgentSize) -> Self {
        let origin = floor + 0.6 * size.height * Vec3::Y;
        let overhead = || mesh.column(origin.xz()).filter(|(height, _)| *height > origin.y);
        if overhead().min_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|(_, own)| own.zones & WATER != 0) {
            return Self::Solid;
        }
        let above = first_sides(mesh, origin, Vec3::Y, size);
        if !above.back {
            return Self::Outside;
        }
        let ways = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];
        let around = ways.map(|way| first_sides(mesh, origin, way, size));
        let backs = around.iter().filter(|sides| sides.back).count();
        // Solids that are stacked have a front and a back in one place too, but leave one back over.
        let is_one_sided =
            overhead().map(|(_, own)| own.normal().y.signum()).sum::<f32>() > 0.0 || !above.front;
        match (is_one_sided, backs) {
            (true, 3..) => Self::Solid,
            // A slope that comes down to the floor is a hill, even if it is open at its sides.
            (true, 1..) if above.is_sloping && around.iter().any(|sides| sides.back && sides.is_sloping) => {
                Self::Solid
            }
            (false, 4) => Self::TwoSided,
            _ => Self::Outside,
        }
    }
}

/// The ray goes along an axis. It is lengthened until it meets something, so that a near wall is found quickly.
fn first_sides(mesh: &CollisionMesh, origin: Vec3, direction: Vec3, size: AgentSize) -> Sides {
    let (ray, mut length) = (Ray { origin, direction }, 4.0 * size.height);
    loop {
        let end = (origin + length * direction).xz();
        let is_last = direction.y != 0.0 || !mesh.footprint().overlaps(Rect::around([end]));
        let hits = mesh
            .overlapping(Rect::around([origin.xz(), end]))
            .filter_map(|own| Some((ray.intersect_triangle(own.corners)?.0, own.normal())));
        let hits: Vec<(f32, Vec3)> = hits.filter(|hit| is_last || hit.0 <= length).collect();
        if let Some(nearest) = hits.iter().map(|hit| hit.0).reduce(f32::min) {
            let mut sides = Sides::default();
            for (_, normal) in hits.iter().filter(|hit| hit.0 < nearest + 0.002 * size.height) {
                *(if normal.dot(direction) > 0.0 { &mut sides.back } else { &mut sides.front }) = true;
                sides.is_sloping |= (0.1..0.9999).contains(&normal.y.abs());
            }
            return sides;
        }
        if is_last {
            return Sides::default();
        }
        length *= 4.0;
    }
}
