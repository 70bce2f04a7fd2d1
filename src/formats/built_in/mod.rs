//! The files that come with the product, which any path names by ending in `builtin:NAME`.

mod everyday;
mod mesh_builder;
mod plaza;
mod town;

use super::makehuman::InstalledFile;
use crate::base::error::{find, invalid};
use crate::{Model, Result};
use std::path::Path;

const PREFIX: &str = "builtin:";
const ALL: [(&str, BuiltIn); 8] = [
    ("figure", BuiltIn::Figure),
    ("human", BuiltIn::Human),
    ("gestures", BuiltIn::Gestures),
    ("everyday", BuiltIn::Everyday),
    ("town", BuiltIn::Town),
    ("square", BuiltIn::Square),
    ("forecourt", BuiltIn::Forecourt),
    ("plaza", BuiltIn::Plaza),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BuiltIn {
    Figure,
    /// The realistic human, which must be installed first.
    Human,
    /// More clips for the figure.
    Gestures,
    /// Lifelike clips for any humanoid.
    Everyday,
    /// A static model of a town square.
    Town,
    /// A scene file that fills the town with people.
    Square,
    /// A static model of a modern square in front of a station.
    Forecourt,
    /// A scene file that fills the forecourt with realistic people.
    Plaza,
}

impl BuiltIn {
    /// Returns `None` for an ordinary path, and an error for an unknown `builtin:` name.
    pub fn named(path: &Path) -> Result<Option<Self>> {
        let name = crate::base::names::folded(&path.file_name().unwrap_or_default().to_string_lossy());
        if !name.starts_with(PREFIX) {
            return Ok(None);
        }
        Ok(Some(ALL[find("built-in file", &name, &ALL.map(|(name, _)| format!("{PREFIX}{name}")))?].1))
    }

    pub fn model(self) -> Result<Model> {
        match self {
            Self::Figure => super::read_gltf(include_bytes!("../../../assets/figure.glb"), None),
            Self::Human => InstalledFile::Human.model(),
            Self::Gestures => super::read_gltf(include_bytes!("../../../assets/gestures.glb"), None),
            Self::Everyday => everyday::everyday(),
            Self::Town => super::from_mesh(&town::town()?),
            Self::Forecourt => plaza::plaza(),
            Self::Square | Self::Plaza => {
                let name = ALL.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0);
                Err(invalid!("{PREFIX}{name} is a scene; it cannot stand for a model"))
            }
        }
    }

    /// Its text, if it is a scene file.
    pub fn scene_text(self) -> Option<&'static str> {
        match self {
            Self::Square => Some(include_str!("../../../assets/square.json")),
            Self::Plaza => Some(include_str!("../../../assets/plaza.json")),
            _ => None,
        }
    }
}
