//! Mesh simplification: a chain of levels of detail (LODs) that follow skinning and morphs, and keep their coverage.

mod chain;
mod inflation;
mod lod_models;
mod seam_repair;

pub(super) use chain::{Target, generate_lods, optimize_vertex_cache};
pub(crate) use lod_models::{lod_models, with_lods};
