//! The protocols of other runtimes. Each turns lines of JSON into the same signals, and does no I/O of its own.

mod acp;
mod claude;
mod codex;
mod opencode;
mod rpc;

use std::collections::VecDeque;
use std::path::Path;

use afk_config::{Config, Kind};
use afk_llm::{File, RequestError};
use afk_protocol::{CallId, Effort, PermissionMode, Task, TaskStatus, ToolCall, Usage};
use afk_tools::{Deed, Yield};
use afk_workspace::{Lodging, Policy, WorkspaceError};
use serde_json::Value;

use super::Access;

/// What a program says, in afk's terms.
#[derive(Debug)]
pub(super) enum Signal {
    /// Its session is open.
    Ready,
    /// More of the reply.
    Text(String),
    Reasoning(String),
    /// What has come of the reply so far is void.
    Restart,
    Call(ToolCall),
    /// The end of a running command's output.
    Output(String),
    /// `ticket` is what the answer must name.
    Permission {
        ticket: Value,
        call: CallId,
        deeds: Vec<Deed>,
    },
    Result {
        call: CallId,
        output: String,
        is_error: bool,
        yielded: Option<Yield>,
    },
    /// These two count only where no relay sees the requests.
    Used {
        model: Option<String>,
        usage: Option<Usage>,
    },
    Retry(String),
    Warning(String),
    /// The turn is over; or before `Ready`, the session could not be opened.
    Ended(Result<(), RequestError>),
}

#[derive(Default)]
pub(super) struct Outbox {
    /// For the program.
    pub lines: Vec<Value>,
    pub signals: VecDeque<Signal>,
}

impl Outbox {
    fn send(&mut self, line: Value) {
        self.lines.push(line);
    }

    fn signal(&mut self, signal: Signal) {
        self.signals.push_back(signal);
    }

    fn call(&mut self, id: &str, name: &str, arguments: &Value) {
        let (id, name, arguments) = (CallId::new(id), name.to_owned(), arguments.to_string());
        self.signal(Signal::Call(ToolCall { id, name, arguments }));
    }
}

pub(super) struct Prompt {
    pub text: String,
    pub images: Vec<File>,
}

pub(super) trait Dialect: Send + Sync {
    fn open(&mut self, out: &mut Outbox);

    fn hear(&mut self, message: &Value, out: &mut Outbox);

    fn say(&mut self, prompt: Prompt, out: &mut Outbox);

    fn allow(&mut self, ticket: &Value, out: &mut Outbox);

    /// Returns whether the model learns the reason and goes on. Otherwise the turn must be interrupted.
    fn refuse(&mut self, ticket: &Value, reason: &str, out: &mut Outbox) -> bool;

    fn interrupt(&mut self, out: &mut Outbox);

    /// The program's own name for the session, and the files that hold it: their folder, and how their names end.
    fn session(&self) -> Option<(&str, &'static str, Vec<String>)>;

    /// Whether it asks before each call that can change a file.
    fn asks_first(&self) -> bool {
        true
    }
}

/// All that a program is started with.
pub(super) struct Setting<'a> {
    pub config: &'a Config,
    pub access: &'a Access,
    pub lodging: &'a Lodging,
    pub workdir: &'a Path,
    pub policy: &'a Policy,
    pub mode: PermissionMode,
    pub effort: Option<Effort>,
    pub instructions: &'a str,
    /// The relay is below `/v1` here, and afk's tools are at `/mcp`.
    pub origin: &'a str,
    pub token: &'a str,
    pub resumed: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Launch {
    pub arguments: Vec<String>,
    pub env: Vec<(String, String)>,
}

impl Launch {
    fn add(&mut self, arguments: &[&str]) {
        self.arguments.extend(arguments.iter().map(|argument| (*argument).to_owned()));
    }

    pub(super) fn set(&mut self, name: &str, value: impl ToString) {
        self.env.push((name.to_owned(), value.to_string()));
    }
}

pub(super) fn prepare(setting: &Setting<'_>) -> Result<(Launch, Box<dyn Dialect>), WorkspaceError> {
    Ok(match setting.access.program.kind {
        Kind::Claude => (claude::launch(setting)?, Box::new(claude::Claude::new(setting))),
        Kind::Codex => (codex::launch(setting), Box::new(codex::Codex::new(setting))),
        Kind::OpenCode => (opencode::launch(setting)?, Box::new(acp::Acp::new(setting))),
        Kind::Acp => (acp::launch(setting), Box::new(acp::Acp::new(setting))),
    })
}

/// What of the user's own folder of the program it gets to read: instructions, and no settings or history.
pub(super) fn shared_files(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Claude => &["CLAUDE.md", "agents", "commands", "rules", "skills"],
        Kind::Codex => &["AGENTS.md"],
        Kind::OpenCode | Kind::Acp => &[],
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// As afk's own tools would show it.
fn shown(path: &str, workdir: &Path) -> String {
    Path::new(path).strip_prefix(workdir).unwrap_or(Path::new(path)).display().to_string()
}

/// `field` holds an entry's text.
fn tasks(entries: &Value, field: &str) -> Yield {
    let task = |entry: &Value| {
        let status = match text(&entry["status"]) {
            "completed" => TaskStatus::Completed,
            "in_progress" | "inProgress" => TaskStatus::InProgress,
            _ => TaskStatus::Pending,
        };
        Task { text: text(&entry[field]).to_owned(), status }
    };
    Yield::Tasks(list(entries).iter().map(task).collect())
}

/// A plan that came with no call, as one of afk's own task list.
fn plan(entries: &Value, field: &str, out: &mut Outbox) {
    let call = CallId::random();
    out.call(call.as_str(), "task_list", &serde_json::json!({}));
    out.signal(Signal::Result {
        call,
        output: String::new(),
        is_error: false,
        yielded: Some(tasks(entries, field)),
    });
}
