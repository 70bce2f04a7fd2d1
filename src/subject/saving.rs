//! The text of shape and scene files, with their paths as the way from where they will be.

use crate::formats::{BuiltIn, Target, folder_of, read_text, updated};
use crate::platform::{absolute, canonical};
use crate::shot::{Ambience, Character, Description, GivenPlaces};
use crate::{CharacterShape, Result};
use std::path::{Path, PathBuf};

/// The folder of a file that is being saved.
struct Home(PathBuf);

impl Home {
    fn of(file: &Path) -> Result<Self> {
        Ok(Self(canonical(folder_of(file))?))
    }

    fn way_to(&self, file: &Path) -> Result<PathBuf> {
        if BuiltIn::named(file)?.is_some() {
            return Ok(file.file_name().unwrap_or_default().into());
        }
        let file = canonical(file).or_else(|_| absolute(file))?;
        let way = pathdiff::diff_paths(&file, &self.0).unwrap_or(file);
        Ok(way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into())
    }

    fn shape(&self, shape: &CharacterShape, model: Option<&Path>) -> Result<CharacterShape> {
        let target =
            model.map_or_else(|| Ok(Target::Figure.to_string().into()), |model| self.way_to(model))?;
        let mut stored = CharacterShape { target: Some(target), ..shape.clone() };
        for animation in &mut stored.animations {
            animation.file = self.way_to(&animation.path())?;
        }
        for wear in &mut stored.wear {
            wear.file = self.way_to(&wear.path())?;
        }
        Ok(stored)
    }
}

/// `fresh`, with the comments and the layout of an `earlier` file if it can keep them.
fn in_layout_of<T: PartialEq>(
    earlier: Option<&Path>,
    fresh: String,
    meaning: impl Fn(&String) -> Option<T>,
) -> String {
    let edited = earlier.and_then(|earlier| updated(&read_text(earlier).ok()?, &fresh));
    edited.filter(|text| meaning(text) == meaning(&fresh)).unwrap_or(fresh)
}

/// The text of a shape file that will be at `file`, for `model`.
pub(crate) fn shape_text(
    shape: &CharacterShape,
    model: Option<&Path>,
    file: &Path,
    earlier: Option<&Path>,
) -> Result<String> {
    let fresh = serde_json::to_string_pretty(&Home::of(file)?.shape(shape, model)?)
        .map_err(std::io::Error::other)?
        + "\n";
    // JSON has no infinite number, so such a shape would be written with `null` in its place.
    shape.check()?;
    CharacterShape::from_json(&fresh).map_err(|error| error.at("it could not be read back"))?;
    Ok(in_layout_of(earlier, fresh, |text| {
        let mut shape = CharacterShape::from_json(text).ok()?;
        shape.sliders.sort_by(|a, b| a.name.cmp(&b.name));
        shape.proportions.sort_by(|a, b| a.joint.cmp(&b.joint));
        Some(shape)
    }))
}

pub(crate) fn scene_text(scene: &Description, file: &Path, earlier: Option<&Path>) -> Result<String> {
    let home = Home::of(file)?;
    let moved = |file: &Path| home.way_to(&scene.path_of(file));
    let mut stored = scene.clone();
    for piece in &mut stored.set {
        piece.model = moved(&piece.model)?;
    }
    for group in &mut stored.groups {
        match &mut group.character {
            Some(Character::File(file)) => *file = moved(file)?,
            Some(Character::Shape(shape)) => {
                let target = Target::of(shape, &scene.folder.join("character"))?;
                **shape = home.shape(shape, target.as_ref().and_then(Target::path))?;
            }
            None => {}
        }
        for animation in &mut group.animations {
            animation.file = home.way_to(&animation.path())?;
        }
        if let Some(GivenPlaces::File(file)) = &mut group.places {
            *file = moved(file)?;
        }
    }
    if let Ambience::File(file) = scene.ambience() {
        stored.light.environment = Some(home.way_to(&file)?.to_string_lossy().into_owned());
    }
    let fresh =
        with_points_on_one_line(&serde_json::to_string_pretty(&stored).map_err(std::io::Error::other)?);
    Ok(in_layout_of(earlier, fresh, |text| Description::from_json(text, Path::new("")).ok()))
}

/// Pretty JSON has a line for each number of a list, and no other line that starts as a number does.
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
