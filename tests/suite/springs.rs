//! Spring bones. `tests/web/readers.test.ts` holds them to three-vrm's.

use crate::support::*;
use serde_json::json;
use shapewright::glam::Vec3;
use shapewright::{Model, Playback};

fn moving(avatar: &Gltf) -> Model {
    avatar.model().with_clips_from(&FIGURE).unwrap()
}

/// Where a joint is in the space of another.
fn seen_from(model: &Model, [carrier, joint]: [&str; 2], clip: &str, time: f32) -> Vec3 {
    let crowd = alone(model, &unshaped(), Playback::clip(model.find_clip(clip).unwrap()));
    let at = |name| crowd.joint_transform(crowd.ids().next().unwrap(), name, time).unwrap();
    (at(carrier).inverse() * at(joint)).translation.into()
}

#[test]
fn a_plait_swings_without_stretching_and_a_loop_of_it_closes() {
    let model = moving(&old_avatar(json!({})));
    let tip = |side: &str, time: f32| seen_from(&model, ["head", &format!("{side}Plait2")], "run", time);
    let swing =
        |side| (1..20).map(|step| tip(side, 0.1 * step as f32).distance(tip(side, 0.0))).fold(0.0, f32::max);
    assert!(swing("left") > 0.03 && swing("right") < 1e-4, "{} and {}", swing("left"), swing("right"));
    assert!(tip("left", 1.9999).distance(tip("left", 0.0)) < 0.001);
    assert!(tip("left", 0.7).distance(tip("left", 6.7)) < 1e-4);
    assert!((seen_from(&model, ["leftPlait1", "leftPlait2"], "run", 0.7).length() - 0.17).abs() < 1e-4);
}

#[test]
fn gravity_pulls_and_a_collider_holds_off() {
    let tip = |gravity: f32, radius: f32| {
        let mut avatar = old_avatar(json!({}));
        let springs = &mut avatar.json["extensions"]["VRM"]["secondaryAnimation"];
        springs["boneGroups"][0]["gravityPower"] = gravity.into();
        springs["colliderGroups"][0]["colliders"][0] =
            json!({"offset": {"x": 0, "y": 0, "z": 0}, "radius": radius});
        let model = moving(&avatar);
        let crowd = alone(&model, &unshaped(), Playback::clip(model.find_clip("idle").unwrap()));
        ["leftPlait0", "leftPlait1", "head"].map(|joint| joint_at(&crowd, joint, 0.0))
    };
    // It comes to rest along the sum of its stiffness, which is 0.7 downward, and a gravity of as much along X.
    let [root, next, _] = tip(0.7, 0.0);
    assert!((next - root).normalize().dot(Vec3::new(1.0, -1.0, 0.0).normalize()) > 0.99, "{}", next - root);
    let [_, free, head] = tip(0.0, 0.0);
    let [_, held, _] = tip(0.0, free.distance(head) + 0.02);
    assert!((held.distance(head) - free.distance(head) - 0.04).abs() < 0.005, "{free} and {held}");
}

#[test]
fn the_figures_hair_and_skirt_swing_alike_on_the_device_and_in_a_bake() {
    let shape = shape_of(json!({"show": ["long_hair", "skirt"]}));
    let run = Playback::clip(FIGURE.find_clip("run").unwrap());
    let crowd = alone(&FIGURE, &shape, run);
    for (carrier, joint) in [("chest", "hair_back"), ("head", "pigtail_l"), ("thigh_r", "skirt_r")] {
        let at = |name, time| crowd.joint_transform(crowd.ids().next().unwrap(), name, time).unwrap().matrix3;
        let down = |step: u8| {
            (at(carrier, 0.05 * f32::from(step)).inverse() * at(joint, 0.05 * f32::from(step))) * Vec3::NEG_Y
        };
        let widest = (1..40).map(|step| down(step).angle_between(down(0))).fold(0.0, f32::max);
        assert!((0.08..1.0).contains(&widest), "{joint} swings by {widest}");
    }
    let live = FIGURE.posed_vertices(&shape, run, 0.4).unwrap();
    assert_among(&posed_on_gpu(&FIGURE, &shape, run, 0.4), &live, 1e-3);
    let (glb, warnings) = FIGURE.bake(&shape, &["blink", "smile"]).unwrap().to_glb().unwrap();
    assert!(warnings.is_empty(), "{warnings:?}");
    assert_among(
        &Model::from_gltf(&glb).unwrap().posed_vertices(&unshaped(), run, 0.4).unwrap(),
        &live,
        1e-4,
    );
}
