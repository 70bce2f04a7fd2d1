//! Where results and messages go.

use crate::Warning;
use crate::names::printable;
use anyhow::{Context, Result};
use std::io::Write;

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

pub(super) fn progress(count: u64, things: &str) -> Result<indicatif::ProgressBar> {
    let style = indicatif::ProgressStyle::with_template(&format!(
        "{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"
    ))?;
    Ok(indicatif::ProgressBar::new(count).with_style(style))
}

/// wgpu panics when its device is lost in a poll. That is caught and reported as an error, and once is enough.
pub(super) fn leave_lost_devices_to_errors() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload_as_str().is_some_and(|message| message.contains("Device::poll")) {
            usual(panic);
        }
    }));
}
