//! Just enough HTTP/1.1 to misbehave on purpose, which a real server library would prevent.

use std::io::{self, BufRead};
use std::time::Instant;

use serde_json::json;

use super::Request;

/// `None` once the client has closed the connection.
pub(super) fn read(reader: &mut impl BufRead) -> io::Result<Option<Request>> {
    let mut head = Vec::new();
    if reader.read_until(b'\n', &mut head)? == 0 {
        return Ok(None);
    }
    let arrived = Instant::now();
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}

    let mut slots = [httparse::EMPTY_HEADER; 64];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).map_err(io::Error::other)?;
    let lower = |header: &httparse::Header<'_>| {
        (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
    };
    let mut request = Request {
        path: parsed.path.and_then(|path| path.split('?').next()).unwrap_or_default().to_owned(),
        headers: parsed.headers.iter().map(lower).collect(),
        bytes: Vec::new(),
        is_turn: false,
        arrived,
        answered: arrived,
    };
    request.bytes =
        vec![0; request.headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut request.bytes)?;
    Ok(Some(request))
}

pub(super) fn stream(chunks: &[String], is_complete: bool) -> Vec<u8> {
    let mut text =
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n".to_owned();
    text.extend(chunks.iter().map(|text| chunk(text)));
    if is_complete {
        text += &chunk("");
    }
    text.into_bytes()
}

/// An empty one ends the response.
pub(super) fn chunk(text: &str) -> String {
    format!("{:x}\r\n{text}\r\n", text.len())
}

pub(super) fn error(status: u16, retry_after: Option<u64>, message: &str) -> Vec<u8> {
    let body = json!({"type": "error", "error": {"type": "api_error", "message": message}}).to_string();
    let wait = retry_after.map(|seconds| format!("Retry-After: {seconds}\r\n")).unwrap_or_default();
    let length = body.len();
    format!(
        "HTTP/1.1 {status} Scripted\r\nContent-Type: application/json\r\nContent-Length: \
        {length}\r\n{wait}\r\n{body}"
    )
    .into_bytes()
}
