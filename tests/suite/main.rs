//! Every integration test, in one binary so that it links once. Those that draw fail without an adapter.

mod baking;
mod cache;
mod commands;
mod crowds;
mod deformation;
mod figure;
mod formats;
mod fuzzing;
mod golden;
mod instances;
mod light;
mod limits;
mod loading;
mod materials;
mod meshes;
mod options;
mod shapes;
mod support;
mod window;
