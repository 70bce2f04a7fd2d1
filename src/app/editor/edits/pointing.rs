//! Pointing at the body: which sliders, parts and colours belong to the place that was clicked.

use super::outfit::OutfitChoice;
use crate::Hit;
use crate::app::editor::state::{Editor, SliderKind, head_nodes};
use crate::asset::mesh::BoundingBox;
use crate::base::names::words;
use glam::Vec3;

/// Vertices within this fraction of the model's size count as at the clicked point.
const NEAR: f32 = 0.007;
/// A slider belongs there if it moves one of those by this fraction of its longest delta.
const MIN_STRENGTH: f32 = 0.3;
/// On the head, where many overlap, it must also be this particular to the place, as a fraction of the most particular.
const MIN_RELATIVE_SCORE: f32 = 0.55;
/// A part that is larger than this fraction of the model, or has more materials than this, is a whole body or face, of
/// which one place is meant.
const MAX_FEATURE_SIZE: f32 = 0.15;
const MAX_OWN_MATERIALS: usize = 3;
/// A close-up on a place shows this far around it, as a fraction of the model's size: on the head, and elsewhere.
const VIEW_RADII: [f32; 2] = [0.055, 0.17];

/// What the panel shows for a place on the body.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selection {
    pub title: String,
    /// The sliders' names, with the most particular to it first.
    pub sliders: Vec<String>,
    /// The parts that could be worn there.
    pub choice: Option<OutfitChoice>,
    pub materials: Vec<String>,
    pub joint: Option<String>,
}

/// What is drawn at and around a hit.
struct Surroundings {
    /// For each morph channel, its longest delta near the hit.
    deltas: Vec<f32>,
    /// The vertices of the part that was hit, in the world.
    part: Vec<Vec3>,
    /// The model's size in the world.
    size: f32,
}

impl Editor {
    /// Brings the camera to a hit on the edited person, and returns what belongs there.
    pub fn point_at(&mut self, hit: &Hit) -> Selection {
        let around = self.surroundings(hit);
        let (model, regions) = (self.model(), &self.models.edited().regions().all);
        let joint = hit.joint.and_then(|joint| model.joint_nodes().nth(joint));
        let is_on_head = joint.is_some_and(|joint| head_nodes(model)[joint]);
        let resolver = self.look_resolver();
        let choice = self.choices().into_iter().find(|choice| resolver.nodes_of(choice).contains(&hit.node));
        let is_own = |&index: &usize| {
            regions[index].part == Some(hit.node) && regions[index].kind != SliderKind::Expression
        };
        let mut sliders: Vec<usize> = (0..regions.len()).filter(is_own).collect();
        if BoundingBox::of(around.part.iter().copied()).size().max_element() > MAX_FEATURE_SIZE * around.size
        {
            sliders.clear();
        }
        let is_whole_part = choice.is_some();
        if !(is_on_head && choice.is_some()) {
            let near = self.sliders_near(&around, is_on_head);
            sliders =
                near.iter().copied().chain(sliders.into_iter().filter(|own| !near.contains(own))).collect();
        }
        let sliders: Vec<String> =
            sliders.into_iter().map(|index| self.sliders()[index].name.clone()).collect();

        let material = model.materials()[hit.material].name.clone();
        let mut materials = self.visible_materials_of(|node| node == hit.node);
        materials.retain(|other| *other != material);
        materials.truncate(if materials.len() < MAX_OWN_MATERIALS { MAX_OWN_MATERIALS } else { 0 });
        materials.insert(0, material);

        let role = joint.and_then(|joint| {
            model
                .hierarchy()
                .self_and_ancestors(joint)
                .find_map(|node| Some((node, model.body().ok()?.role_of(node)?)))
        });
        let named = role.map(|(_, role)| words(&role.to_string()).join(" "));
        let title = match choice {
            Some(_) => None,
            None => sliders.first().and_then(|name| feature_word(name)).filter(|_| is_on_head).or(named),
        };
        let joint = role
            .map(|(node, _)| node)
            .or(joint)
            .filter(|_| !is_on_head || choice.is_none() && sliders.is_empty());
        let joint = joint.map(|node| model.nodes()[node].name.clone());
        let radius = around.size * VIEW_RADII[usize::from(!is_on_head)];
        let mut points = Vec::from_iter(
            Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| hit.position + radius * way),
        );
        if is_whole_part {
            points.extend(around.part);
            points.extend(if is_on_head { self.head_points() } else { Vec::new() });
        }
        self.close_up_on(&points, None);
        Selection { title: title.unwrap_or_else(|| hit.part.clone()), sliders, choice, materials, joint }
    }

    /// The sliders that move the surroundings of a hit, with the most particular to it first.
    fn sliders_near(&self, around: &Surroundings, is_on_head: bool) -> Vec<usize> {
        let (sliders, regions) = (self.sliders(), &self.models.edited().regions().all);
        let strength = |index: usize| {
            let longest =
                sliders[index].channels.iter().map(|&channel| around.deltas[channel]).fold(0.0, f32::max);
            longest / regions[index].reach
        };
        let of_kind = |kind: SliderKind| {
            (0..regions.len()).filter(move |&index| regions[index].kind == kind && !sliders[index].is_covered)
        };
        // Many avatars have nothing but expressions.
        let kinds =
            if is_on_head { [SliderKind::Face, SliderKind::Expression] } else { [SliderKind::Body; 2] };
        let moving =
            kinds.map(|kind| Vec::from_iter(of_kind(kind).filter(|&index| strength(index) > MIN_STRENGTH)));
        let mut near = moving.into_iter().find(|all| !all.is_empty()).unwrap_or_default();
        let score = |index: usize| strength(index).powi(2) / regions[index].radius;
        near.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        let Some(&best) = near.first().filter(|_| is_on_head) else { return near };
        // A click on the tip of the nose means its bridge too.
        near.retain(|&index| score(index) >= MIN_RELATIVE_SCORE * score(best));
        let word = feature_word(&sliders[best].name);
        let is_of_feature = |&index: &usize| word.is_some() && feature_word(&sliders[index].name) == word;
        let more: Vec<usize> = of_kind(regions[best].kind)
            .filter(|index| is_of_feature(index) && !near.contains(index))
            .collect();
        near.extend(more);
        near.sort_by_key(|index| !is_of_feature(index));
        near
    }

    fn surroundings(&self, hit: &Hit) -> Surroundings {
        let (crowd, slot) = (&self.shot.crowds[self.models.edited], hit.character.slot);
        let (model, placement) = (crowd.model(), crowd.placement(slot));
        let (pose, outfit) = (crowd.pose(slot, self.transport.clock), crowd.character(slot).look.outfit);
        let size =
            self.models.edited().regions().size * crate::asset::rig::largest_stretch(placement.matrix3);
        let mut meshes = Vec::new();
        for part in model.parts_in(&outfit) {
            let palette = pose.palette(model, &part);
            for mesh in part
                .group
                .meshes
                .iter()
                .filter(|mesh| model.mesh_visibility(part.node, mesh).is_drawn(&outfit))
            {
                let mut positions = pose.positions(model, &part, &palette, mesh);
                positions.iter_mut().for_each(|point| *point = placement.transform_point3(*point));
                meshes.push((part.node, mesh, positions));
            }
        }
        let part =
            Vec::from_iter(meshes.iter().filter(|own| own.0 == hit.node).flat_map(|own| &own.2).copied());
        // A coarse mesh may have no vertex that near.
        let nearest = part.iter().map(|point| point.distance(hit.position)).fold(f32::MAX, f32::min);
        let radius = (NEAR * size).max(1.1 * nearest);
        let mut deltas = vec![0.0f32; model.default_weights().len()];
        for (node, mesh, positions) in &meshes {
            for (all, channel) in mesh.blend_shapes.iter().zip(model.channels(*node)) {
                let near = all
                    .iter()
                    .filter(|delta| positions[delta.index as usize].distance(hit.position) < radius);
                deltas[channel] = near.map(|delta| delta.position.length()).fold(deltas[channel], f32::max);
            }
        }
        Surroundings { deltas, part, size }
    }
}

/// The word in a slider's name for what it shapes, such as "nose".
fn feature_word(name: &str) -> Option<String> {
    const SIDES: [&str; 4] = ["left", "right", "upper", "lower"];
    words(name).into_iter().find(|word| word.chars().count() > 2 && !SIDES.contains(&word.as_str()))
}
