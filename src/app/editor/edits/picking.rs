//! Picking one person with a ray cast, to edit them alone.

use crate::app::editor::state::{Editor, Picked};
use crate::scene::PersonEdit;
use crate::{CharacterId, Crowd, Hit, ModelInstance};
use glam::Vec3;

impl Editor {
    /// The picked person, or else the first.
    pub fn focused_person(&self) -> Option<(&Crowd, CharacterId)> {
        let (group, index) = self.picked.as_ref().map_or((0, 0), |picked| (picked.group, picked.index));
        let crowd = self.shot.crowds.get(group)?;
        Some((crowd, crowd.ids().nth(index)?))
    }

    /// The person whom a ray from the camera meets, as their group and their index in it, and where it meets them.
    pub fn cast_ray(&self, direction: Vec3) -> Option<((usize, usize), Hit)> {
        let hits = self.shot.crowds.iter().enumerate().filter_map(|(index, crowd)| {
            Some((index, crowd.cast_ray(self.orbit.camera().eye, direction, self.transport.clock)?))
        });
        let (group, hit) = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))?;
        let index = self.people().get(group)?.ids().position(|id| id == hit.character)?;
        Some(((group, index), hit))
    }

    /// Picks a person by their group and their index in it, or nobody. A character alone is never picked.
    pub fn pick(&mut self, person: Option<(usize, usize)>) {
        if person != self.picked_person() {
            self.end_close_up();
        }
        self.picked = person.map(|(group, index)| Picked { group, index, shape: Default::default() });
        self.refresh_pick();
        self.group = self.picked.as_ref().map_or(self.group, |picked| picked.group);
    }

    /// The picked person's group, and their index in it.
    pub fn picked_person(&self) -> Option<(usize, usize)> {
        self.picked.as_ref().map(|picked| (picked.group, picked.index))
    }

    /// Where the picked person stands.
    pub fn picked_instance(&self) -> Option<ModelInstance> {
        let (crowd, id) = self.picked.as_ref().and(self.focused_person())?;
        crowd.instance(id).ok()
    }

    /// The picked person's own edit, if they have one.
    pub fn picked_edit(&self) -> Option<&PersonEdit> {
        let Picked { group, index, .. } = self.picked.as_ref()?;
        self.document.groups.get(*group)?.people.iter().find(|edit| edit.index == *index)
    }

    /// Brings the picked person's shape up to date, and has the panels show their model.
    pub fn refresh_pick(&mut self) {
        let generated = self.focused_person().and_then(|(crowd, id)| crowd.shape(id).ok());
        let own = self.picked_edit().map(|edit| edit.shape.clone()).or(generated);
        let is_there = self.focused_person().is_some() && !self.document.is_single();
        self.picked = self.picked.take().filter(|_| is_there).and_then(|picked| {
            Some(Picked { shape: self.shape_of_group(picked.group)?.for_person(&own?), ..picked })
        });
        let group = self.picked.as_ref().map_or(0, |picked| picked.group);
        if std::mem::replace(&mut self.models.edited, group) != group {
            self.joint = None;
        }
    }

    /// A group's shape: the document's if it is written out there, or else the one that was read from its file.
    pub fn shape_of_group(&self, group: usize) -> Option<&crate::CharacterShape> {
        let loaded = &self.shot.characters.get(group)?.shape;
        Some(self.document.groups.get(group)?.shape().unwrap_or(loaded))
    }
}
