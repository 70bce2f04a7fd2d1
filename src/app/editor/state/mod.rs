//! The editor's data. The folders beside this one add the methods that change it.

mod app_state;
mod camera_move;
mod command;
mod editor;
mod export_plan;
mod file_watcher;
mod jobs;
mod loaded_scene;
mod opened;
mod presets;
mod slider_regions;
mod transport;

pub(crate) use app_state::AppState;
#[cfg(feature = "web")]
pub(crate) use app_state::AutosaveChoice;
pub(crate) use camera_move::{BeforeCloseUp, CameraMove};
#[cfg(feature = "cli")]
pub(crate) use command::DataSetRequest;
pub(crate) use command::{Command, FileAction, FileSet, Intent, Purpose, Question};
pub(crate) use editor::{Editor, Picked};
pub(crate) use export_plan::{Destination, ExportForm, ExportPlan, ExportRequest, SizeAnswer};
pub(crate) use jobs::{Activity, ExportReport, Outcome};
pub(crate) use loaded_scene::{LoadedModel, LoadedScene};
pub(crate) use opened::OpenedDocument;
pub(crate) use presets::presets;
pub(crate) use slider_regions::{SliderKind, head_nodes};
