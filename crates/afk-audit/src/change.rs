//! A path that differs between the base and the candidate.

use std::collections::HashSet;

use crate::paths;

/// There is no rename detection: a move is one path that goes and one that comes. `None` is absent on that side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// A large file, a submodule or another unreadable entry. Its bytes are stand-ins, such as its object id.
    pub is_opaque: bool,
}

impl Change {
    pub(crate) fn is_added(&self) -> bool {
        self.before.is_none()
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.after.is_none()
    }

    /// Whether nothing differs but the mode, the line endings or a byte order mark.
    pub(crate) fn is_cosmetic(&self) -> bool {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return false };
        let is_text = |bytes: &[u8]| str::from_utf8(bytes).is_ok();
        before == after || is_text(before) && is_text(after) && text(before) == text(after)
    }
}

/// Without a byte order mark, and with Unix line endings.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The directories of packages that the change brings in whole. They have no earlier tests or settings to protect.
pub(crate) struct NewPackages<'a>(HashSet<&'a str>);

impl<'a> NewPackages<'a> {
    pub(crate) fn of(changes: &'a [Change]) -> Self {
        let manifests = changes.iter().filter(|change| change.is_added() && paths::is_manifest(&change.path));
        let mut directories: HashSet<_> = manifests.map(|change| paths::directory(&change.path)).collect();
        directories.remove("");
        for change in changes.iter().filter(|change| !change.is_added()) {
            for directory in paths::ancestors(&change.path) {
                directories.remove(directory);
            }
        }
        Self(directories)
    }

    pub(crate) fn hold(&self, path: &str) -> bool {
        paths::ancestors(path).any(|directory| self.0.contains(directory))
    }
}
