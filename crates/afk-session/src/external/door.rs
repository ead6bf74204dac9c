//! The one port on which a runtime reaches afk: the relay to its model, and afk's own tools over MCP.

use std::sync::Arc;

use afk_llm::Relay;
use afk_protocol::{CallId, ContentHash, ToolCall, ToolResult, ToolSpec};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::task::AbortOnDropHandle;

pub(super) enum Knock {
    /// A call of one of afk's tools, and where its result goes.
    Call(ToolCall, oneshot::Sender<ToolResult>),
    /// A request to the model waits at the closed door.
    Held,
}

pub(super) struct Door {
    pub knocks: mpsc::UnboundedReceiver<Knock>,
    /// While it is false, requests to the model wait.
    pub is_open: watch::Sender<bool>,
    _serving: AbortOnDropHandle<()>,
}

struct Porch {
    token: ContentHash,
    tools: Vec<ToolSpec>,
    knocks: mpsc::UnboundedSender<Knock>,
    is_open: watch::Receiver<bool>,
}

impl Door {
    pub(super) fn new(
        listener: TcpListener,
        token: &str,
        relay: Option<Relay>,
        tools: Vec<ToolSpec>,
    ) -> Self {
        let ((knocking, knocks), is_open) = (mpsc::unbounded_channel(), watch::Sender::new(false));
        let token = ContentHash::of(token.as_bytes());
        let porch = Arc::new(Porch { token, tools, knocks: knocking, is_open: is_open.subscribe() });
        let routes = Router::new().route("/mcp", post(mcp)).with_state(porch.clone());
        let routes = routes
            .merge(relay.map(Relay::routes).unwrap_or_default())
            .layer(from_fn_with_state(porch, admit));
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let serving = tokio::spawn(async move { drop(axum::serve(listener, routes).await) });
        Self { knocks, is_open, _serving: AbortOnDropHandle::new(serving) }
    }
}

async fn admit(State(porch): State<Arc<Porch>>, request: Request, next: Next) -> Response {
    let shown = ["x-api-key", "authorization"]
        .into_iter()
        .filter_map(|name| request.headers().get(name)?.to_str().ok());
    // Hashes are compared, so that the time it takes tells nothing of the token.
    if !shown
        .into_iter()
        .any(|value| ContentHash::of(value.trim_start_matches("Bearer ").as_bytes()) == porch.token)
    {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let mut is_open = porch.is_open.clone();
    if request.uri().path() != "/mcp" && !*is_open.borrow() {
        let _ = porch.knocks.send(Knock::Held);
    }
    // A connection can outlive the door, and must not be served then.
    let is_admitted = request.uri().path() == "/mcp" || is_open.wait_for(|is_open| *is_open).await.is_ok();
    if is_admitted && is_open.has_changed().is_ok() {
        next.run(request).await
    } else {
        StatusCode::GONE.into_response()
    }
}

async fn mcp(State(porch): State<Arc<Porch>>, Json(message): Json<Value>) -> Response {
    let (Some(id), params) = (message.get("id"), &message["params"]) else {
        return StatusCode::ACCEPTED.into_response();
    };
    let result = match message["method"].as_str().unwrap_or_default() {
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "afk", "version": env!("CARGO_PKG_VERSION")},
        }),
        "ping" => json!({}),
        "tools/list" => json!({"tools": porch.tools.iter().map(listed).collect::<Vec<_>>()}),
        "tools/call" if let Some(tool) = porch.tools.iter().find(|tool| params["name"] == tool.name) => {
            let (name, arguments) = (tool.name.to_owned(), params["arguments"].to_string());
            let (answer, result) = oneshot::channel();
            let _ =
                porch.knocks.send(Knock::Call(ToolCall { id: CallId::random(), name, arguments }, answer));
            let (text, is_error) = match result.await {
                Ok(result) => (result.output, result.is_error),
                Err(_) => ("It was put to the user.".to_owned(), false),
            };
            json!({"content": [{"type": "text", "text": text}], "isError": is_error})
        }
        _ => {
            let error = json!({"code": -32601, "message": "afk does not offer this"});
            return Json(json!({"jsonrpc": "2.0", "id": id, "error": error})).into_response();
        }
    };
    Json(json!({"jsonrpc": "2.0", "id": id, "result": result})).into_response()
}

fn listed(tool: &ToolSpec) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.parameters,
        "annotations": {"readOnlyHint": true},
    })
}
