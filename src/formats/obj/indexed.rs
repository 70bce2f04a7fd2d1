//! Reads an OBJ's faces with the file's own vertex numbers, which MakeHuman's other files refer to.

use super::text::{first_error, normalized, words};
use crate::Result;
use crate::base::error::invalid;
use glam::{Vec2, Vec3};

#[derive(Debug, Default)]
pub(crate) struct IndexedObj {
    pub positions: Vec<Vec3>,
    pub faces: Vec<ObjFace>,
    /// Each group's name, with its faces.
    pub groups: Vec<(String, std::ops::Range<usize>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct ObjFace {
    pub vertices: Vec<u32>,
    /// One for each corner, with V running down the image. A corner that has none gets zeros.
    pub uvs: Vec<Vec2>,
}

impl IndexedObj {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\\\r\n", " ").replace("\\\n", " ");
        let text = normalized(&text);
        if let Some(error) = first_error(&text) {
            return Err(error);
        }
        let (mut obj, mut uvs) = (Self::default(), Vec::new());
        for (line, number) in text.lines().zip(1..) {
            let mut words = words(line);
            let statement = words.next();
            let mut next = || words.next().and_then(|word| word.parse().ok()).unwrap_or(0.0);
            match statement {
                Some("v") => obj.positions.push(Vec3::new(next(), next(), next())),
                Some("vt") => uvs.push(Vec2::new(next(), 1.0 - next())),
                Some("g") => {
                    let start = obj.faces.len();
                    obj.groups.push((words.next().unwrap_or_default().to_owned(), start..start));
                }
                Some("f") => {
                    let corner = |word: &str| {
                        let mut indices = word.split('/');
                        let vertex = position_in(indices.next()?, obj.positions.len())?;
                        let uv = indices.next().and_then(|index| position_in(index, uvs.len()));
                        Some((vertex as u32, uv.map_or(Vec2::ZERO, |index| uvs[index])))
                    };
                    let corners: Option<(Vec<_>, Vec<_>)> = words.map(corner).collect();
                    let (vertices, uvs) =
                        corners.filter(|(vertices, _)| vertices.len() > 2).ok_or_else(|| {
                            invalid!("line {number}: a face needs three vertices that come before it")
                        })?;
                    obj.faces.push(ObjFace { vertices, uvs });
                    obj.groups.last_mut().into_iter().for_each(|group| group.1.end += 1);
                }
                _ => {}
            }
        }
        Ok(obj)
    }

    #[cfg(feature = "install")]
    pub fn faces_of(&self, group: &str) -> Vec<&ObjFace> {
        self.groups
            .iter()
            .filter(|(name, _)| name == group)
            .flat_map(|(_, faces)| &self.faces[faces.clone()])
            .collect()
    }
}

/// OBJ counts from 1, or if negative back from the latest.
fn position_in(index: &str, count: usize) -> Option<usize> {
    let index: isize = index.parse().ok()?;
    if index < 0 {
        count.checked_add_signed(index)
    } else {
        (index as usize).checked_sub(1).filter(|&at| at < count)
    }
}
