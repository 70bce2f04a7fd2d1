//! Makes the ground of each simulated group: its outline, the navmesh that it shares, and the floor that it starts on.

use super::agent_group::AgentGroup;
use super::checks::at_key;
use super::description::{GroupDescription, SceneDescription};
use super::direction::AvoidList;
use super::ground_geometry::{Rect, Route};
use super::ground_point::{GroundPoint, corners};
use super::navigation::{AgentSize, AvoidedArea, NavMesh, Region, Triangle, build_outlines, needs_ground};
use super::set_geometry::{collision_mesh, matches, set_names};
use super::simulation::Ground;
use crate::base::limits;
use crate::base::names::suggest;
use crate::{Crowd, Result, Warning};
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::sync::Arc;

/// The highest step that walking agents climb, as a fraction of their height.
const MAX_STEP_HEIGHT: f32 = 0.21;
/// The highest step between the tiers that a standing group spreads over, as a fraction of their height.
const MAX_TIER_HEIGHT: f32 = 0.37;
/// In radii: the side of each person's square in a group with no area, and the width of a path that gives none.
const DEFAULT_ROOM: f32 = 7.0;
const DEFAULT_PATH_WIDTH: f32 = 8.0;
/// In radii: the navmesh reaches this far beyond a group's own region, and at first this far beyond its goals.
const MARGIN: f32 = 8.0;
const DETOUR: f32 = 160.0;
/// Bodies whose sizes are within this ratio share a navmesh.
const SIZE_RATIO: f32 = 1.3;

pub(super) struct Grounds {
    pub of_groups: Vec<Ground>,
    /// Each group that is simulated keeps within its rectangle.
    pub bounds: Vec<Rect>,
    /// Whether some group stands on an invisible floor, for want of one in the set.
    pub has_invisible_floor: bool,
    pub warnings: Vec<Warning>,
}

fn region(group: &GroupDescription, agents: &AgentGroup) -> Region {
    let radius = agents.radius();
    match (&group.area, &group.path, &group.from) {
        (Some(area), ..) => Region::Areas(vec![corners(area)]),
        (_, Some(path), _) => Region::Path(Route::new(
            corners(path),
            group.width.unwrap_or(DEFAULT_PATH_WIDTH * radius),
            radius,
        )),
        (.., Some(from)) => Region::Areas(from.0.iter().map(|points| corners(points)).collect()),
        _ => {
            let half = DEFAULT_ROOM * radius * (agents.people.len() as f32).sqrt().max(3.0) / 2.0;
            Region::Areas(vec![Rect::around([Vec2::ZERO]).grown(half).corners().into()])
        }
    }
}

fn size_of(agents: &AgentGroup, group: &GroupDescription) -> AgentSize {
    let walks = agents.has_moving_agents()
        || group.has_goal()
        || agents.cue_clips.iter().flatten().any(|&clip| agents.gaits[clip as usize].is_some());
    AgentSize {
        radius: agents.radius(),
        height: agents.height(),
        step: agents.height() * if walks { MAX_STEP_HEIGHT } else { MAX_TIER_HEIGHT },
    }
}

fn is_alike(one: AgentSize, other: AgentSize) -> bool {
    let is_near = |a: f32, b: f32| a.max(b) <= SIZE_RATIO * a.min(b);
    is_near(one.radius, other.radius) && is_near(one.height, other.height) && is_near(one.step, other.step)
}

impl Grounds {
    /// `reach` scales how far the navmeshes go beyond the groups' goals, for the ways that lead round something.
    pub fn new(
        scene: &SceneDescription,
        agent_groups: &[Option<AgentGroup>],
        set: &[Crowd],
        reach: f32,
    ) -> Result<Self> {
        let groups: Vec<Option<(&GroupDescription, &AgentGroup)>> = scene
            .groups
            .iter()
            .zip(agent_groups)
            .map(|(group, agents)| Some((group, agents.as_ref().filter(|own| !own.people.is_empty())?)))
            .collect();
        let request = |own: &Option<(_, &AgentGroup)>| {
            own.filter(|own| !own.1.is_placed).map(|(group, agents)| (region(group, agents), agents.radius()))
        };
        let outlines = build_outlines(&Vec::from_iter(groups.iter().map(request)));
        let mut grounds = Self {
            of_groups: Vec::new(),
            bounds: Vec::new(),
            has_invisible_floor: false,
            warnings: Vec::new(),
        };
        let (mut avoid_lists, mut users): (Vec<&AvoidList>, Vec<_>) = (Vec::new(), Vec::new());
        for (index, (own, outline)) in groups.into_iter().zip(outlines).enumerate() {
            grounds.of_groups.push(Ground { outline: outline.clone(), ..Ground::default() });
            let Some((group, agents)) = own.filter(|(group, _)| outline.is_some() || group.has_script())
            else {
                continue;
            };
            let start = match &outline {
                Some(outline) => Rect { low: outline.grid.corner, high: outline.grid.far_corner() },
                None => Rect::around(agents.people.iter().map(|person| person.start.place.xz()))
                    .grown(MARGIN * agents.radius()),
            };
            let goals = group
                .goals()
                .flat_map(|(_, to)| &to.0)
                .chain(group.avoid.polygons())
                .flatten()
                .map(|point| point.place);
            let whole = Rect::around(goals.chain(start.corners()));
            let bounds = if group.has_goal() {
                whole.grown(reach * (DETOUR * agents.radius()).max(whole.size().length() / 4.0))
            } else {
                start
            };
            grounds.bounds.push(bounds);
            if !group.avoid.is_empty() {
                let zone =
                    avoid_lists.iter().position(|&known| *known == group.avoid).unwrap_or(avoid_lists.len());
                avoid_lists.extend((zone == avoid_lists.len()).then_some(&group.avoid));
                at_key(format!("groups[{index}].avoid"), limits::AVOID_LISTS.check(avoid_lists.len()))?;
                grounds.of_groups[index].avoided = 1 << zone;
                grounds.warn_of_patterns(index, &group.avoid, set);
            }
            if group.has_goal() || outline.is_some() && (!set.is_empty() || !group.avoid.is_empty()) {
                users.push((index, group, agents, bounds));
            }
        }
        let Some(height) = users.iter().map(|user| user.2.height()).reduce(f32::min) else {
            return Ok(grounds);
        };
        let all_bounds: Vec<Rect> = users
            .iter()
            .map(|user| {
                size_of(user.2, user.1).surroundings(user.3).grown(SIZE_RATIO * 30.0 * user.2.radius())
            })
            .collect();
        let collision =
            Arc::new(at_key("set", collision_mesh(set, Some(&all_bounds), &avoid_lists, height))?);

        // Each group has the height of its invisible floor, if it needs one.
        let mut floors = vec![None; scene.groups.len()];
        for &(index, group, agents, _) in &users {
            let places = || agents.people.iter().map(|person| person.start.place);
            let samples = grounds.of_groups[index]
                .outline
                .as_ref()
                .map_or_else(|| places().take(1024).map(Vec3::xz).collect(), |own| own.samples());
            let height = if agents.is_placed {
                places().map(|place| place.y).reduce(f32::min)
            } else {
                group.floor_height()
            };
            if needs_ground(&collision, &samples, size_of(agents, group), height.is_some()) {
                floors[index] = Some(height.unwrap_or(0.0));
                grounds.has_invisible_floor = true;
                // A few props are not meant to have a floor, but a large set is.
                if set_is_larger(set, Rect::around(samples)) {
                    let repair = format!(
                        "the set has no floor under most of it, so there it is at a height of {}",
                        height.unwrap_or(0.0)
                    );
                    grounds.warnings.push(Warning::repaired(format!("groups[{index}]"), repair));
                }
            }
        }
        let area = |points: &Vec<GroundPoint>, zone: usize| AvoidedArea {
            corners: corners(points),
            bounds: Rect::around(corners(points)),
            height: GroundPoint::mean_height(points),
            zones: 1 << zone,
        };
        let avoided: Vec<AvoidedArea> = avoid_lists
            .iter()
            .enumerate()
            .flat_map(|(zone, list)| list.polygons().map(move |own| area(own, zone)))
            .collect();
        while let Some((size, floor)) = users.first().map(|user| (size_of(user.2, user.1), floors[user.0])) {
            let alike: Vec<_> = users
                .extract_if(.., |user| is_alike(size, size_of(user.2, user.1)) && floors[user.0] == floor)
                .collect();
            let wanted: Vec<Rect> = alike.iter().map(|user| user.3).collect();
            let with_floor = |height: f32| {
                let whole =
                    size.surroundings(Rect::around(wanted.iter().flat_map(Rect::corners))).grown(size.radius);
                let [a, b, c, d] = whole.corners().map(|corner| Vec3::new(corner.x, height, corner.y));
                Arc::new(
                    collision.with(
                        [[a, c, b], [a, d, c]].map(|corners| Triangle { corners, zones: 0 }).into_iter(),
                    ),
                )
            };
            let mesh = Arc::new(at_key(
                "set",
                NavMesh::new(
                    floor.map_or_else(|| Arc::clone(&collision), with_floor),
                    size,
                    &avoided,
                    &wanted,
                ),
            )?);
            alike.iter().for_each(|user| grounds.of_groups[user.0].mesh = Some(Arc::clone(&mesh)));
        }
        Ok(grounds)
    }

    fn warn_of_patterns(&mut self, index: usize, list: &AvoidList, set: &[Crowd]) {
        let names = set_names(set);
        for pattern in
            list.patterns().filter(|pattern| !names.iter().map(String::as_str).any(matches(pattern)))
        {
            let repair = format!(
                "{pattern:?} does nothing, since the set has no such part or material{}",
                suggest(pattern, &names)
            );
            self.warnings.push(Warning::repaired(format!("groups[{index}].avoid"), repair));
        }
    }
}

/// Returns a rectangle that holds the whole set.
pub(super) fn set_bounds(set: &[Crowd]) -> Rect {
    let spheres = set.iter().flat_map(Crowd::world_bounds).map(|(_, own)| own);
    Rect::around(spheres.flat_map(|own| [own.center.xz() - own.radius, own.center.xz() + own.radius]))
}

fn set_is_larger(set: &[Crowd], region: Rect) -> bool {
    set.iter().flat_map(Crowd::world_bounds).any(|(_, own)| own.radius > region.size().length())
}
