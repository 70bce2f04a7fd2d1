//! A head's triangles without its hair and hats, in a space where X is to its left, Y is up and Z is ahead.

use crate::animation::{Pose, ResolvedShape, VertexProbe};
use crate::asset::humanoid::{BodyPart, Humanoid, Role, Side};
use crate::asset::mesh::{JaggedArray, Ray};
use crate::asset::model::Part;
use crate::base::names::{has_any_word, words};
use crate::{Mesh, Model};
use glam::{Affine3A, Vec3};

/// A part or a material with one of these words in its name is no part of the face.
const COVERING: &str = "hair wig ponytail pigtail pigtails braid braids bun fringe bangs hat cap helmet helm hood crown \
    headwear glasses sunglasses goggles mask beard moustache mustache brow brows eyebrow eyebrows lash lashes eyelash \
    eyelashes eyeline earring earrings horn horns";
const EYE: &str = "eye eyes eyeball eyeballs iris pupil pupils cornea sclera";

#[derive(Clone, Copy)]
pub(super) struct HeadTriangle {
    pub corners: [Vec3; 3],
    /// Whether an eye's joint carries it, or its part or its material is named as an eye.
    pub is_eye: bool,
    is_covering: bool,
    part: usize,
    mesh: usize,
    vertices: [usize; 3],
    material: usize,
}

/// A point on the head is a triangle with barycentric coordinates.
#[derive(Clone, Copy)]
pub(super) struct HeadPoint {
    triangle: HeadTriangle,
    barycentric: Vec3,
}

/// This follows a point of the surface through shapes and poses.
pub(super) struct SurfaceProbe {
    corners: [VertexProbe; 3],
    barycentric: Vec3,
    pub material: usize,
}

pub(super) struct HeadSurface<'a> {
    /// There is at least one.
    pub triangles: Vec<HeadTriangle>,
    /// The eyes' joints, if it has both.
    pub eye_joints: Option<[Vec3; 2]>,
    /// Each vertex that a blink moves has its place, and how far it moves.
    pub eyelids: Vec<(Vec3, f32)>,
    model: &'a Model,
    parts: Vec<Part<'a>>,
}

impl<'a> HeadSurface<'a> {
    /// Returns `None` if nothing hangs from the head's joint.
    pub fn new(model: &'a Model, body: &Humanoid) -> Option<Self> {
        let (head, pose) = (body.node(Role::Head), Pose::at_rest(model, &ResolvedShape::default()));
        let reference_from_head =
            Affine3A::from_rotation_translation(body.frames[&Role::Head], body.place(head));
        let head_from_model = reference_from_head.inverse()
            * body.model_from_reference[head]
            * pose.model_from_node[head].inverse();
        let eye_nodes =
            body.get(Role::Eye(Side::Left)).zip(body.get(Role::Eye(Side::Right))).map(<[usize; 2]>::from);
        let is_eye_node =
            body.hierarchy.at_or_below(|node| eye_nodes.is_some_and(|eyes| eyes.contains(&node)));
        let (body_parts, parts) = (body.body_parts(), Vec::from_iter(model.parts()));
        let material_words: Vec<_> =
            model.materials().iter().map(|material| words(material.name())).collect();
        let (mut triangles, mut eyelids) = (Vec::new(), Vec::new());
        for (part_index, part) in parts.iter().enumerate() {
            let (palette, part_words) = (pose.palette(model, part), words(&model.nodes()[part.node].name));
            let is_worn = model.file().worn.iter().any(|(_, nodes)| nodes.contains(&part.node));
            let is_shown = |(_, mesh): &(usize, &Mesh)| !part.group.is_collapsed(mesh, |_| false);
            for (mesh_index, mesh) in part.group.meshes.iter().enumerate().filter(is_shown) {
                let positions = pose.positions(model, part, &palette, mesh);
                let place = |vertex: usize| head_from_model.transform_point3(positions[vertex]);
                let node_of = |vertex: usize| part.heaviest_node(mesh, vertex).unwrap_or(part.node);
                let is_on_head = |&vertex: &usize| body_parts[node_of(vertex)] == BodyPart::Head;
                for (face, _) in mesh
                    .faces
                    .iter()
                    .enumerate()
                    .filter(|(_, own)| own.iter().any(|&one| is_on_head(&(one as usize))))
                {
                    let material = mesh.face_materials[face] as usize;
                    let is_named = |list: &str| {
                        has_any_word(&part_words, list) || has_any_word(&material_words[material], list)
                    };
                    let mut cut = JaggedArray::default();
                    mesh.push_corners(face, 3, &mut cut);
                    for corners in cut.iter().filter_map(|own| <[u32; 3]>::try_from(own).ok()) {
                        let vertices = corners.map(|corner| mesh.faces.items[corner as usize] as usize);
                        triangles.extend(vertices.iter().all(is_on_head).then(|| HeadTriangle {
                            corners: vertices.map(place),
                            is_eye: is_named(EYE)
                                || vertices.iter().all(|&vertex| is_eye_node[node_of(vertex)]),
                            is_covering: is_worn || is_named(COVERING),
                            part: part_index,
                            mesh: mesh_index,
                            vertices,
                            material,
                        }));
                    }
                }
                let targets = part.group.target_names.iter().zip(mesh.blend_shapes.iter());
                let blinks = targets
                    .filter(|(name, _)| name.to_lowercase().contains("blink"))
                    .flat_map(|(_, deltas)| deltas);
                eyelids.extend(blinks.map(|delta| (place(delta.index as usize), delta.position.length())));
            }
        }
        triangles.retain(|triangle| triangle.corners.iter().all(|corner| corner.is_finite()));
        // A knight's helmet may be all the head that he has.
        if triangles.iter().any(|triangle| !triangle.is_covering && !triangle.is_eye) {
            triangles.retain(|triangle| !triangle.is_covering);
        }
        let joint =
            |node: usize| head_from_model.transform_point3(pose.model_from_node[node].translation.into());
        let eye_joints = eye_nodes.map(|nodes| nodes.map(joint));
        (!triangles.is_empty()).then_some(Self { triangles, eye_joints, eyelids, model, parts })
    }

    /// Returns where a ray first meets the head.
    pub fn cast(&self, ray: Ray) -> Option<HeadPoint> {
        let hits = self
            .triangles
            .iter()
            .filter_map(|triangle| Some((ray.intersect_triangle(triangle.corners)?, triangle)));
        let ((_, barycentric), &triangle) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
        Some(HeadPoint { triangle, barycentric })
    }

    pub fn nearest_vertex(&self, place: Vec3) -> HeadPoint {
        let corners = self
            .triangles
            .iter()
            .flat_map(|&triangle| Vec3::AXES.map(|barycentric| HeadPoint { triangle, barycentric }));
        let distance = |point: &HeadPoint| point.position().distance_squared(place);
        let first = HeadPoint { triangle: self.triangles[0], barycentric: Vec3::X };
        corners.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(first)
    }

    pub fn probe(&self, HeadPoint { triangle, barycentric }: HeadPoint) -> SurfaceProbe {
        let part = &self.parts[triangle.part];
        let corner =
            |vertex: usize| VertexProbe::new(self.model, part, &part.group.meshes[triangle.mesh], vertex);
        SurfaceProbe { corners: triangle.vertices.map(corner), barycentric, material: triangle.material }
    }
}

impl HeadPoint {
    pub fn position(&self) -> Vec3 {
        (0..3).map(|corner| self.barycentric[corner] * self.triangle.corners[corner]).sum()
    }
}

impl SurfaceProbe {
    pub fn posed(&self, shape: &ResolvedShape, pose: &Pose) -> Vec3 {
        (0..3)
            .map(|corner| {
                self.barycentric[corner] * self.corners[corner].posed(shape, &pose.model_from_bound)
            })
            .sum()
    }
}
