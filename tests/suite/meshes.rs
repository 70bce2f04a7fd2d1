//! The mesh model and `get_submesh`: counts by hand, and seeded properties.

use crate::support::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shapewright::glam::{Mat4, Vec2, Vec3, Vec4, vec3};
use shapewright::{
    Attribute, CustomData, CustomMapping, Delta, Influence, Mesh, Submesh, SubmeshOptions, Topology, Winding,
};
use std::collections::BTreeSet;

fn options(change: impl FnOnce(&mut SubmeshOptions)) -> SubmeshOptions {
    let mut options = SubmeshOptions::default();
    change(&mut options);
    options
}

fn custom(mapping: CustomMapping, bytes: Vec<u8>) -> CustomData {
    CustomData { key: format!("{mapping:?}"), bytes, mapping }
}

/// With each face's own four vertices.
fn cube() -> Mesh {
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let positions = quads
        .as_flattened()
        .iter()
        .map(|&i: &u32| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32));
    Mesh::new(positions.collect(), Topology::Quads, &(0..24).collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_cube_welds_to_8_vertices_and_normals_or_custom_data_split_it_to_24() {
    let counts = |change: &dyn Fn(&mut SubmeshOptions)| {
        let submesh = cube().get_submesh(0, &options(change)).unwrap();
        (submesh.positions.len(), submesh.indices.len())
    };
    assert_eq!(counts(&|_| {}), (8, 36));
    assert_eq!(counts(&|options| options.normals = true), (24, 36));
    assert_eq!(
        counts(&|options| options.custom = vec![custom(CustomMapping::Polygon, (0..6).collect())]),
        (24, 36)
    );
    assert_eq!(
        counts(&|options| options.custom = vec![custom(CustomMapping::Polygon, vec![7; 18])]),
        (8, 36)
    );
    assert_eq!(counts(&|options| options.triangulate = false), (8, 24));
    assert_eq!(counts(&|options| options.weld = false), (24, 36));
}

#[test]
fn every_topology_makes_its_faces() {
    let faces = |topology| {
        Mesh::new(vec![Vec3::ZERO; 4], topology, &[0, 1, 2, 3])
            .unwrap()
            .faces()
            .map(<[u32]>::to_vec)
            .collect::<Vec<_>>()
    };
    assert_eq!(faces(Topology::Points), [[0], [1], [2], [3]]);
    assert_eq!(faces(Topology::Lines), [[0, 1], [2, 3]]);
    assert_eq!(faces(Topology::LineStrip), [[0, 1], [1, 2], [2, 3]]);
    assert_eq!(faces(Topology::LineLoop), [[0, 1], [1, 2], [2, 3], [3, 0]]);
    assert_eq!(faces(Topology::TriangleStrip), [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(faces(Topology::TriangleFan), [[1, 2, 0], [2, 3, 0]]);
    assert_eq!(faces(Topology::Polygons(&[4])), [[0, 1, 2, 3]]);
}

#[test]
fn arrays_that_do_not_agree_are_errors_with_both_figures() {
    let new = |topology, indices: &[u32]| Mesh::new(vec![Vec3::ZERO; 4], topology, indices).unwrap_err();
    assert_says(new(Topology::Triangles, &[0, 1, 9]), &["index 9", "4 vertices"]);
    assert_says(new(Topology::Triangles, &[0, 1, 2, 3]), &["4 indices", "Triangles"]);
    assert_says(new(Topology::Polygons(&[3, 3]), &[0, 1, 2, 3]), &["6 corners", "4 indices"]);
    assert_says(
        cube().with_normals(Attribute::ByCorner(vec![Vec3::Z; 5])).unwrap_err(),
        &["5 normals", "24 corners"],
    );
    assert_says(cube().with_materials(vec!["a".into()], vec![1; 6]).unwrap_err(), &["material 1"]);
    assert_says(
        cube().with_blend_shape("a", vec![Delta { index: 24, ..Delta::default() }]).unwrap_err(),
        &["vertex 24"],
    );
    assert_says(
        cube()
            .get_submesh(0, &options(|all| all.custom = vec![custom(CustomMapping::Polygon, vec![0; 7])]))
            .unwrap_err(),
        &["7 bytes", "6 polygons"],
    );
    let with_sets = |count| {
        (0..count).try_fold(cube(), |mesh, set| {
            mesh.with_uv_set(&format!("map{set}"), Attribute::ByVertex(vec![Vec2::ZERO; 24]))
        })
    };
    assert_says(with_sets(9).unwrap_err(), &["8 UV sets"]);
    assert_says(
        with_sets(8).unwrap().get_submesh(0, &options(|all| all.uv_sets = vec!["uv".into()])).unwrap_err(),
        &["\"uv\"", "map0", "map7"],
    );
    assert_says(cube().find_material("skin").unwrap_err(), &["skin", "default"]);
}

#[test]
fn tangents_colours_and_256_weights_come_by_name() {
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
    let uvs = |of: fn(Vec3) -> Vec2| Attribute::ByVertex(corners.iter().map(|&corner| of(corner)).collect());
    let joints = (0..256).map(|joint| (format!("j{joint}"), Mat4::IDENTITY)).collect();
    let mesh = Mesh::new(corners.clone(), Topology::Quads, &[0, 1, 2, 3])
        .and_then(|mesh| mesh.with_uv_set("plain", uvs(|p| Vec2::new(p.x, -p.y))))
        .and_then(|mesh| mesh.with_uv_set("mirrored", uvs(|p| -p.truncate())))
        .and_then(|mesh| {
            mesh.with_color_set("dirt", Attribute::ByCorner(vec![Vec4::new(0.1, 0.2, 0.3, 0.4); 4]))
        })
        .and_then(|mesh| {
            mesh.with_skin(joints, &vec![(0..256).map(|joint| Influence { joint, weight: 2.0 }).collect(); 4])
        })
        .unwrap();
    let all = options(|all| {
        (all.uv_sets, all.tangents, all.colors, all.vertex_groups) =
            (vec!["mirrored".into(), "plain".into()], true, true, true)
    });
    let submesh = mesh.get_submesh(0, &all).unwrap();
    assert_eq!(
        submesh.tangents,
        [
            ("mirrored".into(), vec![Vec4::new(-1.0, 0.0, 0.0, -1.0); 4]),
            ("plain".into(), vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4])
        ]
    );
    assert_eq!(submesh.color_sets, [("dirt".into(), vec![vec3(0.1, 0.2, 0.3); 4])]);
    assert_eq!(
        (submesh.vertex_groups.len(), &submesh.vertex_groups[255]),
        (256, &("j255".into(), vec![1.0 / 256.0; 4]))
    );
}

#[test]
fn a_models_meshes_join_in_model_space_with_mirrored_ones_rewound() {
    let mut file = quad_file(serde_json::json!({"name": "paper"}));
    file.json["nodes"] = serde_json::json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [0, 0, 2], "scale": [-1, 1, 1]}]);
    let mesh = file.model().mesh(&unshaped()).unwrap();
    let submesh =
        mesh.get_submesh(mesh.find_material("paper").unwrap(), &options(|all| all.normals = true)).unwrap();
    assert_eq!((submesh.positions[7].z, submesh.normals.clone()), (2.0, Some(vec![Vec3::Z; 8])));
    assert_eq!(area(&submesh), 2.0 * Vec3::Z);
    let mesh = arm().model().mesh(&unshaped().with_proportion("elbow", 1.0, 1.0)).unwrap();
    assert_eq!(
        (mesh.joints()[2].1.w_axis.y, mesh.blend_shapes().nth(2).unwrap().1[0].position),
        (3.0, Vec3::Z)
    );
}

fn area(submesh: &Submesh) -> Vec3 {
    let corners = submesh
        .indices
        .as_chunks::<3>()
        .0
        .iter()
        .map(|triangle| triangle.map(|vertex| submesh.positions[vertex as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum()
}

/// Values come from a tiny set, with both zeros, so that many corners are equal.
fn any_mesh() -> impl Strategy<Value = Mesh> {
    let vector = || prop::array::uniform3(prop::sample::select(vec![0.0, -0.0, 1.0f32])).prop_map(Vec3::from);
    let face = (prop::collection::vec((0..12u32, vector()), 3..7), 0..3u32);
    (prop::collection::vec(vector(), 12), prop::collection::vec(face, 1..200)).prop_map(
        |(positions, faces)| {
            let (indices, normals): (Vec<u32>, _) = faces.iter().flat_map(|face| face.0.clone()).unzip();
            let lengths: Vec<u32> = faces.iter().map(|face| face.0.len() as u32).collect();
            let mesh = Mesh::new(positions, Topology::Polygons(&lengths), &indices)
                .unwrap()
                .with_normals(Attribute::ByCorner(normals))
                .unwrap();
            mesh.with_materials(
                ["a", "b", "c"].map(String::from).into(),
                faces.iter().map(|face| face.1).collect(),
            )
            .unwrap()
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn welding_is_lossless_minimal_and_idempotent(mesh in any_mesh()) {
        let all = options(|all| (all.triangulate, all.normals) = (false, true));
        let mut corners = Vec::new();
        for (face, &material) in mesh.faces().zip(mesh.face_materials()) {
            let normals = &mesh.normals().unwrap().values()[corners.len()..];
            corners.extend(face.iter().zip(normals).map(|(&vertex, &normal)| (material, mesh.positions()[vertex as usize], normal)));
        }
        for material in 0..3 {
            let submesh = mesh.get_submesh(material as usize, &all).unwrap();
            let (lengths, normals) = (submesh.polygon_lengths.clone().unwrap(), submesh.normals.clone().unwrap());
            let found: Vec<_> = submesh.indices.iter().map(|&vertex| (material, submesh.positions[vertex as usize], normals[vertex as usize])).collect();
            prop_assert_eq!(found, corners.iter().copied().filter(|corner| corner.0 == material).collect::<Vec<_>>());
            let distinct: BTreeSet<_> = submesh.positions.iter().zip(&normals).map(|(a, b)| [*a, *b].map(|v| v.as_ivec3().to_array())).collect();
            prop_assert_eq!(distinct.len(), submesh.positions.len());
            let again = Mesh::new(submesh.positions.clone(), Topology::Polygons(&lengths), &submesh.indices).unwrap();
            prop_assert_eq!(again.with_normals(Attribute::ByVertex(normals)).unwrap().get_submesh(0, &all).unwrap(), submesh);
        }
    }

    #[test]
    fn custom_data_follows_its_corners_and_each_face_is_in_one_submesh(mesh in any_mesh(), weld: bool) {
        let vertices: Vec<u32> = mesh.faces().flatten().copied().collect();
        let faces: Vec<usize> = mesh.faces().enumerate().flat_map(|(index, face)| vec![index; face.len()]).collect();
        let numbered = |mapping, count: usize| custom(mapping, (0..count as u32).flat_map(|number| number.to_le_bytes().into_iter().take(3)).collect());
        let data = vec![numbered(CustomMapping::Corner, vertices.len()), numbered(CustomMapping::Vertex, 12), numbered(CustomMapping::Polygon, mesh.faces().len())];
        let all = options(|all| (all.triangulate, all.weld, all.custom) = (false, weld, data));
        let mut seen = Vec::new();
        for material in 0..3 {
            let submesh = mesh.get_submesh(material, &all).unwrap();
            for &index in &submesh.indices {
                let [corner, vertex, face] = [0, 1, 2].map(|set| &submesh.custom[set].1[3 * index as usize..]).map(|bytes| usize::from(bytes[0]) + 256 * usize::from(bytes[1]));
                prop_assert_eq!((vertices[corner] as usize, faces[corner], mesh.face_materials()[face] as usize), (vertex, face, material));
                prop_assert_eq!(submesh.positions[index as usize], mesh.positions()[vertex]);
                seen.push(corner);
            }
        }
        seen.sort_unstable();
        prop_assert_eq!(seen, (0..vertices.len()).collect::<Vec<_>>());
    }

    #[test]
    fn triangulation_keeps_area_and_winding(star in prop::collection::vec((0.2f32..2.0, -0.02f32..0.02), 4..24), tilt in 0f32..6.0) {
        let turn = shapewright::glam::Quat::from_axis_angle(vec3(0.6, 0.0, 0.8), tilt);
        let flat: Vec<Vec3> = star.iter().enumerate().map(|(i, &(radius, z))| (Vec2::from_angle(i as f32 / star.len() as f32 * std::f32::consts::TAU) * radius).extend(z)).collect();
        let expected: f32 = (0..flat.len()).map(|i| flat[i].cross(flat[(i + 1) % flat.len()]).z / 2.0).sum();
        let count = flat.len() as u32;
        let mut mesh = Mesh::new(flat.iter().map(|&point| turn * point).collect(), Topology::Polygons(&[count]), &(0..count).collect::<Vec<_>>()).unwrap();
        let submesh = mesh.get_submesh(0, &SubmeshOptions::default()).unwrap();
        let unsigned: f32 = submesh.indices.chunks(3).map(|triangle| {
            let [a, b, c] = [0, 1, 2].map(|corner| submesh.positions[triangle[corner] as usize]);
            (b - a).cross(c - a).dot(turn * Vec3::Z).abs() / 2.0
        }).sum();
        prop_assert!((unsigned - expected).abs() < 0.01 * expected && (area(&submesh).dot(turn * Vec3::Z) - expected).abs() < 1e-3);
        prop_assert!(area(&mesh.get_submesh(0, &options(|all| all.winding = Winding::Clockwise)).unwrap()).abs_diff_eq(-area(&submesh), 1e-4));
        mesh.reverse_winding();
        prop_assert!(area(&mesh.get_submesh(0, &SubmeshOptions::default()).unwrap()).abs_diff_eq(-area(&submesh), 1e-4));
    }

    #[test]
    fn the_two_orders_of_blend_shapes_hold_the_same_entries(shapes in prop::collection::vec(prop::collection::btree_map(0..24u32, 1..99u32, 0..9), 0..6)) {
        let (mut mesh, mut expected) = (cube(), BTreeSet::new());
        for (shape, entries) in (0..).zip(&shapes) {
            expected.extend(entries.iter().map(|(&vertex, &x)| (shape, vertex, x)));
            let deltas = entries.iter().rev().map(|(&index, &x)| Delta { index, position: Vec3::splat(x as f32), ..Delta::default() });
            mesh = mesh.with_blend_shape(&shape.to_string(), deltas.collect()).unwrap();
        }
        let by_shape = (0..).zip(mesh.blend_shapes()).flat_map(|(shape, (_, deltas))| deltas.iter().map(move |delta| (shape, delta.index, delta.position.x as u32)));
        let by_vertex = (0..).zip(mesh.blend_shapes_by_vertex()).flat_map(|(vertex, deltas)| deltas.into_iter().map(move |delta| (delta.index, vertex, delta.position.x as u32)));
        prop_assert_eq!(&by_shape.collect::<BTreeSet<_>>(), &expected);
        prop_assert_eq!(by_vertex.collect::<BTreeSet<_>>(), expected);
    }
}
