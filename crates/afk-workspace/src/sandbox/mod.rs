//! What a workspace may touch, and entering the backend that enforces it.

mod bwrap;
mod home;
#[cfg(target_os = "linux")]
mod landlock;
mod policy;
mod registries;
mod rules;
mod seatbelt;
mod variables;

use std::io;
use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::process::Stdio;

use afk_config::{Config, Grants, PROJECT_SETTINGS, Role, SandboxBackend};
use afk_protocol::{PermissionMode, random_name};
use serde::{Deserialize, Serialize};
use tokio::process::Command;

pub(crate) use home::Furnishing;
pub use policy::credential_stores;
use rules::{Access, Rules};
pub(crate) use variables::without_provider_keys;

use crate::executor::Executor;
use crate::git::git_dirs;
use crate::warden::{Guarded, KEEPER, WARDEN};
use crate::wire::{self, KeeperSetup, Setup};
use crate::{Guest, Started, WorkspaceError, host_program};

/// What a workspace is for.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The afk binary, to run as the warden.
    pub afk: PathBuf,
    pub root: PathBuf,
    pub workdir: PathBuf,
    pub site: Site,
    pub role: Role,
    pub policy: Policy,
    pub guest: Guest,
}

/// How far a workspace reaches beyond what the settings grant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Policy {
    /// `folders` count as part of the project.
    Sandboxed {
        is_read_only: bool,
        folders: Vec<PathBuf>,
    },
    Unconfined,
}

impl Policy {
    pub fn of(config: &Config, role: Role, mode: PermissionMode, folders: Vec<PathBuf>) -> Self {
        match config.settings.runtime.sandbox.applies(role, mode) {
            true => Self::Sandboxed { is_read_only: mode == PermissionMode::Plan, folders },
            false => Self::Unconfined,
        }
    }

    fn is_read_only(&self) -> bool {
        matches!(self, Self::Sandboxed { is_read_only: true, .. })
    }

    fn folders(&self) -> &[PathBuf] {
        match self {
            Self::Sandboxed { folders, .. } => folders,
            Self::Unconfined => &[],
        }
    }

    /// Whether it allows all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        *self == Self::Unconfined
            || *other != Self::Unconfined
                && (other.is_read_only() || !self.is_read_only())
                && other.folders().iter().all(|folder| self.folders().contains(folder))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Site {
    /// The user's own working tree.
    InPlace,
    /// A checkout that borrows the mirror's `objects`. The agent's and the gate's share no cache.
    Checkout { objects: PathBuf, is_gate: bool, ports: Option<RangeInclusive<u16>> },
}

impl Plan {
    /// This role's grants in the settings, with absolute paths.
    pub fn configured_grants(&self, config: &Config) -> Grants {
        grants(config, self.role)
    }

    fn grants(&self, config: &Config) -> Grants {
        let mut grants = self.configured_grants(config);
        grants.write.extend_from_slice(self.policy.folders());
        grants
    }

    /// The folder that commands get as HOME, which holds their caches.
    fn home(&self, config: &Config) -> PathBuf {
        let side = if matches!(self.site, Site::Checkout { is_gate: true, .. }) { "gate" } else { "agent" };
        config.dirs.cache.join("homes").join(config.project.id.as_str()).join(side)
    }
}

fn grants(config: &Config, role: Role) -> Grants {
    let mut grants = config.settings.runtime.sandbox.grants(role);
    for path in grants.read.iter_mut().chain(&mut grants.write).chain(&mut grants.sockets) {
        *path = config.dirs.expand(path, &config.project.root);
    }
    grants
}

/// Whether a path below a project's root is git's or afk's own, and so not for a file tool to write.
pub fn is_protected(relative: &Path, site: &Site) -> bool {
    // Some file systems ignore letter case.
    let is = |component: Component<'_>, name: &str| component.as_os_str().eq_ignore_ascii_case(name);
    let is_settings =
        relative.components().next().is_some_and(|top| is(top, PROJECT_SETTINGS) || is(top, ".afk"));
    // From a checkout, a change to afk's settings goes to a person for approval.
    relative.components().any(|component| is(component, ".git")) || is_settings && *site == Site::InPlace
}

/// What a backend cannot enforce on this machine, in words for `afk doctor`.
pub fn gaps(backend: SandboxBackend) -> Vec<&'static str> {
    match backend {
        #[cfg(target_os = "linux")]
        SandboxBackend::Bwrap => landlock::gaps_under_bwrap(),
        #[cfg(target_os = "linux")]
        SandboxBackend::Landlock => landlock::gaps(),
        _ => seatbelt::GAPS.to_vec(),
    }
}

/// What the warden does to itself before it runs anything.
#[derive(Serialize, Deserialize)]
pub(crate) enum Confinement {
    /// Its launcher did it all, or there is no sandbox.
    Nothing,
    /// Only what bwrap leaves open.
    AbstractSockets,
    Landlock {
        rules: Rules,
        has_network: bool,
        has_sockets: bool,
    },
}

impl Confinement {
    pub(crate) fn apply(&self) -> io::Result<()> {
        match self {
            Self::Nothing => Ok(()),
            #[cfg(target_os = "linux")]
            Self::AbstractSockets => landlock::close_abstract_sockets(),
            #[cfg(target_os = "linux")]
            Self::Landlock { rules, has_network, has_sockets } => {
                landlock::confine(rules, *has_network, *has_sockets)
            }
            #[cfg(not(target_os = "linux"))]
            _ => Err(io::Error::other("this backend needs Linux")),
        }
    }
}

/// Whether some backend is sure to work, as far as can be told without starting one.
pub(crate) fn is_assured(config: &Config) -> bool {
    let may_use_landlock =
        matches!(config.settings.runtime.sandbox.backend, None | Some(SandboxBackend::Landlock));
    #[cfg(target_os = "linux")]
    let has_landlock = landlock::is_usable();
    #[cfg(not(target_os = "linux"))]
    let has_landlock = false;
    may_use_landlock && has_landlock
}

/// Starts a warden under the first backend that works. With a sandbox due and none working, nothing starts.
pub(crate) async fn enter(config: &Config, plan: &Plan) -> Result<(Executor, Started), WorkspaceError> {
    if plan.policy == Policy::Unconfined {
        let started = Started { backend: None, temp: None, home: None, passed_over: Vec::new() };
        let executor = launch(config, plan, &started).await;
        return Ok((executor.map_err(|problem| WorkspaceError::Gone(format!(" ({problem})")))?, started));
    }

    let home = plan.home(config);
    std::fs::create_dir_all(&home).map_err(WorkspaceError::io(&home))?;
    let backends = match config.settings.runtime.sandbox.backend {
        Some(chosen) => vec![chosen],
        None if cfg!(target_os = "linux") => vec![SandboxBackend::Bwrap, SandboxBackend::Landlock],
        None => vec![SandboxBackend::SandboxExec],
    };
    let mut passed_over = Vec::new();
    for backend in backends {
        let temp = match backend {
            SandboxBackend::Bwrap => PathBuf::from("/tmp"),
            _ => policy::host_temp(config).join(format!("afk-{}", random_name(10))),
        };
        let started = Started {
            backend: Some(backend),
            temp: Some(temp),
            home: home.canonicalize().ok(),
            passed_over: passed_over.clone(),
        };
        match launch(config, plan, &started).await {
            Ok(executor) => return Ok((executor, started)),
            Err(problem) => {
                let problem = problem.trim_start_matches("bwrap: ").trim_start_matches("error: ");
                passed_over.push(format!("{}: {problem}", backend.name()));
            }
        }
    }
    Err(WorkspaceError::NoSandbox(passed_over.join("; ")))
}

async fn launch(config: &Config, plan: &Plan, started: &Started) -> Result<Executor, String> {
    let (launcher, opening) = prepare(config, plan, started).map_err(|error| error.to_string())?;
    Executor::start(launcher, opening).await
}

/// The process to start, and the frames that tell it what to do.
fn prepare(config: &Config, plan: &Plan, started: &Started) -> Result<(Command, Vec<u8>), WorkspaceError> {
    let frame_error = WorkspaceError::io(&plan.root);
    let grants = plan.grants(config);
    let is_guarded = started.backend.is_some() && plan.site == Site::InPlace && !plan.policy.is_read_only();
    let guarded = is_guarded.then(|| Guarded {
        root: plan.root.clone(),
        git_dir: git_dirs(&plan.root).map_or_else(|| plan.root.join(".git"), |dirs| dirs.common),
        git: host_program("git", config).ok(),
        keepsakes: Some(plan.home(config).join("undone")),
    });
    let mut setup = Setup {
        confinement: Confinement::Nothing,
        workdir: plan.workdir.clone(),
        env: variables::for_commands(config, plan, started.temp.as_deref()),
        guarded: guarded.clone(),
    };
    let mut warden = vec![plan.afk.clone(), WARDEN.into()];

    if let (Some(backend), Some(temp)) = (started.backend, &started.temp) {
        let launcher = match backend {
            SandboxBackend::Bwrap => Some(host_program("bwrap", config)?),
            SandboxBackend::SandboxExec => Some(host_program("sandbox-exec", config)?),
            SandboxBackend::Landlock => None,
        };
        let mut rules = policy::rules(config, plan, &grants);
        match launcher {
            Some(bwrap) if backend == SandboxBackend::Bwrap => {
                setup.confinement = Confinement::AbstractSockets;
                let launcher = bwrap::command(&bwrap, &plan.afk, rules, &grants)
                    .map_err(WorkspaceError::io(&plan.afk))?;
                return Ok((launcher, wire::frame(&setup).map_err(frame_error)?));
            }
            Some(sandbox_exec) => {
                rules.insert(temp.clone(), Access::Write);
                rules.set(&plan.afk, Access::Read);
                warden.splice(..0, seatbelt::command(sandbox_exec, &rules, &grants));
            }
            None => {
                rules.insert(temp.clone(), Access::Write);
                let (has_network, has_sockets) = (grants.has_network(), !grants.sockets.is_empty());
                setup.confinement = Confinement::Landlock { rules, has_network, has_sockets };
            }
        }
    }

    // The keeper is outside the sandbox, and must not write where a command could have left a link.
    let guarded = guarded.map(|guarded| Guarded { keepsakes: None, ..guarded });
    let mut keeper = Command::new(&plan.afk);
    keeper.arg(KEEPER).stdout(Stdio::null());
    let mut opening =
        wire::frame(&KeeperSetup { warden, temp: started.temp.clone(), guarded }).map_err(&frame_error)?;
    opening.extend(wire::frame(&setup).map_err(frame_error)?);
    Ok((keeper, opening))
}
