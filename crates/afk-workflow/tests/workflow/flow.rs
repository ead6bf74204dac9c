//! Going through flows, turn by turn.

use afk_protocol::workflow::Entry;
use afk_workflow::Next;
use serde_json::json;

use crate::project::{Run, TASK, assert_has};

fn at_the_judge() -> Run {
    let mut run = Run::new(json!({ "workflow": "code-review-and-fix" }));
    run.turn("implement", "Add sum", None);
    run.check(1);
    let (assignment, prompt) = run.turn("verify", "It overflows", None);
    assert!(assignment.is_fresh);
    assert_has(&prompt, "exit code 1");
    assert_has(&prompt, "git diff refs/afk/base");
    run
}

#[test]
fn with_no_settings_the_prompt_is_exactly_the_task() {
    let mut run = Run::new(json!({}));
    assert_eq!(run.turn("implement", "", None).1, TASK);
    run.assert_stop("completed", true);
    run.journal.push(Entry::Renewed);
    run.assert_stop("completed", true);
}

#[test]
fn a_fix_is_checked_and_reviewed_again() {
    let mut run = at_the_judge();
    let (assignment, prompt) = run.turn("judge", "The overflow holds", Some("apply"));
    assert_eq!(assignment.routes, ["approved", "apply", "question"]);
    assert_has(&prompt, "It overflows");
    assert_has(&prompt, "choose_route");
    assert_has(&run.turn("apply", "Add sum", None).1, "The overflow holds");
    run.check(0);
    run.turn("verify", "No findings", None);
    run.turn("judge", "Good", Some("approved"));
    run.assert_stop("approved", true);
}

#[test]
fn an_answer_reaches_the_next_turn_and_the_history() {
    let mut run = at_the_judge();
    run.turn("judge", "Wrap or fail?", Some("question"));
    assert_eq!(run.next(), Next::Ask { question: "Wrap or fail?".into() });
    run.journal.push(Entry::Answer { text: "Saturate".into() });
    let prompt = run.turn("apply", "", None).1;
    assert!(prompt.ends_with("Saturate"));
    assert_eq!(prompt.matches("Wrap or fail?").count(), 1);
    run.check(0);
    assert!(!run.turn("verify", "", None).1.contains("Saturate"));
    assert_has(&run.turn("judge", "", None).1, "Saturate");
}

#[test]
fn a_judge_gets_one_reminder_and_keeps_its_report() {
    let mut run = at_the_judge();
    run.turn("judge", "The overflow holds", Some("maybe"));
    let (assignment, prompt) = run.turn("judge", "Chosen", Some("apply"));
    assert!(!assignment.is_fresh);
    assert_has(&prompt, "- `approved`");
    assert_has(&run.turn("apply", "", None).1, "The overflow holds");

    let mut run = at_the_judge();
    run.turn("judge", "", None);
    run.turn("judge", "", None);
    run.assert_stop("invalid_judge_decision", false);
    run.journal.push(Entry::Renewed);
    assert!(run.turn("judge", "", None).0.is_fresh);
}

#[test]
fn a_renewed_run_goes_on_where_it_stopped() {
    for (limits, reason) in
        [(json!({ "maxSteps": 4 }), "max_steps"), (json!({ "maxVisitsPerNode": 1 }), "max_visits")]
    {
        let mut run = Run::new(json!({ "workflow": "code-review-and-fix", "pipeline": limits }));
        run.journal = at_the_judge().journal;
        run.turn("judge", "", Some("apply"));
        run.turn("apply", "", None);
        run.assert_stop(reason, false);
        run.journal.push(Entry::Renewed);
        run.check(0);
        run.turn("verify", "", None);
    }
    let flow =
        json!({ "steps": ["a", { "step": "b", "stopReason": "stuck" }], "stopReasons": { "stuck": {} } });
    let mut run = Run::new(json!({ "workflow": { "flow": flow } }));
    run.turn("a", "", None);
    run.turn("b", "", None);
    run.assert_stop("stuck", false);
    run.journal.push(Entry::Renewed);
    run.turn("b", "", None);
}

#[test]
fn the_task_precedes_a_prompt_only_for_a_role_that_lacks_it() {
    let mut run = Run::new(json!({ "workflow": { "stages": {
        "a": { "promptText": "First" },
        "b": { "promptText": "Got {{ latestOutput }}, {{other}}" },
        "c": { "promptText": "Third", "session": false },
    } } }));
    assert_has(&run.turn("a", "{{task}}", None).1, TASK);
    assert_eq!(run.turn("b", "", None).1, "Got {{task}}, {{other}}");
    assert_has(&run.turn("c", "", None).1, TASK);
}

#[test]
fn long_outputs_push_no_answer_out_of_a_bounded_prompt() {
    let mut run = Run::new(json!({ "workflow": {
        "stages": { "a": { "promptText": "{{workflowContext}}" } },
        "flow": { "nodes": { "a": { "routes": [{ "id": "on", "next": "a" }, { "id": "off", "stop": "completed" }] } } },
    } }));
    run.journal.push(Entry::Answer { text: "Saturate".into() });
    for _ in 0..10 {
        let prompt = run.turn("a", &"é".repeat(100_000), Some("on")).1;
        assert!(prompt.len() < 60_000);
        assert_has(&prompt, "Saturate");
        assert_has(&prompt, "- `off`");
    }
}
