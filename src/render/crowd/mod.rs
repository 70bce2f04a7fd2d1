//! A crowd on a device. `gpu_crowd` keeps the device's copy current, `reservation` makes room for those who may be seen,
//! and `frame` records the culling and posing of each frame.

mod batches;
mod buffers;
mod characters;
mod draw_lists;
mod frame;
mod gpu_crowd;
mod lister;
mod next_pose;
mod recolors;
mod reservation;
mod residents;
mod shape_cache;
mod shape_jobs;

pub(super) use draw_lists::DRAW_WORDS;
pub use gpu_crowd::GpuCrowd;
pub(super) use reservation::{Batching, SelectedMesh};
#[cfg(test)]
pub(super) use {
    batches::GpuCandidate,
    buffers::GpuPlacement,
    characters::{GpuBound, GpuFade, GpuLayer, GpuPlayback, GpuPlayhead},
    draw_lists::{GpuBin, GpuCounter, GpuList},
};
