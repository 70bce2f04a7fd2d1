//! The baked animation texture: each splat's centre and covariance in each frame of each clip. `impostor/baked_animation.wgsl` describes
//! the layout.

use super::lods::{IMPOSTOR_LODS, SPLAT_COUNT};
use super::sampling::{PosedGeometry, SurfaceSample};
use crate::Model;
use crate::asset::mesh::BoundingBox;
use crate::lod::geometry::MergedGeometry;
use crate::lod::silhouette::{SilhouetteView, solve_increasing};
use glam::{Mat3, Vec3};
use half::f16;
use rayon::prelude::*;

const FRAMES_PER_SECOND: f32 = 20.0;
/// The frame rate is lowered if all clips together would have more frames than this.
const MAX_FRAMES: f32 = 8192.0;
/// About this many of a splat's samples are posed.
const SAMPLES_PER_SPLAT: usize = 96;
/// A uniform distribution reaches this many standard deviations from its mean: the square root of 3.
const HALF_SPAN: f32 = 1.732_051;
/// The range of gains, the factors by which quads are widened. `impostor/baked_animation.wgsl` has the upper end too.
const GAIN_RANGE: [f32; 2] = [0.2, 1.5];
const FAR_SILHOUETTES: usize = 48;
/// The mesh's silhouettes are measured in a number of poses of each clip that is within this range, and that rasterises
/// about `TRIANGLE_BUDGET` triangles for all clips together.
const POSE_RANGE: [usize; 2] = [6, 24];
const TRIANGLE_BUDGET: usize = 8_000_000;
const VIEWS_PER_POSE: usize = 4;
const FRAME_ROWS: usize = 2 * SPLAT_COUNT;

type Frame = [Splat; SPLAT_COUNT];

#[derive(Clone, Copy)]
struct Splat {
    center: Vec3,
    /// The lower triangular Cholesky factor of the covariance of the splat's samples, scaled by `HALF_SPAN`.
    axes: Mat3,
}

pub(super) fn bake(
    model: &Model,
    geometry: &MergedGeometry,
    solidity: f32,
    members: &[Vec<SurfaceSample>; SPLAT_COUNT],
) -> Vec<[u32; 4]> {
    let splats_in = |pose: &PosedGeometry| {
        members.each_ref().map(|samples| {
            let few = samples.iter().step_by(samples.len().div_ceil(SAMPLES_PER_SPLAT).max(1));
            Splat::new(&few.map(|sample| pose.position_of(sample)).collect::<Vec<_>>())
        })
    };
    let outfit = model.default_outfit();
    let triangles = geometry.triangles(0, Some(&outfit)).count() * VIEWS_PER_POSE * (model.clips().len() + 1);
    let poses = (TRIANGLE_BUDGET / triangles.max(1)).clamp(POSE_RANGE[0], POSE_RANGE[1]);
    // Limbs hide more of each other in one clip than in another, so each clip has its own gains.
    let fit_near_gains = |clip: Option<usize>| {
        let measure = |index: usize| {
            let pose = PosedGeometry::new(model, geometry, clip, (index as f32 + 0.25) / poses as f32);
            (
                splats_in(&pose),
                pose.silhouettes(&outfit, VIEWS_PER_POSE * index..VIEWS_PER_POSE * (index + 1)),
            )
        };
        let measured: Vec<_> = (0..poses).into_par_iter().map(measure).collect();
        fit_gains(measured.iter().flat_map(|(frame, silhouettes)| {
            silhouettes.iter().map(move |(view, area)| (view, near(frame), solidity * area))
        }))
    };

    let seconds: f32 = model.clips().iter().map(|clip| clip.duration).sum();
    let rate = FRAMES_PER_SECOND.min(MAX_FRAMES / seconds);
    let clip_rows = |clip: Option<usize>| -> Vec<[u32; 4]> {
        let steps = clip.map_or(0.0, |clip| (rate * model.clips()[clip].duration).ceil()) as u32;
        let frame =
            |step| splats_in(&PosedGeometry::new(model, geometry, clip, step as f32 / steps.max(1) as f32));
        let frames: Vec<Frame> = (0..=steps).into_par_iter().map(frame).collect();
        let near_gains = fit_near_gains(clip);
        let far_gains = fit_far_gains(&frames, near_gains);
        let rows = frames.iter().flat_map(|frame| {
            let near = near(frame).iter().map(|splat| splat.rows(near_gains));
            near.chain(far(frame).iter().map(|splat| splat.rows(far_gains)))
        });
        rows.flatten().collect()
    };
    let clips = (0..=model.clips().len()).into_par_iter().map(|index| index.checked_sub(1));
    let all_rows: Vec<_> = clips.map(clip_rows).collect();

    let mut table = Vec::new();
    let mut first_row = all_rows.len();
    for clip_rows in &all_rows {
        table.push([first_row as u32, (clip_rows.len() / FRAME_ROWS - 1) as u32, 0, 0]);
        first_row += clip_rows.len();
    }
    table.extend(all_rows.into_iter().flatten());
    table
}

fn near(frame: &Frame) -> &[Splat] {
    &frame[IMPOSTOR_LODS[0].splats.clone()]
}

fn far(frame: &Frame) -> &[Splat] {
    &frame[IMPOSTOR_LODS[1].splats.clone()]
}

/// A far splat spans both legs, and so the gap that a stride opens between them. Its gains are therefore fitted in each
/// clip to the near splats, which follow the limbs.
fn fit_far_gains(frames: &[Frame], near_gains: Vec3) -> Vec3 {
    let silhouette = |index: usize| {
        let frame = &frames[index * frames.len() / FAR_SILHOUETTES];
        let ends =
            near(frame).iter().flat_map(|splat| [splat.center - splat.size(), splat.center + splat.size()]);
        let view = SilhouetteView::nth(index, BoundingBox::of(ends));
        let area = covered_area(&view, near(frame), near_gains.dot(axis_weights(&view)));
        (view, far(frame), area)
    };
    let silhouettes: Vec<_> = (0..FAR_SILHOUETTES).map(silhouette).collect();
    fit_gains(silhouettes.iter().map(|(view, splats, area)| (view, *splats, *area)))
}

fn covered_area(view: &SilhouetteView, splats: &[Splat], gain: f32) -> f32 {
    view.area(splats.iter().flat_map(|splat| splat.triangles(view, gain)))
}

/// Returns the weight of each axis's gain in a view.
fn axis_weights(view: &SilhouetteView) -> Vec3 {
    view.axes.z_axis * view.axes.z_axis
}

/// Fits a gain for views along each axis, so that the splats in each view cover the area that is given with them.
fn fit_gains<'a>(silhouettes: impl Iterator<Item = (&'a SilhouetteView, &'a [Splat], f32)>) -> Vec3 {
    // This is least squares, regularised toward the mean for an axis that no view is near. A view weighs as much as its
    // splats cover for each unit of gain, so that the areas of all views add up right.
    const REGULARIZATION: f32 = 0.05;
    let found = silhouettes.map(|(view, splats, wanted)| {
        let gain = solve_increasing(wanted, GAIN_RANGE, |gain| covered_area(view, splats, gain));
        (axis_weights(view), gain, (wanted / gain).max(1.0))
    });
    let found: Vec<(Vec3, f32, f32)> = found.collect();
    let total: f32 = found.iter().map(|(.., weight)| weight).sum();
    let mean = found.iter().map(|(_, gain, weight)| gain * weight).sum::<f32>() / total;
    let unit = found.len() as f32 / total;
    let normal: Mat3 = found.iter().map(|(axes, _, weight)| outer_product(*axes) * (weight * unit)).sum();
    let weighted: Vec3 = found.iter().map(|(axes, gain, weight)| axes * gain * weight * unit).sum();
    let gains = (normal + Mat3::IDENTITY * REGULARIZATION).inverse() * (weighted + REGULARIZATION * mean);
    gains.max(Vec3::splat(GAIN_RANGE[0])).min(Vec3::splat(GAIN_RANGE[1]))
}

fn outer_product(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

impl Splat {
    fn new(points: &[Vec3]) -> Self {
        let count = points.len().max(1) as f32;
        let center = points.iter().sum::<Vec3>() / count;
        let mut residual =
            points.iter().map(|point| outer_product(HALF_SPAN * (point - center))).sum::<Mat3>() / count;
        // Cholesky decomposition, with a zero column wherever the samples are flat.
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let pivot = residual.col(axis)[axis];
            let is_positive = pivot > 1e-6 * residual.col(axis).length();
            let column = if is_positive { residual.col(axis) / pivot.sqrt() } else { Vec3::ZERO };
            residual -= outer_product(column);
            column
        });
        Self { center, axes: Mat3::from_cols(x, y.with_x(0.0), z.z * Vec3::Z) }
    }

    /// Returns an upper bound on its half-length from any side: the Frobenius norm of its axes.
    fn size(&self) -> f32 {
        self.axes.to_cols_array().iter().map(|number| number * number).sum::<f32>().sqrt()
    }

    fn rows(&self, gains: Vec3) -> [[u32; 4]; 2] {
        let size = self.size().max(f32::MIN_POSITIVE);
        let Mat3 { x_axis, y_axis, z_axis } = self.axes / size;
        let halves = [x_axis.x, x_axis.y, x_axis.z, y_axis.y, y_axis.z, z_axis.z].map(f16::from_f32);
        let [first, second, third]: [u32; 3] = bytemuck::cast(halves);
        let gains = (255.0 * gains / GAIN_RANGE[1]).round().extend(0.0).as_u8vec4().to_array();
        [
            self.center.extend(size).to_array().map(f32::to_bits),
            [first, second, third, u32::from_le_bytes(gains)],
        ]
    }

    /// Returns its quad as a view sees it. This is the CPU twin of `quad_of` in `impostor/splat.wgsl`.
    fn triangles(&self, view: &SilhouetteView, gain: f32) -> [[Vec3; 3]; 2] {
        let [right, up] = [view.axes.x_axis, view.axes.y_axis];
        let [across, upward] = [right, up].map(|axis| self.axes.transpose_mul_vec3(axis));
        let shear = across.dot(upward.normalize_or_zero());
        let side = right * gain * (across.length_squared() - shear * shear).max(0.0).sqrt();
        let along = right * shear + up * upward.length();
        let corner = |[x, y]: [f32; 2]| self.center + x * side + y * along;
        let [a, b, c, d] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(corner);
        [[a, b, c], [c, b, d]]
    }
}
