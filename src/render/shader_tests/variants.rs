//! A seeded sample of the shaders that the renderer can ask for, in which every flag is both on and off.

use crate::asset::model::{AlphaMode, Outline, TextureSlot, Toon};
use crate::base::random::Random;
use crate::lod::{FaceKind, MergedGeometry, PackedModel, VertexLayout};
use crate::render::cull::reduction_key;
use crate::render::device::bindings::{self, BindGroupSpec};
use crate::render::device::{FILES, Flag, Shader};
use crate::render::model::{
    DrawStyle, KernelFlags, MaterialFeatures, RenderPhase, Rig, Shading, SkinningSteps, impostor_features,
    impostor_key, kernel_keys, occlusion_key, pipeline_key,
};
use crate::{Attachments, DepthDirection, HostShader, Lighting, Material, Model};
use std::sync::LazyLock;
use wgpu::TextureFormat;

const DRAWN_VARIANTS: usize = 400;
/// This host shader declares names that our shaders use too.
const HOST: &str = "
    struct Varying { @builtin(position) clip: vec4f, @location(0) color: vec4f, @location(1) uv: vec2f, @location(2) paint: vec4f }
    fn deform(point: SwPoint) -> vec4f { return sw_clip(point.position + point.normal + point.tangent.xyz) + point.clip; }
    @vertex fn place(vertex: SwVertex, instance: SwInstance) -> Varying {
        let point = sw_deform(vertex, instance);
        return Varying(deform(point), point.color, point.uv, point.paint);
    }
    @fragment fn material(in: Varying) -> @location(0) vec4f { return in.color * sw_base_color_texel(in.uv, in.paint); }";

pub(super) struct Variant {
    pub shader: Shader,
    pub groups: Vec<&'static BindGroupSpec>,
}

pub(super) static VARIANTS: LazyLock<Vec<Variant>> = LazyLock::new(|| {
    let model = Model::figure().unwrap();
    let mut rig =
        Rig::new(&model, &PackedModel::new(&model, MergedGeometry::new(&model), false).unwrap(), 2048);
    let mut dice = Dice(Random::new(1));
    let mut all = Vec::new();
    for switches in 0..32 {
        let [has_shifts, is_fading, is_live, has_defaults, has_tangents] =
            [0, 1, 2, 3, 4].map(|bit| (switches >> bit) & 1 == 1);
        rig.has_default_weights = has_defaults;
        rig.constraints = u32::from(is_live);
        rig.slot_length = 1 + u32::from(has_tangents);
        let flags = KernelFlags {
            has_shifts,
            steps: dice.steps(),
            locks_feet: has_shifts,
            is_fading,
            is_layered: has_defaults,
            is_live,
            walks: true,
            blends: true,
            has_impostors: true,
        };
        all.extend(
            kernel_keys(&rig, flags)
                .into_iter()
                .map(|key| Variant { shader: key.shader, groups: vec![key.group] }),
        );

        let samples = if has_shifts { 4 } else { 1 };
        let occlusion = [false, true].map(|of_impostors| occlusion_key(&rig, flags, of_impostors, samples));
        let keys = occlusion.into_iter().chain([reduction_key(samples)]);
        all.extend(keys.map(|key| Variant { shader: key.shader, groups: vec![key.group] }));

        let flags = [
            Flag::MSAA,
            Flag::TONE_MAPPING,
            Flag::BACKDROP,
            Flag::GROUND,
            Flag::CONTACT,
            Flag::PANORAMA,
            Flag::HDR_TARGET,
            Flag::ENCODE_SRGB,
            Flag::SHADOWS,
            Flag::IMAGE_BASED,
        ];
        let flags = flags.map(|flag| (flag, dice.toss()));
        let defers = flags[0].1 && is_live;
        let own = [bindings::RESOLVE, bindings::RESOLVE_MSAA, bindings::RESOLVE_DEFERRED]
            [usize::from(flags[0].1) + usize::from(defers)];
        all.push(Variant {
            shader: Shader::new("post/resolve")
                .flags(flags)
                .flags([(Flag::DEFERRED, defers)])
                .constants([("ENVIRONMENT_MIPS", 6)]),
            groups: vec![bindings::VIEW, bindings::BACKDROP, own],
        });
    }
    all.push(Variant {
        shader: Shader::new("post/shadow_catcher"),
        groups: vec![bindings::VIEW, bindings::BACKDROP],
    });
    for (is_multisampled, own) in [(false, bindings::CONTACT), (true, bindings::CONTACT_MSAA)] {
        let shader = Shader::new("post/contact_shadows").flags([(Flag::MSAA, is_multisampled)]);
        all.push(Variant { shader, groups: vec![own, bindings::BACKDROP] });
    }
    for index in 0..DRAWN_VARIANTS {
        rig.is_scaled_unevenly = dice.toss();
        rig.slot_length = dice.pick(&[1, 2]);
        let faces = dice.pick(&[FaceKind::Triangles, FaceKind::Triangles, FaceKind::Lines]);
        let features = dice.features();
        let phase = if features.outline().width() > 0.0 {
            dice.pick(&RenderPhase::ALL)
        } else {
            dice.pick(&[
                RenderPhase::Deferred,
                RenderPhase::DeferredSmooth,
                RenderPhase::Opaque,
                RenderPhase::Blended,
            ])
        };
        let phase =
            if phase.is_deferred() && features.material.toon.is_some() { RenderPhase::Opaque } else { phase };
        let style = dice.style();
        if matches!(style.shading, Shading::Lit { .. } | Shading::Depth | Shading::Labels { .. })
            && index % 4 == 0
        {
            let key = impostor_key(&rig, &impostor_features(&features.material), &style);
            all.push(Variant { shader: key.shader, groups: key.groups });
        }
        let key = pipeline_key(&rig, &features, &style, faces, phase);
        all.push(Variant { shader: key.shader, groups: key.groups });
    }
    let mut seen = rustc_hash::FxHashSet::default();
    all.retain(|variant| seen.insert(variant.shader.clone()));
    all
});

struct Dice(Random);

impl Dice {
    fn toss(&mut self) -> bool {
        self.0.below(2) == 0
    }

    fn pick<T: Clone>(&mut self, meshes: &[T]) -> T {
        meshes[self.0.below(meshes.len())].clone()
    }

    fn steps(&mut self) -> SkinningSteps {
        self.pick(&[SkinningSteps::One, SkinningSteps::Two, SkinningSteps::TwoWithDuals])
    }

    fn features(&mut self) -> MaterialFeatures {
        let uvs = self.pick(&[0, 1, 1, 2, 3, 5]);
        let mappings = TextureSlot::ALL.map(|_| (uvs > 0 && self.toss()).then(|| self.0.below(uvs) as u32));
        let outline = self.pick(&[Outline::None, Outline::Meters(0.01), Outline::OnScreen(0.01)]);
        let toon = self.toss().then(|| Toon { outline, writes_depth: self.toss(), ..Toon::default() });
        let material = Material {
            transmission: if toon.is_none() { self.pick(&[0.0, 1.0]) } else { 0.0 },
            toon,
            vertex_color_is_base_color: self.toss(),
            vertex_alpha_is_occlusion: self.toss(),
            unlit: self.pick(&[false, false, false, true]),
            alpha: self.pick(&[AlphaMode::Opaque, AlphaMode::Mask { cutoff: 0.5 }, AlphaMode::Blend]),
            ..Material::fallback()
        };
        let morphed = self.toss();
        let layout = VertexLayout {
            has_material_slot: self.toss(),
            normal: self.toss(),
            tangent: mappings[TextureSlot::Normal as usize].is_some(),
            color: self.toss(),
            uvs,
            influences: self.0.below(6),
            has_dual_weight: self.toss(),
            has_morphs: morphed,
            has_live_morphs: morphed && self.toss(),
        };
        MaterialFeatures { layout, faceted: self.toss(), has_changes: self.toss(), material, mappings }
    }

    fn style(&mut self) -> DrawStyle {
        let lit = Shading::Lit {
            lighting: self.pick(&[Lighting::Studio, Lighting::Plain]),
            shadows: self.toss(),
            tone_mapping: self.toss(),
            carries_position: self.toss(),
        };
        let inspect = self.pick(&[
            Flag::NORMALS,
            Flag::SUBMESHES,
            Flag::LODS,
            Flag::WEIGHTS,
            Flag::SLIDER_REACH,
            Flag::WIREFRAME,
            Flag::HIGHLIGHT,
        ]);
        let others = [
            Shading::Depth,
            Shading::ReadBack,
            Shading::Labels { of_people: self.toss() },
            Shading::Inspect(inspect),
            Shading::Inspect(inspect),
            Shading::Host(HostShader::new(HOST, None)),
        ];
        let format = self.pick(&[TextureFormat::Rgba8Unorm, TextureFormat::Rgba16Float]);
        DrawStyle {
            shading: if self.toss() { lit } else { self.pick(&others) },
            attachments: Attachments::new(format, TextureFormat::Depth32Float, DepthDirection::Reversed)
                .with_samples(self.pick(&[1, 4])),
            is_crowd_mirrored: self.toss(),
            is_view_mirrored: false,
            is_live: self.toss(),
            steps: self.steps(),
            is_recolored: self.toss(),
            stores_transmittance: self.toss(),
            defers: self.toss(),
        }
    }
}

#[test]
fn the_sample_reaches_every_line_of_every_shader() {
    let sources: Vec<String> =
        VARIANTS.iter().map(|variant| variant.shader.source().unwrap().replace("sw_own_", "")).collect();
    let reached: rustc_hash::FxHashSet<&str> = sources.iter().flat_map(|source| source.lines()).collect();
    for (file, text) in FILES {
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            assert!(reached.contains(line), "{file}.wgsl: {line}");
        }
    }
}
