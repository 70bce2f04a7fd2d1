//! Writes binary glTF (GLB). It starts from the source's own JSON, so that what we do not interpret survives.

mod buffer;
mod constraints;
mod images;
mod materials;
mod meshes;
mod rig;
mod scene;
mod vrm;
mod vrm_expressions;
mod vrm_meta;

use super::extensions::DECODED;
use super::json::{items, items_mut, object};
use super::read::read_variety;
use crate::asset::model::{LICENSE_EXTRA, MeshGroup};
use crate::base::error::require;
use crate::base::limits;
use crate::base::names::some_of;
use crate::{Model, Result, Warning};
use buffer::Buffer;
use rustc_hash::FxHashMap;
pub(crate) use scene::GlbSceneWriter;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;
pub(crate) use vrm::to_vrm;
pub use vrm_meta::VrmOptions;

const GENERATOR: &str = concat!("Shapewright ", env!("CARGO_PKG_VERSION"));
const LOST_SKINNING: &str =
    "glTF engines will skin it linearly, so twisted limbs look thinner: dual-quaternion skinning";

/// The top-level extensions that refer to nothing which writing renumbers.
const PORTABLE: [&str; 2] = ["KHR_lights_punctual", "KHR_xmp_json_ld"];

/// These are written wherever they have an effect. Many VRMs list them without using them.
const ALWAYS_WRITTEN: [&str; 2] = ["KHR_materials_unlit", "KHR_texture_transform"];

pub(crate) struct Glb {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Warning>,
    /// The buffers, images, clips and worn files that went into it.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub files: Vec<PathBuf>,
}

pub(crate) fn to_glb(model: &Model) -> Result<Glb> {
    to_glb_hiding(model, &[])
}

/// Lists these parts as hidden until a shape shows them. Other programs would show them all at once.
pub(crate) fn to_glb_hiding(model: &Model, hidden: &[&str]) -> Result<Glb> {
    write_model(model, hidden, |_, _| {})
}

/// `extend` adds to the JSON, and is told each material's index in it.
fn write_model(
    model: &Model,
    hidden: &[&str],
    extend: impl FnOnce(&mut Value, &[Option<usize>]),
) -> Result<Glb> {
    let contents = model.file();
    let mut root = contents.source.as_deref().cloned().unwrap_or_else(|| json!({}));
    let used_before = std::mem::take(&mut root["extensionsUsed"]);
    let buffer = &mut Buffer::default();
    object(&mut root["extensions"]).retain(|name, _| PORTABLE.contains(&name.as_str()));
    root["asset"] = json!({
        "version": "2.0",
        "generator": GENERATOR,
        "copyright": root["asset"]["copyright"],
        "extras": root["asset"]["extras"],
    });
    let new_indices = materials::write(model, &mut root);
    let images = images::write(model, &mut root, buffer)?;
    write_licenses(model, &mut root["asset"]);
    write_nodes(model, &new_indices, &mut root, buffer);
    write_scene(model, hidden, &mut root);
    let skins = contents.skins.iter().enumerate();
    root["skins"] =
        skins.map(|(index, skin)| rig::skin(root["skins"][index].clone(), skin, buffer)).collect();
    let has_mesh = |node: usize| !root["nodes"][node]["mesh"].is_null();
    let clips = contents.clips.iter().map(|clip| constraints::baked(model, clip));
    root["animations"] = clips.filter_map(|clip| rig::clip(&clip, has_mesh, buffer)).collect();
    rig::conform_skins(model, &mut root);
    extend(&mut root, &new_indices);
    let used = complete(&mut root, buffer)?;
    let is_vrm = used.contains(vrm::EXTENSION);
    let lost = items(&used_before).filter_map(Value::as_str);
    let lost = lost
        .filter(|name| !(used.contains(*name) || DECODED.contains(name) || is_vrm && *name == "VRM"))
        .filter(|name| !ALWAYS_WRITTEN.contains(name))
        // The clips carry what the springs do.
        .filter(|name| !name.starts_with(super::extensions::SPRING_BONE) || contents.clips.is_empty())
        .map(|name| format!("the extension {name:?}"));
    let sliders = model.expressions().filter(|_| !is_vrm).map(|(_, expression)| &expression.slider);
    let lost_changes = sliders.map(|slider| format!("what the slider {slider:?} does to materials"));
    let warnings = lost
        .chain(contents.unsupported.iter().cloned())
        .chain(lost_drivers(model).filter(|_| !is_vrm))
        .chain(lost_parts(model))
        .chain(model.has_dual_quat_weights().then(|| LOST_SKINNING.to_owned()))
        .chain(lost_changes)
        .map(Warning::NotCarried)
        .collect();
    let mut bytes = Vec::new();
    write_container(&root, &buffer.bytes, &mut bytes)?;
    Ok(Glb { bytes, warnings, files: files_used(model, &images) })
}

/// Adds the buffer's tables to the JSON and tidies that. Returns the extensions that it uses.
fn complete(root: &mut Value, buffer: &mut Buffer) -> Result<BTreeSet<String>> {
    require!(!buffer.has_overflowed, "the shaped model is too large or too small to be written as numbers");
    root["accessors"] = std::mem::take(&mut buffer.accessors).into();
    root["bufferViews"] = std::mem::take(&mut buffer.views).into();
    if !buffer.bytes.is_empty() {
        root["buffers"] = json!([{"byteLength": buffer.bytes.len()}]);
    }
    let mut used = BTreeSet::new();
    remove_empty(root, &mut used);
    if !used.is_empty() {
        root["extensionsUsed"] = used.iter().cloned().collect();
    }
    Ok(used)
}

/// The files that were read beside the model, less the images that were not written.
fn files_used(model: &Model, written_images: &[PathBuf]) -> Vec<PathBuf> {
    let all_images = model.images().iter().flatten().flat_map(|image| &image.files);
    let left_out: BTreeSet<&PathBuf> =
        all_images.map(|file| &file.path).filter(|path| !written_images.contains(path)).collect();
    let files = model.file().side_files.iter().filter_map(|file| crate::base::platform::canonical(file).ok());
    files.filter(|file| !left_out.contains(file)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Writes licences as the copyright text, which any program shows, and as extras, which we read back.
fn write_licenses(model: &Model, asset: &mut Value) {
    let mut notices: Vec<String> = asset["copyright"].as_str().into_iter().map(str::to_owned).collect();
    for notice in model.licenses().iter().map(ToString::to_string) {
        if !notices.iter().any(|known| known.contains(&notice)) {
            notices.push(notice);
        }
    }
    if !model.licenses().is_empty() {
        asset["copyright"] = notices.join("\n").into();
        let all = model.licenses().iter().map(|license| license.meta.clone());
        object(&mut asset["extras"]).insert(LICENSE_EXTRA.to_owned(), all.collect());
    }
}

/// The nodes whose meshes are written. Other engines would show a part that is hidden by default, so it is left out.
fn written_nodes(model: &Model) -> impl Iterator<Item = (usize, &MeshGroup)> {
    model.mesh_nodes().filter(|&(node, _)| !model.nodes()[node].is_optional)
}

/// Whether materials, textures and images that nothing shows are left out. Otherwise all keep their numbers.
fn prunes(model: &Model) -> bool {
    let hides_a_part = model.nodes().iter().any(|node| node.is_hidden && node.mesh.is_some());
    model.file().has_leftovers || hides_a_part || lost_parts(model).is_some()
}

/// Whether unused textures and images are left out. An image file that no material reads must not be embedded.
fn prunes_images(model: &Model) -> bool {
    prunes(model) || model.images().iter().flatten().any(|image| !image.files.is_empty())
}

fn lost_parts(model: &Model) -> Option<String> {
    let hidden = model.mesh_nodes().map(|(node, _)| &model.nodes()[node]).filter(|node| node.is_optional);
    let names: Vec<&str> = hidden.map(|node| node.name.as_str()).collect();
    (!names.is_empty())
        .then(|| format!("what is hidden until a shape shows it, which is {},", some_of(&names)))
}

fn write_nodes(model: &Model, new_indices: &[Option<usize>], root: &mut Value, buffer: &mut Buffer) {
    let mut meshes = Vec::new();
    let mut written = FxHashMap::default();
    let mut users: Vec<_> = written_nodes(model).collect();
    users.sort_by_key(|&(node, _)| model.nodes()[node].mesh);
    for (index, group) in users {
        let node = &model.nodes()[index];
        written.entry(node.mesh).or_insert_with(|| {
            let materials = (&root["materials"], new_indices);
            meshes.push(meshes::mesh(model, materials, group, &node.default_weights, buffer)?);
            Some((meshes.len() - 1, &node.default_weights))
        });
    }
    let nodes = model.nodes().iter().enumerate().map(|(index, node)| {
        let mesh = if node.is_optional { None } else { written.get(&node.shown_mesh()).copied().flatten() };
        let mut entry = rig::node(root["nodes"][index].clone(), node, mesh.map(|mesh| mesh.0), buffer);
        let is_rigid =
            |group: usize| model.groups()[group].meshes.iter().all(|mesh| mesh.influences.is_none());
        if node.mesh.is_some_and(is_rigid) {
            entry["skin"] = Value::Null;
        }
        if mesh.is_some_and(|mesh| *mesh.1 != node.default_weights) {
            entry["weights"] = node.default_weights.clone().into();
        }
        entry
    });
    root["nodes"] = nodes.collect();
    root["meshes"] = meshes.into();
}

fn write_scene(model: &Model, hidden: &[&str], root: &mut Value) {
    if root["scenes"][0].is_null() {
        let roots =
            model.file().roots.iter().copied().filter(|&node| model.hierarchy().parents[node].is_none());
        root["scenes"] = json!([{"nodes": roots.collect::<Value>()}]);
        root["scene"] = 0.into();
    }
    let scene = root["scene"].as_u64().unwrap_or(0) as usize;
    // Garments are roots that the source did not have.
    let listed = items(&root["scenes"][scene]["nodes"]).cloned();
    let roots: Value = listed.chain(model.file().roots.iter().map(|&node| node.into())).collect();
    object(&mut root["scenes"][scene]).insert("nodes".to_owned(), roots);
    for scene in items_mut(root, "scenes") {
        let mut seen = BTreeSet::new();
        let root_of = |node: &Value| {
            let node = usize::try_from(node.as_u64()?).ok().filter(|&node| node < model.nodes().len())?;
            model.hierarchy().self_and_ancestors(node).last()
        };
        let listed = items(&scene["nodes"]);
        let roots: Value = listed.filter_map(root_of).filter(|&node| seen.insert(node)).collect();
        object(scene).insert("nodes".to_owned(), roots);
    }
    root["scene"] = scene.into();
    let live: BTreeSet<String> = model.sliders().into_iter().map(|slider| slider.name).collect();
    let groups = model
        .slider_groups()
        .iter()
        .map(|(group, names)| (group, names.iter().filter(|name| live.contains(*name)).collect::<Vec<_>>()));
    let groups: Map<_, _> = groups
        .filter(|(_, names)| !names.is_empty())
        .map(|(group, names)| (group.clone(), json!(names)))
        .collect();
    let extras = object(&mut root["scenes"][scene]["extras"]);
    extras.remove("sliderGroups");
    if !groups.is_empty() {
        extras.insert("sliderGroups".to_owned(), groups.into());
    }
    // Whatever it listed is either left out now, or worn.
    extras.retain(|key, value| key != "hidden" || !value.is_array());
    extras.extend((!hidden.is_empty()).then(|| ("hidden".to_owned(), json!(hidden))));
    extras.remove("blendSpace");
    extras.extend(model.file().blend_space.as_ref().map(|space| ("blendSpace".to_owned(), json!(space))));
    if model.file().variety.is_empty() {
        extras.retain(|key, value| key != "variety" || read_variety(value.clone()).is_err());
    } else {
        extras.insert("variety".to_owned(), json!(model.file().variety));
    }
    // A map that was guessed can be guessed again.
    extras.remove("humanoidNodes");
    if (!model.file().roles.is_empty() || !model.file().corrections.is_empty())
        && let Ok(body) = model.body()
    {
        let roles = body.roles.iter().map(|(role, &node)| (role.to_string(), node.into()));
        extras.insert("humanoidNodes".to_owned(), roles.collect::<Map<_, _>>().into());
    }
    extras.extend(model.file().capsule.map(|capsule| ("capsule".to_owned(), json!(capsule))));
}

fn lost_drivers(model: &Model) -> Option<String> {
    let names: BTreeSet<&str> =
        model.mesh_nodes().flat_map(|(_, mesh)| &mesh.drivers).map(|driver| driver.slider.as_str()).collect();
    let first = names.first()?;
    Some(format!(
        "how {} sliders such as {first:?} drive their targets, which keep their own names,",
        names.len()
    ))
}

/// Drops the nulls and empty lists that glTF forbids, and notes each extension in use. Extras are the user's.
fn remove_empty(value: &mut Value, extensions: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| remove_empty(item, extensions)),
        Value::Object(fields) => fields.retain(|key, field| {
            if key != "extras" {
                remove_empty(field, extensions);
            }
            match field {
                Value::Object(inner) if key == "extensions" || key == "extras" => {
                    if key == "extensions" {
                        extensions.extend(inner.keys().cloned());
                    }
                    !inner.is_empty()
                }
                Value::Array(items) => !items.is_empty(),
                other => !other.is_null(),
            }
        }),
        _ => {}
    }
}

fn write_container(root: &Value, binary: &[u8], out: &mut dyn std::io::Write) -> Result<()> {
    let mut json = root.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let chunks =
        [(b"JSON", &json[..]), (b"BIN\0", binary)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
    let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
    limits::FILE_BYTES.check(length)?;
    let word = |number: usize| (number as u32).to_le_bytes();
    out.write_all([*b"glTF", word(2), word(length)].as_flattened())?;
    for (kind, bytes) in chunks {
        [&word(bytes.len())[..], kind, bytes].iter().try_for_each(|part| out.write_all(part))?;
    }
    Ok(())
}
