//! The flags for the model, its shape and the device, which mean the same in every command.

use super::output::{warn, warn_unused, while_busy};
use super::values;
use crate::animation::lockable_legs;
use crate::app::documents::{ForcedOptions, OpenRequest, OpenedCharacters, SceneSource};
use crate::scene::is_scene_file;
use crate::{
    Animation, Build, CharacterShape, Gpu, JointProportion, Measure, Model, ShapeColor, ShapeSlider,
    Skinning, VarietyRules, Wear,
};
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;

#[derive(Args, Default, PartialEq)]
pub(super) struct ModelFlags {
    /// A .glb, .gltf, .vrm, .fbx, .obj, .bvh or .vrma file, a shape file that names its target, or a scene such as builtin:square [default: the built-in figure]
    pub model: Option<PathBuf>,
    /// A shape file to start from
    #[arg(long, value_name = "FILE", help_heading = "Shape")]
    shape: Option<PathBuf>,
    /// Set a slider, from -1 to 1 (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = values::slider, help_heading = "Shape")]
    slider: Vec<ShapeSlider>,
    /// Scale a joint, and push its children away by LENGTH, in metres or as 5cm (repeatable)
    #[arg(long, value_name = "NAME=SCALE[,LENGTH]", value_parser = values::joint, help_heading = "Shape")]
    joint: Vec<JointProportion>,
    /// Set a humanoid's height, legs, arms, torso, neck, head or shoulders to a factor of its own (repeatable)
    #[arg(long, value_name = "PART=FACTOR", value_parser = values::build, help_heading = "Shape")]
    build: Vec<(Build, f32)>,
    /// Find the shape with this height, chest, waist, hips, shoulders, arm or inseam, in metres or as 180cm (repeatable)
    #[arg(long, value_name = "NAME=LENGTH", value_parser = values::measure, help_heading = "Shape")]
    measure: Vec<(Measure, f32)>,
    /// Do not stretch the mesh along a bone whose length changes
    #[arg(long, overrides_with = "stretch", help_heading = "Shape options")]
    no_stretch: bool,
    /// Stretch the mesh evenly along a bone whose length changes, whatever the shape file says
    #[arg(long, overrides_with = "no_stretch", help_heading = "Shape options")]
    stretch: bool,
    /// With dual quaternions, twisted limbs keep their girth [default: what the file asks for]
    #[arg(long, value_name = "linear|dual-quaternion", value_parser = values::skinning, help_heading = "Shape options")]
    skinning: Option<Skinning>,
    /// Let the soles leave the floor when the legs change; this turns foot locking off too
    #[arg(long, overrides_with = "ground", help_heading = "Shape options")]
    no_ground: bool,
    /// Keep the soles on the floor, whatever the shape file says
    #[arg(long, overrides_with = "no_ground", help_heading = "Shape options")]
    ground: bool,
    /// Turn off foot locking and the other IK on the limbs
    #[arg(long, overrides_with = "plant", help_heading = "Shape options")]
    no_plant: bool,
    /// Lock planted feet and keep the arms out of the trunk, whatever the shape file says
    #[arg(long, overrides_with = "no_plant", help_heading = "Shape options")]
    plant: bool,
    /// Leave the joints where they are when sliders move the body
    #[arg(long, overrides_with = "refit", help_heading = "Shape options")]
    no_refit: bool,
    /// Have joints follow the sliders, whatever the shape file says
    #[arg(long, overrides_with = "no_refit", help_heading = "Shape options")]
    refit: bool,
    /// Make one slider of each two morph targets with opposite names, such as x-incr and x-decr
    #[arg(long, help_heading = "Shape options")]
    pair: bool,
    /// Make sliders from the skeleton: weight, and girth, taper and bulge for each limb
    #[arg(long, help_heading = "Shape options")]
    synthesize: bool,
    /// Leave garments as they are when sliders move the body
    #[arg(long, overrides_with = "transfer", help_heading = "Shape options")]
    no_transfer: bool,
    /// Give every part all the body's morph targets, expressions too
    #[arg(long, overrides_with = "no_transfer", help_heading = "Shape options")]
    transfer: bool,
    /// Colour the materials or parts whose names match, as #2a6f97, red or rgb(42,111,151); * and ? are wildcards (repeatable)
    #[arg(long, value_name = "GLOB=COLOUR", value_parser = values::color, help_heading = "Look")]
    color: Vec<ShapeColor>,
    /// Leave out the parts whose names match (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Look")]
    hide: Vec<String>,
    /// Show the parts whose names match, in place of others of their kind (repeatable)
    #[arg(long, value_name = "GLOB", help_heading = "Look")]
    show: Vec<String>,
    /// Wear a garment that was made for this body, or carry a prop on a joint (repeatable)
    #[arg(long, value_name = "FILE[@JOINT]", value_parser = values::wear, help_heading = "Look")]
    wear: Vec<Wear>,
    /// Add the clips of a glTF, FBX, BVH or VRMA file, retargeted to this skeleton (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Motion")]
    animation: Vec<PathBuf>,
    /// Remove the root motion from every clip
    #[arg(long, help_heading = "Motion")]
    in_place: bool,
    /// Correct the humanoid map: a JSON object such as {"leftHand": "wrist.L"}
    #[arg(long, value_name = "FILE", help_heading = "Motion")]
    bone_map: Option<PathBuf>,
    /// The range of a crowd's heights, in metres or as 155cm,195cm
    #[arg(long, value_name = "LEAST,MOST", value_parser = values::heights, help_heading = "Crowd")]
    pub heights: Option<[f32; 2]>,
    /// Who a crowd's people are; builtin:human has commuters, families, workers and runners
    #[arg(long, value_name = "NAME", help_heading = "Crowd")]
    pub population: Option<String>,
    /// The range of a crowd's ages in years, for builtin:human
    #[arg(long, value_name = "LEAST,MOST", value_parser = values::ages, help_heading = "Crowd")]
    pub ages: Option<[f32; 2]>,
    /// Whether a file with only animation plays on the built-in figure. `view` and `render` set this.
    #[arg(skip)]
    pub previews_on_figure: bool,
    /// Whether no slider will move after opening, so that import can skip the work for sliders.
    #[arg(skip)]
    pub has_fixed_sliders: bool,
    /// Whether some sliders are written as morph targets, and so are not fixed even for one character.
    #[arg(skip)]
    pub keeps_sliders: bool,
}

#[derive(Args)]
pub(super) struct DeviceFlags {
    /// The graphics adapter, by a part of its name or by its number [default: the fastest]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

impl ModelFlags {
    fn request(&self, lineup: &[PathBuf]) -> OpenRequest {
        let Self { ground, plant, stretch, skinning, in_place, refit, pair, synthesize, transfer, .. } =
            *self;
        let sliders = self.slider.clone();
        let proportions = self.joint.clone();
        let overrides = CharacterShape {
            sliders,
            proportions,
            colors: self.color.clone(),
            hide: self.hide.clone(),
            show: self.show.clone(),
            wear: self.wear.clone(),
            ground: !self.no_ground,
            plant: !self.no_plant,
            stretch: !self.no_stretch,
            skinning,
            variety: VarietyRules {
                heights: self.heights,
                population: self.population.clone(),
                ages: self.ages,
                ..VarietyRules::default()
            },
            in_place,
            animations: self.animation.iter().map(Animation::new).collect(),
            refit: !self.no_refit,
            pair,
            synthesize,
            transfer: !self.no_transfer,
            transfer_all: transfer,
            ..CharacterShape::default()
        };
        OpenRequest {
            model: self.model.clone(),
            shape: self.shape.clone(),
            lineup: lineup.to_vec(),
            bone_map: self.bone_map.clone(),
            previews_on_figure: self.previews_on_figure,
            overrides,
            forced_options: ForcedOptions { ground, plant, stretch, refit, transfer },
            has_fixed_sliders: self.has_fixed_sliders,
            build: self.build.clone(),
            measures: self.measure.clone(),
        }
    }

    /// The paths of the model, the shape file and the bone map, where they are given.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        [&self.model, &self.shape, &self.bone_map].into_iter().flatten().cloned()
    }

    /// Opens MODEL if it is a scene file, which takes none of the other flags.
    pub fn scene(&self) -> Result<Option<SceneSource>> {
        let Some(path) = self.model.as_ref().filter(|path| is_scene_file(path)) else { return Ok(None) };
        let bare = Self {
            model: self.model.clone(),
            previews_on_figure: self.previews_on_figure,
            has_fixed_sliders: self.has_fixed_sliders,
            keeps_sliders: self.keeps_sliders,
            ..Self::default()
        };
        ensure!(
            *self == bare,
            "{} is a scene, which takes no flags for a shape; give its groups shape files",
            path.display()
        );
        Ok(Some(SceneSource::open(path)?))
    }

    pub fn open(&self) -> Result<OpenedCharacters> {
        baked_if_asked(self.open_unbaked()?)
    }

    /// Opens the model but ignores the shape's `bake` option, for commands that bake by themselves.
    pub fn open_unbaked(&self) -> Result<OpenedCharacters> {
        self.open_lineup(&[])
    }

    pub fn open_lineup(&self, lineup: &[PathBuf]) -> Result<OpenedCharacters> {
        let opened = while_busy("Reading the model", || self.request(lineup).open())?;
        warn(&opened.warnings);
        self.warn_of_unused_options(&opened);
        Ok(opened)
    }

    fn warn_of_unused_options(&self, opened: &OpenedCharacters) {
        let is_unchanged =
            |count: fn(&Model) -> usize| opened.models().all(|one| count(&one.model) == count(&one.original));
        if self.pair && is_unchanged(|model| model.groups().iter().map(|group| group.drivers.len()).sum()) {
            warn_unused("--pair", "here, since no two targets have opposite names");
        }
        if self.transfer && is_unchanged(|model| model.default_weights().len()) {
            warn_unused("--transfer", "here, since no part gains a target");
        }
        if self.in_place && opened.models().all(|one| one.model.clips().is_empty()) {
            warn_unused("--in-place", "on a model with no clips");
        }
        if self.plant && opened.models().all(|one| lockable_legs(&one.model).is_none()) {
            warn_unused("--plant", "without an upright humanoid whose feet hang from its legs");
        }
        if self.refit && opened.models().all(|one| one.model.sliders().is_empty()) {
            warn_unused("--refit", "on a model with no sliders");
        }
    }
}

/// Bakes the shape into the model, if the shape's `bake` option asks for that.
pub(super) fn baked_if_asked(mut opened: OpenedCharacters) -> Result<OpenedCharacters> {
    if opened.shape.bake {
        (opened.primary.model, opened.shape) = opened.primary.model.adapted_to(&opened.shape)?;
    }
    Ok(opened)
}

impl DeviceFlags {
    pub fn gpu(&self) -> Result<Gpu> {
        Ok(Gpu::named(self.adapter.as_deref())?)
    }
}
