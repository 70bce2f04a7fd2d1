//! Scenes: static models, groups of people with a layout or a simulation, a camera and a light. Nothing here needs a GPU.

mod agent_group;
mod agent_type;
mod ambient_source;
mod assets;
mod camera;
mod camera_keys;
mod checks;
mod description;
mod direction;
mod environment;
#[cfg(feature = "editor")]
mod floor_plan;
mod foot_placement;
mod ground_geometry;
mod ground_point;
mod grounds;
mod key_light;
mod layout;
mod navigation;
mod path_or_value;
mod people;
mod posing;
mod reading;
mod runtime;
mod set_geometry;
mod settings;
mod shot;
mod shuffle;
mod shuffle_camera;
mod shuffle_ranges;
mod simulation;
mod spawner;
mod staging;
mod stored_instance;
mod unused_keys;
#[cfg(feature = "editor")]
mod update;
mod validation;

pub use camera::Camera;
pub(crate) use camera_keys::camera_at;
pub use environment::Environment;
pub(crate) use environment::Panorama;
pub(crate) use key_light::{KEY_LIGHT, PLAIN_KEY, world_from_environment};
pub use runtime::Whereabouts;
pub use settings::{Background, Lighting, Scene};
pub use shot::Shot;
pub use shuffle::Shuffle;
pub use simulation::{AgentId, AgentState, GoalId, Navigator, NavigatorOptions};
#[cfg(feature = "editor")]
pub(crate) use {
    ambient_source::{AmbientSource, DEFAULT_SUN_DIRECTION},
    assets::AssetCache,
    camera::OrbitCamera,
    description::{
        CameraKey, CharacterSource, GroupDescription, Layout, PersonEdit, Placements, SceneDescription,
        SetModel,
    },
    direction::{Avoided, CueDescription, Pick, Polygons, Then},
    floor_plan::FloorPolygon,
    ground_point::GroundPoint,
    reading::is_scene_file,
    shuffle_ranges::{Kept, ShuffleRanges},
};
