//! A character's appearance: which parts it shows, and how their materials are recoloured.

mod bake_recolors;
mod bare_skin;
mod color_stats;
mod default_rules;
mod named_color;
mod recolor;
mod resolver;
#[cfg(feature = "editor")]
mod suggestions;

pub(crate) use bake_recolors::{RecoloredImages, bake_recolors, recolor_vertices};
pub(crate) use default_rules::ColorPalette;
pub(crate) use named_color::NamedColor;
pub(crate) use recolor::Recolor;
pub(crate) use resolver::{LookResolver, PatternMatches, ResolvedLook, SamplingRules};
#[cfg(feature = "editor")]
pub(crate) use {color_stats::average_color, recolor::Color, suggestions::suggested_colors};
