//! Render pipelines, each compiled when it is first needed.

use super::buffers::{READ, SAMPLER, UNIFORM};
use super::plan::Member;
use super::rig::Rig;
use super::shaders::Shader;
use super::submeshes::Submeshes;
use super::targets::{DEPTH_FORMAT, GROUND_FORMAT, LIGHT_FORMAT, samples};
use super::variants::{self, Pass, Variant, WIRE};
use super::{Context, rows, textures};
use crate::ModelInstance;
use crate::model::Alpha;
use crate::prepare::FaceKind;
use rustc_hash::FxHashMap;
use wgpu::{ShaderStages as Stages, TextureSampleType as Sample};

pub(super) const READBACK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba32Uint;

const MEMBER_FORMAT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Member>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![5 => Uint32x4],
};

/// Submeshes with equal recipes share a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    shader: Shader,
    groups: Vec<Option<wgpu::BindGroupLayout>>,
    vertices: Option<(u64, Vec<wgpu::VertexAttribute>)>,
    primitive: wgpu::PrimitiveState,
    depth: Option<wgpu::DepthStencilState>,
    samples: u32,
    has_fragment: bool,
    color: Option<wgpu::ColorTargetState>,
}

pub(super) struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    pub lights_layout: wgpu::BindGroupLayout,
    /// Without MSAA, and with it.
    pub finish_layouts: [wgpu::BindGroupLayout; 2],
    by_recipe: FxHashMap<Recipe, wgpu::RenderPipeline>,
    by_submesh: FxHashMap<(usize, Variant), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(context: &Context) -> Self {
        let fragment = |label, kinds: &[wgpu::BindingType]| {
            context.layout(label, kinds.iter().map(|&kind| (Stages::FRAGMENT, kind)))
        };
        let unfiltered = |multisampled| textures::binding(Sample::Float { filterable: false }, multisampled);
        let cube = wgpu::BindingType::Texture {
            sample_type: Sample::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::Cube,
            multisampled: false,
        };
        let comparer = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        Self {
            frame_layout: context.layout(
                "frame",
                [(Stages::VERTEX_FRAGMENT, UNIFORM)].into_iter().chain(
                    [rows::READ, rows::READ, READ, READ, READ, READ].map(|kind| (Stages::VERTEX, kind)),
                ),
            ),
            lights_layout: fragment(
                "lights",
                &[textures::binding(Sample::Depth, false), comparer, unfiltered(false), cube, SAMPLER],
            ),
            finish_layouts: [false, true]
                .map(|msaa| fragment("finish", &[UNIFORM, unfiltered(msaa), textures::FILTERED, SAMPLER])),
            by_recipe: FxHashMap::default(),
            by_submesh: FxHashMap::default(),
        }
    }

    pub fn submesh(
        &mut self,
        context: &Context,
        rig: &Rig,
        submeshes: &Submeshes,
        index: usize,
        variant: Variant,
    ) -> wgpu::RenderPipeline {
        if let Some(known) = self.by_submesh.get(&(index, variant)) {
            return known.clone();
        }
        let submesh = &submeshes.all[index];
        let topology = match variant.topology {
            FaceKind::Points => wgpu::PrimitiveTopology::PointList,
            FaceKind::Lines => wgpu::PrimitiveTopology::LineList,
            FaceKind::Triangles => wgpu::PrimitiveTopology::TriangleList,
        };
        let mut recipe = Recipe {
            shader: variant.shader(rig, submesh),
            groups: vec![Some(self.frame_layout.clone()), Some(submeshes.layout.clone())],
            vertices: Some(variants::attributes(submesh.source.layout, variant.inputs(submesh))),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth: Some(depth(true)),
            samples: 1,
            has_fragment: true,
            color: None,
        };
        match variant.pass {
            Pass::Cast => recipe.has_fragment = submesh.material.alpha != Alpha::Opaque,
            Pass::ReadBack => (recipe.depth, recipe.color) = (None, Some(READBACK_FORMAT.into())),
            Pass::Draw { msaa, mirrored, .. } | Pass::Inspect { msaa, mirrored, .. } => {
                let is_wire = matches!(variant.pass, Pass::Inspect { flag: WIRE, .. });
                let is_blended =
                    if matches!(variant.pass, Pass::Draw { .. }) { submesh.is_blended() } else { is_wire };
                recipe.primitive.polygon_mode =
                    if is_wire { wgpu::PolygonMode::Line } else { wgpu::PolygonMode::Fill };
                let blend = is_blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
                recipe.groups.push(Some(self.lights_layout.clone()));
                recipe.primitive.cull_mode = (!submesh.material.double_sided).then_some(wgpu::Face::Back);
                recipe.primitive.front_face =
                    if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
                recipe.depth = Some(depth(blend.is_none()));
                recipe.samples = samples(msaa);
                recipe.color = Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() });
            }
        }
        let pipeline = self.cook(context, recipe);
        self.by_submesh.insert((index, variant), pipeline.clone());
        pipeline
    }

    pub fn ground(&mut self, context: &Context) -> wgpu::RenderPipeline {
        let groups = vec![Some(self.frame_layout.clone()), None, Some(self.lights_layout.clone())];
        self.cook(context, Recipe::screen(Shader::new("ground"), groups, GROUND_FORMAT))
    }

    pub fn finish(
        &mut self,
        context: &Context,
        shader: Shader,
        msaa: bool,
        format: wgpu::TextureFormat,
    ) -> wgpu::RenderPipeline {
        self.cook(
            context,
            Recipe::screen(shader, vec![Some(self.finish_layouts[usize::from(msaa)].clone())], format),
        )
    }

    fn cook(&mut self, context: &Context, recipe: Recipe) -> wgpu::RenderPipeline {
        self.by_recipe.entry(recipe).or_insert_with_key(|recipe| recipe.compile(context)).clone()
    }
}

impl Recipe {
    fn screen(
        shader: Shader,
        groups: Vec<Option<wgpu::BindGroupLayout>>,
        format: wgpu::TextureFormat,
    ) -> Self {
        let (primitive, color) = (Default::default(), Some(format.into()));
        Self { shader, groups, vertices: None, primitive, depth: None, samples: 1, has_fragment: true, color }
    }

    fn compile(&self, context: &Context) -> wgpu::RenderPipeline {
        let module = &self.shader.compile(&context.device);
        let buffers = self.vertices.iter().flat_map(|(array_stride, attributes)| {
            let own = wgpu::VertexBufferLayout {
                array_stride: *array_stride,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes,
            };
            [own, ModelInstance::FORMAT, MEMBER_FORMAT].map(Some)
        });
        let buffers = &buffers.collect::<Vec<_>>();
        let targets = &self.color.iter().cloned().map(Some).collect::<Vec<_>>();
        let groups: Vec<_> = self.groups.iter().map(Option::as_ref).collect();
        context.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.shader.file),
            layout: Some(&context.pipeline_layout(self.shader.file, &groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            primitive: self.primitive,
            depth_stencil: self.depth.clone(),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: (self.has_fragment).then(|| wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn depth(writes: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(writes),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
