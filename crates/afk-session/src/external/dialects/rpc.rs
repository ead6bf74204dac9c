//! The client's side of JSON-RPC, which Codex and ACP share.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Outbox;

pub(super) enum Incoming<'a> {
    /// The method that was called, and its result or error.
    Response(&'static str, Result<&'a Value, &'a Value>),
    Request {
        id: &'a Value,
        method: &'a str,
        params: &'a Value,
    },
    Notification(&'a str, &'a Value),
    Other,
}

#[derive(Default)]
pub(super) struct Peer {
    last_id: u64,
    open: HashMap<u64, &'static str>,
}

impl Peer {
    pub(super) fn call(&mut self, method: &'static str, params: Value, out: &mut Outbox) {
        self.last_id += 1;
        self.open.insert(self.last_id, method);
        out.send(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
    }

    pub(super) fn sort<'a>(&mut self, message: &'a Value) -> Incoming<'a> {
        match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => Incoming::Request { id, method, params: &message["params"] },
            (Some(method), None) => Incoming::Notification(method, &message["params"]),
            (None, id) => match id.and_then(|id| self.open.remove(&id.as_u64()?)) {
                Some(method) => {
                    Incoming::Response(method, message.get("error").map_or(Ok(&message["result"]), Err))
                }
                None => Incoming::Other,
            },
        }
    }
}

pub(super) fn notify(method: &str, params: Value, out: &mut Outbox) {
    out.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
}

pub(super) fn answer(id: &Value, result: Value, out: &mut Outbox) {
    out.send(json!({"jsonrpc": "2.0", "id": id, "result": result}));
}

/// A program would wait for ever on a request that got no answer.
pub(super) fn decline(id: &Value, out: &mut Outbox) {
    out.send(
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "afk does not offer this"}}),
    );
}
