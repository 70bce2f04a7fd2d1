//! The methods of [`Model`] whose work is done in the layers above it.

use crate::adapt::adapted;
use crate::shape::{self, Pose, Resolver};
use crate::{Capsule, CharacterShape, Mesh, Model, Playback, Result, Warning, edit, formats, motion};
use glam::Vec3;
use std::path::Path;

impl Model {
    /// Opens a `.glb`, `.gltf`, `.vrm`, `.fbx` or `.obj` file, or a `.bvh` or `.vrma` file of motion.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        formats::open(path.as_ref())
    }

    /// Reads a glTF file, binary or text, that refers to no other file.
    pub fn from_gltf(bytes: &[u8]) -> Result<Self> {
        formats::read_gltf(bytes, None)
    }

    /// A model of one mesh, with its blend shapes as sliders and its joints side by side under one root.
    ///
    /// Its materials are matt and white until [`materials_mut`](Self::materials_mut) changes them.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self> {
        formats::from_mesh(mesh)
    }

    /// The built-in figure.
    pub fn figure() -> Result<Self> {
        Self::from_gltf(include_bytes!("../assets/figure.glb"))
    }

    /// The model as a self-contained `.glb` file, with a warning for each thing that it cannot carry.
    pub fn to_glb(&self) -> Result<(Vec<u8>, Vec<Warning>)> {
        formats::to_glb(self)
    }

    /// The names in a shape that this model lacks, or has more than once.
    pub fn shape_warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        Resolver::new(self).warnings(shape)
    }

    /// The file's capsule, or one fitted to its rest mesh, resized by a shape's proportions.
    pub fn capsule(&self, shape: &CharacterShape) -> Result<Capsule> {
        shape::capsule(self, shape)
    }

    /// Where every drawn vertex is, in model space, when the clock shows `time`. It needs no GPU.
    pub fn posed_vertices(&self, shape: &CharacterShape, playback: Playback, time: f32) -> Result<Vec<Vec3>> {
        playback.check(self)?;
        let shape = Resolver::new(self).resolve(shape)?;
        Ok(Pose::new(self, &shape, &playback, time).vertices(self))
    }

    /// Everything that it draws, under a shape, joined in the file's order and at rest in the model's space.
    ///
    /// Sets, joints and blend shapes of one name become one. Rigid parts are bound to the joint above them.
    /// Where only some meshes have an attribute, the others get flat normals, white colours or zero UVs.
    pub fn mesh(&self, shape: &CharacterShape) -> Result<Mesh> {
        shape::joined_mesh(self, shape)
    }

    /// Applies the options of a shape that change the model itself: `humanoid`, `animations` (whose files it
    /// reads), `in_place`, `synthesize`, `transfer`, `pair` and `bake`.
    ///
    /// It returns the model to make a crowd and a renderer from, and the shape to give its characters. After
    /// `bake`, that shape is empty.
    pub fn adapted_to(&self, shape: &CharacterShape) -> Result<(Self, CharacterShape)> {
        if !shape.bake {
            return Ok((adapted(self, &shape.adaptations())?, shape.clone()));
        }
        let CharacterShape { asset_id, target, .. } = shape.clone();
        Ok((self.bake(shape, &[])?, CharacterShape { asset_id, target, ..CharacterShape::default() }))
    }

    /// A plain skinned model that has this shape with no sliders or proportions set.
    ///
    /// The targets or sliders that match a pattern in `keep` stay live, with the shape's values as their
    /// default weights. `*` and `?` are wildcards, so `&["*"]` keeps them all.
    pub fn bake(&self, shape: &CharacterShape, keep: &[&str]) -> Result<Self> {
        edit::bake(&adapted(self, &shape.adaptations())?, shape, keep)
    }

    /// The model with `other`'s clips after its own, fitted to its skeleton. A second `walk` becomes `walk_2`.
    ///
    /// Between humanoids, limbs point as `other`'s do and planted feet hold. Other rigs match by joints' names.
    ///
    /// ```no_run
    /// # use shapewright::Model;
    /// let hero = Model::open("hero.glb")?.with_clips_from(&Model::open("stroll.bvh")?)?;
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn with_clips_from(&self, other: &Self) -> Result<Self> {
        motion::with_clips_from(self, other)
    }

    /// For each clip, how fast a character of this shape goes over the ground, in metres a second.
    ///
    /// That is the pace of its travel, or for a clip on the spot, the pace that keeps its planted feet still.
    pub fn clip_speeds(&self, shape: &CharacterShape) -> Result<Vec<f32>> {
        Ok(motion::speeds(self, &Resolver::new(self).resolve(shape)?))
    }
}
