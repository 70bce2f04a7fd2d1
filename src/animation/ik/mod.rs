//! Inverse kinematics (IK): the two-bone solver, and the foot locking and arm clearance that run in every frame.

mod arm_clearance;
mod foot_locking;
mod foot_offsets;
mod legs;
mod two_bone;

pub(crate) use arm_clearance::ArmClearance;
pub(crate) use foot_locking::{FootLocking, Stance, lockable_legs};
pub(crate) use foot_offsets::FootOffsets;
pub(crate) use legs::{Leg, Legs};
pub(super) use legs::{lowest_bound_point, reachable_shift};
pub(super) use two_bone::TwoBoneChain;
