//! The report of `shapewright info` for a scene file.

use super::output::{print, warn, while_busy};
use crate::base::names::printable;
use crate::{Camera, Shot, Whereabouts};
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Serialize)]
struct Report<'a> {
    duration: f32,
    time: f32,
    camera: CameraReport,
    characters: Vec<PersonReport<'a>>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct CameraReport {
    eye: [f32; 3],
    target: [f32; 3],
    field_of_view: f32,
}

#[derive(Serialize)]
struct PersonReport<'a> {
    group: usize,
    position: [f32; 3],
    heading: f32,
    clip: Option<&'a str>,
    clip_time: f32,
    present: bool,
}

pub(super) fn print_report(path: &Path, time: f32, as_json: bool) -> Result<()> {
    let mut shot = while_busy("Placing people", || Shot::open(path))?;
    warn(shot.warnings());
    while_busy("Walking", || shot.seek(time)).context("--time")?;
    let person = |Whereabouts { group, position, heading, clip, clip_time, present }| PersonReport {
        group,
        position: position.into(),
        heading,
        clip_time,
        present,
        clip: clip.map(|clip| shot.crowds[group].model().clips()[clip].name()),
    };
    let characters: Vec<PersonReport> = shot.people().into_iter().map(person).collect();
    if as_json {
        let Camera { eye, target, field_of_view, .. } = shot.scene().camera;
        let camera = CameraReport { eye: eye.into(), target: target.into(), field_of_view };
        let warnings = shot.warnings().iter().map(ToString::to_string).collect();
        let report = Report { duration: shot.duration(), time, camera, characters, warnings };
        return print(serde_json::to_string_pretty(&report)?);
    }
    let scene = &shot.description;
    print(format_args!("{} people, {} s\n\nSet ({})", characters.len(), shot.duration(), scene.set.len()))?;
    for one in &scene.set {
        print(format_args!("  {}", printable(&one.model.to_string_lossy())))?;
    }
    print(format_args!("\nGroups ({})", scene.groups.len()))?;
    for group in characters.chunk_by(|a, b| a.group == b.group) {
        let mut playing = BTreeMap::new();
        for one in group {
            *playing
                .entry(if one.present { one.clip.unwrap_or("rest pose") } else { "absent" })
                .or_insert(0) += 1;
        }
        let playing: Vec<String> =
            playing.iter().map(|(clip, count)| format!("{count} {}", printable(clip))).collect();
        print(format_args!("  {:<4} {}", group[0].group, playing.join(", ")))?;
    }
    print(format_args!("\nCamera keys ({})", scene.camera.len()))
}
