//! What someone's own page can ask of the editor.

use crate::app::documents::{CharacterOptions, lod_path};
use crate::app::editor::Editor;
use crate::base::error::{find, invalid, require};
use crate::base::platform;
use crate::character::{Color, FLEX_CLIP_NAME};
use crate::{BakeOptions, Result, Warning};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Where a bake waits for the worker to collect it.
const BAKED: &str = "/.kept/baked.glb";

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Call {
    Sliders,
    SetSlider { name: String, value: f64 },
    Colors,
    SetColor { name: String, color: Option<String> },
    Wardrobe,
    SetShown { part: String, shown: bool },
    Clips,
    Play { clip: Option<String> },
    Shape,
    SetShape { text: String },
    Warnings,
    Bake { keep: Vec<String>, levels: usize, atlas: bool, include_from: Vec<PathBuf> },
}

fn describe(warnings: &[Warning]) -> Value {
    warnings.iter().map(Warning::to_string).collect()
}

pub(super) fn answer(editor: &mut Editor, call: Call) -> Result<Value> {
    let is_about_one = !matches!(call, Call::Warnings);
    require!(!editor.is_full_scene() || !is_about_one, "a scene is open; load a character first");
    match call {
        Call::Sliders => return Ok(sliders(editor)),
        Call::Colors => return Ok(colors(editor)),
        Call::Wardrobe => return Ok(wardrobe(editor)),
        Call::Clips => return Ok(clips(editor)),
        Call::Shape => {
            return Ok(editor.shape_text_for(&platform::working_folder().join("shape.json"))?.into());
        }
        Call::Warnings => return Ok(describe(&editor.warnings)),
        Call::Bake { keep, levels, atlas, include_from } => {
            return bake(
                editor,
                BakeOptions { keep, levels, atlas: atlas.then_some(BakeOptions::ATLAS_SIDE) },
                &include_from,
            );
        }
        Call::SetSlider { name, value } => set_slider(editor, &name, value)?,
        Call::SetColor { name, color } => set_color(editor, &name, color)?,
        Call::SetShown { part, shown } => set_shown(editor, part, shown)?,
        Call::Play { clip } => {
            let clip = clip.map(|name| editor.models.first().find_clip(&name)).transpose()?;
            editor.transport.choose(clip);
            editor.transport.playing = true;
        }
        Call::SetShape { text } => editor.set_shape_text(&text, &platform::working_folder())?,
    }
    Ok(Value::Null)
}

fn bake(editor: &Editor, bake: BakeOptions, include_from: &[PathBuf]) -> Result<Value> {
    let include_from = include_from.iter().map(|folder| platform::working_folder().join(folder)).collect();
    let files = editor.baking()(&CharacterOptions { bake, vrm: None, include_from })?;
    let paths: Vec<PathBuf> = (0..files.glbs.len()).map(|level| lod_path(Path::new(BAKED), level)).collect();
    paths.iter().zip(files.glbs).for_each(|(path, glb)| platform::store_file(path, glb));
    Ok(json!({ "paths": paths, "warnings": describe(&files.warnings) }))
}

fn sliders(editor: &Editor) -> Value {
    let listed = editor.sliders().iter().filter(|slider| !slider.is_covered);
    let described = |slider: &crate::Slider| {
        // It is converted through its text, so that 0.8 does not come back as 0.800000011.
        let value = editor.slider_value(slider).to_string().parse::<f64>().ok();
        json!({ "name": slider.name, "group": slider.group, "min": slider.min, "max": slider.max, "value": value })
    };
    listed.map(described).collect()
}

fn set_slider(editor: &mut Editor, name: &str, value: f64) -> Result<()> {
    let sliders = editor.sliders();
    let names: Vec<String> = sliders.iter().map(|slider| slider.name.clone()).collect();
    let index = find("slider", name, &names)?;
    let value = (value as f32).clamp(sliders[index].min, sliders[index].max);
    editor.set_one_slider(index, value);
    Ok(())
}

fn colors(editor: &Editor) -> Value {
    let described = |name: String| json!({ "color": editor.color_of(&name).0.to_string(), "name": name });
    editor.visible_materials().into_iter().map(described).collect()
}

fn set_color(editor: &mut Editor, name: &str, color: Option<String>) -> Result<()> {
    if editor.look_resolver().matches(name).slot_groups.is_empty() {
        return Err(invalid!(
            "there is no material or part {name:?}; those on show are {:?}",
            editor.visible_materials()
        ));
    }
    let parse = |text: String| {
        Color::parse(&text)
            .ok_or_else(|| invalid!("{text:?} is not a colour such as #2a6f97, red or rgb(42, 111, 151)"))
    };
    editor.set_color(name, color.map(parse).transpose()?);
    Ok(())
}

fn wardrobe(editor: &Editor) -> Value {
    let described = |choice: &Vec<Option<String>>| {
        let parts: Vec<&String> = choice.iter().flatten().collect();
        json!({ "shown": parts.iter().find(|part| editor.shows(part)), "parts": parts, "optional": choice.contains(&None) })
    };
    editor.choices().iter().map(described).collect()
}

fn set_shown(editor: &mut Editor, part: String, is_shown: bool) -> Result<()> {
    require!(!editor.look_resolver().matches(&part).parts.is_empty(), "there is no part {part:?}");
    let option = Some(part.clone());
    match editor.choices().iter().find(|choice| choice.contains(&option)) {
        Some(choice) if is_shown => editor.choose(choice, Some(&part)),
        Some(choice) if editor.shows(&part) => editor.choose(choice, None),
        _ => editor.set_shown(&part, is_shown),
    }
    Ok(())
}

fn clips(editor: &Editor) -> Value {
    let described = |(index, clip): (usize, &crate::Clip)| json!({ "name": clip.name(), "seconds": clip.duration(), "playing": editor.transport.clip == Some(index) });
    // The clip that tests joints is the editor's own tool, and nothing for a page to offer.
    let all = editor.models.first().clips().iter().enumerate();
    all.filter(|(_, clip)| clip.name() != FLEX_CLIP_NAME).map(described).collect()
}
