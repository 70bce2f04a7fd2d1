//! Files that a release saved, which every later one must open whole. `tests/files/released` has them.

use crate::support::*;
use shapewright::glam::{Vec3, vec3};
use shapewright::{CharacterShape, Model, Playback};
use std::path::PathBuf;

fn file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/files/released", name].iter().collect()
}

#[test]
fn shape_file_1_gives_the_character_that_was_baked_from_it() {
    let folder = Folder::new();
    folder.write("released/shape.json", std::fs::read(file("shape-1.json")).unwrap());
    folder.write("lever.fbx", std::fs::read(file("../lever.fbx")).unwrap());
    let baked = Model::open(file("baked-1-no-weight.glb")).unwrap();
    let expected = baked.posed_vertices(&unshaped(), Playback::default(), 0.0).unwrap();
    // This is the changelog's step for a stored shape's old vertices.
    folder.run(
        "shape released/shape.json --no-stretch --no-plant --no-refit --no-transfer -o released/shape.json",
    );
    // The synthesised `weight` has been corrected since, and the other sliders have not.
    assert_same_points(&folder.pose("released/shape.json --slider weight=0"), &expected, 1e-5);
    assert!(folder.pose("released/shape.json") != folder.pose("released/shape.json --slider weight=0"));
    assert!(Model::open(file("baked-1.glb")).unwrap().warnings().is_empty());
    let shape = CharacterShape::open(file("shape-1.json")).unwrap();
    assert!(shape.ground && !shape.sliders.is_empty() && !shape.proportions.is_empty());
}

#[test]
fn instance_records_1_place_their_characters() {
    let folder = Folder::new();
    folder.write("two.bin", std::fs::read(file("instances-1.bin")).unwrap());
    let posed = folder.pose("arm.glb --instances two.bin");
    let second = [vec3(5.0, 0.0, 2.0), vec3(5.0, 2.0, 2.0), vec3(5.0, 4.0, 0.0)];
    assert_same_points(&posed, &[[Vec3::X, vec3(1.0, 1.0, 0.0), 2.0 * Vec3::Y], second].concat(), 1e-6);
}

#[test]
fn scene_file_1_has_its_set_its_people_and_its_light() {
    let text = std::fs::read_to_string(file("scene-1.json")).unwrap();
    let shot = shapewright::Shot::from_json(&text, file("..")).unwrap();
    assert_eq!((shot.people().len(), shot.crowds().len(), shot.duration()), (3, 2, 4.0));
    assert_eq!((shot.scene().exposure, shot.scene().camera.eye), (0.5, vec3(0.0, 6.0, 40.0)));
    let crowd = &shot.crowds()[0];
    let edited = crowd.shape(crowd.ids().nth(2).unwrap()).unwrap();
    assert_eq!((edited.proportions[0].scale, edited.colors[0].color.as_str()), (1.5, "#2a6f97"));
}
