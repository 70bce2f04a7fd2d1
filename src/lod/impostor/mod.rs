//! Impostors, which replace a character that is only a few pixels high with a few *splats*, each drawn as one quad.
//!
//! The model's surface is sampled from several sides, and the samples are clustered into splats that move together. A
//! baked animation texture has every splat in every clip, so an impostor needs no skeleton and no cached shape.

mod animation_texture;
mod kmeans;
mod lods;
mod morph_effects;
mod proportions;
mod sampling;

use super::geometry::MergedGeometry;
use crate::Model;
use crate::asset::humanoid::BodyPart;
use crate::asset::mesh::{BoundingBox, JaggedArray};
use crate::asset::model::{MeshVisibility, Outfit};
use glam::Vec3;
use kmeans::Clusters;
pub(crate) use lods::{IMPOSTOR_LODS, SPLAT_COUNT};
pub(crate) use proportions::ImpostorProportions;
use proportions::ProportionEstimator;
use sampling::{SurfaceSample, SurfaceSamples};

/// Where one ray meets one primitive.
#[derive(Clone, Copy)]
struct RayHit {
    primitive: u32,
    /// The splat that it belongs to in each impostor LOD.
    splats: [u8; IMPOSTOR_LODS.len()],
    /// The base colour texel times the vertex colour.
    color: Vec3,
}

pub(crate) struct Impostor {
    /// The texels of the baked animation texture.
    pub animation_texels: Vec<[u32; 4]>,
    /// The most visible material, which shades the whole impostor.
    pub material: usize,
    /// The longest side of its bounding box.
    pub size: f32,
    /// The body part that most of each splat belongs to.
    pub body_parts: [BodyPart; SPLAT_COUNT],
    estimator: ProportionEstimator,
    /// The hits along each ray, from near to far.
    rays: JaggedArray<RayHit>,
    /// Each primitive's presence and material slot.
    primitives: Vec<(MeshVisibility, u32)>,
    /// How many rays end on each splat in the default outfit.
    default_areas: [f32; SPLAT_COUNT],
}

/// The colours and the width of one splat in one outfit.
#[derive(Default)]
pub(crate) struct SplatAppearance {
    /// Each material slot, with its fraction of the splat and its mean colour before any base colour or recolouring.
    pub material_slots: Vec<(u32, f32, Vec3)>,
    /// Its width relative to that in the default outfit.
    pub width: f32,
}

impl Impostor {
    /// Returns `None` for a model that opaque splats cannot represent. The splats are fitted best to `clip`.
    pub fn new(model: &Model, clip: Option<usize>) -> Option<Self> {
        let geometry = MergedGeometry::new(model);
        let surface = SurfaceSamples::new(model, &geometry, clip)?;
        let trajectories: Vec<_> = surface.visible.iter().map(|sample| surface.trajectory(sample)).collect();
        let clusters = IMPOSTOR_LODS.each_ref().map(|lod| Clusters::new(&trajectories, lod.splats.len()));
        let splats_of = |sample| {
            std::array::from_fn(|lod| {
                (IMPOSTOR_LODS[lod].splats.start + clusters[lod].nearest(&surface.trajectory(sample))) as u8
            })
        };
        let mut members: [Vec<_>; SPLAT_COUNT] = Default::default();
        let mut shown = vec![0; model.materials().len()];
        for sample in &surface.visible {
            let splats: [u8; IMPOSTOR_LODS.len()] = splats_of(sample);
            splats.into_iter().for_each(|splat| members[usize::from(splat)].push(*sample));
            shown[geometry.primitives[sample.primitive as usize].material] += 1;
        }
        let hit =
            |sample| RayHit { splats: splats_of(sample), primitive: sample.primitive, color: sample.color };
        let primitives =
            geometry.primitives.iter().map(|primitive| (primitive.presence.clone(), primitive.material_slot));
        Some(Self {
            animation_texels: animation_texture::bake(model, &geometry, surface.solidity, &members),
            material: (0..shown.len()).max_by_key(|&material| shown[material])?,
            size: BoundingBox::of(trajectories.iter().map(|trajectory| trajectory[0])).size().max_element(),
            body_parts: model.body().map_or([BodyPart::Torso; SPLAT_COUNT], |body| {
                let of_nodes = body.body_parts();
                members.each_ref().map(|samples| commonest_part(&of_nodes, &geometry, samples))
            }),
            estimator: ProportionEstimator::new(model, &geometry, &surface.visible)?,
            rays: surface.rays.iter().map(|ray| ray.iter().map(hit)).collect(),
            primitives: primitives.collect(),
            default_areas: members.each_ref().map(|samples| samples.len() as f32),
        })
    }

    /// A shape that `is_grounded` keeps its soles where the unshaped model has them, whether or not it has been lifted yet.
    pub fn estimate_proportions(
        &self,
        model: &Model,
        shape: &crate::animation::ResolvedShape,
        is_grounded: bool,
    ) -> ImpostorProportions {
        self.estimator.estimate(model, shape, is_grounded)
    }

    pub fn splat_appearances(&self, outfit: &Outfit) -> [SplatAppearance; SPLAT_COUNT] {
        let is_drawn: Vec<bool> =
            self.primitives.iter().map(|(presence, _)| presence.is_drawn(outfit)).collect();
        let mut splat_appearances: [SplatAppearance; SPLAT_COUNT] = Default::default();
        let visible =
            self.rays.iter().filter_map(|ray| ray.iter().find(|hit| is_drawn[hit.primitive as usize]));
        for hit in visible {
            let material_slot = self.primitives[hit.primitive as usize].1;
            for splat in hit.splats {
                let material_slots = &mut splat_appearances[usize::from(splat)].material_slots;
                match material_slots.iter_mut().find(|known| known.0 == material_slot) {
                    Some(known) => *known = (material_slot, known.1 + 1.0, known.2 + hit.color),
                    None => material_slots.push((material_slot, 1.0, hit.color)),
                }
            }
        }
        for (blend, default_area) in splat_appearances.iter_mut().zip(self.default_areas) {
            let area: f32 = blend.material_slots.iter().map(|known| known.1).sum();
            blend.width = area / default_area.max(1.0);
            for (_, fraction, color) in &mut blend.material_slots {
                *color /= *fraction;
                *fraction /= area;
            }
        }
        splat_appearances
    }
}

fn commonest_part(of_nodes: &[BodyPart], geometry: &MergedGeometry, samples: &[SurfaceSample]) -> BodyPart {
    let part = |sample: &SurfaceSample| {
        let heaviest = geometry.influences.get(sample.deformation as usize).first()?;
        Some(of_nodes[geometry.bones[heaviest.joint as usize].node])
    };
    let mut parts: Vec<BodyPart> = samples.iter().filter_map(part).collect();
    parts.sort_unstable();
    parts.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map_or(BodyPart::Torso, |same| same[0])
}
