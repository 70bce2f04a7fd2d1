//! Opens a MakeHuman garment as a model that has the human's skeleton and morph targets.

use super::cage::{Anchor, Cage, Following, SKIN_VERTICES};
use super::installed::InstalledFile;
use super::mhclo::Mhclo;
use super::mhmat;
use crate::asset::model::{Contents, Fit, MeshGroup};
use crate::base::error::{invalid, require};
use crate::base::limits;
use crate::formats::budget::{Budget, DELTA_BYTES};
use crate::formats::obj::IndexedObj;
use crate::formats::side_files::{find, read_file};
use crate::{Attribute, Material, Mesh, Model, Result, Warning};
use glam::Vec3;
use std::path::Path;
use std::sync::Arc;

/// Shorter deltas are left out.
const TOLERANCE: f32 = 0.0001;
/// About this many of the human's targets move any one vertex.
const DELTAS_PER_VERTEX: usize = 100;

pub(crate) fn read(bytes: &[u8], path: &Path) -> Result<Model> {
    // In a browser this always fails, and so the rest is left out of the download.
    InstalledFile::Cage.path()?;
    let file = Mhclo::parse(&encoding_rs::UTF_8.decode(bytes).0)?;
    let obj_path = find(path, &file.obj_file)
        .ok_or_else(|| invalid!("its mesh {:?} is not beside it", file.obj_file))?;
    let obj_bytes = read_file(&obj_path).map_err(|error| error.in_file(&obj_path))?;
    let obj = IndexedObj::read(&obj_bytes).map_err(|error| error.in_file(&obj_path))?;
    require!(!obj.faces.is_empty(), "its mesh {:?} has no faces", file.obj_file);
    require!(
        obj.positions.len() == file.vertices.len(),
        "it lists {} vertices, but its mesh {:?} has {}",
        file.vertices.len(),
        file.obj_file,
        obj.positions.len()
    );
    let budget = Budget::for_file(bytes);
    limits::DELTAS.check(file.vertices.len() * DELTAS_PER_VERTEX)?;
    budget.spend(file.vertices.len() * DELTAS_PER_VERTEX, DELTA_BYTES)?;

    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut contents = Contents { side_files: vec![obj_path], ..Contents::default() };
    let material = match file.material.as_ref().map(|stored| (stored, find(path, stored))) {
        Some((_, Some(found))) => {
            contents.side_files.push(found.clone());
            mhmat::read(&found, path, &budget, &mut contents).map_err(|error| error.in_file(&found))?
        }
        Some((stored, None)) => {
            contents.warnings.push(Warning::repaired(
                format!("material {stored:?}"),
                "it is not beside the garment, so a plain one is used",
            ));
            Material::fallback()
        }
        None => Material::fallback(),
    };
    contents.materials.push(Material { name: name.clone(), ..material });

    let rigged = InstalledFile::Cage.model()?;
    let cage = Cage::of(&rigged);
    let mut meshes = vec![fitted(&file, &obj, &cage)];
    let target_names = cage.retain_used_targets(&mut meshes);
    contents.nodes = rigged.nodes().to_vec();
    for node in contents.nodes.iter_mut().filter(|node| node.mesh.is_some()) {
        (node.name, node.default_weights) = (name.clone(), Vec::new());
    }
    let skin = SKIN_VERTICES.map(|vertex| (cage.positions[vertex as usize], file.hides[vertex as usize]));
    let Contents { roots, skins, slider_groups, blend_space, .. } = rigged.to_contents();
    Model::new(Contents {
        meshes: vec![Arc::new(MeshGroup { name, target_names, meshes, ..MeshGroup::default() })],
        fit: Some(Arc::new(Fit { layer: file.layer, skin: skin.collect() })),
        roots,
        skins,
        slider_groups,
        blend_space,
        ..contents
    })
}

fn fitted(file: &Mhclo, obj: &IndexedObj, cage: &Cage) -> Mesh {
    let scale = |axis: usize| {
        let across = |([a, b], modelled): ([u32; 2], f32)| {
            (cage.positions[a as usize] - cage.positions[b as usize])[axis].abs() / modelled
        };
        file.scales[axis].map_or(1.0, across)
    };
    let scale = Vec3::from([0, 1, 2].map(scale));
    let mut mesh = Mesh {
        positions: file
            .vertices
            .iter()
            .map(|(anchor, offset)| anchor.of(&cage.positions) + scale * offset)
            .collect(),
        faces: obj.faces.iter().map(|face| face.vertices.iter().copied()).collect(),
        face_materials: vec![0; obj.faces.len()],
        uv_sets: vec![Attribute::ByCorner(obj.faces.iter().flat_map(|face| &face.uvs).copied().collect())],
        ..Mesh::default()
    };
    Arc::make_mut(&mut mesh.names).uv_sets = vec!["uv".to_owned()];
    let anchors: Vec<Anchor> = file.vertices.iter().map(|(anchor, _)| anchor.clone()).collect();
    let spans = [0, 1, 2].map(|axis| file.scales[axis].map(|(ends, _)| (ends, axis)));
    cage.bind(&mut mesh, &anchors, Following { spans, tolerance: TOLERANCE, has_expressions: true });
    mesh
}
