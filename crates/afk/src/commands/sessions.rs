use std::path::PathBuf;

use afk_daemon::export::{self, Format};
use afk_daemon::{find_session, removal};
use afk_protocol::Status;
use afk_protocol::text::{age, cost, count, one_line};
use afk_store::{Among, Listing, SessionFilter, Shelf, Store};
use dialoguer::Confirm;
use dialoguer::theme::ColorfulTheme;
use serde_json::{Value, json};

use crate::ui::{self, style};
use crate::{Context, Exit, Failure};

/// List, search, export, archive and delete saved sessions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk sessions --all
  afk sessions search retry backoff
  afk sessions export parser-fix --output parser-fix.html")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    /// Those of every project, archived ones too
    #[arg(long, short, global = true)]
    all: bool,

    /// Only the archived ones
    #[arg(long, global = true)]
    archived: bool,

    /// How many at most
    #[arg(long, short = 'n', global = true, default_value_t = 30, value_name = "N")]
    limit: u32,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List this project's sessions, latest first. This is the default
    List,
    /// Find the sessions in which all of these words were said
    Search {
        #[arg(required = true)]
        words: Vec<String>,
    },
    /// Write a conversation out
    Export {
        /// A session's name or id [default: this project's latest]
        session: Option<String>,
        /// md, json or html [default: by the ending of --output, else md]
        #[arg(long, short, value_parser = format)]
        format: Option<Format>,
        /// Write to this file instead of standard output
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Hide sessions from lists and from the picker
    Archive(Names),
    /// Bring archived sessions back
    Restore(Names),
    /// Delete sessions for good
    Delete(Names),
}

#[derive(clap::Args)]
struct Names {
    /// Names or ids
    #[arg(required = true)]
    sessions: Vec<String>,
}

fn format(name: &str) -> Result<Format, &'static str> {
    Format::named(name).ok_or("use md, json or html")
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let (store, project) = (context.store().await?, context.project()?.id);
    let among = if args.all { Among::All } else { Among::Project(&project) };
    let shelf = if args.archived { Some(Shelf::Archived) } else { (!args.all).then_some(Shelf::Current) };
    let filter = SessionFilter { among, shelf, ..SessionFilter::default() };
    let find = async |names: Names| {
        let mut found: Vec<Listing> = Vec::new();
        for name in names.sessions {
            let listing = find_session(&store, &project, &name).await?;
            if let Some(run) = listing.entry.run {
                return Err(Failure::from(afk_daemon::DaemonError::SessionOfRun(run)));
            }
            found.extend((!found.contains(&listing)).then_some(listing));
        }
        Ok(found)
    };

    match args.action.unwrap_or(Action::List) {
        Action::List => list(context, &store, filter, args.limit).await?,
        Action::Search { words } => {
            list(
                context,
                &store,
                SessionFilter { words: &words.join(" "), shelf: shelf.filter(|_| args.archived), ..filter },
                args.limit,
            )
            .await?;
        }
        Action::Export { session, format, output } => {
            let listing = match session {
                Some(name) => find_session(&store, &project, &name).await?,
                None => store
                    .sessions(filter, 1)
                    .await?
                    .into_iter()
                    .next()
                    .ok_or(Failure::usage("this project has no sessions"))?,
            };
            let implied = output
                .as_deref()
                .map_or(if context.json { Format::Json } else { Format::Markdown }, Format::of_file);
            let text = export::write(&store, &listing.entry.id, format.unwrap_or(implied)).await?;
            match output {
                Some(path) => {
                    std::fs::write(&path, text)
                        .map_err(|error| Failure::new(format!("{}: {error}", path.display())))?;
                    report(context, "Exported", &[listing]);
                }
                None => ui::raw(text.as_bytes()),
            }
        }
        Action::Archive(names) => shelve(context, &store, find(names).await?, Shelf::Archived).await?,
        Action::Restore(names) => shelve(context, &store, find(names).await?, Shelf::Current).await?,
        Action::Delete(names) => delete(context, &store, find(names).await?).await?,
    }
    Ok(Exit::Done)
}

fn to_json(listing: &Listing) -> Value {
    let mut document = export::summary(&listing.entry.id, &listing.status.standing);
    document["archived"] = json!(listing.shelf == Shelf::Archived);
    document
}

async fn list(context: &Context, store: &Store, filter: SessionFilter<'_>, most: u32) -> Result<(), Failure> {
    let listings = store.sessions(filter, most).await?;
    let mut snippets = store.snippets(&listings, filter.words).await?;
    let matches: Vec<Option<String>> =
        listings.iter().map(|listing| snippets.remove(&listing.entry.id)).collect();
    if context.json {
        let document = |(listing, found): (&Listing, &Option<String>)| {
            let mut document = to_json(listing);
            found.iter().for_each(|found| document["match"] = json!(found));
            document
        };
        ui::json(&listings.iter().zip(&matches).map(document).collect::<Vec<_>>());
    } else if listings.is_empty() {
        let wider = if matches!(filter.among, Among::All) { "" } else { " --all looks in every project." };
        ui::note(format!("No sessions found.{wider}"));
    } else {
        let room = usize::from(console::Term::stdout().size_checked().map_or(160, |(_, columns)| columns))
            .saturating_sub(42)
            .max(30);
        let row = |(Listing { entry, shelf, status: Status { standing, .. } }, found): (
            &Listing,
            &Option<String>,
        )| {
            let folder = standing
                .workspace
                .as_ref()
                .filter(|_| matches!(filter.among, Among::All))
                .and_then(|folder| folder.file_name());
            let place = folder.map(|folder| format!("{}: ", folder.display())).unwrap_or_default();
            let archived = if *shelf == Shelf::Archived { "(archived) " } else { "" };
            let title = one_line(&format!("{archived}{place}{}", standing.label()), room);
            let found = found
                .as_ref()
                .map(|found| format!("\n  {}", style(one_line(found, room + 38)).dim()))
                .unwrap_or_default();
            [
                entry.id.to_string(),
                age(standing.at),
                standing.turns.to_string(),
                cost(standing.spend.cost_usd),
                title + &found,
            ]
        };
        ui::table(
            ["SESSION", "USED", "TURNS", "COST", "TITLE"],
            &listings.iter().zip(&matches).map(row).collect::<Vec<_>>(),
        );
    }
    Ok(())
}

async fn shelve(
    context: &Context,
    store: &Store,
    listings: Vec<Listing>,
    shelf: Shelf,
) -> Result<(), Failure> {
    for listing in &listings {
        store.shelve_session(&listing.entry.id, shelf).await?;
    }
    let listings: Vec<Listing> = listings.into_iter().map(|listing| Listing { shelf, ..listing }).collect();
    report(context, if shelf == Shelf::Archived { "Archived" } else { "Restored" }, &listings);
    Ok(())
}

async fn delete(context: &Context, store: &Store, listings: Vec<Listing>) -> Result<(), Failure> {
    if !context.yes {
        if !context.can_ask() {
            return Err(Failure::usage("deleting cannot be undone, and there is no terminal to ask on")
                .hint("add --yes"));
        }
        listings.iter().for_each(|listing| ui::note(format!("  {}", describe(listing))));
        let prompt = format!(
            "Delete {} for good, with the checkout of any that has its own?",
            count(listings.len() as u64, "session")
        );
        if !Confirm::with_theme(&ColorfulTheme::default()).with_prompt(prompt).default(false).interact()? {
            return Err(Failure::new("nothing was deleted"));
        }
    }
    for id in removal::delete(store, &context.dirs, &listings).await? {
        ui::warn(&format!("the part of {id} that a fork shares stays until the fork is deleted"));
    }
    report(context, "Deleted", &listings);
    if !context.json {
        ui::hint("`afk storage gc` removes attachments and snapshots that nothing uses any more");
    }
    Ok(())
}

fn describe(listing: &Listing) -> String {
    format!("{} {}", listing.entry.id, one_line(listing.status.standing.label(), 60))
}

fn report(context: &Context, verb: &str, listings: &[Listing]) {
    match context.json {
        true => ui::json(&listings.iter().map(to_json).collect::<Vec<_>>()),
        false => listings.iter().for_each(|listing| ui::note(format!("{verb} {}", describe(listing)))),
    }
}
