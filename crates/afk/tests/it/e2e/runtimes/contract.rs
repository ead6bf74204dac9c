//! What every runtime must do alike.

use afk_testkit::Hub;
use afk_testkit::processes::{self, wait_until};
use rustix::process::Signal;

use super::*;
use crate::web::{ask, talked};

macro_rules! contract {
    ($($test:ident),* $(,)?) => {
        contract!(@for native, world_of("native"), $($test)*);
        contract!(@for claude, world_of("claude"), $($test)*);
        contract!(@for codex, world_of("codex"), $($test)*);
        contract!(@for codex_with_its_own_model, with_its_own_model(world_of("codex")), $($test)*);
        contract!(@for opencode, world_of("opencode"), $($test)*);
    };
    (@for $name:ident, $world:expr, $($test:ident)*) => {
        mod $name {
            use super::*;
            $(#[test] fn $test() { super::$test(&$world) })*
        }
    };
}

fn with_its_own_model(world: World) -> World {
    configure(&world, "runtime.model", "default");
    world
}

contract!(
    a_call_is_run_recorded_and_metered_and_no_command_sees_the_key,
    a_person_allows_denies_and_stops_and_each_turn_can_be_undone,
    an_urgent_message_joins_the_turn_and_a_queued_one_follows_it,
    a_question_and_a_refusal_reach_the_model_across_processes,
    after_a_crash_no_process_is_left_and_no_call_is_repeated,
    a_lost_session_starts_again_knowing_the_brief_and_every_answer,
    a_spent_quota_waits_and_a_limit_stops,
    a_model_that_hangs_ends_the_turn,
    a_change_is_repaired_proven_and_landed,
);

fn a_call_is_run_recorded_and_metered_and_no_command_sees_the_key(world: &World) {
    world.commit(&[("AGENTS.md", "Always hum.\n")]);
    let work = Step::bash("echo once >> new.txt; env > env.txt; echo made$((1+1))");
    let finished = chat(world, &["Go"], [work, Step::say("All done.")]).exits(0);

    let (result, told) = (outcome(&finished), events(&finished, "tool_result"));
    assert_eq!([&result["text"], &result["steps"]], [&json!("All done."), &json!(2)]);
    assert_eq!([&result["usage"]["input"], &result["usage"]["output"]], [200, 20]);
    assert_eq!(events(&finished, "reply")[0]["blocks"][0]["name"], "bash");
    assert_has(told[0]["output"].as_str().unwrap(), "made2");
    assert_eq!(world.read("new.txt"), "once\n");
    assert_lacks(&world.read("env.txt"), DUMMY_KEY);
    let request = last_step(world);
    assert!(
        request.contains("Always hum.") && request.headers.values().any(|value| value.ends_with(DUMMY_KEY))
    );
}

fn a_person_allows_denies_and_stops_and_each_turn_can_be_undone(world: &World) {
    configure(world, "permissions.ask", "touch");
    let hub = Hub::start(world, &[]);
    let choose = |session: &str, label: &str| {
        let menu = hub.api.reaches(session, "waiting")["request"]["menu"].clone();
        let choice = menu["choices"]
            .as_array()
            .unwrap()
            .iter()
            .find(|choice| choice["label"].as_str().unwrap().starts_with(label));
        hub.api.post(
            &format!("{session}/actions"),
            choice.unwrap_or_else(|| panic!("{menu}"))["action"].clone(),
        );
    };
    let session =
        talked(&hub, "Go", [Step::bash("touch yes"), Step::bash("touch no"), Step::say("So be it.")]);
    assert!(!world.exists("yes"));
    choose(&session, "Allow once");
    wait_until("the second call asks", || hub.api.get(&session)["request"].to_string().contains("touch no"));
    choose(&session, "Deny");
    hub.api.reaches(&session, "idle");
    assert!(world.exists("yes") && !world.exists("no") && last_step(world).contains("The user denied this"));
    assert_eq!(hub.api.get(&format!("{session}/changes"))["files"][0]["path"], "yes");

    world.model.script([Step::bash("echo > begun; sleep 731")]);
    hub.api.submit(&session, "Sleep");
    wait_until("the command runs", || world.exists("begun"));
    hub.api.post(&format!("{session}/actions"), json!({"type": "send", "command": {"type": "stop"}}));
    hub.api.reaches(&session, "halted");
    let mut hub = hub;
    wait_until("the command has ended", || {
        !hub.server().descendants().iter().any(|process| process.command.contains("sleep 731"))
    });

    let to = json!({"session": session.rsplit('/').next(), "seq": first_turn_end(&hub, &session)});
    let chore = json!({"kind": "rewind", "to": to, "what": "both", "overwrite": ["begun"], "isUndo": false});
    hub.api.post(
        &format!("{session}/actions"),
        json!({"type": "send", "command": {"type": "do", "chore": chore}}),
    );
    wait_until("the files are back", || {
        !world.exists("begun") && hub.api.get(&session)["state"] != "working"
    });
    world.model.script([Step::say("Here.")]);
    hub.api.submit(&session, "Are you there?");
    wait_until("it has answered", || world.model.steps_left() == 0);
    assert!(
        last_step(world).contains("So be it.")
            && !last_step(world).contains("sleep 731")
            && world.exists("yes")
    );
}

fn first_turn_end(hub: &Hub, session: &str) -> Value {
    let is_end = |frame: &Value| frame["event"]["end"]["state"] == "completed";
    hub.api.follow(&format!("{session}/events")).find(is_end).unwrap()["event"]["seq"].clone()
}

fn an_urgent_message_joins_the_turn_and_a_queued_one_follows_it(world: &World) {
    let hub = Hub::start(world, &[]);
    let session = talked(&hub, "Go", [Step::say("Ready.")]);
    world.model.script([Step::bash("echo once >> log.txt; until [ -e free ]; do sleep 0.05; done")]);
    // One to spare, for a request that the program gets out before it is interrupted.
    world.model.script(["Noted.", "Noted.", "Noted."].map(Step::say));
    hub.api.submit(&session, "Hold on");
    wait_until("the command runs", || world.exists("log.txt"));
    for (text, is_urgent) in [("Then the egret", false), ("First the heron", true)] {
        let command = json!({"type": "queue", "message": {"text": text}, "isUrgent": is_urgent});
        hub.api.post(&format!("{session}/actions"), json!({"type": "send", "command": command}));
    }
    hub.api.until(&session, |now| now["queue"].as_array().unwrap().len() == 2);
    world.write("free", "");

    wait_until("both have been heard", || last_step(world).contains("the egret"));
    hub.api.reaches(&session, "idle");
    let requests = world.model.requests().into_iter().filter(|request| request.is_turn);
    let heard: Vec<_> =
        requests.map(|request| ["the heron", "the egret"].map(|bird| request.contains(bird))).collect();
    assert!(heard.ends_with(&[[true, false], [true, true]]), "{heard:?}");
    assert_eq!(world.read("log.txt"), "once\n");
}

fn a_question_and_a_refusal_reach_the_model_across_processes(world: &World) {
    let asked = chat(world, &["Paint it"], [Step::bash("sudo true"), ask("Which colour?")]).exits(3);
    assert_eq!(outcome(&asked)["question"], "Which colour?");
    assert!(last_step(world).contains("permissions.allow"));

    chat(world, &["--continue", "Ultramarine"], [Step::say("Painted.")]).exits(0);
    let request = last_step(world);
    assert!(
        request.contains("Paint it")
            && request.contains("Ultramarine")
            && !request.contains("so far has been compacted")
    );
}

fn after_a_crash_no_process_is_left_and_no_call_is_repeated(world: &World) {
    chat(world, &["Remember the heron"], [Step::say("Noted.")]).exits(0);
    world.model.script([Step::bash("echo once >> log.txt; sleep 600")]);
    let mut running = world.start(&["chat", "--continue", "Now work"]);
    wait_until("the command runs", || world.exists("log.txt"));
    let family = running.descendants();
    running.signal(Signal::KILL);
    processes::wait_until_gone(&family);

    chat(world, &["--continue"], [Step::say("Carried on.")]).exits(0);
    let request = last_step(world);
    assert!(["the heron", "Now work", "may have had effects"].iter().all(|part| request.contains(part)));
    assert_eq!(world.read("log.txt"), "once\n");
}

fn a_lost_session_starts_again_knowing_the_brief_and_every_answer(world: &World) {
    chat(world, &["Paint the shed"], [ask("Which colour?")]).exits(3);
    chat(world, &["--continue", "Ultramarine"], [Step::say("Painted.")]).exits(0);
    let blobs = std::fs::read_dir(world.path("../.local/share/afk-dev/blobs")).into_iter().flatten();
    for blob in blobs.flat_map(|shard| std::fs::read_dir(shard.unwrap().path()).unwrap()) {
        std::fs::write(blob.unwrap().path(), "ruined\n").unwrap();
    }
    chat(world, &["--continue", "And the door"], [Step::say("That too.")]).exits(0);
    assert!(
        ["Paint the shed", "Ultramarine", "And the door"].iter().all(|part| last_step(world).contains(part))
    );
}

fn a_spent_quota_waits_and_a_limit_stops(world: &World) {
    let spent =
        outcome(&chat(world, &["Go"], [Step::fail(429, Some(86_400), "Come back tomorrow")]).exits(3));
    assert!(spent["state"] == "waiting_for_quota" && spent["resetsAt"].is_string(), "{spent}");

    let steps = [Step::bash("true"), Step::bash("true"), Step::say("One too many.")];
    let stopped = outcome(&chat(world, &["--continue", "--max-steps", "2"], steps).exits(3));
    assert_eq!((&stopped["limit"], world.model.steps_left()), (&json!("steps"), 1));
}

fn a_model_that_hangs_ends_the_turn(world: &World) {
    configure(world, "limits.modelSilence", "4s");
    configure(world, "limits.modelRetries", "0");
    chat(world, &["Go"], [Step::Silence]).exits(1).says("limits.modelSilence");
}

fn a_change_is_repaired_proven_and_landed(world: &World) {
    world.model.script([Step::bash("echo wrong > code.txt"), Step::say("Fix the code")]);
    world.model.script([Step::bash("echo fixed > code.txt"), Step::say("Fix the code properly")]);
    let run = ship(world, &[]).exits(0).json();
    assert_eq!([&run["repairs"], &run["steps"]], [1, 4]);
    assert_eq!(
        [world.read("code.txt"), world.git(&["log", "-1", "--format=%s"])],
        ["fixed\n", "Fix the code properly"]
    );
    assert!(
        last_step(world).contains("echo wrong") && !last_step(world).contains("so far has been compacted")
    );
}

#[test]
fn a_session_is_handed_round_every_runtime_and_each_knows_what_the_others_did() {
    let world = world_of("native");
    let runtimes = ["native", "claude", "codex", "opencode", "native"];
    for (turn, runtime) in runtimes.into_iter().enumerate() {
        let flags = ["--session-key", "relay", "--runtime", runtime, "--model", model_of(runtime), "Go on"];
        let steps = [Step::bash(&format!("echo word-$(({turn}))")), Step::say("Passed on.")];
        assert_eq!(outcome(&chat(&world, &flags, steps).exits(0))["runtime"], runtime);
        assert!((0..turn).all(|earlier| last_step(&world).contains(&format!("word-{earlier}"))), "{runtime}");
    }
}

#[test]
fn a_saved_session_goes_on_where_only_the_store_is_known() {
    for runtime in ["claude", "codex", "opencode"] {
        let world = world_of(runtime);
        chat(&world, &["Remember the heron"], [Step::bash("echo grey$((1+1))"), Step::say("Noted.")])
            .exits(0);
        std::fs::remove_dir_all(world.path("../.cache")).unwrap();
        chat(&world, &["--continue", "What was it?"], [Step::say("A heron.")]).exits(0);
        assert!(last_step(&world).contains("grey2") && !last_step(&world).contains("[agent]"), "{runtime}");
    }
}

#[test]
fn codex_builds_and_claude_reviews_and_judges_unable_to_write() {
    let world = world_of("codex");
    let reader = json!({"runtime": "claude", "model": "anthropic/scripted"});
    let workflow = json!({"name": "code-review-and-fix", "roles": {"reviewer": reader, "judge": reader}});
    configure(&world, "workflow", &workflow.to_string());
    world.model.script([Step::bash("echo fixed > code.txt"), Step::say("Fix the code")]);
    world.model.script([Step::bash("echo meddled > notes.txt"), Step::say("No findings.")]);
    world.model.script([Step::call("choose_route", json!({"route": "approved"})), Step::say("It is sound.")]);

    assert_eq!(ship(&world, &["--workflow"]).exits(0).json()["stopReason"], "approved");
    assert_eq!(world.git(&["show", "--format=%s", "--name-only"]), "Fix the code\n\ncode.txt");
    let requests = world.model.requests().into_iter().filter(|request| request.is_turn);
    let paths: Vec<String> = requests.map(|request| request.path.clone()).collect();
    assert_eq!(paths, [&["/v1/responses"; 2][..], &["/v1/messages"; 4]].concat());
}
