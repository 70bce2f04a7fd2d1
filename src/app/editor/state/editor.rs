//! The `Editor`: the open document and how it is displayed. It needs no window.
//!
//! Panels change the document, and `Editor::update` then validates and displays the change.

use super::app_state::AppState;
use super::camera_move::{BeforeCloseUp, CameraMove};
use super::command::Command;
use super::loaded_scene::{LoadedModels, LoadedScene};
use super::opened::{DocumentFile, OpenedDocument};
use super::transport::Transport;
use crate::app::editor::document::{UndoHistory, UndoStep};
use crate::render::{DebugView, Highlight};
use crate::scene::{AssetCache, OrbitCamera, SceneDescription};
use crate::{
    Animation, CharacterShape, Crowd, FrameStats, GpuCrowd, Model, Scene, Shot, Slider, Studio, Warning,
};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// The person whom edits go to.
pub(crate) struct Picked {
    pub group: usize,
    /// Their index in that group.
    pub index: usize,
    /// Their whole shape: their own appearance, under their group's options.
    pub shape: CharacterShape,
}

/// The edits that are neither committed nor refused yet, and the commands that wait for them.
#[derive(Default)]
pub(crate) struct PendingEdits {
    /// The finished edits, oldest first. Each includes those before it.
    pub queue: VecDeque<(SceneDescription, UndoStep)>,
    /// The commands to run once those edits are committed or refused.
    pub deferred: VecDeque<Command>,
    /// The document that was last sent to be loaded in the background.
    pub loading: Option<SceneDescription>,
    /// A committed document that no longer loads, so that it is not tried in every frame.
    pub unloadable: Option<SceneDescription>,
    /// The message about a dropped edit, if the next edit should clear it.
    pub refusal: Option<String>,
}

pub(crate) struct Editor {
    pub files: DocumentFile,
    /// The draft that panels and commands change. A character alone is a scene too, of one group.
    pub document: SceneDescription,
    pub history: UndoHistory,
    pub pending: PendingEdits,
    /// The displayed scene, which may lag behind the document while files are loaded.
    pub shot: Shot,
    pub assets: AssetCache,
    pub models: LoadedModels,
    /// The time that the shot's agents were last moved to.
    pub seek_time: Option<f32>,
    /// Added motion that is still loading.
    pub motion_to_play: Option<Animation>,
    pub app: AppState,
    pub transport: Transport,
    pub scene: Scene,
    /// The group that is selected in the Scene panel.
    pub group: usize,
    /// The index of its selected cue.
    pub cue: Option<usize>,
    /// Whether the camera follows the scene's camera keys.
    pub follows_keys: bool,
    /// It is `None` until there is a device.
    pub studio: Option<Studio>,
    pub debug_view: Option<DebugView>,
    pub has_wireframe: bool,
    /// The highlight of what the slider under the pointer moves, or of what a drag would while sculpting.
    pub highlight: Option<Highlight>,
    pub orbit: OrbitCamera,
    pub camera_move: Option<CameraMove>,
    /// It is set while the camera is close on a part of someone.
    pub close_up: Option<BeforeCloseUp>,
    /// Set to have the camera frame everyone.
    pub wants_framing: bool,
    pub picked: Option<Picked>,
    /// The selected joint, as the index of its node.
    pub joint: Option<usize>,
    /// The selected bone of the humanoid map.
    pub role: Option<crate::asset::humanoid::Role>,
    /// Whether an edit to one side goes to the other too.
    pub is_mirrored: bool,
    pub warnings: Vec<Warning>,
    pub stats: FrameStats,
    pub frame_ms: f32,
    /// The viewport's size in pixels.
    pub picture_size: [u32; 2],
}

impl Editor {
    pub fn new(OpenedDocument { files, document, loaded, clock }: OpenedDocument, app: AppState) -> Self {
        let LoadedScene { shot, assets, models } = loaded;
        let (yaw, pitch) = shot.default_angles();
        let mut editor = Self {
            history: UndoHistory::new(&document),
            transport: Transport::starting(&document, models.first()),
            scene: shot.scene,
            pending: PendingEdits::default(),
            seek_time: None,
            motion_to_play: None,
            group: 0,
            cue: None,
            follows_keys: !document.camera.is_empty(),
            studio: None,
            debug_view: None,
            has_wireframe: false,
            highlight: None,
            orbit: OrbitCamera::framing(&[], yaw, pitch, 1.0),
            camera_move: None,
            close_up: None,
            wants_framing: document.camera.is_empty(),
            picked: None,
            joint: None,
            role: None,
            is_mirrored: true,
            warnings: Vec::new(),
            stats: FrameStats::default(),
            frame_ms: 0.0,
            picture_size: [1, 1],
            files,
            shot,
            assets,
            models,
            document,
            app,
        };
        editor.transport.clock = clock;
        editor.watch_files();
        editor
    }

    /// Starts over with another document, keeping the window's own settings.
    pub fn replace(&mut self, mut opened: OpenedDocument) {
        if !self.is_full_scene() && !opened.files.is_scene && opened.document.is_character_preview() {
            opened.document.light = self.history.committed().light.clone();
        }
        self.app.jobs.cancel_model_loads();
        self.app.report = Default::default();
        self.app.shows_start = false;
        *self = Self {
            scene: self.scene,
            studio: self.studio.take(),
            has_wireframe: self.has_wireframe,
            is_mirrored: self.is_mirrored,
            picture_size: self.picture_size,
            ..Self::new(opened, std::mem::take(&mut self.app))
        };
    }

    /// The model of the group that the panels edit.
    pub fn model(&self) -> &Model {
        &self.models.edited().model
    }

    pub fn sliders(&self) -> &[Slider] {
        &self.models.edited().sliders
    }

    /// Whether the Scene panel is in use, and not the Crowd panel.
    pub fn is_full_scene(&self) -> bool {
        !self.document.is_character_preview()
    }

    /// The file of the first character's model. It is `None` for the built-in figure, and in a scene.
    pub fn model_path(&self) -> Option<&Path> {
        self.model_path_of(0).filter(|_| !self.is_full_scene())
    }

    /// The file of a group's model. It is `None` for the built-in figure.
    pub fn model_path_of(&self, group: usize) -> Option<&Path> {
        self.shot.characters.get(group)?.path.as_deref()
    }

    pub fn name(&self) -> String {
        let name = |path: Option<&Path>| Some(path?.file_name()?.to_string_lossy().into_owned());
        let model = name(self.model_path()).unwrap_or_else(|| "Built-in figure".to_owned());
        let model = model.replace("builtin:human", "Realistic human");
        let name = match name(self.files.path.as_deref()) {
            Some(scene) if self.files.is_scene => scene,
            _ if self.is_full_scene() => "Scene".to_owned(),
            Some(shape) => format!("{shape} on {model}"),
            None => model,
        };
        crate::base::names::printable(&format!("{}{name}", if self.is_unsaved() { "• " } else { "" }))
    }

    /// Every file that the displayed document was read from, with the shape or scene file first.
    pub fn files_in_use(&self) -> Vec<PathBuf> {
        self.files.path.iter().cloned().chain(self.shot.files()).collect()
    }

    /// Watches the files in use for changes from now on, and notes the main one as recent.
    pub fn watch_files(&mut self) {
        self.app.watcher.watch(self.files_in_use().iter());
        if let Some(path) = self.files.path.as_deref().or(self.model_path()).map(Path::to_owned) {
            self.app.remember(&path);
        }
    }

    pub fn saves_scene(&self) -> bool {
        self.files.saves_scene(&self.document)
    }

    pub fn is_unsaved(&self) -> bool {
        self.files.differ_from(&self.document)
    }

    pub fn has_work_to_lose(&self) -> bool {
        self.is_unsaved() || self.document.absent_people().next().is_some()
    }

    /// The settings to render with. A character alone uses no LODs, so that its wireframe and weights are its own.
    pub fn drawn_scene(&self) -> Scene {
        let is_whole = self.document.is_single() && self.debug_view != Some(DebugView::Lods);
        Scene { detail_tolerance: if is_whole { 0.0 } else { self.scene.detail_tolerance }, ..self.scene }
    }

    /// Gives `draw` the studio, the crowds and the scene, if there is a device.
    pub fn with_studio<T>(
        &mut self,
        draw: impl FnOnce(&mut Studio, &mut [(&mut GpuCrowd, &Crowd)], &Scene) -> crate::Result<T>,
    ) -> Option<crate::Result<T>> {
        let scene = self.drawn_scene();
        let studio = self.studio.as_mut()?;
        studio.environment.clone_from(&self.shot.environment);
        // A heat map and the sculpt highlight use the same buffer, so only one can be shown.
        let highlight = self.highlight.as_ref().filter(|_| self.debug_view.is_none());
        studio.set_debug_view(self.debug_view, self.has_wireframe, highlight.is_some());
        let cold = Highlight::default();
        let mut crowds = Vec::new();
        for (index, (loaded, crowd)) in self.models.all.iter_mut().zip(&self.shot.crowds).enumerate() {
            let (gpu_crowd, is_edited) = (loaded.gpu_crowd.as_mut()?, index == self.models.edited);
            let heat = if is_edited { self.debug_view } else { self.debug_view.map(DebugView::unselected) };
            let written = match (heat, highlight) {
                (Some(heat), _) if loaded.heat.replace(heat) != Some(heat) => gpu_crowd.set_heat_map(heat),
                (_, Some(highlight)) => {
                    loaded.heat = None;
                    gpu_crowd.set_highlight(if is_edited { highlight } else { &cold })
                }
                _ => Ok(()),
            };
            if let Err(error) = written {
                return Some(Err(error));
            }
            crowds.push((gpu_crowd, crowd));
        }
        Some(draw(studio, &mut crowds, &scene))
    }

    pub fn person_count(&self) -> usize {
        self.people().iter().map(Crowd::len).sum()
    }

    /// The crowds, without a scene's set.
    pub fn people(&self) -> &[Crowd] {
        &self.shot.crowds[..self.shot.characters.len()]
    }
}
