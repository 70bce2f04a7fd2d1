//! Raised capital letters for signs.

use crate::formats::built_in::mesh_builder::MeshBuilder;
use glam::{Vec3, vec3};

/// Each stroke is a run of points, and each point is two digits: X from 0 to 6, and Y from 0 to 8.
const GLYPHS: [(char, &str); 14] = [
    ('A', "003860 1353"),
    ('B', "00084857554404 4463614000"),
    ('C', "67482817050311204061"),
    ('D', "000838576563513000"),
    ('E', "58080050 0444"),
    ('F', "580800 0444"),
    ('I', "0008"),
    ('K', "0008 5803 2560"),
    ('L', "080050"),
    ('N', "00086068"),
    ('O', "3040516365574828170503112030"),
    ('R', "00084857554404 3460"),
    ('S', "574818070514546361501001"),
    ('T', "0868 3830"),
];

/// Adds a line of text that faces +Z, and whose baseline is centred on `place`.
pub(super) fn lettering(mesh: &mut MeshBuilder, text: &str, place: Vec3, height: f32, color: Vec3) {
    let advance = |letter: char| if matches!(letter, 'I' | ' ') { 3.5 } else { 9.0 };
    let unit = height / 8.0;
    let mut left = 1.5 - text.chars().map(advance).sum::<f32>() / 2.0;
    for letter in text.chars() {
        let strokes = GLYPHS.iter().filter(|glyph| glyph.0 == letter).flat_map(|glyph| glyph.1.split(' '));
        // Each stroke is a little in front of the last, so that those that cross are not coplanar.
        for (layer, stroke) in strokes.enumerate() {
            let digits: Vec<_> = stroke.bytes().map(|digit| f32::from(digit - b'0')).collect();
            let point = |pair: &[f32]| place + unit * vec3(left + pair[0], pair[1], 0.2 * layer as f32);
            mesh.tube(3, &digits.chunks_exact(2).map(point).collect::<Vec<_>>(), [0.75 * unit; 2], color);
        }
        left += advance(letter);
    }
}
