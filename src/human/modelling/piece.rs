//! A polygon mesh whose points are anchored to the cage, and the ways to cut and extend one.

use crate::asset::mesh::{JaggedArray, Remap};
use crate::formats::ObjFace;
use crate::formats::makehuman::{Anchor, vertex_normals};
use glam::{Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub position: Vec3,
    /// Where on the body it was made from, before any offset. Cuts, paint and covering go by this.
    pub site: Vec3,
    pub anchor: Anchor,
    /// A shading normal, to use in place of the faces' own.
    pub normal: Option<Vec3>,
    pub color: Vec3,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Face {
    pub corners: Vec<u32>,
    /// One for each corner, or none until the piece is unwrapped.
    pub uvs: Vec<Vec2>,
    /// Tells the panels of one piece apart, such as a shirt's collar from its body.
    pub panel: u8,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Piece {
    pub points: Vec<Point>,
    pub faces: Vec<Face>,
}

impl Point {
    pub fn new(position: Vec3, anchor: Anchor) -> Self {
        Self { position, site: position, anchor, normal: None, color: Vec3::ONE }
    }

    pub fn on_vertex(cage: &[Vec3], vertex: u32) -> Self {
        Self::new(cage[vertex as usize], Anchor(vec![(vertex, 1.0)]))
    }

    /// A point elsewhere that follows the body as this one does.
    pub fn moved_to(&self, position: Vec3) -> Self {
        Self { position, ..self.clone() }
    }

    pub fn shaded(self, brightness: f32) -> Self {
        Self { color: self.color * brightness, ..self }
    }

    pub fn lerp(&self, other: &Self, fraction: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, fraction),
            site: self.site.lerp(other.site, fraction),
            anchor: Anchor::mix([(&self.anchor, 1.0 - fraction), (&other.anchor, fraction)]),
            normal: self.normal.zip(other.normal).map(|(a, b)| a.lerp(b, fraction).normalize_or(a)),
            color: self.color.lerp(other.color, fraction),
        }
    }
}

impl Face {
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.corners.iter().copied().zip(self.corners.iter().copied().cycle().skip(1))
    }

    /// A fan of triangles, as positions in its list of corners.
    pub fn fan(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        (2..self.corners.len()).map(|corner| [0, corner - 1, corner])
    }
}

impl Piece {
    /// Some of the cage's own faces.
    pub fn of_cage(cage: &[Vec3], faces: &[&ObjFace]) -> Self {
        let face = |face: &&ObjFace| Face { corners: face.vertices.clone(), uvs: face.uvs.clone(), panel: 0 };
        let points = (0..cage.len() as u32).map(|vertex| Point::on_vertex(cage, vertex)).collect();
        Self { points, faces: faces.iter().map(face).collect() }.compacted()
    }

    /// Joins rows of equal length by quads, with U along the rows and V across them. It faces the viewer if its rows run
    /// to the right and follow each other downward.
    pub fn grid(rows: Vec<Vec<Point>>, is_closed: bool) -> Self {
        let (height, width) = (rows.len(), rows.first().map_or(0, Vec::len));
        let across = if is_closed { width } else { width.saturating_sub(1) };
        let quad = |row: usize, column: usize| {
            let cells = [(row, column), (row + 1, column), (row + 1, column + 1), (row, column + 1)];
            Face {
                corners: cells.map(|(row, column)| (row * width + column % width) as u32).into(),
                uvs: cells
                    .map(|(row, column)| {
                        Vec2::new(column as f32 / across as f32, row as f32 / (height - 1) as f32)
                    })
                    .into(),
                panel: 0,
            }
        };
        let faces =
            (1..height).flat_map(|row| (0..across).map(move |column| quad(row - 1, column))).collect();
        Self { points: rows.into_iter().flatten().collect(), faces }
    }

    /// A closed tube around a path, which has each point with its radius.
    pub fn tube(path: &[(Point, f32)], sides: u32) -> Self {
        let mut across = Vec3::new(0.6, 0.48, 0.64);
        let ring = |(index, (point, radius)): (usize, &(Point, f32))| {
            let [before, after] =
                [index.saturating_sub(1), (index + 1).min(path.len() - 1)].map(|at| path[at].0.position);
            let along = (after - before).normalize_or(Vec3::Y);
            across = across.reject_from_normalized(along).normalize_or(Vec3::X);
            let corner = |side: u32| {
                let (sine, cosine) = (std::f32::consts::TAU * side as f32 / sides as f32).sin_cos();
                let outward = cosine * across + sine * across.cross(along);
                Point { normal: None, ..point.moved_to(point.position + radius * outward) }
            };
            (0..sides).map(corner).collect()
        };
        Self::grid(path.iter().enumerate().map(ring).collect(), true)
    }

    pub fn in_panel(mut self, panel: u8) -> Self {
        self.faces.iter_mut().for_each(|face| face.panel = panel);
        self
    }

    pub fn append(&mut self, other: Self) {
        let first = self.points.len() as u32;
        self.points.extend(other.points);
        let renumbered =
            |face: Face| Face { corners: face.corners.iter().map(|corner| first + corner).collect(), ..face };
        self.faces.extend(other.faces.into_iter().map(renumbered));
    }

    /// Turns all its faces over if most of them face against `outward`.
    pub fn facing(mut self, outward: impl Fn(&Point) -> Vec3) -> Self {
        let agreement: f32 =
            self.points.iter().zip(self.normals()).map(|(point, normal)| normal.dot(outward(point))).sum();
        for face in self.faces.iter_mut().filter(|_| agreement < 0.0) {
            face.corners.reverse();
            face.uvs.reverse();
        }
        self
    }

    pub fn positions(&self) -> Vec<Vec3> {
        self.points.iter().map(|point| point.position).collect()
    }

    pub fn polygons(&self) -> JaggedArray<u32> {
        self.faces.iter().map(|face| face.corners.iter().copied()).collect()
    }

    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        self.faces
            .iter()
            .flat_map(|face| face.fan().map(|corners| corners.map(|corner| face.corners[corner] as usize)))
    }

    pub fn normals(&self) -> Vec<Vec3> {
        vertex_normals(&self.positions(), &self.polygons())
    }

    /// For each point, those that share an edge with it.
    pub fn neighbors(&self) -> Vec<Vec<u32>> {
        let mut neighbors = vec![Vec::new(); self.points.len()];
        for (a, b) in self.faces.iter().flat_map(Face::edges).flat_map(|(a, b)| [(a, b), (b, a)]) {
            if !neighbors[a as usize].contains(&b) {
                neighbors[a as usize].push(b);
            }
        }
        neighbors
    }

    pub fn sites_of(&self, face: &Face) -> impl Iterator<Item = Vec3> + Clone {
        face.corners.iter().map(|&corner| self.points[corner as usize].site)
    }

    /// Keeps the faces whose every site is wanted.
    pub fn keeping(&self, is_wanted: impl Fn(Vec3) -> bool) -> Self {
        self.with_faces(|face| self.sites_of(face).all(&is_wanted))
    }

    pub fn with_faces(&self, is_wanted: impl Fn(&Face) -> bool) -> Self {
        let faces = self.faces.iter().filter(|face| is_wanted(face)).cloned().collect();
        Self { points: self.points.clone(), faces }.compacted()
    }

    /// Keeps the part whose sites have a positive depth, and cuts faces along the border. They lose their UVs.
    pub fn cut(&self, depth: impl Fn(Vec3) -> f32) -> Self {
        let mut points = self.points.clone();
        let is_inside: Vec<bool> = points.iter().map(|point| depth(point.site) > 0.0).collect();
        let mut crossings = FxHashMap::default();
        let mut crossing = |inner: u32, outer: u32| {
            *crossings.entry((inner, outer)).or_insert_with(|| {
                let [inner, outer] = [inner, outer].map(|point| &self.points[point as usize]);
                let bisect = |at: f32, step: i32| {
                    at + 0.5f32.powi(step).copysign(depth(inner.site.lerp(outer.site, at)))
                };
                // A crossing keeps away from both ends, so that no face is a sliver.
                points.push(inner.lerp(outer, (2..9).fold(0.5, bisect).clamp(0.03, 0.97)));
                points.len() as u32 - 1
            })
        };
        let mut faces = Vec::new();
        for face in &self.faces {
            let mut corners = Vec::new();
            for (a, b) in face.edges() {
                match (is_inside[a as usize], is_inside[b as usize]) {
                    (true, true) => corners.push(a),
                    (true, false) => corners.extend([a, crossing(a, b)]),
                    (false, true) => corners.push(crossing(b, a)),
                    (false, false) => {}
                }
            }
            faces.extend((corners.len() > 2).then_some(Face { corners, uvs: Vec::new(), panel: face.panel }));
        }
        Self { points, faces }.compacted()
    }

    /// Adds a row of faces along the open edges, to the points that `extruded` gives. It may leave a point out.
    pub fn extrude_border(&mut self, extruded: impl Fn(&Point) -> Option<Point>) {
        let edges: FxHashSet<(u32, u32)> = self.faces.iter().flat_map(Face::edges).collect();
        let mut copies = FxHashMap::default();
        let mut added = Vec::new();
        for face in &self.faces {
            for (a, b) in face.edges().filter(|&(a, b)| !edges.contains(&(b, a))) {
                let copies = [a, b].map(|point| {
                    *copies.entry(point).or_insert_with(|| {
                        self.points.push(extruded(&self.points[point as usize])?);
                        Some(self.points.len() as u32 - 1)
                    })
                });
                if let [Some(from_a), Some(from_b)] = copies {
                    added.push(Face {
                        corners: vec![b, a, from_a, from_b],
                        uvs: Vec::new(),
                        panel: face.panel,
                    });
                }
            }
        }
        self.faces.extend(added);
    }

    /// Drops the points that no face uses.
    fn compacted(mut self) -> Self {
        let corners: Vec<u32> = self.faces.iter().flat_map(|face| &face.corners).copied().collect();
        let Remap { class_of, firsts } = Remap::of(corners.iter());
        self.faces
            .iter_mut()
            .flat_map(|face| &mut face.corners)
            .zip(class_of)
            .for_each(|(corner, new)| *corner = new);
        self.points =
            firsts.iter().map(|&first| self.points[corners[first as usize] as usize].clone()).collect();
        self
    }
}
