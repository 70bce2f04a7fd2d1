//! Timing a scene file, as `render` draws it.

use super::report::Workload;
use crate::ShotRenderer;
use crate::{FrameStats, Picture, Result, Scene, Shot, Studio};
use std::time::{Duration, Instant};

pub(super) struct PlayedScene {
    pub shot: Shot,
    pub renderer: ShotRenderer,
    pub start_time: f32,
    pub shadows: bool,
    pub msaa: bool,
}

impl PlayedScene {
    fn scene(&self) -> Scene {
        Scene { shadows: self.shadows, msaa: self.msaa, ..self.shot.scene() }
    }
}

impl Workload for PlayedScene {
    fn advance(&mut self, frame: u32) -> Result<Duration> {
        let begun = Instant::now();
        self.shot.seek(self.start_time + frame as f32 / 60.0)?;
        Ok(begun.elapsed())
    }

    fn submit(&mut self, target: &wgpu::TextureView) -> Result<FrameStats> {
        self.renderer.submit(&self.shot, &self.scene(), target)
    }

    fn picture(&mut self, size: [u32; 2]) -> Result<Picture> {
        self.renderer.picture(&self.shot, &self.scene(), size)
    }

    fn studio(&mut self) -> &mut Studio {
        &mut self.renderer.studio
    }
}
