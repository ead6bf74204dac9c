use std::io::IsTerminal;

use afk_protocol::text::plain;
use serde_json::json;

use crate::ui::{self, style};
use crate::{Context, Exit, Failure};

/// Show a run's change as a patch, even while the agent is at work
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run's id, or the start of it [default: this project's latest]
    run: Option<String>,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    let run = context.find_run(&store, args.run.as_deref()).await?;
    let daemon = context.daemon_of(&run, &store)?;
    let (files, patch) = daemon.changes_of(&run).await?;
    if context.json {
        ui::json(
            &json!({"runId": run.id, "base": run.base(), "files": files, "patch": String::from_utf8_lossy(&patch)}),
        );
    } else if patch.is_empty() {
        ui::note(format!("Run {} has changed nothing.", run.id));
    } else if std::io::stdout().is_terminal() {
        ui::out(plain(&String::from_utf8_lossy(&patch)).lines().map(colour).collect::<Vec<_>>().join("\n"));
    } else {
        ui::raw(&patch);
    }
    Ok(Exit::Done)
}

fn colour(line: &str) -> String {
    match line.as_bytes() {
        [b'+', ..] => style(line).green(),
        [b'-', ..] => style(line).red(),
        [b'@', ..] => style(line).cyan(),
        [b' ', ..] => style(line),
        _ => style(line).bold(),
    }
    .to_string()
}
