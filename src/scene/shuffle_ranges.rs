//! A scene file's `shuffle`: the ranges that its shuffled pictures are drawn from.

use super::checks::at_key;
use crate::Result;
use crate::base::error::require;
use crate::base::limits;
use serde::{Deserialize, Serialize};

/// A range is its least and its greatest value.
pub(crate) type Range = [f32; 2];

pub(super) const KEYS: &[&str] = &[
    "seed",
    "variation",
    "time",
    "fill",
    "distance",
    "yaw",
    "pitch",
    "field_of_view",
    "sun",
    "exposure",
    "environments",
    "keep",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ShuffleRanges {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// This goes over each group's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variation: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Range>,
    /// How much of the picture's height the person in focus spans.
    pub fill: Range,
    /// The distance to that person, which takes the place of `fill`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<Range>,
    /// The degrees around that person from their front, and above them.
    pub yaw: Range,
    pub pitch: Range,
    pub field_of_view: Range,
    /// The sun's degrees above the horizon.
    pub sun: Range,
    /// The stops that are added to the scene's own.
    pub exposure: Range,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub environments: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<Kept>,
}

/// What stays as the scene has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kept {
    People,
    Camera,
    Light,
}

impl Default for ShuffleRanges {
    fn default() -> Self {
        Self {
            seed: None,
            variation: None,
            time: None,
            fill: [0.3, 1.0],
            distance: None,
            yaw: [-180.0, 180.0],
            pitch: [-5.0, 30.0],
            field_of_view: [25.0, 60.0],
            sun: [12.0, 70.0],
            exposure: [-0.5, 0.5],
            environments: Vec::new(),
            keep: Vec::new(),
        }
    }
}

impl ShuffleRanges {
    /// These are the widest ranges allowed.
    pub const FILL: Range = [0.001, 10.0];
    pub const YAW: Range = [-360.0, 360.0];
    pub const PITCH: Range = [-89.0, 89.0];
    pub const FIELD_OF_VIEW: Range = [1.0, 150.0];
    pub const SUN: Range = [0.0, 90.0];
    pub const EXPOSURE: Range = [-16.0, 16.0];

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// Each error starts with the key that is at fault.
    pub(super) fn check(&self) -> Result<()> {
        let ranges = [
            ("time", self.time, [0.0, limits::SECONDS.max as f32]),
            ("fill", Some(self.fill), Self::FILL),
            ("distance", self.distance, [0.001, 100_000.0]),
            ("yaw", Some(self.yaw), Self::YAW),
            ("pitch", Some(self.pitch), Self::PITCH),
            ("field_of_view", Some(self.field_of_view), Self::FIELD_OF_VIEW),
            ("sun", Some(self.sun), Self::SUN),
            ("exposure", Some(self.exposure), Self::EXPOSURE),
        ];
        for (key, range, [least, most]) in ranges {
            require!(
                range.is_none_or(|[low, high]| least <= low && low <= high && high <= most),
                "{key}: give two numbers from {least} to {most}, the lesser first"
            );
        }
        require!(
            self.variation.is_none_or(|amount| (0.0..=1.0).contains(&amount)),
            "variation: it must be from 0 to 1"
        );
        self.environments
            .iter()
            .try_for_each(|name| at_key("environments", crate::formats::check_local(name.as_ref())))
    }
}
