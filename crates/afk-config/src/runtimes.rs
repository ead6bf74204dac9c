//! The agent programs that afk can drive, and the settings for each.

use std::path::PathBuf;

use afk_protocol::{Check, RuntimeName};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Config, ConfigError};

/// How afk talks with a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Claude,
    Codex,
    /// ACP, with settings of its own around it.
    OpenCode,
    Acp,
}

struct BuiltIn {
    name: &'static str,
    label: &'static str,
    kind: Kind,
    /// The variable that moves its folder, the usual place of that below the home folder, and its login there.
    login: [&'static str; 3],
}

const BUILT_IN: [BuiltIn; 3] = [
    BuiltIn {
        name: "claude",
        label: "Claude Code",
        kind: Kind::Claude,
        login: ["CLAUDE_CONFIG_DIR", ".claude", ".credentials.json"],
    },
    BuiltIn {
        name: "codex",
        label: "Codex",
        kind: Kind::Codex,
        login: ["CODEX_HOME", ".codex", "auth.json"],
    },
    BuiltIn {
        name: "opencode",
        label: "OpenCode",
        kind: Kind::OpenCode,
        login: ["XDG_DATA_HOME", ".local/share", "opencode/auth.json"],
    },
];

/// An entry of `runtimes`. A name that is not built in is an ACP agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
pub struct ProgramSettings {
    /// The program, with any arguments.
    pub command: Option<Check>,
    /// The files and folders of its login, which no other runtime sees.
    pub login: Vec<PathBuf>,
    /// OpenCode may start in a project that has settings for it, and so run that project's plugins.
    pub project_plugins: bool,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub name: RuntimeName,
    pub label: String,
    pub kind: Kind,
    pub argv: Vec<String>,
    /// The user's own folder of it, for one that is built in.
    pub home: Option<PathBuf>,
    /// These need not exist.
    pub login: Vec<PathBuf>,
}

impl Config {
    /// All but the native one.
    pub fn programs(&self) -> Vec<Program> {
        let added = self.settings.runtimes.keys().filter(|name| built_in(name).is_none()).cloned();
        let names = BUILT_IN.iter().map(|known| RuntimeName::from(known.name)).chain(added);
        names.filter_map(|name| self.program(&name).ok()).collect()
    }

    pub fn program(&self, name: &RuntimeName) -> Result<Program, ConfigError> {
        let (known, settings) =
            (built_in(name), self.settings.runtimes.get(name).cloned().unwrap_or_default());
        let is_its = self.command_is_for.is_native() || self.command_is_for == *name;
        let argv = match settings.command.or(self.settings.runtime.command.clone().filter(|_| is_its)) {
            Some(Check::Program { command, args }) => [vec![command], args].concat(),
            Some(Check::Shell(line)) => {
                let is_a_file = self.dirs.expand(line.as_ref(), &self.project.root).is_file();
                shlex::split(&line).filter(|_| !is_a_file).unwrap_or_else(|| vec![line])
            }
            None => Vec::from_iter(known.map(|known| known.name.to_owned())),
        };
        if argv.is_empty() || name.is_native() {
            return Err(ConfigError::UnknownRuntime(name.to_string()));
        }
        let home = known.map(|BuiltIn { login: [variable, usual, _], .. }| {
            self.env.absolute_path(variable).unwrap_or_else(|| self.dirs.home.join(usual))
        });
        let usual = home.as_ref().zip(known).map(|(home, known)| home.join(known.login[2]));
        let named = settings.login.iter().map(|path| self.dirs.expand(path, &self.dirs.home));
        Ok(Program {
            name: name.clone(),
            label: known.map_or(name.as_str(), |known| known.label).to_owned(),
            kind: known.map_or(Kind::Acp, |known| known.kind),
            argv,
            login: usual.into_iter().chain(named).collect(),
            home,
        })
    }
}

fn built_in(name: &RuntimeName) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|known| known.name == name.as_str())
}

/// Whether a command is only the usual name of a built-in runtime's program, and so says nothing new.
pub(crate) fn is_usual_command(command: &str) -> bool {
    BUILT_IN.iter().any(|known| known.name == command)
}
