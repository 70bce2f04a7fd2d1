//! A loaded scene, its pictures and its data sets.

use super::arguments::Arguments;
use super::errors::{exception, from_error, warn, without_line};
use super::frame::{array, arrays};
use super::tasks::{Task, gpu, is_device_inherited, run};
use crate::app::documents::{SceneSource, export_scene, license_notices, swept_points};
use crate::app::files::check_output;
use crate::app::pictures::{PictureOptions, Shard, ShuffledRun};
use crate::base::limits;
use crate::export::MAX_FPS;
use crate::formats::is_json_file;
use crate::scene::{CameraKey, SceneDescription, camera_at, is_scene_file};
use crate::{
    Camera, Crowd, ExportOptions, Labels, Picture, SceneFormat, Shot, ShotRenderer, Shuffle, Warning,
};
use anyhow::{Context, Result, ensure};
use glam::Vec3;
use numpy::PyArrayDyn;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// This is the group, the position, the heading, the clip, its time, and whether they are present.
type Person = (usize, [f32; 3], f32, Option<String>, f32, bool);

#[pyclass(frozen, module = "shapewright._native")]
pub(super) struct Scene {
    state: Arc<Mutex<State>>,
    #[pyo3(get)]
    duration: f32,
}

struct State {
    source: SceneSource,
    shot: Shot,
    /// A scene with no camera of its own is framed on these at every time, so that its camera stands still.
    framed_points: Vec<Vec3>,
    framed_aspect: f32,
    /// The shot has been this many seconds into the scene.
    simulated: f32,
    renderer: LazyRenderer,
    shuffle: Option<Shuffle>,
    shuffle_renderer: LazyRenderer,
    /// These have yet to be given to Python.
    warnings: Vec<Warning>,
}

/// What draws nothing needs no device.
#[derive(Default)]
struct LazyRenderer(Option<ShotRenderer>);

impl LazyRenderer {
    fn get(&mut self, shot: &Shot, warnings: &mut Vec<Warning>) -> Result<&mut ShotRenderer> {
        let gpu = gpu()?;
        Ok(match &mut self.0 {
            Some(renderer) => renderer,
            none => {
                let made = none.insert(ShotRenderer::new(&gpu, shot)?);
                warnings.extend_from_slice(made.warnings());
                made
            }
        })
    }
}

impl Drop for LazyRenderer {
    fn drop(&mut self) {
        if is_device_inherited() {
            std::mem::forget(self.0.take());
        }
    }
}

fn shuffle_of<'a>(
    shuffle: &'a mut Option<Shuffle>,
    source: &mut SceneSource,
    seed: Option<u64>,
) -> Result<&'a mut Shuffle> {
    let shuffle = match shuffle {
        Some(shuffle) => shuffle,
        none => none.insert(Shuffle::new(Shot::new(source.scene.clone(), &mut source.assets)?)?),
    };
    shuffle.seed = seed.unwrap_or(source.scene.shuffle.seed());
    Ok(shuffle)
}

fn frames_per_second(arguments: &Arguments) -> PyResult<u32> {
    arguments.such_that("fps", &format!("it must be from 1 to {MAX_FPS}"), |fps| (1..=MAX_FPS).contains(fps))
}

fn picture_options(arguments: &Arguments) -> PyResult<PictureOptions> {
    Ok(PictureOptions {
        fps: frames_per_second(arguments)?,
        is_transparent: arguments.get("transparent")?,
        ..PictureOptions::new(arguments.size()?, arguments.get("labels")?)
    })
}

fn camera(arguments: &Arguments) -> PyResult<Option<Camera>> {
    let Some((eye, target, field_of_view)) = arguments.get("camera")? else { return Ok(None) };
    let camera = camera_at(&[CameraKey { time: 0.0, eye, target, field_of_view }], 0.0);
    let checked = camera.iter().try_for_each(Camera::check).context("camera");
    checked.map(|()| camera).map_err(|error| from_error(arguments.0.py(), error))
}

impl Scene {
    /// Also returns the warnings about its files.
    pub fn load(
        python: Python,
        read: impl FnOnce() -> crate::Result<SceneSource> + Send + 'static,
    ) -> PyResult<(Self, Vec<Warning>)> {
        run(python, |_| {
            let mut source = read()?;
            let shot = Shot::new(source.scene.clone(), &mut source.assets)
                .map_err(|error| source.with_file_context(error))?;
            let (duration, of_files) = (shot.duration(), shot.warnings().to_vec());
            let framed_points = if shot.description.is_character_preview() {
                swept_points(&shot, 0.0, None)
            } else {
                shot.framing_points()
            };
            let (framed_aspect, simulated, renderer, shuffle, shuffle_renderer, warnings) =
                Default::default();
            let state = State {
                source,
                shot,
                framed_points,
                framed_aspect,
                simulated,
                renderer,
                shuffle,
                shuffle_renderer,
                warnings,
            };
            Ok((Self { state: Arc::new(Mutex::new(state)), duration }, of_files))
        })
    }

    /// Threads that share a scene take turns.
    fn run<T: Send + 'static>(
        &self,
        python: Python,
        work: impl FnOnce(&mut State, &Task) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = Arc::clone(&self.state);
        let (result, warnings) = run(python, move |task| {
            let mut state = shared.lock().unwrap_or_else(PoisonError::into_inner);
            Ok((work(&mut state, task)?, std::mem::take(&mut state.warnings)))
        })?;
        warn(python, warnings).map(|()| result)
    }

    fn run_at<T: Send + 'static>(
        &self,
        arguments: &Arguments,
        work: impl FnOnce(&mut State, &Task) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let time = arguments.number("time")?;
        self.run(arguments.0.py(), move |state, task| {
            state.seek(time, task)?;
            work(state, task)
        })
    }
}

impl State {
    /// What has not been simulated yet is taken a second at a time, so that an interruption ends it.
    fn seek(&mut self, time: f32, task: &Task) -> Result<()> {
        while self.simulated + 1.0 < time && time <= limits::SECONDS.max as f32 {
            ensure!(task.status().is_continue(), crate::Error::Cancelled);
            self.simulated += 1.0;
            self.shot.seek(self.simulated)?;
        }
        self.shot.seek(time).context("time")
    }

    fn frame(&mut self, aspect: f32) {
        if std::mem::replace(&mut self.framed_aspect, aspect) == aspect {
            return;
        }
        let (yaw, pitch) = self.shot.default_angles();
        self.shot.scene.camera = Camera::framing(&self.framed_points, yaw, pitch, aspect);
    }

    fn draw(&mut self, options: PictureOptions, camera: Option<Camera>) -> Result<(Picture, Option<Labels>)> {
        self.frame(options.aspect());
        let scenes = options
            .scenes(&self.shot)
            .map(|own| crate::Scene { camera: camera.unwrap_or(own.camera), ..own });
        Ok(options.draw(self.renderer.get(&self.shot, &mut self.warnings)?, &mut self.shot, scenes)?)
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new(python: Python, text: String, folder: PathBuf) -> PyResult<Self> {
        let read = move || {
            Ok(SceneSource {
                scene: SceneDescription::from_json(&text, &folder).map_err(without_line)?,
                ..SceneSource::default()
            })
        };
        Self::load(python, read).and_then(|(scene, warnings)| warn(python, warnings).map(|()| scene))
    }

    #[staticmethod]
    fn open(python: Python, path: PathBuf) -> PyResult<Self> {
        if !is_json_file(&path) && !is_scene_file(&path) {
            let problem = "path: a scene is a .json file; for a model, use Model.open(path).scene()";
            return Err(exception(python, "InputError", problem));
        }
        Self::load(python, move || SceneSource::open(&path))
            .and_then(|(scene, warnings)| warn(python, warnings).map(|()| scene))
    }

    fn people(&self, arguments: &Bound<PyDict>) -> PyResult<Vec<Person>> {
        self.run_at(&Arguments(arguments), |State { shot, .. }, _| {
            let person = |own: crate::Whereabouts| {
                let clip =
                    own.clip.map(|clip| shot.crowds[own.group].model().clips()[clip].name().to_owned());
                (own.group, own.position.into(), own.heading, clip, own.clip_time, own.present)
            };
            Ok(shot.people().into_iter().map(person).collect())
        })
    }

    /// Those who are absent have no vertices.
    fn vertices<'py>(&self, arguments: &Bound<'py, PyDict>) -> PyResult<Vec<Bound<'py, PyArrayDyn<f32>>>> {
        let all: Vec<Vec<Vec3>> = self.run_at(&Arguments(arguments), |State { shot, .. }, _| {
            let mut present = shot.posed_vertices().into_iter();
            Ok(shot
                .people()
                .iter()
                .map(|own| own.present.then(|| present.next()).flatten().unwrap_or_default())
                .collect())
        })?;
        let moved = |points: Vec<Vec3>| {
            let shape = [points.len(), 3];
            array(arguments.py(), points, &shape)
        };
        all.into_iter().map(moved).collect()
    }

    fn render<'py>(&self, arguments: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyDict>> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (options, camera) = (picture_options(&arguments)?, camera(&arguments)?);
        arrays(
            python,
            self.run_at(&arguments, move |state, task| task.to_completion(|| state.draw(options, camera)))?,
        )
    }

    fn shuffled<'py>(&self, arguments: &Bound<'py, PyDict>) -> PyResult<Bound<'py, PyDict>> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (options, index, seed) =
            (picture_options(&arguments)?, arguments.get("index")?, arguments.get("seed")?);
        let drawn =
            self.run(python, move |State { source, shuffle, shuffle_renderer, warnings, .. }, task| {
                let shot = shuffle_of(shuffle, source, seed)?.stage(index, options.aspect())?;
                task.to_completion(|| Ok(options.draw_now(shuffle_renderer.get(shot, warnings)?, shot)?))
            })?;
        arrays(python, drawn)
    }

    /// Returns how many pictures it drew.
    fn write_dataset(&self, arguments: &Bound<PyDict>) -> PyResult<usize> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let (options, path): (_, PathBuf) = (picture_options(&arguments)?, arguments.get("path")?);
        let (count, seed) = (
            arguments.such_that("count", "it must be at least 1", |&count| count > 0)?,
            arguments.get("seed")?,
        );
        let shard = arguments
            .get::<Option<[u32; 2]>>("shard")?
            .map_or(Ok(Shard::WHOLE), |[index, count]| Shard::new(index, count));
        let shard = shard.context("shard").map_err(|error| from_error(python, error))?;
        self.run(python, move |State { source, shuffle, shuffle_renderer, warnings, .. }, task| {
            let inputs = Vec::from_iter(source.file.clone());
            check_output(&path, "png", &inputs).context("path")?;
            let shuffle = shuffle_of(shuffle, source, seed)?;
            let run = ShuffledRun::new(shuffle, path.with_extension(""), count, shard, options, &inputs)?;
            let draw = |shot: &mut Shot| Ok(options.draw_now(shuffle_renderer.get(shot, warnings)?, shot)?);
            let warning = task.to_completion(|| run.finish(shuffle, draw, |_| task.status()))?;
            warnings.extend(warning);
            Ok(run.missing.len())
        })
    }

    fn bake(&self, arguments: &Bound<PyDict>) -> PyResult<()> {
        let (python, arguments) = (arguments.py(), Arguments(arguments));
        let path: PathBuf = arguments.get("path")?;
        let unknown = || exception(python, "InputError", "path: a scene's name ends in .glb, .usdz or .usda");
        let options = ExportOptions {
            format: SceneFormat::of(&path).ok_or_else(unknown)?,
            start: arguments.number("time")?,
            duration: arguments.get("duration")?,
            fps: frames_per_second(&arguments)?,
            keep: arguments.words("keep")?,
            atlas: arguments.get("atlas")?,
            lods: arguments.get("lods")?,
            instanceable: arguments.get("instanceable")?,
            include_from: arguments.get("include_from")?,
        };
        let notices = self.run(python, move |state, task| {
            state.frame(16.0 / 9.0);
            check_output(&path, options.format.extension(), &state.shot.files()).context("path")?;
            let exported =
                task.to_completion(|| export_scene(&mut state.shot, &options, &path, |_| task.status()))?;
            state.warnings.extend(exported.warnings);
            Ok(license_notices(state.shot.crowds().iter().map(Crowd::model)))
        })?;
        warn(python, notices)
    }
}
