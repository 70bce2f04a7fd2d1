//! The Sculpt tool: the point of the body under the pointer follows a drag.

use super::highlight::highlight_of;
use crate::app::editor::state::Editor;
use crate::base::generation::Generation;
use crate::render::Highlight;
use crate::{Hit, Sculpt, SculptOptions};
use glam::Vec3;

/// A control that contributes less than this fraction of a drag is not highlighted.
const MIN_CONTRIBUTION: f32 = 0.15;
const MAX_HIGHLIGHTED: usize = 6;

pub(crate) struct SculptTool {
    pub is_on: bool,
    pub moves_joints: bool,
    /// The drag in progress, and the point in world space where it began.
    drag: Option<(Sculpt, Vec3)>,
    /// The ray and the crowd's generation that the highlight was computed for.
    hovered: Option<(Vec3, Generation)>,
}

impl Default for SculptTool {
    fn default() -> Self {
        Self { is_on: false, moves_joints: true, drag: None, hovered: None }
    }
}

impl SculptTool {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    /// Shows what a drag along this ray from the camera would move.
    pub fn hover(&mut self, editor: &mut Editor, ray: Option<Vec3>, locked: &[String]) {
        if !self.is_on {
            editor.highlight = None;
            self.hovered = None;
            return;
        }
        let hovered = ray.map(|ray| (ray, editor.shot.crowds[editor.models.edited].generation));
        if editor.highlight.is_some() && (self.is_dragging() || hovered == self.hovered) {
            return;
        }
        self.hovered = hovered;
        let hit = ray.and_then(|ray| editor.cast_ray(ray));
        let hit = hit.filter(|((group, _), _)| *group == editor.models.edited);
        editor.highlight = Some(
            hit.and_then(|(_, hit)| highlight(editor, &self.begin_sculpt(editor, &hit, locked).ok()?, &hit))
                .unwrap_or_default(),
        );
    }

    /// Begins a drag on whomever the ray hits, and pauses playback.
    pub fn grab(&mut self, editor: &mut Editor, ray: Vec3, locked: &[String]) {
        let Some((person, hit)) = editor.cast_ray(ray) else { return };
        editor.pick(Some(person));
        editor.transport.playing = false;
        match self.begin_sculpt(editor, &hit, locked) {
            Ok(sculpt) => self.drag = Some((sculpt, hit.position)),
            Err(error) => editor.app.problem = Some(error.to_string()),
        }
    }

    /// Moves the grabbed point onto the ray, keeping its depth from the camera.
    pub fn pull(&mut self, editor: &mut Editor, ray: Vec3) {
        let Some((sculpt, start)) = &self.drag else { return };
        let eye = editor.orbit.camera().eye;
        let ahead = editor.orbit.rotation() * Vec3::NEG_Z;
        match sculpt.dragged_to(eye + ray * (*start - eye).dot(ahead) / ray.dot(ahead)) {
            Ok(shape) => editor.apply_solved_body(shape),
            Err(error) => editor.app.problem = Some(error.to_string()),
        }
    }

    pub fn release(&mut self) {
        self.drag = None;
    }

    fn begin_sculpt(&self, editor: &Editor, hit: &Hit, locked: &[String]) -> crate::Result<Sculpt> {
        let options = SculptOptions {
            locked: locked.to_vec(),
            mirror: editor.is_mirrored,
            proportions: self.moves_joints,
        };
        editor.shot.crowds[editor.models.edited].sculpt(hit, editor.transport.clock, &options)
    }
}

fn highlight(editor: &Editor, sculpt: &Sculpt, hit: &Hit) -> Option<Highlight> {
    let mut contributions = sculpt.contributions().ok()?;
    contributions.sort_by(|a, b| b.1.total_cmp(&a.1));
    let strongest = contributions.into_iter().take(MAX_HIGHLIGHTED).filter(|one| one.1 > MIN_CONTRIBUTION);
    Some(highlight_of(editor.model(), hit.character.slot, strongest))
}
