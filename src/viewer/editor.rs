//! What the viewer shows and edits. It needs no window: panels change it, and `settle` follows up.

use super::transport::Transport;
use crate::crowd::{Cast, Orbit};
use crate::{
    CharacterShape, Crowd, FrameStats, JointProportion, Model, Result, Scene, Slider, Variety, Warning,
};
use std::path::PathBuf;

macro_rules! presets {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../assets/presets/", $name, ".json")))),*] };
}

const FIGURE_PRESETS: &[(&str, &str)] =
    &presets!("athlete" "baker" "child" "dancer" "elder" "gardener" "sprite" "student");

/// What the command line asked for.
pub(crate) struct Opening {
    /// `None` for the built-in figure.
    pub path: Option<PathBuf>,
    pub shape: CharacterShape,
    pub warnings: Vec<Warning>,
    pub cast: Cast,
    pub variety: Variety,
    pub clip: Option<usize>,
    pub time: f32,
    pub detail_levels: bool,
}

pub(crate) struct Editor {
    pub model: Model,
    pub name: String,
    pub sliders: Vec<Slider>,
    pub presets: Vec<(&'static str, CharacterShape)>,
    pub warnings: Vec<Warning>,
    pub shape: CharacterShape,
    pub cast: Cast,
    /// Kept while there is no crowd, for when there is one.
    pub variety: Variety,
    pub transport: Transport,
    pub scene: Scene,
    pub orbit: Orbit,
    /// Set to have the camera frame everyone.
    pub wants_framing: bool,
    pub crowd: Crowd,
    pub stats: FrameStats,
    pub frame_ms: f32,
    /// Why the last change could not be shown.
    pub problem: Option<String>,
    /// What `crowd` was made from.
    shown: (CharacterShape, Cast, Option<usize>),
}

impl Editor {
    pub fn new(model: Model, opening: Opening) -> Result<Self> {
        let Opening { path, shape, warnings, cast, variety, .. } = opening;
        let presets = FIGURE_PRESETS.iter().filter(|_| path.is_none());
        let presets = presets
            .map(|&(name, text)| Ok((name, CharacterShape::from_json(text)?)))
            .collect::<Result<_>>()?;
        let is_crowd = matches!(cast, Cast::Varied { .. });
        let clip = opening.clip.or_else(|| Transport::first_clip(&model).filter(|_| !is_crowd));
        let crowd = cast.crowd(&model, &shape, clip)?;
        let (yaw, pitch) = cast.angles(&model);
        let mut scene = Scene { ground: crowd.floor(&model), ..Scene::default() };
        scene.detail_tolerance *= f32::from(opening.detail_levels);
        Ok(Self {
            name: path
                .as_deref()
                .and_then(|path| path.file_name())
                .map_or("Built-in figure".into(), |name| name.to_string_lossy().into()),
            sliders: model.sliders(),
            transport: Transport::new(clip, opening.time),
            orbit: Orbit { target: Default::default(), yaw, pitch, distance: 1.0 },
            wants_framing: true,
            stats: FrameStats::default(),
            frame_ms: 0.0,
            problem: None,
            shown: (shape.clone(), cast.clone(), clip),
            model,
            presets,
            warnings,
            shape,
            cast,
            variety,
            scene,
            crowd,
        })
    }

    pub fn slider_value(&self, slider: &Slider) -> f32 {
        let values = self.shape.sliders.iter().filter(|set| set.name == slider.name).map(|set| set.value);
        values
            .reduce(|sum, value| sum + value)
            .map_or(slider.default, |sum| sum.clamp(slider.min, slider.max))
    }

    /// A joint's scale and length.
    pub fn proportion(&self, joint: &str) -> (f32, f32) {
        let own = self.shape.proportions.iter().filter(|change| change.joint == joint);
        own.fold((1.0, 0.0), |(scale, length), JointProportion { scale: by, length: more, .. }| {
            (scale * by, length + more)
        })
    }

    /// Brings the crowd, the ground and the camera up to date with what the panels changed.
    pub fn settle(&mut self, aspect: f32) {
        if let Err(error) = self.update_crowd() {
            self.problem = Some(error.to_string());
            (self.shape, self.cast, self.transport.clip) = self.shown.clone();
        }
        if std::mem::take(&mut self.wants_framing) {
            let duration = self.transport.duration(&self.model);
            let times = [0.0, 0.25, 0.5, 0.75].map(|share| self.transport.clock + share * duration);
            self.orbit = Orbit::framing(
                &self.crowd.outline(&self.model, &times, |_| true),
                self.orbit.yaw,
                self.orbit.pitch,
                aspect,
            );
        }
        (self.scene.camera, self.scene.time) = (self.orbit.camera(), self.transport.clock);
    }

    fn update_crowd(&mut self) -> Result<()> {
        let (clip, recast) = (self.transport.clip, self.cast != self.shown.1);
        let changed = recast || self.shape != self.shown.0 || clip != self.shown.2;
        let only = self.crowd.ids().next().filter(|_| self.cast == Cast::One && !recast);
        match only {
            Some(only) => {
                if changed {
                    self.crowd.set_shape(only, &self.shape)?;
                }
                if self.crowd.playback(only)? != self.transport.playback() {
                    self.crowd.set_playback(only, self.transport.playback())?;
                }
            }
            None if changed => self.crowd = self.cast.crowd(&self.model, &self.shape, clip)?,
            None => {}
        }
        if changed {
            self.scene.ground = self.crowd.floor(&self.model);
            (self.shown, self.problem) = ((self.shape.clone(), self.cast.clone(), clip), None);
        }
        Ok(())
    }

    /// One is the edited character itself; more are varied around it.
    pub fn set_crowd_size(&mut self, count: usize) {
        let before = self.cast.angles(&self.model);
        self.cast =
            if count == 1 { Cast::One } else { Cast::Varied { count, variety: self.variety.clone() } };
        self.wants_framing |= count != self.crowd.len();
        if (self.orbit.yaw, self.orbit.pitch) == before {
            (self.orbit.yaw, self.orbit.pitch) = self.cast.angles(&self.model);
        }
    }
}
