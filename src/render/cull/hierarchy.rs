//! A bounding volume hierarchy over one crowd, so that a frame's work on the CPU does not grow with the crowd.
//!
//! People are sorted into leaves by median splits. When they move, the boxes are refitted, and they are sorted again only
//! once the leaves have spread. How they are sorted depends on the past, so no picture may depend on it.

use crate::Crowd;
use crate::asset::rig::largest_stretch;
use crate::base::generation::Generation;
use crate::crowd::{BoundingSphere, ChangeLog};
use glam::{Affine3A, Vec3, Vec3Swizzles, Vec4, vec4};
use rayon::prelude::*;
use std::ops::Range;

const LEAF_SLOTS: usize = 16;
const CHILDREN: usize = 4;
/// People are sorted again when their leaves' sizes add up to this many times what they did.
const MAX_SPREAD: f64 = 1.5;
/// Fewer slots than this are done sooner than another thread wakes.
const MIN_SLOTS_PER_TASK: usize = 8192;
/// Spheres are kept within this, so that their squares are finite.
const MAX_EXTENT: f32 = 1e18;
const EMPTY: BoundingSphere = BoundingSphere { center: Vec3::ZERO, radius: -1.0, max_scale: 0.0 };

/// This sums up the bounding spheres below one node. Each pair is a least and a greatest value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub centers: [Vec3; 2],
    pub radii: [f32; 2],
    pub scales: [f32; 2],
    /// The spheres reach down and up to these heights.
    pub heights: [f32; 2],
    pub scale_sum: f64,
    pub count: u32,
}

pub(crate) struct Hierarchy {
    /// Each slot has its sphere in world space. A walker's is where its step began.
    spheres: Vec<BoundingSphere>,
    /// No walker moves farther than this within its step.
    pub drift: f32,
    /// This lists the slots leaf by leaf, and has room for some that do not exist yet.
    order: Vec<u32>,
    leaf_of: Vec<u32>,
    /// The leaves come first, and the root last.
    levels: Vec<Vec<Node>>,
    spread: f64,
    sorted_spread: f64,
    /// This changes when any sphere does.
    pub generation: Generation,
    /// This changes when the leaves get other members.
    pub sorted: Generation,
    seen: [ChangeLog; 2],
    placed_by: Option<(Affine3A, Option<[Generation; 2]>)>,
}

impl Node {
    pub const EMPTY: Self = Self {
        centers: [Vec3::MAX, Vec3::MIN],
        radii: [f32::MAX, 0.0],
        scales: [f32::MAX, 0.0],
        heights: [f32::MAX, f32::MIN],
        scale_sum: 0.0,
        count: 0,
    };

    #[inline]
    pub fn of(sphere: &BoundingSphere) -> Self {
        Self::around([sphere])
    }

    /// This runs for everyone who moves, so it compares four numbers at a time.
    #[inline]
    fn around<'a>(spheres: impl IntoIterator<Item = &'a BoundingSphere>) -> Self {
        let (mut low, mut high) = ([Vec4::MAX; 2], [Vec4::MIN.with_w(0.0); 2]);
        let (mut scale_sum, mut count) = (0.0, 0);
        for &BoundingSphere { center, radius, max_scale } in spheres {
            let own = [center.extend(radius), vec4(center.y - radius, center.y + radius, 0.0, max_scale)];
            low = [low[0].min(own[0]), low[1].min(own[1])];
            high = [high[0].max(own[0]), high[1].max(own[1])];
            scale_sum += f64::from(max_scale);
            count += 1;
        }
        Self {
            centers: [low[0].truncate(), high[0].truncate()],
            radii: [low[0].w, high[0].w],
            scales: [low[1].w, high[1].w],
            heights: [low[1].x, high[1].y],
            scale_sum,
            count,
        }
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        let both = |[a, b]: [f32; 2], [c, d]: [f32; 2]| [a.min(c), b.max(d)];
        Self {
            centers: [self.centers[0].min(other.centers[0]), self.centers[1].max(other.centers[1])],
            radii: both(self.radii, other.radii),
            scales: both(self.scales, other.scales),
            heights: both(self.heights, other.heights),
            scale_sum: self.scale_sum + other.scale_sum,
            count: self.count + other.count,
        }
    }

    /// Returns the centre and the radius of a sphere around the centres.
    #[inline]
    pub fn around_centers(&self) -> (Vec3, f32) {
        (self.centers[0].midpoint(self.centers[1]), self.centers[0].distance(self.centers[1]) / 2.0)
    }

    /// Returns the least and the greatest distance from a point to a centre.
    pub fn distances(&self, point: Vec3) -> [f32; 2] {
        let [low, high] = self.centers;
        [point.max(low).min(high).distance(point), (low - point).abs().max((high - point).abs()).length()]
    }

    /// No sphere reaches less far than this along a unit direction.
    pub fn least_along(&self, direction: Vec3) -> f32 {
        if direction.xz() == glam::Vec2::ZERO && direction.y.abs() == 1.0 {
            return direction.y * self.heights[usize::from(direction.y < 0.0)];
        }
        direction.dot(Vec3::select(direction.cmplt(Vec3::ZERO), self.centers[1], self.centers[0]))
            - self.radii[1]
    }

    fn spread(&self) -> f64 {
        if self.count == 0 { 0.0 } else { (self.around_centers().1 + self.radii[0]).into() }
    }
}

impl Default for Hierarchy {
    fn default() -> Self {
        Self {
            spheres: Vec::new(),
            drift: 0.0,
            order: Vec::new(),
            leaf_of: Vec::new(),
            levels: Vec::new(),
            spread: 0.0,
            sorted_spread: 0.0,
            generation: Generation::NEVER,
            sorted: Generation::NEVER,
            seen: Default::default(),
            placed_by: None,
        }
    }
}

impl Hierarchy {
    /// Follows what has changed in the crowd.
    pub fn update(&mut self, crowd: &Crowd) {
        let mut changed = self.seen[0].catch_up(&crowd.table.instances.log);
        changed.extend(self.seen[1].catch_up(&crowd.table.bounds.log));
        let steps =
            crowd.walkers.as_ref().map(|walkers| walkers.steps.each_ref().map(|step| step.generation));
        let placed_by = Some((crowd.world_from_model, steps));
        let count = crowd.slot_count();
        let is_new =
            std::mem::replace(&mut self.placed_by, placed_by) != placed_by || count < self.spheres.len();
        if changed.is_empty() && !is_new {
            return;
        }
        self.generation = Generation::fresh();
        self.spheres.resize(count, EMPTY);
        let is_local = !is_new && 8 * changed.iter().map(Range::len).sum::<usize>() < count;
        if is_local {
            changed.iter().for_each(|slots| self.place(crowd, slots.clone()));
        } else {
            self.drift = 0.0;
            self.place(crowd, 0..count);
        }
        if count > self.order.len() {
            return self.sort();
        } else if is_local {
            let mut leaves = Vec::from_iter(changed.into_iter().flatten().map(|slot| self.leaf_of[slot]));
            leaves.sort_unstable();
            leaves.dedup();
            leaves.into_iter().for_each(|leaf| self.refit_leaf(leaf as usize));
        } else {
            self.refit();
        }
        if count > LEAF_SLOTS && self.spread > MAX_SPREAD * self.sorted_spread {
            self.sort();
        }
    }

    fn place(&mut self, crowd: &Crowd, slots: Range<usize>) {
        let (table, stretch) = (&crowd.table, largest_stretch(crowd.world_from_model.matrix3));
        let steps = crowd.walkers.as_ref().map(|walkers| walkers.steps.each_ref().map(|step| &step.keys[..]));
        let world_from_model = crowd.world_from_model;
        let place = |slot: usize, drift: &mut f32| {
            let Some(bound) = &table.bounds[slot] else { return EMPTY };
            let instance = &table.instances[slot];
            let sphere = match steps {
                Some([from, to]) if from[slot].mode != 0 => {
                    let (from, to) = (&from[slot], &to[slot]);
                    let turned = from.side.distance(to.side) * instance.scale * bound.center.xz().length();
                    *drift = drift.max(from.position.distance(to.position) + turned);
                    bound.placed(&from.applied_to(instance), &world_from_model, stretch)
                }
                _ => bound.placed(instance, &world_from_model, stretch),
            };
            let is_finite = sphere.center.abs().element_sum() + sphere.radius + sphere.max_scale < MAX_EXTENT;
            if is_finite {
                sphere
            } else {
                BoundingSphere { center: Vec3::ZERO, radius: MAX_EXTENT, max_scale: MAX_EXTENT }
            }
        };
        let place_chunk = |(chunk, spheres): (usize, &mut [BoundingSphere])| {
            let mut drift = 0.0;
            for (sphere, slot) in spheres.iter_mut().zip(slots.start + chunk * MIN_SLOTS_PER_TASK..) {
                *sphere = place(slot, &mut drift);
            }
            drift
        };
        let chunks = self.spheres[slots.clone()].par_chunks_mut(MIN_SLOTS_PER_TASK).enumerate();
        self.drift = self.drift.max(stretch.max(1.0) * chunks.map(place_chunk).reduce(|| 0.0, f32::max));
    }

    fn sort(&mut self) {
        let count = self.spheres.len();
        let sphere_of = |slot: u32| self.spheres.get(slot as usize).filter(|sphere| sphere.radius >= 0.0);
        let slots = 0..(count + count / 8).next_multiple_of(LEAF_SLOTS) as u32;
        let mut people: Vec<(Vec3, u32)> =
            slots.clone().filter_map(|slot| Some((sphere_of(slot)?.center, slot))).collect();
        split_at_medians(&mut people);
        self.order = people
            .into_iter()
            .map(|(_, slot)| slot)
            .chain(slots.filter(|&slot| sphere_of(slot).is_none()))
            .collect();
        self.leaf_of.resize(self.order.len(), 0);
        for (place, &slot) in self.order.iter().enumerate() {
            self.leaf_of[slot as usize] = (place / LEAF_SLOTS) as u32;
        }
        self.refit();
        self.sorted_spread = self.spread;
        self.sorted = Generation::fresh();
    }

    fn leaf_node(&self, leaf: usize) -> Node {
        Node::around(self.leaf(leaf).map(|(_, sphere)| sphere))
    }

    fn refit(&mut self) {
        let leaves =
            (0..self.order.len() / LEAF_SLOTS).into_par_iter().with_min_len(MIN_SLOTS_PER_TASK / LEAF_SLOTS);
        let leaves: Vec<Node> = leaves.map(|leaf| self.leaf_node(leaf)).collect();
        self.spread = leaves.iter().map(Node::spread).sum();
        let parents =
            |nodes: &Vec<Node>| (nodes.len() > 1).then(|| nodes.chunks(CHILDREN).map(union).collect());
        self.levels = std::iter::successors(Some(leaves), parents).collect();
    }

    fn refit_leaf(&mut self, mut index: usize) {
        let node = self.leaf_node(index);
        self.spread += node.spread() - std::mem::replace(&mut self.levels[0][index], node).spread();
        for level in 1..self.levels.len() {
            index /= CHILDREN;
            self.levels[level][index] = union(&self.levels[level - 1][self.children(level, index)]);
        }
    }

    fn children(&self, level: usize, index: usize) -> Range<usize> {
        CHILDREN * index..self.levels[level - 1].len().min(CHILDREN * (index + 1))
    }

    pub fn center(&self, slot: u32) -> Vec3 {
        self.spheres[slot as usize].center
    }

    pub fn root(&self) -> &Node {
        self.levels.last().and_then(|nodes| nodes.first()).unwrap_or(&Node::EMPTY)
    }

    /// Returns the occupied slots of a leaf, with their spheres.
    #[inline]
    pub fn leaf(&self, leaf: usize) -> impl Iterator<Item = (u32, &BoundingSphere)> {
        let slots = self.order[LEAF_SLOTS * leaf..][..LEAF_SLOTS].iter();
        slots.filter_map(|&slot| {
            Some((slot, self.spheres.get(slot as usize).filter(|sphere| sphere.radius >= 0.0)?))
        })
    }

    /// Visits the nodes that have people, depth first, and goes below each for which `visit` returns true. A leaf comes
    /// with its index, and the leaves come in rising order.
    pub fn visit(&self, mut visit: impl FnMut(&Node, Option<usize>) -> bool) {
        let mut pending = Vec::from_iter((self.root().count > 0).then(|| (self.levels.len() - 1, 0)));
        while let Some((level, index)) = pending.pop() {
            let node = &self.levels[level][index];
            if node.count > 0 && visit(node, (level == 0).then_some(index)) && level > 0 {
                pending.extend(self.children(level, index).rev().map(|child| (level - 1, child)));
            }
        }
    }

    /// Finds the least `value` of any sphere by branch and bound, or `f32::MAX`. No value in a node may be below its `floor`.
    pub fn least(&self, floor: impl Fn(&Node) -> f32, value: impl Fn(&BoundingSphere) -> f32) -> f32 {
        let mut least = f32::MAX;
        let mut pending =
            Vec::from_iter((self.root().count > 0).then(|| (floor(self.root()), self.levels.len() - 1, 0)));
        while let Some((own_floor, level, index)) = pending.pop() {
            if own_floor >= least {
                continue;
            }
            if level == 0 {
                least = self.leaf(index).map(|(_, sphere)| value(sphere)).fold(least, f32::min);
                continue;
            }
            let (first, nodes) = (pending.len(), &self.levels[level - 1]);
            let children = self.children(level, index).filter(|&child| nodes[child].count > 0);
            pending.extend(children.map(|child| (floor(&nodes[child]), level - 1, child)));
            pending[first..].sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        least
    }
}

fn union(nodes: &[Node]) -> Node {
    nodes.iter().copied().fold(Node::EMPTY, Node::and)
}

/// Sorts people so that each aligned run of a power of two of them lies close together.
fn split_at_medians(people: &mut [(Vec3, u32)]) {
    if people.len() <= LEAF_SLOTS {
        return;
    }
    let (low, high) =
        people.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), one| (low.min(one.0), high.max(one.0)));
    let (axis, middle) = ((high - low).max_position(), people.len().next_power_of_two() / 2);
    people.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left, right) = people.split_at_mut(middle);
    if middle >= MIN_SLOTS_PER_TASK {
        rayon::join(|| split_at_medians(left), || split_at_medians(right));
    } else {
        split_at_medians(left);
        split_at_medians(right);
    }
}
