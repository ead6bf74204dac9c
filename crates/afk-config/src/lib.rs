//! Settings, credentials and trust: everything that afk is told before it starts work.

mod auth;
mod config;
mod document;
mod dotenv;
mod environment;
mod error;
mod file;
mod grants;
mod guidelines;
mod kept_environment;
mod project;
mod providers;
mod runtimes;
mod secrets;
mod settings;
mod trust;

pub use auth::AuthFile;
pub use config::Config;
pub use document::{Key, SettingsFile};
pub use environment::{Dirs, Environment};
pub use error::ConfigError;
pub use grants::GrantFile;
pub use guidelines::Guidelines;
pub use kept_environment::KeptEnvironment;
pub use project::{PROJECT_SETTINGS, Project};
pub use providers::{
    Api, Connection, Credential, KeySource, PROVIDERS, Provider, is_provider_key, key_variable,
    parse_base_url, url_variable,
};
pub use runtimes::{Kind, Program};
pub use secrets::{Secrets, looks_secret, url_password};
pub use settings::{
    CommandRules, GitSettings, Grants, Level, LimitSettings, ModelSettings, Network, Price, Role, Rule,
    SandboxBackend, SandboxSettings, Settings, Span, Trace,
};
pub use trust::{TrustFile, Withheld};
