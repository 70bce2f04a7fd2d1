//! ARKit's facial shapes on the figure, so that face trackers and lip-sync tools can drive it.

use super::body_warps::mirrored;
use super::face_warps::{cheeks, curl_mouth, drop_jaw, frown, nose_mask, slide_mouth, smile};
use super::math::{falloff, ramp};
use super::mouth;
use super::skinning::head_mask;
use super::style::Style;
use glam::{Vec2, Vec3, vec3};

/// Adds a shape to a style, for both sides of the face. `side` is 1 for its left form, -1 for its right, and else 0.
pub fn restyle(unit: &str, side: f32, amount: f32, style: &mut Style) {
    let Style {
        blink,
        squint,
        droop,
        gaze,
        gaze_up,
        brow_raise,
        brow_worry,
        grin,
        mouth_open,
        upper_lip,
        lower_lip,
        tongue,
        lip_fullness,
        ..
    } = style;
    let changes: Vec<(&mut f32, f32)> = match unit {
        "browDown" => vec![(brow_raise, -0.6), (brow_worry, -0.6)],
        "browInnerUp" => vec![(brow_raise, 0.35), (brow_worry, 0.9)],
        "browOuterUp" => vec![(brow_raise, 0.75), (brow_worry, -0.7)],
        "cheekSquint" => vec![(squint, 0.5)],
        "eyeBlink" => vec![(blink, 1.0)],
        "eyeLookDown" => vec![(gaze_up, -1.0), (droop, 0.45)],
        "eyeLookUp" => vec![(gaze_up, 1.0), (droop, -0.2)],
        "eyeLookIn" => vec![(gaze, -side)],
        "eyeLookOut" => vec![(gaze, side)],
        "eyeSquint" => vec![(squint, 1.0), (droop, 0.4)],
        "eyeWide" => vec![(squint, -0.3), (droop, -0.5)],
        "jawOpen" => vec![(mouth_open, 1.0)],
        "mouthClose" => vec![(upper_lip, -1.0), (lower_lip, -1.4)],
        "mouthFunnel" => vec![(mouth_open, 0.4), (lip_fullness, 0.6)],
        "mouthLowerDown" => vec![(lower_lip, 1.0)],
        "mouthPress" => vec![(upper_lip, -0.15), (lower_lip, -0.1), (lip_fullness, -0.6)],
        "mouthPucker" => vec![(lip_fullness, 0.8)],
        "mouthRollLower" => vec![(lower_lip, -0.12)],
        "mouthRollUpper" => vec![(upper_lip, -0.15)],
        "mouthSmile" => vec![(grin, 0.35)],
        "mouthUpperUp" => vec![(upper_lip, 1.0)],
        "tongueOut" => vec![(tongue, 1.0), (lower_lip, 0.6)],
        _ => Vec::new(),
    };
    changes.into_iter().for_each(|(setting, change)| *setting += amount * change);
}

/// How far a shape moves a point, on either side of the face.
pub fn warp(unit: &str, side: f32, amount: f32, p: Vec3) -> Vec3 {
    let jaw = |p: Vec3| {
        falloff(p, vec3(0.0, 1.33, 0.11), vec3(0.12, 0.09, 0.12))
            * ramp(0.008, -0.016, p.y - mouth::CENTRE.y)
            * head_mask(p)
    };
    let lips = |p: Vec3| falloff(p, vec3(0.0, mouth::CENTRE.y, 0.13), vec3(0.06, 0.035, 0.06));
    let upper = |p: Vec3| ramp(-0.004, 0.006, p.y - mouth::CENTRE.y - 7.0 * p.x * p.x);
    let narrowed = |p: Vec3, by: f32| slide_mouth(p, |offset| Vec2::NEG_X * offset.x * by);
    let on_left = |p: Vec3| match unit {
        "cheekPuff" => cheeks(p + vec3(0.02, 0.012, 0.0), 1.0),
        "cheekSquint" => {
            vec3(0.001, 0.004, 0.003) * falloff(p, vec3(0.072, 1.405, 0.11), vec3(0.055, 0.04, 0.06))
        }
        "jawForward" => Vec3::Z * 0.008 * jaw(p),
        "jawOpen" => drop_jaw(p, 1.5),
        "mouthDimple" => curl_mouth(p, 0.12, 0.18),
        "mouthFrown" => frown(p, 1.0),
        "mouthFunnel" => narrowed(p, 0.3) + Vec3::Z * 0.005 * lips(p),
        "mouthPucker" => narrowed(p, 0.5) + Vec3::Z * 0.007 * lips(p),
        "mouthRollLower" => vec3(0.0, 0.001, -0.004) * lips(p) * (1.0 - upper(p)),
        "mouthRollUpper" => vec3(0.0, -0.001, -0.003) * lips(p) * upper(p),
        "mouthShrugLower" => vec3(0.0, 0.003, 0.003) * lips(p) * (1.0 - 0.5 * upper(p)),
        "mouthShrugUpper" => vec3(0.0, 0.003, 0.002) * lips(p) * upper(p),
        "mouthSmile" => smile(p, 1.0),
        "mouthStretch" => curl_mouth(p, -0.6, 0.28),
        "noseSneer" => {
            Vec3::Y * 0.005 * nose_mask(p).max(falloff(p, vec3(0.024, 1.4, 0.13), vec3(0.035, 0.03, 0.05)))
        }
        _ => Vec3::ZERO,
    };
    amount
        * match unit {
            "jaw" => Vec3::X * side * 0.011 * jaw(p.with_x(p.x.abs())),
            "mouth" => Vec3::X * side * 0.011 * lips(p.with_x(0.7 * p.x)),
            _ => mirrored(p, on_left),
        }
}

/// How much of a one-sided shape a point has. The jaw and the mouth go to a side as a whole.
pub fn share(unit: &str, side: f32, p: Vec3) -> f32 {
    let blend = if unit.starts_with("eye") || unit.starts_with("brow") { 0.01 } else { 0.03 };
    if side == 0.0 || matches!(unit, "jaw" | "mouth") { 1.0 } else { ramp(-blend, blend, side * p.x) }
}
