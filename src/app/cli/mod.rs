//! The command line: one file for each command.

mod bake;
mod bake_writer;
mod bench;
mod destination;
mod flags;
mod info;
mod install;
mod output;
mod pose;
mod render;
mod scene_flags;
mod scene_report;
mod shape;
mod shuffle;
mod submesh;
mod values;
mod view;

use crate::base::platform;
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::process::ExitCode;

/// The exit status that shells report for a program that was ended by SIGPIPE.
const CLOSED_PIPE: u8 = 141;

const EXAMPLES: &str = "Examples:
  shapewright                         Open the built-in figure in a window
  shapewright hero.glb                Open your own
  shapewright builtin:square          Open a town square full of people
  shapewright install human           Build the realistic human, for builtin:human and builtin:plaza
  shapewright render --slider weight=0.8 --clip walk -o walk.png
  shapewright bake hero.glb --shape tall.json -o tall.glb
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
    /// Draw a picture or a video, with no window or display
    Render(render::Render),
    /// Write the posed vertices of a character, or of a scene's people, as OBJ
    Pose(pose::Pose),
    /// List a model's submeshes, sliders, joints and clips, or a scene's people
    Info(info::Info),
    /// Write the shape file that these flags describe
    Shape(shape::Shape),
    /// Write a character as plain glTF or VRM, or a whole scene as glTF or USD
    Bake(bake::Bake),
    /// Write the model as glTF, with all of its morph targets
    Export(bake::Export),
    /// Write one material's geometry as flat arrays
    Submesh(submesh::Submesh),
    /// Build the realistic human, builtin:human, from public data
    Install(install::Install),
    /// Time a crowd, and print the figures as one line of JSON
    Bench(bench::Bench),
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  shapewright completions bash > ~/.local/share/bash-completion/completions/shapewright"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of shape files
    #[command(
        after_help = "Examples:\n  shapewright schema > shape.schema.json\n  shapewright schema --scene > scene.schema.json"
    )]
    Schema {
        /// Print the schema of scene files instead
        #[arg(long)]
        scene: bool,
    },
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    // Windows gives the first thread a stack of 1 MB, where the other systems give it 8.
    #[cfg(windows)]
    if let Ok(thread) = std::thread::Builder::new().stack_size(8 << 20).spawn(|| run(std::env::args_os())) {
        return thread.join().map_or(ExitCode::FAILURE, ExitCode::from);
    }
    run(std::env::args_os()).into()
}

/// Runs the command as its process's one job, and returns the exit status. The first argument is the program's name.
pub(super) fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    platform::keep_freed_memory();
    platform::clean_up_on_interruption();
    output::silence_device_lost_panics();
    let arguments = Arguments::parse_from(arguments);
    let result = match arguments.command.unwrap_or(Command::View(arguments.view)) {
        Command::View(view) => view.run(),
        Command::Render(render) => render.run(),
        Command::Pose(pose) => pose.run(),
        Command::Info(info) => info.run(),
        Command::Shape(shape) => shape.run(),
        Command::Bake(bake) => bake.run(),
        Command::Export(export) => export.run(),
        Command::Submesh(submesh) => submesh.run(),
        Command::Install(install) => install.run(),
        Command::Bench(bench) => bench.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "shapewright", &mut script);
            output::print(String::from_utf8_lossy(&script))
        }
        Command::Schema { scene: true } => {
            output::print(include_str!("../../../docs/scene.schema.json").trim_end())
        }
        Command::Schema { scene: false } => {
            output::print(include_str!("../../../docs/shape.schema.json").trim_end())
        }
    };
    match result {
        Ok(()) => 0,
        // A reader such as `head` has closed the pipe, which deserves no message.
        Err(error) if output::is_closed_pipe(&error) => CLOSED_PIPE,
        Err(error) => {
            output::report("error", format_args!("{error:#}"));
            1
        }
    }
}
