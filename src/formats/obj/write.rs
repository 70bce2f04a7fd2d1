//! Writes posed geometry as Wavefront OBJ.

use crate::asset::mesh::JaggedArray;
use glam::Vec3;
use std::borrow::Borrow;
use std::io::{self, Write};

/// Each character is its vertices, and faces that index them.
pub(crate) fn write_obj(
    out: &mut impl Write,
    characters: impl Iterator<Item = (Vec<Vec3>, impl Borrow<JaggedArray<u32>>)>,
) -> io::Result<()> {
    let mut first = 1;
    for (positions, faces) in characters {
        positions.iter().try_for_each(|Vec3 { x, y, z }| writeln!(out, "v {x} {y} {z}"))?;
        for face in faces.borrow().iter() {
            out.write_all(match face.len() {
                1 => b"p",
                2 => b"l",
                _ => b"f",
            })?;
            for &vertex in face {
                write!(out, " {}", first + vertex as usize)?;
            }
            writeln!(out)?;
        }
        first += positions.len();
    }
    Ok(())
}
