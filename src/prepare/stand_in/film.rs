//! Each blob's middle and spread in each frame of each clip, as the table that `film.wgsl` describes.

use super::survey::{Palette, Spot, Survey};
use super::tiers::{BLOBS, TIERS};
use crate::Model;
use crate::prepare::geometry::Geometry;
use crate::prepare::glance::{Glance, amount_for};
use glam::{Mat3, Vec2, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

const FRAMES_A_SECOND: f32 = 20.0;
/// Past this many in all clips together, each has fewer a second.
const MOST_FRAMES: f32 = 8192.0;
/// About so many of a blob's spots are posed.
const SPOTS_A_BLOB: usize = 96;
/// Something that fills a span evenly reaches this many standard deviations from its middle.
const HALF_SPAN: f32 = 1.732_051;
/// The least and the most that quads are widened by.
const GAINS: [f32; 2] = [0.2, 1.5];

#[derive(Clone, Copy)]
struct Blob {
    middle: Vec3,
    /// Times its own transpose, it is the covariance of the blob's spots, scaled to their span. It is lower triangular.
    axes: Mat3,
}

pub(super) fn table(
    model: &Model,
    geometry: &Geometry,
    survey: &Survey,
    members: &[Vec<Spot>; BLOBS],
) -> Vec<[u32; 4]> {
    let blobs_in = |palette: &Palette| {
        members.each_ref().map(|spots| {
            let few = spots.iter().step_by(spots.len().div_ceil(SPOTS_A_BLOB).max(1));
            Blob::new(
                &few.map(|spot| palette.place(geometry, spot.deformation, spot.position)).collect::<Vec<_>>(),
            )
        })
    };
    let surveyed = survey.palettes.each_ref().map(blobs_in);
    let mut table: Vec<[u32; 4]> = Vec::new();
    for tier in &TIERS {
        table.push(row(gains(survey, |pose| &surveyed[pose][tier.blobs.clone()]).extend(0.0)));
    }

    let seconds: f32 = model.clips().iter().map(|clip| clip.duration).sum();
    let rate = FRAMES_A_SECOND.min(MOST_FRAMES / seconds);
    let clips = || std::iter::once(None).chain((0..model.clips().len()).map(Some));
    let first_frame = table.len() + clips().count();
    let mut moments = Vec::new();
    for clip in clips() {
        let steps = clip.map_or(0.0, |clip| (rate * model.clips()[clip].duration).ceil()) as u32;
        table.push([(first_frame + FRAME_ROWS * moments.len()) as u32, steps, 0, 0]);
        moments.extend((0..=steps).map(|step| (clip, step as f32 / steps.max(1) as f32)));
    }
    let frame =
        |&(clip, share): &(Option<usize>, f32)| frame(&blobs_in(&Palette::new(model, geometry, clip, share)));
    table.par_extend(moments.par_iter().flat_map_iter(frame));
    table
}

const FRAME_ROWS: usize = 2 * BLOBS;

fn row(numbers: Vec4) -> [u32; 4] {
    numbers.to_array().map(f32::to_bits)
}

fn frame(blobs: &[Blob; BLOBS]) -> Vec<[u32; 4]> {
    let mut rows = Vec::with_capacity(FRAME_ROWS);
    for blob in blobs {
        let size = blob.size().max(f32::MIN_POSITIVE);
        let Mat3 { x_axis, y_axis, z_axis } = blob.axes / size;
        let halves =
            [x_axis.x, x_axis.y, x_axis.z, y_axis.y, y_axis.z, z_axis.z, 0.0, 0.0].map(f16::from_f32);
        rows.extend([row(blob.middle.extend(size)), bytemuck::cast(halves)]);
    }
    rows
}

/// What the quads' widths are multiplied by when seen along each axis, so that together they cover what the model does.
fn gains<'a>(survey: &Survey, blobs_in: impl Fn(usize) -> &'a [Blob]) -> Vec3 {
    let found = survey.glances.iter().map(|(glance, pose, wanted)| {
        let area = |gain| glance.area(blobs_in(*pose).iter().flat_map(|blob| blob.triangles(glance, gain)));
        (glance.axes.z_axis * glance.axes.z_axis, amount_for(*wanted, GAINS, area))
    });
    // Least squares, with a slight pull toward the mean for an axis that no glance is near.
    const PULL: f32 = 0.05;
    let found: Vec<(Vec3, f32)> = found.collect();
    let mean = found.iter().map(|one| one.1).sum::<f32>() / found.len() as f32;
    let normal: Mat3 = found.iter().map(|one| outer_square(one.0)).sum();
    let weighted: Vec3 = found.iter().map(|(shares, gain)| shares * gain).sum();
    let gains = (normal + Mat3::IDENTITY * PULL).inverse() * (weighted + PULL * mean);
    gains.max(Vec3::splat(GAINS[0])).min(Vec3::splat(GAINS[1]))
}

fn outer_square(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl Blob {
    fn new(points: &[Vec3]) -> Self {
        let count = points.len().max(1) as f32;
        let middle = points.iter().sum::<Vec3>() / count;
        let mut rest =
            points.iter().map(|point| outer_square(HALF_SPAN * (point - middle))).sum::<Mat3>() / count;
        // Cholesky's method.
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let pivot = rest.col(axis)[axis];
            let column = if pivot > 1e-6 * rest.col(axis).length() {
                rest.col(axis) / pivot.sqrt()
            } else {
                Vec3::ZERO
            };
            rest -= outer_square(column);
            column
        });
        Self { middle, axes: Mat3::from_cols(x, y.with_x(0.0), z.z * Vec3::Z) }
    }

    /// No axis of it is longer, from any side.
    fn size(&self) -> f32 {
        self.axes.to_cols_array().iter().map(|number| number * number).sum::<f32>().sqrt()
    }

    /// The twin of `quad_of` in `blob.wgsl`.
    fn triangles(&self, glance: &Glance, gain: f32) -> [[Vec3; 3]; 2] {
        let [right, up] = [glance.axes.x_axis, glance.axes.y_axis];
        let [across, upward] = [right, up].map(|axis| self.axes.transpose_mul_vec3(axis));
        let lean = across.dot(upward.normalize_or_zero());
        let side = right * gain * (across.length_squared() - lean * lean).max(0.0).sqrt();
        let along = right * lean + up * upward.length();
        let corner = |place: Vec2| self.middle + place.x * side + place.y * along;
        let [a, b, c, d] =
            [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|place| corner(place.into()));
        [[a, b, c], [c, b, d]]
    }
}
