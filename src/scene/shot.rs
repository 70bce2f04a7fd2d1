//! `Shot`, a loaded scene that is ready to play: its crowds, its camera and its light.

use super::agent_type::AgentType;
use super::assets::{AssetCache, LoadedCharacter};
use super::camera_keys::camera_at;
use super::checks::at_key;
use super::description::{GroupDescription, Layout, PersonEdit, SceneDescription};
use super::layout::{ground_height, lay_out, row_facing, shared_facing};
use super::people::People;
use super::runtime::{SceneRuntime, Whereabouts};
use super::unused_keys::unused_person_keys;
use crate::asset::mesh::BoundingBox;
use crate::base::error::{invalid, require};
use crate::base::generation::Generation;
use crate::base::progress::Stage;
use crate::crowd::default_clip;
use crate::{Camera, CharacterShape, Crowd, Environment, ModelInstance, Playback, Result, Scene, Warning};
use glam::{Quat, Vec3};
use std::path::Path;
use std::sync::Arc;

/// The distance at which things are half lost in haze, in body heights.
const DEFAULT_HAZE: f32 = 500.0;
const PERSON_HEIGHT: f32 = 1.7;
const WIDESCREEN: f32 = 16.0 / 9.0;

/// A scene file, loaded: its crowds, which it moves, and the camera and light to draw them with.
///
/// ```
/// use shapewright::Shot;
///
/// let text = r#"{"groups": [{"count": 20, "path": [[-9, 0], [9, 0]], "width": 3, "clips": ["walk"]}]}"#;
/// let mut shot = Shot::from_json(text, ".")?; // or Shot::open("street.json")?
/// let before = shot.people();
/// shot.seek(2.0)?;
/// assert!(shot.people()[0].position.distance(before[0].position) > 0.3);
/// // Give a `Studio` its `environment`, and draw its `crowds` with its `scene`.
/// # Ok::<(), shapewright::Error>(())
/// ```
pub struct Shot {
    /// One crowd for each group, and then one for each model of the set.
    pub(crate) crowds: Vec<Crowd>,
    /// The character of each group.
    pub(crate) characters: Vec<LoadedCharacter>,
    pub(crate) description: SceneDescription,
    /// Its camera is used when the description has no camera keys.
    pub(crate) scene: Scene,
    pub(crate) environment: Option<Environment>,
    /// Whether a `Shuffle` replaces its people, who may then wear anything.
    pub(crate) is_shuffled: bool,
    /// This changes whenever they are replaced.
    pub(crate) staging: Generation,
    /// Each group has one, unless none is simulated.
    agent_types: Vec<Arc<AgentType>>,
    pub(super) runtime: SceneRuntime,
    pub(super) warnings: Vec<Warning>,
    /// Whether a drag or a refused edit has left the crowds unlike the description.
    #[cfg(feature = "editor")]
    pub(crate) is_stale: bool,
}

impl Shot {
    /// Reads a scene file and all that it names. `builtin:square` opens the built-in scene.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::new(SceneDescription::open(path)?, &mut AssetCache::default())
            .map_err(|error| error.in_file(path))
    }

    /// Reads the text of a scene file, whose paths start from `folder`.
    pub fn from_json(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::new(SceneDescription::from_json(text, folder.as_ref())?, &mut AssetCache::default())
    }

    /// Loads a scene and places its people. Every command and the editor make their crowds here.
    pub(crate) fn new(description: SceneDescription, assets: &mut AssetCache) -> Result<Self> {
        description.check()?;
        assets.progress.set(Stage::Reading, 0, 1);
        let set = build_set(&description, assets)?;
        let load = |index| load_character(&description, index, assets);
        let characters = (0..description.groups.len()).map(load).collect::<Result<Vec<_>>>()?;
        assets.progress.set(Stage::Placing, 0, 2);
        let has_agents = description.groups.iter().any(|group| group.layout.is_none());
        let laid_out = lay_out(&description, &characters)?;
        let agent_type = |index: usize| {
            let agent_type = assets.agent_type(&characters[index], &description.groups[index]);
            at_key(format!("groups[{index}].character"), agent_type)
        };
        let with_types = if has_agents { 0..characters.len() } else { 0..0 };
        let agent_types = with_types.map(agent_type).collect::<Result<Vec<_>>>()?;
        let People { mut crowds, agent_groups, obstacles } =
            People::new(&description, laid_out, &agent_types, &[])?;
        assets.evict_unused();
        assets.progress.set(Stage::Placing, 1, 2);
        let mut warnings = Vec::new();
        let runtime = SceneRuntime::new(&description, agent_groups, &set, &obstacles, &mut warnings)?;
        crowds.extend(set);
        let mut shot = Self {
            crowds,
            characters,
            description,
            scene: Scene::default(),
            environment: None,
            is_shuffled: false,
            staging: Generation::fresh(),
            agent_types,
            runtime,
            warnings,
            #[cfg(feature = "editor")]
            is_stale: false,
        };
        shot.apply_edits(|_, _| true)?;
        shot.add_character_warnings();
        shot.apply_light(true)?;
        shot.place_ground();
        let (yaw, pitch) = shot.default_angles();
        shot.scene.camera = Camera::framing(&shot.framing_points(), yaw, pitch, WIDESCREEN);
        Ok(shot)
    }

    /// Replaces everyone, by the seeds that the groups now have, and goes back to the start. The set and its navmeshes stay.
    pub(super) fn restage(&mut self, laid_out: Vec<Option<Crowd>>) -> Result<()> {
        let People { crowds, agent_groups, obstacles } =
            People::new(&self.description, laid_out, &self.agent_types, &self.crowds)?;
        self.runtime = self.runtime.restaged(&self.description, agent_groups, &obstacles)?;
        self.crowds.splice(..crowds.len(), crowds);
        (self.scene.time, self.staging) = (0.0, Generation::fresh());
        self.apply_edits(|_, _| true)
    }

    /// The height of a person, which tells the scene's unit.
    pub(super) fn body_height(&self) -> f32 {
        self.runtime.body_height().unwrap_or(PERSON_HEIGHT)
    }

    /// Gives people their own appearance and place. `is_wanted` gets each edit with the index of its group.
    pub(super) fn apply_edits(&mut self, is_wanted: impl Fn(usize, &PersonEdit) -> bool) -> Result<()> {
        for (index, group) in self.description.groups.iter().enumerate() {
            let crowd = &mut self.crowds[index];
            let mut apply = |edit: &PersonEdit| {
                let missing = || invalid!("there is no index {} among {} people", edit.index, crowd.len());
                let id = crowd.ids().nth(edit.index).ok_or_else(missing)?;
                crowd.set_shape(id, &self.characters[index].shape.for_person(&edit.shape))?;
                if let Some(instance) = edit.instance.filter(|_| group.layout.is_some()) {
                    crowd.set_instance(id, instance)?;
                }
                self.runtime.refit(index, edit.index, crowd);
                Ok(())
            };
            for (place, edit) in group.people.iter().enumerate().filter(|(_, edit)| is_wanted(index, edit)) {
                at_key(format!("groups[{index}].people[{place}]"), apply(edit))?;
            }
        }
        self.runtime.seek(self.scene.time, &mut self.crowds)
    }

    /// Adds what was repaired in each model, and the names in each shape that its model lacks.
    pub(super) fn add_character_warnings(&mut self) {
        let mut found: Vec<Warning> =
            self.crowds.iter().flat_map(|crowd| crowd.model().warnings()).cloned().collect();
        for (index, (group, character)) in self.description.groups.iter().zip(&self.characters).enumerate() {
            let Crowd { resolver, look_resolver, .. } = &self.crowds[index];
            found.extend(unused_person_keys(index, group, &character.shape));
            let people = group.people.iter().map(|edit| character.shape.for_person(&edit.shape));
            for shape in people.chain([character.shape.clone()]) {
                found.extend(resolver.warnings(&shape));
                // While the editor loads a worn file, the model does not have that file's parts yet.
                if character.shape.wear == character.options.wear {
                    found.extend(look_resolver.warnings(&shape));
                }
            }
        }
        for warning in found {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Sets the light from the description. The environment is slow to make, so it is renewed only on request.
    pub(super) fn apply_light(&mut self, renews_environment: bool) -> Result<()> {
        let SceneDescription { set, light, .. } = &self.description;
        let default_haze = (!set.is_empty()).then(|| DEFAULT_HAZE * self.body_height());
        self.scene.to_light = light.direction.map(Vec3::from);
        self.scene.is_wide = !self.description.is_character_preview();
        self.scene.haze = light.haze.or(default_haze).filter(|&distance| distance > 0.0);
        self.scene.exposure = light.exposure;
        if renews_environment {
            let environment = self.description.ambient_source().apply(&mut self.scene);
            self.environment = self.description.at_key("light.environment", environment)?;
        }
        Ok(())
    }

    /// Unless the set has a floor, an unseen ground catches shadows. Agents stand at a height of 0, and others where they are put.
    pub(super) fn place_ground(&mut self) {
        let groups = &self.description.groups;
        let (people, set) = self.crowds.split_at(groups.len());
        let pieces: Vec<_> = set.iter().flat_map(Crowd::world_bounds).map(|(_, bound)| bound).collect();
        // With nobody there, the ground is that of a group that the editor would add.
        let mut places: Vec<Vec3> = people
            .iter()
            .flat_map(|crowd| crowd.slots().take(64).map(|slot| crowd.instance_at(slot).position))
            .collect();
        places.extend(
            [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
                .map(|way| 6.0 * way)
                .into_iter()
                .filter(|_| people.iter().all(Crowd::is_empty)),
        );
        let is_beside_the_set = |place: &&Vec3| {
            pieces.iter().all(|piece| (piece.center - **place).with_y(0.0).length() > piece.radius)
        };
        let has_no_floor = set.is_empty()
            || self.runtime.grounds.has_invisible_floor
            || 2 * places.iter().filter(is_beside_the_set).count() > places.len();
        self.scene.ground = match (has_no_floor, groups.iter().all(|group| group.layout.is_some())) {
            (false, _) => None,
            (true, true) if !groups.is_empty() => ground_height(people),
            (true, _) => Some(0.0),
        };
    }

    /// Moves everyone, and the camera, to where they are at a time. Any order of times gives the same results.
    pub fn seek(&mut self, seconds: f32) -> Result<()> {
        self.runtime.seek(seconds, &mut self.crowds)?;
        self.scene.time = seconds;
        Ok(())
    }

    /// One crowd for each group, and then one for each model of the set. They stay the same crowds at every time.
    pub fn crowds(&self) -> &[Crowd] {
        &self.crowds
    }

    /// The camera, the light and the clock, at the time of the last [`seek`](Self::seek).
    pub fn scene(&self) -> Scene {
        self.scene_at(self.scene.time)
    }

    /// The camera, the light and the clock at any time. It moves nobody.
    pub fn scene_at(&self, time: f32) -> Scene {
        Scene {
            camera: camera_at(&self.description.camera, time).unwrap_or(self.scene.camera),
            time,
            ..self.scene
        }
    }

    /// What [`Studio::environment`](crate::Studio::environment) must be for that scene.
    pub fn environment(&self) -> Option<Environment> {
        self.environment.clone()
    }

    /// Everyone, group by group, in the same order at every time.
    pub fn people(&self) -> Vec<Whereabouts> {
        self.runtime.people(&self.crowds, self.scene.time)
    }

    /// In seconds: the file's `duration`, or else the time of its last camera key, or else 10 or five more than its last cue's.
    pub fn duration(&self) -> f32 {
        self.description.seconds()
    }

    /// Returns when its motion starts and how long that lasts, for a film that starts at this time. For characters on show it
    /// is one loop of the longest of their clips, and there is none if they play nothing.
    pub(crate) fn span_from(&self, start: f32) -> Option<(f32, f32)> {
        if !self.description.is_character_preview() {
            return Some((
                0.0,
                if start < self.duration() { self.duration() - start } else { self.duration() },
            ));
        }
        let playing = self.description.groups.iter().zip(&self.crowds).filter_map(|(group, crowd)| {
            let default = default_clip(crowd.model()).filter(|_| group.layout == Some(Layout::Crowd));
            crowd.model().clips().get(group.clip(crowd.model()).ok()?.or(default)?)
        });
        playing
            .max_by(|a, b| a.duration().total_cmp(&b.duration()))
            .map(|clip| (clip.start_time, clip.duration()))
    }

    /// What was repaired or ignored in its files.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Whether its pictures use LODs by default, as all do but those of one character.
    pub(crate) fn needs_lods(&self) -> bool {
        self.scene.is_wide || self.crowds[0].len() > 1
    }

    /// Points that span its people wherever they may go, or the set if it has none.
    pub(crate) fn framing_points(&self) -> Vec<Vec3> {
        let people = &self.crowds[..self.characters.len()];
        let shown = if people.iter().all(Crowd::is_empty) { &self.crowds } else { people };
        let bounds = shown.iter().flat_map(Crowd::world_bounds);
        let starts = self
            .runtime
            .agent_groups
            .iter()
            .flatten()
            .filter_map(|agents| Some(agents.people.first()?.start.place));
        let absent = starts.filter(|_| self.description.groups.iter().any(|group| group.from.is_some()));
        let bounding_box = BoundingBox::of(
            bounds
                .flat_map(|(_, bound)| [bound.center - bound.radius, bound.center + bound.radius])
                .chain(absent),
        );
        self.description
            .region_points()
            .map(|point| {
                Vec3::new(point.place.x, point.height.unwrap_or(bounding_box.center().y), point.place.y)
            })
            .chain(bounding_box.corners())
            .collect()
    }

    /// The camera's yaw and pitch that show it best, in degrees.
    pub(crate) fn default_angles(&self) -> (f32, f32) {
        let Some(first) = self.description.groups.first().filter(|_| self.description.is_character_preview())
        else {
            return (12.0, 20.0);
        };
        let front = shared_facing(self.crowds.iter().map(Crowd::model));
        match first.layout {
            Some(Layout::Crowd) if self.crowds[0].len() > 1 => (front + 12.0, 20.0),
            Some(Layout::Lineup) => (row_facing(front), 6.0),
            _ => (front + 20.0, 8.0),
        }
    }

    /// Every file that the scene names, with their side files.
    pub(crate) fn files(&self) -> Vec<std::path::PathBuf> {
        let scene = &self.description;
        let mut files: Vec<std::path::PathBuf> =
            self.characters.iter().flat_map(LoadedCharacter::files).collect();
        files.extend(scene.set.iter().map(|set_model| scene.path_of(&set_model.model)));
        files.extend(
            self.crowds[self.characters.len()..].iter().flat_map(|set| set.model().file().side_files.clone()),
        );
        for group in &scene.groups {
            if let Some(super::description::Placements::File(file)) = &group.places {
                files.push(scene.path_of(file));
            }
        }
        for name in scene.light.environment.iter().chain(&scene.shuffle.environments) {
            if let super::ambient_source::AmbientSource::File(file) = scene.ambient_source_named(name) {
                files.push(file);
            }
        }
        files
    }
}

/// Loads a group's character. An error names the key that is at fault, which is `animations` if the character loads without those.
fn load_character(
    scene: &SceneDescription,
    index: usize,
    assets: &mut AssetCache,
) -> Result<LoadedCharacter> {
    let group = &scene.groups[index];
    assets.character(scene, index, group).or_else(|error| {
        let bare = GroupDescription { animations: Vec::new(), ..group.clone() };
        let loads_bare = bare != *group && assets.character(scene, index, &bare).is_ok();
        let key = if loads_bare { "animations" } else { "character" };
        scene.at_key(format!("groups[{index}].{key}"), Err(error))
    })
}

/// Makes one crowd for each distinct model of the set, with an instance for each use of it.
fn build_set(scene: &SceneDescription, assets: &mut AssetCache) -> Result<Vec<Crowd>> {
    let mut set: Vec<Crowd> = Vec::new();
    for (index, set_model) in scene.set.iter().enumerate() {
        let model =
            at_key(format!("set[{index}].model"), assets.model(Some(&scene.path_of(&set_model.model))))?;
        require!(model.has_mesh(), "set[{index}].model: it has no mesh to draw");
        let place = set.iter().position(|crowd| crowd.model().is(&model)).unwrap_or_else(|| {
            set.push(Crowd::new(&model));
            set.len() - 1
        });
        let tangent = Quat::from_rotation_y(set_model.heading.to_radians()) * Vec3::X;
        let instance =
            ModelInstance { tangent, scale: set_model.scale, ..ModelInstance::at(set_model.position.into()) };
        set[place].add(instance, &CharacterShape::default(), Playback::default())?;
    }
    Ok(set)
}
