//! Prints the tables of the crowd simulation in `docs/performance.md`.

#[path = "../suite/support/sets.rs"]
mod sets;

use serde_json::json;
use sets::*;
use shapewright::{Result, Shot};
use std::time::Instant;

const STEPS_A_SECOND: f32 = 15.0;
const SQUARE_METRES_EACH: f32 = 2.0;

fn milliseconds(shot: &mut Shot, time: f32) -> Result<f32> {
    let begun = Instant::now();
    shot.seek(time).map(|()| 1000.0 * begun.elapsed().as_secs_f32())
}

fn median(mut times: Vec<f32>) -> f32 {
    times.sort_by(f32::total_cmp);
    times[times.len() / 2]
}

/// Wanderers and people with a goal are on the same set: a field with a pillar for every 400 m², and a wall with doors.
fn costs() -> Result<()> {
    println!(
        "| Walkers | A step of wanderers | A step with goals | Ratio | Seeking to an earlier time |\n| --- | --- | --- | --- | --- |"
    );
    for count in [10_000, 100_000] {
        let side = (SQUARE_METRES_EACH * count as f32).sqrt();
        let rows = (0..(side / 20.0) as u16).map(|row| 20.0 * f32::from(row));
        let pillars = rows
            .clone()
            .flat_map(|x| rows.clone().map(move |z| [x + 9.0, 0.0, z + 9.0, x + 10.0, 3.0, z + 10.0]));
        let wall = rows.clone().map(|z| [side + 5.0, 0.0, z, side + 5.3, 3.0, z + 14.0]);
        let set = boxes(&Vec::from_iter(pillars.chain(wall).chain([[
            -5.0,
            -1.0,
            -5.0,
            side + 40.0,
            0.0,
            side + 5.0,
        ]])));
        let mut group = json!({"count": count, "area": rectangle([0.0; 2], [side; 2]), "clips": ["walk"]});
        let wanderers = scene_on(&set, json!([group]))?;
        group["to"] = rectangle([side + 30.0, 0.0], [side + 35.0, side]);
        let (mut shots, mut steps) = ([wanderers, scene_on(&set, json!([group]))?], [Vec::new(), Vec::new()]);
        // Two seconds hold one search for the way.
        for time in (1..=9u8).map(|pair| 2.0 * f32::from(pair)) {
            for (shot, steps) in shots.iter_mut().zip(&mut steps) {
                steps.push(milliseconds(shot, time)? / (2.0 * STEPS_A_SECOND));
            }
        }
        let ratio =
            median(steps[1].iter().zip(&steps[0]).map(|(sent, wandering)| sent / wandering).collect());
        let scrubs = (9..18u8).rev().map(|second| milliseconds(&mut shots[1], f32::from(second) + 0.5));
        let (scrub, [wandering, sent]) = (median(scrubs.collect::<Result<_>>()?), steps.map(median));
        println!("| {count} | {wandering:.1} ms | {sent:.1} ms | {ratio:.2} | {scrub:.0} ms |");
    }
    Ok(())
}

fn behaviour() -> Result<()> {
    for width in [1.0, 1.5, 2.4] {
        println!("A door of {width} m: {:.2} people for each metre in a second", door_flow(width, 200));
    }
    for [density, speed] in [0.5, 1.0, 1.5, 2.0, 2.5, 3.0].map(corridor_speed) {
        println!(
            "A corridor at {density:.2} people/m²: {speed:.2} m/s, {:.2} of Weidmann's",
            speed / weidmann(density)
        );
    }
    let (blocks, group) = maze(200);
    let mut shot = scene_on(&boxes(&blocks), json!([group]))?;
    let frames: Vec<_> = (0..3000u16).map(|frame| people_at(&mut shot, f32::from(frame) / 5.0)).collect();
    let in_walls =
        frames.iter().flatten().filter(|one| one.present && is_in_a_block(one.position, &blocks)).count();
    let last = frames.iter().rposition(|frame| frame.iter().any(|one| one.present)).unwrap_or(0);
    let arrived = frames[frames.len() - 1].iter().filter(|one| !one.present && one.position.y > 3.0).count();
    println!(
        "The maze: {arrived} of 200 arrive, the last after {} s, and {in_walls} are seen in a wall",
        last / 5
    );
    for (name, groups) in [("with goals", crossing_streams(80)), ("on paths", crossing_paths(80))] {
        let [overlap, progress] = overlap_and_progress(&mut scene_on("", groups)?, 600);
        println!(
            "Two streams {name}: {:.2}% overlap, and the least progress in half a minute is {progress:.1} m",
            100.0 * overlap
        );
    }
    let mut errors: Vec<f32> =
        (1..=8).flat_map(|seed| foot_errors(json!({"seed": seed, "variation": 0.7}))).collect();
    errors.sort_by(f32::total_cmp);
    let within = 100.0 * errors.partition_point(|&error| error < 0.02) as f32 / errors.len() as f32;
    println!(
        "Planted feet on stairs: {within:.1}% of {} are within 2 cm, and the median is {:.0} mm",
        errors.len(),
        1000.0 * median(errors.clone())
    );
    Ok(())
}

/// Give `costs` or `behaviour` to run only that half.
fn main() -> Result<()> {
    let is_skipped = |other: &str| std::env::args().any(|word| word == other);
    if !is_skipped("costs") {
        behaviour()?;
    }
    if is_skipped("behaviour") { Ok(()) } else { costs() }
}
