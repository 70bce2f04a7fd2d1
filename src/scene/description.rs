//! The serde types of a scene file. `docs/scenes.md` describes each key.

use super::checks::at_key;
use super::direction::{AvoidList, CueDescription, Pick, Polygons, Then};
use super::ground_point::GroundPoint;
use super::path_or_value::PathOrValue;
use super::shuffle_ranges::ShuffleRanges;
use crate::asset::model::join_portable;
use crate::base::limits;
use crate::{Animation, CharacterShape, ModelInstance, Result};
use serde::{Deserialize, Deserializer, Serialize};
use std::path::{Path, PathBuf};

pub(super) const VERSION: u32 = 1;
const DEFAULT_SECONDS: f32 = 10.0;
const MAX_SECONDS: f32 = limits::SECONDS.max as f32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SceneDescription {
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    pub version: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set: Vec<SetModel>,
    pub groups: Vec<GroupDescription>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub camera: Vec<CameraKey>,
    #[serde(skip_serializing_if = "is_default")]
    pub light: LightDescription,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub shuffle: ShuffleRanges,
    /// The folder that its relative paths start from.
    #[serde(skip)]
    pub folder: PathBuf,
}

/// One static model of the set, and where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetModel {
    pub model: PathBuf,
    #[serde(default, skip_serializing_if = "is_default")]
    pub position: [f32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: f32,
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub scale: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GroupDescription {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub character: Option<CharacterSource>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub animations: Vec<Animation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variation: Option<f32>,
    /// These two go over those of its character's variety rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub population: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ages: Option<[f32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Vec<GroundPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Vec<GroundPoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub places: Option<Placements>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    /// The height of the floor that they are on, where the set has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<f32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub face: Option<GroundPoint>,
    /// The most people who stand in one ring, facing each other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub together: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Polygons>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Polygons>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<Then>,
    #[serde(skip_serializing_if = "AvoidList::is_empty")]
    pub avoid: AvoidList,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cues: Vec<CueDescription>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<PersonEdit>,
}

/// A fixed arrangement of a group's people, who then stay where they are. A group with none is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Layout {
    /// The character itself, at the origin.
    Single,
    /// Varied people, as `Crowd::varied` places them.
    Crowd,
    /// The character itself, in one row with the scene's other lineup groups.
    Lineup,
    /// The character itself, with its origin at each of the group's places.
    Instances,
}

/// A group's character: the path of a model or a shape file, or a shape that is written out in the scene.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum CharacterSource {
    File(PathBuf),
    Shape(Box<CharacterShape>),
}

/// A group's `places`: a file of `ModelInstance` records, or a list of `[x, y, z, heading]`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Placements {
    File(PathBuf),
    Listed(Vec<[f32; 4]>),
}

// Serde's derived reader for an untagged enum would not say which key or number inside it is wrong.
impl<'de> Deserialize<'de> for CharacterSource {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let expected = "the path of a model or a shape file, or a shape";
        source.deserialize_any(PathOrValue { path: Self::File, value: Self::Shape, expected })
    }
}

impl<'de> Deserialize<'de> for Placements {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let expected = "a list of [x, y, z, heading], or the path of a file of records";
        source.deserialize_any(PathOrValue { path: Self::File, value: Self::Listed, expected })
    }
}

/// One person's own appearance, and in a group with a layout, their own place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PersonEdit {
    pub index: usize,
    pub shape: CharacterShape,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "super::stored_instance")]
    pub instance: Option<ModelInstance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CameraKey {
    #[serde(default)]
    pub time: f32,
    pub eye: [f32; 3],
    #[serde(default = "chest_height")]
    pub target: [f32; 3],
    #[serde(default = "default_field_of_view")]
    pub field_of_view: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct LightDescription {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub environment: Option<String>,
    /// The distance at which things are half lost in haze, or 0 for no haze.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub haze: Option<f32>,
    #[serde(skip_serializing_if = "is_default")]
    pub exposure: f32,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> f32 {
    1.0
}

fn is_one(value: &f32) -> bool {
    *value == 1.0
}

fn chest_height() -> [f32; 3] {
    [0.0, 1.0, 0.0]
}

fn default_field_of_view() -> f32 {
    35.0
}

impl Default for SceneDescription {
    fn default() -> Self {
        Self {
            schema: None,
            version: VERSION,
            set: Vec::new(),
            groups: Vec::new(),
            camera: Vec::new(),
            light: LightDescription::default(),
            duration: None,
            shuffle: ShuffleRanges::default(),
            folder: PathBuf::new(),
        }
    }
}

impl SceneDescription {
    pub fn path_of(&self, file: &Path) -> PathBuf {
        join_portable(&self.folder, file)
    }

    /// Whether it only shows characters, as `--crowd`, `--lineup`, `--instances` or a character alone do.
    ///
    /// Such a scene is lit and framed as a product shot, loops one clip, and is edited in the character's panels.
    pub fn is_character_preview(&self) -> bool {
        let is_plain = |group: &GroupDescription| {
            group.layout.is_some()
                && group.animations.is_empty()
                && !matches!(group.character, Some(CharacterSource::File(_)))
        };
        self.set.is_empty()
            && self.camera.is_empty()
            && self.duration.is_none()
            && !self.groups.is_empty()
            && self.groups.iter().all(is_plain)
    }

    /// Prefixes an error with its key, unless the scene may have been made of flags, which have no keys.
    pub(super) fn at_key<T>(&self, key: impl std::fmt::Display, outcome: Result<T>) -> Result<T> {
        if self.is_character_preview() { outcome } else { at_key(key, outcome) }
    }

    /// The points of everywhere that a group starts or is sent.
    pub fn region_points(&self) -> impl Iterator<Item = &GroundPoint> {
        self.groups
            .iter()
            .flat_map(|group| group.outline().chain(group.goals().flat_map(|(_, to)| &to.0).flatten()))
    }

    /// The scene's duration, which defaults to the time of its last camera key, or else to some time after its last cue.
    pub fn seconds(&self) -> f32 {
        let last_key = self.camera.iter().map(|key| key.time).fold(0.0, f32::max);
        let cues = self
            .groups
            .iter()
            .flat_map(|group| &group.cues)
            .map(|cue| cue.time + cue.spread.unwrap_or(0.0) + DEFAULT_SECONDS / 2.0);
        self.duration.unwrap_or(if last_key > 0.0 {
            last_key
        } else {
            cues.fold(DEFAULT_SECONDS, f32::max).min(MAX_SECONDS)
        })
    }
}

impl GroupDescription {
    /// The seed of the group with this index.
    pub fn seed_at(&self, index: usize) -> u64 {
        self.seed.unwrap_or(index as u64 + 1)
    }

    /// How much its `count` people differ. An agent alone with a `character` is most likely meant to be that very character.
    pub fn variation_for(&self, count: usize) -> f32 {
        let is_drawn = self.layout.is_some() || self.population.is_some() || self.ages.is_some();
        let is_the_character = count == 1 && self.character.is_some() && !is_drawn;
        self.variation.unwrap_or(if is_the_character { 0.0 } else { crate::Variety::default().variation })
    }

    /// Puts its population and ages into its character's shape.
    pub fn apply_population(&self, shape: &mut crate::CharacterShape) {
        shape.variety.population = self.population.clone().or(shape.variety.population.take());
        shape.variety.ages = self.ages.or(shape.variety.ages);
    }

    /// The corners of its area or its entrances, or the points of its path.
    pub fn outline(&self) -> impl Iterator<Item = &GroundPoint> {
        self.area.iter().chain(&self.path).chain(self.from.iter().flat_map(|from| &from.0)).flatten()
    }

    /// Its `floor`, or else the mean of the heights that its points have.
    pub fn floor_height(&self) -> Option<f32> {
        self.floor.or_else(|| GroundPoint::mean_height(self.outline()))
    }

    /// Returns its own goal and its cues', each with its key.
    pub fn goals(&self) -> impl Iterator<Item = (String, &Polygons)> {
        let of_cues = self
            .cues
            .iter()
            .enumerate()
            .filter_map(|(index, cue)| Some((format!("cues[{index}].to"), cue.to.as_ref()?)));
        self.to.iter().map(|to| ("to".to_owned(), to)).chain(of_cues)
    }

    pub fn has_goal(&self) -> bool {
        self.goals().next().is_some()
    }

    /// Whether its people enter, go to a goal or take cues.
    pub fn has_script(&self) -> bool {
        self.from.is_some() || self.to.is_some() || !self.cues.is_empty()
    }

    /// Returns the names of its clips and of its cues'.
    pub fn all_clips(&self) -> impl Iterator<Item = &String> + Clone {
        self.clips.iter().chain(self.cues.iter().flat_map(|cue| &cue.clips))
    }
}
