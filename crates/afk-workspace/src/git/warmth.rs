//! What a checkout keeps from its last use.
//!
//! Everything that git does not track is removed, except the folders of tools that themselves tell what is out of date.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::remove_tree;

/// Build output and caches that are keyed by their inputs. So is any folder with a `CACHEDIR.TAG`.
const CACHES: [&str; 2] = [".gradle", ".turbo"];
/// An install step adds to these, and may leave in them what the project no longer asks for.
const ENVIRONMENTS: [&str; 1] = ["node_modules"];
/// The files that say what an install step installs.
const MANIFESTS: [&str; 9] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
];

pub(super) fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    MANIFESTS.contains(&name)
        || [".lock", ".lockb", ".patch"].iter().any(|ending| name.ends_with(ending))
        || path.contains("requirements") && name.ends_with(".txt")
}

/// Removes an untracked file or folder, unless it is worth keeping.
pub(super) fn sweep(path: &Path, is_installed_alike: bool) -> io::Result<()> {
    let is_named =
        |names: &[&str]| path.file_name().is_some_and(|name| names.iter().any(|known| name == *known));
    if path.is_symlink() {
        remove_tree(path)
    } else if is_named(&ENVIRONMENTS) || path.join("pyvenv.cfg").exists() {
        if is_installed_alike { Ok(()) } else { remove_tree(path) }
    } else if is_named(&CACHES) || is_named(&[".build"]) && path.with_file_name("Package.swift").exists() {
        Ok(())
    } else if path.join("CACHEDIR.TAG").exists() {
        remove_programs(path)
    } else {
        remove_tree(path)
    }
}

/// Cargo links each program into its profile's folder at each build, and leaves it when its source is gone.
fn remove_programs(target: &Path) -> io::Result<()> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = |above: PathBuf| {
        entries(above)
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
    };
    // A profile is at the top, or in the folder of a platform.
    let profiles = folders(target.to_owned()).flat_map(|top| match top.join("deps").exists() {
        true => vec![top],
        false => folders(top).filter(|profile| profile.join("deps").exists()).collect(),
    });
    let is_program = |entry: &fs::DirEntry| entry.file_name() == "examples" || !entry.path().is_dir();
    profiles.flat_map(entries).filter(is_program).try_for_each(|entry| remove_tree(&entry.path()))
}
