//! The model as it is shown, which is slow to make and so is made away from the window's thread.

use super::document::Document;
use crate::edit::Adaptations;
use crate::formats::{folder_of, is_shape_file};
use crate::render::Inspection;
use crate::{CharacterShape, Gpu, Model, Renderer, RendererOptions, Result, Slider};
use std::collections::BTreeSet;
use std::path::Path;

macro_rules! presets {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../assets/presets/", $name, ".json")))),*] };
}

const FIGURE_PRESETS: &[(&str, &str)] =
    &presets!("athlete" "baker" "child" "dancer" "elder" "gardener" "sprite" "student");
const MOST_PRESETS: usize = 16;
const LARGEST_PRESET_BYTES: u64 = 1 << 20;

/// The part of a document that changes the model itself.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    adaptations: Adaptations,
    hidden: BTreeSet<String>,
}

impl Recipe {
    pub fn of(document: &Document) -> Self {
        let lineup = if let crate::crowd::Cast::Lineup(shapes) = &document.cast { &shapes[..] } else { &[] };
        let all = lineup
            .iter()
            .fold(CharacterShape::default(), CharacterShape::with_options_of)
            .with_options_of(&document.shape);
        Self { adaptations: Adaptations::of(&all), hidden: document.hidden.clone() }
    }

    pub fn model(&self, plain: &Model) -> Result<Model> {
        let mut model = plain.with(self.adaptations)?;
        model
            .contents
            .nodes
            .iter_mut()
            .filter(|node| self.hidden.contains(&node.name))
            .for_each(|node| node.mesh = None);
        Ok(model)
    }
}

pub(crate) struct Stage {
    pub recipe: Recipe,
    pub model: Model,
    pub sliders: Vec<Slider>,
    /// `None` until there is a device.
    pub renderer: Option<Renderer>,
    /// The heat map that the renderer has been given.
    pub heat: Option<Inspection>,
}

impl Stage {
    pub fn new(plain: &Model, recipe: Recipe, gpu: Option<&Gpu>) -> Result<Self> {
        let mut model = recipe.model(plain)?;
        if model.is_joint.contains(&true) {
            model = model.with_flex_clip()?;
        }
        let mut stage = Self { recipe, sliders: model.sliders(), model, renderer: None, heat: None };
        gpu.map(|gpu| stage.upload(gpu)).transpose()?;
        Ok(stage)
    }

    pub fn upload(&mut self, gpu: &Gpu) -> Result<()> {
        self.heat = None;
        self.renderer =
            Some(Renderer::new(&gpu.device, &gpu.queue, &self.model, &RendererOptions::default())?);
        Ok(())
    }
}

/// The figure's own, or the shape files beside a model that name it.
pub(super) fn presets(model: Option<&Path>) -> Vec<(String, CharacterShape)> {
    let Some(model) = model else {
        return FIGURE_PRESETS
            .iter()
            .filter_map(|&(name, text)| Some((name.to_owned(), CharacterShape::from_json(text).ok()?)))
            .collect();
    };
    let entries = std::fs::read_dir(folder_of(model)).into_iter().flatten().flatten();
    let small =
        entries.filter(|entry| entry.metadata().is_ok_and(|found| found.len() < LARGEST_PRESET_BYTES));
    let paths: BTreeSet<_> = small.map(|entry| entry.path()).filter(|path| is_shape_file(path)).collect();
    let names_it =
        |shape: &CharacterShape| shape.target.as_deref().and_then(Path::file_name) == model.file_name();
    let shapes = paths.iter().filter_map(|path| CharacterShape::open(path).ok()).filter(names_it);
    shapes.map(|shape| (shape.asset_id.clone(), shape)).take(MOST_PRESETS).collect()
}
