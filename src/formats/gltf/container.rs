//! A glTF file's JSON and buffers, whether in one `.glb` or in several files.

use super::compression::{DRACO, MESHOPT};
use super::{item, source};
use crate::error::{invalid, require};
use crate::{Error, Result};
use gltf_json::{Index, Root, buffer::View};
use serde_json::Value;
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_texture_basisu",
    "EXT_texture_webp",
    "VRM",
    "VRMC_vrm",
    "VRMC_materials_mtoon",
    DRACO,
    MESHOPT[0],
    MESHOPT[1],
];

pub(super) struct Document<'a> {
    pub root: Root,
    /// What writing copies unread.
    pub source: Value,
    pub uncarried: Vec<String>,
    pub buffers: Vec<Cow<'a, [u8]>>,
    /// The files that have been fetched.
    pub side_files: std::cell::RefCell<Vec<PathBuf>>,
    folder: Option<&'a Path>,
    /// The bytes made so far. A small file can name one buffer or accessor any number of times.
    decoded: std::cell::Cell<u64>,
}

impl<'a> Document<'a> {
    pub fn open(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self> {
        let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let mut value = parse(json)?;
        let uncarried = source::uncarried(&value);
        let source = source::copied(&mut value);
        let (buffers, side_files, decoded) = Default::default();
        let mut document =
            Self { root: typed(value)?, source, uncarried, buffers, side_files, folder, decoded };
        super::size::check(&document.root)?;
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => Cow::Owned(
                    document.fetch(uri, true).map_err(|error| error.at(format!("buffer {index}")))?,
                ),
                // Only the first may be the binary chunk; the others stand in for compressed data.
                None if index == 0 => Cow::Borrowed(binary.unwrap_or_default()),
                None => Cow::default(),
            };
            document.buffers.push(bytes);
        }
        document.decompress()?;
        Ok(document)
    }

    /// Counts bytes that are about to be made.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.decoded.set(self.decoded.get().saturating_add(bytes));
        crate::limits::DECODED_BYTES.check(self.decoded.get())
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = self.buffers.get(view.buffer.value());
        let buffer = buffer
            .ok_or_else(|| invalid!("buffer view {index}: its buffer {} does not exist", view.buffer))?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let end = start.saturating_add(view.byte_length.0);
        require!(
            end <= buffer.len() as u64,
            "buffer view {index} ends at byte {end}, but its buffer has {}",
            buffer.len()
        );
        Ok((
            &buffer[start as usize..end as usize],
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }

    /// A data URI's bytes, or a file's. A `confined` file must be in the model's folder or below it.
    pub fn fetch(&self, uri: &str, confined: bool) -> Result<Vec<u8>> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(data.decode_to_vec().map_err(|_| invalid!("its data URI is not valid base64"))?.0);
        }
        require!(!uri.contains("://"), "{uri:?} is a URL, and loading never uses the network");
        let folder =
            self.folder.ok_or_else(|| invalid!("{uri:?} is a file, but the model was read from memory"))?;
        let relative = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let path = folder.join(&relative);
        if confined {
            let descends = Path::new(&relative)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            let real = |path: &Path| path.canonicalize().map_err(|error| Error::from(error).in_file(path));
            require!(
                descends && real(&path)?.starts_with(real(folder)?),
                "{uri:?} is outside the model's folder"
            );
        }
        self.spend(path.metadata().map_or(0, |found| found.len()))?;
        self.side_files.borrow_mut().push(path.clone());
        crate::formats::read_file(&path).map_err(|error| error.in_file(&path))
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    let cut_short = || invalid!("it is cut short at {} bytes", bytes.len());
    let (version, length) = word(4).zip(word(8)).ok_or_else(cut_short)?;
    require!(version == 2, "it is glTF {version}; only glTF 2 can be opened");
    require!(length <= bytes.len(), "it is cut short: it has {} of its {length} bytes", bytes.len());
    let json = chunk(12).ok_or_else(cut_short)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next).ok_or_else(cut_short)).transpose()?))
}

fn parse(json: &[u8]) -> Result<Value> {
    let text = encoding_rs::UTF_8.decode(json).0;
    let mut value: Value = serde_json::from_str(text.trim_end_matches('\0'))
        .map_err(|error| invalid!("it is neither a binary glTF nor valid JSON: {error}"))?;
    let version = value.pointer("/asset/version").and_then(Value::as_str);
    let version = version.ok_or_else(|| invalid!("it is JSON, but not glTF: it has no asset.version"))?;
    require!(version.starts_with('2'), "it is glTF {version:?}; only glTF 2 can be opened");
    let required = list(&mut value, "extensionsRequired").filter_map(|name| name.as_str().map(str::to_owned));
    if let Some(missing) = required.into_iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
        return Err(Error::MissingExtension(missing));
    }
    Ok(value)
}

fn typed(mut value: Value) -> Result<Root> {
    // glTF allows these omissions, but the types that we read it into do not.
    for scene in list(&mut value, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in list(&mut value, "animations").filter_map(|clip| clip.get_mut("channels")?.as_array_mut())
    {
        channels.retain(|channel| channel.pointer("/target/node").is_some());
    }
    serde_path_to_error::deserialize(value)
        .map_err(|error| invalid!("{}", crate::names::printable(&error.to_string())))
}

pub(super) fn list<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
