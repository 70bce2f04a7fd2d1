//! Sets and scenes for people with goals, and measures of how they walk there. The benchmark of goals uses them too.

use serde_json::{Value, json};
use shapewright::glam::{Vec3, Vec3Swizzles};
use shapewright::{Result, Shot, Whereabouts};

/// A box has its least corner, and then its greatest.
pub type Block = [f32; 6];

pub const GROUND: Block = [-30.0, -1.0, -30.0, 30.0, 0.0, 30.0];

/// An OBJ of closed boxes, each given by its least corner and then its greatest.
pub fn boxes(all: &[[f32; 6]]) -> String {
    let mut text = String::new();
    for (index, bounds) in all.iter().enumerate() {
        for corner in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| bounds[axis + 3 * ((corner >> axis) & 1)]);
            text += &format!("v {x} {y} {z}\n");
        }
        for face in [[1, 3, 4, 2], [5, 6, 8, 7], [1, 2, 6, 5], [3, 7, 8, 4], [1, 5, 7, 3], [2, 4, 8, 6]] {
            let [a, b, c, d] = face.map(|corner| 8 * index + corner);
            text += &format!("f {a} {b} {c} {d}\n");
        }
    }
    text
}

/// Opens a scene whose set is the text of an OBJ file, or that has none if that is empty.
pub fn scene_on(set: &str, groups: Value) -> Result<Shot> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("set.obj"), set).unwrap();
    let set = if set.is_empty() { json!([]) } else { json!([{"model": "set.obj"}]) };
    Shot::from_json(&json!({"set": set, "groups": groups}).to_string(), folder.path())
}

pub fn rectangle([left, near]: [f32; 2], [right, far]: [f32; 2]) -> Value {
    json!([[left, near], [right, near], [right, far], [left, far]])
}

pub fn people_at(shot: &mut Shot, time: f32) -> Vec<Whereabouts> {
    shot.seek(time).unwrap();
    shot.people()
}

/// Returns a wall along Z at an X of 0, right across the ground. Each door has its middle and its width.
pub fn wall_with_doors(doors: &[[f32; 2]]) -> Vec<Block> {
    let jambs = doors.iter().flat_map(|[middle, width]| [middle - width / 2.0, middle + width / 2.0]);
    let ends: Vec<f32> = [-30.0].into_iter().chain(jambs).chain([30.0]).collect();
    ends.chunks(2).map(|own| [-0.1, 0.0, own[0], 0.1, 3.0, own[1]]).chain([GROUND]).collect()
}

/// Returns how many pass through each metre of a door in a second, while there is a queue at it.
pub fn door_flow(width: f32, count: usize) -> f32 {
    let group = json!({"count": count, "area": rectangle([-12.0, -6.0], [-1.0, 6.0]), "to": rectangle([4.0, -5.0], [6.0, 5.0])});
    let mut shot = scene_on(&boxes(&wall_with_doors(&[[0.0, width]])), json!([group])).unwrap();
    let mut times = (0..4000u16).map(|frame| f32::from(frame) / 5.0);
    let mut time_of = |passed: usize| {
        times
            .find(|&time| {
                people_at(&mut shot, time).iter().filter(|one| one.position.x > 0.0).count() >= passed
            })
            .unwrap_or(f32::INFINITY)
    };
    let [first, last] = [count / 10, count - count / 10];
    let start = time_of(first);
    (last - first) as f32 / (time_of(last) - start) / width
}

/// Returns the density and the mean speed in the middle of a corridor 4 m wide, which is filled at a density.
pub fn corridor_speed(density: f32) -> [f32; 2] {
    let columns = (4.0 * density.sqrt()).round();
    let (rows, spacing) = ((100.0 * 4.0 * density / columns) as u16, columns / (4.0 * density));
    let place = |index: u16| {
        let [row, column] = [index / columns as u16, index % columns as u16].map(f32::from);
        let [along, across] =
            [0.618_034, 0.754_878].map(|step| 0.4 * ((step * f32::from(index)).fract() - 0.5));
        [
            spacing * (row + column % 2.0 / 2.0 + along) - 50.0,
            0.0,
            3.5 * ((column + across + 0.2) / (columns - 0.6) - 0.5),
            90.0,
        ]
    };
    let places: Vec<[f32; 4]> = (0..rows * columns as u16).map(place).collect();
    let walls = [
        [-60.0, -1.0, -3.0, 90.0, 0.0, 3.0],
        [-60.0, 0.0, -3.0, 90.0, 3.0, -2.0],
        [-60.0, 0.0, 2.0, 90.0, 3.0, 3.0],
    ];
    let mut shot =
        scene_on(&boxes(&walls), json!([{"places": places, "to": rectangle([85.0, -2.0], [88.0, 2.0])}]))
            .unwrap();
    let [before, after] = [10.0, 16.0].map(|time| people_at(&mut shot, time));
    let middle = before.iter().zip(&after).filter(|(own, _)| own.position.x.abs() < 15.0);
    let speeds: Vec<f32> =
        middle.map(|(before, after)| (after.position.x - before.position.x) / 6.0).collect();
    [speeds.len() as f32 / (30.0 * 4.0), speeds.iter().sum::<f32>() / speeds.len() as f32]
}

/// Returns the speed at a density by Weidmann's curve (1993).
pub fn weidmann(density: f32) -> f32 {
    1.34 * (1.0 - (-1.913 * (1.0 / density - 1.0 / 5.4)).exp())
}

/// Returns a flight up along X from a point, with treads of 0.28 m and risers of 0.17 m.
pub fn stairs([x, z]: [f32; 2], width: f32, count: u8) -> Vec<Block> {
    let step = |step: f32| [x + 0.28 * step, 0.0, z, x + 0.28 * (step + 1.0), 0.17 * (step + 1.0), z + width];
    (0..count).map(f32::from).map(step).collect()
}

/// Returns a house of two storeys, each a serpentine maze, and a group that goes through both to a goal over its start.
pub fn maze(count: usize) -> (Vec<Block>, Value) {
    const UPPER: f32 = 18.0 * 0.17;
    let mut blocks = vec![
        [-1.0, -1.0, -1.0, 24.0, 0.0, 16.0],
        [0.0, UPPER - 0.2, 0.0, 15.0, UPPER, 12.0],
        [20.04, 0.0, 9.0, 23.0, UPPER, 15.0],
    ];
    blocks.extend([
        [12.0, UPPER - 0.2, 12.0, 20.04, UPPER, 15.0],
        [0.0, 0.0, -0.2, 15.0, 6.0, 0.0],
        [-0.2, 0.0, 0.0, 0.0, 6.0, 12.0],
    ]);
    blocks.extend([[0.0, 0.0, 12.0, 12.0, 6.0, 12.2], [15.0, 0.0, 0.0, 15.2, 6.0, 9.0]]);
    blocks.extend(stairs([15.0, 9.0], 2.5, 18));
    for (wall, x) in [3.0, 6.0, 9.0, 12.0].into_iter().enumerate() {
        for (storey, floor) in [0.0, UPPER].into_iter().enumerate() {
            let start = if (wall + storey) % 2 == 0 { 0.0 } else { 1.8 };
            blocks.push([x, floor, start, x + 0.1, floor + UPPER - 0.2, start + 10.2]);
        }
    }
    let goal = json!([[0.5, UPPER, 9.0], [2.5, UPPER, 9.0], [2.5, UPPER, 11.0], [0.5, UPPER, 11.0]]);
    (blocks, json!({"count": count, "from": rectangle([0.5, 0.5], [2.5, 2.5]), "rate": 1.5, "to": goal}))
}

/// Whether a body of 0.1 m in radius would be in one of the blocks, from its knees to its chest.
pub fn is_in_a_block(position: Vec3, blocks: &[Block]) -> bool {
    let is_in = |block: &Block| {
        let [low, high] = [0, 3].map(|first| Vec3::from_slice(&block[first..]));
        position.xz().distance(position.xz().clamp(low.xz(), high.xz())) < 0.1
            && position.y + 0.5 < high.y
            && position.y + 1.2 > low.y
    };
    blocks.iter().any(is_in)
}

/// Returns two streams 4 m wide that cross at right angles, each of which goes back and forth.
pub fn crossing_streams(count: usize) -> Value {
    let stream = |ends: [Value; 2]| json!({"count": count, "from": ends[0], "to": ends[1], "then": "return", "rate": 2});
    json!([
        stream([rectangle([-22.0, -2.0], [-20.0, 2.0]), rectangle([20.0, -2.0], [22.0, 2.0])]),
        stream([rectangle([-2.0, -22.0], [2.0, -20.0]), rectangle([-2.0, 20.0], [2.0, 22.0])]),
    ])
}

/// Returns the same two streams as people who follow paths.
pub fn crossing_paths(count: usize) -> Value {
    let stream = |path: Value| json!({"count": count, "path": path, "width": 4, "clips": ["walk"]});
    json!([stream(json!([[-20, 0], [20, 0]])), stream(json!([[0, -20], [0, 20]]))])
}

/// Looks once a second. Returns the fraction of people who are within 0.4 m of another, and the least that anyone gets
/// from where they were in any half minute.
pub fn overlap_and_progress(shot: &mut Shot, seconds: u16) -> [f32; 2] {
    let frames: Vec<Vec<Whereabouts>> = (0..=seconds).map(|time| people_at(shot, time.into())).collect();
    let (mut overlapping, mut seen) = (0, 0);
    for frame in &frames {
        let places: Vec<Vec3> = frame.iter().filter(|one| one.present).map(|one| one.position).collect();
        overlapping += places
            .iter()
            .filter(|own| places.iter().filter(|other| own.distance(**other) < 0.4).count() > 1)
            .count();
        seen += places.len();
    }
    let progress = |span: &[Vec<Whereabouts>], who: usize| {
        let distances = span.iter().map(|frame| frame[who].position.distance(span[0][who].position));
        (span[0][who].present && span[30][who].present).then(|| distances.fold(0.0, f32::max))
    };
    let all =
        frames.windows(31).flat_map(|span| (0..span[0].len()).filter_map(move |who| progress(span, who)));
    [overlapping as f32 / seen as f32, all.fold(f32::INFINITY, f32::min)]
}

/// Walks one person up a flight of stairs and down again. Returns how far the ball of a planted foot is from the tread
/// under that foot, at each of 60 moments a second.
pub fn foot_errors(mut group: Value) -> Vec<f32> {
    let blocks: Vec<Block> =
        stairs([0.0, -1.5], 3.0, 12).into_iter().chain([GROUND, [3.36, 0.0, -1.5, 8.0, 2.04, 1.5]]).collect();
    (group["from"], group["to"]) = (rectangle([-4.0, -0.2], [-3.6, 0.2]), rectangle([6.0, -0.2], [6.4, 0.2]));
    group["then"] = json!("return");
    let mut shot = scene_on(&boxes(&blocks), json!([group])).unwrap();
    let feet_at = |frame: u16| {
        let time = f32::from(frame) / 60.0;
        shot.seek(time).unwrap();
        let crowd = &shot.crowds()[0];
        let joint = |name: String| {
            Vec3::from(crowd.joint_transform(crowd.ids().next().unwrap(), &name, time).unwrap().translation)
        };
        ["l", "r"].map(|side| ["foot", "toes"].map(|name| joint(format!("{name}_{side}"))))
    };
    let frames: Vec<[[Vec3; 2]; 2]> = (0..1500).map(feet_at).collect();
    let on_the_flat = frames[..120].iter().map(|feet| feet[0][1].y).fold(f32::MAX, f32::min);
    let tread = |x: f32| 0.17 * (x / 0.28 + 1.0).floor().clamp(0.0, 12.0);
    let error = |span: &[[[Vec3; 2]; 2]], side: usize| {
        let [ankle, ball] = span[2][side];
        let is_planted =
            (0..2).all(|joint| span[0][side][joint].xz().distance(span[4][side][joint].xz()) < 0.012);
        let sole =
            [-0.2, 0.5, 1.3].map(|along| (ball.y - on_the_flat - tread(ankle.lerp(ball, along).x)).abs());
        (is_planted && (0.0..3.36).contains(&ball.x)).then(|| sole.into_iter().fold(f32::MAX, f32::min))
    };
    frames.windows(5).flat_map(|span| (0..2).filter_map(move |side| error(span, side))).collect()
}
