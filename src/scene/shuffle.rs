//! `Shuffle`, which stages one scene again and again with other people, times, cameras and light.

use super::ambient_source::AmbientSource;
use super::checks::at_key;
use super::description::{Layout, SceneDescription};
use super::ground_geometry::Rect;
use super::navigation::CollisionMesh;
use super::set_geometry::collision_mesh;
use super::shot::Shot;
use super::shuffle_camera::{CameraSampler, uniform};
use super::shuffle_ranges::Kept;
use crate::base::error::require;
use crate::base::random::Random;
use crate::crowd::standing_clips;
use crate::formats::size_of_file;
use crate::{Crowd, ModelInstance, Result, Variety};
use glam::{EulerRot, Quat, Vec3, Vec3Swizzles};

/// People may find no room in a tight area, and then others are tried. So are other times, if nobody is there.
const MAX_ATTEMPTS: usize = 8;
/// In body heights: the set hides people from cameras that are up to this far from where they may go.
const CAMERA_REACH: f32 = 40.0;

/// Makes unrelated shots of one scene, within the ranges of its `shuffle`. Its set and its models are prepared once.
///
/// ```
/// use shapewright::{Gpu, Shot, ShotRenderer, Shuffle};
///
/// let mut shuffle = Shuffle::new(Shot::from_json(r#"{"groups": [{"count": 5}]}"#, ".")?)?;
/// let mut renderer = ShotRenderer::new(&Gpu::new()?, shuffle.shot())?;
/// for index in 0..2 {
///     let shot = shuffle.stage(index, 1.0)?;
///     let (now, next) = (shot.scene(), shot.scene_at(shot.scene().time + 1.0 / 30.0));
///     let (_picture, labels) = renderer.labeled_picture(shot, &now, &next, [96, 96])?;
///     assert!(!labels.ids.is_empty());
/// }
/// # Ok::<(), shapewright::Error>(())
/// ```
pub struct Shuffle {
    /// Each shot depends on this and on its index alone. It starts as the scene's own, or 1.
    pub seed: u64,
    shot: Shot,
    pub(crate) original: SceneDescription,
    /// These are the files that the scene names.
    #[cfg(feature = "cli")]
    pub(crate) files: Vec<std::path::PathBuf>,
    /// A lineup and a group of instances have the places that they keep.
    places: Vec<Option<Vec<ModelInstance>>>,
    set: CollisionMesh,
    /// The shot's environment was made from this.
    lit_by: AmbientSource,
}

impl Shuffle {
    /// Takes over a shot.
    pub fn new(mut shot: Shot) -> Result<Self> {
        let (original, groups) = (shot.description.clone(), shot.characters.len());
        for name in &original.shuffle.environments {
            if let AmbientSource::File(file) = original.ambient_source_named(name) {
                at_key("shuffle.environments", size_of_file(&file).map_err(|error| error.in_file(&file)))?;
            }
        }
        shot.seek(0.0)?;
        let height = shot.body_height();
        let region =
            Rect::around(shot.framing_points().into_iter().map(Vec3::xz)).grown(CAMERA_REACH * height);
        let set = at_key("set", collision_mesh(&shot.crowds[groups..], Some(&[region]), &[], height))?;
        let mut places = vec![None; groups];
        if !original.shuffle.keep.contains(&Kept::People) {
            for (index, group) in original.groups.iter().enumerate() {
                let crowd = &mut shot.crowds[index];
                if matches!(group.layout, Some(Layout::Lineup | Layout::Instances)) {
                    places[index] = Some(crowd.table.instances.to_vec());
                }
                if group.layout.is_some_and(|layout| layout != Layout::Crowd) {
                    *crowd = Crowd::for_variety(crowd.model()).unplaced(
                        &shot.characters[index].shape,
                        crowd.len(),
                        &Variety::default(),
                    )?;
                }
            }
            shot.is_shuffled = true;
        }
        if !original.is_character_preview() {
            // Without its camera's keys, it must still be lit as a place.
            shot.description.duration = Some(original.seconds());
        }
        let (seed, lit_by) = (original.shuffle.seed(), original.ambient_source());
        Ok(Self {
            #[cfg(feature = "cli")]
            files: shot.files(),
            seed,
            shot,
            original,
            places,
            set,
            lit_by,
        })
    }

    /// The shot that was staged last. A [`ShotRenderer`](crate::ShotRenderer) that is made for it can draw them all.
    pub fn shot(&self) -> &Shot {
        &self.shot
    }

    /// Stages the shot with this index, for a picture whose width over its height is `aspect`. [`Shot::scene`] has its time,
    /// its camera and its light.
    pub fn stage(&mut self, index: u64, aspect: f32) -> Result<&mut Shot> {
        require!(aspect > 0.0 && aspect.is_finite(), "the aspect must be positive");
        // Each has a stream of its own, so that a change to one range leaves the rest of a picture alone.
        let mut streams = Random::new(Random::new(Random::new(self.seed).bits() ^ index).bits());
        let [mut people, mut time, mut camera, mut light] = [(); 4].map(|()| Random::new(streams.bits()));
        let ranges = self.original.shuffle.clone();
        if !ranges.keep.contains(&Kept::People) {
            (1..MAX_ATTEMPTS)
                .fold(self.restage(&mut people), |staged, _| staged.or_else(|_| self.restage(&mut people)))?;
        }
        for _ in 0..MAX_ATTEMPTS {
            self.shot.seek(uniform(&mut time, ranges.time.unwrap_or([0.0, self.original.seconds()])))?;
            if self.shot.crowds[..self.places.len()]
                .iter()
                .any(|crowd| crowd.slots().any(|slot| crowd.is_present(slot)))
            {
                break;
            }
        }
        if !ranges.keep.contains(&Kept::Light) {
            self.relight(&mut light)?;
        }
        if !ranges.keep.contains(&Kept::Camera) {
            let chosen = CameraSampler { shot: &self.shot, set: &self.set, ranges: &ranges, aspect }
                .sample(&mut camera);
            self.shot.description.camera =
                chosen.map_or_else(|| self.original.camera.clone(), |key| vec![key]);
        }
        Ok(&mut self.shot)
    }

    fn restage(&mut self, random: &mut Random) -> Result<()> {
        let shot = &mut self.shot;
        let mut laid_out = Vec::new();
        for (index, group) in shot.description.groups.iter_mut().enumerate() {
            let variation = self.original.shuffle.variation.or(self.original.groups[index].variation);
            let (seed, variation) = (random.bits(), variation.unwrap_or(Variety::default().variation));
            (group.seed, group.variation) = (Some(seed), Some(variation));
            if group.layout.is_none() {
                laid_out.push(None);
                continue;
            }
            let earlier = &shot.crowds[index];
            // Most of a crowd play its default clip, which would give a person alone few poses.
            let any_clip = || {
                let clips = standing_clips(earlier.model());
                clips.get(random.below(clips.len().max(1))).copied().filter(|_| earlier.len() == 1)
            };
            let variety = Variety { seed, variation, clip: group.clip(earlier.model())?.or_else(any_clip) };
            let mut crowd = earlier.scattered(&shot.characters[index].shape, earlier.len(), &variety)?;
            if let Some(places) = &self.places[index] {
                let placed = |(own, place): (&ModelInstance, &ModelInstance)| ModelInstance {
                    position: place.position + place.scale * own.position.y * place.normal,
                    ..own.varying(place)
                };
                crowd.set_instances(&Vec::from_iter(crowd.table.instances.iter().zip(places).map(placed)))?;
            }
            group.apply_layer(&mut crowd)?;
            laid_out.push(Some(crowd));
        }
        shot.restage(laid_out)
    }

    fn relight(&mut self, random: &mut Random) -> Result<()> {
        let (ranges, own) = (&self.original.shuffle, &self.original.light);
        let [azimuth, elevation, exposure] =
            [[0.0, 360.0], ranges.sun, ranges.exposure].map(|range| uniform(random, range));
        let description = &mut self.shot.description;
        let chosen = ranges.environments.get(random.below(ranges.environments.len().max(1)));
        description.light.environment = chosen.or(own.environment.as_ref()).cloned();
        description.light.exposure = own.exposure + exposure;
        let to_sun =
            Quat::from_euler(EulerRot::YXZ, azimuth.to_radians(), -elevation.to_radians(), 0.0) * Vec3::Z;
        // A photograph has its own sun.
        let source = description.ambient_source();
        description.light.direction = match source {
            AmbientSource::File(_) => own.direction.filter(|_| chosen.is_none()),
            _ => Some(to_sun.into()),
        };
        // The last camera's key would make a product shot count as a place.
        description.camera.clone_from(&self.original.camera);
        self.shot.apply_light(source == AmbientSource::Sky || source != self.lit_by)?;
        self.lit_by = source;
        Ok(())
    }
}
