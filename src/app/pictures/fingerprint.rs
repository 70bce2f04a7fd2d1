//! A hash of all that a run's pictures depend on. Each carries it, so a run that resumes knows its own from any other's.

use super::options::PictureOptions;
use crate::Shuffle;
use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

const KEYWORD: &str = "Shapewright run";
const END_OF_PNG: &[u8; 8] = b"IEND\xae\x42\x60\x82";

/// This ends the text of a picture whose labels were written. They do not change it, so a run without them keeps it.
const WITH_LABELS: &str = ", with labels";

/// The text has the seed and the size in words, and the hash.
pub(crate) struct Fingerprint(String);

impl Fingerprint {
    /// Files count by their contents, since each machine may keep them somewhere else.
    pub(super) fn of(shuffle: &Shuffle, options: &PictureOptions) -> Result<Self> {
        let mut scene = shuffle.original.clone();
        scene.shuffle.seed = Some(shuffle.seed);
        let suffix = if options.has_labels { WITH_LABELS } else { "" };
        let options = PictureOptions { has_labels: false, ..*options };
        let mut settings = serde_json::to_value((env!("CARGO_PKG_VERSION"), scene, options))?;
        strip_folders(&mut settings);
        let mut hash = Sha256::new_with_prefix(settings.to_string());
        let mut seen = std::collections::BTreeSet::new();
        for path in shuffle.files.iter().filter(|path| path.is_file() && seen.insert(*path)) {
            add_file(&mut hash, path).with_context(|| format!("cannot read {}", path.display()))?;
        }
        let digits: String = hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        let [width, height] = options.size;
        Ok(Self(format!("seed {} at {width}x{height}, hash {digits}{suffix}", shuffle.seed)))
    }

    pub(super) fn as_png_text(&self) -> [&str; 2] {
        [KEYWORD, &self.0]
    }

    /// Returns the one that a picture carries, if it is whole and has one.
    pub(super) fn on(path: &Path) -> Option<Self> {
        let (mut file, mut end) = (BufReader::new(File::open(path).ok()?), [0; END_OF_PNG.len()]);
        let texts = png::Decoder::new(&mut file).read_info().ok()?.info().uncompressed_latin1_text.clone();
        file.seek(SeekFrom::End(-(end.len() as i64))).and_then(|_| file.read_exact(&mut end)).ok()?;
        texts.into_iter().find(|own| own.keyword == KEYWORD && end == *END_OF_PNG).map(|own| Self(own.text))
    }

    /// Returns what tells one run from another, whether or not they have labels.
    pub(super) fn run(&self) -> &str {
        self.0.strip_suffix(WITH_LABELS).unwrap_or(&self.0)
    }

    pub(super) fn has_labels(&self) -> bool {
        self.0.ends_with(WITH_LABELS)
    }
}

fn add_file(hash: &mut Sha256, path: &Path) -> std::io::Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(())
}

fn strip_folders(value: &mut Value) {
    match value {
        Value::String(text) => *text = text.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
        Value::Array(items) => items.iter_mut().for_each(strip_folders),
        Value::Object(entries) => entries.values_mut().for_each(strip_folders),
        _ => {}
    }
}
