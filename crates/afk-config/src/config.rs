//! The layers of settings put together: defaults, the user's file, then as much of the project's as is trusted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use afk_protocol::{Gate, RuntimeName};
use afk_workflow::PluginRef;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use crate::document::Document;
use crate::dotenv::Dotenv;
use crate::providers::url_variable;
use crate::trust::{self, Trusted};
use crate::{
    AuthFile, CommandRules, ConfigError, Dirs, Environment, Key, Project, Secrets, Settings, TrustFile,
    Withheld, is_provider_key, secrets,
};

/// What afk knows when it works on one project for one user. Flags are applied to `settings` by the caller.
pub struct Config {
    pub env: Environment,
    pub dirs: Dirs,
    pub project: Project,
    pub settings: Settings,
    /// The gate in the user's own settings, for a project that defines none.
    pub user_gate: Gate,
    /// The folders of the plugins and skills that the user's own settings name, wherever those are.
    pub outside: Vec<PathBuf>,
    pub withheld: Vec<Withheld>,
    pub warnings: Vec<String>,
    trusted: Option<Trusted>,
    /// The runtime that `runtime.command` was written for, which another layer or a flag may have replaced.
    pub(crate) command_is_for: RuntimeName,
    pub(crate) dotenv: Dotenv,
    pub(crate) stored_keys: BTreeMap<String, SecretString>,
}

impl Config {
    /// `cwd` is where afk was started, and `workspace` where it is to work.
    pub fn load(env: Environment, cwd: &Path, workspace: &Path) -> Result<Self, ConfigError> {
        let dirs = Dirs::new(&env)?;
        let project = Project::find(workspace, &dirs.home)?;
        let (user_path, project_path) = (dirs.user_settings(), project.settings_path());
        let (user, own) = (Document::read(&user_path)?, Document::read(&project_path)?);
        let dotenv = Dotenv::read(&[cwd, &project.workdir, &project.root]);

        let mut config = Self {
            warnings: [user.warnings(&user_path), own.warnings(&project_path), dotenv.warnings.clone()]
                .concat(),
            trusted: TrustFile::new(&dirs).read(&project.root)?,
            stored_keys: AuthFile::new(&dirs).keys()?,
            settings: Settings::default(),
            user_gate: user.settings.gate(),
            outside: folders_in(&user.settings),
            withheld: Vec::new(),
            command_is_for: user.settings.runtime.name.clone(),
            env,
            dirs,
            project,
            dotenv,
        };
        config.merge(&user, &own).map_err(|problem| ConfigError::invalid(&project_path, problem))?;
        config.screen_dotenv_urls();
        Ok(config)
    }

    /// The user's own settings and keys, with no project's.
    pub fn of_user(env: Environment) -> Result<Self, ConfigError> {
        let dirs = Dirs::new(&env)?;
        let (settings, stored_keys) =
            (Document::read(&dirs.user_settings())?.settings, AuthFile::new(&dirs).keys()?);
        let root = dirs.data.clone();
        Ok(Self {
            command_is_for: settings.runtime.name.clone(),
            settings,
            stored_keys,
            ..Self::bare(env, dirs, &root)
        })
    }

    /// The defaults, for a project whose files may be broken or gone. Enough to look at what afk holds of it.
    pub fn bare(env: Environment, dirs: Dirs, root: &Path) -> Self {
        Self {
            project: Project::at(root.to_owned(), root.to_owned(), &dirs.home),
            env,
            dirs,
            settings: Settings::default(),
            user_gate: Gate::default(),
            outside: Vec::new(),
            withheld: Vec::new(),
            warnings: Vec::new(),
            trusted: None,
            command_is_for: RuntimeName::default(),
            dotenv: Dotenv::default(),
            stored_keys: BTreeMap::new(),
        }
    }

    fn merge(&mut self, user: &Document, project: &Document) -> Result<(), String> {
        let mut merged = user.value.clone();
        for (key, value) in project.known_leaves() {
            if !trust::needs_trust(&key, value, user) || self.admit(key.to_string(), value) {
                key.put(&mut merged, value.clone());
            }
        }
        self.settings = Document::validate(merged)?.settings;
        if self.settings.runtime.command != user.settings.runtime.command {
            self.command_is_for = self.settings.runtime.name.clone();
        }

        // A project adds to the user's rules, and can take none away.
        let (users, own) = (&user.settings.permissions, &project.settings.permissions);
        let may_allow = !self.withheld.iter().any(|setting| setting.key == "permissions.allow");
        self.settings.permissions = CommandRules {
            allow: users.allow.iter().chain(own.allow.iter().filter(|_| may_allow)).cloned().collect(),
            ask: [&users.ask[..], &own.ask].concat(),
            deny: [&users.deny[..], &own.deny].concat(),
        };
        // The project itself may have been trusted to turn the sandbox off, and its commands then need trust too.
        if trust::runs_are_sandboxed(&user.settings) && !trust::runs_are_sandboxed(&self.settings) {
            for name in ["install", "build", "fastChecks", "checks", "plugins"] {
                if let Some(commands) = Key::parse(name).find(&project.value) {
                    self.admit(name.to_owned(), commands);
                }
            }
        }
        Ok(())
    }

    fn screen_dotenv_urls(&mut self) {
        let names: Vec<String> = self.provider_ids().map(url_variable).collect();
        for name in names {
            let url = self.dotenv.variables.get(&name).map(|variable| Value::from(variable.value.as_str()));
            if let (Some(url), None) = (url, self.env.get(&name)) {
                self.admit(name, &url);
            }
        }
    }

    /// Whether the user trusted exactly this value. If not, it is listed as withheld.
    fn admit(&mut self, key: String, value: &Value) -> bool {
        let was = self.trusted_value(&key).cloned();
        let is_trusted = was.as_ref() == Some(value);
        if !is_trusted {
            self.withheld.push(Withheld { key, value: value.clone(), was });
        }
        is_trusted
    }

    fn trusted_value(&self, key: &str) -> Option<&Value> {
        self.trusted.as_ref()?.get(key)
    }

    /// The names of the withheld settings as a list in words, if there are any.
    pub fn withheld_keys(&self) -> Option<String> {
        let keys: Vec<&str> = self.withheld.iter().map(|setting| setting.key.as_str()).collect();
        (!keys.is_empty()).then(|| keys.join(", "))
    }

    /// Whether work would go the same way under both.
    pub fn is_like(&self, other: &Self) -> bool {
        json!(self.settings) == json!(other.settings)
            && self.trusted == other.trusted
            && self.variables().eq(other.variables())
            && self.named_keys().eq(other.named_keys())
    }

    pub fn was_ever_trusted(&self) -> bool {
        self.trusted.is_some()
    }

    /// Whether a gate from the repository may run: always in the sandbox, and outside it only if trusted.
    pub fn may_run(&self, gate: &Gate) -> bool {
        let is_trusted = |key: &str, commands: &Vec<_>| {
            let trusted =
                self.trusted_value(key).and_then(|value| serde_json::from_value(value.clone()).ok());
            commands.is_empty() || trusted.as_ref() == Some(commands)
        };
        trust::runs_are_sandboxed(&self.settings)
            || [
                ("install", &gate.install),
                ("build", &gate.build),
                ("fastChecks", &gate.fast_checks),
                ("checks", &gate.checks),
            ]
            .into_iter()
            .all(|(key, commands)| is_trusted(key, commands))
    }

    /// The keys to models, from every source.
    pub fn provider_keys(&self) -> Secrets {
        Secrets::new(self.named_keys())
    }

    /// Every secret that afk knows of, to keep out of prompts and logs.
    pub fn secrets(&self) -> Secrets {
        let guesses = self.variables().filter_map(|(name, value)| Some((name, secrets::guess(name, value)?)));
        Secrets::new(self.named_keys().chain(guesses))
    }

    fn named_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        let stored = self.stored_keys.iter().map(|(provider, key)| (provider.as_str(), key.expose_secret()));
        self.variables().filter(|(name, _)| is_provider_key(name, self)).chain(stored)
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let dotenv =
            self.dotenv.variables.iter().map(|(name, variable)| (name.as_str(), variable.value.as_str()));
        self.env.iter().chain(dotenv)
    }
}

fn folders_in(settings: &Settings) -> Vec<PathBuf> {
    let plugins = settings.plugins.iter().filter_map(|plugin| match plugin {
        PluginRef::Text(path) => Some(PathBuf::from(path)),
        PluginRef::Path { path } => Some(PathBuf::from(path)),
        PluginRef::Name { .. } => None,
    });
    plugins
        .chain(settings.runtime.skills.iter().map(PathBuf::from))
        .filter(|path| path.is_absolute())
        .collect()
}
