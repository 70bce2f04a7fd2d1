//! Prints the tables of crowds in `docs/performance.md`: runs of `bench` and of a peer, alternately.

mod spread;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use image::RgbImage;
use serde_json::Value;
use spread::spread;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Parser)]
struct Arguments {
    /// The Bevy program that draws the same scene. Without it, only our own figures are measured
    #[arg(long, requires = "low")]
    peer: Option<PathBuf>,
    /// A human with morph targets
    #[arg(long)]
    human: PathBuf,
    /// The same, simplified for the peer to about 400 triangles
    #[arg(long)]
    low: Option<PathBuf>,
    /// Khronos' Fox
    #[arg(long)]
    fox: PathBuf,
    /// How many times each is run
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Program {
    Ours,
    Peer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Character {
    Human,
    Low,
    Fox,
    Figure,
}

use {Character::*, Program::*};

/// A program, the model that it draws, and its flags.
type Run = (Program, Character, &'static str);
/// A run, and a key of its JSON report.
type Reading = (Run, &'static str);

const fn frame(run: Run) -> Reading {
    (run, "frame_ms_median")
}

const fn human(flags: &'static str) -> Run {
    (Ours, Human, flags)
}

const ONE: Run = human("--count 1 --frames 9");
const HUNDRED: Run = human("--count 100 --lod off --frames 4 --warmup 1");
const THOUSAND: Run = human("--count 1000 --frames 15");
const MANY: Run = human("--count 100000 --frames 9");
const MILLION: Run = human("--count 1000000 --frames 3 --warmup 1");
const STREET: Run = human("--count 1000 --view street --frames 9");
const MOVING: Run = human("--count 100000 --move --frames 9");
const PEER_ONE: Run = (Peer, Human, "--count 1 --frames 9");
const PEER_HUNDRED: Run = (Peer, Human, "--count 100 --frames 4 --warmup 1");

/// A title, and two readings of which the first is divided by the second.
const ROWS: [(&str, Reading, Reading); 16] = [
    ("1,000: Bevy's simplified, ours", frame((Peer, Low, "--count 1000 --frames 5")), frame(THOUSAND)),
    ("100 at full detail: Bevy, ours", frame(PEER_HUNDRED), frame(HUNDRED)),
    (
        "1,000 foxes at full detail: Bevy, ours",
        frame((Peer, Fox, "--count 1000 --height 79 --frames 5")),
        frame((Ours, Fox, "--count 1000 --height 79 --lod off --frames 5")),
    ),
    (
        "1,000, CPU time: Bevy, ours",
        ((Peer, Human, "--count 1000 --frames 9 --cpu-only"), "cpu_ms_median"),
        (THOUSAND, "cpu_ms_median"),
    ),
    ("1, first frame: Bevy, ours", (PEER_ONE, "load_ms"), (ONE, "load_ms")),
    ("1, peak memory: Bevy, ours", (PEER_ONE, "peak_rss_mb"), (ONE, "peak_rss_mb")),
    ("100,000, 1,000", frame(MANY), frame(THOUSAND)),
    (
        "From the street: 100,000, 1,000",
        frame(human("--count 100000 --view street --frames 9")),
        frame(STREET),
    ),
    (
        "1,000 from the street: with shadows, environment and MSAA, plain",
        frame(human("--count 1000 --view street --shadows on --environment on --msaa 4 --frames 3")),
        frame(STREET),
    ),
    (
        "100,000 moving: CPU time, a copy of their records",
        (MOVING, "cpu_ms_median"),
        (MOVING, "copy_ms_median"),
    ),
    ("1,000,000, 100,000", frame(MILLION), frame(MANY)),
    ("Peak memory: 1,000,000, 100,000", (MILLION, "peak_rss_mb"), (MANY, "peak_rss_mb")),
    (
        "100 at full detail: deformed, `--static`",
        frame(HUNDRED),
        frame(human("--count 100 --lod off --static --frames 4 --warmup 1")),
    ),
    (
        "100 at full detail: `--reshape`, not",
        frame(human("--count 100 --lod off --reshape --frames 4 --warmup 1")),
        frame(HUNDRED),
    ),
    (
        "1,000 figures: `--looks`, all alike",
        frame((Ours, Figure, "--count 1000 --frames 15 --looks")),
        frame((Ours, Figure, "--count 1000 --frames 15")),
    ),
    ("1,000: with shadows, plain", frame(human("--count 1000 --frames 9 --shadows on")), frame(THOUSAND)),
];

/// A title, and two runs whose pictures' coverage is compared.
const COVERAGES: [(&str, Run, Run); 3] = [
    (
        "1,000, over that with `--lod off`",
        human("--count 1000 --frames 1 --warmup 0"),
        human("--count 1000 --frames 1 --warmup 0 --lod off"),
    ),
    (
        "10,000, over that with `--lod off`",
        human("--count 10000 --frames 1 --warmup 0"),
        human("--count 10000 --frames 1 --warmup 0 --lod off"),
    ),
    ("100 at full detail, over Bevy's", HUNDRED, PEER_HUNDRED),
];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let picture = folder.path().join("last.png");
    let mut reports: BTreeMap<Run, Vec<Value>> = BTreeMap::new();
    for round in 1..=usize::from(arguments.rounds) {
        for run in ROWS.iter().flat_map(|&(_, (first, _), (second, _))| [first, second]) {
            let so_far = reports.entry(run).or_default();
            if so_far.len() < round {
                eprintln!("round {round}: {run:?}");
                so_far.extend(arguments.measure(run, None)?);
            }
        }
    }
    println!("{}\n", reports[&ONE][0]["adapter"]);
    println!("| Scene | First | Second | Ratio | Over the rounds |\n| --- | --- | --- | --- | --- |");
    for (scene, first, second) in ROWS {
        let unit = if first.1.ends_with("_mb") { "MB" } else { "ms" };
        let [first, second] = [first, second].map(|(run, key)| {
            reports[&run].iter().filter_map(|report| report[key].as_f64()).collect::<Vec<_>>()
        });
        let ratios = first.iter().zip(&second).map(|(first, second)| first / second).collect();
        let [[_, first, _], [_, second, _], [least, ratio, most]] = [first, second, ratios].map(spread);
        println!("| {scene} | {first} {unit} | {second} {unit} | {ratio} | {least} to {most} |");
    }
    let coverage = |run: Run| -> Result<Option<f64>> {
        let report = arguments.measure(run, Some(&picture))?;
        report.map(|_| Ok(covered_pixels(&image::open(&picture)?.into_rgb8()))).transpose()
    };
    for (scene, first, second) in COVERAGES {
        if let Some((first, second)) = coverage(first)?.zip(coverage(second)?) {
            println!("Coverage of {scene}: {:.3}", first / second);
        }
    }
    Ok(())
}

impl Arguments {
    fn measure(&self, (program, character, flags): Run, picture: Option<&Path>) -> Result<Option<Value>> {
        let mut command = match (program, &self.peer) {
            (Peer, Some(peer)) => Command::new(peer),
            (Peer, None) => return Ok(None),
            (Ours, _) => Command::new(env!("CARGO_BIN_EXE_shapewright")),
        };
        let model = match character {
            Human => Some(&self.human),
            Low => self.low.as_ref(),
            Fox => Some(&self.fox),
            Figure => None,
        };
        command.args((program == Ours).then_some("bench")).args(model).args(flags.split(' '));
        if let Some(picture) = picture {
            command.arg("--png").arg(picture);
        }
        let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(Some(serde_json::from_slice(&output.stdout)?))
    }
}

/// How many pixels differ from the background.
fn covered_pixels(picture: &RgbImage) -> f64 {
    picture.pixels().filter(|pixel| **pixel != picture[(0, 0)]).count() as f64
}
