//! Writing posed geometry as Wavefront OBJ.

use crate::mesh::Lists;
use glam::Vec3;
use std::io::{self, Write};

/// `positions` holds one character after another, and each has the same `faces`.
pub(crate) fn write_obj(
    out: &mut impl Write,
    positions: &[Vec3],
    characters: usize,
    faces: &Lists<u32>,
) -> io::Result<()> {
    for Vec3 { x, y, z } in positions {
        writeln!(out, "v {x} {y} {z}")?;
    }
    for character in 0..characters {
        let first = 1 + character * (positions.len() / characters);
        for face in faces.iter() {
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
    }
    Ok(())
}
