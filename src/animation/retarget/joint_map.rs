//! Matches the joints of a source skeleton (`src`) to those of a target (`dst`), and rates how far the two agree.

use crate::Model;
use crate::animation::spring_tracks::swinging_nodes;
use crate::animation::weighted_joints;
use crate::asset::humanoid::{Humanoid, Role};
use crate::asset::rig::{Property, Transform};
use crate::base::names::{folded, some_of, without_namespace};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Tolerances in degrees. A limb's bones must run along the same axis in both skeletons. Proportions move other joints
/// about, and a tenth of those may be as far off as `MAX_SKEW`, as a Biped's shoulders are in some poses.
const LIMB_SKEW: f32 = 3.0;
const SKEW: f32 = 12.0;
const MAX_SKEW: f32 = 30.0;
const ROLL: f32 = 20.0;

/// What two skeletons have in common. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Agreement {
    Names,
    /// The hierarchy and the joints' local axes are the same.
    Axes,
    Lengths,
}

pub(super) struct JointMap<'a> {
    pub target: &'a Model,
    pub source: &'a Model,
    /// The target's node for each of the source's.
    pub nodes: BTreeMap<usize, usize>,
}

/// A name in lower case and without its rig's prefix.
fn bare_name(name: &str) -> String {
    let name = folded(without_namespace(name));
    // Exporters that cannot write the colon drop it.
    name.trim_start_matches("mixamorig").trim_start_matches('_').to_owned()
}

/// The nodes that have a track other than for morphs.
pub(super) fn moving_nodes(model: &Model) -> BTreeSet<usize> {
    let tracks = model.clips().iter().flat_map(|clip| &clip.tracks);
    let nodes = tracks.filter(|track| track.property != Property::Weights).map(|track| track.node);
    let mut moving: BTreeSet<usize> = nodes.collect();
    moving.retain(|node| model.file().expression_nodes.iter().all(|signal| signal.1 != *node));
    let swings = swinging_nodes(model);
    moving.retain(|&node| !swings[node]);
    moving
}

/// For each node, the most that any number of these properties changes within a clip.
fn variations(model: &Model, properties: &[Property]) -> Vec<f32> {
    let mut variations = vec![0.0f32; model.nodes().len()];
    let tracks = model.clips().iter().flat_map(|clip| &clip.tracks);
    for track in tracks.filter(|track| properties.contains(&track.property)) {
        variations[track.node] = variations[track.node].max(track.variation());
    }
    variations
}

/// The offset from a node's parent to the node, in model space.
pub(super) fn bone_at_rest(model: &Model, node: usize) -> Vec3 {
    model.parent_at_rest(node).transform_vector3(model.nodes()[node].rest.translation)
}

/// The offset from a node's parent to the node, along the parent's axes but in the model's units.
fn offset(model: &Model, node: usize) -> Vec3 {
    let local = model.nodes()[node].rest.translation;
    let is_root = model.hierarchy().parents[node].is_none();
    if is_root { local } else { local.normalize_or_zero() * bone_at_rest(model, node).length() }
}

impl<'a> JointMap<'a> {
    pub fn by_name(target: &'a Model, source: &'a Model) -> Self {
        let in_skeleton = target.is_in_skeleton();
        let by = |key: fn(&str) -> String| -> FxHashMap<_, _> {
            source.nodes().iter().enumerate().rev().map(|(index, node)| (key(&node.name), index)).collect()
        };
        let exact = by(str::to_owned);
        let loose = by(bare_name);
        let find = |dst: usize| {
            let name = &target.nodes()[dst].name;
            Some((*exact.get(name).or_else(|| loose.get(&bare_name(name)))?, dst))
        };
        let skeleton = (0..target.nodes().len()).rev().filter(|&node| in_skeleton[node]);
        Self { target, source, nodes: skeleton.filter_map(find).collect() }
    }

    /// Matches by roles and bone offsets, for one skeleton under two sets of names.
    pub fn by_structure(target: &'a Model, dst: &Humanoid, source: &'a Model, src: &Humanoid) -> Self {
        let mut pairs: BTreeMap<usize, usize> =
            src.roles.iter().filter_map(|(&role, &node)| Some((node, dst.get(role)?))).collect();
        let [dst_roots, src_roots] = [(target, dst), (source, src)].map(|(model, body)| {
            model.hierarchy().self_and_ancestors(body.node(Role::Hips)).filter(|&node| model.is_joint(node))
        });
        pairs.extend(src_roots.zip(dst_roots));
        let mut taken: BTreeSet<usize> = pairs.values().copied().collect();
        for &node in &source.hierarchy().parents_first {
            let parent = source.hierarchy().parents[node].and_then(|parent| pairs.get(&parent));
            let Some(&parent) = parent.filter(|_| !pairs.contains_key(&node)) else { continue };
            let wanted = offset(source, node);
            let is_same = |child: &&usize| {
                !taken.contains(child)
                    && offset(target, **child).distance(wanted) <= 0.01 * wanted.length() + 1e-6
            };
            if let Some(&child) = target.nodes()[parent].children.iter().find(is_same) {
                taken.insert(child);
                pairs.insert(node, child);
            }
        }
        Self { target, source, nodes: pairs }
    }

    pub fn parents_match(&self, src: usize, dst: usize) -> bool {
        let src_parent = self.source.hierarchy().parents[src].and_then(|parent| self.nodes.get(&parent));
        src_parent.is_some() && src_parent.copied() == self.target.hierarchy().parents[dst]
    }

    /// The `(src, dst)` pairs that end rigid bones, which keep their offsets in whatever pose a file was saved.
    pub fn bones(&self) -> Vec<(usize, usize)> {
        let slides = variations(self.source, &[Property::Translation]);
        let hips = self.target.body().ok().map(|body| body.node(Role::Hips));
        let is_root = |dst: usize| hips.is_some_and(|hips| self.target.hierarchy().is_at_or_above(dst, hips));
        let is_weighted =
            self.target.hierarchy().at_or_above(|node| self.target.skin_stats()[node].weight > 0.0);
        let has_weights = is_weighted.contains(&true);
        let is_tip = |dst: usize| {
            let parent = self.target.hierarchy().parents[dst];
            parent
                .is_some_and(|parent| is_weighted[parent] && self.target.nodes()[parent].children.len() == 1)
        };
        let is_bone = |&(src, dst): &(usize, usize)| {
            self.parents_match(src, dst)
                && (is_weighted[dst] || !has_weights || is_tip(dst))
                && !is_root(dst)
                && slides[src] <= 0.3 * self.source.nodes()[src].rest.translation.length()
        };
        self.nodes.iter().map(|(&src, &dst)| (src, dst)).filter(is_bone).collect()
    }

    pub fn agreement(&self) -> Agreement {
        let Self { target, source, .. } = *self;
        let has_paired_ancestor = |src: usize| {
            source.hierarchy().self_and_ancestors(src).skip(1).any(|node| self.nodes.contains_key(&node))
        };
        let is_reparented = |(&src, &dst): (&usize, &usize)| {
            target.is_joint(dst)
                && target.skin_stats()[dst].weight > 0.0
                && !self.parents_match(src, dst)
                && has_paired_ancestor(src)
        };
        if self.nodes.is_empty() || self.nodes.iter().any(is_reparented) {
            return Agreement::Names;
        }
        let bones = self.bones();
        let slides = variations(source, &[Property::Translation]);
        let longest = bones.iter().map(|&(_, dst)| offset(target, dst).length()).fold(0.0, f32::max);
        let mut skewed = 0;
        let mut has_lengths = true;
        for &(src, dst) in &bones {
            let [dst_offset, src_offset] = [offset(target, dst), offset(source, src)];
            let slide = slides[src] / source.length_in_parent(src, 1.0);
            has_lengths &= (dst_offset.length() - src_offset.length()).abs() <= 0.004 * longest + slide;
            if dst_offset.length() > 0.05 * longest && src_offset != Vec3::ZERO {
                let role = target.body().ok().and_then(|body| body.role_of(dst));
                let is_limb = role.is_some_and(|role| Role::limbs().any(|limb| limb[1..].contains(&role)));
                let skew = dst_offset.angle_between(src_offset).to_degrees();
                if skew > if is_limb { LIMB_SKEW } else { MAX_SKEW } {
                    return Agreement::Names;
                }
                skewed += usize::from(skew > SKEW);
            }
        }
        let are_rolled_alike = match (target.body(), source.body()) {
            (Ok(dst), Ok(src)) => self.bodies_agree(dst, src, has_lengths),
            _ => !self.differ_in_roll_alone(&bones),
        };
        if 10 * skewed > bones.len() || !are_rolled_alike {
            Agreement::Names
        } else if has_lengths {
            Agreement::Lengths
        } else {
            Agreement::Axes
        }
    }

    /// Whether the two rest in one stance, and yet some bone's axes are turned about it.
    fn differ_in_roll_alone(&self, bones: &[(usize, usize)]) -> bool {
        let of_bone = |model: &Model, node: usize| {
            let rotation = Transform::nearest_to(model.parent_at_rest(node)).rotation;
            (bone_at_rest(model, node).normalize_or_zero(), rotation)
        };
        let both = || bones.iter().map(|&(src, dst)| [of_bone(self.source, src), of_bone(self.target, dst)]);
        both().all(|[src, dst]| src.0.distance(dst.0) < LIMB_SKEW.to_radians())
            && both().any(|[src, dst]| src.1.angle_between(dst.1).to_degrees() > ROLL)
    }

    /// For each of the source's nodes, whether it is animated and yet has no match, so that its motion is lost.
    fn loses_motion(&self) -> Vec<bool> {
        let variations = variations(self.source, &[Property::Translation, Property::Rotation]);
        (0..variations.len()).map(|node| variations[node] > 1e-4 && !self.nodes.contains_key(&node)).collect()
    }

    pub fn maps_root_motion(&self, src: &Humanoid) -> bool {
        let is_lost = self.loses_motion();
        !self.source.hierarchy().self_and_ancestors(src.node(Role::Hips)).any(|node| is_lost[node])
    }

    /// Whether the trunks and limbs of two humanoids are fully matched, with the same bone roll.
    fn bodies_agree(&self, dst: &Humanoid, src: &Humanoid, has_lengths: bool) -> bool {
        let is_lost = self.loses_motion();
        let is_followed = |role: Role| {
            let path = self.source.hierarchy().path(src.node(Role::Hips), src.node(role));
            self.nodes.get(&src.node(role)) == Some(&dst.node(role))
                && !path.iter().any(|&node| is_lost[node])
        };
        // A roll can be told from a pose only in a stance that a mesh was made in.
        let shows_roll = self.source.has_mesh() || (!has_lengths && src.posture.is_neutral());
        let is_rolled_alike = |role: Role| {
            let [dst, src] = [dst, src].map(|body| {
                Transform::nearest_to(body.model_from_reference[body.node(role)]).rotation.inverse()
                    * body.frames[&role]
            });
            !shows_roll || dst.angle_between(src).to_degrees() <= ROLL
        };
        let mut limbs = Role::limbs().flatten();
        [Role::Hips, Role::Head].into_iter().all(is_followed)
            && limbs.all(|role| is_followed(role) && is_rolled_alike(role))
    }

    /// The names of the joints with no match: the source's animated ones, and the target's weighted ones.
    pub fn unmatched(&self) -> [Vec<&'a str>; 2] {
        let matched: BTreeSet<usize> = self.nodes.values().copied().collect();
        let ignored = moving_nodes(self.source).into_iter().filter(|node| !self.nodes.contains_key(node));
        let swings = swinging_nodes(self.target);
        let still = weighted_joints(self.target)
            .into_iter()
            .filter(|joint| !matched.contains(joint) && !swings[*joint]);
        [
            ignored.map(|node| self.source.nodes()[node].name.as_str()).collect(),
            still.map(|node| self.target.nodes()[node].name.as_str()).collect(),
        ]
    }

    /// Says what is missing, unless at least half of one skeleton's joints are matched.
    pub fn shortfall(&self) -> Option<String> {
        let [ignored, still] = self.unmatched();
        let moving = moving_nodes(self.source).len();
        let matched = moving - ignored.len();
        let weighted = weighted_joints(self.target).len();
        let is_enough =
            matched > 0 && (2 * matched >= moving || (weighted > 0 && 2 * still.len() <= weighted));
        (!is_enough).then(|| match ignored[..] {
            [] => "it moves no joint".to_owned(),
            _ => format!(
                "{matched} of the {moving} joints that it moves have the name of one of the model's, which lacks {}",
                some_of(&ignored)
            ),
        })
    }
}
