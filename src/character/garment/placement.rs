//! The steps of fitting a garment: placing it, checking the fit, repairing its winding, transferring the body's skin
//! weights and morph targets, and hiding the faces under it.

use super::add_parts::add_parts;
use super::body::body_nodes;
use super::fit_check::{Misfit, Wearer};
use super::hidden_faces::hide_covered_faces;
use super::joint_map::JointMap;
use super::penetration::pushed_out;
use super::repose::{Reposing, SharedSkeleton};
use super::skin_binding::SkinBinding;
use super::winding::{inward_triangles, reverse_faces};
use super::wrap::Wrap;
use crate::asset::model::Part;
use crate::base::error::invalid;
use crate::character::morph::copy_targets;
use crate::character::surface::{BodySurface, RestSurface, parts_at};

use crate::{Error, Model, Result, Wear};
use glam::{Affine3A, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// One way to lay a garment on the body.
#[derive(Clone, Copy)]
enum Placement<'a> {
    /// Where its file and the shape's adjustment put it, ignoring its joints.
    AsModeled,
    /// In the same place, but with its own skin weights.
    InPlace(&'a JointMap<'a>),
    /// Moved from its own skeleton's pose to the body's.
    Reposed(&'a JointMap<'a>, &'a Reposing),
}

/// A garment and a body that it is being tried on.
struct Fitting<'a> {
    wearer: Wearer<'a>,
    garment: &'a Model,
    wear: &'a Wear,
    adjustment: Affine3A,
    /// The node of the bare body, which is its largest part.
    skin: usize,
}

/// The model with the garment's parts in place. Those that do not keep their own weights are not skinned yet.
struct Placed {
    model: Model,
    nodes: Vec<usize>,
    /// The garment's mean distance from the body.
    fit: Result<f32, Misfit>,
}

fn no_body() -> Error {
    invalid!("the model has no surface to wear it on; name a joint, to carry it as a prop")
}

pub(super) fn fit_garment(
    model: &Model,
    garment: &Model,
    wear: &Wear,
    adjustment: Affine3A,
) -> Result<Model> {
    let nodes = body_nodes(model);
    let body = BodySurface::new(model, nodes.iter().flat_map(|&node| parts_at(model, node)));
    let skin = *nodes.first().ok_or_else(no_body)?;
    let wearer = Wearer { model, body: &body, whole: BodySurface::new(model, model.parts()) };
    let fitting = Fitting { wearer, garment, wear, adjustment, skin };
    let Placed { model: placed, nodes, fit } = fitting.best_placed()?;
    fit.map_err(|misfit| {
        invalid!(
            "it does not fit, and seems made for another body: {misfit}. Give it a position, rotation and scale that put \
             it on this body at rest, or name a joint to carry it as a prop"
        )
    })?;
    let skinned = with_body_weights(model, &body, &with_winding_repaired(&body, placed, &nodes)?, &nodes)?;

    let mut contents = skinned.to_contents();
    for part in nodes.iter().flat_map(|&node| parts_at(&skinned, node)) {
        let own = RestSurface::new(&skinned, &part);
        let wrap = Wrap::new(&body, &own).ok_or_else(no_body)?;
        let map_deltas = |deltas: &[Vec3]| wrap.transfer(deltas);
        copy_targets(&skinned, &mut contents, &body, (&part, &own), |_| true, map_deltas)?;
        hide_covered_faces(&skinned, &mut contents, (&part, &own), |_| true, skin, body.size);
    }
    Model::rebuilt(contents)
}

impl Fitting<'_> {
    fn best_placed(&self) -> Result<Placed> {
        let Wearer { model, body, .. } = self.wearer;
        let Some(map) = JointMap::new(model, self.garment) else { return self.placed(Placement::AsModeled) };
        let Some(skeleton) = SharedSkeleton::new(model, self.garment, &map, body.size) else {
            return self.placed(Placement::AsModeled);
        };
        let Some(reposing) = skeleton.reposing(&map, self.adjustment) else {
            return self.placed(Placement::InPlace(&map));
        };
        let reposed = self.placed(Placement::Reposed(&map, &reposing))?;
        if reposing.is_same_skeleton {
            return Ok(reposed);
        }
        let reposed = reposed.pushed_out(body)?;
        // It may have been modelled on this body, and then rigged with another skeleton.
        let as_modeled = self.placed(Placement::AsModeled)?;
        Ok(match (&as_modeled.fit, &reposed.fit) {
            (Ok(modeled_gap), Ok(reposed_gap)) if modeled_gap <= reposed_gap => as_modeled,
            (Ok(_), Err(_)) => as_modeled,
            _ => reposed,
        })
    }

    fn placed(&self, placement: Placement) -> Result<Placed> {
        let Self { wearer: Wearer { model, .. }, garment, wear, adjustment, skin } = *self;
        let (map, reposing) = match placement {
            Placement::AsModeled => (None, None),
            Placement::InPlace(map) => (Some(map), None),
            Placement::Reposed(map, reposing) => (Some(map), Some(reposing)),
        };
        let is_carried = |part: &Part| map.is_some_and(|map| map.can_skin(part));
        let keep_weights: FxHashSet<usize> =
            garment.parts().filter(is_carried).map(|part| part.node).collect();
        // On its own skeleton a part stays bound in the pose that it was made in, so that it is bent only once.
        let own_pose = reposing.filter(|reposing| reposing.is_same_skeleton);
        let mut bind_pose = FxHashMap::default();
        if let Some((map, Reposing { transforms, root, .. })) = map.zip(own_pose) {
            let frame = |(&source, &target): (&usize, &usize)| {
                (target, *root * transforms[source].inverse() * model.at_rest()[target])
            };
            bind_pose.extend(map.pairs.iter().map(frame));
        }
        let parent = Some(skin).filter(|_| !model.has_joints());
        let moved = |part: usize, carrier: usize| match (own_pose, reposing) {
            (Some(reposing), _) if keep_weights.contains(&part) => reposing.root,
            (_, Some(reposing)) => reposing.transforms[carrier],
            _ => parent.map_or(adjustment, |parent| model.at_rest()[parent].inverse() * adjustment),
        };
        let (mut contents, parts) = add_parts(model, garment, wear, moved, parent)?;
        for part in parts.iter().filter(|part| keep_weights.contains(&part.source)) {
            let own = map.zip(part.influences.as_ref());
            if let Some(binding) = own.and_then(|(map, own)| SkinBinding::mapped(map, own, bind_pose.clone()))
            {
                binding.apply(model, &mut contents, part.node);
            }
        }

        let placed = Model::rebuilt(contents)?;
        let nodes: Vec<usize> = parts.iter().map(|part| part.node).collect();
        let surfaces: Vec<RestSurface> =
            nodes.iter().filter_map(|&node| rest_surface(&placed, node)).collect();
        let fit = self.wearer.fit(&surfaces, reposing.is_some() && own_pose.is_none());
        Ok(Placed { model: placed, nodes, fit })
    }
}

impl Placed {
    /// Pushes the cloth out of the body. The parts' meshes must be in model space at rest.
    fn pushed_out(self, body: &BodySurface) -> Result<Self> {
        let mut contents = self.model.to_contents();
        for &node in &self.nodes {
            if let Some((own, group)) = rest_surface(&self.model, node).zip(contents.nodes[node].mesh) {
                Arc::make_mut(&mut contents.meshes[group]).meshes[0].positions = pushed_out(body, &own);
            }
        }
        Ok(Self { model: Model::rebuilt(contents)?, ..self })
    }
}

fn with_winding_repaired(body: &BodySurface, placed: Model, nodes: &[usize]) -> Result<Model> {
    let mut contents = None;
    for &node in nodes {
        let Some((own, group)) = rest_surface(&placed, node).zip(placed.nodes()[node].mesh) else { continue };
        let is_inward = inward_triangles(body, &own);
        if is_inward.contains(&true) {
            let contents = contents.get_or_insert_with(|| placed.to_contents());
            reverse_faces(&mut Arc::make_mut(&mut contents.meshes[group]).meshes[0], &is_inward);
        }
    }
    contents.map_or(Ok(placed), Model::rebuilt)
}

/// Gives the parts that have no weights those of the body under them.
fn with_body_weights(model: &Model, body: &BodySurface, placed: &Model, nodes: &[usize]) -> Result<Model> {
    let mut of_body = body.influences();
    let top = model.joint_nodes().next().unwrap_or(0);
    for influence in &mut of_body.items {
        influence.joint = model.joint_over(influence.joint as usize).unwrap_or(top) as u32;
    }
    let mut contents = placed.to_contents();
    for &node in nodes.iter().filter(|&&node| model.has_joints() && placed.nodes()[node].skin.is_none()) {
        let Some(own) = rest_surface(placed, node) else { continue };
        let wrap = Wrap::new(body, &own).ok_or_else(no_body)?;
        SkinBinding::at_rest(wrap.influences(&of_body)).apply(model, &mut contents, node);
    }
    Model::rebuilt(contents)
}

fn rest_surface(model: &Model, node: usize) -> Option<RestSurface> {
    parts_at(model, node).next().map(|part| RestSurface::new(model, &part))
}
