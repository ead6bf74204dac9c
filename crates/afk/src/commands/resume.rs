use afk_daemon::{Request, Wish};
use afk_line::accept;
use afk_protocol::{Gate, RunCommand, Stage};

use crate::cli::GateFlags;
use crate::context::text_of;
use crate::driving::{Attendance, Driver, steer};
use crate::{Context, Exit, Failure};

/// Go on with a run that was interrupted, stopped or failed
///
/// An interrupted run picks up where it was. One that stopped at a limit or failed gets a new allowance of
/// steps, tokens, time and repairs. --check and --install replace the commands that the run had. From here on
/// it has the environment and keys of this command.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A session key, a run's id, or the start of that [default: this project's latest run]
    run: Option<String>,

    /// What to do next: the answer to its question, or else a further task
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// Go on with another model
    #[arg(long, short)]
    model: Option<String>,
    /// Hand the work to another runtime
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,

    #[command(flatten)]
    gate: GateFlags,

    #[command(flatten)]
    attendance: Attendance,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let (wish, gate) =
        (Wish { runtime: args.runtime.map(Into::into), model: args.model }, Gate::from(args.gate));
    let config = context.config_at(&run.spec.root)?;
    if let Some(task) = args.task {
        let text = config.secrets().mask(&text_of(&[task], "task")?);
        let command = match (&run.stage, &run.spec.in_place, &run.spec.workflow) {
            (Stage::WaitingForYou { .. }, ..) => RunCommand::Answer { text },
            (stage, Some(place), Some(workflow)) if stage.has_ended() => {
                let (gate, effort, workflow) =
                    (gate.or(run.gate.clone()), run.spec.effort, Some(workflow.name.clone()));
                let request = Request { task: text, gate, wish, effort, workflow, ..Request::default() };
                let place = (Some(place.key.clone()), Some(place.mode));
                return super::run::start(
                    Driver::new(context, config, &store)?,
                    request,
                    place,
                    args.attendance,
                )
                .await;
            }
            (_, Some(_), _) => {
                let way = format!("finish it with `afk resume {0}`, or end it with `afk cancel {0}`", run.id);
                return Err(Failure::usage(format!(
                    "run {} has not ended, so it takes no further task",
                    run.id
                ))
                .hint(way));
            }
            _ => RunCommand::Revise { text },
        };
        return steer(context, (&store, config), &run, Some(command), args.attendance).await;
    }
    let Wish { runtime, model } = context.daemon_of(&run, &store)?.engine_on_resuming(&run, &wish)?.into();
    let changes_nothing = model.is_none() && gate == Gate::default();
    // A run that is merely interrupted needs no command, and one that waits for an answer is only shown again.
    let command = Some(RunCommand::Resume { runtime, model, gate })
        .filter(|command| !changes_nothing || accept(&run, command).is_ok());
    steer(context, (&store, config), &run, command, args.attendance).await
}
