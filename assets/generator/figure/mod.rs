//! The built-in character, modelled, rigged and animated in code.
//!
//! The output is the same on every machine: rotations are scalar matrices, since SIMD quaternions round
//! differently from one processor to the next, and nothing depends on the order of a hash map.

mod anatomy;
mod bag;
mod body_warps;
mod bottoms;
mod clips;
mod cutting;
mod document;
mod eyes;
mod face;
#[path = "../../../src/asset/model/face_shapes.rs"]
mod face_shapes;
mod face_units;
mod face_warps;
mod field;
mod gait;
mod gestures;
mod glasses;
mod glb;
mod hair;
mod hairstyles;
mod hats;
mod isosurface;
mod materials;
mod math;
mod mesh;
mod morph;
mod mouth;
mod outfit;
mod parts;
mod piece;
mod pose;
mod remesh;
mod shoes;
mod skeleton;
mod skin;
mod skinning;
mod sliders;
mod springs;
mod style;
mod tailoring;
mod tops;
mod variety;
mod wardrobe;
mod whiskers;

/// The character as a binary glTF.
pub fn generate() -> Vec<u8> {
    document::write(&parts::all(), &wardrobe::all(), &sliders::all(), &clips::all())
}

/// More clips for it, as a binary glTF with no body.
pub fn generate_gestures() -> Vec<u8> {
    document::write_clips(&gestures::all())
}
