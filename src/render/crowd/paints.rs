//! The characters' colours on the GPU: for each slot, four half floats for each swatch. `paint.wgsl` reads them.

use crate::render::device::{Context, ROW_BYTES, Rows, spans};
use crate::stamp::Stamp;
use crate::{Crowd, Result};
use half::f16;

const LABEL: &str = "rows of colours";
/// A greying below zero says that the swatch has its material's colour.
const UNPAINTED: [f16; 4] = [f16::ONE, f16::ONE, f16::ONE, f16::NEG_ONE];
/// They are packed for so many characters at a time, so that the staging memory stays small.
const SLOTS_AN_UPLOAD: usize = 1 << 14;

pub(super) struct Paints {
    pub rows: Rows,
    /// Of what the rows hold for each slot.
    stamps: Vec<Stamp>,
    crowd_stamp: Stamp,
}

impl Paints {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self { rows: Rows::wide(context, LABEL, 0)?, stamps: Vec::new(), crowd_stamp: Stamp::NEVER })
    }

    /// Says whether the texture was replaced.
    pub fn make_room(&mut self, context: &Context, crowd: &Crowd) -> Result<bool> {
        if !crowd.has_paints {
            return Ok(false);
        }
        let needed = (crowd.slots.len() * crowd.model().swatch_pairs()) as u64;
        if needed <= self.rows.bytes() / ROW_BYTES {
            return Ok(false);
        }
        *self =
            Self { rows: Rows::wide(context, LABEL, needed)?, stamps: Vec::new(), crowd_stamp: Stamp::NEVER };
        Ok(true)
    }

    /// Returns the bytes uploaded.
    pub fn update(&mut self, context: &Context, crowd: &Crowd) -> u64 {
        if !crowd.has_paints
            || std::mem::replace(&mut self.crowd_stamp, crowd.slots_stamp) == crowd.slots_stamp
        {
            return 0;
        }
        self.stamps.resize(crowd.slots.len(), Stamp::NEVER);
        let mut changed = Vec::new();
        for (slot, (known, character)) in self.stamps.iter_mut().zip(&crowd.slots).enumerate() {
            let stamp = character.as_ref().map_or(Stamp::NEVER, |character| character.paints_stamp);
            if std::mem::replace(known, stamp) != stamp && character.is_some() {
                changed.push(slot);
            }
        }
        let pairs = crowd.model().swatch_pairs();
        let mut bytes = 0;
        for span in spans(changed.into_iter()) {
            for (first, slots) in
                span.clone().step_by(SLOTS_AN_UPLOAD).zip(crowd.slots[span].chunks(SLOTS_AN_UPLOAD))
            {
                let mut packed = vec![UNPAINTED; 2 * pairs * slots.len()];
                for (index, slot) in slots.iter().enumerate() {
                    for (swatch, paint) in slot.iter().flat_map(|character| &*character.paints) {
                        packed[2 * pairs * index + *swatch as usize] =
                            paint.gain.extend(paint.greying).to_array().map(f16::from_f32);
                    }
                }
                bytes += self.rows.write(context, pairs * first, &bytemuck::pod_collect_to_vec(&packed));
            }
        }
        bytes
    }
}
