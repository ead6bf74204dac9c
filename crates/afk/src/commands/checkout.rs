use afk_protocol::Branch;
use afk_protocol::text::one_line;
use serde_json::json;

use crate::ui;
use crate::{Context, Exit, Failure};

/// Put a run's work on a new branch of your repository, whether or not it passed
///
/// Your current branch and working tree stay as they are. Prints the branch's name.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git switch \"$(afk checkout 7k2m)\"")]
pub(crate) struct Args {
    /// A run's id, or the start of it [default: this project's latest]
    run: Option<String>,
    /// The branch to create [default: afk/RUN]
    #[arg(long, short, value_name = "NAME")]
    branch: Option<String>,

    /// Instead, make a branch for each line of work that the agent committed or stashed on its way
    #[arg(long, conflicts_with = "branch")]
    commits: bool,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let daemon = context.daemon_of(&run, &store)?;
    if args.commits {
        return Ok(list(&daemon.add_saved_branches(&run).await?, context.json));
    }
    let work = daemon
        .work_so_far(&run)
        .await?
        .ok_or_else(|| Failure::new(format!("run {} has changed nothing", run.id)))?;
    let branch = daemon.add_branch(&run, &work.commit, args.branch.map(Branch::new)).await?;

    if context.json {
        ui::json(&json!({"runId": run.id, "branch": branch, "commit": work.commit}));
    } else {
        ui::out(&branch);
        ui::hint(&format!("see it with `git switch {branch}`"));
    }
    Ok(Exit::Done)
}

fn list(branches: &[(Branch, String)], as_json: bool) -> Exit {
    let entry = |(branch, subject): &(Branch, String)| json!({"branch": branch, "subject": subject});
    let row = |(branch, subject): &(Branch, String)| [branch.to_string(), one_line(subject, 80)];
    match branches {
        _ if as_json => ui::json(&branches.iter().map(entry).collect::<Vec<_>>()),
        [] => ui::note(
            "No commit or stash of the agent's has been saved. That happens once its work is proven or ends.",
        ),
        _ => ui::table(["BRANCH", "SUBJECT"], &branches.iter().map(row).collect::<Vec<_>>()),
    }
    Exit::Done
}
