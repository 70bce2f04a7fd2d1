//! `shapewright submesh`: writes one material's geometry as flat arrays, in JSON or NumPy's `.npz`.

use super::destination;
use super::flags::ModelFlags;
use super::output::warn;
use crate::app::files::write_file;
use crate::app::submesh_arrays::{self as arrays, Array};
use crate::formats::{has_extension, read_json};
use crate::{CustomData, CustomMapping, Mesh, SubmeshOptions, Warning, Winding};
use anyhow::{Context, Result, ensure};
use bytemuck::pod_collect_to_vec;
use clap::ValueEnum;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "Examples:
  shapewright submesh hero.glb --material skin -o skin.json
  shapewright submesh hero.fbx --material 0 --format polygons --uv map1 --request normal,tangent -o body.npz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Submesh {
    /// The file to write
    #[arg(short, long, value_name = "OUT.json|OUT.npz")]
    output: PathBuf,
    /// The material whose faces are wanted
    #[arg(long, value_name = "NAME|INDEX")]
    material: String,
    /// Whether polygons are cut into triangles
    #[arg(long, default_value = "triangles")]
    format: FaceFormat,
    /// Give every corner its own vertex
    #[arg(long)]
    no_weld: bool,
    /// The UV sets wanted, by name
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    uv: Vec<String>,
    /// What to give besides positions and indices
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    request: Vec<ExtraAttribute>,
    /// Data to carry along: {"key": {"DATA": [...], "MAPPING": "LOOP" | "VERTEX" | "POLYGON"}}
    #[arg(long, value_name = "FILE.json")]
    custom: Option<PathBuf>,
    /// The order of a front face's corners
    #[arg(long, default_value = "ccw")]
    winding: WindingOrder,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FaceFormat {
    Triangles,
    Polygons,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExtraAttribute {
    Normal,
    Tangent,
    Color,
    Vgroups,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum WindingOrder {
    Ccw,
    Cw,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE", deny_unknown_fields)]
struct CustomEntry {
    data: Vec<serde_json::Number>,
    mapping: Mapping,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mapping {
    Loop,
    Vertex,
    Polygon,
}

impl Submesh {
    pub fn run(mut self) -> Result<()> {
        self.model.has_fixed_sliders = true;
        let is_npz = has_extension(&self.output, "npz");
        ensure!(
            is_npz || has_extension(&self.output, "json") || destination::is_folder(&self.output),
            "{} must end in .json or .npz",
            self.output.display()
        );
        let mut opened = self.model.open()?;
        opened.inputs.extend(self.custom.clone());
        let path = destination::file(&self.output, if is_npz { "npz" } else { "json" }, &opened)?;
        let mesh = opened.primary.model.mesh(&opened.shape)?;
        let custom = self.custom.as_deref().map(|path| read_custom(path, &mesh)).transpose()?;
        let (custom, are_integers): (_, Vec<bool>) = custom.into_iter().flatten().unzip();
        let wants = |extra| self.request.contains(&extra);
        let mut seen = BTreeSet::new();
        let options = SubmeshOptions {
            triangulate: self.format == FaceFormat::Triangles,
            weld: !self.no_weld,
            winding: if self.winding == WindingOrder::Cw {
                Winding::Clockwise
            } else {
                Winding::CounterClockwise
            },
            uv_sets: self.uv.iter().filter(|name| seen.insert(*name)).cloned().collect(),
            normals: wants(ExtraAttribute::Normal),
            tangents: wants(ExtraAttribute::Tangent),
            colors: wants(ExtraAttribute::Color),
            vertex_groups: wants(ExtraAttribute::Vgroups),
            custom,
        };
        let submesh = mesh.get_submesh(mesh.find_material(&self.material)?, &options)?;
        if submesh.indices.is_empty() {
            let place = format!("material {:?}", self.material);
            warn(&[Warning::repaired(place, "no polygon has it, so the arrays are empty")]);
        }
        if options.tangents && options.uv_sets.is_empty() {
            warn(&[Warning::repaired("--request tangent", "there are none without a UV set from --uv")]);
        }
        let fields = arrays::fields(&opened.primary.model, submesh, &options, |index, bytes| {
            if are_integers[index] {
                Array::I64(pod_collect_to_vec(&bytes))
            } else {
                Array::F64(pod_collect_to_vec(&bytes))
            }
        });
        write_file(&path, |out| {
            if is_npz { arrays::write_npz(out, &fields) } else { arrays::write_json(out, &fields) }
        })
    }
}

/// Reads the file of `--custom`. Returns each entry as 64-bit numbers, and whether those are integers.
fn read_custom(path: &Path, mesh: &Mesh) -> Result<Vec<(CustomData, bool)>> {
    let entries: BTreeMap<String, CustomEntry> = read_json(path)?;
    let convert = |(key, CustomEntry { data, mapping }): (String, CustomEntry)| {
        let mapping =
            [CustomMapping::Corner, CustomMapping::Vertex, CustomMapping::Polygon][mapping as usize];
        let (count, of) = mesh.count_of(mapping);
        ensure!(
            data.len().is_multiple_of(count),
            "{key:?}: its {} numbers do not divide among the mesh's {count} {of}",
            data.len()
        );
        let integers: Option<Vec<i64>> = data.iter().map(serde_json::Number::as_i64).collect();
        // Adding zero turns -0 into 0, which bytes alone would tell apart.
        let floats = || {
            data.iter()
                .filter_map(serde_json::Number::as_f64)
                .map(|number| number + 0.0)
                .collect::<Vec<f64>>()
        };
        let bytes = integers.as_deref().map_or_else(|| pod_collect_to_vec(&floats()), pod_collect_to_vec);
        Ok((CustomData { key, bytes, mapping }, integers.is_some()))
    };
    entries.into_iter().map(convert).collect::<Result<_>>().with_context(|| path.display().to_string())
}
