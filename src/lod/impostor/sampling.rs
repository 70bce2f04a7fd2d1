//! Samples a model's surface for its impostor, along the pixel rays of several views in several poses.

use crate::animation::{Pose, ResolvedShape};
use crate::asset::mesh::{BoundingBox, JaggedArray};
use crate::asset::model::{AlphaMode, Outfit, TextureSlot};
use crate::formats::images::{decode, sample_nearest};
use crate::lod::geometry::{MergedGeometry, Primitive, Vertex};
use crate::lod::silhouette::SilhouetteView;
use crate::{Model, Playback};
use glam::{Affine3A, Vec2, Vec3, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

pub(super) const POSES: usize = 4;
const VIEWS: usize = 16;
/// A model with no more triangles than this is as quick to draw as its impostor would be.
const MIN_TRIANGLES: usize = 64;
/// Rays pass through surfaces that are less opaque than this.
const MIN_OPACITY: f32 = 0.5;
/// More than this fraction of the silhouettes must be opaque.
const MIN_SOLIDITY: f32 = 0.6;

/// A point of the surface.
#[derive(Clone, Copy)]
pub(super) struct SurfaceSample {
    pub primitive: u32,
    /// Its position in its mesh's space.
    pub position: Vec3,
    /// The deformation of the triangle's nearest corner.
    pub deformation: u32,
    /// The base colour texel times the vertex colour.
    pub color: Vec3,
}

/// A pixel, the nearness of a sample on its ray, and that sample.
type Hit = (usize, f32, SurfaceSample);

/// The geometry in one pose of the unshaped model.
pub(super) struct PosedGeometry<'a> {
    geometry: &'a MergedGeometry,
    /// The skinning matrix of each bone.
    matrices: Vec<Affine3A>,
}

impl<'a> PosedGeometry<'a> {
    /// The pose at a fraction of a clip's duration, or the rest pose.
    pub fn new(model: &Model, geometry: &'a MergedGeometry, clip: Option<usize>, fraction: f32) -> Self {
        let playback = clip.map_or(Playback::default(), Playback::clip);
        let clock =
            clip.map_or(0.0, |clip| model.clips()[clip].start_time + fraction * model.clips()[clip].duration);
        let pose = Pose::new(model, &ResolvedShape::default(), &playback, clock);
        let matrices =
            geometry.bones.iter().map(|bone| pose.model_from_node[bone.node] * bone.node_from_mesh);
        Self { geometry, matrices: matrices.collect() }
    }

    fn skin(&self, deformation: u32, position: Vec3) -> Vec3 {
        let influences = self.geometry.influences.get(deformation as usize).iter();
        influences.map(|one| one.weight * self.matrices[one.joint as usize].transform_point3(position)).sum()
    }

    fn positions(&self) -> Vec<Vec3> {
        self.geometry
            .vertices
            .par_iter()
            .map(|vertex| self.skin(vertex.deformation, vertex.position))
            .collect()
    }

    /// Returns each of these views with the pixels that an outfit's triangles cover in it, transparent or not.
    pub fn silhouettes(
        &self,
        outfit: &Outfit,
        views: impl Iterator<Item = usize>,
    ) -> Vec<(SilhouetteView, f32)> {
        let positions = self.positions();
        let extent = BoundingBox::of(positions.iter().copied());
        let triangles = self.geometry.triangles(0, Some(outfit));
        let triangles = triangles.map(|triangle| triangle.map(|vertex| positions[vertex as usize]));
        let views = views.map(|index| SilhouetteView::nth(index, extent));
        views.map(|view| (view, view.area(triangles.clone()))).collect()
    }

    pub fn position_of(&self, sample: &SurfaceSample) -> Vec3 {
        self.skin(sample.deformation, sample.position)
    }
}

pub(super) struct SurfaceSamples<'a> {
    poses: [PosedGeometry<'a>; POSES],
    /// This fraction of the default outfit's silhouettes is opaque.
    pub solidity: f32,
    /// For each ray, the nearest sample of each primitive, from near to far.
    pub rays: JaggedArray<SurfaceSample>,
    /// The samples that are visible in the default outfit.
    pub visible: Vec<SurfaceSample>,
}

impl<'a> SurfaceSamples<'a> {
    /// Returns `None` for a model that is very simple, has lines or points, or is mostly transparent.
    pub fn new(model: &Model, geometry: &'a MergedGeometry, clip: Option<usize>) -> Option<Self> {
        let is_all_triangles =
            geometry.primitives.iter().all(|one| one.lines.is_empty() && one.points.is_empty());
        if geometry.triangles(0, None).count() <= MIN_TRIANGLES || !is_all_triangles {
            return None;
        }
        let poses: [PosedGeometry; POSES] = std::array::from_fn(|pose| {
            PosedGeometry::new(model, geometry, clip, (pose as f32 + 0.25) / POSES as f32)
        });
        let posed = poses.each_ref().map(PosedGeometry::positions);
        let extents = posed.each_ref().map(|positions| BoundingBox::of(positions.iter().copied()));
        let view_at = |index: usize| (SilhouetteView::nth(index, extents[index % POSES]), index % POSES);
        let views: Vec<_> = (0..VIEWS).map(view_at).collect();

        // Materials are sampled one by one, so that only one decoded image is in memory at a time.
        let mut hits: Vec<Vec<Hit>> = vec![Vec::new(); VIEWS];
        for group in geometry.by_material() {
            let material = &model.materials()[group[0].material];
            let texture = material.texture(TextureSlot::BaseColor);
            let pixels =
                texture.and_then(|texture| decode(&model.images()[texture.image].as_ref()?.bytes).ok());
            let sampler = MaterialSampler { geometry, material, pixels };
            hits.par_iter_mut().zip(&views).for_each(|(hits, (view, pose))| {
                hits.extend(group.iter().flat_map(|primitive| sampler.hits(primitive, view, &posed[*pose])));
            });
        }

        let outfit = model.default_outfit();
        let area = |(view, pose): &(SilhouetteView, usize)| {
            let triangles = geometry.triangles(0, Some(&outfit));
            view.area(triangles.map(|triangle| triangle.map(|vertex| posed[*pose][vertex as usize])))
        };
        // Each area is a whole number, so the sum does not depend on its order.
        let silhouette_area: f32 = views.par_iter().map(area).sum();
        let is_drawn: Vec<bool> =
            geometry.primitives.iter().map(|primitive| primitive.presence.is_drawn(&outfit)).collect();
        let (mut rays, mut visible) = (JaggedArray::default(), Vec::new());
        for mut hits in hits {
            hits.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            for ray in hits.chunk_by(|a, b| a.0 == b.0) {
                let samples = ray.iter().map(|hit| hit.2);
                visible.extend(samples.clone().find(|sample| is_drawn[sample.primitive as usize]));
                rays.push(samples);
            }
        }
        let solidity = visible.len() as f32 / silhouette_area;
        (solidity > MIN_SOLIDITY).then_some(Self { poses, solidity, rays, visible })
    }

    pub fn trajectory(&self, sample: &SurfaceSample) -> [Vec3; POSES] {
        self.poses.each_ref().map(|pose| pose.position_of(sample))
    }
}

struct MaterialSampler<'a> {
    geometry: &'a MergedGeometry,
    material: &'a crate::Material,
    pixels: Option<RgbaImage>,
}

impl MaterialSampler<'_> {
    /// Returns a primitive's nearest opaque sample in each pixel that it covers.
    fn hits(&self, primitive: &Primitive, view: &SilhouetteView, posed: &[Vec3]) -> Vec<Hit> {
        let mut nearest = rustc_hash::FxHashMap::<usize, Hit>::default();
        for triangle in primitive.triangles[0].as_chunks::<3>().0 {
            let corners = triangle.map(|vertex| &self.geometry.vertices[vertex as usize]);
            let projected = triangle.map(|vertex| view.project(posed[vertex as usize]));
            SilhouetteView::rasterize(projected, |pixel, barycentric| {
                let nearness = barycentric.dot(projected.map(|corner| corner.z).into());
                if nearest.get(&pixel).is_none_or(|known| nearness > known.1)
                    && let Some(sample) = self.sample(corners, barycentric)
                {
                    nearest.insert(pixel, (pixel, nearness, sample));
                }
            });
        }
        nearest.into_values().collect()
    }

    fn sample(&self, corners: [&Vertex; 3], barycentric: Vec3) -> Option<SurfaceSample> {
        let material = self.material;
        let weighted = || corners.into_iter().zip(barycentric.to_array());
        let mut color = Vec4::ONE;
        if material.vertex_color_is_base_color {
            color = weighted().map(|(vertex, weight)| weight * vertex.color).sum();
        }
        if material.vertex_alpha_is_occlusion {
            color.w = 1.0;
        }
        if let (Some(texture), Some(pixels)) = (material.texture(TextureSlot::BaseColor), &self.pixels) {
            let set = material.mappings().iter().position(|mapping| *mapping == texture.mapping).unwrap_or(0);
            let uv: Vec2 = weighted().map(|(vertex, weight)| weight * vertex.uvs[set]).sum();
            color *= sample_nearest(texture, pixels, uv);
        }
        let alpha = color.w * material.base_color.w;
        let is_solid = match material.alpha {
            AlphaMode::Opaque => true,
            AlphaMode::Mask { cutoff } => alpha >= cutoff,
            AlphaMode::Blend => alpha >= MIN_OPACITY,
        };
        (is_solid && material.transmission < MIN_OPACITY).then(|| SurfaceSample {
            primitive: corners[0].primitive,
            position: weighted().map(|(vertex, weight)| weight * vertex.position).sum(),
            deformation: corners[barycentric.max_position()].deformation,
            color: color.truncate().max(Vec3::ZERO),
        })
    }
}
