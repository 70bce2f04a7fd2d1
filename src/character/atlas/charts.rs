//! Charts: the rectangles of each material's textures that its meshes use, and where they go in an atlas.

use crate::asset::mesh::Mesh;
use crate::asset::model::UvMapping;
use crate::base::disjoint_sets::DisjointSets;
use glam::{UVec2, Vec2, Vec3};

/// Islands that are nearer than this in texture space share a chart, unless that wastes room.
const MERGING_GAP: f32 = 1.0 / 16.0;
const FITTING_STEPS: usize = 24;

pub(super) struct Chart {
    pub material: usize,
    /// Its corners in texture space.
    pub min: Vec2,
    pub max: Vec2,
    /// Its size in the material's own texels.
    texels: Vec2,
    /// The area of its triangles on the model, and in texture space.
    areas: Vec2,
    /// Its place in the atlas and its size there, in texels and without its gutter.
    pub origin: UVec2,
    pub size: UVec2,
}

impl Chart {
    /// A material with no texture needs one texel.
    pub fn solid(material: usize) -> Self {
        Self {
            material,
            min: Vec2::ZERO,
            max: Vec2::ZERO,
            texels: Vec2::ONE,
            areas: Vec2::ONE,
            origin: UVec2::ZERO,
            size: UVec2::ONE,
        }
    }

    /// Takes a point from texture space to the atlas's texels.
    pub fn texel_at(&self, uv: Vec2) -> Vec2 {
        let fraction =
            if self.min == self.max { Vec2::splat(0.5) } else { (uv - self.min) / (self.max - self.min) };
        self.origin.as_vec2() + fraction * self.size.as_vec2()
    }

    pub fn uv_at(&self, texel: Vec2) -> Vec2 {
        self.min + (texel - self.origin.as_vec2()) / self.size.as_vec2() * (self.max - self.min)
    }

    /// Its texels for each unit of length on the model. A chart whose triangles only pick colours from a palette counts as
    /// spanning the model.
    fn density(&self, model_size: f32) -> f32 {
        let texels_per_uv = (self.texels / (self.max - self.min)).element_product();
        (texels_per_uv * self.areas.y / self.areas.x)
            .sqrt()
            .min(f32::MAX)
            .max(self.texels.max_element() / model_size)
    }

    /// Its cell, with a gutter all round. Cells lie on a grid as wide as the gutter, so that mipmaps do not mix them.
    pub fn cell(&self, gutter: u32) -> UVec2 {
        self.size.map(|side| side.next_multiple_of(gutter) + 2 * gutter)
    }
}

/// Adds the charts of one material's meshes, and returns for each mesh its vertices' charts and places in texture space.
/// `texels` is the size of its textures, and `repeats` says along which axes a shift by a whole texture changes nothing.
pub(super) fn add_charts(
    (material, meshes): (usize, &[&Mesh]),
    (mapping, texels, repeats): (UvMapping, Vec2, glam::BVec2),
    charts: &mut Vec<Chart>,
) -> Vec<Vec<(usize, Vec2)>> {
    let first = charts.len();
    let mut place = |mesh: &&Mesh| {
        let own = mesh.uv_sets.get(mapping.uv_set).map_or(&[][..], |set| set.values());
        let uv = |vertex: usize| {
            mapping
                .transform
                .transform_point2(own.get(vertex).copied().filter(|uv| uv.is_finite()).unwrap_or_default())
        };
        let mut placed: Vec<(usize, Vec2)> =
            (0..mesh.positions.len()).map(|vertex| (first, uv(vertex))).collect();
        for island in islands(mesh) {
            let uvs = || island.iter().map(|&vertex| placed[vertex].1);
            let (min, max) = (uvs().fold(Vec2::MAX, Vec2::min), uvs().fold(Vec2::MIN, Vec2::max));
            let shift = Vec2::select(repeats, min.midpoint(max).floor(), Vec2::ZERO);
            // Whole texels let a chart that keeps its size be copied without blur.
            let (min, max) =
                (((min - shift) * texels).floor() / texels, ((max - shift) * texels + 1e-3).ceil() / texels);
            let area = |min: Vec2, max: Vec2| (max - min + MERGING_GAP).element_product();
            let is_worth_joining = |chart: &Chart| {
                area(chart.min.min(min), chart.max.max(max)) <= area(chart.min, chart.max) + area(min, max)
            };
            let index =
                charts[first..].iter().position(is_worth_joining).map_or(charts.len(), |found| first + found);
            if index == charts.len() {
                charts.push(Chart { min, max, areas: Vec2::ZERO, ..Chart::solid(material) });
            }
            (charts[index].min, charts[index].max) = (charts[index].min.min(min), charts[index].max.max(max));
            island.iter().for_each(|&vertex| placed[vertex] = (index, placed[vertex].1 - shift));
        }
        for corners in mesh.faces.iter().filter_map(|face| <[u32; 3]>::try_from(face).ok()) {
            let area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length();
            let on_model = area(corners.map(|vertex| mesh.positions[vertex as usize]));
            let in_texture = area(corners.map(|vertex| placed[vertex as usize].1.extend(0.0)));
            charts[placed[corners[0] as usize].0].areas += Vec2::new(on_model, in_texture);
        }
        placed
    };
    let mut placed: Vec<_> = meshes.iter().map(&mut place).collect();

    // Charts have grown since they were first compared, and some now lie inside others.
    let is_inside = |inner: usize, outer: usize| {
        let [a, b] = [&charts[inner], &charts[outer]];
        b.min.cmple(a.min).all()
            && b.max.cmpge(a.max).all()
            && (outer < inner || (a.min, a.max) != (b.min, b.max))
    };
    let outermost: Vec<usize> = (first..charts.len())
        .filter(|&one| (first..charts.len()).all(|other| !is_inside(one, other)))
        .collect();
    let holder =
        |one: usize| outermost.iter().position(|&outer| outer == one || is_inside(one, outer)).unwrap_or(0);
    let holders: Vec<usize> = (first..charts.len()).map(holder).collect();
    let all = charts.split_off(first);
    charts.extend(outermost.iter().map(|&one| Chart {
        areas: Vec2::ZERO,
        texels: ((all[one - first].max - all[one - first].min) * texels).round(),
        ..all[one - first]
    }));
    all.iter().zip(&holders).for_each(|(chart, holder)| charts[first + holder].areas += chart.areas);
    placed.iter_mut().flatten().for_each(|(chart, _)| *chart = first + holders[*chart - first]);
    placed
}

/// The sets of vertices that faces connect.
fn islands(mesh: &Mesh) -> Vec<Vec<usize>> {
    let mut sets = DisjointSets::new(mesh.positions.len());
    mesh.faces.iter().flat_map(|face| face.windows(2)).for_each(|pair| sets.join(pair[0], pair[1]));
    let mut members = vec![Vec::new(); mesh.positions.len()];
    (0..members.len()).for_each(|vertex| members[sets.root(vertex as u32) as usize].push(vertex));
    members.retain(|island| !island.is_empty());
    members.sort_by_key(|island| std::cmp::Reverse(island.len()));
    members
}

/// Places the charts at their own size if they fit, and says whether they do.
pub(super) fn pack_whole(charts: &mut [Chart], side: u32, gutter: u32) -> bool {
    pack(charts, side, gutter, |_| 1.0)
}

/// Shrinks the charts with the most texels for each metre until all fit, and says whether they can.
pub(super) fn pack_shrunk(charts: &mut [Chart], side: u32, gutter: u32, model_size: f32) -> bool {
    let with_limit = |charts: &mut [Chart], octave: f32| {
        pack(charts, side, gutter, |chart| (octave.exp2() / model_size / chart.density(model_size)).min(1.0))
    };
    let (mut fits, mut fails) = (-8.0f32, 24.0f32);
    for _ in 0..FITTING_STEPS {
        let middle = fits.midpoint(fails);
        *(if with_limit(charts, middle) { &mut fits } else { &mut fails }) = middle;
    }
    with_limit(charts, fits)
}

/// Skyline packing: the largest cell first, each as near the top as it can go.
fn pack(charts: &mut [Chart], side: u32, gutter: u32, scale: impl Fn(&Chart) -> f32) -> bool {
    let room = side.saturating_sub(2 * gutter).max(1) as f32;
    for chart in charts.iter_mut() {
        let wanted = (chart.texels * scale(chart)).ceil().max(Vec2::ONE);
        if wanted.max_element() > room {
            return false;
        }
        chart.size = wanted.as_uvec2();
    }
    let mut order: Vec<&mut Chart> = charts.iter_mut().collect();
    order.sort_by_key(|chart| std::cmp::Reverse((chart.cell(gutter).y, chart.cell(gutter).x)));
    let mut skyline = vec![0; (side / gutter) as usize];
    order.into_iter().all(|chart| {
        let (cell, columns) = (chart.cell(gutter), (chart.cell(gutter).x / gutter) as usize);
        let tops = skyline.windows(columns).map(|under| under.iter().copied().max().unwrap_or(0));
        let Some((top, column)) = tops.zip(0..).min().filter(|(top, _)| top + cell.y <= side) else {
            return false;
        };
        skyline[column..column + columns].fill(top + cell.y);
        chart.origin = UVec2::new(column as u32 * gutter, top) + gutter;
        true
    })
}
