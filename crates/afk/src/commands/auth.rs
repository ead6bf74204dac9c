use afk_config::{AuthFile, ConfigError, KeySource};
use afk_protocol::text::plain;
use dialoguer::Password;
use dialoguer::theme::ColorfulTheme;
use serde_json::json;

use crate::context::standard_input;
use crate::ui;
use crate::{Context, Exit, Failure};

/// Store, list and remove API keys
///
/// A key in the environment beats one in .env, which beats one stored here. Keys are never printed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk auth set anthropic
  printf '%s' \"$OPENAI_API_KEY\" | afk auth set openai --stdin")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show which providers have a key, and where it comes from
    List,
    /// Store a provider's key
    Set {
        provider: String,
        /// Read the key from standard input instead of asking for it
        #[arg(long)]
        stdin: bool,
    },
    /// Forget a provider's stored key
    Remove { provider: String },
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let file = AuthFile::new(&context.dirs);
    let (provider, is_stored) = match args.action.unwrap_or(Action::List) {
        Action::List => return list(context),
        Action::Set { provider, stdin } => {
            let config = context.quiet_config()?;
            let known = config.provider_ids().find(|known| known.eq_ignore_ascii_case(&provider));
            let provider = known.ok_or(ConfigError::UnknownProvider(provider.clone()))?.to_owned();
            let key = match (stdin, context.can_ask()) {
                (true, _) => standard_input()?,
                (false, true) => {
                    Password::with_theme(&ColorfulTheme::default()).with_prompt("API key").interact()?
                }
                (false, false) => {
                    return Err(
                        Failure::usage("there is no terminal to ask on").hint("pipe the key in with --stdin")
                    );
                }
            };
            file.set(&provider, &key.into())?;
            if let Some(other) =
                config.credential(&provider).filter(|found| !matches!(found.source, KeySource::Stored))
            {
                ui::warn(&format!("the key from {} is used while it is set", other.source));
            }
            (provider, true)
        }
        Action::Remove { provider } if file.remove(&provider)? => (provider, false),
        Action::Remove { provider } => return Err(Failure::new(format!("no key is stored for {provider}"))),
    };

    match context.json {
        true => ui::json(&json!({"provider": provider, "stored": is_stored})),
        false => ui::note(plain(&format!(
            "{} the key for {provider}.",
            if is_stored { "Stored" } else { "Removed" }
        ))),
    }
    Ok(Exit::Done)
}

fn list(context: &Context) -> Result<Exit, Failure> {
    let config = context.quiet_config()?;
    let row = |provider: &str| Some([provider.to_owned(), config.credential(provider)?.source.to_string()]);
    let rows: Vec<[String; 2]> = config.provider_ids().filter_map(row).collect();
    if context.json {
        ui::json(
            &rows
                .iter()
                .map(|[provider, source]| json!({"provider": provider, "source": source}))
                .collect::<Vec<_>>(),
        );
    } else if rows.is_empty() {
        ui::note("No keys yet. Store one with `afk auth set PROVIDER`.");
    } else {
        ui::table(
            ["PROVIDER", "KEY FROM"],
            &rows.into_iter().map(|row| row.map(|cell| plain(&cell).into_owned())).collect::<Vec<_>>(),
        );
    }
    Ok(Exit::Done)
}
