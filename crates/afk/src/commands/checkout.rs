use afk_protocol::Branch;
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
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let daemon = context.daemon_of(&run, &store)?;
    let work = daemon
        .work_so_far(&run)
        .await?
        .ok_or_else(|| Failure::new(format!("run {} has changed nothing", run.id)))?;
    let branch = daemon.add_branch(&run, &work, args.branch.map(Branch::new)).await?;

    if context.json {
        ui::json(&json!({"runId": run.id, "branch": branch, "commit": work.commit}));
    } else {
        ui::out(&branch);
        ui::hint(&format!("see it with `git switch {branch}`"));
    }
    Ok(Exit::Done)
}
