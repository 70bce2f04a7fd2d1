//! Choosing a random camera that looks at someone, and has a clear view of them.

use super::description::CameraKey;
use super::ground_geometry::Rect;
use super::navigation::CollisionMesh;
use super::runtime::Whereabouts;
use super::shot::Shot;
use super::shuffle_ranges::{Range, ShuffleRanges};
use crate::asset::mesh::{BoundingBox, Ray};
use crate::base::random::Random;
use glam::{EulerRot, Quat, Vec2, Vec3, Vec3Swizzles};

const MAX_SUBJECTS: usize = 12;
const TRIES_FOR_EACH: usize = 8;
/// The subject is up to this far from the middle of the picture, as a fraction of the room that it has.
const MAX_OFFSET: f32 = 0.8;
/// In the subject's heights: the camera keeps this far from the floor and from walls.
const CLEARANCE: f32 = 0.15;
/// In the subject's heights: somebody within this of the line of sight is in the way.
const BODY_RADIUS: f32 = 0.25;
/// Those within this last fraction of the way may still cover the subject, as people in a crowd do.
const OCCLUDERS_ALLOWED: f32 = 0.45;

pub(super) fn uniform(random: &mut Random, [low, high]: Range) -> f32 {
    low + (high - low) * random.unit()
}

/// Each doubling is as likely as any other.
fn log_uniform(random: &mut Random, range: Range) -> f32 {
    uniform(random, range.map(f32::ln)).exp()
}

pub(super) struct CameraSampler<'a> {
    pub shot: &'a Shot,
    pub set: &'a CollisionMesh,
    pub ranges: &'a ShuffleRanges,
    pub aspect: f32,
}

impl CameraSampler<'_> {
    /// Returns `None` if nobody is there. If no view is clear, it returns the least obstructed.
    pub fn sample(&self, random: &mut Random) -> Option<CameraKey> {
        let people = self.shot.people();
        let present = Vec::from_iter((0..people.len()).filter(|&index| people[index].present));
        let mut best: Option<(u8, CameraKey)> = None;
        for _ in 0..if present.is_empty() { 0 } else { MAX_SUBJECTS } {
            let subject = present[random.below(present.len())];
            let bounds = self.posed_bounds(&people, subject);
            for _ in 0..TRIES_FOR_EACH {
                let Some(camera) = self.around(bounds, people[subject].heading, random) else { continue };
                let faults = self.faults(camera.eye.into(), bounds, &people, subject);
                if faults == 0 {
                    return Some(camera);
                }
                best = best.filter(|known| known.0 <= faults).or(Some((faults, camera)));
            }
        }
        best.map(|(_, camera)| camera)
    }

    fn posed_bounds(&self, people: &[Whereabouts], subject: usize) -> BoundingBox {
        let group = people[subject].group;
        let (crowd, slot) =
            (&self.shot.crowds[group], (subject - people.partition_point(|own| own.group < group)) as u32);
        let vertices = crowd
            .pose(slot, self.shot.scene.time)
            .vertices(crowd.model(), &crowd.character(slot).look.outfit);
        let placement = crowd.placement(slot);
        BoundingBox::of(vertices.into_iter().map(|vertex| placement.transform_point3(vertex)))
    }

    fn around(&self, bounds: BoundingBox, heading: f32, random: &mut Random) -> Option<CameraKey> {
        let ranges = self.ranges;
        let [yaw, pitch, field_of_view] =
            [ranges.yaw, ranges.pitch, ranges.field_of_view].map(|range| uniform(random, range));
        let half_extents = (field_of_view.to_radians() / 2.0).tan() * Vec2::new(self.aspect, 1.0);
        let size = Vec2::new(bounds.size().xz().max_element(), bounds.size().y);
        let drawn = log_uniform(random, ranges.distance.unwrap_or(ranges.fill));
        let distance = if ranges.distance.is_some() {
            drawn
        } else {
            // It stays out of reach of the subject's arms.
            ((size / (2.0 * half_extents)).max_element() / drawn).max(0.75 * size.x)
        };
        let rotation =
            Quat::from_euler(EulerRot::YXZ, (heading + yaw).to_radians(), -pitch.to_radians(), 0.0);
        let room = (distance * half_extents - size / 2.0).max(0.1 * size);
        let offset = MAX_OFFSET * room * Vec2::new(random.spread(), random.spread());
        let (eye, target) = (
            bounds.center() + rotation * Vec3::Z * distance,
            bounds.center() + rotation * offset.extend(0.0),
        );
        (eye.distance(target).is_normal()).then_some(CameraKey {
            time: 0.0,
            eye: eye.into(),
            target: target.into(),
            field_of_view,
        })
    }

    /// Returns 0 for a clear view, and more for a worse one.
    fn faults(&self, eye: Vec3, bounds: BoundingBox, people: &[Whereabouts], subject: usize) -> u8 {
        let (height, center) = (bounds.size().max_element(), bounds.center());
        let clearance = CLEARANCE * height;
        let is_underground = self.shot.scene.ground.is_some_and(|ground| eye.y < ground + clearance);
        let is_behind_the_set =
            [0.1, 0.4].into_iter().any(|up| self.is_blocked(center + up * bounds.size().y * Vec3::Y, eye));
        let is_at_a_wall = Vec3::AXES
            .into_iter()
            .any(|axis| self.is_blocked(eye - clearance * axis, eye + clearance * axis));
        let kept_clear = (1.0 - OCCLUDERS_ALLOWED) * (center - eye);
        let is_in_the_way = |(index, other): (usize, &Whereabouts)| {
            let along = ((other.position - eye).xz().dot(kept_clear.xz()) / kept_clear.xz().length_squared())
                .clamp(0.0, 1.0);
            let nearest = eye + along * kept_clear - other.position;
            index != subject
                && other.present
                && nearest.xz().length() < BODY_RADIUS * height
                && (0.0..1.2 * height).contains(&nearest.y)
        };
        4 * u8::from(is_underground || is_behind_the_set)
            + 2 * u8::from(is_at_a_wall)
            + u8::from(people.iter().enumerate().any(is_in_the_way))
    }

    fn is_blocked(&self, from: Vec3, to: Vec3) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        let mut near = self.set.overlapping(Rect::around([from.xz(), to.xz()]));
        near.any(|triangle| {
            Ray { origin: from, direction }
                .intersect_triangle(triangle.corners)
                .is_some_and(|hit| hit.0 < length)
        })
    }
}
