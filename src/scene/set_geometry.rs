//! Gathers the set's triangles for navigation. It leaves out skies, and marks water and what each group avoids.

use super::direction::AvoidList;
use super::ground_geometry::Rect;
use super::navigation::{CollisionMesh, Triangle, WATER};
use crate::asset::mesh::{BoundingBox, triangulate};
use crate::base::disjoint_sets::DisjointSets;
use crate::base::limits;
use crate::base::names::{folded, glob, has_any_word, words};
use crate::{Crowd, Model, Result};
use glam::{Affine3A, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

const WATER_WORDS: &str = "water sea ocean river lake pond canal";
/// These words say nothing of what a part or a material is.
const PLAIN_WORDS: &str = "m mi sm mat material mesh plane surface";
/// In body heights: a dome or a sphere around everything is a sky from the first height, and a cube from the second.
const MIN_SKY_HEIGHTS: [f32; 2] = [8.0, 40.0];

/// Collects the triangles of the pieces that lie over or under one of the rectangles, or of all pieces. Each list of
/// places to avoid has the zone with its index.
pub(super) fn collision_mesh(
    set: &[Crowd],
    wanted: Option<&[Rect]>,
    avoid_lists: &[&AvoidList],
    body_height: f32,
) -> Result<CollisionMesh> {
    let mut models = Vec::new();
    for crowd in set {
        let Some(first) = crowd.slots().next() else { continue };
        let mut own = triangles(crowd, first, avoid_lists);
        let extent = BoundingBox::of(own.iter().flat_map(|triangle| triangle.corners));
        let placed = |placement: &Affine3A| {
            BoundingBox::of(extent.corners().map(|corner| placement.transform_point3(corner)))
        };
        let is_near = |placement: &Affine3A| {
            let BoundingBox { min, max } = placed(placement);
            wanted.is_none_or(|all| {
                all.iter().any(|rect| rect.overlaps(Rect { low: min.xz(), high: max.xz() }))
            })
        };
        let near: Vec<Affine3A> = crowd.slots().map(|piece| crowd.placement(piece)).filter(is_near).collect();
        let scale = near.iter().map(|placement| placement.matrix3.y_axis.length()).fold(0.0, f32::max);
        if scale * extent.size().y > MIN_SKY_HEIGHTS[0] * body_height {
            remove_skies(&mut own, body_height / scale, set.len() > 1);
        }
        models.push((own, near));
    }
    let count: u64 = models.iter().map(|(own, near)| own.len() as u64 * near.len() as u64).sum();
    limits::WALKED_TRIANGLES.check(count)?;
    let mut all = Vec::with_capacity(count as usize);
    for (own, near) in &models {
        for placement in near {
            let place = |corner: Vec3| placement.transform_point3(corner);
            all.extend(
                own.iter().map(|triangle| Triangle { corners: triangle.corners.map(place), ..*triangle }),
            );
        }
    }
    Ok(CollisionMesh::new(all))
}

/// Returns the names that a pattern may match for a node: its own, its mesh's and its ancestors'.
fn names_of(model: &Model, node: usize) -> impl Iterator<Item = &str> {
    model.hierarchy().self_and_ancestors(node).map(|own| model.nodes()[own].name.as_str())
}

/// Returns every name in the set that a pattern may match.
pub(super) fn set_names(set: &[Crowd]) -> Vec<String> {
    let of_model = |model: &Model| {
        let names = model
            .nodes()
            .iter()
            .map(|node| &node.name)
            .chain(model.materials().iter().map(|material| &material.name));
        Vec::from_iter(names.cloned())
    };
    set.iter().flat_map(|crowd| of_model(crowd.model())).collect()
}

pub(super) fn matches(pattern: &str) -> impl Fn(&str) -> bool + use<> {
    let test = glob(&folded(pattern));
    move |name| test(&folded(name))
}

/// A river bank and a water tower are not water, so a name must say nothing else.
fn is_water(name: &str) -> bool {
    let mut own = words(name);
    own.retain(|word| {
        !word.starts_with(|letter: char| letter.is_numeric())
            && !has_any_word(std::slice::from_ref(word), PLAIN_WORDS)
    });
    !own.is_empty() && own.chunks(1).all(|word| has_any_word(word, WATER_WORDS))
}

/// Returns a piece's triangles in model space, wound as they are drawn.
fn triangles(crowd: &Crowd, piece: u32, avoid_lists: &[&AvoidList]) -> Vec<Triangle> {
    let (model, pose) = (crowd.model(), crowd.pose(piece, 0.0));
    let patterns: Vec<_> = (0..)
        .zip(avoid_lists)
        .flat_map(|(zone, list)| list.patterns().map(move |own| (1u64 << zone, matches(own))))
        .collect();
    let zones_of = |name: &str| patterns.iter().filter(|own| own.1(name)).fold(0, |zones, own| zones | own.0);
    let of_material = |name: &String| {
        zones_of(name)
            | if is_water(name) || words(name).last().is_some_and(|last| last == "water") { WATER } else { 0 }
    };
    let materials: Vec<u64> = model.materials().iter().map(|material| of_material(&material.name)).collect();
    let mut all = Vec::new();
    for part in model.parts_in(&crowd.character(piece).look.outfit) {
        let palette = pose.palette(model, &part);
        let own = if is_water(&model.nodes()[part.node].name) { WATER } else { 0 };
        let zones = names_of(model, part.node).fold(own, |zones, name| zones | zones_of(name));
        for mesh in part.group.meshes.iter().filter(|mesh| !mesh.positions.is_empty()) {
            let positions = pose.positions(model, &part, &palette, mesh);
            let is_mirrored = palette.model_from_vertex(&part, mesh, 0).matrix3.determinant() < 0.0;
            for (face, &material) in mesh.faces().zip(&mesh.face_materials) {
                let polygon: Vec<Vec3> = face.iter().map(|&vertex| positions[vertex as usize]).collect();
                let zones = zones | materials.get(material as usize).copied().unwrap_or(0);
                for [a, b, c] in if polygon.len() == 3 { vec![[0, 1, 2]] } else { triangulate(&polygon) } {
                    all.push(Triangle {
                        corners: if is_mirrored { [a, c, b] } else { [a, b, c] }
                            .map(|corner| polygon[corner]),
                        zones,
                    });
                }
            }
        }
    }
    all
}

/// Takes out each connected shell that is a sky: a large sphere, dome or cube, with other things in its middle.
fn remove_skies(triangles: &mut Vec<Triangle>, body_height: f32, has_other_pieces: bool) {
    // Triangles that share a corner are in one shell.
    let (mut sets, mut owners) = (DisjointSets::new(triangles.len()), FxHashMap::default());
    for (index, triangle) in (0..).zip(&*triangles) {
        for corner in triangle.corners {
            let owner = *owners.entry((corner * (200.0 / body_height)).round().as_ivec3()).or_insert(index);
            sets.join(index, owner);
        }
    }
    let mut shells: Vec<(u32, u32)> =
        (0..triangles.len() as u32).map(|index| (sets.root(index), index)).collect();
    shells.sort_unstable();
    let is_sky = |shell: &&[(u32, u32)]| {
        let corners = || shell.iter().flat_map(|own| triangles[own.1 as usize].corners);
        let extent = BoundingBox::of(corners());
        let size = extent.size();
        let is_dome = size.y < 0.75 * size.x;
        let center =
            if is_dome { extent.center().with_y(extent.max.y - size.x / 2.0) } else { extent.center() };
        let radius = corners().map(|corner| corner.distance(center)).fold(0.0, f32::max);
        let is_inside = |(index, own): (usize, &Triangle)| {
            let middle = own.corners.iter().sum::<Vec3>() / 3.0;
            middle.distance(center) < 0.45 * size.x
                && shell.binary_search(&(shell[0].0, index as u32)).is_err()
        };
        size.y > MIN_SKY_HEIGHTS[usize::from(shell.len() <= 24)] * body_height
            && (0.35..1.2).contains(&(size.y / size.x))
            && (0.85..1.2).contains(&(size.z / size.x))
            && corners().all(|corner| corner.distance(center) > 0.9 * radius)
            // A tower's caps are nearer to its middle than its rims are, and a building stands on its base.
            && (shell.len() <= 24 || shell.iter().all(|own| (triangles[own.1 as usize].corners.iter().sum::<Vec3>() / 3.0).distance(center) > 0.85 * radius))
            && (is_dome && shell.len() > 24 || extent.min.y < -0.2 * size.y || !has_other_pieces)
            && (has_other_pieces || triangles.iter().enumerate().any(is_inside))
    };
    let mut is_kept = vec![true; triangles.len()];
    shells
        .chunk_by(|a, b| a.0 == b.0)
        .filter(is_sky)
        .flatten()
        .for_each(|own| is_kept[own.1 as usize] = false);
    let mut is_kept = is_kept.into_iter();
    triangles.retain(|_| is_kept.next() == Some(true));
}
