//! Direct manipulation: dragging a point of a character, by the smallest change of its sliders and proportions.

use super::shape_sampler::is_in_expression_group;
use super::{Crowd, Hit};
use crate::animation::Pose;
use crate::asset::model::named_as_expressions;
use crate::base::error::require;
use crate::character::{
    Control, Gradient, Residual, ShapeParameter, ShapeResolver, ShapeSolver, VertexSet, without_side,
};
use crate::{CharacterShape, Model, Playback, Result, Slider};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

/// A control's cost is how far it moves the whole body, plus this fraction of how far it moves the dragged point.
const LOCAL_COST: f32 = 0.04;
/// The solver's regularisation. A control is half used if it moves the point about a tenth as far as it costs.
const STIFFNESS: f32 = 0.012;
/// The weight of an error along the view direction, against 1 for an error across it.
const DEPTH_WEIGHT: f32 = 0.1;
/// A control is left out if it moves the point across the view by less than this fraction of its move in depth.
const MIN_LATERAL_RATIO: f32 = 0.3;
const EXPRESSION_COST: f32 = 5.0;
/// Proportions cost more than sliders, so that sliders change first.
const JOINT_COST: f32 = 4.0;
/// How many joints may change: the one that the point is skinned to, and its nearest ancestors.
const MAX_JOINTS: usize = 3;
/// About this many vertices are sampled to estimate how far the whole body moves.
const SAMPLES: usize = 200;
const MAX_ITERATIONS: usize = 5;

/// What a [`Sculpt`] may change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SculptOptions {
    /// The names of sliders and joints that stay as they are.
    pub locked: Vec<String>,
    /// Whether left and right change together, as they do by default.
    pub mirror: bool,
    /// Whether joints may change too, as they do by default.
    pub proportions: bool,
}

impl Default for SculptOptions {
    fn default() -> Self {
        Self { locked: Vec::new(), mirror: true, proportions: true }
    }
}

/// A hold on one point of a character, as it was shaped and posed when it was taken. [`Crowd::sculpt`] makes one.
#[derive(Clone, Debug)]
pub struct Sculpt {
    resolver: std::sync::Arc<ShapeResolver>,
    points: VertexSet,
    controls: Vec<Control>,
    start: CharacterShape,
    playback: Playback,
    time: f32,
    model_from_world: Affine3A,
    /// They measure the point's position along `axes`: two across the view direction, and one along it.
    gauges: [Gradient; 3],
    axes: [Vec3; 3],
}

impl Crowd {
    /// Takes hold of the place that [`cast_ray`](Self::cast_ray) found at `time`.
    ///
    /// ```
    /// # use shapewright::{Crowd, Model, glam::Vec3};
    /// # let mut crowd = Crowd::new(&Model::figure()?);
    /// # crowd.add(Default::default(), &Default::default(), Default::default())?;
    /// if let Some(hit) = crowd.cast_ray(Vec3::new(3.0, 1.05, 0.05), Vec3::NEG_X, 0.0) {
    ///     let sculpt = crowd.sculpt(&hit, 0.0, &Default::default())?;
    ///     crowd.set_shape(hit.character, &sculpt.dragged_to(hit.position + 0.02 * Vec3::Z)?)?;
    /// }
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn sculpt(&self, hit: &Hit, time: f32, options: &SculptOptions) -> Result<Sculpt> {
        require!(time.is_finite(), "the time must be finite");
        let slot = self.slot(hit.character)?;
        let (model, surface) = (self.model(), &hit.surface);
        let outfit = &*self.character(slot).look.outfit;
        let points = VertexSet::new(model, model.parts_in(outfit), |node, mesh| {
            model.mesh_visibility(node, mesh).is_drawn(outfit)
        });
        let count = points.deltas().len();
        require!(
            surface.vertices.iter().all(|&point| point < count),
            "the character has changed its parts since it was hit"
        );
        let model_from_world = self.placement(slot).inverse();
        require!(model_from_world.is_finite(), "the character has no size");
        let view_direction = model_from_world.transform_vector3(surface.ray_direction).normalize_or(Vec3::Z);
        let (across, up) = view_direction.any_orthonormal_pair();
        let axes = [across, up, DEPTH_WEIGHT * view_direction];
        let gauge = |axis: Vec3| Gradient {
            points: (0..3)
                .map(|corner| (surface.vertices[corner], surface.barycentric[corner] * axis))
                .collect(),
            nodes: Vec::new(),
        };
        let mut sculpt = Sculpt {
            start: self.resolver.with_model_spelling(self.shape(hit.character)?),
            resolver: self.resolver.clone(),
            controls: slider_controls(model, options),
            playback: self.playback_at(slot),
            gauges: axes.map(gauge),
            points,
            time,
            model_from_world,
            axes,
        };
        let hit_joint = hit.joint.and_then(|joint| model.joint_nodes().nth(joint));
        if let Some(joint) = hit_joint.filter(|_| options.proportions) {
            sculpt.controls.extend(joint_controls(model, joint, options));
        }
        sculpt.scale_costs()?;
        Ok(sculpt)
    }
}

impl Sculpt {
    /// Returns the shape that brings the point nearest to a world-space position. An error along the ray counts less.
    ///
    /// It starts from the same shape every time, so dragging back undoes a drag.
    pub fn dragged_to(&self, place: Vec3) -> Result<CharacterShape> {
        require!(place.is_finite(), "the place to drag to must be finite");
        let goal = self.model_from_world.transform_point3(place);
        let read = |pose: &Pose| {
            let corners = self.points.skin_points(pose, self.gauges[0].points.iter().map(|one| one.0));
            let reading = |(gauge, axis): (&Gradient, &Vec3)| {
                let now: f32 =
                    gauge.points.iter().zip(&corners).map(|((_, along), (place, _))| along.dot(*place)).sum();
                Residual { difference: axis.dot(goal) - now, gradient: gauge.clone() }
            };
            self.gauges.iter().zip(&self.axes).map(reading).collect()
        };
        self.solver().solve(&self.start, read)
    }

    fn solver(&self) -> ShapeSolver<'_> {
        ShapeSolver {
            resolver: &self.resolver,
            points: &self.points,
            controls: &self.controls,
            playback: self.playback,
            time: self.time,
            regularization: STIFFNESS,
            tolerance: 1e-5,
            max_steps: MAX_ITERATIONS,
        }
    }

    /// Returns for each control how far a change of 1 moves the point across the view direction.
    fn sensitivities(&self) -> Result<Vec<f32>> {
        let jacobian = self.solver().jacobian(
            &self.start,
            &self.solver().pose(&self.start)?,
            &self.gauges.each_ref(),
        )?;
        let sensitivity = |column: &Vec<f32>| {
            let (across, along) = (column[0].hypot(column[1]), column[2].abs() / DEPTH_WEIGHT);
            if across < MIN_LATERAL_RATIO * along { 0.0 } else { across }
        };
        Ok(jacobian.iter().map(sensitivity).collect())
    }

    /// Multiplies each control's cost by what it moves, and drops those that leave the point where it is.
    fn scale_costs(&mut self) -> Result<()> {
        let count = self.points.deltas().len();
        let squares = self.points.sum_by_channel(|_, moved| moved.length_squared());
        let samples = (0..count).step_by(count.div_ceil(SAMPLES).max(1));
        let sampled = |shape: &CharacterShape| {
            self.solver().pose(shape).map(|pose| self.points.skin_points(&pose, samples.clone()))
        };
        let before = sampled(&self.start)?;
        let mut controls = Vec::new();
        for (control, sensitivity) in
            self.controls.iter().zip(self.sensitivities()?).filter(|(_, sensitivity)| *sensitivity > 0.0)
        {
            let mean_square = if let ShapeParameter::Sliders(sliders) = &control.parameter {
                let channels = sliders.iter().flat_map(|slider| &slider.channels);
                channels.map(|&channel| squares[channel]).sum::<f32>()
                    / (count as f32 * (control.range[1] - control.range[0]))
            } else {
                let mut nudged = self.start.clone();
                control.parameter.set(&mut nudged, control.parameter.value(&self.start) + 0.1);
                let moves =
                    before.iter().zip(sampled(&nudged)?).map(|(before, after)| (after.0 - before.0) / 0.1);
                moves.map(Vec3::length_squared).sum::<f32>() / before.len() as f32
            };
            let cost = control.cost * (mean_square.sqrt() + LOCAL_COST * sensitivity);
            if cost.is_normal() {
                controls.push(Control { cost, ..control.clone() });
            }
        }
        self.controls = controls;
        Ok(())
    }

    /// Returns each control with its contribution to a small drag, where the greatest is 1.
    #[cfg(feature = "editor")]
    pub(crate) fn contributions(&self) -> Result<Vec<(&ShapeParameter, f32)>> {
        let contribution = |(control, sensitivity): (&Control, f32)| (sensitivity / control.cost).powi(2);
        let uses: Vec<f32> = self.controls.iter().zip(self.sensitivities()?).map(contribution).collect();
        let greatest = uses.iter().copied().fold(STIFFNESS, f32::max);
        Ok(self
            .controls
            .iter()
            .zip(uses)
            .map(|(control, used)| (&control.parameter, used / greatest))
            .collect())
    }
}

fn slider_controls(model: &Model, options: &SculptOptions) -> Vec<Control> {
    let all = model.sliders();
    let mut groups = BTreeMap::<Result<Vec<String>, String>, (Vec<Slider>, bool)>::new();
    for (slider, is_expression) in
        all.iter().zip(named_as_expressions(&all)).filter(|(slider, _)| !slider.is_covered)
    {
        let sideless = without_side(&slider.name).filter(|_| options.mirror);
        let group = groups.entry(sideless.ok_or_else(|| slider.name.clone())).or_default();
        group.0.push(slider.clone());
        group.1 |= is_expression || is_in_expression_group(slider);
    }
    let free = groups
        .into_values()
        .filter(|(sliders, _)| sliders.iter().all(|slider| !options.locked.contains(&slider.name)));
    let control = |(sliders, is_expression): (Vec<Slider>, bool)| Control {
        range: [sliders[0].min, sliders[0].max],
        cost: if is_expression { EXPRESSION_COST } else { 1.0 },
        parameter: ShapeParameter::Sliders(sliders),
    };
    free.map(control).collect()
}

fn joint_controls(model: &Model, hit_joint: usize, options: &SculptOptions) -> Vec<Control> {
    let name = |node: usize| model.nodes()[node].name.clone();
    let mirror_of = |joint: usize| {
        model.body().ok().and_then(|body| body.opposite(joint)).or_else(|| {
            let words = Some(without_side(&name(joint))?);
            model.joint_nodes().find(|&other| other != joint && without_side(&name(other)) == words)
        })
    };
    let mut controls = Vec::new();
    for joint in
        model.hierarchy().self_and_ancestors(hit_joint).filter(|&node| model.is_joint(node)).take(MAX_JOINTS)
    {
        let opposite = mirror_of(joint).filter(|&opposite| options.mirror && opposite != joint);
        let names: Vec<String> = [joint].into_iter().chain(opposite).map(name).collect();
        let axis = &model.stretch_axes()[joint];
        if names.iter().any(|name| options.locked.contains(name)) {
            continue;
        }
        // A joint at the end of a limb has no length, so it is scaled. Scaling any other would enlarge the whole limb.
        let is_end = axis.stretch_per_meter <= 0.0
            || model.body().is_ok_and(|body| body.role_of(joint).is_some_and(|role| role.is_end()));
        if is_end {
            controls.push(Control {
                parameter: ShapeParameter::Scale(names),
                range: [0.4, 2.5],
                cost: JOINT_COST,
            });
        } else {
            let bones = names.into_iter().map(|name| (name, axis.stretch_per_meter.recip())).collect();
            controls.push(Control {
                parameter: ShapeParameter::Length(bones),
                range: [0.35, 2.5],
                cost: JOINT_COST,
            });
        }
    }
    controls
}
