//! Types and parsers for the values of command-line flags.

use crate::base::length::parse_length;
use crate::{Build, JointProportion, Measure, ShapeColor, ShapeSlider, Skinning, Wear};
use clap::ValueEnum;

type Parsed<T> = Result<T, String>;

/// Adds `choices = "a|b"` to clap's `#[arg]`, which lists a flag's values in its usage instead of after its help.
pub(super) trait ArgChoices {
    fn choices(self, names: &'static str) -> Self;
}

impl ArgChoices for clap::Arg {
    fn choices(self, names: &'static str) -> Self {
        self.value_name(names).hide_possible_values(true)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Msaa {
    #[value(name = "1")]
    One,
    #[value(name = "4")]
    Four,
}

#[derive(Clone, Copy)]
pub(super) struct Angles {
    pub yaw: f32,
    pub pitch: f32,
    pub zoom: f32,
}

pub(super) fn number(text: &str) -> Parsed<f32> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| format!("{text:?} is not a finite number"))
}

pub(super) fn atlas_side(text: &str) -> anyhow::Result<u32> {
    let side = text.parse().map_err(|_| anyhow::anyhow!("give a number of pixels, such as 2048"))?;
    Ok(crate::character::check_side(side).map(|()| side)?)
}

pub(super) fn positive(text: &str) -> Parsed<f32> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or_else(|| format!("{text} is not positive"))
}

/// Parses a length into metres. A number with no unit is in metres.
fn length(text: &str) -> Parsed<f32> {
    parse_length(text, 1.0).map_err(|error| error.to_string())
}

pub(super) fn fraction(text: &str) -> Parsed<f32> {
    Some(number(text)?)
        .filter(|number| (0.0..=1.0).contains(number))
        .ok_or_else(|| format!("{text} is not from 0 to 1"))
}

pub(super) fn size(text: &str) -> Parsed<[u32; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|&pixels| pixels > 0);
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "give a width and a height in pixels, such as 1280x720".to_owned())
}

pub(super) fn slider(text: &str) -> Parsed<ShapeSlider> {
    let (name, value) = text.rsplit_once('=').ok_or("give NAME=VALUE, such as weight=0.5")?;
    Ok(ShapeSlider { name: name.to_owned(), value: number(value)? })
}

/// The length is checked later, against what the model can reach.
pub(super) fn measure(text: &str) -> Parsed<(Measure, f32)> {
    let (name, metres) =
        text.rsplit_once('=').ok_or("give NAME=LENGTH, such as height=1.8 or height=180cm")?;
    Ok((name.parse().map_err(|error| format!("{error}"))?, length(metres)?))
}

pub(super) fn build(text: &str) -> Parsed<(Build, f32)> {
    let (name, factor) = text.rsplit_once('=').ok_or("give PART=FACTOR, such as legs=0.8")?;
    Ok((name.parse().map_err(|error| format!("{error}"))?, positive(factor)?))
}

pub(super) fn heights(text: &str) -> Parsed<[f32; 2]> {
    let (min, max) =
        text.split_once(',').ok_or("give the least and the most, such as 1.5,1.9 or 150cm,190cm")?;
    Some([length(min)?, length(max)?])
        .filter(|[min, max]| 0.0 < *min && min <= max)
        .ok_or_else(|| "give two positive lengths, the lesser first".to_owned())
}

pub(super) fn ages(text: &str) -> Parsed<[f32; 2]> {
    let years = |text: &str| text.trim().parse::<f32>().ok().filter(|years| (0.0..f32::MAX).contains(years));
    let range = text.split_once([',', '-']).and_then(|(min, max)| Some([years(min)?, years(max)?]));
    range
        .filter(|[min, max]| min <= max)
        .ok_or_else(|| "give the least and the most in years, such as 20,65".to_owned())
}

pub(super) fn skinning(text: &str) -> Parsed<Skinning> {
    serde_json::from_value(text.into()).map_err(|_| "give linear or dual-quaternion".to_owned())
}

/// An invalid colour gets a warning later, as it does in a shape file.
pub(super) fn color(text: &str) -> Parsed<ShapeColor> {
    let (name, color) = text.rsplit_once('=').ok_or("give NAME=#RRGGBB, such as shirt=#2a6f97")?;
    Ok(ShapeColor { name: name.to_owned(), color: color.to_owned() })
}

/// Parses `FILE` or `FILE@JOINT`, where the file's own name may contain an `@`.
pub(super) fn wear(text: &str) -> Parsed<Wear> {
    let is_file = |text: &str| {
        ["glb", "gltf", "vrm", "fbx", "obj", "mhclo"]
            .iter()
            .any(|ending| crate::formats::has_extension(text.as_ref(), ending))
    };
    match text.rsplit_once('@') {
        Some((_, "")) => Err("give a joint after the @, such as sword.glb@rightHand".to_owned()),
        Some((file, joint)) if !is_file(text) && !std::path::Path::new(text).exists() => {
            Ok(Wear::prop(file, joint))
        }
        _ => Ok(Wear::garment(text)),
    }
}

pub(super) fn joint(text: &str) -> Parsed<JointProportion> {
    let (name, numbers) =
        text.rsplit_once('=').ok_or("give NAME=SCALE or NAME=SCALE,LENGTH, such as head=1.1")?;
    let (scale, added) = numbers.split_once(',').unwrap_or((numbers, "0"));
    let scale = positive(scale).map_err(|problem| format!("the scale: {problem}"))?;
    Ok(JointProportion { joint: name.to_owned(), scale, length: length(added)? })
}

pub(super) fn angles(text: &str) -> Parsed<Angles> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [yaw, pitch] => Ok(Angles { yaw: number(yaw)?, pitch: number(pitch)?, zoom: 1.0 }),
        [yaw, pitch, zoom] => Ok(Angles { yaw: number(yaw)?, pitch: number(pitch)?, zoom: positive(zoom)? }),
        _ => Err("give YAW,PITCH or YAW,PITCH,ZOOM, such as 30,10".to_owned()),
    }
}
