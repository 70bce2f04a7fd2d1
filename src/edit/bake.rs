//! Flattening a shape into the model.

use super::bind::{Resize, rebound};
use crate::mesh::{Attribute, Delta, Mesh, bits};
use crate::model::{Adaptations, Carry, Contents, Driver, MeshGroup, Outfit, Setting};
use crate::names::folded;
use crate::rig::{Clip, Frames, Property};
use crate::shape::{LocalPose, ResolvedShape, Resolver, capsule, driven_weight};
use crate::{CharacterShape, Model, Playback, Result, Warning};
use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub(crate) struct Baking<'a> {
    pub outfit: &'a Outfit,
    pub keep: &'a [&'a str],
    /// Whether meshes that stay folded away are left out.
    pub is_lean: bool,
}

/// The model must have been adapted to the shape already. Colours are not its business.
pub(crate) fn bake(
    whole: &Model,
    shape: &CharacterShape,
    Baking { outfit, keep, is_lean }: Baking,
) -> Result<Model> {
    let model = &whole.wearing(outfit)?;
    let mut contents = Contents {
        capsule: Some(capsule(whole, shape)?),
        meshes: Vec::new(),
        worn: Vec::new(),
        ..model.to_contents()
    };
    let kept = kept_channels(whole, keep, &mut contents.warnings);
    let shape = &Resolver::new(whole).resolve(shape)?;
    let resizes: Vec<Vec<Resize>>;
    (contents.skins, resizes) = model.skins().iter().map(|skin| rebound(model, skin, shape)).unzip();

    let weights = shape.all_weights(model);
    let mut baked = FxHashMap::default();
    for (index, node) in contents.nodes.iter_mut().enumerate() {
        let effect = shape.effect(index);
        node.rest = effect.applied(&node.rest, &node.rest);
        node.mesh = node.shown_mesh();
        let Some(source) = node.mesh else { continue };
        let weights = &weights[model.channels(index)];
        let kept = &kept[model.channels(index)];
        node.copies
            .iter_mut()
            .for_each(|copy| *copy = Affine3A::from_translation(-effect.shift.pivot) * *copy);
        let rigid = if node.copies.is_empty() { -effect.shift.pivot } else { Vec3::ZERO };
        let flattening =
            Flattening { weights, kept, joints: node.skin.map(|skin| &resizes[skin][..]), rigid, is_lean };
        // Nodes go on sharing a mesh unless the shape parts them.
        let key = (
            source,
            node.skin,
            bits(rigid),
            weights.iter().map(|weight| weight.to_bits()).collect::<Vec<_>>(),
        );
        node.mesh = Some(*baked.entry(key).or_insert_with(|| {
            contents.meshes.push(Arc::new(flattening.group(model, &model.groups()[source])));
            contents.meshes.len() - 1
        }));
        node.default_weights = only(kept, weights.iter().copied()).collect();
        if !model.groups()[source].meshes.is_empty()
            && node.mesh.is_some_and(|group| contents.meshes[group].meshes.is_empty())
        {
            node.mesh = None;
        }
    }
    let has_lost_mesh =
        |(before, now): (&crate::rig::Node, &crate::rig::Node)| before.mesh.is_some() && now.mesh.is_none();
    contents.has_leftovers |=
        whole.nodes().iter().zip(&contents.nodes).any(|pair| has_lost_mesh(pair) && !pair.0.is_hidden);
    bake_clips(model, shape, &kept, &mut contents);
    bake_expressions(model, &weights, &kept, &mut contents);
    #[cfg(feature = "cli")]
    if contents.clips.len() != model.clips().len() {
        contents.added_clips.clear();
    }
    contents.adaptations = Adaptations::default();
    Model::rebuilt(contents)
}

fn only<T>(kept: &[bool], items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    items.into_iter().zip(kept).filter_map(|(item, &kept)| kept.then_some(item))
}

fn kept_channels(model: &Model, keep: &[&str], warnings: &mut Vec<Warning>) -> Vec<bool> {
    let mut kept = vec![false; model.default_weights().len()];
    let sliders = model.sliders();
    let targets =
        model.mesh_nodes().flat_map(|(node, mesh)| mesh.target_names.iter().zip(model.channels(node)));
    let named: Vec<_> = targets
        .chain(
            sliders.iter().flat_map(|slider| slider.channels.iter().map(|&channel| (&slider.name, channel))),
        )
        .collect();
    for &glob in keep {
        let matches = crate::names::glob(glob);
        let mut channels: Vec<usize> =
            named.iter().filter(|(name, _)| matches(name)).map(|&(_, channel)| channel).collect();
        if channels.is_empty() {
            let is_in_group =
                |slider: &&crate::Slider| slider.group.as_deref().map(folded) == Some(folded(glob));
            channels.extend(sliders.iter().filter(is_in_group).flat_map(|slider| &slider.channels));
        }
        channels.iter().for_each(|&channel| kept[channel] = true);
        if channels.is_empty() && glob != "*" {
            let groups = model.slider_groups().iter().map(|(heading, _)| heading.as_str());
            let nearest =
                crate::names::nearest(glob, sliders.iter().map(|slider| slider.name.as_str()).chain(groups));
            warnings
                .push(Warning::UnknownSlider { name: glob.to_owned(), nearest: nearest.map(str::to_owned) });
        }
    }
    kept
}

/// No glTF engine could go on driving these, so one that is set is flattened even if it is to be kept.
fn bake_expressions(model: &Model, weights: &[f32], kept: &[bool], contents: &mut Contents) {
    let mut sums: FxHashMap<(usize, usize), Vec4> = FxHashMap::default();
    contents.expressions.clear();
    for (channel, expression) in model.expressions() {
        if weights[channel] > 0.0 {
            for change in &expression.changes {
                *sums.entry((change.material, change.setting as usize)).or_default() +=
                    weights[channel] * change.by;
            }
        } else if kept[channel] {
            contents.expressions.push(expression.clone());
        }
    }
    for ((material, setting), by) in sums {
        contents.materials[material].change(Setting::ALL[setting], by);
    }
}

fn bake_clips(model: &Model, shape: &ResolvedShape, kept: &[bool], contents: &mut Contents) {
    for track in contents.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        let effect = shape.effect(track.node);
        let at_rest = model.nodes()[track.node].rest.translation;
        let channels = model.channels(track.node);
        match track.property {
            Property::Rotation => {}
            Property::Scale => track.values.iter_mut().for_each(|value| *value *= effect.scale),
            Property::Translation => track.rewrite(|row, is_value| {
                let row = Vec3::from_slice(row);
                if is_value { effect.translation(at_rest, row) } else { row * (1.0 + effect.shift.gain) }
                    .to_array()
                    .into()
            }),
            // In other engines a track replaces the default weight, so the slider goes into its keys.
            Property::Weights => track.rewrite(|row, is_value| {
                let slider =
                    |channel: usize| if is_value { shape.weight(channel as u32).unwrap_or(0.0) } else { 0.0 };
                let sums = row
                    .iter()
                    .zip(channels.clone())
                    .map(|(&driven, channel)| driven_weight(slider(channel), driven));
                only(&kept[channels.clone()], sums).collect()
            }),
        }
    }
    for (index, clip) in contents.clips.iter_mut().enumerate() {
        bake_plant(model, shape, index, clip);
        clip.tracks.retain(|track| {
            track.property != Property::Weights
                || (!track.values.is_empty() && contents.nodes[track.node].mesh.is_some())
        });
    }
    contents.clips.retain(|clip| !clip.tracks.is_empty());
}

/// Replaces the tracks of the hips and the limbs with what planting makes of them.
fn bake_plant(model: &Model, shape: &ResolvedShape, index: usize, clip: &mut Clip) {
    const RADIANS: f32 = 0.001;
    let Some(plant) = &shape.plant else { return };
    let legs = &plant.legs;
    let mut joints = legs.both.each_ref().map(|leg| leg.joints).concat();
    if plant.stance.splay > 0.0 {
        joints.extend(plant.arms.iter().map(|arm| arm.node));
    }
    let frames = Frames::of(clip);
    let sample = |time: f32| {
        let locals = LocalPose::shaped(model, shape, &Playback::clip(index).once(), time).locals;
        (locals[legs.hips].translation, joints.iter().map(|&joint| locals[joint].rotation).collect())
    };
    let (hips, rotations): (Vec<_>, Vec<Vec<_>>) = frames.times().map(sample).unzip();
    let mut planted = vec![frames.translation_track(
        legs.hips,
        hips,
        model.in_parent(legs.hips, RADIANS * legs.length / 2.0),
    )];
    for (column, &joint) in joints.iter().enumerate() {
        planted.push(frames.rotation_track(
            joint,
            rotations.iter().map(|frame| frame[column]).collect(),
            RADIANS,
        ));
    }
    clip.tracks.retain(|old| planted.iter().all(|new| (new.node, new.property) != (old.node, old.property)));
    clip.tracks.extend(planted);
}

/// What happens to one node's meshes.
struct Flattening<'a> {
    weights: &'a [f32],
    kept: &'a [bool],
    joints: Option<&'a [Resize]>,
    /// The offset of vertices that no joint carries.
    rigid: Vec3,
    is_lean: bool,
}

impl Flattening<'_> {
    fn group(&self, model: &Model, source: &MeshGroup) -> MeshGroup {
        let renumbered = |driver: &Driver| Driver {
            target: only(&self.kept[..driver.target], 0..).count(),
            ..driver.clone()
        };
        MeshGroup {
            name: source.name.clone(),
            extras: source.extras.clone(),
            target_names: only(self.kept, &source.target_names).cloned().collect(),
            drivers: source
                .drivers
                .iter()
                .filter(|driver| self.kept[driver.target])
                .map(renumbered)
                .collect(),
            meshes: source
                .submeshes(model.materials(), Carry::Everything)
                .into_iter()
                .filter_map(|mesh| self.unless_folded(mesh, &source.target_names))
                .map(|mesh| self.mesh(mesh))
                .collect(),
        }
    }

    fn unless_folded(&self, mut mesh: Mesh, names: &[String]) -> Option<Mesh> {
        let unfolding: Vec<usize> = (0..names.len())
            .filter(|&target| mesh.names.unfolding_targets.contains(&names[target]))
            .collect();
        if unfolding.iter().any(|&target| !self.kept[target] && self.weights[target] > 0.0) {
            Arc::make_mut(&mut mesh.names).unfolding_targets.clear();
        }
        let is_folded =
            !mesh.names.unfolding_targets.is_empty() && !unfolding.iter().any(|&target| self.kept[target]);
        (!(is_folded && self.is_lean)).then_some(mesh)
    }

    fn mesh(&self, mut mesh: Mesh) -> Mesh {
        let baked_in =
            self.weights.iter().zip(self.kept).map(|(&weight, &kept)| if kept { 0.0 } else { weight });
        let sums = mesh.summed_deltas(&baked_in.collect::<Vec<_>>());
        let shapes = std::mem::take(&mut mesh.blend_shapes);
        // What each vertex's position, normal and tangent are multiplied by, and so its kept deltas too.
        let mut factors = vec![[1.0; 3]; sums.len()];
        for (vertex, (sum, factors)) in sums.iter().zip(&mut factors).enumerate() {
            let resize = self.resize(&mesh, vertex);
            mesh.positions[vertex] = resize.scale * (mesh.positions[vertex] + sum.position) + resize.offset;
            factors[0] = resize.scale;
            if let Some(Attribute::ByVertex(normals)) = &mut mesh.normals {
                (normals[vertex], factors[1]) = renormalized(normals[vertex], sum.normal);
            }
            if let Some(Attribute::ByVertex(tangents)) = &mut mesh.tangents {
                let (tangent, factor) = renormalized(tangents[vertex].truncate(), sum.tangent);
                tangents[vertex] = tangent.extend(tangents[vertex].w);
                factors[2] = factor;
            }
        }
        let rebased = |delta: &Delta| {
            let [position, normal, tangent] = factors[delta.index as usize];
            Delta {
                position: position * delta.position,
                normal: normal * delta.normal,
                tangent: tangent * delta.tangent,
                ..*delta
            }
        };
        mesh.blend_shapes = only(self.kept, shapes.iter()).map(|deltas| deltas.iter().map(rebased)).collect();
        mesh
    }

    fn resize(&self, mesh: &Mesh, vertex: usize) -> Resize {
        let Some((joints, influences)) = self.joints.zip(mesh.influences.as_ref()) else {
            return Resize { scale: 1.0, offset: self.rigid };
        };
        // Summed as changes, so that a vertex that no proportion reaches keeps its exact bits.
        influences.get(vertex).iter().fold(Resize::NONE, |sum, one| {
            let Resize { scale, offset } = joints[one.joint as usize];
            Resize { scale: sum.scale + one.weight * (scale - 1.0), offset: sum.offset + one.weight * offset }
        })
    }
}

/// The moved direction at unit length, and the factor that made it so.
fn renormalized(direction: Vec3, change: Vec3) -> (Vec3, f32) {
    let factor = (direction + change).length_recip();
    if change != Vec3::ZERO && factor.is_finite() {
        ((direction + change) * factor, factor)
    } else {
        (direction, 1.0)
    }
}
