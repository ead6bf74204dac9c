use crate::driving::observe;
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
    let mut run = context.find_run(&store, args.run.as_deref()).await?;
    let is_active = observe(&store, &mut run).await?;
    report::print(&run, is_active, context.json);
    Ok(Exit::Done)
}
