//! A survey: upper bounds on what the device's culling can select, from a walk down the hierarchy. It decides whose
//! shapes must be on the device, and how much room each list needs.

use super::cull_view::{CullView, IMPOSTOR_SPREAD, LodSelector};
use super::hierarchy::{Hierarchy, Node};
use crate::lod::IMPOSTOR_LODS;

/// A node that has only impostors is not divided once it has less than this fraction of the crowd.
const MIN_FRACTION: f32 = 1.0 / 128.0;

/// This slack covers the rounding in which the device may differ.
const ROUNDING: f32 = 0.001;
/// With this slack, a survey goes on covering those of the next frames while the people and the camera move.
const LASTING: f32 = 0.04;
/// Within this many of its radii from the eye, a leaf spans several LODs, and the finest of them are costly to reserve.
const SPLIT_DISTANCE: f32 = 6.0;

/// A cluster is a whole leaf of the hierarchy, or the person in one slot of it.
#[derive(Clone, Copy, PartialEq)]
struct Cluster {
    leaf: u32,
    slot: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Some view may draw someone in each of these clusters as a mesh. They are in the order of their leaves.
    clusters: Vec<Cluster>,
    /// Each cluster has a set of mesh LODs for each view, with a bit for each LOD.
    lods: Vec<u64>,
    /// The people of these leaves were surveyed one by one. They are in rising order.
    split_leaves: Vec<u32>,
    pub views: Vec<ViewSurvey>,
}

#[derive(Clone)]
pub(crate) struct ViewSurvey {
    /// This has a bit for each LOD that anyone may have.
    pub lods: u64,
    /// At most this many people have each impostor LOD.
    pub impostors: [u32; IMPOSTOR_LODS.len()],
    /// About this many have each LOD. Their sum is an upper bound.
    pub people: Vec<f32>,
}

/// Returns the LODs of a set, from fine to coarse.
pub(crate) fn lods_in(set: u64) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

impl Survey {
    /// Makes a survey with room for everyone to move a little.
    pub fn lasting(hierarchy: &Hierarchy, selector: &LodSelector) -> Self {
        let is_near = |_, node: &Node| {
            let (center, radius) = node.around_centers();
            selector
                .views
                .first()
                .is_some_and(|view| view.frustum.eye_distance(center) < SPLIT_DISTANCE * radius)
        };
        Self::new(hierarchy, selector, LASTING, is_near)
    }

    /// Makes a survey of this moment, whose clusters are those of a lasting one.
    pub fn exact(hierarchy: &Hierarchy, selector: &LodSelector, lasting: &Self) -> Self {
        Self::new(hierarchy, selector, ROUNDING, |leaf, _| lasting.split_leaves.binary_search(&leaf).is_ok())
    }

    /// Everyone may be displaced by the fraction `slack` of their distance from the eye, and by some of their size.
    fn new(
        hierarchy: &Hierarchy,
        selector: &LodSelector,
        slack: f32,
        splits: impl Fn(u32, &Node) -> bool,
    ) -> Self {
        let mesh_lods = selector.errors.meshes.len();
        let none = ViewSurvey {
            lods: 0,
            impostors: Default::default(),
            people: vec![0.0; mesh_lods + IMPOSTOR_LODS.len()],
        };
        let mut survey = Self { views: vec![none; selector.views.len()], ..Self::default() };
        let min_count = (MIN_FRACTION * hierarchy.root().count as f32) as u32;
        let mut sets = vec![0; selector.views.len()];
        // This fills in each view's possible LODs, and returns them all.
        let look = |node: &Node, sets: &mut [u64]| {
            let (center, radius) = node.around_centers();
            let distance = selector.views.first().map_or(0.0, |view| view.frustum.eye_distance(center));
            let moved = hierarchy.drift
                + slack * (distance + 6.0 * node.radii[0])
                + 1e-6 * center.abs().max_element();
            for (set, view) in sets.iter_mut().zip(&selector.views) {
                *set = possible_lods(selector, view, node, (center, radius), moved);
            }
            sets.iter().fold(0, |any, set| any | set)
        };
        hierarchy.visit(|node, leaf| {
            let any = look(node, &mut sets);
            let has_meshes = any.trailing_zeros() < mesh_lods as u32;
            match leaf.map(|leaf| leaf as u32) {
                _ if any == 0 => {}
                None if has_meshes || node.count > min_count => return true,
                Some(leaf) if has_meshes && splits(leaf, node) => {
                    survey.split_leaves.push(leaf);
                    for (slot, sphere) in hierarchy.leaf(leaf as usize) {
                        look(&Node::of(sphere), &mut sets);
                        survey.add(Some(Cluster { leaf, slot: Some(slot) }), 1, &sets, mesh_lods);
                    }
                }
                leaf => {
                    survey.add(leaf.map(|leaf| Cluster { leaf, slot: None }), node.count, &sets, mesh_lods)
                }
            }
            false
        });
        survey
    }

    fn add(&mut self, cluster: Option<Cluster>, count: u32, sets: &[u64], mesh_lods: usize) {
        let meshes = sets.iter().map(|set| set & ((1 << mesh_lods) - 1));
        if let Some(cluster) = cluster.filter(|_| meshes.clone().any(|set| set != 0)) {
            self.clusters.push(cluster);
            self.lods.extend(meshes);
        }
        for (view, &set) in self.views.iter_mut().zip(sets).filter(|(_, set)| **set != 0) {
            view.lods |= set;
            let share = count as f32 / set.count_ones() as f32;
            lods_in(set).for_each(|lod| view.people[lod] += share);
            lods_in(set >> mesh_lods).for_each(|lod| view.impostors[lod] += count);
        }
    }

    fn meshes(&self) -> impl Iterator<Item = (&Cluster, &[u64])> {
        self.clusters.iter().zip(self.lods.chunks(self.views.len().max(1)))
    }

    /// Returns the slot of everyone who may be a mesh, in rising order, each with every view's set of their mesh LODs.
    pub fn candidates(&self, hierarchy: &Hierarchy) -> Vec<(u32, &[u64])> {
        let mut all = Vec::new();
        for (cluster, lods) in self.meshes() {
            match cluster.slot {
                Some(slot) => all.push((slot, lods)),
                None => all.extend(hierarchy.leaf(cluster.leaf as usize).map(|(slot, _)| (slot, lods))),
            }
        }
        all.sort_unstable_by_key(|&(slot, _)| slot);
        all
    }

    /// Whether this allows all that `other` does. The hierarchy must not have been sorted between the two.
    pub fn covers(&self, other: &Self) -> bool {
        let has_room = |(own, other): (&ViewSurvey, &ViewSurvey)| {
            own.impostors.iter().zip(other.impostors).all(|(own, other)| *own >= other)
        };
        let mut own = self.meshes();
        let has_cluster = |(cluster, lods): (&Cluster, &[u64])| {
            own.find(|own| own.0 == cluster)
                .is_some_and(|own| own.1.iter().zip(lods).all(|(own, other)| other & !own == 0))
        };
        self.views.len() == other.views.len()
            && self.views.iter().zip(&other.views).all(has_room)
            && other.meshes().all(has_cluster)
    }
}

/// Returns a bit for each LOD that a view may give someone in a node, who may also have `moved` so far.
#[inline]
fn possible_lods(
    selector: &LodSelector,
    view: &CullView,
    node: &Node,
    (center, radius): (glam::Vec3, f32),
    moved: f32,
) -> u64 {
    let reach = radius + moved;
    if !view.may_show(center, reach + node.radii[1], node.heights[1] + moved) {
        return 0;
    }
    let least = selector.allowed_error(view, center, selector.extent(node.radii[1], node.scales) + reach)
        * (1.0 - ROUNDING);
    let most = selector.allowed_error(
        view,
        center,
        node.radii[0].min(selector.errors.rest_radius * node.scales[0]) - reach,
    ) * (1.0 + ROUNDING);
    let [smallest, largest] = node.scales;
    let span = |finest: usize, coarsest: usize| (2u64 << coarsest).saturating_sub(1 << finest);
    let finest = selector.impostor_lod(view, least, largest * (1.0 + IMPOSTOR_SPREAD));
    let coarsest = selector.impostor_lod(view, most, smallest * (1.0 - IMPOSTOR_SPREAD));
    let impostors =
        coarsest.map_or(0, |coarsest| span(finest.unwrap_or(selector.errors.meshes.len()), coarsest));
    if finest.is_some() {
        impostors
    } else {
        impostors | span(selector.mesh_lod(least, largest), selector.mesh_lod(most, smallest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Random;
    use crate::crowd::BoundingSphere;
    use crate::render::cull::{CasterCuller, Frustum, LodErrors};
    use crate::{Camera, CharacterShape, Crowd, Model, ModelInstance, Playback};
    use glam::{Affine3A, Quat, Vec3, vec2, vec3};

    /// Most are of about one size, and some are huge, slanted, or placed in the model's space.
    fn anywhere(random: &mut Random) -> ModelInstance {
        let position = vec3(60.0 * random.spread(), random.spread(), 60.0 * random.spread());
        let mut instance = ModelInstance { scale: 0.8 + 0.4 * random.unit(), ..ModelInstance::at(position) };
        match random.below(150) {
            0 => instance.scale = 3.0,
            1 => instance.tangent = vec3(2.0, 1.0, 0.0),
            2 => instance.scale = 0.0,
            3 => instance.intensity = -1.0,
            _ => {}
        }
        instance
    }

    /// Adds, removes and moves a few, or moves everyone.
    fn change(crowd: &mut Crowd, random: &mut Random) {
        let ids: Vec<_> = crowd.ids().collect();
        match random.below(8) {
            0 => crowd.set_instances(&Vec::from_iter(ids.iter().map(|_| anywhere(random)))).unwrap(),
            1 => crowd
                .set_world_from_model(Affine3A::from_scale_rotation_translation(
                    vec3(1.0, 1.5, 1.0),
                    Quat::from_rotation_y(random.unit()),
                    Vec3::X,
                ))
                .unwrap(),
            2 | 3 => crowd.remove(ids[random.below(ids.len())]).unwrap(),
            4 | 5 => crowd.set_instance(ids[random.below(ids.len())], anywhere(random)).unwrap(),
            _ => (0..20).for_each(|_| {
                _ = crowd.add(anywhere(random), &CharacterShape::default(), Playback::default()).unwrap()
            }),
        }
    }

    fn selector(crowd: &Crowd, random: &mut Random) -> LodSelector {
        let [eye, target] = [90.0, 30.0].map(|reach| reach * Vec3::from([0; 3].map(|_| random.spread())));
        let camera = Camera { field_of_view: 5.0 + 50.0 * random.unit(), ..Camera::looking_at(eye, target) };
        let view = CullView {
            frustum: Frustum::of_camera(&camera, vec2(320.0, 200.0)),
            tolerance: 0.5,
            culling: random.below(8) > 0,
            has_color: true,
            coarsening: 3.0,
            draws_impostors: random.below(8) > 0,
            caster_culler: None,
        };
        let nearest = 100.0 * random.unit();
        let caster_culler =
            Some(CasterCuller::new(view.frustum, vec3(0.6, 0.8, 0.0), -5.0).between(nearest, 2.0 * nearest));
        LodSelector {
            views: vec![view, CullView { has_color: false, caster_culler, ..view }],
            errors: LodErrors {
                meshes: vec![0.0, 0.01, 0.03],
                rest_radius: crowd.bounds.rest_radius,
                impostors: Some([0.06, 0.15]),
            },
        }
    }

    #[test]
    fn searches_are_exact_and_surveys_leave_nobody_out_however_the_crowd_changes() {
        let (mut random, mut crowd) = (Random::new(7), Crowd::new(&Model::figure().unwrap()));
        for _ in 0..1500 {
            crowd.add(anywhere(&mut random), &CharacterShape::default(), Playback::default()).unwrap();
        }
        let (mut hierarchy, mut seen) = (Hierarchy::default(), [0; 5]);
        for _ in 0..120 {
            change(&mut crowd, &mut random);
            hierarchy.update(&crowd);
            assert_eq!(hierarchy.root().count as usize, crowd.len());
            let direction =
                [Vec3::Y, vec3(random.spread(), random.spread(), 0.3).normalize()][random.below(2)];
            let along = |bound: &BoundingSphere| direction.dot(bound.center) - bound.radius;
            let least = crowd.world_bounds().map(|(_, bound)| along(&bound)).fold(f32::MAX, f32::min);
            assert_eq!(hierarchy.least(|node| node.least_along(direction), along), least);

            let selector = selector(&crowd, &mut random);
            let lasting = Survey::lasting(&hierarchy, &selector);
            let exact = Survey::exact(&hierarchy, &selector, &lasting);
            assert!(lasting.covers(&exact));
            let candidates = exact.candidates(&hierarchy);
            for view in 0..2 {
                let mut impostors = [0; 2];
                for (slot, lod) in crowd
                    .world_bounds()
                    .filter_map(|(slot, bound)| Some((slot, selector.lod(view, slot, &bound)?)))
                {
                    seen[lod] += 1;
                    match lod.checked_sub(3) {
                        Some(lod) => impostors[lod] += 1,
                        None => {
                            assert!(candidates.iter().any(|own| own.0 == slot && own.1[view] >> lod & 1 == 1))
                        }
                    }
                }
                assert!(
                    impostors.iter().zip(exact.views[view].impostors).all(|(count, room)| *count <= room)
                );
            }
        }
        assert!(seen.iter().all(|&count| count > 100), "{seen:?}");
    }
}
