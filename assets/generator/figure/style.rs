//! The settings from which the face and hair are modelled. All are 0 at rest.

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Style {
    /// How far the eyes are shut.
    pub blink: f32,
    /// Raises the lower lids.
    pub squint: f32,
    /// Lowers the upper lids, or lifts them if negative.
    pub droop: f32,
    /// Turns the eyes to the figure's left.
    pub gaze: f32,
    pub gaze_up: f32,
    pub brow_raise: f32,
    /// Lifts the brows' inner ends, or knits them if negative.
    pub brow_worry: f32,
    pub brow_thickness: f32,
    pub lashes: f32,
    /// Parts the lips over the teeth.
    pub grin: f32,
    pub mouth_open: f32,
    /// Lifts the upper lip and drops the lower, or presses them together if negative.
    pub upper_lip: f32,
    pub lower_lip: f32,
    pub tongue: f32,
    pub lip_fullness: f32,
    pub hair_length: f32,
    pub hair_volume: f32,
    /// Sweeps the fringe up off the forehead.
    pub quiff: f32,
    pub bun: f32,
    pub pigtails: f32,
    pub baldness: f32,
    pub moustache: f32,
    pub beard: f32,
    pub glasses: f32,
}
