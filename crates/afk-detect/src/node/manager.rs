//! Which package manager a JavaScript project uses, and how each spells its commands.

use super::package::Package;
use crate::plan::quote;

pub(super) const LOCK_FILES: &[(&str, Manager)] = &[
    ("pnpm-lock.yaml", Manager::Pnpm),
    ("bun.lock", Manager::Bun),
    ("bun.lockb", Manager::Bun),
    ("yarn.lock", Manager::YarnClassic),
    ("package-lock.json", Manager::Npm),
    ("npm-shrinkwrap.json", Manager::Npm),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manager {
    Npm,
    Pnpm,
    YarnClassic,
    YarnBerry,
    Bun,
}

impl Manager {
    /// The manager, and what shows it.
    pub(super) fn of(package: &Package) -> (Self, &'static str) {
        let folder = package.folder;
        let declared = package.manager.as_deref().map(|field| field.split_once('@').unwrap_or((field, "")));
        let named = match declared {
            Some(("npm", _)) => Some(Self::Npm),
            Some(("pnpm", _)) => Some(Self::Pnpm),
            Some(("bun", _)) => Some(Self::Bun),
            Some(("yarn", version)) if version.starts_with("1.") => Some(Self::YarnClassic),
            Some(("yarn", _)) => Some(Self::YarnBerry),
            _ => None,
        };
        if let Some(manager) = named {
            return (manager, manager.lock_file(package).unwrap_or("packageManager in package.json"));
        }
        match LOCK_FILES.iter().find(|(name, _)| folder.has(name)) {
            Some((name, Self::YarnClassic)) if folder.has(".yarnrc.yml") => (Self::YarnBerry, name),
            Some((name, manager)) => (*manager, name),
            None if folder.has("pnpm-workspace.yaml") => (Self::Pnpm, "pnpm-workspace.yaml"),
            None if folder.has("bunfig.toml") => (Self::Bun, "bunfig.toml"),
            None => (Self::Npm, "package.json"),
        }
    }

    pub(super) fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::YarnClassic | Self::YarnBerry => "yarn",
            Self::Bun => "bun",
        }
    }

    fn lock_file(self, package: &Package) -> Option<&'static str> {
        let own = LOCK_FILES.iter().filter(|(_, manager)| manager.program() == self.program());
        own.map(|(name, _)| *name).find(|name| package.folder.has(name))
    }

    /// Where the project keeps no lock file, none is written: it would end up in the agent's change.
    pub(super) fn install(self, package: &Package) -> &'static str {
        match (self, self.lock_file(package).is_some()) {
            (Self::Npm, true) => "npm ci",
            (Self::Npm, false) => "npm install --no-package-lock",
            (Self::Pnpm, true) => "pnpm install --frozen-lockfile",
            (Self::Pnpm, false) => "pnpm install --no-lockfile",
            (Self::YarnClassic, true) => "yarn install --frozen-lockfile",
            (Self::YarnClassic, false) => "yarn install --no-lockfile",
            (Self::YarnBerry, true) => "yarn install --immutable",
            // Berry cannot work without one, and under CI refuses to write it unless told.
            (Self::YarnBerry, false) => "yarn install --no-immutable",
            (Self::Bun, true) => "bun install --frozen-lockfile",
            (Self::Bun, false) => "bun install --no-save",
        }
    }

    /// Always with `run`: `bun test` and `yarn check` are not the scripts of those names.
    pub(super) fn run(self, script: &str, flag: Option<&str>) -> String {
        let line = format!("{} run {}", self.program(), quote(script));
        match flag {
            None => line,
            Some(flag) if self == Self::Npm => format!("{line} -- {flag}"),
            Some(flag) => format!("{line} {flag}"),
        }
    }

    /// Runs a program of an installed dependency, and never downloads one.
    pub(super) fn exec(self, line: &str) -> String {
        match self {
            Self::Npm => format!("npx --no-install {line}"),
            Self::Pnpm => format!("pnpm exec {line}"),
            Self::YarnClassic | Self::YarnBerry | Self::Bun => format!("{} run {line}", self.program()),
        }
    }

    /// Runs a script in every member that has it. Yarn classic fails on a member without it, and berry
    /// needed a plugin before version 4.
    pub(super) fn run_everywhere(self, root: &Package, script: &str) -> Option<String> {
        let script = quote(script);
        match self {
            Self::Npm => Some(format!("npm run {script} --workspaces --if-present")),
            Self::Pnpm => Some(format!("pnpm -r run {script}")),
            Self::Bun => Some(format!("bun run --filter '*' {script}")),
            Self::YarnBerry if root.manager.as_ref().is_some_and(|field| field.starts_with("yarn@4")) => {
                Some(format!("yarn workspaces foreach --all --topological-dev run {script}"))
            }
            Self::YarnClassic | Self::YarnBerry => None,
        }
    }
}
