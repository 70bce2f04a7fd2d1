//! Prints the table of scenes in `docs/performance.md`, from runs of `bench SCENE`.

mod spread;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};
use spread::spread;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Parser)]
struct Arguments {
    /// Another build of `shapewright`, which is run alternately with this one
    #[arg(long)]
    earlier: Option<PathBuf>,
    /// How many times each is run
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// The built-in square, or a field with this many people who play this clip.
type Scene = Option<(u32, &'static str)>;

const SQUARE: Scene = None;
const WALK: Scene = Some((100_000, "walk"));
const WALK_MILLION: Scene = Some((1_000_000, "walk"));
const STAND: Scene = Some((1_000, "idle"));
const STAND_MILLION: Scene = Some((1_000_000, "idle"));

/// Each row has a title, a scene and a key of its report.
const ROWS: [(&str, Scene, &str); 14] = [
    ("100,000 walking: CPU time", WALK, "cpu_ms_mean"),
    ("100,000 walking: the whole frame", WALK, "frame_ms_mean"),
    ("100,000 walking: peak memory", WALK, "peak_rss_mb"),
    ("A million walking: CPU time", WALK_MILLION, "cpu_ms_mean"),
    ("A million walking: the whole frame", WALK_MILLION, "frame_ms_mean"),
    ("A million walking: peak memory", WALK_MILLION, "peak_rss_mb"),
    ("1,000 standing: CPU time", STAND, "cpu_ms_mean"),
    ("A million standing: CPU time", STAND_MILLION, "cpu_ms_mean"),
    ("A million standing: opening", STAND_MILLION, "open_ms"),
    ("A million standing: to the end of the first frame", STAND_MILLION, "load_ms"),
    ("A million standing: peak memory", STAND_MILLION, "peak_rss_mb"),
    ("The square: CPU time", SQUARE, "cpu_ms_mean"),
    ("The square: the whole frame", SQUARE, "frame_ms_mean"),
    ("The square: to the end of the first frame", SQUARE, "load_ms"),
];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let mut reports: BTreeMap<Scene, Vec<[Option<Value>; 2]>> = BTreeMap::new();
    for round in 1..=arguments.rounds {
        for scene in [SQUARE, STAND, WALK, STAND_MILLION, WALK_MILLION] {
            eprintln!("round {round}: {scene:?}");
            let path = file_of(scene, folder.path())?;
            let earlier = arguments.earlier.as_deref().map(|program| measure(program, &path)).transpose()?;
            let ours = measure(Path::new(env!("CARGO_BIN_EXE_shapewright")), &path)?;
            reports.entry(scene).or_default().push([earlier, Some(ours)]);
        }
    }
    let (heading, rule) =
        if arguments.earlier.is_some() { (" Earlier ÷ now |", " --- |") } else { ("", "") };
    println!("| Measure | Median | Range |{heading}\n| --- | --- | --- |{rule}");
    for (title, scene, key) in ROWS {
        let unit = if key.ends_with("_mb") { "MB" } else { "ms" };
        let [earlier, now] = [0, 1].map(|side| {
            Vec::from_iter(reports[&scene].iter().filter_map(|round| round[side].as_ref()?[key].as_f64()))
        });
        let ratios = earlier.iter().zip(&now).map(|(earlier, now)| earlier / now).collect();
        let [least, median, most] = spread(now);
        print!("| {title} | {median} {unit} | {least} to {most} |");
        if arguments.earlier.is_some() {
            let [least, ratio, most] = spread(ratios);
            print!(" {ratio}, from {least} to {most} |");
        }
        println!();
    }
    Ok(())
}

/// Each person has 2 m² of a square field, and the camera drifts along its edge.
fn file_of(scene: Scene, folder: &Path) -> Result<PathBuf> {
    let Some((count, clip)) = scene else { return Ok("builtin:square".into()) };
    let half = ((2.0 * f64::from(count)).sqrt() * 5.0).round() / 10.0;
    let key = |time: u8, eye: [f64; 3]| json!({"time": time, "eye": eye, "target": [0.0, 1.0, half - 25.0], "field_of_view": 45});
    let text = json!({
        "groups": [{"count": count, "variation": 0.7, "clips": [clip], "area": [[-half, -half], [half, -half], [half, half], [-half, half]]}],
        "camera": [key(0, [0.0, 8.0, half + 6.0]), key(10, [10.0, 9.0, half + 4.0])],
        "light": {"environment": "sky"},
    });
    let path = folder.join(format!("{clip}-{count}.json"));
    std::fs::write(&path, text.to_string())?;
    Ok(path)
}

fn measure(program: &Path, scene: &Path) -> Result<Value> {
    let mut command = Command::new(program);
    // Walkers step once in four frames, so a mean needs a multiple of four.
    command.arg("bench").arg(scene).args(["--warmup", "1", "--frames", "4"]);
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
