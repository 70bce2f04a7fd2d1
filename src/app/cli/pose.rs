//! `shapewright pose`: reads the skinned vertices back from the GPU, and writes them as OBJ.

use super::destination;
use super::output::warn_unused;
use super::scene_flags::{SceneFlags, load};
use super::values::Switch;
use crate::app::files::write_file;
use crate::character::TargetModel;
use crate::formats::write_obj;
use crate::{Crowd, Renderer, RendererOptions};
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;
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
    flags: SceneFlags,
}

impl Pose {
    pub fn run(mut self) -> Result<()> {
        ensure!(!self.flags.roam, "--roam is for view and render");
        let (source, opened) = self.flags.for_output()?;
        let path = destination::file(&self.output, "obj", &opened)?;
        if self.flags.lod == Some(Switch::On) {
            warn_unused("--lod", "here, since pose writes every vertex");
        }
        if let Some((file, _)) = self.flags.lineup.iter().zip(&opened.lineup).find(|(_, one)| one.0 != 0) {
            let first = TargetModel::at(opened.primary.path.as_deref());
            bail!(
                "{}: its model is not {first}, and pose writes the characters of one model",
                file.display()
            );
        }
        let crowds = load(source)?.crowds;
        let gpu = self.flags.device.gpu()?;
        let options = RendererOptions { detail_levels: false, ..RendererOptions::for_device(&gpu.device) };
        let model = if let [only] = &crowds[..] { only.worn_model() } else { crowds[0].model().clone() };
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &model, &options)?;
        let outfits_of =
            |crowd: &Crowd| Vec::from_iter(crowd.slots().map(|slot| crowd.character(slot).look.outfit));
        let outfits: Vec<_> = crowds.iter().map(outfits_of).collect();
        let mut faces = FxHashMap::default();
        for outfit in outfits.iter().flatten() {
            faces.entry(outfit).or_insert_with(|| renderer.faces(outfit));
        }
        let mut meshes = Vec::new();
        for (crowd, outfits) in crowds.iter().zip(&outfits) {
            let positions = renderer.posed_vertices(crowd, self.flags.time)?;
            ensure!(
                positions.iter().all(|position| position.is_finite()),
                "the posed vertices are too far away to be numbers"
            );
            let mut positions = positions.into_iter();
            for outfit in outfits {
                let (kept, faces) = &faces[outfit];
                let own = kept.iter().zip(positions.by_ref()).filter(|(is_kept, _)| **is_kept);
                meshes.push((own.map(|(_, position)| position).collect(), faces));
            }
        }
        write_file(&path, |mut out| {
            opened.primary.model.licenses().iter().try_for_each(|license| writeln!(out, "# {license}"))?;
            Ok(write_obj(&mut out, &meshes)?)
        })
    }
}
