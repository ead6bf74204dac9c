use afk_protocol::RunCommand;

use crate::context::text_of;
use crate::driving::steer;
use crate::{Context, Exit, Failure};

/// Answer a run's question, and let it go on
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it
    run: String,
    /// The answer; `-` reads it from standard input
    #[arg(required = true)]
    text: Vec<String>,

    /// Send a change that awaits approval back to the agent, with these words
    #[arg(long)]
    revise: bool,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(&args.run)).await?;
    let text = context.config_at(&run.spec.root)?.secrets().mask(&text_of(&args.text, "answer")?);
    let command = if args.revise { RunCommand::Revise { text } } else { RunCommand::Answer { text } };
    steer(context, &store, &run, Some(command)).await
}
