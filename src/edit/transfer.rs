//! Giving garments and props the body's targets, from the nearest point of the body.

use super::targets::{RestSurface, Target, add_targets};
use crate::mesh::Extent;
use crate::model::{Contents, Driver, Part};
use crate::rig::{Property, Track};
use crate::{Model, Result};
use glam::Vec3;
use rstar::{AABB, PointDistance, RTree, RTreeObject};
use std::sync::Arc;

/// A rigid part whose mean distance from the body is under this share of the body's size is worn, and
/// stretches. Any other is carried, and moves whole with the place that holds it.
const WORN: f32 = 0.035;

pub(super) fn transferred(model: &Model) -> Result<Model> {
    let at_rest = model.at_rest();
    let parts: Vec<Part> = model.parts().filter(|part| model.nodes()[part.node].copies.is_empty()).collect();
    let deltas =
        |part: &&Part| part.group.meshes.iter().map(|mesh| mesh.blend_shapes.items.len()).sum::<usize>();
    let Some(body) = parts.iter().rev().max_by_key(deltas) else { return Ok(model.clone()) };
    let skin = RestSurface::new(body, at_rest);
    let facets = skin
        .triangles
        .iter()
        .map(|&points| Facet { points, corners: points.map(|point| skin.points[point]) });
    let tree = RTree::bulk_load(
        facets.filter(|facet| facet.corners.iter().all(|&corner| is_measurable(corner))).collect(),
    );
    let size = Extent::of(skin.points.iter().copied()).size().max_element();

    let mut contents = model.to_contents();
    contents.adaptations.transfer = true;
    for part in parts.iter().filter(|part| part.node != body.node) {
        let names = &body.group.target_names;
        let lacking: Vec<usize> =
            (0..names.len()).filter(|&target| !part.group.target_names.contains(&names[target])).collect();
        if lacking.is_empty() {
            continue;
        }
        let surface = RestSurface::new(part, at_rest);
        let anchor = |&point: &Vec3| {
            tree.nearest_neighbor(Some(point).filter(|&point| is_measurable(point))?.to_array())
                .map(|facet| facet.nearest(point))
        };
        let Some(mut anchors) = surface.points.iter().map(anchor).collect::<Option<Vec<Anchor>>>() else {
            continue;
        };
        let is_worn =
            anchors.iter().map(|anchor| anchor.distance).sum::<f32>() < WORN * size * anchors.len() as f32;
        let grip = anchors.iter().copied().min_by(|a, b| a.distance.total_cmp(&b.distance));
        if let Some(grip) = grip
            && !is_worn
            && part.bones.len() == 1
        {
            anchors.fill(grip);
        }
        let made = lacking.into_iter().filter_map(|source| {
            let moves = moves_of(body, &skin, source);
            let followed = anchors.iter().map(|anchor| {
                (0..3).map(|corner| anchor.shares[corner] * moves[anchor.points[corner]]).sum()
            });
            let target = surface.target(names[source].clone(), &followed.collect::<Vec<Vec3>>())?;
            Some((
                source,
                Target { default_weight: model.nodes()[body.node].default_weights[source], ..target },
            ))
        });
        let (sources, targets): (Vec<usize>, _) = made.unzip();
        add_targets(&mut contents, part.node, targets)?;
        follow(&mut contents, body, part, &sources);
    }
    Model::rebuilt(contents)
}

/// Squared distances to it do not overflow.
fn is_measurable(point: Vec3) -> bool {
    point.is_finite() && point.abs().max_element() < 1e8
}

/// What a target does to each of the body's points, in the model's space.
fn moves_of(body: &Part, skin: &RestSurface, target: usize) -> Vec<Vec3> {
    let mut moves = vec![Vec3::ZERO; skin.points.len()];
    for (mesh, first) in body.group.meshes.iter().zip(&skin.starts) {
        for (point, delta) in
            mesh.blend_shapes.get(target).iter().map(|delta| (first + delta.index as usize, delta))
        {
            moves[point] = skin.model_from_vertex[point].transform_vector3(delta.position);
        }
    }
    moves
}

/// Has whatever drives the body's targets, slider or clip, drive their copies at the end of the part's.
fn follow(contents: &mut Contents, body: &Part, part: &Part, sources: &[usize]) {
    let (Some(group), false) = (contents.nodes[part.node].mesh, sources.is_empty()) else { return };
    let own = part.group.target_names.len();
    let copy = |driver: &Driver| {
        Some(Driver {
            target: own + sources.iter().position(|&source| source == driver.target)?,
            ..driver.clone()
        })
    };
    Arc::make_mut(&mut contents.meshes[group]).drivers.extend(body.group.drivers.iter().filter_map(copy));
    for clip in &mut contents.clips {
        let find = |node| {
            clip.tracks.iter().position(|track| (track.node, track.property) == (node, Property::Weights))
        };
        let (Some(leader), own_track) = (find(body.node), find(part.node)) else { continue };
        let mut track = Track { node: part.node, ..clip.tracks[leader].clone() };
        let defaults = &contents.nodes[part.node].default_weights[..own];
        track.rewrite(|row, is_value| {
            defaults
                .iter()
                .map(|default| default * f32::from(is_value))
                .chain(sources.iter().map(|&source| row[source]))
                .collect()
        });
        match own_track {
            None => clip.tracks.push(track),
            Some(index) => {
                let kept = &clip.tracks[index];
                let mut times = [&kept.times[..], &track.times].concat();
                times.sort_by(f32::total_cmp);
                times.dedup();
                let row = |time: f32| (0..own + sources.len()).map(move |column| (column, time));
                let values = times
                    .iter()
                    .copied()
                    .flat_map(row)
                    .map(|(column, time)| if column < own { kept } else { &track }.sample(time, column));
                clip.tracks[index] = Track {
                    values: values.collect(),
                    times,
                    interpolation: crate::rig::Interpolation::Linear,
                    ..track
                };
            }
        }
    }
}

struct Facet {
    points: [usize; 3],
    corners: [Vec3; 3],
}

/// A place on the body, as shares of three of its points.
#[derive(Clone, Copy)]
struct Anchor {
    points: [usize; 3],
    shares: Vec3,
    distance: f32,
}

impl Facet {
    fn nearest(&self, point: Vec3) -> Anchor {
        let corner = |index: usize| self.corners[index % 3];
        let normal = (corner(1) - corner(0)).cross(corner(2) - corner(0));
        let areas = Vec3::from(
            [0, 1, 2].map(|index| (corner(index + 1) - point).cross(corner(index + 2) - point).dot(normal)),
        );
        let inside = Some(areas / areas.element_sum())
            .filter(|shares| shares.cmpge(Vec3::ZERO).all() && shares.is_finite());
        let on_edge = |index: usize| {
            let edge = corner(index + 1) - corner(index);
            let along = ((point - corner(index)).dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE))
                .clamp(0.0, 1.0);
            Vec3::AXES[index].lerp(Vec3::AXES[(index + 1) % 3], along)
        };
        let anchor = |shares: Vec3| Anchor {
            points: self.points,
            shares,
            distance: point.distance((0..3).map(|index| shares[index] * corner(index)).sum()),
        };
        let nearer = |a: Anchor, b: Anchor| if b.distance < a.distance { b } else { a };
        inside.map_or_else(
            || [1, 2].map(on_edge).map(anchor).into_iter().fold(anchor(on_edge(0)), nearer),
            anchor,
        )
    }
}

impl RTreeObject for Facet {
    type Envelope = AABB<[f32; 3]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_points(&self.corners.map(<[f32; 3]>::from))
    }
}

impl PointDistance for Facet {
    fn distance_2(&self, point: &[f32; 3]) -> f32 {
        self.nearest((*point).into()).distance.powi(2)
    }
}
