//! What the viewer shows and edits. It needs no window: panels change the document, and `settle` follows up.

use super::desk::Desk;
use super::document::{Document, History, Person};
use super::stage::{Recipe, Stage, presets};
use super::transport::Transport;
use crate::crowd::{Cast, Orbit};
use crate::render::Inspection;
use crate::subject::{Sources, Subject};
use crate::{CharacterId, CharacterShape, Crowd, FrameStats, Gpu, Model, Result, Scene, Variety, Warning};
use std::path::PathBuf;
use std::sync::Arc;

/// A model that has been read, with all that goes with it.
pub(crate) struct Opened {
    pub files: Files,
    pub stage: Stage,
    pub document: Document,
}

/// What is open, as it is on disk.
pub(crate) struct Files {
    /// `None` for the built-in figure.
    pub model_path: Option<PathBuf>,
    pub shape_path: Option<PathBuf>,
    pub animations: Vec<PathBuf>,
    pub plain: Arc<Model>,
    pub saved_shape: CharacterShape,
    pub presets: Vec<(String, CharacterShape)>,
}

impl Files {
    /// Those that the model was read from.
    pub fn of_model(&self) -> impl Iterator<Item = &PathBuf> {
        self.model_path.iter().chain(&self.animations).chain(&self.plain.contents.side_files)
    }
}

impl Opened {
    pub fn new(
        subject: Subject,
        sources: &Sources,
        cast: Cast,
        variety: Variety,
        gpu: Option<&Gpu>,
    ) -> Result<Self> {
        let Subject { plain, model, path, shape, shape_path, .. } = subject;
        let hidden = plain
            .mesh_nodes()
            .map(|(node, _)| &model.contents.nodes[node])
            .filter(|node| node.mesh.is_none());
        let document = Document {
            shape,
            hidden: hidden.map(|node| node.name.clone()).collect(),
            cast,
            variety,
            people: Default::default(),
        };
        let stage = Stage::new(&plain, Recipe::of(&document), gpu)?;
        let (presets, animations, saved_shape) =
            (presets(path.as_deref()), sources.animations.clone(), document.shape.clone());
        Ok(Self {
            files: Files {
                model_path: path,
                shape_path,
                animations,
                plain: plain.into(),
                saved_shape,
                presets,
            },
            stage,
            document,
        })
    }
}

pub(crate) struct Editor {
    pub files: Files,
    pub stage: Stage,
    pub document: Document,
    pub history: History,
    pub desk: Desk,
    pub transport: Transport,
    pub scene: Scene,
    pub orbit: Orbit,
    /// Set to have the camera frame everyone.
    pub wants_framing: bool,
    pub crowd: Crowd,
    /// The character that edits go to, as the crowd made it.
    pub picked: Option<(usize, Person)>,
    /// A node.
    pub joint: Option<usize>,
    /// Whether an edit to one side goes to the other too.
    pub is_mirrored: bool,
    pub warnings: Vec<Warning>,
    pub stats: FrameStats,
    pub frame_ms: f32,
    /// In pixels.
    pub picture_size: [u32; 2],
    /// What `crowd` was made from, and the clip that it plays.
    shown: Option<(Document, Option<usize>)>,
}

impl Editor {
    pub fn new(Opened { files, stage, document }: Opened, desk: Desk) -> Self {
        let (yaw, pitch) = document.cast.angles(&stage.model);
        let is_crowd = matches!(document.cast, Cast::Varied { .. });
        let mut editor = Self {
            history: History::new(&document),
            transport: Transport::new(Transport::first_clip(&files.plain).filter(|_| !is_crowd)),
            scene: Scene::default(),
            orbit: Orbit::framing(&[], yaw, pitch, 1.0),
            wants_framing: true,
            crowd: Crowd::new(&stage.model),
            picked: None,
            joint: None,
            is_mirrored: true,
            warnings: Vec::new(),
            stats: FrameStats::default(),
            frame_ms: 0.0,
            picture_size: [1, 1],
            shown: None,
            files,
            stage,
            document,
            desk,
        };
        editor.desk.watch(&editor.files);
        editor
    }

    /// Starts over with another model, keeping the window's own settings.
    pub fn replace(&mut self, opened: Opened) {
        let fresh = Self::new(opened, std::mem::take(&mut self.desk));
        *self = Self {
            scene: Scene { inspection: None, ..self.scene },
            is_mirrored: self.is_mirrored,
            picture_size: self.picture_size,
            ..fresh
        };
    }

    /// Shows the same work on a model that was made again.
    pub fn restage(&mut self, stage: Stage) {
        let (old, new) = (&self.stage.model, &stage.model);
        self.transport.keep_by_name(old, new);
        self.joint = self.joint.and_then(|joint| {
            new.joint_nodes().find(|&node| new.contents.nodes[node].name == old.contents.nodes[joint].name)
        });
        (self.crowd, self.shown) = (Crowd::new(new), None);
        self.stage = stage;
    }

    pub fn name(&self) -> String {
        let name =
            |path: &Option<PathBuf>| Some(path.as_deref()?.file_name()?.to_string_lossy().into_owned());
        let model = name(&self.files.model_path).unwrap_or_else(|| "Built-in figure".to_owned());
        let mark = if self.is_unsaved() { "• " } else { "" };
        crate::names::printable(
            &name(&self.files.shape_path)
                .map_or(format!("{mark}{model}"), |shape| format!("{mark}{shape} on {model}")),
        )
    }

    pub fn is_unsaved(&self) -> bool {
        self.document.shape != self.files.saved_shape
    }

    pub fn has_work_to_lose(&self) -> bool {
        self.is_unsaved() || !self.document.people.is_empty()
    }

    /// A character alone is drawn whole, so that its wireframe and weights are the model's own.
    pub fn drawn_scene(&self) -> Scene {
        let is_whole = self.document.cast == Cast::One && self.scene.inspection != Some(Inspection::Levels);
        Scene { detail_tolerance: if is_whole { 0.0 } else { self.scene.detail_tolerance }, ..self.scene }
    }

    /// The picked character, or else the first.
    pub fn focus(&self) -> Option<CharacterId> {
        self.crowd.ids().nth(self.picked.as_ref().map_or(0, |picked| picked.0))
    }

    pub fn pick(&mut self, index: usize) {
        let instance = self.crowd.ids().nth(index).and_then(|id| self.crowd.instance(id).ok());
        let person = |instance| Person {
            shape: self.document.cast.shape_of(&self.stage.model, &self.document.shape, index),
            instance,
        };
        self.picked =
            instance.filter(|_| self.document.cast != Cast::One).map(|instance| (index, person(instance)));
    }

    /// One is the edited character itself; more are varied around it.
    pub fn set_crowd_size(&mut self, count: usize) {
        let (document, model) = (&mut self.document, &self.stage.model);
        let before = document.cast.angles(model);
        document.cast =
            if count == 1 { Cast::One } else { Cast::Varied { count, variety: document.variety.clone() } };
        document.people.clear();
        if (self.orbit.yaw, self.orbit.pitch) == before {
            (self.orbit.yaw, self.orbit.pitch) = document.cast.angles(model);
        }
    }

    /// Brings the history, the crowd, the ground and the camera up to date with what the panels changed.
    pub fn settle(&mut self, is_dragging: bool) {
        self.poll();
        if let Err(error) = self.update_crowd() {
            self.desk.problem = Some(error.to_string());
            self.revert();
        }
        if !is_dragging {
            self.history.record(&self.document);
        }
        if std::mem::take(&mut self.wants_framing) {
            let (model, [width, height]) = (&self.stage.model, self.picture_size);
            let times = [0.0, 0.25, 0.5, 0.75]
                .map(|share| self.transport.clock + share * self.transport.duration(model));
            let points = self.crowd.outline(model, &times, |_| true);
            self.orbit =
                Orbit::framing(&points, self.orbit.yaw, self.orbit.pitch, width as f32 / height as f32);
        }
        (self.scene.camera, self.scene.time) = (self.orbit.camera(), self.transport.clock);
    }

    /// Goes back to the last document that could be shown.
    fn revert(&mut self) {
        if let Some((document, clip)) = self.shown.clone() {
            (self.document, self.transport.clip) = (document, clip);
        }
    }

    fn update_crowd(&mut self) -> Result<()> {
        let (document, model, clip) = (&self.document, &self.stage.model, self.transport.clip);
        let before = self.shown.as_ref().filter(|(before, _)| before.cast == document.cast);
        let is_reshaped =
            before.is_none_or(|(before, played)| before.shape != document.shape || *played != clip);
        let has_lost_people = before.is_some_and(|(before, _)| {
            before.people.keys().any(|index| !document.people.contains_key(index))
        });
        let is_rebuilt = before.is_none() || (document.cast != Cast::One && (is_reshaped || has_lost_people));
        if is_rebuilt {
            let crowd = document.cast.crowd(model, &document.shape, clip)?;
            self.wants_framing |= self.shown.is_some() && crowd.len() != self.crowd.len();
            self.crowd = crowd;
        }
        let only = self.crowd.ids().next().filter(|_| document.cast == Cast::One);
        if let Some(only) = only {
            if is_reshaped {
                self.crowd.set_shape(only, &document.shape)?;
            }
            if self.crowd.playback(only)? != self.transport.playback() {
                self.crowd.set_playback(only, self.transport.playback())?;
            }
        }
        for (index, person) in &document.people {
            if is_rebuilt || before.is_none_or(|(before, _)| before.people.get(index) != Some(person)) {
                let Some(id) = self.crowd.ids().nth(*index) else { continue };
                self.crowd.set_shape(id, &document.shape_of(*index, person))?;
                self.crowd.set_instance(id, person.instance)?;
            }
        }
        if is_reshaped {
            self.scene.ground = self.crowd.floor(model);
            let of_renderer = self.stage.renderer.iter().flat_map(|renderer| renderer.warnings());
            self.warnings = model
                .warnings()
                .iter()
                .chain(of_renderer)
                .cloned()
                .chain(self.crowd.shape_warnings(&document.shape))
                .collect();
        }
        if self.shown.as_ref().is_none_or(|shown| (&shown.0, shown.1) != (document, clip)) {
            self.shown = Some((document.clone(), clip));
        }
        if let Some((index, _)) = self.picked.as_ref().filter(|_| is_rebuilt) {
            self.pick(*index);
        }
        Ok(())
    }
}
