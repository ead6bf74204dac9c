use afk_config::Span;
use afk_daemon::{DaemonError, Request, Submission};
use afk_protocol::text::{one_line, plain, some_of};
use afk_protocol::{Branch, RunId, Source};

use super::init;
use crate::cli::{AgentFlags, GateFlags, WorkflowFlags};
use crate::context::text_of;
use crate::driving::{Attendance, Driver};
use crate::ui::{self, field, style};
use crate::{Context, Exit, Failure};

/// Take a task down the line: build it, prove it, land it
///
/// An agent works in a sandboxed checkout of the target branch. afk then runs the checks itself on a clean copy,
/// sends a failure back to the agent up to three times, and lands the change as one commit. Your uncommitted
/// work is never touched.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk ship \"Fix the off-by-one in the parser\"
  afk ship \"Add a --quiet flag\" --install \"npm ci\" --check \"npm test\" --detach
  afk ship --from my-branch --remote origin
  afk ship - --onto release --no-land < task.md")]
pub(crate) struct Args {
    /// What should ship, as you would tell a colleague; `-` reads it from standard input
    #[arg(required_unless_present_any = ["from", "issue"])]
    task: Vec<String>,

    /// Prove and land this branch's commits as one; any words are its subject
    #[arg(long, value_name = "BRANCH")]
    from: Option<String>,

    /// Take the task from the project's list; its T3 paths then need no approval
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["from", "task"])]
    issue: Option<u32>,

    #[command(flatten)]
    line: LineFlags,
}

/// How a run goes down the line.
#[derive(clap::Args)]
pub(crate) struct LineFlags {
    #[command(flatten)]
    gate: GateFlags,

    /// The branch to start from and land on [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    pub onto: Option<String>,

    /// Start from this remote's branch, and push there [default: the project's setup]
    #[arg(long, value_name = "NAME")]
    pub remote: Option<String>,

    /// Use the local branch, whatever the project's setup says
    #[arg(long, conflicts_with = "remote")]
    pub local: bool,

    /// Leave the proven change on a new branch, afk/RUN
    #[arg(long)]
    no_land: bool,

    /// Wait for `afk approve` once the change is proven
    #[arg(long, conflicts_with = "no_land")]
    review: bool,

    /// Approve in advance any change to tests, and to what defines the gate
    #[arg(long)]
    allow_test_changes: bool,

    /// Start only once that run has shipped; can be repeated
    #[arg(long, value_name = "RUN")]
    after: Vec<String>,

    #[command(flatten)]
    workflow: WorkflowFlags,

    #[command(flatten)]
    attendance: Attendance,

    /// How long each command of the gate may take [default: 30m]
    #[arg(long, value_name = "TIME")]
    check_time: Option<Span>,

    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let source = match (args.from, args.issue) {
        (Some(name), _) => Source::Branch { name: Branch::new(name) },
        (_, Some(number)) => Source::Issue { number },
        _ => Source::Task,
    };
    send(source, &args.task, args.line, context).await
}

pub(super) async fn send(
    source: Source,
    words: &[String],
    flags: LineFlags,
    context: &Context,
) -> Result<Exit, Failure> {
    let task = if words.is_empty() { String::new() } else { text_of(words, "task")? };
    let mut config = context.config()?;
    flags.agent.apply(&mut config.settings);
    config.settings.limits.check_time = flags.check_time.unwrap_or(config.settings.limits.check_time);
    let (store, mut after) = (context.store().await?, Vec::new());
    for name in &flags.after {
        after.push(context.find_run(&store, Some(name)).await?.id);
    }
    let request = Request {
        task,
        source,
        onto: flags.onto.map(Branch::new),
        after,
        gate: flags.gate.into(),
        remote: (flags.local || flags.remote.is_some()).then_some(flags.remote),
        land: flags.no_land.then_some(false),
        review: flags.review,
        allow_test_changes: flags.allow_test_changes,
        wish: flags.agent.wish(),
        effort: flags.agent.effort,
        workflow: flags.workflow.workflow.map(Option::unwrap_or_default),
        options: flags.workflow.pipeline_option,
    };

    let driver = Driver::new(context, config, &store)?;
    let submission = match driver.daemon.survey(request.clone()).await {
        Err(missing @ DaemonError::NoChecks { are_uncommitted: false }) => {
            init::offer(context, &driver, request.onto.clone(), missing.into()).await?;
            driver.daemon.survey(request).await?
        }
        surveyed => surveyed?,
    };
    let id = RunId::random();
    driver.coordinator.submit(&id, submission.spec.clone()).await?;
    announce(&id, &submission);
    // In a large repository the look takes a while, and the run need not wait for it.
    let (daemon, progress) = (driver.daemon.clone(), driver.progress.clone());
    let tell_of_edits = async {
        let edits = daemon.uncommitted().await.unwrap_or_default();
        if !edits.is_empty() {
            progress.say(&notice(&format!("uncommitted edits are left out: {}", some_of(&edits))));
        }
    };
    tokio::join!(tell_of_edits, driver.attend(&id, flags.attendance)).1
}

fn notice(text: &str) -> String {
    field("note", style(plain(text)).yellow())
}

pub(super) fn announce(id: &RunId, Submission { spec, gate, notices }: &Submission) {
    let branch = plain(&spec.destination()).into_owned();
    let target = match (spec.land, spec.review) {
        (false, _) => format!("a new branch, afk/{id}"),
        (true, true) => format!("{branch}, once you approve"),
        (true, false) => branch.clone(),
    };
    let mut lines = vec![format!("{} {}", style(format!("run {id}:")).bold(), one_line(&spec.task, 100))];
    lines.push(match &spec.source {
        _ if let Some(place) = &spec.in_place => field("session", plain(&place.key)),
        Source::Branch { name } => field("from", plain(name.as_str())),
        Source::Revert { run } => {
            field("reverts", format!("run {run}, {}", style(spec.base.short()).yellow()))
        }
        _ => field("base", format!("{branch} at {}", style(spec.base.short()).yellow())),
    });
    lines.extend(spec.in_place.is_none().then(|| field("target", target)));
    lines.extend(spec.workflow.as_ref().map(|workflow| field("flow", plain(&workflow.name))));
    lines.extend(spec.model.as_ref().map(|model| field("model", plain(&spec.runtime.with(model)))));
    lines.extend(ui::gate(gate));
    lines.extend(notices.iter().map(|text| notice(text)));
    ui::note(lines.join("\n") + "\n");
}
