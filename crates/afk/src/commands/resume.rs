use afk_line::accept;
use afk_protocol::{Gate, RunCommand};

use crate::cli::GateFlags;
use crate::driving::{Attendance, steer};
use crate::{Context, Exit, Failure};

/// Go on with a run that was interrupted, stopped or failed
///
/// An interrupted run picks up where it was. One that stopped at a limit or failed gets a new allowance of
/// steps, tokens, time and repairs. --check and --install replace the commands that the run had. From here on
/// it has the environment and keys of this command.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it [default: this project's latest]
    run: Option<String>,
    /// Go on with another model
    #[arg(long, short)]
    model: Option<String>,
    #[command(flatten)]
    gate: GateFlags,

    #[command(flatten)]
    attendance: Attendance,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let model = match &args.model {
        Some(wanted) => Some(context.daemon_of(&run, &store)?.model(Some(wanted))?.name),
        None => None,
    };
    let gate = Gate::from(args.gate);
    let changes_nothing = model.is_none() && gate == Gate::default();
    // A run that is merely interrupted needs no command, and one that waits for an answer is only shown again.
    let command = Some(RunCommand::Resume { model, gate })
        .filter(|command| !changes_nothing || accept(&run, command).is_ok());
    steer(context, (&store, context.config_at(&run.spec.root)?), &run, command, args.attendance).await
}
