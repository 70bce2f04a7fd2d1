//! Motion capture in BVH files, as exporters write them, and retargeting it.

use crate::support::*;
use serde_json::json;
use shapewright::glam::{EulerRot, Quat, Vec3, vec3};
use shapewright::{Crowd, Model, Result};
use std::f32::consts::PI;
use std::fmt::Write;
use std::sync::LazyLock;

const STICK: &str = include_str!("../files/stick.bvh");

fn open(bytes: impl AsRef<[u8]>) -> Result<Model> {
    let folder = Folder::new();
    folder.write("take.BVH", bytes);
    Model::open(folder.path("take.BVH"))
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
    assert!(texts[1..].iter().all(|text| text != STICK), "each spelling must differ from the plain one");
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
            let (z, x, y) = local.to_euler(EulerRot::ZXY);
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

    let written =
        written_json(&FIGURE.with_clips_from(&Model::open(folder.path("walk.bvh")).unwrap()).unwrap());
    let samplers = written["animations"][4]["samplers"].as_array().unwrap();
    let keys = samplers.iter().map(|sampler| {
        written["accessors"][sampler["input"].as_u64().unwrap() as usize]["count"].as_u64().unwrap()
    });
    let keys: Vec<u64> = keys.collect();
    let turning_joints = 21;
    assert!(!keys.is_empty() && keys.iter().sum::<u64>() < 241 * turning_joints / 2, "{keys:?}");
}

/// A capture with each frame's numbers changed. They start with the root's position and its turns about Z, X and Y.
fn edited(capture: &str, change: impl Fn(usize, &mut Vec<f32>)) -> String {
    let (head, frames) = capture.split_at(capture.find(".00833333\n").unwrap() + 10);
    let line = |(index, line): (usize, &str)| {
        let mut numbers: Vec<f32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        change(index, &mut numbers);
        numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(" ") + "\n"
    };
    head.to_owned() + &frames.lines().enumerate().map(line).collect::<String>()
}

/// Moves a frame's root, and leaves the skeleton as it was laid out.
fn move_root(frame: &mut [f32], turn: Quat, shift: Vec3) {
    let [z, x, y] = [3, 4, 5].map(|channel| frame[channel].to_radians());
    let (z, x, y) = (turn * Quat::from_euler(EulerRot::ZXY, z, x, y)).to_euler(EulerRot::ZXY);
    let position = turn * Vec3::from_slice(frame) + shift;
    frame[..3].copy_from_slice(&position.to_array());
    frame[3..6].copy_from_slice(&[z, x, y].map(f32::to_degrees));
}

/// Someone with legs as long as the figure's, playing a capture that came as BVH, and as glTF.
fn on_person(capture: &str) -> [Crowd; 2] {
    let person = Person { leg: 0.66, ..Person::default() }.model();
    [open(capture).unwrap(), as_gltf(capture)]
        .map(|source| playing_last(&person.with_clips_from(&source).unwrap()))
}

/// What a converter makes of one of our captures: the same nodes and keys, with no mesh.
fn as_gltf(capture: &str) -> Model {
    let (head, frames) = capture.split_once(".00833333\n").unwrap();
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<f32>>();
    let frames: Vec<Vec<f32>> = frames.lines().map(numbers).collect();
    let mut file = Gltf::new();
    let mut open_joints: Vec<usize> = Vec::new();
    let mut joints = 0;
    for line in head.lines() {
        if line.starts_with("OFFSET") {
            let node = json!({"name": format!("j{joints}"), "translation": numbers(line), "children": []});
            file.push("nodes", node);
            if let Some(&parent) = open_joints.last() {
                file.json["nodes"][parent]["children"].as_array_mut().unwrap().push(joints.into());
            }
            open_joints.push(joints);
            joints += 1;
        } else if line == "}" {
            open_joints.pop();
        }
    }
    let input = file.floats(&(0..frames.len()).map(|frame| [frame as f32 / 120.0]).collect::<Vec<_>>());
    let positions: Vec<[f32; 3]> = frames.iter().map(|frame| [frame[0], frame[1], frame[2]]).collect();
    let mut samplers = vec![json!({"input": input, "output": file.floats(&positions)})];
    let mut channels = vec![json!({"sampler": 0, "target": {"node": 0, "path": "translation"}})];
    for joint in 0..joints {
        let rotation = |frame: &Vec<f32>| {
            let [z, x, y] = [3, 4, 5].map(|channel| frame[3 * joint + channel].to_radians());
            Quat::from_euler(EulerRot::ZXY, z, x, y).to_array()
        };
        let output = file.floats(&frames.iter().map(rotation).collect::<Vec<_>>());
        channels.push(json!({"sampler": samplers.len(), "target": {"node": joint, "path": "rotation"}}));
        samplers.push(json!({"input": input, "output": output}));
    }
    file.push("animations", json!({"name": "take", "samplers": samplers, "channels": channels}));
    file.json["scenes"][0]["nodes"] = json!([0]);
    file.model()
}

static STROLL: LazyLock<String> = LazyLock::new(|| captured(Quat::IDENTITY, 1.0, 241, false));

/// Both play the same motion, wherever over the floor each starts.
#[track_caller]
fn assert_same_motion(found: &Crowd, wanted: &Crowd, tolerance: f32, case: &str) {
    let apart = |joint, time| joint_at(found, joint, time) - joint_at(wanted, joint, time);
    let start = apart("hips", 0.0).with_y(0.0);
    for joint in ["head", "leftUpperArm", "rightHand", "leftFoot"] {
        for time in [0.0, 0.3, 1.1, 1.9] {
            let error = apart(joint, time) - start;
            assert!(error.length() < tolerance, "{case}: {joint} is {error} off at {time}");
        }
    }
}

#[test]
fn a_walk_is_upright_and_on_the_floor_whatever_space_it_was_recorded_in() {
    let [plain, _] = on_person(&STROLL);
    for (turn, shift, tolerance) in [
        (Quat::from_rotation_x(PI), vec3(0.0, 1.4, 4.0), 0.01),
        (Quat::from_rotation_z(PI), vec3(0.0, 1.6, 0.0), 0.01),
        (Quat::from_rotation_x(PI / 2.0), vec3(0.0, 0.0, 0.25), 0.01),
        (Quat::from_rotation_x(-PI / 2.0), vec3(2.0, 1.0, 3.0), 0.01),
        (Quat::from_rotation_z(PI / 2.0), vec3(-0.9, 0.0, 0.0), 0.01),
        (Quat::IDENTITY, vec3(0.0, 0.4, 0.0), 0.01),
        (Quat::IDENTITY, vec3(0.0, -2.0, 0.0), 0.01),
        (Quat::from_rotation_x(PI + 0.3), vec3(0.0, 1.0, 4.0), 0.04),
    ] {
        for crowd in on_person(&edited(&STROLL, |_, frame| move_root(frame, turn, shift))) {
            assert_same_motion(&crowd, &plain, tolerance, &format!("{turn} {shift}"));
        }
    }
}

#[test]
fn a_walker_faces_their_way_whatever_heading_or_curve_the_walk_was_recorded_on() {
    let walk = captured(Quat::IDENTITY, 1.0, 264, false);
    let along_x = edited(&walk, |_, frame| move_root(frame, Quat::from_rotation_y(1.6), Vec3::ZERO));
    // This goes round a circle at 45 degrees a second.
    let curving = edited(&walk, |index, frame| {
        let (time, radius) = (index as f32 / 120.0, 1.0 / 45f32.to_radians());
        let turn = Quat::from_rotation_y(time / radius);
        move_root(frame, turn, radius * Vec3::X - turn * (radius * Vec3::X + time * Vec3::Z));
    });
    for capture in [along_x, curving] {
        let folder = Folder::new();
        folder.write("stroll.bvh", &capture);
        let text = r#"{"groups": [{"variation": 0, "animations": ["stroll.bvh"], "clips": ["stroll"], "path": [[0, -99], [0, 99]], "width": 0}]}"#;
        let mut shot = shapewright::Shot::from_json(text, folder.0.path()).unwrap();
        for time in (0..20u8).map(|frame| 0.17 * f32::from(frame)) {
            shot.seek(time).unwrap();
            let [left, right] = ["thigh_l", "thigh_r"].map(|joint| joint_at(&shot.crowds()[0], joint, time));
            assert!((left - right).angle_between(Vec3::X).to_degrees() < 12.0, "{} at {time}", left - right);
        }
    }
}

#[test]
fn a_capture_of_the_models_own_skeleton_is_set_upright_too() {
    let inverted = edited(&STROLL, |_, frame| move_root(frame, Quat::from_rotation_x(PI), Vec3::Y));
    let [found, wanted] = [&inverted, &*STROLL]
        .map(|capture| playing_last(&FIGURE.with_clips_from(&open(capture).unwrap()).unwrap()));
    // A skeleton alone does not show that the soles are 2 cm below the joints of the toes.
    for joint in ["head", "hand_r", "foot_l"] {
        assert!(joint_at(&found, joint, 1.1).distance(joint_at(&wanted, joint, 1.1)) < 0.025, "{joint}");
    }
}

#[test]
fn lying_handstands_cartwheels_jumps_and_stairs_are_not_corrected() {
    let first: Vec<f32> =
        STROLL.lines().last().unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
    let hips = first[1];
    // It stands straight at the origin, with its arms raised or not, and is then moved as a whole.
    let moved = |raises_arms: bool, place: &dyn Fn(f32) -> (Quat, Vec3)| {
        on_person(&edited(&STROLL, |index, frame| {
            frame.fill(0.0);
            if raises_arms {
                (frame[3 + 3 * 6], frame[3 + 3 * 10]) = (135.0, -135.0);
            }
            let (turn, position) = place(index as f32 / 120.0);
            move_root(frame, turn, position);
        }))
    };
    let height = |crowd: &Crowd, joint, time| joint_at(crowd, joint, time).y;

    for lying in moved(false, &|_| (Quat::from_rotation_x(-PI / 2.0), vec3(0.0, 0.12, 0.0))) {
        assert!(height(&lying, "head", 1.0) < 0.3);
    }
    let fall = |time: f32| {
        let turn = Quat::from_rotation_x(-PI / 2.0 * (4.0 * time - 0.4).clamp(0.0, 1.0));
        (turn, turn * vec3(0.0, hips - 0.1, 0.0) + 0.1 * Vec3::Y)
    };
    for fallen in moved(false, &fall) {
        assert!(height(&fallen, "head", 0.0) > 1.1 && height(&fallen, "head", 1.5) < 0.3);
    }
    for handstand in moved(true, &|_| (Quat::from_rotation_x(PI), vec3(0.0, 0.85, 0.0))) {
        assert!(height(&handstand, "leftFoot", 1.0) > height(&handstand, "head", 1.0) + 0.9);
    }
    for wheel in moved(true, &|time| (Quat::from_rotation_z(PI * time), vec3(-time, hips + 0.05, 0.0))) {
        assert!(height(&wheel, "head", 0.0) > 1.1 && height(&wheel, "leftFoot", 1.0) > 1.3);
    }
    let leap = |time: f32| (Quat::IDENTITY, Vec3::Y * (hips + (0.6 - 4.9 * (time - 1.0).powi(2)).max(0.0)));
    for jump in moved(false, &leap) {
        assert!((height(&jump, "leftFoot", 1.0) - height(&jump, "leftFoot", 0.1) - 0.6).abs() < 0.05);
        assert!((height(&jump, "leftFoot", 0.1) - 0.08).abs() < 0.02);
    }
    // It rises by a step while each foot swings.
    let step = |index: usize| (index / 30) as f32 + ((index % 30) as f32 / 10.0 - 2.0).max(0.0);
    let climb = |index: usize, frame: &mut Vec<f32>| frame[1] += 0.18 * step(index);
    let [plain, _] = on_person(&STROLL);
    for stairs in on_person(&edited(&STROLL, climb)) {
        for (time, steps) in [(0.1, 0.0), (1.85, 7.0)] {
            let rise = height(&stairs, "head", time) - height(&plain, "head", time);
            assert!((rise - 0.18 * steps).abs() < 0.04, "{rise} at {time}");
        }
    }
}

#[test]
fn a_first_frame_of_t_pose_is_left_out_and_a_held_one_is_kept() {
    let t_pose = |frame: &mut Vec<f32>| {
        frame[2..].fill(0.0);
        (frame[3 + 3 * 6], frame[3 + 3 * 10]) = (45.0, -45.0);
    };
    let longer = STROLL.replace("Frames: 241", "Frames: 242") + STROLL.lines().last().unwrap();
    let [plain, _] = on_person(&STROLL);
    for crowd in on_person(&edited(&longer, |index, frame| {
        if index == 0 {
            t_pose(frame)
        }
    })) {
        assert!((crowd.model().clips()[1].duration() - 2.0).abs() < 1e-3);
        assert!((crowd.model().clip_speeds(&unshaped()).unwrap()[1] - 1.0).abs() < 0.02);
        assert_same_motion(&crowd, &plain, 0.04, "T pose first");
    }
    for crowd in on_person(&edited(&STROLL, |_, frame| t_pose(frame))) {
        assert!((crowd.model().clips()[1].duration() - 2.0).abs() < 1e-3);
        assert!(joint_at(&crowd, "leftHand", 0.0).y > 1.05);
    }
}

#[test]
fn shoulders_follow_where_the_collarbones_put_them_and_not_how_they_are_turned() {
    // The collarbones start 20 cm lower, and the shoulders are where they were.
    let offsets: Vec<String> =
        STROLL.lines().filter(|line| line.starts_with("OFFSET")).map(str::to_owned).collect();
    let offset = |joint: usize| {
        Vec3::from_slice(
            &offsets[joint][7..].split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>(),
        )
    };
    let mut low = STROLL.clone();
    for (joint, rise) in [(5, -0.2), (6, 0.2), (9, -0.2), (10, 0.2)] {
        let Vec3 { x, y, z } = offset(joint) + rise * Vec3::Y;
        low = low.replacen(&offsets[joint], &format!("OFFSET {x} {y} {z}"), 1);
    }
    let bone = offset(6) + 0.2 * Vec3::Y;
    let shoulder_moves = |turn: Quat| {
        let [still, turned] = [Quat::IDENTITY, turn].map(|turn| {
            let (z, x, y) = turn.to_euler(EulerRot::ZXY);
            let [crowd, _] = on_person(&edited(&low, |_, frame| {
                frame[3..3 + 3 * 5].fill(0.0);
                frame[3 + 3 * 5..][..3].copy_from_slice(&[z, x, y].map(f32::to_degrees));
            }));
            joint_at(&crowd, "leftUpperArm", 0.5) - joint_at(&crowd, "spine1", 0.5)
        });
        turned - still
    };
    assert!(shoulder_moves(Quat::from_axis_angle(bone.normalize(), 2.5)).length() < 0.003);
    let shrug = Quat::from_rotation_z(0.2);
    assert!((shoulder_moves(shrug).y - (shrug * bone - bone).y).abs() < 0.015);
}
