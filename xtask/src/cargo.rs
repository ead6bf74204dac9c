//! Running cargo and other programs from a task.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// The target folder, wherever it is: this program is in its `debug`.
pub(crate) fn target() -> Result<PathBuf> {
    Ok(std::env::current_exe()?.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

pub(crate) fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // `cargo run` describes this package in variables that some build scripts watch, and would be rebuilt for.
    let is_about_xtask =
        |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_about_xtask) {
        command.env_remove(name);
    }
    command.args(arguments).current_dir(root());
    command
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}; is it installed?"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// Builds afk and returns the binary's path.
pub(crate) fn build_afk(is_release: bool) -> Result<PathBuf> {
    run(cargo(&["build", "--locked", "--package", "afk"]).args(is_release.then_some("--release")))?;
    Ok(target()?.join(if is_release { "release" } else { "debug" }).join("afk"))
}
