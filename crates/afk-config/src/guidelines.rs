//! The user's own instructions to the agent, for every project.

use std::path::PathBuf;

use crate::{ConfigError, Dirs, file};

/// They are sent with every request.
const MAX_BYTES: usize = 64 << 10;

pub struct Guidelines(PathBuf);

impl Guidelines {
    pub fn new(dirs: &Dirs) -> Self {
        Self(dirs.config.join("AGENTS.md"))
    }

    pub fn read(&self) -> Result<String, ConfigError> {
        Ok(file::read(&self.0)?.replace("\r\n", "\n"))
    }

    pub fn for_the_agent(&self) -> Result<String, ConfigError> {
        match self.read()? {
            text if text.len() > MAX_BYTES => {
                Err(ConfigError::invalid(&self.0, "larger than the limit of 64 KiB"))
            }
            text => Ok(text),
        }
    }

    pub fn write(&self, text: &str) -> Result<(), ConfigError> {
        if text.len() > MAX_BYTES {
            return Err(ConfigError::BadValue("guidelines can be 64 KiB at most".to_owned()));
        }
        file::update(&self.0, |_| Ok(text.to_owned()))
    }
}
