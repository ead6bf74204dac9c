//! The API keys that the user stored with `afk auth`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::{ConfigError, Dirs, file};

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Entry {
    Api { key: String },
}

type Entries = BTreeMap<String, Entry>;

pub struct AuthFile(pub PathBuf);

impl AuthFile {
    pub fn new(dirs: &Dirs) -> Self {
        Self(dirs.data.join("auth.json"))
    }

    pub(crate) fn keys(&self) -> Result<BTreeMap<String, SecretString>, ConfigError> {
        let entries: Entries = file::read_json(&self.0)?;
        Ok(entries.into_iter().map(|(provider, Entry::Api { key })| (provider, key.into())).collect())
    }

    pub fn set(&self, provider: &str, key: &SecretString) -> Result<(), ConfigError> {
        let key = key.expose_secret().trim_start_matches('\u{feff}').trim().to_owned();
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_graphic()) {
            return Err(ConfigError::BadValue(
                "an API key is one word of plain ASCII, and this is not".into(),
            ));
        }
        if self.0.exists() {
            fs::set_permissions(&self.0, Permissions::from_mode(0o600)).map_err(ConfigError::io(&self.0))?;
        }
        file::update_json(&self.0, |entries: &mut Entries| {
            entries.insert(provider.to_owned(), Entry::Api { key });
        })
    }

    /// Returns whether there was such a key.
    pub fn remove(&self, provider: &str) -> Result<bool, ConfigError> {
        let mut removed = false;
        file::update_json(&self.0, |entries: &mut Entries| {
            removed = entries.extract_if(.., |name, _| name.eq_ignore_ascii_case(provider)).count() > 0
        })?;
        Ok(removed)
    }
}
