//! `afk config setup`, by questions or by flags.

use afk_config::{AuthFile, Config, Key, PROVIDERS, SettingsFile};
use afk_llm::{Model, default_model};
use afk_protocol::RuntimeName;
use afk_protocol::text::plain;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Input, Password, Select};
use secrecy::SecretString;
use serde_json::json;

use crate::context::standard_input;
use crate::ui;
use crate::{Context, Failure};

/// Choose a model and store its key
///
/// On a terminal it asks for whatever the flags leave open. With --yes, or in a script, it never asks.
#[derive(Default, clap::Args)]
#[command(after_help = "\
Example:
  printf '%s' \"$DEEPSEEK_API_KEY\" | afk config setup --model deepseek/deepseek-chat --api-key-stdin --yes")]
pub(super) struct Args {
    /// PROVIDER/MODEL, or an alias such as sonnet
    #[arg(long, short)]
    model: Option<String>,
    /// What drives sessions [default: native]
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,
    /// The provider's address, for a gateway or a local server
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Read the provider's key from standard input
    #[arg(long)]
    api_key_stdin: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<(), Failure> {
    let may_ask = context.can_ask() && !context.yes && !args.api_key_stdin;
    if connect(args, context, may_ask)? {
        ui::hint("start with `afk`");
    }
    Ok(())
}

/// Returns whether the model is ready for use.
pub(super) fn connect(args: Args, context: &Context, may_ask: bool) -> Result<bool, Failure> {
    let config = context.quiet_config()?;
    if let Some(runtime) = args.runtime.as_ref().map(RuntimeName::from).filter(|runtime| !runtime.is_native())
    {
        let label = config.program(&runtime)?.label;
        if args.model.is_none() && !args.api_key_stdin {
            let file = SettingsFile(context.dirs.user_settings());
            file.put("runtime.name", &runtime).and_then(|()| file.put("runtime.model", ()))?;
            if context.json {
                ui::json(&json!({"runtime": runtime, "path": file.0.to_string_lossy()}));
            }
            ui::note(plain(&format!(
                "afk will use {label}, with its own choice of model. `afk doctor` checks its login."
            )));
            return Ok(true);
        }
    }
    let (model, base_url) = match &args.model {
        Some(wanted) => (Model::full_name(&config, wanted)?, args.base_url),
        None if may_ask => ask_for_model(&config, args.base_url)?,
        None if args.api_key_stdin => {
            return Err(Failure::usage("--api-key-stdin needs --model, to know whose key it is"));
        }
        None => (Model::choose(&config, config.settings.runtime.model.as_deref())?.name, args.base_url),
    };
    let provider = model.split('/').next().unwrap_or_default();
    let known = PROVIDERS.iter().find(|known| known.id == provider);
    match &base_url {
        Some(url) => drop(afk_config::parse_base_url(provider, url)?),
        None if known.is_none() => drop(config.connection(provider)?),
        None => {}
    }

    let key: Option<SecretString> = if args.api_key_stdin {
        Some(standard_input()?.into())
    } else if may_ask && known.is_none_or(|known| known.needs_key) {
        ask_for_key(&config, provider)?
    } else {
        None
    };
    if let Some(key) = key {
        AuthFile::new(&context.dirs).set(provider, &key)?;
    }

    let file = SettingsFile(context.dirs.user_settings());
    let url_key = format!("providers.{provider}.baseUrl");
    for (key, value) in
        [("runtime.name", args.runtime), (&url_key, base_url), ("runtime.model", Some(model.clone()))]
    {
        if let Some(value) = value {
            file.set(&Key::parse(key), &value)?;
        }
    }

    let problem = context.quiet_config()?.connection(provider).err().map(Failure::from);
    if context.json {
        ui::json(&json!({"model": model, "path": file.0.to_string_lossy(), "ready": problem.is_none()}));
    }
    ui::note(plain(&format!("afk will use {model}. The settings are in {}", file.0.display())));
    if let Some(Failure { message, hint, .. }) = &problem {
        ui::warn(&format!("{message}; {}", hint.as_deref().unwrap_or_default()));
    }
    Ok(problem.is_none())
}

fn ask_for_model(config: &Config, base_url: Option<String>) -> Result<(String, Option<String>), Failure> {
    let theme = ColorfulTheme::default();
    let has_key = |provider: &str| config.credential(provider).is_some();
    let labels = PROVIDERS.iter().map(|provider| match has_key(provider.id) {
        true => format!("{} (key found)", provider.label),
        false => provider.label.to_owned(),
    });
    let labels: Vec<String> = labels.chain(["Another OpenAI-compatible server".to_owned()]).collect();
    let first = PROVIDERS.iter().position(|provider| has_key(provider.id)).unwrap_or(0);
    let known = PROVIDERS
        .get(Select::with_theme(&theme).with_prompt("Provider").items(&labels).default(first).interact()?);

    let ask = |prompt: &str, suggestion: Option<&str>| {
        let input = Input::<String>::with_theme(&theme).with_prompt(prompt);
        match suggestion {
            Some(suggestion) => input.default(suggestion.to_owned()).interact_text(),
            None => input.interact_text(),
        }
    };
    let base_url = match (base_url, known) {
        (None, None) => Some(ask("Base URL", None)?),
        (None, Some(local)) if !local.needs_key => Some(ask("Base URL", Some(local.base_url))?),
        (given, _) => given,
    };
    let provider = known.map_or("custom", |known| known.id);
    let suggestion = default_model(provider).and_then(|model| Some(model.split_once('/')?.1));
    Ok((format!("{provider}/{}", ask("Model", suggestion)?.trim()), base_url))
}

fn ask_for_key(config: &Config, provider: &str) -> Result<Option<SecretString>, Failure> {
    let prompt = match config.credential(provider) {
        Some(credential) => format!("API key (Enter keeps the one from {})", credential.source),
        None => "API key (Enter skips)".to_owned(),
    };
    let key = Password::with_theme(&ColorfulTheme::default())
        .with_prompt(prompt)
        .allow_empty_password(true)
        .interact()?;
    Ok((!key.trim().is_empty()).then(|| key.into()))
}
