//! Model servers that misbehave.

use afk_testkit::DUMMY_KEY;

use crate::*;

fn events(data: &[Value]) -> String {
    data.iter().map(|data| format!("data: {data}\n\n")).collect()
}

fn chat_calls(calls: &[Value], finish: &str) -> Step {
    let mut chunks: Vec<Value> =
        calls.iter().map(|call| json!({"choices": [{"delta": {"tool_calls": [call]}}]})).collect();
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": finish}]}));
    Step::Raw(events(&chunks) + "data: [DONE]\n\n")
}

fn echo(id: Value, word: &str) -> Value {
    json!({
        "id": id,
        "function": {"name": "bash", "arguments": json!({"command": format!("echo {word}")}).to_string()},
    })
}

#[test]
fn two_calls_with_no_index_both_run_though_the_finish_reason_says_stop() {
    let step = chat_calls(&[echo(json!("a"), "one"), echo(json!("b"), "two")], "stop");
    assert_eq!(results(&world(), &[], [step]), ["one", "two"]);
}

#[test]
fn missing_and_repeated_ids_are_replaced() {
    let steps = [
        chat_calls(&[echo(json!("call_0"), "one")], "tool_calls"),
        chat_calls(&[echo(json!("call_0"), "two")], "tool_calls"),
        chat_calls(&[echo(Value::Null, "three"), echo(Value::Null, "four")], "tool_calls"),
    ];
    // The scripted model, like the real ones, refuses a history with an empty or repeated id.
    assert_eq!(results(&world(), &[], steps), ["one", "two", "three", "four"]);
}

#[test]
fn signed_reasoning_is_replayed_exactly_until_the_model_or_account_changes() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let thinking = json!({"type": "thinking", "thinking": "Let me think.", "signature": "SIGNED"});
    let redacted = json!({"type": "redacted_thinking", "data": "ENCRYPTED"});
    let reply = events(&[
        start(0, thinking.clone()),
        start(1, redacted.clone()),
        start(2, json!({"type": "text", "text": "Hello."})),
        json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}),
        json!({"type": "message_stop"}),
    ]);
    let mut world = world();
    world.model.script([
        Step::Raw(reply),
        Step::say("Same."),
        Step::say("Other model."),
        Step::say("Other key."),
    ]);
    world.afk(&["chat", "Hi", "--model", "anthropic/one"]).exits(0);

    world.afk(&["chat", "--continue", "Again"]).exits(0);
    let replayed = world.model.last_request().json()["messages"][1]["content"].clone();
    assert_eq!(replayed, json!([thinking, redacted, {"type": "text", "text": "Hello."}]));

    world.afk(&["chat", "--continue", "Again", "--model", "anthropic/two"]).exits(0);
    world.set("ANTHROPIC_API_KEY", "sk-ant-another-dummy-key");
    world.afk(&["chat", "--continue", "Again", "--model", "anthropic/one"]).exits(0);
    for request in &world.model.requests()[2..] {
        assert!(!request.contains("SIGNED") && !request.contains("ENCRYPTED") && request.contains("Hello."));
    }
}

#[test]
fn a_write_cut_by_the_output_limit_is_never_run() {
    let world = world();
    let write =
        |arguments: &str| json!({"id": "w", "function": {"name": "write_file", "arguments": arguments}});
    let steps = [
        chat_calls(
            &[echo(json!("a"), "whole"), write(r#"{"path": "half.txt", "content": "first ha"#)],
            "length",
        ),
        chat_calls(&[write(r#"{"path": "half.txt", "content": "parses, but is cut"}"#)], "length"),
    ];

    let told = results(&world, &[], steps);

    assert!(!world.exists("half.txt"));
    assert!(told.contains(&"whole".to_owned()));
    assert_eq!(told.iter().filter(|result| result.contains("output limit")).count(), 2);
}

#[test]
fn an_answer_cut_by_the_output_limit_is_continued() {
    let world = world();
    let cut =
        events(&[json!({"choices": [{"delta": {"content": "First half, "}, "finish_reason": "length"}]})]);
    world.model.script([Step::Raw(cut), Step::say("second half.")]);
    assert_eq!(world.afk(&["chat", "Go."]).exits(0).stdout, "First half, second half.\n");
}

#[test]
fn silence_a_cut_and_an_error_on_an_open_socket_are_retried_in_plain_sight() {
    let one_chunk = events(&[json!({"choices": [{"delta": {"content": "Void"}}]})]);
    let overloaded = events(&[json!({"error": {"type": "overloaded_error", "message": "Too busy"}})]);
    let cases = [
        (Step::Silence, "nothing came for 1s"),
        (Step::Stall(one_chunk), "nothing came for 1s"),
        (Step::Raw("data: [DONE]\n\n".into()), "the reply was empty"),
        (Step::Cut, "the stream broke"),
        (Step::Stall(overloaded), "Too busy"),
        (Step::fail(429, Some(0), "Slow down"), "HTTP 429: Slow down"),
    ];
    let world = world();
    configure(&world, "limits.modelSilence", "1s");
    for (fault, cause) in cases {
        world.model.script([fault, Step::say("Whole.")]);
        let chat = world.afk(&["chat", "Go."]).exits(0).says("retry 1 of 6").says(cause);
        assert_eq!(chat.stdout, "Whole.\n");
    }
}

#[test]
fn retries_are_bounded_and_end_in_the_real_error() {
    let world = world();
    configure(&world, "limits.modelRetries", "2");
    world.model.script(vec![Step::fail(503, Some(0), "The backend is on fire"); 9]);

    world
        .afk(&["chat", "Go."])
        .exits(1)
        .says("error: openai/scripted at 127.0.0.1")
        .says("The backend is on fire");

    assert_eq!(world.model.requests().len(), 3);
}

#[test]
fn a_spent_quota_waits_and_a_bad_key_fails_and_neither_is_retried() {
    let world = world();
    world.model.script([
        Step::fail(429, Some(3 * 86_400), "Weekly limit"),
        Step::fail(403, None, &format!("Bad key {DUMMY_KEY}")),
    ]);

    let waiting = world.afk(&["chat", "Go.", "--json"]).exits(3).json();
    let refused = world.afk(&["chat", "--continue"]).exits(1).says("the key came from $OPENAI_API_KEY");

    assert!(waiting["state"] == "waiting_for_quota" && waiting["resetsAt"].is_string());
    assert_lacks(&refused.stderr, DUMMY_KEY);
    assert_eq!(world.model.requests().len(), 2);
}
