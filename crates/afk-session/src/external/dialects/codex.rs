//! Codex, as its app server.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use afk_llm::{Failure, RequestError};
use afk_protocol::{CallId, PermissionMode, Usage};
use afk_tools::{Deed, Yield};
use afk_workspace::Policy;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::rpc::{self, Incoming, Peer};
use super::{Dialect, Launch, Outbox, Prompt, Setting, Signal, count, list, plan, shown, text};

const TOKEN: &str = "AFK_SESSION_TOKEN";
const TAIL_BYTES: usize = 2_000;
const OFF: [&str; 9] = [
    "allow_login_shell",
    "analytics.enabled",
    "check_for_update_on_startup",
    "features.daemon_updates",
    // A goal starts turns between afk's.
    "features.goals",
    "features.plugins",
    "features.shell_snapshot",
    // What is typed into a running shell would pass by the rules and the transcript.
    "features.unified_exec_tty",
    "feedback.enabled",
];

pub(super) fn launch(setting: &Setting<'_>) -> Launch {
    let Setting { origin, workdir, .. } = setting;
    // A JSON string is a TOML string too.
    let folder = json!(workdir.to_string_lossy());
    let mut settings = vec![
        format!("mcp_servers.afk={{url='{origin}/mcp', bearer_token_env_var='{TOKEN}', required=true}}"),
        "mcp_servers.afk.default_tools_approval_mode='approve'".to_owned(),
        // Else it loads the repository's own settings, hooks and servers.
        format!("projects={{{folder}={{trust_level='untrusted'}}}}"),
        // afk gives it the project's instructions, and decides on the network.
        "project_doc_max_bytes=0".to_owned(),
        "sandbox_workspace_write.network_access=true".to_owned(),
    ];
    settings.extend(OFF.map(|name| format!("{name}=false")));
    if setting.access.connection.is_some() {
        let provider =
            format!("{{name='afk', base_url='{origin}/v1', env_key='{TOKEN}', wire_api='responses'}}");
        settings.extend(["model_provider='afk'".to_owned(), format!("model_providers.afk={provider}")]);
    }
    let mut launch = Launch::default();
    launch.add(&["app-server"]);
    settings.iter().for_each(|setting| launch.add(&["--config", setting]));
    launch.set("CODEX_HOME", setting.lodging.path().display());
    launch.set(TOKEN, setting.token);
    launch
}

#[derive(Default)]
pub(super) struct Codex {
    peer: Peer,
    workdir: PathBuf,
    /// For `thread/start` or `thread/resume`.
    terms: Value,
    effort: Option<&'static str>,
    asks_first: bool,
    thread: Option<String>,
    model: Option<String>,
    turn: Option<String>,
    is_interrupted: bool,
    /// The files that each open change would write.
    changes: HashMap<String, Vec<Deed>>,
    has_streamed_text: bool,
    tail: String,
    resets_at: Option<Timestamp>,
}

impl Codex {
    pub(super) fn new(setting: &Setting<'_>) -> Self {
        let rules = &setting.config.settings.permissions;
        let has_no_questions =
            setting.mode == PermissionMode::Autonomous && rules.ask.is_empty() && rules.deny.is_empty();
        // Where its own sandbox stops a part of an approved command, Codex runs the whole command again without.
        // So it keeps that only where the first try can do nothing, or where nothing needs approving.
        let (sandbox, approval) = match setting.policy {
            Policy::Sandboxed { is_read_only: true, .. } => ("read-only", "untrusted"),
            Policy::Unconfined if has_no_questions => ("workspace-write", "never"),
            _ => ("danger-full-access", "untrusted"),
        };
        let mut terms = json!({
            "cwd": setting.workdir.to_string_lossy(),
            "model": setting.access.model_id(),
            "modelProvider": if setting.access.connection.is_some() { "afk" } else { "openai" },
            "approvalPolicy": approval,
            "sandbox": sandbox,
            "developerInstructions": setting.instructions,
        });
        if let Some(id) = setting.resumed {
            (terms["threadId"], terms["excludeTurns"]) = (id.into(), true.into());
        }
        let effort = setting.effort.map(|effort| effort.name());
        Self {
            workdir: setting.workdir.to_owned(),
            terms,
            effort,
            asks_first: approval != "never",
            ..Self::default()
        }
    }

    fn response(&mut self, method: &str, result: &Value, out: &mut Outbox) {
        match method {
            "initialize" => {
                rpc::notify("initialized", json!({}), out);
                let method =
                    if self.terms["threadId"].is_string() { "thread/resume" } else { "thread/start" };
                self.peer.call(method, self.terms.take(), out);
            }
            "thread/start" | "thread/resume" => {
                self.thread = Some(text(&result["thread"]["id"]).to_owned());
                self.model = result["model"].as_str().map(str::to_owned);
                out.signal(Signal::Ready);
            }
            _ => {}
        }
    }

    fn notification(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        // A sub-agent has a thread of its own, whose calls are shown and whose words are not.
        let is_own = params["threadId"].as_str().is_none_or(|id| Some(id) == self.thread.as_deref());
        let delta = || text(&params["delta"]).to_owned();
        match method {
            "item/started" => self.started(&params["item"], out),
            "item/completed" => self.completed(&params["item"], is_own, out),
            "thread/tokenUsage/updated" => {
                let last = &params["tokenUsage"]["last"];
                let (input, cache_read) = (count(&last["inputTokens"]), count(&last["cachedInputTokens"]));
                let output = count(&last["outputTokens"]);
                let usage =
                    Usage { input: input.saturating_sub(cache_read), output, cache_read, cache_write: 0 };
                out.signal(Signal::Used { model: self.model.clone(), usage: Some(usage) });
            }
            _ if !is_own => {}
            "turn/started" => {
                self.turn = Some(text(&params["turn"]["id"]).to_owned());
                if self.is_interrupted {
                    self.interrupt(out);
                }
            }
            "item/agentMessage/delta" => {
                self.has_streamed_text = true;
                out.signal(Signal::Text(delta()));
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                out.signal(Signal::Reasoning(delta()))
            }
            "item/commandExecution/outputDelta" => {
                self.tail += &delta();
                self.tail.drain(..self.tail.floor_char_boundary(self.tail.len().saturating_sub(TAIL_BYTES)));
                out.signal(Signal::Output(self.tail.clone()));
            }
            "turn/plan/updated" => plan(&params["plan"], "step", out),
            "account/rateLimits/updated" => {
                let windows = ["primary", "secondary"].map(|name| &params["rateLimits"][name]);
                let spent =
                    windows.into_iter().filter(|window| window["usedPercent"].as_f64() >= Some(100.0));
                let latest = spent.filter_map(|window| window["resetsAt"].as_i64()).max();
                self.resets_at = latest.and_then(|second| Timestamp::from_second(second).ok());
            }
            "error" if params["willRetry"] == true => {
                out.signal(Signal::Restart);
                out.signal(Signal::Retry(text(&params["error"]["message"]).to_owned()));
            }
            "turn/completed" => {
                self.turn = None;
                let error = &params["turn"]["error"];
                out.signal(Signal::Ended(if error.is_null() { Ok(()) } else { Err(self.trouble(error)) }));
            }
            _ => {}
        }
    }

    fn started(&mut self, item: &Value, out: &mut Outbox) {
        let id = text(&item["id"]);
        match text(&item["type"]) {
            "commandExecution" => {
                self.tail.clear();
                out.call(id, "bash", &json!({"command": script(text(&item["command"]))}));
            }
            "fileChange" => {
                let ends = list(&item["changes"])
                    .iter()
                    .flat_map(|change| [&change["path"], &change["kind"]["move_path"]]);
                let paths: Vec<&str> = ends.filter_map(Value::as_str).collect();
                let names: Vec<String> = paths.iter().map(|path| shown(path, &self.workdir)).collect();
                out.call(id, "edit_file", &json!({"path": names.join(", ")}));
                self.changes
                    .insert(id.to_owned(), paths.into_iter().map(|path| Deed::Write(path.into())).collect());
            }
            "mcpToolCall" if item["server"] != "afk" => out.call(id, text(&item["tool"]), &item["arguments"]),
            "webSearch" => out.call(id, "web_search", &json!({"query": item["query"]})),
            "imageView" => {
                out.call(id, "read_file", &json!({"path": shown(text(&item["path"]), &self.workdir)}))
            }
            _ => {}
        }
    }

    fn completed(&mut self, item: &Value, is_own: bool, out: &mut Outbox) {
        let (id, is_error) = (text(&item["id"]), matches!(text(&item["status"]), "failed" | "declined"));
        let (output, yielded) = match text(&item["type"]) {
            "agentMessage" if is_own => {
                let unstreamed =
                    if std::mem::take(&mut self.has_streamed_text) { "" } else { text(&item["text"]) };
                return out.signal(Signal::Text(format!("{unstreamed}\n\n")));
            }
            "commandExecution" => match (text(&item["aggregatedOutput"]), item["exitCode"].as_i64()) {
                (output, Some(code @ 1..)) => (format!("{output}Exit code {code}"), None),
                (output, _) => (output.to_owned(), None),
            },
            "fileChange" => {
                self.changes.remove(id);
                (text(&item["status"]).to_owned(), (!is_error).then(|| self.patch(list(&item["changes"]))))
            }
            _ => (item["result"]["content"][0]["text"].as_str().unwrap_or_default().to_owned(), None),
        };
        out.signal(Signal::Result { call: CallId::new(id), output, is_error, yielded });
    }

    /// For a file that is added or deleted, `diff` is its content.
    fn patch(&self, changes: &[Value]) -> Yield {
        let hunks = |change: &Value| {
            let marked =
                |sign: char| text(&change["diff"]).lines().map(|line| format!("{sign}{line}\n")).collect();
            match text(&change["kind"]["type"]) {
                "add" => marked('+'),
                "delete" => marked('-'),
                _ => text(&change["diff"]).to_owned(),
            }
        };
        let names: Vec<String> =
            changes.iter().map(|change| shown(text(&change["path"]), &self.workdir)).collect();
        Yield::Patch { path: names.join(", "), hunks: changes.iter().map(hunks).collect() }
    }

    fn trouble(&self, error: &Value) -> RequestError {
        let resets_in =
            self.resets_at.and_then(|time| Duration::try_from(Timestamp::now().duration_until(time)).ok());
        let kind = text(&error["codexErrorInfo"]);
        let is_quota = kind == "usageLimitExceeded" || kind.ends_with("SpendLimitExceeded");
        let failure = if is_quota { Failure::Quota { resets_in } } else { Failure::Rejected };
        RequestError { failure, message: text(&error["message"]).to_owned() }
    }
}

impl Dialect for Codex {
    fn open(&mut self, out: &mut Outbox) {
        let client = json!({"name": "afk", "version": env!("CARGO_PKG_VERSION")});
        self.peer.call("initialize", json!({"clientInfo": client}), out);
    }

    fn hear(&mut self, message: &Value, out: &mut Outbox) {
        match self.peer.sort(message) {
            Incoming::Response(method, Ok(result)) => self.response(method, result, out),
            Incoming::Response("turn/interrupt", Err(_)) | Incoming::Other => {}
            Incoming::Response(_, Err(error)) => out.signal(Signal::Ended(Err(self.trouble(error)))),
            Incoming::Notification(method, params) => self.notification(method, params, out),
            Incoming::Request { id, method, params } => {
                let item = text(&params["itemId"]);
                let deeds = match method {
                    "item/commandExecution/requestApproval" => {
                        vec![Deed::Run(script(text(&params["command"])))]
                    }
                    "item/fileChange/requestApproval" => self.changes.get(item).cloned().unwrap_or_default(),
                    _ => return rpc::decline(id, out),
                };
                out.signal(Signal::Permission { ticket: id.clone(), call: CallId::new(item), deeds });
            }
        }
    }

    fn say(&mut self, Prompt { text, images }: Prompt, out: &mut Outbox) {
        let images = images.iter().map(|file| json!({"type": "image", "url": file.url}));
        let input: Vec<Value> = images.chain([json!({"type": "text", "text": text})]).collect();
        (self.is_interrupted, self.has_streamed_text) = (false, false);
        self.peer.call(
            "turn/start",
            json!({"threadId": self.thread, "input": input, "effort": self.effort}),
            out,
        );
    }

    fn allow(&mut self, ticket: &Value, out: &mut Outbox) {
        rpc::answer(ticket, json!({"decision": "accept"}), out);
    }

    fn refuse(&mut self, ticket: &Value, _: &str, out: &mut Outbox) -> bool {
        rpc::answer(ticket, json!({"decision": "cancel"}), out);
        false
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        self.is_interrupted = true;
        if let Some(turn) = &self.turn {
            self.peer.call("turn/interrupt", json!({"threadId": self.thread, "turnId": turn}), out);
        }
    }

    fn session(&self) -> Option<(&str, &'static str, Vec<String>)> {
        let id = self.thread.as_deref()?;
        Some((id, "sessions", vec![format!("{id}.jsonl")]))
    }

    fn asks_first(&self) -> bool {
        self.asks_first
    }
}

/// What the model wrote, without the shell that Codex puts around it.
fn script(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if shell.ends_with("sh") && ["-c", "-lc"].contains(&flag.as_str()) => {
            script.clone()
        }
        _ => command.to_owned(),
    }
}
