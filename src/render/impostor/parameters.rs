//! Impostor parameters: each character's splat colours and proportions. `impostor/baked_animation.wgsl` describes the
//! texels.

use crate::asset::model::Outfit;
use crate::character::ResolvedLook;
use crate::crowd::{ChangeLog, ShapeSource};
use crate::lod::{Impostor, ImpostorProportions, SPLAT_COUNT, SplatAppearance};
use crate::render::device::{Context, DataTexture, TEXEL_BYTES, upload_ranges};
use crate::{Crowd, Model, Result};
use glam::Vec3;
use half::f16;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

const TEXELS_EACH: usize = 4;

pub(crate) struct ImpostorParameters {
    pub texture: DataTexture,
    uploaded: ChangeLog,
}

impl ImpostorParameters {
    pub const BYTES_EACH: usize = TEXELS_EACH * TEXEL_BYTES as usize;
    /// Clothes and girth widen a splat by at most this factor.
    const MAX_WIDENING: f32 = 1.5;

    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            texture: DataTexture::new(context, "texels of impostor parameters", 0)?,
            uploaded: Default::default(),
        })
    }

    /// Says whether the texture was replaced.
    pub fn reserve(&mut self, context: &Context, crowd: &Crowd) -> Result<bool> {
        let grew = self.texture.reserve(context, (TEXELS_EACH * crowd.slot_count()) as u64)?.is_some();
        if grew {
            self.uploaded = ChangeLog::default();
        }
        Ok(grew)
    }

    /// Returns the bytes uploaded. After each upload, `on_upload` gets the slot that it has come to.
    pub fn update(
        &mut self,
        context: &Context,
        (model, impostor): (&Model, &Impostor),
        crowd: &Crowd,
        on_upload: impl Fn(usize) -> Result<()>,
    ) -> Result<u64> {
        let outline = |source: &ShapeSource| match source {
            ShapeSource::Given(given) => (
                impostor.estimate_proportions(model, &given.character.body.shape, false),
                given.character.look.clone(),
            ),
            ShapeSource::Varied { population, seed } => {
                let (body, look) = population.outline(*seed);
                (impostor.estimate_proportions(model, &body, population.is_grounded), look)
            }
        };
        let mut splats: FxHashMap<Arc<Outfit>, [SplatAppearance; SPLAT_COUNT]> = FxHashMap::default();
        let mut bytes = 0;
        for slots in upload_ranges(self.uploaded.catch_up(&crowd.table.shapes.log)) {
            let sources = crowd.table.shapes[slots.clone()].par_iter().with_min_len(64);
            let people: Vec<_> = sources.map(|source| source.as_ref().map(outline)).collect();
            let outfits = people.par_iter().flatten_iter().map(|(_, look)| &look.outfit);
            let new: FxHashSet<_> = outfits.filter(|&outfit| !splats.contains_key(outfit)).collect();
            splats.par_extend(
                new.into_par_iter().map(|outfit| (Arc::clone(outfit), impostor.splat_appearances(outfit))),
            );
            let pack = |person: Option<(ImpostorProportions, ResolvedLook)>| {
                person.map_or([0; 4 * TEXELS_EACH], |(build, look)| {
                    Self::packed(model, &look, &splats[&look.outfit], build)
                })
            };
            let packed: Vec<_> = people.into_par_iter().with_min_len(64).map(pack).collect();
            bytes += self.texture.write(context, TEXELS_EACH * slots.start, bytemuck::cast_slice(&packed));
            on_upload(slots.end)?;
        }
        Ok(bytes)
    }

    fn packed(
        model: &Model,
        look: &ResolvedLook,
        splats: &[SplatAppearance; SPLAT_COUNT],
        build: ImpostorProportions,
    ) -> [u32; 4 * TEXELS_EACH] {
        let colored = |&(material_slot, fraction, color): &(u32, f32, Vec3)| {
            let material = &model.materials()[model.material_slots()[material_slot as usize].material];
            let recolor = look.recolors.iter().find(|(slot, _)| *slot == material_slot);
            fraction
                * recolor
                    .map_or(material.base_color.truncate() * color, |(_, recolor)| recolor.applied_to(color))
        };
        let mut words = [0; 4 * TEXELS_EACH];
        for (word, blend) in words.iter_mut().zip(splats) {
            let color: Vec3 = blend.material_slots.iter().map(colored).sum();
            let numbers = color.map(f32::sqrt).extend(blend.width * build.girth / Self::MAX_WIDENING);
            *word = u32::from_le_bytes(numbers.to_array().map(|number| (255.0 * number).round() as u8));
        }
        words[SPLAT_COUNT] = bytemuck::cast([build.height, build.breadth].map(f16::from_f32));
        words[SPLAT_COUNT + 1] = build.lift.to_bits();
        words
    }
}
