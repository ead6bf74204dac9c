//! What each permission mode lets a call do. Nobody can be asked here, so "ask" is a refusal that says why.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use afk_config::Config;
use afk_protocol::PermissionMode;
use afk_workspace::{Started, Workspace, credential_stores, is_protected};

use crate::risk;
use crate::tools::Refusal;

/// What a call must be allowed to do.
pub(crate) enum Need<'a> {
    Nothing,
    Read(&'a Path),
    Write(&'a Path),
    Shell(&'a str),
}

pub(crate) struct Permissions {
    config: Arc<Config>,
    credential_stores: OnceLock<Vec<PathBuf>>,
}

impl Permissions {
    pub(crate) fn new(config: Arc<Config>) -> Self {
        Self { config, credential_stores: OnceLock::new() }
    }

    /// With links resolved, as the paths that they are compared with are.
    pub(crate) fn credential_stores(&self) -> &[PathBuf] {
        self.credential_stores.get_or_init(|| credential_stores(&self.config).into_iter().map(real).collect())
    }

    /// Returns the path that was judged, with every link followed. A call with no path gets the working folder.
    pub(crate) async fn permit(&self, need: Need<'_>, workspace: &Workspace) -> Result<PathBuf, Refusal> {
        let plan = workspace.plan();
        let (named, is_write) = match need {
            Need::Nothing => return Ok(plan.workdir.clone()),
            Need::Shell(command) => return permit_command(command, plan.mode).map(|()| plan.workdir.clone()),
            Need::Read(path) => (path, false),
            Need::Write(_) if plan.mode == PermissionMode::Plan => {
                return Err(
                    "Refused: plan mode is read-only. Describe the change in your plan instead.".into()
                );
            }
            Need::Write(path) => (path, true),
        };

        let Started { temp, home, .. } = workspace.start().await?;
        // The system prompt names this folder the way a shell would.
        let in_temp =
            named.strip_prefix("$TMPDIR").ok().zip(temp.as_ref()).map(|(rest, temp)| temp.join(rest));
        let path = workspace.resolve(in_temp.as_deref().unwrap_or(named)).await?;
        let grants = plan.grants(&self.config);
        let granted = grants.write.into_iter().chain(grants.read.into_iter().filter(|_| !is_write)).map(real);
        let roots: Vec<PathBuf> = granted.chain([plan.root.clone()]).chain(home).collect();
        let root =
            roots.iter().filter(|root| path.starts_with(root)).max_by_key(|root| root.components().count());

        let refuse = |reason: &str| {
            let shown = match path == plan.workdir.join(named) {
                true => path.display().to_string(),
                false => format!("{} resolves to {}, which", named.display(), path.display()),
            };
            Err(format!("Refused: {shown} {reason}").into())
        };
        // A run's checkout and the private home lie inside afk's folders, and a grant may name a store on purpose.
        let is_closed =
            |store: &PathBuf| path.starts_with(store) && !root.is_some_and(|root| root.starts_with(store));
        if self.credential_stores().iter().any(is_closed) {
            return refuse("holds credentials or afk's own data, and is closed to tools.");
        }
        if plan.mode == PermissionMode::BypassPermissions {
            return Ok(path);
        }
        if is_write && path.strip_prefix(&plan.root).is_ok_and(|relative| is_protected(relative, &plan.site))
        {
            return refuse(
                "belongs to git or to afk's settings. Use git commands, or ask the user to change it.",
            );
        }
        if root.is_none() && !temp.is_some_and(|temp| self.is_private_temp(&path, &temp)) {
            let setting = if is_write { "write" } else { "read" };
            return refuse(&format!(
                "is outside the workspace ({}), and nobody is here to approve that. \
                 The user can allow it with the setting runtime.sandbox.{setting}.",
                plan.root.display()
            ));
        }
        Ok(path)
    }

    /// The user's home or project can itself lie below /tmp, and is not scratch space for that.
    fn is_private_temp(&self, path: &Path, temp: &Path) -> bool {
        let is_the_users =
            [&self.config.dirs.home, &self.config.project.root].iter().any(|top| path.starts_with(top));
        path.starts_with(temp) && (!is_the_users || temp.starts_with(&self.config.dirs.home))
    }
}

fn real(path: PathBuf) -> PathBuf {
    path.canonicalize().unwrap_or(path)
}

fn permit_command(command: &str, mode: PermissionMode) -> Result<(), Refusal> {
    let advice = match mode {
        PermissionMode::BypassPermissions => return Ok(()),
        PermissionMode::Default => "That needs approval, and nobody is here to give it",
        PermissionMode::Plan => "That is not allowed in plan mode",
        PermissionMode::Autonomous => "That is not allowed in unattended work",
    };
    match risk::assess(command) {
        Some(risk) => Err(format!(
            "Refused, and no part of it was run: the command {risk}. {advice} \
             (--permission-mode bypassPermissions allows it). Find another way, or ask the user."
        )
        .into()),
        None => Ok(()),
    }
}
