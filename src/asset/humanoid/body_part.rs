//! The body parts that labelled pictures tell apart.

use super::Humanoid;
use super::role::{Role, Side};

/// A limb's number says which of its three segments is meant, counting from 0 at the torso.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BodyPart {
    Head,
    Torso,
    Arm(Side, u8),
    Leg(Side, u8),
}

impl BodyPart {
    /// The number of all that belongs to a character who is no humanoid.
    pub const UNKNOWN: u8 = 15;

    /// Returns its number in a label. `body_part` in `shade/label_pass.wgsl` gives the same.
    pub fn number(self) -> u8 {
        match self {
            Self::Head => 1,
            Self::Torso => 2,
            Self::Arm(side, segment) => 3 + 3 * side as u8 + segment,
            Self::Leg(side, segment) => 9 + 3 * side as u8 + segment,
        }
    }

    /// Returns how many steps it is from the torso along the arms, the legs and the neck, with the right side negative.
    ///
    /// Unlike numbers, these can be blended by skin weights and across a triangle, so parts meet in smooth lines at any LOD.
    pub fn coordinates(self) -> [i8; 3] {
        let along = |side: Side, segment: u8| side.sign() as i8 * (segment as i8 + 1);
        match self {
            Self::Head => [0, 0, 1],
            Self::Torso => [0; 3],
            Self::Arm(side, segment) => [along(side, segment), 0, 0],
            Self::Leg(side, segment) => [0, along(side, segment), 0],
        }
    }

    fn of(role: Role) -> Self {
        match role {
            Role::Head | Role::Jaw | Role::Eye(_) => Self::Head,
            Role::UpperArm(side) => Self::Arm(side, 0),
            Role::LowerArm(side) => Self::Arm(side, 1),
            Role::Hand(side) | Role::Finger(side, ..) => Self::Arm(side, 2),
            Role::UpperLeg(side) => Self::Leg(side, 0),
            Role::LowerLeg(side) => Self::Leg(side, 1),
            Role::Foot(side) | Role::Toes(side) => Self::Leg(side, 2),
            Role::Hips | Role::Spine | Role::Chest | Role::UpperChest | Role::Neck | Role::Shoulder(_) => {
                Self::Torso
            }
        }
    }
}

impl Humanoid {
    /// Returns each node's part, which is that of the nearest role at or above it.
    pub fn body_parts(&self) -> Vec<BodyPart> {
        let mut parts = vec![BodyPart::Torso; self.hierarchy.parents.len()];
        for &node in &self.hierarchy.parents_first {
            let above = self.hierarchy.parents[node].map_or(BodyPart::Torso, |parent| parts[parent]);
            parts[node] = self.role_of(node).map_or(above, BodyPart::of);
        }
        parts
    }
}
