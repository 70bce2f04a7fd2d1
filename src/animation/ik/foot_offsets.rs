//! Foot placement on uneven ground: lifts and tilts each foot by leg IK. `animate/foot_locking.wgsl` has the GPU twin.

use super::legs::{Legs, reachable_shift};
use crate::asset::rig::{Hierarchy, Transform};
use glam::{Quat, Vec3};

/// The greatest lift is this many leg lengths, and the greatest pitch is this many radians.
const MAX_LIFT: f32 = 0.6;
const MAX_PITCH: f32 = 0.8;

/// This has the left foot's lift and pitch, and then the right's, each as a fraction of the greatest in 127ths.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct FootOffsets([i8; 4]);

impl FootOffsets {
    /// Each foot has its lift in leg lengths, and the angle by which its toes go up.
    pub fn new(feet: [[f32; 2]; 2]) -> Self {
        let fractions = feet.map(|[lift, pitch]| [lift / MAX_LIFT, pitch / MAX_PITCH]);
        Self(std::array::from_fn(|index| {
            (127.0 * fractions.as_flattened()[index].clamp(-1.0, 1.0)).round() as i8
        }))
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        let [from, to] = [self, other].map(|own| own.0.map(f32::from));
        Self(std::array::from_fn(|index| {
            (from[index] + fraction * (to[index] - from[index]) + 0.5).floor() as i8
        }))
    }

    /// The hips sink as far as the lower foot needs.
    pub fn apply(self, legs: &Legs, hierarchy: &Hierarchy, locals: &mut [Transform]) {
        let posed = hierarchy.compose(locals);
        let limbs = legs.both.each_ref().map(|leg| leg.limb(&posed));
        let fraction = |index: usize| f32::from(self.0[index]) / 127.0;
        let goals =
            [0, 1].map(|side| limbs[side].end + fraction(2 * side) * MAX_LIFT * legs.length * Vec3::Y);
        for (side, leg) in legs.both.iter().enumerate() {
            let foot = leg.joints[2];
            let left = posed[foot].transform_vector3(leg.across).with_y(0.0).normalize_or(Vec3::X);
            let pitch = Quat::from_axis_angle(left, -MAX_PITCH * fraction(2 * side + 1));
            locals[foot].rotate(hierarchy.parent_matrix(&posed, foot).matrix3, pitch);
        }
        legs.solve_ik(hierarchy, locals, &posed, reachable_shift(Vec3::ZERO, &limbs, goals, [1.0; 2]), goals);
    }
}
