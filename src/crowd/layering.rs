//! A layer by name, for everyone in a cast.

use super::everyday::clip_like;
use crate::{Layer, Model, Result};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layering {
    pub clip: String,
    /// `None` is the upper body.
    pub joint: Option<String>,
}

impl Layering {
    /// From `CLIP` or `CLIP@JOINT`. A clip's own name may have an `@` in it.
    pub fn parse(text: &str, model: &Model) -> Self {
        match text.rsplit_once('@') {
            Some((clip, joint)) if !clip.is_empty() && model.find_clip(text).is_err() => {
                Self { clip: clip.to_owned(), joint: Some(joint.to_owned()) }
            }
            _ => Self { clip: text.to_owned(), joint: None },
        }
    }

    fn layer(&self, model: &Model, clip: usize) -> Result<Layer> {
        match &self.joint {
            Some(joint) => Layer::below(model, joint, clip),
            None => Layer::upper_body(model, clip),
        }
    }

    /// With the model's like of the clip.
    pub fn on(&self, model: &Model) -> Result<Layer> {
        self.layer(model, clip_like(model, &self.clip).map_or_else(|| model.find_clip(&self.clip), Ok)?)
    }

    /// The first model must have the clip and the joint. Others play their like of it, if they can.
    #[cfg(feature = "editor")]
    pub fn apply(&self, crowds: &mut [super::Crowd]) -> Result<()> {
        for (index, crowd) in crowds.iter_mut().enumerate() {
            let model = crowd.model();
            let layer = match index {
                0 => Some(self.layer(model, model.find_clip(&self.clip)?)?),
                _ => self.on(model).ok(),
            };
            let Some(mut layer) = layer else { continue };
            for id in crowd.ids().collect::<Vec<_>>() {
                let playback = crowd.playback(id)?;
                // Each keeps its own time, so that a crowd does not wave as one.
                if playback.current.clip().is_some() {
                    layer.playhead.phase = playback.current.phase;
                    layer.playhead.speed = playback.current.speed;
                }
                crowd.set_playback(id, playback.with_layer(layer))?;
            }
        }
        Ok(())
    }
}
