//! NumPy's `.npz`: a ZIP file of arrays, each with a header that gives its type and shape.

use crate::Result;
use bytemuck::Pod;
use std::io::{Seek, Write};
use zip::ZipWriter;

/// The header is padded to this length, so that the data starts on a multiple of 64 bytes.
const HEADER_BYTES: usize = 128;
/// The quickest level. Higher ones take several times as long as a picture does, to save about a third.
const DEFLATE_LEVEL: i64 = 1;

/// A type of number that NumPy has.
pub(crate) trait NpyElement: Pod {
    const DESCRIPTION: &str;
}

macro_rules! elements {
    ($($type:ty: $description:literal),*) => {
        $(impl NpyElement for $type {
            const DESCRIPTION: &str = $description;
        })*
    };
}

elements!(u8: "|u1", u32: "<u4", i32: "<i4", i64: "<i8", f32: "<f4", f64: "<f8");

pub(crate) struct NpzWriter<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> NpzWriter<W> {
    pub fn new(out: W) -> Self {
        Self(ZipWriter::new(out))
    }

    pub fn add<T: NpyElement>(&mut self, name: &str, shape: &[usize], numbers: &[T]) -> Result<()> {
        let fits = shape.iter().product::<usize>() == numbers.len();
        crate::base::error::require!(
            fits,
            "{name}: its {} numbers do not make the shape {shape:?}",
            numbers.len()
        );
        self.add_bytes(name, T::DESCRIPTION, shape, bytemuck::cast_slice(numbers))
    }

    #[cfg(feature = "cli")]
    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let letters: Vec<u32> = text.chars().map(u32::from).collect();
        self.add_bytes(name, &format!("<U{}", letters.len()), &[], bytemuck::cast_slice(&letters))
    }

    fn add_bytes(&mut self, name: &str, description: &str, shape: &[usize], bytes: &[u8]) -> Result<()> {
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(DEFLATE_LEVEL));
        self.0
            .start_file(format!("{name}.npy"), options.large_file(bytes.len() >= 1 << 31))
            .map_err(std::io::Error::from)?;
        self.0.write_all(&header(description, shape))?;
        Ok(self.0.write_all(bytes)?)
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.0.finish().map_err(std::io::Error::from)?)
    }
}

fn header(description: &str, shape: &[usize]) -> Vec<u8> {
    const START: &[u8] = b"\x93NUMPY\x01\x00";
    let length = HEADER_BYTES - START.len() - 2;
    let shape: String = shape.iter().map(|side| format!("{side},")).collect();
    let text = format!("{{'descr': '{description}', 'fortran_order': False, 'shape': ({shape}), }}");
    [START, &(length as u16).to_le_bytes(), format!("{text:<0$}\n", length - 1).as_bytes()].concat()
}

/// Reads arrays back from a file of our own writing, and refuses any other.
#[cfg(feature = "cli")]
pub(crate) struct NpzReader<R>(zip::ZipArchive<R>);

#[cfg(feature = "cli")]
impl<R: std::io::Read + Seek> NpzReader<R> {
    pub fn new(source: R) -> Result<Self> {
        Ok(Self(zip::ZipArchive::new(source).map_err(std::io::Error::from)?))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.index_for_name(&format!("{name}.npy")).is_some()
    }

    /// Reads an array of at most so many rows, each of which has this shape.
    pub fn rows<T: NpyElement>(&mut self, name: &str, max_rows: usize, row: &[usize]) -> Result<Vec<T>> {
        use std::io::Read;
        let mut entry = self.0.by_name(&format!("{name}.npy")).map_err(std::io::Error::from)?;
        let each: usize = row.iter().product();
        let bytes = entry.size().saturating_sub(HEADER_BYTES as u64);
        let rows = (bytes / (each * size_of::<T>()) as u64).min(max_rows as u64) as usize;
        let mut found = [0; HEADER_BYTES];
        entry.read_exact(&mut found)?;
        let is_ours = found[..] == header(T::DESCRIPTION, &[&[rows], row].concat());
        crate::base::error::require!(is_ours, "{name}: it is not as it was written");
        let mut numbers = vec![T::zeroed(); rows * each];
        entry.read_exact(bytemuck::cast_slice_mut(&mut numbers))?;
        // The checksum is tested on reaching the end.
        crate::base::error::require!(entry.read(&mut [0])? == 0, "{name}: it is not as it was written");
        Ok(numbers)
    }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use std::io::Cursor;

    #[test]
    fn a_damaged_file_gives_an_error_or_the_very_numbers_that_were_written() {
        let numbers = Vec::from_iter((0..60u32).map(|index| index * index % 17));
        let mut writer = NpzWriter::new(Cursor::new(Vec::new()));
        writer.add("a", &[20, 3], &numbers).unwrap();
        let file = writer.finish().unwrap().into_inner();
        let read =
            |bytes: &[u8], most: usize| NpzReader::new(Cursor::new(bytes))?.rows::<u32>("a", most, &[3]);
        assert!(read(&file, 20).unwrap() == numbers && read(&file, 19).is_err());
        for place in 0..file.len() {
            assert!(read(&file[..place], 20).is_err());
            for bit in 0..8 {
                let mut damaged = file.clone();
                damaged[place] ^= 1 << bit;
                assert!(read(&damaged, 20).ok().is_none_or(|found| found == numbers), "{place}, {bit}");
            }
        }
    }
}
