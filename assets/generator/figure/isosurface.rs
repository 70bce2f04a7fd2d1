//! Marching tetrahedra: a dense, always manifold mesh of a field's surface.

use super::field::Field;
use glam::{IVec3, Vec3, ivec3};
use std::collections::HashMap;

/// Six tetrahedra round a cube's diagonal, all of one handedness. A corner's bits are its x, y and z.
const TETRAHEDRA: [[usize; 4]; 6] =
    [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]];

/// Reorderings of a tetrahedron that keep its handedness, one for each edge that can come first.
const ROTATIONS: [[usize; 4]; 8] = [
    [0, 1, 2, 3],
    [0, 2, 3, 1],
    [0, 3, 1, 2],
    [1, 2, 0, 3],
    [1, 3, 2, 0],
    [2, 3, 0, 1],
    [3, 2, 1, 0],
    [2, 0, 1, 3],
];

#[derive(Default)]
pub struct Isosurface {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
}

struct Marcher<'a> {
    field: Field<'a>,
    cell: f32,
    surface: Isosurface,
    edge_vertices: HashMap<(IVec3, IVec3), usize>,
}

/// Meshes the part of `field` within two metres of the origin.
pub fn extract(field: Field, cell: f32) -> Isosurface {
    let mut marcher = Marcher { field, cell, surface: Isosurface::default(), edge_vertices: HashMap::new() };
    let size = ((4.0 / cell) as u32).next_power_of_two() as i32;
    marcher.descend(IVec3::splat(-size / 2), size);
    marcher.surface
}

fn corner(bits: usize) -> IVec3 {
    ivec3(bits as i32 & 1, bits as i32 >> 1 & 1, bits as i32 >> 2)
}

impl Marcher<'_> {
    fn descend(&mut self, origin: IVec3, size: i32) {
        let centre = (origin.as_vec3() + size as f32 / 2.0) * self.cell;
        // Half a diagonal would do for an exact distance; blends and tapers need the margin.
        if (self.field)(centre).abs() > 1.3 * size as f32 * self.cell {
            return;
        }
        if size == 1 {
            return self.march(origin);
        }
        for bits in 0..8 {
            self.descend(origin + corner(bits) * (size / 2), size / 2);
        }
    }

    fn march(&mut self, origin: IVec3) {
        let corners: [_; 8] = std::array::from_fn(|bits| {
            let point = origin + corner(bits);
            (point, (self.field)(point.as_vec3() * self.cell))
        });
        for tetrahedron in TETRAHEDRA {
            for rotation in ROTATIONS {
                let [a, b, c, d] = rotation.map(|i| corners[tetrahedron[i]]);
                match [a, b, c, d].map(|(_, distance)| distance < 0.0) {
                    [true, false, false, false] => self.triangle([(a, b), (a, c), (a, d)]),
                    [false, true, true, true] => self.triangle([(b, a), (d, a), (c, a)]),
                    [true, true, false, false] => {
                        self.triangle([(a, c), (a, d), (b, d)]);
                        self.triangle([(a, c), (b, d), (b, c)]);
                    }
                    _ => continue,
                }
                break;
            }
        }
    }

    /// Each edge runs from a corner inside to a corner outside.
    fn triangle(&mut self, edges: [((IVec3, f32), (IVec3, f32)); 3]) {
        let triangle = edges.map(|((inside, depth), (outside, height))| {
            *self.edge_vertices.entry((inside, outside)).or_insert_with(|| {
                let t = (depth / (depth - height)).clamp(0.05, 0.95);
                self.surface.positions.push(inside.as_vec3().lerp(outside.as_vec3(), t) * self.cell);
                self.surface.positions.len() - 1
            })
        });
        self.surface.triangles.push(triangle);
    }
}
