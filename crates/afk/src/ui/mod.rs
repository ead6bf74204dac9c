//! Everything that afk prints.
//!
//! Text from a model, a command or a repository goes through [`plain`] before it is styled, so the only
//! escape sequences that reach a terminal are afk's own.

mod progress;
pub(crate) mod proof;
pub(crate) mod report;
mod transcript;

use std::fmt::Display;
use std::io::{self, Write};

use afk_config::{Config, Role};
use afk_protocol::text::{one_line, plain};
use afk_protocol::{Check, Gate, PermissionMode};
use console::{StyledObject, measure_text_width, strip_ansi_codes};
use serde::Serialize;

pub(crate) use progress::Progress;
pub(crate) use transcript::{Detail, Transcript};

/// Styles are always applied, and taken off again for a stream that has no colours.
pub(crate) fn style<D>(value: D) -> StyledObject<D> {
    console::style(value).force_styling(true)
}

/// A line of the command's result.
pub(crate) fn out(line: impl Display) {
    write(io::stdout(), console::colors_enabled(), &format!("{line}\n"));
}

/// A line about the command, on standard error.
pub(crate) fn note(line: impl Display) {
    write(io::stderr(), console::colors_enabled_stderr(), &format!("{line}\n"));
}

/// Bytes of the result, exactly as they are.
pub(crate) fn raw(bytes: &[u8]) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
}

/// A reader that has gone away, as `head` does, is no reason to stop work.
fn write(mut stream: impl Write, has_colours: bool, text: &str) {
    let text = if has_colours { text.into() } else { strip_ansi_codes(text) };
    let _ = stream.write_all(text.as_bytes());
}

/// One JSON document on one line.
pub(crate) fn json(value: &impl Serialize) {
    raw((serde_json::to_string(value).unwrap_or_default() + "\n").as_bytes());
}

pub(crate) fn warn(message: &str) {
    note(format!("{} {}", style("warning:").yellow().bold(), plain(message)));
}

pub(crate) fn warn_of_home(config: &Config, mode: Option<PermissionMode>) {
    let settings = &config.settings;
    if config.project.holds_home
        && settings.runtime.sandbox.applies(Role::Agent, mode.unwrap_or(settings.permission_mode))
    {
        warn(
            "in your home folder itself, the agent cannot add files or see dot-files; start in a project's folder",
        );
    }
}

pub(crate) fn error(message: &str, hint: Option<&str>) {
    note(format!("{} {}", style("error:").red().bold(), plain(message)));
    if let Some(hint) = hint {
        self::hint(hint);
    }
}

pub(crate) fn hint(hint: &str) {
    note(format!("  {} {}", style("hint:").cyan().bold(), plain(hint)));
}

/// A label and its value, of which further lines are indented to match.
pub(crate) fn field(label: &str, value: impl Display) -> String {
    format!("  {} {}", style(format!("{label:<7}")).dim(), value.to_string().replace('\n', "\n          "))
}

/// A field for each part that has any commands.
pub(crate) fn gate(gate: &Gate) -> Vec<String> {
    let line = |check: &Check| one_line(&check.to_string(), 100);
    let fast = gate.fast_checks.iter().map(|check| format!("{} {}", line(check), style("(fast)").dim()));
    let parts: [(&str, Vec<String>); 3] = [
        ("install", gate.install.iter().map(line).collect()),
        ("build", gate.build.iter().map(line).collect()),
        ("checks", fast.chain(gate.checks.iter().map(line)).collect()),
    ];
    parts
        .iter()
        .filter(|(_, lines)| !lines.is_empty())
        .map(|(name, lines)| field(name, lines.join("\n")))
        .collect()
}

/// Aligned columns under a heading. The last column is not padded.
pub(crate) fn table<const N: usize>(heading: [&str; N], rows: &[[String; N]]) {
    let heading = heading.map(|title| style(title).dim().to_string());
    let all = || [&heading].into_iter().chain(rows);
    let widths: Vec<usize> =
        (0..N).map(|column| all().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)).collect();
    let pad =
        |(cell, width): (&String, &usize)| format!("{cell}{}", " ".repeat(width - measure_text_width(cell)));
    let lines = all()
        .map(|row| row.iter().zip(&widths).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned());
    out(lines.collect::<Vec<_>>().join("\n"));
}
