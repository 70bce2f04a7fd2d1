//! The unchecked contents of a model, which a loader or an edit hands over to be checked.

use super::blend_space::BlendSpace;
use super::expression::{Expression, ExpressionOverride};
use super::import_options::{ImportOptions, Wear};
use super::material::{Image, Material};
use super::slider_bindings::Driver;
use super::variety_rules::VarietyRules;
use crate::Warning;
use crate::asset::humanoid::{Corrections, Eyes, Roles};
use crate::asset::mesh::Mesh;
use crate::asset::rig::{Clip, Constraint, Node, Skin, SpringBones};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub nodes: Vec<Node>,
    /// The default scene's top nodes.
    pub roots: Vec<usize>,
    pub meshes: Vec<Arc<MeshGroup>>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
    /// The constraints, in the order of their evaluation.
    pub constraints: Vec<Constraint>,
    pub spring_bones: SpringBones,
    pub materials: Vec<Material>,
    /// `None` where an image could not be read. No material uses such a one.
    pub images: Vec<Option<Image>>,
    pub expressions: Vec<Expression>,
    pub overrides: Vec<ExpressionOverride>,
    pub capsule: Option<Capsule>,
    /// Slider names under a heading each.
    pub slider_groups: Vec<(String, Vec<String>)>,
    pub blend_space: Option<BlendSpace>,
    /// It has one if it is a MakeHuman garment.
    pub fit: Option<Arc<Fit>>,
    pub variety: VarietyRules,
    /// Each file that it has been given to wear, with the nodes that came from it.
    pub worn: Vec<(Wear, std::ops::Range<usize>)>,
    /// Each worn part's node, with that of one of the model's own parts which lies in the same place.
    pub clashes: Vec<[usize; 2]>,
    /// Each node that has copies of the body's targets, with the number of targets that come before those.
    pub transferred: Vec<(usize, usize)>,
    /// Whether colouring or baking may have left materials and images that nothing uses.
    pub has_leftovers: bool,
    pub warnings: Vec<Warning>,
    pub licenses: Vec<super::License>,
    /// Whether its file is a VRM, whose first licence is then its own.
    pub is_vrm: bool,
    /// Whether it faces -Z, as VRM 0.x does.
    pub faces_backward: bool,
    /// Whether its clips have a key for every frame, needed or not, as a BVH has.
    pub is_capture: bool,
    /// The file's own humanoid map, as a VRM has. Without one, it is guessed.
    pub roles: Roles,
    pub corrections: Corrections,
    /// Expressions that clips drive, each with the node whose translation along X is its weight, as in VRMA.
    pub expression_nodes: Vec<(String, usize)>,
    /// Whether its clips are made for any model, so that one which lacks their expressions deserves no warning.
    pub has_optional_expressions: bool,
    /// The node whose rotation is the direction of gaze, as in VRMA.
    pub gaze: Option<usize>,
    /// How its eyes follow a gaze, if its file says.
    pub eyes: Option<Eyes>,
    pub import_options: ImportOptions,
    /// For each of its animations, which clips came from that file.
    #[cfg(feature = "editor")]
    pub added_clips: Vec<AddedClips>,
    /// A glTF source's JSON, less its geometry and clips, for what writing copies unread.
    pub source: Option<Arc<serde_json::Value>>,
    /// What the file had that is not kept, and so cannot be written.
    pub unsupported: Vec<String>,
    /// The buffers, images and material libraries that were read beside it.
    pub side_files: Vec<PathBuf>,
}

/// The key in a mesh's extras of its place in the order of layers. A greater number is worn over a lesser.
pub(crate) const LAYER_EXTRA: &str = "layer";

/// How a garment lies on the one body that it was made for.
#[derive(Debug)]
pub(crate) struct Fit {
    pub layer: f32,
    /// Each vertex of that body's skin at rest, and whether the garment hides it.
    pub skin: Vec<(glam::Vec3, bool)>,
}

/// The clips from one file.
#[cfg(feature = "editor")]
#[derive(Clone, Debug)]
pub(crate) struct AddedClips {
    pub first: usize,
    /// The clips' names before any were numbered to make them unique.
    pub names: Vec<String>,
}

/// What a node draws: meshes that share their morph targets but may differ in attributes.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshGroup {
    pub name: String,
    pub target_names: Vec<String>,
    pub drivers: Vec<Driver>,
    pub meshes: Vec<Mesh>,
    pub extras: serde_json::Value,
}

/// An upright collision capsule, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capsule {
    /// Half its whole height, caps included.
    pub half_height: f32,
    /// Its radius.
    pub radius: f32,
}
