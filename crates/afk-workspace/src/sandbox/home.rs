//! The private home folder that sandboxed commands get.
//!
//! Tools write their caches below HOME, so a writable one per project makes them all work unconfigured. It holds
//! links to the user's toolchains, and copies of their registry settings with the credentials taken out.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use afk_config::{Config, Role, Secrets, url_password};
use afk_protocol::random_name;
use serde::{Deserialize, Serialize};

use super::Plan;
use super::registries::{self, RegistryFile};
use crate::git::Git;
use crate::remove_tree;

/// Below the home folder; readable, and linked into the private one.
pub(super) const TOOLCHAINS: &[&str] = &[
    ".asdf",
    ".cache/ms-playwright",
    ".config/git/attributes",
    ".ghcup",
    ".goenv",
    ".jenv",
    ".local/bin",
    ".local/lib",
    ".local/pipx",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pipx",
    ".local/share/pypoetry",
    ".local/share/uv/python",
    ".local/share/uv/tools",
    ".nix-profile",
    ".nodenv",
    ".nvm",
    ".opam",
    ".pyenv",
    ".python-version",
    ".rbenv",
    ".rustup",
    ".rvm",
    ".sdkman",
    ".tool-versions",
    ".volta",
];

/// The start of each key of the user's git config that commands inherit.
const GIT_SETTINGS: [&str; 9] = [
    "user.name",
    "user.email",
    "init.defaultbranch",
    "core.autocrlf",
    "pull.",
    "url.",
    "http.",
    "filter.lfs.",
    "safe.",
];

/// Variables that move a part of the home folder elsewhere.
pub(super) const RELOCATIONS: [(&str, &str); 10] = [
    (".cache", "XDG_CACHE_HOME"),
    (".cargo", "CARGO_HOME"),
    (".config/pip/pip.conf", "PIP_CONFIG_FILE"),
    (".config", "XDG_CONFIG_HOME"),
    (".gitconfig", "GIT_CONFIG_GLOBAL"),
    (".gradle", "GRADLE_USER_HOME"),
    (".local/share", "XDG_DATA_HOME"),
    (".local/state", "XDG_STATE_HOME"),
    (".npmrc", "npm_config_userconfig"),
    (".npmrc", "NPM_CONFIG_USERCONFIG"),
];

/// Where a variable has moved `name` to, if one has.
pub(super) fn relocated(config: &Config, name: &str) -> Option<PathBuf> {
    RELOCATIONS.iter().find_map(|(part, variable)| {
        let rest = Path::new(name).strip_prefix(part).ok()?;
        Some(config.env.absolute_path(variable)?.components().chain(rest.components()).collect())
    })
}

pub(super) fn locate(config: &Config, name: &str) -> PathBuf {
    relocated(config, name).unwrap_or_else(|| config.dirs.home.join(name))
}

/// The folders in the home folder that are not an application's own data. Loose files there are left out unless
/// the work is among them: each costs a mount, and it is where a downloaded key tends to lie.
pub(super) fn ordinary_entries(config: &Config) -> Vec<PathBuf> {
    let entries = fs::read_dir(&config.dirs.home).into_iter().flatten().flatten();
    let is_ordinary = |name: &[u8]| !name.starts_with(b".") && !matches!(name, b"Library" | b"snap");
    let paths =
        entries.filter(|entry| is_ordinary(entry.file_name().as_encoded_bytes())).map(|entry| entry.path());
    paths.filter(|path| path.to_str().is_some() && (path.is_dir() || config.project.holds_home)).collect()
}

#[derive(Serialize, Deserialize)]
enum Item {
    Link(PathBuf),
    File(String),
    Absent,
}

/// What a private home must hold. It is gathered outside the sandbox and installed inside, where a link that an
/// earlier command planted cannot lead a write anywhere that the command could not write itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Furnishing {
    home: PathBuf,
    items: Vec<(PathBuf, Item)>,
}

impl Furnishing {
    pub(crate) async fn gather(config: &Config, plan: &Plan, excludes: &str) -> Self {
        let (real_home, secrets) = (&config.dirs.home, config.secrets());
        // Every role's grants, since roles share a home. A link grants nothing by itself.
        let grants = Role::ALL.into_iter().map(|role| super::grants(config, role));
        let granted = grants.flat_map(|grants| [grants.read, grants.write, grants.sockets].concat());
        let agents = config.programs().into_iter().filter(|program| program.home.is_none());
        let logins = agents.flat_map(|program| program.login);
        let mut items: Vec<(PathBuf, Item)> = Vec::new();
        let mut add = |name: &Path, item: Item| {
            if name != Path::new("")
                && !items.iter().any(|(earlier, _)| name.starts_with(earlier) || earlier == name)
            {
                items.push((name.to_owned(), item));
            }
        };

        let mut linked: Vec<PathBuf> = granted.chain(logins).chain(ordinary_entries(config)).collect();
        linked.sort();
        for path in linked {
            if let Ok(name) = path.strip_prefix(real_home) {
                add(name, Item::Link(path.clone()));
            }
        }
        for name in TOOLCHAINS {
            let path = locate(config, name);
            if path.exists() {
                add(Path::new(name), Item::Link(path));
            }
        }
        for name in registries::FILES {
            let copy = RegistryFile::read(config, name, &secrets);
            add(Path::new(name), copy.map_or(Item::Absent, |file| Item::File(file.text)));
        }
        add(Path::new(".config/git/ignore"), Item::File(excludes.to_owned()));
        add(Path::new(".gitconfig"), Item::File(git_config(config, &secrets).await));
        Self { home: plan.home(config), items }
    }

    /// Other sandboxes of the project may be using the folder, so each item is swapped in whole or left alone.
    pub(crate) fn install(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.home)?.flatten() {
            let is_wanted = self.items.iter().any(|(name, _)| name == Path::new(&entry.file_name()));
            if entry.path().is_symlink() && !is_wanted {
                let _ = fs::remove_file(entry.path());
            }
        }
        for (name, item) in &self.items {
            let path = self.home.join(name);
            let is_current = match item {
                Item::Link(target) => fs::read_link(&path).is_ok_and(|now| now == *target),
                Item::File(text) => {
                    path.is_file() && !path.is_symlink() && fs::read(&path)? == text.as_bytes()
                }
                Item::Absent => path.symlink_metadata().is_err(),
            };
            if !is_current {
                self.replace(&path, item)
                    .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
            }
        }
        Ok(())
    }

    fn replace(&self, path: &Path, item: &Item) -> io::Result<()> {
        let folder = path.parent().unwrap_or(&self.home);
        let mut above: Vec<&Path> = folder.ancestors().take_while(|above| *above != self.home).collect();
        above.reverse();
        // A link left from an earlier grant would carry the write into the user's real folder.
        for above in above.into_iter().filter(|above| above.is_symlink() || above.is_file()) {
            fs::remove_file(above)?;
        }
        fs::create_dir_all(folder)?;
        let new = folder.join(random_name(12));
        match item {
            Item::Link(target) => symlink(target, &new)?,
            Item::File(text) => fs::File::create_new(&new)?.write_all(text.as_bytes())?,
            Item::Absent => return remove_tree(path),
        }
        fs::rename(&new, path).or_else(|_| remove_tree(path).and_then(|()| fs::rename(&new, path)))
    }
}

/// Git resolves the user's includes, which may depend on where the project is.
async fn git_config(config: &Config, secrets: &Secrets) -> String {
    let settings = match Git::new(config) {
        Ok(git) => git.settings(&config.project.root).await.unwrap_or_default(),
        Err(_) => Vec::new(),
    };
    let quote =
        |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    let mut text =
        "[user]\nname = afk\nemail = afk@localhost\n[gc]\nauto = 0\n[maintenance]\nauto = false\n".to_owned();
    for (key, value) in settings {
        let is_wanted =
            GIT_SETTINGS.iter().any(|start| key.starts_with(start)) && !key.ends_with(".extraheader");
        let is_secret =
            [&key, &value].iter().any(|part| url_password(part).is_some() || secrets.occur_in(part));
        if let (true, Some((section, rest))) = (is_wanted && !is_secret, key.split_once('.')) {
            text += &match rest.rsplit_once('.') {
                Some((subsection, name)) => {
                    format!("[{section} {}]\n{name} = {}\n", quote(subsection), quote(&value))
                }
                None => format!("[{section}]\n{rest} = {}\n", quote(&value)),
            };
        }
    }
    text
}
