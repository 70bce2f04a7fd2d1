//! What one material looks like at a point of its textures, in the terms of an atlas's maps.

use crate::asset::model::{AlphaMode, Filter, Image, Texture, TextureSlot, UvMapping};
use crate::formats::images::{self, decode, next_mip_level};
use crate::{Material, Result};
use glam::{Affine2, Vec2, Vec3, Vec4};
use image::RgbaImage;

/// A texture that is magnified without smoothing is enlarged by this much, since an atlas is smoothed.
const PIXEL_ART_SCALE: f32 = 8.0;

/// One material with its textures decoded.
pub(super) struct MaterialSampler<'a> {
    material: &'a Material,
    /// The mapping whose texture space the charts are in.
    pub mapping: Option<UvMapping>,
    maps: [Option<Map>; TextureSlot::ALL.len()],
}

struct Map {
    texture: Texture,
    mips: Vec<RgbaImage>,
    /// It has none if it reads another UV set, and then only its mean is used.
    own_from_chart: Option<Affine2>,
}

impl<'a> MaterialSampler<'a> {
    pub fn new(material: &'a Material, images: &[Option<Image>]) -> Result<Self> {
        let mapping = material.mappings().first().copied();
        let mut maps = [const { None }; TextureSlot::ALL.len()];
        for slot in TextureSlot::ALL.into_iter().filter(|&slot| slot != TextureSlot::Matcap) {
            let Some((&texture, image)) =
                material.texture(slot).and_then(|texture| Some((texture, images[texture.image].as_ref()?)))
            else {
                continue;
            };
            let full = decode(&image.bytes).map_err(|error| error.at(format!("image {:?}", image.name)))?;
            let coarser = |finer: &RgbaImage| {
                (finer.width() * finer.height() > 1).then(|| next_mip_level(finer, slot.is_srgb()))
            };
            let own_from_chart =
                mapping.filter(|chart| chart.uv_set == texture.mapping.uv_set).map(|chart| {
                    if chart == texture.mapping {
                        Affine2::IDENTITY
                    } else {
                        texture.mapping.transform * chart.transform.inverse()
                    }
                });
            let (mips, own_from_chart) = (
                std::iter::successors(Some(full), coarser).collect(),
                own_from_chart.filter(Affine2::is_finite),
            );
            maps[slot as usize] = Some(Map { texture, mips, own_from_chart });
        }
        Ok(Self { material, mapping, maps })
    }

    pub fn loses_a_map(&self) -> bool {
        self.maps.iter().flatten().any(|map| map.own_from_chart.is_none())
    }

    /// How many texels a unit of chart space needs, to lose none of any map.
    pub fn texels(&self) -> Vec2 {
        let of_map = |map: &Map| {
            let is_pixel_art =
                map.texture.sampler.magnify == Filter::Nearest && map.size().max_element() <= 256.0;
            Some(map.texels_per_unit()? * if is_pixel_art { PIXEL_ART_SCALE } else { 1.0 })
        };
        self.maps.iter().flatten().filter_map(of_map).fold(Vec2::ONE, Vec2::max)
    }

    pub fn repeats(&self) -> glam::BVec2 {
        let repeats = |map: &Map, axis: usize| {
            map.own_from_chart.is_none_or(|own| {
                own == Affine2::IDENTITY
                    && map.texture.sampler.wrap[axis] == crate::asset::model::Wrap::Repeat
            })
        };
        [0, 1].map(|axis| self.maps.iter().flatten().all(|map| repeats(map, axis))).into()
    }

    /// `footprint` is the size of one of the atlas's texels in chart space.
    fn texel(&self, slot: TextureSlot, uv: Vec2, footprint: Vec2) -> Option<Vec4> {
        let map = self.maps[slot as usize].as_ref()?;
        let level = map
            .texels_per_unit()
            .map_or(usize::MAX, |texels| ((texels * footprint).min_element().log2() + 0.25) as usize);
        let uv = map.own_from_chart.map_or(uv, |own| own.transform_point2(uv));
        Some(images::sample(&map.texture, &map.mips[level.min(map.mips.len() - 1)], uv, slot.is_srgb()))
    }

    /// The value of one of the atlas's maps, in linear light and with the material's factors in it. Roughness and metalness
    /// share their map with occlusion, as in glTF.
    pub fn value(&self, slot: TextureSlot, uv: Vec2, footprint: Vec2, atlas: &Material) -> Vec4 {
        let own = self.material;
        let texel = |slot| self.texel(slot, uv, footprint).unwrap_or(Vec4::ONE);
        let base = || own.base_color * texel(TextureSlot::BaseColor);
        // An unlit surface among lit ones becomes a black one that glows.
        let glows = own.unlit && !atlas.unlit && atlas.toon.is_none();
        match slot {
            TextureSlot::BaseColor => {
                let color = base();
                let alpha = match (own.alpha, atlas.alpha) {
                    (AlphaMode::Opaque, _) => 1.0,
                    (AlphaMode::Mask { cutoff }, AlphaMode::Blend) => f32::from(color.w >= cutoff),
                    (AlphaMode::Mask { cutoff }, _) if color.w < cutoff => 0.5 * color.w / cutoff,
                    (AlphaMode::Mask { cutoff }, _) => 1.0 - 0.5 * (1.0 - color.w) / (1.0 - cutoff).max(1e-3),
                    (AlphaMode::Blend, _) => color.w,
                };
                (color.truncate() * f32::from(!glows)).extend(alpha)
            }
            TextureSlot::MetallicRoughness | TextureSlot::Occlusion => {
                let (finish, occlusion) =
                    (texel(TextureSlot::MetallicRoughness), texel(TextureSlot::Occlusion).x);
                let occlusion = 1.0 + own.occlusion_strength * (occlusion - 1.0);
                if glows {
                    Vec4::ONE
                } else {
                    Vec4::new(occlusion, own.roughness * finish.y, own.metallic * finish.z, 1.0)
                }
            }
            TextureSlot::Normal => {
                let normal =
                    self.texel(slot, uv, footprint).map_or(Vec3::Z, |texel| 2.0 * texel.truncate() - 1.0);
                (0.5 * (normal * Vec3::new(own.normal_scale, own.normal_scale, 1.0)).normalize_or(Vec3::Z)
                    + 0.5)
                    .extend(1.0)
            }
            TextureSlot::Emissive => {
                let light = if glows { base().truncate() } else { own.emissive * texel(slot).truncate() };
                (light / atlas.emissive).extend(1.0)
            }
            TextureSlot::Transmission => Vec3::splat(own.transmission * texel(slot).x).extend(1.0),
            TextureSlot::Shade => {
                own.toon.map_or_else(base, |toon| toon.shade.extend(1.0) * texel(slot)).with_w(1.0)
            }
            TextureSlot::ShadeShift => {
                let shift = own.toon.map_or(0.0, |toon| {
                    toon.shift
                        + self.texel(slot, uv, footprint).map_or(0.0, |texel| toon.shift_scale * texel.x)
                });
                Vec3::splat(0.5 * shift + 0.5).extend(1.0)
            }
            TextureSlot::Rim => {
                let has_rim = own.toon.is_some_and(|toon| toon.rim != Vec3::ZERO)
                    || own.texture(TextureSlot::Matcap).is_some();
                (texel(slot) * f32::from(has_rim)).with_w(1.0)
            }
            TextureSlot::OutlineWidth => {
                let [width, widest] =
                    [own, atlas].map(|one| one.toon.map_or(0.0, |toon| toon.outline.width()));
                Vec3::splat(width / widest * texel(slot).y).extend(1.0)
            }
            TextureSlot::Matcap => Vec4::ZERO,
        }
    }
}

impl Map {
    fn size(&self) -> Vec2 {
        Vec2::new(self.mips[0].width() as f32, self.mips[0].height() as f32)
    }

    fn texels_per_unit(&self) -> Option<Vec2> {
        let own = self.own_from_chart?;
        Some(Vec2::new((own.x_axis * self.size()).length(), (own.y_axis * self.size()).length()))
    }
}
