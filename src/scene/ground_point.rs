//! A point of a group's polygons or of its path.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// In a file it is `[x, z]`, or `[x, y, z]` as other programs give points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>", into = "Vec<f32>")]
pub(crate) struct GroundPoint {
    pub place: Vec2,
    pub height: Option<f32>,
}

impl From<[f32; 2]> for GroundPoint {
    fn from(place: [f32; 2]) -> Self {
        Self { place: place.into(), height: None }
    }
}

impl TryFrom<Vec<f32>> for GroundPoint {
    type Error = String;

    fn try_from(numbers: Vec<f32>) -> Result<Self, String> {
        match numbers[..] {
            [x, z] => Ok([x, z].into()),
            [x, y, z] => Ok(Self { place: Vec2::new(x, z), height: Some(y) }),
            _ => {
                let amount = if numbers.len() < 2 { "few" } else { "many" };
                Err(format!("there are too {amount} numbers; a point is [x, z] or [x, y, z]"))
            }
        }
    }
}

impl From<GroundPoint> for Vec<f32> {
    fn from(GroundPoint { place, height }: GroundPoint) -> Self {
        [place.x].into_iter().chain(height).chain([place.y]).collect()
    }
}

impl GroundPoint {
    /// Returns the mean of the heights that are given.
    pub fn mean_height<'a>(points: impl IntoIterator<Item = &'a Self>) -> Option<f32> {
        let heights: Vec<f32> = points.into_iter().filter_map(|point| point.height).collect();
        (!heights.is_empty()).then(|| heights.iter().sum::<f32>() / heights.len() as f32)
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = &f32> {
        [&self.place.x, &self.place.y].into_iter().chain(&self.height)
    }
}

/// Returns the points' X and Z, without any point that repeats the one before it.
pub(super) fn corners(points: &[GroundPoint]) -> Vec<Vec2> {
    let mut corners: Vec<Vec2> = points.iter().map(|point| point.place).collect();
    corners.dedup();
    corners
}
