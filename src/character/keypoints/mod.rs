//! COCO's 17 keypoints of a humanoid: twelve joints, and five points that are found on its face.

mod face;
mod head_surface;

use crate::Model;
use crate::animation::{Pose, ResolvedShape};
use crate::asset::humanoid::Role;
use glam::Vec3;
use head_surface::{HeadSurface, SurfaceProbe};

pub(crate) const KEYPOINTS: usize = 17;
pub(crate) const FACE_KEYPOINTS: usize = 5;

pub(crate) struct KeypointRig {
    /// These are the nose, the eyes and the ears, with the left before the right. A model may have no head.
    face: Option<[SurfaceProbe; FACE_KEYPOINTS]>,
    joints: [[usize; 2]; 6],
}

impl KeypointRig {
    /// Returns `None` for a model that is no humanoid.
    pub fn new(model: &Model) -> Option<Self> {
        let body = model.body().ok()?;
        let roles = [Role::UpperArm, Role::LowerArm, Role::Hand, Role::UpperLeg, Role::LowerLeg, Role::Foot];
        Some(Self {
            face: HeadSurface::new(model, body)
                .map(|head| face::landmarks(&head).map(|point| head.probe(point))),
            joints: roles.map(|role| body.pair(role)),
        })
    }

    /// Returns the keypoints in model space, in COCO's order. Those that the model lacks are NaN.
    pub fn posed(&self, shape: &ResolvedShape, pose: &Pose) -> [Vec3; KEYPOINTS] {
        std::array::from_fn(|index| match index.checked_sub(FACE_KEYPOINTS) {
            Some(joint) => pose.model_from_node[self.joints.as_flattened()[joint]].translation.into(),
            None => self.face.as_ref().map_or(Vec3::NAN, |face| face[index].posed(shape, pose)),
        })
    }

    /// Returns the material that one of the face's keypoints lies on.
    pub fn material_at(&self, keypoint: usize) -> Option<usize> {
        Some(self.face.as_ref()?.get(keypoint)?.material)
    }
}
