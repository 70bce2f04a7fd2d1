//! MakeHuman's macro sliders. It weights each of its macro targets by a product of piecewise-linear functions, one for
//! each slider, so every body is a multilinear mix of the bodies at the knots of those functions.

use crate::Result;
use crate::asset::model::BlendAxis;
use crate::human::dataset::Dataset;
use glam::Vec3;
use rayon::prelude::*;

pub(super) const SEXES: [&str; 2] = ["female", "male"];
pub(super) const ANCESTRIES: [&str; 3] = ["african", "asian", "caucasian"];
const AGES: [&str; 4] = ["baby", "child", "young", "old"];
const AMOUNTS: [&str; 3] = ["min", "average", "max"];
const HEIGHTS: [Option<&str>; 3] = [Some("min"), None, Some("max")];
const BUILDS: usize = AMOUNTS.len() * AMOUNTS.len() * HEIGHTS.len();

pub(super) fn axes() -> Vec<BlendAxis> {
    let axis = |slider: &str, knots: &[f32]| BlendAxis {
        slider: slider.to_owned(),
        knots: knots.into(),
        default: 0.0,
    };
    let three = ["muscle", "weight", "height"].map(|slider| axis(slider, &[-1.0, 0.0, 1.0]));
    [axis("sex", &[-1.0, 1.0]), axis("age", &[-1.0, -0.625, 0.0, 1.0])].into_iter().chain(three).collect()
}

/// The body at each point of the axes' grid, with the last axis changing fastest. Each is an even mix of the ancestries.
pub(super) fn bodies(dataset: &Dataset, base: &[Vec3]) -> Result<Vec<Vec<Vec3>>> {
    let of_person = |(sex, age): (&str, &str)| {
        let mut person = base.to_vec();
        for ancestry in ANCESTRIES {
            dataset.add_target(
                &format!("macrodetails/{ancestry}-{sex}-{age}"),
                1.0 / ANCESTRIES.len() as f32,
                &mut person,
            )?;
        }
        let mut bodies = Vec::new();
        for (muscle, weight) in AMOUNTS.into_iter().flat_map(|muscle| AMOUNTS.map(|weight| (muscle, weight)))
        {
            let (mut build, name) = (person.clone(), format!("{sex}-{age}-{muscle}muscle-{weight}weight"));
            dataset.add_target(&format!("macrodetails/universal-{name}"), 1.0, &mut build)?;
            for height in HEIGHTS {
                let mut body = build.clone();
                if let Some(height) = height {
                    dataset.add_target(
                        &format!("macrodetails/height/{name}-{height}height"),
                        1.0,
                        &mut body,
                    )?;
                }
                bodies.push(body);
            }
        }
        Ok(bodies)
    };
    let people: Vec<_> = SEXES.into_iter().flat_map(|sex| AGES.map(|age| (sex, age))).collect();
    Ok(people.into_par_iter().map(of_person).collect::<Result<Vec<_>>>()?.concat())
}

pub(super) fn is_old(body: usize) -> bool {
    body / BUILDS % AGES.len() == AGES.len() - 1
}

/// The body with every slider at 0.
pub(super) fn average(bodies: &[Vec<Vec3>]) -> Vec<Vec3> {
    let [female, male] = [0, 1].map(|sex| &bodies[(sex * AGES.len() + 2) * BUILDS + BUILDS / 2]);
    female.iter().zip(male).map(|(a, b)| a.midpoint(*b)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::basis::sparse_basis;
    use super::*;
    use crate::asset::model::BlendSpace;
    use crate::base::random::Random;
    use crate::human::dataset::wheel_of;

    const VERTICES: usize = 5;

    /// Each target has its name, and the knot of each axis that it needs.
    fn tiny_targets() -> Vec<(String, Vec<usize>)> {
        let mut targets = Vec::new();
        for (sex, age) in (0..2).flat_map(|sex| (0..4).map(move |age| (sex, age))) {
            let person = format!("{}-{}", SEXES[sex], AGES[age]);
            targets.extend(ANCESTRIES.map(|ancestry| (format!("{ancestry}-{person}"), vec![sex, age])));
            for (muscle, weight) in (0..3).flat_map(|muscle| (0..3).map(move |weight| (muscle, weight))) {
                let build = format!("{person}-{}muscle-{}weight", AMOUNTS[muscle], AMOUNTS[weight]);
                targets.push((format!("universal-{build}"), vec![sex, age, muscle, weight]));
                targets.extend([0, 2].map(|height| {
                    (
                        format!("height/{build}-{}height", AMOUNTS[height]),
                        vec![sex, age, muscle, weight, height],
                    )
                }));
            }
        }
        targets
    }

    #[test]
    fn the_blend_space_gives_the_product_of_each_sliders_weights() {
        let (targets, mut random) = (tiny_targets(), Random::new(3));
        let mut text = || {
            (0..VERTICES)
                .map(|vertex| format!("{vertex} {} {} 0\n", random.spread(), random.spread()))
                .collect()
        };
        let wheel = wheel_of(
            targets.iter().map(|(name, _)| (format!("mpfb2/targets/macrodetails/{name}.target.gz"), text())),
        );
        let dataset = Dataset::open(&wheel).unwrap();
        let basis =
            sparse_basis(bodies(&dataset, &[Vec3::ZERO; VERTICES]).unwrap(), &[0.001; VERTICES], VERTICES);
        let space = BlendSpace {
            axes: axes(),
            targets: vec![String::new(); basis.shapes.len()],
            weights: basis.weights,
        };
        space.check().unwrap();
        for _ in 0..20 {
            let values = [(); 5].map(|()| 2.0 * random.unit() - 1.0);
            let mut exact = [Vec3::ZERO; VERTICES];
            for (name, knots) in &targets {
                let tent = |((axis, &knot), value): ((&BlendAxis, &usize), f32)| {
                    let keys: Vec<_> = axis
                        .knots
                        .iter()
                        .enumerate()
                        .map(|(index, &at)| (at, f32::from(index == knot)))
                        .collect();
                    crate::base::math::curve(&keys, value)
                };
                let weight: f32 = space.axes.iter().zip(knots).zip(values).map(tent).product();
                let share = if knots.len() == 2 { 1.0 / 3.0 } else { 1.0 };
                dataset.add_target(&format!("macrodetails/{name}"), share * weight, &mut exact).unwrap();
            }
            let weights = space.weights_at(values);
            for (vertex, exact) in exact.iter().enumerate() {
                let found: Vec3 =
                    basis.shapes.iter().zip(&weights).map(|(shape, weight)| weight * shape[vertex]).sum();
                assert!(found.distance(*exact) < 0.001, "{values:?}: {found} against {exact}");
            }
        }
    }
}
