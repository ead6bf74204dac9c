//! The one path that every tool call takes: validate, permit, run in the workspace, mask and cap.
//!
//! Whatever goes wrong on the way is a result for the model, never the end of the session.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use afk_config::{Config, Role, Secrets};
use afk_protocol::{
    CallId, CommitId, ContentHash, Exit, Grant, PermissionMode, Request, ToolCall, ToolResult, ToolSpec,
};
use afk_store::Blobs;
use afk_workspace::{Policy, Undone, Wait, Workspace, WorkspaceError, Workspaces, shell};

use crate::attachment::Intake;
use crate::permissions::{Hold, Permissions, Permit, folders};
use crate::tools::{
    AskUser, Bash, ChooseRoute, Context, EditFile, Glob, Grep, Job, ProposePlan, ReadFile, Refusal, Report,
    TaskList, Tool, WorkspaceDiff, WriteFile,
};
use crate::{Consent, arguments};

/// The most of one result that a model is shown.
pub(crate) const MAX_RESULT_BYTES: usize = 32_000;

/// The content of each file as the model last knew it.
pub type Seen = HashMap<PathBuf, ContentHash>;

/// What a call may do, which decides what it may run beside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It changes the one file that its result names.
    Writes,
    /// It may change anything.
    Acts,
    Asks,
}

pub enum Outcome {
    Result(ToolResult),
    /// The call has not started, and needs a person first.
    Request(Request),
}

/// The session, as far as a call depends on it.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub seen: &'a Seen,
    pub consent: Consent<'a>,
    /// Is shown the end of a running command's output.
    pub watcher: &'a (dyn Fn(&str) + Sync),
}

/// The one list of built-in tools, in the order in which they are offered.
macro_rules! built_in {
    ($($tool:ident),*) => {
        const NAMES: &[&str] = &[$($tool::NAME),*];

        impl Pipeline {
            pub fn specs(&self) -> Vec<ToolSpec> {
                [$($tool::spec()),*].into_iter().chain(self.judges_spec()).collect()
            }

            pub fn effect(call: &ToolCall) -> Effect {
                match call.name.as_str() {
                    $($tool::NAME => $tool::EFFECT,)*
                    _ => Effect::Reads,
                }
            }

            async fn dispatch(&self, call: &ToolCall, situation: Situation<'_>) -> Result<Report, Hold> {
                match call.name.as_str() {
                    $($tool::NAME => self.run::<$tool>(call, situation).await,)*
                    ChooseRoute::NAME if !self.routes.is_empty() => self.run::<ChooseRoute>(call, situation).await,
                    name => Err(format!("There is no tool named `{name}`. The tools are {}.", NAMES.join(", ")).into()),
                }
            }
        }
    };
}

built_in!(
    Bash,
    Job,
    ReadFile,
    WriteFile,
    EditFile,
    Glob,
    Grep,
    WorkspaceDiff,
    TaskList,
    AskUser,
    ProposePlan
);

pub struct Pipeline {
    config: Arc<Config>,
    workspaces: Workspaces,
    pub(crate) permissions: Permissions,
    intake: Intake,
    base: Option<CommitId>,
    routes: Vec<String>,
}

impl Pipeline {
    /// `base` is the commit that the work started from, if that is not simply HEAD. With `is_attended`, a call that
    /// needs approval asks for it.
    pub fn new(
        config: Arc<Config>,
        workspace: Workspace,
        blobs: Blobs,
        base: Option<CommitId>,
        is_attended: bool,
    ) -> Self {
        let intake = Intake { afk: workspace.plan().afk.clone(), blobs, secrets: config.secrets() };
        let permissions = Permissions::new(config.clone(), is_attended);
        Self { config, workspaces: Workspaces::new(workspace), permissions, intake, base, routes: Vec::new() }
    }

    /// For a judge, which must choose one of these.
    pub fn offering(self, routes: Vec<String>) -> Self {
        Self { routes, ..self }
    }

    fn judges_spec(&self) -> Option<ToolSpec> {
        (!self.routes.is_empty()).then(ChooseRoute::spec)
    }

    /// The tools that only afk can give another runtime.
    pub fn shared_specs(&self, mode: PermissionMode) -> Vec<ToolSpec> {
        let plan = (mode == PermissionMode::Plan && self.permissions.is_attended()).then(ProposePlan::spec);
        [Some(AskUser::spec()), plan, self.judges_spec()].into_iter().flatten().collect()
    }

    pub fn workspaces(&self) -> &Workspaces {
        &self.workspaces
    }

    pub fn secrets(&self) -> &Secrets {
        &self.intake.secrets
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Moves to the sandbox that the mode and the added folders call for.
    pub async fn adopt(&self, mode: PermissionMode, grants: &[Grant]) -> Vec<Undone> {
        self.workspaces.adopt(self.policy(mode, grants)).await
    }

    pub fn policy(&self, mode: PermissionMode, grants: &[Grant]) -> Policy {
        Policy::of(&self.config, Role::Agent, mode, folders(grants))
    }

    pub async fn call(&self, call: &ToolCall, situation: Situation<'_>) -> Outcome {
        let watcher = |tail: &str| (situation.watcher)(&self.secrets().mask_fragment(tail));
        let report = match self.dispatch(call, Situation { watcher: &watcher, ..situation }).await {
            Ok(report) => report,
            Err(Hold::Refused(Refusal(reason))) => Report::failure(reason),
            Err(Hold::Ask(request)) => return Outcome::Request(request),
        };
        Outcome::Result(self.conclude(call.id.clone(), report))
    }

    pub(crate) fn conclude(&self, call: CallId, report: Report) -> ToolResult {
        // Masked first: a cut could otherwise leave a piece of a secret that is no longer recognised.
        let output = report.output.masked(self.secrets());
        let full_output =
            output.exceeds(MAX_RESULT_BYTES).then(|| self.intake.blobs.put(output.text().as_bytes()).ok());
        let parts = [
            output.within(MAX_RESULT_BYTES).trim_end_matches('\n').to_owned(),
            self.secrets().mask(&report.footer),
        ];
        let text: Vec<String> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
        ToolResult {
            call,
            output: if text.is_empty() { "(no output)".to_owned() } else { text.join("\n") },
            is_error: report.is_error,
            full_output: full_output.flatten(),
            seen: report.seen,
            product: report.product,
        }
    }

    async fn run<T: Tool>(&self, call: &ToolCall, situation: Situation<'_>) -> Result<Report, Hold> {
        let tool: T = arguments::parse(&call.arguments)?;
        let Permit { workspace, path } =
            self.permissions.permit(T::NAME, tool.need(), &self.workspaces, situation.consent).await?;
        let context = Context {
            workspace: &workspace,
            workspaces: &self.workspaces,
            intake: &self.intake,
            watcher: situation.watcher,
            permissions: &self.permissions,
            secrets: self.secrets(),
            base: self.base.as_ref(),
            routes: &self.routes,
            seen: situation.seen,
            path,
        };
        Ok(tool.run(context).await?)
    }

    /// A person's own command, which needs no permission and no sandbox. Its output is masked and capped.
    pub async fn run_for_user(
        &self,
        command: &str,
        watcher: &(dyn Fn(&str) + Sync),
    ) -> Result<(String, Option<Exit>), WorkspaceError> {
        let workspace = self.workspaces.unconfined();
        let running = workspace.run(shell(command), Wait::ThenKill(Duration::from_hours(24)));
        let progress =
            workspace.watching(running, &|tail| watcher(&self.secrets().mask_fragment(tail))).await?;
        Ok((progress.output.masked(self.secrets()).within(MAX_RESULT_BYTES), progress.exit))
    }
}
