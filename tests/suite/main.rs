//! Every integration test, in one binary so that it links once. Those that draw fail without an adapter.

mod architecture;
mod baking;
mod cache;
mod commands;
mod crowds;
mod deformation;
mod figure;
mod formats;
mod fuzzing;
mod games;
mod golden;
mod hosts;
mod instances;
mod light;
mod limits;
mod lineups;
mod loading;
mod materials;
mod meshes;
mod options;
mod released;
mod shapes;
mod studios;
mod support;
mod window;
