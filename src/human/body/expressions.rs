//! Facial expressions: ARKit's 52 shapes, and the 15 Oculus visemes as mixes of them.

use crate::Result;
use crate::asset::model::face_shapes::{ARKIT, VISEMES, both_sides};
use crate::formats::makehuman::{CageTarget, TargetKind};
use crate::human::dataset::Dataset;
use glam::Vec3;

pub(super) fn targets(dataset: &Dataset, vertex_count: usize) -> Result<Vec<CageTarget>> {
    let mixed = |name: String, units: &[(&str, f32)]| {
        let mut deltas = vec![Vec3::ZERO; vertex_count];
        for &(unit, weight) in units {
            both_sides(unit).iter().try_for_each(|unit| dataset.add_face_unit(unit, weight, &mut deltas))?;
        }
        Ok(CageTarget { name, kind: TargetKind::Expression, deltas })
    };
    let arkit =
        ARKIT.split_whitespace().flat_map(both_sides).map(|name| mixed(name.clone(), &[(&name, 1.0)]));
    arkit.chain(VISEMES.map(|(name, units)| mixed(format!("viseme_{name}"), units))).collect()
}
