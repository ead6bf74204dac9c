//! The user's settings and keys over the link. They are the same files that the commands edit.

use std::time::{Duration, Instant};

use crate::{DaemonError, Engine, LocalDaemon, Wish};
use afk_config::{
    Api, AuthFile, ConfigError, Guidelines, PROVIDERS, SettingsFile, parse_base_url, url_variable,
};
use afk_link::{
    AgentChoice, AgentDefaults, Code, GitChoice, GitDefaults, ModeOffer, ModelOffer, Outcome, Provider,
    ProviderChoice, RuntimeOffer, Settings,
};
use afk_llm::{Client, Facts, History, Message, Model, Prompt, default_model, offered_models};
use afk_protocol::PermissionMode;
use afk_protocol::RuntimeName;
use afk_protocol::text::duration;
use afk_workspace::git::{Git, Repository};
use async_trait::async_trait;

use super::{Machine, problem};

const TRIAL_TIME: Duration = Duration::from_secs(45);

pub(super) fn agent_defaults(daemon: &LocalDaemon) -> AgentDefaults {
    let (config, settings) = (&*daemon.config, &daemon.config.settings);
    let runtime = |(name, label, problem): (_, _, Option<DaemonError>)| RuntimeOffer {
        name,
        label,
        problem: problem.map(|problem| problem.to_string()),
    };
    let model = |(name, alias): (String, Option<&str>)| {
        let Facts { window, price, .. } = Facts::of(&name, settings.models.get(&name));
        ModelOffer { name, alias: alias.map(str::to_owned), window, price }
    };
    let full_name = |wanted: &String| Model::full_name(config, wanted).unwrap_or_else(|_| wanted.clone());
    AgentDefaults {
        runtimes: daemon.runtimes().into_iter().map(runtime).collect(),
        chosen: AgentChoice {
            runtime: settings.runtime.name.clone(),
            model: settings.runtime.model.as_ref().map(full_name),
            effort: settings.runtime.effort,
            mode: settings.permission_mode,
        },
        models: offered_models(config).into_iter().map(model).collect(),
        modes: PermissionMode::ALL.map(|name| ModeOffer { name, meaning: name.meaning().to_owned() }).into(),
    }
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

impl Machine {
    fn edit(&self, change: impl FnOnce(&SettingsFile) -> Result<(), ConfigError>) -> Outcome<()> {
        change(&SettingsFile(self.around.dirs.user_settings())).map_err(problem)
    }
}

#[async_trait]
impl Settings for Machine {
    async fn providers(&self) -> Outcome<Vec<Provider>> {
        let config = self.user_config()?;
        let provider = |id: &str| {
            let (known, own) =
                (PROVIDERS.iter().find(|known| known.id == id), config.settings.providers.get(id));
            let (base_url, credential) = (own.and_then(|own| own.base_url.clone()), config.credential(id));
            let url_source = Some(url_variable(id)).filter(|name| config.env.get(name).is_some());
            let needs_key = known.is_some_and(|known| known.needs_key);
            Provider {
                id: id.to_owned(),
                label: known.map_or(id, |known| known.label).to_owned(),
                needs_key,
                is_built_in: known.is_some(),
                api: own
                    .and_then(|own| own.api)
                    .or(known.map(|known| known.api))
                    .unwrap_or(Api::ChatCompletions),
                is_ready: credential.is_some() || base_url.is_some() || url_source.is_some() && !needs_key,
                base_url,
                default_base_url: known.map(|known| known.base_url.to_owned()),
                url_source: url_source.map(|name| format!("${name}")),
                key_source: credential.map(|credential| credential.source.to_string()),
                has_stored_key: config.has_stored_key(id),
                suggested_model: default_model(id).map(str::to_owned),
            }
        };
        Ok(config.provider_ids().map(provider).collect())
    }

    async fn set_provider(&self, id: &str, choice: ProviderChoice) -> Outcome<()> {
        let is_name = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if !(1..=40).contains(&id.len()) || !id.bytes().all(is_name) {
            return Err(
                Code::Invalid.because("a provider's name is up to 40 small letters, digits and dashes")
            );
        }
        let base_url = filled(choice.base_url);
        match &base_url {
            Some(url) => drop(parse_base_url(id, url).map_err(problem)?),
            None if PROVIDERS.iter().any(|known| known.id == id) => {}
            None => return Err(Code::Invalid.because("a provider of your own needs a base URL")),
        }
        self.edit(|file| {
            if let Some(key) = filled(choice.key) {
                AuthFile::new(&self.around.dirs).set(id, &key.into())?;
            }
            file.put(&format!("providers.{id}.baseUrl"), base_url)?;
            file.put(&format!("providers.{id}.api"), choice.api)
        })
    }

    async fn remove_provider(&self, id: &str) -> Outcome<()> {
        if !self.user_config()?.provider_ids().any(|known| known == id) {
            return Err(Code::NotFound.because(ConfigError::UnknownProvider(id.to_owned())));
        }
        self.edit(|file| {
            AuthFile::new(&self.around.dirs).remove(id)?;
            file.put(&format!("providers.{id}"), ())
        })
    }

    async fn try_model(&self, provider: &str, model: &str) -> Outcome<String> {
        let (config, prefix) = (self.user_config()?, format!("{provider}/"));
        let name = format!("{prefix}{}", model.trim().strip_prefix(&prefix).unwrap_or(model.trim()));
        let client = Client::new(Model::choose(&config, Some(&name)).map_err(problem)?, TRIAL_TIME);
        let (mut history, started) = (History::default(), Instant::now());
        history.push(Message::user("Answer with the one word: ready".to_owned()));
        let prompt = Prompt { system: "This is a test of the connection.", tools: &[], history: &history };
        match client.reply(prompt, &|_| ()).await {
            Ok(_) => Ok(format!("{name} answered in {}", duration(started.elapsed().as_millis() as u64))),
            Err(error) => Err(Code::Refused.because(config.secrets().mask(&error.message))),
        }
    }

    async fn agent_defaults(&self) -> Outcome<AgentDefaults> {
        Ok(agent_defaults(&self.daemon_with(self.user_config()?)))
    }

    async fn set_agent_defaults(&self, choice: AgentChoice) -> Outcome<()> {
        let (daemon, model) = (self.daemon_with(self.user_config()?), filled(choice.model));
        let is_open = model.is_none() && choice.runtime.is_native();
        let wish = Wish { runtime: Some(choice.runtime.clone()), model };
        let own = Engine { runtime: choice.runtime.clone(), model: RuntimeName::OWN_MODEL.to_owned() };
        let engine = (!is_open).then(|| daemon.engine(&wish, Some(&own))).transpose()?;
        let model = engine.filter(|_| wish.model.is_some()).map(|engine| engine.model);
        self.edit(|file| {
            file.put("runtime.name", (!choice.runtime.is_native()).then_some(&choice.runtime))?;
            file.put("runtime.model", model)?;
            file.put("runtime.effort", choice.effort)?;
            file.put("permissionMode", Some(choice.mode).filter(|mode| *mode != PermissionMode::default()))
        })
    }

    async fn git_defaults(&self) -> Outcome<GitDefaults> {
        let config = self.user_config()?;
        let outside = Repository::new(Git::new(&config).map_err(problem)?, &config.dirs.data);
        let git = config.settings.git;
        let chosen = GitChoice { name: git.name, email: git.email, attribution: git.attribution };
        Ok(GitDefaults { chosen, fallback: outside.identity().await.map_err(problem)? })
    }

    async fn set_git_defaults(&self, choice: GitChoice) -> Outcome<()> {
        let (name, email) = (filled(choice.name), filled(choice.email));
        if name.iter().chain(&email).any(|text| text.contains(|c: char| c.is_control() || "<>".contains(c))) {
            return Err(Code::Invalid.because("git takes no `<`, `>` or line break in a name or an address"));
        } else if email.as_ref().is_some_and(|email| !email.contains('@')) {
            return Err(Code::Invalid.because("an e-mail address has an @ in it"));
        }
        self.edit(|file| {
            file.put("git.name", name)?;
            file.put("git.email", email)?;
            file.put("git.attribution", choice.attribution)
        })
    }

    async fn guidelines(&self) -> Outcome<String> {
        Guidelines::new(&self.around.dirs).read().map_err(problem)
    }

    async fn set_guidelines(&self, text: &str) -> Outcome<()> {
        Guidelines::new(&self.around.dirs).write(text).map_err(problem)
    }
}
