//! Writes meshes as glTF primitives, with sparse morph targets.

use super::buffer::{Buffer, ViewUsage};
use crate::asset::mesh::{BoundingBox, Delta, MAX_UV_SETS, Mesh, SubmeshAttributes};
use crate::asset::model::MeshGroup;
use crate::formats::gltf::json::object;
use crate::{Attribute, Model};
use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

/// Returns `None` if the group has no faces, which glTF does not allow.
pub(super) fn mesh(
    model: &Model,
    (materials, new_indices): (&Value, &[Option<usize>]),
    group: &MeshGroup,
    weights: &[f32],
    buffer: &mut Buffer,
) -> Option<Value> {
    let mut primitives = Vec::new();
    let materials_of = |mesh| Mesh::materials(mesh).into_iter().map(move |material| (mesh, material));
    for (mesh, material) in group.meshes.iter().flat_map(materials_of) {
        let mut submesh = mesh.submesh(material, &SubmeshAttributes::EVERYTHING);
        // glTF always tints by the first colour set, so a white one is put before any that must not tint.
        if !model.materials()[material as usize].vertex_color_is_base_color && !submesh.color_sets.is_empty()
        {
            submesh.color_sets.insert(0, Attribute::ByVertex(vec![Vec4::ONE; submesh.positions.len()]));
        }
        // glTF wants every set that a texture reads. One that is missing is drawn as zeros here too.
        let new_index = new_indices[material as usize];
        let wanted = new_index
            .map_or(0, |new_index| super::materials::uv_set_count(&materials[new_index]))
            .min(MAX_UV_SETS);
        while submesh.uv_sets.len() < wanted {
            submesh.uv_sets.push(Attribute::ByVertex(vec![Vec2::ZERO; submesh.positions.len()]));
        }
        let mut shared = vertices(&submesh, buffer);
        shared["material"] = new_index.into();
        let is_written =
            |name: &&String| super::written_nodes(model).any(|(node, _)| model.nodes()[node].name == **name);
        let covering: Vec<&String> = mesh.names.covering_parts.iter().filter(is_written).collect();
        for (key, names) in
            [("coveredBy", covering), ("unfoldedBy", mesh.names.unfolding_targets.iter().collect())]
        {
            if !names.is_empty() {
                shared["extras"][key] = json!(names);
            }
        }
        for (corners, mode) in [(3, 4), (2, 1), (1, 0)] {
            let indices: Vec<u32> =
                submesh.faces.iter().filter(|face| face.len() == corners).flatten().copied().collect();
            if !indices.is_empty() {
                let mut primitive = shared.clone();
                primitive["indices"] = buffer.integers(&indices, 1, ViewUsage::Indices).into();
                primitive["mode"] = mode.into();
                primitives.push(primitive);
            }
        }
    }
    let mut mesh = json!({"name": group.name, "extras": group.extras});
    mesh["extras"].as_object_mut().map(|extras| extras.remove("targetNames"));
    if !group.target_names.is_empty() {
        mesh["weights"] = weights.into();
        object(&mut mesh["extras"]).insert("targetNames".to_owned(), group.target_names.clone().into());
    }
    mesh["primitives"] = Some(primitives).filter(|primitives| !primitives.is_empty())?.into();
    Some(mesh)
}

/// A primitive's attributes and targets.
pub(super) fn vertices(mesh: &Mesh, buffer: &mut Buffer) -> Value {
    let extent = BoundingBox::of(mesh.positions.iter().copied());
    let positions = buffer.floats(cast_slice(&mesh.positions), 3, ViewUsage::Vertices);
    let mut attributes =
        json!({"POSITION": buffer.bounded(positions, extent.min.as_ref(), extent.max.as_ref())});
    let unit = |vector: Vec3, otherwise| {
        if vector.is_normalized() { vector } else { vector.normalize_or(otherwise) }
    };
    let mut add = |name: String, numbers: &[f32], width| {
        attributes[name] = buffer.floats(numbers, width, ViewUsage::Vertices).into()
    };
    if let Some(normals) = &mesh.normals {
        let normals: Vec<Vec3> = normals.values().iter().map(|&normal| unit(normal, Vec3::Y)).collect();
        add("NORMAL".to_owned(), cast_slice(&normals), 3);
    }
    let tangents = if mesh.normals.is_some() { mesh.tangents.as_ref() } else { None };
    if let Some(tangents) = tangents {
        let normalized = |tangent: &Vec4| unit(tangent.truncate(), Vec3::X).extend(tangent.w.signum());
        let tangents: Vec<Vec4> = tangents.values().iter().map(normalized).collect();
        add("TANGENT".to_owned(), cast_slice(&tangents), 4);
    }
    for (set, uvs) in mesh.uv_sets.iter().enumerate() {
        add(format!("TEXCOORD_{set}"), cast_slice(uvs.values()), 2);
    }
    for (set, colors) in mesh.color_sets.iter().enumerate() {
        let colors: Vec<Vec4> =
            colors.values().iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE)).collect();
        add(format!("COLOR_{set}"), cast_slice(&colors), 4);
    }
    let influences = || mesh.influences.iter().flat_map(|all| all.iter());
    for set in 0..influences().map(<[_]>::len).max().unwrap_or(0).div_ceil(4) {
        let fours = influences()
            .flat_map(|own| (0..4).map(|slot| own.get(4 * set + slot).copied().unwrap_or_default()));
        let (joints, weights): (Vec<u32>, Vec<f32>) = fours.map(|one| (one.joint, one.weight)).unzip();
        attributes[format!("JOINTS_{set}")] = buffer.integers(&joints, 4, ViewUsage::Vertices).into();
        attributes[format!("WEIGHTS_{set}")] = buffer.floats(&weights, 4, ViewUsage::Vertices).into();
    }

    type Field = fn(&Delta) -> Vec3;
    let fields: [(&str, Field, bool); 3] = [
        ("POSITION", |delta| delta.position, true),
        ("NORMAL", |delta| delta.normal, mesh.normals.is_some()),
        ("TANGENT", |delta| delta.tangent, tangents.is_some()),
    ];
    let is_used = |field: Field| mesh.blend_shapes.items.iter().any(|delta| field(delta) != Vec3::ZERO);
    let fields: Vec<_> = fields
        .into_iter()
        .filter(|&(name, field, present)| present && (name == "POSITION" || is_used(field)))
        .collect();
    let target = |deltas: &[Delta]| -> Value {
        let accessor = |&(name, field, _): &(&str, Field, bool)| {
            let entries = deltas.iter().map(|delta| (delta.index, field(delta)));
            (name.to_owned(), buffer.sparse(mesh.positions.len(), entries))
        };
        fields.iter().map(accessor).collect()
    };
    json!({"attributes": attributes, "targets": mesh.blend_shapes.iter().map(target).collect::<Value>()})
}
