//! Turning what the user named, or did not name, into one model on one connection.

use afk_config::{Config, ConfigError, Connection};
use afk_protocol::{ContentHash, Effort, Origin};
use secrecy::ExposeSecret;

use crate::{Facts, catalogue};

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("no model is set up")]
    NoModel,
    #[error("`{0}` does not name a model")]
    UnknownName(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
}

#[derive(Clone, Debug)]
pub struct Model {
    /// `provider/id`.
    pub name: String,
    /// What the provider calls it.
    pub id: String,
    pub connection: Connection,
    pub facts: Facts,
    pub effort: Option<Effort>,
}

impl Model {
    /// Takes `provider/name`, an alias or a listed model's own name. With none, picks by the keys that are present.
    pub fn choose(config: &Config, wanted: Option<&str>) -> Result<Self, ModelError> {
        let name = match wanted {
            Some(wanted) => Self::full_name(config, wanted.trim())?,
            None => {
                let mut with_keys =
                    config.provider_ids().filter(|provider| config.credential(provider).is_some());
                with_keys.find_map(default_model).ok_or(ModelError::NoModel)?.to_owned()
            }
        };
        let (provider, id) = name.split_once('/').unwrap_or_default();
        Ok(Self {
            id: id.to_owned(),
            connection: config.connection(provider)?,
            facts: Facts::of(&name, config.settings.models.get(&name)),
            effort: config.settings.runtime.effort,
            name,
        })
    }

    /// The `provider/name` that `wanted` stands for.
    pub fn full_name(config: &Config, wanted: &str) -> Result<String, ModelError> {
        if let Some((provider, id)) = wanted.split_once('/').filter(|(_, id)| !id.is_empty()) {
            let known = config.provider_ids().find(|known| known.eq_ignore_ascii_case(provider));
            return Ok(format!("{}/{id}", known.unwrap_or(provider)));
        }
        if let Some((_, models)) = catalogue::aliases().find(|(alias, _)| alias.eq_ignore_ascii_case(wanted))
        {
            let has_key = |model: &&str| config.credential(provider_of(model)).is_some();
            return Ok(models.into_iter().find(has_key).unwrap_or(models[0]).to_owned());
        }
        catalogue::with_provider(wanted).ok_or_else(|| ModelError::UnknownName(wanted.to_owned()))
    }

    pub(crate) fn origin(&self) -> Origin {
        let key = self.connection.credential.as_ref().map_or("", |credential| credential.key.expose_secret());
        let hash = ContentHash::of(format!("{} {key}", self.connection.base_url).as_bytes());
        Origin { model: self.name.clone(), account: hash.as_str()[..8].to_owned() }
    }
}

/// The models worth listing in a picker, with any alias: those of each provider that has a key, and the user's own.
pub fn offered_models(config: &Config) -> Vec<(String, Option<&'static str>)> {
    let has_key = |model: &&str| config.credential(provider_of(model)).is_some();
    let aliased = catalogue::aliases()
        .filter_map(|(alias, models)| Some((models.into_iter().find(has_key)?.to_owned(), Some(alias))));
    let own = config.settings.runtime.model.iter().filter_map(|model| Model::full_name(config, model).ok());
    let own = own.chain(config.settings.models.keys().cloned());
    let listed = catalogue::rows().map(|(model, _)| model).filter(has_key).map(str::to_owned);

    let mut models: Vec<(String, Option<&str>)> = aliased.collect();
    for model in own.chain(listed) {
        if !models.iter().any(|(earlier, _)| *earlier == model) {
            models.push((model, None));
        }
    }
    models
}

/// A good model to start with at a hosted provider.
pub fn default_model(provider: &str) -> Option<&'static str> {
    catalogue::aliases().flat_map(|(_, models)| models).find(|model| provider_of(model) == provider)
}

fn provider_of(model: &str) -> &str {
    model.split('/').next().unwrap_or(model)
}
