//! Crowds in which everyone is different, believably and repeatably.

use super::{Crowd, ModelInstance};
use crate::error::require;
use crate::mesh::Extent;
use crate::random::Random;
use crate::shape::{ResolvedShape, Resolver};
use crate::{CharacterShape, JointProportion, Model, Playback, Result, Slider, limits};
use glam::{Quat, Vec3};

/// A model with hundreds of sliders turns to mush if they all move.
const MOST_SLIDERS: usize = 32;
const FEATURE_CHANCE: f32 = 0.2;
const MOST_LIMBS: usize = 10;
/// What a clip's name says when people in a crowd might do it, and when they would not.
const EVERYDAY: [&str; 9] = ["idle", "walk", "run", "jog", "wave", "cheer", "talk", "dance", "survey"];
const OUT_OF_PLACE: [&str; 9] = ["sit", "lie", "jump", "swim", "crouch", "back", "strafe", "melee", "air"];

/// How the characters of [`Crowd::varied`] differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variety {
    /// The same seed gives the same people, however many there are. The default is 1.
    pub seed: u64,
    /// From 0, where all are alike, to 1. The default is 0.5.
    pub variation: f32,
    /// The clip that everyone plays. Without one, most play clip 0 and some another everyday clip.
    pub clip: Option<usize>,
}

impl Default for Variety {
    fn default() -> Self {
        Self { seed: 1, variation: 0.5, clip: None }
    }
}

impl Variety {
    fn amount(&self) -> Result<f32> {
        require!(
            (0.0..=1.0).contains(&self.variation),
            "variation must be from 0 to 1, not {}",
            self.variation
        );
        Ok(self.variation)
    }
}

/// The people of `Crowd::varied` as shapes alone, each with its height in its proportions and its soles on the floor.
pub(crate) fn varied_shapes<'a>(
    model: &'a Model,
    shape: &CharacterShape,
    variety: &Variety,
) -> Result<impl Iterator<Item = CharacterShape> + use<'a>> {
    let (amount, mut seeds) = (variety.amount()?, Random::new(variety.seed));
    let traits = Traits::new(model, Resolver::new(model).respelled(shape.clone()));
    let is_top =
        |&joint: &usize| model.hierarchy.parents[joint].and_then(|parent| model.joint_over(parent)).is_none();
    let tops: std::collections::BTreeSet<_> =
        model.joint_nodes().filter(is_top).map(|top| &model.contents.nodes[top].name).collect();
    Ok(std::iter::repeat_with(move || {
        let random = &mut Random::new(seeds.bits());
        let mut shape = CharacterShape { ground: true, ..traits.vary(amount, random) };
        let scale = Grid { columns: 1, rows: 1, spacing: 0.0 }.place(0, amount, random).scale;
        shape.proportions.extend(tops.iter().map(|&top| JointProportion {
            joint: top.clone(),
            scale,
            length: 0.0,
        }));
        shape
    }))
}

impl Crowd {
    /// `count` characters on a loose grid, varied around `shape` in sliders, proportions, height, tint,
    /// heading, clip and phase. Sliders that a clip drives, such as a blink, are left alone,
    /// as are those under the heading "Expression".
    pub fn varied(model: &Model, shape: &CharacterShape, count: usize, variety: &Variety) -> Result<Self> {
        limits::CHARACTERS.check(count)?;
        let amount = variety.amount()?;
        let mut crowd = Self::new(model);
        let shape = crowd.resolver.respelled(shape.clone());
        let usual = crowd.resolver.resolve(&shape)?;
        let usual_clip =
            variety.clip.or(model.clips().first().filter(|clip| clip.name != crate::edit::FLEX).map(|_| 0));
        let usual_playback = usual_clip.map_or(Playback::default(), Playback::clip);
        usual_playback.check(model.clips().len())?;
        let other_clips = if variety.clip.is_none() { everyday_clips(model) } else { Vec::new() };
        let traits = Traits::new(model, shape);
        let grid = Grid::new(model, &usual, usual_playback, count);
        let floor = crowd.resolver.soles().height(model, &usual);
        let mut seeds = Random::new(variety.seed);
        for index in 0..count {
            let random = &mut Random::new(seeds.bits());
            let shape = crowd.resolver.resolve(&traits.vary(amount, random))?;
            let mut instance = grid.place(index, amount, random);
            instance.position.y = floor - instance.scale * crowd.resolver.soles().height(model, &shape);
            let strays = random.unit() < amount && !other_clips.is_empty();
            let clip = if strays { Some(other_clips[random.below(other_clips.len())]) } else { usual_clip };
            let playback = clip.map_or(Playback::default(), |clip| {
                let phase = random.unit() * (4.0 * amount).min(1.0) * model.clips()[clip].duration();
                Playback::clip(clip).with_phase(phase).with_speed(1.0 + 0.2 * amount * random.spread())
            });
            crowd.add_resolved(instance, shape, playback)?;
        }
        Ok(crowd)
    }
}

fn everyday_clips(model: &Model) -> Vec<usize> {
    let fits = |&clip: &usize| {
        let name = model.clips()[clip].name().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
        says(&EVERYDAY) && !says(&OUT_OF_PLACE)
    };
    (0..model.clips().len()).filter(fits).collect()
}

struct Grid {
    columns: usize,
    rows: usize,
    spacing: f32,
}

impl Grid {
    fn new(model: &Model, shape: &ResolvedShape, playback: Playback, count: usize) -> Self {
        let size = Extent::of(model.deform(&model.pose(shape, &playback, 0.0), |_| true)).size();
        let columns = ((count as f32).sqrt().ceil() as usize).max(1);
        Self {
            columns,
            rows: count.div_ceil(columns),
            spacing: (0.7 * size.y).max(1.15 * size.x.max(size.z)),
        }
    }

    fn place(&self, index: usize, amount: f32, random: &mut Random) -> ModelInstance {
        let from_middle = |cell: usize, cells: usize| cell as f32 - (cells - 1) as f32 / 2.0;
        let (column, row) = (index % self.columns, index / self.columns);
        // Staggered rows let each be seen between the two in front.
        let stagger = if self.rows > 1 { 0.5 * (row % 2) as f32 - 0.25 } else { 0.0 };
        let cell = Vec3::new(from_middle(column, self.columns) + stagger, 0.0, -from_middle(row, self.rows));
        let stray = 0.35 * amount * Vec3::new(random.spread(), 0.0, random.spread());
        let heading = Quat::from_rotation_y(2.4 * amount * random.spread());
        // Mostly darker and warmer, since one tint colours skin and clothes alike.
        let (shade, warmth) =
            (0.45 * (1.6 * amount).min(1.0) * random.unit().powi(2), 0.14 * amount * random.spread());
        let channel = |loss: f32| (255.0 * (1.0 - loss.clamp(0.0, 1.0))).round() as u8;
        let color = [channel(0.8 * shade - warmth), channel(shade), channel(1.12 * shade + warmth), 255];
        let scale = 1.0 + 0.26 * amount * random.spread();
        ModelInstance::new(self.spacing * (cell + stray), heading * Vec3::X, Vec3::Y, color, scale, 1.0)
    }
}

/// What may differ from one character's shape to the next.
pub(crate) struct Traits {
    usual: CharacterShape,
    /// With the usual value in `default`.
    sliders: Vec<Slider>,
    limbs: Vec<Limb>,
}

/// A joint and its mirror image, which change together.
struct Limb {
    joints: Vec<String>,
    /// To its only child, or zero.
    length: f32,
}

impl Traits {
    pub fn new(model: &Model, usual: CharacterShape) -> Self {
        let live = model.live_channels();
        let is_driven =
            |slider: &Slider| slider.channels.iter().any(|channel| live.binary_search(channel).is_ok());
        let mut sliders = model.sliders();
        let is_mood = |slider: &Slider| {
            slider.group.as_ref().is_some_and(|group| group.eq_ignore_ascii_case("expression"))
        };
        sliders.retain(|slider| !is_driven(slider) && !slider.is_covered && !is_mood(slider));
        for slider in &mut sliders {
            let values = usual
                .sliders
                .iter()
                .filter(|set| set.name == slider.name)
                .map(|set| set.value.clamp(-1.0, 1.0));
            slider.default = values.reduce(|sum, value| sum + value).unwrap_or(slider.default);
        }
        Self { usual, sliders, limbs: limbs(model) }
    }

    pub fn vary(&self, amount: f32, random: &mut Random) -> CharacterShape {
        let mut shape = self.usual.clone();
        if amount == 0.0 {
            return shape;
        }
        for slider in &self.sliders {
            if random.below(self.sliders.len()) < MOST_SLIDERS {
                let reach = (1.5 * amount).min(1.0);
                // A slider with one side is more often a thing that someone has, such as a beard, or has not.
                let change = match slider.min + slider.max {
                    0.0 => reach * (2.0 * random.unit() - 1.0),
                    side if random.unit() < FEATURE_CHANCE => {
                        side * (2.0 * amount).min(1.0) * (1.0 - 0.2 * random.unit())
                    }
                    _ => continue,
                };
                shape.set_slider(&slider.name, (slider.default + change).clamp(slider.min, slider.max));
            }
        }
        for limb in &self.limbs {
            let (scale, length) =
                (1.0 + 0.07 * amount * random.spread(), 0.14 * amount * random.spread() * limb.length);
            shape.proportions.extend(limb.joints.iter().map(|joint| JointProportion {
                joint: joint.clone(),
                scale,
                length,
            }));
        }
        shape
    }
}

/// The longest bones and the heaviest tips, such as a head. A joint off to one side counts only if it has
/// a mirror image, so that nobody limps.
fn limbs(model: &Model) -> Vec<Limb> {
    let nodes = &model.contents.nodes;
    let at_rest = model.hierarchy.compose(&model.rest_locals());
    let place = |node: usize| Vec3::from(at_rest[node].translation);
    let loads = model.node_loads();
    let mut joints = model.weighted_joints();
    let extent = Extent::of(joints.iter().map(|&joint| place(joint)));
    let (middle, near) = (extent.center().x, 0.01 * extent.size().length());
    let length = |joint: usize| match nodes[joint].children[..] {
        [only] => place(joint).distance(place(only)),
        _ => 0.0,
    };
    let total: f32 = loads.iter().sum();
    let importance = |joint: usize| length(joint) / extent.size().length() + loads[joint] / total;
    joints.sort_by(|&a, &b| importance(b).total_cmp(&importance(a)));
    joints.truncate(4 * MOST_LIMBS);
    let limb = |&joint: &usize| {
        let mirrored = place(joint).with_x(2.0 * middle - place(joint).x);
        let mut members = vec![joint];
        if mirrored.distance(place(joint)) > 2.0 * near {
            let twin = joints.iter().copied().find(|&other| place(other).distance(mirrored) < near);
            members.push(twin.filter(|_| place(joint).x > middle)?);
        }
        Some(Limb {
            joints: members.into_iter().map(|node| nodes[node].name.clone()).collect(),
            length: length(joint),
        })
    };
    joints.iter().filter_map(limb).take(MOST_LIMBS).collect()
}
