//! The WGSL preprocessor, which assembles a shader variant from the files under `shaders`.
//!
//! A line may be `#include FOLDER/NAME`, `#if FLAG`, `#if !FLAG`, `#else` or `#endif`. A file is included only once.

use super::data_texture::DataTexture;
use crate::Result;
use crate::base::error::{invalid, require};
use crate::lod::VertexLayout;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

macro_rules! files {
    ($($folder:ident: $($name:ident)*,)*) => { [$($(files!(@one concat!(stringify!($folder), "/", stringify!($name)))),*),*] };
    (@one $path:expr) => { ($path, include_str!(concat!("../../../shaders/", $path, ".wgsl"))) };
}

pub(crate) const FILES: &[(&str, &str)] = &files!(
    common: affine attachment data_texture dispatch draw_item instance invocation math view,
    animate: bone_rows constraints deform foot_locking keyframes morph palette playback pose quaternion rebind shape
        shape_cache shape_header skeleton skinning two_bone_ik walkers,
    cull: bins depth_pyramid gather impostor_bounds mesh_bounds occlusion occlusion_test reduce_depth scan scatter select,
    impostor: baked_animation item quads splat,
    shade: brdf debug_view forward gbuffer gbuffer_pass host label_pass lighting material mtoon pbr readback recolor shadow_pass soft_shadows surface
        surface_point,
    post: backdrop contact_shadows deferred_lighting fullscreen resolve shadow_catcher tone_mapping,
);

macro_rules! flags {
    ($($name:ident)*) => {
        /// A flag compiles a feature in or out. Each is spelt as the shaders spell it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct Flag(&'static str);

        impl Flag {
            $(pub const $name: Self = Self(stringify!($name));)*
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

flags!(
    NORMAL TANGENT UV_0 UV_2 UV_4 RIGID MULTI_BONE EXTRA_INFLUENCES MORPHED LIVE NON_UNIFORM_SCALE MIRRORED
    TWO_STEPS DUAL_QUATERNION DUAL_FRACTIONS SHIFTS FADING LAYERED DEFAULT_WEIGHTS
    COLOR_IS_BASE ALPHA_IS_OCCLUSION BASE_COLOR_MAP METALLIC_ROUGHNESS_MAP NORMAL_MAP OCCLUSION_MAP EMISSIVE_MAP
    TRANSMISSION_MAP SHADE_MAP SHADE_SHIFT_MAP RIM_MAP MATCAP_MAP OUTLINE_WIDTH_MAP RECOLORED RECOLORED_PIXELS SLOTTED
    TOON OUTLINE OUTLINE_ON_SCREEN TRANSMISSION MATERIAL_CHANGES CORE FRINGE ALPHA_TO_COVERAGE TRANSMITTANCE
    OPAQUE IGNORES_ALPHA MASK BLEND LIT FACETED IMAGE_BASED SHADOWS CARRIES_POSITION IMPOSTOR
    NORMALS SUBMESHES LODS WEIGHTS SLIDER_REACH WIREFRAME HIGHLIGHT LABELS OF_PEOPLE
    MSAA DEFERRED TONE_MAPPING HDR_TARGET ENCODE_SRGB BACKDROP GROUND CONTACT PANORAMA
);

/// A shader variant is a root file with the flags and constants that it is compiled with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shader {
    pub file: &'static str,
    flags: BTreeSet<Flag>,
    constants: Vec<(&'static str, u32)>,
    pub vertex: Option<VertexLayout>,
    /// A host program's own WGSL comes first, so that its errors have the right line numbers.
    pub host: Option<Arc<str>>,
}

impl Shader {
    pub fn new(file: &'static str) -> Self {
        let constants = vec![("DATA_WIDTH", DataTexture::WIDTH)];
        Self { file, flags: BTreeSet::new(), constants, vertex: None, host: None }
    }

    pub fn flags(mut self, flags: impl IntoIterator<Item = (Flag, bool)>) -> Self {
        self.flags.extend(flags.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag));
        self
    }

    pub fn constants(mut self, constants: impl IntoIterator<Item = (&'static str, u32)>) -> Self {
        self.constants.extend(constants);
        self
    }

    pub fn source(&self) -> Result<String> {
        self.assembled(FILES)
    }

    fn assembled(&self, files: &[(&str, &str)]) -> Result<String> {
        let mut source = self.vertex.map(VertexLayout::wgsl).unwrap_or_default();
        for (name, value) in &self.constants {
            let _ = writeln!(source, "const {name} = {value}u;");
        }
        self.expand(files, self.file, &mut BTreeSet::new(), &mut source)?;
        Ok(match &self.host {
            Some(host) => format!("{host}\n{}", with_private_names(&source)),
            None => source,
        })
    }

    fn expand<'a>(
        &self,
        files: &[(&str, &'a str)],
        file: &'a str,
        done: &mut BTreeSet<&'a str>,
        source: &mut String,
    ) -> Result<()> {
        let text = |name: &str| match files.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Ok(*text),
            None => Err(invalid!("there is no shader {name:?}")),
        };
        if !done.insert(file) {
            return Ok(());
        }
        let mut conditions: Vec<bool> = Vec::new();
        for (line, number) in text(file)?.lines().zip(1..) {
            let fault = |problem: &str| invalid!("{file}.wgsl, line {number}: {problem}: {line}");
            let is_active = !conditions.contains(&false);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["#if", condition] => {
                    let name = condition.strip_prefix('!').unwrap_or(condition);
                    let flag =
                        Flag::ALL.iter().find(|flag| flag.0 == name).ok_or_else(|| fault("unknown flag"))?;
                    conditions.push(self.flags.contains(flag) == (name == condition));
                }
                ["#else"] => *conditions.last_mut().ok_or_else(|| fault("no #if is open"))? ^= true,
                ["#endif"] => drop(conditions.pop().ok_or_else(|| fault("no #if is open"))?),
                ["#include", name] => {
                    text(name).map_err(|_| fault("unknown file"))?;
                    if is_active {
                        self.expand(files, name, done, source)?;
                    }
                }
                [word, ..] if word.starts_with('#') => return Err(fault("unknown directive")),
                _ if is_active => source.extend([line, "\n"]),
                _ => {}
            }
        }
        require!(conditions.is_empty(), "{file}.wgsl: an #if is never closed");
        Ok(())
    }
}

/// Prefixes every name that the source declares, except those of `shade/host.wgsl`, so that none clashes with a host's.
fn with_private_names(source: &str) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let declared = source.lines().filter_map(|line| {
        let rest = match line.split_once(' ')? {
            ("fn" | "struct" | "const", rest) => rest,
            (start, rest) if start.starts_with("@group") => rest.split_once("var")?.1.split_once(' ')?.1,
            _ => return None,
        };
        rest.split(|letter| !is_in_word(letter)).next()
    });
    let private: BTreeSet<&str> = declared.filter(|name| !name.to_lowercase().starts_with("sw")).collect();
    let mut renamed = String::new();
    for piece in source.split_inclusive(|letter| !is_in_word(letter)) {
        if private.contains(piece.trim_end_matches(|letter| !is_in_word(letter))) {
            renamed.push_str("sw_own_");
        }
        renamed.push_str(piece);
    }
    renamed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_flag_file_or_directive_is_an_error_even_where_it_is_compiled_out() {
        for (text, words) in [
            ("#if LIT\n#if NORMLA\n#endif\n#endif", "a.wgsl, line 2: unknown flag"),
            ("#if LIT\n#include b\n#endif", "line 2: unknown file"),
            ("#ifdef LIT", "unknown directive"),
            ("#endif", "no #if is open"),
            ("#if LIT", "never closed"),
        ] {
            let message = Shader::new("a").assembled(&[("a", text)]).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
        assert!(Shader::new("nothing").source().is_err());
    }

    #[test]
    fn every_flag_is_read_by_some_shader() {
        for Flag(name) in Flag::ALL {
            let reads = |line: &str| {
                line.strip_prefix("#if ").is_some_and(|flag| flag.trim_start_matches('!') == *name)
            };
            assert!(FILES.iter().any(|(_, text)| text.lines().any(reads)), "{name}");
        }
    }
}
