//! Writes a baked scene as one GLB, with all of its motion in one animation.

use super::buffer::{Buffer, ViewUsage};
use super::{GENERATOR, complete, images, materials, meshes, rig, write_container, write_licenses};
use crate::asset::rig::{Bone, Node, Skin, Transform};
use crate::formats::baked_scene::{
    BakedPart, Geometry, MaterialTable, Person, SceneWriter, Stage, TICKS_PER_FRAME, Timeline, Written,
    fingerprint, without_repeats,
};
use crate::formats::gltf::json::object;
use crate::{Model, Result};
use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::io::Write;

/// glTF's sun is in lux, and Blender takes this many for each watt of its own.
const LUX_PER_WATT: f32 = 683.0;

pub(crate) struct GlbSceneWriter<'a> {
    out: &'a mut dyn Write,
    timeline: Timeline,
    root: Value,
    buffer: Buffer,
    table: MaterialTable,
    nodes: Vec<Value>,
    top_nodes: Vec<usize>,
    /// Each group's name, and its people's nodes.
    groups: Vec<(String, Vec<usize>)>,
    meshes: Vec<Value>,
    known_meshes: FxHashMap<u64, usize>,
    skins: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    lost: Vec<String>,
}

impl<'a> GlbSceneWriter<'a> {
    pub fn new(stage: &Stage, out: &'a mut dyn Write) -> Self {
        let copyright = (!stage.copyright.is_empty()).then(|| stage.copyright.join("\n"));
        let mut writer = Self {
            out,
            timeline: stage.timeline,
            root: json!({"asset": {"version": "2.0", "generator": GENERATOR, "copyright": copyright}, "scene": 0}),
            buffer: Buffer::default(),
            table: MaterialTable::default(),
            nodes: Vec::new(),
            top_nodes: Vec::new(),
            groups: stage.group_names.iter().map(|name| (name.clone(), Vec::new())).collect(),
            meshes: Vec::new(),
            known_meshes: FxHashMap::default(),
            skins: Vec::new(),
            samplers: Vec::new(),
            channels: Vec::new(),
            lost: Vec::new(),
        };
        writer.table.contents.licenses.clone_from(&stage.licenses);
        writer.add_camera_and_sun(stage);
        for model in &stage.set {
            let meshes: Vec<usize> =
                model.geometry.parts.iter().map(|part| writer.mesh(&model.geometry, part, &[])).collect();
            for placement in &model.placements {
                let add_use = |&(part, rest): &(usize, Transform)| {
                    writer.node(&model.geometry.parts[part].name, rest, json!({"mesh": meshes[part]}))
                };
                let children: Vec<usize> = model.uses.iter().map(add_use).collect();
                let node = writer.node(&model.name, *placement, json!({"children": children}));
                writer.top_nodes.push(node);
            }
        }
        writer
    }

    fn add_camera_and_sun(&mut self, stage: &Stage) {
        let first = stage.cameras[0];
        self.root["cameras"] = json!([{"name": "camera", "type": "perspective",
            "perspective": {"yfov": first.field_of_view, "aspectRatio": 16.0 / 9.0, "znear": first.near}}]);
        if stage.cameras.iter().any(|camera| (camera.field_of_view - first.field_of_view).abs() > 1e-4) {
            self.lost.push("the camera's zoom, which USD would keep,".to_owned());
        }
        let camera = self.node("camera", first.placement, json!({"camera": 0}));
        self.animate(
            camera,
            (0..)
                .map(|frame| frame * TICKS_PER_FRAME)
                .zip(stage.cameras.iter().map(|camera| camera.placement)),
        );
        // An animation lasts until its last key, though everything may have stopped before.
        if self.channels.is_empty() && self.timeline.last_frame > 0 {
            let ends =
                [0, self.timeline.last_tick()].map(|tick| (tick, first.placement.translation.to_array()));
            self.add_track(camera, ("translation", 3, "LINEAR"), &ends);
        }

        let strength = stage.sun.max_element();
        let color = if strength > 0.0 { stage.sun / strength } else { Vec3::ONE };
        self.root["extensions"]["KHR_lights_punctual"]["lights"] = json!([{"name": "sun", "type": "directional", "color": color.to_array(), "intensity": LUX_PER_WATT * strength}]);
        let rest =
            Transform { rotation: Quat::from_rotation_arc(Vec3::Z, stage.to_sun), ..Transform::default() };
        let sun = self.node("sun", rest, json!({"extensions": {"KHR_lights_punctual": {"light": 0}}}));
        self.top_nodes.extend([camera, sun]);
    }

    fn node(&mut self, name: &str, rest: Transform, mut fields: Value) -> usize {
        self.buffer.has_overflowed |= !rest.affine().is_finite();
        let mut entry = rig::node(
            Value::Null,
            &Node { name: name.to_owned(), rest, ..Node::default() },
            None,
            &mut self.buffer,
        );
        object(&mut entry).retain(|_, field| !field.is_null());
        object(&mut entry).append(object(&mut fields));
        self.nodes.push(entry);
        self.nodes.len() - 1
    }

    fn mesh(&mut self, geometry: &Geometry, part: &BakedPart, targets: &[String]) -> usize {
        let primitive = |mesh: &crate::Mesh| {
            let mut primitive = meshes::vertices(mesh, &mut self.buffer);
            primitive["indices"] = self.buffer.integers(&mesh.faces.items, 1, ViewUsage::Indices).into();
            primitive["material"] = self
                .table
                .add(geometry.materials[mesh.face_materials[0] as usize].clone(), &geometry.images)
                .into();
            primitive
        };
        let mut mesh =
            json!({"name": part.name, "primitives": part.meshes.iter().map(primitive).collect::<Value>()});
        if !part.targets.is_empty() {
            mesh["extras"]["targetNames"] =
                part.targets.iter().map(|&target| targets[target].clone()).collect();
        }
        *self.known_meshes.entry(fingerprint(mesh.to_string())).or_insert_with(|| {
            self.meshes.push(mesh);
            self.meshes.len() - 1
        })
    }

    fn add_track(
        &mut self,
        node: usize,
        (path, width, interpolation): (&str, usize, &str),
        samples: &[(u32, impl AsRef<[f32]>)],
    ) {
        if samples.len() < 2 {
            return;
        }
        let mut times: Vec<f32> = samples.iter().map(|sample| self.timeline.seconds(sample.0)).collect();
        // Late in a long scene, ticks can be closer together than numbers are.
        (1..times.len()).for_each(|key| times[key] = times[key].max(times[key - 1].next_up()));
        let values: Vec<f32> = samples.iter().flat_map(|sample| sample.1.as_ref()).copied().collect();
        let (input, output) =
            (self.buffer.times(&times), self.buffer.floats(&values, width, ViewUsage::Other));
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    /// Adds a track for each property that changes.
    fn animate(&mut self, node: usize, samples: impl Iterator<Item = (u32, Transform)> + Clone) {
        let column = |of: fn(Transform) -> Vec3| {
            without_repeats(samples.clone().map(|(tick, own)| (tick, of(own).to_array())))
        };
        self.add_track(node, ("translation", 3, "LINEAR"), &column(|own| own.translation));
        self.add_track(node, ("scale", 3, "LINEAR"), &column(|own| own.scale));
        self.add_track(
            node,
            ("rotation", 4, "LINEAR"),
            &without_repeats(samples.map(|(tick, own)| (tick, own.rotation.to_array()))),
        );
    }
}

impl SceneWriter for GlbSceneWriter<'_> {
    fn add(&mut self, person: &Person) -> Result<()> {
        let (keys, first_joint) = (&person.keys, self.nodes.len());
        let children_of = |parent: Option<usize>| -> Vec<usize> {
            person
                .joints
                .iter()
                .zip(first_joint..)
                .filter(|(joint, _)| joint.parent == parent)
                .map(|(_, node)| node)
                .collect()
        };
        for (index, joint) in person.joints.iter().enumerate() {
            let node =
                self.node(&joint.name, keys[0].locals[index], json!({"children": children_of(Some(index))}));
            self.animate(node, keys.iter().map(|key| (key.tick, key.locals[index])));
        }
        let joints = person
            .joints
            .iter()
            .zip(first_joint..)
            .map(|(joint, node)| Bone { node, node_from_mesh: joint.bind.inverse() });
        self.skins.push(rig::skin(json!({}), &Skin { joints: joints.collect() }, &mut self.buffer));

        // The meshes go with their person, since engines cull a skinned mesh by the place of its node.
        let mut children = children_of(None);
        for part in &person.geometry.parts {
            let weights = without_repeats(keys.iter().map(|key| {
                (key.tick, Vec::from_iter(part.targets.iter().map(|&target| key.weights[target])))
            }));
            let mesh = self.mesh(&person.geometry, part, &person.targets);
            let node = self.node(
                &part.name,
                Transform::default(),
                json!({"mesh": mesh, "skin": self.skins.len() - 1, "weights": weights[0].1}),
            );
            self.add_track(node, ("weights", 1, "LINEAR"), &weights);
            children.push(node);
        }
        // Plain glTF cannot hide a node, so someone who is absent has no size.
        let scales = without_repeats(
            keys.iter().map(|key| (key.tick, (key.placement.scale * f32::from(key.is_present)).to_array())),
        );
        let name = format!("{}_{}", self.groups[person.group].0, person.index);
        let node = self.node(&name, keys[0].placement, json!({"children": children}));
        self.animate(node, keys.iter().map(|key| (key.tick, key.placement.rigid())));
        self.add_track(node, ("scale", 3, "STEP"), &scales);
        self.groups[person.group].1.push(node);
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<Written> {
        for (name, people) in std::mem::take(&mut self.groups).into_iter().filter(|group| !group.1.is_empty())
        {
            let node = self.node(&name, Transform::default(), json!({"children": people}));
            self.top_nodes.push(node);
        }
        let Self {
            out,
            mut root,
            mut buffer,
            table,
            nodes,
            top_nodes,
            meshes,
            skins,
            samplers,
            channels,
            lost,
            ..
        } = *self;
        let looks = Model::new(table.contents)?;
        materials::write(&looks, &mut root);
        images::write(&looks, &mut root, &mut buffer)?;
        write_licenses(&looks, &mut root["asset"]);
        root["scenes"] = json!([{"name": "scene", "nodes": top_nodes}]);
        [root["nodes"], root["meshes"], root["skins"]] = [nodes, meshes, skins].map(Value::from);
        if !channels.is_empty() {
            root["animations"] = json!([{"name": "scene"}]);
            [root["animations"][0]["samplers"], root["animations"][0]["channels"]] =
                [samplers, channels].map(Value::from);
        }
        complete(&mut root, &mut buffer)?;
        write_container(&root, &buffer.bytes, out)?;
        Ok(Written { lost, ..Written::default() })
    }
}
