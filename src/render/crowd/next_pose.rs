//! Where a crowd will be one frame later, for optical flow: a second table of people, and second bone palettes at the
//! same addresses as the first.

use super::buffers::{CrowdBuffers, PoseBindings};
use super::characters::CharacterBuffers;
use crate::render::device::{Buffer, Context, DataTexture, NamedResource, Recorder, TEXEL_BYTES};
use crate::render::model::{GpuDispatch, KernelFlags, Kernels, ModelResources};
use crate::{Crowd, Result};

pub(super) struct NextPose {
    characters: CharacterBuffers,
    palettes: DataTexture,
    /// This has the uniforms of each dispatch that poses, and then the walkers'.
    dispatches: Buffer,
    /// These are set while each batch that is posed must be posed for the next frame too.
    pub posing: Option<(Kernels, PoseBindings)>,
}

impl NextPose {
    pub fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            characters: CharacterBuffers::new(context)?,
            palettes: DataTexture::new(context, "texels of posed joints", 0)?,
            dispatches: Buffer::new(context, "bytes of dispatches", wgpu::BufferUsages::UNIFORM, 0)?,
            posing: None,
        })
    }

    /// Uploads the crowd as it will be, and moves its walkers. `flags` are the present frame's, and `dispatches` ends with
    /// the walkers'.
    pub fn begin(
        &mut self,
        recorder: &mut Recorder,
        (model, buffers, views): (&ModelResources, &CrowdBuffers, usize),
        crowd: &Crowd,
        flags: KernelFlags,
        dispatches: &[GpuDispatch],
    ) -> Result<()> {
        let context = &model.context;
        self.characters.reserve(context, crowd)?;
        self.characters.update(context, &model.rig, crowd, || Ok(()))?;
        self.palettes.reserve(context, buffers.palettes.bytes() / TEXEL_BYTES)?;
        self.dispatches.reserve::<GpuDispatch>(context, dispatches.len())?;
        self.dispatches.write(context, 0, dispatches);
        // The other flags decide where things lie in a palette, and so must stay.
        let flags = KernelFlags {
            walks: crowd.walkers.is_some(),
            is_fading: crowd.playback_counts.fading > 0,
            is_layered: crowd.playback_counts.layered > 0,
            ..flags
        };
        let Some(kernels) = model.kernels(flags, true)? else { return Ok(()) };
        let own = [
            ("dispatch", self.dispatches.window(0, GpuDispatch::BYTES.into())),
            ("palettes", self.palettes.whole()),
        ];
        let resources =
            own.into_iter().chain(self.characters.resources()).chain(buffers.lists[views].resources());
        let resources: Vec<NamedResource> = resources.chain(buffers.resources(model)).collect();
        if let Some(walk) = &kernels.walk {
            let bindings = walk.group.bind(context, resources.iter().cloned());
            let offset = (dispatches.len() as u32 - 1) * GpuDispatch::BYTES;
            walk.run(&mut recorder.begin_compute("walkers"), &bindings, &[offset], crowd.slot_count() as u32);
        }
        self.posing = Some((kernels, PoseBindings::new(context, &resources)));
        Ok(())
    }

    /// Gives one of its dispatches the number of people that culling has found for the present frame's.
    pub fn copy_count(&self, encoder: &mut wgpu::CommandEncoder, arguments: &Buffer, dispatch: usize) {
        let offset =
            4 * (dispatch as u64 * u64::from(GpuDispatch::WORDS) + u64::from(GpuDispatch::COUNT_WORD));
        encoder.copy_buffer_to_buffer(&arguments.raw, offset, &self.dispatches.raw, offset, 4);
    }

    pub fn resources(&self) -> [NamedResource<'_>; 2] {
        [("next_palettes", self.palettes.whole()), ("next_records", self.characters.records.whole())]
    }
}
