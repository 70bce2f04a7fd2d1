//! What each distant character adds to its model's impostor. `lod::impostor` builds that, and `model::GpuImpostor` holds it.

mod parameters;

pub(super) use parameters::ImpostorParameters;
