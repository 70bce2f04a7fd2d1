//! Assembling WGSL from its files.
//!
//! A line may be `#include NAME`, or `#if FLAG`, `#if !FLAG`, `#else` or `#endif`.

use std::fmt::Write;

macro_rules! files {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../shaders/", $name, ".wgsl")))),*] };
}

const FILES: &[(&str, &str)] = &files!(
    "batch" "cast" "character" "deform" "dispatch" "draw" "finish" "frame" "gather" "ground" "header" "inspect" "instance"
    "lighting" "material" "morph" "palette" "pose" "readback" "rig" "rows" "screen" "shadow" "shape" "tracks"
);

/// One file, with the features that are compiled in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shader {
    pub file: &'static str,
    flags: Vec<&'static str>,
    constants: Vec<(&'static str, u32)>,
}

impl Shader {
    pub fn new(file: &'static str) -> Self {
        Self { file, flags: Vec::new(), constants: Vec::new() }
    }

    pub fn flags(mut self, flags: impl IntoIterator<Item = (&'static str, bool)>) -> Self {
        self.flags.extend(flags.into_iter().filter_map(|(name, on)| on.then_some(name)));
        self
    }

    pub fn constants(mut self, constants: impl IntoIterator<Item = (&'static str, u32)>) -> Self {
        self.constants.extend(constants);
        self
    }

    pub fn source(&self) -> String {
        let mut source = String::new();
        for (name, value) in &self.constants {
            let _ = writeln!(source, "const {name} = {value}u;");
        }
        self.expand(self.file, &mut source);
        source
    }

    fn expand(&self, file: &str, source: &mut String) {
        let mut conditions = Vec::new();
        for line in FILES.iter().filter(|(name, _)| *name == file).flat_map(|(_, text)| text.lines()) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("#if", flag) => conditions
                    .push(self.flags.contains(&flag.trim_start_matches('!')) != flag.starts_with('!')),
                ("#else", _) => conditions.iter_mut().rev().take(1).for_each(|holds| *holds = !*holds),
                ("#endif", _) => drop(conditions.pop()),
                _ if conditions.contains(&false) => {}
                ("#include", name) => self.expand(name, source),
                _ => source.extend([line, "\n"]),
            }
        }
    }

    pub fn compile(&self, device: &wgpu::Device) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.file), source })
    }
}
