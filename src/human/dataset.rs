//! MakeHuman's data, as the files inside the wheel.

use crate::Result;
use crate::base::error::{invalid, require};
use crate::formats::makehuman::METRES_PER_UNIT;
use glam::Vec3;
use std::io::{Cursor, Read};
use zip::ZipArchive;

const ROOT: &str = "anny/data";
/// The targets whose names hold any of these are never read.
const INTIMATE: [&str; 4] = ["genital", "bulge", "breast", "nipple"];

pub(super) struct Dataset<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Dataset<'a> {
    pub fn open(wheel: &'a [u8]) -> Result<Self> {
        ZipArchive::new(Cursor::new(wheel)).map(Self).map_err(|error| invalid!("it is not a wheel: {error}"))
    }

    /// A file that ends in `.gz` is unpacked.
    pub fn file(&self, name: &str) -> Result<Vec<u8>> {
        require!(!INTIMATE.iter().any(|word| name.contains(word)), "{name} is never read");
        let mut archive = self.0.clone();
        let mut file =
            archive.by_name(&format!("{ROOT}/{name}")).map_err(|error| invalid!("{name}: {error}"))?;
        let mut bytes = Vec::new();
        if name.ends_with(".gz") {
            flate2::read::GzDecoder::new(file).read_to_end(&mut bytes)?;
        } else {
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.file(name)?).map_err(|error| invalid!("{name}: {error}"))
    }

    /// Adds a target of the body, such as `nose/nose-hump-incr`, to some vertices.
    pub fn add_target(&self, name: &str, weight: f32, vertices: &mut [Vec3]) -> Result<()> {
        self.add(&format!("mpfb2/targets/{name}.target.gz"), weight, vertices)
    }

    /// Adds one of ARKit's shapes to some vertices.
    pub fn add_face_unit(&self, name: &str, weight: f32, vertices: &mut [Vec3]) -> Result<()> {
        self.add(&format!("faceunits01/targets/faceunits/{name}.target"), weight, vertices)
    }

    /// Each line of a target is a vertex's number and its offset.
    fn add(&self, file: &str, weight: f32, vertices: &mut [Vec3]) -> Result<()> {
        let bytes = self.file(file)?;
        for (line, number) in String::from_utf8_lossy(&bytes).lines().zip(1..) {
            let mut words = line.split_ascii_whitespace();
            let Some(first) = words.next().filter(|word| !word.starts_with('#')) else { continue };
            let mut next = || words.next()?.parse().ok();
            let mut add = || {
                *vertices.get_mut(first.parse::<usize>().ok()?)? +=
                    weight * METRES_PER_UNIT * Vec3::new(next()?, next()?, next()?);
                Some(())
            };
            add().ok_or_else(|| invalid!("{file}: line {number} is not a vertex and three numbers"))?;
        }
        Ok(())
    }
}

/// A wheel that has these files of data.
#[cfg(test)]
pub(super) fn wheel_of(files: impl IntoIterator<Item = (String, String)>) -> Vec<u8> {
    use std::io::Write;
    let mut wheel = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        wheel.start_file(format!("{ROOT}/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        if name.ends_with(".gz") {
            flate2::write::GzEncoder::new(&mut wheel, Default::default()).write_all(text.as_bytes()).unwrap();
        } else {
            wheel.write_all(text.as_bytes()).unwrap();
        }
    }
    wheel.finish().unwrap().into_inner()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_added_in_metres_and_an_intimate_one_is_refused() {
        let names = ["nose/long", "genitals/any", "pelvis/bulge-incr"];
        let wheel = wheel_of(
            names.map(|name| (format!("mpfb2/targets/{name}.target.gz"), "# Ours.\n1 0 -.5 2\n".to_owned())),
        );
        let (dataset, mut vertices) = (Dataset::open(&wheel).unwrap(), [Vec3::ZERO; 2]);
        dataset.add_target(names[0], 0.5, &mut vertices).unwrap();
        assert_eq!(vertices, [Vec3::ZERO, Vec3::new(0.0, -0.025, 0.1)]);
        for name in &names[1..] {
            assert!(
                dataset.add_target(name, 1.0, &mut vertices).unwrap_err().to_string().contains("never read")
            );
        }
        assert!(
            dataset.add_target(names[0], 1.0, &mut vertices[..1]).unwrap_err().to_string().contains("line 2")
        );
    }
}
