//! The user's own settings and keys on a machine. A key can be stored and tried, and never read back.

use afk_config::{Api, Price};
use afk_protocol::{Attribution, Effort, Identity, PermissionMode, RuntimeName};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[async_trait]
pub trait Settings {
    async fn providers(&self) -> Outcome<Vec<Provider>>;

    async fn set_provider(&self, id: &str, choice: ProviderChoice) -> Outcome<()>;

    async fn remove_provider(&self, id: &str) -> Outcome<()>;

    /// Sends one short request, and says how it went.
    async fn try_model(&self, provider: &str, model: &str) -> Outcome<String>;

    async fn agent_defaults(&self) -> Outcome<AgentDefaults>;

    async fn set_agent_defaults(&self, choice: AgentChoice) -> Outcome<()>;

    async fn git_defaults(&self) -> Outcome<GitDefaults>;

    async fn set_git_defaults(&self, choice: GitChoice) -> Outcome<()>;

    async fn guidelines(&self) -> Outcome<String>;

    async fn set_guidelines(&self, text: &str) -> Outcome<()>;
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub id: String,
    pub label: String,
    pub needs_key: bool,
    pub is_built_in: bool,
    pub api: Api,
    /// As the user's settings have it.
    pub base_url: Option<String>,
    pub default_base_url: Option<String>,
    /// The variable that overrules it, if one does.
    pub url_source: Option<String>,
    pub key_source: Option<String>,
    pub has_stored_key: bool,
    /// It has a key, or an address that the user gave.
    pub is_ready: bool,
    pub suggested_model: Option<String>,
}

/// Not `Debug`: it holds a key.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderChoice {
    pub base_url: Option<String>,
    pub api: Option<Api>,
    /// Leave it out to keep the one that is stored.
    pub key: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentChoice {
    #[serde(default)]
    pub runtime: RuntimeName,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub mode: PermissionMode,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AgentDefaults {
    #[serde(flatten)]
    pub chosen: AgentChoice,
    pub runtimes: Vec<RuntimeOffer>,
    pub models: Vec<ModelOffer>,
    pub modes: Vec<ModeOffer>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModelOffer {
    pub name: String,
    pub alias: Option<String>,
    pub window: Option<u64>,
    pub price: Option<Price>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RuntimeOffer {
    pub name: RuntimeName,
    pub label: String,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ModeOffer {
    pub name: PermissionMode,
    pub meaning: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct GitChoice {
    pub name: Option<String>,
    pub email: Option<String>,
    pub attribution: Attribution,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct GitDefaults {
    #[serde(flatten)]
    pub chosen: GitChoice,
    /// Who git says that the user is, outside any repository.
    pub fallback: Option<Identity>,
}
