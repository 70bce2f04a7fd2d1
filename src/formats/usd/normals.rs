//! A list of directions that the meshes of a large crowd index, so that each need not hold its own normals.

use glam::{Vec2, Vec3};

/// The shared normals lie on a grid of this side over an unfolded octahedron, and so are less than a degree off.
const NORMALS_SIDE: u32 = 255;

/// Folds the corners of the octahedron's square under its middle, or unfolds them.
fn folded(point: Vec2, is_behind: bool) -> Vec2 {
    if is_behind { (1.0 - Vec2::new(point.y, point.x).abs()) * point.signum() } else { point }
}

pub(super) fn shared_normals() -> impl Iterator<Item = Vec3> {
    (0..NORMALS_SIDE.pow(2)).map(shared_normal)
}

fn shared_normal(index: u32) -> Vec3 {
    let cell = glam::UVec2::new(index % NORMALS_SIDE, index / NORMALS_SIDE);
    let point = cell.as_vec2() / (NORMALS_SIDE / 2) as f32 - 1.0;
    let depth = 1.0 - point.abs().element_sum();
    folded(point, depth < 0.0).extend(depth).normalize()
}

pub(super) fn shared_normal_near(normal: Vec3) -> u32 {
    let point = folded(normal.truncate() / normal.abs().element_sum(), normal.z < 0.0);
    let cell = ((point + 1.0) * (NORMALS_SIDE / 2) as f32).round().as_uvec2();
    cell.y * NORMALS_SIDE + cell.x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_normal_is_within_a_degree_of_any_normal() {
        for step in 0..20_000 {
            let normal = glam::Quat::from_rotation_z(step as f32)
                * glam::Quat::from_rotation_x(step as f32 / 3e3)
                * Vec3::Z;
            assert!(
                shared_normal(shared_normal_near(normal)).angle_between(normal).to_degrees() < 1.0,
                "{normal}"
            );
        }
    }
}
