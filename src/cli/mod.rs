//! The command line: one file for each command.

mod bench;
mod info;
mod output;
mod pose;
mod render;
mod subject;
mod values;
mod view;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

const EXAMPLES: &str = "Examples:
  shapewright                         Open the built-in figure in a window
  shapewright hero.glb                Open your own
  shapewright render --slider weight=0.8 --clip walk -o walk.png
  shapewright info hero.glb           List its sliders, joints and clips";

/// Shape rigged characters with sliders and proportions, and draw crowds of them
#[derive(Parser)]
#[command(name = "shapewright", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
}

#[derive(Subcommand)]
enum Command {
    /// Open the viewer window (the default)
    View(view::View),
    /// Draw a picture, with no window or display
    Render(render::Render),
    /// Write the posed vertices, read back from the GPU, as OBJ
    Pose(pose::Pose),
    /// List a model's submeshes, sliders, joints and clips
    Info(info::Info),
    /// Time a crowd, and print the figures as one line of JSON
    Bench(bench::Bench),
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let result = match arguments.command.unwrap_or(Command::View(arguments.view)) {
        Command::View(view) => view.run(),
        Command::Render(render) => render.run(),
        Command::Pose(pose) => pose.run(),
        Command::Info(info) => info.run(),
        Command::Bench(bench) => bench.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::report("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
