//! Binds the generated parts to the cage, and writes the human and the cage as glTF.

use super::body::Body;
use super::dataset::Dataset;
use super::features;
use super::modelling::{Attachment, Finish, Layer, Part, Piece};
use super::progress::{InstallProgress, Report};
use super::wardrobe;
use crate::asset::mesh::Delta;
use crate::asset::model::{Contents, Image, KeptAttributes, LAYER_EXTRA, MeshGroup, Texture};
use crate::asset::rig::{Bone, Hierarchy, Node, Skin, rest_pose};
use crate::formats::makehuman::{Anchor, Following, GENITAL_VERTICES, VERTEX_COUNT};
use crate::formats::{BuiltIn, deserialize_jsonc, to_glb_hiding};
use crate::{Attribute, Material, Mesh, Model, Result, animation};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) const CREDIT: &str = "The body, its morph targets and its skeleton are by the MakeHuman team, and the facial shapes by \
    Mika Suominen. Both are CC0.";
const DEFAULT_PARTS: [&str; 9] =
    ["body", "eyes", "teeth", "brows", "short_hair", "t_shirt", "jeans", "sneakers", "phone"];
/// A face is hidden only if it is this far inside what covers it, since a hem lets one see a little way in.
const COVER_MARGIN: f32 = 0.018;
/// Two vertices that span the head's width, its height and its depth, and two that span the body's height.
const HEAD_SPANS: [[u32; 2]; 3] = [[5399, 11998], [791, 881], [962, 5320]];
const BODY_SPAN: [u32; 2] = [881, 19151];

/// Returns the files of the cage and of the human.
pub(super) fn build(dataset: &Dataset, report: Report) -> Result<[Vec<u8>; 2]> {
    let begin = |doing: &'static str, fraction: f32| report(InstallProgress { doing, fraction });
    begin("shaping the body", 0.3);
    let body = Body::new(dataset)?;
    begin("making skin and hair", 0.5);
    let mut parts = features::parts(&body, dataset)?;
    begin("making clothes", 0.65);
    let bare = parts.remove(0);
    parts.insert(0, wardrobe::with_underclothes(&body, bare)?);
    parts.extend(wardrobe::parts(&body)?);
    begin("fitting them", 0.8);
    let human = human(&body, &parts)?;
    begin("adding clips", 0.9);
    let human = animation::with_clips_from(&human, &BuiltIn::Everyday.model()?)?;
    begin("writing", 0.95);
    let hidden: Vec<&str> =
        parts.iter().map(|part| part.name).filter(|name| !DEFAULT_PARTS.contains(name)).collect();
    Ok([to_glb_hiding(&cage(&body)?, &[])?.bytes, to_glb_hiding(&human, &hidden)?.bytes])
}

/// A model of the skeleton, with a node for each group of meshes.
fn rigged(body: &Body, groups: Vec<MeshGroup>, mut contents: Contents) -> Result<Model> {
    contents.nodes.clone_from(&body.skeleton);
    let at_rest = Hierarchy::new(&body.skeleton)?.compose(&rest_pose(&body.skeleton));
    let joints =
        at_rest.iter().enumerate().map(|(node, at_rest)| Bone { node, node_from_mesh: at_rest.inverse() });
    contents.skins = vec![Skin { joints: joints.collect() }];
    contents.roots = vec![0];
    for (index, group) in groups.into_iter().enumerate() {
        contents.roots.push(contents.nodes.len());
        contents.nodes.push(Node {
            name: group.name.clone(),
            mesh: Some(index),
            skin: Some(0),
            ..Node::default()
        });
        contents.meshes.push(Arc::new(group));
    }
    contents.slider_groups.clone_from(&body.slider_groups);
    contents.source = Some(Arc::new(serde_json::json!({"asset": {"copyright": CREDIT}})));
    contents.materials.iter_mut().for_each(|material| material.is_edited = true);
    Model::new(contents)
}

/// MakeHuman's own vertices as points, for its garments to be fitted to.
fn cage(body: &Body) -> Result<Model> {
    let vertices: Vec<u32> = (0..VERTEX_COUNT).filter(|vertex| !GENITAL_VERTICES.contains(vertex)).collect();
    let anchors: Vec<Anchor> = vertices.iter().map(|&vertex| Anchor(vec![(vertex, 1.0)])).collect();
    let mut mesh = Mesh {
        positions: anchors.iter().map(|anchor| anchor.of(&body.cage.positions)).collect(),
        faces: (0..vertices.len() as u32).map(|point| [point]).collect(),
        face_materials: vec![0; vertices.len()],
        uv_sets: vec![Attribute::ByVertex(
            vertices.iter().map(|&vertex| Vec2::new(vertex as f32, 0.0)).collect(),
        )],
        ..Mesh::default()
    };
    body.cage.bind(
        &mut mesh,
        &anchors,
        Following { spans: [None; 3], tolerance: 0.0, has_expressions: true },
    );
    let mut meshes = vec![Mesh { normals: None, ..mesh }];
    let group = MeshGroup {
        name: "cage".to_owned(),
        target_names: body.cage.retain_used_targets(&mut meshes),
        meshes,
        ..MeshGroup::default()
    };
    let blend_space = Some(body.blend_space.clone());
    rigged(
        body,
        vec![group],
        Contents { materials: vec![Material::fallback()], blend_space, ..Contents::default() },
    )
}

fn human(body: &Body, parts: &[Part]) -> Result<Model> {
    let mut contents = Contents::default();
    let mut finishes: Vec<&Finish> = Vec::new();
    let mut material_of = |finish| {
        let is_same = |known: &&Finish, finish: &Finish| {
            known.material.name == finish.material.name && known.images == finish.images
        };
        finishes.iter().position(|known| is_same(known, finish)).unwrap_or_else(|| {
            finishes.push(finish);
            add_material(finish, &mut contents)
        }) as u32
    };
    let materials: Vec<Vec<u32>> = parts
        .iter()
        .map(|part| part.pieces.iter().map(|(_, finish)| material_of(finish)).collect())
        .collect();
    let group = |(part, materials): (&Part, &Vec<u32>)| {
        let meshes = part.pieces.iter().zip(materials).flat_map(|((piece, finish), &material)| {
            split_by_cover(&bound(body, part.attachment, piece, finish, material), piece, part, parts)
        });
        let mut meshes: Vec<Mesh> = meshes.collect();
        let target_names = body.cage.retain_used_targets(&mut meshes);
        let extras = serde_json::json!({LAYER_EXTRA: part.layer as u8});
        let group =
            MeshGroup { name: part.name.to_owned(), target_names, meshes, extras, ..MeshGroup::default() };
        // Tangents are generated now, to save that time whenever the model opens.
        MeshGroup { meshes: group.submeshes(&contents.materials, KeptAttributes::Everything), ..group }
    };
    let groups = parts.par_iter().zip(&materials).map(group).collect();
    contents.variety = deserialize_jsonc(include_str!("../../assets/human.json"))?;
    contents.blend_space = Some(body.blend_space.clone());
    rigged(body, groups, contents)
}

fn add_material(finish: &Finish, contents: &mut Contents) -> usize {
    let mut material = finish.material.clone();
    for (slot, bytes) in &finish.images {
        material.set_texture(*slot, Some(Texture::plain(contents.images.len())));
        contents.images.push(Some(Image {
            name: format!("{}_{slot:?}", material.name),
            bytes: Arc::clone(bytes),
            files: Vec::new(),
        }));
    }
    contents.materials.push(material);
    contents.materials.len() - 1
}

fn bound(body: &Body, attachment: Attachment, piece: &Piece, finish: &Finish, material: u32) -> Mesh {
    let of_points = || piece.points.iter();
    let mut mesh = Mesh {
        positions: piece.positions(),
        faces: piece.polygons(),
        face_materials: vec![material; piece.faces.len()],
        ..Mesh::default()
    };
    if finish.has_own_normals {
        let normals = of_points()
            .zip(piece.normals())
            .map(|(point, own)| point.normal.unwrap_or(own).normalize_or(Vec3::Y));
        mesh.normals = Some(Attribute::ByVertex(normals.collect()));
    }
    if !finish.images.is_empty() {
        mesh.uv_sets
            .push(Attribute::ByCorner(piece.faces.iter().flat_map(|face| &face.uvs).copied().collect()));
    }
    if of_points().any(|point| point.color != Vec3::ONE) {
        mesh.color_sets.push(Attribute::ByVertex(of_points().map(|point| point.color.extend(1.0)).collect()));
    }
    let head_spans = std::array::from_fn(|axis| Some((HEAD_SPANS[axis], axis)));
    let (spans, tolerance) = match attachment {
        Attachment::Body => ([Some((BODY_SPAN, 1)); 3], 0.0012),
        Attachment::Head if finish.is_loose => (head_spans, 0.0025),
        Attachment::Head => (head_spans, 0.0006),
        Attachment::Face => (head_spans, 0.0001),
    };
    let anchors: Vec<Anchor> = of_points().map(|point| point.anchor.clone()).collect();
    if finish.unfolded_by.is_some() {
        mesh.positions = of_points().map(|point| point.site).collect();
    }
    body.cage.bind(
        &mut mesh,
        &anchors,
        Following { spans, tolerance, has_expressions: attachment == Attachment::Face },
    );
    if let Some(name) = finish.unfolded_by {
        let unfolding = of_points().zip(0..).map(|(point, index)| Delta {
            index,
            position: point.position - point.site,
            ..Delta::default()
        });
        let unfolding: Vec<Delta> = unfolding.collect();
        let shapes = mesh.blend_shapes.iter().zip(&body.cage.targets);
        mesh.blend_shapes =
            shapes.map(|(own, target)| if target.name == name { &unfolding } else { own }.to_vec()).collect();
        Arc::make_mut(&mut mesh.names).unfolding_targets = vec![name.to_owned()];
    }
    mesh
}

/// Each mesh is a draw, so a piece is split into at most this many by what covers it.
fn max_meshes(layer: Layer) -> usize {
    match layer {
        Layer::Body => 9,
        Layer::Top => 5,
        _ => 3,
    }
}

/// Splits a mesh into sets of faces that the same parts cover.
fn split_by_cover(mesh: &Mesh, piece: &Piece, own: &Part, parts: &[Part]) -> Vec<Mesh> {
    let is_over = |other: &&Part| other.layer > own.layer && other.cover.is_some();
    let outer: Vec<&Part> = parts.iter().filter(is_over).collect();
    let mask_at = |site: Vec3| -> u64 {
        let covers = |other: &Part| other.cover.as_ref().is_some_and(|cover| cover(site) > COVER_MARGIN);
        outer.iter().enumerate().map(|(bit, other)| u64::from(covers(other)) << bit).sum()
    };
    let of_points: Vec<u64> = piece.points.iter().map(|point| mask_at(point.site)).collect();
    let of_face =
        |face: &[u32]| face.iter().fold(u64::MAX, |mask, &corner| mask & of_points[corner as usize]);
    let masks = merged_masks(mesh.faces.iter().map(of_face).collect(), max_meshes(own.layer));
    let split = |mask: u64| {
        let mut covered = mesh.with_faces(|face| masks[face] == mask);
        let names = outer
            .iter()
            .enumerate()
            .filter(|(bit, _)| mask >> bit & 1 == 1)
            .map(|(_, other)| other.name.to_owned());
        Arc::make_mut(&mut covered.names).covering_parts = names.collect();
        covered
    };
    crate::base::sorted::sorted_unique(masks.iter().copied()).into_iter().map(split).collect()
}

/// Clears as few bits as it can until at most `count` masks differ. A face that loses a bit is drawn under that part.
fn merged_masks(mut masks: Vec<u64>, count: usize) -> Vec<u64> {
    loop {
        let mut uses = BTreeMap::<u64, u32>::new();
        masks.iter().for_each(|&mask| *uses.entry(mask).or_default() += 1);
        let pairs = uses.iter().flat_map(|a| uses.range(..a.0).map(move |b| (a, b)));
        let loss = |((a, of_a), (b, of_b)): &((&u64, &u32), (&u64, &u32))| {
            *of_a * (*a & !*b).count_ones() + *of_b * (*b & !*a).count_ones()
        };
        let Some(((&a, _), (&b, _))) = pairs.min_by_key(loss).filter(|_| uses.len() > count) else {
            return masks;
        };
        masks.iter_mut().filter(|mask| **mask == a || **mask == b).for_each(|mask| *mask = a & b);
    }
}
