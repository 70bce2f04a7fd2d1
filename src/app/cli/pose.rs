//! `shapewright pose`: writes skinned vertices as OBJ. Those of a character are read back from the GPU.

use super::destination::{self, InputFiles};
use super::flags::DeviceFlags;
use super::output::warn_unused;
use super::scene_flags::{LoadedShot, SceneFlags, load};
use super::values::Switch;
use crate::app::files::write_file;
use crate::base::sorted::sorted_unique;
use crate::character::TargetModel;
use crate::formats::write_obj;
use crate::scene::is_scene_file;
use crate::{Crowd, Renderer, RendererOptions};
use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashMap;
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  shapewright pose -o rest.obj
  shapewright pose hero.glb --shape tall.json --clip walk --time 0.4 -o stride.obj
  shapewright pose builtin:square --time 2 -o people.obj";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Pose {
    /// The file to write
    #[arg(short, long, value_name = "OUT.obj")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceFlags,
    #[command(flatten)]
    flags: SceneFlags,
}

impl Pose {
    /// A scene is posed on the CPU, as it is for `bake`.
    fn write_scene(mut self) -> Result<()> {
        let LoadedShot { mut shot, file, inputs } = self.flags.load(|_| Ok(()))?;
        let path =
            destination::file(&self.output, "obj", InputFiles { file: file.as_deref(), inputs: &inputs })?;
        shot.seek(self.flags.time)?;
        let licenses = sorted_unique(
            shot.characters.iter().flat_map(|one| one.model.licenses()).map(ToString::to_string),
        );
        write_file(&path, |mut out| {
            licenses.iter().try_for_each(|license| writeln!(out, "# {license}"))?;
            Ok(write_obj(&mut out, shot.posed_meshes())?)
        })
    }

    pub fn run(mut self) -> Result<()> {
        if self.flags.lod == Some(Switch::On) {
            warn_unused("--lod", "here, since pose writes every vertex");
        }
        if self.flags.roam || self.flags.model.model.as_deref().is_some_and(is_scene_file) {
            return self.write_scene();
        }
        let (source, opened) = self.flags.for_output()?;
        let path = destination::file(&self.output, "obj", &opened)?;
        if let Some((file, _)) = self.flags.lineup.iter().zip(&opened.lineup).find(|(_, one)| one.0 != 0) {
            let first = TargetModel::at(opened.primary.path.as_deref());
            bail!(
                "{}: its model is not {first}, and pose writes the characters of one model",
                file.display()
            );
        }
        let crowds = load(source)?.crowds;
        let gpu = self.device.gpu()?;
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
            Ok(write_obj(&mut out, meshes.into_iter())?)
        })
    }
}
