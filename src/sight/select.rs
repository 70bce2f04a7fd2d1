//! Who is drawn in which views, and at what level of detail.

use super::lens::Lens;
use super::shadow::ShadowReach;
use crate::Crowd;
use crate::crowd::Bound;
use crate::mesh::Lists;

/// All of one view that a selection depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sight {
    pub lens: Lens,
    /// The error allowed, in pixels.
    pub tolerance: f32,
    pub culling: bool,
    /// Otherwise it is depth alone, and takes its levels from the views that have colour: a caster that
    /// differed from its own surface would blot it with shadow.
    pub has_color: bool,
    pub shadow_reach: Option<ShadowReach>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choice {
    pub slot: u32,
    pub shape: u32,
    pub outfit: u32,
    /// Its index in `Selection::classes`.
    pub class: u32,
    /// The finest that any view wants, at which it is shaped and posed.
    pub level: u8,
}

/// For each view, the level at which it draws someone, if it does. Characters of one class share their draws.
pub(crate) type Class = Vec<Option<u8>>;

#[derive(Default)]
pub(crate) struct Selection {
    /// In the order of their classes.
    pub choices: Vec<Choice>,
    /// Fine before coarse, so that near characters hide the pixels of far ones before those are shaded.
    pub classes: Vec<Class>,
}

impl Sight {
    fn shows(&self, bound: &Bound) -> bool {
        !self.culling
            || (self.lens.touches([bound.center], bound.radius)
                && self.shadow_reach.as_ref().is_none_or(|reach| reach.may_show(bound)))
    }

    fn level(&self, bound: &Bound, errors: &[f32]) -> u8 {
        let allowed = self.tolerance * self.lens.pixel_at(bound) / bound.growth;
        errors[1..].partition_point(|&error| error < allowed) as u8
    }
}

impl Selection {
    /// `errors` has each level's error, in the model's units.
    pub fn new(crowd: &Crowd, sights: &[Sight], errors: &[f32]) -> Self {
        let mut classes = Classes::new(errors.len());
        let mut choices = Vec::with_capacity(crowd.len());
        let mut class: Class = vec![None; sights.len()];
        for (slot, character) in crowd.characters() {
            let bound = &character.bound;
            let colored = || sights.iter().filter(|sight| sight.has_color);
            for (level, sight) in class.iter_mut().zip(sights) {
                *level = sight.shows(bound).then(|| {
                    let borrowed = if sight.has_color {
                        None
                    } else {
                        colored().map(|other| other.level(bound, errors)).min()
                    };
                    borrowed.unwrap_or_else(|| sight.level(bound, errors))
                });
            }
            if let Some(level) = finest(&class) {
                choices.push(Choice {
                    slot,
                    shape: character.shape,
                    outfit: character.outfit,
                    class: classes.number(&class),
                    level,
                });
            }
        }

        let mut numbered: Vec<(Class, usize)> = classes.all.into_iter().zip(0..).collect();
        numbered.sort_by(|(a, _), (b, _)| (finest(a), a).cmp(&(finest(b), b)));
        let mut places = vec![0; numbered.len()];
        for (place, (_, number)) in numbered.iter().enumerate() {
            places[*number] = place;
        }
        let placed = choices.iter().map(|choice| {
            let place = places[choice.class as usize];
            (place, Choice { class: place as u32, ..*choice })
        });
        Self {
            choices: Lists::grouped(places.len(), placed).items,
            classes: numbered.into_iter().map(|(class, _)| class).collect(),
        }
    }
}

fn finest(class: &Class) -> Option<u8> {
    class.iter().flatten().copied().min()
}

/// Numbers classes by walking a tree with a step for each view, which is quicker than hashing them.
struct Classes {
    all: Vec<Class>,
    /// Each fork has a branch for each level and one for none. A last step's branch holds a class's number.
    branches: Vec<Option<u32>>,
    fork_width: usize,
}

impl Classes {
    fn new(levels: usize) -> Self {
        Self { all: Vec::new(), branches: vec![None; levels + 1], fork_width: levels + 1 }
    }

    fn number(&mut self, class: &Class) -> u32 {
        let mut next = 0;
        for (view, level) in class.iter().enumerate() {
            let branch = next as usize + level.map_or(0, |level| usize::from(level) + 1);
            next = self.branches[branch].unwrap_or_else(|| {
                let made = if view + 1 == class.len() {
                    self.all.push(class.clone());
                    self.all.len() - 1
                } else {
                    self.branches.resize(self.branches.len() + self.fork_width, None);
                    self.branches.len() - self.fork_width
                };
                *self.branches[branch].insert(made as u32)
            });
        }
        next
    }
}
