//! The settings that all the pictures of a run share.

use crate::base::limits;
use crate::{Background, Labels, Picture, Result, Scene, Shot, ShotRenderer};

pub(crate) const DEFAULT_FPS: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct PictureOptions {
    pub size: [u32; 2],
    pub has_labels: bool,
    /// Flow leads one frame on, at this rate.
    pub fps: u32,
    pub is_transparent: bool,
    pub shadows: bool,
    pub msaa: bool,
    /// These stops are added to the scene's own.
    pub exposure: f32,
    /// With `None`, the shot decides.
    pub lods: Option<bool>,
}

impl PictureOptions {
    pub fn new(size: [u32; 2], has_labels: bool) -> Self {
        Self {
            size,
            has_labels,
            fps: DEFAULT_FPS,
            is_transparent: false,
            shadows: true,
            msaa: true,
            exposure: 0.0,
            lods: None,
        }
    }

    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    pub fn renderer(&self, gpu: &crate::Gpu, shot: &Shot) -> Result<ShotRenderer> {
        ShotRenderer::with_lods(gpu, shot, self.lods.unwrap_or(shot.needs_lods()))
    }

    /// Draws a shot at the time that it has.
    pub fn draw_now(
        &self,
        renderer: &mut ShotRenderer,
        shot: &mut Shot,
    ) -> Result<(Picture, Option<Labels>)> {
        self.draw(renderer, shot, self.scenes(shot))
    }

    /// Returns a shot's scene now and one frame later.
    pub fn scenes(&self, shot: &Shot) -> [Scene; 2] {
        let scene = shot.scene();
        [scene, shot.scene_at(scene.time + 1.0 / self.fps as f32)]
    }

    /// Flow leads from the first scene to the second.
    pub fn draw(
        &self,
        renderer: &mut ShotRenderer,
        shot: &mut Shot,
        [scene, next]: [Scene; 2],
    ) -> Result<(Picture, Option<Labels>)> {
        let scene = Scene {
            shadows: self.shadows,
            background: if self.is_transparent { Background::Transparent } else { scene.background },
            exposure: scene.exposure + self.exposure,
            msaa: self.msaa,
            ..scene
        };
        if !self.has_labels {
            shot.seek(scene.time)?;
            return Ok((renderer.picture(shot, &scene, self.size)?, None));
        }
        // A scene cannot go on past the limit, though a clip can.
        let end = limits::SECONDS.max as f32;
        let next = Scene { time: if scene.time <= end { next.time.min(end) } else { next.time }, ..next };
        renderer
            .labeled_picture(shot, &scene, &next, self.size)
            .map(|(picture, labels)| (picture, Some(labels)))
    }
}
