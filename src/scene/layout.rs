//! Placing the groups that have a fixed layout: a character alone, a varied crowd, a lineup, or given instances.

use super::assets::LoadedCharacter;
use super::description::{GroupDescription, Layout, Placements, SceneDescription};
use super::ground_geometry::heading_direction;
use crate::animation::{self, Pose, ResolvedShape};
use crate::asset::mesh::BoundingBox;
use crate::asset::model::Outfit;
use crate::character::{LookResolver, ShapeResolver};
use crate::crowd::{NamedLayer, read_instances, require_similar_clip};
use crate::{Crowd, Model, ModelInstance, Playback, Result, Variety};
use glam::{Mat3, Quat, Vec2, Vec3};

/// The space between neighbours in a lineup, as a fraction of the tallest one's height.
const LINEUP_GAP: f32 = 0.06;

impl GroupDescription {
    /// The clip that everyone plays in a group with a layout.
    pub fn clip(&self, model: &Model) -> Result<Option<usize>> {
        self.clips.first().map(|name| require_similar_clip(model, name)).transpose()
    }

    pub fn playback(&self, model: &Model) -> Result<Playback> {
        Ok(self.clip(model)?.map_or(Playback::default(), Playback::clip))
    }

    pub fn apply_layer(&self, crowd: &mut Crowd) -> Result<()> {
        self.layer.as_ref().map_or(Ok(()), |text| NamedLayer::parse(text, crowd.model()).apply(crowd))
    }
}

/// For each group, its crowd if it has a layout. People's own edits are not applied yet.
pub(super) fn lay_out(
    scene: &SceneDescription,
    characters: &[LoadedCharacter],
) -> Result<Vec<Option<Crowd>>> {
    let members = || scene.groups.iter().zip(characters);
    let lineup: Vec<_> = members().filter(|(group, _)| group.layout == Some(Layout::Lineup)).collect();
    let mut row = scene.at_key("groups", lineup_instances(&lineup))?.into_iter();
    let mut crowd_of = |index: usize, group: &GroupDescription, character: &LoadedCharacter| {
        let LoadedCharacter { model, shape, .. } = character;
        let place = |instances: Vec<ModelInstance>| -> Result<Crowd> {
            let (mut crowd, playback) = (Crowd::new(model), group.playback(model)?);
            let resolved = crowd.resolve(shape)?;
            for instance in instances {
                crowd.add_source(instance, resolved.clone(), playback)?;
            }
            Ok(crowd)
        };
        let mut crowd = match group.layout {
            None => return Ok(None),
            Some(Layout::Single) => place(vec![ModelInstance::default()])?,
            Some(Layout::Lineup) => place(row.next().into_iter().collect())?,
            Some(Layout::Instances) => place(placed_instances(scene, group)?.unwrap_or_default())?,
            Some(Layout::Crowd) => {
                let count = group.count.unwrap_or(1) as usize;
                let variation = group.variation_for(count);
                let variety = Variety { seed: group.seed_at(index), variation, clip: group.clip(model)? };
                Crowd::varied(model, shape, count, &variety)?
            }
        };
        group.apply_layer(&mut crowd)?;
        Ok(Some(crowd))
    };
    let keyed = |(index, (group, one))| scene.at_key(format!("groups[{index}]"), crowd_of(index, group, one));
    members().enumerate().map(keyed).collect()
}

/// Returns a group's `places` as instances, and reads their file if they are in one.
pub(super) fn placed_instances(
    scene: &SceneDescription,
    group: &GroupDescription,
) -> Result<Option<Vec<ModelInstance>>> {
    let instance = |&[x, y, z, heading]: &[f32; 4]| ModelInstance {
        tangent: tangent_for(heading_direction(heading)),
        ..ModelInstance::at(Vec3::new(x, y, z))
    };
    Ok(match &group.places {
        None => None,
        Some(Placements::File(file)) => Some(read_instances(&scene.path_of(file))?),
        Some(Placements::Listed(places)) => Some(places.iter().map(instance).collect()),
    })
}

/// The instance tangent (its X axis) that turns a model from facing +Z to facing this way.
pub(super) fn tangent_for(facing: Vec2) -> Vec3 {
    Vec3::new(facing.y, 0.0, -facing.x)
}

/// The heading that all these models face, or 0 if they differ.
pub(super) fn shared_facing<'a>(models: impl IntoIterator<Item = &'a Model>) -> f32 {
    models.into_iter().map(animation::facing).reduce(|a, b| if a == b { a } else { 0.0 }).unwrap_or(0.0)
}

/// The heading of a lineup of models that share this one. A row runs along X, so it faces along Z.
pub(super) fn row_facing(shared: f32) -> f32 {
    if shared == 180.0 { shared } else { 0.0 }
}

/// Places characters side by side along X, with their soles level and all facing one way.
fn lineup_instances(lineup: &[(&GroupDescription, &LoadedCharacter)]) -> Result<Vec<ModelInstance>> {
    let front = row_facing(shared_facing(lineup.iter().map(|(_, character)| &character.model)));
    let mut boxes = Vec::new();
    for (group, LoadedCharacter { model, shape, .. }) in lineup {
        let side = (Quat::from_rotation_y((front - animation::facing(model)).to_radians()) * Vec3::X).round();
        let (body, outfit) =
            (ShapeResolver::new(model).resolve(shape)?, LookResolver::new(model).outfit(shape));
        let points = vertices_over_clip(model, &body, &outfit, &group.playback(model)?);
        let turn = Mat3::from_cols(side, Vec3::Y, side.cross(Vec3::Y));
        boxes.push((side, BoundingBox::of(points.into_iter().map(|point| turn * point))));
    }
    let gap = LINEUP_GAP * boxes.iter().map(|(_, bounds)| bounds.size().y).fold(0.0, f32::max);
    let mut left = -(boxes.iter().map(|(_, bounds)| bounds.size().x + gap).sum::<f32>() - gap) / 2.0;
    let place = |(side, bounds): &(Vec3, BoundingBox)| {
        let position = Vec3::new(left - bounds.min.x, boxes[0].1.min.y - bounds.min.y, 0.0);
        left += bounds.size().x + gap;
        ModelInstance { tangent: *side, ..ModelInstance::at(position) }
    };
    Ok(boxes.iter().map(place).collect())
}

/// The height to put the ground at: the lowest point that the lowest character reaches in its clip.
pub(super) fn ground_height(crowds: &[Crowd]) -> Option<f32> {
    let of_crowd = |crowd: &Crowd| {
        let placed = crowd.slots().map(|slot| (slot, crowd.placement(slot)));
        let (slot, placement) = placed.min_by(|a, b| a.1.translation.y.total_cmp(&b.1.translation.y))?;
        let character = crowd.character(slot);
        // A sword that hangs low is no reason to lower the floor.
        let mut outfit = Outfit::clone(&character.look.outfit);
        for (_, nodes) in crowd.model().file().worn.iter().filter(|(wear, _)| wear.joint.is_some()) {
            outfit.shows[nodes.clone()].fill(false);
        }
        let points =
            vertices_over_clip(crowd.model(), &character.body.shape, &outfit, &crowd.playback_at(slot));
        Some(BoundingBox::of(points.into_iter().map(|point| placement.transform_point3(point))).min.y)
    };
    crowds.iter().filter_map(of_crowd).reduce(f32::min)
}

/// Returns the skinned vertices at a few times through the playback's clip, or at rest if it has none.
fn vertices_over_clip(
    model: &Model,
    shape: &ResolvedShape,
    outfit: &Outfit,
    playback: &Playback,
) -> Vec<Vec3> {
    const SAMPLES: usize = 5;
    let Some(clip) = playback.current.clip() else {
        return Pose::at_rest(model, shape).vertices(model, outfit);
    };
    let times = (0..SAMPLES).map(|sample| model.clips()[clip].duration * sample as f32 / SAMPLES as f32);
    times
        .flat_map(|time| Pose::new(model, shape, &Playback::clip(clip), time).vertices(model, outfit))
        .collect()
}
