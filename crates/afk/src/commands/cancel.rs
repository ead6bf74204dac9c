use afk_protocol::RunCommand;

use crate::{Context, Exit, Failure, driving};

/// Stop a run for good, wherever it is running; `afk checkout` still gives its work
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it
    run: String,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    driving::end(context, &args.run, RunCommand::Cancel).await
}
