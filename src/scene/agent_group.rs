//! A simulated group of people: each one's body, clip and speed.

use super::agent_type::AgentType;
use super::checks::at_key;
use super::description::SceneDescription;
use super::direction::CueDescription;
use super::layout::placed_instances;
use super::simulation::{Gait, Role};
use super::spawner::SpawnPoint;
use crate::animation::{GaitCycle, Legs, ResolvedShape, rest_point_in_model};
use crate::base::error::{invalid, require};
use crate::base::random::Random;
use crate::crowd::{NamedLayer, default_clip, find_clip_by_keyword, require_similar_clip};
use crate::{Crowd, Layer, Result, Variety};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// Mixed into a group's seed for the random stream that chooses clips and phases.
const CLIP_STREAM: u64 = 0x636c_6970_735f_3031;

/// A person's index in their group is their slot in its crowd.
#[derive(Clone, Copy)]
pub(super) struct Person {
    pub start: SpawnPoint,
    pub radius: f32,
    pub clip: Option<u32>,
    /// Its speed over the ground, or `None` if it stands.
    pub ground_speed: Option<f32>,
    /// Its index among the crowd simulation's wanderers or actors, if it is one.
    pub agent_index: Option<u32>,
    /// Its size and its legs make it this many times as fast in any gait as the group's unscaled character.
    pub stride: f32,
    pub phase: f32,
    pub rate: f32,
    /// The height of its origin above the floor.
    pub origin_height: f32,
}

impl Person {
    pub fn clip(&self) -> Option<usize> {
        self.clip.map(|clip| clip as usize)
    }

    /// Returns its own clip, if it walks with that.
    pub fn own_gait(&self) -> Option<Gait> {
        self.clip.filter(|_| self.ground_speed.is_some()).map(|clip| Gait {
            clip,
            time: self.phase,
            walked: 0.0,
        })
    }
}

pub(super) struct AgentGroup {
    pub agent_type: Arc<AgentType>,
    pub people: Vec<Person>,
    /// The clip that walking agents play while they pause.
    pub pause: Option<usize>,
    /// They stand in a queue with this clip, and it shortens their steps on stairs.
    pub idle: Option<usize>,
    /// Those who are sent somewhere walk with this clip, unless they have a gait of their own.
    default_gait: Option<usize>,
    /// Each clip has a cycle if it is a gait that the group uses.
    pub gaits: Vec<Option<Arc<GaitCycle>>>,
    /// These are the clips of each cue.
    pub cue_clips: Vec<Vec<u32>>,
    pub scale: f32,
    pub seed: u64,
    /// Whether the scene gives their places, so that they need no spawning.
    pub is_placed: bool,
    pub layer: Option<Layer>,
    /// A humanoid's thigh, shin and foot, and their length in the group's base shape.
    leg: Option<([usize; 3], f32)>,
}

fn leg_length(agent_type: &AgentType, joints: [usize; 3], body: &ResolvedShape) -> f32 {
    let [hip, knee, ankle] =
        joints.map(|joint| rest_point_in_model(&agent_type.model, body, joint, Vec3::ZERO));
    hip.distance(knee) + knee.distance(ankle)
}

impl AgentGroup {
    /// Makes the people of the group with this index. Each error starts with the key that is at fault.
    ///
    /// `earlier` is the group's last crowd, if it has had one.
    pub fn new(
        scene: &SceneDescription,
        index: usize,
        agent_type: Arc<AgentType>,
        earlier: Option<&Crowd>,
    ) -> Result<(Self, Crowd)> {
        let group = &scene.groups[index];
        let model = &agent_type.model;
        let find = |name: &String| require_similar_clip(model, name);
        let mut clips = at_key("clips", group.clips.iter().map(find).collect::<Result<Vec<_>>>())?;
        let is_gait = |clip: &usize| agent_type.walks_with(*clip);
        if clips.is_empty() {
            let walks =
                group.area.is_some() || group.path.is_some() || group.count.is_some_and(|count| count > 1);
            let wanders = walks && group.places.is_none() && group.face.is_none();
            let wanted = if wanders || group.to.is_some() || group.from.is_some() { "walk" } else { "idle" };
            let gait = || (0..model.clips().len()).find(is_gait).filter(|_| group.path.is_some());
            let default = || default_clip(model).filter(|clip| group.path.is_none() || is_gait(clip));
            let named = find_clip_by_keyword(model, wanted);
            clips.extend(named.or_else(default).or_else(gait).or_else(|| default_clip(model)));
        }
        let of_cue = |(index, cue): (usize, &CueDescription)| {
            at_key(
                format!("cues[{index}].clips"),
                cue.clips.iter().map(|name| Ok(find(name)? as u32)).collect::<Result<Vec<u32>>>(),
            )
        };
        let cue_clips = group.cues.iter().enumerate().map(of_cue).collect::<Result<Vec<_>>>()?;
        let walk = || {
            find_clip_by_keyword(model, "walk")
                .filter(is_gait)
                .or_else(|| (0..model.clips().len()).find(is_gait))
        };
        let default_gait = clips.iter().copied().find(is_gait).or_else(walk).filter(|_| group.has_goal());
        if let (Some((key, _)), None) = (group.goals().next(), default_gait) {
            return Err(invalid!(
                "{key}: the character has no clip to walk with; add one under \"animations\""
            ));
        }
        let is_used = |clip: usize| {
            clips.contains(&clip)
                || default_gait == Some(clip)
                || cue_clips.iter().flatten().any(|&own| own as usize == clip)
        };
        let gaits = (0..model.clips().len())
            .map(|clip| Some(clip).filter(|&clip| is_used(clip)).and_then(|clip| agent_type.cycle(clip)))
            .collect();
        let layer = group.layer.as_ref().map(|text| NamedLayer::parse(text, model).resolve(model));
        let places = at_key("places", placed_instances(scene, group))?;
        let count = group.count.map_or(places.as_ref().map_or(1, Vec::len), |count| count as usize);
        let room = places.as_ref().map_or(count, Vec::len);
        require!(count <= room, "count: it is {count}, but there are {room} places");

        let seed = group.seed_at(index);
        let variation = group.variation_for(count);
        let variety = Variety { seed, variation, clip: clips.first().copied() };
        let mut crowd = at_key(
            "count",
            earlier.unwrap_or(&agent_type.empty_crowd).unplaced(&agent_type.shape, count, &variety),
        )?;
        let joints = model.body().ok().map(|body| Legs::new(model, body).both[0].joints);
        let base = crowd.resolver.resolve(&agent_type.shape)?;
        let mut agent_group = Self {
            people: Vec::with_capacity(count),
            pause: clips.iter().copied().find(|clip| !is_gait(clip)),
            idle: find_clip_by_keyword(model, "idle").filter(|clip| !is_gait(clip)),
            default_gait,
            gaits,
            cue_clips,
            scale: group.scale.unwrap_or(1.0),
            seed,
            is_placed: places.is_some(),
            layer: at_key("layer", layer.transpose())?,
            leg: joints.map(|joints| (joints, leg_length(&agent_type, joints, &base))),
            agent_type: Arc::clone(&agent_type),
        };
        let mut random = Random::new(seed ^ CLIP_STREAM);
        let mut instances = crowd.table.instances.to_vec();
        for (index, instance) in instances.iter_mut().enumerate() {
            let clip = clips.get(random.below(clips.len().max(1))).copied();
            let mut start = SpawnPoint::default();
            if let Some(given) = places.as_ref().map(|places| places[index]) {
                *instance = instance.varying(&given);
                start.place = given.position;
                start.facing = Vec2::new(-given.tangent.z, given.tangent.x).normalize_or(Vec2::Y);
            }
            instance.scale *= agent_group.scale;
            agent_group.people.push(Person {
                start,
                radius: agent_type.radius * instance.scale,
                clip: clip.map(|clip| clip as u32),
                ground_speed: None,
                agent_index: None,
                stride: 1.0,
                phase: random.unit() * clip.map_or(0.0, |clip| model.clips()[clip].duration()),
                rate: 1.0 + 0.2 * variation * random.spread(),
                origin_height: 0.0,
            });
        }
        crowd.set_instances(&instances)?;
        let mut people = std::mem::take(&mut agent_group.people);
        people.par_iter_mut().enumerate().for_each(|(slot, person)| {
            agent_group.fit(person, slot as u32, &crowd);
            let gait = person.clip().filter(|clip| is_gait(clip) && (places.is_none() || group.to.is_some()));
            person.ground_speed =
                gait.map(|clip| agent_type.speeds[clip] * person.stride * crowd.pace(slot as u32));
        });
        agent_group.people = people;
        Ok((agent_group, crowd))
    }

    /// The radius of the group's base character.
    pub fn radius(&self) -> f32 {
        self.agent_type.radius * self.scale
    }

    /// The height of the group's base character.
    pub fn height(&self) -> f32 {
        self.agent_type.height * self.scale
    }

    pub fn has_moving_agents(&self) -> bool {
        self.people.iter().any(|person| person.ground_speed.is_some())
    }

    /// Sets a person's height above the floor and their stride, which both depend on their shape.
    fn fit(&self, person: &mut Person, slot: u32, crowd: &Crowd) {
        let scale = crowd.table.instances[slot as usize].scale;
        person.origin_height = -scale * crowd.sole_height(slot);
        let may_walk = person.clip().is_some_and(|clip| self.gaits[clip].is_some())
            || self.default_gait.is_some()
            || !self.cue_clips.is_empty();
        let legs = self
            .leg
            .filter(|_| may_walk)
            .map(|(joints, base)| leg_length(&self.agent_type, joints, &crowd.skeleton(slot)) / base);
        person.stride = scale * legs.filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
    }

    /// Follows a change of one agent's shape. It keeps its route and its speed, and takes more or fewer steps.
    pub fn refit(&mut self, slot: usize, crowd: &Crowd) {
        let mut person = self.people[slot];
        self.fit(&mut person, slot as u32, crowd);
        self.people[slot] = person;
    }

    /// Returns the role that an actor starts in.
    pub fn first_role(&self, person: &Person) -> Role {
        let default_gait =
            self.default_gait.map(|clip| Gait { clip: clip as u32, time: person.phase, walked: 0.0 });
        match person.own_gait() {
            Some(own) => Role {
                gait: Some(own),
                rest: self.pause.or(self.idle).map(|clip| clip as u32),
                rest_since: None,
            },
            None => Role { gait: default_gait, rest: person.clip, rest_since: None },
        }
    }
}
