//! Turns a group's agents into what its crowd draws: keys for the device to interpolate, and the playbacks of actors.

use super::agent_group::{AgentGroup, Person};
use super::foot_placement::Stander;
use super::layout::tangent_for;
use super::navigation::{NavMesh, OFF_MESH};
use super::simulation::{Actor, Agent, Gait, Presence, Role, STEPS_PER_SECOND};
use crate::animation::FootOffsets;
use crate::base::math::smoothstep;
use crate::crowd::WalkKey;
use crate::{Crowd, Layer, ModelInstance, Playback, Result};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

impl AgentGroup {
    /// Puts everyone at their spawn point, playing their clip. Keys then move the agents from there.
    pub fn stand(&self, crowd: &mut Crowd, mesh: Option<&NavMesh>) -> Result<()> {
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
        let is_uneven = mesh.is_some_and(|mesh| !mesh.polygons.iter().all(|own| own.is_level_around));
        if is_uneven && self.agent_type.leg.is_some() {
            (crowd.features.has_foot_locking, crowd.features.has_shifts) = (true, true);
        }
        let playback = |person: &Person| {
            let start = &person.start;
            let stander = self
                .stander(person, mesh, start.polygon, [start.place.xz(), start.facing])
                .filter(|_| person.agent_index.is_none());
            let feet =
                stander.map_or(FootOffsets::default(), |own| own.offsets(own.feet(None), start.place.y));
            let role =
                person.agent_index.map_or(Role { gait: None, rest: person.clip, rest_since: None }, |_| {
                    self.wanderer_role(person, is_uneven)
                });
            Playback { feet, ..self.playback(person, &role) }
        };
        crowd.set_valid_playbacks(&self.people, playback);
        Ok(())
    }

    fn wanderer_role(&self, person: &Person, is_uneven: bool) -> Role {
        let rest = self.pause.or(self.idle.filter(|_| is_uneven)).map(|clip| clip as u32);
        Role { gait: person.own_gait(), rest, rest_since: None }
    }

    fn side(&self, facing: Vec2) -> Vec3 {
        tangent_for(self.agent_type.front.rotate(facing))
    }

    /// Returns `None` where the floor is level.
    fn stander<'a>(
        &self,
        person: &Person,
        mesh: Option<&'a NavMesh>,
        polygon: u32,
        [place, facing]: [Vec2; 2],
    ) -> Option<Stander<'a>> {
        let mesh = mesh.filter(|mesh| polygon != OFF_MESH && !mesh.polygon(polygon).is_level_around)?;
        let leg = person.radius / self.agent_type.radius
            * self.agent_type.leg.unwrap_or(self.agent_type.height / 2.0);
        Some(Stander { mesh, polygon, place, facing, leg })
    }

    fn resting(&self, person: &Person, role: &Role) -> Playback {
        let Some(clip) = role.rest else { return Playback::default() };
        let playing = Playback::clip(clip as usize).with_speed(person.rate);
        let start_time = self.agent_type.model.clips()[clip as usize].start_time;
        match role.rest_since {
            Some(step) => playing.with_phase(start_time).starting_at(step as f32 / STEPS_PER_SECOND),
            None => playing.with_phase(person.phase),
        }
    }

    /// With a gait, it is in the form that `Walkers` needs.
    fn playback(&self, person: &Person, role: &Role) -> Playback {
        let own = match role.gait.map(|gait| Playback::clip(gait.clip as usize).with_speed(0.0)) {
            Some(gait) if role.rest.is_some() => self.resting(person, role).cross_fade(gait, 0.0, 0.0),
            Some(gait) => gait,
            None => self.resting(person, role),
        };
        self.layered(person, own)
    }

    /// Distance matching: a gait's time follows from the distance walked, so feet do not slide at any speed.
    fn time_in(&self, person: &Person, gait: Gait, walked: f32) -> f32 {
        let time =
            gait.time + (walked - gait.walked) / (person.stride * self.agent_type.speeds[gait.clip as usize]);
        if time.is_finite() { time } else { 0.0 }
    }

    fn phase_in(&self, person: &Person, gait: Gait, walked: f32) -> f32 {
        self.agent_type.model.clips()[gait.clip as usize].start_time + self.time_in(person, gait, walked)
    }

    /// Returns the height of an agent's body and the offsets of its feet, unless the floor is level. It is kept out of
    /// `key`, whose loop must be short for the processor to fetch several agents at once.
    #[inline(never)]
    fn footing(
        &self,
        person: &Person,
        agent: &Agent,
        gait: Option<Gait>,
        mesh: &NavMesh,
    ) -> Option<(f32, FootOffsets)> {
        let stander = self
            .stander(person, Some(mesh), agent.polygon, [agent.place, agent.facing])
            .filter(|_| !self.is_placed || agent.walked > 0.0)?;
        let falls = gait.and_then(|gait| {
            self.gaits[gait.clip as usize].as_ref()?.feet_at(self.time_in(person, gait, agent.walked))
        });
        let floors = stander.feet(falls.map(|falls| (falls, person.stride, agent.idle_weight)));
        let height = Stander::body_height(floors);
        Some((height, stander.offsets(floors, height)))
    }

    /// With no gait, the key leaves the playback as it is.
    #[inline(always)]
    pub fn key(&self, person: &Person, agent: &Agent, gait: Option<Gait>, mesh: Option<&NavMesh>) -> WalkKey {
        let (height, feet) = mesh
            .and_then(|mesh| self.footing(person, agent, gait, mesh))
            .unwrap_or((agent.height, FootOffsets::default()));
        WalkKey {
            position: Vec3::new(agent.place.x, height + person.origin_height, agent.place.y),
            gait_time: gait.map_or(0.0, |gait| self.phase_in(person, gait, agent.walked)),
            side: self.side(agent.facing).xz(),
            idle_weight: (agent.idle_weight * f32::from(u16::MAX)) as u16,
            mode: if gait.is_some() { WalkKey::WALKING } else { WalkKey::PLACED },
            feet,
        }
    }

    /// While an actor fades from one role to another, its playback is set in each frame and not by its keys.
    pub fn actor_key(&self, person: &Person, actor: &Actor, step: usize, mesh: Option<&NavMesh>) -> WalkKey {
        // The key that ends one role's last interval must still be in that role's gait.
        let role = if actor.changed_at == Some(step as u32) { actor.earlier } else { actor.role };
        let key = self.key(person, &actor.agent, role.gait, mesh);
        if actor.fade(step as f32) < 1.0 { WalkKey { mode: WalkKey::PLACED, ..key } } else { key }
    }

    /// Sets an actor's playback and presence between two steps. Says whether it fades, and so must be set in each frame.
    pub fn show_actor(
        &self,
        crowd: &mut Crowd,
        slot: u32,
        [from, to]: [&Actor; 2],
        (step, fraction): (usize, f32),
        shown: &mut Option<(Role, Presence)>,
    ) -> bool {
        let (person, steps) = (&self.people[slot as usize], step as f32 + fraction);
        crowd.set_present(slot, from.presence == Presence::Present);
        if from.fade(step as f32) >= 1.0 || from.presence != Presence::Present {
            if shown.replace((from.role, from.presence)) != Some((from.role, from.presence)) {
                crowd.set_valid_playback(slot, self.playback(person, &from.role));
            }
            return false;
        }
        let lerp = |from: f32, to: f32| from + (to - from) * fraction;
        let (fade, walked) =
            (smoothstep(0.0, 1.0, from.fade(steps)), lerp(from.agent.walked, to.agent.walked));
        let roles = [from.earlier, from.role];
        let idle = if roles.iter().all(|role| role.rest.is_none()) {
            0.0
        } else {
            lerp(from.agent.idle_weight, to.agent.idle_weight)
        };
        let gait = |gait: Gait| {
            Playback::clip(gait.clip as usize).with_speed(0.0).with_phase(self.phase_in(person, gait, walked))
        };
        let weights = [1.0 - fade, fade];
        let rests = roles.iter().zip(weights).map(|(role, weight)| {
            (self.resting(person, role), weight * if role.gait.is_some() { idle } else { 1.0 })
        });
        let gaits = roles
            .iter()
            .zip(weights)
            .filter_map(|(role, weight)| Some((gait(role.gait?), weight * (1.0 - idle))));
        let mut clips: Vec<(Playback, f32)> = Vec::new();
        for (own, weight) in rests.chain(gaits).filter(|own| own.1 > 0.0) {
            match clips.last_mut().filter(|last| last.0 == own) {
                Some(last) => last.1 += weight,
                None => clips.push((own, weight)),
            }
        }
        // Each clip fades in over those before it, by its share of them all.
        let clock = steps / STEPS_PER_SECOND;
        let over = |(under, total): (Playback, f32), (own, weight): (Playback, f32)| {
            (under.cross_fade(own, clock - weight / (total + weight), 1.0), total + weight)
        };
        let blend = clips.into_iter().reduce(over).map_or(Playback::default(), |own| own.0);
        crowd.set_valid_playback(slot, self.layered(person, blend));
        *shown = None;
        true
    }

    /// Adds the group's layer with this person's own phase and speed, so that a crowd does not wave in unison.
    fn layered(&self, person: &Person, playback: Playback) -> Playback {
        let timed = |layer: Layer| layer.with_speed(person.rate).starting_at(-3.0 * person.phase);
        playback.with_layer(self.layer.map(timed))
    }
}
