//! The recolour table: four half floats for each material slot of each resident. `shade/recolor.wgsl` reads it.

use super::residents::Residents;
use crate::character::Recolor;
use crate::render::device::{Context, DataTexture, TEXEL_BYTES, spans};
use crate::{Model, Result};
use half::f16;
use std::sync::Arc;

/// A negative desaturation means that the material slot keeps its material's colour.
const NO_RECOLOR: [f16; 4] = [f16::ONE, f16::ONE, f16::ONE, f16::NEG_ONE];

type Recolors = Arc<[(u32, Recolor)]>;

pub(super) struct RecolorTable {
    pub texture: DataTexture,
    /// This has what each row of the texture holds.
    rows: Vec<Option<Recolors>>,
}

impl RecolorTable {
    pub fn new(context: &Context, texels: u64) -> Result<Self> {
        Ok(Self { texture: DataTexture::wide(context, "texels of colours", texels)?, rows: Vec::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Returns the bytes uploaded. It may replace the texture.
    pub fn update(&mut self, context: &Context, model: &Model, residents: &Residents) -> Result<u64> {
        let pairs = model.material_slot_pairs();
        let needed = u64::from(residents.rows) * pairs as u64;
        if needed > self.texture.bytes() / TEXEL_BYTES {
            *self = Self::new(context, needed)?;
        }
        self.rows.resize(residents.rows as usize, None);
        let mut changed = Vec::new();
        for resident in &residents.all {
            let (row, recolors) = (&mut self.rows[resident.row as usize], &resident.character.look.recolors);
            if row.as_ref().is_none_or(|old| !Arc::ptr_eq(old, recolors) && old != recolors) {
                *row = Some(Arc::clone(recolors));
                changed.push(resident.row as usize);
            }
        }
        changed.sort_unstable();
        let mut bytes = 0;
        for rows in spans(changed.into_iter()) {
            let mut packed = vec![NO_RECOLOR; 2 * pairs * rows.len()];
            for (index, row) in self.rows[rows.clone()].iter().enumerate() {
                for (material_slot, recolor) in row.iter().flat_map(|recolors| &recolors[..]) {
                    packed[2 * pairs * index + *material_slot as usize] =
                        recolor.gain.extend(recolor.desaturation).to_array().map(f16::from_f32);
                }
            }
            bytes += self.texture.write(context, pairs * rows.start, &bytemuck::pod_collect_to_vec(&packed));
        }
        Ok(bytes)
    }
}
