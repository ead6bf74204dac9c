use afk_store::Resource;

use crate::ui::report;
use crate::{Context, Exit, Failure};

/// Show where a run stands, and what to do next
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it [default: this project's latest]
    run: Option<String>,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let is_active = run.stage.is_working() && store.owner(Resource::Run(&run.id)).await?.is_some();
    report::print(&run, is_active, context.json);
    Ok(Exit::Done)
}
