use std::sync::Arc;

use afk_protocol::Issue;
use afk_protocol::text::{age, one_line, plain};
use serde_json::json;

use crate::context::text_of;
use crate::ui::{self, field};
use crate::{Context, Exit, Failure};

/// Keep the project's list of tasks that may touch T3 paths unattended
///
/// A text is frozen when it is listed. `afk ship --issue NUMBER` starts a run for it, which lands without the wait
/// for T3 paths. Changes to tests and to the gate still wait.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  afk issue add \"Add an index on orders.created_at\"\n  afk ship --issue 1 --detach"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the list. This is the default
    List,
    /// Show one in full
    Show { number: u32 },
    /// Add one; `-` reads its text from standard input
    Add {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Take one off the list. A run that was started for it goes on
    Remove { number: u32 },
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let (store, project) = (context.store().await?, context.project()?);
    let missing =
        |number| Failure::usage(format!("the list has no issue {number}")).hint("`afk issue` shows it");
    match args.action.unwrap_or(Action::List) {
        Action::List => list(&store.issues(&project.id).await?, context.json),
        Action::Show { number } => {
            show(&store.issue(&project.id, number).await?.ok_or_else(|| missing(number))?, context.json)
        }
        Action::Add { text } => {
            let daemon = context.daemon(context.quiet_config()?, &store, Arc::new(|_| ()))?;
            let text = daemon.screen_issue(&text_of(&text, "text")?)?;
            store.add_project(&project.root).await?;
            let issue = store.add_issue(&project.id, &text, &daemon.person().await).await?;
            show(&issue, context.json);
            ui::hint(&format!("start it with `afk ship --issue {}`", issue.number));
        }
        Action::Remove { number } if !store.remove_issue(&project.id, number).await? => {
            return Err(missing(number));
        }
        Action::Remove { number } if context.json => ui::json(&json!({"removed": number})),
        Action::Remove { number } => ui::note(format!("Issue {number} is off the list.")),
    }
    Ok(Exit::Done)
}

fn state(issue: &Issue) -> String {
    match (&issue.run_id, &issue.state) {
        (Some(run), Some(state)) => format!("{} ({run})", state.replace('_', " ")),
        _ => "open".to_owned(),
    }
}

fn list(issues: &[Issue], as_json: bool) {
    let row = |issue: &Issue| {
        [issue.number.to_string(), state(issue), age(issue.listed_at), one_line(&issue.text, 70)]
    };
    match issues {
        _ if as_json => ui::json(&issues),
        [] => ui::note("The list is empty. Add to it with `afk issue add TEXT`."),
        _ => ui::table(["ISSUE", "STATE", "LISTED", "TEXT"], &issues.iter().map(row).collect::<Vec<_>>()),
    }
}

fn show(issue: &Issue, as_json: bool) {
    if as_json {
        return ui::json(issue);
    }
    let listed = format!("{} by {}", age(issue.listed_at), one_line(&issue.listed_by, 80));
    let lines = [field("issue", issue.number), field("state", state(issue)), field("listed", listed)];
    ui::out(format!("{}\n{}", lines.join("\n"), field("text", plain(&issue.text))));
}
