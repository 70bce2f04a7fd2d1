//! What makes one character of a model: its shape, appearance, measures and garments, and baking them in.

mod appearance;
mod atlas;
mod bake;
mod garment;
mod import;
mod keypoints;
mod measure;
mod methods;
mod morph;
mod shape;
mod single_mesh;
mod single_skin;
mod skeleton;
mod surface;
mod t_pose;

pub use import::Loader;
pub use measure::{Build, Measure};
pub use methods::BakeOptions;
pub use shape::{CharacterShape, JointProportion, ResolvedSliders, ShapeColor, ShapeSlider};

#[cfg(feature = "editor")]
pub(crate) use appearance::{Color, average_color, suggested_colors};
pub(crate) use appearance::{
    ColorPalette, LookResolver, NamedColor, PatternMatches, Recolor, RecoloredImages, ResolvedLook,
    SamplingRules, recolor_vertices,
};
pub(crate) use atlas::{atlased, check_side};
pub(crate) use bake::{MeshBaker, kept_channels};
pub(crate) use import::{FILES, adapted, require_all_clips};
pub(crate) use keypoints::{FACE_KEYPOINTS, KEYPOINTS, KeypointRig};
pub(crate) use measure::{
    Control, Gradient, HeightProbe, Residual, ShapeParameter, ShapeSolver, VertexSet, check_variety,
};
#[cfg(feature = "editor")]
pub(crate) use measure::{EdgePoint, MeasureFitter, MeasurePath, build_control};
pub(crate) use morph::is_trunk_slider;
pub(crate) use shape::{ShapeResolver, TargetModel, asks_for_transfer, check_shape_keys};
pub(crate) use single_skin::{PartBinding, SingleSkin};
pub(crate) use skeleton::{FLEX_CLIP_NAME, with_flex_clip, without_side};
#[cfg(feature = "install")]
pub(crate) use surface::TriangleTree;
