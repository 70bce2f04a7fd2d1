//! Listing the people who show in a picture, with their boxes and keypoints.

use super::frame::Labels;
use super::pinhole::Pinhole;
use super::visibility::{CoveringSurface, PosedKeypoints};
use crate::Crowd;
use crate::animation::Pose;
use crate::character::{KEYPOINTS, KeypointRig};
use glam::{UVec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// One group of a scene.
pub(crate) struct LabeledCrowd<'a> {
    pub crowd: &'a Crowd,
    pub rig: Option<&'a KeypointRig>,
    /// This is the material of each submesh that draws it.
    pub materials: Vec<usize>,
}

impl Labels {
    /// Fills in all that is listed by person. `submesh_at` gives the low byte of the number of a pixel's submesh.
    pub(crate) fn list_people(
        &mut self,
        groups: &[LabeledCrowd],
        time: f32,
        submesh_at: impl Fn(usize) -> u8 + Sync,
    ) {
        (self.ids, self.boxes) = self.find_boxes().into_iter().unzip();
        let mut everyone = 0;
        let before = Vec::from_iter(groups.iter().map(|group| {
            let before = everyone;
            everyone += group.crowd.len() as u32;
            before
        }));
        let camera = Pinhole { intrinsics: self.intrinsics, camera_from_world: self.camera_from_world };
        let of_person = |&id: &u32| {
            let index = before.partition_point(|&count| count < id) - 1;
            let (LabeledCrowd { crowd, rig, materials }, slot) = (&groups[index], id - 1 - before[index]);
            let Some(rig) = rig else { return ([Vec3::ZERO; KEYPOINTS], [Vec3::NAN; KEYPOINTS]) };
            let (body, placement) = (crowd.character(slot).body, crowd.placement(slot));
            let pose = Pose::new(crowd.model(), &body.shape, &crowd.playback_at(slot), time);
            let in_world = rig.posed(&body.shape, &pose).map(|point| placement.transform_point3(point));
            let posed = PosedKeypoints(in_world.map(|point| camera.in_camera_space(point)));
            let in_picture = |keypoint: usize| {
                let Some(place) = camera.project(posed.0[keypoint]) else { return Vec3::ZERO };
                let Some(pixel) = self.pixel_at(place) else { return place.extend(0.0) };
                let surface = CoveringSurface {
                    depth: self.depth[pixel],
                    own_part: (self.person[pixel] == id).then_some(self.part[pixel]),
                    has_same_material: materials.get(usize::from(submesh_at(pixel))).copied()
                        == rig.material_at(keypoint),
                    pixel_size: camera.pixel_size(posed.0[keypoint].z),
                };
                place.extend(if posed.is_visible(keypoint, &surface) { 2.0 } else { 1.0 })
            };
            (std::array::from_fn(in_picture), in_world)
        };
        (self.keypoints, self.keypoints_3d) = self.ids.par_iter().map(of_person).unzip();
    }

    fn find_boxes(&self) -> Vec<(u32, [u32; 4])> {
        let mut corners: BTreeMap<u32, [UVec2; 2]> = BTreeMap::new();
        for (row, y) in self.person.chunks(self.width as usize).zip(0..) {
            let mut x = 0;
            for run in row.chunk_by(PartialEq::eq) {
                let [start, end] = [UVec2::new(x, y), UVec2::new(x + run.len() as u32, y + 1)];
                let [low, high] = corners.entry(run[0]).or_insert([start, end]);
                (*low, *high, x) = (low.min(start), high.max(end), end.x);
            }
        }
        corners.remove(&0);
        corners
            .into_iter()
            .map(|(id, [low, high])| (id, [low.x, low.y, high.x - low.x, high.y - low.y]))
            .collect()
    }
}
