//! Bakes all of a scene but its people: the set, the camera and the light.

use super::prepared_model::{is_shown, triangle_meshes};
use crate::animation::{Pose, ResolvedShape};
use crate::asset::mesh::Mesh;
use crate::asset::rig::Transform;
use crate::base::sorted::sorted_unique;
use crate::base::srgb::byte_from_linear;
use crate::character::MeshBaker;
use crate::formats::baked_scene::{
    BakedPart, CameraFrame, Geometry, SetModel, Sky, Stage, TICKS_PER_FRAME, Timeline,
};
use crate::formats::images::{encode_png, image_from_fn};
use crate::scene::camera_at;
use crate::{Crowd, Model, Result, Shot};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use std::f32::consts::{PI, TAU};
use std::path::Path;

const PANORAMA_WIDTH: u32 = 1024;
/// This stands for the studio's soft boxes and paper.
const STUDIO_RADIANCE: f32 = 0.35;
/// Blender rounds a nearer distance up.
const MIN_NEAR: f32 = 0.01;

/// `models` has one for each of the shot's crowds.
pub(super) fn stage(shot: &Shot, models: &[&Model], timeline: Timeline) -> Result<Stage> {
    let (description, groups) = (&shot.description, shot.characters.len());
    let camera_on = |frame: u32| {
        camera_at(&description.camera, timeline.seconds(frame * TICKS_PER_FRAME)).unwrap_or(shot.scene.camera)
    };
    let mut cameras: Vec<CameraFrame> = Vec::new();
    for camera in (0..=timeline.last_frame).map(camera_on) {
        camera.check()?;
        let rotation = Quat::from_mat3(&camera.axes()).normalize();
        let is_flipped = cameras.last().is_some_and(|before| before.placement.rotation.dot(rotation) < 0.0);
        cameras.push(CameraFrame {
            placement: Transform {
                translation: camera.eye,
                rotation: if is_flipped { -rotation } else { rotation },
                scale: Vec3::ONE,
            },
            field_of_view: camera.field_of_view.to_radians(),
            near: camera.near.max(MIN_NEAR),
        });
    }
    let (to_sun, sun) =
        crate::Scene { camera: camera_on(0), ..shot.scene }.key_light(shot.environment.as_ref());
    let (exposure, sky) = (shot.scene.exposure.exp2(), sky(shot)?);

    let stem = |path: &Path| {
        path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches("builtin:").to_owned()
    };
    let mut group_names: Vec<String> = Vec::new();
    for character in &shot.characters {
        let name =
            character.shape_path.as_deref().or(character.path.as_deref()).map_or("figure".to_owned(), stem);
        group_names.push(format!("{name}_{}", group_names.len()));
    }
    let mut paths: Vec<_> = description.set.iter().map(|piece| description.path_of(&piece.model)).collect();
    let mut seen = rustc_hash::FxHashSet::default();
    paths.retain(|path| seen.insert(path.clone()));
    let set = shot
        .crowds
        .iter()
        .zip(models)
        .skip(groups)
        .zip(&paths)
        .map(|((crowd, model), path)| set_model(crowd, model, stem(path)));

    let mut licenses = Vec::new();
    for license in models.iter().flat_map(|model| model.licenses()) {
        licenses.extend((!licenses.contains(license)).then(|| license.clone()));
    }
    let copyright = models
        .iter()
        .filter_map(|model| Some(model.file().source.as_ref()?["asset"]["copyright"].as_str()?.to_owned()));
    Ok(Stage {
        set: set.collect(),
        sun: exposure * sun,
        sky: Sky { radiance: exposure * sky.radiance, ..sky },
        copyright: sorted_unique(copyright),
        people: shot.crowds[..groups].iter().map(Crowd::len).sum(),
        timeline,
        cameras,
        to_sun,
        licenses,
        group_names,
    })
}

/// A package may hold no Radiance file, so the panorama is a PNG. The sun, which that cuts off, is a light of its own.
fn sky(shot: &Shot) -> Result<Sky> {
    let Some(environment) = &shot.environment else {
        return Ok(Sky { radiance: Vec3::splat(STUDIO_RADIANCE), panorama: None });
    };
    let background = environment.0.background.clone().downsampled_to(PANORAMA_WIDTH);
    let mut levels: Vec<f32> = background.texels.iter().map(|texel| texel.max_element()).collect();
    let white = levels
        .select_nth_unstable_by(background.texels.len() * 99 / 100, f32::total_cmp)
        .1
        .max(f32::MIN_POSITIVE);
    let pixels = image_from_fn(PANORAMA_WIDTH, PANORAMA_WIDTH / 2, |x, y| {
        let [across, down] = [x, 2 * y].map(|texel| (texel as f32 + 0.5) / PANORAMA_WIDTH as f32);
        let direction = Quat::from_rotation_y(PI - TAU * across) * Quat::from_rotation_x(PI * down) * Vec3::Y;
        let [red, green, blue] = (background.sample(direction) / white).to_array().map(byte_from_linear);
        [red, green, blue, 255]
    });
    Ok(Sky { radiance: Vec3::splat(white), panorama: Some(encode_png(&pixels)?.into()) })
}

/// A rigid part keeps its own space, so that all uses of it share one mesh.
fn set_model(crowd: &Crowd, model: &Model, name: String) -> SetModel {
    let pose = Pose::at_rest(model, &ResolvedShape::default());
    let mut geometry = Geometry {
        parts: Vec::new(),
        materials: model.materials().to_vec(),
        images: model.images().to_vec(),
    };
    let (mut uses, mut shared, outfit) = (Vec::new(), FxHashMap::default(), model.default_outfit());
    for part in model.parts() {
        let (palette, weights) =
            (part.palette(&pose.model_from_bound), &pose.weights[model.channels(part.node)]);
        let own = palette[palette.len() - 1];
        let is_placed = palette.len() == 1
            && Transform::nearest_to(own).affine().abs_diff_eq(own, 1e-4)
            && weights.iter().all(|&weight| weight == 0.0);
        let mut add = || {
            let (kept, joints) = (&vec![false; weights.len()], (palette.len() > 1).then_some(&palette[..]));
            let baker = MeshBaker { weights, kept, joints, rigid: glam::Affine3A::IDENTITY, skinning: None };
            let still = |mesh: Mesh| {
                let shaped = Mesh { influences: None, ..baker.mesh(&mesh) };
                if is_placed || part.is_skinned(&mesh) { shaped } else { shaped.transformed(own) }
            };
            let meshes: Vec<Mesh> = triangle_meshes(model, part.group)
                .into_iter()
                .filter(|mesh| is_shown(model, &part, mesh, &outfit, weights))
                .map(still)
                .collect();
            (!meshes.is_empty()).then(|| {
                geometry.parts.push(BakedPart {
                    name: model.nodes()[part.node].name.clone(),
                    meshes,
                    targets: Vec::new(),
                });
                geometry.parts.len() - 1
            })
        };
        let baked = if is_placed { *shared.entry(part.group_index).or_insert_with(add) } else { add() };
        uses.extend(
            baked.map(|baked| {
                (baked, if is_placed { Transform::nearest_to(own) } else { Transform::default() })
            }),
        );
    }
    let placements = crowd.slots().map(|slot| Transform::nearest_to(crowd.placement(slot))).collect();
    SetModel { name, geometry, uses, placements }
}
