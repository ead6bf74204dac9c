//! Stopping a turn, and speaking during one.

use afk_testkit::keys::*;
use afk_testkit::processes::{descendants, wait_until_gone};

use super::*;

#[test]
fn esc_winds_the_turn_down_and_keeps_its_work_and_the_queue() {
    for columns in WIDTHS {
        let world = world();
        let bash = |command: &str| ("bash".to_owned(), json!({"command": command}));
        let calls = vec![bash("echo begun$((1+1)); sleep 600"), bash("touch never")];
        world.model.script([Step::write("early.txt", "kept"), Step::Call(calls)]);
        let terminal = open(&world, &["Go"], columns);
        terminal.shows("begun2").say("first").shows("[queued]").say("second").shows("[2 queued]");
        terminal.press(ESC).shows("stopping…").shows("Stopped.").shows("[2 queued] › enter to send");
        assert!(world.exists("early.txt") && !world.exists("never") && world.model.requests().len() == 2);

        terminal.press(UP).shows("[queued] › second");
        let (revised, queued) = (script(&world, []), script(&world, []));
        terminal.say(", revised").shows(&revised);
        finish(&terminal, &queued);
        assert_eq!(said(&world), ["Go", "second, revised", "first"]);
        let told = world.model.last_request().results();
        assert!(told[1].starts_with("begun2") && told[2].starts_with("Not run"), "{told:?}");
    }
}

#[test]
fn text_that_was_shown_before_a_stop_stays_in_the_conversation() {
    let world = world();
    let (step, dictation) = Step::dictated();
    world.model.script([step]);
    dictation.send("My first idea".to_owned()).unwrap();
    let terminal = open(&world, &["Think"], 80);
    terminal.shows("My first idea").press(ESC).shows("Stopped.").loses("esc to stop");
    turn(&world, &terminal, "/continue", []);
    assert!(world.model.last_request().contains("My first idea"));
    assert_eq!(terminal.screen().matches("My first idea").count(), 1);
}

#[test]
fn ctrl_c_opens_a_picker_that_esc_dismisses_and_that_stops_or_cancels() {
    for columns in WIDTHS {
        let world = world();
        world.model.script([held(), held()]);
        let mut terminal = open(&world, &["Go"], columns);
        terminal.shows(HOLDING).press(ctrl('c')).shows("1. Stop").shows("2. Cancel");
        terminal.press(ESC).loses("Cancel").shows("esc to stop");
        terminal.press(ctrl('c')).shows("Cancel").press(ENTER).shows("Stopped.").loses("stopping");

        terminal.say("Again").wait("ran the second command", |screen| screen.matches(HOLDING).count() == 2);
        let family = descendants(terminal.pid());
        terminal.press(ctrl('c')).shows("Cancel").press(if columns == 80 {
            ctrl('c')
        } else {
            "2".to_owned()
        });
        assert_eq!(terminal.exit_code(), 130);
        wait_until_gone(&family);
        assert!(terminal.is_sane());
    }
}

#[test]
fn queued_messages_follow_in_order_and_an_urgent_one_joins_the_running_turn() {
    let world = world();
    script(&world, [held(), Step::bash("true")]);
    script(&world, []);
    let last = script(&world, []);
    let terminal = open(&world, &["Go"], 80);
    terminal
        .shows(HOLDING)
        .say("one")
        .say("two")
        .press("now")
        .press(ctrl('s'))
        .shows("[3 queued]")
        .shows("next step: now");
    release(&world);
    finish(&terminal, &last);

    assert_eq!(said(&world), ["Go", "now", "one", "two"]);
    let requests = world.model.requests();
    assert_eq!(requests[1].json()["messages"][4]["content"], "now");
    assert!(requests.windows(2).all(|pair| pair[1].extends(&pair[0])));
}

#[test]
fn a_queue_survives_a_kill_and_waits_for_a_word() {
    let world = world();
    world.model.script([held()]);
    let first = open(&world, &["Go"], 80);
    first.shows(HOLDING).say("later").shows("[queued]");
    drop(first);

    let terminal = open(&world, &["--continue"], 80);
    terminal.shows("cut short").shows("[queued] › enter to send");
    turn(&world, &terminal, "", []);
    assert_eq!(said(&world), ["Go", "later"]);
    assert_has(&last_result(&world), "may have had effects");
}

#[test]
fn a_question_is_answered_in_words_and_never_by_a_message_that_was_queued_before_it() {
    let world = world();
    script(&world, [held(), Step::call("ask_user", json!({"question": "Tabs or spaces?"}))]);
    let last = script(&world, []);
    let terminal = open(&world, &["Go"], 80);
    terminal.shows(HOLDING).say("unrelated").shows("[queued]");
    release(&world);
    finish(terminal.shows("Tabs or spaces?").shows("Type your answer").say("Spaces"), &last);
    assert_eq!(
        (last_result(&world).as_str(), said(&world)),
        ("Spaces", vec!["Go".to_owned(), "unrelated".to_owned()])
    );
}

#[test]
fn a_background_job_outlives_its_turn_and_ends_with_the_repl() {
    let world = world();
    let mut terminal = open(&world, &[], 80);
    turn(
        &world,
        &terminal,
        "Serve",
        [Step::call("bash", json!({"command": "sleep 600", "background": true}))],
    );
    turn(&world, &terminal, "Still up?", [Step::call("job", json!({"id": 1}))]);
    assert_eq!(last_result(&world), "[running as job 1]");

    let family = descendants(terminal.pid());
    terminal.press(ctrl('d'));
    assert_eq!(terminal.exit_code(), 0);
    wait_until_gone(&family);
}
