//! A scene as plain meshes, skeletons and keyframes, which is all that the writers of glTF and USD know of it.

use crate::asset::mesh::{BoundingBox, Mesh};
use crate::asset::model::{Contents, Image};
use crate::asset::rig::Transform;
use crate::{License, Material, Result};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

/// Keys lie on frames, and where motion is quick, on this many ticks within a frame.
pub(crate) const TICKS_PER_FRAME: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeline {
    /// The scene's time at the first frame, in seconds.
    pub start: f32,
    pub fps: u32,
    /// The number of the last frame, counting from 0.
    pub last_frame: u32,
}

/// All of a scene but its people, who are written one by one.
pub(crate) struct Stage {
    pub timeline: Timeline,
    pub set: Vec<SetModel>,
    /// There is one for each frame.
    pub cameras: Vec<CameraFrame>,
    pub to_sun: Vec3,
    /// The sun's irradiance, at which pi lights a white surface to white.
    pub sun: Vec3,
    pub sky: Sky,
    pub licenses: Vec<License>,
    pub copyright: Vec<String>,
    pub group_names: Vec<String>,
    pub people: usize,
}

pub(crate) struct Sky {
    pub radiance: Vec3,
    /// A PNG that the radiance multiplies, whose middle is toward +Z.
    pub panorama: Option<Arc<[u8]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CameraFrame {
    /// The camera looks along its own -Z.
    pub placement: Transform,
    /// The vertical field of view, in radians.
    pub field_of_view: f32,
    pub near: f32,
}

/// Parts with their materials. Every mesh has triangles of one material, and every attribute by vertex.
#[derive(Default)]
pub(crate) struct Geometry {
    pub parts: Vec<BakedPart>,
    pub materials: Vec<Material>,
    pub images: Vec<Option<Image>>,
}

pub(crate) struct BakedPart {
    pub name: String,
    pub meshes: Vec<Mesh>,
    /// For each of its meshes' blend shapes, the place in the person's `targets`.
    pub targets: Vec<usize>,
}

/// A model that stands still.
pub(crate) struct SetModel {
    pub name: String,
    pub geometry: Geometry,
    /// Each use of a part, with its place in the model.
    pub uses: Vec<(usize, Transform)>,
    /// Each use of the model, with its place in the world.
    pub placements: Vec<Transform>,
}

pub(crate) struct Person {
    pub group: usize,
    pub index: usize,
    /// Its meshes are skinned to `joints`.
    pub geometry: Geometry,
    /// Parents come before their children.
    pub joints: Vec<Joint>,
    /// The names of the morph targets that stay live. They are distinct.
    pub targets: Vec<String>,
    /// There is at least one, and they are in order of time.
    pub keys: Vec<Key>,
    /// It holds every pose, before the placement.
    pub bounds: BoundingBox,
}

pub(crate) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// Its bind pose in the meshes' space. It has no scale, which Blender's bones could not hold.
    pub bind: Affine3A,
}

#[derive(Clone)]
pub(crate) struct Key {
    pub tick: u32,
    pub is_present: bool,
    pub placement: Transform,
    pub locals: Vec<Transform>,
    pub weights: Vec<f32>,
}

/// What a writer leaves to its caller.
#[derive(Default)]
pub(crate) struct Written {
    /// Images that go beside the file, each with its path from the file's folder.
    pub side_files: Vec<(PathBuf, Arc<[u8]>)>,
    /// What the format could not hold.
    pub lost: Vec<String>,
}

pub(crate) trait SceneWriter {
    fn add(&mut self, person: &Person) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<Written>;
}

impl Timeline {
    pub fn last_tick(&self) -> u32 {
        self.last_frame * TICKS_PER_FRAME
    }

    pub fn seconds(&self, tick: u32) -> f32 {
        (self.frame(tick) / f64::from(self.fps)) as f32
    }

    /// The frame number on the scene's own clock.
    pub fn frame(&self, tick: u32) -> f64 {
        let first = (f64::from(self.start) * f64::from(self.fps) * 1e4).round() / 1e4;
        first + f64::from(tick) / f64::from(TICKS_PER_FRAME)
    }
}

/// Drops each sample that equals both of its neighbours. A value that never changes keeps one sample.
pub(crate) fn without_repeats<T: PartialEq>(samples: impl Iterator<Item = (u32, T)>) -> Vec<(u32, T)> {
    let mut kept: Vec<(u32, T)> = Vec::new();
    for sample in samples {
        if matches!(&kept[..], [.., before, last] if before.1 == sample.1 && last.1 == sample.1) {
            kept.pop();
        }
        kept.push(sample);
    }
    if matches!(&kept[..], [first, last] if first.1 == last.1) {
        kept.pop();
    }
    kept
}

/// A hash that is long and even enough to stand for the contents.
pub(crate) fn fingerprint(contents: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    hasher.finish()
}

/// The distinct materials and images of a whole scene.
#[derive(Default)]
pub(crate) struct MaterialTable {
    /// Only its materials and images are filled.
    pub contents: Contents,
    materials: FxHashMap<String, usize>,
    images: FxHashMap<u64, usize>,
    /// Images that are kept alive, so that their addresses stand for them.
    by_address: FxHashMap<usize, usize>,
}

impl MaterialTable {
    /// Returns the table's number for a material whose textures are among these images.
    pub fn add(&mut self, material: Material, images: &[Option<Image>]) -> usize {
        let mut material = Material { is_edited: true, original: None, ..material };
        for slot in &mut material.textures {
            let image = slot.and_then(|texture| images[texture.image].as_ref());
            *slot = slot
                .zip(image)
                .map(|(texture, image)| crate::asset::model::Texture { image: self.image(image), ..texture });
        }
        *self.materials.entry(format!("{material:?}")).or_insert_with(|| {
            self.contents.materials.push(material);
            self.contents.materials.len() - 1
        })
    }

    fn image(&mut self, image: &Image) -> usize {
        let address = image.bytes.as_ptr() as usize;
        self.by_address.get(&address).copied().unwrap_or_else(|| {
            *self.images.entry(fingerprint(&image.bytes)).or_insert_with(|| {
                self.by_address.insert(address, self.contents.images.len());
                self.contents.images.push(Some(image.clone()));
                self.contents.images.len() - 1
            })
        })
    }
}
