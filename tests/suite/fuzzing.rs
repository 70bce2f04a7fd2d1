//! Seeded mutation of our own small files. Set `FUZZ_SECONDS` to go on for that long.

use crate::support::*;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use shapewright::{CharacterShape, Crowd, Error, Model, ModelInstance, Playback, Scene, SubmeshOptions};
use std::time::{Duration, Instant};

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count.max(1)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn float(&mut self) -> f32 {
        let any = f32::from_bits(self.0.next_u32());
        self.pick(&[
            0.0,
            -0.0,
            1.0,
            -1.0,
            0.5,
            1e-30,
            1e-42,
            1e19,
            -1e30,
            f32::MAX,
            f32::INFINITY,
            f32::NAN,
            any,
        ])
    }
}

/// `case` says whether its input was accepted. A panic names the seed, which gives that input again.
fn fuzz(quick_cases: u64, mut case: impl FnMut(&mut Dice) -> bool) {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (deadline, mut accepted, mut failed) = (Instant::now() + Duration::from_secs(seconds), 0, Vec::new());
    let mut seed = 0;
    while (seed < quick_cases || Instant::now() < deadline) && failed.len() < 40 {
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat()));
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut dice))) {
            Ok(was_accepted) => accepted += u64::from(was_accepted),
            Err(_) => failed.push(seed),
        }
        seed += 1;
    }
    println!("{seed} cases, of which {accepted} were accepted");
    assert!(failed.is_empty(), "these seeds panicked: {failed:?}");
    assert!(accepted > seed / 50, "too few inputs got past the reader");
}

fn places(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| places(field, format!("{path}/{key}"), found))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| places(item, format!("{path}/{index}"), found))
        }
        _ => {}
    }
    found.extend((!path.is_empty()).then_some(path));
}

fn mutate(json: &mut Value, dice: &mut Dice) {
    let mut all = Vec::new();
    places(json, String::new(), &mut all);
    let (other, small) = (json.pointer(&dice.pick(&all)).cloned().unwrap_or_default(), dice.below(12));
    let Some(value) = json.pointer_mut(&dice.pick(&all)) else { return };
    match (dice.below(8), &mut *value) {
        (0..6, Value::Number(_)) => {
            let float = json!(dice.float());
            *value = dice.pick(&[
                json!(small),
                json!(small),
                json!(0),
                json!(5120 + small),
                json!(65_535),
                json!(u32::MAX),
                json!(u64::MAX),
                json!(-1),
                float,
            ]);
        }
        (0..6, Value::String(_)) => {
            *value = dice
                .pick(&[
                    "",
                    "VEC3",
                    "VEC4",
                    "SCALAR",
                    "MAT4",
                    "STEP",
                    "CUBICSPLINE",
                    "weights",
                    "scale",
                    "elbow",
                    "+",
                    "é-incr",
                    "a\n\u{1b}",
                ])
                .into()
        }
        (0..3, Value::Array(items)) => items.extend(items.get(small % items.len().max(1)).cloned()),
        (3..6, Value::Array(items)) => items.truncate(small / 3),
        (0..6, Value::Object(fields)) => {
            drop(fields.keys().nth(small % fields.len().max(1)).cloned().map(|key| fields.remove(&key)))
        }
        _ => *value = other,
    }
}

/// The arm, with one of most things that a glTF can have.
fn rich_file() -> Gltf {
    let mut file = arm();
    let texture = file.texture(2, &[[200; 4]; 4], json!({"wrapS": 33648, "minFilter": 9987}));
    let transform = json!({"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "texCoord": 0}});
    let material = json!({"alphaMode": "BLEND", "normalTexture": {"index": texture}, "emissiveTexture": {"index": texture, "extensions": transform}});
    file.primitive()["material"] = file.push("materials", material).into();
    file.primitive()["indices"] = file.shorts(&[[0], [1], [2]]).into();
    file.primitive()["mode"] = 4.into();
    file.set_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    file.set_attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    file.set_attribute("COLOR_0", &[[0.5; 3]; 3]);
    file.clip(4, "weights", "CUBICSPLINE", &[[0.0], [1.0]], &[[0.5]; 18]);
    file.clip(1, "translation", "STEP", &[[0.0], [2.0]], &[[0.0; 3], [1.0; 3]]);
    let sparse = json!({"count": 1, "indices": {"bufferView": file.view(&[1]), "componentType": 5121}, "values": {"bufferView": file.view(&[60; 12])}});
    let positions =
        file.push("accessors", json!({"componentType": 5126, "count": 3, "type": "VEC3", "sparse": sparse}));
    let prop =
        file.push("meshes", json!({"primitives": [{"mode": 3, "attributes": {"POSITION": positions}}]}));
    let copies =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": file.floats(&[[1.0; 3], [2.0; 3]])}}});
    let matrix = shapewright::glam::Mat4::IDENTITY.to_cols_array();
    let props = [
        json!({"mesh": prop, "matrix": matrix}),
        json!({"mesh": prop, "scale": [1, -1, 1], "rotation": [0, 0, 0, 1], "extensions": copies}),
    ];
    file.json["nodes"][3]["children"] = props.map(|node| file.push("nodes", node)).into_iter().collect();
    file.json["meshes"][0]["weights"] = json!([0, 0.5, 0]);
    file.json["scenes"][0]["extras"] =
        json!({"capsule": {"half_height": 1, "radius": 0.2}, "sliderGroups": {"A": ["bump"]}});
    file.json["extensions"] = json!({"VRMC_vrm": {"expressions": {"preset": {"joy": {"morphTargetBinds": [{"node": 4, "index": 2, "weight": 1}]}}}}});
    let toon = json!({"shadeMultiplyTexture": {"index": 0}, "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.1});
    let glossy = json!({"diffuseTexture": {"index": 0}, "specularFactor": [0.5, 0.5, 0.5]});
    file.json["materials"][0]["extensions"] = json!({"VRMC_materials_mtoon": toon});
    file.push("materials", json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}));
    file.json["extensions"]["VRMC_vrm"]["expressions"]["custom"]["weight"] =
        json!({"textureTransformBinds": [{"material": 0, "scale": [2, 1]}]});
    file
}

const SHAPE: &str = r#"{"sliders": [{"name": "wide", "value": 0.5}, {"name": "weight", "value": 1}], "ground": true, "refit": true,
    "pair": true, "synthesize": true, "transfer": true, "proportions": [{"joint": "elbow", "scale": 1.5, "length": 0.25}]}"#;

/// Does everything that can be done with a model, and says whether it could be shaped, baked and written.
/// Any step may refuse, but not with a device error.
fn exercise(model: &Model, shape: &CharacterShape, draws: bool) -> bool {
    let Ok((model, shape)) = model.adapted_to(shape) else { return false };
    drop(model.posed_vertices(&shape, Playback::clip(1), 0.5));
    let written = model.bake(&shape, &["b*"]).and_then(|baked| baked.to_glb());
    if let Ok((glb, _)) = &written {
        Model::from_gltf(glb).expect("what we write must open");
    }
    let mut options = SubmeshOptions::default();
    (options.normals, options.colors, options.vertex_groups) = (true, true, true);
    drop(model.mesh(&shape).and_then(|mesh| mesh.get_submesh(0, &options)));
    drop(model.with_clips_from(&model));
    if let Some(crowd) = Crowd::varied(&model, &shape, 3, &Default::default()).ok().filter(|_| draws) {
        let renderer = shapewright::Renderer::new(&GPU.device, &GPU.queue, &model, &Default::default());
        let outcome = renderer.and_then(|mut renderer| renderer.picture(&crowd, &flat_scene(), [16, 16]));
        assert!(!matches!(outcome, Err(Error::Device(_))), "{:?}", outcome.err());
    }
    written.is_ok()
}

#[test]
fn atlases_and_scenes_of_damaged_models() {
    let (whole, folder) = (rich_file(), Folder::new());
    fuzz(600, |dice| {
        let mut file = whole.clone();
        let place = 4 * dice.below(file.binary.len() / 4);
        match dice.below(3) {
            0 => file.binary[place..place + 4].copy_from_slice(&dice.float().to_le_bytes()),
            _ => mutate(&mut file.json, dice),
        }
        let mut bake = shapewright::BakeOptions::default();
        bake.atlas = Some(64);
        let merged =
            Model::from_gltf(&file.glb()).and_then(|model| model.bake_with(&unshaped(), &bake)?.to_glb());
        folder.write("a.glb", file.glb());
        let scene = r#"{"set": [{"model": "a.glb"}], "groups": [{"character": "a.glb", "places": [[0, 0, 0, 0]]}], "duration": 0.1}"#;
        let format = [shapewright::SceneFormat::Glb, shapewright::SceneFormat::Usdz][dice.below(2)];
        let mut options = shapewright::ExportOptions::new(format);
        options.atlas = bake.atlas.filter(|_| dice.below(2) == 0);
        let exported = shapewright::Shot::from_json(scene, &folder.0).and_then(|mut shot| {
            shot.export(&options, std::io::Cursor::new(Vec::new()), |_| std::ops::ControlFlow::Continue(()))
        });
        merged.is_ok() && exported.is_ok()
    });
}

#[test]
fn the_springs_and_metadata_of_avatars() {
    let old = old_avatar(json!({"title": "Doll", "licenseName": "CC0"}));
    let new = old.model().to_vrm(&Default::default()).unwrap().0;
    let new = Gltf {
        json: json_chunk(&new),
        binary: new[28 + u32::from_le_bytes(new[12..16].try_into().unwrap()) as usize..].to_vec(),
    };
    fuzz(400, |dice| {
        let mut file = [&old, &new][dice.below(2)].clone();
        (0..=dice.below(3)).for_each(|_| mutate(&mut file.json["extensions"], dice));
        let written = Model::from_gltf(&file.glb())
            .and_then(|model| model.bake(&unshaped(), &[])?.to_vrm(&Default::default()));
        written.map(|(vrm, _)| Model::from_gltf(&vrm).expect("what we write must open")).is_ok()
    });
}

#[test]
fn gltf_structure_and_accessors() {
    let (whole, shape) = (rich_file(), CharacterShape::from_json(SHAPE).unwrap());
    assert!(exercise(&whole.model(), &shape, true));
    fuzz(3000, |dice| {
        let mut file = whole.clone();
        for _ in 0..=dice.below(3) {
            if dice.below(3) == 0 {
                let place = 4 * dice.below(file.binary.len() / 4);
                file.binary[place..place + 4].copy_from_slice(&dice.float().to_le_bytes());
            } else {
                mutate(&mut file.json, dice);
            }
        }
        Model::from_gltf(&file.glb()).is_ok_and(|model| exercise(&model, &shape, dice.below(40) == 0))
    });
}

#[test]
fn shape_files() {
    let model = rich_file().model();
    fuzz(3000, |dice| {
        let mut json: Value = serde_json::from_str(SHAPE).unwrap();
        (0..dice.below(3)).for_each(|_| mutate(&mut json, dice));
        let mut text = json.to_string().into_bytes();
        for _ in 0..dice.below(3) {
            let (place, nested) = (dice.below(text.len()), "[".repeat(5000));
            let insertion = dice.pick(&[
                "", "/*", "//", "\"", "'", "\\u", "\\ud800", "é", "\0", "e999", "0x", "-", ".", ",",
                "\u{feff}", "9", &nested,
            ]);
            text.splice(place..(place + dice.below(2)).min(text.len()), insertion.bytes());
        }
        CharacterShape::from_json(&String::from_utf8_lossy(&text))
            .is_ok_and(|shape| exercise(&model, &shape, dice.below(200) == 0))
    });
}

#[test]
fn instance_records() {
    let model = rich_file().model();
    let (mut renderer, mut scene) = (renderer(&model), Scene::default());
    scene.msaa = false;
    fuzz(40, |dice| {
        let mut crowd = Crowd::new(&model);
        for _ in 0..16 {
            let mut words: [f32; 12] = bytemuck::cast(ModelInstance::default());
            (0..dice.below(4)).for_each(|_| words[dice.below(12)] = dice.float());
            drop(crowd.add(bytemuck::cast(words), &unshaped(), Playback::clip(0)));
        }
        renderer.picture(&crowd, &scene, [16, 16]).unwrap();
        !crowd.is_empty()
    });
}

/// Changes a few of a text's words and lines.
fn mutated_text(text: &str, dice: &mut Dice) -> String {
    let mut pieces: Vec<String> = text.split_inclusive([' ', ',', '/', '\n']).map(str::to_owned).collect();
    for _ in 0..=dice.below(3) {
        let (place, other) = (dice.below(pieces.len()), dice.pick(&pieces));
        let end = pieces[place].pop().unwrap_or(' ');
        let (float, small) = (dice.float().to_string(), dice.below(16).to_string());
        let words = [
            &float,
            &small,
            &small,
            &other,
            "",
            "-1",
            "4294967295",
            "1e999",
            "0,5",
            "-s",
            "\n",
            "<UDIM>",
            "é",
        ];
        pieces[place] = format!("{}{end}", dice.pick(&words));
    }
    pieces.concat()
}

/// Opens the first of these, after one of them has been changed.
fn fuzz_text_files(quick_cases: u64, files: &[(&str, &str)]) {
    let (folder, shape) = (Folder::new(), CharacterShape::from_json(SHAPE).unwrap());
    for name in ["paint.png", "tile.1001.png", "tile.1012.png"] {
        image::GrayImage::from_fn(4, 2, |x, _| [80 * x as u8].into()).save(folder.path(name)).unwrap();
    }
    fuzz(quick_cases, |dice| {
        files.iter().for_each(|(name, text)| folder.write(name, text));
        let (name, text) = dice.pick(files);
        folder.write(name, mutated_text(text, dice));
        Model::open(folder.path(files[0].0)).is_ok_and(|model| exercise(&model, &shape, dice.below(100) == 0))
    });
}

#[test]
fn fbx_files() {
    fuzz_text_files(1000, &[("a.fbx", include_str!("../files/lever.fbx"))]);
}

#[test]
fn bvh_files() {
    fuzz_text_files(1000, &[("a.bvh", include_str!("../files/stick.bvh"))]);
}

#[test]
fn humanoids_as_sources_and_as_targets() {
    let whole = Person { has_fingers: false, ..Person::default() }.file();
    let other = Person { leg: 0.6, has_fingers: false, seed: Some(1), ..Person::default() }.model();
    let shape = CharacterShape::from_json(
        r#"{"plant": true, "in_place": true, "proportions": [{"joint": "leftLowerLeg", "length": 0.1}]}"#,
    )
    .unwrap();
    fuzz(300, |dice| {
        let mut file = whole.clone();
        for _ in 0..=dice.below(3) {
            let (node, axis, place) = (dice.below(22), dice.below(3), 4 * dice.below(file.binary.len() / 4));
            match dice.below(3) {
                0 => file.binary[place..place + 4].copy_from_slice(&dice.float().to_le_bytes()),

                _ => {
                    file.json["nodes"][node][dice.pick(&["translation", "rotation", "scale"])][axis] =
                        dice.float().into()
                }
            }
        }
        if dice.below(3) == 0 {
            mutate(&mut file.json, dice);
        }
        let Ok(model) = Model::from_gltf(&file.glb()) else { return false };
        let mut is_accepted = false;
        for whole in [other.with_clips_from(&model), model.with_clips_from(&other)].into_iter().flatten() {
            drop(whole.clip_speeds(&shape));
            is_accepted |= exercise(&whole, &shape, dice.below(60) == 0);
        }
        is_accepted && model.humanoid().is_some()
    });
}

#[test]
fn obj_and_mtl_files() {
    fuzz_text_files(
        1000,
        &[("a.obj", include_str!("../files/tiles.obj")), ("tiles.mtl", include_str!("../files/tiles.mtl"))],
    );
}

#[test]
fn makehuman_garments() {
    fuzz_text_files(40, &PATCH);
}
