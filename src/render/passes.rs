//! The drawing half of a frame: shadows, ground, opaque and blended parts, then the finished picture.

use super::draws::{Draw, Draws};
use super::lights::Lights;
use super::shaders::Shader;
use super::targets::{Targets, begin_pass};
use super::variants::{Pass, Variant, WIRE};
use super::{Background, FrameStats, Renderer, Scene};

/// What the passes of one frame draw with.
pub(super) struct Stage<'a> {
    pub scene: &'a Scene,
    pub rounds: &'a [Draws],
    pub targets: &'a Targets,
    pub lights: &'a Lights,
    pub shadows: bool,
    pub mirrored: bool,
}

impl Stage<'_> {
    pub fn has_ground(&self) -> bool {
        self.shadows && self.scene.ground.is_some_and(|ground| ground < self.scene.camera.eye.y)
    }
}

impl Renderer {
    pub(super) fn cast_shadows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &Stage,
        stats: &mut FrameStats,
    ) {
        let mut clear = true;
        for (round, draws) in stage.rounds.iter().enumerate() {
            if !draws.casting.is_empty() || round == 0 {
                self.deformer.pose(&self.context, encoder, round, stats);
                let mut pass = begin_pass(
                    encoder,
                    "shadows",
                    None,
                    Some(&stage.lights.shadow_map),
                    std::mem::take(&mut clear),
                );
                self.draw(&mut pass, Pass::Cast, &draws.casting, stats);
            }
        }
    }

    pub(super) fn shade_ground(&mut self, encoder: &mut wgpu::CommandEncoder, stage: &Stage) {
        let mut pass = begin_pass(encoder, "ground", Some(&stage.targets.ground), None, true);
        pass.set_pipeline(&self.pipelines.ground(&self.context));
        pass.set_bind_group(0, &self.frame_bindings, &[]);
        pass.set_bind_group(2, &stage.lights.bindings, &[]);
        pass.draw(0..3, 0..1);
    }

    pub(super) fn draw_characters(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &Stage,
        stats: &mut FrameStats,
    ) {
        let Stage { scene, targets, shadows, mirrored, .. } = *stage;
        let inspect = |flag| Pass::Inspect { flag, msaa: scene.msaa, mirrored };
        let lit = Pass::Draw { lighting: scene.lighting, shadows, msaa: scene.msaa, mirrored };
        let kind = scene.inspection.map_or(lit, |inspection| inspect(inspection.flag()));
        let has_wires =
            scene.wireframe && self.context.device.features().contains(wgpu::Features::POLYGON_MODE_LINE);
        let opaque = stage.rounds.iter().map(|draws| &draws.opaque).enumerate();
        let blended = stage.rounds.iter().map(|draws| &draws.blended).enumerate();
        let lists: Vec<_> = opaque.chain(blended).filter(|(_, draws)| !draws.is_empty()).collect();
        // Lists of one round share a pass, and there is always a pass to clear the targets.
        let mut passes: Vec<_> = lists.chunk_by(|a, b| a.0 == b.0).collect();
        passes.resize(passes.len().max(1), &[]);
        for (index, lists) in passes.into_iter().enumerate() {
            if let Some(&(round, _)) = lists.first() {
                self.deformer.pose(&self.context, encoder, round, stats);
            }
            let mut pass =
                begin_pass(encoder, "characters", Some(&targets.light), Some(&targets.depth), index == 0);
            pass.set_bind_group(2, &stage.lights.bindings, &[]);
            for (_, draws) in lists {
                self.draw(&mut pass, kind, draws, stats);
                if has_wires {
                    self.draw(&mut pass, inspect(WIRE), draws, stats);
                }
                stats.triangles += draws.iter().map(Draw::triangles).sum::<u64>();
            }
        }
    }

    pub(super) fn finish(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        stage: &Stage,
        target: &wgpu::TextureView,
    ) {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let (scene, format) = (stage.scene, target.texture().format());
        let is_float = matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
        let has_samples = stage.targets.resolve(encoder);
        let shader = Shader::new("finish").flags([
            ("MSAA", has_samples),
            ("TONE_MAPPING", scene.tone_mapping),
            ("BACKDROP", scene.background == Background::Studio),
            ("GROUND", stage.has_ground()),
            ("HDR_TARGET", is_float),
            ("ENCODE_SRGB", !is_float && !format.is_srgb()),
        ]);
        let mut pass = begin_pass(encoder, "finish", Some(target), None, true);
        pass.set_pipeline(&self.pipelines.finish(&self.context, shader, has_samples, format));
        pass.set_bind_group(0, &stage.targets.bindings, &[]);
        pass.draw(0..3, 0..1);
    }

    pub(super) fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        kind: Pass,
        draws: &[Draw],
        stats: &mut FrameStats,
    ) {
        pass.set_bind_group(0, &self.frame_bindings, &[]);
        pass.set_vertex_buffer(1, self.deformer.instances.raw.slice(..));
        pass.set_vertex_buffer(2, self.deformer.members.raw.slice(..));
        for alike in draws.chunk_by(|a, b| (a.submesh, a.topology) == (b.submesh, b.topology)) {
            let Draw { submesh: index, topology, .. } = alike[0];
            let variant = Variant { pass: kind, topology, live: self.deformer.plan.live_channels > 0 };
            pass.set_pipeline(&self.pipelines.submesh(
                &self.context,
                &self.deformer.rig,
                &self.submeshes,
                index,
                variant,
            ));
            let submesh = &self.submeshes.all[index];
            pass.set_bind_group(1, &submesh.bindings, &[]);
            pass.set_vertex_buffer(0, submesh.vertices.raw.slice(..));
            pass.set_index_buffer(submesh.indices.raw.slice(..), wgpu::IndexFormat::Uint32);
            for draw in alike {
                match kind {
                    Pass::ReadBack => pass.draw(draw.indices.clone(), draw.members.clone()),
                    _ => pass.draw_indexed(draw.indices.clone(), 0, draw.members.clone()),
                }
            }
        }
        stats.draws += draws.len();
    }
}
