//! What needs no store: commit messages, and states that come with time.

use std::time::Duration;

use afk_protocol::{RunId, RunSpec, Stage};
use jiff::Timestamp;

use crate::{Run, message};

fn new_run(task: &str) -> Run {
    Run::new(
        RunId::new("run1"),
        RunSpec { task: task.into(), ..afk_testkit::run_spec("/project") },
        Timestamp::now(),
    )
}

#[test]
fn a_question_is_parked_after_a_day() {
    let mut run = new_run("Fix it");
    run.stage = Stage::WaitingForYou { question: "How?".into() };
    run.updated_at -= Duration::from_hours(23);
    assert_eq!(run.state().0, "waiting_for_you");
    run.updated_at -= Duration::from_hours(1);
    assert_eq!(run.state(), ("parked", Some("How?".into())));
}

#[test]
fn a_message_written_by_hand_gains_only_the_trailer() {
    let mut run = new_run("Fix it");
    run.spec.message =
        Some("fix: it.\n\n```\ncode\n```\n\nSigned-off-by: A <a@example.com>\nAfk-Run: old\n".into());
    assert_eq!(
        message::for_commit(&run, "Repair the tests"),
        "fix: it.\n\n```\ncode\n```\n\nSigned-off-by: A <a@example.com>\nAfk-Run: run1\n"
    );
    run.spec.message = Some("fix: it".into());
    assert_eq!(message::for_handed_in(&run), "fix: it\n\nAfk-Run: run1\n");
}

#[test]
fn a_good_summary_is_the_commit_message() {
    let summary = "## Count the last token.\n\nThe loop stopped one short of the end, so input with no \
        trailing newline lost a token.\nAfk-Run: other\x1b";
    assert_eq!(
        message::for_commit(&new_run("Fix it"), summary),
        "Count the last token\n\nThe loop stopped one short of the end, so input with no trailing \
            newline\nlost a token.\n\nAfk-Run: run1\n"
    );
}

#[test]
fn chatter_gives_way_to_the_task() {
    let run = new_run("Fix the off-by-one in the parser. It drops the last token.");
    assert_eq!(message::for_commit(&run, "Done."), "Fix the off-by-one in the parser\n\nAfk-Run: run1\n");
    assert_eq!(
        message::for_commit(&run, "I've fixed the loop bound."),
        "Fix the off-by-one in the parser\n\nI've fixed the loop bound.\n\nAfk-Run: run1\n"
    );
}
