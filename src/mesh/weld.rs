//! Finding which corners are equal in every attribute. It is the hot loop of extraction.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// Keys are gathered this many corners at a time, so that each attribute's loop is tight and stays in cache.
const BLOCK: usize = 512;
const NEGATIVE_ZERO: u32 = 1 << 31;

/// One attribute, as rows of 32-bit words.
pub(crate) struct Column<'a> {
    pub words: &'a [u32],
    pub width: usize,
    /// Each corner's row. `None` if there is a row for each corner.
    pub rows: Option<&'a [u32]>,
    /// Whether -0 equals 0.
    pub is_float: bool,
}

impl Column<'_> {
    fn gather(&self, corners: &[u32], keys: &mut [u32], stride: usize) {
        match self.width {
            2 => self.gather_with(2, corners, keys, stride),
            3 => self.gather_with(3, corners, keys, stride),
            4 => self.gather_with(4, corners, keys, stride),
            width => self.gather_with(width, corners, keys, stride),
        }
    }

    #[inline(always)]
    fn gather_with(&self, width: usize, corners: &[u32], keys: &mut [u32], stride: usize) {
        let zero = if self.is_float { NEGATIVE_ZERO } else { 0 };
        for (key, &corner) in keys.chunks_mut(stride).zip(corners) {
            let row = self.rows.map_or(corner, |rows| rows[corner as usize]) as usize;
            for (to, &from) in key[..width].iter_mut().zip(&self.words[row * width..][..width]) {
                *to = if from == zero { 0 } else { from };
            }
        }
    }
}

/// Each corner's vertex, numbered in order of first appearance, and each vertex's first corner.
pub(crate) fn weld(corners: &[u32], columns: &[Column]) -> (Vec<u32>, Vec<u32>) {
    let stride = columns.iter().map(|column| column.width).sum::<usize>().max(1).next_multiple_of(2);
    let (mut vertices, mut firsts) = (Vec::with_capacity(corners.len()), Vec::new());
    let (mut table, mut distinct) = (HashTable::<u32>::with_capacity(corners.len() / 4), Vec::new());
    let mut keys = vec![0; stride * BLOCK.min(corners.len())];
    for block in corners.chunks(BLOCK) {
        let mut offset = 0;
        for column in columns.iter().filter(|column| column.width > 0) {
            column.gather(block, &mut keys[offset..], stride);
            offset += column.width;
        }
        for (key, &corner) in keys.chunks_exact(stride).zip(block) {
            let key_of = |vertex: &u32| &distinct[*vertex as usize * stride..][..stride];
            vertices.push(
                match table.entry(
                    hash(key),
                    |vertex| are_equal(key_of(vertex), key),
                    |vertex| hash(key_of(vertex)),
                ) {
                    Entry::Occupied(found) => *found.get(),
                    Entry::Vacant(room) => {
                        distinct.extend_from_slice(key);
                        firsts.push(corner);
                        *room.insert(firsts.len() as u32 - 1).get()
                    }
                },
            );
        }
    }
    (vertices, firsts)
}

/// For keys this short, a call to `memcmp` would cost more than the comparison.
fn are_equal(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}

fn hash(key: &[u32]) -> u64 {
    key.as_chunks().0.iter().fold(0x243F_6A88_85A3_08D3, |state, &[low, high]| {
        let product = u128::from(state ^ (u64::from(high) << 32 | u64::from(low))) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    })
}
