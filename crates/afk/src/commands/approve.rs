use afk_protocol::RunCommand;

use crate::driving::{Attendance, steer, submitters_config};
use crate::{Context, Exit, Failure};

/// Let a proven change that awaits approval land
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it
    run: String,

    #[command(flatten)]
    attendance: Attendance,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(&args.run)).await?;
    let commit = run.candidate.as_ref().map_or(run.base(), |candidate| &candidate.commit).clone();
    let (by, config) = (context.daemon_of(&run, &store)?.person().await, submitters_config(context, &run)?);
    steer(context, (&store, config), &run, Some(RunCommand::Approve { commit, by }), args.attendance).await
}
