//! Keeping the displayed scene in step with the document and the clock.

use crate::app::documents::framing_points;
use crate::app::editor::state::{Editor, LoadedModel, LoadedScene, presets};
use crate::scene::{OrbitCamera, SceneDescription, camera_at};
use crate::{GpuModel, Result, Scene};
use glam::Vec3;

/// The result of trying to display a document.
pub(crate) enum ShowResult {
    Shown,
    /// The scene must be loaded again first, in the background.
    NeedsLoading,
}

impl Editor {
    /// A document as it is shown and saved: with the timeline's clip, and without the people beyond its counts.
    pub fn as_played(&self, document: &SceneDescription) -> SceneDescription {
        let mut scene = document.without_absent_people();
        self.transport.write_to(&mut scene, self.models.iter());
        scene
    }

    /// Updates the viewport to a scene from `as_played`, unless that needs loading.
    pub fn show(&mut self, scene: SceneDescription, is_dragging: bool) -> Result<ShowResult> {
        // This comes first, since a preview may show the same description on models that lack what it adds.
        if !self.shot.can_update_to(&scene) {
            return Ok(ShowResult::NeedsLoading);
        }
        if scene == self.shot.description && (is_dragging || !self.shot.is_stale) {
            return Ok(ShowResult::Shown);
        }
        self.update_shot(scene, is_dragging).map(|()| ShowResult::Shown)
    }

    /// Lets sliders go on reshaping the displayed models while new ones load.
    pub fn preview_draft(&mut self, is_dragging: bool) {
        let scene = self.as_played(&self.document);
        if self.shot.can_lay_out(&scene) && scene != self.shot.description {
            // An error here comes up again, and is reported, when the edit is validated.
            let _ = self.update_shot(scene, is_dragging);
        }
    }

    fn update_shot(&mut self, scene: SceneDescription, is_dragging: bool) -> Result<()> {
        let (person_count, angles) = (self.person_count(), self.shot.default_angles());
        let has_new_light = scene.light.environment != self.shot.description.light.environment;
        self.seek_time = None;
        if let Err(error) = self.shot.update(scene, is_dragging.then(|| self.orbit.camera().eye)) {
            // The clip or the layer that was asked for may be the cause.
            self.transport.read_from(&self.shot.description, self.models.first());
            return Err(error);
        }
        if has_new_light {
            self.watch_files();
        }
        self.reframe_if_changed(person_count, angles);
        Ok(())
    }

    /// Frames a crowd whose size has changed, or a scene that has grown from one person.
    /// A camera that the user has not turned goes to the new default angles.
    fn reframe_if_changed(&mut self, person_count: usize, angles: (f32, f32)) {
        let is_framed =
            self.shot.description.is_character_preview() || (person_count == 1 && !self.follows_keys);
        if is_framed && self.person_count() != person_count {
            self.wants_framing = true;
            if (self.orbit.yaw, self.orbit.pitch) == angles {
                (self.orbit.yaw, self.orbit.pitch) = self.shot.default_angles();
            }
        }
    }

    /// Switches to a newly loaded scene of the same document, keeping the clip, the joint and the picked person.
    pub fn install_scene(&mut self, LoadedScene { shot, assets, mut models }: LoadedScene) {
        let (person_count, angles, files) =
            (self.person_count(), self.shot.default_angles(), self.shot.files());
        if shot.characters.len() == self.shot.characters.len() {
            models.edited = self.models.edited;
        } else {
            self.picked = None;
        }
        self.transport.keep_by_name(self.models.first(), models.first());
        let (old, new) = (&self.models.edited().model, &models.edited().model);
        self.joint = self.joint.and_then(|joint| {
            new.joint_nodes().find(|&node| new.nodes()[node].name == old.nodes()[joint].name)
        });
        (self.shot, self.assets, self.models) = (shot, assets, models);
        (self.seek_time, self.highlight) = (None, None);
        self.play_added();
        self.reframe_if_changed(person_count, angles);
        if self.shot.files() != files {
            self.files.presets = presets(&self.shot);
            self.watch_files();
        }
    }

    /// Moves everyone, and the camera, to where the clock has them.
    pub fn follow_clock(&mut self) {
        let (clock, seconds) = (&mut self.transport.clock, self.shot.duration());
        if !self.shot.description.is_character_preview()
            && (*clock < 0.0 || (*clock > seconds && self.transport.playing))
        {
            *clock = 0.0;
        }
        let time = *clock;
        if self.wants_framing {
            self.end_close_up();
            (self.follows_keys, self.camera_move) = (false, None);
        }
        let keyed = camera_at(&self.shot.description.camera, time).filter(|_| self.follows_keys);
        if let Err(error) = self.move_people(time) {
            self.app.problem = Some(error.to_string());
            self.transport.playing = false;
        }
        if std::mem::take(&mut self.wants_framing) {
            let [width, height] = self.picture_size.map(|side| side as f32);
            self.orbit =
                OrbitCamera::framing(&self.outline(), self.orbit.yaw, self.orbit.pitch, width / height);
        }
        self.orbit = keyed.as_ref().map_or(self.orbit, OrbitCamera::of);
        let camera = keyed.unwrap_or_else(|| self.orbit.camera());
        let Scene { shadows, msaa, detail_tolerance, .. } = self.scene;
        self.scene = Scene { camera, time, shadows, msaa, detail_tolerance, ..self.shot.scene };
        let gpu_warnings =
            self.models.all.iter().flat_map(LoadedModel::gpu_model).flat_map(GpuModel::warnings);
        let warnings = self.files.notes.iter().chain(self.shot.warnings()).chain(gpu_warnings);
        self.warnings = warnings.cloned().collect();
    }

    fn move_people(&mut self, time: f32) -> Result<()> {
        if self.seek_time.replace(time) != Some(time) {
            self.shot.seek(time)?;
        }
        // A character alone cross-fades from one clip to the next, which a description cannot say.
        let (crowd, playback) = (&mut self.shot.crowds[0], self.transport.playback());
        let only = crowd.ids().next().filter(|_| self.shot.description.is_single());
        if let Some(only) = only
            && crowd.playback(only)?.with_layer(None) != playback
        {
            crowd.set_playback(only, playback)?;
            self.shot.description.groups[0].apply_layer(crowd)?;
        }
        Ok(())
    }

    /// The points that the camera frames.
    fn outline(&self) -> Vec<Vec3> {
        if !self.shot.description.is_character_preview() {
            return self.shot.framing_points();
        }
        let duration = self.transport.duration(self.models.first());
        let times = [0.0, 0.25, 0.5, 0.75].map(|fraction| self.transport.clock + fraction * duration);
        self.shot.crowds.iter().flat_map(|crowd| framing_points(crowd, &times, |_| true)).collect()
    }
}
