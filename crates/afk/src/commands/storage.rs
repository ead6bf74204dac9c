use afk_daemon::storage::{self, Share};
use afk_protocol::text::{count, plain, size};
use serde_json::json;

use crate::ui;
use crate::{Context, Exit, Failure};

/// See how much room afk's data takes, and free what nothing uses
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show sizes and counts. This is the default
    Stats,
    /// Remove the blobs, snapshots and checkouts that no session or run needs
    ///
    /// No session or run is ever removed. While another afk is at work, anything made in the last day stays.
    Gc {
        /// Only show what would be removed
        #[arg(long)]
        dry_run: bool,
    },
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let store = context.store().await?;
    match args.action.unwrap_or(Action::Stats) {
        Action::Stats => {
            let (census, shares) = (store.census().await?, storage::shares(&context.dirs));
            if context.json {
                let path = context.dirs.data.to_string_lossy();
                ui::json(&json!({"path": path, "counts": census, "bytes": total(&shares), "parts": shares}));
                return Ok(Exit::Done);
            }
            table(&shares);
            let (sessions, runs, events) =
                (count(census.sessions, "session"), count(census.runs, "run"), count(census.events, "event"));
            ui::out(format!(
                "\n{} in all: {sessions}, {} archived, {runs}, {events}",
                size(total(&shares)),
                census.archived
            ));
            ui::out(plain(&format!("The data is in {}", context.dirs.data.display())));
        }
        Action::Gc { dry_run } => {
            let shares = storage::collect(&store, &context.bare_config(&context.dirs.data), dry_run).await?;
            if context.json {
                ui::json(&json!({"dryRun": dry_run, "bytes": total(&shares), "parts": shares}));
                return Ok(Exit::Done);
            }
            table(&shares);
            ui::out(format!("\n{} {}", if dry_run { "Would free" } else { "Freed" }, size(total(&shares))));
        }
    }
    Ok(Exit::Done)
}

fn total(shares: &[Share]) -> u64 {
    shares.iter().map(|share| share.bytes).sum()
}

fn table(shares: &[Share]) {
    let row = |share: &Share| [share.name.to_owned(), size(share.bytes), share.holds.to_owned()];
    ui::table(["PART", "SIZE", "WHAT"], &shares.iter().map(row).collect::<Vec<_>>());
}
