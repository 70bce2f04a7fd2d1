//! Painting cloth: its weave, its folds, and the seams, pockets and buttons that are sewn on it.

use crate::base::math::smoothstep;
use crate::human::anatomy::{
    ARMPIT, CROTCH_HEIGHT, ELBOW_DISTANCE, KNEE_HEIGHT, Section, WRIST_DISTANCE, is_on_arm, on_left,
};
use crate::human::modelling::{Paint, Texel, noise, ridge};
use glam::{Vec2, Vec3, vec3};
use std::f32::consts::TAU;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fabric {
    Jersey,
    Poplin,
    Knit,
    Wool,
    Denim,
    Twill,
    Nylon,
    Leather,
}

impl Fabric {
    pub fn roughness(self) -> f32 {
        match self {
            Self::Leather => 0.42,
            Self::Nylon => 0.7,
            Self::Poplin | Self::Twill => 0.82,
            Self::Jersey | Self::Knit | Self::Wool | Self::Denim => 0.95,
        }
    }

    /// The depth of its folds in metres, and how close together they are.
    fn folding(self) -> (f32, f32) {
        match self {
            Self::Jersey => (0.0042, 0.95),
            Self::Poplin | Self::Nylon => (0.004, 1.2),
            Self::Knit => (0.006, 0.75),
            Self::Wool | Self::Leather => (0.0036, 0.7),
            Self::Denim | Self::Twill => (0.0052, 0.9),
        }
    }
}

/// One texel of a garment, as it is being painted.
pub(super) struct Cloth {
    pub paint: Paint,
    pub site: Vec3,
    /// The site as it would be on the left.
    pub left: Vec3,
    pub section: Section,
    /// Its place on the flat pattern in metres, with the grain along Y.
    pub flat: Vec2,
    pub panel: u8,
}

/// It falls from 1 on a line to 0 at `width` from it.
pub(super) fn line(distance: f32, width: f32) -> f32 {
    smoothstep(width, 0.0, distance.abs())
}

/// The signed distance to a rectangle, which is negative inside.
pub(super) fn rectangle(at: Vec3, center: [f32; 2], half_size: [f32; 2]) -> f32 {
    let corner = (at.truncate() - Vec2::from(center)).abs() - Vec2::from(half_size) + 0.005;
    corner.max(Vec2::ZERO).length() + corner.max_element().min(0.0) - 0.005
}

/// The distance to the nearest multiple of `spacing`.
pub(super) fn from_multiple(value: f32, spacing: f32) -> f32 {
    (value - spacing * (value / spacing).round()).abs()
}

/// The height of the folds at a site, about from -0.5 to 1. Cloth bunches at joints and cuffs, and hangs in between.
pub(super) fn folds(site: Vec3, section: &Section, is_skirt: bool, closeness: f32) -> f32 {
    let near = |at: f32, reach: f32| smoothstep(reach, 0.0, (section.along - at).abs());
    let across = site - section.center;
    // Folds that go around a limb are slanted, and cross each other as cloth that buckles does.
    let around = |seed: f32| {
        let along = section.along + 0.035 * noise(14.0 * site + seed);
        ridge(closeness * (9.0 * across + vec3(seed * site.x.signum(), 25.0 * along, 0.0))) - 0.45
    };
    let hanging = |slant: f32| {
        let at = vec3(site.x + slant * site.x.signum() * (site.y - 1.2), site.y, site.z);
        ridge(closeness * at * vec3(13.0, 2.6, 13.0)) - 0.45
    };
    let patchy = smoothstep(-0.3, 0.3, noise(8.0 * site + 5.0));
    if is_on_arm(site) {
        let inner = smoothstep(0.16, 0.03, on_left(site).distance(ARMPIT));
        (0.25 * patchy
            + 0.8 * near(ELBOW_DISTANCE, 0.1)
            + 0.7 * near(WRIST_DISTANCE - 0.08, 0.09)
            + 0.5 * inner)
            .min(1.0)
            * around(3.0)
    } else if is_skirt {
        let pulled = smoothstep(0.17, 0.04, on_left(site).distance(ARMPIT));
        let loose = smoothstep(1.3, 1.05, site.y) * (0.35 + 0.65 * patchy);
        loose * hanging(0.22 * smoothstep(0.8, 1.0, site.y))
            + 0.6 * pulled * hanging(-1.2)
            + 0.45 * near(0.93, 0.1) * patchy * around(1.0)
    } else {
        let behind = smoothstep(0.03, -0.03, section.forward);
        let bunched = (0.3 + 0.6 * behind) * near(KNEE_HEIGHT, 0.13)
            + near(0.13, 0.13)
            + 0.6 * near(CROTCH_HEIGHT, 0.09);
        (0.15 * patchy + bunched) * around(2.0) + 0.55 * smoothstep(0.85, 0.7, site.y) * hanging(0.1)
    }
}

impl Cloth {
    /// `side` is the texture's side in metres.
    pub fn new(texel: &Texel, side: f32, fabric: Fabric, is_skirt: bool) -> Self {
        let (site, flat) = (texel.site, side * texel.uv);
        let grain = |across: f32, along: f32| noise(vec3(across * flat.x, along * flat.y, 0.5));
        let (shade, height) = match fabric {
            Fabric::Jersey => (0.07 * grain(130.0, 330.0), 0.0),
            Fabric::Poplin | Fabric::Nylon => (0.03 * grain(300.0, 300.0), 0.0007 * grain(55.0, 45.0)),
            Fabric::Knit => {
                let wale = (TAU * flat.x / 0.009).sin();
                (0.2 * grain(260.0, 260.0) + 0.05 * wale, 0.0002 * wale)
            }
            Fabric::Wool => (0.16 * grain(300.0, 300.0), 0.0),
            Fabric::Denim => {
                (0.34 * grain(330.0, 45.0) + 0.25 * grain(300.0, 300.0) + 0.2 * grain(22.0, 9.0), 0.0)
            }
            Fabric::Twill => (0.08 * grain(330.0, 120.0), 0.0005 * grain(45.0, 45.0)),
            Fabric::Leather => (0.15 * grain(60.0, 60.0), 0.0003 * grain(90.0, 90.0)),
        };
        let paint = Paint { color: Vec3::splat(1.0 + shade), alpha: 1.0, height };
        Self {
            paint,
            site,
            left: on_left(site),
            section: Section::at(site, is_skirt),
            flat,
            panel: texel.panel,
        }
    }

    /// Adds folds. Less light reaches their valleys, and denim fades on their ridges.
    pub fn fold(&mut self, fabric: Fabric, is_skirt: bool) {
        let (depth, closeness) = fabric.folding();
        let height = folds(self.site, &self.section, is_skirt, closeness);
        self.paint.height += depth * height;
        self.paint.color *= 1.0 + height * if fabric == Fabric::Denim { 0.5 } else { 0.16 };
    }

    pub fn is_on_arm(&self) -> bool {
        is_on_arm(self.site)
    }

    pub fn is_in_front(&self) -> bool {
        self.section.forward > 0.0 && !self.is_on_arm() && self.panel == 0
    }

    /// Multiplies the colour where `amount` is 1.
    pub fn dye(&mut self, factor: Vec3, amount: f32) {
        self.paint.color *= Vec3::ONE.lerp(factor, amount);
    }

    /// A seam is a groove, and the cloth puckers beside it.
    pub fn seam(&mut self, distance: f32) {
        if distance.abs() < 0.012 {
            self.paint.height +=
                0.0007 * line(distance, 0.012) * noise(120.0 * self.site) - 0.0009 * line(distance, 0.004);
            self.dye(Vec3::splat(0.68), line(distance, 0.003));
        }
    }

    pub fn stitch(&mut self, distance: f32) {
        self.paint.height -= 0.0004 * line(distance, 0.003);
        self.dye(Vec3::splat(0.84), line(distance, 0.0025));
    }

    /// Another layer of cloth, such as a pocket, where the distance is negative.
    pub fn patch(&mut self, distance: f32) {
        self.paint.height += 0.0013 * smoothstep(0.002, -0.003, distance);
        self.dye(Vec3::splat(0.62), line(distance - 0.001, 0.0035));
        self.stitch(distance + 0.006);
    }

    /// A row of buttons on the front, `across` from their line, from one height to another.
    pub fn buttons(&mut self, across: f32, [low, high]: [f32; 2], spacing: f32, (radius, shade): (f32, f32)) {
        if self.is_in_front() && (low - radius..high + 2.0 * radius).contains(&self.site.y) {
            let distance = across.hypot(from_multiple(high - self.site.y, spacing)) - radius;
            self.paint.height += 0.0015 * smoothstep(0.001, -0.002, distance);
            self.dye(Vec3::splat(shade), smoothstep(0.001, -0.001, distance));
            self.dye(Vec3::splat(0.6), line(distance - 0.001, 0.002));
        }
    }

    /// A ribbed band, where the distance is negative.
    pub fn ribbing(&mut self, distance: f32) {
        let rib = (TAU * self.flat.x / 0.008).sin() * smoothstep(0.002, -0.002, distance);
        self.paint.height += 0.0005 * rib;
        self.paint.color *= 1.0 + 0.1 * rib;
        self.seam(distance);
    }

    pub fn zip(&mut self, distance: f32) {
        self.dye(Vec3::splat(0.35), line(distance, 0.006));
        self.stitch(distance.abs() - 0.011);
    }
}
