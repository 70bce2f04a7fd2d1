//! Body measurements: taking them, and fitting a shape to them. Sculpting shares the solver.

mod build;
mod coupled_girths;
mod cross_sections;
mod fitter;
mod height_probe;
mod kinds;
mod landmarks;
mod measuring;
mod slider_costs;
mod solution;
mod solver;
mod unit_check;

pub use build::Build;
pub(crate) use build::{build_control, missing_build};
pub(crate) use fitter::MeasureFitter;
pub(crate) use height_probe::HeightProbe;
pub use kinds::Measure;
pub(crate) use solver::{Control, Gradient, Residual, ShapeParameter, ShapeSolver, VertexSet};
pub(crate) use unit_check::check_variety;
#[cfg(feature = "editor")]
pub(crate) use {landmarks::EdgePoint, measuring::MeasurePath};
