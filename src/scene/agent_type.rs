//! What the crowd simulation needs to know of a character: its size, its facing and the speed of each clip.

use crate::animation::{self, GaitCycle, Pose, ResolvedShape};
use crate::asset::mesh::BoundingBox;
use crate::base::error::require;
use crate::character::{LookResolver, ShapeResolver};
use crate::{CharacterShape, Crowd, Model, Result, VarietyRules};
use glam::{Vec2, Vec2Swizzles};
use std::sync::{Arc, OnceLock};

/// A humanoid's radius is at least this fraction of its height, to leave room for its arms.
const MIN_RADIUS: f32 = 0.152;
/// A clip is a gait if it covers this fraction of the body's height in a second.
const MIN_GAIT_SPEED: f32 = 0.08;

#[derive(Clone)]
pub(super) struct AgentType {
    /// The model with root motion taken out of its clips and those turned to its front, since the simulation moves it.
    pub model: Model,
    pub shape: CharacterShape,
    /// Each group of this type starts from this.
    pub empty_crowd: Crowd,
    /// The ground speed of each clip, which is 0 for a clip that is no gait.
    pub speeds: Vec<f32>,
    /// The way that the model faces, as the cosine and sine of its heading.
    pub front: Vec2,
    pub height: f32,
    pub radius: f32,
    /// The length of an unshaped leg, if its feet can be placed.
    pub leg: Option<f32>,
    body: ResolvedShape,
    cycles: Vec<OnceLock<Arc<GaitCycle>>>,
}

impl AgentType {
    pub fn new(model: &Model, shape: &CharacterShape) -> Result<Self> {
        require!(model.has_mesh(), "it has no mesh to draw");
        let resolver = ShapeResolver::new(model);
        let shape = resolver.with_model_spelling(shape.clone());
        let body = resolver.resolve(&shape)?;
        let outfit = LookResolver::new(model).outfit(&shape);
        let size = BoundingBox::of(Pose::at_rest(model, &body).vertices(model, &outfit)).size();
        let front = Vec2::from_angle(animation::facing(model).to_radians()).round();
        // Outstretched arms take no room once they are lowered.
        let radius = if model.body().is_ok() {
            (MIN_RADIUS * size.y).max(0.3 * if front.x == 0.0 { size.x } else { size.z })
        } else {
            0.4 * size.x.max(size.z)
        };
        require!(size.y > 0.0 || radius > 0.0, "it has no size");
        let (model, speeds) = animation::for_walking(model, &body)?;
        Ok(Self {
            leg: animation::lockable_legs(&model).map(|legs| legs.length),
            cycles: speeds.iter().map(|_| OnceLock::new()).collect(),
            empty_crowd: Crowd::for_variety(&model),
            model,
            shape,
            body,
            speeds,
            front,
            height: size.y.max(radius),
            radius: radius.max(0.1 * size.y),
        })
    }

    pub fn with_variety(&self, variety: &VarietyRules) -> Self {
        Self { shape: CharacterShape { variety: variety.clone(), ..self.shape.clone() }, ..self.clone() }
    }

    /// Returns a clip's cycle if it is a gait.
    pub fn cycle(&self, clip: usize) -> Option<Arc<GaitCycle>> {
        let new =
            || Arc::new(GaitCycle::new(&self.model, &self.body, clip, self.speeds[clip], self.front.yx()));
        self.walks_with(clip).then(|| Arc::clone(self.cycles[clip].get_or_init(new)))
    }

    pub fn walks_with(&self, clip: usize) -> bool {
        self.speeds[clip] > MIN_GAIT_SPEED * self.height
    }
}
