//! The plaza's materials, and the colours that several of its parts share.

use crate::Material;
use crate::base::random::Random;
use crate::formats::built_in::mesh_builder::color;
use glam::{Vec3, vec3};

/// Opaque glass that mirrors the sky. Its colour is its reflectance.
pub(super) const COATED_GLASS: &str = "coated glass";
pub(super) const CLEAR_GLASS: &str = "clear glass";
pub(super) const METAL: &str = "metal";
/// The surfaces of rooms, whose colours include their artificial light.
pub(super) const INTERIOR: &str = "interior";
pub(super) const FOLIAGE: &str = "foliage";

pub(super) const GRANITE: u32 = 0xb0a89a;
pub(super) const BASALT: u32 = 0x6c6b69;
pub(super) const GRAPHITE: u32 = 0x45474a;
pub(super) const STEEL: u32 = 0xb0b2b4;
pub(super) const TIMBER: u32 = 0x9c7c5a;
pub(super) const WHITE: u32 = 0xe6e3dc;
pub(super) const LAMPLIGHT: u32 = 0xfff2d8;

/// Gives a material the finish that belongs to its name.
pub(super) fn set_finish(material: &mut Material) {
    let (metallic, roughness) = match material.name() {
        COATED_GLASS => (0.85, 0.06),
        CLEAR_GLASS => (0.0, 0.04),
        METAL => (0.7, 0.42),
        FOLIAGE => (0.0, 0.65),
        "water" => (0.9, 0.08),
        _ => (0.0, 0.85),
    };
    material.set_metallic_roughness(metallic, roughness);
    match material.name() {
        CLEAR_GLASS => (material.transmission, material.reflectance) = (1.0, Vec3::splat(0.055)),
        INTERIOR => material.unlit = true,
        // The emission stands in for the sunlight that passes through leaves.
        FOLIAGE => (material.double_sided, material.emissive) = (true, vec3(0.014, 0.02, 0.005)),
        _ => {}
    }
}

/// Returns a colour that is lighter or darker by up to a fraction, and a little warmer or cooler.
pub(super) fn varied(hex: u32, fraction: f32, random: &mut Random) -> Vec3 {
    color(hex) * (1.0 + fraction * (random.spread() + random.spread() * vec3(0.12, 0.0, -0.2)))
}
