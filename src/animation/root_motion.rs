//! Root motion: measures how fast a clip moves over the ground, and removes that motion to play the clip in place.

use super::analysis::{facing, goes_forward, ground_velocity, is_named_a_gait, sweep_velocity};
use super::deform::rest_vertices;
use super::grounding::SoleProbes;
use super::ik::Legs;
use super::pose::Pose;
use super::resolved_shape::ResolvedShape;
use crate::asset::humanoid::Role;
use crate::asset::mesh::BoundingBox;
use crate::asset::rig::{Clip, SampleTimes};
use crate::base::math::smoothed;
use crate::{Model, Playback, Result};
use glam::{Affine3A, Quat, Vec2, Vec3};

/// In leg lengths: how far a clip must go to have root motion, and how far it may stray from a straight line at a
/// steady pace. Anything within that is the sway of its steps, and stays in the clip.
const MIN_DISTANCE: f32 = 0.15;
const MAX_SWAY: f32 = 0.5;
/// A wandering path is averaged over this long on each side.
const STEP_SECONDS: f32 = 0.4;
/// In degrees: a gait is turned if it goes farther than the first from the model's front, and any other clip if it faces
/// farther than the second. A gait whose heading spans more than the third follows a curve.
const MAX_GAIT_ANGLE: f32 = 10.0;
const MAX_STANCE_ANGLE: f32 = 60.0;
const MAX_STRAIGHT_SPAN: f32 = 25.0;
const MAX_MEASURED_FRAMES: usize = 4000;

/// The nodes and sizes by which a model's root motion is measured.
struct RootTracker {
    /// The lowest common ancestor of all that is drawn.
    root: usize,
    /// The node whose position is tracked: the hips of a humanoid, and otherwise the root.
    tracked: usize,
    feet: Vec<(usize, Vec3)>,
    /// A humanoid's left and right thigh.
    thighs: Option<[usize; 2]>,
    floor: f32,
    /// A leg's length, or half the body's size if that is more.
    leg: f32,
    upright: Quat,
    /// The way that the model faces in upright space, if it stands upright in its own.
    front: Option<Vec3>,
}

impl RootTracker {
    fn new(model: &Model) -> Option<Self> {
        let has_mesh = model.has_mesh();
        let counts = |&node: &usize| {
            if has_mesh { model.skin_stats()[node].weight > 0.0 } else { model.is_joint(node) }
        };
        let counted: Vec<usize> = (0..model.nodes().len()).filter(counts).collect();
        let common_ancestor = |nodes: &[usize]| model.hierarchy().common_ancestor_of(nodes);
        let positions = counted.iter().map(|&node| model.at_rest()[node].translation.into());
        let bounds =
            if has_mesh { BoundingBox::of(rest_vertices(model)) } else { BoundingBox::of(positions) };
        let size = bounds.size();
        if let Ok(body) = model.body() {
            let legs = Legs::new(model, body);
            return Some(Self {
                root: model.body_root(body),
                tracked: legs.hips,
                feet: legs.both.iter().flat_map(|leg| leg.sole).collect(),
                thighs: Some(body.pair(Role::UpperLeg)),
                floor: legs.floor,
                leg: legs.length.max(size.y / 2.0),
                upright: body.model_from_upright.inverse(),
                front: ((body.model_from_upright * Vec3::Y).y > 0.99).then(|| {
                    body.model_from_upright.inverse()
                        * Quat::from_rotation_y(facing(model).to_radians())
                        * Vec3::Z
                }),
            });
        }
        let joints: Vec<usize> = counted.iter().filter_map(|&node| model.joint_over(node)).collect();
        let root = common_ancestor(&joints).or_else(|| common_ancestor(&counted))?;

        Some(Self {
            root,
            tracked: root,
            feet: SoleProbes::new(model).points().collect(),
            thighs: None,
            floor: bounds.min.y,
            leg: size.max_element() / 2.0,
            upright: Quat::IDENTITY,
            front: Some(Quat::from_rotation_y(facing(model).to_radians()) * Vec3::Z),
        })
    }

    fn on_ground(&self, node: Affine3A) -> Vec3 {
        (self.upright * Vec3::from(node.translation)).with_y(0.0)
    }

    /// The direction that a humanoid's hips face. It is zero for any other model.
    fn facing(&self, posed: &[Affine3A]) -> Vec3 {
        let left = |[left, right]: [usize; 2]| self.on_ground(posed[left]) - self.on_ground(posed[right]);
        self.thighs.map_or(Vec3::ZERO, |thighs| left(thighs).cross(Vec3::Y).normalize_or_zero())
    }

    /// The root's trajectory without its sway, or `None` if it stays where it is.
    fn path(&self, positions: &[Vec3], frames: SampleTimes) -> Option<Vec<Vec3>> {
        let [first, .., last] = *positions else { return None };
        let fraction = |frame: usize| frame as f32 / (positions.len() - 1) as f32;
        let line: Vec<Vec3> = (0..positions.len()).map(|frame| first.lerp(last, fraction(frame))).collect();
        let strays = |(position, on_line): (&Vec3, &Vec3)| position.distance(*on_line) > MAX_SWAY * self.leg;
        if positions.iter().zip(&line).any(strays) {
            return Some(smoothed(positions, frames.in_seconds(STEP_SECONDS)));
        }
        (first.distance(last) > MIN_DISTANCE * self.leg).then_some(line)
    }
}

#[derive(Default)]
struct Locomotion {
    speed: f32,
    is_gait: bool,
    /// These evenly spaced angles about the vertical would turn it to the model's front. It has none if it is turned so.
    turns: Vec<f32>,
}

impl Locomotion {
    fn walking_speed(&self) -> f32 {
        if self.is_gait { self.speed } else { 0.0 }
    }
}

/// Each clip's speed in metres a second: that of its root motion, or for a clip in place, that of its planted feet.
pub(crate) fn speeds(model: &Model, shape: &ResolvedShape) -> Vec<f32> {
    measure(model, shape).into_iter().map(|clip| clip.speed).collect()
}

/// Each clip's speed if it is a gait, and 0 for a dance or any other clip that is no way to get somewhere.
#[cfg(feature = "cli")]
pub(crate) fn walking_speeds(model: &Model, shape: &ResolvedShape) -> Vec<f32> {
    measure(model, shape).iter().map(Locomotion::walking_speed).collect()
}

/// Returns the model with its clips in place and turned to its front, for a simulation to move. With it come their
/// walking speeds.
pub(crate) fn for_walking(model: &Model, shape: &ResolvedShape) -> Result<(Model, Vec<f32>)> {
    let (measured, mut contents) = (measure(model, shape), model.to_contents());
    if let Some(tracker) = RootTracker::new(model) {
        for (clip, own) in contents.clips.iter_mut().zip(&measured) {
            remove_root_motion(model, &tracker, clip);
            turn(model, &tracker, clip, &own.turns);
        }
    }
    Ok((Model::rebuilt(contents)?, measured.iter().map(Locomotion::walking_speed).collect()))
}

/// Returns the angles for `Locomotion::turns`. A gait has velocities, and only a humanoid's facings are not zero.
fn turns_toward(front: Vec3, facings: &[Vec3], velocities: Option<&[Vec3]>) -> Vec<f32> {
    let flat = |way: Vec3| Vec2::new(way.z, way.x);
    let mut last = (flat(front), 0.0);
    let mut unwrapped = |facing: &Vec3| {
        if let Some(now) = flat(*facing).try_normalize() {
            last = (now, last.1 + last.0.angle_to(now));
        }
        last.1
    };
    let mut headings: Vec<f32> = facings.iter().map(&mut unwrapped).collect();
    let span = headings.iter().fold(f32::MIN, |most, own| most.max(*own))
        - headings.iter().fold(f32::MAX, |least, own| least.min(*own));
    let mean = headings.iter().sum::<f32>() / headings.len() as f32;
    let Some(velocities) = velocities else {
        let is_astray =
            span < MAX_STANCE_ANGLE.to_radians() && mean.cos() < MAX_STANCE_ANGLE.to_radians().cos();
        return Vec::from_iter(is_astray.then_some(-mean));
    };
    if span < MAX_STRAIGHT_SPAN.to_radians() {
        headings.fill(mean);
    }
    // The hips may be turned a little from the way that they go.
    let travel: Vec2 = velocities
        .iter()
        .zip(&headings)
        .map(|(velocity, heading)| Vec2::from_angle(-heading).rotate(flat(*velocity)))
        .sum();
    let offset = flat(front).angle_to(travel.normalize_or(flat(front)));
    let turns: Vec<f32> = headings.iter().map(|heading| -heading - offset).collect();
    if turns.iter().any(|turn| turn.cos() < MAX_GAIT_ANGLE.to_radians().cos()) { turns } else { Vec::new() }
}

/// Turns a clip that plays in place about the vertical through the model's home.
fn turn(model: &Model, tracker: &RootTracker, clip: &mut Clip, turns: &[f32]) {
    let Some(last) = turns.len().checked_sub(1) else { return };
    let (frames, node) = (SampleTimes::of(clip), tracker.root);
    let home = Vec3::from(model.at_rest()[tracker.tracked].translation);
    let turned = |frame: usize| {
        let place = last as f32 * frame as f32 / (frames.count - 1).max(1) as f32;
        let [before, after] = [0, 1].map(|step| turns[(place as usize + step).min(last)]);
        let rotation = Quat::from_rotation_y(before + place.fract() * (after - before));
        let locals = clip.pose(model.nodes(), frames.time(frame));
        let (parent, mut own) =
            (model.hierarchy().parent_matrix(&model.hierarchy().compose(&locals), node), locals[node]);
        own.rotate(parent.matrix3, rotation);
        (
            own.rotation,
            parent
                .inverse()
                .transform_point3(home + rotation * (parent.transform_point3(own.translation) - home)),
        )
    };
    let (rotations, translations): (Vec<Quat>, Vec<Vec3>) = (0..frames.count).map(turned).unzip();
    if translations.iter().all(|translation| translation.is_finite()) {
        clip.set_track(frames.rotation_track(node, rotations, 1e-3));
        clip.set_track(frames.translation_track(
            node,
            translations,
            model.length_in_parent(node, 2e-4 * tracker.leg),
        ));
    }
}

fn measure(model: &Model, shape: &ResolvedShape) -> Vec<Locomotion> {
    let tracker = if model.clips().is_empty() { None } else { RootTracker::new(model) };
    let of_clip = |(index, clip): (usize, &Clip)| {
        let tracker = tracker.as_ref()?;
        let frames = SampleTimes::of(clip).at_most(MAX_MEASURED_FRAMES);
        let sample = |time: f32| {
            let posed = Pose::new(model, shape, &Playback::clip(index).once(), time).model_from_node;
            let feet = tracker.feet.iter().map(|&(node, point)| posed[node].transform_point3(point));
            let feet = feet.map(|point| tracker.upright * point);
            (tracker.on_ground(posed[tracker.tracked]), feet.collect(), tracker.facing(&posed))
        };
        let (positions, feet, facings): (Vec<Vec3>, Vec<Vec<Vec3>>, Vec<Vec3>) =
            frames.times().map(sample).collect();
        let velocities: Vec<Vec3> = match tracker.path(&positions, frames) {
            Some(path) => path.windows(2).map(|step| (step[1] - step[0]) / frames.step()).collect(),
            None => {
                let ground = match ground_velocity(&feet, frames, tracker.floor, tracker.leg) {
                    Vec3::ZERO if model.body().is_ok() => {
                        sweep_velocity(&feet, frames, tracker.leg).unwrap_or_default()
                    }
                    velocity => velocity,
                };
                vec![-ground; frames.count]
            }
        };
        let speeds = velocities.iter().map(|velocity| f64::from(velocity.length()));
        let speed = (speeds.sum::<f64>() / velocities.len() as f64) as f32;
        let is_gait = is_named_a_gait(&clip.name).unwrap_or_else(|| {
            let facings = smoothed(&facings, frames.in_seconds(STEP_SECONDS));
            tracker.thighs.is_none() || goes_forward(&velocities, &facings, clip.duration)
        });
        let turns = tracker.front.map_or(Vec::new(), |front| {
            let travel = Some(&velocities[..]).filter(|_| is_gait && speed > MIN_DISTANCE * tracker.leg);
            turns_toward(front, &smoothed(&facings, frames.in_seconds(STEP_SECONDS)), travel)
        });
        speed.is_finite().then_some(Locomotion { speed, is_gait, turns })
    };
    model.clips().iter().enumerate().map(|clip| of_clip(clip).unwrap_or_default()).collect()
}

/// A humanoid's clip without its root motion, if that would carry one of a crowd into a neighbour's place or make it
/// jump back at each loop.
pub(crate) fn without_drift(model: &Model, clip: &Clip) -> Option<Clip> {
    const SAMPLES: usize = 32;
    let body = model.body().ok()?;
    let hips = body.node(Role::Hips);
    let in_legs = |posed: &[Affine3A]| {
        (body.model_from_upright.inverse() * Vec3::from(posed[hips].translation)).with_y(0.0)
            / body.leg_length()
    };
    let position = |time: f32| in_legs(&model.posed_nodes(clip, time));
    let home = in_legs(model.at_rest());
    let leaves =
        SampleTimes::of(clip).at_most(SAMPLES).times().any(|time| position(time).distance(home) > 1.0);
    if !leaves && position(0.0).distance(position(clip.duration)) <= MAX_SWAY {
        return None;
    }
    let mut held = clip.clone();
    remove_root_motion(model, &RootTracker::new(model)?, &mut held);
    Some(held)
}

/// The model with the root motion removed from its clips, from the index `first` on.
pub(crate) fn without_root_motion(model: &Model, first: usize) -> Result<Model> {
    let Some(tracker) = RootTracker::new(model) else { return Ok(model.clone()) };
    let mut contents = model.to_contents();
    for clip in &mut contents.clips[first..] {
        remove_root_motion(model, &tracker, clip);
    }
    Model::rebuilt(contents)
}

fn remove_root_motion(model: &Model, tracker: &RootTracker, clip: &mut Clip) {
    let frames = SampleTimes::of(clip);
    let hierarchy = model.hierarchy();
    let chain: Vec<usize> = hierarchy.self_and_ancestors(tracker.root).collect();
    // Samples the root and each of its ancestors, for its parent's axes and its local translation.
    let sample = |time: f32| {
        let locals = clip.pose(model.nodes(), time);
        let posed = hierarchy.compose(&locals);
        let parent_axes = |node: usize| hierarchy.parent_matrix(&posed, node).matrix3;
        let links: Vec<_> = chain.iter().map(|&node| (parent_axes(node), locals[node].translation)).collect();
        (tracker.on_ground(posed[tracker.tracked]), links)
    };
    let (positions, links): (Vec<Vec3>, Vec<Vec<_>>) = frames.times().map(sample).unzip();

    // A capture may start anywhere in the capture volume, while a clip that was made in place keeps its own hip offset.
    let home = tracker.on_ground(model.at_rest()[tracker.tracked]);
    let is_away = positions[0].distance(home) > MAX_SWAY * tracker.leg;
    let start = if is_away { home } else { positions[0] };
    let standing = || is_away.then(|| vec![positions[0]; frames.count]);
    let Some(path) = tracker.path(&positions, frames).or_else(standing) else { return };
    // The motion is subtracted from the node that has most of it, such as a root joint.
    let range = |link: usize| {
        BoundingBox::of(links.iter().map(|frame| links[0][link].0 * frame[link].1)).size().length()
    };
    let link = (0..chain.len()).rev().max_by(|&a, &b| range(a).total_cmp(&range(b))).unwrap_or(0);
    let subtracted = |(frame, position): (&Vec<(glam::Mat3A, Vec3)>, Vec3)| {
        let (parent_axes, translation) = frame[link];
        translation - parent_axes.inverse() * (tracker.upright.inverse() * (position - start))
    };
    let translations: Vec<Vec3> = links.iter().zip(path).map(subtracted).collect();
    if translations.iter().all(|translation| translation.is_finite()) {
        let node = chain[link];
        let tolerance = model.length_in_parent(node, 2e-4 * tracker.leg);
        clip.set_track(frames.translation_track(node, translations, tolerance));
    }
}
