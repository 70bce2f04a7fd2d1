//! Texture atlases: many meshes and materials become one of each, and a second of each for what is blended.

mod charts;
mod texels;

use crate::asset::mesh::{Attribute, BoundingBox, Mesh};
use crate::asset::model::{AlphaMode, Image, Outline, Texture, TextureSlot, Toon, Wrap};
use crate::base::error::require;
use crate::base::srgb::byte_from_linear;
use crate::formats::images::{encode_png, image_from_fn};
use crate::{Material, Result, Warning};
use charts::Chart;
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;
use texels::MaterialSampler;

pub(crate) const ATLAS_SIDES: std::ops::RangeInclusive<u32> = 64..=8192;
/// A gutter of N texels keeps charts apart until a mipmap is N times smaller. It is at least this fraction of the largest
/// side, and wider where there is room.
const GUTTERS_PER_SIDE: u32 = 128;
const MIN_GUTTER: u32 = 4;

/// Each mesh has the material of its own number.
#[derive(Default)]
pub(crate) struct Atlased {
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Option<Image>>,
    pub warnings: Vec<Warning>,
}

pub(crate) fn check_side(side: u32) -> Result<()> {
    let (min, max) = (ATLAS_SIDES.start(), ATLAS_SIDES.end());
    require!(
        side.is_power_of_two() && ATLAS_SIDES.contains(&side),
        "an atlas's side must be a power of two from {min} to {max}, not {side}"
    );
    Ok(())
}

/// The meshes are plain submeshes with the same joints and blend shapes. An atlas is no larger than its textures need.
pub(crate) fn atlased(
    meshes: &[Mesh],
    materials: &[Material],
    images: &[Option<Image>],
    max_side: u32,
) -> Result<Atlased> {
    check_side(max_side)?;
    let material_of = |mesh: &Mesh| &materials[mesh.face_materials[0] as usize];
    let mut result = Atlased::default();
    for is_blended in [false, true] {
        let mut chosen: Vec<&Mesh> =
            meshes.iter().filter(|mesh| material_of(mesh).is_transparent() == is_blended).collect();
        // Blended triangles are drawn in the order of their indices.
        chosen.sort_by_key(|mesh| (material_of(mesh).queue(), mesh.face_materials[0]));
        if !chosen.is_empty() {
            add_atlas(&chosen, (materials, images), max_side, &mut result)?;
        }
    }
    Ok(result)
}

fn add_atlas(
    meshes: &[&Mesh],
    (materials, images): (&[Material], &[Option<Image>]),
    max_side: u32,
    result: &mut Atlased,
) -> Result<()> {
    let runs: Vec<&[&Mesh]> = meshes.chunk_by(|a, b| a.face_materials[0] == b.face_materials[0]).collect();
    let sources: Vec<&Material> =
        runs.iter().map(|run| &materials[run[0].face_materials[0] as usize]).collect();
    let samplers = sources
        .par_iter()
        .map(|material| MaterialSampler::new(material, images))
        .collect::<Result<Vec<_>>>()?;
    let (mut charts, mut placed) = (Vec::new(), Vec::new());
    for (index, (run, sampler)) in runs.iter().zip(&samplers).enumerate() {
        if let Some(mapping) = sampler.mapping {
            placed.extend(
                charts::add_charts((index, run), (mapping, sampler.texels(), sampler.repeats()), &mut charts)
                    .into_iter()
                    .flatten(),
            );
        } else {
            placed.extend(run.iter().flat_map(|mesh| &mesh.positions).map(|_| (charts.len(), Vec2::ZERO)));
            charts.push(Chart::solid(index));
        }
        if sampler.loses_a_map() {
            result.warnings.push(Warning::NotCarried(format!(
                "the detail of the maps of {:?} that read a second UV set",
                sources[index].name
            )));
        }
    }
    let mut mesh = Mesh::concatenated(meshes);
    let narrowest = (max_side / GUTTERS_PER_SIDE).max(MIN_GUTTER);
    let mut sides = (ATLAS_SIDES.start().ilog2()..=max_side.ilog2()).map(|power| 1 << power);
    let whole = sides.find(|&side| charts::pack_whole(&mut charts, side, narrowest));
    let size = BoundingBox::of(mesh.positions.iter().copied()).size().length().max(f32::MIN_POSITIVE);
    require!(
        whole.is_some() || charts::pack_shrunk(&mut charts, max_side, narrowest, size),
        "an atlas of {max_side} pixels a side is too small for {} materials",
        sources.len()
    );
    let side = whole.unwrap_or(max_side);
    let mut gutters = [4, 2, 1].map(|factor| factor * narrowest).into_iter();
    let widest = whole.and_then(|side| gutters.find(|&gutter| charts::pack_whole(&mut charts, side, gutter)));
    mesh.uv_sets = vec![Attribute::ByVertex(
        placed.iter().map(|&(chart, uv)| charts[chart].texel_at(uv) / side as f32).collect(),
    )];
    mesh.face_materials.fill(result.materials.len() as u32);

    let area = |run: &&[&Mesh]| -> f32 {
        let of_face = |mesh: &Mesh, face: &[u32]| {
            let [a, b, c] =
                [0, face.len() / 2, face.len() - 1].map(|corner| mesh.positions[face[corner] as usize]);
            (b - a).cross(c - a).length()
        };
        run.iter().flat_map(|mesh| mesh.faces.iter().map(|face| of_face(mesh, face))).sum()
    };
    let (mut material, slots) = shared_material(&sources, &runs.iter().map(area).collect::<Vec<_>>());
    let textures = || sources.iter().flat_map(|one| one.textures.iter().flatten());
    let files = textures().flat_map(|texture| &images[texture.image]).flat_map(|image| image.files.clone());
    let files: Vec<_> = files.collect();
    let cells = Cells::new(&charts, side, widest.unwrap_or(narrowest));
    for slot in slots {
        let texel_at = |x: u32, y: u32| {
            let (chart, texel) = cells.nearest(&charts, UVec2::new(x, y));
            let footprint = (chart.max - chart.min) / chart.size.as_vec2();
            let value = samplers[chart.material].value(
                slot,
                chart.uv_at(texel.as_vec2() + 0.5),
                footprint,
                &material,
            );
            std::array::from_fn(|channel| {
                if slot.is_srgb() && channel < 3 {
                    byte_from_linear(value[channel])
                } else {
                    (255.0 * value[channel]).round() as u8
                }
            })
        };
        let bytes = encode_png(&image_from_fn(side, side, texel_at))?.into();
        let mut texture = Texture::plain(result.images.len());
        texture.sampler.wrap = [Wrap::Clamp; 2];
        texture.sampler.mipmaps.take_if(|_| textures().all(|own| own.sampler.mipmaps.is_none()));
        result.images.push(Some(Image {
            name: format!("{} {slot:?}", material.name),
            bytes,
            files: files.clone(),
        }));
        material.set_texture(slot, Some(texture));
        if slot == TextureSlot::MetallicRoughness
            && sources.iter().any(|one| one.texture(TextureSlot::Occlusion).is_some())
        {
            material.set_texture(TextureSlot::Occlusion, Some(texture));
        }
    }
    if let Some(matcap) = &mut material.textures[TextureSlot::Matcap as usize] {
        result.images.push(images[matcap.image].clone());
        matcap.image = result.images.len() - 1;
    }
    result.meshes.push(mesh);
    result.materials.push(material);
    Ok(())
}

/// Returns the atlas's material without its maps, and the maps that it needs. What no map can hold is that of the source
/// with the most area.
fn shared_material(sources: &[&Material], areas: &[f32]) -> (Material, Vec<TextureSlot>) {
    let largest_with = |has: &dyn Fn(&Material) -> bool| {
        sources
            .iter()
            .zip(areas)
            .filter(|(one, _)| has(one))
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map(|(one, _)| *one)
    };
    let any = |has: &dyn Fn(&Material) -> bool| sources.iter().any(|one| has(one));
    let main = largest_with(&|_| true).unwrap_or(sources[0]);
    let with_matcap = largest_with(&|one| one.texture(TextureSlot::Matcap).is_some());
    let toon = main.toon.map(|toon| {
        let toons = || sources.iter().filter_map(|one| one.toon);
        let outlined = largest_with(&|one| one.toon.is_some_and(|own| own.outline.width() > 0.0))
            .and_then(|one| one.toon)
            .unwrap_or(toon);
        let widest = toons()
            .map(|own| own.outline)
            .max_by(|a, b| a.width().total_cmp(&b.width()))
            .unwrap_or(Outline::None);
        let rimmed = largest_with(&|one| one.toon.is_some_and(|own| own.rim != Vec3::ZERO))
            .and_then(|one| one.toon)
            .unwrap_or(toon);
        Toon {
            shade: Vec3::ONE,
            shift: -1.0,
            shift_scale: 2.0,
            matcap: with_matcap.and_then(|one| one.toon).unwrap_or(toon).matcap,
            rim: rimmed.rim,
            rim_power: rimmed.rim_power,
            rim_lift: rimmed.rim_lift,
            outline: widest,
            outline_color: outlined.outline_color,
            outline_lighting: outlined.outline_lighting,
            queue_offset: 0,
            ..toon
        }
    });
    let unlit = if toon.is_some() { main.unlit } else { !any(&|one| !one.unlit) };
    let glow = |one: &&Material| {
        if one.unlit && !unlit && toon.is_none() { 1.0 } else { one.emissive.max_element() }
    };
    let alpha = match (any(&|one| one.alpha == AlphaMode::Blend), any(&|one| one.alpha != AlphaMode::Opaque))
    {
        (true, _) => AlphaMode::Blend,
        (false, true) => AlphaMode::Mask { cutoff: 0.5 },
        (false, false) => AlphaMode::Opaque,
    };
    let mut material = Material {
        name: if main.is_transparent() { "atlas_blended" } else { "atlas" }.to_owned(),
        metallic: f32::from(toon.is_none()),
        roughness: 1.0,
        reflectance: main.reflectance,
        transmission: f32::from(any(&|one| one.transmission > 0.0)),
        emissive: Vec3::splat(sources.iter().map(glow).fold(0.0, f32::max)),
        double_sided: any(&|one| one.double_sided),
        has_soft_edge: any(&|one| one.has_soft_edge),
        is_edited: true,
        alpha,
        unlit,
        toon,
        ..Material::fallback()
    };
    material.set_texture(
        TextureSlot::Matcap,
        with_matcap.filter(|_| toon.is_some()).and_then(|one| one.texture(TextureSlot::Matcap)).copied(),
    );
    let needs = [
        (TextureSlot::BaseColor, true),
        (TextureSlot::MetallicRoughness, toon.is_none() && !unlit),
        (TextureSlot::Normal, any(&|one| one.texture(TextureSlot::Normal).is_some())),
        (TextureSlot::Emissive, material.emissive != Vec3::ZERO),
        (TextureSlot::Transmission, material.transmission > 0.0),
        (TextureSlot::Shade, toon.is_some()),
        (TextureSlot::ShadeShift, toon.is_some()),
        (TextureSlot::Rim, toon.is_some_and(|toon| toon.rim != Vec3::ZERO || with_matcap.is_some())),
        (TextureSlot::OutlineWidth, toon.is_some_and(|toon| toon.outline.width() > 0.0)),
    ];
    (material, needs.into_iter().filter_map(|(slot, is_needed)| is_needed.then_some(slot)).collect())
}

/// For each square of the grid that cells lie on, the chart that it is in or nearest to.
struct Cells {
    charts: Vec<usize>,
    columns: u32,
    gutter: u32,
}

impl Cells {
    fn new(charts: &[Chart], side: u32, gutter: u32) -> Self {
        let columns = side / gutter;
        let nearest = |square: u32| {
            let texel = UVec2::new(square % columns, square / columns) * gutter;
            let distance =
                |&chart: &usize| Self::clamped(&charts[chart], texel, gutter).manhattan_distance(texel);
            (0..charts.len()).min_by_key(distance).unwrap_or(0)
        };
        Self { charts: (0..columns * columns).into_par_iter().map(nearest).collect(), columns, gutter }
    }

    fn clamped(chart: &Chart, texel: UVec2, gutter: u32) -> UVec2 {
        texel.clamp(chart.origin - gutter, chart.origin - gutter + chart.cell(gutter) - 1)
    }

    /// Free room repeats the edge of the nearest cell, so that even the coarsest mipmaps have no foreign colour.
    fn nearest<'a>(&self, charts: &'a [Chart], texel: UVec2) -> (&'a Chart, UVec2) {
        let square = texel / self.gutter;
        let chart = &charts[self.charts[(square.y * self.columns + square.x) as usize]];
        (chart, Self::clamped(chart, texel, self.gutter))
    }
}
