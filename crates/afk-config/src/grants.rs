//! What the user has said is always allowed. It is kept with afk's data, where no repository can add to it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use afk_protocol::Grant;

use crate::{Config, ConfigError, file};

type Projects = BTreeMap<PathBuf, Vec<Grant>>;

pub struct GrantFile {
    path: PathBuf,
    root: PathBuf,
}

impl GrantFile {
    pub fn new(config: &Config) -> Self {
        Self { path: config.dirs.data.join("grants.json"), root: config.project.root.clone() }
    }

    pub fn read(&self) -> Result<Vec<Grant>, ConfigError> {
        Ok(file::read_json::<Projects>(&self.path)?.remove(&self.root).unwrap_or_default())
    }

    pub fn set(&self, grant: &Grant, is_granted: bool) -> Result<(), ConfigError> {
        file::update_json(&self.path, |projects: &mut Projects| {
            let grants = projects.entry(self.root.clone()).or_default();
            grants.retain(|other| other != grant);
            grants.extend(is_granted.then(|| grant.clone()));
        })
    }
}
