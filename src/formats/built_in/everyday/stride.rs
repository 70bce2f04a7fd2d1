//! The pelvis and the legs of a gait that plays in place. Angles are in degrees.
//!
//! A phase counts strides from a heel strike. Near full extension a millimetre of leg length is several degrees at the
//! knee, so wherever the foot is free to adapt, the knee's angle is given and the foot is solved for.

use super::curves::{Clock, Knot, spline, wave};
use super::legs::{Foot, leg_length};
use super::pose::Trunk;
use super::skeleton::Side;
use glam::{Vec3, vec3};

/// Slopes are measured over this much of a stride.
const SLOPE_SPAN: f32 = 0.01;
/// Steps come early or late by up to this much of a stride.
const TIMING_VARIATION: f32 = 0.008;
const MAX_PITCH: f32 = 80.0;

#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// The metres a second at which a planted foot moves back.
    pub speed: f32,
    /// The seconds that two steps take.
    pub period: f32,
    /// The number of strides in the loop.
    pub count: u8,
    pub pelvis: PelvisMotion,
    pub stance: Stance,
    pub swing: Swing,
}

/// Apart from `tilt` and the phases, these are amplitudes. The list is the roll that drops the free side.
#[derive(Clone, Copy)]
pub(super) struct PelvisMotion {
    pub bounce: f32,
    /// The phase at which it is lowest.
    pub lowest: f32,
    /// It moves ahead of its mean place while the leading leg brakes.
    pub surge: f32,
    pub sway: f32,
    pub tilt: f32,
    pub rotation: f32,
    /// The phase at which its left side is farthest forward.
    pub foremost: f32,
    pub list: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// How far ahead of the origin the heel lands.
    pub reach: f32,
    pub step_width: f32,
    pub toe_out: f32,
    pub strike_pitch: f32,
    pub strike_knee: f32,
    /// The phases at which the foot comes flat, and at which its heel lifts.
    pub foot_flat: f32,
    pub heel_off: f32,
    /// The phase of toe-off, with the knee's flexion and its slope.
    pub toe_off: Knot,
}

/// Each knot's time is the phase at which an angle turns back.
#[derive(Clone, Copy)]
pub(super) struct Swing {
    /// The thigh's angle ahead of the vertical.
    pub thigh: Knot,
    /// The knee's greatest and least flexion.
    pub knee: [Knot; 2],
    /// The ankle's greatest and least plantar flexion.
    pub ankle: [Knot; 2],
    /// The slopes of the thigh's and the knee's angle as the heel lands.
    pub landing_slopes: [f32; 2],
}

/// The quantities that are interpolated through a swing.
#[derive(Clone, Copy)]
struct LegAngles {
    thigh: f32,
    knee: f32,
    ankle: f32,
    toe_extension: f32,
    toe_out: f32,
    /// The ankle's X in metres.
    outward: f32,
}

impl LegAngles {
    fn of(foot: Foot, hip: Vec3) -> Self {
        let (leg, knee) = (foot.ankle - hip, foot.knee(hip));
        let thigh = leg.z.atan2(-leg.y).to_degrees() + 0.5 * knee;
        let Foot { pitch, toe_extension, toe_out, .. } = foot;
        Self { thigh, knee, ankle: pitch + thigh - knee, toe_extension, toe_out, outward: foot.ankle.x }
    }

    fn foot(self, hip: Vec3) -> Foot {
        let Self { thigh, knee, ankle, toe_extension, toe_out, outward } = self;
        let radius = (leg_length(knee).powi(2) - (outward - hip.x).powi(2)).max(0.0).sqrt();
        let (ahead, down) = (thigh - 0.5 * knee).to_radians().sin_cos();
        let position = vec3(outward, hip.y - radius * down, hip.z + radius * ahead);
        Foot { ankle: position, toe_out, pitch: ankle + knee - thigh, toe_extension }
    }
}

impl Stride {
    /// The left leg's phase at a time.
    pub fn phase(&self, time: f32) -> f32 {
        let even = time / self.period;
        (0..3).fold(even, |phase, _| even - self.lateness(phase))
    }

    fn lateness(&self, phase: f32) -> f32 {
        TIMING_VARIATION * self.variation(phase, 31)
    }

    fn variation(&self, phase: f32, seed: u8) -> f32 {
        let length = f32::from(self.count);
        Clock { time: phase, length }.noise(length, seed)
    }
}

/// The pelvis and the feet through a whole loop. Its methods take the left leg's phase.
pub(super) struct Legs {
    stride: Stride,
    /// The mean height of the hip joints, which gives the knee its flexion at heel strike.
    height: f32,
}

impl Legs {
    pub fn new(stride: Stride) -> Self {
        let Stance { reach, step_width, toe_out, strike_pitch, strike_knee, .. } = stride.stance;
        let foot = Foot::planted(vec3(0.5 * step_width, 0.0, reach), toe_out, strike_pitch);
        Self { stride, height: foot.rise_for(stride.pelvis.at(0.0).hip(Side::Left), strike_knee) }
    }

    /// A trunk in which only the pelvis is posed.
    pub fn trunk(&self, phase: f32) -> Trunk {
        let mut trunk = self.stride.pelvis.at(phase);
        trunk.position += vec3(0.006 * self.stride.variation(phase, 30), self.height, 0.0);
        trunk
    }

    pub fn foot(&self, side: Side, phase: f32) -> Foot {
        let own = (phase - side.pick(0.0, 0.5)).rem_euclid(1.0);
        let step = Step { legs: self, side, strike: phase - own };
        if own < self.stride.stance.toe_off.0 { step.planted(own) } else { step.swinging(own) }
    }
}

impl PelvisMotion {
    fn at(&self, phase: f32) -> Trunk {
        let step = 2.0 * (phase - self.lowest);
        let position =
            vec3(self.sway * wave(phase - 0.29), -self.bounce * wave(step), self.surge * wave(step - 0.25));
        // The free side drops quickly as the other leg takes the weight, and has recovered by midstance.
        let list = 0.8 * wave(phase - 0.16) + 0.2 * wave(3.0 * (phase - 0.14));
        let pelvis = vec3(
            self.tilt + 0.6 * wave(step + 0.3),
            -self.rotation * wave(phase - self.foremost),
            self.list * list,
        );
        Trunk { position, pelvis, ..Trunk::default() }
    }
}

/// One leg from a heel strike to the next. Its methods take a phase from that strike.
struct Step<'a> {
    legs: &'a Legs,
    side: Side,
    /// The left leg's phase at the strike.
    strike: f32,
}

impl Step<'_> {
    fn hip(&self, phase: f32) -> Vec3 {
        self.legs.trunk(self.strike + phase).hip(self.side)
    }

    fn planted(&self, phase: f32) -> Foot {
        let Stance { strike_pitch, foot_flat, heel_off, toe_off, .. } = self.legs.stride.stance;
        let (heel, toe_out) = self.footprint(phase);
        if phase <= heel_off {
            let landing = [Knot(0.0, strike_pitch, -strike_pitch / foot_flat), Knot(foot_flat, 0.0, 0.0)];
            return Foot::planted(heel, toe_out, spline(&landing, phase));
        }
        let [before, at] = [heel_off - SLOPE_SPAN, heel_off].map(|phase| self.planted_angles(phase).knee);
        let length = leg_length(spline(&[Knot(heel_off, at, (at - before) / SLOPE_SPAN), toe_off], phase));
        // A bisection finds how far the heel must rise for the leg to be that long.
        let hip = self.hip(phase);
        let (mut pitch, mut change) = (0.0, MAX_PITCH);
        for _ in 0..12 {
            change *= 0.5;
            if Foot::planted(heel, toe_out, pitch + change).ankle.distance(hip) > length {
                pitch += change;
            }
        }
        Foot::planted(heel, toe_out, pitch)
    }

    /// Where the heel landed, carried back by the ground since then, and the foot's toe-out.
    fn footprint(&self, phase: f32) -> (Vec3, f32) {
        let Self { legs: Legs { stride, .. }, side, strike } = *self;
        let seconds = stride.period * (phase + stride.lateness(strike + phase) - stride.lateness(strike));
        let outward = 0.5 * stride.stance.step_width + 0.012 * stride.variation(strike, side.pick(32, 33));
        let toe_out = stride.stance.toe_out + side.pick(-1.0, 1.0) + 1.5 * stride.variation(strike, 34);
        (vec3(outward, 0.0, stride.stance.reach - stride.speed * seconds), toe_out)
    }

    fn planted_angles(&self, phase: f32) -> LegAngles {
        LegAngles::of(self.planted(phase), self.hip(phase))
    }

    /// The angles leave the stance at the rates that they have there. The heel strike is an impact, so rates jump.
    fn swinging(&self, phase: f32) -> Foot {
        let Stride { stance, swing, .. } = self.legs.stride;
        let (start, next) = (stance.toe_off.0, Self { strike: self.strike + 1.0, ..*self });
        let leaving = [start - SLOPE_SPAN, start].map(|phase| self.planted_angles(phase));
        let landing = next.planted_angles(0.0);
        let through = |of: fn(LegAngles) -> f32, middle: &[Knot], landing_slope: f32| {
            let slope = (of(leaving[1]) - of(leaving[0])) / SLOPE_SPAN;
            let ends = [Knot(start, of(leaving[1]), slope), Knot(1.0, of(landing), landing_slope)];
            spline(&[&ends[..1], middle, &ends[1..]].concat(), phase)
        };
        let middle = start.midpoint(1.0);
        // The ankle curves outward to pass the other leg.
        let passing = Knot(middle, 0.5 * stance.step_width + 0.028, 0.0);
        let angles = LegAngles {
            thigh: through(|leg| leg.thigh, &[swing.thigh], swing.landing_slopes[0]),
            knee: through(|leg| leg.knee, &swing.knee, swing.landing_slopes[1]),
            ankle: through(|leg| leg.ankle, &swing.ankle, 0.0),
            toe_extension: through(|leg| leg.toe_extension, &[Knot(middle, 9.0, 0.0)], 0.0),
            toe_out: through(|leg| leg.toe_out, &[], 0.0),
            outward: through(|leg| leg.outward, &[passing], 0.0),
        };
        angles.foot(self.hip(phase))
    }
}
