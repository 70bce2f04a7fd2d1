//! Every slider: its name, its group and what it does.

use super::look::Look;
use super::{body_warps as body, face_warps as face};
use glam::Vec3;

pub struct Group {
    pub name: &'static str,
    pub sliders: Vec<Slider>,
}

#[derive(Clone, Copy)]
pub struct Slider {
    pub name: &'static str,
    bipolar: bool,
    /// Displaces a point on the left side.
    warp: fn(Vec3, f32) -> Vec3,
    /// Changes how the face and hair are modelled.
    restyle: fn(&mut Look, f32),
}

/// One end of a slider.
pub struct Target {
    pub name: String,
    slider: Slider,
    amount: f32,
}

impl Target {
    pub fn look(&self) -> Look {
        let mut look = Look::default();
        (self.slider.restyle)(&mut look, self.amount);
        look
    }

    pub fn shift(&self, p: Vec3) -> Vec3 {
        body::mirrored(p, |p| (self.slider.warp)(p, self.amount))
    }
}

impl Slider {
    fn warps(self, warp: fn(Vec3, f32) -> Vec3) -> Self {
        Self { warp, ..self }
    }

    fn restyles(self, restyle: fn(&mut Look, f32)) -> Self {
        Self { restyle, ..self }
    }

    pub fn targets(&self) -> Vec<Target> {
        let ends: &[_] = if self.bipolar { &[("+", 1.0), ("-", -1.0)] } else { &[("", 1.0)] };
        let target = |&(sign, amount)| Target { name: format!("{}{sign}", self.name), slider: *self, amount };
        ends.iter().map(target).collect()
    }
}

fn one_way(name: &'static str) -> Slider {
    Slider { name, bipolar: false, warp: |_, _| Vec3::ZERO, restyle: |_, _| {} }
}

fn two_way(name: &'static str) -> Slider {
    Slider { bipolar: true, ..one_way(name) }
}

fn body_sliders() -> Vec<Slider> {
    vec![
        two_way("weight").warps(|p, amount| body::weight(p, amount) + face::weight(p, amount)),
        two_way("muscle").warps(body::muscle),
        two_way("belly").warps(body::belly),
        two_way("chest").warps(body::chest),
        two_way("waist").warps(body::waist),
        two_way("hips").warps(body::hips),
        two_way("seat").warps(body::seat),
        two_way("shoulders").warps(body::shoulders),
        two_way("arms").warps(body::arms),
        two_way("legs").warps(body::legs),
        two_way("neck").warps(body::neck),
        two_way("age").warps(|p, amount| body::age(p, amount) + face::age(p, amount)).restyles(
            |look, amount| {
                look.droop = 0.3 * amount.max(0.0);
                look.brow_thickness = 0.3 * amount;
            },
        ),
    ]
}

fn face_sliders() -> Vec<Slider> {
    vec![
        two_way("jaw").warps(face::jaw),
        two_way("chin").warps(face::chin),
        two_way("cheeks").warps(face::cheeks),
        two_way("nose_size").warps(face::nose_size),
        two_way("nose_width").warps(face::nose_width),
        two_way("nose_length").warps(face::nose_length),
        two_way("eye_size").warps(face::eye_size),
        two_way("eye_spacing").warps(face::eye_spacing),
        two_way("eye_tilt").warps(face::eye_tilt),
        one_way("lashes").restyles(|look, amount| look.lashes = amount),
        two_way("brow_ridge").warps(face::brow_ridge),
        two_way("brow_thickness").restyles(|look, amount| look.brow_thickness = amount),
        two_way("ear_size").warps(face::ear_size),
        one_way("ear_point").warps(face::ear_point),
        two_way("mouth_width").warps(face::mouth_width),
        two_way("lips").restyles(|look, amount| look.lip_fullness = amount),
    ]
}

fn style_sliders() -> Vec<Slider> {
    vec![
        two_way("hair_length").restyles(|look, amount| look.hair_length = amount),
        one_way("hair_volume").restyles(|look, amount| look.hair_volume = amount),
        one_way("quiff").restyles(|look, amount| look.quiff = amount),
        one_way("bun").restyles(|look, amount| look.bun = amount),
        one_way("pigtails").restyles(|look, amount| look.pigtails = amount),
        one_way("baldness").restyles(|look, amount| look.baldness = amount),
        one_way("moustache").restyles(|look, amount| look.moustache = amount),
        one_way("beard").restyles(|look, amount| look.beard = amount),
        one_way("glasses").restyles(|look, amount| look.glasses = amount),
    ]
}

fn expression_sliders() -> Vec<Slider> {
    vec![
        one_way("smile").warps(face::smile).restyles(|look, amount| {
            look.grin = amount;
            look.squint = 0.6 * amount;
            look.brow_raise = 0.25 * amount;
        }),
        one_way("frown").warps(face::frown).restyles(|look, amount| look.brow_raise = -0.3 * amount),
        one_way("mouth_open").warps(face::drop_jaw).restyles(|look, amount| look.mouth_open = amount),
        one_way("blink").restyles(|look, amount| look.blink = amount),
        two_way("eyelids")
            .restyles(|look, amount| look.droop = if amount > 0.0 { -0.45 * amount } else { -1.2 * amount }),
        two_way("gaze").restyles(|look, amount| look.gaze = amount),
        two_way("brow_raise").restyles(|look, amount| look.brow_raise = amount),
        two_way("brow_worry").restyles(|look, amount| look.brow_worry = amount),
    ]
}

pub fn all() -> [Group; 4] {
    [
        Group { name: "Body", sliders: body_sliders() },
        Group { name: "Face", sliders: face_sliders() },
        Group { name: "Style", sliders: style_sliders() },
        Group { name: "Expression", sliders: expression_sliders() },
    ]
}
