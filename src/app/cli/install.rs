//! `install`: builds the realistic human.

use super::output::print;
use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  shapewright install human
  shapewright install human --from anny-0.6.2-py3-none-any.whl";
const STEPS: u64 = 100;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Installable {
    /// The realistic human, from 48 MB of public data in PyPI's anny 0.6.2
    Human,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Install {
    #[arg(value_enum)]
    what: Installable,
    /// A copy of that package's wheel, or its folder, to use in place of a download
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
}

impl Install {
    pub fn run(self) -> Result<()> {
        let Installable::Human = self.what;
        let bar =
            ProgressBar::new(STEPS).with_style(ProgressStyle::with_template("{bar:30} {percent}% {msg}")?);
        let installed = crate::install_human(self.from.as_deref(), |progress| {
            bar.set_message(progress.doing);
            bar.set_position((progress.fraction * STEPS as f32) as u64);
        });
        bar.finish_and_clear();
        print(format_args!("Installed builtin:human as {}\n{}", installed?.display(), crate::human::CREDIT))
    }
}
