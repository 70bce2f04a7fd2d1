//! `Labels`, all that is known about one picture.

use super::pinhole::Pinhole;
use crate::Result;
use crate::base::error::require;
use crate::character::KEYPOINTS;
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3};

/// What each pixel of a picture shows, and who is in it. [`ShotRenderer`](crate::ShotRenderer) makes them.
///
/// Pixels lie row by row from the top, and each is sampled at its centre. The camera is OpenCV's: X is right, Y is down,
/// Z is forward, and pixel centres are at whole numbers.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Labels {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// Each pixel's Z in the camera's space. It is infinite where there is nothing.
    pub depth: Vec<f32>,
    /// Each pixel's unit normal in the camera's space, before any normal map. It is zero where there is nothing.
    pub normal: Vec<Vec3>,
    /// Each pixel's person, as 1 + their index in [`Shot::people`](crate::Shot::people), or 0 for nobody.
    pub person: Vec<u32>,
    /// Each pixel's body part, as an index into [`PARTS`](Self::PARTS).
    pub part: Vec<u8>,
    /// The pixels from each pixel to where its point is in the next frame.
    pub flow: Vec<Vec2>,
    /// The people who show, in rising order. The next three have an entry for each.
    pub ids: Vec<u32>,
    /// The left column, the top row, the width and the height of what shows of them.
    pub boxes: Vec<[u32; 4]>,
    /// Their [`KEYPOINTS`](Self::KEYPOINTS) as x, y and visibility, which is 2 if it shows, 1 if it is hidden and 0
    /// outside the picture.
    pub keypoints: Vec<[Vec3; KEYPOINTS]>,
    /// The same points in the world. Those that a character lacks are NaN.
    pub keypoints_3d: Vec<[Vec3; KEYPOINTS]>,
    /// The matrix from the camera's space to pixels.
    pub intrinsics: Mat3,
    /// The matrix from the world to the camera's space.
    pub camera_from_world: Mat4,
}

impl Labels {
    /// The names of the body parts. `other` is the whole of a character who is no humanoid.
    pub const PARTS: [&str; 16] = [
        "none",
        "head",
        "torso",
        "left_upper_arm",
        "left_forearm",
        "left_hand",
        "right_upper_arm",
        "right_forearm",
        "right_hand",
        "left_thigh",
        "left_shin",
        "left_foot",
        "right_thigh",
        "right_shin",
        "right_foot",
        "other",
    ];

    /// The names of COCO's keypoints.
    pub const KEYPOINTS: [&str; KEYPOINTS] = [
        "nose",
        "left_eye",
        "right_eye",
        "left_ear",
        "right_ear",
        "left_shoulder",
        "right_shoulder",
        "left_elbow",
        "right_elbow",
        "left_wrist",
        "right_wrist",
        "left_hip",
        "right_hip",
        "left_knee",
        "right_knee",
        "left_ankle",
        "right_ankle",
    ];

    /// The pairs of keypoints that COCO joins by lines, counting from 1.
    pub(super) const SKELETON: [[usize; 2]; 19] = [
        [16, 14],
        [14, 12],
        [17, 15],
        [15, 13],
        [12, 13],
        [6, 12],
        [7, 13],
        [6, 7],
        [6, 8],
        [7, 9],
        [8, 10],
        [9, 11],
        [2, 3],
        [1, 2],
        [1, 3],
        [2, 4],
        [3, 5],
        [4, 6],
        [5, 7],
    ];

    /// Returns labels in which every pixel's numbers are zero.
    pub(crate) fn blank(camera: &Pinhole, [width, height]: [u32; 2]) -> Self {
        let pixels = width as usize * height as usize;
        Self {
            width,
            height,
            depth: vec![0.0; pixels],
            normal: bytemuck::zeroed_vec(pixels),
            person: vec![0; pixels],
            part: vec![0; pixels],
            flow: bytemuck::zeroed_vec(pixels),
            intrinsics: camera.intrinsics,
            camera_from_world: camera.camera_from_world,
            ..Self::default()
        }
    }

    pub(super) fn pixel_count(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Returns the index of the pixel that is nearest to a place, if that is in the picture.
    pub(super) fn pixel_at(&self, place: Vec2) -> Option<usize> {
        let nearest = (place + 0.5).floor();
        let is_inside = nearest.min_element() >= 0.0
            && nearest.cmplt(UVec2::new(self.width, self.height).as_vec2()).all();
        is_inside.then(|| nearest.y as usize * self.width as usize + nearest.x as usize)
    }

    /// The fields are public, so whatever indexes them checks first that they still agree.
    pub(super) fn check_people(&self) -> Result<()> {
        require!(self.person.len() == self.pixel_count(), "person: it does not have the picture's size");
        require!(self.ids.is_sorted_by(|a, b| a < b), "ids: they must rise");
        require!(self.boxes.len() == self.ids.len(), "boxes: there must be one for each of ids");
        require!(self.keypoints.len() == self.ids.len(), "keypoints: there must be a set for each of ids");
        Ok(())
    }
}
