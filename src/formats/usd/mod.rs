//! Writes a baked scene as USD: one text layer, or a package of binary layers.

mod binary;
mod library;
mod materials;
mod normals;
mod people;
mod prim;
mod text;
mod value;
mod xform;

use super::baked_scene::{Person, SceneWriter, Stage, TICKS_PER_FRAME, Timeline, Written, fingerprint};
use crate::Result;
use crate::asset::rig::Transform;
use crate::base::names::some_of;
use glam::{Quat, Vec3};
use library::{LIBRARY, Library, MATERIALS};
use prim::{Layer, Names, Prim};
use std::io::{Seek, Write};
use value::{Tuple, Value, token};
use xform::{placed, samples};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A package has a layer for each this many people, so that only one layer is ever in memory.
const PEOPLE_PER_LAYER: usize = 128;
/// A full-frame film back at 16:9, in millimetres. USD counts it in tenths of a unit.
const APERTURE: [f32; 2] = [36.0, 20.25];
const UNITS_PER_MILLIMETRE: f32 = 0.01;
/// Blender multiplies a distant light's intensity by this, to match Houdini's.
const SUN_DIVISOR: f32 = 4.0;
const FAR: f32 = 1e5;

#[derive(Clone, Copy)]
pub(crate) struct UsdOptions {
    pub is_package: bool,
    pub is_instanceable: bool,
}

enum Output<W: Write + Seek> {
    Text(W),
    Package(Box<ZipWriter<W>>),
}

pub(crate) struct UsdWriter<W: Write + Seek> {
    out: Output<W>,
    timeline: Timeline,
    is_instanceable: bool,
    library: Library,
    /// The root layer's metadata, and its camera, lights and set, until it is written.
    first: Option<(Layer, Vec<Prim>)>,
    groups: Vec<Prim>,
    layers_written: usize,
    layer_count: usize,
}

fn layer_name(index: usize) -> String {
    if index == 0 { "scene.usdc".to_owned() } else { format!("people_{index}.usdc") }
}

impl<W: Write + Seek> UsdWriter<W> {
    pub fn new(stage: &Stage, options: UsdOptions, out: W) -> Result<Self> {
        let (timeline, mut library, mut names) = (stage.timeline, Library::default(), Names::default());
        library.shares_normals = stage.people > PEOPLE_PER_LAYER;
        let layer_count = if options.is_package { stage.people.div_ceil(PEOPLE_PER_LAYER).max(1) } else { 1 };
        let mut root = layer(&timeline);
        root.metadata.push(("defaultPrim", token("Scene")));
        root.sublayers.extend((1..layer_count).map(|index| format!("./{}", layer_name(index))));
        let notices: Vec<String> =
            stage.copyright.iter().cloned().chain(stage.licenses.iter().map(ToString::to_string)).collect();
        if !notices.is_empty() {
            root.metadata.push(("customLayerData", Value::Entry("copyright", notices.join("\n"))));
        }
        let scenery = [vec![camera(stage), set(stage, &mut library)?], lights(stage, &mut library)?]
            .into_iter()
            .flatten()
            .collect();
        Ok(Self {
            out: if options.is_package {
                Output::Package(ZipWriter::new(out).into())
            } else {
                Output::Text(out)
            },
            first: Some((root, scenery)),
            groups: stage
                .group_names
                .iter()
                .map(|name| Prim::def("Xform", names.add(name, "group")))
                .collect(),
            is_instanceable: options.is_instanceable,
            layers_written: 0,
            layer_count,
            timeline,
            library,
        })
    }

    /// Writes all that has been added since the last layer.
    fn write_layer(&mut self) -> Result<()> {
        let (mut root, scenery) = self.first.take().unwrap_or_else(|| (layer(&self.timeline), Vec::new()));
        let filled = self.groups.iter_mut().filter(|group| !group.children.is_empty());
        let people = Prim::def("Xform", "People").with_children(
            filled.map(|group| Prim::def("Xform", &group.name).with_children(group.children.drain(..))),
        );
        let materials = Prim::def("Scope", MATERIALS).with_children(self.library.materials.drain(..));
        let scene = Prim::def("Xform", "Scene").with_children(scenery).with_children([people, materials]);
        root.prims = vec![scene, Prim::class(LIBRARY).with_children(self.library.prims.drain(..))];
        match &mut self.out {
            Output::Text(out) => write!(out, "{root}")?,
            Output::Package(package) => {
                add_file(package, &layer_name(self.layers_written), &binary::encode(&root))?;
                for (file, bytes) in self.library.images.drain(..) {
                    add_file(package, file.trim_start_matches("./"), &bytes)?;
                }
            }
        }
        self.layers_written += 1;
        Ok(())
    }
}

impl<W: Write + Seek> SceneWriter for UsdWriter<W> {
    fn add(&mut self, person: &Person) -> Result<()> {
        let group = &mut self.groups[person.group];
        let (path, name) =
            (format!("/Scene/People/{}", group.name), format!("{}_{}", group.name, person.index));
        group.children.push(people::person(
            person,
            (&path, &name),
            &self.timeline,
            &mut self.library,
            self.is_instanceable,
        )?);
        let waiting: usize = self.groups.iter().map(|group| group.children.len()).sum();
        if waiting == PEOPLE_PER_LAYER && self.layers_written + 1 < self.layer_count {
            self.write_layer()
        } else {
            Ok(())
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        (self.layers_written..self.layer_count).try_for_each(|_| self.write_layer())?;
        if let Output::Package(package) = self.out {
            package.finish().map_err(std::io::Error::from)?;
        }
        let Library { images, averaged, .. } = self.library;
        let averaged: Vec<&str> = averaged.iter().map(String::as_str).collect();
        Ok(Written {
            side_files: images
                .into_iter()
                .map(|(file, bytes)| (file.trim_start_matches("./").into(), bytes))
                .collect(),
            lost: Vec::from_iter((!averaged.is_empty()).then(|| {
                format!("how the vertex colours vary under the textures of {}", some_of(&averaged))
            })),
        })
    }
}

/// Readers use a package's files in place, so each is stored as it is, and starts at a multiple of 64 bytes.
fn add_file(package: &mut ZipWriter<impl Write + Seek>, name: &str, bytes: &[u8]) -> std::io::Result<()> {
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).with_alignment(64);
    package.start_file(name, options)?;
    package.write_all(bytes)
}

fn layer(timeline: &Timeline) -> Layer {
    let numbers = [
        ("metersPerUnit", 1.0),
        ("timeCodesPerSecond", timeline.fps.into()),
        ("framesPerSecond", timeline.fps.into()),
        ("startTimeCode", timeline.frame(0)),
        ("endTimeCode", timeline.frame(timeline.last_tick())),
    ];
    let metadata = numbers.map(|(key, number)| (key, Value::Double(number)));
    Layer {
        metadata: [&[("upAxis", token("Y"))][..], &metadata].concat(),
        sublayers: Vec::new(),
        prims: Vec::new(),
    }
}

fn still(prim: Prim, stage: &Stage, placement: Transform) -> Prim {
    placed(prim, &stage.timeline, [(0, placement)].into_iter(), None)
}

fn camera(stage: &Stage) -> Prim {
    let frames = (0..).map(|frame| frame * TICKS_PER_FRAME).zip(&stage.cameras);
    let [width, height] = APERTURE.map(|millimetres| millimetres * UNITS_PER_MILLIMETRE);
    let lenses = frames
        .clone()
        .map(|(tick, camera)| (tick, (height / 2.0 / (camera.field_of_view / 2.0).tan()).into()));
    placed(
        Prim::def("Camera", "camera"),
        &stage.timeline,
        frames.map(|(tick, camera)| (tick, camera.placement)),
        None,
    )
    .animate("float", "focalLength", samples(&stage.timeline, lenses))
    .set("float", "horizontalAperture", width.into())
    .set("float", "verticalAperture", height.into())
    .set("float2", "clippingRange", Value::One(Tuple::Float2, vec![stage.cameras[0].near, FAR]))
}

fn lights(stage: &Stage, library: &mut Library) -> Result<Vec<Prim>> {
    let shining = |prim: Prim, light: Vec3| {
        let intensity = light.max_element();
        prim.set("float", "inputs:intensity", intensity.into()).set(
            "color3f",
            "inputs:color",
            (light / intensity.max(f32::MIN_POSITIVE)).into(),
        )
    };
    let aim = Transform { rotation: Quat::from_rotation_arc(Vec3::Z, stage.to_sun), ..Transform::default() };
    let sun = shining(still(Prim::def("DistantLight", "sun"), stage, aim), stage.sun / SUN_DIVISOR).set(
        "bool",
        "inputs:normalize",
        Value::Bool(true),
    );
    let mut sky = shining(Prim::def("DomeLight", "sky"), stage.sky.radiance);
    if let Some(panorama) = &stage.sky.panorama {
        sky = sky.set("asset", "inputs:texture:file", Value::Asset(library.add_image(panorama)?));
    }
    Ok(vec![sun, sky])
}

fn set(stage: &Stage, library: &mut Library) -> Result<Prim> {
    let mut pieces = Vec::new();
    for (number, model) in stage.set.iter().enumerate() {
        let mut parts = Vec::new();
        for (index, part) in model.geometry.parts.iter().enumerate() {
            let meshes =
                library.meshes(&model.geometry, part, &[], &mut Names::default(), &mut String::new())?;
            parts.push(library.share("part", fingerprint(("part", number, index)), |name, _| {
                Prim::def("Xform", name).with_children(meshes)
            }));
        }
        // A set may use one name thousands of times, so each use is numbered.
        let used = |kind: &str, (index, name): (usize, &str), path: &str, placement: Transform| {
            still(
                Prim::def("Xform", format!("{}_{index}", prim::identifier(name, kind)))
                    .shown_as(name)
                    .referencing(&[path]),
                stage,
                placement,
            )
        };
        let uses = model.uses.iter().enumerate().map(|(index, &(part, placement))| {
            used("part", (index, &model.geometry.parts[part].name), &parts[part], placement)
        });
        let path = library.share("model", fingerprint(("model", number)), |name, _| {
            Prim::def("Xform", name).with_children(uses)
        });
        for &placement in &model.placements {
            pieces.push(used("model", (pieces.len(), &model.name), &path, placement));
        }
    }
    Ok(Prim::def("Xform", "Set").with_children(pieces))
}
