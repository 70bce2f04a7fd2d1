//! Animation on the CPU: from clips to poses and skinned vertices, and the processing of clips when they are loaded.

mod analysis;
mod arm_splay;
mod deform;
mod gait_cycle;
mod grounding;
mod ik;
mod joint_weights;
mod mocap_repair;
mod playback;
mod pose;
mod rebind;
mod resolved_shape;
mod retarget;
mod root_motion;
mod skinning;
mod spring_tracks;
mod vertex_probe;

pub(crate) use analysis::facing;
pub(crate) use arm_splay::ArmSplay;
pub(crate) use deform::{cofactor, rest_vertices};
pub(crate) use gait_cycle::{Footfall, GaitCycle};
pub(crate) use grounding::SoleProbes;
pub(crate) use ik::{ArmClearance, FootLocking, FootOffsets, Leg, Legs, Stance, lockable_legs};
pub(crate) use joint_weights::{node_weight_sums, weighted_joints};
pub(crate) use mocap_repair::repair_mocap;
pub(crate) use playback::{Fade, MAX_FADES, Playhead};
pub use playback::{Layer, Playback};
pub(crate) use pose::{LocalPose, Pose, driven_weight};
pub(crate) use rebind::{Rebinding, node_from_bound};
pub use resolved_shape::Skinning;
pub(crate) use resolved_shape::{NodeProportion, NodeShift, ResolvedShape};
pub(crate) use retarget::with_clips_from;
#[cfg(feature = "cli")]
pub(crate) use root_motion::walking_speeds;
pub(crate) use root_motion::{for_walking, speeds, without_drift, without_root_motion};
pub(crate) use skinning::{BonePalette, dual_quat_blend};
pub(crate) use spring_tracks::{add_spring_tracks, with_spring_tracks};
pub(crate) use vertex_probe::{VertexProbe, rest_point_in_model};
