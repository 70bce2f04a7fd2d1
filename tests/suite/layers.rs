//! A second clip on a part of the body.

use crate::support::*;
use shapewright::glam::Vec3;
use shapewright::{Crowd, Layer, ModelInstance, Playback};

#[test]
fn a_layer_plays_on_its_joint_and_below_and_fades() {
    let mut file = arm();
    file.clip(1, "translation", "LINEAR", &[[0.0]], &[[0.0, 0.0, 2.0]]);
    file.clip(4, "weights", "LINEAR", &[[0.0]], &[[0.0], [0.0], [1.0]]);
    let model = file.model();
    let layer = |joint, clip| Layer::below(&model, joint, clip).unwrap();
    let bent = [[1.0, 0.0, 2.0], [0.0, 2.0, 2.0], [-1.0, 1.0, 2.0]];
    let straight = [[1.0, 0.0, 2.0], [1.0, 1.0, 2.0], [0.0, 2.0, 2.0]];
    let over = |layer: Layer| Playback::clip(1).with_layer(layer);
    assert_posed(&model, &unshaped(), over(layer("elbow", 0)), 1.0, &bent);
    assert_posed(&model, &unshaped(), over(layer("wrist", 0)), 1.0, &straight);
    assert_posed(&model, &unshaped(), over(layer("shoulder", 0)), 1.0, &bent.map(|[x, y, _]| [x, y, 0.0]));
    assert_posed(
        &model,
        &unshaped(),
        over(layer("elbow", 0).starting_at(4.0).during(2.0..9.0, 0.0)),
        5.0,
        &bent,
    );
    assert_posed(&model, &unshaped(), over(layer("elbow", 0).during(2.0..9.0, 1.0)), 1.0, &straight);
    assert_posed(
        &model,
        &unshaped(),
        over(layer("wrist", 2).during(0.0..9.0, 4.0)),
        1.0,
        &[straight[0], straight[1], [0.0, 2.0, 2.25]],
    );

    assert_says(Layer::upper_body(&model, 0).unwrap_err(), &["name a joint"]);
    assert_says(Layer::below(&model, "knee", 0).unwrap_err(), &["knee", "elbow"]);
    assert_says(model.posed_vertices(&unshaped(), over(layer("elbow", 7)), 0.0).unwrap_err(), &["clip 7"]);
}

#[test]
fn each_character_has_its_own_layer() {
    let wave = Layer::upper_body(&FIGURE, FIGURE.find_clip("wave").unwrap()).unwrap();
    let walking = Playback::clip(0);
    let mut crowd = Crowd::new(&FIGURE);
    let ids = [0.0, 3.0].map(|x| crowd.add(ModelInstance::at(x * Vec3::X), &unshaped(), walking).unwrap());
    let mut renderer = renderer(&FIGURE);
    let arm = Layer::below(&FIGURE, "upper_arm_l", 2).unwrap();
    for layers in [[None, None], [None, Some(wave)], [Some(arm), None]] {
        let mut expected = Vec::new();
        for (id, layer) in ids.into_iter().zip(layers) {
            crowd.set_playback(id, walking.with_layer(layer)).unwrap();
            let points = FIGURE.posed_vertices(&unshaped(), walking.with_layer(layer), 1.2).unwrap();
            expected.extend(points.into_iter().map(|point| point + crowd.instance(id).unwrap().position));
        }
        assert_same_points(&renderer.posed_vertices(&crowd, 1.2).unwrap(), &expected, 1e-4);
    }

    let [layered, plain] =
        [walking.with_layer(wave), walking].map(|playback| alone(&FIGURE, &unshaped(), playback));
    assert_eq!(joint_at(&layered, "foot_l", 1.2), joint_at(&plain, "foot_l", 1.2));
    assert!(joint_at(&layered, "hand_r", 1.2).y > joint_at(&plain, "hand_r", 1.2).y + 0.3);
    let points = FIGURE.posed_vertices(&unshaped(), walking.with_layer(wave), 1.2).unwrap();
    for flag in ["wave", "3@spine"] {
        assert_same_points(
            &Folder::new().pose(&format!("--clip walk --layer {flag} --time 1.2")),
            &points,
            1e-4,
        );
    }
}
