//! Exporting the edited character or all that is shown, asking first before it replaces LODs or embeds outside images.

use crate::app::documents::{BakedFiles, CharacterOptions, export_scene, lod_path};
use crate::app::editor::state::{
    Activity, Command, Destination, Editor, ExportForm, ExportPlan, ExportReport, ExportRequest, Outcome,
    Question, SizeAnswer,
};
use crate::app::files::{check_output, write_bytes};
use crate::{Error, ExportOptions, SceneFormat, Shot, VrmOptions, Warning};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const HOW_TO_KEEP: &str = "To keep some, tick them in the Export dialog";

fn listed(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| crate::base::names::printable(&path.to_string_lossy())).collect()
}

fn exported(paths: &[PathBuf], warnings: &[Warning], sources: &[PathBuf]) -> Outcome {
    let mut report = ExportReport::default();
    for warning in warnings {
        match warning {
            Warning::Flattened { .. } => report.contents.push(format!("{warning}. {HOW_TO_KEEP}")),
            _ => report.warnings.push(warning.to_string()),
        }
    }
    report.contents.extend(listed(sources).into_iter().map(|file| format!("it takes in {file}")));
    Outcome::Exported(format!("Wrote {}", listed(paths).join(", ")), report)
}

impl Editor {
    /// Whether there is one character to export, which in a scene is whoever has been clicked.
    pub fn has_edited_character(&self) -> bool {
        !self.is_full_scene() || self.picked.is_some()
    }

    pub fn export_form(&self) -> ExportForm {
        let title = self
            .files
            .path
            .as_deref()
            .or(self.model_path())
            .and_then(Path::file_stem)
            .unwrap_or("Avatar".as_ref());
        ExportForm {
            destination: if self.has_edited_character() { Destination::Game } else { Destination::Blender },
            is_whole_scene: !self.has_edited_character(),
            kept: Default::default(),
            has_atlas: false,
            levels: 1,
            has_lods: false,
            span: self.shot.span_from(0.0).map_or([0.0; 2], Into::into),
            fps: ExportOptions::new(SceneFormat::Usdz).fps,
            vrm: VrmOptions {
                title: title.to_string_lossy().trim_start_matches("builtin:").to_owned(),
                author: String::new(),
            },
            size: None,
        }
    }

    /// Returns a job that bakes the edited character on any thread. It omits warnings that are shown already.
    pub fn baking(&self) -> impl Fn(&CharacterOptions) -> crate::Result<BakedFiles> + use<> {
        let has_layout =
            self.shot.description.groups.get(self.models.edited).is_some_and(|group| group.layout.is_some());
        let character = self.shot.characters.get(self.models.edited).filter(|_| has_layout);
        // With a layout, the displayed model has preview clips, which must not be baked.
        let model = character.map_or(self.model(), |character| &character.imported).clone();
        let shape = self.shape().clone();
        let [red, green, blue, _] = self.picked_instance().map_or([255; 4], |instance| instance.color);
        let known = self.warnings.clone();
        move |options| BakedFiles::of(&model, (&shape, [red, green, blue]), options, &known)
    }

    /// Returns a job that loads what is shown afresh, on any thread. With no camera keys, the camera stays where it is now.
    pub(super) fn staging(&self) -> impl Fn() -> crate::Result<Shot> + use<> {
        let (scene, mut assets, camera) =
            (self.as_played(&self.document), self.assets.clone(), self.scene.camera);
        assets.progress = Default::default();
        move || {
            let mut shot = Shot::new(scene.clone(), &mut assets.clone())?;
            shot.scene.camera = camera;
            Ok(shot)
        }
    }

    /// Works out in the background how large a plan's files will be.
    pub fn export_size(&self, mut plan: ExportPlan) -> SizeAnswer {
        let (answer, watcher) = (SizeAnswer::default(), Arc::clone(&self.app.watcher));
        let (baking, staging, result) = (self.baking(), self.staging(), Arc::clone(&answer));
        crate::base::platform::spawn(async move {
            let size_of = |plan: &ExportPlan| match plan {
                ExportPlan::Character(options) => {
                    baking(options).map(|files| files.glbs.iter().map(|glb| glb.len() as u64).sum())
                }
                ExportPlan::Scene(options) => staging()?.export_size(options),
            };
            let size = match size_of(&plan) {
                // Nothing is written, so outside images may be counted before the user has been asked about them.
                Err(Error::OutsideImages(images)) if plan.include_from().is_empty() => {
                    *plan.include_from() = images;
                    size_of(&plan)
                }
                size => size,
            };
            result.get_or_init(|| size.map_err(|error| error.to_string()));
            watcher.wake();
        });
        answer
    }

    pub fn export(&mut self, mut request: ExportRequest) -> anyhow::Result<()> {
        let (inputs, extension) = (self.files_in_use(), request.plan.extension());
        let levels = if let ExportPlan::Character(options) = &request.plan { options.bake.levels } else { 1 };
        let mut lods: Vec<PathBuf> = (1..levels).map(|level| lod_path(&request.path, level)).collect();
        lods.iter().try_for_each(|path| check_output(path, extension, &inputs))?;
        // The dialog has asked about replacing only the full character.
        lods.retain(|path| path.exists() && !request.replaces_lods);
        if !lods.is_empty() {
            self.app.question = Some(Question::Confirm {
                heading: "Replace these levels of detail too?",
                files: listed(&lods),
                button: "Replace",
                command: Command::Export(ExportRequest { replaces_lods: true, ..request }),
            });
            return Ok(());
        }
        let (baking, staging, progress) =
            (self.baking(), self.staging(), self.app.write_progress.restarted());
        self.app.spawn(Activity::Exporting, move || {
            let step = |fraction: f32| progress.report((100.0 * fraction) as u32);
            let path = &request.path;
            let written = match &request.plan {
                ExportPlan::Character(options) => baking(options).map_err(Into::into).and_then(|files| {
                    anyhow::ensure!(step(1.0).is_continue(), Error::Cancelled);
                    let paths: Vec<PathBuf> = (0..files.glbs.len()).map(|level| lod_path(path, level)).collect();
                    paths.iter().zip(&files.glbs).try_for_each(|(path, glb)| write_bytes(path, glb))?;
                    Ok(exported(&paths, &files.warnings, &files.sources))
                }),
                ExportPlan::Scene(options) => export_scene(&mut staging()?, options, path, step)
                    .map(|scene| exported(std::slice::from_ref(path), &scene.warnings, &scene.sources)),
            };
            match written.as_ref().err().and_then(anyhow::Error::downcast_ref) {
                Some(Error::Cancelled) => Ok(Outcome::Done(None)),
                Some(Error::OutsideImages(images)) if request.plan.include_from().is_empty() => {
                    request.plan.include_from().clone_from(images);
                    Ok(Outcome::Asked(Question::Confirm {
                        heading: "Take in these images? They are from outside the model's folders, and may be private.",
                        files: listed(images),
                        button: "Take them in",
                        command: Command::Export(request),
                    }))
                }
                _ => written,
            }
        });
        Ok(())
    }
}
