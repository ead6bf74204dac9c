use std::path::PathBuf;

use serde_json::json;
use url::form_urlencoded::Serializer;

use crate::context::text_of;
use crate::serving::{self, Listening, Seat};
use crate::{Context, Exit, Failure, browser, ui};

/// Browsers and launchers drop a much longer address without a word.
const MAX_QUERY_BYTES: usize = 30_000;

/// Open the console's New session page, filled in
///
/// Nothing is created until you confirm it there. The installed app is used if there is one, and else a browser tab.
/// If the console is not running, this serves it until Ctrl+C, as `afk web` does.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  afk open --project ~/code/parser \"Fix the off-by-one\"")]
pub(crate) struct Args {
    /// What to ask for; `-` reads it from standard input
    task: Vec<String>,

    /// The project's folder [default: the current one]
    #[arg(long, value_name = "PATH")]
    project: Option<PathBuf>,

    /// Use the installed app, or fail
    #[arg(long)]
    pwa: bool,

    #[command(flatten)]
    listening: Listening,
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let project = match &args.project {
        Some(path) => afk_config::Project::find(&context.cwd.join(path), &context.dirs.home)?,
        None => context.project()?,
    };
    let task = if args.task.is_empty() { None } else { Some(text_of(&args.task, "task")?) };
    let query = Serializer::new(String::new())
        .append_pair("project", &project.workdir.to_string_lossy())
        .extend_pairs(task.map(|task| ("task", task)))
        .finish();
    if query.len() > MAX_QUERY_BYTES {
        return Err(Failure::usage("the task is too long for a link").hint("paste it into the page instead"));
    }
    let has_app = browser::has_app(context);
    if args.pwa && !has_app {
        return Err(Failure::new("the console is not installed as an app").hint(
            "run `afk web --open`, and choose Install in Chrome's or Edge's menu; or leave out --pwa",
        ));
    }

    let store = context.store().await?;
    let seat = serving::take_seat(context, &store, args.listening).await?;
    let page = seat.addresses().local.join(&format!("new?{query}")).map_err(Failure::new)?;
    let url = serving::way_in(&store, &page).await?;
    match context.json {
        true => ui::json(&json!({"url": url, "app": has_app})),
        false => ui::out(&url),
    }
    browser::show(context, &if has_app { format!("{}://new?{query}", browser::APP_SCHEME) } else { url });
    if matches!(seat, Seat::Ours(_)) {
        ui::note("The console is served until Ctrl+C.");
    }
    seat.serve().await
}
