//! The keys of a scene file that direct a group: where it comes from and goes, what it avoids, and its cues.

use super::checks::{at_key, check_polygon};
use super::ground_point::GroundPoint;
use crate::Result;
use crate::base::limits;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

/// In a file it is one polygon, or a list of them.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Polygons(pub Vec<Vec<GroundPoint>>);

/// In a file it is a list of polygons and patterns, or one of either.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct AvoidList(pub Vec<Avoided>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Avoided {
    /// This matches the names of the set's parts and materials.
    Pattern(String),
    Polygon(Vec<GroundPoint>),
}

/// Which of several goals each person takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pick {
    #[default]
    Nearest,
    Any,
}

/// What people do on arrival.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Then {
    #[default]
    Leave,
    Stay,
    Return,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CueDescription {
    pub time: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread: Option<f32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clips: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub face: Option<GroundPoint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Polygons>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pick: Option<Pick>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub then: Option<Then>,
}

fn polygon_from(value: Value) -> Result<Vec<GroundPoint>, String> {
    if !value[0].is_array() {
        return Err(format!(
            "{value} is no polygon; that is a list of points, such as [[0, 0], [4, 0], [4, 2], [0, 2]]"
        ));
    }
    serde_json::from_value(value).map_err(|error| error.to_string())
}

/// Whether it is a list of points, and not a list of polygons.
fn is_one_polygon(value: &Value) -> bool {
    value[0].is_number() || value[0][0].is_number()
}

impl TryFrom<Value> for Polygons {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Array(all) if all.first().is_some_and(|first| first[0].is_array()) => {
                all.into_iter().map(polygon_from).collect::<Result<_, _>>().map(Self)
            }
            one => Ok(Self(vec![polygon_from(one)?])),
        }
    }
}

impl Serialize for Polygons {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if let [only] = &self.0[..] { only.serialize(output) } else { self.0.serialize(output) }
    }
}

impl TryFrom<Value> for AvoidList {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let is_list = !is_one_polygon(&value);
        let entry = |value: Value| match value {
            Value::String(pattern) => Ok(Avoided::Pattern(pattern)),
            other => polygon_from(other).map(Avoided::Polygon),
        };
        match value {
            Value::Array(all) if is_list => all.into_iter().map(entry).collect::<Result<_, _>>().map(Self),
            one => Ok(Self(vec![entry(one)?])),
        }
    }
}

impl AvoidList {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn polygons(&self) -> impl Iterator<Item = &Vec<GroundPoint>> {
        self.0.iter().filter_map(|own| if let Avoided::Polygon(points) = own { Some(points) } else { None })
    }

    pub fn patterns(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter_map(|own| if let Avoided::Pattern(pattern) = own { Some(pattern) } else { None })
    }
}

impl Polygons {
    /// Returns the key of one of its polygons.
    pub fn key(&self, key: &str, index: usize) -> String {
        if self.0.len() == 1 { key.to_owned() } else { format!("{key}[{index}]") }
    }

    pub(super) fn check(&self, key: &str) -> Result<()> {
        at_key(key, limits::POLYGONS.check(self.0.len()))?;
        self.0.iter().enumerate().try_for_each(|(index, points)| check_polygon(&self.key(key, index), points))
    }
}
