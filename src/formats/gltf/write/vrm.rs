//! Writes VRM 1.0: a GLB with a humanoid's bones, expressions, gaze, spring bones and metadata.

use super::vrm_expressions::expressions;
use super::vrm_meta::{VrmOptions, meta, stricter_terms};
use super::{Glb, write_model};
use crate::asset::humanoid::{EyeRange, Eyes, Role, Side};
use crate::asset::model::LICENSE_EXTRA;
use crate::asset::rig::SpringJoint;
use crate::formats::gltf::extensions::SPRING_BONE;
use crate::formats::gltf::json::{index, items, number};
use crate::{Model, Result, Warning};
use glam::Vec3;
use serde_json::{Map, Value, json};

pub(super) const EXTENSION: &str = "VRMC_vrm";
/// An eye that its file says nothing about turns fully at a gaze of this many degrees.
const FULL_GAZE: f32 = 40.0;

/// The model must be in the rest pose that VRM requires, and have its humanoid map in `roles`.
pub(crate) fn to_vrm(model: &Model, options: &VrmOptions) -> Result<Glb> {
    let mut has_face = false;
    let mut file = write_model(model, &[], |root, materials| {
        let bones: Map<_, _> =
            model.file().roles.iter().map(|(role, node)| (role.to_string(), json!({"node": node}))).collect();
        let expressions = expressions(model, root, materials);
        has_face = expressions["preset"].as_object().is_some_and(|presets| !presets.is_empty());
        root["extensions"][EXTENSION] = json!({
            "specVersion": "1.0",
            "meta": meta(model, options),
            "humanoid": {"humanBones": bones},
            "firstPerson": first_person(model, root),
            "lookAt": look_at(model, !expressions["preset"]["lookLeft"].is_null()),
            "expressions": expressions,
        });
        // The first licence is now the avatar's own metadata.
        if let Some(Value::Array(licenses)) = root["asset"]["extras"].get_mut(LICENSE_EXTRA) {
            *licenses = licenses.iter().skip(1).cloned().collect();
        }
        root["extensions"][SPRING_BONE] = spring_bones(model, root);
    })?;
    let reason = "no slider has the name of a standard expression, so apps cannot make it blink or speak";
    file.warnings.extend((!has_face).then(|| Warning::repaired("the avatar", reason)));
    file.warnings.extend(stricter_terms(model));
    Ok(file)
}

fn source_extensions(model: &Model) -> &Value {
    model.file().source.as_deref().map_or(&Value::Null, |source| &source["extensions"])
}

/// Apps hide the head by themselves where a file says nothing.
fn first_person(model: &Model, root: &Value) -> Value {
    let source = source_extensions(model);
    let new = items(&source[EXTENSION]["firstPerson"]["meshAnnotations"])
        .map(|one| (index(&one["node"]), &one["type"]));
    let old = items(&source["VRM"]["firstPerson"]["meshAnnotations"]).map(|one| {
        let node = items(model.file().source.as_deref().map_or(&Value::Null, |source| &source["nodes"]))
            .position(|node| node["mesh"] == one["mesh"]);
        (node, &one["firstPersonFlag"])
    });
    let annotation = |(node, kind): (Option<usize>, &Value)| {
        let kinds = ["auto", "both", "thirdPersonOnly", "firstPersonOnly"];
        let kind = kinds
            .into_iter()
            .find(|known| kind.as_str().is_some_and(|kind| kind.eq_ignore_ascii_case(known)))?;
        Some(json!({"node": node.filter(|&node| !root["nodes"][node]["mesh"].is_null())?, "type": kind}))
    };
    let annotations: Vec<Value> = new.chain(old).filter_map(annotation).collect();
    (!annotations.is_empty()).then(|| json!({"meshAnnotations": annotations})).into()
}

fn look_at(model: &Model, has_look_expressions: bool) -> Value {
    let place = |role: Role| Some(Vec3::from(model.at_rest()[*model.file().roles.get(&role)?].translation));
    let between_eyes = place(Role::Eye(Side::Left))
        .zip(place(Role::Eye(Side::Right)))
        .map(|(left, right)| left.midpoint(right));
    let eyes = model.file().eyes.unwrap_or_else(|| {
        let eyes = Eyes::fallback(between_eyes.is_none());
        let range = if eyes.use_expressions { EyeRange { gaze: FULL_GAZE, ..eyes.up } } else { eyes.up };
        Eyes { inward: range, outward: range, down: range, up: range, ..eyes }
    });
    if between_eyes.is_none() && !has_look_expressions {
        return Value::Null;
    }
    let head = model.at_rest()[model.file().roles[&Role::Head]];
    let source = source_extensions(model);
    let [new, old] = [
        &source[EXTENSION]["lookAt"]["offsetFromHeadBone"],
        &source["VRM"]["firstPerson"]["firstPersonBoneOffset"],
    ];
    let stated = |axis: usize, name: &str| number(&new[axis], number(&old[name], 0.0));
    let offset = Some(Vec3::new(0.0, stated(1, "y"), stated(2, "z")))
        .filter(|offset| *offset != Vec3::ZERO)
        .or(between_eyes.or_else(|| eyes_by_motion(model)).map(|eyes| head.inverse().transform_point3(eyes)));
    let range =
        |range: EyeRange| json!({"inputMaxValue": range.gaze.clamp(0.0, 180.0), "outputScale": range.end});
    json!({
        "type": if eyes.use_expressions { "expression" } else { "bone" },
        "offsetFromHeadBone": offset.map(|offset| offset.to_array()),
        "rangeMapHorizontalInner": range(eyes.inward),
        "rangeMapHorizontalOuter": range(eyes.outward),
        "rangeMapVerticalDown": range(eyes.down),
        "rangeMapVerticalUp": range(eyes.up),
    })
}

/// The middle of the vertices that ARKit's upward looks move, for a face with no joints in its eyes.
fn eyes_by_motion(model: &Model) -> Option<Vec3> {
    let mut points = Vec::new();
    for part in model.parts() {
        let palette = part.palette(model.at_rest());
        for mesh in &part.group.meshes {
            let looks = mesh
                .blend_shapes
                .iter()
                .zip(&part.group.target_names)
                .filter(|(_, name)| name.contains("eyeLookUp"));
            let vertices = looks.flat_map(|(deltas, _)| deltas).map(|delta| delta.index as usize);
            points.extend(vertices.map(|vertex| {
                part.model_from_vertex(&palette, mesh, vertex).transform_point3(mesh.positions[vertex])
            }));
        }
    }
    (!points.is_empty()).then(|| points.iter().sum::<Vec3>() / points.len() as f32)
}

/// VRM 1.0 needs a node for the end of each spring, which this adds where it was implied.
fn spring_bones(model: &Model, root: &mut Value) -> Value {
    let mut all = model.file().spring_bones.clone();
    all.springs.retain(|spring| !spring.joints.is_empty());
    if all.springs.is_empty() {
        return Value::Null;
    }
    for spring in &mut all.springs {
        let last = spring.joints[spring.joints.len() - 1];
        let Some(nodes) = root["nodes"].as_array_mut() else { continue };
        let (node, tail) = (&model.nodes()[last.node], nodes.len());
        let Some(onward) = model.file().spring_bones.implied_tail(&node.rest) else { continue };
        nodes.push(json!({"name": format!("{}_end", node.name), "translation": onward.to_array()}));
        nodes[last.node]["children"] =
            items(&nodes[last.node]["children"]).cloned().chain([tail.into()]).collect();
        spring.joints.push(SpringJoint { node: tail, ..last });
    }
    // A group must have a collider, and dropping one renumbers the rest.
    let is_filled: Vec<bool> = all.collider_groups.iter().map(|group| !group.colliders.is_empty()).collect();
    all.collider_groups.retain(|group| !group.colliders.is_empty());
    for spring in &mut all.springs {
        spring.collider_groups.retain(|&group| is_filled[group]);
        spring
            .collider_groups
            .iter_mut()
            .for_each(|group| *group = is_filled[..*group].iter().filter(|is_filled| **is_filled).count());
    }
    let mut entry = json!(all);
    entry["specVersion"] = "1.0".into();
    entry
}
