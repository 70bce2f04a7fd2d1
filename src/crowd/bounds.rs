//! Conservative bounding spheres for skinned, morphed characters. One sphere holds a shape in every pose of every clip
//! and in any cross-fade, so culling needs no posing.
//!
//! The hierarchy is walked with a sphere around each node's origin. While no clip rotates a node or its ancestors, the
//! offset to a child moves that sphere; after that, the offset could point anywhere, and widens it. Root motion is kept
//! apart, and widens the sphere only for characters who play that clip.

use super::instance::ModelInstance;
use crate::animation::{Pose, ResolvedShape, rest_vertices};
use crate::asset::mesh::BoundingBox;
use crate::asset::rig::{Bone, Property, Transform, largest_stretch};
use crate::base::sorted::find_by_index;
use crate::{Model, Playback};
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

/// A translation of more than this fraction of the model's radius counts as root motion.
const MIN_ROOT_MOTION: f32 = 0.5;
/// Foot locking moves the hips and the feet by less than this fraction of the radius.
const FOOT_LOCKING_MARGIN: f32 = 0.3;
/// With stretch or dual quaternions, a vertex can bulge beyond the positions that its bones alone would give it.
const BULGE_MARGIN: f32 = 0.1;

/// One shape's bounds, from which `for_playback` makes its sphere in any playback.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeBounds {
    /// The sphere that holds it in clips without root motion.
    pub in_place: BoundingSphere,
    /// The largest factor by which the shape scales root motion.
    root_motion_scale: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BoundingSphere {
    pub center: Vec3,
    pub radius: f32,
    /// The largest factor by which any part of the model is enlarged, which also scales a LOD's error.
    pub max_scale: f32,
}

impl BoundingSphere {
    /// Takes it from model space to world space, as `ModelInstance::placement` would. `stretch` is the largest factor by
    /// which `world_from_model` lengthens a vector. `cull/select.wgsl` has the twin.
    #[inline]
    pub fn placed(&self, instance: &ModelInstance, world_from_model: &Affine3A, stretch: f32) -> Self {
        // Mapping an array of the three would take them through the stack, and stall the loops that call this.
        let side = Vec3A::from(instance.tangent);
        let up = Vec3A::from(instance.normal);
        let position = Vec3A::from(instance.position);
        let rotated =
            instance.scale * (self.center.x * side + self.center.y * up + self.center.z * side.cross(up));
        let center = if instance.intensity.is_sign_negative() {
            world_from_model.transform_point3a(rotated + position)
        } else {
            world_from_model.transform_point3a(rotated) + position
        };
        // The axes need be neither of unit length nor at right angles.
        let [side, up, shear] = [side.length_squared(), up.length_squared(), side.dot(up).abs()];
        let stretch = stretch * instance.scale * (side.max(up) + shear).max(side * up).sqrt();
        Self { center: center.into(), radius: self.radius * stretch, max_scale: self.max_scale * stretch }
    }

    /// Returns a sphere around this one moved by `offset`, give or take `slack`. Both are measured in `space`.
    fn step(self, space: NodeSpace, offset: Vec3, slack: f32) -> Self {
        let (shift, spread) = space.axes.map_or((Vec3::ZERO, offset.length()), |axes| (axes * offset, 0.0));
        Self {
            center: self.center + self.max_scale * shift,
            radius: self.radius + self.max_scale * space.stretch * (spread + slack),
            ..self
        }
    }
}

/// What the clips can do to a node's space.
#[derive(Clone, Copy, Debug)]
struct NodeSpace {
    /// Its axes in model space, if no clip changes them.
    axes: Option<Mat3A>,
    /// The largest factor by which it can lengthen a vector.
    stretch: f32,
}

#[derive(Clone, Debug)]
struct NodeBounds {
    node: usize,
    parent: Option<usize>,
    parent_space: NodeSpace,
    space: NodeSpace,
    rest_translation: Vec3,
    translations: BoundingBox,
    has_root_motion: bool,
    /// The centre and radius of the vertices that it influences, in its own space.
    vertex_sphere: Option<(Vec3, f32)>,
}

/// What a model's clips and morph targets can do to its bounds, measured once for all of its shapes.
#[derive(Clone, Debug)]
pub(crate) struct AnimatedBounds {
    /// Parents come before their children.
    nodes: Vec<NodeBounds>,
    /// For each morph channel, its node and the farthest that a weight of 1 moves a vertex.
    morph_lengths: Vec<(usize, f32)>,
    /// The farthest that default morph weights and clips move a vertex.
    unshaped_displacement: f32,
    /// The farthest that a vertex moves when each channel has any weight up to 1.
    max_displacement: f32,
    /// For each clip, the farthest that its root motion goes.
    root_motions: Vec<f32>,
    /// Half the diagonal of the unshaped rest mesh: its size, without the room that clips need.
    pub rest_radius: f32,
    has_dual_quat_weights: bool,
}

impl AnimatedBounds {
    pub fn new(model: &Model) -> Self {
        let rest_radius = BoundingBox::of(rest_vertices(model)).size().length() / 2.0;
        let motions = motion_ranges(model, rest_radius);
        let root = NodeSpace { axes: Some(Mat3A::IDENTITY), stretch: 1.0 };
        let mut spaces = vec![root; model.nodes().len()];
        let boxes = bone_boxes(model);
        let mut nodes = Vec::new();
        for &node in &model.hierarchy().parents_first {
            let parent = model.hierarchy().parents[node];
            let motion = &motions[node];
            let rest = model.nodes()[node].rest;
            let parent_space = parent.map_or(root, |parent| spaces[parent]);
            let axes = if motion.axes_change {
                None
            } else {
                parent_space.axes.map(|axes| axes * rest.affine().matrix3)
            };
            let space = NodeSpace {
                axes,
                stretch: axes.map_or(parent_space.stretch * motion.largest_scale, largest_stretch),
            };
            spaces[node] = space;
            nodes.push(NodeBounds {
                node,
                parent,
                parent_space,
                space,
                rest_translation: rest.translation,
                translations: motion.translations,
                has_root_motion: !motion.root_motions.is_empty(),
                vertex_sphere: boxes[node].map(|aabb| (aabb.center(), aabb.size().length() / 2.0)),
            });
        }
        let (morph_lengths, max_displacement) = longest_deltas(model, &spaces);
        let mut weights: Vec<f32> = model.default_weights().into_iter().map(f32::abs).collect();
        for track in model.clips().iter().flat_map(|clip| clip.weight_tracks()) {
            for (column, channel) in model.channels(track.node).enumerate() {
                let (low, high) = track.range(column);
                weights[channel] = weights[channel].max(-low).max(high);
            }
        }
        let mut root_motions = vec![0.0; model.clips().len()];
        for entry in &nodes {
            for &(clip, distance) in &motions[entry.node].root_motions {
                root_motions[clip] += entry.parent_space.stretch * distance;
            }
        }
        Self {
            root_motions,
            max_displacement,
            rest_radius,
            has_dual_quat_weights: model.has_dual_quat_weights(),
            unshaped_displacement: self::max_displacement(&morph_lengths, (0..).zip(weights)),
            nodes,
            morph_lengths,
        }
    }

    pub fn for_playback(&self, shape: ShapeBounds, playback: &Playback) -> BoundingSphere {
        let distance: f32 = playback.clips().map(|clip| self.root_motions[clip]).sum();
        BoundingSphere {
            radius: shape.in_place.radius + shape.root_motion_scale * distance,
            ..shape.in_place
        }
    }

    pub fn for_shape(&self, shape: &ResolvedShape) -> ShapeBounds {
        self.for_skeleton(shape, self.morph_displacement(shape))
    }

    /// Returns bounds around all of these skeletons under any morph weights. LODs are chosen by the scale of `base`.
    pub fn for_any_weights(&self, base: &ResolvedShape, others: &[ResolvedShape]) -> ShapeBounds {
        let displacement = self.unshaped_displacement + self.max_displacement;
        let mut all = self.for_skeleton(base, displacement);
        for own in others.iter().map(|shape| self.for_skeleton(shape, displacement)) {
            let reach = own.in_place.center.distance(all.in_place.center) + own.in_place.radius;
            all.in_place.radius = all.in_place.radius.max(reach);
            all.root_motion_scale = all.root_motion_scale.max(own.root_motion_scale);
        }
        all
    }

    fn for_skeleton(&self, shape: &ResolvedShape, morph_displacement: f32) -> ShapeBounds {
        let mut root_motion_scale = shape.foot_locking.as_ref().map_or(0.0, |plant| plant.stance.stride);
        let root = BoundingSphere { max_scale: 1.0, ..BoundingSphere::default() };
        let mut origins = vec![root; self.nodes.len()];
        let mut spheres = Vec::with_capacity(self.nodes.len());
        for entry in &self.nodes {
            let effect = shape.effect(entry.node);
            let offset = effect.translation(entry.rest_translation, entry.translations.center());
            let slack = (1.0 + effect.shift.gain).abs() * entry.translations.size().length() / 2.0;
            let origin =
                entry.parent.map_or(root, |parent| origins[parent]).step(entry.parent_space, offset, slack);
            if entry.has_root_motion {
                root_motion_scale = root_motion_scale.max((1.0 + effect.shift.gain).abs() * origin.max_scale);
            }
            origins[entry.node] = BoundingSphere { max_scale: origin.max_scale * effect.scale, ..origin };
            if let Some((center, radius)) = entry.vertex_sphere {
                let center = center - effect.shift.pivot;
                let stretched = radius + effect.stretch.abs() * (center.length() + radius);
                spheres.push(origins[entry.node].step(entry.space, center, stretched));
            }
        }
        let center = BoundingBox::of(
            spheres.iter().flat_map(|sphere| [sphere.center - sphere.radius, sphere.center + sphere.radius]),
        )
        .center();
        let max_scale = spheres.iter().map(|sphere| sphere.max_scale).fold(0.0, f32::max);
        let radius =
            spheres.iter().map(|sphere| sphere.center.distance(center) + sphere.radius).fold(0.0, f32::max);
        // The margin covers rounding, and rotations too small for `motion_ranges` to count.
        let margin = if shape.foot_locking.is_some() { 1.0 + FOOT_LOCKING_MARGIN } else { 1.01 };
        let margin = margin + self.bulge_margin(shape);
        let in_place =
            BoundingSphere { center, radius: margin * (radius + max_scale * morph_displacement), max_scale };
        ShapeBounds { in_place, root_motion_scale: margin * root_motion_scale }
    }

    /// Returns a model-space box around one pose, which is far tighter than the sphere around all poses.
    pub fn box_for_pose(&self, shape: &ResolvedShape, pose: &Pose, max_scale: f32) -> BoundingBox {
        let morphs = max_scale * self.morph_displacement(shape);
        let corners = self.nodes.iter().filter_map(|entry| {
            let (center, radius) = entry.vertex_sphere?;
            let transform = pose.model_from_bound[entry.node];
            let center = transform.transform_point3(center);
            let radius = 1.01 * (radius * largest_stretch(transform.matrix3) + morphs)
                + self.bulge_margin(shape) * max_scale * self.rest_radius;
            Some([center - radius, center + radius])
        });
        BoundingBox::of(corners.flatten())
    }

    fn bulge_margin(&self, shape: &ResolvedShape) -> f32 {
        if shape.stretches || shape.skinning.is_some() || self.has_dual_quat_weights {
            BULGE_MARGIN
        } else {
            0.0
        }
    }

    fn morph_displacement(&self, shape: &ResolvedShape) -> f32 {
        self.unshaped_displacement + max_displacement(&self.morph_lengths, shape.weights.iter().copied())
    }
}

/// Returns the farthest that these morph weights move a vertex. Only channels of the same node add up.
fn max_displacement(morph_lengths: &[(usize, f32)], weights: impl Iterator<Item = (u32, f32)>) -> f32 {
    let mut farthest = 0.0f32;
    let mut sum = 0.0;
    let mut current = usize::MAX;
    for (channel, weight) in weights {
        let (node, length) = morph_lengths[channel as usize];
        sum = weight.abs() * length + if std::mem::replace(&mut current, node) == node { sum } else { 0.0 };
        farthest = farthest.max(sum);
    }
    farthest
}

/// The range of one node's local transform over all clips.
struct MotionRange {
    translations: BoundingBox,
    /// The clips that translate it beyond that box, each with its greatest distance from the rest position.
    root_motions: Vec<(usize, f32)>,
    largest_scale: f32,
    /// Whether a clip or a constraint changes its rotation or its scale.
    axes_change: bool,
}

fn motion_ranges(model: &Model, radius: f32) -> Vec<MotionRange> {
    let rests: Vec<_> = model.nodes().iter().map(|node| node.rest).collect();
    let still = |rest: &Transform| MotionRange {
        translations: BoundingBox::of([rest.translation]),
        largest_scale: rest.scale.abs().max_element(),
        axes_change: false,
        root_motions: Vec::new(),
    };
    let mut motions: Vec<MotionRange> = rests.iter().map(still).collect();
    model.file().constraints.iter().for_each(|constraint| motions[constraint.node].axes_change = true);
    let clips = model.clips().iter().enumerate();
    let tracks = clips.flat_map(|(index, clip)| clip.tracks.iter().map(move |track| (index, track)));
    for (clip, track) in tracks.filter(|(_, track)| track.property != Property::Weights) {
        let motion = &mut motions[track.node];
        let rest = rests[track.node];
        let ranges: [_; 4] =
            std::array::from_fn(|i| if i < track.width() { track.range(i) } else { (0.0, 0.0) });
        let low = Vec4::from(ranges.map(|range| range.0));
        let high = Vec4::from(ranges.map(|range| range.1));
        let deviation = |rest: Vec4| (low - rest).abs().max((high - rest).abs());
        let differs_from = |rest: Vec4| deviation(rest).max_element() > 1e-5 * rest.length();
        let distance = deviation(rest.translation.extend(0.0)).truncate().length();
        match track.property {
            Property::Translation
                if distance > model.length_in_parent(track.node, MIN_ROOT_MOTION * radius) =>
            {
                motion.root_motions.push((clip, distance))
            }
            Property::Translation => {
                let BoundingBox { min, max } = motion.translations;
                motion.translations = BoundingBox::of([min, max, low.truncate(), high.truncate()]);
            }
            Property::Scale => {
                motion.largest_scale = motion.largest_scale.max(low.abs().max(high.abs()).max_element());
                motion.axes_change |= differs_from(rest.scale.extend(0.0));
            }
            _ => motion.axes_change |= differs_from(rest.rotation.into()),
        }
    }
    motions
}

/// Returns for each node the bounding box, in its own space, of the vertices that it influences.
fn bone_boxes(model: &Model) -> Vec<Option<BoundingBox>> {
    let mut boxes: Vec<Option<BoundingBox>> = vec![None; model.nodes().len()];
    for part in model.available_parts() {
        for mesh in &part.group.meshes {
            for (vertex, &position) in mesh.positions.iter().enumerate() {
                for influence in part.influences(mesh, vertex) {
                    let bone = part.bones[influence.joint as usize];
                    let point = bone.node_from_mesh.transform_point3(position);
                    let aabb = boxes[bone.node].get_or_insert(BoundingBox { min: point, max: point });
                    *aabb = BoundingBox { min: aabb.min.min(point), max: aabb.max.max(point) };
                }
            }
        }
    }
    boxes
}

/// Returns each channel's node and longest delta, and the farthest that any weights from 0 to 1 move one vertex.
fn longest_deltas(model: &Model, spaces: &[NodeSpace]) -> (Vec<(usize, f32)>, f32) {
    let mut farthest = 0.0f32;
    let mut morph_lengths: Vec<_> =
        (0..spaces.len()).flat_map(|node| model.channels(node).map(move |_| (node, 0.0f32))).collect();
    morph_lengths.extend(model.expressions().map(|_| (0, 0.0)));
    let blended = model.blended_channels();
    for part in model.available_parts() {
        let stretch = |bone: &Bone| spaces[bone.node].stretch * largest_stretch(bone.node_from_mesh.matrix3);
        let stretches: Vec<f32> = part.bones.iter().map(stretch).collect();
        for mesh in &part.group.meshes {
            let mut reaches = vec![[Vec3::ZERO; 2]; mesh.positions.len()];
            let stretch_at = |vertex| {
                part.influences(mesh, vertex).map(|one| one.weight * stretches[one.joint as usize]).sum()
            };
            let of_vertices: Vec<f32> = (0..mesh.positions.len()).map(stretch_at).collect();
            for (deltas, channel) in mesh.blend_shapes.iter().zip(model.channels(part.node)) {
                let is_free = f32::from(find_by_index(&blended, channel, |entry| entry.0).is_none());
                for delta in deltas {
                    let stretch = of_vertices[delta.index as usize];
                    morph_lengths[channel].1 =
                        morph_lengths[channel].1.max(stretch * delta.position.length());
                    let [low, high] = &mut reaches[delta.index as usize];
                    *low += is_free * stretch * delta.position.min(Vec3::ZERO);
                    *high += is_free * stretch * delta.position.max(Vec3::ZERO);
                }
            }
            farthest = reaches.iter().map(|[low, high]| high.max(-low).length()).fold(farthest, f32::max);
        }
    }
    // A blend space's weights are not free. They are mixes of those at its grid's points, so one of those goes farthest.
    let at_point = |weights: &Vec<f32>| {
        max_displacement(&morph_lengths, blended.iter().map(|&(channel, target)| (channel, weights[target])))
    };
    let of_space =
        model.file().blend_space.iter().flat_map(|space| &space.weights).map(at_point).fold(0.0, f32::max);
    (morph_lengths, farthest + of_space)
}
