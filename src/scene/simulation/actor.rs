//! An actor: an agent whose group has a script. It enters, takes cues, goes to goals, and leaves.

use super::Ground;
use super::agent::{Agent, AgentParameters, DT, STEPS_PER_SECOND};
use super::journey::{Journey, STEPS_PER_PLAN, Stage};
use super::neighbor_grid::{Neighbor, NeighborGrid};
use super::script::{Cue, Orders, Script};
use super::wandering::Wandering;
use crate::base::random::Random;
use crate::scene::direction::Then;
use crate::scene::navigation::{FlowField, Progress};
use crate::scene::spawner::SpawnPoint;
use glam::{Vec2, Vec3Swizzles};

/// A cue's cross-fade takes this many steps.
pub(crate) const FADE_STEPS: u32 = 7;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Presence {
    Waiting,
    Present,
    Gone,
}

/// A clip that carries an actor along. It showed `time` when the actor had walked `walked`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Gait {
    pub clip: u32,
    pub time: f32,
    pub walked: f32,
}

/// The clips that an actor walks and stands with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Role {
    pub gait: Option<Gait>,
    pub rest: Option<u32>,
    /// A cue began its standing clip at this step.
    pub rest_since: Option<u32>,
}

/// An actor's constant parameters.
#[derive(Clone, Copy)]
pub(crate) struct ActorParameters {
    pub group: u32,
    pub radius: f32,
    /// Its speed in any gait is this many times the gait's own.
    pub stride: f32,
    pub seed: u64,
    /// Whether it has a standing clip from its group's list, to pause with as it wanders.
    pub pauses: bool,
}

#[derive(Clone, Copy)]
enum Activity {
    Wandering(Wandering),
    Journey {
        journey: Journey,
        orders: Orders,
        is_homeward: bool,
    },
    /// It has a fixed place, and nowhere to go.
    None,
}

#[derive(Clone, Copy)]
pub(crate) struct Actor {
    pub agent: Agent,
    pub presence: Presence,
    pub role: Role,
    /// It had this role until the step `changed_at`, and fades from it.
    pub earlier: Role,
    pub changed_at: Option<u32>,
    activity: Activity,
    /// Whether a cue or its own clip keeps it from its activity.
    is_halted: bool,
    /// It turns toward this point when it stands.
    face: Option<Vec2>,
    /// It waits on its way with an idle clip, and takes this one when it has settled.
    final_rest: Option<u32>,
    /// This flow field leads back to where it began.
    home: Option<u32>,
    cues_taken: u8,
}

impl ActorParameters {
    /// Each cue and purpose has a random stream of its own, so that no other event changes what the actor draws.
    fn random(&self, cue: u8, purpose: u64) -> Random {
        Random::new(self.seed ^ Random::new(u64::from(cue) << 8 | purpose).bits())
    }
}

impl Actor {
    /// `walks` says whether its own clip is a gait.
    pub fn new(
        params: &ActorParameters,
        start: &SpawnPoint,
        mut role: Role,
        walks: bool,
        ground: &Ground,
        script: &Script,
        fields: &[FlowField],
    ) -> Self {
        let final_rest = role.rest.filter(|_| script.orders.is_some());
        role.rest = script.orders.and(script.idle).or(role.rest);
        let mut actor = Self {
            final_rest,
            home: None,
            agent: Agent::new(start, 0.0, params.seed),
            presence: if script.entrance.is_some() { Presence::Waiting } else { Presence::Present },
            role,
            earlier: role,
            changed_at: None,
            activity: Activity::None,
            is_halted: !walks && script.orders.is_none(),
            face: None,
            cues_taken: 0,
        };
        let gait = actor.agent_parameters(params, script, 0);
        if let Some(orders) = script.orders {
            actor.set_out(orders, params, script);
        } else if let Some(around) = ground.around(&gait) {
            actor.activity = Activity::Wandering(Wandering::new(&mut actor.agent, start, &around));
        }
        actor.appear(start, params, script, fields);
        actor
    }

    /// Puts it at a place, as if it had been doing what it does for some time.
    pub fn appear(
        &mut self,
        start: &SpawnPoint,
        params: &ActorParameters,
        script: &Script,
        fields: &[FlowField],
    ) {
        let (walks, speed) = (self.walks(), self.agent_parameters(params, script, 0).preferred_speed);
        let is_home =
            |field: &u32| fields[*field as usize].goal.outline_at(start.polygon, start.place.xz()).is_some();
        self.home = script.homes.clone().find(is_home).or(script.homes.clone().next());
        let agent = &mut self.agent;
        (agent.place, agent.height, agent.polygon) =
            (Vec2::new(start.place.x, start.place.z), start.place.y, start.polygon);
        (agent.speed, agent.idle_weight) = if walks { (speed, 0.0) } else { (0.0, 1.0) };
        match &mut self.activity {
            Activity::Journey { journey, .. } if walks => {
                agent.facing = journey.plan(agent, params.radius, &fields[journey.field as usize])
            }
            _ if !walks => agent.facing = start.facing,
            _ => {}
        }
    }

    fn walks(&self) -> bool {
        let is_active = match self.activity {
            Activity::Wandering(_) => true,
            Activity::Journey { journey, .. } => journey.stage != Stage::Settled,
            Activity::None => false,
        };
        is_active && !self.is_halted && self.role.gait.is_some()
    }

    pub fn as_neighbor(&self, params: &ActorParameters) -> Neighbor {
        let radius = if self.presence == Presence::Present { params.radius } else { 0.0 };
        self.agent.as_traveller(radius, self.walks(), self.has_settled())
    }

    fn has_settled(&self) -> bool {
        matches!(self.activity, Activity::Journey { journey, .. } if journey.stage == Stage::Settled)
    }

    /// Returns the flow field that it follows.
    pub fn field(&self) -> Option<usize> {
        if let Activity::Journey { journey, .. } = &self.activity {
            Some(journey.field as usize)
        } else {
            None
        }
    }

    /// Says how it is getting on, if it is on its way to a goal.
    pub fn progress(&self) -> Option<Progress> {
        let Activity::Journey { journey, .. } = &self.activity else { return None };
        journey.progress(&self.agent).filter(|_| self.presence == Presence::Present && self.walks())
    }

    /// Returns how much of its role shows over the earlier one, some steps into the scene.
    pub fn fade(&self, steps: f32) -> f32 {
        self.changed_at.map_or(1.0, |start| ((steps - start as f32) / FADE_STEPS as f32).clamp(0.0, 1.0))
    }

    fn agent_parameters(&self, params: &ActorParameters, script: &Script, step: u32) -> AgentParameters {
        let [before, now] =
            [self.earlier, self.role].map(|role| role.gait.map_or(0.0, |gait| script.speed(gait.clip)));
        let speed =
            if before > 0.0 && step > 0 { before + (now - before) * self.fade(step as f32) } else { now };
        AgentParameters {
            group: params.group,
            radius: params.radius,
            preferred_speed: params.stride * speed,
            pauses: params.pauses,
            can_rest: self.role.rest.is_some(),
        }
    }

    fn set_out(&mut self, orders: Orders, params: &ActorParameters, script: &Script) {
        let field = orders.first_field + (self.agent.random_unit() * orders.fields as f32) as u32;
        let mut journey = Journey::new(field, &mut self.agent, params.radius, script.count);
        if orders.then == Then::Return {
            journey.keep_right();
        }
        self.activity = Activity::Journey { journey, orders, is_homeward: false };
    }

    /// Takes its next cue, if that or a later one is due at this step. One cross-fade ends before the next begins.
    pub fn listen(&mut self, step: u32, params: &ActorParameters, script: &Script) {
        let is_due = |(index, cue): (u8, &Cue)| {
            step as f32
                >= ((cue.time + cue.spread * params.random(index, 0).unit()) * STEPS_PER_SECOND).round()
        };
        let begun = |taken: u8| {
            (taken..)
                .zip(&script.cues[taken.into()..])
                .take_while(|(_, cue)| cue.time * STEPS_PER_SECOND < step as f32 + 1.0)
        };
        while self.can_change_at(step) && begun(self.cues_taken).any(is_due) {
            self.take(&script.cues[usize::from(self.cues_taken)], step, params, script);
            self.cues_taken += 1;
        }
    }

    fn can_change_at(&self, step: u32) -> bool {
        self.changed_at.is_none_or(|start| start == step || step >= start + FADE_STEPS)
    }

    /// Starts a cross-fade to other clips.
    fn change_to(&mut self, gait: Option<Gait>, rest: Option<u32>, step: u32) {
        let role = Role {
            gait,
            rest,
            rest_since: if rest == self.role.rest { self.role.rest_since } else { Some(step) },
        };
        if role != self.role {
            if self.changed_at != Some(step) {
                self.earlier = self.role;
            }
            (self.role, self.changed_at) = (role, Some(step));
        }
    }

    fn take(&mut self, cue: &Cue, step: u32, params: &ActorParameters, script: &Script) {
        let mut random = params.random(self.cues_taken, 1);
        let mut draw = |is_wanted: &dyn Fn(u32) -> bool| {
            let mut clips = cue.clips.iter().copied().filter(|&clip| is_wanted(clip));
            clips.nth(random.below(clips.clone().count().max(1)))
        };
        let can_go = cue.orders.is_some() || !matches!(self.activity, Activity::None);
        let is_gait = |clip: u32| can_go && script.speed(clip) > 0.0;
        // Everyone goes to a goal, and the cue's other clips are for when they stand.
        let (gait, rest) = match cue.orders {
            Some(_) => (draw(&is_gait), draw(&|clip| !is_gait(clip))),
            None => draw(&|_| true).map_or((None, None), |clip| {
                if is_gait(clip) { (Some(clip), None) } else { (None, Some(clip)) }
            }),
        };
        let goes = cue.orders.is_some() || gait.is_some();
        if !goes && rest.is_none() && cue.face.is_none() {
            return;
        }
        let walked = self.agent.walked;
        let time_of = |own: Gait| {
            (own.clip, own.time + (walked - own.walked) / (params.stride * script.speed(own.clip)))
        };
        let gait = gait.filter(|&clip| self.role.gait.is_none_or(|own| own.clip != clip));
        let gait = gait.map(|clip| Gait {
            clip,
            time: script.matching_time(self.role.gait.map(time_of), clip),
            walked,
        });
        // Someone who walks on does not wait in a queue with the clip that they were last told to play.
        self.change_to(
            gait.or(self.role.gait),
            if goes { script.idle } else { rest }.or(self.role.rest),
            step,
        );
        if let Some(orders) = cue.orders {
            self.set_out(orders, params, script);
        }
        if cue.orders.is_some() || rest.is_some() {
            self.final_rest = rest;
        }
        self.is_halted = !goes;
        self.face = cue.face.or(self.face.filter(|_| !goes));
    }

    /// Moves it on from the step with this number. `index` spreads the actors' planning over the steps.
    pub fn step(
        &mut self,
        [step, index]: [usize; 2],
        params: &ActorParameters,
        (ground, script): (&Ground, &Script),
        fields: &[FlowField],
        neighbors: &NeighborGrid,
    ) {
        if self.presence != Presence::Present {
            return;
        }
        let (gait, walks, has_settled) =
            (self.agent_parameters(params, script, step as u32), self.walks(), self.has_settled());
        if has_settled && self.final_rest.is_some() && self.can_change_at(step as u32 + 1) {
            let rest = self.final_rest.take();
            self.change_to(self.role.gait, rest, step as u32 + 1);
        }
        let agent = &mut self.agent;
        match &mut self.activity {
            Activity::Wandering(wandering) if walks => {
                if let Some(around) = ground.around(&gait) {
                    wandering.step(agent, &around, neighbors);
                }
            }
            Activity::Journey { journey, orders, is_homeward } if walks => {
                let field = &fields[journey.field as usize];
                if !journey.step(
                    agent,
                    &gait,
                    field,
                    neighbors,
                    [(step + index) % STEPS_PER_PLAN == 0, orders.then == Then::Stay],
                ) {
                    return;
                }
                match (orders.then, self.home) {
                    (Then::Leave, _) => self.presence = Presence::Gone,
                    (Then::Return, _) if journey.stage == Stage::Travelling => {
                        journey.turn_left(agent, params.radius, field)
                    }
                    (Then::Return, Some(home)) if !*is_homeward => {
                        (*journey, *is_homeward) =
                            (Journey::new(home, agent, params.radius, script.count), true);
                        journey.keep_right();
                    }
                    (Then::Return, _) => {
                        let orders = *orders;
                        self.set_out(orders, params, script);
                    }
                    (Then::Stay, _) => journey.stay(agent, params.radius, field),
                }
            }
            _ => {
                agent.fade_toward(1.0);
                if agent.ground_speed() > 0.0 {
                    let mut is_blocked = false;
                    let ahead = agent.place + 0.5 * params.radius * agent.facing;
                    neighbors.visit(ahead, params.radius, |other| {
                        is_blocked |= other.place != agent.place
                            && other.place.distance(ahead) < params.radius + other.radius;
                    });
                    agent.speed *= if is_blocked { 0.3 } else { 0.9 };
                    agent.walked += agent.speed * DT;
                    agent.step_by(agent.ground_speed() * DT * agent.facing, ground.mesh.as_deref());
                }
                if let Some(desired) = self
                    .face
                    .or(script.face.filter(|_| has_settled))
                    .and_then(|point| (point - agent.place).try_normalize())
                {
                    agent.turn_toward(desired, 0.8);
                }
            }
        }
    }
}
