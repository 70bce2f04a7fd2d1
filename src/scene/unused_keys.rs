//! Warnings for the keys of a group that have no effect.

use super::agent_group::AgentGroup;
use super::description::GroupDescription;
use crate::{CharacterShape, Warning};

/// Returns the warnings for a simulated group, whose people must have been spawned already.
pub(super) fn unused_keys(index: usize, group: &GroupDescription, agent_group: &AgentGroup) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |key: &str, reason: &str| {
        let place = format!("groups[{index}].{key}");
        warnings.push(Warning::repaired(place, format!("it does nothing, since {reason}")));
    };
    let is_in_rings = group.together.is_some_and(|most| most > 1);
    if agent_group.is_placed {
        for (key, is_given) in [("together", is_in_rings), ("floor", group.floor.is_some())] {
            if is_given {
                warn(key, "everyone has a place");
            }
        }
    } else if !agent_group.people.is_empty() {
        let all_walk = agent_group.people.iter().all(|person| person.ground_speed.is_some());
        for (key, is_given) in
            [("together", is_in_rings), ("face", group.face.is_some() && !group.has_goal())]
        {
            if is_given && all_walk {
                warn(
                    key,
                    "it is for those who stand, and everyone walks; add a clip such as \"idle\" to \"clips\"",
                );
            }
        }
        if let Some(wanted) = group.floor {
            let heights = agent_group.people.iter().map(|person| person.start.place.y);
            let nearest =
                heights.min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs())).unwrap_or(wanted);
            if (nearest - wanted).abs() > agent_group.height() {
                let reason =
                    format!("the set has no floor near a height of {wanted}; the nearest is at {nearest:.2}");
                warn("floor", &reason);
            }
        }
    }
    if let Some(place) = group.people.iter().position(|edit| edit.instance.is_some()) {
        let reason = "only the people of a group with a \"layout\" can be moved one by one";
        warn(&format!("people[{place}].instance"), reason);
    }
    warnings
}

/// Warnings for what a person's own shape sets that only a whole group can have.
pub(super) fn unused_person_keys(
    index: usize,
    group: &GroupDescription,
    shape: &CharacterShape,
) -> Vec<Warning> {
    const REASON: &str = "it does nothing, since a person has only sliders, proportions, colours and parts of their own; give them a group";
    let keys = group.people.iter().enumerate().flat_map(|(place, edit)| {
        group_keys(&edit.shape, shape).map(move |key| format!("groups[{index}].people[{place}].shape.{key}"))
    });
    keys.map(|key| Warning::repaired(key, REASON)).collect()
}

/// The keys that only a whole group can have, and that a person's shape sets otherwise than the group's does.
fn group_keys(own: &CharacterShape, group: &CharacterShape) -> impl Iterator<Item = &'static str> {
    let keys = [
        ("target", own.target.is_some() && own.target != group.target),
        ("wear", own.wear.iter().any(|wear| group.wear.iter().all(|other| other.file != wear.file))),
        (
            "animations",
            own.animations.iter().any(|clips| group.animations.iter().all(|other| other.file != clips.file)),
        ),
        ("variety", !own.variety.is_empty() && own.variety != group.variety),
        ("humanoid", !own.humanoid.is_empty() && own.humanoid != group.humanoid),
        ("skinning", own.skinning.is_some() && own.skinning != group.skinning),
        ("in_place", own.in_place && !group.in_place),
        ("pair", own.pair && !group.pair),
        ("synthesize", own.synthesize && !group.synthesize),
        ("transfer", !own.transfer && group.transfer),
        ("transfer_all", own.transfer_all && !group.transfer_all),
        ("bake", own.bake && !group.bake),
    ];
    keys.into_iter().filter_map(|(key, differs)| differs.then_some(key))
}
