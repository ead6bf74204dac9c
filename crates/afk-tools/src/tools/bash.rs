//! `bash` and `job`: running commands, and following those that run on.

use std::time::Duration;

use afk_protocol::Exit;
use afk_workspace::{JobId, Progress, Wait, shell};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

const DEFAULT_SECONDS: f64 = 300.0;
const MAX_SECONDS: f64 = 3600.0;
/// Long enough to see a background command fail at once.
const FIRST_LOOK: Duration = Duration::from_millis(200);
/// Linux takes no longer argument than 128 KiB.
const MAX_COMMAND_BYTES: usize = 130_000;

/// What programs print when the sandbox stops them.
const DENIALS: [&str; 4] =
    ["Read-only file system", "Permission denied", "Operation not permitted", "EACCES"];

#[derive(Deserialize)]
pub(crate) struct Bash {
    command: String,
    timeout: Option<f64>,
    background: Option<bool>,
    outside_sandbox: Option<bool>,
}

impl Tool for Bash {
    const NAME: &'static str = "bash";
    const EFFECT: Effect = Effect::Acts;
    const DESCRIPTION: &'static str = "Run a command in a new bash, in the working directory, with no \
        terminal or input. \
        Returns stdout and stderr together; long output keeps its start and end.";
    const REQUIRED: &'static [&'static str] = &["command"];

    fn properties() -> Value {
        json!({
            "command": {"type": "string"},
            "timeout": {"type": "number", "description": "Seconds before it is killed. Default 300, at most 3600."},
            "background": {"type": "boolean", "description": "Return a job id at once. For servers and long builds."},
            "outside_sandbox": {"type": "boolean", "description": "Ask the user to let it out. Only if it must."},
        })
    }

    fn need(&self) -> Need<'_> {
        match self.command.len() > MAX_COMMAND_BYTES {
            true => Need::Nothing,
            false => {
                Need::Shell { command: &self.command, is_unsandboxed: self.outside_sandbox == Some(true) }
            }
        }
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        if self.command.len() > MAX_COMMAND_BYTES {
            return Err("The command is longer than the limit of 130,000 bytes. Put long text in a file \
                with write_file."
                .into());
        }
        let wait = match self.background {
            Some(true) => Wait::ThenLeave(FIRST_LOOK),
            _ => Wait::ThenKill(seconds(self.timeout.filter(|seconds| *seconds > 0.0))),
        };
        let running = context.workspace.run(shell(&self.command), wait);
        Ok(report(context.workspace.watching(running, context.watcher).await?, &context))
    }
}

#[derive(Deserialize)]
pub(crate) struct Job {
    id: JobId,
    wait: Option<f64>,
    kill: Option<bool>,
}

impl Tool for Job {
    const NAME: &'static str = "job";
    const EFFECT: Effect = Effect::Acts;
    const DESCRIPTION: &'static str = "Read a background job's new output, wait for its end, or kill it.";
    const REQUIRED: &'static [&'static str] = &["id"];

    fn properties() -> Value {
        json!({
            "id": {"type": "integer"},
            "wait": {"type": "number", "description": "Seconds to wait for it to end. Default 0."},
            "kill": {"type": "boolean"},
        })
    }

    fn need(&self) -> Need<'_> {
        Need::Nothing
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let workspace = context.workspaces.holding(self.id).await;
        if self.kill == Some(true) {
            let progress = workspace.wait(self.id, Wait::KillNow).await?;
            return Ok(Report { is_error: false, ..report(progress, &context) });
        }
        let wait = Wait::ThenLeave(seconds(self.wait.or(Some(0.0))));
        let progress = workspace.watching(workspace.wait(self.id, wait), context.watcher).await?;
        let has_succeeded = progress.exit.is_some_and(Exit::is_success) && !progress.lingers;
        let mut report = report(progress, &context);
        if has_succeeded {
            report.footer.insert_str(0, "[exit code 0]\n");
        }
        Ok(report)
    }
}

fn seconds(asked: Option<f64>) -> Duration {
    Duration::from_secs_f64(asked.unwrap_or(DEFAULT_SECONDS).clamp(0.0, MAX_SECONDS))
}

fn report(progress: Progress, context: &Context<'_>) -> Report {
    let Progress { job, output, exit, lingers, undone } = progress;
    let has_failed = exit.is_some_and(|exit| !exit.is_success());
    let mut notes = Vec::new();
    match exit {
        None => notes.push(format!("[running as job {job}]")),
        Some(Exit::TimedOut) => {
            notes.push("[timed out and killed; raise `timeout`, or use `background`]".to_owned())
        }
        Some(exit) if has_failed => notes.push(format!("[{exit}]")),
        Some(_) => {}
    }
    if lingers {
        notes.push(format!("[it left processes running, as job {job}]"));
    }
    let is_denied = DENIALS.iter().any(|denial| output.head.contains(denial) || output.tail.contains(denial));
    if has_failed && is_denied && context.workspace.is_sandboxed() {
        let remedy = match context.permissions.is_attended() {
            true => "ask with outside_sandbox, or for the user to /add-dir a folder",
            false => "the user can widen it with the settings runtime.sandbox.read, write, env and sockets",
        };
        notes.push(format!("[If the sandbox denied this, do not work around it: {remedy}.]"));
    }
    notes.extend(
        undone.iter().map(|undone| format!("[Not allowed: {undone}. Leave such changes to the user.]")),
    );
    Report {
        output,
        footer: notes.join("\n"),
        is_error: has_failed || !undone.is_empty(),
        ..Report::default()
    }
}
