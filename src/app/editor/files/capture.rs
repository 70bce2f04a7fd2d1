//! Writing a screenshot of the viewport, or a video of the scene.

use crate::app::editor::state::{Activity, Editor, Outcome};
use crate::app::files::{check_output, write_file};
use crate::app::video::{VideoFormat, VideoSettings};
use crate::{Scene, Shot, ShotRenderer};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

const VIDEO_FPS: u32 = 30;

impl Editor {
    pub fn screenshot(&mut self, path: PathBuf) -> Result<()> {
        let size = self.picture_size;
        self.highlight = None;
        let picture = self
            .with_studio(|studio, crowds, scene| studio.picture_async(crowds, scene, size))
            .context("there is no picture yet")??;
        self.app.spawn_waiting(Activity::Saving, async move {
            let picture = picture.await?;
            write_file(&path, |out| Ok(picture.write_png(out)?))?;
            Ok(Outcome::Done(Some(format!("Saved {}", path.display()))))
        });
        Ok(())
    }

    /// Renders the scene to a video in the background. With no camera keys, the camera stays where it is now.
    pub fn render_video(&mut self, path: PathBuf) -> Result<()> {
        let scene = self.as_played(&self.document);
        let format = VideoFormat::of(&path).context("a video's name ends in .mp4, .webm or .gif")?;
        check_output(&path, format.extension(), &self.files_in_use())?;
        let size = self.app.video_size.unwrap_or(self.picture_size);
        let video = VideoSettings { format, size, fps: VIDEO_FPS, is_transparent: false };
        video.check()?;
        let gpu = self.app.gpu.clone().context("there is no picture yet")?;
        let mut assets = self.assets.clone();
        let Scene { camera, shadows, msaa, detail_tolerance, .. } = self.scene;
        let count = ((scene.seconds() * VIDEO_FPS as f32).round() as u32).max(1);
        let progress = self.app.write_progress.restarted();
        self.transport.playing = false;
        self.app.spawn(Activity::RenderingVideo(count), move || {
            let mut shot = Shot::new(scene, &mut assets)?;
            shot.scene = Scene { camera, shadows, msaa, detail_tolerance, ..shot.scene };
            let mut renderer = ShotRenderer::with_lods(&gpu, &shot, true)?;
            let pictures = (0..count).map(|frame| {
                anyhow::ensure!(progress.report(frame).is_continue(), "it was cancelled");
                shot.seek(frame as f32 / VIDEO_FPS as f32)?;
                Ok(renderer.picture(&shot, &shot.scene(), video.size)?)
            });
            match video.write(&path, pictures) {
                Err(_) if progress.is_cancelled.load(Ordering::Relaxed) => Ok(Outcome::Done(None)),
                outcome => outcome.map(|()| Outcome::Done(Some(format!("Wrote {}", path.display())))),
            }
        });
        Ok(())
    }
}
