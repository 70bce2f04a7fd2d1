//! Spring bones, simulated once for each clip into ordinary rotation tracks.
//!
//! A pose then depends on the time alone, costs a frame nothing, and holds in crowds and bakes. Each step is the Verlet
//! integration that `VRMC_springBone` 1.0 gives under "SpringBone Algorithm".

use crate::asset::rig::{ColliderSize, Property, SampleTimes, Spring, SpringJoint, Track, Transform};
use crate::{Clip, Model, Result, Warning};
use glam::{Affine3A, Quat, Vec3};
use rayon::prelude::*;

/// The specification's drag is for each step, and avatars are tuned at this rate.
const STEPS_PER_SECOND: f32 = 60.0;
/// The springs run for this long before a clip starts, so that it starts with them settled.
const WARM_UP_SECONDS: f32 = 3.0;
/// Over this time at the end of a loop, the springs blend to how they began.
const CLOSING_SECONDS: f32 = 0.25;
/// A clip loops if what carries each spring ends within this many radians of how it began.
const MAX_LOOP_GAP: f32 = 0.15;
const KEY_TOLERANCE: f32 = 0.002;
/// This many collision tests, or work that takes as long, are done in a few seconds.
const MAX_WORK: usize = 1_000_000_000;
/// One step of one joint takes about as long as this many collision tests.
const JOINT_WORK: usize = 40;

/// A joint that swings toward its tail.
struct Pendulum<'a> {
    joint: &'a SpringJoint,
    spring: &'a Spring,
    /// The tail's place in the joint's space.
    tail: Vec3,
}

/// A pendulum's tail at the last two steps, in the space of its spring's centre.
#[derive(Clone, Copy)]
struct Tail {
    previous: Vec3,
    current: Vec3,
}

/// The model with spring tracks in each of its own clips.
pub(crate) fn with_spring_tracks(model: Model) -> Result<Model> {
    if model.file().spring_bones.springs.is_empty() || model.clips().is_empty() {
        return Ok(model);
    }
    let mut contents = model.to_contents();
    contents.warnings.extend(add_spring_tracks(&model, &mut contents.clips));
    Model::rebuilt(contents)
}

/// Gives clips for this model a track for each spring joint. A spring that a clip already moves keeps its keys.
pub(crate) fn add_spring_tracks(model: &Model, clips: &mut [Clip]) -> Option<Warning> {
    let all = pendulums(model, |_| true);
    let groups = &model.file().spring_bones.collider_groups;
    let tests = |own: &Pendulum| -> usize {
        own.spring.collider_groups.iter().map(|&group| 1 + groups[group].colliders.len()).sum()
    };
    let each_step = all.iter().map(|own| JOINT_WORK + tests(own)).sum::<usize>()
        + 4 * (model.nodes().len() + model.file().spring_bones.colliders.len());
    let steps: usize = clips.iter().map(|clip| steps_of(clip).count + warm_up_steps()).sum();
    if !all.is_empty() && steps.saturating_mul(each_step) > MAX_WORK {
        return Some(Warning::repaired(
            "the spring bones",
            "the clips are too long for so many, so they stay still",
        ));
    }
    clips.par_iter_mut().for_each(|clip| {
        let is_keyed = |joint: &SpringJoint| {
            let rest = model.nodes()[joint.node].rest.rotation;
            clip.track(joint.node, Property::Rotation).is_some_and(|track| {
                track.variation() > 1e-4 || track.rotation(0.0).dot(rest).abs() < 1.0 - 1e-6
            })
        };
        let free = pendulums(model, |spring| !spring.joints.iter().any(is_keyed));
        if !free.is_empty() {
            Simulation::new(model, clip, &free).tracks().into_iter().for_each(|track| clip.set_track(track));
        }
    });
    None
}

/// For each node, whether a spring turns it.
pub(super) fn swinging_nodes(model: &Model) -> Vec<bool> {
    let mut swings = vec![false; model.nodes().len()];
    pendulums(model, |_| true).iter().for_each(|own| swings[own.joint.node] = true);
    swings
}

fn steps_of(clip: &Clip) -> SampleTimes {
    SampleTimes::of(clip)
        .at_most(((clip.duration * STEPS_PER_SECOND).round() as usize).max(1).saturating_add(1))
}

fn warm_up_steps() -> usize {
    (WARM_UP_SECONDS * STEPS_PER_SECOND) as usize
}

/// Lists the joints of some springs. A humanoid's own bones are left to the clips.
fn pendulums(model: &Model, is_wanted: impl Fn(&Spring) -> bool) -> Vec<Pendulum<'_>> {
    let (all, at_rest) = (&model.file().spring_bones, model.at_rest());
    let mut is_taken = vec![false; model.nodes().len()];
    model.file().roles.values().for_each(|&node| is_taken[node] = true);
    let mut found = Vec::new();
    for spring in all.springs.iter().filter(|spring| is_wanted(spring)) {
        for (index, joint) in spring.joints.iter().enumerate() {
            let tail = match spring.joints.get(index + 1) {
                Some(next) => Some((at_rest[joint.node].inverse() * at_rest[next.node]).translation.into()),
                None => all.implied_tail(&model.nodes()[joint.node].rest),
            };
            if let Some(tail) = tail.filter(|tail: &Vec3| tail.try_normalize().is_some())
                && !std::mem::replace(&mut is_taken[joint.node], true)
            {
                found.push(Pendulum { joint, spring, tail });
            }
        }
    }
    found
}

struct Simulation<'a> {
    model: &'a Model,
    clip: &'a Clip,
    pendulums: &'a [Pendulum<'a>],
    /// The nodes that the springs move, parents first, each with the index of its pendulum if it has one.
    moved: Vec<(usize, Option<usize>)>,
    tails: Vec<Option<Tail>>,
}

impl<'a> Simulation<'a> {
    fn new(model: &'a Model, clip: &'a Clip, pendulums: &'a [Pendulum<'a>]) -> Self {
        let mut of_node = vec![None; model.nodes().len()];
        pendulums.iter().enumerate().for_each(|(index, own)| of_node[own.joint.node] = Some(index));
        let is_moved = model.hierarchy().at_or_below(|node| of_node[node].is_some());
        let moved = model.hierarchy().parents_first.iter().filter(|&&node| is_moved[node]);
        let moved = moved.map(|&node| (node, of_node[node])).collect();
        Self { model, clip, pendulums, moved, tails: vec![None; pendulums.len()] }
    }

    fn tracks(mut self) -> Vec<Track> {
        let times = steps_of(self.clip);
        let (last, seconds) = (times.count - 1, times.step().min(2.0 / STEPS_PER_SECOND));
        let laps = self.lap_transforms().filter(|_| last > 0);
        // A loop leads into itself, and any other clip starts from its first pose, held.
        for before in (1..=warm_up_steps()).rev() {
            let frame = laps.as_ref().map_or(0, |_| (last - before % last) % last);
            self.step(times.time(frame), seconds);
            if let Some(laps) = laps.as_ref().filter(|_| frame + 1 == last) {
                self.carry_to_start(laps);
            }
        }
        let mut samples = vec![Vec::with_capacity(times.count); self.pendulums.len()];
        for time in times.times() {
            let locals = self.step(time, seconds);
            for (samples, own) in samples.iter_mut().zip(self.pendulums) {
                samples.push(locals[own.joint.node].rotation);
            }
        }
        let closing = laps.map_or(0, |_| times.in_seconds(CLOSING_SECONDS).clamp(1, last));
        let track = |(mut samples, own): (Vec<Quat>, &Pendulum)| {
            let gap = samples[last].inverse() * samples[0];
            for (done, sample) in (1..).zip(&mut samples[times.count - closing..]) {
                *sample = (*sample * Quat::IDENTITY.slerp(gap, done as f32 / closing as f32)).normalize();
            }
            times.rotation_track(own.joint.node, samples, KEY_TOLERANCE)
        };
        samples.into_iter().zip(self.pendulums).map(track).collect()
    }

    /// If the clip loops, returns what takes each pendulum from its end back to its start. That undoes any root motion.
    fn lap_transforms(&self) -> Option<Vec<Affine3A>> {
        let [start, end] = [0.0, self.clip.duration].map(|time| self.model.posed_nodes(self.clip, time));
        let lap = |own: &Pendulum| {
            let [start, end] =
                [&start, &end].map(|pose| center_of(own, pose).inverse() * pose[own.joint.node]);
            let lap = start * end.inverse();
            (Transform::nearest_to(lap).rotation.angle_between(Quat::IDENTITY) < MAX_LOOP_GAP).then_some(lap)
        };
        self.pendulums.iter().map(lap).collect()
    }

    fn carry_to_start(&mut self, laps: &[Affine3A]) {
        for (tail, lap) in self.tails.iter_mut().flatten().zip(laps) {
            [tail.previous, tail.current] = [tail.previous, tail.current].map(|at| lap.transform_point3(at));
        }
    }

    /// Advances the springs to the clip's pose at a time, and returns that pose with them in it.
    fn step(&mut self, time: f32, seconds: f32) -> Vec<Transform> {
        let (model, bones) = (self.model, &self.model.file().spring_bones);
        let mut locals = self.clip.pose(model.nodes(), time);
        for constraint in &model.file().constraints {
            constraint.apply(model.nodes(), model.hierarchy(), &mut locals);
        }
        let mut pose = model.hierarchy().compose(&locals);
        let colliders: Vec<Option<ColliderSize>> =
            bones.colliders.iter().map(|own| Some(own.size()?.placed(pose[own.node]))).collect();
        for &(node, pendulum) in &self.moved {
            let parent = model.hierarchy().parent_matrix(&pose, node);
            pose[node] = parent * locals[node].affine();
            let Some(index) = pendulum else { continue };
            let own @ Pendulum { joint, spring, .. } = &self.pendulums[index];
            let (head, unswung) = (Vec3::from(pose[node].translation), pose[node].transform_point3(own.tail));
            let (direction, length) = (unswung - head).normalize_and_length();
            let at_length = |tail: Vec3| head + length * (tail - head).normalize_or(direction);

            let center = center_of(own, &pose);
            let in_center = |point: Vec3| center.inverse().transform_point3(point);
            let tail = self.tails[index]
                .get_or_insert_with(|| Tail { previous: in_center(unswung), current: in_center(unswung) });
            let inertia = (1.0 - joint.drag_force) * (tail.current - tail.previous);
            let force = joint.stiffness * direction + joint.gravity_power * Vec3::from(joint.gravity_dir);
            let mut next = at_length(center.transform_point3(tail.current + inertia) + seconds * force);
            for &collider in
                spring.collider_groups.iter().flat_map(|&group| &bones.collider_groups[group].colliders)
            {
                if let Some(push) =
                    colliders[collider].as_ref().and_then(|own| push(own, next, joint.hit_radius))
                {
                    next = at_length(next + push);
                }
            }
            *tail = Tail { previous: tail.current, current: in_center(next) };

            if let Some(toward) = pose[node].inverse().transform_point3(next).try_normalize() {
                let swing = Quat::from_rotation_arc(own.tail.normalize(), toward);
                locals[node].rotation = (locals[node].rotation * swing).normalize();
                pose[node] = parent * locals[node].affine();
            }
        }
        locals
    }
}

fn center_of(pendulum: &Pendulum, pose: &[Affine3A]) -> Affine3A {
    pendulum.spring.center.map_or(Affine3A::IDENTITY, |center| pose[center])
}

/// Returns the shortest move that takes a ball clear of a collider, if it needs one.
fn push(collider: &ColliderSize, ball: Vec3, ball_radius: f32) -> Option<Vec3> {
    let origin = Vec3::from(collider.offset);
    let (direction, clearance) = match (collider.normal, collider.radius.unwrap_or(0.0)) {
        (Some(normal), _) => (Vec3::from(normal), (ball - origin).dot(normal.into())),
        (None, radius) => {
            let (axis, length) = (collider.tail.map_or(origin, Vec3::from) - origin).normalize_and_length();
            let nearest = origin + (ball - origin).dot(axis).min(length).max(0.0) * axis;
            let (outward, distance) = (ball - nearest).normalize_and_length();
            if collider.inside == Some(true) {
                (-outward, radius - distance)
            } else {
                (outward, distance - radius)
            }
        }
    };
    (clearance < ball_radius).then(|| (ball_radius - clearance) * direction)
}
