//! Wearing MakeHuman's garments.

use crate::support::*;
use serde_json::json;
use shapewright::glam::Vec3;
use shapewright::{Crowd, Playback};

fn folder() -> Folder {
    let folder = Folder::new();
    PATCH.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

#[test]
fn a_garment_follows_its_anchors_on_every_body_and_hides_the_skin_that_it_names() {
    let folder = folder();
    let bare = shape_of(json!({"hide": ["short_hair"]}));
    let (model, dressed) = HUMAN
        .adapted_to(&shape_of(
            json!({"hide": ["short_hair"], "wear": [{"file": folder.path("patch.mhclo")}]}),
        ))
        .unwrap();
    assert!(model.warnings().is_empty(), "{:?}", model.warnings());
    assert_eq!(slider_names(&model), slider_names(&HUMAN));
    assert_eq!(model.materials().last().unwrap().base_color().to_array(), [1.0, 0.0, 0.0, 1.0]);
    let offsets = [0.0, -1.0].map(|age| {
        let [skin, both] = [(&*HUMAN, &bare), (&model, &dressed)].map(|(model, shape)| {
            model.posed_vertices(&shape.clone().with_slider("age", age), Playback::default(), 0.0).unwrap()
        });
        assert!(both.len() + 300 < skin.len(), "{} against {}", both.len(), skin.len());
        let crown = skin.iter().copied().max_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
        let patch: &[Vec3] = &both[both.len() - 3..];
        assert!(patch.iter().any(|corner| corner.distance(crown) < 0.002), "{patch:?} against {crown}");
        patch.iter().map(|corner| corner.y - crown.y).fold(0.0, f32::max)
    });
    // The offset of 5 cm is scaled by the height of the head, which is 2.2 dm where it was modelled.
    assert!((offsets[0] - 0.05).abs() < 0.003 && (0.025..0.04).contains(&offsets[1]), "{offsets:?}");
}

#[test]
fn a_crowd_leaves_off_the_clothes_that_would_cut_through_a_worn_garment() {
    const BODY_VERTICES: usize = 13_380;
    let folder = Folder::new();
    let anchors: String = (0..BODY_VERTICES).map(|vertex| format!("{vertex}\n")).collect();
    let faces = (1..BODY_VERTICES).step_by(3).map(|first| format!("f {first} {} {}\n", first + 1, first + 2));
    folder.write("suit.mhclo", format!("basemesh hm08\nobj_file suit.obj\nverts 0\n{anchors}"));
    folder.write("suit.obj", "v 0 0 0\n".repeat(BODY_VERTICES) + &faces.collect::<String>());
    let shown = |wear: serde_json::Value| -> Vec<String> {
        let (model, shape) = HUMAN.adapted_to(&shape_of(json!({"wear": wear}))).unwrap();
        let crowd = Crowd::varied(&model, &shape, 60, &Default::default()).unwrap();
        crowd.ids().flat_map(|id| crowd.shape(id).unwrap().show).collect()
    };
    let [own, worn] = [json!([]), json!([{"file": folder.path("suit.mhclo")}])].map(shown);
    for part in ["shirt", "sweater", "trousers", "skirt", "jacket"].map(String::from) {
        assert!(own.contains(&part) && !worn.contains(&part), "{part}");
    }
}

#[test]
fn a_damaged_garment_gets_an_error_with_its_file_and_line() {
    for (file, from, to, words) in [
        (0, "1 0 0 1", "1 0 x 1", ["patch.mhclo", "line 10"]),
        (0, "\n881\n", "\n", ["2 vertices", "has 3"]),
        (0, "hm08", "alpha7", ["line 1", "another base mesh"]),
        (1, "3/3", "4/3", ["patch.obj", "line 7"]),
        (2, "1 0 0", "red", ["patch.mhmat", "line 1"]),
    ] {
        let folder = folder();
        folder.write(PATCH[file].0, PATCH[file].1.replace(from, to));
        assert_says(shapewright::Model::open(folder.path("patch.mhclo")).unwrap_err(), &words);
    }
}
