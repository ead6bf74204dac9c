//! A conversation that outgrows the model's window.

use crate::*;

fn overflow() -> Step {
    Step::fail(400, None, "prompt is too long: 300000 tokens > 200000 maximum")
}

fn print(word: &str) -> Step {
    Step::bash(&format!("yes {word} | head -n 500"))
}

/// A call, in a reply that reports a prompt of so many tokens.
fn call_at(tokens: u64, id: &str) -> Step {
    let function = json!({"name": "bash", "arguments": json!({"command": "true"}).to_string()});
    let choice =
        json!({"delta": {"tool_calls": [{"id": id, "function": function}]}, "finish_reason": "tool_calls"});
    let chunk = json!({"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 5}});
    Step::Raw(format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

fn with_window(tokens: u64) -> World {
    let world = world();
    configure(&world, "models", &json!({"openai/scripted": {"window": tokens}}).to_string());
    world
}

#[test]
fn an_overflow_first_clears_old_results_which_needs_no_model() {
    let world = world();
    let told = results(&world, &[], [print("old"), print("new"), overflow()]);
    assert!(told[0].contains("removed to make room") && told[1].starts_with("new"));
    assert!(world.model.requests().iter().all(|request| request.is_turn));
}

#[test]
fn a_full_window_is_cleared_of_old_results_if_that_is_enough() {
    let world = with_window(20_000);
    let steps = [Step::bash("yes a | head -n 15000"), Step::bash("yes b | head -n 15000")];
    let told = results(
        &world,
        &[],
        steps.into_iter().chain(vec![Step::bash("true"); 8]).chain([call_at(18_000, "full")]),
    );
    assert!(told[..2].iter().all(|result| result.contains("removed to make room")));
    assert!(world.model.requests().iter().all(|request| request.is_turn));
}

#[test]
fn goal_rules_and_task_list_come_back_after_each_compaction_whatever_the_summary_says() {
    let world = with_window(20_000);
    world.commit(&[("AGENTS.md", "Never use tabs.\n")]);
    let tasks = json!([
        {"text": "Port the lexer", "status": "completed"},
        {"text": "Port the parser", "status": "in_progress"},
    ]);
    world.model.script([
        Step::call("task_list", json!({"tasks": tasks})),
        Step::bash("echo early finding"),
        call_at(19_000, "first"),
        call_at(19_000, "second"),
        Step::say("Finished."),
    ]);
    world.model.script_asides([Step::say("First summary."), Step::say("Second summary.")]);
    let ended = world.afk(&["chat", "Port it all to Rust", "--json"]).exits(0).says("from a summary").json();
    world.model.script([Step::say("Yes.")]);
    world.afk(&["chat", "--continue", "Still there?"]).exits(0);

    let requests = world.model.requests();
    let asides: Vec<_> = requests.iter().filter(|request| !request.is_turn).collect();
    assert!(asides[0].contains("early finding") && asides[1].contains("First summary."));
    let last = world.model.last_request();
    for kept in ["Port it all to Rust", "Never use tabs.", "[in_progress] Port the parser", "Second summary."]
    {
        assert!(last.contains(kept), "{kept}");
    }
    assert!(!last.contains("early finding") && last.extends(&requests[requests.len() - 2]));
    assert_eq!(ended["steps"], 7, "summaries are counted and paid for");
}

#[test]
fn a_summary_request_that_overflows_too_shrinks_in_stages_and_then_needs_no_model() {
    let world = world();
    world.model.script([Step::say(&"A long answer. ".repeat(500)), overflow(), Step::say("Fine.")]);
    world.model.script_asides([overflow(), overflow(), overflow()]);
    world.afk(&["chat", "The goal"]).exits(0);
    world.afk(&["chat", "--continue", "The next message"]).exits(0).says("an excerpt stands in");

    let requests = world.model.requests();
    let sizes: Vec<usize> =
        requests.iter().filter(|request| !request.is_turn).map(|request| request.bytes.len()).collect();
    assert!(sizes.len() == 3 && sizes.is_sorted_by(|earlier, later| earlier > later), "{sizes:?}");
    let last = world.model.last_request();
    assert!(last.contains("The goal") && last.bytes.len() < requests[1].bytes.len());
    assert_eq!(last.json()["messages"][2]["content"], "The next message");
}

#[test]
fn an_outage_during_compaction_loses_nothing() {
    let world = with_window(20_000);
    world.model.script([Step::bash("echo precious"), call_at(19_000, "full"), Step::say("Finished.")]);
    world.model.script_asides([Step::fail(402, None, "no credit")]);
    world.afk(&["chat", "Go"]).exits(3);
    world.afk(&["chat", "--continue"]).exits(0);
    assert!(world.model.requests().iter().rfind(|request| !request.is_turn).unwrap().contains("precious"));
}

#[test]
fn a_message_that_can_never_fit_fails_and_does_not_wedge_the_session() {
    let world = world();
    world.model.script([overflow(), overflow(), Step::say("Fine.")]);
    world
        .afk_with_input(&["chat", "-"], "huge ".repeat(50_000).as_bytes())
        .exits(1)
        .says("prompt is too long");
    world.afk(&["chat", "--continue", "Never mind"]).exits(0);
    assert!(world.model.last_request().bytes.len() < 30_000);
}
