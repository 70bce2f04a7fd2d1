//! A posed skeleton: the trunk is set by its angles, and then the limbs by IK.

use super::arms::{Arm, Hang};
use super::curves::{Clock, Move};
use super::kinematics::{Rigid, about, aim, attitude, two_bone};
use super::legs::Foot;
use super::skeleton::{
    COLLARBONE, FOREARM_LENGTH, HIP, HIPS, JOINT_COUNT, LEG_BONE_LENGTH, SHOULDER, Side, TRUNK,
    UPPER_ARM_LENGTH, UPPER_CHEST_JOINT,
};
use glam::{Quat, Vec2, Vec3, vec3};

/// A T pose holds the collarbones this many degrees higher than hanging arms do.
const SHOULDER_DROP: f32 = 9.0;
/// The forearm takes this fraction of the hand's twist, so that neither the elbow nor the wrist pinches.
const FOREARM_TWIST: f32 = 0.35;

/// The angles are `attitude`s in model space.
#[derive(Clone, Copy, Default)]
pub(super) struct Trunk {
    /// The point midway between the hip joints.
    pub position: Vec3,
    pub pelvis: Vec3,
    pub chest: Vec3,
    pub head: Vec3,
    /// The degrees by which the neck leans farther forward, while the head keeps its attitude.
    pub neck_lean: f32,
    /// The collarbones' elevation and protraction, in degrees.
    pub shoulders: Vec2,
}

impl Trunk {
    pub fn pelvis_transform(&self) -> Rigid {
        Rigid::taking(HIP.with_x(0.0), self.position, attitude(self.pelvis))
    }

    pub fn hip(&self, side: Side) -> Vec3 {
        self.pelvis_transform().mirrored(side).point(HIP)
    }

    /// Turns the head to a gaze, which is in degrees to the left and downward. The chest follows a little later.
    pub fn look(&mut self, clock: Clock, gaze: &[Move<Vec2>]) {
        let [head, chest] = [0.0, 0.15].map(|lag| clock.delayed(lag).follow(gaze));
        self.head += vec3(head.y, head.x, -0.05 * head.x);
        self.head += vec3(clock.noise(3.1, 1), clock.noise(4.3, 2), 0.8 * clock.noise(5.2, 3));
        self.chest += vec3(0.12 * chest.y, 0.2 * chest.x, 0.0);
        self.neck_lean += 0.2 * head.y;
    }

    pub fn breathe(&mut self, clock: Clock) {
        let breath = clock.oscillation(3.9, 0.3);
        self.chest.x -= 0.6 * breath;
        self.head.x -= 0.2 * breath;
        self.shoulders.x += 0.8 * breath;
    }
}

pub(super) struct Pose {
    /// Each joint's rotation from its parent.
    pub rotations: Vec<Quat>,
    trunk: [Rigid; TRUNK.len()],
    shoulders: Vec2,
}

impl Pose {
    pub fn new(trunk: &Trunk) -> Self {
        let Trunk { pelvis, chest, head, .. } = *trunk;
        let neck = chest.lerp(head, 0.45) + trunk.neck_lean * Vec3::X;
        let attitudes = [pelvis, pelvis.lerp(chest, 0.35), pelvis.lerp(chest, 0.7), chest, neck, head];
        let mut part = trunk.pelvis_transform();
        let parts = std::array::from_fn(|joint| {
            part = part.child(TRUNK[joint].1, attitude(attitudes[joint]));
            part
        });
        let mut pose =
            Self { rotations: vec![Quat::IDENTITY; JOINT_COUNT], trunk: parts, shoulders: trunk.shoulders };
        pose.set_chain(0, Side::Left, Quat::IDENTITY, &parts.map(|part| part.rotation));
        pose
    }

    pub fn hips_position(&self) -> Vec3 {
        self.pelvis(Side::Left).point(HIPS)
    }

    pub fn pelvis(&self, side: Side) -> Rigid {
        self.trunk[0].mirrored(side)
    }

    pub fn chest(&self, side: Side) -> Rigid {
        self.trunk[UPPER_CHEST_JOINT].mirrored(side)
    }

    pub fn head(&self, side: Side) -> Rigid {
        self.trunk[TRUNK.len() - 1].mirrored(side)
    }

    /// The goal of an arm that hangs from its shoulder.
    pub fn hanging(&self, side: Side, hang: Hang) -> Arm {
        let front = self.chest(side).rotation * Vec3::Z;
        hang.below(
            self.collarbone(side, Vec2::ZERO).point(SHOULDER),
            Quat::from_rotation_y(front.x.atan2(front.z)),
        )
    }

    pub fn set_arm(&mut self, side: Side, arm: Arm) {
        let chest = self.chest(side);
        // The shoulder goes forward with the hand, and rises when the hand is lifted above the chest.
        let offset = chest.rotation.inverse() * (arm.wrist - chest.point(SHOULDER));
        let collarbone = self.collarbone(side, Vec2::new(14.0 * (offset.y + 0.3).max(0.0), 14.0 * offset.z));
        let reach = arm.wrist - collarbone.point(SHOULDER);
        let [upper, lower] = two_bone(reach, [UPPER_ARM_LENGTH, FOREARM_LENGTH], arm.pole);
        let wrist = lower.inverse() * arm.hand;
        let twist = 2.0 * (wrist.x * wrist.w.signum()).atan2(wrist.w.abs());
        let lower = lower * Quat::from_rotation_x(FOREARM_TWIST * twist);
        self.set_chain(
            side.first_arm_joint(),
            side,
            chest.rotation,
            &[collarbone.rotation, upper, lower, arm.hand],
        );
        for (local, rotation) in
            self.rotations.iter_mut().skip(side.first_finger_joint()).zip(arm.grip.rotations())
        {
            *local = side.mirror_rotation(rotation);
        }
    }

    pub fn set_leg(&mut self, side: Side, foot: Foot) {
        let pelvis = self.pelvis(side);
        let kneecap = about(Vec3::Y, 0.6 * foot.toe_out) * Vec3::Z;
        let bones = two_bone(foot.ankle - pelvis.point(HIP), [LEG_BONE_LENGTH; 2], kneecap);
        let [thigh, shin] = bones.map(|bone| bone * aim(Vec3::NEG_Y, Vec3::NEG_X).inverse());
        let [sole, toes] = [foot.pitch, foot.pitch - foot.toe_extension]
            .map(|pitch| attitude(vec3(pitch, foot.toe_out, 0.0)));
        self.set_chain(side.first_leg_joint(), side, pelvis.rotation, &[thigh, shin, sole, toes]);
    }

    /// `shrug` is added to the elevation and protraction that both collarbones have.
    fn collarbone(&self, side: Side, shrug: Vec2) -> Rigid {
        let (chest, angles) = (self.chest(side), self.shoulders + shrug);
        chest.child(COLLARBONE, chest.rotation * attitude(vec3(0.0, -angles.y, angles.x - SHOULDER_DROP)))
    }

    /// Sets a chain of joints from their rotations in a side's space.
    fn set_chain(&mut self, first: usize, side: Side, mut parent: Quat, chain: &[Quat]) {
        for (local, &rotation) in self.rotations.iter_mut().skip(first).zip(chain) {
            *local = side.mirror_rotation(parent.inverse() * rotation).normalize();
            parent = rotation;
        }
    }
}
