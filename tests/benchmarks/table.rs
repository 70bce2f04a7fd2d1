//! Prints the tables of `docs/performance.md`: our `bench` and a peer's, run turn and turn about.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Parser)]
struct Arguments {
    /// The Bevy program that draws the same scene. Without it, only our own figures are measured
    #[arg(long)]
    peer: Option<PathBuf>,
    /// A human with morph targets
    #[arg(long)]
    human: PathBuf,
    /// Khronos' Fox
    #[arg(long)]
    fox: PathBuf,
    /// A rig of some 14,000 triangles with no morph targets
    #[arg(long)]
    rig: PathBuf,
    /// How many times each is run
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Who runs, the model, and the flags.
type Run = (&'static str, &'static str, &'static str);

const OURS_100: Run = ("ours", "human", "--count 100 --lod off --frames 4 --warmup 1");
const PEER_100: Run = ("peer", "human", "--count 100 --frames 4 --warmup 1");
const OURS_1000: Run = ("ours", "human", "--count 1000 --frames 9");
const FULL_1000: Run = ("ours", "human", "--count 1000 --lod off --frames 9");
const PEER_1000: Run = ("peer", "human", "--count 1000 --frames 1 --warmup 0");
const PEER_CPU: Run = ("peer", "human", "--count 1000 --frames 9 --cpu-only");
const OURS_1: Run = ("ours", "human", "--count 1 --frames 9");
const PEER_1: Run = ("peer", "human", "--count 1 --frames 9");
const OURS_100_000: Run = ("ours", "human", "--count 100000 --frames 3 --warmup 1");
const FRAME: &str = "frame_ms_median";

/// A scene, the figure to read, our run, and the run to compare it with.
const ROWS: [(&str, &str, Run, Run); 17] = [
    ("100, full detail", FRAME, OURS_100, PEER_100),
    (
        "100, full detail, against `--static`",
        FRAME,
        OURS_100,
        ("ours", "human", "--count 100 --lod off --static --frames 4 --warmup 1"),
    ),
    (
        "100, full detail, `--reshape`",
        FRAME,
        ("ours", "human", "--count 100 --lod off --reshape --frames 4 --warmup 1"),
        PEER_100,
    ),
    ("1,000", FRAME, OURS_1000, PEER_1000),
    ("1,000, full detail", FRAME, FULL_1000, PEER_1000),
    (
        "1,000 foxes, full detail",
        FRAME,
        ("ours", "fox", "--count 1000 --height 79 --lod off --frames 5"),
        ("peer", "fox", "--count 1000 --height 79 --frames 5"),
    ),
    (
        "400 of the rig",
        FRAME,
        ("ours", "rig", "--count 400 --frames 5"),
        ("peer", "rig", "--count 400 --frames 3 --warmup 1"),
    ),
    ("1,000, CPU time", "cpu_ms_median", OURS_1000, PEER_CPU),
    (
        "1,000, CPU time, `--orbit`",
        "cpu_ms_median",
        ("ours", "human", "--count 1000 --frames 9 --orbit"),
        PEER_CPU,
    ),
    ("100,000, against 10,000", FRAME, OURS_100_000, ("ours", "human", "--count 10000 --frames 5")),
    (
        "100,000, peak memory, against 10,000",
        "peak_rss_mb",
        OURS_100_000,
        ("ours", "human", "--count 10000 --frames 5"),
    ),
    (
        "1,000 figures, `--looks`, against all alike",
        FRAME,
        ("ours", "figure", "--count 1000 --frames 9 --looks"),
        ("ours", "figure", "--count 1000 --frames 9"),
    ),
    ("1, first frame", "load_ms", OURS_1, PEER_1),
    ("1, peak memory", "peak_rss_mb", OURS_1, PEER_1),
    (
        "1,000, `--shadows on`, against plain",
        FRAME,
        ("ours", "human", "--count 1000 --frames 9 --shadows on"),
        OURS_1000,
    ),
    (
        "1,000, `--environment on`, against plain",
        FRAME,
        ("ours", "human", "--count 1000 --frames 9 --environment on"),
        OURS_1000,
    ),
    (
        "1,000, `--msaa 4`, against plain",
        FRAME,
        ("ours", "human", "--count 1000 --frames 9 --msaa 4"),
        OURS_1000,
    ),
];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let picture = |(who, model, flags): Run| folder.path().join(format!("{who} {model} {flags}.png"));
    let mut reports: BTreeMap<Run, Vec<Value>> = BTreeMap::new();
    for round in 1..=usize::from(arguments.rounds) {
        for run in ROWS.iter().flat_map(|&(_, _, ours, other)| [ours, other]) {
            let so_far = reports.entry(run).or_default();
            if so_far.len() < round {
                eprintln!("round {round}: {run:?}");
                so_far.extend(arguments.measure(run, &picture(run))?);
            }
        }
    }
    println!(
        "{}\n\n| Scene | Shapewright | Other | Other ÷ ours | Over the rounds |\n| --- | --- | --- | --- | --- |",
        reports[&OURS_1][0]["adapter"]
    );
    for (scene, key, ours, other) in ROWS {
        let [ours, other] = [ours, other]
            .map(|run| reports[&run].iter().filter_map(|report| report[key].as_f64()).collect::<Vec<_>>());
        let ratios = ours.iter().zip(&other).map(|(ours, other)| other / ours).collect();
        let unit = if key.ends_with("_mb") { "MB" } else { "ms" };
        let [[_, ours, _], [_, other, _], [least, ratio, most]] = [ours, other, ratios].map(spread);
        println!("| {scene} | {ours} {unit} | {other} {unit} | {ratio} | {least} to {most} |");
    }
    println!(
        "\nSilhouettes of 1,000, with and without detail levels, overlap by {:.3}.",
        overlap(&picture(OURS_1000), &picture(FULL_1000))?
    );
    if arguments.peer.is_some() {
        println!(
            "Silhouettes of 100, ours and the peer's, overlap by {:.3}.",
            overlap(&picture(OURS_100), &picture(PEER_100))?
        );
    }
    Ok(())
}

impl Arguments {
    fn measure(&self, (who, model, flags): Run, picture: &Path) -> Result<Option<Value>> {
        let mut command = match (who, &self.peer) {
            ("peer", Some(peer)) => Command::new(peer),
            ("peer", None) => return Ok(None),
            _ => Command::new(env!("CARGO_BIN_EXE_shapewright")),
        };
        let model = match model {
            "figure" => None,
            "fox" => Some(&self.fox),
            "rig" => Some(&self.rig),
            _ => Some(&self.human),
        };
        command.args((who == "ours").then_some("bench")).args(model).args(flags.split(' '));
        if !flags.contains("--cpu-only") {
            command.arg("--png").arg(picture);
        }
        let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(Some(serde_json::from_slice(&output.stdout)?))
    }
}

/// The least, the median and the most, to about three figures.
fn spread(mut values: Vec<f64>) -> [String; 3] {
    values.sort_by(f64::total_cmp);
    let shown = |value: &f64| format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 2.0) as usize);
    [values.first(), values.get(values.len() / 2), values.last()]
        .map(|value| value.map_or("–".to_owned(), shown))
}

/// Intersection over union of what differs from the background.
fn overlap(a: &Path, b: &Path) -> Result<f64> {
    let (a, b) = (image::open(a)?.into_rgb8(), image::open(b)?.into_rgb8());
    let covered = || a.pixels().zip(b.pixels()).map(|(one, other)| (*one != a[(0, 0)], *other != b[(0, 0)]));
    Ok(covered().filter(|(one, other)| *one && *other).count() as f64
        / covered().filter(|(one, other)| *one || *other).count() as f64)
}
