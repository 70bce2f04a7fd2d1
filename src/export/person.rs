//! Bakes one person of a crowd: their body, clothes and colours as plain meshes, and their motion as keys.

use super::keys::{KeySampler, Moment};
use super::prepared_model::{Lod, PreparedModel, ShapedSkeleton};
use crate::asset::mesh::Mesh;
use crate::base::names::first_free;
use crate::base::srgb::linear_from_byte;
use crate::character::{MeshBaker, ResolvedLook, atlased, recolor_vertices};
use crate::formats::baked_scene::{BakedPart, Geometry, Key, Person, Stage, TICKS_PER_FRAME};
use crate::{Crowd, Result, Warning};
use glam::{Affine3A, Vec3};

/// A LOD may be off by this fraction of the picture's height, which is half a pixel in 1080.
const LOD_TOLERANCE: f32 = 0.5 / 1080.0;

pub(super) struct PersonBaker<'a> {
    pub prepared: &'a PreparedModel<'a>,
    pub stage: &'a Stage,
    pub atlas: Option<u32>,
}

/// The morph targets that stay live, each with its weight at every key.
#[derive(Default)]
struct LiveTargets {
    /// Each has its name in the model, and a name that no other has.
    names: Vec<[String; 2]>,
    weights: Vec<Vec<f32>>,
}

impl LiveTargets {
    /// Targets of several parts are one if they have the same name and move alike.
    fn add(&mut self, name: &str, weights: Vec<f32>) -> usize {
        let known =
            self.names.iter().zip(&self.weights).position(|(known, own)| known[0] == name && *own == weights);
        known.unwrap_or_else(|| {
            self.names.push([
                name.to_owned(),
                first_free(name, |name| self.names.iter().any(|known| known[1] == name)),
            ]);
            self.weights.push(weights);
            self.names.len() - 1
        })
    }
}

impl PersonBaker<'_> {
    /// Returns `None` for someone who is never there, or shows nothing.
    pub fn bake(
        &self,
        crowd: &Crowd,
        [group, slot]: [usize; 2],
        moments: &[Moment],
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<Person>> {
        if moments.iter().all(|moment| !moment.is_present) {
            return Ok(None);
        }
        let (prepared, character) = (self.prepared, crowd.character(slot as u32));
        let shape = &character.body.shape;
        if shape.uses_dual_quats(prepared.model) {
            warnings.push(Warning::NotCarried(
                "dual-quaternion skinning, without which twisted limbs look thinner,".to_owned(),
            ));
        }
        let (skeleton, rest_radius) = (prepared.skeleton(shape), crowd.bounds.rest_radius);
        let sampler = KeySampler {
            prepared,
            shape,
            skeleton: &skeleton,
            timeline: self.stage.timeline,
            moments,
            rest_radius,
        };
        let (mut keys, bounds) = sampler.keys();
        let mut weights = shape.all_weights(prepared.model);
        prepared
            .live_channels
            .iter()
            .zip(&keys[0].weights)
            .for_each(|(&channel, &weight)| weights[channel] = weight);

        let mut targets = LiveTargets::default();
        let mut geometry = self.geometry(
            self.lod(moments, rest_radius),
            (&skeleton, &character.look),
            (&weights, &keys),
            &mut targets,
        )?;
        let instance = crowd.instance_at(slot as u32);
        let [red, green, blue, _] = instance.color;
        let tint = instance.intensity.abs() * Vec3::from([red, green, blue].map(linear_from_byte));
        geometry.materials.iter_mut().for_each(|material| material.tint(tint));
        if let Some(side) = self.atlas {
            geometry = with_atlas(geometry, targets.names.len(), side, warnings)?;
        }
        for (index, key) in keys.iter_mut().enumerate() {
            key.weights = targets.weights.iter().map(|weights| weights[index]).collect();
        }
        let targets = targets.names.into_iter().map(|[_, name]| name).collect();
        Ok((!geometry.parts.is_empty()).then_some(Person {
            group,
            index: slot,
            geometry,
            joints: skeleton.joints,
            targets,
            keys,
            bounds,
        }))
    }

    /// The coarsest LOD that the camera could not tell from the model, at any frame.
    fn lod(&self, moments: &[Moment], rest_radius: f32) -> &Lod {
        let frames = moments
            .iter()
            .step_by(TICKS_PER_FRAME as usize)
            .zip(&self.stage.cameras)
            .filter(|(moment, _)| moment.is_present);
        let allowed = frames.map(|(moment, camera)| {
            let distance = camera.placement.translation.distance(moment.placement.translation.into())
                / moment.placement.x_axis.length();
            LOD_TOLERANCE * 2.0 * (camera.field_of_view / 2.0).tan() * (distance - 2.0 * rest_radius)
        });
        let allowed = allowed.fold(f32::MAX, f32::min);
        self.prepared.lods.iter().rfind(|lod| lod.error <= allowed).unwrap_or(&self.prepared.lods[0])
    }

    /// `weights` has every channel's at the first key.
    fn geometry(
        &self,
        lod: &Lod,
        (skeleton, look): (&ShapedSkeleton, &ResolvedLook),
        (weights, keys): (&[f32], &[Key]),
        targets: &mut LiveTargets,
    ) -> Result<Geometry> {
        let PreparedModel { model, parts, live_channels, is_kept, recolored, .. } = self.prepared;
        let materials = model.materials_under(weights);
        let mut geometry = Geometry { images: model.images().to_vec(), ..Geometry::default() };
        for (part, meshes) in parts.iter().zip(&lod.meshes).filter(|(part, _)| look.outfit.shows[part.node]) {
            let channels = model.channels(part.node);
            let series = |channel: usize| {
                let column = live_channels.binary_search(&channel).ok();
                let moves = column
                    .is_some_and(|column| keys.iter().any(|key| key.weights[column] != weights[channel]));
                (moves || is_kept[channel]).then(|| {
                    Vec::from_iter(
                        keys.iter().map(|key| column.map_or(weights[channel], |column| key.weights[column])),
                    )
                })
            };
            let series: Vec<Option<Vec<f32>>> = channels.clone().map(series).collect();
            let (kept, weights) = (&Vec::from_iter(series.iter().map(Option::is_some)), &weights[channels]);
            let baker = MeshBaker {
                weights,
                kept,
                joints: Some(&skeleton.reshapes),
                rigid: Affine3A::IDENTITY,
                skinning: None,
            };
            let shown = meshes.iter().filter(|(visibility, mesh)| {
                visibility.is_drawn(&look.outfit)
                    && !part.group.is_collapsed(mesh, |target| kept[target] || weights[target] > 0.0)
            });
            let mut shaped: Vec<Mesh> = shown.map(|(_, mesh)| baker.mesh(mesh)).collect();
            shaped.sort_by_key(|mesh| mesh.face_materials[0]);
            let mut meshes = Vec::new();
            for alike in shaped.chunk_by(|a, b| a.face_materials[0] == b.face_materials[0]) {
                let (mut mesh, index) =
                    (Mesh::concatenated(&Vec::from_iter(alike)), alike[0].face_materials[0] as usize);
                let mut material = materials[index].clone();
                let slot = model.material_slot(part.node, index) as u32;
                if let Some(&(_, recolor)) = look.recolors.iter().find(|entry| entry.0 == slot) {
                    let vertex_gain;
                    (material, vertex_gain) = recolored.material(
                        &material,
                        !mesh.color_sets.is_empty(),
                        recolor,
                        &mut geometry.images,
                    )?;
                    recolor_vertices(&mut mesh, recolor, vertex_gain);
                }
                mesh.color_sets
                    .retain(|set| set.values().iter().any(|color| !color.abs_diff_eq(glam::Vec4::ONE, 1e-4)));
                mesh.face_materials.fill(geometry.materials.len() as u32);
                geometry.materials.push(material);
                meshes.push(mesh);
            }
            if !meshes.is_empty() {
                let named = part.group.target_names.iter().zip(series);
                let targets = named.filter_map(|(name, weights)| Some(targets.add(name, weights?))).collect();
                geometry.parts.push(BakedPart {
                    name: model.nodes()[part.node].name.clone(),
                    meshes,
                    targets,
                });
            }
        }
        Ok(geometry)
    }
}

fn with_atlas(
    geometry: Geometry,
    target_count: usize,
    side: u32,
    warnings: &mut Vec<Warning>,
) -> Result<Geometry> {
    let mut meshes = Vec::new();
    for BakedPart { meshes: own, targets, .. } in geometry.parts {
        for mut mesh in own {
            mesh.select_blend_shapes(
                (0..target_count).map(|target| targets.iter().position(|&own| own == target)),
            );
            meshes.push(mesh);
        }
    }
    let atlas = atlased(&meshes, &geometry.materials, &geometry.images, side)?;
    warnings.extend(atlas.warnings);
    let part = BakedPart {
        name: "character".to_owned(),
        meshes: atlas.meshes,
        targets: (0..target_count).collect(),
    };
    Ok(Geometry {
        parts: Vec::from_iter((!meshes.is_empty()).then_some(part)),
        materials: atlas.materials,
        images: atlas.images,
    })
}
