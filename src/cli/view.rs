//! `shapewright view`

use super::flags::{CastFlags, DeviceFlags, ModelFlags};
use super::values::Switch;
use crate::viewer::{self, Editor, Opening};
use anyhow::Result;

const EXAMPLES: &str = "Examples:
  shapewright view hero.glb --shape tall.json
  shapewright view --crowd 1000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct View {
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    cast: CastFlags,
}

impl View {
    pub fn run(self) -> Result<()> {
        let (subject, cast, clip) = self.cast.open(&self.model)?;
        let (variety, time, detail_levels) =
            (self.cast.variety.variety(), self.cast.time, self.cast.lod != Some(Switch::Off));
        let opening = Opening {
            path: subject.path,
            shape: subject.shape,
            warnings: subject.warnings,
            cast,
            variety,
            clip,
            time,
            detail_levels,
        };
        viewer::run(Editor::new(subject.model, opening)?)
    }
}
