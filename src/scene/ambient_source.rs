//! The source of ambient light, as `--environment` and a scene's `light.environment` name it.

use super::description::SceneDescription;
use crate::{Background, Environment, Lighting, Result, Scene};
use glam::Vec3;
use std::path::PathBuf;

/// The direction toward a mid-afternoon sun, over the left shoulder of a camera that looks from +Z.
pub(crate) const DEFAULT_SUN_DIRECTION: Vec3 = Vec3::new(-0.5, 0.72, 0.48);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum AmbientSource {
    Studio,
    Plain,
    Sky,
    File(PathBuf),
}

impl AmbientSource {
    pub fn named(name: &str) -> Self {
        match crate::base::names::folded(name).as_str() {
            "on" | "studio" => Self::Studio,
            "off" => Self::Plain,
            "sky" => Self::Sky,
            _ => Self::File(name.into()),
        }
    }

    /// The inverse of `named`. A file's path is made absolute, since a scene's paths start from its own folder.
    #[cfg(feature = "editor")]
    pub fn name(&self) -> Result<String> {
        Ok(match self {
            Self::Studio => "on".to_owned(),
            Self::Plain => "off".to_owned(),
            Self::Sky => "sky".to_owned(),
            Self::File(path) => crate::base::platform::absolute(path)?.to_string_lossy().into_owned(),
        })
    }

    /// Sets a scene's lighting and background, and returns the environment that its studio then needs.
    pub fn apply(&self, scene: &mut Scene) -> Result<Option<Environment>> {
        let environment = match self {
            Self::Studio | Self::Plain => None,
            Self::Sky => Some(Environment::sky(scene.to_light.unwrap_or(DEFAULT_SUN_DIRECTION))?),
            Self::File(path) => Some(Environment::open(path)?),
        };
        (scene.lighting, scene.background) = match self {
            Self::Studio => (Lighting::Studio, Background::Studio),
            Self::Plain => (Lighting::Plain, Background::Studio),
            Self::Sky | Self::File(_) => (Lighting::Environment, Background::Environment),
        };
        Ok(environment)
    }
}

impl SceneDescription {
    /// The source that the scene names. The default is the sky if it has a set, and otherwise the studio.
    pub fn ambient_source(&self) -> AmbientSource {
        match &self.light.environment {
            Some(name) => self.ambient_source_named(name),
            None if self.set.is_empty() => AmbientSource::Studio,
            None => AmbientSource::Sky,
        }
    }

    pub fn ambient_source_named(&self, name: &str) -> AmbientSource {
        match AmbientSource::named(name) {
            AmbientSource::File(file) => AmbientSource::File(self.path_of(&file)),
            source => source,
        }
    }
}
