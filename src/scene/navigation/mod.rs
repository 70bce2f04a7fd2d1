//! Where agents can stand and walk: a navmesh of the set, each group's outline on it, and the ways to their goals.

mod collision_mesh;
mod congestion;
mod enclosure;
mod floor_choice;
mod flow_field;
mod funnel;
mod grid;
mod navmesh;
mod outline;
mod recast;
mod stitching;
mod tiles;

pub(super) use collision_mesh::{CollisionMesh, Triangle, WATER};
pub(super) use congestion::{Congestion, Progress};
pub(super) use floor_choice::{Floor, Piece, choose_floor, needs_ground, pieces_within, trace_path};
pub(super) use flow_field::{FlowField, Goal, PortalGraph};
pub(super) use funnel::Lane;
pub(super) use navmesh::NavMesh;
#[cfg(feature = "editor")]
pub(super) use navmesh::Polygon;
pub(super) use outline::{Outline, Region, build_outlines};
pub(super) use stitching::OFF_MESH;
pub(super) use tiles::{AgentSize, AvoidedArea};
