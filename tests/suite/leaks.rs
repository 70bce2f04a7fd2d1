//! What goes into a written model, what stays out of it, and what is said of both.

use crate::support::*;
use serde_json::{Value, json};
use shapewright::{Error, Model};

const MARK: &str = "NOT-FOR-OTHERS";
const TRIANGLE: &str = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

/// A PNG that can be recognised in a written file.
fn marked_png() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, [90; 4].into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    [png.into_inner(), MARK.into()].concat()
}

fn textured(uri: &str) -> Gltf {
    let mut file =
        quad_file(json!({"name": "logo", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    file.push("images", json!({"uri": uri}));
    file.push("textures", json!({"source": 0}));
    file
}

fn has_mark(folder: &Folder, name: &str) -> bool {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    bytes.windows(MARK.len()).any(|window| window == MARK.as_bytes())
}

#[test]
fn images_come_from_the_models_folder_and_its_texture_folders() {
    let folder = Folder::new();
    for uri in ["a.png", "art/b.png", "../textures/c.png", "../../Textures/d.png", "../sourceimages/e/f.png"]
    {
        folder.write(&format!("pack/models/{uri}"), marked_png());
        folder.write("pack/models/a.glb", textured(uri).glb());
        let said = folder.run("bake pack/models/a.glb -o out.glb").stderr;
        assert_says(text(&said), &[uri.rsplit('/').next().unwrap()]);
        assert!(has_mark(&folder, "out.glb"), "{uri}");
    }
}

#[test]
fn an_image_from_elsewhere_stops_the_write_however_it_gets_in() {
    let folder = Folder::new();
    folder.write("private/photo.png", marked_png());
    folder.write("download/a.glb", textured("../private/photo.png").glb());
    for (name, map) in [("plain", "map_Kd"), ("mask", "map_d"), ("bump", "bump"), ("gloss", "map_Ns")] {
        folder.write(&format!("{name}/a.obj"), TRIANGLE);
        folder.write(&format!("{name}/a.mtl"), format!("newmtl m\n{map} ../private/photo.png\n"));
    }
    let mut lines = vec![
        "bake download/a.glb",
        "export download/a.glb",
        "bake download/a.glb --color logo=red",
        "bake arm.glb --wear download/a.glb@wrist",
        "bake plain/a.obj",
        "bake mask/a.obj",
        "bake bump/a.obj",
        "bake gloss/a.obj",
    ];
    #[cfg(unix)]
    {
        folder.write("linked/a.glb", textured("skin.png").glb());
        std::os::unix::fs::symlink("../private/photo.png", folder.path("linked/skin.png")).unwrap();
        lines.push("bake linked/a.glb");
    }
    for line in lines {
        assert_says(folder.refusal(&format!("{line} -o out.glb")), &["error", "photo.png", "--include-from"]);
        assert!(!folder.path("out.glb").exists(), "{line}");
        folder.run(&format!("{line} --include-from private -o allowed.glb"));
    }
    folder.write("set.json", r#"{"set": [{"model": "download/a.glb"}], "groups": []}"#);
    let mut avatar = Person::default().file();
    avatar.json["meshes"][0]["primitives"][0]["material"] =
        avatar.push("materials", textured("").json["materials"][0].take()).into();
    avatar.push("images", json!({"uri": "../private/photo.png"}));
    avatar.push("textures", json!({"source": 0}));
    folder.write("download/avatar.glb", avatar.glb());
    for (input, name) in [
        ("download/a.glb --atlas", "out.glb"),
        ("download/a.glb", "out.usda"),
        ("download/a.glb --atlas", "out.usdz"),
        ("download/a.glb --crowd 2", "out.glb"),
        ("set.json", "out.usdz"),
        ("download/avatar.glb", "out.vrm"),
    ] {
        assert_says(folder.refusal(&format!("bake {input} -o {name}")), &["photo.png", "--include-from"]);
        assert!(!folder.path(name).exists() && !folder.path("textures").exists(), "{input}");
        folder.run(&format!("bake {input} --include-from private -o download/{name}"));
    }
    folder.render("download/a.glb");

    let mut model = Model::open(folder.path("download/a.glb")).unwrap();
    model.include_from(folder.path("plain")).unwrap();
    assert!(matches!(model.to_glb(), Err(Error::OutsideImages(files)) if files.len() == 1));
    model.include_from(folder.path("private")).unwrap();
    assert_eq!(written_json(&model)["images"].as_array().unwrap().len(), 1);
}

#[test]
fn an_image_that_nothing_shows_stays_out() {
    let folder = Folder::new();
    folder.write("logo.png", marked_png());
    let mut unused = textured("logo.png");
    unused.json["materials"][0] = json!({});
    folder.write("unused.glb", unused.glb());
    let mut two = quad_file(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    let view = two.view(&marked_png());
    two.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    two.push("textures", json!({"source": 0}));
    two.copy_at([1.0, 0.0, 0.0], json!({}));
    folder.write("two.glb", two.glb());
    for (line, is_in) in [("unused.glb", false), ("two.glb --hide quad", false), ("two.glb", true)] {
        let said = folder.run(&format!("bake {line} -o out.glb")).stderr;
        assert!(has_mark(&folder, "out.glb") == is_in && !text(&said).contains("logo"), "{line}");
    }
}

#[test]
fn a_bake_lists_the_files_that_a_shape_brought_in_and_the_sliders_that_went() {
    let folder = Folder::new();
    let wear = json!([{"file": "../quad.glb", "joint": "wrist", "scale": 0.001}]);
    folder.write("download/a.json", json!({"target": "../arm.glb", "wear": wear}).to_string());
    let said = folder.run("bake download/a.json --keep bump -o out.glb").stderr;
    assert_says(text(&said), &["quad.glb", "arm.glb", "can no longer move: wide.", "--keep"]);
    assert!(folder.run("export arm.glb -o out.glb").stderr.is_empty());
}

#[test]
fn expressions_are_kept_on_a_model_that_lists_none() {
    let folder = Folder::new();
    let mut file = arm();
    file.json["meshes"][0]["extras"]["targetNames"] = json!(["belly", "jawOpen", "eyeBlinkLeft"]);
    folder.write("face.glb", file.glb());
    folder.run("bake face.glb --keep Expression -o out.glb");
    let sliders = folder.info("out.glb")["sliders"].as_array().unwrap().clone();
    assert_eq!(sliders.iter().map(|slider| &slider["name"]).collect::<Vec<_>>(), ["jawOpen", "eyeBlinkLeft"]);
    let said = folder.run("bake arm.glb --keep Expression -o out.glb").stderr;
    assert_says(text(&said), &["no slider of the model is a facial expression"]);
}

#[test]
fn each_lod_is_a_file_and_none_replaces_an_input() {
    let folder = Folder::new();
    folder.run("bake --lods 3 -o a.glb");
    folder.run("bake -o whole.glb");
    let triangles = ["whole", "a", "a_LOD1", "a_LOD2"]
        .map(|name| folder.info(&format!("{name}.glb"))["triangles"].as_u64().unwrap());
    assert!(triangles[0] == triangles[1] && triangles[1] > triangles[2] && triangles[2] > triangles[3]);
    assert_says(folder.refusal("bake a_LOD1.glb --lods 2 -o a.glb"), &["a_LOD1.glb is an input"]);
}

#[test]
fn a_baked_crowd_keeps_each_persons_tint() {
    let folder = Folder::new();
    folder.run("bake quad.glb --crowd 4 --variation 1 -o all");
    let mut variety = shapewright::Variety::default();
    variety.variation = 1.0;
    let crowd = shapewright::Crowd::varied(&card([1.0; 4]), &unshaped(), 4, &variety).unwrap();
    for (index, id) in (0..4).zip_exact(crowd.ids()) {
        let baked = Model::open(folder.path(&format!("all/character_000{index}.glb"))).unwrap();
        let tint = baked.materials()[0].base_color().to_array().map(srgb);
        assert!(tint == crowd.instance(id).unwrap().color && tint != [255; 4], "{tint:?}");
    }
}

#[test]
fn a_vrms_licence_is_shown_and_travels_with_all_that_is_written() {
    let folder = Folder::new();
    let new = json!({"VRMC_vrm": {"meta": {"name": "人形\nv 9 9 9", "authors": ["Example Studio"], "modification": "allowModification"}}});
    let old = json!({"VRM": {"meta": {"title": "人形", "author": "Example Studio", "commercialUssageName": "Disallow"}}});
    for (extensions, label, term) in [
        (new.clone(), "Modification", "allow modification"),
        (new, "Redistribution", "not allowed"),
        (old, "Commercial use", "disallow"),
    ] {
        let mut file = quad_file(json!({}));
        file.json["extensions"] = extensions;
        folder.write("a.vrm", file.glb());
        assert_says(text(&folder.run("info a.vrm").stdout), &["Example Studio", label, term]);
        folder.run("bake arm.glb --wear a.vrm@wrist -o worn.glb");
        folder.run("export a.vrm -o once.glb");
        folder.run("bake once.glb -o twice.glb");
        for name in ["a.vrm", "worn.glb", "twice.glb"] {
            let licenses = folder.info(name)["licenses"].take();
            assert_eq!(
                (licenses.as_array().unwrap().len(), &licenses[0][label]),
                (1, &Value::from(term)),
                "{name}"
            );
        }
        let again = written_json(&Model::open(folder.path("twice.glb")).unwrap());
        assert_eq!(again["asset"]["copyright"].as_str().unwrap().matches("Example Studio").count(), 1);
        assert_eq!(folder.pose("a.vrm").len(), 4);
        folder.run("submesh a.vrm --material 0 -o out.json");
        ["out.obj", "out.json"].iter().for_each(|name| assert_says(folder.read(name), &["人形", term]));
    }
}

#[test]
fn a_panorama_is_never_written_over() {
    let folder = Folder::new();
    let panorama = [&b"#?RADIANCE\n\n-Y 1 +X 1\n"[..], &[128, 128, 128, 129]].concat();
    for name in ["sky.hdr", "sky.pic"] {
        folder.write(name, &panorama);
        let refused = folder.refusal(&format!("render quad.glb --environment {name} -o {name}"));
        assert_says(refused, &["is an input"]);
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), panorama);
    }
}

#[test]
fn a_file_with_all_its_lods_shows_the_finest() {
    let mut file = quad_file(json!({}));
    for name in ["body_LOD1", "hat_LOD1"] {
        file.copy_at([0.0; 3], json!({}));
        file.json["nodes"].as_array_mut().unwrap().last_mut().unwrap()["name"] = name.into();
    }
    file.json["nodes"][0]["name"] = "body_LOD0".into();
    let folder = Folder::new();
    folder.write("levels.glb", file.glb());
    assert_eq!(folder.info("levels.glb")["parts"], json!(["body_LOD0", "hat_LOD1"]));
    assert_eq!(folder.info("levels.glb --hide *_LOD? --show body_LOD1")["parts"], json!(["body_LOD1"]));
}
