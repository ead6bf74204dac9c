//! The providers that afk knows, and finding the address and key for one.

use std::fmt;
use std::path::PathBuf;

use secrecy::SecretString;
use url::{Position, Url};

use crate::settings::words;
use crate::{Config, ConfigError};

words! {
    /// A wire format.
    Api { Messages = "messages", ChatCompletions = "chat-completions" }
}

pub struct Provider {
    pub id: &'static str,
    pub label: &'static str,
    pub api: Api,
    pub base_url: &'static str,
    pub needs_key: bool,
}

/// In the order in which a default model is sought.
pub const PROVIDERS: [Provider; 6] = [
    hosted("anthropic", "Anthropic", Api::Messages, "https://api.anthropic.com"),
    hosted("openai", "OpenAI", Api::ChatCompletions, "https://api.openai.com/v1"),
    hosted("openrouter", "OpenRouter", Api::ChatCompletions, "https://openrouter.ai/api/v1"),
    hosted("deepseek", "DeepSeek", Api::ChatCompletions, "https://api.deepseek.com"),
    local("ollama", "Ollama", "http://127.0.0.1:11434/v1"),
    local("llamacpp", "llama.cpp", "http://127.0.0.1:8080/v1"),
];

const fn hosted(id: &'static str, label: &'static str, api: Api, base_url: &'static str) -> Provider {
    Provider { id, label, api, base_url, needs_key: true }
}

const fn local(id: &'static str, label: &'static str, base_url: &'static str) -> Provider {
    Provider { id, label, api: Api::ChatCompletions, base_url, needs_key: false }
}

/// Keys to models that afk does not call itself, which commands must not see either.
const OTHER_KEYS: [&str; 11] = [
    "ANTHROPIC_AUTH_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "MOONSHOT_API_KEY",
    "TOGETHER_API_KEY",
    "XAI_API_KEY",
];

pub fn key_variable(provider: &str) -> String {
    variable(provider, "API_KEY")
}

pub fn url_variable(provider: &str) -> String {
    variable(provider, "BASE_URL")
}

fn variable(provider: &str, suffix: &str) -> String {
    format!("{}_{suffix}", provider.to_ascii_uppercase().replace('-', "_"))
}

/// Whether a variable of this name holds the key to a model.
pub fn is_provider_key(name: &str, config: &Config) -> bool {
    OTHER_KEYS.contains(&name)
        || name.ends_with("_API_KEY") && config.provider_ids().any(|provider| key_variable(provider) == name)
}

#[derive(Clone, Debug)]
pub enum KeySource {
    Variable(String),
    Dotenv(PathBuf),
    Stored,
}

impl fmt::Display for KeySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "${name}"),
            Self::Dotenv(path) => write!(f, "{}", path.display()),
            Self::Stored => f.write_str("afk auth"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Credential {
    pub key: SecretString,
    pub source: KeySource,
}

/// Everything needed to call one provider.
#[derive(Clone, Debug)]
pub struct Connection {
    pub provider: String,
    pub api: Api,
    pub base_url: Url,
    pub credential: Option<Credential>,
}

impl Connection {
    /// The host and port, without any password that the URL holds.
    pub fn host(&self) -> &str {
        &self.base_url[Position::BeforeHost..Position::AfterPort]
    }
}

impl Config {
    /// The built-in providers, then those that settings add.
    pub fn provider_ids(&self) -> impl Iterator<Item = &str> {
        let added = self.settings.providers.keys().filter(|id| built_in(id).is_none());
        PROVIDERS.iter().map(|provider| provider.id).chain(added.map(String::as_str))
    }

    /// The shell's variable wins, then `.env`, then the stored key.
    pub fn credential(&self, provider: &str) -> Option<Credential> {
        let stored =
            || Some(Credential { key: self.stored_keys.get(provider)?.clone(), source: KeySource::Stored });
        self.credential_in(key_variable(provider)).or_else(stored)
    }

    /// The one in this variable of the shell, or else of `.env`.
    pub fn credential_in(&self, name: String) -> Option<Credential> {
        let (key, source) = match (self.env.get(&name), self.dotenv.variables.get(&name)) {
            (Some(key), _) => (key.trim(), KeySource::Variable(name)),
            (None, Some(variable)) => (variable.value.as_str(), KeySource::Dotenv(variable.file.clone())),
            (None, None) => return None,
        };
        Some(Credential { key: key.into(), source })
    }

    pub fn has_stored_key(&self, provider: &str) -> bool {
        self.stored_keys.contains_key(provider)
    }

    pub fn connection(&self, provider: &str) -> Result<Connection, ConfigError> {
        self.connection_with(provider, self.credential(provider))
    }

    pub fn connection_with(
        &self,
        provider: &str,
        credential: Option<Credential>,
    ) -> Result<Connection, ConfigError> {
        let (known, settings) = (built_in(provider), self.settings.providers.get(provider));
        let chosen_url = self.chosen_url(provider)?;
        let url = chosen_url
            .or(known.map(|known| known.base_url))
            .ok_or_else(|| ConfigError::UnknownProvider(provider.to_owned()))?;
        if credential.is_none() && chosen_url.is_none() && known.is_some_and(|known| known.needs_key) {
            return Err(ConfigError::NoKey { provider: provider.to_owned() });
        }
        let base_url = parse_base_url(provider, url)?;
        let api = settings.and_then(|settings| settings.api).or(known.map(|known| known.api));
        Ok(Connection {
            provider: provider.to_owned(),
            api: api.unwrap_or(Api::ChatCompletions),
            base_url,
            credential,
        })
    }

    fn chosen_url(&self, provider: &str) -> Result<Option<&str>, ConfigError> {
        let (name, setting) = (url_variable(provider), format!("providers.{provider}.baseUrl"));
        if let Some(url) = self.env.get(&name) {
            return Ok(Some(url));
        }
        let configured =
            self.settings.providers.get(provider).and_then(|settings| settings.base_url.as_deref());
        let Some(withheld) =
            self.withheld.iter().find(|withheld| withheld.key == name || withheld.key == setting)
        else {
            return Ok(self
                .dotenv
                .variables
                .get(&name)
                .map(|variable| variable.value.as_str())
                .or(configured));
        };
        // Falling back to the vendor would send it a key and code that were meant for a private gateway.
        configured.map(Some).ok_or_else(|| ConfigError::UntrustedUrl {
            provider: provider.to_owned(),
            url: withheld.value.as_str().unwrap_or_default().to_owned(),
        })
    }
}

pub fn parse_base_url(provider: &str, text: &str) -> Result<Url, ConfigError> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        ConfigError::BadValue(format!(
            "the base URL of {provider} must start with http:// or https://, and is `{text}`"
        ))
    })
}

fn built_in(id: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| provider.id == id)
}
