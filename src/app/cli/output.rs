//! Terminal output: results on standard output, and warnings, spinners and progress bars on standard error.

use crate::Warning;
use crate::base::names::printable;
use anyhow::{Context, Result};
use std::io::Write;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

pub(super) fn report(kind: &str, message: impl std::fmt::Display) {
    let lines: Vec<String> = message.to_string().lines().map(printable).collect();
    // With standard error gone, there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", lines.join("\n"));
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a Warning>) {
    warnings.into_iter().for_each(|warning| report("warning", warning));
}

pub(super) fn print(text: impl std::fmt::Display) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").context("cannot write to standard output")
}

pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
        Some(crate::Error::Io(error)) => Some(error.kind()),
        _ => cause
            .downcast_ref()
            .map(std::io::Error::kind)
            .or_else(|| cause.downcast_ref::<serde_json::Error>()?.io_error_kind()),
    };
    error.chain().any(|cause| kind(cause) == Some(std::io::ErrorKind::BrokenPipe))
}

/// Warns that a flag has no effect.
pub(super) fn warn_unused(flag: &str, reason: &str) {
    warn(&[Warning::repaired(flag, format!("it does nothing {reason}"))]);
}

/// On a terminal, shows what is going on and for how long, once `work` has taken a while.
pub(super) fn while_busy<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let (done, waiting) = std::sync::mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = indicatif::ProgressBar::new_spinner();
            let mut pause = Duration::from_millis(700);
            while waiting.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(format!("{doing}, {} s", spinner.elapsed().as_secs()));
                spinner.tick();
                pause = Duration::from_millis(100);
            }
            spinner.finish_and_clear();
        });
        let _done = done;
        work()
    })
}

pub(super) fn progress(count: u64, things: &str) -> Result<indicatif::ProgressBar> {
    let style = indicatif::ProgressStyle::with_template(&format!(
        "{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"
    ))?;
    Ok(indicatif::ProgressBar::new(count).with_style(style))
}

pub(super) fn percent_bar() -> Result<indicatif::ProgressBar> {
    Ok(indicatif::ProgressBar::new(100)
        .with_style(indicatif::ProgressStyle::with_template("{wide_bar} {pos}%, {eta} left")?))
}

/// Hides wgpu's panic message for a device that is lost in a poll, since the panic is caught and reported as an error.
pub(super) fn silence_device_lost_panics() {
    let default_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|message| message.contains("Device::poll")) {
            default_hook(panic);
        }
    }));
}
