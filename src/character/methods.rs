//! The public methods of [`Model`] that need modules above `asset`: opening, measuring, posing and baking.

use super::appearance::{LookResolver, bake_recolors};
use super::import::{FILES, Loader, adapted};
use super::measure::{Build, Measure, MeasureFitter, build_control, missing_build};
use super::shape::ShapeResolver;
use crate::animation::Pose;
use crate::base::error::{invalid, require};
use crate::{
    Capsule, CharacterShape, Mesh, Model, Playback, Result, VrmOptions, Warning, animation, formats,
};
use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What [`Model::bake_with`] keeps and adds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeOptions {
    /// Patterns for the targets or sliders that stay live, or names of groups of sliders. `*` and `?` are wildcards.
    pub keep: Vec<String>,
    /// How many levels of detail there are, the full one included. [`Model::lods`] has the others, each with about half
    /// the triangles of the one before.
    pub levels: usize,
    /// With a side in pixels, such as [`ATLAS_SIDE`](Self::ATLAS_SIDE), the result is one mesh with one material, and a
    /// second for what is blended. Its textures are atlases of at most that side, which is a power of two.
    pub atlas: Option<u32>,
}

impl BakeOptions {
    /// A side that suits most characters.
    pub const ATLAS_SIDE: u32 = 2048;
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { keep: Vec::new(), levels: 1, atlas: None }
    }
}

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
        formats::BuiltIn::Figure.model()
    }

    /// The model as a self-contained `.glb` file, with a warning for each thing that it cannot carry.
    ///
    /// It refuses an image from outside the model's folders; see [`include_from`](Self::include_from).
    pub fn to_glb(&self) -> Result<(Vec<u8>, Vec<Warning>)> {
        formats::to_glb(self).map(|glb| (glb.bytes, glb.warnings))
    }

    /// The model as a VRM 1.0 avatar, in a T pose and without its clips. It must be a humanoid.
    ///
    /// Its sliders become expressions, so bake it first, and keep `Expression`. A model that was a VRM keeps its spring
    /// bones, constraints and licence; ask [`License::forbids_changes`](crate::License::forbids_changes) before you share it.
    ///
    /// ```
    /// # use shapewright::{CharacterShape, Model, VrmOptions};
    /// let baked = Model::figure()?.bake(&CharacterShape::default(), &["Expression"])?;
    /// let (vrm, _warnings) = baked.to_vrm(&VrmOptions::default())?;
    /// assert!(Model::from_gltf(&vrm)?.sliders().iter().any(|slider| slider.name == "aa"));
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn to_vrm(&self, options: &VrmOptions) -> Result<(Vec<u8>, Vec<Warning>)> {
        self.vrm_file(options).map(|glb| (glb.bytes, glb.warnings))
    }

    pub(crate) fn vrm_file(&self, options: &VrmOptions) -> Result<formats::Glb> {
        formats::to_vrm(&super::t_pose::in_t_pose(self)?, options)
    }

    /// The names in a shape that this model lacks, or has more than once.
    pub fn shape_warnings(&self, shape: &CharacterShape) -> Vec<Warning> {
        [ShapeResolver::new(self).warnings(shape), LookResolver::new(self).warnings(shape)].concat()
    }

    /// The file's capsule, or one fitted to its rest mesh, resized by a shape's proportions.
    pub fn capsule(&self, shape: &CharacterShape) -> Result<Capsule> {
        super::shape::capsule(self, shape)
    }

    /// The measures that it has under a shape, in metres. They are taken at rest, in the model's default clothes.
    pub fn measures(&self, shape: &CharacterShape) -> Result<BTreeMap<Measure, f32>> {
        MeasureFitter::new(&self.body_for(shape)?, shape).measures(shape)
    }

    /// The shape nearest to `shape` that has these measures, with a warning for each that is out of reach.
    ///
    /// Where the model's own sliders fall short, the result has `synthesize`; see [`adapted_to`](Self::adapted_to).
    ///
    /// ```
    /// # use shapewright::{Measure, Model};
    /// let figure = Model::figure()?;
    /// let (shape, _) = figure.with_measures(&Default::default(), &[(Measure::Height, 1.8), (Measure::Waist, 0.95)])?;
    /// assert!((figure.measures(&shape)?[&Measure::Waist] - 0.95).abs() < 0.005);
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn with_measures(
        &self,
        shape: &CharacterShape,
        measures: &[(Measure, f32)],
    ) -> Result<(CharacterShape, Vec<Warning>)> {
        MeasureFitter::new(&self.body_for(shape)?, shape).fit(shape, measures)
    }

    /// The shape with one part of its build at this factor of the model's own.
    pub fn with_build(&self, shape: &CharacterShape, build: Build, factor: f32) -> Result<CharacterShape> {
        require!(
            (0.001..=1000.0).contains(&factor),
            "the factor for the {build} must be positive, from 0.001 to 1000, not {factor:?}"
        );
        shape.check()?;
        let model = self.body_for(shape)?;
        let control = build_control(&model, build).ok_or_else(|| missing_build(&model, build))?;
        let mut shape = ShapeResolver::new(&model).with_model_spelling(shape.clone());
        control.parameter.set(&mut shape, factor);
        Ok(shape)
    }

    /// The model with the import options that change its body. Clips and worn files do not, so no file is read.
    fn body_for(&self, shape: &CharacterShape) -> Result<Self> {
        let mut options = shape.import_options();
        (options.animations, options.wear, options.in_place) = (Vec::new(), Vec::new(), false);
        adapted(self, &options, &|path: &Path| Err(invalid!("{} is not needed", path.display())))
    }

    /// Where every drawn vertex is, in model space, when the clock shows `time`. It needs no GPU.
    pub fn posed_vertices(&self, shape: &CharacterShape, playback: Playback, time: f32) -> Result<Vec<Vec3>> {
        playback.check(self)?;
        let pose = Pose::new(self, &ShapeResolver::new(self).resolve(shape)?, &playback, time);
        Ok(pose.vertices(self, &LookResolver::new(self).outfit(shape)))
    }

    /// Everything that it draws, under a shape, joined in the file's order and at rest in the model's space.
    ///
    /// Sets, joints and blend shapes of one name become one. Rigid parts are bound to the joint above them.
    /// Where only some meshes have an attribute, the others get flat normals, white colours or zero UVs.
    pub fn mesh(&self, shape: &CharacterShape) -> Result<Mesh> {
        let pose = Pose::at_rest(self, &ShapeResolver::new(self).resolve(shape)?);
        let dressed = self.wearing(&LookResolver::new(self).outfit(shape))?;
        super::shape::merge_parts(&dressed, &pose, dressed.parts().collect())
    }

    /// Applies the options of a shape that change the model itself: `humanoid`, `animations`, `in_place`,
    /// `synthesize`, `transfer`, `wear`, `pair` and `bake`. It reads the files that they name.
    ///
    /// It returns the model to make a crowd and a renderer from, and the shape to give its characters. After
    /// `bake`, that shape is empty.
    pub fn adapted_to(&self, shape: &CharacterShape) -> Result<(Self, CharacterShape)> {
        self.adapted_with(shape, FILES)
    }

    /// As [`adapted_to`](Self::adapted_to), but the caller's loader supplies the files that the shape names.
    ///
    /// The result holds all that it needs, so baking it with that shape opens no file.
    ///
    /// ```
    /// # use shapewright::{Animation, CharacterShape, Model};
    /// let mut shape = CharacterShape::default();
    /// shape.animations.push(Animation::new("in-our-archive/talk.glb"));
    /// let archive = |_path: &std::path::Path| Model::open("builtin:gestures");
    /// let (model, shape) = Model::figure()?.adapted_with(&shape, &archive)?;
    /// assert!(model.bake(&shape, &[])?.find_clip("talk").is_ok());
    /// # Ok::<(), shapewright::Error>(())
    /// ```
    pub fn adapted_with(
        &self,
        shape: &CharacterShape,
        loader: &dyn Loader,
    ) -> Result<(Self, CharacterShape)> {
        if !shape.bake {
            return Ok((adapted(self, &shape.import_options(), loader)?, shape.clone()));
        }
        let CharacterShape { asset_id, target, .. } = shape.clone();
        Ok((
            self.baked(shape, &[], loader)?,
            CharacterShape { asset_id, target, ..CharacterShape::default() },
        ))
    }

    /// [`bake_with`](Self::bake_with), with these patterns as [`BakeOptions::keep`] and the other options at their defaults.
    pub fn bake(&self, shape: &CharacterShape, keep: &[&str]) -> Result<Self> {
        self.baked(shape, keep, FILES)
    }

    /// A plain skinned model that has this shape, parts and colours with no slider set.
    ///
    /// The targets or sliders that match a pattern in `keep` stay live, with the shape's values as their default
    /// weights. Geometry that sliders have collapsed, such as the figure's beard, is left out unless those sliders
    /// are kept. The result's [`warnings`](Self::warnings) name the sliders that were flattened.
    ///
    /// If the model has not been adapted to the shape, [`adapted_to`](Self::adapted_to) is applied first.
    pub fn bake_with(&self, shape: &CharacterShape, options: &BakeOptions) -> Result<Self> {
        let baked = self.bake(shape, &options.keep.iter().map(String::as_str).collect::<Vec<_>>())?;
        let baked = options
            .atlas
            .map_or(Ok(baked.clone()), |side| super::single_mesh::with_single_mesh(&baked, side))?;
        if options.levels > 1 { crate::lod::with_lods(&baked, options.levels) } else { Ok(baked) }
    }

    fn baked(&self, shape: &CharacterShape, keep: &[&str], loader: &dyn Loader) -> Result<Self> {
        let has_sliders = !shape.sliders.is_empty() || !keep.is_empty();
        let options = shape.import_options();
        let model = adapted(self, &if has_sliders { options } else { options.without_sliders() }, loader)?;
        let appearance = LookResolver::new(&model).resolve(shape);
        let baked = super::bake::bake(&model, shape, &appearance.outfit, keep)?;
        let mut contents = bake_recolors(&baked, &model, &appearance.recolors)?.to_contents();
        let remaining = LookResolver::new(&Self::rebuilt(contents.clone())?);
        let live: BTreeSet<String> =
            remaining.model().sliders().into_iter().map(|slider| slider.name).collect();
        let all =
            model.wearing(&appearance.outfit)?.sliders().into_iter().filter(|slider| !slider.is_covered);
        let sliders: Vec<String> =
            all.map(|slider| slider.name).filter(|name| !live.contains(name)).collect();
        contents.warnings.extend((!sliders.is_empty()).then_some(Warning::Flattened { sliders }));
        // The variety rules may name parts and sliders that are now gone.
        contents.variety.retain(|kind, name| remaining.unknown_name_warning(kind, name).is_none());
        Self::rebuilt(contents)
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
        animation::with_clips_from(self, other)
    }

    /// For each clip, how fast a character of this shape goes over the ground, in metres a second.
    ///
    /// That is the speed of its root motion or, for a clip that plays in place, the speed that keeps its planted feet still.
    pub fn clip_speeds(&self, shape: &CharacterShape) -> Result<Vec<f32>> {
        Ok(animation::speeds(self, &ShapeResolver::new(self).resolve(shape)?))
    }
}
