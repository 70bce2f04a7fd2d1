//! Reading a body's measures, and finding a shape that has others.

use super::build::{Build, build_control};
use super::control::{Control, Lever};
use super::landmarks::{Landmarks, Region};
use super::measure::Measure;
use super::solver::{Reading, Solver};
use crate::error::{invalid, require};
use crate::look::moods;
use crate::names::{says, words};
use crate::shape::{Pose, Resolver};
use crate::{CharacterShape, Model, Playback, Result, Slider, Warning};
use glam::Vec3;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// As shares of a measure: the solver stops within the first, and warns past the second.
const TOLERANCES: [f32; 2] = [3e-4, 4e-3];
const HEIGHT_TOLERANCE: f32 = 8e-4;
/// Lengths change girths, and sliders may change lengths, so the two take turns.
const MOST_ROUNDS: usize = 3;
const MOST_STEPS: usize = 16;
/// A slider costs double if it moves what it should not by this share of the height.
const SIDE_EFFECT: f32 = 0.002;
/// These say who someone is, and a tape is no reason to change that while anything else will do.
const IDENTITY: &str = "age gender sex male female masculine feminine pregnant pregnancy breast breasts";
const IDENTITY_COST: f32 = 6.0;
/// A slider that does less than this share of what the best does, for its cost, is left alone.
const LEAST_USE: f32 = 0.12;

/// One model, ready for many shapes that hide the same parts.
pub(crate) struct Tailor {
    resolver: Resolver,
    landmarks: Landmarks,
    /// The same with synthesised sliders, made when its own first fall short.
    synthesized: OnceLock<Option<Box<Self>>>,
    sliders: OnceLock<Vec<Control>>,
}

impl Tailor {
    pub fn new(model: &Model, shape: &CharacterShape) -> Self {
        Self {
            resolver: Resolver::new(model),
            landmarks: Landmarks::new(model, shape),
            synthesized: OnceLock::new(),
            sliders: OnceLock::new(),
        }
    }

    pub fn model(&self) -> &Model {
        self.resolver.model()
    }

    fn at_rest(&self, shape: &CharacterShape) -> Result<Pose> {
        Ok(Pose::at_rest(self.model(), &self.resolver.resolve(shape)?))
    }

    pub fn measures(&self, shape: &CharacterShape) -> Result<BTreeMap<Measure, f32>> {
        let taken = self.landmarks.measured(&self.at_rest(shape)?, true);
        Ok(taken
            .into_iter()
            .map(|(measure, taken)| (measure, taken.metres))
            .filter(|(_, metres)| metres.is_finite())
            .collect())
    }

    /// Each measure with where it is taken, among `points`.
    #[cfg(feature = "editor")]
    pub fn tapes(&self, shape: &CharacterShape) -> Result<Vec<(Measure, f32, super::tapes::Tape)>> {
        let taken = self.landmarks.measured(&self.at_rest(shape)?, true);
        Ok(taken.into_iter().map(|(measure, taken)| (measure, taken.metres, taken.tape)).collect())
    }

    #[cfg(feature = "editor")]
    pub fn points(&self) -> &super::points::Points {
        &self.landmarks.points
    }

    /// Of two settings of one measure, the later counts. Each warning is of a measure that was out of reach.
    pub fn fitted(
        &self,
        shape: &CharacterShape,
        wanted: &[(Measure, f32)],
    ) -> Result<(CharacterShape, Vec<Warning>)> {
        let wanted: BTreeMap<Measure, f32> = wanted.iter().copied().collect();
        self.check(shape, &wanted)?;
        if wanted.is_empty() {
            return Ok((shape.clone(), Vec::new()));
        }
        let start = CharacterShape { ground: true, stretch: true, ..self.resolver.respelled(shape.clone()) };
        let own = self.solved(&start, &wanted)?;
        let lacks_girth = own.misses.iter().any(|miss| miss.measure.is_girth());
        let mut best = own;
        if lacks_girth && let Some(richer) = self.with_synthesized(shape) {
            let other = richer.solved(&CharacterShape { synthesize: true, ..start }, &wanted)?;
            if other.miss() < best.miss() {
                best = other;
            }
        }
        let warning = |Miss { measure, wanted, nearest }| Warning::OutOfReach {
            measure: measure.to_string(),
            wanted: format!("{wanted}"),
            nearest: format!("{nearest:.3}"),
        };
        Ok((best.shape, best.misses.into_iter().map(warning).collect()))
    }

    fn check(&self, shape: &CharacterShape, wanted: &BTreeMap<Measure, f32>) -> Result<()> {
        let has = self.measures(shape)?;
        for (measure, metres) in wanted {
            require!(
                *metres > 0.0 && metres.is_finite(),
                "the {measure} must be a positive number of metres, not {metres}"
            );
            if !has.contains_key(measure) {
                return Err(match self.model().body() {
                    Err(lack) if *measure != Measure::Height => invalid!(
                        "only a humanoid has a {measure} measure, and the model is none, since {lack}"
                    ),
                    _ => invalid!("the model has no surface to take its {measure} on"),
                });
            }
        }
        Ok(())
    }

    fn with_synthesized(&self, shape: &CharacterShape) -> Option<&Self> {
        let make = || {
            let is_done = self.model().file().adaptations.synthesize;
            let model = if is_done { None } else { crate::edit::synthesized(self.model()).ok() };
            Some(Box::new(Self::new(&model?, shape)))
        };
        self.synthesized.get_or_init(make).as_deref()
    }

    fn solved(&self, start: &CharacterShape, wanted: &BTreeMap<Measure, f32>) -> Result<Solution> {
        let (girths, lengths): (Vec<_>, Vec<_>) =
            wanted.iter().map(|(&measure, &metres)| (measure, metres)).partition(|one| one.0.is_girth());
        let builds = Build::ALL
            .into_iter()
            .filter(|build| lengths.iter().any(|&(measure, _)| serves(*build, measure)));
        let mut of_lengths: Vec<Control> =
            builds.filter_map(|build| build_control(self.model(), build)).collect();
        if of_lengths.is_empty() {
            of_lengths = self.useful_sliders(start, &lengths)?;
        }
        let of_girths = self.useful_sliders(start, &girths)?;
        let mut shape = self.approached(start, &lengths, &of_lengths)?;
        let mut misses = Vec::new();
        for _ in 0..MOST_ROUNDS {
            shape = self.approached(&self.approached(&shape, &girths, &of_girths)?, &lengths, &of_lengths)?;
            let has = self.measures(&shape)?;
            misses = wanted
                .iter()
                .map(|(&measure, &wanted)| Miss {
                    measure,
                    wanted,
                    nearest: has.get(&measure).copied().unwrap_or(0.0),
                })
                .collect();
            if misses.iter().all(|miss| miss.share() <= HEIGHT_TOLERANCE) {
                break;
            }
        }
        misses.retain(|miss| {
            miss.share() > if miss.measure == Measure::Height { HEIGHT_TOLERANCE } else { TOLERANCES[1] }
        });
        Ok(Solution { shape, misses })
    }

    fn solver<'a>(&'a self, controls: &'a [Control], wanted: &[(Measure, f32)]) -> Solver<'a> {
        Solver {
            resolver: &self.resolver,
            points: &self.landmarks.points,
            controls,
            playback: Playback::default(),
            time: 0.0,
            stiffness: 0.0,
            tolerance: TOLERANCES[0] * wanted.iter().map(|one| one.1).fold(f32::MAX, f32::min),
            most_steps: MOST_STEPS,
        }
    }

    fn approached(
        &self,
        shape: &CharacterShape,
        wanted: &[(Measure, f32)],
        controls: &[Control],
    ) -> Result<CharacterShape> {
        if controls.is_empty() {
            return Ok(shape.clone());
        }
        self.solver(controls, wanted).solve(shape, |pose| self.readings(pose, wanted))
    }

    fn readings(&self, pose: &Pose, wanted: &[(Measure, f32)]) -> Vec<Reading> {
        let all = self.landmarks.measured(pose, wanted.iter().any(|one| one.0.is_girth()));
        let reading = |&(measure, metres): &(Measure, f32)| match all.get(&measure) {
            Some(taken) => {
                let shortfall = metres - taken.metres;
                Reading {
                    shortfall,
                    gauge: self.landmarks.gauge(taken, shortfall.abs().max(TOLERANCES[1] * metres)),
                }
            }
            None => Reading { shortfall: metres, gauge: Default::default() },
        };
        wanted.iter().map(reading).collect()
    }

    /// Leaving out those that barely help keeps a solved shape to a few sliders that can be told apart.
    fn useful_sliders(&self, shape: &CharacterShape, wanted: &[(Measure, f32)]) -> Result<Vec<Control>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let all = self.sliders.get_or_init(|| self.priced_sliders());
        let pose = self.at_rest(shape)?;
        let readings = self.readings(&pose, wanted);
        let slopes = self.solver(all, wanted).slopes(
            shape,
            &pose,
            &readings.iter().map(|reading| &reading.gauge).collect::<Vec<_>>(),
        )?;
        let worth = |slider: usize, row: usize| slopes[slider][row].abs() / all[slider].cost;
        let best: Vec<f32> = (0..wanted.len())
            .map(|row| (0..all.len()).map(|slider| worth(slider, row)).fold(0.0, f32::max))
            .collect();
        let is_useful = |&slider: &usize| {
            (0..wanted.len()).any(|row| {
                worth(slider, row) > LEAST_USE * best[row] && slopes[slider][row].abs() > 0.01 * wanted[row].1
            })
        };
        Ok((0..all.len()).filter(is_useful).map(|slider| all[slider].clone()).collect())
    }

    /// A slider is dear if it moves the head or the limbs' ends, moves flesh up or down, or is lopsided.
    fn priced_sliders(&self) -> Vec<Control> {
        let Landmarks { points, regions, upright, .. } = &self.landmarks;
        let totals = points.totals(|point, moved| {
            let moved = *upright * moved;
            let is_flesh = matches!(regions[point], Region::Trunk | Region::Thigh);
            Vec3::new(if is_flesh { moved.y * moved.y } else { moved.length_squared() }, moved.x, 0.0)
        });
        let height = self
            .measures(&CharacterShape::default())
            .ok()
            .and_then(|all| all.get(&Measure::Height).copied())
            .unwrap_or(1.0);
        let count = regions.len() as f32;
        let sliders = self.model().sliders();
        let is_mood = moods(&sliders);
        let priced = |slider: Slider| {
            let side_effect = |value: f32| {
                let total: Vec3 = self
                    .resolver
                    .weights_of(&slider.name, value)
                    .iter()
                    .map(|&(channel, weight)| weight * totals[channel as usize])
                    .sum();
                (total.x / count).sqrt() + 4.0 * total.y.abs() / count
            };
            let unwanted = side_effect(slider.min).max(side_effect(slider.max))
                / (SIDE_EFFECT * height).max(f32::MIN_POSITIVE);
            let cost =
                (1.0 + unwanted) * if says(&words(&slider.name), IDENTITY) { IDENTITY_COST } else { 1.0 };
            Control { range: [slider.min, slider.max], cost, lever: Lever::Sliders(vec![slider]) }
        };
        sliders
            .into_iter()
            .zip(is_mood)
            .filter(|(slider, is_mood)| !is_mood && !slider.is_covered)
            .map(|(slider, _)| priced(slider))
            .collect()
    }
}

fn serves(build: Build, measure: Measure) -> bool {
    matches!(
        (measure, build),
        (Measure::Height, Build::Height | Build::Legs | Build::Torso)
            | (Measure::Inseam, Build::Legs)
            | (Measure::Arm, Build::Arms)
            | (Measure::Shoulders, Build::Shoulders)
    )
}

struct Solution {
    shape: CharacterShape,
    misses: Vec<Miss>,
}

impl Solution {
    fn miss(&self) -> f32 {
        self.misses.iter().map(Miss::share).sum()
    }
}

struct Miss {
    measure: Measure,
    wanted: f32,
    nearest: f32,
}

impl Miss {
    fn share(&self) -> f32 {
        (self.nearest / self.wanted - 1.0).abs()
    }
}
