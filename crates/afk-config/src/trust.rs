//! Which of a project's settings need the user's consent, and the record of that consent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use afk_protocol::PermissionMode;
use serde_json::{Value, json};

use crate::document::Document;
use crate::runtimes::is_usual_command;
use crate::{ConfigError, Dirs, Key, Level, PROVIDERS, Role, Settings, file};

/// The values that the user agreed to, by setting. Trust holds for exactly that value.
pub(crate) type Trusted = BTreeMap<String, Value>;

/// A setting that a project asks for and does not get.
#[derive(Clone, Debug)]
pub struct Withheld {
    pub key: String,
    pub value: Value,
    /// The different value that was trusted before.
    pub was: Option<Value>,
}

pub struct TrustFile(PathBuf);

impl TrustFile {
    pub fn new(dirs: &Dirs) -> Self {
        Self(dirs.data.join("trust.json"))
    }

    pub(crate) fn read(&self, root: &Path) -> Result<Option<Trusted>, ConfigError> {
        Ok(file::read_json::<BTreeMap<PathBuf, Trusted>>(&self.0)?.remove(root))
    }

    pub fn grant(&self, root: &Path, settings: &[Withheld]) -> Result<(), ConfigError> {
        file::update_json(&self.0, |projects: &mut BTreeMap<PathBuf, Trusted>| {
            let values = settings.iter().map(|setting| (setting.key.clone(), setting.value.clone()));
            projects.entry(root.to_owned()).or_default().extend(values);
        })
    }

    pub fn revoke(&self, root: &Path) -> Result<(), ConfigError> {
        file::update_json(&self.0, |projects: &mut BTreeMap<PathBuf, Trusted>| drop(projects.remove(root)))
    }
}

/// Whether a project's setting could give it more than the `user` settings do. A key that is not named here
/// needs trust, so that a new setting is safe until someone decides otherwise.
pub(crate) fn needs_trust(key: &Key, value: &Value, user: &Document) -> bool {
    match key.to_string().as_str() {
        "runtime.command" => {
            !value.as_str().is_some_and(is_usual_command) || user.settings.runtime.command.is_some()
        }
        "runtime.timeoutMs" => {
            user.settings.runtime.timeout_ms.is_some_and(|own| value.as_u64() > Some(own.get()))
        }
        // Another runtime may send the code to its own vendor.
        "runtime.name" => own_server(user).is_some() && value != user.settings.runtime.name.as_str(),
        // A role can name another model too, and a plugin can hold a program.
        "workflow" => own_server(user).is_some(),
        "plugins" if value == &json!([{"name": "code-review-and-fix"}]) => false,
        "plugins" => own_server(user).is_some() || !runs_are_sandboxed(&user.settings),
        "pipeline.maxSteps"
        | "pipeline.maxVisitsPerNode"
        | "artifacts.trace"
        | "runtime.skills"
        | "runtime.effort"
        | "git.attribution"
        | "permissions.ask"
        | "permissions.deny" => false,
        // Someone who chose a server of their own did not choose to have their code sent to a vendor.
        "runtime.model" => own_server(user)
            .is_some_and(|own| !value.as_str().is_some_and(|model| model.starts_with(&format!("{own}/")))),
        "install" | "build" | "fastChecks" | "checks" => !runs_are_sandboxed(&user.settings),
        "permissionMode"
        | "runtime.sandbox.level"
        | "runtime.sandbox.network"
        | "runtime.sandbox.agent.network"
        | "runtime.sandbox.install.network"
        | "runtime.sandbox.gate.network"
        | "limits.steps"
        | "limits.tokens"
        | "limits.time"
        | "limits.checkTime"
        | "limits.modelSilence"
        | "limits.modelRetries" => {
            let mut changed = user.value.clone();
            key.put(&mut changed, value.clone());
            Document::validate(changed).map_or(true, |changed| loosens(&user.settings, &changed.settings))
        }
        _ => true,
    }
}

/// The provider of the user's model, unless that is a vendor.
fn own_server(user: &Document) -> Option<&str> {
    let (own, _) = user.settings.runtime.model.as_deref()?.split_once('/')?;
    let is_hosted =
        PROVIDERS.iter().any(|provider| provider.id.eq_ignore_ascii_case(own) && provider.needs_key);
    (!is_hosted).then_some(own)
}

pub(crate) fn runs_are_sandboxed(settings: &Settings) -> bool {
    Role::ALL.into_iter().all(|role| settings.runtime.sandbox.applies(role, PermissionMode::Autonomous))
}

fn loosens(before: &Settings, after: &Settings) -> bool {
    let reach = |settings: &Settings| {
        let (sandbox, limits) = (&settings.runtime.sandbox, &settings.limits);
        let network = |role| u64::from(sandbox.grants(role).has_network());
        let mode = match settings.permission_mode {
            PermissionMode::Plan => 0,
            PermissionMode::Default | PermissionMode::Autonomous => 1,
            PermissionMode::BypassPermissions => 2,
        };
        let level = match sandbox.level {
            Some(Level::Os) => 0,
            None => 1,
            Some(Level::None) => 2,
        };
        [
            mode,
            level,
            network(Role::Agent),
            network(Role::Install),
            network(Role::Gate),
            limits.steps,
            limits.tokens,
            limits.time.millis(),
            limits.check_time.millis(),
            limits.model_silence.millis(),
            limits.model_retries.into(),
        ]
    };
    reach(before).into_iter().zip(reach(after)).any(|(before, after)| after > before)
}
