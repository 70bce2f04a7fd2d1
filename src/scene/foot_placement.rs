//! Puts a person's feet on steps and slopes. A planted foot rests on the floor under it, and a swinging one passes from
//! the floor that it left to the floor where its gait will land it.

use super::navigation::NavMesh;
use crate::animation::{FootOffsets, Footfall};
use crate::base::math::smoothstep;
use glam::Vec2;

/// In leg lengths: how far a standing foot is to the side, and how far heel and toes are from a foot's middle.
const STANCE_WIDTH: f32 = 0.11;
const HALF_SOLE: f32 = 0.1;
/// The body is this fraction of the way up from the lower foot's floor to the higher one's.
const BODY_RISE: f32 = 0.4;

/// A person on a navmesh.
pub(super) struct Stander<'a> {
    pub mesh: &'a NavMesh,
    pub polygon: u32,
    pub place: Vec2,
    pub facing: Vec2,
    /// The length in the world of their model's unshaped leg.
    pub leg: f32,
}

impl Stander<'_> {
    /// Returns the height of the floor and its pitch, for a foot whose middle is to the right of the body and ahead of it.
    fn support(&self, offset: Vec2) -> [f32; 2] {
        let middle = self.place + offset.x * self.facing.perp() + offset.y * self.facing;
        let (polygon, nearest) = self.mesh.slide(self.polygon, middle);
        let (height, step, half) =
            (self.mesh.height(polygon, nearest), self.mesh.size.step, HALF_SOLE * self.leg);
        if self.mesh.polygon(polygon).is_level_around {
            return [height, 0.0];
        }
        let floor = |way: f32| {
            self.mesh.collision.top_floor(middle + way * half * self.facing, [height - step, height + step])
        };
        let [heel, toes] =
            [-1.0, 1.0].map(|way| floor(way).map(|(height, triangle)| (height, triangle.normal())));
        match (heel, toes) {
            (Some((heel, normal)), Some((toes, _))) if normal.y.abs() < 0.9995 => {
                let slope = (toes - heel) / (2.0 * half);
                // The foot turns about its ankle, which is over the back of the sole.
                [heel + 0.4 * half * slope, slope.atan()]
            }
            // At the edge of a step it rests on the upper tread.
            _ => {
                [[heel, toes].into_iter().flatten().map(|own| own.0).reduce(f32::max).unwrap_or(height), 0.0]
            }
        }
    }

    /// Returns each foot's floor and pitch. A gait's footfalls come with their scale, and the weight of standing over them.
    pub fn feet(&self, gait: Option<([Footfall; 2], f32, f32)>) -> [[f32; 2]; 2] {
        let (falls, scale, idle_weight) = gait.unwrap_or((Default::default(), 0.0, 1.0));
        [0, 1].map(|side| {
            let standing = self.leg * Vec2::new([-STANCE_WIDTH, STANCE_WIDTH][side], HALF_SOLE / 2.0);
            let [last, next] = falls[side].spots.map(|spot| (scale * spot).lerp(standing, idle_weight));
            let from = self.support(last);
            if last == next {
                return from;
            }
            // A foot rises early and sinks late, to clear the edges between.
            let (to, swing) = (self.support(next), falls[side].swing);
            let fraction =
                if to[0] > from[0] { smoothstep(0.0, 0.6, swing) } else { smoothstep(0.3, 0.9, swing) };
            [0, 1].map(|own| from[own] + fraction * (to[own] - from[own]))
        })
    }

    /// Returns the height for a walker's body over such feet.
    pub fn body_height([[left, _], [right, _]]: [[f32; 2]; 2]) -> f32 {
        left.min(right) + BODY_RISE * (left - right).abs()
    }

    pub fn offsets(&self, feet: [[f32; 2]; 2], body_height: f32) -> FootOffsets {
        FootOffsets::new(feet.map(|[floor, pitch]| [(floor - body_height) / self.leg, pitch]))
    }
}
