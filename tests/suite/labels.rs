//! Labels, held against ray casts and posed vertices from the CPU. `tests/python` reads their files.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::glam::{Quat, Vec2, Vec3, vec3};
use shapewright::{Background, Camera, Labels, Shot, ShotRenderer};

const SIZE: [u32; 2] = [320, 180];

/// Walkers of two models pass a wall under a camera that moves and zooms, and some cross-fade under a layer.
fn street() -> Shot {
    let folder = Folder::new();
    folder.write("set.obj", boxes(&[GROUND, [0.5, 0.0, 3.4, 2.5, 1.0, 3.6]]));
    let area = rectangle([-3.0, -3.0], [3.0, 3.0]);
    let scene = json!({
        "set": [{"model": "set.obj"}],
        "groups": [
            {"count": 4, "area": area, "variation": 1, "clips": ["walk"], "layer": "wave", "cues": [{"time": 0.9, "clips": ["idle"]}]},
            {"character": "builtin:human", "count": 4, "area": area, "clips": ["jog"]},
        ],
        "camera": [{"time": 0, "eye": [0, 2, 9]}, {"time": 2, "eye": [1, 2.5, 8], "field_of_view": 30}],
    });
    Shot::from_json(&scene.to_string(), folder.0.path()).unwrap()
}

fn share(all: impl Iterator<Item = bool>) -> f32 {
    let all = Vec::from_iter(all);
    assert!(all.len() > 50, "there are only {} to count", all.len());
    all.iter().filter(|&&holds| holds).count() as f32 / all.len() as f32
}

fn part_named(name: &str) -> u8 {
    Labels::PARTS.iter().position(|own| *own == name).unwrap() as u8
}

#[test]
fn each_pixel_has_the_person_the_depth_and_the_normal_that_a_ray_through_its_centre_finds() {
    let mut shot = street();
    let mut renderer = ShotRenderer::new(&GPU, &shot).unwrap();
    // With LODs a surface may be half a pixel off, which along a grazing ray is much more.
    for (tolerance, pixels_off, least) in [(0.0, 0.05, 0.96), (0.5, 2.0, 0.85)] {
        let mut scene = shot.scene_at(1.0);
        scene.detail_tolerance = tolerance;
        let (picture, labels) = renderer.labeled_picture(&mut shot, &scene, &scene, SIZE).unwrap();
        assert!(picture.rgba == renderer.picture(&shot, &scene, SIZE).unwrap().rgba);
        assert!(labels.flow.iter().every(|flow| flow.length() < 1e-3));
        let eye = scene.camera.eye;
        let agrees = |pixel: usize| {
            let point = world_point(&labels, pixel);
            let hits = shot
                .crowds()
                .iter()
                .enumerate()
                .filter_map(|(group, crowd)| Some((group, crowd.cast_ray(eye, point - eye, 1.0)?)));
            let Some((group, hit)) = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)) else {
                return [false; 2];
            };
            let slot = shot.crowds()[group].ids().position(|id| id == hit.character).unwrap();
            let person = if group < 2 { 1 + 4 * group + slot } else { 0 };
            let is_on_surface =
                hit.position.distance(point) < pixels_off * labels.depth[pixel] / labels.intrinsics.x_axis.x;
            let normal = labels.camera_from_world.transform_vector3(hit.normal);
            [labels.person[pixel] == person as u32 && is_on_surface, normal.dot(labels.normal[pixel]) > 0.999]
        };
        let of_people = Vec::from_iter(
            (0..labels.person.len()).filter(|&pixel| labels.person[pixel] > 0).step_by(17).map(agrees),
        );
        // A ray does not look through cut-out hair.
        assert!(
            share(of_people.iter().map(|own| own[0])) > least,
            "{tolerance}: {}",
            share(of_people.iter().map(|own| own[0]))
        );
        assert!(tolerance > 0.0 || share(of_people.iter().map(|own| own[1])) > 0.9);
        let of_set =
            (0..labels.person.len()).filter(|&pixel| labels.person[pixel] == 0 && labels.depth[pixel] < 12.0);
        assert!(share(of_set.step_by(97).map(|pixel| agrees(pixel) == [true; 2])) > 0.98);
        assert!(
            labels.person.iter().zip(&labels.part).every(|(&person, &part)| (person == 0) == (part == 0))
        );
        assert!(
            labels
                .depth
                .iter()
                .zip(&labels.normal)
                .filter(|(depth, _)| depth.is_infinite())
                .every(|(_, normal)| *normal == Vec3::ZERO)
        );
    }
}

#[test]
fn flow_leads_from_each_vertex_to_where_it_is_in_the_next_frame() {
    let mut shot = street();
    let mut renderer = ShotRenderer::new(&GPU, &shot).unwrap();
    let times = [1.0, 1.0 + 1.0 / 30.0, 1.0 + 2.0 / 30.0];
    let [(now, here), (next, there)] = [0, 1].map(|frame| {
        let [scene, later] = [frame, frame + 1].map(|own| shot.scene_at(times[own]));
        let labels = renderer.labeled_picture(&mut shot, &scene, &later, [640, 360]).unwrap().1;
        shot.seek(times[frame]).unwrap();
        (labels, shot.posed_vertices())
    });
    let mut errors = Vec::new();
    for ((here, there), id) in here.iter().zip_exact(&there).zip(1..) {
        // A vertex that a blink unfolds would change the lists.
        for (&from, &to) in here.iter().zip(there).filter(|_| here.len() == there.len()) {
            let ((place, depth), (moved, _)) = (project(&now, from), project(&next, to));
            let pixel = place.y.round() as usize * 640 + place.x.round() as usize;
            if place.distance(place.round()) < 0.2
                && now.person.get(pixel) == Some(&id)
                && (now.depth[pixel] - depth).abs() < 0.005
            {
                errors.push((now.flow[pixel].distance(moved - place), (moved - place).length()));
            }
        }
    }
    assert!(
        share(errors.iter().map(|own| own.0 < 0.1)) > 0.97
            && share(errors.iter().map(|own| own.1 > 1.0)) > 0.5
    );

    // The set moves only with the camera, and the sky only as that turns and zooms.
    let eye = shot.scene_at(1.0).camera.eye;
    for pixel in (0..now.person.len()).step_by(101).filter(|&pixel| now.person[pixel] == 0) {
        let place = Vec2::new((pixel % 640) as f32, (pixel / 640) as f32);
        let far = eye
            + 1e5
                * now
                    .camera_from_world
                    .inverse()
                    .transform_vector3(now.intrinsics.inverse() * place.extend(1.0));
        let point = if now.depth[pixel].is_finite() { world_point(&now, pixel) } else { far };
        assert!(now.flow[pixel].distance(project(&next, point).0 - place) < 0.02, "{place}");
    }
    let lands = |pixel: usize| {
        let moved = (Vec2::new((pixel % 640) as f32, (pixel / 640) as f32) + now.flow[pixel]).round();
        let target = moved.y as usize * 640 + moved.x as usize;
        let is_inside = moved.min_element() >= 0.0 && moved.x < 640.0 && moved.y < 360.0;
        let is_same = is_inside && next.person[target] == now.person[pixel];
        (is_same || is_inside && next.depth[target] > now.depth[pixel] - 0.1).then_some(is_same)
    };
    assert!(share((0..now.person.len()).filter(|&pixel| now.person[pixel] > 0).filter_map(lands)) > 0.98);
}

#[test]
fn impostors_are_labelled_where_they_are_drawn_and_move_with_their_walkers() {
    let mut shot = shot_of(
        json!({"groups": [{"count": 600, "area": rectangle([-30.0, -30.0], [30.0, 30.0]), "clips": ["walk"]}],
        "camera": [{"eye": [0, 25, 70], "target": [0, 0, 0]}]}),
    );
    let (mut now, next) = (shot.scene_at(1.0), shot.scene_at(1.5));
    (now.msaa, now.shadows, now.background) = (false, false, Background::Transparent);
    let (picture, labels) =
        ShotRenderer::new(&GPU, &shot).unwrap().labeled_picture(&mut shot, &now, &next, SIZE).unwrap();
    assert!(
        picture.stats.triangles < 30 * picture.stats.drawn as u64 && labels.ids.len() > 400,
        "{:?}",
        picture.stats
    );
    assert!(
        picture
            .rgba
            .chunks(4)
            .zip_exact(&labels.person)
            .all(|(color, &person)| (color[3] > 0) == (person > 0))
    );
    let [before, after] = [1.0, 1.5].map(|time| people_at(&mut shot, time));
    for pixel in (0..labels.person.len()).filter(|&pixel| labels.person[pixel] > 0) {
        let (index, point) = (labels.person[pixel] as usize - 1, world_point(&labels, pixel));
        assert!(point.distance(before[index].position + 0.8 * Vec3::Y) < 1.3);
        let moved = project(&labels, point + after[index].position - before[index].position).0
            - project(&labels, point).0;
        assert!(labels.flow[pixel].distance(moved) < 1.5, "{} and {moved}", labels.flow[pixel]);
    }
    assert!(
        share(
            labels.flow.iter().zip(&labels.person).filter(|own| *own.1 > 0).map(|own| own.0.length() > 1.0)
        ) > 0.5
    );
    let mean_height = |is_part: &dyn Fn(u8) -> bool| {
        let heights = Vec::from_iter(
            (0..labels.part.len())
                .filter(|&pixel| is_part(labels.part[pixel]))
                .map(|pixel| world_point(&labels, pixel).y),
        );
        heights.iter().sum::<f32>() / heights.len() as f32
    };
    assert!(
        mean_height(&|part| part == 1) > mean_height(&|part| part == 2)
            && mean_height(&|part| part == 2) > mean_height(&|part| part >= 9)
    );
}

#[test]
fn cut_outs_thin_veils_and_glass_hide_only_where_they_are_mostly_opaque() {
    let folder = Folder::new();
    let hides = |material: Value| {
        let mut file = quad_file(material);
        file.texture(2, &[[255; 4], [255, 255, 255, 0]], json!({"magFilter": 9728, "minFilter": 9728}));
        folder.write("screen.glb", file.glb());
        let scene = json!({"set": [{"model": "screen.glb", "position": [0, 1, 1], "scale": 3}], "groups": [{"layout": "single"}],
            "camera": [{"eye": [0, 1, 5]}]});
        let labels =
            labeled(&mut Shot::from_json(&scene.to_string(), folder.0.path()).unwrap(), 0.0, [128, 128]);
        [62, 65].map(|column| {
            labels.person[64 * 128 + column] == 0 && (labels.depth[64 * 128 + column] - 4.0).abs() < 1e-4
        })
    };
    let textured =
        |mode: &str| json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let veil = |alpha: f32| json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, alpha]}});
    let glass = json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
    assert_eq!(
        ["OPAQUE", "MASK", "BLEND"].map(|mode| hides(textured(mode))),
        [[true; 2], [true, false], [true, false]]
    );
    assert_eq!([veil(0.7), veil(0.3), glass].map(hides), [[true; 2], [false; 2], [false; 2]]);
}

fn around(yaw: f32, target: Vec3, distance: f32) -> Camera {
    Camera::looking_at(target + Quat::from_rotation_y(yaw.to_radians()) * Vec3::Z * distance, target)
}

fn hidden(labels: &Labels) -> Vec<&'static str> {
    Labels::KEYPOINTS
        .into_iter()
        .zip(labels.keypoints[0])
        .filter(|(_, point)| point.z < 2.0)
        .map(|(name, _)| name)
        .collect()
}

#[test]
fn a_keypoint_is_hidden_by_other_parts_and_things_and_not_by_its_own_flesh() {
    let heavy = json!([{"name": "weight", "value": 1}]);
    for character in
        [json!({}), json!({"target": "builtin:human"}), json!({"target": "builtin:human", "sliders": heavy})]
    {
        let mut shot = shot_of(json!({"groups": [{"character": character, "layout": "single"}]}));
        let mut renderer = ShotRenderer::new(&GPU, &shot).unwrap();
        let [front, left, back] =
            [0.0, 90.0, 180.0].map(|yaw| through(&mut renderer, &mut shot, around(yaw, 0.85 * Vec3::Y, 4.2)));
        assert_eq!(hidden(&front), [""; 0], "{character}");
        assert!(
            hidden(&back).starts_with(&["nose", "left_eye", "right_eye"]) && hidden(&back).len() <= 5,
            "{:?}",
            hidden(&back)
        );
        let from_left = hidden(&left);
        let far = ["right_eye", "right_ear", "right_shoulder", "right_hip"];
        assert!(far.iter().all(|name| from_left.contains(name)), "{character}: {from_left:?}");
        assert!(
            ["nose", "left_eye", "left_elbow", "left_knee", "left_ankle"]
                .iter()
                .all(|name| !from_left.contains(name)),
            "{from_left:?}"
        );

        for (keypoint, world) in front.keypoints[0].iter().zip(front.keypoints_3d[0]) {
            assert!(project(&front, world).0.distance(keypoint.truncate()) < 0.01);
        }
        // Each limb's part lies halfway between its joints.
        for (side, first) in [("left", 0), ("right", 1)] {
            for (part, joint) in [("upper_arm", 5), ("forearm", 7), ("thigh", 11), ("shin", 13)] {
                let middle =
                    front.keypoints[0][joint + first].midpoint(front.keypoints[0][joint + first + 2]).round();
                assert_eq!(
                    front.part[middle.y as usize * 256 + middle.x as usize],
                    part_named(&format!("{side}_{part}")),
                    "{part}"
                );
            }
        }
        assert!((1..=14).all(|part| front.part.contains(&part)));
        let close = through(&mut renderer, &mut shot, around(0.0, front.keypoints_3d[0][0], 1.0));
        assert!(
            close.keypoints[0][15].z == 0.0
                && close.keypoints[0][15].y > 256.0
                && close.keypoints[0][0].z == 2.0
        );
        // The nose and the eyes are on the surface that shows.
        for (keypoint, world) in close.keypoints[0].iter().zip(close.keypoints_3d[0]).take(3) {
            let pixel = keypoint.y.round() as usize * 256 + keypoint.x.round() as usize;
            assert!(world_point(&close, pixel).distance(world) < 0.006, "{character}: {world}");
        }
    }
    let mut shot =
        scene_on(&boxes(&[GROUND, [-2.0, 0.0, 0.5, 2.0, 0.6, 0.6]]), json!([{"layout": "single"}])).unwrap();
    let labels =
        through(&mut ShotRenderer::new(&GPU, &shot).unwrap(), &mut shot, around(0.0, 0.85 * Vec3::Y, 4.2));
    assert_eq!(hidden(&labels), ["left_knee", "right_knee", "left_ankle", "right_ankle"]);
    let rows =
        (0..labels.person.len()).filter(|&pixel| labels.person[pixel] == 1).map(|pixel| pixel as u32 / 256);
    assert_eq!(
        [labels.boxes[0][1], labels.boxes[0][1] + labels.boxes[0][3] - 1],
        [rows.clone().min().unwrap(), rows.max().unwrap()]
    );
}

#[test]
fn any_humanoid_has_keypoints_on_its_own_sides_and_anything_else_has_none() {
    let folder = Folder::new();
    let labels_of = |name: &str| {
        let scene = json!({"groups": [{"character": {"target": name}, "layout": "single"}]});
        labeled(&mut Shot::from_json(&scene.to_string(), folder.0.path()).unwrap(), 0.0, SIZE)
    };
    // A VRM 0.x faces -Z, and is shown from its front.
    folder.write("old.vrm", old_avatar(json!({})).glb());
    folder.write("plain.glb", Person::default().file().glb());
    for name in ["old.vrm", "plain.glb", "builtin:figure"] {
        let points = labels_of(name).keypoints[0];
        assert!((5..17).step_by(2).all(|left| points[left].x > points[left + 1].x), "{name}: {points:?}");
        assert!(points[5].y < points[11].y && points[11].y < points[13].y && points[13].y < points[15].y);
    }
    let [nose, left_eye, right_eye, left_ear, right_ear, ..] = labels_of("builtin:human").keypoints_3d[0];
    assert!(
        (0.05..0.07).contains(&(left_eye.x - right_eye.x))
            && (0.14..0.19).contains(&(left_ear.x - right_ear.x))
    );
    assert!(
        (nose - left_eye.midpoint(right_eye)).distance(vec3(0.0, -0.04, 0.03)) < 0.015,
        "{nose} {left_eye}"
    );

    let quad = labels_of("quad.glb");
    assert!(quad.part.contains(&part_named("other")) && quad.ids == [1]);
    assert!(quad.keypoints[0] == [Vec3::ZERO; 17] && quad.keypoints_3d[0].iter().all(|point| point.is_nan()));
}

#[test]
fn labels_whose_fields_disagree_are_refused_by_every_writer() {
    let mut labels = labeled(&mut shot_of(json!({"groups": [{}]})), 0.0, [32, 32]);
    labels.boxes.clear();
    assert_says(labels.write_npz(std::io::Cursor::new(Vec::new())).unwrap_err(), &["boxes"]);
    assert_says(labels.write_mot(0, 0, Vec::new()).unwrap_err(), &["boxes"]);
    assert_says(
        shapewright::CocoWriter::new(Vec::new()).unwrap().add(0, "a.png", &labels).unwrap_err(),
        &["boxes"],
    );
}
