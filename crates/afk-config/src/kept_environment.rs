//! The environment of whoever submitted a run, for the processes that go on with it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use afk_protocol::RunId;

use crate::{Config, ConfigError, Dirs, Environment, Role, file, is_provider_key, looks_secret, trust};

/// A file that only its owner can read, from when the submitter's process leaves the run until the run ends.
pub struct KeptEnvironment(PathBuf);

impl KeptEnvironment {
    pub fn new(dirs: &Dirs, run: &RunId) -> Self {
        Self(dirs.data.join("environments").join(format!("{run}.json")))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn read(&self) -> Result<Option<Environment>, ConfigError> {
        let variables: BTreeMap<String, String> = file::read_json(&self.0)?;
        Ok((!variables.is_empty()).then(|| variables.into_iter().collect()))
    }

    /// Leaves out the secrets that the run would never be given. If it `pushes`, git's helpers may need any of them.
    pub fn write(&self, config: &Config, pushes: bool) -> Result<(), ConfigError> {
        let sandbox = &config.settings.runtime.sandbox;
        let granted: Vec<String> = Role::ALL.into_iter().flat_map(|role| sandbox.grants(role).env).collect();
        let is_needed = |name: &str| {
            pushes
                || !looks_secret(name)
                || name.starts_with("GIT_CONFIG_")
                || is_provider_key(name, config)
                || name == "SSH_AUTH_SOCK"
                || granted.iter().any(|granted| granted == name)
                || !trust::runs_are_sandboxed(&config.settings)
        };
        let kept = config.env.iter().filter(|(name, _)| is_needed(name));
        file::update_json(&self.0, |variables: &mut BTreeMap<String, String>| {
            *variables = kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        })
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_file(&self.0);
    }
}
