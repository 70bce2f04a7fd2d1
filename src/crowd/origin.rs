//! What a character's shape was made from, kept small enough for a crowd of a million.

use super::traits::Traits;
use crate::{CharacterShape, JointProportion, ShapeSlider};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Given(Arc<Packed>),
    Varied { traits: Arc<Traits>, amount: f32, seed: u64 },
}

/// A shape with numbers for its names.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Packed {
    sliders: Box<[(u32, f32)]>,
    proportions: Box<[(u32, f32, f32)]>,
    /// All the rest of it.
    options: Arc<CharacterShape>,
}

/// The names that one crowd's shapes have used.
#[derive(Clone, Debug, Default)]
pub(super) struct Packer {
    names: Vec<String>,
    numbers: FxHashMap<String, u32>,
    /// Neighbours mostly have the same options and often the same shape, and then share them.
    latest: Arc<Packed>,
}

impl Packer {
    pub fn pack(&mut self, shape: &CharacterShape) -> Origin {
        let sliders = shape.sliders.iter().map(|slider| (self.number(&slider.name), slider.value)).collect();
        let proportions = shape
            .proportions
            .iter()
            .map(|change| (self.number(&change.joint), change.scale, change.length))
            .collect();
        let options = CharacterShape { sliders: Vec::new(), proportions: Vec::new(), ..shape.clone() };
        let options = if options == *self.latest.options {
            Arc::clone(&self.latest.options)
        } else {
            Arc::new(options)
        };
        let packed = Packed { sliders, proportions, options };
        if packed != *self.latest {
            self.latest = Arc::new(packed);
        }
        Origin::Given(Arc::clone(&self.latest))
    }

    pub fn unpack(&self, origin: &Origin) -> CharacterShape {
        let packed = match origin {
            Origin::Varied { traits, amount, seed } => return traits.person(*amount, *seed).0,
            Origin::Given(packed) => packed,
        };
        let name = |number: u32| self.names[number as usize].clone();
        let slider = |&(number, value): &(u32, f32)| ShapeSlider { name: name(number), value };
        let proportion = |&(number, scale, length): &(u32, f32, f32)| JointProportion {
            joint: name(number),
            scale,
            length,
        };
        CharacterShape {
            sliders: packed.sliders.iter().map(slider).collect(),
            proportions: packed.proportions.iter().map(proportion).collect(),
            ..(*packed.options).clone()
        }
    }

    fn number(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        self.numbers.insert(name.to_owned(), self.names.len() as u32);
        self.names.push(name.to_owned());
        self.names.len() as u32 - 1
    }
}
