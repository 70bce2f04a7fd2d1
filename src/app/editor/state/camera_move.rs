//! Moves of the editor's camera that are made for the user: in to a close-up, and back.

use crate::scene::OrbitCamera;

const SECONDS: f32 = 0.35;

pub(crate) struct CameraMove {
    from: OrbitCamera,
    pub to: OrbitCamera,
    elapsed: f32,
}

/// How things were before a close-up.
pub(crate) struct BeforeCloseUp {
    pub orbit: OrbitCamera,
    pub was_playing: bool,
    pub followed_keys: bool,
}

impl CameraMove {
    pub fn new(from: OrbitCamera, to: OrbitCamera) -> Self {
        Self { from, to, elapsed: 0.0 }
    }

    /// Returns the camera so much later, or `None` once it has arrived.
    pub fn advance(&mut self, seconds: f32) -> Option<OrbitCamera> {
        self.elapsed += seconds;
        let (fraction, from, to) =
            (egui::emath::easing::cubic_in_out(self.elapsed / SECONDS), self.from, self.to);
        let turn = (to.yaw - from.yaw + 180.0).rem_euclid(360.0) - 180.0;
        (self.elapsed < SECONDS).then(|| OrbitCamera {
            target: from.target.lerp(to.target, fraction),
            yaw: from.yaw + fraction * turn,
            pitch: egui::lerp(from.pitch..=to.pitch, fraction),
            distance: egui::lerp(from.distance..=to.distance, fraction),
            field_of_view: egui::lerp(from.field_of_view..=to.field_of_view, fraction),
        })
    }
}
