use afk_protocol::RunCommand;

use crate::{Context, Exit, Failure, driving};

/// Turn down a change that awaits approval; `afk checkout` still gives its work
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it
    run: String,
    /// Why, for the run's log
    reason: Vec<String>,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let reason = (!args.reason.is_empty()).then(|| args.reason.join(" "));
    driving::end(context, &args.run, RunCommand::Reject { reason }).await
}
