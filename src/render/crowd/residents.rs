//! The residents: those of a crowd who may be drawn as meshes, and so have been resolved. Everyone else stays a seed.

use super::shape_cache::ShapeKey;
use crate::Crowd;
use crate::asset::model::MeshVisibility;
use crate::crowd::{Character, ShapeSource};
use crate::lod::SlotBlocks;
use rayon::prelude::*;
use std::sync::Arc;

pub(super) struct Resident {
    pub slot: u32,
    pub character: Character,
    pub shape: ShapeKey,
    /// This has the index of each of the model's `presences` that their outfit draws.
    pub parts: Vec<u32>,
    /// This is their row of the recolour table, which they keep for as long as they are resident.
    pub row: u32,
    source: ShapeSource,
}

#[derive(Default)]
pub(super) struct Residents {
    /// They are in the order of their slots.
    pub all: Vec<Resident>,
    free_rows: Vec<u32>,
    pub rows: u32,
}

impl Residents {
    /// Makes these ascending slots the residents. Returns the bodies of those whose shapes have been set anew.
    pub fn update(
        &mut self,
        crowd: &Crowd,
        (presences, blocks): (&[MeshVisibility], &SlotBlocks),
        slots: &[u32],
    ) -> Vec<ShapeKey> {
        let mut earlier = std::mem::take(&mut self.all).into_iter().peekable();
        let mut kept: Vec<Option<Resident>> = Vec::with_capacity(slots.len());
        for &slot in slots {
            while let Some(gone) = earlier.next_if(|resident| resident.slot < slot) {
                self.free_rows.push(gone.row);
            }
            kept.push(earlier.next_if(|resident| resident.slot == slot));
        }
        self.free_rows.extend(earlier.map(|gone| gone.row));

        let (mut replaced, mut newcomers) = (Vec::new(), Vec::new());
        for (index, (resident, &slot)) in kept.iter().zip(slots).enumerate() {
            let Some(source) = &crowd.table.shapes[slot as usize] else { continue };
            let row = match resident {
                Some(resident) if resident.source.is(source) => continue,
                Some(resident) => {
                    replaced.push(resident.shape.clone());
                    resident.row
                }
                None => self.free_rows.pop().unwrap_or(self.rows),
            };
            self.rows = self.rows.max(row + 1);
            newcomers.push((index, source, row));
        }
        let resolve = |(index, source, row): (usize, &ShapeSource, u32)| {
            let (slot, character) = (slots[index], source.character(slots[index]));
            let drawn =
                (0..).zip(presences).filter(|(_, presence)| presence.is_drawn(&character.look.outfit));
            (
                index,
                Resident {
                    slot,
                    parts: drawn.map(|(part, _)| part).collect(),
                    shape: ShapeKey {
                        body: Arc::clone(&character.body),
                        worn: blocks.worn_by(&character.look.outfit),
                    },
                    character,
                    row,
                    source: source.clone(),
                },
            )
        };
        for (index, resident) in newcomers.into_par_iter().with_min_len(16).map(resolve).collect::<Vec<_>>() {
            kept[index] = Some(resident);
        }
        self.all = kept.into_iter().flatten().collect();
        replaced
    }
}
