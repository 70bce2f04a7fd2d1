//! The skeleton that the clips are made for: an adult of 1.70 m in a T pose, with VRM 1.0's bone names.
//!
//! Positions are in metres in the rest pose, and those of the limbs are the left side's.

use glam::{Quat, Vec3, vec3};

pub(super) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: Vec3,
}

/// A limb is posed in its side's space, where +X is outward. For the left side that is model space.
#[derive(Clone, Copy)]
pub(super) enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn pick<T>(self, left: T, right: T) -> T {
        match self {
            Self::Left => left,
            Self::Right => right,
        }
    }

    pub fn mirror(self, point: Vec3) -> Vec3 {
        self.pick(point, point.with_x(-point.x))
    }

    pub fn mirror_rotation(self, rotation: Quat) -> Quat {
        self.pick(rotation, Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w))
    }

    pub fn first_arm_joint(self) -> usize {
        TRUNK.len() + self.pick(0, SIDE_JOINTS)
    }

    pub fn first_finger_joint(self) -> usize {
        self.first_arm_joint() + ARM.len()
    }

    pub fn first_leg_joint(self) -> usize {
        self.first_finger_joint() + FINGER_JOINTS
    }
}

pub(super) const HIPS: Vec3 = vec3(0.0, 0.92, 0.0);
pub(super) const TRUNK: [(&str, Vec3); 6] = [
    ("hips", HIPS),
    ("spine", vec3(0.0, 1.0, 0.0)),
    ("chest", vec3(0.0, 1.1, 0.0)),
    ("upperChest", vec3(0.0, 1.21, 0.0)),
    ("neck", vec3(0.0, 1.44, -0.01)),
    ("head", vec3(0.0, 1.545, 0.0)),
];
pub(super) const UPPER_CHEST_JOINT: usize = 3;

pub(super) const UPPER_ARM_LENGTH: f32 = 0.26;
pub(super) const FOREARM_LENGTH: f32 = 0.245;
pub(super) const COLLARBONE: Vec3 = vec3(0.025, 1.38, 0.02);
pub(super) const SHOULDER: Vec3 = vec3(0.175, 1.38, 0.0);
const ELBOW: Vec3 = vec3(SHOULDER.x + UPPER_ARM_LENGTH, SHOULDER.y, SHOULDER.z);
const WRIST: Vec3 = vec3(ELBOW.x + FOREARM_LENGTH, ELBOW.y, ELBOW.z);
const ARM: [(&str, Vec3); 4] =
    [("Shoulder", COLLARBONE), ("UpperArm", SHOULDER), ("LowerArm", ELBOW), ("Hand", WRIST)];

/// The thigh and the shin are both this long.
pub(super) const LEG_BONE_LENGTH: f32 = 0.408;
pub(super) const ANKLE: Vec3 = vec3(0.095, 0.07, 0.0);
const KNEE: Vec3 = vec3(ANKLE.x, ANKLE.y + LEG_BONE_LENGTH, 0.0);
pub(super) const HIP: Vec3 = vec3(ANKLE.x, KNEE.y + LEG_BONE_LENGTH, 0.0);
pub(super) const BALL: Vec3 = vec3(ANKLE.x, 0.008, 0.128);
/// The foot rolls over these two points of its sole, which are not joints.
pub(super) const HEEL: Vec3 = vec3(ANKLE.x, 0.0, -0.045);
pub(super) const TOE_TIP: Vec3 = vec3(ANKLE.x, 0.0, 0.19);
const LEG: [(&str, Vec3); 4] = [("UpperLeg", HIP), ("LowerLeg", KNEE), ("Foot", ANKLE), ("Toes", BALL)];

pub(super) const THUMB_DIRECTION: Vec3 = vec3(0.72, -0.25, 0.647);
/// Each digit has a name, a base relative to the wrist, a direction, and the lengths of its first two bones.
const DIGITS: [(&str, Vec3, Vec3, [f32; 2]); 5] = [
    ("Thumb", vec3(0.025, -0.012, 0.022), THUMB_DIRECTION, [0.038, 0.033]),
    ("Index", vec3(0.092, 0.0, 0.029), Vec3::X, [0.038, 0.024]),
    ("Middle", vec3(0.094, 0.0, 0.008), Vec3::X, [0.042, 0.027]),
    ("Ring", vec3(0.089, 0.0, -0.01), Vec3::X, [0.039, 0.026]),
    ("Little", vec3(0.081, 0.0, -0.027), Vec3::X, [0.031, 0.019]),
];

pub(super) const FINGER_JOINTS: usize = 3 * DIGITS.len();
const SIDE_JOINTS: usize = ARM.len() + FINGER_JOINTS + LEG.len();
pub(super) const JOINT_COUNT: usize = TRUNK.len() + 2 * SIDE_JOINTS;

/// Parents come first. The hips are joint 0, and their offset is from the floor.
pub(super) fn joints() -> Vec<Joint> {
    let mut joints = Vec::with_capacity(JOINT_COUNT);
    let mut positions = Vec::with_capacity(JOINT_COUNT);
    let mut add_chain = |mut parent: Option<usize>, prefix: &str, side: Side, chain: &[(&str, Vec3)]| {
        for &(name, position) in chain {
            let position = side.mirror(position);
            let offset = position - parent.map_or(Vec3::ZERO, |parent| positions[parent]);
            joints.push(Joint { name: [prefix, name].concat(), parent, offset });
            parent = Some(positions.len());
            positions.push(position);
        }
    };
    add_chain(None, "", Side::Left, &TRUNK);
    for side in Side::BOTH {
        let prefix = side.pick("left", "right");
        add_chain(Some(UPPER_CHEST_JOINT), prefix, side, &ARM);
        for (digit, base, direction, [first, second]) in DIGITS {
            let names = match digit {
                "Thumb" => ["Metacarpal", "Proximal", "Distal"],
                _ => ["Proximal", "Intermediate", "Distal"],
            };
            let distances = [0.0, first, first + second];
            let chain = [0, 1, 2].map(|bone| (names[bone], WRIST + base + distances[bone] * direction));
            add_chain(Some(side.first_finger_joint() - 1), &[prefix, digit].concat(), side, &chain);
        }
        add_chain(Some(0), prefix, side, &LEG);
    }
    joints
}
