//! `shapewright bake` and `shapewright export`

use super::flags::{ModelFlags, VarietyFlags};
use super::output::{progress, warn};
use crate::files::{check_output, write_bytes};
use crate::subject::{Subject, shape_text, varied_shapes};
use crate::{CharacterShape, Warning, limits};
use anyhow::{Context, Result};
use indicatif::ProgressIterator;
use std::path::{Path, PathBuf};

const BAKE_EXAMPLES: &str = "Examples:
  shapewright bake hero.glb --shape tall.json -o tall.glb
  shapewright bake --shape assets/presets/elder.json --keep blink --keep 'smile*' --ground -o elder.glb
  shapewright bake hero.fbx -o hero.glb
  shapewright bake --crowd 50 --seed 7 -o villagers";

const EXPORT_EXAMPLES: &str = "Examples:
  shapewright export knight.glb --synthesize -o knight-with-sliders.glb
  shapewright export hero.fbx --animation run.fbx -o hero.glb";

#[derive(clap::Args)]
#[command(after_help = BAKE_EXAMPLES)]
pub(super) struct Bake {
    /// The file to write, or with --crowd, the folder
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    /// Keep the matching targets or sliders live; * and ? are wildcards (repeatable)
    #[arg(long, value_name = "GLOB")]
    keep: Vec<String>,
    /// Write this many different characters, each with its shape file
    #[arg(long, value_name = "N", help_heading = "Crowd")]
    crowd: Option<u64>,
    #[command(flatten)]
    variety: VarietyFlags,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(clap::Args)]
#[command(after_help = EXPORT_EXAMPLES)]
pub(super) struct Export {
    /// The file to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
}

impl Bake {
    pub fn run(self) -> Result<()> {
        limits::CHARACTERS.check(self.crowd.unwrap_or(0))?;
        let subject = self.model.open_unbaked()?;
        let keep: Vec<&str> = self.keep.iter().map(String::as_str).collect();
        let Some(count) = self.crowd else {
            warn(&write(&subject, &subject.shape, &keep, &self.output)?);
            return Ok(());
        };
        let shapes = varied_shapes(&subject.lead.model, &subject.shape, &self.variety.variety())?;
        std::fs::create_dir_all(&self.output)
            .with_context(|| format!("cannot make the folder {}", self.output.display()))?;
        let mut warnings = Vec::new();
        for (shape, index) in shapes.zip(0..count).progress_with(progress(count, "characters")?) {
            let path = self.output.join(format!("character_{index:04}.json"));
            check_output(&path, "json", &subject.inputs)?;
            warnings = write(&subject, &shape, &keep, &path.with_extension("glb"))?;
            write_bytes(&path, shape_text(&shape, subject.lead.path.as_deref(), &path)?)?;
        }
        warn(&warnings);
        Ok(())
    }
}

impl Export {
    pub fn run(self) -> Result<()> {
        let subject = self.model.open_unbaked()?;
        warn(&write(&subject, &subject.shape, &["*"], &self.output)?);
        Ok(())
    }
}

/// Returns the warnings that opening did not give.
fn write(subject: &Subject, shape: &CharacterShape, keep: &[&str], path: &Path) -> Result<Vec<Warning>> {
    check_output(path, "glb", &subject.inputs)?;
    let baked = subject.lead.model.bake(shape, keep)?;
    let (bytes, mut warnings) = baked.to_glb()?;
    write_bytes(path, bytes)?;
    warnings.extend(baked.warnings().iter().filter(|warning| !subject.warnings.contains(warning)).cloned());
    Ok(warnings)
}
