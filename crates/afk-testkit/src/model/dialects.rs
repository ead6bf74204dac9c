//! A reply as the server-sent events of each wire format.

use serde_json::{Value, json};

pub(super) enum Reply<'a> {
    Text(&'a str),
    Calls(&'a [(String, Value)]),
}

const INPUT_TOKENS: u64 = 100;
const OUTPUT_TOKENS: u64 = 10;

/// `None` for a path that is no model API. In each format, the third event is the first with content.
pub(super) fn events(path: &str, reply: &Reply<'_>, number: usize) -> Option<Vec<String>> {
    let named = |events: Vec<Value>| {
        let frame = |event: &Value| {
            format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
        };
        events.iter().map(frame).collect()
    };
    match path {
        "/v1/messages" => Some(named(messages(reply, number))),
        "/v1/responses" => Some(named(responses(reply, number))),
        "/v1/chat/completions" => {
            let chunks = chat(reply, number).into_iter().map(|chunk| chunk.to_string());
            Some(chunks.chain(["[DONE]".to_owned()]).map(|data| format!("data: {data}\n\n")).collect())
        }
        _ => None,
    }
}

fn messages(reply: &Reply<'_>, number: usize) -> Vec<Value> {
    let (blocks, stop_reason) = match reply {
        Reply::Text(text) => (
            vec![(json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))],
            "end_turn",
        ),
        Reply::Calls(calls) => {
            let block = |(place, (name, arguments)): (usize, &(String, Value))| {
                let opening = json!({
                    "type": "tool_use",
                    "id": format!("toolu_{number}_{place}"),
                    "name": name,
                    "input": {},
                });
                (opening, json!({"type": "input_json_delta", "partial_json": arguments.to_string()}))
            };
            (calls.iter().enumerate().map(block).collect(), "tool_use")
        }
    };
    let message = json!({
        "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": "scripted", "content": [],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 1},
    });
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, (opening, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": opening}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({
        "type": "message_delta",
        "delta": {"stop_reason": stop_reason},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }));
    events.push(json!({"type": "message_stop"}));
    events
}

fn chat(reply: &Reply<'_>, number: usize) -> Vec<Value> {
    let chunk = |choices: Value| {
        json!({
            "id": format!("chatcmpl-{number}"),
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "scripted",
            "choices": choices,
        })
    };
    let delta = |delta: Value| chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]));
    let mut chunks = vec![delta(json!({"role": "assistant"})), delta(json!({"content": ""}))];
    let finish_reason = match reply {
        Reply::Text(text) => {
            chunks.push(delta(json!({"content": text})));
            "stop"
        }
        Reply::Calls(calls) => {
            for (index, (name, arguments)) in calls.iter().enumerate() {
                let function = json!({"name": name, "arguments": arguments.to_string()});
                let call = json!({
                    "index": index,
                    "id": format!("call_{number}_{index}"),
                    "type": "function",
                    "function": function,
                });
                chunks.push(delta(json!({"tool_calls": [call]})));
            }
            "tool_calls"
        }
    };
    chunks.push(chunk(json!([{"index": 0, "delta": {}, "finish_reason": finish_reason}])));
    let mut last = chunk(json!([]));
    last["usage"] = json!({
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    chunks.push(last);
    chunks
}

fn responses(reply: &Reply<'_>, number: usize) -> Vec<Value> {
    let items: Vec<Value> = match reply {
        Reply::Text(text) => {
            let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
            vec![
                json!({"type": "message", "id": format!("msg_{number}"), "role": "assistant", "content": content}),
            ]
        }
        Reply::Calls(calls) => {
            let item = |(place, (name, arguments)): (usize, &(String, Value))| {
                let id = format!("call_{number}_{place}");
                if arguments.is_string() {
                    return json!({"type": "custom_tool_call", "id": id, "call_id": id, "name": name, "input": arguments});
                }
                let (namespace, name) =
                    name.split_once('/').map_or((None, name.as_str()), |(space, name)| (Some(space), name));
                json!({
                    "type": "function_call",
                    "namespace": namespace,
                    "id": id,
                    "call_id": id,
                    "name": name,
                    "arguments": arguments.to_string(),
                })
            };
            calls.iter().enumerate().map(item).collect()
        }
    };
    let id = format!("resp_{number}");
    let mut events =
        vec![json!({"type": "response.created", "response": {"id": id, "status": "in_progress"}})];
    for (index, item) in items.iter().enumerate() {
        events.push(json!({"type": "response.output_item.added", "output_index": index, "item": item}));
        events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
    }
    let usage = json!({
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    });
    events.push(json!({
        "type": "response.completed",
        "response": {"id": id, "status": "completed", "output": items, "usage": usage},
    }));
    events
}
