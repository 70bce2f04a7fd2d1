//! A simulated group of people: each one's body, clip and speed, and the instance and playback that follow from them.

use super::agent_type::AgentType;
use super::description::{SceneDescription, at_key};
use super::layout::{placed_instances, tangent_for};
use super::simulation::Agent;
use super::spawner::SpawnPoint;
use crate::animation::{Legs, ResolvedShape, rest_point_in_model};
use crate::base::error::require;
use crate::base::random::Random;
use crate::crowd::{NamedLayer, WalkKey, default_clip, find_clip_by_keyword, require_similar_clip};
use crate::{Crowd, Layer, ModelInstance, Playback, Result, Variety};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use std::sync::Arc;

/// Mixed into a group's seed for the random stream that chooses clips and phases.
const CLIP_STREAM: u64 = 0x636c_6970_735f_3031;

/// A person's index in their group is their slot in its crowd.
#[derive(Clone, Copy)]
pub(super) struct Person {
    pub start: SpawnPoint,
    pub radius: f32,
    clip: Option<u32>,
    /// Its speed over the ground, or `None` if it stands.
    pub ground_speed: Option<f32>,
    /// Its index among the crowd simulation's agents, if it walks.
    pub agent_index: Option<u32>,
    /// The distance that its clip's root motion covers in one second of the clip.
    clip_speed: f32,
    phase: f32,
    rate: f32,
    /// The height of its origin above the floor.
    pub origin_height: f32,
}

impl Person {
    pub fn clip(&self) -> Option<usize> {
        self.clip.map(|clip| clip as usize)
    }
}

pub(super) struct AgentGroup {
    pub agent_type: Arc<AgentType>,
    pub people: Vec<Person>,
    /// The clip that walking agents play while they pause.
    pub pause: Option<usize>,
    pub scale: f32,
    pub seed: u64,
    /// Whether the scene gives their places, so that they need no spawning.
    pub is_placed: bool,
    layer: Option<Layer>,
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
    pub fn new(scene: &SceneDescription, index: usize, agent_type: Arc<AgentType>) -> Result<(Self, Crowd)> {
        let group = &scene.groups[index];
        let model = &agent_type.model;
        let find = |name: &String| require_similar_clip(model, name);
        let mut clips = at_key("clips", group.clips.iter().map(find).collect::<Result<Vec<_>>>())?;
        let is_gait = |clip: &usize| agent_type.walks_with(*clip);
        if clips.is_empty() {
            let walks =
                group.area.is_some() || group.path.is_some() || group.count.is_some_and(|count| count > 1);
            let wanted =
                if walks && group.places.is_none() && group.face.is_none() { "walk" } else { "idle" };
            let gait = || (0..model.clips().len()).find(is_gait).filter(|_| group.path.is_some());
            let default = || default_clip(model).filter(|clip| group.path.is_none() || is_gait(clip));
            let named = find_clip_by_keyword(model, wanted);
            clips.extend(named.or_else(default).or_else(gait).or_else(|| default_clip(model)));
        }
        let layer = group.layer.as_ref().map(|text| NamedLayer::parse(text, model).resolve(model));
        let places = at_key("places", placed_instances(scene, group))?;
        let count = group.count.map_or(places.as_ref().map_or(1, Vec::len), |count| count as usize);
        let room = places.as_ref().map_or(count, Vec::len);
        require!(count <= room, "count: it is {count}, but there are {room} places");

        let seed = group.seed_at(index);
        let variation = group.variation_for(count);
        let variety = Variety { seed, variation, clip: clips.first().copied() };
        let mut crowd = at_key("count", Crowd::unplaced(model, &agent_type.shape, count, &variety))?;
        let joints = model.body().ok().map(|body| Legs::new(model, body).both[0].joints);
        let base = crowd.resolver.resolve(&agent_type.shape)?;
        let mut agent_group = Self {
            people: Vec::with_capacity(count),
            pause: clips.iter().copied().find(|clip| !is_gait(clip)),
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
                let color = std::array::from_fn(|channel| {
                    (u16::from(given.color[channel]) * u16::from(instance.color[channel]) / 255) as u8
                });
                *instance = ModelInstance { color, scale: instance.scale * given.scale, ..given };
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
                clip_speed: 0.0,
                phase: random.unit() * clip.map_or(0.0, |clip| model.clips()[clip].duration()),
                rate: 1.0 + 0.2 * variation * random.spread(),
                origin_height: 0.0,
            });
        }
        crowd.set_instances(&instances)?;
        let mut people = std::mem::take(&mut agent_group.people);
        people.par_iter_mut().enumerate().for_each(|(slot, person)| {
            agent_group.fit(person, slot as u32, &crowd);
            if person.clip().as_ref().is_some_and(is_gait) && places.is_none() {
                person.ground_speed = Some(person.clip_speed);
            }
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

    /// Sets a person's height above the floor and the speed of their clip, which both depend on their shape.
    fn fit(&self, person: &mut Person, slot: u32, crowd: &Crowd) {
        let scale = crowd.table.instances[slot as usize].scale;
        person.origin_height = -scale * crowd.sole_height(slot);
        let speed = person.clip().map_or(0.0, |clip| self.agent_type.speeds[clip]);
        let legs = self
            .leg
            .filter(|_| speed > 0.0)
            .map(|(joints, base)| leg_length(&self.agent_type, joints, &crowd.skeleton(slot)) / base);
        person.clip_speed = speed * scale * legs.filter(|ratio| ratio.is_normal()).unwrap_or(1.0);
    }

    /// Follows a change of one agent's shape. It keeps its route and its speed, and takes more or fewer steps.
    pub fn refit(&mut self, slot: usize, crowd: &Crowd) {
        let mut person = self.people[slot];
        self.fit(&mut person, slot as u32, crowd);
        self.people[slot] = person;
    }

    /// Puts everyone at their spawn point, playing their clip. Keys then move the walkers from there.
    pub fn stand(&self, crowd: &mut Crowd) -> Result<()> {
        let standing = |(person, instance): (&Person, &ModelInstance)| {
            let side = self.side(person.start.facing);
            ModelInstance {
                position: person.start.place + person.origin_height * instance.normal,
                tangent: side.reject_from(instance.normal).normalize_or(side),
                ..*instance
            }
        };
        crowd.set_instances(
            &self.people.par_iter().zip(&crowd.table.instances[..]).map(standing).collect::<Vec<_>>(),
        )?;
        crowd.set_valid_playbacks(&self.people, |person| self.layered(person, self.playback(person)));
        Ok(())
    }

    fn side(&self, facing: Vec2) -> Vec3 {
        tangent_for(self.agent_type.front.rotate(facing))
    }

    /// A walker's playback is in the form that `Walkers` needs.
    fn playback(&self, person: &Person) -> Playback {
        let playing = |clip: usize| Playback::clip(clip).with_phase(person.phase).with_speed(person.rate);
        let Some(clip) = person.clip() else { return Playback::default() };
        if person.agent_index.is_none() {
            return playing(clip);
        }
        let gait = Playback::clip(clip).with_speed(0.0);
        self.pause.map_or(gait, |pause| playing(pause).cross_fade(gait, 0.0, 0.0))
    }

    /// Distance matching: the clip's time follows from the distance walked, so feet do not slide at any speed.
    pub fn key(&self, person: &Person, agent: &Agent, floor_height: f32) -> WalkKey {
        let start_time = person.clip().map_or(0.0, |clip| self.agent_type.model.clips()[clip].start_time);
        let time = person.phase + agent.walked / person.clip_speed;
        WalkKey {
            position: Vec3::new(agent.place.x, floor_height + person.origin_height, agent.place.y),
            gait_time: start_time + if time.is_finite() { time } else { 0.0 },
            side: self.side(agent.facing).xz(),
            idle_weight: agent.idle_weight,
            is_walking: 1,
        }
    }

    /// Adds the group's layer with this person's own phase and speed, so that a crowd does not wave in unison.
    fn layered(&self, person: &Person, playback: Playback) -> Playback {
        let timed = |layer: Layer| layer.with_speed(person.rate).starting_at(-3.0 * person.phase);
        playback.with_layer(self.layer.map(timed))
    }
}
