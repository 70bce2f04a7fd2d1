//! A model, and all that is worked out from it under a shape.

use super::arguments::{Arguments, extract};
use super::errors::{exception, from_error, warn};
use super::frame::array;
use super::scene::Scene;
use super::shape::Shape;
use super::submesh::{self, MAPPINGS};
use super::tasks::{run, run_briefly};
use crate::app::documents::{
    BakedFiles, CharacterOptions, OpenedCharacters, OpenedModel, license_notices, lod_path,
};
use crate::app::files::{check_output, implied_format, write_bytes};
use crate::app::submesh_arrays::{Array, fields};
use crate::character::{FILES, adapted};
use crate::formats::has_extension;
use crate::scene::{GroupDescription, Layout};
use crate::{BakeOptions, CharacterShape, Measure, Mesh, Playback, VrmOptions, Warning};
use anyhow::Context;
use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// These are a mesh's materials, its UV sets, and how many elements custom data needs for each mapping.
type MeshLayout = (Vec<String>, Vec<String>, BTreeMap<&'static str, usize>);

#[pyclass(frozen, module = "shapewright._native")]
pub(super) struct Model {
    original: crate::Model,
    path: PathBuf,
    /// Calls tend to come with the same shape, or at least with the same import options.
    latest: Mutex<Option<Arc<ShapedModel>>>,
}

struct ShapedModel {
    /// It has been through the shape's import options.
    model: crate::Model,
    shape: CharacterShape,
    is_from_file: bool,
    mesh: OnceLock<Mesh>,
}

impl ShapedModel {
    fn mesh(&self, python: Python) -> PyResult<&Mesh> {
        if let Some(known) = self.mesh.get() {
            return Ok(known);
        }
        let made = run_briefly(python, || Ok(self.model.mesh(&self.shape)?))?;
        Ok(self.mesh.get_or_init(|| made))
    }
}

/// Returns the argument of `Shape` that a warning finds fault with, and what it names wrongly.
fn misnamed(warning: &Warning) -> Option<(&'static str, String)> {
    let argument = match warning {
        Warning::UnknownSlider { .. } => "shape, in its sliders",
        Warning::UnknownJoint { .. } => "shape, in its proportions",
        Warning::UnknownPart { .. } => "shape, in its colors or parts",
        _ => return None,
    };
    Some((argument, warning.to_string().replace(", so it is ignored", "")))
}

impl Model {
    fn shaped(&self, arguments: &Arguments) -> PyResult<Arc<ShapedModel>> {
        let python = arguments.0.py();
        let Shape { inner: shape, is_from_file } =
            arguments.get::<Option<Shape>>("shape")?.unwrap_or_default();
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let known = latest().clone();
        if let Some(known) =
            known.clone().filter(|known| known.shape == shape && known.is_from_file == is_from_file)
        {
            return Ok(known);
        }
        let (original, options) = (self.original.clone(), shape.import_options());
        let mut warnings = Vec::new();
        let model = match known.filter(|known| known.shape.import_options() == options) {
            Some(known) => known.model.clone(),
            None => {
                let model = run(python, move |_| Ok(adapted(&original, &options, FILES)?))?;
                warnings.extend(
                    model.warnings().iter().filter(|own| !self.original.warnings().contains(own)).cloned(),
                );
                model
            }
        };
        warnings.extend(run_briefly(python, || Ok(model.shape_warnings(&shape)))?);
        if let Some((argument, problem)) = warnings.iter().find_map(misnamed).filter(|_| !is_from_file) {
            return Err(exception(python, "UnknownNameError", format_args!("{argument}: {problem}")));
        }
        warn(python, warnings)?;
        Ok(Arc::clone(latest().insert(Arc::new(ShapedModel {
            model,
            shape,
            is_from_file,
            mesh: OnceLock::new(),
        }))))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(python: Python, path: PathBuf) -> PyResult<Self> {
        let file = path.clone();
        let original = run(python, move |_| Ok(crate::Model::open(file)?))?;
        warn(python, original.warnings())?;
        Ok(Self { original, path, latest: Mutex::default() })
    }

    fn sliders(&self) -> Vec<(String, (f32, f32))> {
        self.original.sliders().into_iter().map(|slider| (slider.name, (slider.min, slider.max))).collect()
    }

    fn clips(&self) -> Vec<(&str, f32)> {
        self.original.clips().iter().map(|clip| (clip.name(), clip.duration())).collect()
    }

    fn joints(&self) -> Vec<&str> {
        self.original.joints()
    }

    fn parts(&self) -> Vec<&str> {
        self.original.available_nodes().map(|(node, _)| self.original.nodes()[node].name.as_str()).collect()
    }

    fn layout(&self, arguments: &Bound<PyDict>) -> PyResult<MeshLayout> {
        let shaped = self.shaped(&Arguments(arguments))?;
        let mesh = shaped.mesh(arguments.py())?;
        let counts = MAPPINGS.map(|(name, mapping)| (name, mesh.count_of(mapping).0));
        Ok((
            mesh.material_names().to_vec(),
            mesh.uv_sets().map(|set| set.0.to_owned()).collect(),
            counts.into(),
        ))
    }

    fn measures(&self, arguments: &Bound<PyDict>) -> PyResult<Vec<(String, f32)>> {
        let shaped = self.shaped(&Arguments(arguments))?;
        let measures = run_briefly(arguments.py(), || Ok(shaped.model.measures(&shaped.shape)?))?;
        Ok(measures.into_iter().map(|(measure, metres)| (measure.to_string(), metres)).collect())
    }

    fn with_measures(&self, arguments: &Bound<PyDict>) -> PyResult<Shape> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (shaped, mut wanted) = (self.shaped(&arguments)?, Vec::new());
        for (name, metres) in arguments.entries("measures")? {
            let measure: Measure =
                name.parse().map_err(|error| exception(python, "UnknownNameError", error))?;
            wanted.push((measure, extract(name, &metres)?));
        }
        let is_from_file = shaped.is_from_file;
        let (inner, warnings) =
            run(python, move |_| Ok(shaped.model.with_measures(&shaped.shape, &wanted)?))?;
        warn(python, warnings).map(|()| Shape { inner, is_from_file })
    }

    fn get_submesh<'py>(&self, arguments: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyDict>> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let shaped = self.shaped(&arguments)?;
        let (mesh, material) = (shaped.mesh(python)?, arguments.name_or_index("matid")?.unwrap_or_default());
        // An index means itself, even where a material has digits for a name.
        let index = arguments.get::<usize>("matid").ok().filter(|&index| index < mesh.material_names().len());
        let material = index.map_or_else(|| mesh.find_material(&material), Ok).context("matid");
        let material = material.map_err(|error| from_error(python, error))?;
        let (options, types) = submesh::options(&arguments, mesh)?;
        let fields = run_briefly(python, || {
            let submesh = mesh.get_submesh(material, &options).map_err(|error| match error {
                crate::Error::UnknownName { .. } => anyhow::Error::from(error).context("uv"),
                other => other.into(),
            })?;
            Ok(fields(&shaped.model, submesh, &options, |_, bytes| Array::Bytes(bytes)))
        })?;
        submesh::to_dict(python, fields, &types)
    }

    fn vertices<'py>(&self, arguments: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (shaped, clip, time) =
            (self.shaped(&arguments)?, arguments.name_or_index("clip")?, arguments.number("time")?);
        let points = run_briefly(python, || {
            let clip = clip.map(|name| shaped.model.find_clip(&name)).transpose().context("clip")?;
            Ok(shaped.model.posed_vertices(
                &shaped.shape,
                clip.map_or(Playback::default(), Playback::clip),
                time,
            )?)
        })?;
        let shape = [points.len(), 3];
        array(python, points, &shape)
    }

    fn bake(&self, arguments: &Bound<PyDict>) -> PyResult<()> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (shaped, path): (_, PathBuf) = (self.shaped(&arguments)?, arguments.get("path")?);
        if implied_format(&path).is_some_and(|format| !["glb", "vrm"].contains(&format)) {
            return Err(exception(python, "InputError", "path: a character's name ends in .glb or .vrm"));
        }
        let levels =
            arguments.such_that("lods", "it must be from 1 to 16", |levels| (1..=16).contains(levels))?;
        let title = arguments.get::<Option<String>>("title")?;
        let title =
            title.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let options = CharacterOptions {
            bake: BakeOptions { keep: arguments.words("keep")?, levels, atlas: arguments.get("atlas")? },
            vrm: Some(VrmOptions { title, author: arguments.get("author")? })
                .filter(|_| has_extension(&path, "vrm")),
            include_from: arguments.get("include_from")?,
        };
        warn(python, license_notices([&shaped.model]))?;
        let inputs =
            [&[self.path.clone()][..], &shaped.shape.files(), &shaped.model.file().side_files].concat();
        let warnings = run(python, move |task| {
            (0..levels)
                .try_for_each(|lod| check_output(&lod_path(&path, lod), options.extension(), &inputs))
                .context("path")?;
            let files =
                BakedFiles::of(&shaped.model, (&shaped.shape, [255; 3]), &options, shaped.model.warnings())?;
            task.to_completion(|| {
                files
                    .glbs
                    .iter()
                    .enumerate()
                    .try_for_each(|(lod, glb)| write_bytes(&lod_path(&path, lod), glb))
            })?;
            Ok(files.warnings)
        })?;
        warn(python, warnings.iter().filter(|warning| !matches!(warning, Warning::Flattened { .. })))
    }

    fn scene(&self, arguments: &Bound<PyDict>) -> PyResult<Scene> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (shaped, count) = (self.shaped(&arguments)?, arguments.get::<Option<u64>>("crowd")?);
        let seed = arguments.get::<Option<u64>>("seed")?;
        let template = GroupDescription {
            layout: Some(if count.is_some() { Layout::Crowd } else { Layout::Single }),
            clips: arguments.name_or_index("clip")?.into_iter().collect(),
            count,
            seed: count.and(seed),
            ..GroupDescription::default()
        };
        let (original, model, path) = (self.original.clone(), shaped.model.clone(), Some(self.path.clone()));
        let opened = OpenedCharacters {
            primary: OpenedModel { original, model, path, is_preview_figure: false },
            other_models: Vec::new(),
            shape: shaped.shape.clone(),
            shape_path: None,
            lineup: Vec::new(),
            warnings: Vec::new(),
            inputs: Vec::new(),
        };
        let mut source = opened.scene(&template);
        (source.assets.imported, source.scene.shuffle.seed) = (vec![opened.primary.model], seed);
        Scene::load(python, move || Ok(source)).map(|(scene, _)| scene)
    }
}
