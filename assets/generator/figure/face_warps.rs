//! The face's sliders, as displacements of space on the left side. Eyes, brows, teeth and whiskers ride along.

use super::anatomy::{self, EAR, NOSE};
use super::math::{bell, falloff, ramp};
use super::skinning::head_mask;
use super::{eyes, face, mouth};
use glam::{Vec2, Vec3, vec2, vec3};

/// Slides the front of the face by a shift that depends on the place on its chart.
pub fn slide(p: Vec3, shift: impl Fn(Vec2) -> Vec2) -> Vec3 {
    if p.y < 1.28 || p.z < 0.02 {
        return Vec3::ZERO;
    }
    face::slide(p, shift(face::chart(p)) * ramp(0.02, 0.06, p.z))
}

/// 1 over a feature of half-size `radii`, fading out by `reach` times that.
fn plateau(offset: Vec2, radii: Vec2, reach: f32) -> f32 {
    ramp(reach, 1.0, (offset / radii).length())
}

fn slide_eye(p: Vec3, shift: impl Fn(Vec2) -> Vec2) -> Vec3 {
    slide(p, |at| {
        let offset = at - eyes::CENTRE;
        // The reach is longer above, so that the brow is carried along and not squashed.
        let radii = vec2(0.032, if offset.y > 0.0 { 0.044 } else { 0.028 });
        shift(offset) * plateau(offset, radii, 2.1) * ramp(0.0, 0.03, at.x)
    })
}

pub fn slide_mouth(p: Vec3, shift: impl Fn(Vec2) -> Vec2) -> Vec3 {
    slide(p, |at| {
        let offset = at - mouth::CENTRE;
        shift(offset) * plateau(offset, vec2(0.042, 0.02), 2.2)
    })
}

pub fn eye_size(p: Vec3, amount: f32) -> Vec3 {
    slide_eye(p, |offset| offset * if amount > 0.0 { 0.2 * amount } else { 0.28 * amount })
}

pub fn eye_spacing(p: Vec3, amount: f32) -> Vec3 {
    slide_eye(p, |_| Vec2::X * 0.008 * amount)
}

pub fn eye_tilt(p: Vec3, amount: f32) -> Vec3 {
    slide_eye(p, |offset| offset.perp() * 0.2 * amount)
}

pub fn brow_ridge(p: Vec3, amount: f32) -> Vec3 {
    vec3(0.0, -0.004, 0.012) * falloff(p, vec3(0.0, 1.497, 0.13), vec3(0.15, 0.042, 0.1)) * amount
}

/// How much of the nose is at `p`: what stands proud of the face.
pub fn nose_mask(p: Vec3) -> f32 {
    falloff(p.with_z(0.0), NOSE.with_z(0.0) + Vec3::Y * 0.006, vec3(0.046, 0.042, 1.0))
        * ramp(0.125, 0.158, p.z)
}

pub fn nose_size(p: Vec3, amount: f32) -> Vec3 {
    (p - vec3(0.0, NOSE.y + 0.002, 0.136))
        * nose_mask(p)
        * if amount > 0.0 { 0.8 * amount } else { 0.3 * amount }
}

pub fn nose_width(p: Vec3, amount: f32) -> Vec3 {
    Vec3::X * p.x * nose_mask(p) * if amount > 0.0 { 0.9 * amount } else { 0.35 * amount }
}

pub fn nose_length(p: Vec3, amount: f32) -> Vec3 {
    let tip = if amount > 0.0 { vec3(0.0, -0.006, 0.024) } else { vec3(0.0, -0.006, 0.008) };
    tip * nose_mask(p) * amount
}

fn ear_mask(p: Vec3) -> f32 {
    ramp(0.128, 0.155, p.x) * ramp(0.075, 0.04, p.distance(EAR)) * ramp(0.001, 0.008, anatomy::mask(p))
}

pub fn ear_size(p: Vec3, amount: f32) -> Vec3 {
    (p - EAR.with_x(0.134)) * ear_mask(p) * if amount > 0.0 { 0.55 * amount } else { 0.3 * amount }
}

pub fn ear_point(p: Vec3, amount: f32) -> Vec3 {
    let tip = bell(p.distance(EAR + vec3(0.018, 0.027, -0.014)) / 0.042);
    vec3(0.03, 0.028, -0.012) * tip * tip * ear_mask(p) * amount
}

/// Inflates the head round `centre`. Pushing out from the middle keeps the face round.
fn puff(p: Vec3, centre: Vec3, radii: Vec3) -> Vec3 {
    (p - vec3(0.0, 1.41, 0.02)) * falloff(p, centre, radii) * head_mask(p)
}

pub fn jaw(p: Vec3, amount: f32) -> Vec3 {
    let angle = falloff(p, vec3(0.08, 1.32, 0.04), vec3(0.15, 0.115, 0.16)) * ramp(0.0, 0.1, p.x);
    vec3(0.017, -0.012, 0.003) * angle * head_mask(p) * if amount > 0.0 { amount } else { 0.5 * amount }
}

pub fn chin(p: Vec3, amount: f32) -> Vec3 {
    let point = falloff(p, vec3(0.0, 1.3, 0.1), vec3(0.12, 0.07, 0.09)) * head_mask(p);
    vec3(0.0, -0.015, 0.015) * point * if amount > 0.0 { amount } else { 0.45 * amount }
}

pub fn cheeks(p: Vec3, amount: f32) -> Vec3 {
    let apple = puff(p, vec3(0.105, 1.372, 0.08), vec3(0.105, 0.085, 0.12));
    apple * if amount > 0.0 { 0.115 * amount } else { 0.075 * amount }
}

pub fn mouth_width(p: Vec3, amount: f32) -> Vec3 {
    slide_mouth(p, |offset| Vec2::X * offset.x * 0.27 * amount)
}

/// Lifts the corners of the mouth, or drops them if `amount` is negative.
pub fn curl_mouth(p: Vec3, amount: f32, widening: f32) -> Vec3 {
    slide_mouth(p, |offset| {
        let out = offset.x / mouth::HALF_WIDTH;
        vec2(widening * offset.x, amount * (0.011 * ramp(0.0, 1.35, out) - 0.002))
    })
}

pub fn smile(p: Vec3, amount: f32) -> Vec3 {
    let apple = falloff(p, vec3(0.078, 1.398, 0.11), vec3(0.055, 0.04, 0.06));
    curl_mouth(p, 0.6 * amount, 0.28 * amount) + vec3(0.003, 0.003, 0.005) * apple * amount
}

pub fn frown(p: Vec3, amount: f32) -> Vec3 {
    curl_mouth(p, -1.6 * amount, -0.1 * amount)
}

pub fn drop_jaw(p: Vec3, amount: f32) -> Vec3 {
    let below_lips = ramp(0.004, -0.012, p.y - mouth::CENTRE.y);
    vec3(0.0, -0.009, -0.002) * falloff(p, vec3(0.0, 1.33, 0.11), vec3(0.11, 0.09, 0.1)) * below_lips * amount
}

/// The face's part in `weight`.
pub fn weight(p: Vec3, amount: f32) -> Vec3 {
    let lower_face = puff(p, vec3(0.0, 1.32, 0.04), vec3(0.5, 0.14, 0.17));
    lower_face * if amount > 0.0 { 0.17 * amount } else { 0.06 * amount }
}

/// The face's part in `age`: ears and nose grow, eyes shrink and cheeks sink into jowls.
pub fn age(p: Vec3, amount: f32) -> Vec3 {
    let features = eye_size(p, -0.55 * amount) + nose_size(p, 0.4 * amount) + chin(p, 0.35 * amount);
    if amount < 0.0 {
        return features + cheeks(p, -0.45 * amount);
    }
    let jowl = falloff(p, vec3(0.075, 1.335, 0.08), vec3(0.075, 0.06, 0.08));
    let hollow = falloff(p, vec3(0.1, 1.398, 0.09), vec3(0.06, 0.045, 0.07));
    let sag = vec3(0.005, -0.009, 0.003) * jowl - vec3(0.003, 0.002, 0.003) * hollow;
    features + ear_size(p, 0.4 * amount) + eye_tilt(p, -0.5 * amount) + sag * amount
}
