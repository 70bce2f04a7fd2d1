//! Whether a keypoint shows. Joints lie inside the body, so the flesh and clothes around one do not hide it.

use crate::asset::humanoid::{BodyPart, Side};
use crate::character::{FACE_KEYPOINTS, KEYPOINTS};
use glam::Vec3;

/// A surface that is within this many pixels' sizes of a point may be its own, by rounding and by the error of a LOD.
const PIXEL_TOLERANCE: f32 = 1.5;
/// In lengths of the torso: flesh that is farther than this to the side of a joint, or above or below it, is not its own.
const MAX_FLESH: f32 = 0.33;
/// In lengths of the torso: a skirt or a coat may hang this far from a leg's joint.
const MAX_DRAPE: f32 = 0.45;
/// In distances from ear to ear: lids, lashes and the rim of an ear may stand this far in front of a point of the face.
const MAX_RELIEF: f32 = 0.2;
/// In the same unit: hair or a hat hides an ear from this far in front of it.
const MIN_COVER: f32 = 0.02;

/// This is what the pixel at a keypoint shows.
pub(super) struct CoveringSurface {
    pub depth: f32,
    /// This is the number of its body part, if it is the same person's.
    pub own_part: Option<u8>,
    /// Whether it has the material that a point of the face lies on.
    pub has_same_material: bool,
    pub pixel_size: f32,
}

/// These are one person's keypoints in the camera's space.
pub(super) struct PosedKeypoints(pub [Vec3; KEYPOINTS]);

impl PosedKeypoints {
    pub fn is_visible(&self, keypoint: usize, surface: &CoveringSurface) -> bool {
        let point = self.0[keypoint];
        if keypoint < FACE_KEYPOINTS && !self.faces_camera(keypoint) {
            return false;
        }
        // This is the way from the keypoint to the surface, less what the tolerance forgives.
        let gap = point * ((surface.depth + PIXEL_TOLERANCE * surface.pixel_size) / point.z - 1.0).min(0.0);
        gap.z == 0.0
            || surface.own_part.is_some_and(|part| match keypoint.checked_sub(FACE_KEYPOINTS) {
                Some(joint) => self.is_own_flesh(joint, part, gap),
                None => {
                    let is_covered_ear = keypoint > 2 && !surface.has_same_material;
                    let limit = if is_covered_ear { MIN_COVER } else { MAX_RELIEF };
                    part <= BodyPart::Torso.number() && gap.length() < limit * self.0[3].distance(self.0[4])
                }
            })
    }

    /// A far person's head is a pixel or two, so depth cannot tell its front from its back.
    fn faces_camera(&self, keypoint: usize) -> bool {
        let [nose, _, _, left_ear, right_ear, ..] = self.0;
        let ahead = (nose - left_ear.midpoint(right_ear)).normalize_or_zero();
        let outward = (left_ear - right_ear).normalize_or_zero() * if keypoint % 2 == 1 { 1.0 } else { -1.0 };
        let (normal, least) = match keypoint {
            0 => (ahead, -0.35),
            1 | 2 => (ahead + 0.35 * outward, 0.0),
            _ => (outward, -0.3),
        };
        normal.dot(-self.0[keypoint].normalize_or_zero()) > least
    }

    /// `joint` counts from the left shoulder.
    fn is_own_flesh(&self, joint: usize, part: u8, gap: Vec3) -> bool {
        let (side, segment) = (Side::BOTH[joint % 2], (joint / 2 % 3) as u8);
        let limb = if joint < 6 { BodyPart::Arm } else { BodyPart::Leg };
        let is = |own: BodyPart| part == own.number();
        let [shoulders, hips] = [5, 11].map(|left| self.0[left].midpoint(self.0[left + 1]));
        let length = shoulders.distance(hips);
        if segment > 0 {
            let is_draped = joint >= 6 && is(BodyPart::Torso) && gap.length() < MAX_DRAPE * length;
            return is(limb(side, segment)) || is(limb(side, segment - 1)) || is_draped;
        }
        // The torso hides the far shoulder or hip from the side, but neither from the front nor from the back.
        let keypoint = FACE_KEYPOINTS + joint;
        let across = self.0[keypoint] - self.0[FACE_KEYPOINTS + (joint ^ 1)];
        let ahead = across.cross(shoulders - hips).normalize_or_zero();
        let aside = gap.reject_from_normalized(ahead);
        let is_outside = aside.dot(across.normalize_or_zero()) > 0.7 * aside.length();
        (is(BodyPart::Torso) || is(limb(side, 0))) && (is_outside || aside.length() < MAX_FLESH * length)
    }
}
