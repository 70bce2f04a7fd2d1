//! Coverage-guided fuzzing of one reader, and of all that is done with what it accepts. `tests/fuzz/run` runs it.
#![no_main]

use shapewright::{CharacterShape, Model, Playback};
use std::sync::LazyLock;

/// The ending of the files that are fed to it.
static FORMAT: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_FORMAT").expect("set by tests/fuzz/run"));

fn exercise(model: &Model) {
    static FIGURE: LazyLock<Model> = LazyLock::new(|| Model::figure().expect("it is built in"));
    if model.humanoid().is_some() {
        drop(FIGURE.with_clips_from(model));
    }
    let shape = CharacterShape::default()
        .with_slider("flap", 0.7)
        .with_proportion("bone", 1.5, 0.1)
        .with_color("*a*", "#2a6f97");
    drop(model.posed_vertices(&shape, Playback::clip(0), 0.5));
    if let Ok((glb, _)) = model.bake(&shape, &["*a*"]).and_then(|baked| baked.to_glb()) {
        Model::from_gltf(&glb).expect("what we write must open");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let model = match FORMAT.as_str() {
        "json" => return drop(CharacterShape::from_json(&String::from_utf8_lossy(bytes))),
        "gltf" => Model::from_gltf(bytes),
        format => {
            // An OBJ is its own material library, since each skips the other's statements.
            let path = format!("input.{format}");
            std::fs::write(&path, bytes).expect("the folder is ours");
            Model::open(path)
        }
    };
    if let Ok(model) = model {
        exercise(&model);
    }
});
