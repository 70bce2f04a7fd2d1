//! Every integration test, in one binary so that it links once. Those that draw fail without an adapter.

mod cache;
mod commands;
mod crowds;
mod deformation;
mod figure;
mod golden;
mod instances;
mod light;
mod loading;
mod materials;
mod shapes;
mod support;
mod window;
