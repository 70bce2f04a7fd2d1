//! A small sparse basis for many bodies, found by deflation: each shape is fitted to what the earlier ones left over.
//!
//! The first shapes are close to principal components. Later ones mend the worst remaining place, and so are local.

use glam::Vec3;
use rayon::prelude::*;

const MAX_SHAPES: usize = 100;
const POWER_ITERATIONS: usize = 3;
/// A shape leaves out the vertices that it would move by less than this fraction of their tolerance.
const SPARSITY: f32 = 0.25;
/// A shape's weights are fitted to the vertices that it moves by at least this fraction of its largest move.
const FOCUS: f32 = 0.25;

pub(super) struct Basis {
    pub shapes: Vec<Vec<Vec3>>,
    /// For each sample, each shape's weight from -1 to 1.
    pub weights: Vec<Vec<f32>>,
}

/// Adds shapes until the first `measured` vertices of every sample are within their tolerances.
pub(super) fn sparse_basis(mut residuals: Vec<Vec<Vec3>>, tolerances: &[f32], measured: usize) -> Basis {
    let mut basis = Basis { shapes: Vec::new(), weights: vec![Vec::new(); residuals.len()] };
    while basis.shapes.len() < MAX_SHAPES
        && let Some((sample, vertex)) = worst(&residuals, &tolerances[..measured])
    {
        let mut weights =
            normalized(residuals.iter().map(|own| own[vertex].dot(residuals[sample][vertex])).collect());
        for _ in 0..POWER_ITERATIONS {
            let shape = fitted_shape(&residuals, &weights, measured);
            let excess = |vertex: usize| shape[vertex].length() / tolerances[vertex];
            let largest = (0..measured).map(excess).fold(0.0, f32::max);
            let focus: Vec<usize> =
                (0..measured).filter(|&vertex| excess(vertex) >= FOCUS * largest).collect();
            let project = |own: &Vec<Vec3>| {
                focus.iter().map(|&at| own[at].dot(shape[at]) / tolerances[at].powi(2)).sum()
            };
            weights = normalized(residuals.par_iter().map(project).collect());
        }
        let mut shape = fitted_shape(&residuals, &weights, tolerances.len());
        for (delta, tolerance) in shape.iter_mut().zip(tolerances) {
            *delta *= f32::from(delta.length() >= SPARSITY * tolerance);
        }
        residuals.par_iter_mut().zip(&weights).for_each(|(own, weight)| {
            own.iter_mut().zip(&shape).for_each(|(left, delta)| *left -= weight * delta);
        });
        basis.weights.iter_mut().zip(weights).for_each(|(row, weight)| row.push(weight));
        basis.shapes.push(shape);
    }
    basis
}

/// The sample and the vertex that are farthest past their tolerance, if any is.
fn worst(residuals: &[Vec<Vec3>], tolerances: &[f32]) -> Option<(usize, usize)> {
    let of_sample = |(sample, own): (usize, &Vec<Vec3>)| {
        let excesses = own
            .iter()
            .zip(tolerances)
            .map(|(left, tolerance)| left.length_squared() / (tolerance * tolerance));
        excesses
            .enumerate()
            .map(|(vertex, excess)| (excess, sample, vertex))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let found = residuals.par_iter().enumerate().filter_map(of_sample).max_by(|a, b| a.0.total_cmp(&b.0));
    found.filter(|found| found.0 > 1.0).map(|(_, sample, vertex)| (sample, vertex))
}

/// The least-squares shape for these weights, over the first `count` vertices.
fn fitted_shape(residuals: &[Vec<Vec3>], weights: &[f32], count: usize) -> Vec<Vec3> {
    const CHUNK: usize = 1024;
    let total: f32 = weights.iter().map(|weight| weight * weight).sum();
    let mut shape = vec![Vec3::ZERO; count];
    shape.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, sums)| {
        for (own, weight) in residuals.iter().zip(weights) {
            sums.iter_mut().zip(&own[CHUNK * chunk..]).for_each(|(sum, left)| *sum += weight / total * left);
        }
    });
    shape
}

/// Scales weights so that the largest in size is 1.
fn normalized(weights: Vec<f32>) -> Vec<f32> {
    let largest = weights.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
    weights.into_iter().map(|weight| weight / largest).collect()
}
