//! Checks of a scene file's values, whose errors start with the key that is at fault.

use super::ground_geometry::{crossing_edges, polygon_area};
use super::ground_point::{GroundPoint, corners};
use crate::Result;
use crate::base::error::{invalid, require};
use crate::base::limits;

/// Beyond this coordinate, an agent's step would be lost in rounding.
const MAX_COORDINATE: f32 = 100_000.0;

pub(super) fn at_key<T>(key: impl std::fmt::Display, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| invalid!("{key}: {error}"))
}

pub(super) fn check_numbers<'a>(key: &str, numbers: impl IntoIterator<Item = &'a f32>) -> Result<()> {
    let invalid_number = numbers.into_iter().find(|number| number.is_nan() || number.abs() > MAX_COORDINATE);
    invalid_number
        .map_or(Ok(()), |number| Err(invalid!("{key}: {number} is beyond the limit of {MAX_COORDINATE}")))
}

pub(super) fn check_polygon(key: &str, points: &[GroundPoint]) -> Result<()> {
    at_key(key, limits::POINTS.check(points.len()))?;
    check_numbers(key, points.iter().flat_map(GroundPoint::numbers))?;
    let mut corners = corners(points);
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    require!(corners.len() >= 3, "{key}: it needs three different points");
    if let Some([one, other]) = crossing_edges(&corners) {
        let (one, other) = (corners[one], corners[other]);
        return Err(invalid!("{key}: it crosses itself, where the sides from {one} and from {other} meet"));
    }
    require!(polygon_area(&corners) > 0.0, "{key}: its points are in a line");
    Ok(())
}
