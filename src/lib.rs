//! Shapes rigged characters with morph sliders and joint proportions while they move, and draws crowds in
//! which everyone is different.
//!
//! A [`Model`] is a file's contents, and a [`CharacterShape`] is slider values, proportions, colours and parts by name.
//! Neither needs a GPU:
//!
//! ```
//! use shapewright::{CharacterShape, Model, Playback};
//!
//! let model = Model::figure()?; // or Model::open("hero.glb")?
//! let shape = CharacterShape::default().with_slider("weight", 0.8).with_proportion("head", 1.1, 0.0);
//! let walk = Playback::clip(model.find_clip("walk")?);
//! let vertices = model.posed_vertices(&shape, walk, 0.25)?;
//! assert!(vertices.len() > 8_000);
//!
//! // A plain skinned mesh for any engine, with its blink still live.
//! let (glb, _warnings) = model.bake(&shape, &["blink"])?.to_glb()?;
//! assert_eq!(Model::from_gltf(&glb)?.sliders().len(), 1);
//! # Ok::<(), shapewright::Error>(())
//! ```
//!
//! A [`Crowd`] holds characters, and a [`Renderer`] makes whole pictures of one:
//!
//! ```
//! use shapewright::{CharacterShape, Crowd, Gpu, Model, Renderer, RendererOptions, Scene, Variety, wgpu};
//!
//! let Gpu { device, queue, .. } = Gpu::new()?; // or your own
//! # let target = device.create_texture(&wgpu::TextureDescriptor {
//! #     label: None, size: wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
//! #     mip_level_count: 1, sample_count: 1, dimension: wgpu::TextureDimension::D2, view_formats: &[],
//! #     format: wgpu::TextureFormat::Bgra8UnormSrgb, usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
//! # }).create_view(&Default::default());
//! let model = Model::figure()?;
//! let crowd = Crowd::varied(&model, &CharacterShape::default(), 9, &Variety::default())?;
//! let mut renderer = Renderer::new(&device, &queue, &model, &RendererOptions::default())?;
//!
//! let mut scene = Scene::default();
//! scene.time = 1.5;
//! let mut encoder = device.create_command_encoder(&Default::default());
//! let stats = renderer.render(&mut encoder, &target, &crowd, &scene)?;
//! queue.submit([encoder.finish()]);
//! assert!(stats.visible > 0);
//! # Ok::<(), shapewright::Error>(())
//! ```
//!
//! A [`Studio`] does the same for crowds of several models. A [`ShotRenderer`] draws a [`Shot`], which is a scene file,
//! and gives its [`Labels`]; a [`Shuffle`] makes any number of unrelated shots of one scene.
//! A game with its own passes puts each model on the
//! device as a [`GpuModel`], gives each crowd a [`GpuCrowd`] and each camera a [`View`], and calls [`prepare()`].
//!
//! Space is glTF's: metres, Y up, right-handed, with the character facing +Z. The library never prints; it
//! returns [`Error`]s and [`Warning`]s. Turn default features off to build it without the window and the
//! command line.

#![warn(missing_docs)]
#![forbid(unsafe_code)]
// The commands use more of the editor's code than a page does, so it is their build that finds what is unused.
#![cfg_attr(feature = "web", allow(dead_code, unused_imports))]

// Each module imports only from those that are listed before it, and a test checks that.
mod base;

mod asset;

mod animation;

mod formats;

mod lod;

mod character;

#[cfg(feature = "install")]
mod human;

mod crowd;

mod scene;

mod export;

mod labels;

mod render;

#[cfg(feature = "editor")]
mod app;

pub use animation::{Layer, Playback, Skinning};
pub use asset::mesh::{
    Attribute, CustomData, CustomMapping, Delta, Influence, Mesh, Submesh, SubmeshOptions, Topology, Winding,
};
pub use asset::model::{Animation, Capsule, License, Material, Model, Slider, VarietyRules, Wear};
pub use asset::rig::Clip;
pub use base::error::{Error, Result};
pub use base::warning::Warning;
pub use character::{BakeOptions, Loader};
pub use character::{Build, Measure};
pub use character::{CharacterShape, JointProportion, ResolvedSliders, ShapeColor, ShapeSlider};
pub use crowd::{CharacterId, Crowd, Hit, ModelInstance, Sculpt, SculptOptions, Variety};
pub use export::{ExportOptions, Exported, SceneFormat};
pub use formats::VrmOptions;
#[cfg(feature = "install")]
pub use human::{InstallProgress, install_human};
pub use labels::{CocoWriter, Labels};
pub use render::DepthDirection;
pub use render::{
    Attachments, FrameStats, Gpu, GpuCrowd, GpuModel, HostShader, Light, Phase, Picture, Renderer,
    RendererOptions, ShadowMap, ShotRenderer, Studio, View, prepare,
};
pub use scene::Environment;
pub use scene::{
    AgentId, AgentState, Background, Camera, GoalId, Lighting, Navigator, NavigatorOptions, Scene, Shot,
    Shuffle, Whereabouts,
};
pub use {glam, wgpu};

/// The binary's entry point, and no part of the library's interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use app::cli::main as run_command_line;
