use afk_config::Span;
use afk_daemon::{Request, Submission};
use afk_protocol::text::{one_line, plain, some_of};
use afk_protocol::{Branch, Check, RunId};

use crate::cli::{AgentFlags, GateFlags};
use crate::context::text_of;
use crate::driving::Driver;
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
  afk ship \"Fix the off-by-one in the parser\" --check \"cargo test\"
  afk ship \"Add a --quiet flag\" --install \"npm ci\" --check \"npm run lint\" --check \"npm test\"
  afk ship - --onto release --no-land < task.md")]
pub(crate) struct Args {
    /// What should ship, as you would tell a colleague; `-` reads it from standard input
    #[arg(required = true)]
    task: Vec<String>,
    #[command(flatten)]
    gate: GateFlags,
    /// The branch to start from and land on [default: the repository's default branch]
    #[arg(long, value_name = "BRANCH")]
    onto: Option<String>,
    /// Leave the proven change on a new branch, afk/RUN
    #[arg(long)]
    no_land: bool,
    /// Wait for `afk approve` once the change is proven
    #[arg(long, conflicts_with = "no_land")]
    review: bool,
    /// How long each check or install command may take [default: 30m]
    #[arg(long, value_name = "TIME")]
    check_time: Option<Span>,
    #[command(flatten)]
    agent: AgentFlags,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let request = Request {
        task: text_of(&args.task, "task")?,
        onto: args.onto.map(Branch::new),
        gate: args.gate.into(),
        land: !args.no_land,
        review: args.review,
        model: args.agent.model.clone(),
        effort: args.agent.effort,
    };
    let mut config = context.config()?;
    args.agent.apply(&mut config.settings);
    config.settings.limits.check_time = args.check_time.unwrap_or(config.settings.limits.check_time);

    let driver = Driver::new(context, config, &context.store().await?)?;
    let submission = driver.daemon.survey(request).await?;
    let id = RunId::random();
    driver.coordinator.submit(&id, submission.spec.clone()).await?;
    announce(&id, &submission);
    driver.drive(&id).await
}

fn announce(id: &RunId, Submission { spec, gate, notices, uncommitted }: &Submission) {
    let list = |commands: &[Check]| {
        commands.iter().map(|check| one_line(&check.to_string(), 100)).collect::<Vec<_>>().join("\n")
    };
    let branch = plain(spec.target.as_str());
    let target = match (spec.land, spec.review) {
        (false, _) => format!("a new branch, afk/{id}"),
        (true, true) => format!("{branch}, once you approve"),
        (true, false) => branch.to_string(),
    };

    let mut lines = vec![
        format!("{} {}", style(format!("run {id}:")).bold(), one_line(&spec.task, 100)),
        field("base", format!("{branch} at {}", style(spec.base.short()).yellow())),
        field("target", target),
        field("model", plain(&spec.model)),
    ];
    lines.extend((!gate.install.is_empty()).then(|| field("install", list(&gate.install))));
    lines.push(field("checks", list(&gate.checks)));
    let left_out = (!uncommitted.is_empty())
        .then(|| format!("uncommitted edits are left out: {}", some_of(uncommitted)));
    lines.extend(notices.iter().chain(&left_out).map(|notice| field("note", style(plain(notice)).yellow())));
    ui::note(lines.join("\n") + "\n");
}
