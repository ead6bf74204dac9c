//! Which model another runtime is to use, and with whose credentials.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use afk_config::{Api, Config, ConfigError, Connection, Kind, Program, Role};
use afk_llm::{Model, ModelError, default_model};
use afk_protocol::RuntimeName;
use afk_workspace::find_guest;
use serde_json::Value;

/// A subscription's token, which Claude Code takes in place of a stored login.
pub(super) const CLAUDE_LOGIN: &str = "CLAUDE_CODE_OAUTH_TOKEN";

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("{label} is not installed: `{command}` was not found")]
    NotInstalled { label: String, command: String },
    #[error("{label} cannot drive {model}, since it speaks another wire format than that provider")]
    Unfit { label: String, model: String },
    #[error("{0} has neither an API key nor a login of its own")]
    NoLogin(String),
    #[error(
        "with runtime.sandbox.network \"none\", {0} needs an API key: only afk's relay can reach a model"
    )]
    NoWayOut(String),
}

pub struct Access {
    pub program: Program,
    /// The program's real path, and the folder that it is installed in.
    pub path: PathBuf,
    pub folder: PathBuf,
    /// `provider/name`, unless the runtime chooses.
    pub model: Option<String>,
    /// Reached through the relay. With none, the runtime uses its own login.
    pub connection: Option<Connection>,
}

impl Access {
    /// A key in the shell, in `.env` or stored with afk comes before the runtime's own login.
    pub fn new(config: &Config, runtime: &RuntimeName, wanted: Option<&str>) -> Result<Self, AccessError> {
        let program = config.program(runtime)?;
        let (label, command) = (program.label.clone(), program.argv[0].clone());
        let Some((path, folder)) = find_guest(&command, config) else {
            return Err(AccessError::NotInstalled { label, command });
        };
        let own_provider = match program.kind {
            Kind::Claude => Some("anthropic"),
            Kind::Codex => Some("openai"),
            Kind::OpenCode | Kind::Acp => None,
        };
        let model = match wanted.map(str::trim).filter(|wanted| *wanted != RuntimeName::OWN_MODEL) {
            Some(wanted) => Some(match (Model::full_name(config, wanted), own_provider) {
                (Ok(name), _) if wanted.contains('/') || own_provider.is_none() => name,
                // The program knows its maker's aliases and newest models better than afk does.
                (Ok(name), Some(own)) if !name.starts_with("openrouter/") && !name.starts_with(own) => name,
                (_, Some(own)) => format!("{own}/{wanted}"),
                (name, None) => name?,
            }),
            None if program.kind == Kind::OpenCode => {
                let mut with_keys =
                    config.provider_ids().filter(|provider| config.credential(provider).is_some());
                with_keys.find_map(default_model).map(str::to_owned)
            }
            None => None,
        };

        let provider = model.as_deref().and_then(|model| Some(model.split_once('/')?.0)).or(own_provider);
        let has_login = match program.kind {
            Kind::Claude if config.env.get(CLAUDE_LOGIN).is_some() => true,
            Kind::Claude | Kind::Codex => program.login.iter().any(|path| path.exists()),
            Kind::OpenCode => !providers_logged_in(&program).is_empty(),
            Kind::Acp => true,
        };
        let may_log_in = has_login && own_provider.is_none_or(|own| provider == Some(own));
        let connection = match provider.map(|provider| connect(config, program.kind, provider)) {
            Some(Ok(connection)) if connection.credential.is_some() => Some(connection),
            Some(Ok(connection)) if !may_log_in || own_provider.is_none() => Some(connection),
            Some(Err(error @ (ConfigError::UntrustedUrl { .. } | ConfigError::BadValue(_)))) => {
                return Err(error.into());
            }
            Some(Err(error)) if !may_log_in && provider != own_provider => return Err(error.into()),
            // OpenCode offers some models to anyone, which must not get a user's code by default.
            _ if !may_log_in => return Err(AccessError::NoLogin(label)),
            _ => None,
        };

        let speaks_messages = connection.as_ref().map(|connection| connection.api == Api::Messages);
        if matches!((program.kind, speaks_messages), (Kind::Claude, Some(false)) | (Kind::Codex, Some(true)))
        {
            return Err(AccessError::Unfit { label, model: model.unwrap_or_default() });
        } else if connection.is_none() && !config.settings.runtime.sandbox.grants(Role::Agent).has_network() {
            return Err(AccessError::NoWayOut(label));
        }
        Ok(Self { program, path, folder, model, connection })
    }

    /// What the provider calls the model.
    pub(super) fn model_id(&self) -> Option<&str> {
        Some(self.model.as_deref()?.split_once('/')?.1)
    }
}

/// The names in OpenCode's store of logins.
pub(super) fn providers_logged_in(program: &Program) -> Vec<String> {
    let read = |path| serde_json::from_slice::<BTreeMap<String, Value>>(&fs::read(path).ok()?).ok();
    program.login.iter().filter_map(read).flat_map(BTreeMap::into_keys).collect()
}

fn connect(config: &Config, kind: Kind, provider: &str) -> Result<Connection, ConfigError> {
    let own = (kind == Kind::Codex && provider == "openai")
        .then(|| config.credential_in("CODEX_API_KEY".to_owned()));
    config.connection_with(provider, own.flatten().or_else(|| config.credential(provider)))
}
