//! The sliders for details of the body and the face, under plain names.

use super::macro_shapes::{ANCESTRIES, SEXES};
use crate::Result;
use crate::base::math::smoothstep;
use crate::human::dataset::Dataset;
use glam::Vec3;
use rayon::prelude::*;

/// A slider's name, its targets' common stem with `*` for each side, and their endings for -1 and for 1.
type Detail = (&'static str, &'static str, [&'static str; 2]);

const MORE: [&str; 2] = ["decr", "incr"];
const HIGHER: [&str; 2] = ["down", "up"];

const GROUPS: [(&str, &[Detail]); 6] = [
    (
        "Body",
        &[
            ("shoulders", "torso/measure-shoulder-dist", MORE),
            ("chest", "torso/measure-bust-circ", MORE),
            ("waist", "torso/measure-waist-circ", MORE),
            ("belly", "stomach/stomach-pregnant", MORE),
            ("hips", "torso/measure-hips-circ", MORE),
            ("seat", "buttocks/buttocks-volume", MORE),
            ("arms", "arms/*-upperarm-fat", MORE),
            ("thighs", "legs/*-upperleg-fat", MORE),
            ("calves", "legs/*-lowerleg-fat", MORE),
            ("neck", "neck/measure-neck-circ", MORE),
        ],
    ),
    (
        "Head",
        &[
            ("head_width", "head/head-scale-horiz", MORE),
            ("head_length", "head/head-scale-vert", MORE),
            ("face_fullness", "head/head-fat", MORE),
            ("face_age", "head/head-age", MORE),
            ("forehead", "forehead/forehead-scale-vert", MORE),
            ("cheekbones", "cheek/*-cheek-bones", MORE),
            ("cheeks", "cheek/*-cheek-volume", MORE),
            ("jaw", "chin/chin-bones", MORE),
            ("chin", "chin/chin-prominent", MORE),
            ("chin_width", "chin/chin-width", MORE),
            ("chin_length", "chin/chin-height", MORE),
            ("double_chin", "neck/neck-double", MORE),
        ],
    ),
    ("Ears", &[("ear_size", "ears/*-ear-scale", MORE), ("ear_angle", "ears/*-ear-flap", MORE)]),
    (
        "Eyes",
        &[
            ("eye_size", "eyes/*-eye-scale", MORE),
            ("eye_spacing", "eyes/*-eye-trans", ["in", "out"]),
            ("eye_height", "eyes/*-eye-height2", MORE),
            ("eye_tilt", "eyes/*-eye-corner1", HIGHER),
            ("eye_fold", "eyes/*-eye-eyefold", HIGHER),
            ("eye_bags", "eyes/*-eye-bag", MORE),
            ("brow_height", "eyebrows/eyebrows-trans", HIGHER),
            ("brow_tilt", "eyebrows/eyebrows-angle", HIGHER),
            ("brow_ridge", "eyebrows/eyebrows-trans", ["backward", "forward"]),
        ],
    ),
    (
        "Nose",
        &[
            ("nose_width", "nose/nose-scale-horiz", MORE),
            ("nose_length", "nose/nose-scale-vert", MORE),
            ("nose_depth", "nose/nose-scale-depth", MORE),
            ("nose_hump", "nose/nose-hump", MORE),
            ("nose_tip", "nose/nose-point", HIGHER),
            ("nostrils", "nose/nose-flaring", MORE),
        ],
    ),
    (
        "Mouth",
        &[
            ("mouth_width", "mouth/mouth-scale-horiz", MORE),
            ("mouth_height", "mouth/mouth-trans", HIGHER),
            ("mouth_corners", "mouth/mouth-angles", HIGHER),
            ("upper_lip", "mouth/mouth-upperlip-volume", MORE),
            ("lower_lip", "mouth/mouth-lowerlip-volume", MORE),
        ],
    ),
];
/// Each of these moves the head toward one of `ANCESTRIES`, from their even mix.
const ANCESTRY_SLIDERS: [&str; 3] = ["african", "asian", "european"];

/// The sliders under each heading. `first` come before the body's own.
pub(super) fn groups(first: impl Iterator<Item = String>) -> Vec<(String, Vec<String>)> {
    let group = |(heading, details): (&str, &[Detail])| {
        (heading.to_owned(), details.iter().map(|detail| detail.0.to_owned()).collect())
    };
    let mut groups: Vec<(String, Vec<String>)> = GROUPS.map(group).into();
    groups[0].1.splice(..0, first);
    groups.push(("Ancestry".to_owned(), ANCESTRY_SLIDERS.map(String::from).into()));
    groups
}

/// Each target's name, and the average body with that target.
pub(super) fn bodies(dataset: &Dataset, average: &[Vec3]) -> Result<Vec<(String, Vec<Vec3>)>> {
    let halves = GROUPS.iter().flat_map(|group| group.1).flat_map(|&(name, stem, [low, high])| {
        [(format!("{name}+"), format!("{stem}-{high}")), (format!("{name}-"), format!("{stem}-{low}"))]
    });
    let shaped = |(name, file): (String, String)| {
        let mut body = average.to_vec();
        for side in &["l", "r"][..1 + usize::from(file.contains('*'))] {
            dataset.add_target(&file.replace('*', side), 1.0, &mut body)?;
        }
        Ok((name, body))
    };
    let mut bodies: Vec<_> = halves.collect::<Vec<_>>().into_par_iter().map(shaped).collect::<Result<_>>()?;
    for (slider, ancestry) in ANCESTRY_SLIDERS.into_iter().zip(ANCESTRIES) {
        bodies.push((slider.to_owned(), with_head_of(dataset, ancestry, average)?));
    }
    Ok(bodies)
}

/// The data's ancestries differ in stature too. Only the head's own shape is taken, so that measures stay as they are.
fn with_head_of(dataset: &Dataset, ancestry: &str, average: &[Vec3]) -> Result<Vec<Vec3>> {
    let mut deltas = vec![Vec3::ZERO; average.len()];
    for (other, sex) in ANCESTRIES.into_iter().flat_map(|other| SEXES.map(|sex| (other, sex))) {
        let weight = (f32::from(other == ancestry) - 1.0 / ANCESTRIES.len() as f32) / SEXES.len() as f32;
        dataset.add_target(&format!("macrodetails/{other}-{sex}-young"), weight, &mut deltas)?;
    }
    let share = |position: &Vec3| smoothstep(1.38, 1.47, position.y + 0.5 * (position.z - 0.06));
    let total: f32 = average.iter().map(share).sum();
    let shift =
        average.iter().zip(&deltas).map(|(position, delta)| share(position) * delta).sum::<Vec3>() / total;
    Ok(average
        .iter()
        .zip(deltas)
        .map(|(position, delta)| position + share(position) * (delta - shift))
        .collect())
}
