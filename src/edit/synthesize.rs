//! Sliders for any rig, made from its skeleton and its skin weights.
//!
//! A vertex moves away from each of its bones, by its weight. That depends only on its position and
//! its weights, so the result is as smooth as the skinning and opens no seam.

use super::chains::{Chain, Link, chains};
use super::targets::{RestSurface, add_targets};
use crate::model::{Contents, Driver, Ramp};
use crate::{Model, Result, Warning};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The share of its distance from the bone that a vertex moves, at a slider's two ends.
const ENDS: [(char, f32); 2] = [('+', 0.42), ('-', -0.28)];
/// How much of that a hand, a foot or a head takes.
const TIP_GIVE: f32 = 0.2;
const HEADING: &str = "Synthesised";

#[derive(Clone, Copy)]
enum Profile {
    Weight,
    Girth,
    Taper,
    Bulge,
}

/// A link, and where it is in its chain.
struct Segment<'a> {
    chain: &'a Chain,
    link: Link,
    /// Its two ends, from 0 at the chain's start to 1 where its tip begins.
    span: [f32; 2],
    is_tip: bool,
}

impl Segment<'_> {
    fn displacement(&self, profile: Profile, point: Vec3) -> Vec3 {
        let Link { start, end, .. } = self.link;
        let along = ((point - start).dot(end - start)
            / (end - start).length_squared().max(f32::MIN_POSITIVE))
        .clamp(0.0, 1.0);
        let place = (self.span[0] + along * (self.span[1] - self.span[0])).min(1.0);
        let hump = (std::f32::consts::PI * place).sin().powi(2);
        // A head is most of its chain, so its own sliders move it in full.
        let give = if self.is_tip && self.chain.links.len() > 2 && self.chain.name != "head" {
            TIP_GIVE
        } else {
            1.0
        };
        let amount = match profile {
            Profile::Weight if self.is_tip => TIP_GIVE,
            Profile::Weight if self.chain.is_limb => 0.85 - 0.35 * place,
            Profile::Weight => 0.6 + 0.55 * hump,
            Profile::Girth => give,
            Profile::Taper => give * 0.8 * (1.0 - 2.0 * place),
            Profile::Bulge => give * 1.2 * hump,
        };
        // Only a tip swells past the end of its bone. Anything else, such as a cape, would grow longer.
        let outward = point - start.lerp(end, along);
        amount
            * if self.is_tip {
                outward
            } else {
                outward.reject_from_normalized((end - start).normalize_or_zero())
            }
    }
}

fn segments(chain: &Chain) -> impl Iterator<Item = (usize, Segment<'_>)> {
    let length = |link: &Link| link.start.distance(link.end);
    let total: f32 = chain.links.iter().map(length).sum();
    let starts: Vec<f32> =
        chain.links.iter().scan(0.0, |sum, link| Some(std::mem::replace(sum, *sum + length(link)))).collect();
    let last = chain.links.len() - 1;
    let first_tip = if chain.is_limb {
        starts.iter().position(|&start| start > 0.66 * total).unwrap_or(last)
    } else {
        last + 1
    };
    let reach =
        if first_tip >= 2 && first_tip <= last && chain.name != "head" { starts[first_tip] } else { total }
            .max(f32::MIN_POSITIVE);
    chain.links.iter().enumerate().map(move |(index, &link)| {
        let span = [starts[index] / reach, (starts[index] + length(&link)) / reach];
        (link.node, Segment { chain, link, span, is_tip: index >= first_tip && chain.name != "torso" })
    })
}

/// Has a second slider drive the targets of the first.
fn add_alias(contents: &mut Contents, own: &str, alias: &str) {
    for group in &mut contents.meshes {
        for (sign, share) in ENDS {
            if let Some(target) = group.target_names.iter().position(|name| *name == format!("{own}{sign}")) {
                let driver = Driver { slider: alias.to_owned(), target, ramp: Ramp::rising(share.signum()) };
                Arc::make_mut(group).drivers.push(driver);
            }
        }
    }
}

pub(super) fn synthesized_targets(model: &Model) -> FxHashSet<String> {
    let made =
        model.slider_groups().iter().filter(|(heading, _)| heading == HEADING).flat_map(|(_, names)| names);
    made.flat_map(|name| ENDS.map(|(sign, _)| format!("{name}{sign}"))).collect()
}

pub(crate) fn synthesized(model: &Model) -> Result<Model> {
    let chains = chains(model);
    let mut contents = model.to_contents();
    contents.adaptations.synthesize = true;
    if chains.is_empty() {
        contents.warnings.push(Warning::repaired(
            "the model",
            "it has no skeleton that carries a surface, so no sliders were synthesised",
        ));
        return Model::rebuilt(contents);
    }
    let segments: FxHashMap<usize, Segment> = chains.iter().flat_map(segments).collect();
    let mut taken: FxHashSet<String> = model.sliders().into_iter().map(|slider| slider.name).collect();
    let weight = if taken.contains("weight") { "overall_weight" } else { "weight" };
    let kinds = [("girth", Profile::Girth), ("taper", Profile::Taper), ("bulge", Profile::Bulge)];
    let local = chains.iter().flat_map(|chain| {
        kinds.map(|(kind, profile)| (format!("{}_{kind}", chain.name), Some(&chain.name), profile))
    });
    let sliders: Vec<_> = [(weight.to_owned(), None, Profile::Weight)]
        .into_iter()
        .chain(local)
        .filter(|slider| taken.insert(slider.0.clone()))
        .collect();

    let at_rest = model.at_rest();
    for part in model.wardrobe().filter(|part| model.nodes()[part.node].copies.is_empty()) {
        let surface = RestSurface::new(&part, at_rest);
        let segment_of: Vec<Option<&Segment>> =
            part.bones.iter().map(|bone| segments.get(&model.joint_over(bone.node)?)).collect();
        let mut targets = Vec::new();
        for (name, chain, profile) in &sliders {
            let vertices = part
                .group
                .meshes
                .iter()
                .flat_map(|mesh| (0..mesh.positions.len()).map(move |vertex| (mesh, vertex)));
            let moves = vertices.zip(&surface.points).map(|((mesh, vertex), &point)| {
                let pulls = part
                    .influences(mesh, vertex)
                    .filter_map(|one| Some((segment_of[one.joint as usize]?, one.weight)));
                let pulls =
                    pulls.filter(|(segment, _)| chain.is_none_or(|chain| *chain == segment.chain.name));
                pulls.map(|(segment, weight)| weight * segment.displacement(*profile, point)).sum()
            });
            let moves: Vec<Vec3> = moves.collect();
            let end = |(sign, share): (char, f32)| {
                surface
                    .target(format!("{name}{sign}"), &moves.iter().map(|by| share * by).collect::<Vec<_>>())
            };
            targets.extend(ENDS.into_iter().filter_map(end));
        }
        add_targets(&mut contents, part.node, targets)?;
    }
    let mut names: Vec<String> = sliders.into_iter().map(|slider| slider.0).collect();
    // Stored shapes use the names that the joints gave, so a humanoid's plainer ones come beside those.
    for chain in &chains {
        let Some(plain) = chain.humanoid_name(model) else { continue };
        for (kind, _) in kinds {
            let [own, plain] = [&chain.name, plain].map(|stem| format!("{stem}_{kind}"));
            if names.contains(&own) && taken.insert(plain.clone()) {
                add_alias(&mut contents, &own, &plain);
                names.push(plain);
            }
        }
    }
    contents.slider_groups.push((HEADING.to_owned(), names));
    Model::rebuilt(contents)
}
