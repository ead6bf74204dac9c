//! A request that the model received, and what can be read from one in any wire format.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::{Map, Value, json};

pub struct Request {
    pub path: String,
    /// With names in lower case.
    pub headers: HashMap<String, String>,
    pub bytes: Vec<u8>,
    /// It offers tools. Some agents make side requests without, for a title say.
    pub is_turn: bool,
    pub arrived: Instant,
    pub answered: Instant,
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    pub fn contains(&self, text: &str) -> bool {
        let quoted = Value::from(text).to_string();
        String::from_utf8_lossy(&self.bytes).contains(&quoted[1..quoted.len() - 1])
    }

    /// The text of every tool result in the history, oldest first.
    pub fn results(&self) -> Vec<String> {
        let body = self.json();
        let results = messages(&body).iter().flat_map(results_in);
        results.map(|result| result["content"].as_str().unwrap_or_default().to_owned()).collect()
    }

    /// Whether this request starts with the whole of `earlier`, so that a provider's cache would hold.
    /// Cache markers move, and are not part of the prompt.
    pub fn extends(&self, earlier: &Self) -> bool {
        self.parts().starts_with(&earlier.parts())
    }

    fn parts(&self) -> Vec<String> {
        let body = without_markers(self.json());
        let mut parts =
            vec![body["tools"].to_string(), body["system"].to_string(), body["instructions"].to_string()];
        for message in messages(&body) {
            match message["content"].as_array() {
                Some(blocks) => {
                    parts.extend(blocks.iter().map(|block| format!("{} {block}", message["role"])))
                }
                None if message["role"] == "user" => {
                    parts.push(format!("\"user\" {}", json!({"type": "text", "text": message["content"]})));
                }
                None => parts.push(message.to_string()),
            }
        }
        parts
    }
}

fn without_markers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_markers).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| name != "cache_control");
            kept.map(|(name, field)| (name, without_markers(field))).collect()
        }
        other => other,
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn messages(body: &Value) -> &[Value] {
    list(body.get("messages").unwrap_or(&body["input"]))
}

fn results_in(message: &Value) -> Vec<&Value> {
    let blocks = list(&message["content"]).iter().take_while(|block| block["type"] == "tool_result");
    blocks.chain((message["role"] == "tool").then_some(message)).collect()
}

pub(super) fn replies_in(body: &Value) -> usize {
    messages(body).iter().filter(|message| message["role"] == "assistant").count()
}

pub(super) fn cued_step<'a, S>(body: &Value, scripts: &'a [(String, Vec<S>)]) -> Option<&'a S> {
    let mut replies = 0;
    for message in messages(body).iter().rev() {
        let said = message["content"].to_string();
        match scripts.iter().find(|(cue, _)| said.contains(cue)) {
            _ if message["role"] == "assistant" => replies += 1,
            Some((_, steps)) if message["role"] == "user" => return steps.get(replies),
            _ => {}
        }
    }
    None
}

/// What the real APIs refuse: a call whose result does not come next, a result with no call, a repeated id.
pub(super) fn broken_pairing(body: &Value) -> Option<String> {
    let (mut open, mut used) = (HashSet::new(), HashSet::new());
    for message in list(&body["messages"]) {
        for result in results_in(message) {
            let id = result.get("tool_use_id").unwrap_or(&result["tool_call_id"]);
            if !open.remove(id) {
                return Some(format!("the result {id} answers no open call"));
            }
        }
        if message["role"] != "tool" && !open.is_empty() {
            break;
        }
        let uses = list(&message["content"]).iter().filter(|block| block["type"] == "tool_use");
        for id in uses.chain(list(&message["tool_calls"])).map(|call| &call["id"]) {
            if id == "" || !used.insert(id) {
                return Some(format!("the call id {id} is empty or repeated"));
            }
            open.insert(id);
        }
    }
    open.iter().next().map(|id| format!("the call {id} has no result"))
}

/// Codex's own models are offered one tool, which runs JavaScript that calls the others.
pub(super) fn takes_scripts(body: &Value) -> bool {
    list(&body["input"]).iter().any(|item| item["type"] == "additional_tools")
}

pub(super) fn script_call(tool: &str, arguments: &Value) -> (String, Value) {
    ("exec".to_owned(), format!("text(await tools.{tool}({arguments}))").into())
}

/// A call of the offered shell tool, shaped by its schema.
pub(super) fn shell_call(body: &Value, command: &str) -> Option<(String, Value)> {
    list(&body["tools"]).iter().find_map(|tool| {
        let tool = tool.get("function").unwrap_or(tool);
        let name = tool["name"].as_str()?;
        let schema = tool.get("input_schema").unwrap_or(&tool["parameters"]);
        let key = ["command", "cmd"].into_iter().find(|key| schema["properties"].get(key).is_some())?;
        ["bash", "shell", "shell_command", "exec_command"]
            .contains(&name.to_lowercase().as_str())
            .then_some(())?;

        let required = list(&schema["required"]).iter().filter_map(Value::as_str);
        let mut arguments: Map<String, Value> =
            required.map(|name| (name.to_owned(), json!("step"))).collect();
        let takes_words = schema["properties"][key]["type"] == "array";
        arguments
            .insert(key.to_owned(), if takes_words { json!(["sh", "-c", command]) } else { json!(command) });
        Some((name.to_owned(), arguments.into()))
    })
}

/// Each program has its own name for a tool of an MCP server. Codex's is `NAMESPACE/NAME` here, and may not be listed.
pub(super) fn name_offered(body: &Value, name: &str) -> String {
    let mut names =
        list(&body["tools"]).iter().filter_map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str());
    match names.find(|offered| *offered == name || offered.contains("afk") && offered.ends_with(name)) {
        Some(offered) => offered.to_owned(),
        None if body.get("input").is_some() => format!("mcp__afk/{name}"),
        None => name.to_owned(),
    }
}
