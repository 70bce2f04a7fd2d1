//! The models as they are shown, which are slow to make and so are made away from the window's thread.

use super::document::Document;
use crate::adapt::adapted;
use crate::edit::with_flex_clip;
use crate::model::Adaptations;
use crate::render::Inspection;
use crate::subject::Cast;
use crate::{Gpu, GpuCrowd, GpuModel, Model, RendererOptions, Result, Slider};

/// The part of a document that changes the models themselves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Alterations {
    /// For each model.
    adaptations: Vec<Adaptations>,
}

impl Alterations {
    pub fn of(document: &Document, models: usize) -> Self {
        let line = if let Cast::Lineup(line) = &document.cast { &line[..] } else { &[] };
        let wanted = |model: usize| {
            let own = line.iter().filter(|one| one.model == model);
            own.fold(document.shape.clone(), |all, one| all.with_options_of(&one.shape)).adaptations()
        };
        Self { adaptations: (0..models).map(wanted).collect() }
    }

    pub fn model(&self, plain: &Model, index: usize) -> Result<Model> {
        adapted(plain, &self.adaptations[index])
    }
}

pub(crate) struct Stage {
    pub model: Model,
    pub sliders: Vec<Slider>,
    /// For each clip, unshaped.
    pub speeds: Vec<f32>,
    /// `None` until there is a device.
    pub on_device: Option<GpuCrowd>,
    /// The heat map that it has been given.
    pub heat: Option<Inspection>,
}

/// A stage for each model. Only a lineup has more than the lead.
pub(crate) struct Stages {
    pub alterations: Alterations,
    /// What the lead was made from.
    pub plain: Model,
    pub all: Vec<Stage>,
    /// That of the character whom the panels edit.
    pub edited: usize,
}

impl Stages {
    pub fn new(plain: &[Model], alterations: Alterations, gpu: Option<&Gpu>) -> Result<Self> {
        let stage = |(index, plain): (usize, &Model)| {
            let mut model = alterations.model(plain, index)?;
            if model.has_joints() {
                model = with_flex_clip(&model)?;
            }
            Ok(Stage {
                speeds: model.clip_speeds(&Default::default())?,
                sliders: model.sliders(),
                model,
                on_device: None,
                heat: None,
            })
        };
        let all = plain.iter().enumerate().map(stage).collect::<Result<_>>()?;
        let mut stages = Self { alterations, plain: plain[0].clone(), all, edited: 0 };
        if let Some(gpu) = gpu {
            stages.upload(gpu)?;
        }
        Ok(stages)
    }

    pub fn upload(&mut self, Gpu { device, queue, .. }: &Gpu) -> Result<()> {
        for stage in &mut self.all {
            let model = GpuModel::new(device, queue, &stage.model, &RendererOptions::for_device(device))?;
            stage.on_device = Some(GpuCrowd::new(&model)?);
            stage.heat = None;
        }
        Ok(())
    }

    pub fn lead(&self) -> &Model {
        &self.all[0].model
    }

    pub fn edited(&self) -> &Stage {
        &self.all[self.edited]
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.all.iter().map(|stage| &stage.model)
    }
}
