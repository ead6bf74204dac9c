//! Any agent that speaks the Agent Client Protocol.

use std::collections::HashMap;
use std::path::PathBuf;

use afk_config::{Api, Kind, key_variable, url_variable};
use afk_llm::RequestError;
use afk_protocol::CallId;
use afk_tools::{Deed, Yield};
use serde_json::{Value, json};

use super::opencode::DATABASE;
use super::rpc::{self, Incoming, Peer};
use super::{Dialect, Launch, Outbox, Prompt, Setting, Signal, list, plan, shown, tasks, text};

const OWN_TOOLS: [&str; 3] = ["ask_user", "propose_plan", "choose_route"];

/// An agent that takes its provider's usual variables then goes through the relay.
pub(super) fn launch(Setting { access, origin, token, .. }: &Setting<'_>) -> Launch {
    let mut launch = Launch::default();
    if let Some(connection) = &access.connection {
        let path = if connection.api == Api::Messages { "" } else { "/v1" };
        launch.set(&url_variable(&connection.provider), format!("{origin}{path}"));
        launch.set(&key_variable(&connection.provider), token);
    }
    launch
}

/// A call, put together from its updates. It is announced once its arguments are known.
#[derive(Default)]
struct Call {
    fields: serde_json::Map<String, Value>,
    name: String,
    is_announced: bool,
}

#[derive(Default)]
pub(super) struct Acp {
    peer: Peer,
    label: String,
    is_opencode: bool,
    workdir: PathBuf,
    server: Value,
    /// The protocol has no system prompt, so these go before a new session's first message.
    instructions: Option<String>,
    /// The values to choose among the agent's options, by category.
    wishes: Vec<(&'static str, String)>,
    unanswered_wishes: usize,
    capabilities: Value,
    session: Option<String>,
    is_in_turn: bool,
    calls: HashMap<String, Call>,
}

impl Acp {
    pub(super) fn new(setting: &Setting<'_>) -> Self {
        let (program, is_opencode) = (&setting.access.program, setting.access.program.kind == Kind::OpenCode);
        let header = json!({"name": "Authorization", "value": format!("Bearer {}", setting.token)});
        let url = format!("{}/mcp", setting.origin);
        let wishes = [
            ("model", setting.access.model_id()),
            ("thought_level", setting.effort.map(|effort| effort.name())),
        ];
        let is_open =
            |category: &&str| !is_opencode || setting.access.connection.is_none() && *category != "model";
        let wish =
            |(category, value): (_, Option<&str>)| Some((Some(category).filter(is_open)?, value?.to_owned()));
        Self {
            label: program.label.clone(),
            is_opencode,
            workdir: setting.workdir.to_owned(),
            server: json!({"type": "http", "name": "afk", "url": url, "headers": [header]}),
            instructions: (!is_opencode && setting.resumed.is_none())
                .then(|| setting.instructions.to_owned()),
            wishes: wishes.into_iter().filter_map(wish).collect(),
            session: setting.resumed.map(str::to_owned),
            ..Self::default()
        }
    }

    fn lacks(&self, what: &str, out: &mut Outbox) {
        out.signal(Signal::Warning(format!("{} {what}.", self.label)));
    }

    fn response(&mut self, method: &str, result: &Value, out: &mut Outbox) {
        match method {
            "initialize" => {
                self.capabilities = result["agentCapabilities"].clone();
                let servers = Vec::from_iter(
                    (self.capabilities["mcpCapabilities"]["http"] == true).then_some(&self.server),
                );
                if servers.is_empty() {
                    self.lacks(
                        "takes no MCP server over HTTP, so it can neither ask you a question nor judge",
                        out,
                    );
                }
                let mut terms = json!({"cwd": self.workdir.to_string_lossy(), "mcpServers": servers});
                self.session.iter().for_each(|id| terms["sessionId"] = id.as_str().into());
                self.peer.call(
                    if self.session.is_some() { "session/load" } else { "session/new" },
                    terms,
                    out,
                );
            }
            "session/new" | "session/load" => {
                self.session = result["sessionId"].as_str().map(str::to_owned).or(self.session.take());
                for (category, value) in std::mem::take(&mut self.wishes) {
                    self.wish(list(&result["configOptions"]), category, &value, out);
                }
            }
            "session/set_config_option" => self.unanswered_wishes -= 1,
            _ => {
                self.is_in_turn = false;
                self.calls.clear();
                if result["stopReason"] == "end_turn" {
                    out.signal(Signal::Used { model: None, usage: None });
                }
                return out.signal(Signal::Ended(match text(&result["stopReason"]) {
                    "end_turn" | "cancelled" => Ok(()),
                    reason => {
                        Err(RequestError::reported(Some(400), None, &format!("it stopped with `{reason}`")))
                    }
                }));
            }
        }
        if method != "initialize" && self.unanswered_wishes == 0 {
            out.signal(Signal::Ready);
        }
    }

    fn wish(&mut self, options: &[Value], category: &str, wanted: &str, out: &mut Outbox) {
        let option = options.iter().find(|option| option["category"] == category).unwrap_or(&Value::Null);
        let choices = list(&option["options"])
            .iter()
            .flat_map(|entry| [entry].into_iter().chain(list(&entry["options"])));
        let is_wanted = |value: &&str| *value == wanted || value.ends_with(&format!("/{wanted}"));
        match choices.filter_map(|choice| choice["value"].as_str()).find(is_wanted) {
            Some(value) => {
                let choice = json!({"sessionId": self.session, "configId": option["id"], "value": value});
                self.peer.call("session/set_config_option", choice, out);
                self.unanswered_wishes += 1;
            }
            None => self.lacks(&format!("does not offer `{wanted}`, and goes on with its own choice"), out),
        }
    }

    fn update(&mut self, update: &Value, out: &mut Outbox) {
        let chunk = || text(&update["content"]["text"]).to_owned();
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk" => out.signal(Signal::Text(chunk())),
            "agent_thought_chunk" => out.signal(Signal::Reasoning(chunk())),
            "plan" => plan(&update["entries"], "content", out),
            "tool_call" | "tool_call_update" => self.track(update, false, out),
            _ => {}
        }
    }

    fn track(&mut self, update: &Value, is_asking: bool, out: &mut Outbox) {
        let id = text(&update["toolCallId"]);
        let call = self.calls.entry(id.to_owned()).or_default();
        let given = update
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, value)| !value.is_null() && **value != json!([]));
        call.fields.extend(given.map(|(name, value)| (name.clone(), value.clone())));
        if call.name.is_empty() {
            text(&update["title"]).clone_into(&mut call.name);
        }
        let (fields, status) = (Value::Object(call.fields.clone()), text(&update["status"]));
        if fields["kind"] != "execute"
            && OWN_TOOLS.iter().any(|tool| call.name.contains(tool) && call.name.contains("afk"))
        {
            return;
        }
        if (is_asking || !["", "pending"].contains(&status))
            && !std::mem::replace(&mut call.is_announced, true)
        {
            let (name, arguments) = describe(&call.name, &fields, &self.workdir);
            out.call(id, name, &arguments);
            out.signal(Signal::Used { model: None, usage: None });
        }

        let parts = list(&fields["content"]);
        let said = || {
            parts.iter().filter_map(|part| part["content"]["text"].as_str()).collect::<Vec<_>>().join("\n")
        };
        if !["completed", "failed"].contains(&status) {
            return update.get("content").into_iter().for_each(|_| out.signal(Signal::Output(said())));
        }
        let change = parts.iter().find(|part| part["type"] == "diff").map(|diff| Yield::Change {
            path: shown(text(&diff["path"]), &self.workdir),
            old: text(&diff["oldText"]).to_owned(),
            new: text(&diff["newText"]).to_owned(),
        });
        let todos = fields["rawInput"].get("todos").map(|todos| tasks(todos, "content"));
        let is_error = status == "failed"
            || fields["rawOutput"]["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
        let yielded = change.or(todos).filter(|_| !is_error);
        out.signal(Signal::Result { call: CallId::new(id), output: said(), is_error, yielded });
        self.calls.remove(id);
    }

    fn permission(&mut self, id: &Value, params: &Value, out: &mut Outbox) {
        let (asked, ticket) = (&params["toolCall"], json!({"id": id, "options": params["options"]}));
        self.track(asked, true, out);
        let Some(call) = self.calls.get(text(&asked["toolCallId"])).filter(|call| call.is_announced) else {
            return self.allow(&ticket, out);
        };
        let fields = Value::Object(call.fields.clone());
        let deeds = match text(&fields["kind"]) {
            "execute" => vec![Deed::Run(command(&fields))],
            "edit" | "delete" | "move" => paths(&fields).map(|path| Deed::Write(path.into())).collect(),
            _ => paths(&fields).map(|path| Deed::Read(path.into())).collect(),
        };
        out.signal(Signal::Permission { ticket, call: CallId::new(text(&asked["toolCallId"])), deeds });
    }
}

impl Dialect for Acp {
    fn open(&mut self, out: &mut Outbox) {
        let client = json!({"name": "afk", "version": env!("CARGO_PKG_VERSION")});
        self.peer.call(
            "initialize",
            json!({"protocolVersion": 1, "clientCapabilities": {}, "clientInfo": client}),
            out,
        );
    }

    fn hear(&mut self, message: &Value, out: &mut Outbox) {
        match self.peer.sort(message) {
            Incoming::Response(method, Ok(result)) => self.response(method, result, out),
            Incoming::Response(_, Err(error)) => {
                self.is_in_turn = false;
                let detail =
                    error["data"]["details"].as_str().map(|detail| format!(": {detail}")).unwrap_or_default();
                out.signal(Signal::Ended(Err(RequestError::reported(
                    None,
                    None,
                    &format!("{}{detail}", text(&error["message"])),
                ))));
            }
            // Loading a session plays it back.
            Incoming::Notification("session/update", params) if self.is_in_turn => {
                self.update(&params["update"], out)
            }
            Incoming::Request { id, method: "session/request_permission", params } => {
                self.permission(id, params, out)
            }
            // OpenCode sends each edit here too, though afk did not offer that, and then makes it itself.
            Incoming::Request { id, method: "fs/write_text_file", .. } if self.is_opencode => {
                rpc::answer(id, json!({}), out)
            }
            Incoming::Request { id, .. } => rpc::decline(id, out),
            Incoming::Notification(..) | Incoming::Other => {}
        }
    }

    fn say(&mut self, Prompt { text, mut images }: Prompt, out: &mut Outbox) {
        if !images.is_empty() && self.capabilities["promptCapabilities"]["image"] != true {
            self.lacks("takes no images, so it was not shown yours", out);
            images.clear();
        }
        let instructions = self.instructions.take().map(|text| format!("<afk>\n{text}\n</afk>\n\n"));
        // With a slash in front, it would take the text for one of its own commands.
        let lead = instructions.unwrap_or_else(|| if text.starts_with('/') { "> " } else { "" }.to_owned());
        let images = images
            .iter()
            .map(|file| json!({"type": "image", "mimeType": file.media_type, "data": file.base64()}));
        let prompt: Vec<Value> = images.chain([json!({"type": "text", "text": lead + &text})]).collect();
        self.is_in_turn = true;
        self.peer.call("session/prompt", json!({"sessionId": self.session, "prompt": prompt}), out);
    }

    fn allow(&mut self, ticket: &Value, out: &mut Outbox) {
        let of_kind = |kind: &str| list(&ticket["options"]).iter().find(|option| option["kind"] == kind);
        let option = of_kind("allow_once").or_else(|| of_kind("allow_always")).unwrap_or(&Value::Null);
        rpc::answer(
            &ticket["id"],
            json!({"outcome": {"outcome": "selected", "optionId": option["optionId"]}}),
            out,
        );
    }

    fn refuse(&mut self, ticket: &Value, _: &str, out: &mut Outbox) -> bool {
        rpc::answer(&ticket["id"], json!({"outcome": {"outcome": "cancelled"}}), out);
        false
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        rpc::notify("session/cancel", json!({"sessionId": self.session}), out);
    }

    /// afk does not know where any other agent keeps its sessions, and so could not take one back to an earlier turn.
    fn session(&self) -> Option<(&str, &'static str, Vec<String>)> {
        let id = self.session.as_deref().filter(|_| self.is_opencode)?;
        Some((id, "session", vec![DATABASE.to_owned(), format!("{DATABASE}-wal")]))
    }

    fn asks_first(&self) -> bool {
        self.is_opencode
    }
}

fn command(fields: &Value) -> String {
    match &fields["rawInput"]["command"] {
        Value::String(line) => line.clone(),
        Value::Array(words) => shlex::try_join(words.iter().map(text)).unwrap_or_default(),
        _ => text(&fields["title"]).to_owned(),
    }
}

fn paths(fields: &Value) -> impl Iterator<Item = &str> {
    list(&fields["locations"])
        .iter()
        .chain(list(&fields["content"]))
        .filter_map(|place| place["path"].as_str())
}

/// The name and arguments of the like tool of afk's own, if there is one.
fn describe<'a>(title: &'a str, fields: &Value, workdir: &std::path::Path) -> (&'a str, Value) {
    let path = || json!({"path": shown(paths(fields).next().unwrap_or(title), workdir)});
    match text(&fields["kind"]) {
        "execute" => ("bash", json!({"command": command(fields)})),
        "edit" => ("edit_file", path()),
        "read" => ("read_file", path()),
        _ if fields["rawInput"]["todos"].is_array() => ("task_list", json!({})),
        _ => (title, if fields["rawInput"].is_object() { fields["rawInput"].clone() } else { json!({}) }),
    }
}
