//! Following work live: across processes, across restarts, and at any pace.

use super::*;
use crate::repl::open;

/// Reads frames until the streamed text is `wanted`.
#[track_caller]
fn streams(frames: &mut impl Iterator<Item = Value>, wanted: &str) {
    let mut text = String::new();
    while text != wanted {
        let frame = frames.next().unwrap();
        assert!(frame["type"] != "ping" && wanted.starts_with(&text), "the text is {text:?}");
        text.extend(frame["text"].as_str().filter(|_| frame["type"] == "text"));
    }
}

#[test]
fn a_terminals_session_appears_live_and_is_steered_from_the_api() {
    let hub = hub();
    let mut hints = hub.api.follow("/events");
    let (step, dictation) = Step::dictated();
    hub.world.model.script([step, Step::say("Steered.")]);
    let terminal = open(&hub.world, &["From the terminal"], 100);
    hints.find(|hint| hint["type"] == "changed" || hub.api.get("/sessions")["items"] != json!([])).unwrap();
    let listed =
        hub.api.until("/sessions", |page| page["items"][0]["state"] == "working")["items"][0].clone();
    assert_eq!(listed["isElsewhere"], true);
    let session = format!("/sessions/{}", listed["id"].as_str().unwrap());

    dictation.send("Said before ".to_owned()).unwrap();
    terminal.shows("Said before");
    let mut frames = hub.api.follow(&format!("{session}/events"));
    dictation.send("and after.".to_owned()).unwrap();
    streams(&mut frames, "Said before and after.");
    hub.api.submit(&session, "From the browser");
    drop(dictation);
    terminal.shows("From the browser").shows("Steered.");
}

#[test]
fn the_hubs_session_streams_into_a_terminal_and_is_steered_from_there() {
    let hub = hub();
    let session = talked(&hub, "From the browser", [Step::say("Ready.")]);
    let terminal = open(&hub.world, &["--resume", name_of(&session)], 100);
    let (step, dictation) = Step::dictated();
    hub.world.model.script([step]);
    terminal.shows("open in another process").say("From the terminal");
    dictation.send("Half a reply".to_owned()).unwrap();
    terminal.shows("Half a reply");
    assert_eq!(hub.api.get(&session)["isElsewhere"], false);
    assert_eq!(messages(&hub.api, &session), ["From the browser", "From the terminal"]);
}

#[test]
fn a_turn_goes_on_after_a_restart_and_each_event_comes_once() {
    for signal in [Signal::KILL, Signal::TERM] {
        let mut hub = hub();
        let (step, dictation) = Step::dictated();
        hub.world.model.script([Step::bash("echo once >> notes.txt"), step, Step::say("Finished.")]);
        let session = hub.api.talk("Go");
        dictation.send("Cut sh".to_owned()).unwrap();
        let mut frames = hub.api.follow(&format!("{session}/events"));
        let mut seen: Vec<Value> = frames.by_ref().take_while(|frame| frame["type"] != "text").collect();
        hub.stop(signal);
        seen.extend(frames);
        seen.retain(|frame| frame["type"] == "event");

        hub.start_again();
        let resumed = hub
            .api
            .with("last-event-id", &seen.len().to_string())
            .follow(&format!("{session}/events?after=0"));
        seen.extend(
            resumed
                .take_while(|frame| frame["status"]["state"] != "idle")
                .filter(|frame| frame["type"] == "event"),
        );
        let seqs: Vec<u64> = seen.iter().map(|frame| frame["event"]["seq"].as_u64().unwrap()).collect();
        assert_eq!(seqs, Vec::from_iter(1..=hub.api.get(&session)["seq"].as_u64().unwrap()));
        assert_eq!(seen.last().unwrap()["event"]["end"]["text"], "Finished.");
        assert_eq!(hub.world.read("notes.txt"), "one\nonce\n");
    }
}

#[test]
fn a_session_whose_process_dies_shows_as_interrupted_and_can_be_continued() {
    let hub = hub();
    hub.world.model.script([Step::Silence, Step::say("Finished.")]);
    let chat = hub.world.start(&["chat", "Go"]);
    hub.world.model.wait_for_requests(1);
    let session = format!("/sessions/{}", hub.api.get("/sessions")["items"][0]["id"].as_str().unwrap());
    let mut states = hub.api.follow(&format!("{session}/events")).filter(|frame| frame["type"] == "status");
    assert_eq!(states.next().unwrap()["status"]["state"], "working");
    chat.signal(Signal::KILL);
    assert_eq!(states.next().unwrap()["status"]["state"], "interrupted");
    hub.api.submit(&session, "/continue");
    hub.api.reaches(&session, "idle");
}

#[test]
fn a_reader_that_stalls_holds_nobody_up_and_misses_nothing() {
    let hub = hub();
    let session = talked(&hub, "Go", [Step::say("Ready.")]);
    let stalled = hub.api.follow(&format!("{session}/events"));
    // Far more than the sockets between them hold.
    for turn in 2..8 {
        hub.world.model.script([Step::say(&"word ".repeat(400_000))]);
        hub.api.submit(&session, "More");
        hub.api.until(&session, |now| now["turns"] == turn && now["state"] == "idle");
    }
    let last = hub.api.get(&session)["seq"].as_u64().unwrap();
    let seqs = stalled.filter_map(|frame| frame["event"]["seq"].as_u64());
    assert!(seqs.take(last as usize).eq(1..=last));
}
