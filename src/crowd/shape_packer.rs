//! Keeping the `CharacterShape` that each character was given, small enough for a crowd of a million.

use crate::{CharacterShape, JointProportion, ShapeSlider};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A shape whose slider and joint names are interned.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct PackedShape {
    sliders: Box<[(u32, f32)]>,
    proportions: Box<[(u32, f32, f32)]>,
    /// The shape without its sliders and proportions.
    options: Arc<CharacterShape>,
}

/// Packs and unpacks one crowd's shapes, and interns the names in them.
#[derive(Clone, Debug, Default)]
pub(super) struct ShapePacker {
    names: Vec<String>,
    ids: FxHashMap<String, u32>,
    /// The last shape that was packed. The next one shares its options, or all of it, where they are equal.
    latest: Arc<PackedShape>,
}

impl ShapePacker {
    pub fn pack(&mut self, shape: &CharacterShape) -> Arc<PackedShape> {
        let sliders = shape.sliders.iter().map(|slider| (self.intern(&slider.name), slider.value)).collect();
        let proportions = shape
            .proportions
            .iter()
            .map(|change| (self.intern(&change.joint), change.scale, change.length))
            .collect();
        let options = CharacterShape { sliders: Vec::new(), proportions: Vec::new(), ..shape.clone() };
        let options = if options == *self.latest.options {
            Arc::clone(&self.latest.options)
        } else {
            Arc::new(options)
        };
        let packed = PackedShape { sliders, proportions, options };
        if packed != *self.latest {
            self.latest = Arc::new(packed);
        }
        Arc::clone(&self.latest)
    }

    pub fn unpack(&self, packed: &PackedShape) -> CharacterShape {
        let name = |id: u32| self.names[id as usize].clone();
        let slider = |&(id, value): &(u32, f32)| ShapeSlider { name: name(id), value };
        let proportion =
            |&(id, scale, length): &(u32, f32, f32)| JointProportion { joint: name(id), scale, length };
        CharacterShape {
            sliders: packed.sliders.iter().map(slider).collect(),
            proportions: packed.proportions.iter().map(proportion).collect(),
            ..(*packed.options).clone()
        }
    }

    fn intern(&mut self, name: &str) -> u32 {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        self.ids.insert(name.to_owned(), self.names.len() as u32);
        self.names.push(name.to_owned());
        self.names.len() as u32 - 1
    }
}
