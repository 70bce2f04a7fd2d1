//! Prints the table of walkers in `docs/performance.md`.

use shapewright::{Result, Shot};
use std::time::Instant;

const STEPS_A_SECOND: f32 = 15.0;
const SQUARE_METRES_EACH: f32 = 2.0;

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f32> {
    let begun = Instant::now();
    work().map(|()| 1000.0 * begun.elapsed().as_secs_f32())
}

fn median(mut times: Vec<f32>) -> f32 {
    times.sort_by(f32::total_cmp);
    times[times.len() / 2]
}

fn main() -> Result<()> {
    println!("| Walkers | A step | Scrubbing back |\n| --- | --- | --- |");
    for count in [10_000, 100_000] {
        let side = (SQUARE_METRES_EACH * count as f32).sqrt();
        let area = [[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]];
        let mut shot = Shot::from_json(
            &format!(r#"{{"groups": [{{"count": {count}, "area": {area:?}, "clips": ["walk"]}}]}}"#),
            ".",
        )?;
        let (mut steps, mut scrubs) = (Vec::new(), Vec::new());
        for second in (1..=15u8).map(f32::from) {
            steps.push(milliseconds(|| shot.seek(second))? / STEPS_A_SECOND);
        }
        for second in (0..15u8).rev().map(f32::from) {
            scrubs.push(milliseconds(|| shot.seek(second + 0.5))?);
        }
        let [step, scrub] = [steps, scrubs].map(median);
        println!("| {count} | {step:.1} ms | {scrub:.0} ms |");
    }
    Ok(())
}
