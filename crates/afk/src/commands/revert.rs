use afk_protocol::Source;

use super::ship::{self, LineFlags};
use crate::{Context, Exit, Failure};

/// Take a shipped change back, through the same gate and merge queue
#[derive(clap::Args)]
#[command(after_help = "Example:\n  afk revert 7k2m \"It breaks the import of old files\"")]
pub(crate) struct Args {
    /// A run's id, the start of it, or its commit
    run: String,

    /// Why, for the commit message
    reason: Vec<String>,

    #[command(flatten)]
    line: LineFlags,
}

pub(crate) async fn run(Args { run, reason, mut line }: Args, context: &Context) -> Result<Exit, Failure> {
    let run = context.find_run(&context.store().await?, Some(&run)).await?;
    line.onto.get_or_insert_with(|| run.spec.target.to_string());
    if !line.local && line.remote.is_none() {
        (line.local, line.remote) = (run.spec.remote.is_none(), run.spec.remote);
    }
    ship::send(Source::Revert { run: run.id }, &reason, line, context).await
}
