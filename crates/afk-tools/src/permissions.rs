//! What a call may do: by the mode, the user's rules, and what a person has allowed.
//!
//! Where nobody can be asked, "ask" is a refusal that says why.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use afk_config::{Config, GrantFile};
use afk_protocol::{Grant, PermissionMode, Request};
use afk_workspace::{Started, Workspace, Workspaces, credential_stores, is_protected, real_path};

use crate::commands::{Verdict, judge};
use crate::tools::Refusal;

/// What a call must be allowed to do.
pub(crate) enum Need<'a> {
    Nothing,
    Read(&'a Path),
    /// For a tool that runs a program there, and so must stay in the sandbox.
    ReadInProject(&'a Path),
    Write(&'a Path),
    /// For a runtime that lives in the sandbox.
    WriteInProject(&'a Path),
    Shell {
        command: &'a str,
        is_unsandboxed: bool,
    },
    Person(Request),
}

/// What the people of a session have decided.
#[derive(Clone, Copy)]
pub struct Consent<'a> {
    pub mode: PermissionMode,
    pub grants: &'a [Grant],
    /// What they allowed this very call. It holds only while the call would still ask the same.
    pub approved: Option<&'a Request>,
}

/// Why a call does not run, or not yet.
pub(crate) enum Hold {
    Refused(Refusal),
    Ask(Request),
}

impl<T: Into<Refusal>> From<T> for Hold {
    fn from(refusal: T) -> Self {
        Self::Refused(refusal.into())
    }
}

pub(crate) struct Permit {
    pub workspace: Arc<Workspace>,
    /// The path that was judged, with every link followed. A call with no path gets the working folder.
    pub path: PathBuf,
}

pub(crate) struct Permissions {
    config: Arc<Config>,
    is_attended: bool,
    credential_stores: OnceLock<Vec<PathBuf>>,
}

impl Permissions {
    pub(crate) fn new(config: Arc<Config>, is_attended: bool) -> Self {
        Self { config, is_attended, credential_stores: OnceLock::new() }
    }

    pub(crate) fn is_attended(&self) -> bool {
        self.is_attended
    }

    /// With links resolved, as the paths that they are compared with are.
    pub(crate) fn credential_stores(&self) -> &[PathBuf] {
        self.credential_stores
            .get_or_init(|| credential_stores(&self.config).into_iter().map(real_path).collect())
    }

    pub(crate) async fn permit(
        &self,
        tool: &str,
        need: Need<'_>,
        workspaces: &Workspaces,
        consent: Consent<'_>,
    ) -> Result<Permit, Hold> {
        let current = workspaces.current();
        let (named, is_write) = match need {
            Need::Nothing => return Ok(Permit { path: current.plan().workdir.clone(), workspace: current }),
            Need::Person(request) => return Err(self.put_to_person(request, consent.mode)),
            Need::Shell { command, is_unsandboxed } => {
                let is_unsandboxed = is_unsandboxed && current.is_sandboxed();
                self.permit_command(command, is_unsandboxed, consent)?;
                let workspace = if is_unsandboxed { workspaces.unconfined() } else { current };
                return Ok(Permit { path: workspace.plan().workdir.clone(), workspace });
            }
            Need::Write(_) | Need::WriteInProject(_) if consent.mode == PermissionMode::Plan => {
                return Err(
                    "Refused: plan mode is read-only. Describe the change in your plan instead.".into()
                );
            }
            Need::Read(path) | Need::ReadInProject(path) => (path, false),
            Need::Write(path) | Need::WriteInProject(path) => (path, true),
        };

        let access = Access { named, is_write, consent };
        if let (path, true) = self.judge_path(access, &current).await? {
            return Ok(Permit { workspace: current, path });
        }
        if matches!(need, Need::ReadInProject(_) | Need::WriteInProject(_)) {
            let way = "The user can add its folder with /add-dir, or in the setting runtime.sandbox.write.";
            return Err(format!("Refused: {} is outside the workspace. {way}", named.display()).into());
        }

        // The sandbox hides much of what lies outside, links too, so the path is judged again as it really is.
        let may_leave = consent.mode != PermissionMode::Autonomous;
        let workspace = if may_leave { workspaces.unconfined() } else { current.clone() };
        let (path, is_inside) = self.judge_path(access, &workspace).await?;
        if is_inside {
            return Ok(Permit { workspace: current, path });
        }
        let grant = self.widest_grant(&path, is_write);
        let is_covered = |granted: &Grant| match granted {
            Grant::Read(top) => !is_write && path.starts_with(top),
            Grant::Write(top) => path.starts_with(top) && !(is_write && runs_programs(&path)),
            _ => false,
        };
        let request = Request::Path { tool: tool.to_owned(), path: path.clone(), is_write, grant };
        let setting = if is_write { "write" } else { "read" };
        self.require(request, consent, is_covered, || {
            access.refusal(
                &path,
                &workspace,
                &format!(
                    "is outside the workspace ({}), and nobody is here to approve that. \
                 The user can allow it with the setting runtime.sandbox.{setting}.",
                    workspace.plan().root.display()
                ),
            )
        })?;
        Ok(Permit { workspace, path })
    }

    /// The real path, and whether the call may have it without anyone's approval.
    async fn judge_path(
        &self,
        access: Access<'_>,
        workspace: &Workspace,
    ) -> Result<(PathBuf, bool), Refusal> {
        let (Access { named, is_write, consent }, plan) = (access, workspace.plan());
        let Started { temp, home, .. } = workspace.start().await?;
        // The system prompt names this folder the way a shell would.
        let in_temp =
            named.strip_prefix("$TMPDIR").ok().zip(temp.as_ref()).map(|(rest, temp)| temp.join(rest));
        let path = workspace.resolve(in_temp.as_deref().unwrap_or(named)).await?;

        let grants = plan.configured_grants(&self.config);
        let granted =
            grants.write.into_iter().chain(grants.read.into_iter().filter(|_| !is_write)).map(real_path);
        let added = folders(consent.grants).into_iter().filter(|_| !(is_write && runs_programs(&path)));
        let roots: Vec<PathBuf> = granted.chain(added).chain([plan.root.clone()]).chain(home).collect();
        let root =
            roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.components().count());

        // A run's checkout and the private home lie inside afk's folders, and a grant may name a store on purpose.
        let is_closed =
            |store: &PathBuf| path.starts_with(store) && !root.is_some_and(|root| root.starts_with(store));
        if self.credential_stores().iter().any(is_closed) {
            let reason = "holds credentials or afk's own data, and is closed to tools.";
            return Err(access.refusal(&path, workspace, reason));
        }
        if consent.mode == PermissionMode::BypassPermissions {
            return Ok((path, true));
        }
        if is_write && path.strip_prefix(&plan.root).is_ok_and(|relative| is_protected(relative, &plan.site))
        {
            let reason =
                "belongs to git or to afk's settings. Use git commands, or ask the user to change it.";
            return Err(access.refusal(&path, workspace, reason));
        }
        let is_inside = match temp.filter(|temp| root.is_none() && self.is_private_temp(&path, temp)) {
            Some(_) if in_temp.is_some() || consent.mode == PermissionMode::Autonomous => true,
            Some(temp) => !is_in_the_users_temp(&path, &temp, workspace).await,
            None => root.is_some(),
        };
        Ok((path, is_inside))
    }

    /// The user's home or project can itself lie below /tmp, and is not scratch space for that.
    fn is_private_temp(&self, path: &Path, temp: &Path) -> bool {
        let is_the_users =
            [&self.config.dirs.home, &self.config.project.root].iter().any(|top| path.starts_with(top));
        path.starts_with(temp) && (!is_the_users || temp.starts_with(&self.config.dirs.home))
    }

    /// The path's folder, unless that is as wide as the home folder.
    fn widest_grant(&self, path: &Path, is_write: bool) -> Option<Grant> {
        let home = real_path(self.config.dirs.home.clone());
        let folder = if path.is_dir() { path } else { path.parent()? };
        let top = [folder, path].into_iter().find(|top| !home.starts_with(top))?.to_owned();
        match is_write {
            true => (!runs_programs(path)).then_some(Grant::Write(top)),
            false => Some(Grant::Read(top)),
        }
    }

    fn permit_command(&self, command: &str, is_unsandboxed: bool, consent: Consent<'_>) -> Result<(), Hold> {
        const LEAVES: &str = "would run outside the sandbox, with all of your access";
        let is_bypassed = consent.mode == PermissionMode::BypassPermissions;
        let rules = &self.config.settings.permissions;
        if is_bypassed && !is_unsandboxed && rules.ask.is_empty() && rules.deny.is_empty() {
            return Ok(());
        }
        let refuse = |reason: &str, advice: &str| -> Refusal {
            format!("Refused, and no part of it was run: the command {reason}. {advice}").into()
        };
        let (reason, is_risky) = match (judge(command, rules, !is_bypassed), is_unsandboxed) {
            (Verdict::Denied(reason), _) => return Err(refuse(&reason, "Do not work around that.").into()),
            (Verdict::Allowed, false) => return Ok(()),
            (Verdict::Allowed, true) => (LEAVES.to_owned(), true),
            (Verdict::Risky(reason) | Verdict::Doubtful(reason), true) => {
                (format!("{reason}, and {LEAVES}"), true)
            }
            (Verdict::Risky(reason), false) => (reason, true),
            (Verdict::Doubtful(reason), false) => (reason, false),
        };
        let advice = match consent.mode {
            PermissionMode::Plan if is_risky => {
                return Err(refuse(&reason, "That is not allowed in plan mode. Put it in your plan.").into());
            }
            PermissionMode::Autonomous => "That is not allowed in unattended work",
            _ => "That needs approval, and nobody is here to give it",
        };
        let remedy = if is_unsandboxed {
            "--permission-mode bypassPermissions"
        } else {
            "a rule in permissions.allow"
        };
        let refusal =
            refuse(&reason, &format!("{advice} ({remedy} allows it). Find another way, or ask the user."));
        let request =
            Request::Command { command: self.config.secrets().mask(command), reason, is_unsandboxed };
        let grant = request.grant();
        self.require(request, consent, |granted| Some(granted) == grant.as_ref(), || refusal)
    }

    /// Passes if a person has allowed the request, now or by a grant that `covers` it.
    fn require(
        &self,
        request: Request,
        consent: Consent<'_>,
        covers: impl Fn(&Grant) -> bool,
        refusal: impl FnOnce() -> Refusal,
    ) -> Result<(), Hold> {
        if consent.mode == PermissionMode::Autonomous {
            return Err(refusal().into());
        }
        let lasting = GrantFile::new(&self.config).read().map_err(|error| format!("Refused: {error}"))?;
        match consent.approved == Some(&request) || consent.grants.iter().chain(&lasting).any(covers) {
            true => Ok(()),
            false if self.is_attended => Err(Hold::Ask(request)),
            false => Err(refusal().into()),
        }
    }

    fn put_to_person(&self, request: Request, mode: PermissionMode) -> Hold {
        match request {
            Request::Plan { .. } if mode != PermissionMode::Plan => {
                "You are not in plan mode. Carry on.".into()
            }
            Request::Plan { .. } if !self.is_attended => {
                "Nobody is here to approve a plan. Give it as your answer.".into()
            }
            Request::Plan { plan } => Hold::Ask(Request::Plan { plan: self.config.secrets().mask(&plan) }),
            Request::Question { question } => {
                Hold::Ask(Request::Question { question: self.config.secrets().mask(&question) })
            }
            request => Hold::Ask(request),
        }
    }
}

#[derive(Clone, Copy)]
struct Access<'a> {
    named: &'a Path,
    is_write: bool,
    consent: Consent<'a>,
}

impl Access<'_> {
    fn refusal(&self, path: &Path, workspace: &Workspace, reason: &str) -> Refusal {
        match path == workspace.plan().workdir.join(self.named) {
            true => format!("Refused: {} {reason}", path.display()).into(),
            false => {
                format!("Refused: {} resolves to {}, which {reason}", self.named.display(), path.display())
                    .into()
            }
        }
    }
}

/// Where the private temporary folder covers /tmp, a path there that only the real /tmp has was meant to be that one.
async fn is_in_the_users_temp(path: &Path, temp: &Path, workspace: &Workspace) -> bool {
    let top = path.ancestors().find(|top| top.parent() == Some(temp));
    temp == Path::new("/tmp")
        && top.is_some_and(Path::exists)
        && matches!(workspace.read(path).await, Ok(None))
}

/// The folders that were added to the workspace.
pub(crate) fn folders(grants: &[Grant]) -> Vec<PathBuf> {
    let folder = |grant: &Grant| match grant {
        Grant::Folder(folder) => Some(folder.clone()),
        _ => None,
    };
    grants.iter().filter_map(folder).collect()
}

/// A repository's hooks and settings, which no grant for its folder was meant to cover.
fn runs_programs(path: &Path) -> bool {
    path.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git"))
}
