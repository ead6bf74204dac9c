use std::path::PathBuf;

use afk_config::{AuthFile, Key, Settings, SettingsFile};
use afk_protocol::text::plain;
use serde_json::{Value, json};

use super::config_setup;
use crate::ui;
use crate::{Context, Exit, Failure};

/// Read and change settings
///
/// Flags beat the project's afk-dev.config.json, which beats your own config.json, which beats the defaults.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk config setup
  afk config set runtime.model sonnet
  afk config set --project checks '[\"cargo clippy\", \"cargo test\"]'
  afk config get runtime.sandbox")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Setup(config_setup::Args),
    /// Print one setting as it applies here, or all of them
    Get {
        key: Option<String>,
    },
    /// Change a setting, keeping the file's comments and layout
    Set {
        key: String,
        /// Text, or JSON for a list, an object or a number
        #[arg(allow_negative_numbers = true)]
        value: String,
        #[command(flatten)]
        scope: Scope,
    },
    /// Remove a setting
    Unset {
        key: String,
        #[command(flatten)]
        scope: Scope,
    },
    /// Print the path of the settings file
    Path {
        #[command(flatten)]
        scope: Scope,
    },
    /// Print the JSON Schema of the settings, for an editor
    Schema,
}

#[derive(clap::Args)]
struct Scope {
    /// The project's settings instead of your own
    #[arg(long)]
    project: bool,
}

impl Scope {
    fn path(&self, context: &Context) -> Result<PathBuf, Failure> {
        Ok(if self.project { context.project()?.settings_path() } else { context.dirs.user_settings() })
    }
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    match args.action {
        Action::Setup(args) => config_setup::run(args, context)?,
        Action::Get { key } => {
            let settings = context.config()?.settings;
            match key.map_or(Ok(json!(settings)), |key| Key::parse(&key).value_in(&settings))? {
                value if context.json => ui::json(&value),
                // As with `git config`, a script can tell an unset value by the exit code.
                Value::Null => return Ok(Exit::Failed),
                Value::String(text) => ui::out(plain(&text)),
                value => ui::out(plain(&format!("{value:#}"))),
            }
        }
        Action::Set { key, value, scope } => {
            let path = scope.path(context)?;
            let value = SettingsFile(path.clone()).set(&Key::parse(&key), &value)?;
            confirm(context, &format!("Set {key} to {value} in"), &path, json!({"key": key, "value": value}));
        }
        Action::Unset { key, scope } => {
            let path = scope.path(context)?;
            SettingsFile(path.clone()).unset(&Key::parse(&key))?;
            confirm(context, &format!("{key} is not set in"), &path, json!({"key": key, "value": null}));
        }
        Action::Schema => ui::out(format!("{:#}", Settings::schema().as_value())),
        Action::Path { .. } if context.json => ui::json(&json!({
            "user": context.dirs.user_settings().to_string_lossy(),
            "project": context.project()?.settings_path().to_string_lossy(),
            "auth": AuthFile::new(&context.dirs).0.to_string_lossy(),
        })),
        Action::Path { scope } => ui::out(plain(&scope.path(context)?.to_string_lossy())),
    }
    Ok(Exit::Done)
}

fn confirm(context: &Context, what: &str, path: &std::path::Path, mut document: Value) {
    if context.json {
        document["path"] = path.to_string_lossy().into();
        return ui::json(&document);
    }
    ui::note(plain(&format!("{what} {}", path.display())));
    // Says so if the change will be ignored until it is trusted.
    let _ = context.config();
}
