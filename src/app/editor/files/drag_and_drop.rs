//! Deciding whether to open or add each of the files that are dropped, chosen or loaded together.

use crate::app::documents::is_animation_only;
use crate::app::editor::state::{Activity, Command, Editor, FileAction, FileSet, Intent, Outcome, Purpose};
use crate::app::files::{is_animation_file, is_same_file};
use crate::base::platform::{contents_of, is_file};
use crate::character::TargetModel;
use crate::formats::{has_extension, is_json_file, parse_object, read_text};
use crate::scene::{SceneDescription, is_scene_file};
use crate::{CharacterShape, Model, Result, Warning};
use std::path::{Path, PathBuf};

/// The extensions of models, in order of priority when several are dropped.
const MODEL_EXTENSIONS: [&str; 8] = ["vrm", "glb", "gltf", "fbx", "obj", "vrma", "bvh", "mhclo"];
/// A JSON file with one of these was meant as a shape or a scene, so it is worth saying why it is not one.
const DOCUMENT_KEYS: [&str; 4] = ["groups", "sliders", "proportions", "colors"];
const MAX_FOLDER_DEPTH: usize = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Kind {
    Rigged,
    Rigid,
    Motion,
}

/// The files, classified by content. Buffers, textures and unknown files are left out.
#[derive(Default)]
struct Contents {
    scenes: Vec<PathBuf>,
    shapes: Vec<(PathBuf, Option<TargetModel>)>,
    /// The models, except those that the shapes wear or take clips from.
    models: Vec<PathBuf>,
    panoramas: Vec<PathBuf>,
    /// The errors of the shapes and scenes that cannot be read.
    errors: Vec<crate::Error>,
}

fn files_in(path: PathBuf, depth: usize) -> Vec<PathBuf> {
    let mut within = if is_file(&path) || depth == 0 { Vec::new() } else { contents_of(&path) };
    if within.is_empty() {
        return vec![path];
    }
    within.sort();
    within.into_iter().filter(|path| !is_hidden(path)).flat_map(|path| files_in(path, depth - 1)).collect()
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn model_rank(path: &Path) -> Option<usize> {
    MODEL_EXTENSIONS.iter().position(|extension| has_extension(path, extension))
}

fn kind_of(path: &Path) -> Result<Kind> {
    if is_animation_file(path) {
        return Ok(Kind::Motion);
    }
    Ok(match Model::open(path)? {
        model if is_animation_only(&model) => Kind::Motion,
        model if model.has_joints() => Kind::Rigged,
        _ => Kind::Rigid,
    })
}

fn has_document_key(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| match parse_object(&text) {
        Ok(root) => root.is_some_and(|root| DOCUMENT_KEYS.iter().any(|key| root.get(key).is_some())),
        Err(_) => DOCUMENT_KEYS.iter().any(|key| text.contains(&format!("\"{key}\""))),
    })
}

impl Contents {
    fn of(files: &[PathBuf]) -> Self {
        let mut contents = Self::default();
        let mut named = Vec::new();
        for path in files.iter().filter(|path| !is_hidden(path)).cloned() {
            if is_json_file(&path) {
                let error = contents.read_json(&path, &mut named).err();
                contents.errors.extend(error.filter(|_| has_document_key(&path)));
            } else if has_extension(&path, "hdr") {
                contents.panoramas.push(path);
            } else if model_rank(&path).is_some() {
                contents.models.push(path);
            }
        }
        // A MakeHuman garment's mesh is an OBJ of the same name.
        let garments = contents.models.iter().filter(|model| has_extension(model, "mhclo"));
        named.extend(garments.map(|garment| garment.with_extension("obj")));
        contents.models.retain(|model| !named.iter().any(|file| is_same_file(file, model)));
        contents.scenes.sort_by_key(|path| path.components().count());
        contents.shapes.sort_by_key(|(path, _)| path.components().count());
        contents
    }

    fn read_json(&mut self, path: &Path, named: &mut Vec<PathBuf>) -> Result<()> {
        if is_scene_file(path) {
            return SceneDescription::open(path).map(|_| self.scenes.push(path.to_owned()));
        }
        let shape = CharacterShape::open(path)?;
        // Any program may leave an empty object behind.
        if shape != (CharacterShape { asset_id: shape.asset_id.clone(), ..CharacterShape::default() }) {
            named.extend(shape.files());
            self.shapes.push((path.to_owned(), TargetModel::of(&shape, path)?));
        }
        Ok(())
    }

    /// Finds the model that a shape targets. If that path is gone, the file name is matched instead.
    fn model_of(&self, target: Option<&TargetModel>) -> Option<&PathBuf> {
        let wanted = target?.path()?;
        let is_it = |model: &&PathBuf| {
            if is_file(wanted) {
                is_same_file(model, wanted)
            } else {
                model.file_name() == wanted.file_name()
            }
        };
        self.models.iter().find(is_it)
    }

    /// In a scene, each shape becomes a group, as does a rigged model with no shape. Motion goes last, to the new group.
    fn for_scene(&self, intent: &Intent) -> Result<Vec<(Purpose, PathBuf)>> {
        let mut added: Vec<_> =
            self.shapes.iter().map(|(path, _)| (Purpose::AddGroup, path.clone())).collect();
        let is_shaped = |model: &PathBuf| {
            self.shapes.iter().any(|(_, target)| self.model_of(target.as_ref()) == Some(model))
        };
        for path in self.models.iter().filter(|model| !is_shaped(model)) {
            let purpose = match (intent, kind_of(path)?) {
                (_, Kind::Motion) => Purpose::AddMotion,
                (Intent::As(purpose @ (Purpose::AddGroup | Purpose::AddPiece | Purpose::AddMotion)), _) => {
                    purpose.clone()
                }
                (_, Kind::Rigged) => Purpose::AddGroup,
                (_, Kind::Rigid) => Purpose::AddPiece,
            };
            added.push((purpose, path.clone()));
        }
        added.sort_by_key(|(purpose, _)| *purpose == Purpose::AddMotion);
        Ok(added)
    }

    /// On the Motion panel every model is motion, and on the Look panel it is worn.
    fn for_panel(&self, purpose: &Purpose) -> Result<Vec<(Purpose, PathBuf)>> {
        let action = |path: &PathBuf| {
            let is_motion = *purpose == Purpose::AddMotion || kind_of(path)? == Kind::Motion;
            Ok((if is_motion { Purpose::AddMotion } else { purpose.clone() }, path.clone()))
        };
        self.models.iter().map(action).collect()
    }

    /// Chooses the best shape or model to open. With neither, all the motion files are added.
    fn for_opening(&self) -> Result<FileAction> {
        let shaped =
            self.shapes.iter().find_map(|(shape, target)| Some((shape, self.model_of(target.as_ref())?)));
        if let Some((shape, model)) = shaped {
            return Ok(FileAction::Open(FileSet { shape: Some(shape.clone()), ..FileSet::of(model) }));
        }
        let (mut bodies, mut motions, mut first_error) = (Vec::new(), Vec::new(), None);
        for path in &self.models {
            match kind_of(path) {
                Ok(Kind::Motion) => motions.push(path.clone()),
                Ok(kind) => bodies.push((kind, model_rank(path), path.components().count(), path)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if let Some((.., model)) = bodies.into_iter().min() {
            let shape =
                self.shapes.iter().find(|(_, target)| target.is_none()).map(|(shape, _)| shape.clone());
            let notes = first_error.iter().map(left_out).collect();
            return Ok(FileAction::Open(FileSet { shape, motions, notes, ..FileSet::of(model) }));
        }
        match (self.shapes.first(), first_error) {
            (_, Some(error)) => Err(error),
            (Some((shape, _)), None) => Ok(FileAction::Open(FileSet { motions, ..FileSet::of(shape) })),
            (None, None) => {
                Ok(FileAction::Add(motions.into_iter().map(|path| (Purpose::AddMotion, path)).collect()))
            }
        }
    }
}

pub(crate) fn left_out(error: &crate::Error) -> Warning {
    Warning::repaired("a file was left out", error.to_string())
}

/// A file that comes alone is used as asked whatever its name, so that an error says what is wrong with it.
fn classify_one(path: PathBuf, intent: &Intent, is_scene: bool) -> Result<FileAction> {
    let adds = is_scene && intent.adds();
    let purpose = match intent {
        _ if is_scene_file(&path) => Purpose::Open,
        _ if has_extension(&path, "hdr") => Purpose::Environment,
        _ if is_json_file(&path) && adds => Purpose::AddGroup,
        _ if is_json_file(&path) => Purpose::Open,
        Intent::As(Purpose::AddMotion) => Purpose::AddMotion,
        Intent::Any if has_extension(&path, "mhclo") && !is_scene => Purpose::Wear(None),
        _ => match (kind_of(&path)?, intent) {
            (Kind::Motion, _) => Purpose::AddMotion,
            (_, Intent::As(purpose)) => purpose.clone(),
            (Kind::Rigged, _) if adds => Purpose::AddGroup,
            (Kind::Rigid, _) if adds => Purpose::AddPiece,
            _ => Purpose::Open,
        },
    };
    Ok(if purpose == Purpose::Open {
        FileAction::Open(FileSet::of(&path))
    } else {
        FileAction::Add(vec![(purpose, path)])
    })
}

fn classify(paths: Vec<PathBuf>, intent: &Intent, is_scene: bool) -> Result<FileAction> {
    let files: Vec<PathBuf> = paths.into_iter().flat_map(|path| files_in(path, MAX_FOLDER_DEPTH)).collect();
    if let [only] = &files[..] {
        return classify_one(only.clone(), intent, is_scene);
    }
    let mut contents = Contents::of(&files);
    let mut action = match intent {
        _ if let Some(scene) = contents.scenes.first() => return Ok(FileAction::Open(FileSet::of(scene))),
        _ if is_scene && intent.adds() => FileAction::Add(contents.for_scene(intent)?),
        Intent::As(purpose @ (Purpose::AddMotion | Purpose::Wear(_))) if contents.shapes.is_empty() => {
            FileAction::Add(contents.for_panel(purpose)?)
        }
        Intent::Any
            if !contents.models.is_empty()
                && contents.models.iter().all(|model| has_extension(model, "mhclo")) =>
        {
            FileAction::Add(contents.for_panel(&Purpose::Wear(None))?)
        }
        _ => contents.for_opening()?,
    };
    match &mut action {
        FileAction::Open(file_set) => file_set.notes.extend(contents.errors.iter().map(left_out)),
        FileAction::Add(_) if !contents.errors.is_empty() => return Err(contents.errors.swap_remove(0)),
        FileAction::Add(added) => {
            added.extend(contents.panoramas.into_iter().take(1).map(|path| (Purpose::Environment, path)));
            crate::base::error::require!(
                !added.is_empty(),
                "none of these {} files is a model, a shape, a scene, motion or a panorama",
                files.len()
            );
        }
    }
    Ok(action)
}

impl Editor {
    pub fn open_or_add(&mut self, paths: Vec<PathBuf>, intent: Intent) {
        let name = match &paths[..] {
            [only] => only.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            several => format!("{} files", several.len()),
        };
        let is_scene = self.is_full_scene();
        self.app.spawn(Activity::Opening(name), move || {
            Ok(Outcome::FileAction(classify(paths, &intent, is_scene)?, intent))
        });
    }

    pub fn apply_file_action(&mut self, action: FileAction, intent: &Intent) {
        match action {
            FileAction::Open(file_set) if *intent == Intent::Load => {
                self.run_unprompted(Command::OpenFileSet(file_set))
            }
            FileAction::Open(file_set) => self.run(Command::OpenFileSet(file_set)),
            FileAction::Add(added) => {
                added.into_iter().for_each(|(purpose, path)| self.answer(purpose, path))
            }
        }
    }
}
