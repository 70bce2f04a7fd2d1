//! BVH files, as exporters write them.

use crate::support::*;
use shapewright::glam::{Quat, Vec3, vec3};
use shapewright::{Model, Result};
use std::fmt::Write;

const STICK: &str = include_str!("../files/stick.bvh");

fn open(bytes: impl AsRef<[u8]>) -> Result<Model> {
    let folder = Folder::new();
    folder.write("take.BVH", bytes);
    Model::open(folder.0.path().join("take.BVH"))
}

#[test]
fn every_spelling_gives_the_same_motion() {
    let utf16: Vec<u8> = format!("\u{feff}{STICK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        STICK.to_owned(),
        format!("\u{feff}{}\r\n\r\n\x1a", STICK.replace('\n', " \r\n")),
        STICK.replace('\n', "\r"),
        STICK
            .replace("\n\t{", " {")
            .replace("End Site", "end site")
            .replace("Frames: ", "FRAMES:\t")
            .replace("Xrot", "xRot"),
        STICK.replace("0\n\t\t\tCHANNELS", "0 CHANNELS"),
        STICK.replace('.', ","),
        STICK.replace("90 90 0 0 1 0", "90 90 0\n0 1 0"),
        // Positions that are changes to the offset.
        STICK.replace("0 0 0 1 0 0", "0 0 0 0 0 0").replace("0 1 0 90", "0 0 0 90"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let model =
            open(&bytes).unwrap_or_else(|error| panic!("{error}: {}", String::from_utf8_lossy(&bytes)));
        assert_eq!((model.joints(), model.warnings()), (vec!["Base", "Upper Arm", "Tip"], &[][..]));
        assert_eq!((model.clips()[0].name(), model.clips()[0].duration()), ("take", 0.5));
        // The first channel is the outermost turn.
        let places = ["Upper Arm", "Tip"].map(|joint| joint_at(&playing_last(&model), joint, 0.5));
        assert!(
            places[0].abs_diff_eq(vec3(4.0, 0.0, 1.5), 1e-5)
                && places[1].abs_diff_eq(vec3(4.0, -2.0, 1.5), 1e-5),
            "{places:?}"
        );
    }
}

#[test]
fn faults_name_their_line_and_a_cut_file_keeps_its_whole_frames() {
    for (from, to, words) in [
        ("OFFSET 0 2 0", "OFFSET 0 2", ["line 12", "three numbers"]),
        ("3 Yrotation", "3 Wrotation", ["line 13", "Wrotation"]),
        ("4 0 0.5", "4 nan 0.5", ["line 25", "nan"]),
        ("0 0 0 0 0 0 0 1", "0 0 0 0 0 0 1", ["line 24", "15 channels"]),
        ("Time: 0.5", "Time: 0", ["Frame Time", "positive"]),
        ("}\nMOTION", "MOTION", ["Base", "never closed"]),
        ("HIERARCHY", "solid cube", ["line 1", "solid"]),
    ] {
        assert_says(open(STICK.replace(from, to)).unwrap_err(), &words);
    }
    let cut = open(STICK.replace("Frames: 2", "Frames: 4000000000") + "1 2 3").unwrap();
    assert_eq!(cut.clips()[0].duration(), 0.5);
    assert_says(&cut.warnings()[0], &["2 whole"]);
}

/// The figure's walk, going forward, as a capture system would write it.
fn captured(up: Quat, unit: f32, frames: usize, lays_bones_along_x: bool) -> String {
    let walker = alone(&FIGURE, &unshaped(), shapewright::Playback::clip(0));
    let rest = alone(&FIGURE, &unshaped(), Default::default());
    let limb =
        |side: &str, names: &[&str]| names.iter().map(|name| format!("{name}_{side}")).collect::<Vec<_>>();
    let arms = ["l", "r"].map(|side| limb(side, &["shoulder", "upper_arm", "forearm", "hand"]));
    let legs = ["l", "r"].map(|side| limb(side, &["thigh", "shin", "foot", "toes"]));
    // Each with its depth, in the file's order.
    let mut joints: Vec<(&str, usize)> =
        ["hips", "spine", "chest", "neck", "head"].into_iter().zip(0..).collect();
    joints.extend(arms.iter().flat_map(|arm| arm.iter().map(String::as_str).zip(3..)));
    joints.extend(legs.iter().flat_map(|leg| leg.iter().map(String::as_str).zip(1..)));
    let parent = |index: usize| (0..index).rfind(|&other| joints[other].1 < joints[index].1);
    let bone = |index: usize| {
        joint_at(&rest, joints[index].0, 0.0)
            - parent(index).map_or(Vec3::ZERO, |parent| joint_at(&rest, joints[parent].0, 0.0))
    };
    let axes = |index: usize| match joints.get(index + 1) {
        Some(next) if lays_bones_along_x && next.1 > joints[index].1 => {
            Quat::from_rotation_arc(Vec3::X, bone(index + 1).normalize())
        }
        _ => up.inverse(),
    };

    let mut text = "HIERARCHY\n".to_owned();
    for (index, (_, depth)) in joints.iter().enumerate() {
        let Vec3 { x, y, z } =
            parent(index).map_or(Vec3::ZERO, |parent| axes(parent).inverse() * bone(index) / unit);
        let (kind, positions) =
            if index == 0 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
        writeln!(
            text,
            "{kind} j{index}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {positions} Zrotation Xrotation Yrotation"
        )
        .unwrap();
        text += &"}\n".repeat(depth + 1 - joints.get(index + 1).map_or(0, |next| next.1));
    }
    writeln!(text, "MOTION\nFrames: {frames}\nFrame Time: .00833333").unwrap();
    for time in (0..frames).map(|frame| frame as f32 / 120.0) {
        let transform = |index: usize| {
            walker.joint_transform(walker.ids().next().unwrap(), joints[index].0, time).unwrap()
        };
        let rotation = |index: usize| up * Quat::from_affine3a(&transform(index)) * axes(index);
        let Vec3 { x, y, z } = up * (joint_at(&walker, "hips", time) + time * Vec3::Z) / unit;
        write!(text, "{x} {y} {z}").unwrap();
        for index in 0..joints.len() {
            let local = parent(index).map_or(Quat::IDENTITY, rotation).inverse() * rotation(index);
            let (z, x, y) = local.to_euler(shapewright::glam::EulerRot::ZXY);
            write!(text, " {} {} {}", z.to_degrees(), x.to_degrees(), y.to_degrees()).unwrap();
        }
        text.push('\n');
    }
    text
}

#[test]
fn a_capture_walks_alike_whatever_its_up_its_units_and_its_zero_pose() {
    let z_up = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
    let walker = alone(&FIGURE, &unshaped(), shapewright::Playback::clip(0));
    for (up, unit, is_tangled) in
        [(Quat::IDENTITY, 0.01, false), (z_up, 0.37, false), (Quat::IDENTITY, 0.001, true), (z_up, 1.0, true)]
    {
        let model = FIGURE.with_clips_from(&open(captured(up, unit, 241, is_tangled)).unwrap()).unwrap();
        assert!((model.clip_speeds(&unshaped()).unwrap()[4] - 1.0).abs() < 0.02);
        let crowd = playing_last(&model);
        let start = joint_at(&crowd, "hips", 0.0) - joint_at(&walker, "hips", 0.0);
        for (joint, time) in
            ["head", "hand_l", "shin_r", "toes_l"].into_iter().flat_map(|joint| [(joint, 0.3), (joint, 1.6)])
        {
            let error = joint_at(&crowd, joint, time)
                - joint_at(&walker, joint, time)
                - time * Vec3::Z
                - start.with_y(0.0);
            assert!(
                error.length() < if is_tangled { 0.06 } else { 0.025 },
                "{joint} is {error} off at {time}, for {unit}"
            );
        }
    }
}

#[test]
fn motion_alone_shows_on_the_figure_and_needless_keys_are_dropped() {
    let folder = Folder::new();
    folder.write("walk.bvh", captured(Quat::IDENTITY, 0.01, 241, false));
    let lent = folder.render("walk.bvh --time 0.3");
    assert_eq!(lent, folder.render("--animation walk.bvh --clip walk_2 --time 0.3"));
    assert_eq!(lent, folder.render("walk.bvh --clip walk --time 0.3"));
    assert_ne!(lent, folder.render("--clip walk --time 0.3"));
    assert_says(
        text(&folder.run("info walk.bvh").stdout),
        &["0 vertices", "j20", "leftUpperArm", "1.00 m/s"],
    );

    let written = written_json(
        &FIGURE.with_clips_from(&Model::open(folder.0.path().join("walk.bvh")).unwrap()).unwrap(),
    );
    let samplers = written["animations"][4]["samplers"].as_array().unwrap();
    let keys = samplers.iter().map(|sampler| {
        written["accessors"][sampler["input"].as_u64().unwrap() as usize]["count"].as_u64().unwrap()
    });
    let keys: Vec<u64> = keys.collect();
    let turning_joints = 21;
    assert!(keys.iter().sum::<u64>() < 241 * turning_joints / 2, "{keys:?}");
}
