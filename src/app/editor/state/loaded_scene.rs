//! A scene loaded for the editor, with its models on the device. Loading is slow, so it is done in the background.

use super::slider_regions::SliderRegions;
use crate::base::progress::Stage;
use crate::render::DebugView;
use crate::scene::{AssetCache, SceneDescription};
use crate::{Crowd, Gpu, GpuCrowd, GpuModel, Model, RendererOptions, Result, Shot, Slider};
use std::sync::OnceLock;

/// The result of loading a document, which replaces what the editor displayed.
pub(crate) struct LoadedScene {
    pub shot: Shot,
    pub assets: AssetCache,
    pub models: LoadedModels,
}

impl LoadedScene {
    /// Loads a scene. Models that are `uploaded` already are not put on the device again.
    pub fn new(
        scene: SceneDescription,
        mut assets: AssetCache,
        uploaded: Vec<(Model, GpuModel)>,
        gpu: Option<&Gpu>,
    ) -> Result<Self> {
        assets.adds_preview_clips = true;
        let mut shot = Shot::new(scene, &mut assets)?;
        shot.enable_editing_features();
        // An empty scene gets an empty crowd, so that the panels always have a model.
        if shot.crowds.is_empty() {
            shot.crowds.push(Crowd::new(&Model::figure()?));
        }
        let loaded = |(index, crowd): (usize, &Crowd)| {
            // A group with a layout keeps this model when it is laid out again, although its crowd's may gain clips.
            let laid_out = shot.description.groups.get(index).and_then(|group| group.layout);
            let model = laid_out.map_or(crowd.model(), |_| &shot.characters[index].model).clone();
            let speeds = match laid_out {
                Some(_) => model.clip_speeds(&Default::default())?,
                None => vec![0.0; model.clips().len()],
            };
            let is_set = index >= shot.characters.len();
            Ok(LoadedModel {
                speeds,
                sliders: model.sliders(),
                model,
                gpu_crowd: None,
                heat: None,
                is_set,
                regions: OnceLock::new(),
            })
        };
        let mut models = LoadedModels {
            all: shot.crowds.iter().enumerate().map(loaded).collect::<Result<_>>()?,
            edited: 0,
        };
        assets.progress.set(Stage::Simplifying, 0, 1);
        gpu.map_or(Ok(()), |gpu| models.upload(gpu, uploaded))?;
        let (count, mut before) = (shot.crowds.iter().map(Crowd::len).sum(), 0);
        for (gpu_crowd, crowd) in
            models.all.iter_mut().filter_map(|loaded| loaded.gpu_crowd.as_mut()).zip(&shot.crowds)
        {
            gpu_crowd.preload(crowd, |done| assets.progress.set(Stage::Dressing, before + done, count))?;
            before += crowd.len();
        }
        Ok(Self { shot, assets, models })
    }
}

/// The model and GPU resources of one of the shot's crowds.
pub(crate) struct LoadedModel {
    pub model: Model,
    pub sliders: Vec<Slider>,
    /// The ground speed of each clip, with no shape.
    pub speeds: Vec<f32>,
    /// It is `None` until there is a device.
    pub gpu_crowd: Option<GpuCrowd>,
    /// The heat map that was last written to `gpu_crowd`.
    pub heat: Option<DebugView>,
    is_set: bool,
    regions: OnceLock<SliderRegions>,
}

impl LoadedModel {
    pub fn regions(&self) -> &SliderRegions {
        self.regions.get_or_init(|| SliderRegions::new(&self.model, &self.sliders))
    }

    pub fn gpu_model(&self) -> Option<&GpuModel> {
        self.gpu_crowd.as_ref().map(GpuCrowd::model)
    }
}

pub(crate) struct LoadedModels {
    /// One for each of the shot's crowds. It is never empty.
    pub all: Vec<LoadedModel>,
    /// The index of the group that the panels edit.
    pub edited: usize,
}

impl LoadedModels {
    pub fn uploaded(&self) -> Vec<(Model, GpuModel)> {
        self.all
            .iter()
            .filter_map(|loaded| Some((loaded.model.clone(), loaded.gpu_model()?.clone())))
            .collect()
    }

    /// Puts the models on the device, reusing those that are `known` to be there.
    pub fn upload(&mut self, gpu: &Gpu, mut known: Vec<(Model, GpuModel)>) -> Result<()> {
        let Gpu { device, queue, .. } = gpu;
        for loaded in &mut self.all {
            let options =
                RendererOptions { detail_levels: !loaded.is_set, ..RendererOptions::for_device(device) };
            let model = match known.iter().find(|(model, _)| model.is(&loaded.model)) {
                Some((_, model)) => model.clone(),
                None => GpuModel::new(device, queue, &loaded.model, &options)?,
            };
            known.push((loaded.model.clone(), model.clone()));
            loaded.gpu_crowd = Some(GpuCrowd::new(&model)?);
            loaded.heat = None;
        }
        Ok(())
    }

    pub fn first(&self) -> &Model {
        &self.all[0].model
    }

    pub fn edited(&self) -> &LoadedModel {
        &self.all[self.edited]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Model> {
        self.all.iter().map(|loaded| &loaded.model)
    }
}
