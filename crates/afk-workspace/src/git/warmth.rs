//! What a checkout keeps from its last use.
//!
//! Everything that git does not track is removed, except the folders of tools that themselves tell what is out of date.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::index::{GitPath, Index, as_path};
use crate::folders::unlock;
use crate::{WorkspaceError, remove_tree};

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

pub(super) fn is_manifest(path: &[u8]) -> bool {
    let path = String::from_utf8_lossy(path);
    let name = path.rsplit('/').next().unwrap_or(&path);
    MANIFESTS.contains(&name)
        || [".lock", ".lockb", ".patch"].iter().any(|ending| name.ends_with(ending))
        || path.contains("requirements") && name.ends_with(".txt")
}

/// Removes all that is not among the `tracked` paths, which each end in a zero byte. Returns the folders that it kept.
///
/// Git's own listing would leave out pipes, nested `.git` folders and whatever is in a submodule.
pub(super) fn sweep(root: &Path, tracked: &[u8], is_installed_alike: bool) -> io::Result<Vec<GitPath>> {
    let files: HashSet<&[u8]> = tracked.split(|byte| *byte == 0).collect();
    let mut folders = HashSet::new();
    for mut path in files.iter().copied() {
        while let Some(slash) = path.iter().rposition(|byte| *byte == b'/')
            && folders.insert(&path[..slash])
        {
            path = &path[..slash];
        }
    }

    let (mut pending, mut kept) = (vec![GitPath::new()], Vec::new());
    while let Some(above) = pending.pop() {
        let folder = root.join(as_path(&above));
        unlock(&folder);
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = [&above, entry.file_name().as_encoded_bytes()].concat();
            match (entry.file_type()?.is_dir(), files.contains(&path[..])) {
                (false, true) => {}
                // A submodule's place stays, empty.
                (true, true) => remove_tree(&entry.path()).and_then(|()| fs::create_dir(entry.path()))?,
                (true, false) if folders.contains(&path[..]) => pending.push([&path, &b"/"[..]].concat()),
                (true, false) if keep(&entry.path(), is_installed_alike)? => kept.push(path),
                _ => remove_tree(&entry.path())?,
            }
        }
    }
    Ok(kept)
}

/// Readies a folder for its next use, if it is worth keeping.
fn keep(path: &Path, is_installed_alike: bool) -> io::Result<bool> {
    let is_named =
        |names: &[&str]| path.file_name().is_some_and(|name| names.iter().any(|known| name == *known));
    if is_named(&ENVIRONMENTS) || path.join("pyvenv.cfg").exists() {
        Ok(is_installed_alike)
    } else if is_named(&CACHES) || is_named(&[".build"]) && path.with_file_name("Package.swift").exists() {
        Ok(true)
    } else if path.join("CACHEDIR.TAG").exists() {
        remove_programs(path).map(|()| true)
    } else {
        Ok(false)
    }
}

/// The kept folders whose names a change could want for itself. What it put in one would pass for build output.
pub(super) async fn unignored(index: &Index<'_>, kept: &[GitPath]) -> Result<Vec<PathBuf>, WorkspaceError> {
    let is_hidden =
        |path: &&[u8]| path.rsplit(|byte| *byte == b'/').next().is_some_and(|name| name.starts_with(b"."));
    let plain: Vec<&[u8]> = kept.iter().map(Vec::as_slice).filter(|path| !is_hidden(path)).collect();
    if plain.is_empty() {
        return Ok(Vec::new());
    }
    let ask =
        index.command("check-ignore").env("GIT_LITERAL_PATHSPECS", "0").args(["-z", "--no-index", "--stdin"]);
    let ignored = ask.input(plain.join(&0)).answer().await?.unwrap_or_default();
    let ignored: HashSet<&[u8]> = ignored.split(|byte| *byte == 0).collect();
    Ok(plain
        .into_iter()
        .filter(|path| !ignored.contains(path))
        .map(|path| index.root.join(as_path(path)))
        .collect())
}

/// The folders that the tree no longer has, and that only a kept one holds in being.
pub(super) fn deserted(root: &Path, kept: &[GitPath]) -> Vec<PathBuf> {
    let kept: HashSet<PathBuf> = kept.iter().map(|path| root.join(as_path(path))).collect();
    let top = |folder: &PathBuf| {
        let way = folder.ancestors().skip(1).take_while(|above| *above != root);
        // The tree may now have a link on the way.
        let is_direct = !way.clone().any(Path::is_symlink);
        way.take_while(|above| is_direct && holds_only(above, &kept)).last().map(Path::to_owned)
    };
    kept.iter().filter_map(top).collect()
}

fn holds_only(folder: &Path, kept: &HashSet<PathBuf>) -> bool {
    let is_left_over = |entry: fs::DirEntry| {
        kept.contains(&entry.path())
            || entry.file_type().is_ok_and(|kind| kind.is_dir()) && holds_only(&entry.path(), kept)
    };
    fs::read_dir(folder).is_ok_and(|entries| entries.flatten().all(is_left_over))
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
