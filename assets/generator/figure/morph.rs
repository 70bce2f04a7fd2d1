//! What one morph target does to one piece.

use super::mesh::Mesh;
use super::piece::Piece;
use super::sliders::Target;
use glam::Vec3;

/// Smaller changes are left out of the file.
const MIN_SHIFT: f32 = 0.0002;
const MIN_TILT: f32 = 0.03;

/// The vertices that change, in order, and by how much.
pub type Deltas = Vec<(u16, Vec3)>;

pub struct Morph {
    pub positions: Deltas,
    pub normals: Deltas,
}

/// The normal after a warp, from how it moves two tangents. Unlike the triangles' mean, it is as smooth as the warp.
fn warped_normal(target: &Target, p: Vec3, normal: Vec3) -> Vec3 {
    const STEP: f32 = 0.002;
    let warped = |step: Vec3| 2.0 * step + target.shift(p + step) - target.shift(p - step);
    let (tangent, bitangent) = normal.any_orthonormal_pair();
    warped(tangent * STEP).cross(warped(bitangent * STEP)).normalize_or(normal)
}

/// Rounding that nobody sees makes the file pack to half the size, for the browser's first visit.
fn round(delta: Vec3, steps: f32) -> Vec3 {
    (delta * steps).round() / steps + 0.0
}

impl Morph {
    /// Rounds positions to a twentieth of a millimetre.
    pub fn rounded(mut self) -> Self {
        self.positions.iter_mut().for_each(|(_, shift)| *shift = round(*shift, 16_384.0));
        self
    }

    pub fn new(piece: &Piece, rest: &Mesh, target: &Target) -> Self {
        let styled = (piece.model)(&target.style());
        let mut morph = Self { positions: Vec::new(), normals: Vec::new() };
        let (rest_normals, styled_normals) = (rest.normals(), styled.normals());
        for (v, p) in styled.positions().into_iter().enumerate() {
            let index = u16::try_from(v).expect("a piece has under 65,536 vertices");
            let warp = if piece.warps { target.shift(p) } else { Vec3::ZERO };
            let normal = if warp == Vec3::ZERO {
                styled_normals[v]
            } else {
                warped_normal(target, p, styled_normals[v])
            };
            let (shift, tilt) = (p + warp - rest.vertices[v].position, normal - rest_normals[v]);
            let [shift, tilt] = [shift, tilt].map(|change| change * target.share(rest.vertices[v].position));
            if shift.length() > MIN_SHIFT {
                morph.positions.push((index, shift));
            }
            if tilt.length() > MIN_TILT {
                morph.normals.push((index, round(tilt, 128.0)));
            }
        }
        if target.is_face_unit() { morph.rounded() } else { morph }
    }
}
