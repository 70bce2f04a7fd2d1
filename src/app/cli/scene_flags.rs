//! The flags that `view`, `render`, `pose` and `bake` share, and the scene that they describe.

use super::destination::InputFiles;
use super::flags::{ModelFlags, baked_if_asked};
use super::output::{warn, warn_unused, while_busy};
use super::values::{self, ArgChoices, Switch};
use crate::app::documents::{OpenedCharacters, SceneSource};
use crate::base::error::find;
use crate::base::limits;
use crate::character::{FLEX_CLIP_NAME, ShapeResolver};
use crate::crowd::{NamedLayer, find_clip_by_keyword, find_similar_clip};
use crate::scene::{GroupDescription, Layout, Placements, SceneDescription, is_scene_file};
use crate::{CharacterShape, Model, Shot, Variety, Warning, animation};
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub(super) struct SceneFlags {
    #[command(flatten)]
    pub model: ModelFlags,
    /// The clip to play; @flex is a generated test clip that bends each joint in turn
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Motion")]
    pub clip: Option<String>,
    /// A second clip, for the upper body or for this joint and all below it
    #[arg(long, value_name = "CLIP[@JOINT]", help_heading = "Motion")]
    layer: Option<String>,
    /// The time in the clip
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::number, allow_negative_numbers = true, help_heading = "Motion")]
    pub time: f32,
    /// This many different characters, who play everyday clips unless --clip is given
    #[arg(long, value_name = "N", group = "layout", help_heading = "Crowd")]
    pub crowd: Option<u64>,
    /// Make that crowd wander about
    #[arg(long, requires = "crowd", help_heading = "Crowd")]
    pub roam: bool,
    #[command(flatten)]
    pub variety: VarietyFlags,
    /// One character for each 48-byte ModelInstance record in the file
    #[arg(long, value_name = "FILE", group = "layout", help_heading = "Crowd")]
    instances: Option<PathBuf>,
    /// One character for each shape file, in a row; each may name its own model (repeatable)
    #[arg(long, value_name = "SHAPE", group = "layout", help_heading = "Crowd")]
    pub lineup: Vec<PathBuf>,
    /// Whether distant characters use simplified levels of detail [default: on for pictures of crowds]
    #[arg(long, choices = "on|off", help_heading = "Crowd")]
    pub lod: Option<Switch>,
}

#[derive(Args)]
pub(super) struct VarietyFlags {
    /// The random seed of the crowd, or of --shuffle [default: 1]
    #[arg(long, value_name = "S", help_heading = "Crowd")]
    seed: Option<u64>,
    /// How much the crowd's people differ [default: 0.5]
    #[arg(long, value_name = "0..1", value_parser = values::fraction, allow_negative_numbers = true, help_heading = "Crowd")]
    variation: Option<f32>,
}

/// A scene with its people placed, and the files that it was made from.
pub(super) struct LoadedShot {
    pub shot: Shot,
    /// The file that an output in a folder is named after.
    pub file: Option<PathBuf>,
    pub inputs: Vec<PathBuf>,
}

impl SceneFlags {
    /// Loads the scene file, or the scene that the flags describe, once `change` has seen it. It prints their warnings.
    pub fn load(&mut self, change: impl FnOnce(&mut SceneDescription) -> Result<()>) -> Result<LoadedShot> {
        let (mut source, opened) = match self.scene_file()? {
            Some(source) => (source, None),
            None => self.for_output().map(|(source, opened)| (source, Some(opened)))?,
        };
        change(&mut source.scene)?;
        let shot = load(source)?;
        let mut inputs: Vec<PathBuf> = shot.files().into_iter().chain(self.model.files()).collect();
        let mut file = self.model.model.as_deref();
        match &opened {
            Some(opened) => {
                file = InputFiles::from(opened).file;
                inputs.extend_from_slice(&opened.inputs);
            }
            // The warnings of characters that came from flags were printed when they were opened.
            None => warn(shot.warnings()),
        }
        Ok(LoadedShot { shot, file: file.map(PathBuf::from), inputs })
    }

    /// Takes out the seed and the variation, which are then a shuffle's. A character alone becomes a crowd of one.
    pub fn take_variety(&mut self) -> (Option<u64>, Option<f32>) {
        let is_scene = self.model.model.as_deref().is_some_and(is_scene_file);
        if !is_scene && self.instances.is_none() && self.lineup.is_empty() {
            self.crowd.get_or_insert(1);
        }
        self.model.keeps_sliders = true;
        (self.variety.seed.take(), self.variety.variation.take())
    }

    /// Whether they ask for motion, or for people in places, apart from a `--crowd`.
    pub fn stages_people(&self) -> bool {
        self.clip.is_some()
            || self.layer.is_some()
            || self.roam
            || self.instances.is_some()
            || !self.lineup.is_empty()
    }

    /// The scene for the editor, which applies import options by itself and can change the clip later.
    pub fn for_editor(&self) -> Result<SceneSource> {
        if let Some(source) = self.scene_file()? {
            return Ok(source);
        }
        let opened = self.open()?;
        // The Crowd panel can make a crowd of one character later, but not of these.
        if self.instances.is_some() || !self.lineup.is_empty() {
            self.variety.warn_unused();
        }
        let mut source = self.describe(&opened, true)?;
        if let [group @ GroupDescription { layout: Some(Layout::Single), .. }] = &mut source.scene.groups[..]
        {
            (group.seed, group.variation) = (self.variety.seed, self.variety.variation);
        }
        Ok(source)
    }

    /// The scene for `render` or `pose`, and the characters in it. MODEL must not be a scene file.
    pub fn for_output(&mut self) -> Result<(SceneSource, OpenedCharacters)> {
        self.model.has_fixed_sliders = self.crowd.is_none() && !self.model.keeps_sliders;
        let opened = self.open()?;
        if self.crowd.is_none() {
            self.warn_of_unused_flags(&opened);
        }
        let opened = if self.lineup.is_empty() && !self.roam { baked_if_asked(opened)? } else { opened };
        Ok((self.describe(&opened, false)?, opened))
    }

    /// Opens MODEL if it is a scene file, which takes no flags for crowds or clips.
    pub fn scene_file(&self) -> Result<Option<SceneSource>> {
        let source = self.model.scene()?;
        let has_people = self.crowd.is_some() || self.instances.is_some() || !self.lineup.is_empty();
        let is_varied = self.variety.seed.is_some() || self.variety.variation.is_some();
        let is_played = self.clip.is_some() || self.layer.is_some();
        ensure!(
            source.is_none() || !(has_people || is_varied || is_played),
            "a scene has its own groups and clips, and takes no flags for those"
        );
        Ok(source)
    }

    fn open(&self) -> Result<OpenedCharacters> {
        limits::CHARACTERS.check(self.crowd.unwrap_or(0))?;
        let mut opened = self.model.open_lineup(&self.lineup)?;
        opened.inputs.extend(self.instances.clone());
        Ok(opened)
    }

    /// Warns of the flags that have no effect without `--crowd`.
    fn warn_of_unused_flags(&self, opened: &OpenedCharacters) {
        self.variety.warn_unused();
        let model = &self.model;
        let ranges = [
            ("--heights", model.heights.is_some()),
            ("--population", model.population.is_some()),
            ("--ages", model.ages.is_some()),
        ];
        for (flag, _) in ranges.into_iter().filter(|(_, is_given)| *is_given) {
            warn_unused(flag, "without --crowd");
        }
        let is_playing = self.clip.is_some() || self.layer.is_some() || opened.primary.is_preview_figure;
        if !is_playing && self.time != 0.0 {
            warn_unused("--time", "without --clip");
        }
    }

    fn describe(&self, opened: &OpenedCharacters, is_for_editor: bool) -> Result<SceneSource> {
        let Variety { seed, variation, .. } = self.variety.variety();
        let mut template = GroupDescription {
            layout: Some(if self.lineup.is_empty() { Layout::Single } else { Layout::Lineup }),
            clips: self.clip.iter().cloned().collect(),
            layer: self.layer.clone(),
            ..GroupDescription::default()
        };
        if self.crowd.is_some() {
            (template.layout, template.count) = (Some(Layout::Crowd), self.crowd);
            (template.seed, template.variation) = (Some(seed), Some(variation));
        } else if let Some(file) = &self.instances {
            (template.layout, template.places) =
                (Some(Layout::Instances), Some(Placements::File(file.clone())));
        }
        let mut source = opened.scene(&template);
        let SceneSource { scene, assets, .. } = &mut source;
        assets.adds_preview_clips = is_for_editor;
        if !is_for_editor {
            assets.imported = opened.characters().into_iter().map(|(one, _)| one.model.clone()).collect();
        }
        // A picture of one character plays only a clip that it has, so that a mistyped name is an error.
        let borrows = is_for_editor
            || template.layout != Some(Layout::Single)
            || self.clip.as_deref() == Some(FLEX_CLIP_NAME);
        let mut models = Vec::new();
        for (index, group) in scene.groups.iter().enumerate() {
            let character = assets.character(scene, index, group)?;
            models.push(if borrows { character.model } else { character.imported });
        }
        let clips = self.clips(&models, opened.primary.is_preview_figure)?;
        if let Some(text) = self.layer.as_ref().filter(|_| !self.roam) {
            // As with `--clip`, a similar name will not do for the first model.
            let NamedLayer { clip, .. } = NamedLayer::parse(text, &models[0]);
            if clip != FLEX_CLIP_NAME {
                models[0].find_clip(&clip)?;
            }
        }
        scene.play(models.iter().zip(clips.iter().copied()), self.layer.as_deref());
        if self.roam {
            // Agents need the root motion that `--in-place` may have taken out of that model.
            assets.imported.clear();
            make_roaming(&mut scene.groups[0], &models[0], clips[0], &opened.shape)?;
        }
        Ok(source)
    }

    /// Chooses the clip for each group's model. Different models rarely call a clip the same, so among several a
    /// similar name will do. When the figure previews an animation file, that file's first clip is the default.
    fn clips(&self, models: &[Model], is_preview_figure: bool) -> Result<Vec<Option<usize>>> {
        if let Some(added) = models[0].file().added_clips.first().filter(|_| is_preview_figure)
            && let Ok(own) = find("clip", self.clip.as_deref().unwrap_or("0"), &added.names)
        {
            let clip_of = |model: &Model| model.is(&models[0]).then_some(added.first + own);
            return Ok(models.iter().map(clip_of).collect());
        }
        let Some(name) = &self.clip else { return Ok(vec![None; models.len()]) };
        let is_first_use = |index: &usize| !models[..*index].iter().any(|model| model.is(&models[*index]));
        let distinct: Vec<usize> = (0..models.len()).filter(is_first_use).collect();
        let clips: Vec<_> = models.iter().map(|model| find_similar_clip(model, name)).collect();
        let (count, lacking) = (distinct.len(), distinct.iter().filter(|&&one| clips[one].is_none()).count());
        if count == 1 || lacking == count {
            return Ok(vec![Some(models[0].find_clip(name)?); models.len()]);
        }
        if lacking > 0 {
            let repair = format!("{lacking} of the {count} models have no such clip, and stand at rest");
            warn(&[Warning::repaired(format!("--clip {name:?}"), repair)]);
        }
        Ok(clips)
    }
}

/// Loads a scene's assets and places its people, with a spinner if that takes long.
pub(super) fn load(mut source: SceneSource) -> Result<Shot> {
    let scene = std::mem::take(&mut source.scene);
    let shot = while_busy("Placing people", || Shot::new(scene, &mut source.assets));
    Ok(shot.map_err(|error| source.with_file_context(error))?)
}

/// Turns a crowd into agents who wander about, with the chosen clip or else a gait.
fn make_roaming(
    group: &mut GroupDescription,
    model: &Model,
    clip: Option<usize>,
    shape: &CharacterShape,
) -> Result<()> {
    let speeds = animation::walking_speeds(model, &ShapeResolver::new(model).resolve(shape)?);
    let clip = clip
        .or_else(|| find_clip_by_keyword(model, "walk"))
        .or_else(|| speeds.iter().position(|&speed| speed > 0.0));
    // Naming a clip that a humanoid lacks makes its group borrow the figure's.
    let borrowed = Some("walk").filter(|_| model.body().is_ok());
    if clip.map_or(borrowed.is_none(), |clip| speeds[clip] == 0.0) {
        warn_unused("--roam", "without a walk or a run, so everyone stays on their spot");
    }
    group.layout = None;
    group.clips =
        clip.map(|clip| model.clips()[clip].name()).or(borrowed).map(str::to_owned).into_iter().collect();
    Ok(())
}

impl VarietyFlags {
    pub fn variety(&self) -> Variety {
        let Variety { seed, variation, clip } = Variety::default();
        Variety { seed: self.seed.unwrap_or(seed), variation: self.variation.unwrap_or(variation), clip }
    }

    /// Warns of these flags if they were given, for when there is no crowd to vary.
    pub fn warn_unused(&self) {
        for (flag, is_given) in [("--seed", self.seed.is_some()), ("--variation", self.variation.is_some())] {
            if is_given {
                warn_unused(flag, "without --crowd");
            }
        }
    }
}
