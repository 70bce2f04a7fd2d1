//! What the editor shows of a group's navigation: the floor that it can walk on, and the ways to its goals.

use super::navigation::{Lane, NavMesh, OFF_MESH};
use super::shot::Shot;
use glam::{Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

/// This many ways are traced to each goal, each for at most this many strides of two radii.
const WAYS: usize = 7;
const MAX_STRIDES: usize = 4000;

/// One convex polygon of the walkable floor.
pub(crate) struct FloorPolygon {
    /// Each corner says whether the side that starts there is a wall.
    pub corners: Vec<(Vec3, bool)>,
    pub is_avoided: bool,
}

impl Shot {
    fn mesh_of(&self, group: usize) -> Option<&NavMesh> {
        self.runtime.simulation.groups.get(group)?.ground.mesh.as_deref()
    }

    /// Returns the floor that a group can get to.
    pub(crate) fn walkable_floor(&self, group: usize) -> Vec<FloorPolygon> {
        let Some((mesh, Some(agents))) = self.mesh_of(group).zip(self.runtime.agent_groups.get(group)) else {
            return Vec::new();
        };
        let starts = agents
            .people
            .iter()
            .take(4096)
            .filter_map(|person| mesh.polygons.get(person.start.polygon as usize));
        let (islands, avoided): (FxHashSet<u32>, _) =
            (starts.map(|own| own.island).collect(), self.runtime.simulation.groups[group].ground.avoided);
        let polygon = |(index, own): (u32, &super::navigation::Polygon)| FloorPolygon {
            corners: mesh.sides(index).map(|(edge, _)| (edge.start, edge.neighbor == OFF_MESH)).collect(),
            is_avoided: own.zones & avoided != 0,
        };
        (0..).zip(&mesh.polygons).filter(|(_, own)| islands.contains(&own.island)).map(polygon).collect()
    }

    /// Returns some of the ways that a group takes to its goals, each of which goes on from where the one before ended.
    pub(crate) fn routes(&self, group: usize) -> Vec<Vec<Vec3>> {
        let simulation = &self.runtime.simulation;
        let script = simulation.groups.get(group).and_then(|setup| setup.script.as_ref());
        let (Some(mesh), Some((script, _)), Some(Some(agents))) =
            (self.mesh_of(group), script, self.runtime.agent_groups.get(group))
        else {
            return Vec::new();
        };
        let radius = mesh.size.radius;
        let way = |index: usize| {
            let start = agents.people[index * agents.people.len() / WAYS].start;
            let lane = Lane {
                across: (index as f32 + 0.5) / WAYS as f32,
                width: Lane::width_for(script.count, radius),
                radius,
            };
            let (mut polygon, mut place, mut points) = (start.polygon, start.place.xz(), vec![start.place]);
            for orders in script.orders.iter().chain(script.cues.iter().flat_map(|cue| &cue.orders)) {
                let field = &simulation.fields[orders.first_field as usize + index % orders.fields as usize];
                for _ in 0..MAX_STRIDES {
                    if field.goal.outline_at(polygon, place).is_some() {
                        break;
                    }
                    let step =
                        (field.waypoint(polygon, place, lane).0 - place).clamp_length_max(2.0 * radius);
                    (polygon, place) = mesh.slide(polygon, place + step);
                    points.push(Vec3::new(place.x, mesh.height(polygon, place), place.y));
                }
            }
            points
        };
        (0..WAYS).map(way).collect()
    }
}
