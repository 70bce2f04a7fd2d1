//! The little of a shape that shows in a few pixels: how tall it is, and how stout.

use super::survey::{Palette, Spot};
use crate::Model;
use crate::prepare::geometry::Geometry;
use crate::rig::Bone;
use crate::shape::ResolvedShape;
use glam::{Affine3A, Vec3};

/// How a stand-in differs from the unshaped one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Build {
    /// It is scaled by these about the model's origin, upward and sideways.
    pub height: f32,
    pub breadth: f32,
    /// Then it is raised by this.
    pub lift: f32,
    /// Each blob is widened by this.
    pub girth: f32,
}

/// A point that is followed through a shape, by its heaviest bone.
struct Probe {
    bone: Bone,
    position: Vec3,
    /// For each channel that moves it.
    deltas: Vec<(u32, Vec3)>,
}

pub(super) struct Builder {
    sole: Probe,
    crown: Probe,
    /// The node that carries most of what shows.
    trunk: usize,
    /// For each channel, the share of its volume that a weight of 1 adds.
    swellings: Vec<f32>,
    default_weights: Vec<f32>,
}

impl Builder {
    /// `blobs` has the spots of each of one tier's.
    pub fn new(model: &Model, geometry: &Geometry, blobs: &[Vec<Spot>]) -> Option<Self> {
        let bone_of = |spot: &Spot| {
            Some(geometry.bones[geometry.influences.get(spot.deformation as usize).first()?.joint as usize])
        };
        let deltas_of = |spot: &Spot| geometry.deltas.get(spot.deformation as usize);
        let probe = |spot: &Spot| {
            let deltas = deltas_of(spot).iter().map(|delta| (delta.index, delta.position)).collect();
            Some(Probe { bone: bone_of(spot)?, position: spot.position, deltas })
        };
        let at_rest = Palette::new(model, geometry, None, 0.0);
        let place =
            |spot: &Spot, offset: Vec3| at_rest.place(geometry, spot.deformation, spot.position + offset);
        let by_height = |a: &&Spot, b: &&Spot| place(a, Vec3::ZERO).y.total_cmp(&place(b, Vec3::ZERO).y);

        // A limb's volume is half its radius times its surface.
        let default_weights = model.default_weights();
        let mut swellings = vec![0.0; default_weights.len()];
        let mut volume = 0.0;
        let mut carried = vec![0; model.nodes().len()];
        for spots in blobs {
            let middle = spots.iter().map(|spot| place(spot, Vec3::ZERO)).sum::<Vec3>() / spots.len() as f32;
            for spot in spots {
                let here = place(spot, Vec3::ZERO);
                let normal = (place(spot, spot.normal) - here).normalize_or_zero();
                volume += normal.dot(here - middle).abs() / 2.0;
                for delta in deltas_of(spot) {
                    swellings[delta.index as usize] += normal.dot(place(spot, delta.position) - here);
                }
                carried[bone_of(spot)?.node] += 1;
            }
        }
        Some(Self {
            sole: probe(blobs.iter().flatten().min_by(by_height)?)?,
            crown: probe(blobs.iter().flatten().max_by(by_height)?)?,
            trunk: (0..carried.len()).max_by_key(|&node| carried[node])?,
            swellings: swellings.into_iter().map(|swelling| swelling / volume).collect(),
            default_weights,
        })
    }

    pub fn build(&self, model: &Model, shape: &ResolvedShape) -> Build {
        let weight = |channel: u32| shape.weight(channel).unwrap_or(self.default_weights[channel as usize]);
        let shaped = |node: usize| {
            if shape.nodes.is_empty() && shape.shifts.is_empty() {
                return model.at_rest()[node];
            }
            let chain = std::iter::successors(Some(node), |&node| model.hierarchy().parents[node]);
            chain.fold(Affine3A::IDENTITY, |below, node| {
                let rest = &model.nodes()[node].rest;
                shape.effect(node).applied(rest, rest).affine() * below
            })
        };
        // As it is, with the sliders alone, and with all of the shape.
        let heights = |probe: &Probe| {
            let morphed = probe.position
                + probe.deltas.iter().map(|&(channel, delta)| weight(channel) * delta).sum::<Vec3>();
            let [plain, morphed] =
                [probe.position, morphed].map(|point| probe.bone.node_from_mesh.transform_point3(point));
            let node = probe.bone.node;
            let whole = shaped(node).transform_point3(morphed - shape.effect(node).shift.pivot);
            Vec3::new(
                model.at_rest()[node].transform_point3(plain).y,
                model.at_rest()[node].transform_point3(morphed).y,
                whole.y,
            )
        };
        let soles = heights(&self.sole);
        let spans = heights(&self.crown) - soles;
        let usual: f32 = self
            .default_weights
            .iter()
            .zip(&self.swellings)
            .map(|(weight, swelling)| weight * swelling)
            .sum();
        let added = |&(channel, weight): &(u32, f32)| {
            (weight - self.default_weights[channel as usize]) * self.swellings[channel as usize]
        };
        let volume = 1.0 + usual + shape.weights.iter().map(added).sum::<f32>();
        let ratio = |ratio: f32| if ratio.is_finite() { ratio.clamp(0.01, 100.0) } else { 1.0 };
        let height = ratio(spans.z / spans.x);
        Build {
            height,
            breadth: ratio(shaped(self.trunk).x_axis.length() / model.at_rest()[self.trunk].x_axis.length()),
            lift: soles.z - height * soles.x,
            girth: ratio(volume / ratio(spans.y / spans.x)).sqrt(),
        }
    }
}
