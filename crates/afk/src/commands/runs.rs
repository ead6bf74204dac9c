use afk_line::{Report, Run};
use afk_protocol::text::{age, cost, one_line};
use afk_store::RunFilter;

use crate::driving::observe;
use crate::ui::{self, report};
use crate::{Context, Exit, Failure};

/// List this project's runs, newest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Those of every project
    #[arg(long, short)]
    all: bool,
    /// How many at most
    #[arg(long, short = 'n', default_value_t = 30, value_name = "N")]
    limit: u32,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let project = if args.all { None } else { Some(context.project()?.id) };
    let mut runs = Vec::new();
    for id in store.runs(RunFilter { project: project.as_ref(), ..RunFilter::default() }, args.limit).await? {
        if let Some(mut run) = Run::load(&store, &id).await? {
            let is_active = observe(&store, &mut run).await?;
            runs.push((run, is_active));
        }
    }

    if context.json {
        ui::json(&runs.iter().map(|(run, is_active)| Report::of(run, *is_active)).collect::<Vec<_>>());
    } else if runs.is_empty() {
        ui::note("No runs yet. Start one with `afk ship TASK`.");
    } else {
        let row = |(run, is_active): &(Run, bool)| {
            let folder = run.spec.root.file_name().unwrap_or_default().to_string_lossy();
            let task = if args.all { format!("{folder}: {}", run.spec.task) } else { run.spec.task.clone() };
            let state = report::state(run, *is_active).to_string();
            [run.id.to_string(), state, age(run.created_at), cost(run.spend.cost_usd), one_line(&task, 60)]
        };
        ui::table(["RUN", "STATE", "STARTED", "COST", "TASK"], &runs.iter().map(row).collect::<Vec<_>>());
    }
    Ok(Exit::Done)
}
