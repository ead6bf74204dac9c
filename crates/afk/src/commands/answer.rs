use afk_protocol::RunCommand;

use crate::context::text_of;
use crate::driving::{Attendance, steer, submitters_config};
use crate::{Context, Exit, Failure};

/// Answer a run's question, and let it go on
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it
    run: String,
    /// The answer; `-` reads it from standard input
    #[arg(required = true)]
    text: Vec<String>,

    /// Send a change that awaits approval or has stopped back to the agent, with these words
    #[arg(long)]
    revise: bool,

    #[command(flatten)]
    attendance: Attendance,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, Some(&args.run)).await?;
    let config = submitters_config(context, &run)?;
    let text = context.config_at(&run.spec.root)?.secrets().mask(&text_of(&args.text, "answer")?);
    let command = if args.revise { RunCommand::Revise { text } } else { RunCommand::Answer { text } };
    steer(context, (&store, config), &run, Some(command), args.attendance).await
}
