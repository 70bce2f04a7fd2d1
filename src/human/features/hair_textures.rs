//! The textures of hair cards: strips of many strands, which are cut out.

use crate::Result;
use crate::base::math::smoothstep;
use crate::human::modelling::{Finish, Paint, noise, paint_square};
use glam::{Vec2, Vec3, vec3};

/// Every material of hair has the name `hair`, so that one colour reaches them all.
pub(super) fn hair_finish() -> Finish {
    let mut finish = Finish::plain("hair", 0x3b2d24, 0.74).with_own_normals();
    // Strands shade each other, so a mass of hair reflects less than one smooth surface would.
    finish.material.reflectance = Vec3::splat(0.03);
    finish
}

/// A card's root is at the top of its texture.
pub(super) struct Cards {
    pub straight: Finish,
    pub curly: Finish,
}

impl Cards {
    pub fn new() -> Result<Self> {
        let card = |curl: f32| {
            paint_square(Finish { is_loose: true, ..hair_finish().double_sided() }, (256, 1.0), |uv| {
                strands(uv, curl)
            })
        };
        Ok(Self { straight: card(0.0)?, curly: card(1.0)? })
    }
}

fn strands(uv: Vec2, curl: f32) -> Paint {
    let wave = 0.09 * curl * (26.0 * uv.y + 9.0 * noise(vec3(3.0 * uv.x, 2.0 * uv.y, 0.0))).sin();
    let across = uv.x + wave + 0.04 * noise(vec3(5.0 * uv.x, 2.5 * uv.y, 7.0));
    let [fine, locks] = [(60.0, 1.2), (11.0, 0.7)].map(|(x, y)| noise(vec3(x * across, y * uv.y, x)));
    let density = smoothstep(0.5, 0.2, (across - 0.5).abs())
        .min(smoothstep(1.02, 0.62, uv.y))
        .min(smoothstep(-0.04, 0.12, uv.y));
    let alpha = (1.3 * density + 0.9 * fine + 0.5 * locks) * smoothstep(0.0, 0.3, density);
    Paint {
        color: Vec3::splat((1.0 + 1.3 * fine + 0.7 * locks).max(0.2)),
        alpha: alpha.clamp(0.0, 1.0),
        height: 0.0,
    }
}
