//! `shapewright view`: opens the editor in a window.

use super::flags::DeviceFlags;
use super::output::while_busy;
use super::scene_flags::SceneFlags;
use super::values::Switch;
use crate::app::documents::SceneSource;
use crate::app::editor::{AppState, Editor, OpenedDocument};
use anyhow::Result;

const EXAMPLES: &str = "Examples:
  shapewright view hero.glb --shape tall.json
  shapewright view --crowd 1000 --roam
  shapewright view builtin:square";

/// With this many people, the window opens first and shows how their loading goes.
const MIN_OPENED_LATER: u64 = 10_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct View {
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    flags: SceneFlags,
}

impl View {
    pub fn run(mut self) -> Result<()> {
        self.flags.model.previews_on_figure = true;
        let source = self.flags.for_editor()?;
        // A small scene opens before the window does, so that a fault in it ends the command with its message.
        let count: u64 =
            source.scene.groups.iter().filter_map(|group| group.count).fold(0, u64::saturating_add);
        let is_blank =
            source.file.is_none() && source.scene == SceneSource::of_shape(Default::default()).scene;
        let (first, later) =
            if count < MIN_OPENED_LATER { (source, None) } else { (SceneSource::default(), Some(source)) };
        let opened = OpenedDocument {
            clock: self.flags.time,
            ..while_busy("Placing people", || OpenedDocument::new(first, None))?
        };
        let mut editor = Editor::new(opened, AppState::of_user());
        editor.app.shows_start = is_blank;
        if self.flags.lod == Some(Switch::Off) {
            editor.scene.detail_tolerance = 0.0;
        }
        crate::app::window::run(editor, later, self.device.adapter)
    }
}
