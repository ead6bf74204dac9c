//! Putting back the files inside a workspace that would run something outside it.
//!
//! No backend can forbid these writes outright. Landlock cannot carve a hole out of a writable folder, a mount
//! cannot cover a file that does not exist yet, and `.git/config` must take honest changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use afk_config::PROJECT_SETTINGS;
use afk_protocol::ContentHash;
use serde::{Deserialize, Serialize};

use super::files::resolve;
use super::git_config::Judge;
use super::history::Committed;
use crate::folders::{remove_tree, unlock};
use crate::wire::Undone;

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 12;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Guarded {
    pub root: PathBuf,
    /// The repository's main git directory, or where `git init` would put it.
    pub git_dir: PathBuf,
    pub git: Option<PathBuf>,
    /// The folder for copies of displaced files.
    pub keepsakes: Option<PathBuf>,
}

#[derive(Clone, PartialEq)]
enum Entry {
    Folder,
    File {
        bytes: Vec<u8>,
        mode: u32,
    },
    Link(PathBuf),
    /// Too large or too odd to keep a copy of. A change to it can only be removed.
    Opaque {
        inode: u64,
        changed: (i64, i64),
    },
}

type Snapshot = BTreeMap<PathBuf, Entry>;

impl Entry {
    fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::File { bytes, .. } => Some(bytes),
            _ => None,
        }
    }
}

pub(super) struct Guard {
    guarded: Guarded,
    judge: Judge,
    /// The project's settings file, with any link followed.
    settings: PathBuf,
    /// Files in the workspace that the repository's config includes.
    included: Vec<PathBuf>,
    accepted: Snapshot,
    committed: Option<Committed>,
    /// What the settings file has held with the user's consent, which `git stash pop` may bring back.
    earlier_settings: Vec<Entry>,
}

impl Guard {
    pub(super) fn new(guarded: Guarded) -> Self {
        let judge = Judge { git: guarded.git.clone(), uses_husky: guarded.root.join(".husky").is_dir() };
        let within = |path: PathBuf| resolve(&path).ok().filter(|real| real.starts_with(&guarded.root));
        let includes = judge.includes(&fs::read(guarded.git_dir.join("config")).unwrap_or_default());
        let mut guard = Self {
            settings: within(guarded.root.join(PROJECT_SETTINGS))
                .unwrap_or_else(|| guarded.root.join(PROJECT_SETTINGS)),
            included: includes.iter().filter_map(|path| within(guarded.git_dir.join(path))).collect(),
            accepted: Snapshot::new(),
            committed: None,
            earlier_settings: Vec::new(),
            guarded,
            judge,
        };
        guard.accept();
        guard
    }

    /// Lets a stash or a change of branch change the settings file. This runs git, so only inside the sandbox.
    pub(super) fn minding_history(self) -> Self {
        Self { committed: Some(Committed::new(self.guarded.git.clone(), self.guarded.root.clone())), ..self }
    }

    /// For the files that no rule on names would find.
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.settings == path || self.included.iter().any(|included| included == path)
    }

    /// Takes the files as they are now for the user's own.
    pub(super) fn accept(&mut self) {
        self.accepted = self.snapshot();
        let settings = self.accepted.get(&self.settings).filter(|now| !self.earlier_settings.contains(now));
        self.earlier_settings.extend(settings.cloned());
    }

    fn snapshot(&self) -> Snapshot {
        let mut found = Snapshot::new();
        let named = [PROJECT_SETTINGS, ".afk/hooks.json", ".git"].map(|name| self.guarded.root.join(name));
        let linked = Some(&self.settings).filter(|settings| !named.contains(settings));
        for path in named.iter().chain(linked).chain(&self.included) {
            note(&mut found, path.clone());
        }
        note_git_dir(&mut found, &self.guarded.git_dir, 0);
        found
    }

    pub(super) fn restore(&mut self) -> Vec<Undone> {
        let now = self.snapshot();
        if now == self.accepted {
            return Vec::new();
        }
        let paths: BTreeSet<PathBuf> = now.keys().chain(self.accepted.keys()).cloned().collect();
        let mut undone = Vec::new();
        for path in paths {
            // Looked at again, since putting a folder back changes what is below it.
            let (before, after) = (self.accepted.get(&path), look_at(&path));
            if before == after.as_ref() {
                continue;
            }
            if self.is_honest(&path, before, after.as_ref()) {
                match after {
                    Some(entry) => self.accepted.insert(path, entry),
                    None => self.accepted.remove(&path),
                };
            } else if self.put_back(&path, before).is_ok() {
                undone.push(Undone { copy: self.keep(&path, after.as_ref()), path });
            }
        }
        undone
    }

    fn is_honest(&self, path: &Path, before: Option<&Entry>, after: Option<&Entry>) -> bool {
        let folder = path.parent().unwrap_or(path);
        let name = path.file_name().and_then(|name| name.to_str()).filter(|_| !folder.ends_with("hooks"));
        let is_main = folder == self.guarded.git_dir;
        let name = if self.included.iter().any(|included| included == path) { Some("config") } else { name };
        match (name, before, after) {
            (_, _, None | Some(Entry::File { .. })) if path == self.settings => {
                let (old, new) = (before.and_then(Entry::bytes), after.and_then(Entry::bytes));
                self.earlier_settings.iter().any(|earlier| new.is_some() && earlier.bytes() == new)
                    || self.committed.as_ref().is_some_and(|committed| committed.explains(old, new))
            }
            (_, None, Some(Entry::Folder)) => true,
            // A worktree, a submodule or the whole repository was removed.
            (Some(".git"), Some(Entry::Folder), None) => true,
            (_, _, None) if !folder.exists() => true,
            (Some("commondir"), None, Some(Entry::File { bytes, .. })) => !is_main && bytes == b"../..\n",
            (Some("config" | "config.worktree"), before, Some(Entry::File { bytes, .. })) => match before {
                Some(Entry::File { bytes: old, .. }) => self.judge.allows(old, bytes, is_main),
                None => self.judge.allows(b"", bytes, is_main),
                Some(_) => false,
            },
            _ => false,
        }
    }

    fn keep(&self, path: &Path, displaced: Option<&Entry>) -> Option<PathBuf> {
        let (folder, bytes) = (self.guarded.keepsakes.as_ref()?, displaced?.bytes()?);
        let copy =
            folder.join(format!("{}-{}", &ContentHash::of(bytes).as_str()[..8], path.file_name()?.display()));
        fs::create_dir_all(folder).and_then(|()| fs::write(&copy, bytes)).ok().map(|()| copy)
    }

    fn put_back(&self, path: &Path, before: Option<&Entry>) -> io::Result<()> {
        unlock(path.parent().unwrap_or(path));
        remove_tree(path)?;
        match before {
            Some(Entry::Folder) => fs::create_dir(path),
            Some(Entry::Link(target)) => symlink(target, path),
            Some(Entry::File { bytes, mode }) => {
                fs::write(path, bytes)?;
                fs::set_permissions(path, Permissions::from_mode(*mode))
            }
            Some(Entry::Opaque { .. }) | None => Ok(()),
        }
    }
}

fn note_git_dir(found: &mut Snapshot, git_dir: &Path, depth: usize) {
    for name in ["config", "config.worktree", "commondir"] {
        note(found, git_dir.join(name));
    }
    // Hooks behind a link are the user's own arrangement, and usually tracked files.
    let hooks = git_dir.join("hooks");
    if note(found, hooks.clone()) {
        for hook in list(&hooks).filter(|hook| hook.extension().is_none_or(|ending| ending != "sample")) {
            note(found, hook);
        }
    }
    for name in ["modules", "worktrees"] {
        note_nested(found, &git_dir.join(name), depth);
    }
}

/// A submodule's name may hold slashes, so its git directory can be at any depth.
fn note_nested(found: &mut Snapshot, folder: &Path, depth: usize) {
    for nested in list(folder).filter(|path| depth < MAX_DEPTH && !path.is_symlink()) {
        if nested.join("HEAD").exists() {
            note_git_dir(found, &nested, depth + 1);
        } else {
            note_nested(found, &nested, depth + 1);
        }
    }
}

/// Returns whether the path is a folder.
fn note(found: &mut Snapshot, path: PathBuf) -> bool {
    let entry = look_at(&path);
    let is_folder = entry == Some(Entry::Folder);
    found.extend(entry.map(|entry| (path, entry)));
    is_folder
}

fn look_at(path: &Path) -> Option<Entry> {
    let metadata = fs::symlink_metadata(path).ok()?;
    let copy = if metadata.is_dir() {
        Some(Entry::Folder)
    } else if metadata.is_symlink() {
        fs::read_link(path).ok().map(Entry::Link)
    } else if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES {
        fs::read(path).ok().map(|bytes| Entry::File { bytes, mode: metadata.mode() })
    } else {
        None
    };
    copy.or(Some(Entry::Opaque { inode: metadata.ino(), changed: (metadata.ctime(), metadata.ctime_nsec()) }))
}

/// Git runs a hook from a folder that cannot be listed, so such a folder is opened up first.
fn list(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).or_else(|error| {
        if error.kind() != io::ErrorKind::PermissionDenied {
            return Err(error);
        }
        unlock(folder);
        fs::read_dir(folder)
    });
    entries.into_iter().flatten().flatten().map(|entry| entry.path())
}
