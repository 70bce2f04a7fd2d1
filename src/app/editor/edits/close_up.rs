//! Close-ups: the camera goes to a part of someone, who holds still until it goes back.

use crate::app::editor::state::{BeforeCloseUp, CameraMove, Editor, head_nodes};
use crate::asset::mesh::BoundingBox;
use crate::scene::OrbitCamera;
use glam::Vec3;

/// A close-up shows this many times the size of its subject, which leaves room for that to grow.
const MARGIN: f32 = 1.2;
/// A moment counts as between blinks if its morph tracks sum to within this of the least.
const MAX_BLINK: f32 = 0.3;

impl Editor {
    /// Moves the camera in on some points of the world. With a `yaw` it also turns to that.
    pub fn close_up_on(&mut self, points: &[Vec3], yaw: Option<f32>) {
        if points.is_empty() {
            return;
        }
        let orbit = self.camera_move.as_ref().map_or(self.orbit, |under_way| under_way.to);
        let (was_playing, followed_keys) = (self.transport.playing, self.follows_keys);
        self.close_up.get_or_insert(BeforeCloseUp { orbit, was_playing, followed_keys });
        (self.transport.playing, self.follows_keys) = (false, false);
        self.open_the_eyes();
        let middle = BoundingBox::of(points.iter().copied()).center();
        let spread: Vec<Vec3> = points.iter().map(|&point| middle.lerp(point, MARGIN)).collect();
        let [width, height] = self.picture_size.map(|side| side as f32);
        let (yaw, pitch) = yaw.map_or((orbit.yaw, orbit.pitch), |yaw| (yaw, 4.0));
        self.camera_move =
            Some(CameraMove::new(self.orbit, OrbitCamera::framing(&spread, yaw, pitch, width / height)));
    }

    /// Runs the clock on past a blink, which a close-up would otherwise hold.
    fn open_the_eyes(&mut self) {
        let Some((crowd, id)) = self.focused_person() else { return };
        let live = crowd.model().live_channels();
        let expression = |time: f32| {
            let weights = crowd.pose(id.slot, time).weights;
            live.iter().map(|&channel| weights[channel].abs()).sum::<f32>()
        };
        let moments = [0.0, 0.1, 0.2, 0.3]
            .map(|later| self.transport.clock + later)
            .map(|time| (time, expression(time)));
        let least = moments.iter().map(|moment| moment.1).fold(f32::MAX, f32::min);
        let calm = moments.into_iter().find(|moment| moment.1 < least + MAX_BLINK);
        self.transport.clock = calm.map_or(self.transport.clock, |moment| moment.0);
    }

    /// The edited person's head, as points of the world.
    pub(super) fn head_points(&self) -> Vec<Vec3> {
        let Some((crowd, id)) = self.focused_person() else { return Vec::new() };
        let (model, is_head, placement) =
            (crowd.model(), head_nodes(crowd.model()), crowd.placement(id.slot));
        let pose = crowd.pose(id.slot, self.transport.clock);
        let points = pose.vertices_carried_by(model, &model.default_outfit(), |node| is_head[node]);
        points.into_iter().map(|point| placement.transform_point3(point)).collect()
    }

    /// Moves the camera to the front of the edited person's head.
    pub fn close_up_on_face(&mut self) {
        let Some((crowd, id)) =
            self.focused_person().filter(|_| self.person_count() == 1 || self.picked.is_some())
        else {
            return;
        };
        let (model, placement) = (crowd.model(), crowd.placement(id.slot));
        let front = glam::Quat::from_rotation_y(crate::animation::facing(model).to_radians()) * Vec3::Z;
        let front = placement.transform_vector3(front);
        self.close_up_on(&self.head_points(), Some(front.x.atan2(front.z).to_degrees() + 12.0));
    }

    pub fn end_close_up(&mut self) {
        if let Some(BeforeCloseUp { orbit, was_playing, followed_keys }) = self.close_up.take() {
            self.follows_keys |= followed_keys;
            self.camera_move = (!self.follows_keys).then(|| CameraMove::new(self.orbit, orbit));
            self.transport.playing |= was_playing;
        }
    }

    /// Says whether the camera is still on its way.
    pub fn advance_camera(&mut self, seconds: f32) -> bool {
        let Some(under_way) = &mut self.camera_move else { return false };
        let (now, end) = (under_way.advance(seconds), under_way.to);
        self.orbit = now.unwrap_or(end);
        self.camera_move.take_if(|_| now.is_none()).is_none()
    }
}
