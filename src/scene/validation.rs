//! Refuses a scene file whose values are out of range, or whose keys do not go together.

use super::checks::{at_key, check_numbers, check_polygon};
use super::description::{
    CharacterSource, GroupDescription, Layout, LightDescription, Placements, SceneDescription, VERSION,
};
use super::direction::Avoided;
use super::ground_point::{GroundPoint, corners};
use crate::base::error::{invalid, require};
use crate::base::limits;
use crate::{Camera, Result};
use glam::Vec3;

fn check_size(key: &str, size: Option<f32>) -> Result<()> {
    check_numbers(key, &size)?;
    require!(size.is_none_or(|size| size > 0.0), "{key}: it must be positive");
    Ok(())
}

impl SceneDescription {
    pub fn check(&self) -> Result<()> {
        let version = self.version;
        require!(version == VERSION, "version: it is {version}, and this release reads {VERSION}");
        at_key("set", limits::SET_PIECES.check(self.set.len()))?;
        at_key("groups", limits::GROUPS.check(self.groups.len()))?;
        for (index, set_model) in self.set.iter().enumerate() {
            check_numbers(&format!("set[{index}].position"), &set_model.position)?;
            check_numbers(&format!("set[{index}].heading"), [&set_model.heading])?;
            check_size(&format!("set[{index}].scale"), Some(set_model.scale))?;
        }
        let mut everyone = 0u64;
        for (index, group) in self.groups.iter().enumerate() {
            group.check().map_err(|error| invalid!("groups[{index}].{error}"))?;
            everyone = everyone.saturating_add(group.count.unwrap_or(0));
            at_key(format!("groups[{index}].count"), limits::CHARACTERS.check(everyone))?;
        }
        for (index, key) in self.camera.iter().enumerate() {
            at_key(format!("camera[{index}].time"), limits::check_seconds(key.time))?;
            check_numbers(&format!("camera[{index}]"), key.eye.iter().chain(&key.target))?;
            require!(key.eye != key.target, "camera[{index}]: its eye is on its target");
            let camera = Camera { field_of_view: key.field_of_view, ..Camera::default() };
            at_key(format!("camera[{index}].field_of_view"), camera.check())?;
        }
        let mut times: Vec<f32> = self.camera.iter().map(|key| key.time).collect();
        times.sort_by(f32::total_cmp);
        if let Some(pair) = times.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(invalid!("camera: two keys have the time {}", pair[0]));
        }
        at_key("duration", limits::check_seconds(self.duration.unwrap_or(0.0)))?;
        check_size("duration", self.duration)?;
        let LightDescription { direction, haze, exposure, .. } = self.light;
        require!(
            direction.is_none_or(|to| Vec3::from(to).try_normalize().is_some()),
            "light.direction: it points nowhere"
        );
        require!(
            haze.is_none_or(|haze| haze >= 0.0 && haze.is_finite()),
            "light.haze: it is a distance, or 0 for none"
        );
        require!(exposure.abs() <= 32.0, "light.exposure: it must be from -32 to 32 stops");
        self.shuffle.check().map_err(|error| invalid!("shuffle.{error}"))
    }
}

impl GroupDescription {
    /// Validates the group. Each error starts with the key that is at fault.
    fn check(&self) -> Result<()> {
        self.layout.map_or(Ok(()), |layout| self.check_layout(layout))?;
        let regions = [
            ("area", self.area.is_some()),
            ("path", self.path.is_some()),
            ("places", self.places.is_some()),
            ("from", self.from.is_some()),
        ];
        let given: Vec<&str> = regions.iter().filter(|region| region.1).map(|region| region.0).collect();
        if let [first, second, ..] = given[..] {
            return Err(invalid!(
                "{first}: a group has only one of area, path, places and from, but this has {second} too"
            ));
        }
        require!(
            self.variation.is_none_or(|amount| (0.0..=1.0).contains(&amount)),
            "variation: it must be from 0 to 1"
        );
        require!(
            self.ages.is_none_or(|[least, most]| 0.0 <= least && least <= most),
            "ages: give two numbers of years, the lesser first"
        );
        require!(
            self.together.is_none_or(|most| (1..=8).contains(&most)),
            "together: it must be from 1 to 8"
        );
        require!(
            self.width.is_none() || self.path.is_some(),
            "width: it is that of a path, and there is none"
        );
        require!(self.width.is_none_or(|width| width >= 0.0), "width: it must not be negative");
        check_numbers("width", &self.width)?;
        check_size("scale", self.scale)?;
        check_numbers("floor", &self.floor)?;
        check_numbers("face", self.face.iter().flat_map(GroundPoint::numbers))?;
        if let Some(Placements::Listed(places)) = &self.places {
            check_numbers("places", places.iter().flatten())?;
        }
        at_key("path", limits::POINTS.check(self.path.as_ref().map_or(0, Vec::len)))?;
        check_numbers("path", self.path.iter().flatten().flat_map(GroundPoint::numbers))?;
        require!(
            self.path.as_ref().is_none_or(|path| corners(path).len() >= 2),
            "path: it needs two different points"
        );
        self.area.as_ref().map_or(Ok(()), |area| check_polygon("area", area))?;
        self.check_direction()?;
        if let Some(CharacterSource::Shape(shape)) = &self.character {
            at_key("character", shape.check())?;
        }
        for (index, edit) in self.people.iter().enumerate() {
            at_key(format!("people[{index}].shape"), edit.shape.check())?;
            at_key(format!("people[{index}].instance"), edit.instance.map_or(Ok(()), |one| one.check()))?;
        }
        Ok(())
    }

    /// Refuses the keys that the group's layout has no use for.
    fn check_layout(&self, layout: Layout) -> Result<()> {
        let is_varied = layout == Layout::Crowd;
        let unusable = [
            ("area", self.area.is_some()),
            ("path", self.path.is_some()),
            ("floor", self.floor.is_some()),
            ("face", self.face.is_some()),
            ("together", self.together.is_some()),
            ("scale", self.scale.is_some()),
            ("from", self.from.is_some()),
            ("to", self.to.is_some()),
            ("avoid", !self.avoid.is_empty()),
            ("cues", !self.cues.is_empty()),
            ("places", self.places.is_some() && layout != Layout::Instances),
            ("people", !self.people.is_empty() && layout == Layout::Single),
            ("count", self.count.is_some() && !is_varied),
            ("seed", self.seed.is_some() && !is_varied),
            ("variation", self.variation.is_some() && !is_varied),
            ("population", self.population.is_some() && !is_varied),
            ("ages", self.ages.is_some() && !is_varied),
        ];
        if let Some((key, _)) = unusable.iter().find(|(_, is_given)| *is_given) {
            return Err(invalid!("{key}: the group's layout has no use for it; take one of the two out"));
        }
        require!(
            self.places.is_some() || layout != Layout::Instances,
            "layout: \"instances\" needs \"places\""
        );
        require!(self.clips.len() < 2, "clips: a group with a layout plays one clip");
        Ok(())
    }

    /// Each error starts with the key that is at fault.
    fn check_direction(&self) -> Result<()> {
        self.from.as_ref().map_or(Ok(()), |from| from.check("from"))?;
        self.goals().try_for_each(|(key, to)| to.check(&key))?;
        for (key, is_given) in [("start", self.start.is_some()), ("rate", self.rate.is_some())] {
            require!(
                !is_given || self.from.is_some(),
                "{key}: it is for people who enter, and the group has no \"from\""
            );
        }
        for (key, is_given) in [("then", self.then.is_some()), ("pick", self.pick.is_some())] {
            require!(
                !is_given || self.has_goal(),
                "{key}: it is for people with a goal, and the group has no \"to\""
            );
        }
        at_key("start", limits::check_seconds(self.start.unwrap_or(0.0)))?;
        require!(self.rate.is_none_or(|rate| rate > 0.0 && rate.is_finite()), "rate: it must be positive");
        at_key("avoid", limits::POLYGONS.check(self.avoid.0.len()))?;
        for (index, avoided) in self.avoid.0.iter().enumerate() {
            if let Avoided::Polygon(points) = avoided {
                check_polygon(&format!("avoid[{index}]"), points)?;
            }
        }
        at_key("cues", limits::CUES.check(self.cues.len()))?;
        for (index, cue) in self.cues.iter().enumerate() {
            at_key(format!("cues[{index}].time"), limits::check_seconds(cue.time))?;
            at_key(format!("cues[{index}].spread"), limits::check_seconds(cue.spread.unwrap_or(0.0)))?;
            check_numbers(&format!("cues[{index}].face"), cue.face.iter().flat_map(GroundPoint::numbers))?;
            require!(
                cue.to.is_some() || cue.then.is_none() && cue.pick.is_none(),
                "cues[{index}]: \"then\" and \"pick\" are for a goal, and the cue has no \"to\""
            );
        }
        Ok(())
    }
}
