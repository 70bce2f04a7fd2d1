//! Lays the figure out as a glTF. The joints are the first nodes, and the parts and then the spring bones follow.

use super::clips::Clip;
use super::glb::{BYTE, Binding, FLOAT, Glb, SHORT, SIGNED_SHORT, bounds, intern, short};
use super::materials::{self, Colour, Material};
use super::math::{eased, steps};
use super::mesh::Mesh;
use super::morph::Morph;
use super::piece::{Part, Piece};
use super::skeleton::{JOINT_COUNT, Joint};
use super::sliders::{Group, Slider, Target};
use super::springs::{self, SpringBone};
use super::style::Style;
use super::variety;
use glam::{Mat3, Mat4, Quat};
use serde_json::{Map, Value, json};

const FACE_KEYS_PER_SECOND: f32 = 30.0;

#[derive(Default)]
struct Document {
    glb: Glb,
    materials: Vec<Value>,
    images: Vec<Value>,
    meshes: Vec<Value>,
    /// Each mesh's morph targets.
    target_names: Vec<Vec<String>>,
    spring_bones: Vec<SpringBone>,
}

fn joint_node(joint: Joint) -> Value {
    let mut node =
        json!({ "name": joint.name(), "translation": joint.offset_from_parent().to_array().map(short) });
    let children: Vec<_> =
        Joint::all().filter(|child| child.parent() == Some(joint)).map(Joint::index).collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

fn normalized() -> Value {
    json!({ "normalized": true })
}

/// A quaternion with `w` positive, so that neighbouring keys are on the same side of the sphere.
fn packed(rotation: &Mat3) -> [i16; 4] {
    let quaternion = Quat::from_mat3(rotation);
    quaternion.to_array().map(|x| (x * quaternion.w.signum() * 32767.0).round() as i16)
}

fn key_times(seconds: f32, per_second: f32) -> Vec<f32> {
    steps((seconds * per_second).round() as usize + 1).map(|t| t * seconds).collect()
}

impl Document {
    fn material(&mut self, material: Material) -> usize {
        let mut surface = json!({ "metallicFactor": 0, "roughnessFactor": short(material.roughness) });
        match material.colour {
            Colour::Plain(colour) => {
                surface["baseColorFactor"] =
                    json!(materials::linear(colour).extend(1.0).to_array().map(short));
            }
            Colour::Painted(paint) => {
                let image = json!({ "name": material.name, "mimeType": "image/png", "bufferView": self.glb.view(&paint()) });
                surface["baseColorTexture"] = json!({ "index": intern(&mut self.images, image) });
            }
        }
        let mut entry = json!({ "name": material.name, "pbrMetallicRoughness": surface });
        if material.is_double_sided {
            entry["doubleSided"] = true.into();
        }
        intern(&mut self.materials, entry)
    }

    fn attributes(&mut self, part: &Part, piece: &Piece, mesh: &Mesh) -> Value {
        let positions: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.position.to_array()).collect();
        let normals: Vec<_> = mesh.normals().iter().map(|normal| normal.to_array()).collect();
        let uvs: Vec<_> = mesh
            .vertices
            .iter()
            .map(|vertex| vertex.uv.to_array().map(|x| (x * 65535.0).round() as u16))
            .collect();
        let tints: Vec<_> = mesh
            .vertices
            .iter()
            .map(|vertex| vertex.tint.extend(1.0).to_array().map(|x| (x * 255.0).round() as u8))
            .collect();
        let (joints, weights): (Vec<_>, Vec<_>) = mesh
            .positions()
            .into_iter()
            .map(|p| springs::swung((part.influences)(p), piece.swing, &self.spring_bones, p))
            .map(|influences| (influences.joints, influences.weights))
            .unzip();
        let (glb, vertices) = (&mut self.glb, Binding::Vertices);
        json!({
            "POSITION": glb.bound_accessor(vertices, &positions, "VEC3", FLOAT, bounds(mesh.positions().into_iter())),
            "NORMAL": glb.bound_accessor(vertices, &normals, "VEC3", FLOAT, json!({})),
            "TEXCOORD_0": glb.bound_accessor(vertices, &uvs, "VEC2", SHORT, normalized()),
            "COLOR_0": glb.bound_accessor(vertices, &tints, "VEC4", BYTE, normalized()),
            "JOINTS_0": glb.bound_accessor(vertices, &joints, "VEC4", BYTE, json!({})),
            "WEIGHTS_0": glb.bound_accessor(vertices, &weights, "VEC4", BYTE, normalized()),
        })
    }

    /// A mesh has only the targets that move it.
    fn add_mesh(&mut self, part: &Part, targets: &[Target], stored: fn(Morph) -> Morph) {
        let rests: Vec<_> = part.pieces.iter().map(|piece| (piece.model)(&Style::default())).collect();
        let morphs_of = |target| -> Vec<_> {
            part.pieces
                .iter()
                .zip(&rests)
                .map(|(piece, rest)| stored(Morph::new(piece, rest, target)))
                .collect()
        };
        let (names, morphs): (Vec<_>, Vec<_>) = targets
            .iter()
            .map(|target| (target.name.clone(), morphs_of(target)))
            .filter(|(_, morphs)| morphs.iter().any(|morph| !morph.positions.is_empty()))
            .unzip();

        let mut mesh = json!({ "name": part.name });
        let mut primitives = Vec::new();
        for (i, rest) in rests.iter().enumerate() {
            let indices: Vec<_> = rest.triangles.as_flattened().iter().map(|&v| v as u16).collect();
            let mut primitive = json!({
                "attributes": self.attributes(part, &part.pieces[i], rest),
                "indices": self.glb.bound_accessor(Binding::Indices, &indices, "SCALAR", SHORT, json!({})),
                "material": self.material(part.pieces[i].material),
            });
            let piece = &part.pieces[i];
            if !piece.covered_by.is_empty() {
                primitive["extras"]["coveredBy"] = piece.covered_by.into();
            }
            if let Some(slider) = piece.unfolded_by {
                primitive["extras"]["unfoldedBy"] = json!([slider]);
            }
            let target = |morphs: &Vec<Morph>| {
                json!({
                    "POSITION": self.glb.sparse_accessor(rest.vertices.len(), &morphs[i].positions, true),
                    "NORMAL": self.glb.sparse_accessor(rest.vertices.len(), &morphs[i].normals, false),
                })
            };
            if !names.is_empty() {
                primitive["targets"] = morphs.iter().map(target).collect();
                mesh["extras"] = json!({ "targetNames": names });
            }
            primitives.push(primitive);
        }
        mesh["primitives"] = primitives.into();
        self.meshes.push(mesh);
        self.target_names.push(names);
    }

    fn times(&mut self, times: &[f32]) -> usize {
        self.glb.accessor(
            times,
            "SCALAR",
            FLOAT,
            json!({ "min": [0], "max": [short(times[times.len() - 1])] }),
        )
    }

    fn animation(&mut self, clip: &Clip) -> Value {
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        let mut track = |node: usize, path: &str, input: usize, output: usize| {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(json!({ "input": input, "output": output }));
        };

        let times = key_times(clip.seconds, clip.poses_per_second);
        let input = self.times(&times);
        let poses: Vec<_> = times.iter().map(|time| (clip.pose)(time % clip.seconds)).collect();
        let hips: Vec<_> = poses
            .iter()
            .map(|pose| (Joint::Hips.offset_from_parent() + pose.hips_shift).to_array())
            .collect();
        track(Joint::Hips.index(), "translation", input, self.glb.accessor(&hips, "VEC3", FLOAT, json!({})));
        for joint in Joint::all().filter(|&joint| joint != Joint::Root).map(Joint::index) {
            let turns: Vec<_> = poses.iter().map(|pose| packed(&pose.rotations[joint])).collect();
            track(joint, "rotation", input, self.glb.accessor(&turns, "VEC4", SIGNED_SHORT, normalized()));
        }

        // A key holds every target of its mesh, so those where the face is still are dropped.
        let face_at = |time: f32| -> Vec<_> { clip.face.iter().map(|(_, keys)| eased(keys, time)).collect() };
        let all_times = key_times(clip.seconds, FACE_KEYS_PER_SECOND);
        let changing =
            all_times.windows(3).filter(|near| near.iter().any(|&time| face_at(time) != face_at(near[1])));
        let times: Vec<_> =
            [0.0].into_iter().chain(changing.map(|near| near[1])).chain([clip.seconds]).collect();
        let input = self.times(&times);
        for (mesh, names) in self.target_names.iter().enumerate() {
            let keys_of =
                |name: &String| clip.face.iter().find(|(target, _)| target == name).map(|(_, keys)| keys);
            let weights_at = |&time: &f32| {
                names.iter().map(move |name| keys_of(name).map_or(0.0, |keys| eased(keys, time)))
            };
            let weights: Vec<_> =
                times.iter().flat_map(weights_at).map(|weight| (weight * 255.0).round() as u8).collect();
            if weights.iter().any(|&weight| weight > 0) {
                track(
                    JOINT_COUNT + mesh,
                    "weights",
                    input,
                    self.glb.accessor(&weights, "SCALAR", BYTE, normalized()),
                );
            }
        }
        json!({ "name": clip.name, "samplers": samplers, "channels": channels })
    }

    fn skin(&mut self) -> Value {
        let positions =
            Joint::all().map(Joint::position).chain(self.spring_bones.iter().map(|bone| bone.position));
        let inverse_binds: Vec<_> =
            positions.map(|position| Mat4::from_translation(-position).to_cols_array()).collect();
        let spring_nodes = (JOINT_COUNT + self.meshes.len()..).step_by(2).take(self.spring_bones.len());
        json!({
            "name": "figure",
            "skeleton": Joint::Root.index(),
            "joints": (0..JOINT_COUNT).chain(spring_nodes).collect::<Vec<_>>(),
            "inverseBindMatrices": self.glb.accessor(&inverse_binds, "MAT4", FLOAT, json!({})),
        })
    }
}

pub fn write(usual: &[Part], wardrobe: &[Part], groups: &[Group], clips: &[Clip]) -> Vec<u8> {
    let mut document = Document { spring_bones: springs::all(), ..Document::default() };
    let targets: Vec<_> = groups.iter().flat_map(|group| &group.sliders).flat_map(Slider::targets).collect();
    for part in usual {
        document.add_mesh(part, &targets, |morph| morph);
    }
    for part in wardrobe {
        document.add_mesh(part, &targets, Morph::rounded);
    }
    // The spring bones are listed too, which makes them optional joints.
    let spring_names = document.spring_bones.iter().map(|bone| bone.name.clone());
    let hidden: Vec<_> = wardrobe.iter().map(|part| part.name.to_owned()).chain(spring_names).collect();
    let animations: Vec<_> = clips.iter().map(|clip| document.animation(clip)).collect();
    let part_nodes = usual
        .iter()
        .chain(wardrobe)
        .enumerate()
        .map(|(mesh, part)| json!({ "name": part.name, "mesh": mesh, "skin": 0 }));
    let mut nodes: Vec<_> = Joint::all().map(joint_node).chain(part_nodes).collect();
    let roots: Vec<_> = [Joint::Root.index()].into_iter().chain(JOINT_COUNT..nodes.len()).collect();
    let spring_bones = springs::extension(&document.spring_bones, nodes.len());
    for bone in &document.spring_bones {
        let index = nodes.len();
        nodes[bone.parent.index()]["children"]
            .as_array_mut()
            .expect("each parent has a child")
            .push(index.into());
        nodes.extend(bone.nodes(index));
    }
    let slider_names = |group: &Group| group.sliders.iter().map(|slider| slider.name.as_str()).collect();
    let slider_groups: Map<_, _> =
        groups.iter().map(|group| (group.name.into(), slider_names(group))).collect();
    let textures: Vec<_> = (0..document.images.len()).map(|image| json!({ "source": image })).collect();
    let root = json!({
        "asset": { "version": "2.0", "generator": "Shapewright's figure generator" },
        "scene": 0,
        "scenes": [{
            "name": "figure",
            "nodes": roots,
            "extras": {
                "capsule": { "half_height": 0.83, "radius": 0.25 },
                "sliderGroups": slider_groups,
                "hidden": hidden,
                "variety": variety::rules(),
            },
        }],
        "nodes": nodes,
        "skins": [document.skin()],
        "animations": animations,
        "meshes": document.meshes,
        "materials": document.materials,
        "textures": textures,
        "images": document.images,
        "extensionsUsed": ["VRMC_springBone", "VRMC_springBone_extended_collider"],
        "extensions": { "VRMC_springBone": spring_bones },
    });
    document.glb.finish(root)
}

/// The skeleton and some clips. Their face tracks need a mesh to name targets, which is one point, in no scene.
pub fn write_clips(clips: &[Clip]) -> Vec<u8> {
    let mut names: Vec<String> =
        clips.iter().flat_map(|clip| &clip.face).map(|(name, _)| (*name).to_owned()).collect();
    names.sort();
    names.dedup();
    let mut document = Document { target_names: vec![names.clone()], ..Document::default() };
    let origin = bounds([glam::Vec3::ZERO].into_iter());
    let point = json!({ "POSITION": document.glb.bound_accessor(Binding::Vertices, &[[0.0f32; 3]], "VEC3", FLOAT, origin) });
    let face = json!({
        "primitives": [{ "mode": 0, "attributes": point, "targets": vec![point.clone(); names.len()] }],
        "extras": { "targetNames": names },
    });
    let animations: Vec<_> = clips.iter().map(|clip| document.animation(clip)).collect();
    let root = json!({
        "asset": { "version": "2.0", "generator": "Shapewright's figure generator" },
        "scene": 0,
        "scenes": [{ "nodes": [Joint::Root.index()] }],
        "nodes": Joint::all().map(joint_node).chain([json!({ "name": "face", "mesh": 0 })]).collect::<Vec<_>>(),
        "skins": [document.skin()],
        "animations": animations,
        "meshes": [face],
    });
    document.glb.finish(root)
}
