//! Every slider: its name, its group and what it does.

use super::face_shapes::{ARKIT, VISEMES, both_sides};
use super::style::Style;
use super::{body_warps as body, face_units, face_warps as face};
use glam::Vec3;

/// No facial shape reaches below this height.
const CHIN: f32 = 1.26;

pub struct Group {
    pub name: &'static str,
    pub sliders: Vec<Slider>,
}

#[derive(Clone)]
pub struct Slider {
    pub name: String,
    bipolar: bool,
    /// Displaces a point on the left side.
    warp: fn(Vec3, f32) -> Vec3,
    /// Changes how the face and hair are modelled.
    restyle: fn(&mut Style, f32),
    /// The ARKit shapes that it mixes, each with its weight.
    units: Vec<(&'static str, f32)>,
    /// It is 1 if it moves only the left of the face, -1 for the right, and else 0.
    side: f32,
}

/// One end of a slider.
pub struct Target {
    pub name: String,
    slider: Slider,
    amount: f32,
}

impl Target {
    pub fn style(&self) -> Style {
        let mut style = Style::default();
        (self.slider.restyle)(&mut style, self.amount);
        let Slider { units, side, .. } = &self.slider;
        units.iter().for_each(|&(unit, weight)| face_units::restyle(unit, *side, weight, &mut style));
        style
    }

    /// The fraction of its movement that a point gets.
    pub fn share(&self, p: Vec3) -> f32 {
        self.slider.units.first().map_or(1.0, |(unit, _)| face_units::share(unit, self.slider.side, p))
    }

    pub fn is_face_unit(&self) -> bool {
        !self.slider.units.is_empty()
    }

    pub fn shift(&self, p: Vec3) -> Vec3 {
        if self.is_face_unit() {
            let of_unit = |&(unit, weight): &(&str, f32)| face_units::warp(unit, self.slider.side, weight, p);
            return if p.y > CHIN { self.slider.units.iter().map(of_unit).sum() } else { Vec3::ZERO };
        }
        body::mirrored(p, |p| (self.slider.warp)(p, self.amount))
    }
}

impl Slider {
    fn warps(self, warp: fn(Vec3, f32) -> Vec3) -> Self {
        Self { warp, ..self }
    }

    fn restyles(self, restyle: fn(&mut Style, f32)) -> Self {
        Self { restyle, ..self }
    }

    pub fn targets(&self) -> Vec<Target> {
        let ends: &[_] = if self.bipolar { &[("+", 1.0), ("-", -1.0)] } else { &[("", 1.0)] };
        let target =
            |&(sign, amount)| Target { name: format!("{}{sign}", self.name), slider: self.clone(), amount };
        ends.iter().map(target).collect()
    }
}

fn one_way(name: &str) -> Slider {
    Slider {
        name: name.to_owned(),
        bipolar: false,
        warp: |_, _| Vec3::ZERO,
        restyle: |_, _| {},
        units: Vec::new(),
        side: 0.0,
    }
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
            |style, amount| {
                style.droop = 0.3 * amount.max(0.0);
                style.brow_thickness = 0.3 * amount;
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
        one_way("lashes").restyles(|style, amount| style.lashes = amount),
        two_way("brow_ridge").warps(face::brow_ridge),
        two_way("brow_thickness").restyles(|style, amount| style.brow_thickness = amount),
        two_way("ear_size").warps(face::ear_size),
        one_way("ear_point").warps(face::ear_point),
        two_way("mouth_width").warps(face::mouth_width),
        two_way("lips").restyles(|style, amount| style.lip_fullness = amount),
    ]
}

fn style_sliders() -> Vec<Slider> {
    vec![
        two_way("hair_length").restyles(|style, amount| style.hair_length = amount),
        one_way("hair_volume").restyles(|style, amount| style.hair_volume = amount),
        one_way("quiff").restyles(|style, amount| style.quiff = amount),
        one_way("bun").restyles(|style, amount| style.bun = amount),
        one_way("pigtails").restyles(|style, amount| style.pigtails = amount),
        one_way("baldness").restyles(|style, amount| style.baldness = amount),
        one_way("moustache").restyles(|style, amount| style.moustache = amount),
        one_way("beard").restyles(|style, amount| style.beard = amount),
        one_way("glasses").restyles(|style, amount| style.glasses = amount),
    ]
}

fn expression_sliders() -> Vec<Slider> {
    vec![
        one_way("smile").warps(face::smile).restyles(|style, amount| {
            style.grin = amount;
            style.squint = 0.6 * amount;
            style.brow_raise = 0.25 * amount;
        }),
        one_way("frown").warps(face::frown).restyles(|style, amount| style.brow_raise = -0.3 * amount),
        one_way("mouth_open").warps(face::drop_jaw).restyles(|style, amount| style.mouth_open = amount),
        one_way("blink").restyles(|style, amount| style.blink = amount),
        two_way("eyelids").restyles(|style, amount| {
            style.droop = if amount > 0.0 { -0.45 * amount } else { -1.2 * amount }
        }),
        two_way("gaze").restyles(|style, amount| style.gaze = amount),
        two_way("brow_raise").restyles(|style, amount| style.brow_raise = amount),
        two_way("brow_worry").restyles(|style, amount| style.brow_worry = amount),
    ]
}

/// ARKit's shapes and the visemes.
fn standard_face_sliders() -> Vec<Slider> {
    let arkit = ARKIT.split_whitespace().flat_map(|unit| {
        let sides: &[f32] = if unit.ends_with('*') { &[1.0, -1.0] } else { &[0.0] };
        let slider = move |(name, &side): (String, &f32)| Slider {
            units: vec![(unit.trim_end_matches('*'), 1.0)],
            side,
            ..one_way(&name)
        };
        both_sides(unit).into_iter().zip(sides).map(slider)
    });
    // The figure's mouth is small for its head, so it speaks more broadly than the human does.
    let viseme = |(name, units): (&str, &[(&'static str, f32)])| Slider {
        units: units
            .iter()
            .map(|&(unit, weight)| (unit.trim_end_matches('*'), (1.5 * weight).min(1.0)))
            .collect(),
        ..one_way(&format!("viseme_{name}"))
    };
    arkit.chain(VISEMES.map(viseme)).collect()
}

pub fn all() -> [Group; 4] {
    [
        Group { name: "Body", sliders: body_sliders() },
        Group { name: "Face", sliders: face_sliders() },
        Group { name: "Style", sliders: style_sliders() },
        Group { name: "Expression", sliders: [expression_sliders(), standard_face_sliders()].concat() },
    ]
}
