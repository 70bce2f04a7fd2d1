//! Everything that an edit can change, and the history of it.

use crate::subject::Cast;
use crate::{CharacterShape, ModelInstance, Variety};
use std::collections::BTreeMap;

const MOST_STEPS: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Document {
    pub shape: CharacterShape,
    pub cast: Cast,
    /// Kept while there is no crowd, for when there is one.
    pub variety: Variety,
    /// The characters that were edited alone, by their place in the crowd.
    pub people: BTreeMap<usize, Person>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Person {
    pub shape: CharacterShape,
    pub instance: ModelInstance,
}

impl Document {
    /// A person's own sliders, proportions, colours and parts, under the options that hold now.
    pub fn shape_of(&self, index: usize, person: &Person) -> CharacterShape {
        let CharacterShape { sliders, proportions, stretch, ground, .. } = person.shape.clone();
        let made = self.cast.unvaried_shape(&self.shape, index).clone().with_options_of(&self.shape);
        CharacterShape {
            sliders,
            proportions,
            stretch: stretch || made.stretch,
            ground: ground || made.ground,
            ..made
        }
        .with_look_of(&person.shape)
    }
}

pub(crate) struct History {
    /// The document as the last finished edit left it.
    settled: Document,
    past: Vec<Document>,
    future: Vec<Document>,
}

impl History {
    pub fn new(document: &Document) -> Self {
        Self { settled: document.clone(), past: Vec::new(), future: Vec::new() }
    }

    /// Makes one step of whatever has changed. It is not called during a drag, which so becomes one step.
    pub fn record(&mut self, document: &Document) {
        if *document != self.settled {
            self.past.push(std::mem::replace(&mut self.settled, document.clone()));
            self.past.drain(..self.past.len().saturating_sub(MOST_STEPS));
            self.future.clear();
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, document: &mut Document) {
        self.record(document);
        self.future.extend(self.past.pop().map(|before| std::mem::replace(&mut self.settled, before)));
        document.clone_from(&self.settled);
    }

    pub fn redo(&mut self, document: &mut Document) {
        self.record(document);
        self.past.extend(self.future.pop().map(|after| std::mem::replace(&mut self.settled, after)));
        document.clone_from(&self.settled);
    }
}
