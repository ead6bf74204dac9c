//! The schema that the user's and the project's settings share.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU64};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use afk_protocol::{Attribution, Check, Effort, Gate, Limits, PermissionMode, RuntimeName};
use afk_workflow::{PipelineSettings, PluginRef, WorkflowSettings};
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Api;
use crate::runtimes::ProgramSettings;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct Settings {
    pub permission_mode: PermissionMode,
    pub permissions: CommandRules,
    pub install: Vec<Check>,
    pub build: Vec<Check>,
    pub fast_checks: Vec<Check>,
    pub checks: Vec<Check>,
    pub runtime: RuntimeSettings,
    /// The programs of the runtimes, by name.
    pub runtimes: BTreeMap<RuntimeName, ProgramSettings>,
    /// Names of built-in ones, or folders with an `afk-dev.plugin.json`.
    pub plugins: Vec<PluginRef>,
    pub workflow: Option<WorkflowSettings>,
    pub pipeline: PipelineSettings,
    pub artifacts: ArtifactSettings,
    pub limits: LimitSettings,
    pub git: GitSettings,
    pub providers: BTreeMap<String, ProviderSettings>,
    /// Corrections and additions to the catalogue, by `provider/name`.
    pub models: BTreeMap<String, ModelSettings>,
}

/// Each rule is the first words of a command, in which `*` stands for any characters.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct CommandRules {
    pub allow: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub deny: Vec<Rule>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct Rule {
    pub text: String,
    pub words: Vec<String>,
}

impl TryFrom<String> for Rule {
    type Error = String;

    /// A rule that could never match is refused, since the user would believe it to hold.
    fn try_from(text: String) -> Result<Self, String> {
        let words = shlex::split(&text.replace(char::is_whitespace, " ")).filter(|words| !words.is_empty());
        let is_simple = |words: &Vec<String>| {
            !words[0].contains('(')
                && !words.iter().any(|word| ["|", "||", "&&", ";"].contains(&word.as_str()))
        };
        match words.filter(is_simple) {
            Some(words) => Ok(Self { text, words }),
            None => Err(format!("`{text}` is not the first words of one command, such as `git push`")),
        }
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.text
    }
}

impl Settings {
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(Self)
    }

    pub fn gate(&self) -> Gate {
        let Self { install, build, fast_checks, checks, .. } = self.clone();
        Gate { install, build, fast_checks, checks }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct RuntimeSettings {
    pub name: RuntimeName,
    /// The program of the runtime that is named beside it.
    pub command: Option<Check>,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    /// For each turn.
    pub timeout_ms: Option<NonZeroU64>,
    /// Names or folders of skills that every agent is given.
    pub skills: Vec<String>,
    pub sandbox: SandboxSettings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct SandboxSettings {
    pub level: Option<Level>,
    pub backend: Option<SandboxBackend>,
    network: Option<Network>,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    env: Vec<String>,
    sockets: Vec<PathBuf>,
    agent: Grants,
    install: Grants,
    gate: Grants,
}

/// For the commits that land. Git's own identity fills in what is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct GitSettings {
    pub name: Option<String>,
    pub email: Option<String>,
    pub attribution: Attribution,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct ArtifactSettings {
    /// By default, only a run that has failed leaves one.
    pub trace: Option<Trace>,
}

/// Who a sandbox is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Agent,
    Install,
    Gate,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Agent, Self::Install, Self::Gate];
}

/// What a sandbox allows beyond its defaults.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Grants {
    pub network: Option<Network>,
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub env: Vec<String>,
    pub sockets: Vec<PathBuf>,
}

impl Grants {
    pub fn has_network(&self) -> bool {
        self.network != Some(Network::None)
    }
}

impl SandboxSettings {
    /// The grants for every role together with this role's own.
    pub fn grants(&self, role: Role) -> Grants {
        let own = match role {
            Role::Agent => &self.agent,
            Role::Install => &self.install,
            Role::Gate => &self.gate,
        };
        Grants {
            network: own.network.or(self.network),
            read: [&self.read[..], &own.read].concat(),
            write: [&self.write[..], &own.write].concat(),
            env: [&self.env[..], &own.env].concat(),
            sockets: [&self.sockets[..], &own.sockets].concat(),
        }
    }

    /// Plan mode and a closed network have nothing else to enforce them, so they outrank `level`.
    pub fn applies(&self, role: Role, mode: PermissionMode) -> bool {
        if mode == PermissionMode::Plan || !self.grants(role).has_network() {
            return true;
        }
        match self.level {
            Some(level) => level == Level::Os,
            None => mode != PermissionMode::BypassPermissions,
        }
    }
}

/// An enum that is one word in a settings file, in any letter case.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(!try_from)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),*
        }

        impl $name {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }
        }

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                match text.to_ascii_lowercase().as_str() {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(format!("`{text}` is not one of {}", [$($word),*].join(", "))),
                }
            }
        }
    };
}
pub(crate) use words;

words!(Level { Os = "os", None = "none" });
words!(Trace { Off = "off", On = "on", OnFailure = "on-failure" });
words!(Network { Full = "full", None = "none" });
words!(SandboxBackend { Bwrap = "bwrap", Landlock = "landlock", SandboxExec = "sandbox-exec" });

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct LimitSettings {
    pub steps: u64,
    pub tokens: u64,
    pub time: Span,
    /// For each command of the gate.
    pub check_time: Span,
    /// How long a model may send nothing. A local model can take minutes over a long prompt.
    pub model_silence: Span,
    pub model_retries: u32,
    /// How many runs work at once, over all projects.
    pub slots: NonZeroU8,
    /// For the checkouts that are kept warm between runs, in gigabytes.
    pub checkout_gb: u32,
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            steps: 1_000,
            tokens: 20_000_000,
            time: Span(Duration::from_hours(4)),
            check_time: Span(Duration::from_mins(30)),
            model_silence: Span(Duration::from_mins(5)),
            model_retries: 6,
            slots: NonZeroU8::MIN.saturating_add(3),
            checkout_gb: 20,
        }
    }
}

impl LimitSettings {
    pub fn allowance(&self) -> Limits {
        Limits { steps: self.steps, tokens: self.tokens, time_ms: self.time.millis() }
    }
}

/// A length of time as people write it: `90s`, `30m`, `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct Span(pub Duration);

impl Span {
    const LONGEST: Duration = Duration::from_hours(24 * 365);

    pub fn millis(self) -> u64 {
        self.0.as_millis() as u64
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let signed: Option<SignedDuration> = text.trim().to_ascii_lowercase().parse().ok();
        signed
            .filter(SignedDuration::is_positive)
            .map(|span| Self(span.unsigned_abs().min(Self::LONGEST)))
            .ok_or_else(|| format!("`{text}` is not a length of time such as 90s, 30m or 2h"))
    }
}

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Span> for String {
    fn from(span: Span) -> Self {
        format!("{:#}", SignedDuration::from_millis(span.millis() as i64))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ProviderSettings {
    pub base_url: Option<String>,
    pub api: Option<Api>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ModelSettings {
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub price: Option<Price>,
}

/// US dollars for a million tokens. Cached tokens with no price of their own cost as much as `input`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", expecting = "an object with input and output")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}
