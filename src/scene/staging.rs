//! Stages one simulated group on its ground: finds its goals, checks that it can reach them, and spawns its people.

use super::agent_group::{AgentGroup, Person};
use super::description::GroupDescription;
use super::direction::{Pick, Polygons, Then};
use super::ground_geometry::{centroid, polygon_area};
use super::ground_point::{GroundPoint, corners};
use super::navigation::{
    Floor, FlowField, Goal, NavMesh, Piece, PortalGraph, Region, choose_floor, pieces_within, trace_path,
};
use super::simulation::{Cue, Entrance, Ground, Orders, Script};
use super::spawner::{OccupancyGrid, Spawner};
use crate::base::error::{invalid, require};
use crate::{Error, Result};
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Placing discs at random fills about this fraction of an area.
const MAX_PACKING_DENSITY: f32 = 0.55;
/// Mixed into a group's seed for the spawner's random stream.
const SPAWN_STREAM: u64 = 0x706c_6163_6573_3031;
/// An entrance has at most this many places to enter at.
const MAX_ENTRY_PLACES: usize = 4096;
/// By default one person enters in a second for each this many radii of an entrance's width.
const ENTRY_WIDTH: f32 = 4.0;

/// The flow fields of a scene. Groups with the same goal share one.
#[derive(Default)]
pub(super) struct Routes {
    pub fields: Vec<FlowField>,
    graphs: Vec<Arc<PortalGraph>>,
    /// Whether a goal that could not be reached might be on a larger navmesh.
    pub needs_more_reach: bool,
}

/// One polygon of a goal, with its height and its pieces of the navmesh.
type Target = (Vec<Vec2>, Option<f32>, Vec<Piece>);

pub(super) struct Staging<'a> {
    pub group: &'a GroupDescription,
    pub agents: &'a mut AgentGroup,
    pub ground: &'a Ground,
    pub routes: &'a mut Routes,
}

fn named(place: Vec3) -> String {
    format!("[{:.1}, {:.1}, {:.1}]", place.x, place.y, place.z)
}

fn middle_of(pieces: &[Piece]) -> Option<Vec3> {
    let largest = pieces.iter().max_by(|a, b| a.area.total_cmp(&b.area))?;
    Some(centroid(&largest.corners).extend(largest.height).xzy())
}

impl Routes {
    /// Starts from the flow fields of an earlier staging.
    pub fn of(fields: Vec<FlowField>) -> Self {
        let graphs = fields.iter().map(|field| Arc::clone(&field.goal.graph)).collect();
        Self { fields, graphs, needs_more_reach: false }
    }

    /// Returns the index of the first of these goals' flow fields, which follow each other.
    fn fields_for(&mut self, mesh: &Arc<NavMesh>, goals: Vec<Vec<Target>>, avoided: u64) -> u32 {
        let graph =
            self.graphs.iter().find(|graph| Arc::ptr_eq(&graph.mesh, mesh)).cloned().unwrap_or_else(|| {
                self.graphs.push(Arc::new(PortalGraph::new(Arc::clone(mesh))));
                Arc::clone(&self.graphs[self.graphs.len() - 1])
            });
        let goals: Vec<Goal> =
            goals.into_iter().map(|targets| Goal::new(Arc::clone(&graph), targets, avoided)).collect();
        let are_same =
            |known: &[FlowField]| known.iter().zip(&goals).all(|(field, goal)| field.goal.is(goal));
        self.fields.windows(goals.len()).position(are_same).unwrap_or_else(|| {
            let first = self.fields.len();
            self.fields.extend(goals.into_iter().map(|goal| FlowField::new(Arc::new(goal), Arc::default())));
            first
        }) as u32
    }
}

impl Staging<'_> {
    /// Gives each person a spawn point, and returns the group's script if it has one. Each error starts with the key that
    /// is at fault.
    pub fn stage(mut self, occupancy: &mut OccupancyGrid) -> Result<Option<Script>> {
        let (group, ground) = (self.group, self.ground);
        let mut starts = ground.mesh.as_deref().map(|mesh| self.starts(mesh)).transpose()?;
        let mut all_orders = Vec::new();
        if let (Some(mesh), Some((floor, pieces))) = (&ground.mesh, &mut starts) {
            let options = group
                .to
                .iter()
                .map(|_| (None, None))
                .chain(group.cues.iter().filter(|cue| cue.to.is_some()).map(|cue| (cue.pick, cue.then)));
            for ((key, to), (pick, then)) in group.goals().zip(options) {
                let targets = self.targets(mesh, &key, to, pieces)?;
                let goals = if pick.or(group.pick) == Some(Pick::Any) {
                    targets.into_iter().map(|own| vec![own]).collect()
                } else {
                    vec![targets]
                };
                let fields = goals.len() as u32;
                let first_field = self.routes.fields_for(mesh, goals, ground.avoided);
                all_orders.push(Orders {
                    first_field,
                    fields,
                    then: then.or(group.then).unwrap_or_default(),
                });
                self.keep_reachable(mesh, &key, (first_field, fields), pieces)?;
            }
            if let Floor::Area(polygons, _) = floor {
                polygons
                    .retain(|polygon| pieces.binary_search_by_key(polygon, |piece| piece.polygon).is_ok());
            }
        }
        let floor = starts.as_ref().map(|(floor, _)| floor);
        let entrance = self.spawn(floor, occupancy)?;
        if !group.has_script() {
            return Ok(None);
        }
        let mut homes = 0..0;
        if let (Some(mesh), Some((_, pieces))) = (&ground.mesh, starts) {
            let islands: FxHashSet<u32> =
                pieces.iter().map(|piece| mesh.polygon(piece.polygon).island).collect();
            if let Some(person) =
                self.agents.people.iter().find(|own| {
                    group.has_goal() && !islands.contains(&mesh.polygon(own.start.polygon).island)
                })
            {
                self.routes.needs_more_reach = true;
                return Err(invalid!(
                    "{}: no way leads from {} to the group's goal",
                    self.key(),
                    named(person.start.place)
                ));
            }
            if all_orders.iter().any(|orders| orders.then == Then::Return) {
                require!(
                    group.path.is_none() && group.places.is_none(),
                    "then: to \"return\", a group needs an \"area\" or a \"from\" to go back to"
                );
                let goals: Vec<Vec<Target>> = self.home(mesh).into_iter().map(|own| vec![own]).collect();
                let (count, first) =
                    (goals.len() as u32, self.routes.fields_for(mesh, goals, ground.avoided));
                homes = first..first + count;
            }
        }
        let mut all_orders = all_orders.into_iter();
        let orders = group.to.as_ref().and_then(|_| all_orders.next());
        let cue = |(cue, clips): (&super::direction::CueDescription, &Vec<u32>)| Cue {
            time: cue.time,
            spread: cue.spread.unwrap_or(0.0),
            clips: clips.clone(),
            face: cue.face.map(|point| point.place),
            orders: cue.to.as_ref().and_then(|_| all_orders.next()),
        };
        let mut cues: Vec<Cue> = group.cues.iter().zip(&self.agents.cue_clips).map(cue).collect();
        cues.sort_by(|a, b| a.time.total_cmp(&b.time));
        let (count, gaits, idle) =
            (self.agents.people.len(), self.agents.gaits.clone(), self.agents.idle.map(|clip| clip as u32));
        Ok(Some(Script {
            count,
            entrance,
            orders,
            homes,
            face: group.face.map(|point| point.place),
            cues,
            gaits,
            idle,
        }))
    }

    /// Returns the key that says where the group starts.
    fn key(&self) -> &'static str {
        let GroupDescription { area, path, from, places, .. } = self.group;
        let keys = [
            ("area", area.is_some()),
            ("path", path.is_some()),
            ("from", from.is_some()),
            ("places", places.is_some()),
        ];
        keys.into_iter().find(|key| key.1).map_or("count", |key| key.0)
    }

    /// Returns the polygons that the group starts in, each with its height.
    fn start_areas(&self) -> Vec<(Vec<Vec2>, Option<f32>)> {
        let group = self.group;
        match (&group.from, self.ground.outline.as_ref().map(|outline| &outline.region)) {
            (Some(from), _) => from
                .0
                .iter()
                .map(|own| (corners(own), group.floor.or(GroundPoint::mean_height(own))))
                .collect(),
            (_, Some(Region::Areas(polygons))) => {
                polygons.iter().map(|own| (own.clone(), group.floor_height())).collect()
            }
            _ => Vec::new(),
        }
    }

    fn home(&self, mesh: &NavMesh) -> Vec<Target> {
        let target = |(outline, height): (Vec<Vec2>, Option<f32>)| {
            let pieces = choose_floor(mesh, pieces_within(mesh, &outline), height);
            (outline, height, pieces)
        };
        self.start_areas().into_iter().map(target).collect()
    }

    /// Returns the floor that the group starts on, and pieces of it, which are sorted by their polygons.
    fn starts(&mut self, mesh: &NavMesh) -> Result<(Floor, Vec<Piece>)> {
        let at = |polygon: u32, place: Vec3| Piece {
            polygon,
            corners: vec![place.xz()],
            area: 0.0,
            height: place.y,
        };
        let (key, mut pieces) = (self.key(), Vec::new());
        let floor = match self.ground.outline.as_ref().map(|outline| &outline.region) {
            Some(Region::Path(route)) => {
                let floor = trace_path(mesh, route, self.group.floor_height());
                for fraction in (0..256u16).map(|sample| f32::from(sample) / 256.0) {
                    let point = route.center_at(fraction * route.length());
                    pieces.extend(
                        floor
                            .at(mesh, point, fraction)
                            .map(|(polygon, height)| at(polygon, point.extend(height).xzy())),
                    );
                }
                floor
            }
            Some(Region::Areas(_)) => {
                for (index, (.., own)) in self.home(mesh).into_iter().enumerate() {
                    let key = self.group.from.as_ref().map_or(key.to_owned(), |from| from.key(key, index));
                    require!(!own.is_empty(), "{key}: the set has no floor there with room to stand");
                    pieces.extend(own);
                }
                let is_avoided = |piece: &Piece| mesh.polygon(piece.polygon).zones & self.ground.avoided != 0;
                if !pieces.iter().all(is_avoided) {
                    pieces.retain(|piece| !is_avoided(piece));
                }
                pieces.sort_by_key(|piece| piece.polygon);
                Floor::Area(pieces.iter().map(|piece| piece.polygon).collect(), self.start_areas())
            }
            None => {
                for person in &mut self.agents.people {
                    let place = person.start.place;
                    let nearest = mesh.nearest(place, mesh.size.height).ok_or_else(|| {
                        invalid!("places: the set has no floor near {} to walk from", named(place))
                    })?;
                    person.start.polygon = nearest.0;
                    pieces.push(at(nearest.0, place));
                }
                Floor::Path(vec![None])
            }
        };
        require!(!floor.is_empty(), "{key}: the set has no floor there with room to stand");
        pieces.sort_by_key(|piece| piece.polygon);
        Ok((floor, pieces))
    }

    /// A polygon with no height is on a floor that the group can walk to.
    fn targets(&mut self, mesh: &NavMesh, key: &str, to: &Polygons, starts: &[Piece]) -> Result<Vec<Target>> {
        let island = |piece: &Piece| mesh.polygon(piece.polygon).island;
        let islands: FxHashSet<u32> = starts.iter().map(island).collect();
        let mut target = |(index, points): (usize, &Vec<GroundPoint>)| {
            let (key, outline, height) =
                (to.key(key, index), corners(points), GroundPoint::mean_height(points));
            let all = pieces_within(mesh, &outline);
            let mut pieces = choose_floor(mesh, all.clone(), height);
            let place = middle_of(&pieces).ok_or_else(|| {
                let middle = centroid(&outline);
                invalid!("{key}: the set has no floor with room to stand at [{:.1}, {:.1}], so no way leads there{}", middle.x, middle.y, self.origin(starts))
            })?;
            let is_cut =
                |pieces: &[Piece]| pieces.iter().any(|piece| mesh.islands[island(piece) as usize].is_cut);
            let may_join = is_cut(&pieces) && is_cut(starts);
            if height.is_none() {
                pieces = choose_floor(
                    mesh,
                    all.into_iter().filter(|piece| islands.contains(&island(piece))).collect(),
                    None,
                );
            }
            pieces.retain(|piece| islands.contains(&island(piece)));
            if pieces.is_empty() {
                self.routes.needs_more_reach = may_join;
                return Err(invalid!(
                    "{key}: no way leads to {}{}{}",
                    named(place),
                    self.origin(starts),
                    abilities(mesh)
                ));
            }
            Ok((outline, height, pieces))
        };
        to.0.iter().enumerate().map(&mut target).collect()
    }

    fn origin(&self, starts: &[Piece]) -> String {
        let key = if self.key() == "count" { "start".to_owned() } else { format!("{:?}", self.key()) };
        middle_of(starts)
            .map_or(String::new(), |place| format!(" from the group's {key} at {}", named(place)))
    }

    /// Drops the starts that cannot reach all of these flow fields. It is an error if a whole entrance is dropped.
    fn keep_reachable(
        &mut self,
        mesh: &NavMesh,
        key: &str,
        (first, count): (u32, u32),
        starts: &mut Vec<Piece>,
    ) -> Result<()> {
        let fields = &self.routes.fields[first as usize..][..count as usize];
        let failing = |piece: &Piece| fields.iter().find(|field| !field.is_reachable_from(piece.polygon));
        let (kept, dropped): (Vec<Piece>, Vec<Piece>) =
            std::mem::take(starts).into_iter().partition(|piece| failing(piece).is_none());
        let is_in = |outline: &[Vec2], piece: &Piece| {
            super::ground_geometry::contains(outline, centroid(&piece.corners))
        };
        let entrances = self.group.from.iter().flat_map(|from| &from.0).map(|points| corners(points));
        let mut stranded = entrances
            .filter(|own| !kept.iter().any(|piece| is_in(own, piece)))
            .filter_map(|own| dropped.iter().find(|piece| is_in(&own, piece)));
        let stranded =
            stranded.next().or(dropped.first().filter(|_| kept.is_empty() || self.agents.is_placed));
        if let Some((piece, field)) = stranded.and_then(|piece| Some((piece, failing(piece)?))) {
            let goal = Vec::from_iter(field.goal.pieces.iter().map(|own| own.0.clone()));
            let error = invalid!(
                "{key}: no way leads to {}{}{}",
                named(middle_of(&goal).unwrap_or_default()),
                self.origin(std::slice::from_ref(piece)),
                abilities(mesh)
            );
            self.routes.needs_more_reach = mesh.islands[mesh.polygon(piece.polygon).island as usize].is_cut;
            return Err(error);
        }
        *starts = kept;
        Ok(())
    }

    fn too_small(&self, capacity: usize) -> Error {
        invalid!(
            "{}: it is too small for a count of {}; there is room for about {capacity}",
            self.key(),
            self.agents.people.len()
        )
    }

    /// Chooses each person's spawn point. A group that enters gets its entrance.
    fn spawn(&mut self, floor: Option<&Floor>, occupancy: &mut OccupancyGrid) -> Result<Option<Entrance>> {
        let Some(outline) = self.ground.outline.as_deref() else { return Ok(None) };
        let (group, count, radius) = (self.group, self.agents.people.len(), self.agents.radius());
        let on_mesh = self.ground.mesh.as_deref().zip(floor);
        let mut spawner = Spawner::new(
            outline,
            on_mesh,
            group.floor_height().unwrap_or(0.0),
            self.agents.seed ^ SPAWN_STREAM,
        );
        if let Some(from) = &group.from {
            let places = spawner.entry_places((4 * count).clamp(64, MAX_ENTRY_PLACES));
            require!(!places.is_empty(), "from: there is no room to stand in it");
            self.agents
                .people
                .iter_mut()
                .zip(places.iter().cycle())
                .for_each(|(person, start)| person.start = *start);
            let width = |points: &Vec<GroundPoint>| {
                super::ground_geometry::polygon_edges(&corners(points))
                    .map(|[from, to]| from.distance(to))
                    .fold(0.0, f32::max)
            };
            let rate =
                group.rate.unwrap_or_else(|| from.0.iter().map(width).sum::<f32>() / (ENTRY_WIDTH * radius));
            return Ok(Some(Entrance { start: group.start.unwrap_or(0.0), rate, places }));
        }
        let room = match &outline.region {
            Region::Areas(polygons) => polygons.iter().map(|corners| polygon_area(corners)).sum(),
            Region::Path(route) => (route.length() + 2.0 * radius) * 2.0 * (route.half_width + radius),
        };
        let capacity = (MAX_PACKING_DENSITY * room / (std::f32::consts::PI * radius * radius)) as usize;
        if count > capacity {
            return Err(self.too_small(capacity));
        }
        if let ("count", [only], Some(start)) = (self.key(), &mut self.agents.people[..], spawner.at_origin())
        {
            only.start = start;
            occupancy.add(start.place, only.radius);
            return Ok(None);
        }
        let (mut standing, walking): (Vec<&mut Person>, Vec<_>) =
            self.agents.people.iter_mut().partition(|person| person.ground_speed.is_none());
        let mut spawned = 0;
        let mut spawn_all = || {
            while !standing.is_empty() {
                let size = spawner.ring_size(group.together.unwrap_or(1) as usize).min(standing.len());
                let ring = standing.split_off(standing.len() - size);
                let radii: Vec<f32> = ring.iter().map(|person| person.radius).collect();
                ring.into_iter()
                    .zip(spawner.spawn(&radii, occupancy)?)
                    .for_each(|(person, start)| person.start = start);
                spawned += size;
            }
            Some(())
        };
        let has_room = spawn_all().is_some()
            && walking.into_iter().all(|person| {
                spawner
                    .spawn(&[person.radius], occupancy)
                    .map(|starts| (person.start, spawned) = (starts[0], spawned + 1))
                    .is_some()
            });
        if has_room { Ok(None) } else { Err(self.too_small(spawned)) }
    }
}

/// Ends an error about a way with what most often bars one.
fn abilities(mesh: &NavMesh) -> String {
    let size = mesh.size;
    format!(
        "; these people climb steps of {:.2} m, and need openings {:.1} m wide and {:.1} m high",
        size.step,
        2.8 * size.radius,
        size.height
    )
}
