//! `shapewright bake` and `shapewright export`: write shaped characters as glTF or VRM, and scenes as glTF or USD.

use super::bake_writer::{BakeWriter, list_sources, with_hint};
use super::destination::{self, FileSequence, InputFiles};
use super::flags::ModelFlags;
use super::output::{percent_bar, progress, report, warn, warn_unused};
use super::scene_flags::{LoadedShot, SceneFlags};
use super::values::{self, Switch};
use crate::app::documents::{
    CharacterOptions, export_scene, license_notices, shape_text, swept_points, varied_shapes,
};
use crate::app::files::{back_up, implied_format, write_bytes};
use crate::base::limits;
use crate::export::MAX_FPS;
use crate::formats::{USD_EXTENSIONS, has_extension};
use crate::scene::is_scene_file;
use crate::{BakeOptions, Camera, Crowd, ExportOptions, Model, SceneFormat, VrmOptions, Warning};
use anyhow::{Result, ensure};
use indicatif::ProgressIterator;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const FORMATS: [&str; 4] = ["glb", "vrm", "usdz", "usda"];

const BAKE_EXAMPLES: &str = "Examples:
  shapewright bake hero.glb --shape tall.json --atlas -o tall.glb
  shapewright bake --shape assets/presets/elder.json --keep Expression --lods 3 -o elder.glb
  shapewright bake hero.fbx --author 'My name' -o hero.vrm
  shapewright bake --crowd 50 --seed 7 -o villagers
  shapewright bake builtin:square --duration 5 -o square.usdz";

const EXPORT_EXAMPLES: &str = "Examples:
  shapewright export knight.glb --synthesize -o knight-with-sliders.glb
  shapewright export hero.fbx --animation run.fbx -o hero.glb";

#[derive(clap::Args)]
#[command(after_help = BAKE_EXAMPLES)]
pub(super) struct Bake {
    /// A .glb, .vrm, .usdz or .usda file to write, or with --crowd, a folder for one file each
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Keep the matching morph targets or sliders live, or a group such as Expression; * and ? are wildcards (repeatable)
    #[arg(long, value_name = "GLOB")]
    keep: Vec<String>,
    /// Write N levels of detail: the full character, and OUT_LOD1.glb and so on beside it
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true, value_parser = clap::value_parser!(u8).range(1..=16))]
    lods: u8,
    #[command(flatten)]
    file: FileFlags,
    /// Write this long from --time [default: the scene or the clip]
    #[arg(long, value_name = "SECONDS", value_parser = values::positive, help_heading = "Scene")]
    duration: Option<f32>,
    /// Its frames a second [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_FPS)), help_heading = "Scene")]
    fps: Option<u32>,
    /// Make each person's body a USD instance, which Blender leaves at rest
    #[arg(long, help_heading = "Scene")]
    instanceable: bool,
    #[command(flatten)]
    flags: SceneFlags,
}

#[derive(clap::Args)]
#[command(after_help = EXPORT_EXAMPLES)]
pub(super) struct Export {
    /// The .glb or .vrm file to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    #[command(flatten)]
    file: FileFlags,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(clap::Args)]
struct FileFlags {
    /// One mesh with one material, whose textures have at most this side [default side: 2048]
    #[arg(long, value_name = "SIDE", num_args = 0..=1, require_equals = true, default_missing_value = "2048", value_parser = values::atlas_side)]
    atlas: Option<u32>,
    /// Take in images from this folder too, besides the model's own and its texture folders (repeatable)
    #[arg(long, value_name = "FOLDER")]
    include_from: Vec<PathBuf>,
    /// The avatar's name [default: the file's]
    #[arg(long, value_name = "NAME", help_heading = "VRM")]
    title: Option<String>,
    /// The name of whoever made it
    #[arg(long, value_name = "NAME", help_heading = "VRM")]
    author: Option<String>,
}

impl FileFlags {
    fn character_options(&self, bake: BakeOptions, output: &Path, model: &Model) -> CharacterOptions {
        let is_vrm = has_extension(output, "vrm");
        if !is_vrm || !model.licenses().is_empty() {
            self.warn_of_unused_names(if is_vrm {
                "here, since a VRM keeps its own"
            } else {
                "unless the output is a .vrm"
            });
        }
        if is_vrm && model.licenses().is_empty() && self.author.is_none() {
            report("note", "its author is written as \"Unknown\"; --author NAME gives one");
        }
        let title = self
            .title
            .clone()
            .unwrap_or_else(|| output.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        CharacterOptions {
            bake: BakeOptions { atlas: self.atlas, ..bake },
            vrm: is_vrm.then(|| VrmOptions { title, author: self.author.clone().unwrap_or_default() }),
            include_from: self.include_from.clone(),
        }
    }

    fn warn_of_unused_names(&self, reason: &str) {
        [("--title", &self.title), ("--author", &self.author)]
            .iter()
            .filter(|flag| flag.1.is_some())
            .for_each(|flag| warn_unused(flag.0, reason));
    }
}

impl Bake {
    pub fn run(self) -> Result<()> {
        let Self { output, flags, .. } = &self;
        ensure!(
            destination::is_folder(output)
                || implied_format(output).is_none_or(|format| FORMATS.contains(&format)),
            "bake writes .glb, .vrm, .usdz and .usda; end {} in one of those",
            output.display()
        );
        let format = SceneFormat::of(output).filter(|_| !destination::is_folder(output));
        let is_one_file = format.is_some() || has_extension(output, "vrm");
        let is_scene = flags.model.model.as_deref().is_some_and(is_scene_file)
            || flags.stages_people()
            || flags.crowd.is_some() && is_one_file
            || format.is_some_and(|format| format != SceneFormat::Glb);
        if !is_scene {
            return self.write_characters();
        }
        ensure!(
            !has_extension(output, "vrm"),
            "a .vrm holds one character at rest; write a scene, a crowd or a clip as .glb, .usdz or .usda"
        );
        self.write_scene(format.unwrap_or(SceneFormat::Glb))
    }

    fn write_scene(mut self, format: SceneFormat) -> Result<()> {
        ensure!(
            self.lods == 1,
            "--lods is for a character's own file; in a scene, --lod on gives distant people coarser meshes"
        );
        self.file.warn_of_unused_names("unless the output is a .vrm");
        if self.instanceable && format == SceneFormat::Glb {
            warn_unused("--instanceable", "unless the output is USD");
        }
        self.flags.model.keeps_sliders = !self.keep.is_empty();
        let LoadedShot { mut shot, file, inputs } = self.flags.load(|_| Ok(()))?;
        let path = destination::file(
            &self.output,
            format.extension(),
            InputFiles { file: file.as_deref(), inputs: &inputs },
        )?;
        if shot.description.is_character_preview() {
            let span = shot.span_from(self.flags.time);
            if span.is_none() && shot.crowds().iter().any(|crowd| !crowd.model().clips().is_empty()) {
                report("note", "it stands still; --clip NAME makes it move");
            }
            let (points, (yaw, pitch)) =
                (swept_points(&shot, self.flags.time, self.duration), shot.default_angles());
            shot.scene.camera = Camera::framing(&points, yaw, pitch, 16.0 / 9.0);
        }
        license_notices(shot.crowds().iter().map(Crowd::model))
            .iter()
            .for_each(|notice| report("warning", notice));
        let defaults = ExportOptions::new(format);
        let options = ExportOptions {
            start: self.flags.time,
            duration: self.duration,
            fps: self.fps.unwrap_or(defaults.fps),
            keep: self.keep,
            atlas: self.file.atlas,
            lods: self.flags.lod == Some(Switch::On),
            instanceable: self.instanceable,
            include_from: self.file.include_from,
            ..defaults
        };
        let bar = percent_bar()?;
        let exported = export_scene(&mut shot, &options, &path, |fraction| {
            bar.set_position((100.0 * fraction) as u64);
            ControlFlow::Continue(())
        });
        bar.finish_and_clear();
        let exported = exported.map_err(with_hint)?;
        warn(&exported.warnings);
        list_sources(&exported.sources, &self.flags.model);
        Ok(())
    }

    fn write_characters(mut self) -> Result<()> {
        let for_scenes = [
            ("--time", self.flags.time != 0.0),
            ("--duration", self.duration.is_some()),
            ("--fps", self.fps.is_some()),
            ("--instanceable", self.instanceable),
            ("--lod", self.flags.lod.is_some()),
        ];
        for_scenes
            .iter()
            .filter(|flag| flag.1)
            .for_each(|flag| warn_unused(flag.0, "without a scene, or a --clip"));
        let SceneFlags { model: flags, crowd, variety, .. } = &mut self.flags;
        flags.has_fixed_sliders =
            crowd.is_none() && self.keep.is_empty() && !has_extension(&self.output, "vrm");
        limits::CHARACTERS.check(crowd.unwrap_or(0))?;
        let mut opened = flags.open_unbaked()?;
        // A crowd does not vary the sliders that a clip drives, so its people are made without the figure's clips.
        let model = opened.primary.model.clone();
        if crowd.is_some() {
            opened.add_figure_animations()?;
        }
        let options = self.file.character_options(
            BakeOptions { keep: self.keep, levels: self.lods.into(), atlas: None },
            &self.output,
            &model,
        );
        let mut writer = BakeWriter::new(&opened, &options);
        let Some(count) = *crowd else {
            variety.warn_unused();
            return writer.write_single(&self.output, flags);
        };
        let people = varied_shapes(&model, &opened.shape, &variety.variety())?;
        let sequence = FileSequence::within(&self.output, "character")?;
        sequence.check(count, &["json", "glb"], &opened)?;
        (0..count).try_for_each(|index| writer.check_lods(&sequence.path(index, "glb")))?;
        let mut backups = 0;
        for ((shape, tint), index) in people.zip(0..count).progress_with(progress(count, "characters")?) {
            let path = sequence.path(index, "json");
            let text = shape_text(&shape, opened.primary.path.as_deref(), &path, None)?;
            backups += u64::from(back_up(&path, text.as_bytes())?);
            writer.write(&shape, tint, &sequence.path(index, "glb"))?;
            write_bytes(&path, text)?;
        }
        if backups > 0 {
            let repair = format!(
                "{backups} of the shape files that were replaced differed, and are kept as .json.bak"
            );
            writer.warnings.push(Warning::repaired(self.output.display().to_string(), repair));
        }
        writer.report(flags);
        Ok(())
    }
}

impl Export {
    pub fn run(self) -> Result<()> {
        let is_usd = USD_EXTENSIONS.iter().any(|extension| has_extension(&self.output, extension));
        ensure!(!is_usd, "export writes .glb and .vrm; for .usdz or .usda, use bake with --keep '*'");
        let opened = self.model.open_unbaked()?;
        let bake = BakeOptions { keep: vec!["*".to_owned()], ..BakeOptions::default() };
        BakeWriter::new(&opened, &self.file.character_options(bake, &self.output, &opened.primary.model))
            .write_single(&self.output, &self.model)
    }
}
