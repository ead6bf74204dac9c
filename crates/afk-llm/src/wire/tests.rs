//! Streams as servers really send them.

use std::convert::Infallible;
use std::time::Duration;

use afk_config::Api;
use afk_protocol::{Block, Reasoning, Stop, Usage};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Decoder, Draft};
use crate::{Failure, RequestError, client};

fn decode_in_chunks(api: Api, text: &str, size: usize) -> Result<Draft, RequestError> {
    let chunks = text.as_bytes().chunks(size).map(|chunk| Ok::<_, Infallible>(Bytes::copy_from_slice(chunk)));
    let reading = client::read(
        stream::iter(chunks.collect::<Vec<_>>()).boxed(),
        Decoder::new(api),
        Duration::from_secs(60),
        &|_| {},
    );
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(reading)
}

fn events(data: &[Value]) -> String {
    data.iter().map(|data| format!("data: {data}\n\n")).collect()
}

fn chat(deltas: &[Value], finish: &str) -> String {
    let mut chunks: Vec<Value> = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": finish}]}));
    events(&chunks) + "data: [DONE]\n\n"
}

/// Each call as `id name arguments`.
fn calls(pieces: &[Value]) -> Vec<String> {
    let deltas: Vec<Value> = pieces.iter().map(|piece| json!({"tool_calls": [piece]})).collect();
    let draft = decode_in_chunks(Api::ChatCompletions, &chat(&deltas, "stop"), 4096).unwrap();
    let describe = |block: &Block| match block {
        Block::ToolCall(call) => format!("{} {} {}", call.id, call.name, call.arguments),
        other => panic!("{other:?}"),
    };
    draft.blocks.iter().map(describe).collect()
}

fn thinking_stream() -> String {
    let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 7});
    events(&[
        json!({"type": "message_start", "message": {"usage": usage}}),
        start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
        delta(0, json!({"type": "thinking_delta", "thinking": "Überlegung 🙂"})),
        delta(0, json!({"type": "signature_delta", "signature": "c2ln"})),
        json!({"type": "ping"}),
        start(1, json!({"type": "something_new"})),
        delta(1, json!({"type": "text_delta", "text": "not ours"})),
        start(2, json!({"type": "text", "text": ""})),
        delta(2, json!({"type": "text_delta", "text": "漢字"})),
        json!({"type": "message_delta", "delta": {"stop_reason": "max_tokens"}, "usage": {"output_tokens": 3}}),
        json!({"type": "message_stop"}),
    ])
}

#[test]
fn a_new_id_starts_a_new_call_with_no_index_or_the_same_index() {
    for index in [Value::Null, json!(0)] {
        let pieces = [
            json!({"index": index, "id": "a", "function": {"name": "glob", "arguments": "{\"x\":"}}),
            json!({"index": index, "function": {"arguments": "1}"}}),
            json!({"index": index, "id": "b", "function": {"name": "grep", "arguments": "{}"}}),
        ];
        assert_eq!(calls(&pieces), ["a glob {\"x\":1}", "b grep {}"]);
    }
}

#[test]
fn fields_merge_in_whatever_order_they_come() {
    let pieces = [
        json!({"index": 0, "id": "a"}),
        json!({"index": 1, "function": {"name": "grep"}}),
        json!({"index": 0, "id": "", "function": {"name": "glob", "arguments": "{"}}),
        json!({"index": 1, "id": "b", "function": {"arguments": {"whole": true}}}),
        json!({"index": 0, "id": "a", "function": {"name": "glob", "arguments": "}"}}),
        json!({"index": 0, "id": "a", "function": {"name": "glob", "arguments": ""}}),
    ];
    assert_eq!(calls(&pieces), ["a glob {}", "b grep {\"whole\":true}"]);
}

#[test]
fn calls_with_no_id_or_one_shared_id_stay_apart() {
    let call = |id: &str, index: Value| {
        json!({
            "index": index,
            "id": id,
            "function": {"name": "glob", "arguments": "{}"},
        })
    };
    assert_eq!(calls(&[call("", Value::Null), call("", Value::Null)]).len(), 2);
    assert_eq!(calls(&[call("same", json!(0)), call("same", json!(1))]).len(), 2);
}

#[test]
fn signed_reasoning_details_come_back_as_one_block() {
    let detail = |fields: Value| json!({"reasoning_details": [fields]});
    let deltas = [
        detail(json!({"type": "reasoning.text", "text": "a", "format": "anthropic-claude-v1"})),
        detail(json!({"type": "reasoning.text", "text": "b", "signature": "sig"})),
        detail(json!({"type": "reasoning.encrypted", "data": "xyz"})),
    ];
    let draft = decode_in_chunks(Api::ChatCompletions, &chat(&deltas, "stop"), 4096).unwrap();

    let expected = json!([
        {"type": "reasoning.text", "text": "ab", "format": "anthropic-claude-v1", "signature": "sig"},
        {"type": "reasoning.encrypted", "data": "xyz"},
    ]);
    assert_eq!(
        draft.blocks,
        [Block::Reasoning(Reasoning { opaque: Some(expected.to_string()), ..Reasoning::default() })]
    );
}

#[test]
fn cached_tokens_are_taken_out_of_the_prompt_count() {
    let usage = json!({
        "prompt_tokens": 100,
        "completion_tokens": 4,
        "prompt_tokens_details": {"cached_tokens": 90},
        "cost": 0.5,
    });
    let text =
        events(&[json!({"choices": [{"finish_reason": "stop"}]}), json!({"choices": [], "usage": usage})]);
    let draft = decode_in_chunks(Api::ChatCompletions, text.trim_end(), 4096).unwrap();

    assert_eq!(draft.usage, Some(Usage { input: 10, output: 4, cache_read: 90, cache_write: 0 }));
    assert_eq!(draft.cost_usd, Some(0.5));
}

#[test]
fn a_messages_stream_keeps_signatures_and_skips_what_it_does_not_know() {
    let draft = decode_in_chunks(Api::Messages, &thinking_stream(), 4096).unwrap();

    let thought = Reasoning { text: "Überlegung 🙂".into(), signature: Some("c2ln".into()), opaque: None };
    assert_eq!(draft.blocks, [Block::Reasoning(thought), Block::Text { text: "漢字".into() }]);
    assert_eq!(draft.stop, Stop::OutputLimit);
    assert_eq!(draft.usage, Some(Usage { input: 5, output: 3, cache_read: 90, cache_write: 7 }));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn chunk_boundaries_and_line_endings_change_nothing(size in 1..200usize, ending in "\n|\r\n") {
        let call = json!({"tool_calls": [{"id": "a", "function": {"name": "glob"}}]});
        let chat = chat(&[json!({"content": "é漢🙂"}), call], "stop");
        for (api, text) in [(Api::Messages, thinking_stream()), (Api::ChatCompletions, chat)] {
            let whole = decode_in_chunks(api, &text, text.len()).unwrap();
            prop_assert_eq!(decode_in_chunks(api, &text.replace('\n', &ending), size).unwrap(), whole);
        }
    }

    #[test]
    fn a_stream_cut_before_its_stop_reason_is_never_a_reply(share in 0.0..1.0f64) {
        let text = thinking_stream();
        let cut = text.floor_char_boundary((text.find("max_tokens").unwrap() as f64 * share) as usize);
        let error = decode_in_chunks(Api::Messages, &text[..cut], 64).unwrap_err();
        prop_assert_eq!(error.failure, Failure::Transient { retry_after: None });
    }
}
