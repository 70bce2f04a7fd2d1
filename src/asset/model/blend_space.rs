//! Blend spaces: sliders that set morph weights together, so that what one of them does depends on the others.

use crate::Result;
use crate::base::error::require;
use serde::{Deserialize, Serialize};

/// A grid has 2 to this power of samples around any point, and each is read.
const MAX_AXES: usize = 8;

/// Morph weights at the points of a grid, between which they are interpolated multilinearly. They may be negative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlendSpace {
    pub axes: Vec<BlendAxis>,
    pub targets: Vec<String>,
    /// Each point of the grid has a weight for each target. The last axis changes fastest.
    pub weights: Vec<Vec<f32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlendAxis {
    pub slider: String,
    /// The slider's values at the grid's points, in rising order.
    pub knots: Vec<f32>,
    /// The value at which the model's default weights put it.
    #[serde(default)]
    pub default: f32,
}

impl BlendSpace {
    pub fn check(&self) -> Result<()> {
        require!((1..=MAX_AXES).contains(&self.axes.len()), "its blend space needs 1 to {MAX_AXES} axes");
        for BlendAxis { slider, knots, default } in &self.axes {
            require!(
                knots.len() > 1
                    && knots.is_sorted_by(|a, b| a < b)
                    && knots.iter().chain([default]).all(|value| value.abs() <= 1.0),
                "its blend space's {slider:?} needs two or more rising knots and a default, all from -1 to 1"
            );
        }
        let points = self.axes.iter().fold(1usize, |count, axis| count.saturating_mul(axis.knots.len()));
        let is_whole =
            |row: &Vec<f32>| row.len() == self.targets.len() && row.iter().all(|weight| weight.abs() <= 1.0);
        require!(
            self.weights.len() == points && self.weights.iter().all(is_whole),
            "its blend space needs {points} lists of {} weights from -1 to 1",
            self.targets.len()
        );
        Ok(())
    }

    /// Each target's weight, given each axis's value.
    pub fn weights_at(&self, values: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let mut samples = vec![(0, 1.0)];
        for (BlendAxis { knots, .. }, value) in self.axes.iter().zip(values) {
            let low = knots[1..knots.len() - 1].partition_point(|&knot| knot <= value);
            let fraction = ((value - knots[low]) / (knots[low + 1] - knots[low])).clamp(0.0, 1.0);
            let both = |&(point, share): &(usize, f32)| {
                let first = point * knots.len() + low;
                [(first, share * (1.0 - fraction)), (first + 1, share * fraction)]
            };
            samples = samples.iter().flat_map(both).filter(|sample| sample.1 > 0.0).collect();
        }
        let mut sums = vec![0.0; self.targets.len()];
        for (point, share) in samples {
            sums.iter_mut().zip(&self.weights[point]).for_each(|(sum, weight)| *sum += share * weight);
        }
        sums
    }
}
