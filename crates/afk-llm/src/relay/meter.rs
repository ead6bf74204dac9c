//! Reading a reply's usage as it passes, in any wire format.

use std::time::{Duration, Instant};

use afk_protocol::Usage;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::Traffic;
use crate::{RequestError, estimate_tokens};

const LONGEST_EVENT: usize = 32 << 20;
const SIGN_OF_LIFE: Duration = Duration::from_millis(250);
/// An event wraps a token or two in about this much.
const STREAM_BYTES_PER_TOKEN: usize = 100;

/// Reports when it is dropped, so a program that hangs up is charged too.
pub(super) struct Meter {
    traffic: Option<UnboundedSender<Traffic>>,
    model: String,
    is_step: bool,
    sent_bytes: usize,
    received_bytes: usize,
    /// The start of an event, or of a reply that is not streamed.
    unread: Vec<u8>,
    usage: Option<Usage>,
    heard_at: Instant,
}

impl Meter {
    pub(super) fn new(
        traffic: Option<UnboundedSender<Traffic>>,
        model: String,
        is_step: bool,
        sent_bytes: usize,
    ) -> Self {
        let (unread, heard_at) = (Vec::new(), Instant::now());
        let meter =
            Self { traffic, model, is_step, sent_bytes, received_bytes: 0, unread, usage: None, heard_at };
        meter.report(Traffic::Began);
        meter
    }

    fn report(&self, news: Traffic) {
        if let Some(traffic) = &self.traffic {
            let _ = traffic.send(news);
        }
    }

    pub(super) fn read(&mut self, chunk: &[u8]) {
        self.received_bytes += chunk.len();
        if self.heard_at.elapsed() > SIGN_OF_LIFE {
            self.heard_at = Instant::now();
            self.report(Traffic::Flowing);
        }
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            if self.unread.len() < LONGEST_EVENT {
                self.unread.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") && !self.unread.starts_with(b"{") {
                self.take_unread();
            }
        }
    }

    fn take_unread(&mut self) {
        let text = String::from_utf8_lossy(&self.unread);
        if text.contains("\"usage\"")
            && let Some(more) =
                serde_json::from_str(text.trim_start_matches("data:")).ok().as_ref().and_then(usage_in)
        {
            // Each count is a running total, and a later event may leave one out.
            let usage = self.usage.unwrap_or_default();
            self.usage = Some(Usage {
                input: usage.input.max(more.input),
                output: usage.output.max(more.output),
                cache_read: usage.cache_read.max(more.cache_read),
                cache_write: usage.cache_write.max(more.cache_write),
            });
        }
        self.unread.clear();
    }

    pub(super) fn fail(mut self, error: RequestError) {
        if self.received_bytes > 0 {
            self.charge();
            self.report(Traffic::Began);
        }
        self.report(Traffic::Failed(error));
        self.traffic = None;
    }

    fn charge(&mut self) {
        self.take_unread();
        let output = (self.received_bytes / STREAM_BYTES_PER_TOKEN) as u64;
        let usage = self.usage.unwrap_or(Usage {
            input: estimate_tokens(self.sent_bytes),
            output,
            ..Usage::default()
        });
        self.report(Traffic::Used { model: self.model.clone(), usage, is_step: self.is_step });
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.charge();
    }
}

fn usage_in(event: &Value) -> Option<Usage> {
    let usage = [event, &event["message"], &event["response"]].map(|holder| &holder["usage"]);
    let usage = usage.into_iter().find(|usage| usage.is_object())?;
    let count = |paths: &[&str]| paths.iter().find_map(|path| usage.pointer(path)?.as_u64()).unwrap_or(0);
    // Messages counts cached tokens beside the input, and the other formats as a part of it.
    let within = count(&["/input_tokens_details/cached_tokens", "/prompt_tokens_details/cached_tokens"]);
    Some(Usage {
        input: count(&["/input_tokens", "/prompt_tokens"]).saturating_sub(within),
        output: count(&["/output_tokens", "/completion_tokens"]),
        cache_read: within.max(count(&["/cache_read_input_tokens"])),
        cache_write: count(&["/cache_creation_input_tokens"]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_formats_usage_is_read_wherever_the_reply_is_cut() {
        let replies = [
            "event: a\r\ndata: {\"message\":{\"usage\":{\"input_tokens\":7,\"cache_read_input_tokens\":3}}}\r\n\r\n\
             data: {\"usage\":{\"output_tokens\":5}}\n\n",
            "data: {\"response\":{\"usage\":null}}\n\ndata: {\"response\":{\"usage\":{\"input_tokens\":10,\
             \"input_tokens_details\":{\"cached_tokens\":3},\"output_tokens\":5}}}",
            "{\n \"usage\": {\"prompt_tokens\": 10,\n \"prompt_tokens_details\": {\"cached_tokens\": 3},\n \
             \"completion_tokens\": 5}\n}\n",
        ];
        let expected = Usage { input: 7, output: 5, cache_read: 3, cache_write: 0 };
        for (reply, size) in replies.iter().flat_map(|reply| (1..reply.len()).map(move |size| (reply, size)))
        {
            let (traffic, mut news) = tokio::sync::mpsc::unbounded_channel();
            let mut meter = Meter::new(Some(traffic), String::new(), true, 0);
            reply.as_bytes().chunks(size).for_each(|chunk| meter.read(chunk));
            drop(meter);
            let last = std::iter::from_fn(|| news.try_recv().ok()).last();
            assert!(
                matches!(last, Some(Traffic::Used { usage, .. }) if usage == expected),
                "{reply}: {last:?}"
            );
        }
    }
}
