//! Models small enough to work out by hand.

use super::Gltf;
use serde_json::{Value, json};
use shapewright::glam::{Mat4, Vec3};

/// A square from -0.5 to 0.5 that faces +Z, with the top left of its texture at its top left.
pub fn quad_file(material: Value) -> Gltf {
    let mut file = Gltf::new();
    let indices = file.shorts(&[[0], [1], [2], [0], [2], [3]]);
    file.push("materials", material);
    file.push("meshes", json!({"primitives": [{"indices": indices, "material": 0}]}));
    file.push("nodes", json!({"name": "quad", "mesh": 0}));
    file.set_attribute("POSITION", &[[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, 0.5, 0.0]]);
    file.set_attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
    file.set_attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
    file
}

/// Joints `shoulder`, `elbow` and `wrist` (nodes 1 to 3) stand at heights 0, 1 and 2, and each carries one
/// corner of a triangle: (1, 0, 0), (1, 1, 0) and (0, 2, 0).
///
/// The targets `wide+` and `wide-` move the first corner by 1 and by -0.5 along X, and `bump` moves the last
/// by 1 along Z. Clip 0 turns the elbow a quarter about Z in a second.
pub fn arm() -> Gltf {
    let mut file = Gltf::new();
    file.json["nodes"] = json!([
        {"name": "rig", "children": [1, 4]},
        {"name": "shoulder", "children": [2]},
        {"name": "elbow", "translation": [0, 1, 0], "children": [3]},
        {"name": "wrist", "translation": [0, 1, 0]},
        {"name": "skin", "mesh": 0, "skin": 0},
    ]);
    let binds =
        file.floats(&[0.0, 1.0, 2.0].map(|height| Mat4::from_translation(-height * Vec3::Y).to_cols_array()));
    file.push("skins", json!({"joints": [1, 2, 3], "inverseBindMatrices": binds}));
    let none = [0.0; 3];
    let targets =
        [[[1.0, 0.0, 0.0], none, none], [[-0.5, 0.0, 0.0], none, none], [none, none, [0.0, 0.0, 1.0]]];
    let targets = targets.map(|deltas| json!({"POSITION": file.floats(&deltas)}));
    let joints = file.shorts(&[[0, 0, 0, 0], [1, 0, 0, 0], [2, 0, 0, 0]]);
    let primitive = json!({"attributes": {"JOINTS_0": joints}, "targets": targets});
    file.push(
        "meshes",
        json!({"primitives": [primitive], "extras": {"targetNames": ["wide+", "wide-", "bump"]}}),
    );
    file.set_attribute("POSITION", &[[1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]);
    file.set_attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 3]);
    let half = 0.5f32.sqrt();
    file.clip(2, "rotation", "LINEAR", &[[0.0], [1.0]], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, half, half]]);
    file
}

/// An upright tube of radius 0.1 from y = 0 to 2, with a seam, on joints at 0, 1 and 2 that blend over 0.2.
/// Its target `tall` stretches it by half.
pub fn tube() -> Gltf {
    const AROUND: usize = 9;
    let mut file = arm();
    let ring = |i: usize| ((i % AROUND % 8) as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
    let rows = |of: &dyn Fn((f32, f32), f32) -> [f32; 3]| {
        (0..AROUND * 21).map(|i| of(ring(i), (i / AROUND) as f32 / 10.0)).collect::<Vec<_>>()
    };
    let positions = rows(&|(x, z), y| [0.1 * x, y, 0.1 * z]);
    let quads = (0..AROUND * 20)
        .filter(|i| i % AROUND < 8)
        .flat_map(|i| [i, i + 1, i + AROUND + 1, i, i + AROUND + 1, i + AROUND]);
    let primitive = json!({
        "indices": file.shorts(&quads.map(|index| [index as u16]).collect::<Vec<_>>()),
        "attributes": {"JOINTS_0": file.shorts(&[[0, 1, 0, 0]; AROUND * 21])},
        "targets": [{"POSITION": file.floats(&rows(&|_, y| [0.0, y / 2.0, 0.0]))}],
    });
    file.json["meshes"][0] = json!({"primitives": [primitive], "extras": {"targetNames": ["tall"]}});
    file.set_attribute("POSITION", &positions);
    file.set_attribute("NORMAL", &rows(&|(x, z), _| [x, 0.0, z]));
    file.set_attribute(
        "WEIGHTS_0",
        &positions
            .iter()
            .map(|point| (5.0 * point[1] - 4.5).clamp(0.0, 1.0))
            .map(|upper| [1.0 - upper, upper, 0.0, 0.0])
            .collect::<Vec<_>>(),
    );
    file
}

/// The square in one flat colour, blended unless that is opaque.
pub fn card(color: [f32; 4]) -> shapewright::Model {
    let mode = if color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
    let unlit = json!({"KHR_materials_unlit": {}});
    quad_file(
        json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": unlit}),
    )
    .model()
}
