//! Serialising shape and scene files, with paths relative to the saved file and an earlier file's comments kept.

use crate::base::platform::{absolute, canonical};
use crate::character::TargetModel;
use crate::formats::{BuiltIn, folder_of, prepend_comments, read_text, three_way_merge};
use crate::scene::{AmbientSource, CharacterSource, GroupDescription, Placements, SceneDescription};
use crate::{CharacterShape, Result};
use std::path::{Path, PathBuf};

/// The folder of a file that is being saved, which its paths are made relative to.
struct SaveFolder(PathBuf);

impl SaveFolder {
    fn of(file: &Path) -> Result<Self> {
        Ok(Self(resolved(folder_of(file))?))
    }

    fn relative_path(&self, file: &Path) -> Result<PathBuf> {
        if BuiltIn::named(file)?.is_some() {
            return Ok(file.file_name().unwrap_or_default().into());
        }
        let file = resolved(file)?;
        let relative = pathdiff::diff_paths(&file, &self.0).unwrap_or(file);
        Ok(relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
    }

    /// Returns the shape with relative paths. Without a `target`, it names no model.
    fn shape(&self, shape: &CharacterShape, target: Option<&TargetModel>) -> Result<CharacterShape> {
        let named = |target: &TargetModel| {
            target.path().map_or_else(|| Ok(target.to_string().into()), |model| self.relative_path(model))
        };
        let mut stored = CharacterShape { target: target.map(named).transpose()?, ..shape.clone() };
        for animation in &mut stored.animations {
            animation.file = self.relative_path(&animation.path())?;
        }
        for wear in &mut stored.wear {
            wear.file = self.relative_path(&wear.path())?;
        }
        Ok(stored)
    }

    fn scene(&self, scene: &SceneDescription) -> Result<SceneDescription> {
        let moved = |file: &Path| self.relative_path(&scene.path_of(file));
        let mut stored = scene.clone();
        for set_model in &mut stored.set {
            set_model.model = moved(&set_model.model)?;
        }
        for group in &mut stored.groups {
            match &mut group.character {
                Some(CharacterSource::File(file)) => *file = moved(file)?,
                Some(CharacterSource::Shape(shape)) => {
                    let target = TargetModel::of(shape, &scene.folder.join("character"))?;
                    **shape = self.shape(shape, Some(&target.unwrap_or(TargetModel::Figure)))?;
                }
                None => {}
            }
            for animation in &mut group.animations {
                animation.file = self.relative_path(&animation.path())?;
            }
            if let Some(Placements::File(file)) = &mut group.places {
                *file = moved(file)?;
            }
        }
        for name in stored.light.environment.iter_mut().chain(&mut stored.shuffle.environments) {
            if let AmbientSource::File(file) = scene.ambient_source_named(name) {
                *name = self.relative_path(&file)?.to_string_lossy().into_owned();
            }
        }
        Ok(stored)
    }
}

/// The canonical path, of a file that may be missing.
fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    canonical(path).or_else(|_| match path.file_name() {
        Some(name) => Ok(resolved(folder_of(path))?.join(name)),
        None => absolute(path),
    })
}

fn pretty(value: &impl serde::Serialize) -> Result<String> {
    Ok(with_points_on_one_line(&serde_json::to_string_pretty(value).map_err(std::io::Error::other)?))
}

/// Parses the text of the file at a path, and serialises it again in the standard form.
type Normalize = fn(&str, &Path) -> Result<String>;

fn normalized_shape(text: &str, file: &Path) -> Result<String> {
    let mut shape = CharacterShape::from_json(text)?;
    shape.set_folder(folder_of(file));
    pretty(&SaveFolder::of(file)?.shape(&shape, TargetModel::of(&shape, file)?.as_ref())?)
}

fn normalized_scene(text: &str, file: &Path) -> Result<String> {
    pretty(&SaveFolder::of(file)?.scene(&SceneDescription::from_json(text, folder_of(file))?)?)
}

/// The result is equal for two texts in the standard form that differ at most in the order of their sliders and proportions.
fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().map(|line| line.trim_end_matches(',')).collect();
    lines.sort_unstable();
    lines
}

/// Gives `fresh` the comments and formatting of an `earlier` file. It fails if the text could not be read back.
fn with_formatting_of(
    earlier: Option<&Path>,
    fresh: String,
    file: &Path,
    normalize: Normalize,
) -> Result<String> {
    let wanted = normalize(&fresh, file).map_err(|error| error.at("it could not be read back"))?;
    let Some((earlier, old)) = earlier.and_then(|path| Some((path, read_text(path).ok()?))) else {
        return Ok(fresh);
    };
    let is_right =
        |text: &String| normalize(text, file).is_ok_and(|own| sorted_lines(&own) == sorted_lines(&wanted));
    let mut bases = normalize(&old, earlier).into_iter().chain([old.clone()]);
    let merged = bases.find_map(|base| three_way_merge(&old, &base, &fresh).filter(is_right));
    Ok(merged.unwrap_or_else(|| prepend_comments(&old, &fresh)))
}

/// Refuses a scene that would make a file which cannot be read.
pub(crate) fn check_storable(scene: &SceneDescription) -> Result<()> {
    let mut scene = scene.clone();
    if scene.is_character_preview() {
        for shape in scene.groups.iter_mut().filter_map(GroupDescription::shape_mut) {
            // The model is open already, and saving names it by another path.
            shape.target = None;
            // A shape is checked by itself first, so that a message names no key of a scene that the user never wrote.
            shape.check().and_then(|()| CharacterShape::from_json(&pretty(shape)?))?;
        }
    }
    scene.check().and_then(|()| SceneDescription::from_json(&pretty(&scene)?, Path::new(""))).map(drop)
}

/// The text of a shape file that will be at `file`, for `model`.
pub(crate) fn shape_text(
    shape: &CharacterShape,
    model: Option<&Path>,
    file: &Path,
    earlier: Option<&Path>,
) -> Result<String> {
    // JSON has no infinite number, so such a shape would be written with `null` in its place.
    shape.check()?;
    let fresh = pretty(&SaveFolder::of(file)?.shape(shape, Some(&TargetModel::at(model)))?)?;
    with_formatting_of(earlier, fresh, file, normalized_shape)
}

pub(crate) fn scene_text(scene: &SceneDescription, file: &Path, earlier: Option<&Path>) -> Result<String> {
    with_formatting_of(earlier, pretty(&SaveFolder::of(file)?.scene(scene)?)?, file, normalized_scene)
}

/// Joins each list of numbers into one line. In pretty JSON, only the lines of such a list start with a number.
fn with_points_on_one_line(pretty: &str) -> String {
    let mut text = String::new();
    let mut follows_number = false;
    for line in pretty.lines() {
        let is_number =
            line.trim_start().starts_with(|letter: char| letter == '-' || letter.is_ascii_digit());
        if is_number && follows_number {
            text.push(' ');
        } else if !is_number && !follows_number && !text.is_empty() {
            text.push('\n');
        }
        text.push_str(if is_number || follows_number { line.trim_start() } else { line });
        follows_number = is_number;
    }
    text + "\n"
}
