//! [`Model`]: what every loader produces and all later code trusts, since it is checked when it is made.

mod bind_poses;
mod blend_space;
mod check;
mod contents;
mod crowd_clips;
mod expression;
mod expression_names;
pub(crate) mod face_shapes;
mod import_options;
mod license;
mod material;
mod material_slot;
mod outfit;
mod parts;
mod repair;
mod skin_stats;
mod slider_bindings;
mod sliders;
mod stretch_axes;
mod submeshes;
mod toon;
mod variety_rules;
mod vrm_presets;

use crate::asset::humanoid::{Humanoid, NotHumanoid, Role, SearchInput};
use crate::asset::rig::{Clip, Hierarchy, Node, Skin, largest_stretch};
use crate::base::generation::Generation;
use crate::base::names::{self, NameIndex};
use crate::base::sorted::sorted_unique;
use crate::{Error, Result, Warning};
pub(crate) use bind_poses::{BindLink, BindPoses};
#[cfg(feature = "install")]
pub(crate) use blend_space::BlendAxis;
pub(crate) use blend_space::BlendSpace;
use check::Checked;
#[cfg(feature = "editor")]
pub(crate) use contents::AddedClips;
pub use contents::Capsule;
pub(crate) use contents::{Contents, Fit, LAYER_EXTRA, MeshGroup};
pub(crate) use expression::{
    Expression, ExpressionOverride, MAX_MATERIAL_CHANGES, MaterialChange, MaterialProperty, OverrideMode,
};
pub(crate) use expression_names::{
    EXPRESSION_GROUP, expression_channels, idle_face_channels, named_as_expressions,
};
use glam::Affine3A;
pub use import_options::{Animation, Wear};
pub(crate) use import_options::{BoneMap, ImportOptions, MorphTransfer, join_portable};
pub(crate) use license::LICENSE_EXTRA;
pub use license::License;
pub use material::Material;
pub(crate) use material::{
    AlphaMode, DEFAULT_REFLECTANCE, Filter, Image, ImageFile, MAX_UV_MAPPINGS, Sampler, Texture, TextureSlot,
    UvMapping, Wrap,
};
pub(crate) use material_slot::{BareSkin, ColorStats, MaterialSlot};
pub(crate) use outfit::{MeshVisibility, Outfit};
pub(crate) use parts::Part;
pub(crate) use slider_bindings::{Driver, Ramp, SliderBinding, slider_bindings};
pub use sliders::Slider;
use std::path::Path;
use std::sync::Arc;
pub(crate) use stretch_axes::StretchAxis;
pub(crate) use submeshes::KeptAttributes;
pub(crate) use toon::{Outline, Toon};
pub use variety_rules::VarietyRules;
pub(crate) use variety_rules::{
    AGE_SLIDER, ColorPalettes, ConditionalRule, PersonType, RuleNameKind, SliderRanges,
};
pub(crate) use vrm_presets::VRM_PRESETS;

/// A character as its file describes it: meshes, materials, a skeleton and clips.
///
/// Open one with [`Model::open`]. A clone shares everything, and costs nothing.
#[derive(Clone, Debug)]
pub struct Model {
    checked: Arc<Checked>,
    /// Equal for models whose nodes, channels and clips are the same, whatever each one hides or adds for crowds.
    rig: Generation,
    lods: Arc<[Self]>,
}

impl Model {
    pub(crate) fn new(contents: Contents) -> Result<Self> {
        let model =
            Self { checked: Arc::new(Checked::new(contents)?), rig: Generation::fresh(), lods: Arc::new([]) };
        check::check_size(&model)?;
        Ok(model)
    }

    /// Checks changed contents, without repeating the warnings that they already have.
    pub(crate) fn rebuilt(contents: Contents) -> Result<Self> {
        let known = contents.warnings.len();
        let mut model = Self::new(contents)?;
        Arc::make_mut(&mut model.checked).contents.warnings.truncate(known);
        Ok(model)
    }

    /// The contents, for a change that needs no checking.
    fn contents_mut(&mut self) -> &mut Contents {
        let checked = Arc::make_mut(&mut self.checked);
        checked.for_crowds.take();
        &mut checked.contents
    }

    /// A copy of the contents, to change and give to `rebuilt`.
    pub(crate) fn to_contents(&self) -> Contents {
        self.checked.contents.clone()
    }

    /// What was repaired or ignored as it loaded.
    pub fn warnings(&self) -> &[Warning] {
        &self.checked.contents.warnings
    }

    /// Its author's terms if it is a VRM or was made from one, and those of the files that it wears.
    pub fn licenses(&self) -> &[License] {
        &self.checked.contents.licenses
    }

    /// The coarser levels of detail that [`bake_with`](Self::bake_with) made, from LOD 1 on. Each is a whole model, for
    /// a file of its own.
    pub fn lods(&self) -> &[Self] {
        &self.lods
    }

    pub(crate) fn with_lods(self, lods: Vec<Self>) -> Self {
        Self { lods: lods.into(), ..self }
    }

    /// Lets [`to_glb`](Self::to_glb) take in the images that it now names in this folder or below it.
    ///
    /// Without that, it takes only those that go with the file that names them, and fails with
    /// [`Error::OutsideImages`](crate::Error::OutsideImages) for any other. Worn files are named once a model is
    /// [adapted](Self::adapted_to) or baked.
    pub fn include_from(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        let real =
            crate::base::platform::canonical(folder).map_err(|error| Error::from(error).in_file(folder))?;
        let images = self.contents_mut().images.iter_mut().flatten();
        images
            .flat_map(|image| &mut image.files)
            .for_each(|file| file.is_outside &= !file.path.starts_with(&real));
        Arc::make_mut(&mut self.lods).iter_mut().try_for_each(|lod| lod.include_from(folder))
    }

    /// Its animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.checked.contents.clips
    }

    /// The index of the clip with this name, or failing that, with this number.
    pub fn find_clip(&self, name_or_index: &str) -> Result<usize> {
        let names: Vec<String> = self.clips().iter().map(|clip| clip.name.clone()).collect();
        crate::base::error::find("clip", name_or_index, &names)
    }

    /// The names of the nodes that its skins list, in the file's order.
    pub fn joints(&self) -> Vec<&str> {
        self.joint_nodes().map(|node| self.nodes()[node].name.as_str()).collect()
    }

    /// The node of the first joint with this name.
    pub(crate) fn find_joint(&self, name: &str) -> Result<usize> {
        let joints = NameIndex::new(self.joint_nodes().map(|node| (self.nodes()[node].name.as_str(), node)));
        joints.find(name).map(|(_, nodes)| nodes[0]).ok_or_else(|| self.unknown_joint(name))
    }

    pub(crate) fn unknown_joint(&self, name: &str) -> Error {
        Error::unknown_name("joint", name, &self.joints())
    }

    /// If it is a humanoid, the joint for each of VRM 1.0's bone names that it has, such as `leftUpperArm`.
    ///
    /// That is a VRM's own table, or else it is found from the skeleton's form and names.
    /// [`CharacterShape::humanoid`](crate::CharacterShape::humanoid) corrects it.
    pub fn humanoid(&self) -> Option<std::collections::BTreeMap<String, &str>> {
        let roles = self.body().ok()?.roles.iter();
        Some(roles.map(|(role, &node)| (role.to_string(), self.nodes()[node].name.as_str())).collect())
    }

    /// The humanoid map, which is found on first use, or the reason why there is none.
    pub(crate) fn body(&self) -> Result<&Humanoid, &NotHumanoid> {
        let find = || {
            let has_joints = self.has_joints();
            let has_skin = has_joints && self.has_mesh();
            // A file of motion alone may have a skin that lists only some of its skeleton, or none.
            let is_listed = self.hierarchy().at_or_above(|node| self.is_joint(node));
            let may =
                |node: usize| if has_skin { self.is_joint(node) } else { !has_joints || is_listed[node] };
            let rig = SearchInput {
                nodes: self.nodes(),
                hierarchy: self.hierarchy(),
                skins: self.skins(),
                clips: self.clips(),
                is_candidate: (0..self.nodes().len()).map(may).collect(),
                skin_stats: self.skin_stats(),
                faces_backward: self.file().faces_backward,
            };
            Humanoid::find(&rig, &self.file().roles, &self.file().corrections)
        };
        self.checked.humanoid.get_or_init(find).as_ref()
    }

    /// The lowest node that moves a whole humanoid: its hips, unless some limbs hang from elsewhere.
    pub(crate) fn body_root(&self, body: &Humanoid) -> usize {
        let hips = body.node(Role::Hips);
        self.hierarchy().common_ancestor_of(&[&[hips][..], &body.reparented].concat()).unwrap_or(hips)
    }

    pub(crate) fn bind_poses(&self) -> &BindPoses {
        self.checked.bind_poses.get_or_init(|| BindPoses::new(self))
    }

    /// Whether its file asks for dual-quaternion skinning anywhere.
    pub(crate) fn has_dual_quat_weights(&self) -> bool {
        self.groups().iter().flat_map(|group| &group.meshes).any(|mesh| mesh.dual_quat_weights.is_some())
    }

    /// Whether some clip is long enough to be more than a pose.
    pub(crate) fn has_motion(&self) -> bool {
        self.clips().iter().any(|clip| clip.duration > 0.25)
    }

    /// Converts a length from model units to those of a node's parent.
    pub(crate) fn length_in_parent(&self, node: usize, length: f32) -> f32 {
        length / largest_stretch(self.parent_at_rest(node).matrix3)
    }

    /// Its materials, in the file's order.
    pub fn materials(&self) -> &[Material] {
        &self.checked.contents.materials
    }

    /// Its materials, to change before it is put on a device.
    pub fn materials_mut(&mut self) -> &mut [Material] {
        &mut self.contents_mut().materials
    }

    /// Multiplies every material by an sRGB colour for good, as a [`ModelInstance`](crate::ModelInstance)'s does for one
    /// character.
    #[cfg(feature = "editor")]
    pub(crate) fn tint(&mut self, color: [u8; 3]) {
        if color == [255; 3] {
            return;
        }
        let linear = glam::Vec3::from(color.map(crate::base::srgb::linear_from_byte));
        self.materials_mut().iter_mut().for_each(|material| material.tint(linear));
        Arc::make_mut(&mut self.lods).iter_mut().for_each(|lod| lod.tint(color));
    }

    /// Leaves out the mesh nodes whose names match a pattern with `*` and `?`, and counts them.
    ///
    /// That is for good, where [`CharacterShape::hide`](crate::CharacterShape::hide) is for one character.
    /// A crowd made before this can still be drawn with the result. One made after it cannot be drawn with
    /// the parts that it never knew.
    pub fn hide(&mut self, glob: &str) -> usize {
        let matches = names::glob(glob);
        self.hide_where(|_, name| matches(name))
    }

    pub(crate) fn hide_where(&mut self, matches: impl Fn(usize, &str) -> bool) -> usize {
        let shown = self.mesh_nodes().count();
        let mut contents = self.to_contents();
        for (index, node) in contents.nodes.iter_mut().enumerate() {
            node.is_hidden |= matches(index, &node.name);
        }
        // Drawing less cannot fail a check that the whole has passed.
        if let Ok(model) = Self::rebuilt(contents) {
            self.checked = model.checked;
        }
        shown - self.mesh_nodes().count()
    }

    /// Whether the two are one and the same, and so whatever was worked out from either holds for both.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.checked, &other.checked)
    }

    /// Whether `other` has the same rig, and shows no part that this one hides.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let shows_all = || other.available_nodes().all(|(node, _)| !self.nodes()[node].is_hidden);
        self.is(other) || (self.rig == other.rig && shows_all())
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.checked.contents.nodes
    }

    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        &self.checked.hierarchy
    }

    /// `model_from_node` for every node in the rest pose.
    pub(crate) fn at_rest(&self) -> &[Affine3A] {
        &self.checked.at_rest
    }

    pub(crate) fn parent_at_rest(&self, node: usize) -> Affine3A {
        self.hierarchy().parent_matrix(self.at_rest(), node)
    }

    /// `model_from_node` for every node at a time in a clip, with no shape.
    pub(crate) fn posed_nodes(&self, clip: &Clip, time: f32) -> Vec<Affine3A> {
        self.hierarchy().compose(&clip.pose(self.nodes(), time))
    }

    pub(crate) fn groups(&self) -> &[Arc<MeshGroup>] {
        &self.checked.contents.meshes
    }

    pub(crate) fn skins(&self) -> &[Skin] {
        &self.checked.contents.skins
    }

    pub(crate) fn images(&self) -> &[Option<Image>] {
        &self.checked.contents.images
    }

    pub(crate) fn slider_groups(&self) -> &[(String, Vec<String>)] {
        &self.checked.contents.slider_groups
    }

    /// Its contents, including what its file said besides geometry, such as its facing and its side files.
    pub(crate) fn file(&self) -> &Contents {
        &self.checked.contents
    }

    pub(crate) fn is_joint(&self, node: usize) -> bool {
        self.checked.is_joint[node]
    }

    /// Whether some scale is non-uniform, so that normals cannot be transformed as positions are.
    pub(crate) fn is_scaled_unevenly(&self) -> bool {
        self.checked.is_scaled_unevenly
    }

    pub(crate) fn has_joints(&self) -> bool {
        self.checked.is_joint.contains(&true)
    }

    /// For each node, whether it is at or below a joint. In a model with no joints, all are.
    pub(crate) fn is_in_skeleton(&self) -> Vec<bool> {
        let has_joints = self.has_joints();
        self.hierarchy().at_or_below(|node| self.is_joint(node) || !has_joints)
    }

    pub(crate) fn joint_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes().len()).filter(|&node| self.is_joint(node))
    }

    /// The node itself if it is a joint, or else the nearest joint above it.
    pub(crate) fn joint_over(&self, node: usize) -> Option<usize> {
        self.hierarchy().self_and_ancestors(node).find(|&node| self.is_joint(node))
    }

    /// A node's morph channels. A channel is one morph target on one node.
    pub(crate) fn channels(&self, node: usize) -> std::ops::Range<usize> {
        self.checked.first_channels[node]..self.checked.first_channels[node + 1]
    }

    /// Each expression that changes materials, with its channel.
    pub(crate) fn expressions(&self) -> impl Iterator<Item = (usize, &Expression)> {
        (self.checked.first_channels[self.nodes().len()]..).zip(&self.checked.contents.expressions)
    }

    /// The default weight of each channel.
    pub(crate) fn default_weights(&self) -> Vec<f32> {
        let of_targets = self.nodes().iter().flat_map(|node| node.default_weights.iter().copied());
        of_targets.chain(self.expressions().map(|_| 0.0)).collect()
    }

    /// The channels that some clip animates, in rising order.
    pub(crate) fn live_channels(&self) -> Vec<usize> {
        sorted_unique(self.clips().iter().flat_map(|clip| self.channels_driven_by(clip)))
    }

    /// A weight track has a column for every target, but most columns stay at zero and change nothing.
    pub(crate) fn channels_driven_by(&self, clip: &Clip) -> impl Iterator<Item = usize> {
        clip.weight_tracks().flat_map(move |track| {
            let defaults = &self.nodes()[track.node].default_weights;
            let driven = move |&target: &usize| defaults[target] != 0.0 || track.range(target) != (0.0, 0.0);
            (0..defaults.len()).filter(driven).map(move |target| self.channels(track.node).start + target)
        })
    }
}
