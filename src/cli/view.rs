//! `shapewright view`

use super::flags::{CastFlags, DeviceFlags, ModelFlags};
use super::values::Switch;
use crate::subject::Cast;
use crate::viewer::{self, Desk, Editor, Opened};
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
        let (subject, cast) = self.cast.open_unbaked(&self.model)?;
        // The Crowd panel can make a crowd of one character later, but not of these.
        if matches!(cast, Cast::Instances(_) | Cast::Lineup(_)) {
            self.cast.variety.warn_unused();
        }
        let opened = Opened::new(subject, &self.model.sources(), cast, self.cast.variety.variety(), None)?;
        let clip = self.cast.clips(&opened.stages.models().collect::<Vec<_>>())?[0];
        let mut editor = Editor::new(opened, Desk::of_user());
        editor.transport.clip = clip.or(editor.transport.clip);
        editor.transport.clock = self.cast.time;
        if self.cast.lod == Some(Switch::Off) {
            editor.scene.detail_tolerance = 0.0;
        }
        viewer::run(editor, self.device.adapter)
    }
}
