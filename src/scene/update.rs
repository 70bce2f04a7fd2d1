//! Changing a loaded scene in place, for the edits that need no file to be read and no agent to be spawned.

use super::description::{CharacterSource, GroupDescription, Layout, PersonEdit, SceneDescription};
use super::layout::lay_out;
use super::shot::Shot;
use crate::character::check_variety;
use crate::crowd::NamedLayer;
use crate::{CharacterShape, Crowd, Model, Result};
use glam::Vec3;

/// This many people can be reshaped in every frame of a drag.
const MAX_PREVIEWED: usize = 200;

impl GroupDescription {
    /// Its character's shape, if that is written out in the scene.
    pub fn shape(&self) -> Option<&CharacterShape> {
        if let Some(CharacterSource::Shape(shape)) = &self.character { Some(shape) } else { None }
    }

    pub fn shape_mut(&mut self) -> Option<&mut CharacterShape> {
        if let Some(CharacterSource::Shape(shape)) = &mut self.character { Some(shape) } else { None }
    }

    fn without_people(&self) -> Self {
        Self { people: Vec::new(), ..self.clone() }
    }

    /// Whether it has a shape or a place for everyone whom `earlier` had one for, so that nobody must be made again.
    fn keeps_edits_of(&self, earlier: &Self) -> bool {
        let replaces = |new: &PersonEdit, old: &PersonEdit| {
            new.index == old.index && (new.instance.is_some() || old.instance.is_none())
        };
        earlier.people.iter().all(|old| self.people.iter().any(|new| replaces(new, old)))
    }
}

impl SceneDescription {
    /// Has each group play a clip of its model, and a layer. A later group whose model cannot play the layer goes without.
    pub fn play<'a>(&mut self, clips: impl Iterator<Item = (&'a Model, Option<usize>)>, layer: Option<&str>) {
        for (index, (group, (model, clip))) in self.groups.iter_mut().zip(clips).enumerate() {
            // A clip that shares its name with an earlier one is named by its number.
            let key = |clip: usize| {
                let name = model.clips()[clip].name();
                if model.find_clip(name).ok() == Some(clip) { name.to_owned() } else { clip.to_string() }
            };
            group.clips = clip.map(key).into_iter().collect();
            let fits = |text: &&str| index == 0 || NamedLayer::parse(text, model).resolve(model).is_ok();
            group.layer = layer.filter(fits).map(str::to_owned);
        }
    }
}

impl Shot {
    /// Whether the scene can be laid out again with the loaded models, although their import options may differ.
    pub(crate) fn can_lay_out(&self, scene: &SceneDescription) -> bool {
        let target = |group: &GroupDescription| group.shape().map(|shape| shape.target.clone());
        let shown = &self.description;
        scene.is_character_preview()
            && shown.is_character_preview()
            && scene.groups.iter().map(target).eq(shown.groups.iter().map(target))
    }

    /// Whether `update` would give what loading the scene afresh gives.
    pub(crate) fn can_update_to(&self, scene: &SceneDescription) -> bool {
        let shown = &self.description;
        if self.can_lay_out(scene) {
            let mut groups = scene.groups.iter().zip(&self.characters);
            return groups.all(|(group, loaded)| {
                group.shape().is_none_or(|shape| shape.import_options() == loaded.options)
            });
        }
        let is_unchanged = |(new, old): (&GroupDescription, &GroupDescription)| {
            new.keeps_edits_of(old) && new.without_people() == old.without_people()
        };
        !self.is_stale
            && (&scene.set, &scene.folder, scene.groups.len())
                == (&shown.set, &shown.folder, shown.groups.len())
            && scene.groups.iter().zip(&shown.groups).all(is_unchanged)
    }

    /// Shows another description. During a drag, give the camera's position: only those near it then follow.
    pub(crate) fn update(&mut self, scene: SceneDescription, drag_eye: Option<Vec3>) -> Result<()> {
        scene.check()?;
        let can_lay_out = self.can_lay_out(&scene);
        let old = std::mem::replace(&mut self.description, scene);
        let outcome = self.apply_changes(&old, can_lay_out, drag_eye);
        if outcome.is_err() {
            (self.description, self.is_stale) = (old, true);
        }
        outcome
    }

    /// Brings the crowds and the light in line with the new description, and redoes only what differs from `old`.
    fn apply_changes(
        &mut self,
        old: &SceneDescription,
        can_lay_out: bool,
        drag_eye: Option<Vec3>,
    ) -> Result<()> {
        let must_catch_up = self.is_stale && drag_eye.is_none();
        let (light, groups) = (&self.description.light, &self.description.groups);
        let is_changed = |(new, old): (&GroupDescription, &GroupDescription)| {
            !new.keeps_edits_of(old) || new.without_people() != old.without_people()
        };
        let is_laid_out = can_lay_out && (must_catch_up || groups.iter().zip(&old.groups).any(is_changed));
        let has_new_environment =
            (&light.environment, light.direction) != (&old.light.environment, old.light.direction);
        if is_laid_out {
            self.is_stale = self.lay_out_again(old, drag_eye)?;
        }
        self.apply_edits(|group, edit| is_laid_out || !old.groups[group].people.contains(edit))?;
        if is_laid_out && !self.is_stale {
            self.place_ground();
            self.warnings.clear();
            self.add_character_warnings();
        }
        self.apply_light(has_new_environment)
    }

    /// Places the people again. Returns whether it took a short cut for a drag, which a later update must make up for.
    fn lay_out_again(&mut self, old: &SceneDescription, drag_eye: Option<Vec3>) -> Result<bool> {
        for (group, character) in self.description.groups.iter().zip(&mut self.characters) {
            character.shape = group.shape().cloned().unwrap_or_default();
            group.apply_population(&mut character.shape);
        }
        let (group, old_group, shape) =
            (&self.description.groups[0], &old.groups[0], &self.characters[0].shape);
        let is_only_reshaped =
            GroupDescription { character: old_group.character.clone(), ..group.clone() } == *old_group;
        let is_single = group.layout == Some(Layout::Single) && old_group.layout == group.layout;
        match (&mut self.crowds[..], drag_eye) {
            ([crowd], _) if is_single && crowd.len() == 1 => {
                check_variety(crowd.model(), shape)?;
                let before = sole_height(crowd);
                for id in Vec::from_iter(crowd.ids()) {
                    crowd.set_shape(id, shape)?;
                    crowd.set_instance(id, Default::default())?;
                    crowd.set_playback(id, group.playback(crowd.model())?)?;
                }
                group.apply_layer(crowd)?;
                self.scene.ground = self.scene.ground.map(|ground| ground + sole_height(crowd) - before);
            }
            ([crowd], Some(eye))
                if is_only_reshaped && group.layout == Some(Layout::Crowd) && crowd.len() > MAX_PREVIEWED =>
            {
                crowd.resample_shapes(shape, &crowd.nearest(eye, MAX_PREVIEWED))?
            }
            _ => {
                let crowds = lay_out(&self.description, &self.characters)?.into_iter().flatten();
                crowds.zip(&mut self.crowds).for_each(|(new, crowd)| *crowd = new);
                self.enable_editing_features();
                return Ok(false);
            }
        }
        Ok(drag_eye.is_some())
    }

    /// Compiles in the shader features that an edit may call for, so that the first such edit need not wait for them.
    pub(crate) fn enable_editing_features(&mut self) {
        for (group, crowd) in self.description.groups.iter().zip(&mut self.crowds) {
            crowd.features.has_recolors = true;
            crowd.features.has_stretch |= group.layout == Some(Layout::Single);
            crowd.features.has_shifts |= group.layout == Some(Layout::Single);
        }
    }
}

/// The height of the first character's soles at rest, which is far quicker to find than the lowest point of its clip.
fn sole_height(crowd: &Crowd) -> f32 {
    crowd.slots().next().map_or(0.0, |slot| crowd.sole_height(slot))
}
