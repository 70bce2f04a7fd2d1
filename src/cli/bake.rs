//! `shapewright bake` and `shapewright export`

use super::destination::{self, Run};
use super::flags::{ModelFlags, VarietyFlags};
use super::output::{progress, warn, while_busy};
use crate::files::{back_up, write_bytes};
use crate::subject::{Subject, shape_text, varied_shapes};
use crate::{BakeOptions, CharacterShape, Warning, limits};
use anyhow::Result;
use indicatif::ProgressIterator;
use std::path::{Path, PathBuf};

const BAKE_EXAMPLES: &str = "Examples:
  shapewright bake hero.glb --shape tall.json -o tall.glb
  shapewright bake --shape assets/presets/elder.json --keep Expression --lods 3 -o elder.glb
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
    /// Keep the matching targets or sliders live, or a group of sliders; * and ? are wildcards (repeatable)
    #[arg(long, value_name = "GLOB")]
    keep: Vec<String>,
    /// Write each part at N levels of detail, as meshes named _LOD0, _LOD1 and so on
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true, value_parser = clap::value_parser!(u8).range(1..=16))]
    lods: u8,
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
    pub fn run(mut self) -> Result<()> {
        self.model.is_final = self.crowd.is_none() && self.keep.is_empty();
        limits::CHARACTERS.check(self.crowd.unwrap_or(0))?;
        let subject = self.model.open_unbaked()?;
        let options = BakeOptions { keep: self.keep, levels: self.lods.into() };
        let Some(count) = self.crowd else {
            self.variety.warn_unused();
            return write_one(&subject, &options, &self.output);
        };
        let shapes = varied_shapes(&subject.lead.model, &subject.shape, &self.variety.variety())?;
        let run = Run::within(&self.output, "character")?;
        run.check(count, &["json", "glb"], &subject)?;
        let mut warnings = Vec::new();
        let mut backups = 0;
        for (shape, index) in shapes.zip(0..count).progress_with(progress(count, "characters")?) {
            let path = run.path(index, "json");
            let text = shape_text(&shape, subject.lead.path.as_deref(), &path, None)?;
            backups += u64::from(back_up(&path, text.as_bytes())?);
            warnings = write(&subject, &shape, &options, &run.path(index, "glb"))?;
            write_bytes(&path, text)?;
        }
        if backups > 0 {
            let repair = format!(
                "{backups} of the shape files that were replaced differed, and are kept as .json.bak"
            );
            warnings.push(Warning::repaired(self.output.display().to_string(), repair));
        }
        warn(&warnings);
        Ok(())
    }
}

impl Export {
    pub fn run(self) -> Result<()> {
        let subject = self.model.open_unbaked()?;
        write_one(&subject, &BakeOptions { keep: vec!["*".to_owned()], levels: 1 }, &self.output)
    }
}

fn write_one(subject: &Subject, options: &BakeOptions, output: &Path) -> Result<()> {
    let path = destination::file(output, "glb", subject)?;
    warn(&while_busy("Baking", || write(subject, &subject.shape, options, &path))?);
    Ok(())
}

/// Returns the warnings that opening did not give.
fn write(
    subject: &Subject,
    shape: &CharacterShape,
    options: &BakeOptions,
    path: &Path,
) -> Result<Vec<Warning>> {
    let baked = subject.lead.model.bake_with(shape, options)?;
    let (bytes, mut warnings) = baked.to_glb()?;
    write_bytes(path, bytes)?;
    warnings.extend(baked.warnings().iter().filter(|warning| !subject.warnings.contains(warning)).cloned());
    Ok(warnings)
}
