//! Dragging a point of the body.

use crate::support::*;
use shapewright::glam::{Vec3, vec3};
use shapewright::{CharacterShape, Crowd, Hit, ModelInstance, Playback, SculptOptions};

fn dragged(
    crowd: &Crowd,
    hit: &Hit,
    time: f32,
    by: Vec3,
    change: impl FnOnce(&mut SculptOptions),
) -> CharacterShape {
    let mut options = SculptOptions::default();
    change(&mut options);
    crowd.sculpt(hit, time, &options).unwrap().dragged_to(hit.position + by).unwrap()
}

#[test]
fn the_nose_follows_by_its_own_sliders_in_any_pose_and_place() {
    let mut crowd = alone(&FIGURE, &unshaped(), Playback::clip(0));
    let id = crowd.ids().next().unwrap();
    crowd
        .set_instance(id, ModelInstance::new(vec3(3.0, 0.0, 1.0), Vec3::X, Vec3::Y, [255; 4], 2.0, 1.0))
        .unwrap();
    let tip = |shape: &CharacterShape| {
        let vertices = FIGURE.posed_vertices(shape, Playback::clip(0), 0.3).unwrap();
        let tip =
            vertices.into_iter().filter(|at| at.y > 1.3 && at.y < 1.44).max_by(|a, b| a.z.total_cmp(&b.z));
        2.0 * tip.unwrap() + vec3(3.0, 0.0, 1.0)
    };
    let hit = crowd.cast_ray(tip(&unshaped()) + vec3(5.0, 0.0, -0.001), Vec3::NEG_X, 0.3).unwrap();
    let shape = dragged(&crowd, &hit, 0.3, 0.012 * Vec3::Z, |_| {});
    assert!((tip(&shape).z - tip(&unshaped()).z - 0.012).abs() < 0.002, "{shape:?}");
    let greatest = shape.sliders.iter().max_by(|a, b| a.value.abs().total_cmp(&b.value.abs())).unwrap();
    assert!(greatest.name.starts_with("nose"), "{shape:?}");
    assert!(shape.sliders.iter().all(|slider| slider.name != "nose_width"), "{shape:?}");
    assert!(
        shape.proportions.iter().all(|one| (one.scale - 1.0).abs() + one.length.abs() < 0.004),
        "{shape:?}"
    );

    let locked =
        dragged(&crowd, &hit, 0.3, 0.012 * Vec3::Z, |options| options.locked.push(greatest.name.clone()));
    assert!(locked.sliders.iter().all(|slider| slider.name != greatest.name));
    assert_eq!(dragged(&crowd, &hit, 0.3, Vec3::ZERO, |_| {}), unshaped());
}

#[test]
fn a_hand_that_is_pulled_lengthens_its_arm_and_with_mirror_the_other() {
    let model = FIGURE.bake(&unshaped(), &[]).unwrap();
    let crowd = alone(&model, &unshaped(), Playback::default());
    let [elbow, wrist] = ["forearm_l", "hand_l"].map(|joint| joint_at(&crowd, joint, 0.0));
    let hit = crowd.cast_ray(wrist + Vec3::Z, Vec3::NEG_Z, 0.0).unwrap();
    let pull = 0.08 * (wrist - elbow).with_z(0.0).normalize();
    for mirror in [true, false] {
        let after = alone(
            &model,
            &dragged(&crowd, &hit, 0.0, pull, |options| options.mirror = mirror),
            Playback::default(),
        );
        let [left, right] = ["hand_l", "hand_r"]
            .map(|joint| joint_at(&after, joint, 0.0).distance(joint_at(&crowd, joint, 0.0)));
        assert!(
            (left - 0.08).abs() < 0.012 && (right - if mirror { left } else { 0.0 }).abs() < 1e-4,
            "{left}, {right}"
        );
    }
    assert_eq!(dragged(&crowd, &hit, 0.0, pull, |options| options.proportions = false), unshaped());
    assert!(crowd.sculpt(&hit, 0.0, &Default::default()).unwrap().dragged_to(Vec3::NAN).is_err());
}
