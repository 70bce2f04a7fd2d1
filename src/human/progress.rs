//! The progress of an installation.

/// How far [`install_human`](crate::install_human) has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InstallProgress {
    /// What it is doing, such as `downloading`.
    pub doing: &'static str,
    /// About how much of the whole is done, from 0 to 1.
    pub fraction: f32,
}

pub(super) type Report<'a> = &'a (dyn Fn(InstallProgress) + Sync);
