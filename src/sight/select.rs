//! Who is drawn in which views, and at what level of detail.

use super::lens::Lens;
use super::shadow::ShadowReach;
use crate::Crowd;
use crate::crowd::Bound;
use crate::mesh::Lists;
use rayon::prelude::*;
use std::ops::Range;

/// One thread sights so many at a time.
const SLOTS_A_TASK: usize = 2048;
/// Those with a radius of more pixels than this are drawn from near to far, so that fewer hidden pixels are shaded.
const SMALLEST_SORTED_RADIUS: f32 = 24.0;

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
    /// Whether its shader can draw stand-ins.
    pub takes_stand_ins: bool,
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

/// How far each way of drawing a model strays from it, in its units, from fine to coarse.
#[derive(Clone, Copy)]
pub(crate) struct Errors<'a> {
    pub levels: &'a [f32],
    pub tiers: &'a [f32],
}

/// Those whom one view draws as stand-ins of one tier.
pub(crate) struct Troop {
    pub view: usize,
    pub tier: usize,
    pub slots: Vec<u32>,
}

/// What was seen of some of a crowd.
struct Sighting {
    /// Those who are a mesh in some view, and a `Class` for each of them, end to end.
    slots: Vec<u32>,
    levels: Vec<Option<u8>>,
    /// For each view and each of its tiers.
    stand_ins: Vec<Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct Selection {
    /// In the order of their classes.
    pub choices: Vec<Choice>,
    /// Fine before coarse, so that near characters hide the pixels of far ones before those are shaded.
    pub classes: Vec<Class>,
    pub stand_ins: Vec<Troop>,
}

impl Sight {
    #[inline]
    fn shows(&self, bound: &Bound) -> bool {
        !self.culling
            || (self.lens.touches([bound.center], bound.radius)
                && self.shadow_reach.as_ref().is_none_or(|reach| reach.may_show(bound)))
    }

    /// In the model's units.
    #[inline]
    fn allowed_error(&self, bound: &Bound) -> f32 {
        self.tolerance * self.lens.pixel_at(bound) / bound.growth
    }
}

impl Sighting {
    fn new(crowd: &Crowd, slots: Range<usize>, sights: &[Sight], errors: Errors) -> Self {
        let mut stand_ins = vec![Vec::new(); sights.len() * errors.tiers.len()];
        let (mut meshed, mut levels) = (Vec::new(), Vec::new());
        let mut class: Class = vec![None; sights.len()];
        // Placing them all first keeps the processor from waiting on each in turn.
        let mut bounds = Vec::with_capacity(slots.len());
        crowd.bounds_in(slots).for_each(|placed| bounds.push(placed));
        for (slot, bound) in &bounds {
            let slot = *slot;
            let mut is_mesh = false;
            for (view, sight) in sights.iter().enumerate() {
                class[view] = None;
                if !sight.shows(bound) {
                    continue;
                }
                let mut allowed = sight.allowed_error(bound);
                if !sight.has_color {
                    let colored = sights.iter().filter(|other| other.has_color);
                    allowed =
                        colored.map(|other| other.allowed_error(bound)).reduce(f32::min).unwrap_or(allowed);
                }
                match errors.tiers.iter().rposition(|&error| error < allowed) {
                    Some(tier) if sight.takes_stand_ins => {
                        stand_ins[view * errors.tiers.len() + tier].push(slot)
                    }
                    _ => {
                        class[view] =
                            Some(errors.levels[1..].partition_point(|&error| error < allowed) as u8);
                        is_mesh = true;
                    }
                }
            }
            if is_mesh {
                meshed.push(slot);
                levels.extend_from_slice(&class);
            }
        }
        Self { slots: meshed, levels, stand_ins }
    }
}

impl Selection {
    pub fn new(crowd: &Crowd, sights: &[Sight], errors: Errors) -> Self {
        let count = crowd.slots.len();
        let sight_from =
            |first: usize| Sighting::new(crowd, first..count.min(first + SLOTS_A_TASK), sights, errors);
        let sightings: Vec<Sighting> =
            (0..count).into_par_iter().step_by(SLOTS_A_TASK).map(sight_from).collect();

        let mut classes = Classes::new(errors.levels.len());
        let mut choices = Vec::new();
        for sighting in &sightings {
            for (&slot, class) in sighting.slots.iter().zip(sighting.levels.chunks(sights.len().max(1))) {
                if let (Some(character), Some(level)) = (&crowd.slots[slot as usize], finest(class)) {
                    let class = classes.number(class);
                    choices.push(Choice {
                        slot,
                        shape: character.shape,
                        outfit: character.outfit,
                        class,
                        level,
                    });
                }
            }
        }
        if let Some(sight) = sights.iter().find(|sight| sight.has_color) {
            sort_near_to_far(&mut choices, crowd, &sight.lens);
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
            stand_ins: troops(&sightings, sights.len(), errors.tiers.len()),
        }
    }
}

fn troops(sightings: &[Sighting], views: usize, tiers: usize) -> Vec<Troop> {
    let troop = |index: usize| {
        let parts: Vec<&[u32]> = sightings.iter().map(|sighting| &sighting.stand_ins[index][..]).collect();
        Troop { view: index / tiers, tier: index % tiers, slots: parts.concat() }
    };
    (0..views * tiers).map(troop).filter(|troop| !troop.slots.is_empty()).collect()
}

fn sort_near_to_far(choices: &mut [Choice], crowd: &Crowd, lens: &Lens) {
    let rank = |choice: &Choice| {
        // By where they stand, which a change of shape or clip leaves alone.
        let instance = &crowd.places.instances[choice.slot as usize];
        let center = instance.placement(crowd.world_from_model).translation.into();
        let radius = instance.scale * crowd.bounds.rest_radius * crowd.world_from_model.y_axis.length();
        let pixel = lens.pixel_at(&Bound { center, radius, growth: 1.0 });
        if radius > SMALLEST_SORTED_RADIUS * pixel { pixel.max(0.0).to_bits() } else { u32::MAX }
    };
    choices.sort_by_cached_key(rank);
}

fn finest(class: &[Option<u8>]) -> Option<u8> {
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

    fn number(&mut self, class: &[Option<u8>]) -> u32 {
        let mut next = 0;
        for (view, level) in class.iter().enumerate() {
            let branch = next as usize + level.map_or(0, |level| usize::from(level) + 1);
            next = self.branches[branch].unwrap_or_else(|| {
                let made = if view + 1 == class.len() {
                    self.all.push(class.to_vec());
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
