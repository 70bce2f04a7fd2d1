//! Overlays on the viewport: the skeleton, the capsule, the picked person's ring, the humanoid map and the measures.

use crate::app::editor::edits::Measurements;
use crate::app::editor::state::Editor;
use crate::app::editor::theme::ACCENT;
use crate::asset::humanoid::Role;
use crate::base::math::clip;
use crate::character::{EdgePoint, MeasurePath};
use crate::{Capsule, CharacterShape, Measure, Model};
use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke};
use glam::{Mat4, Vec2, Vec3, Vec4, vec4};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::f32::consts::TAU;

const BONE: Color32 = Color32::from_rgb(250, 250, 255);
const LEFT: Color32 = Color32::from_rgb(70, 220, 150);
const RIGHT: Color32 = Color32::from_rgb(255, 200, 70);
const SHADE: Color32 = Color32::from_black_alpha(170);
const CAPSULE: Color32 = Color32::from_rgb(70, 220, 150);
/// In clip space, these bound a frustum a little wider than the view's.
const CLIP_PLANES: [Vec4; 4] = [
    vec4(1.0, 0.0, 0.0, 1.1),
    vec4(-1.0, 0.0, 0.0, 1.1),
    vec4(0.0, 1.0, 0.0, 1.1),
    vec4(0.0, -1.0, 0.0, 1.1),
];

#[derive(Default)]
pub(crate) struct Overlay {
    pub shows_floor: bool,
    pub shows_skeleton: bool,
    pub shows_capsule: bool,
    /// The last capsule, cached because measuring one visits every vertex.
    capsule: Option<(CharacterShape, Model, Capsule)>,
}

/// Projects points in 3D onto the viewport, and paints there.
pub(crate) struct Pen {
    painter: Painter,
    rect: Rect,
    clip_from_model: Mat4,
    /// The labels that have been placed, which later ones must not overlap.
    labels: RefCell<Vec<Rect>>,
}

impl Pen {
    /// A pen for points in world space.
    pub fn new(ui: &egui::Ui, rect: Rect, editor: &Editor) -> Self {
        let clip_from_model = editor.scene.camera.clip_from_world(rect.aspect_ratio());
        Self { painter: ui.painter_at(rect), rect, clip_from_model, labels: RefCell::default() }
    }

    /// A pen for points in a model's space.
    fn transformed(&self, world_from_model: Mat4) -> Self {
        let clip_from_model = self.clip_from_model * world_from_model;
        Self { painter: self.painter.clone(), rect: self.rect, clip_from_model, labels: RefCell::default() }
    }

    fn place(&self, point: Vec3) -> Option<Pos2> {
        self.on_screen(self.clip_from_model * point.extend(1.0))
    }

    fn on_screen(&self, clip: Vec4) -> Option<Pos2> {
        (clip.w > 0.0 && clip.is_finite())
            .then(|| self.rect.center() + egui::vec2(clip.x, -clip.y) / clip.w * self.rect.size() / 2.0)
    }

    pub(super) fn dot(&self, point: Vec3, radius: f32, color: Color32) {
        if let Some(place) = self.place(point) {
            self.painter.circle(place, radius, color, Stroke::new(1.0, SHADE));
        }
    }

    /// `side` is the corner or edge of the text that is beside the point.
    pub(super) fn label(&self, point: Vec3, text: String, side: Align2, color: Color32) {
        let Some(at) = self.place(point) else { return };
        let label = self.painter.layout_no_wrap(text, egui::FontId::proportional(13.0), color);
        let mut place = side.anchor_size(at - egui::vec2(12.0 * side.x().to_sign(), 0.0), label.size());
        while let Some(earlier) =
            self.labels.borrow().iter().find(|earlier| earlier.expand(6.0).intersects(place))
        {
            place = place.translate(egui::vec2(0.0, earlier.bottom() + 7.0 - place.top()));
        }
        self.labels.borrow_mut().push(place);
        self.painter.rect_filled(place.expand(3.0), 3.0, SHADE);
        self.painter.galley(place.min, label, color);
    }

    fn segment(&self, from: Vec3, to: Vec3, color: Color32) {
        if let Some((from, to)) = self.place(from).zip(self.place(to)) {
            self.painter.line_segment([from, to], Stroke::new(3.0, color));
        }
    }

    /// Returns the part of a segment that is in front of the camera and not far outside the viewport, if there is one.
    fn clipped(&self, ends: [Vec3; 2]) -> Option<[Pos2; 2]> {
        let [mut from, mut to] = ends.map(|point| self.clip_from_model * point.extend(1.0));
        for plane in CLIP_PLANES {
            let [near, far] = [from, to].map(|point| plane.dot(point));
            match (near >= 0.0, far >= 0.0) {
                (true, true) => {}
                (true, false) => to = from.lerp(to, near / (near - far)),
                (false, true) => from = from.lerp(to, near / (near - far)),
                (false, false) => return None,
            }
        }
        Some([self.on_screen(from)?, self.on_screen(to)?])
    }

    pub(super) fn line(&self, points: impl IntoIterator<Item = Vec3>, color: Color32) {
        let points: Vec<Vec3> = points.into_iter().collect();
        let segments: Vec<[Pos2; 2]> =
            points.windows(2).filter_map(|pair| self.clipped([pair[0], pair[1]])).collect();
        for run in segments.chunk_by(|a, b| a[1] == b[0]) {
            let places: Vec<Pos2> =
                [run[0][0]].into_iter().chain(run.iter().map(|segment| segment[1])).collect();
            self.painter.line(places.clone(), Stroke::new(3.0, SHADE));
            self.painter.line(places, Stroke::new(1.5, color));
        }
    }

    /// Fills a convex polygon, with hard edges so that two which meet leave no seam.
    pub(super) fn fill(&self, corners: &[Vec3], color: Color32) {
        let whole: Vec<Vec4> = corners.iter().map(|point| self.clip_from_model * point.extend(1.0)).collect();
        let seen = CLIP_PLANES.into_iter().fold(whole, |kept, plane| clip(&kept, |point| plane.dot(point)));
        let mut mesh = egui::Mesh::default();
        seen.into_iter()
            .filter_map(|point| self.on_screen(point))
            .for_each(|place| mesh.colored_vertex(place, color));
        (2..mesh.vertices.len() as u32).for_each(|corner| mesh.add_triangle(0, corner - 1, corner));
        self.painter.add(mesh);
    }
}

/// Paints the humanoid map on the body, with a colour for each side and the selected bone's name.
pub(crate) fn paint_humanoid_map(pen: &Pen, editor: &Editor) {
    let Some((crowd, id)) = editor.focused_person() else { return };
    let (Ok(body), Ok(nodes)) = (crowd.model().body(), crowd.node_transforms(id, editor.transport.clock))
    else {
        return;
    };
    let place = |node: usize| Vec3::from(nodes[node].translation);
    let color = |role: Role| match role.cmp(&role.opposite()) {
        Ordering::Less => LEFT,
        Ordering::Equal => BONE,
        Ordering::Greater => RIGHT,
    };
    for (&role, &node) in &body.roles {
        if let Some(parent) =
            body.hierarchy.self_and_ancestors(node).skip(1).find(|&above| body.role_of(above).is_some())
        {
            pen.line([place(parent), place(node)], color(role));
        }
    }
    for (&role, &node) in &body.roles {
        pen.dot(place(node), if matches!(role, Role::Finger(..)) { 2.0 } else { 4.0 }, color(role));
    }
    if let Some((role, node)) = editor.role.and_then(|role| Some((role, body.get(role)?))) {
        pen.dot(place(node), 6.5, ACCENT);
        pen.label(place(node), role.to_string(), Align2::LEFT_CENTER, BONE);
    }
}

/// Paints the measuring tapes. They follow the animated body, but their labels give the measures at rest.
pub(crate) fn paint_measures(
    pen: &Pen,
    editor: &Editor,
    measurements: &Measurements,
    touched: Option<Measure>,
    (unit, sign): (f32, &str),
) {
    let Some((crowd, id)) = editor.focused_person() else { return };
    let Ok(slot) = crowd.slot(id) else { return };
    if !measurements.points().model().is(crowd.model()) {
        return;
    }
    let placement = crowd.placement(slot);
    let pen = pen.transformed(placement.into());
    let pose = crowd.pose(slot, editor.transport.clock);
    let places = measurements.points().positions(&pose);
    let eye = placement.inverse().transform_point3(editor.scene.camera.eye);
    let right = placement.inverse().transform_vector3(editor.orbit.rotation() * Vec3::X);
    let right = right.with_y(0.0).normalize_or(Vec3::X);
    let height = measurements.paths.first().map_or(1.0, |path| path.1);
    let middle = places.iter().sum::<Vec3>() / places.len() as f32;
    for (measure, meters, path) in &measurements.paths {
        let color = if touched == Some(*measure) { ACCENT } else { RIGHT };
        let (at, side) = match path {
            MeasurePath::Loop(marks) => {
                let ring: Vec<Vec3> = marks.iter().map(|mark| mark.position(&places)).collect();
                let center = ring.iter().sum::<Vec3>() / ring.len() as f32;
                for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                    let outward = (from - center).reject_from(to - from);
                    if outward.dot(eye - from) > 0.0 {
                        pen.segment(from, to, color);
                    }
                }
                let rightmost = ring.into_iter().max_by(|a, b| a.dot(right).total_cmp(&b.dot(right)));
                (rightmost.unwrap_or(center), Align2::LEFT_CENTER)
            }
            MeasurePath::Vertical(ends) => {
                let aside = if *measure == Measure::Height { 0.36 } else { 0.2 } * height;
                let [low, high] = ends
                    .each_ref()
                    .map(|end: &EdgePoint| (middle - aside * right).with_y(end.position(&places).y));
                let tick = 0.03 * height * right;
                pen.line([low + tick, low, high, high + tick], color);
                (low.midpoint(high), Align2::RIGHT_CENTER)
            }
            MeasurePath::Joints(nodes) => {
                let joints: Vec<Vec3> =
                    nodes.iter().map(|&node| pose.model_from_node[node].translation.into()).collect();
                pen.line(joints.iter().copied(), color);
                joints.iter().for_each(|&joint| pen.dot(joint, 3.0, color));
                let is_across = *measure == Measure::Shoulders;
                (if is_across { joints[0] } else { joints[joints.len() - 1] }, Align2::LEFT_BOTTOM)
            }
        };
        pen.label(at, format!("{measure} {:.1} {sign}", meters / unit), side, color);
    }
}

fn circle() -> impl Iterator<Item = Vec2> {
    (0..=48).map(|step| Vec2::from_angle(TAU * (step as f32 + 0.5) / 48.0))
}

impl Overlay {
    pub fn paint(&mut self, pen: &Pen, editor: &Editor, shows_joint: bool) {
        let Some((crowd, id)) = editor.focused_person() else { return };
        let Ok(instance) = crowd.instance(id) else { return };
        let model = crowd.model();
        if self.shows_capsule || editor.picked.is_some() {
            let pen = pen.transformed(instance.placement(crowd.world_from_model).into());
            let Capsule { half_height, radius } = self.capsule(editor);
            let floor = if editor.person_count() == 1 { editor.scene.ground.unwrap_or(0.0) } else { 0.0 };
            let ring = |height: f32, radius: f32| {
                circle().map(move |at| Vec3::new(radius * at.x, floor + height, radius * at.y))
            };
            if editor.picked.is_some() {
                pen.line(ring(0.0, radius.max(0.45 * half_height)), ACCENT);
            }
            let straight = (half_height - radius).max(0.0);
            if self.shows_capsule {
                for (side, height) in [(Vec3::X, half_height - straight), (Vec3::Z, half_height + straight)] {
                    pen.line(ring(height, radius), CAPSULE);
                    let rise = |at: Vec2| floor + half_height + radius * at.y + straight.copysign(at.y);
                    pen.line(circle().map(|at| radius * at.x * side + rise(at) * Vec3::Y), CAPSULE);
                }
            }
        }
        let chosen = if shows_joint || self.shows_skeleton { editor.joint } else { None };
        if !self.shows_skeleton && chosen.is_none() {
            return;
        }
        let Ok(transforms) = crowd.joint_transforms(id, editor.transport.clock) else { return };
        let places: BTreeMap<usize, Vec3> =
            model.joint_nodes().zip(transforms.iter().map(|joint| joint.translation.into())).collect();
        for (&joint, &place) in &places {
            let Some(parent) = model.hierarchy().parents[joint].and_then(|parent| model.joint_over(parent))
            else {
                continue;
            };
            if Some(parent) == chosen {
                pen.line([places[&parent], place], ACCENT);
            } else if self.shows_skeleton {
                pen.line([places[&parent], place], BONE);
            }
        }
        if self.shows_skeleton {
            places.values().for_each(|&place| pen.dot(place, 2.5, BONE));
        }
        if let Some(&place) = chosen.and_then(|joint| places.get(&joint)) {
            pen.dot(place, 5.5, ACCENT);
        }
    }

    fn capsule(&mut self, editor: &Editor) -> Capsule {
        let shape = editor.shape();
        let model = editor.model();
        self.capsule.take_if(|(known_shape, known_model, _)| known_shape != shape || !known_model.is(model));
        let measure = || (shape.clone(), model.clone(), model.capsule(shape).unwrap_or_default());
        self.capsule.get_or_insert_with(measure).2
    }
}
