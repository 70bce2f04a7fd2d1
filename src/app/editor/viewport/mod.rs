//! The 3D viewport: its camera controls, its overlays and the Sculpt tool.

mod controls;
mod ground_overlay;
mod highlight;
mod overlay;
mod sculpt;

pub(crate) use controls::{show, show_alone};
pub(crate) use ground_overlay::{paint_group, paint_outline};
pub(crate) use highlight::highlight_of;
pub(crate) use overlay::{Overlay, Pen, paint_humanoid_map, paint_measures};
pub(crate) use sculpt::SculptTool;
