//! The list of clips.

use super::curves::Clock;
use super::motion::{Face, Motion};
use super::pose::Pose;
use super::{gaits, sitting, standing};

/// The frames a second of a clip that is not a gait.
const RATE: u16 = 15;

pub(super) fn all() -> Vec<Motion> {
    let looped = |name: &'static str, seconds: u16, at: fn(Clock) -> (Pose, Face)| {
        Motion::sampled(name, seconds * RATE, RATE, &at)
    };
    vec![
        gaits::WALK.motion("walk"),
        gaits::BRISK.motion("walk_brisk"),
        gaits::STROLL.motion("walk_stroll"),
        gaits::SLOW.motion("walk_slow"),
        gaits::WITH_PHONE.motion("walk_phone"),
        gaits::JOG.motion("jog"),
        looped("idle", 12, standing::idle),
        looped("idle_shift", 13, standing::idle_shift),
        looped("wait", 13, standing::wait),
        looped("talk", 12, standing::talk),
        looped("listen", 11, standing::listen),
        looped("phone", 10, standing::phone),
        looped("phone_call", 12, standing::phone_call),
        looped("sit", 13, sitting::sit),
        looped("sit_talk", 12, sitting::sit_talk),
    ]
}
