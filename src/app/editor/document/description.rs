//! What the editor adds to a scene's description, which is its one document.
//!
//! The document keeps the edits of people whom a smaller count leaves out, and the seed of a crowd that has
//! shrunk to one, for when the count grows again. Those are taken out before it is shown or saved.

use crate::scene::{CharacterSource, GroupDescription, Layout, PersonEdit, SceneDescription};

/// The number of people in a group that the user adds.
pub(crate) const NEW_GROUP_SIZE: u64 = 40;

/// Rounds to two decimals, which is a centimetre for a length, to keep saved files readable.
pub(crate) fn rounded(number: f32) -> f32 {
    (100.0 * number).round() / 100.0
}

impl GroupDescription {
    /// Whether the person with this edit is within the group's count.
    pub(crate) fn has(&self, edit: &PersonEdit) -> bool {
        self.layout != Some(Layout::Single) && self.count.is_none_or(|count| (edit.index as u64) < count)
    }

    /// Finds or adds one person's edit. A new one has an empty shape.
    pub(crate) fn edit_mut(&mut self, index: usize) -> &mut PersonEdit {
        let place = self.people.iter().position(|edit| edit.index == index).unwrap_or_else(|| {
            let place = self.people.partition_point(|edit| edit.index < index);
            self.people.insert(place, PersonEdit { index, shape: Default::default(), instance: None });
            place
        });
        &mut self.people[place]
    }
}

impl SceneDescription {
    /// Whether it is one character alone, which a shape file can hold.
    pub(crate) fn is_single(&self) -> bool {
        self.is_character_preview()
            && matches!(self.groups[..], [GroupDescription { layout: Some(Layout::Single), .. }])
    }

    /// Gives a character preview's groups of the plain figure an empty shape, for the panels to edit.
    pub(crate) fn with_editable_characters(mut self) -> Self {
        if self.is_character_preview() {
            for group in &mut self.groups {
                group.character.get_or_insert_with(|| CharacterSource::Shape(Box::default()));
            }
        }
        self
    }

    /// Copies the document without the edits and seeds that its counts leave unused.
    pub(crate) fn without_absent_people(&self) -> Self {
        let present = |group: &GroupDescription| {
            let people = group.people.iter().filter(|edit| group.has(edit)).cloned().collect();
            let is_varied = group.layout != Some(Layout::Single);
            let (seed, variation) = if is_varied { (group.seed, group.variation) } else { (None, None) };
            GroupDescription { people, seed, variation, ..group.clone() }
        };
        Self { groups: self.groups.iter().map(present).collect(), ..self.clone() }
    }

    /// The edits that `without_absent_people` leaves out, each with the index of its group.
    pub(crate) fn absent_people(&self) -> impl Iterator<Item = (usize, &PersonEdit)> {
        let groups = self.groups.iter().enumerate();
        groups.flat_map(|(index, group)| {
            group.people.iter().filter(|edit| !group.has(edit)).map(move |edit| (index, edit))
        })
    }

    /// Makes a character preview its first character alone, or a crowd that is varied around that character.
    pub(crate) fn set_crowd_size(&mut self, count: usize) {
        self.groups.truncate(1);
        let Some(group) = self.groups.first_mut() else { return };
        if !matches!(group.layout, Some(Layout::Single | Layout::Crowd)) {
            (group.people, group.places) = (Vec::new(), None);
        }
        (group.layout, group.count) =
            if count == 1 { (Some(Layout::Single), None) } else { (Some(Layout::Crowd), Some(count as u64)) };
        if count == 1 {
            (group.population, group.ages) = (None, None);
        }
    }
}
