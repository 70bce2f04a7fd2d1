//! Normal deltas for blend shapes that move vertices but say nothing of their normals.

use super::{Delta, Lists, Mesh, Remap, bits};
use glam::{Quat, Vec3};
use rustc_hash::FxHashSet;

/// Turns each normal as the faces around it turn. The meshes are triangulated, have their attributes by
/// vertex, and count as one surface, so that neither a UV seam nor a material's border shows as a crease.
pub(crate) fn add_missing_normal_deltas(meshes: &mut [Mesh]) {
    let lacks_normals = |mesh: &Mesh, shape: usize| {
        let deltas = mesh.blend_shapes.get(shape);
        mesh.normals.is_some() && !deltas.is_empty() && deltas.iter().all(|delta| delta.normal == Vec3::ZERO)
    };
    let shape_count = meshes.first().map_or(0, |mesh| mesh.blend_shapes.len());
    let wanted: Vec<bool> =
        (0..shape_count).map(|s| meshes.iter().any(|mesh| lacks_normals(mesh, s))).collect();
    if !wanted.contains(&true) {
        return;
    }
    let mut surface = Surface::join(meshes);
    let mut completed = vec![Lists::default(); meshes.len()];
    for (shape, wanted) in wanted.into_iter().enumerate() {
        let turns = if wanted { surface.turns(meshes, shape) } else { Vec::new() };
        for ((mesh, &first), lists) in meshes.iter().zip(&surface.first_vertices).zip(&mut completed) {
            let mut deltas = mesh.blend_shapes.get(shape).to_vec();
            if mesh.normals.is_some() && deltas.iter().all(|delta| delta.normal == Vec3::ZERO) {
                let own = first..first + mesh.positions.len() as u32;
                let own_turns = turns.iter().filter(|turn| own.contains(&turn.index));
                deltas.extend(own_turns.map(|turn| Delta { index: turn.index - first, ..*turn }));
                merge_by_vertex(&mut deltas);
            }
            lists.push(deltas);
        }
    }
    for (mesh, lists) in meshes.iter_mut().zip(completed) {
        mesh.blend_shapes = lists;
    }
}

fn merge_by_vertex(deltas: &mut Vec<Delta>) {
    deltas.sort_by_key(|delta| delta.index);
    deltas.dedup_by(|turn, kept| {
        let same = turn.index == kept.index;
        if same {
            kept.normal = turn.normal;
        }
        same
    });
}

struct Surface {
    first_vertices: Vec<u32>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// A smooth point is all the vertices that share a position and a normal.
    point_of: Vec<u32>,
    vertices_at: Lists<u32>,
    triangles_at: Lists<u32>,
    /// All zero between calls.
    offsets: Vec<Vec3>,
}

impl Surface {
    fn join(meshes: &[Mesh]) -> Self {
        let mut first_vertices = Vec::new();
        let mut positions = Vec::new();
        let mut normals = Vec::new();
        let mut triangles: Vec<[u32; 3]> = Vec::new();
        for mesh in meshes {
            let first = positions.len() as u32;
            first_vertices.push(first);
            positions.extend(&mesh.positions);
            normals.extend(mesh.normals.iter().flat_map(|normals| normals.values()));
            normals.resize(positions.len(), Vec3::ZERO);
            let own = mesh.faces.iter().filter_map(|face| <[u32; 3]>::try_from(face).ok());
            triangles.extend(own.map(|triangle| triangle.map(|vertex| first + vertex)));
        }
        // Exporters' normals on the two sides of a seam can differ in their last digits.
        let key = |(p, n): (&Vec3, &Vec3)| (bits(*p), bits((*n * 64.0).round()));
        let Remap { class_of: point_of, firsts } = Remap::of(positions.iter().zip(&normals).map(key));
        let point = |vertex: u32| point_of[vertex as usize] as usize;
        let corners = triangles.iter().zip(0..).flat_map(|(triangle, t)| triangle.map(|v| (point(v), t)));
        Self {
            vertices_at: Lists::grouped(firsts.len(), (0..positions.len() as u32).map(|v| (point(v), v))),
            triangles_at: Lists::grouped(firsts.len(), corners),
            offsets: vec![Vec3::ZERO; positions.len()],
            first_vertices,
            positions,
            normals,
            triangles,
            point_of,
        }
    }

    /// The normal deltas of one shape, by joined vertex.
    fn turns(&mut self, meshes: &[Mesh], shape: usize) -> Vec<Delta> {
        let mut moved = Vec::new();
        for (mesh, first) in meshes.iter().zip(&self.first_vertices) {
            for delta in mesh.blend_shapes.get(shape) {
                moved.push((first + delta.index) as usize);
                self.offsets[(first + delta.index) as usize] = delta.position;
            }
        }
        let moved_points: FxHashSet<u32> = moved.iter().map(|&vertex| self.point_of[vertex]).collect();
        let around = moved_points.iter().flat_map(|&point| self.triangles_at.get(point as usize));
        let neighbours = around.flat_map(|&triangle| self.triangles[triangle as usize]);
        let points: FxHashSet<u32> = neighbours.map(|vertex| self.point_of[vertex as usize]).collect();

        let mut turns = Vec::new();
        for point in points.into_iter().map(|point| point as usize) {
            let (Some(before), Some(after)) = (self.facing(point, 0.0), self.facing(point, 1.0)) else {
                continue;
            };
            let turn = Quat::from_rotation_arc(before, after);
            for &index in self.vertices_at.get(point) {
                let normal = turn * self.normals[index as usize] - self.normals[index as usize];
                if normal.length_squared() > 1e-6 {
                    turns.push(Delta { index, normal, ..Delta::default() });
                }
            }
        }
        moved.into_iter().for_each(|vertex| self.offsets[vertex] = Vec3::ZERO);
        turns
    }

    fn facing(&self, point: usize, weight: f32) -> Option<Vec3> {
        let area = |&triangle: &u32| {
            let place =
                |vertex: u32| self.positions[vertex as usize] + weight * self.offsets[vertex as usize];
            let [a, b, c] = self.triangles[triangle as usize].map(place);
            (b - a).cross(c - a)
        };
        self.triangles_at.get(point).iter().map(area).sum::<Vec3>().try_normalize()
    }
}
