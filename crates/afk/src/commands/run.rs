use afk_daemon::{Request, key_of};
use afk_protocol::{PermissionMode, RunId};

use super::interactive::{self, SessionFlags};
use super::ship::announce;
use crate::cli::{AgentFlags, GateFlags, WorkflowFlags};
use crate::context::text_of;
use crate::driving::{Attendance, Driver};
use crate::{Context, Exit, Failure};

/// Take a task through the project's workflow, here in your working tree
///
/// Nothing is committed. Afterwards afk runs the checks, and sends a failure back to the agent up to three times.
/// Runs with the same session key go on in one conversation. One run at a time works in a project's folder.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk run \"Make add(a, b) return a + b\" --check \"pnpm test\"
  afk run \"Implement auth\" --session-key auth --runtime codex
  afk resume auth --task \"Now add the logout\"")]
pub(crate) struct Args {
    /// What to do; `-` reads it from standard input
    #[arg(required = true)]
    task: Vec<String>,

    /// The session to work in [default: made from the task's first words]
    #[arg(long, value_name = "KEY")]
    session_key: Option<String>,

    /// Open the REPL on that session, with the task as its first message
    #[arg(long, short, conflicts_with_all = ["detach", "workflow", "pipeline_option", "check"])]
    interactive: bool,

    /// autonomous, default, plan or bypassPermissions [default: autonomous]
    #[arg(long, value_name = "MODE")]
    permission_mode: Option<PermissionMode>,

    #[command(flatten)]
    workflow: WorkflowFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    attendance: Attendance,
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let Args { session_key, permission_mode, workflow, agent, .. } = args;
    let task = text_of(&args.task, "task")?;
    if args.interactive {
        let session =
            SessionFlags::keyed(session_key.unwrap_or_else(|| key_of(&task)), permission_mode, agent);
        return interactive::run(interactive::Args { prompt: vec![task], session }, context).await;
    }
    let mut config = context.config()?;
    agent.apply(&mut config.settings);
    let request = Request {
        task,
        gate: args.gate.into(),
        wish: agent.wish(),
        effort: agent.effort,
        workflow: workflow.workflow.flatten(),
        options: workflow.pipeline_option,
        ..Request::default()
    };
    let driver = Driver::new(context, config, &context.store().await?)?;
    start(driver, request, (session_key, permission_mode), args.attendance).await
}

pub(super) async fn start(
    driver: Driver,
    request: Request,
    (key, mode): (Option<String>, Option<PermissionMode>),
    attendance: Attendance,
) -> Result<Exit, Failure> {
    let (id, submission) = (RunId::random(), driver.daemon.survey_in_place(request, key, mode).await?);
    driver.coordinator.submit(&id, submission.spec.clone()).await?;
    announce(&id, &submission);
    driver.attend(&id, attendance).await
}
