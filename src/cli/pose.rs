//! `shapewright pose`

use super::flags::{CastFlags, DeviceFlags, ModelFlags};
use crate::files::{check_output, write_file};
use crate::formats::write_obj;
use crate::{Renderer, RendererOptions};
use anyhow::{Result, ensure};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  shapewright pose -o rest.obj
  shapewright pose hero.glb --shape tall.json --clip walk --time 0.4 -o stride.obj";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Pose {
    /// The file to write
    #[arg(short, long, value_name = "OUT.obj")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    cast: CastFlags,
}

impl Pose {
    pub fn run(self) -> Result<()> {
        let (subject, cast, clip) = self.cast.open(&self.model)?;
        check_output(&self.output, "obj", &subject.inputs)?;
        let crowd = cast.crowd(&subject.model, &subject.shape, clip)?;
        let gpu = self.device.gpu()?;
        let options = RendererOptions { detail_levels: false, ..RendererOptions::default() };
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &subject.model, &options)?;
        let positions = renderer.posed_vertices(&crowd, self.cast.time)?;
        ensure!(
            positions.iter().all(|position| position.is_finite()),
            "the posed vertices are too far away to be numbers"
        );
        write_file(&self.output, |mut out| {
            Ok(write_obj(&mut out, &positions, crowd.len(), &renderer.faces())?)
        })
    }
}
