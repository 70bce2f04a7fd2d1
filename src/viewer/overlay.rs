//! Lines over the picture: the skeleton, the chosen joint, the capsule and the picked character's ring.

use super::Editor;
use super::theme::ACCENT;
use crate::{Capsule, CharacterShape};
use egui::{Color32, Painter, Pos2, Rect, Stroke};
use glam::{Mat4, Vec2, Vec3};
use std::f32::consts::TAU;

const BONE: Color32 = Color32::from_rgb(250, 250, 255);
const SHADE: Color32 = Color32::from_black_alpha(170);
const CAPSULE: Color32 = Color32::from_rgb(70, 220, 150);

#[derive(Default)]
pub(super) struct Overlay {
    pub shows_skeleton: bool,
    pub shows_capsule: bool,
    /// Measuring one visits every vertex, so it is kept until the shape or the model changes.
    capsule: Option<(CharacterShape, crate::stamp::Stamp, Capsule)>,
}

struct Pen<'a> {
    painter: &'a Painter,
    rect: Rect,
    clip_from_model: Mat4,
}

impl Pen<'_> {
    fn place(&self, point: Vec3) -> Option<Pos2> {
        let clip = self.clip_from_model * point.extend(1.0);
        (clip.w > 0.0 && clip.is_finite())
            .then(|| self.rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0)
    }

    fn line(&self, points: impl IntoIterator<Item = Vec3>, color: Color32) {
        if let Some(places) = points.into_iter().map(|point| self.place(point)).collect::<Option<Vec<_>>>() {
            self.painter.line(places.clone(), Stroke::new(3.0, SHADE));
            self.painter.line(places, Stroke::new(1.5, color));
        }
    }
}

fn circle() -> impl Iterator<Item = Vec2> {
    (0..=48).map(|step| Vec2::from_angle(TAU * (step as f32 + 0.5) / 48.0))
}

impl Overlay {
    pub fn paint(&mut self, painter: &Painter, rect: Rect, editor: &Editor, shows_joint: bool) {
        let (model, crowd) = (&editor.stage.model, &editor.crowd);
        let Some(character) = editor.focus().and_then(|id| crowd.get(id).ok()) else { return };
        let clip_from_model = editor.orbit.camera().clip_from_world(rect.aspect_ratio())
            * Mat4::from(character.instance.placement(crowd.world_from_model));
        let pen = Pen { painter, rect, clip_from_model };
        if self.shows_capsule || editor.picked.is_some() {
            let Capsule { half_height, radius } = self.capsule(editor);
            let floor = editor.scene.ground.filter(|_| crowd.len() == 1).unwrap_or(0.0);
            let ring = |height: f32, radius: f32| {
                circle().map(move |at| Vec3::new(radius * at.x, floor + height, radius * at.y))
            };
            if editor.picked.is_some() {
                pen.line(ring(0.0, radius.max(0.45 * half_height)), ACCENT);
            }
            let straight = (half_height - radius).max(0.0);
            for (side, height) in [(Vec3::X, half_height - straight), (Vec3::Z, half_height + straight)]
                .into_iter()
                .filter(|_| self.shows_capsule)
            {
                pen.line(ring(height, radius), CAPSULE);
                pen.line(
                    circle().map(|at| {
                        radius * at.x * side
                            + (floor + half_height + radius * at.y + straight.copysign(at.y)) * Vec3::Y
                    }),
                    CAPSULE,
                );
            }
        }
        let chosen = editor.joint.filter(|_| shows_joint || self.shows_skeleton);
        if self.shows_skeleton || chosen.is_some() {
            let nodes = model
                .pose(
                    &crowd.shapes.get(character.shape).resolved,
                    &character.playback,
                    editor.transport.clock,
                )
                .model_from_node;
            for joint in model.joint_nodes() {
                let parent = model.hierarchy.parents[joint].and_then(|parent| model.joint_over(parent));
                if let Some(parent) = parent.filter(|&parent| self.shows_skeleton || Some(parent) == chosen) {
                    pen.line(
                        [parent, joint].map(|node| nodes[node].translation.into()),
                        if Some(parent) == chosen { ACCENT } else { BONE },
                    );
                }
            }
            let dots = model.joint_nodes().filter(|_| self.shows_skeleton).map(|joint| (joint, 2.5, BONE));
            for (joint, size, color) in dots.chain(chosen.map(|joint| (joint, 5.5, ACCENT))) {
                pen.place(nodes[joint].translation.into())
                    .map(|place| painter.circle(place, size, color, Stroke::new(1.0, SHADE)));
            }
        }
    }

    fn capsule(&mut self, editor: &Editor) -> Capsule {
        let (shape, model) = (editor.shape(), &editor.stage.model);
        self.capsule.take_if(|known| (&known.0, known.1) != (shape, model.rig_stamp));
        self.capsule
            .get_or_insert_with(|| (shape.clone(), model.rig_stamp, model.capsule(shape).unwrap_or_default()))
            .2
    }
}
