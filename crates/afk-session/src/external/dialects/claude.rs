//! Claude Code, over its stream of JSON.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use afk_llm::{Failure, RequestError};
use afk_protocol::{CallId, Usage};
use afk_tools::{Deed, Yield};
use afk_workspace::WorkspaceError;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Dialect, Launch, Outbox, Prompt, Setting, Signal, count, list, shown, tasks, text};
use crate::external::access::CLAUDE_LOGIN;

/// These need its own interface, or would go on working between afk's turns.
const WITHOUT: &str = "AskUserQuestion,EnterPlanMode,ExitPlanMode,EnterWorktree,ExitWorktree,ScheduleWakeup,\
                       CronCreate,CronDelete,CronList,Monitor,Workflow,RemoteTrigger";
const OWN_TOOLS: &str = "mcp__afk__";
const OPENING: &str = "open";

pub(super) fn launch(setting: &Setting<'_>) -> Result<Launch, WorkspaceError> {
    let Setting { config, access, lodging, origin, token, .. } = setting;
    let file = |name: &str, content: &str| {
        Ok(lodging.put(Path::new(name), content.as_bytes())?.display().to_string())
    };
    let headers = json!({"Authorization": format!("Bearer {token}")});
    let server =
        json!({"type": "http", "url": format!("{origin}/mcp"), "headers": headers, "alwaysLoad": true});

    let mut launch = Launch::default();
    launch.add(&["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]);
    launch.add(&[
        "--include-partial-messages",
        "--permission-mode",
        "default",
        "--permission-prompt-tool",
        "stdio",
    ]);
    // A repository's own settings could allow commands, run hooks or send the login elsewhere.
    launch.add(&["--setting-sources", "user", "--strict-mcp-config"]);
    launch.add(&["--mcp-config", &file("afk.json", &json!({"mcpServers": {"afk": server}}).to_string())?]);
    launch.add(&["--append-system-prompt-file", &file("afk.md", setting.instructions)?]);
    launch.add(&["--disallowedTools", WITHOUT]);
    // It runs what it takes to be harmless without asking, which the user's rules may not allow.
    let rules = &config.settings.permissions;
    if !rules.ask.is_empty() || !rules.deny.is_empty() {
        launch.add(&["--settings", &json!({"permissions": {"ask": ["Bash"]}}).to_string()]);
    }
    let effort = setting.effort.map(|effort| effort.name());
    for (flag, value) in [("--model", access.model_id()), ("--effort", effort), ("--resume", setting.resumed)]
    {
        value.into_iter().for_each(|value| launch.add(&[flag, value]));
    }

    launch.set("CLAUDE_CONFIG_DIR", lodging.path().display());
    // So that the transcript's place does not depend on the checkout's, and it is whole when a turn ends.
    launch.set("CLAUDE_CODE_PROJECT_DIR_NAME", "afk");
    launch.set("CLAUDE_CODE_EAGER_FLUSH", "1");
    for name in ["NONESSENTIAL_TRAFFIC", "BACKGROUND_TASKS", "AUTO_MEMORY"] {
        launch.set(&format!("CLAUDE_CODE_DISABLE_{name}"), "1");
    }
    match (&access.connection, config.env.get(CLAUDE_LOGIN)) {
        (Some(_), _) => {
            launch.set("ANTHROPIC_BASE_URL", origin);
            launch.set("ANTHROPIC_API_KEY", token);
        }
        (None, login) => login.into_iter().for_each(|login| launch.set(CLAUDE_LOGIN, login)),
    }
    Ok(launch)
}

#[derive(Default)]
pub(super) struct Claude {
    workdir: PathBuf,
    session: Option<String>,
    /// The name and input of each call that has no result yet.
    calls: HashMap<String, (String, Value)>,
    /// The model of the reply that is streaming, and what its prompt used.
    streaming: Option<(String, Usage)>,
    counted: HashSet<String>,
    has_streamed_text: bool,
    resets_at: Option<Timestamp>,
    is_out_of_quota: bool,
}

impl Claude {
    pub(super) fn new(setting: &Setting<'_>) -> Self {
        Self { workdir: setting.workdir.to_owned(), ..Self::default() }
    }

    fn stream(&mut self, event: &Value, out: &mut Outbox) {
        let delta = &event["delta"];
        match (text(&event["type"]), text(&delta["type"])) {
            ("message_start", _) => self.streaming = Some(used_by(&event["message"])),
            ("message_delta", _) if let Some((model, usage)) = self.streaming.take() => {
                let usage = Usage { output: count(&event["usage"]["output_tokens"]), ..usage };
                out.signal(Signal::Used { model: Some(model), usage: Some(usage) });
            }
            (_, "text_delta") => {
                self.has_streamed_text = true;
                out.signal(Signal::Text(text(&delta["text"]).to_owned()));
            }
            (_, "thinking_delta") => out.signal(Signal::Reasoning(text(&delta["thinking"]).to_owned())),
            _ => {}
        }
    }

    /// `is_own` is false for a sub-agent's, whose calls are shown and whose words are not.
    fn block(&mut self, block: &Value, is_own: bool, out: &mut Outbox) {
        let (id, name, input) = (text(&block["id"]), text(&block["name"]), &block["input"]);
        match text(&block["type"]) {
            "text" if is_own && !std::mem::take(&mut self.has_streamed_text) => {
                out.signal(Signal::Text(text(&block["text"]).to_owned()));
            }
            "tool_use" if !name.starts_with(OWN_TOOLS) => {
                let mut arguments = input.clone();
                if let Some(path) =
                    arguments.as_object_mut().and_then(|fields| fields.shift_remove("file_path"))
                {
                    arguments["path"] = shown(text(&path), &self.workdir).into();
                }
                out.call(id, our_name(name), &arguments);
                self.calls.insert(id.to_owned(), (name.to_owned(), input.clone()));
            }
            "tool_result" => self.result(block, out),
            _ => {}
        }
    }

    fn result(&mut self, block: &Value, out: &mut Outbox) {
        let id = text(&block["tool_use_id"]);
        let Some((name, input)) = self.calls.remove(id) else { return };
        let parts = list(&block["content"]).iter().map(|part| text(&part["text"]));
        let output =
            block["content"].as_str().map_or_else(|| parts.collect::<Vec<_>>().join("\n"), str::to_owned);
        let (path, is_error) = (shown(text(&input["file_path"]), &self.workdir), block["is_error"] == true);
        let field = |name: &str| text(&input[name]).to_owned();
        let yielded = match name.as_str() {
            _ if is_error => None,
            "Edit" => Some(Yield::Change { path, old: field("old_string"), new: field("new_string") }),
            "Write" => Some(Yield::Change { path, old: String::new(), new: field("content") }),
            "TodoWrite" => Some(tasks(&input["todos"], "content")),
            _ => None,
        };
        out.signal(Signal::Result { call: CallId::new(id), output, is_error, yielded });
    }

    fn request(&mut self, id: &Value, request: &Value, out: &mut Outbox) {
        let (tool, input) = (text(&request["tool_name"]), &request["input"]);
        let ticket = json!({"id": id, "input": input});
        let path = ["file_path", "notebook_path", "path"].iter().find_map(|name| input[name].as_str());
        let deeds = match (tool, input["command"].as_str(), path.map(PathBuf::from)) {
            _ if request["subtype"] != "can_use_tool" => {
                let response =
                    json!({"subtype": "error", "request_id": id, "error": "afk does not offer this"});
                return out.send(json!({"type": "control_response", "response": response}));
            }
            _ if tool.starts_with(OWN_TOOLS) => return self.allow(&ticket, out),
            (_, Some(command), _) => vec![Deed::Run(command.to_owned())],
            ("Read" | "Glob" | "Grep", _, Some(path)) => vec![Deed::Read(path)],
            (_, _, path) => Vec::from_iter(path.map(Deed::Write)),
        };
        out.signal(Signal::Permission { ticket, call: CallId::new(text(&request["tool_use_id"])), deeds });
    }

    /// A spent quota ends with the subtype `success` too.
    fn end(&mut self, result: &Value) -> Result<(), RequestError> {
        let is_out_of_quota = std::mem::take(&mut self.is_out_of_quota) || result["api_error_status"] == 429;
        self.calls.clear();
        self.counted.clear();
        if result["is_error"] != true {
            return Ok(());
        }
        let said = [&result["result"]].into_iter().chain(list(&result["errors"])).filter_map(Value::as_str);
        let resets_in =
            self.resets_at.and_then(|time| Duration::try_from(Timestamp::now().duration_until(time)).ok());
        let failure = if is_out_of_quota { Failure::Quota { resets_in } } else { Failure::Rejected };
        Err(RequestError { failure, message: said.collect::<Vec<_>>().join("; ") })
    }
}

impl Dialect for Claude {
    fn open(&mut self, out: &mut Outbox) {
        out.send(
            json!({"type": "control_request", "request_id": OPENING, "request": {"subtype": "initialize"}}),
        );
    }

    fn hear(&mut self, message: &Value, out: &mut Outbox) {
        if let (None, Some(id)) = (&self.session, message["session_id"].as_str()) {
            self.session = Some(id.to_owned());
        }
        let is_own = message["parent_tool_use_id"].is_null();
        match text(&message["type"]) {
            "control_response" if message["response"]["request_id"] == OPENING => out.signal(Signal::Ready),
            "control_request" => self.request(&message["request_id"], &message["request"], out),
            "stream_event" if is_own => self.stream(&message["event"], out),
            // An error comes as if the model had said it.
            "assistant" if message["error"].is_string() => {
                self.is_out_of_quota = matches!(text(&message["error"]), "rate_limit" | "billing_error");
            }
            kind @ ("assistant" | "user") => {
                // A sub-agent's replies do not stream, and each comes once for each of its blocks.
                if kind == "assistant" && !is_own && self.counted.insert(message["message"]["id"].to_string())
                {
                    let (model, usage) = used_by(&message["message"]);
                    out.signal(Signal::Used { model: Some(model), usage: Some(usage) });
                }
                for block in list(&message["message"]["content"]) {
                    self.block(block, is_own && kind == "assistant", out);
                }
            }
            "system" if message["subtype"] == "api_retry" => {
                self.has_streamed_text = false;
                out.signal(Signal::Restart);
                out.signal(Signal::Retry(format!(
                    "{} ({})",
                    text(&message["error"]),
                    message["error_status"]
                )));
            }
            "rate_limit_event" => {
                let second = message["rate_limit_info"]["resetsAt"].as_i64();
                self.resets_at = second.and_then(|second| Timestamp::from_second(second).ok());
            }
            "result" => out.signal(Signal::Ended(self.end(message))),
            _ => {}
        }
    }

    fn say(&mut self, Prompt { text, images }: Prompt, out: &mut Outbox) {
        let image = |file: &afk_llm::File| {
            let source = json!({"type": "base64", "media_type": file.media_type, "data": file.base64()});
            json!({"type": "image", "source": source})
        };
        // With a slash in front, it would take the text for one of its own commands.
        let text = if text.starts_with('/') { format!(" {text}") } else { text };
        let content: Vec<Value> =
            images.iter().map(image).chain([json!({"type": "text", "text": text})]).collect();
        self.has_streamed_text = false;
        out.send(json!({"type": "user", "message": {"role": "user", "content": content}}));
    }

    fn allow(&mut self, ticket: &Value, out: &mut Outbox) {
        respond(ticket, json!({"behavior": "allow", "updatedInput": ticket["input"]}), out);
    }

    fn refuse(&mut self, ticket: &Value, reason: &str, out: &mut Outbox) -> bool {
        respond(ticket, json!({"behavior": "deny", "message": reason}), out);
        true
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        out.send(
            json!({"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}}),
        );
    }

    fn session(&self) -> Option<(&str, &'static str, Vec<String>)> {
        let id = self.session.as_deref()?;
        Some((id, "projects", vec![format!("/{id}.jsonl")]))
    }
}

/// The model of a reply, and what that has used so far.
fn used_by(reply: &Value) -> (String, Usage) {
    let tokens = |kind: &str| count(&reply["usage"][kind]);
    let usage = Usage {
        input: tokens("input_tokens"),
        output: tokens("output_tokens"),
        cache_read: tokens("cache_read_input_tokens"),
        cache_write: tokens("cache_creation_input_tokens"),
    };
    (text(&reply["model"]).to_owned(), usage)
}

fn respond(ticket: &Value, verdict: Value, out: &mut Outbox) {
    let response = json!({"subtype": "success", "request_id": ticket["id"], "response": verdict});
    out.send(json!({"type": "control_response", "response": response}));
}

fn our_name(tool: &str) -> &str {
    match tool {
        "Bash" => "bash",
        "Read" => "read_file",
        "Write" => "write_file",
        "Edit" => "edit_file",
        "Glob" => "glob",
        "Grep" => "grep",
        "TodoWrite" => "task_list",
        other => other,
    }
}
