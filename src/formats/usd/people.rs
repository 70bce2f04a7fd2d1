//! A person as UsdSkel: a transform, an animation, and a reference to a body.

use super::library::Library;
use super::prim::{Names, Prim};
use super::value::{Tuple, Value, array, matrices, token, tokens, vectors};
use super::xform::{placed, samples};
use crate::Result;
use crate::asset::mesh::float_bits;
use crate::formats::baked_scene::{Key, Person, Timeline, fingerprint, without_repeats};
use glam::Vec3;

/// Someone who is absent is invisible, and also this fraction of their size, since Blender does not read visibility.
const ABSENT_SCALE: f32 = 1e-5;
/// They appear and vanish within this fraction of a frame.
const INSTANT: f64 = 1e-3;

/// `path` is that of the prim's parent.
pub(super) fn person(
    person: &Person,
    (path, name): (&str, &str),
    timeline: &Timeline,
    library: &mut Library,
    is_instance: bool,
) -> Result<Prim> {
    let (mut joint_names, mut target_names) = (Names::default(), Names::default());
    let mut joints: Vec<String> = Vec::new();
    for joint in &person.joints {
        let name = joint_names.add(&joint.name, "joint");
        joints.push(joint.parent.map_or(name.clone(), |parent| format!("{}/{name}", joints[parent])));
    }
    let targets: Vec<String> = person.targets.iter().map(|name| target_names.add(name, "shape")).collect();
    let (keys, carrier) = (&person.keys, carrier(person));
    let shift = |key: &Key| {
        carrier.map_or(Vec3::ZERO, |joint| {
            let above =
                std::iter::successors(person.joints[joint].parent, |&above| person.joints[above].parent);
            let moved = key.locals[joint].translation - keys[0].locals[joint].translation;
            above.fold(moved, |moved, above| key.locals[above].affine().transform_vector3(moved))
        })
    };

    let column = |of: &dyn Fn(&Key) -> Value| samples(timeline, keys.iter().map(|key| (key.tick, of(key))));
    let translations = |key: &Key| {
        vectors(if carrier.is_some() { &keys[0] } else { key }.locals.iter().map(|local| local.translation))
    };
    let scales = |key: &Key| array(Tuple::Half3, key.locals.iter().map(|local| local.scale.to_array()));
    let rotations = |key: &Key| array(Tuple::Quatf, key.locals.iter().map(|local| local.rotation.to_array()));
    // Blender reads only time samples, so rotations and weights have one even if they hold still.
    let mut motion = Prim::def("SkelAnimation", "motion")
        .uniform("token[]", "joints", tokens(&joints))
        .animate("float3[]", "translations", column(&translations))
        .animate("half3[]", "scales", column(&scales))
        .sample("quatf[]", "rotations", column(&rotations));
    if !targets.is_empty() {
        let weights = column(&|key| Value::Array(Tuple::Float, key.weights.clone()));
        motion = motion.uniform("token[]", "blendShapes", tokens(&targets)).sample(
            "float[]",
            "blendShapeWeights",
            weights,
        );
    }

    let reach = keys.iter().map(|key| shift(key).abs()).fold(Vec3::ZERO, Vec3::max);
    let mut body = Prim::def("SkelRoot", "body")
        .applying(&["SkelBindingAPI"])
        .referencing(&[&body(person, &joints, &targets, library)?])
        .relate("skel:animationSource", [format!("{path}/{name}/motion")])
        .set("float3[]", "extent", vectors([person.bounds.min - reach, person.bounds.max + reach]))
        .animate("float3", "xformOp:translate", column(&|key| shift(key).into()))
        .uniform("token[]", "xformOpOrder", tokens(["xformOp:translate"]));
    if is_instance {
        body = body.meta("instanceable", Value::Bool(true));
    }

    let presence = without_repeats(keys.iter().map(|key| (key.tick, key.is_present)));
    let scale =
        |is_present: bool| Value::from(keys[0].placement.scale * if is_present { 1.0 } else { ABSENT_SCALE });
    let mut scales = vec![(timeline.frame(presence[0].0), scale(presence[0].1))];
    for pair in presence.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
        let frame = timeline.frame(pair[1].0);
        scales.extend([(frame - INSTANT, scale(pair[0].1)), (frame, scale(pair[1].1))]);
    }
    let visibility = presence
        .iter()
        .map(|&(tick, is_present)| (tick, token(if is_present { "inherited" } else { "invisible" })));
    Ok(placed(
        Prim::def("Xform", name),
        timeline,
        keys.iter().map(|key| (key.tick, key.placement)),
        Some(scales),
    )
    .animate("token", "visibility", samples(timeline, visibility))
    .with_children([motion, body]))
}

/// The only joint whose translation changes, if it carries the whole body as hips do. USD would repeat every joint's
/// translation at every sample for its sake, so the body's own transform moves instead.
fn carrier(person: &Person) -> Option<usize> {
    let Person { joints, keys, geometry, .. } = person;
    let mut moving = (0..joints.len()).filter(|&joint| {
        keys.iter().any(|key| key.locals[joint].translation != keys[0].locals[joint].translation)
    });
    let carrier = moving.next().filter(|_| moving.next().is_none())?;
    let mut is_carried = vec![false; joints.len()];
    (0..joints.len()).for_each(|joint| {
        is_carried[joint] = joint == carrier || joints[joint].parent.is_some_and(|parent| is_carried[parent])
    });
    let influences = geometry
        .parts
        .iter()
        .flat_map(|part| &part.meshes)
        .flat_map(|mesh| &mesh.influences)
        .flat_map(|all| &all.items);
    influences.into_iter().all(|one| is_carried[one.joint as usize]).then_some(carrier)
}

/// Returns the path of the skeleton and meshes, which people who look alike share.
fn body(person: &Person, joints: &[String], targets: &[String], library: &mut Library) -> Result<String> {
    let (mut names, mut key, mut meshes) = (Names::default(), joints.concat(), Vec::new());
    let skeleton_name = names.add("skeleton", "");
    for part in &person.geometry.parts {
        meshes.extend(library.meshes(&person.geometry, part, targets, &mut names, &mut key)?);
    }
    let binds = || person.joints.iter().map(|joint| joint.bind);
    let key = fingerprint((key, Vec::from_iter(binds().map(|bind| float_bits(bind.to_cols_array())))));
    Ok(library.share("body", key, |name, path| {
        let rests = person.joints.iter().map(|joint| {
            joint.parent.map_or(joint.bind, |parent| person.joints[parent].bind.inverse() * joint.bind)
        });
        let skeleton = Prim::def("Skeleton", &skeleton_name)
            .applying(&["SkelBindingAPI"])
            .uniform("token[]", "joints", tokens(joints))
            .uniform("matrix4d[]", "bindTransforms", matrices(binds()))
            .uniform("matrix4d[]", "restTransforms", matrices(rests));
        let bound =
            meshes.into_iter().map(|mesh| mesh.relate("skel:skeleton", [format!("{path}/{skeleton_name}")]));
        Prim::def("SkelRoot", name).with_children([skeleton].into_iter().chain(bound))
    }))
}
