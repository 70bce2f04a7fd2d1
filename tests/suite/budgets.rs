//! Small files that would expand to gigabytes.

use crate::support::*;
use serde_json::json;
use shapewright::Model;

#[track_caller]
fn assert_over_budget(file: &Gltf) {
    assert_says(Model::from_gltf(&file.glb()).map(drop).unwrap_err(), &["decoded data", "file of this size"]);
}

/// Points that are all one unit along each axis.
fn cloud(count: usize) -> Gltf {
    let mut file = quad_file(json!({}));
    *file.primitive() = json!({"mode": 0});
    file.set_attribute("POSITION", &vec![[1.0; 3]; count]);
    file
}

#[test]
fn uses_corners_and_deltas_count_against_one_budget() {
    let mut file = cloud(2000);
    file.json["nodes"] = vec![json!({"mesh": 0}); 10_000].into();
    assert_over_budget(&file);

    let mut file = cloud(3);
    file.primitive()["indices"] =
        file.push("accessors", json!({"componentType": 5125, "type": "SCALAR", "count": 200_000_000})).into();
    assert_over_budget(&file);

    let mut file = cloud(2000);
    let positions = file.primitive()["attributes"]["POSITION"].clone();
    file.primitive()["targets"] = vec![json!({"POSITION": positions}); 200].into();
    file.json["nodes"] = vec![json!({"mesh": 0}); 100].into();
    assert_over_budget(&file);
}

#[test]
fn images_count_too_but_one_that_is_shared_counts_and_is_stored_once() {
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(2048, 2048).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let mut file = quad_file(json!({}));
    let view = file.view(png.get_ref());
    file.json["images"] = vec![json!({"bufferView": view}); 200].into();
    assert!(file.model().to_glb().unwrap().0.len() < png.get_ref().len() + 20_000);

    // Views that differ, if only in length, are different images.
    file.view(&[0; 200]);
    for index in 0..200 {
        let mut longer = file.json["bufferViews"][view].clone();
        longer["byteLength"] = (png.get_ref().len() + index).into();
        file.json["images"][index]["bufferView"] = file.push("bufferViews", longer).into();
    }
    assert_over_budget(&file);
}
