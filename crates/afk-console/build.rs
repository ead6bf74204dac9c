//! Builds the console in a copy below `OUT_DIR`, so that a build never writes among the sources.

#![expect(clippy::disallowed_methods, reason = "this is how cargo talks to a build script")]

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What a developer's own npm and tests leave in `web`, and the tests themselves.
const LEFT_OUT: [&str; 6] =
    ["node_modules", "dist", "e2e", "test-results", "playwright-report", "schema.gen.ts"];
const LOCK: &str = "package-lock.json";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let (source, copy, installed) = (Path::new("web"), out.join("web"), out.join("installed.json"));
    fs::create_dir_all(&copy)?;
    for entry in fs::read_dir(&copy)? {
        match entry?.path() {
            path if path.ends_with("node_modules") => {}
            path if path.is_dir() => fs::remove_dir_all(path)?,
            path => fs::remove_file(path)?,
        }
    }
    for name in copy_tree(source, &copy)? {
        println!("cargo::rerun-if-changed={}", name.display());
    }

    let lock = fs::read(source.join(LOCK))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(&copy, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(&copy, &["run", "build"])
}

/// Returns the entries at the top that were copied.
fn copy_tree(from: &Path, to: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut copied = Vec::new();
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        if LEFT_OUT.iter().any(|left_out| name == *left_out) {
            continue;
        } else if path.is_dir() {
            copy_tree(&path, &to.join(name))?;
        } else {
            fs::copy(&path, to.join(name))?;
        }
        copied.push(path);
    }
    Ok(copied)
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<(), Box<dyn Error>> {
    let status = Command::new("npm").args(arguments).current_dir(folder).stdout(std::io::stderr()).status();
    let status = status.map_err(|error| {
        format!("afk's console is built with Node 26 or later, and npm did not start: {error}")
    })?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("`npm {}` failed ({status})", arguments.join(" ")).into())
    }
}
