//! The order of the morph slots. A model with a large wardrobe has a block of them for each part, so that a cached
//! shape need hold only the parts that its character wears. Any other has one block.

use super::lod_order::LodOrder;
use crate::Model;
use crate::asset::model::Outfit;
use crate::lod::geometry::MergedGeometry;

/// Blocks are used from this many slots of optional parts. With fewer, a change of clothes had better reshape nobody.
const MIN_OPTIONAL_SLOTS: usize = 50_000;
/// With blocks, a vertex's lookup has its slot in this many bits, and its block above them.
const SLOT_BITS: u32 = 24;

/// A bit for each block.
pub(crate) type BlockSet = u128;

#[derive(Clone)]
pub(crate) struct SlotBlocks {
    /// Each block's first slot, and how many of its slots each LOD uses.
    blocks: Vec<(u32, Vec<u32>)>,
    /// For each node, the blocks that its faces use. A coarse LOD may borrow a vertex from another part.
    needs: Vec<BlockSet>,
}

pub(super) struct Slots {
    pub blocks: SlotBlocks,
    /// The deformations of `MergedGeometry` that have a slot, in the order of their slots.
    pub order: Vec<usize>,
    /// For each deformation, what its vertices look its slot up by, or `u32::MAX`.
    pub lookups: Vec<u32>,
}

impl Slots {
    pub fn new(model: &Model, geometry: &MergedGeometry, lod_counts: &[u8]) -> Self {
        let moved = (0..lod_counts.len()).filter(|&deformation| !geometry.deltas.get(deformation).is_empty());
        let mut order = LodOrder::new(lod_counts.to_vec(), moved).order;
        let node_of =
            |deformation: usize| geometry.primitive_of(&geometry.vertices[deformation]).presence.node;
        let optional = order.iter().filter(|&&deformation| model.nodes()[node_of(deformation)].is_optional);
        let mut block_of_node = vec![0; model.nodes().len()];
        if optional.count() >= MIN_OPTIONAL_SLOTS && order.len() < 1 << SLOT_BITS {
            model
                .available_nodes()
                .zip(0..)
                .for_each(|((node, _), block)| block_of_node[node] = block % BlockSet::BITS);
        }
        let block_of = |deformation: usize| block_of_node[node_of(deformation)];
        order.sort_by_key(|&deformation| block_of(deformation));

        let lods = geometry.primitives.first().map_or(1, |primitive| primitive.triangles.len());
        let block = |block: u32| {
            let [start, end] =
                [block, block + 1].map(|block| order.partition_point(|&own| block_of(own) < block));
            let count = |lod: usize| {
                order[start..end].partition_point(|&own| usize::from(lod_counts[own]) > lod) as u32
            };
            (start as u32, (0..lods).map(count).collect())
        };
        let blocks = (0..=block_of_node.iter().copied().max().unwrap_or(0)).map(block).collect();
        let mut needs = vec![0; model.nodes().len()];
        for primitive in &geometry.primitives {
            for &vertex in
                primitive.triangles.iter().flatten().chain(&primitive.lines).chain(&primitive.points)
            {
                needs[primitive.presence.node] |=
                    1 << block_of(geometry.vertices[vertex as usize].deformation as usize);
            }
        }
        let mut lookups = vec![u32::MAX; lod_counts.len()];
        order.iter().zip(0..).for_each(|(&own, slot)| lookups[own] = slot | block_of(own) << SLOT_BITS);
        Self { blocks: SlotBlocks { blocks, needs }, order, lookups }
    }
}

impl SlotBlocks {
    /// An entry begins with this many texels, which say where each block lies in it.
    pub fn table_length(&self) -> u32 {
        if self.blocks.len() > 1 { self.blocks.len().div_ceil(4) as u32 } else { 0 }
    }

    pub fn worn_by(&self, outfit: &Outfit) -> BlockSet {
        let shown = self.needs.iter().zip(&outfit.shows).filter(|(_, shows)| **shows);
        if self.blocks.len() > 1 { shown.fold(0, |all, (needs, _)| all | needs) } else { 1 }
    }

    /// Each block of a set, with its first slot and the number that a LOD uses.
    pub fn ranges(&self, set: BlockSet, lod: u8) -> impl Iterator<Item = [u32; 3]> {
        let in_set = (0..).zip(&self.blocks).filter(move |(block, _)| set >> block & 1 == 1);
        in_set.map(move |(block, (first, counts))| [block, *first, counts[usize::from(lod)]])
    }

    pub fn slot_count(&self, set: BlockSet, lod: u8) -> u32 {
        self.ranges(set, lod).map(|[.., count]| count).sum()
    }
}
