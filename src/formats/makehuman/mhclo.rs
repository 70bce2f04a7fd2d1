//! Parses a `.mhclo` file, which anchors each vertex of an OBJ mesh to MakeHuman's base mesh.

use super::cage::{Anchor, GENITAL_VERTICES, METRES_PER_UNIT, VERTEX_COUNT};
use super::statements::{Statement, statements};
use crate::Result;
use crate::base::error::require;
use glam::Vec3;

const BASE_MESH: &str = "hm08";
const DEFAULT_LAYER: f32 = 50.0;

pub(super) struct Mhclo {
    pub obj_file: String,
    pub material: Option<String>,
    /// For each axis, two vertices and the distance between them on the body that it was modelled on.
    pub scales: [Option<([u32; 2], f32)>; 3],
    /// A garment with a greater number is worn over one with a lesser.
    pub layer: f32,
    /// Each vertex has its anchor, and its offset on the body that it was modelled on.
    pub vertices: Vec<(Anchor, Vec3)>,
    /// Whether it hides each of the base mesh's vertices.
    pub hides: Vec<bool>,
}

enum Section {
    Header,
    Vertices,
    Hidden,
    /// Old files have sections of numbers that nothing reads any more.
    Ignored,
}

impl Mhclo {
    pub fn parse(text: &str) -> Result<Self> {
        let hides = vec![false; VERTEX_COUNT as usize];
        let mut file = Self {
            obj_file: String::new(),
            material: None,
            scales: [None; 3],
            layer: DEFAULT_LAYER,
            vertices: Vec::new(),
            hides,
        };
        let (mut section, mut range) = (Section::Header, (None, false));
        for statement in statements(text) {
            match (statement.keyword, &section) {
                ("verts", _) => section = Section::Vertices,
                ("delete_verts", _) => section = Section::Hidden,
                ("weights" | "texverts" | "texfaces" | "faces", _) => section = Section::Ignored,
                ("obj_file", _) => statement.rest.clone_into(&mut file.obj_file),
                ("material", _) => file.material = Some(statement.rest.to_owned()),
                ("z_depth", _) => [file.layer] = statement.numbers()?,
                ("x_scale", _) => file.scales[0] = Some(scale(&statement)?),
                ("y_scale", _) => file.scales[1] = Some(scale(&statement)?),
                ("z_scale", _) => file.scales[2] = Some(scale(&statement)?),
                ("basemesh", _) if !statement.rest.to_ascii_lowercase().starts_with(BASE_MESH) => {
                    return Err(statement.error("it was made for another base mesh than MakeHuman 1's hm08"));
                }
                (keyword, _) if keyword.starts_with(char::is_alphabetic) => {}
                (_, Section::Vertices) => file.vertices.push(vertex(&statement)?),
                (_, Section::Hidden) => hide(&statement, &mut range, &mut file.hides)?,
                // A description may run over several lines.
                (_, Section::Header | Section::Ignored) => {}
            }
        }
        require!(!file.obj_file.is_empty(), "it has no line obj_file, which names its mesh");
        require!(!file.vertices.is_empty(), "it has no line verts, with its vertices after it");
        Ok(file)
    }
}

fn index(statement: &Statement, word: &str) -> Result<u32> {
    let index = word.parse().ok().filter(|&index| index < VERTEX_COUNT);
    index.ok_or_else(|| {
        statement.error(&format!("{word:?} is not one of the base mesh's {VERTEX_COUNT} vertices"))
    })
}

fn scale(statement: &Statement) -> Result<([u32; 2], f32)> {
    let [_, a, b, distance] = statement.words()[..] else {
        return Err(statement.error("a scale needs two vertices and a distance"));
    };
    let distance = Some(statement.number(distance)?.abs()).filter(|&distance| distance > 1e-4);
    Ok((
        [index(statement, a)?, index(statement, b)?],
        METRES_PER_UNIT * distance.ok_or_else(|| statement.error("its distance is zero"))?,
    ))
}

fn vertex(statement: &Statement) -> Result<(Anchor, Vec3)> {
    let words = statement.words();
    let number = |at: usize| words.get(at).map_or(Ok(0.0), |word| statement.number(word));
    let terms: Vec<(u32, f32)> = match words.len() {
        1 => vec![(index(statement, words[0])?, 1.0)],
        6 | 9 => (0..3)
            .map(|corner| Ok((index(statement, words[corner])?, number(3 + corner)?)))
            .collect::<Result<_>>()?,
        _ => {
            return Err(
                statement.error("a vertex needs one index, or three with three weights and an offset")
            );
        }
    };
    if terms.iter().any(|(vertex, _)| GENITAL_VERTICES.contains(vertex)) {
        return Err(statement.error("it is fitted to the genitals, which the human does not have"));
    }
    Ok((Anchor(terms), METRES_PER_UNIT * Vec3::new(number(6)?, number(7)?, number(8)?)))
}

/// `range` has the last vertex, and whether a dash has followed it. A range may run over the end of a line.
fn hide(statement: &Statement, range: &mut (Option<u32>, bool), hides: &mut [bool]) -> Result<()> {
    for word in statement.words().join(" ").replace('-', " - ").split_whitespace() {
        if word == "-" {
            range.1 = true;
            continue;
        }
        let last = index(statement, word)?;
        let first = if range.1 { range.0.filter(|&first| first <= last) } else { Some(last) };
        let first = first.ok_or_else(|| statement.error("a range needs two vertices, the lesser first"))?;
        hides[first as usize..=last as usize].fill(true);
        *range = (Some(last), false);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = "# Ours.\nobj_file my hat.obj\nx_scale 1 2 1.5\nz_depth 31\nverts 0\nmaterial a.mhmat\n7\n1 2 3 0.5 0.25 0.25 0 1 -2\ndelete_verts\n4 - 6 9 -\n10\n";

    #[test]
    fn it_reads_the_same_however_it_was_saved() {
        for text in [
            SAMPLE.to_owned(),
            SAMPLE.replace('\n', "\r\n"),
            SAMPLE.replace('\n', "\r"),
            SAMPLE.replace("0.", "0,"),
        ] {
            let file = Mhclo::parse(&text).unwrap();
            assert_eq!(
                (file.obj_file.as_str(), file.material.as_deref(), file.layer),
                ("my hat.obj", Some("a.mhmat"), 31.0)
            );
            assert_eq!(file.scales, [Some(([1, 2], 0.15)), None, None]);
            assert_eq!(
                (&file.vertices[0].0.0[..], &file.vertices[1].0.0[..]),
                (&[(7, 1.0)][..], &[(1, 0.5), (2, 0.25), (3, 0.25)][..])
            );
            assert_eq!(file.vertices[1].1, Vec3::new(0.0, 0.1, -0.2));
            assert_eq!(Vec::from_iter((0..12).filter(|&vertex| file.hides[vertex])), [4, 5, 6, 9, 10]);
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn any_edit_is_read_or_refused(place in 0..SAMPLE.len(), cut in 0..6usize, text in "[-0-9 \\n.e#é]{0,7}") {
            let edited = [&SAMPLE[..place], &text, &SAMPLE[(place + cut).min(SAMPLE.len())..]].concat();
            for (anchor, offset) in Mhclo::parse(&edited).map_or(Vec::new(), |file| file.vertices) {
                proptest::prop_assert!(offset.is_finite() && anchor.0.iter().all(|term| term.0 < VERTEX_COUNT && term.1.is_finite()));
            }
        }
    }

    #[test]
    fn damage_is_reported_with_its_line() {
        for (from, to, line) in [
            ("\n7", "\n99999", 7),
            ("\n7", "\n15200", 7),
            (" 1 -2", "", 8),
            ("0.5", "nan", 8),
            ("4 - 6", "6 - 4", 10),
            ("1.5", "0", 3),
        ] {
            let message = Mhclo::parse(&SAMPLE.replace(from, to)).err().unwrap().to_string();
            assert!(message.starts_with(&format!("line {line}: ")), "{message}");
        }
    }
}
