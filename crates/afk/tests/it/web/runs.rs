//! Runs through the API.

use super::*;

fn with(mut run: Value, field: &str, value: Value) -> Value {
    run[field] = value;
    run
}

#[test]
fn a_run_asks_is_sent_back_and_lands_once_it_is_approved() {
    let hub = hub();
    let (api, world) = (&hub.api, &hub.world);
    let revision = [Step::write("extra.txt", "extra\n"), Step::say("Fix the code and add a file")];
    world.model.script([ask("How?")].into_iter().chain(fix()).chain(revision));
    let run = api.ship(with(task(), "review", json!(true)));
    let command = |command: Value| api.send("POST", &format!("{run}/commands"), command);
    assert_eq!(api.reaches(&run, "waiting_for_you")["question"], "How?");
    assert_eq!(api.get("/inbox")["runs"][0]["runId"], name_of(&run));
    command(json!({"type": "answer", "text": "Well"})).has(200);

    let first = api.reaches(&run, "awaiting_approval")["candidate"].clone();
    command(json!({"type": "answer", "text": "Late"})).has(409);
    command(json!({"type": "revise", "text": "code.txt:1 needs company"})).has(200);
    let second = api.reaches(&run, "awaiting_approval")["candidate"].clone();
    assert!(world.model.last_request().contains("code.txt:1 needs company"));
    assert_eq!(texts_of(&api.get(&format!("{run}/changes"))["files"], "path"), ["code.txt", "extra.txt"]);

    command(json!({"type": "approve", "commit": first})).has(409);
    command(json!({"type": "approve", "commit": second})).has(200);
    assert_eq!(api.reaches(&run, "shipped")["commit"], world.git(&["rev-parse", "main"]));
    assert_eq!(api.get("/projects")["items"][0]["shipped"], 1);
}

#[test]
fn the_gates_output_is_live_for_a_run_of_another_process_which_can_be_cancelled() {
    let hub = hub();
    hub.world.model.script(fix());
    let shipping =
        hub.world.start(&["ship", "Go", "--check", "echo first", "--check", "echo second; sleep 600"]);
    let listed = hub.api.until("/runs", |page| page["items"][0]["state"] == "prove");
    let run = format!("/runs/{}", id_of(&listed["items"][0]));
    let mut frames = hub.api.follow(&format!("{run}/events"));
    let live = frames.find(|frame| frame["activity"]["output"] == "second\n").unwrap();
    assert_eq!(live["activity"]["checks"][0]["excerpt"], "first\n");

    hub.api.post(&format!("{run}/commands"), json!({"type": "cancel"}));
    shipping.finish().exits(1).says("cancelled");
    let branch = hub.api.post(&format!("{run}/branch"), Value::Null);
    assert_eq!(
        hub.world.git(&["show", &format!("{}:code.txt", branch["branch"].as_str().unwrap())]),
        "fixed"
    );
}

#[test]
fn a_run_lands_once_however_the_hub_is_stopped_meanwhile() {
    let mut hub = hub();
    let [edit, summary] = fix();
    hub.world.model.script([edit, Step::Silence, Step::Silence, summary]);
    let keyed = hub.api.with("idempotency-key", "run");
    let run = keyed.ship(task());
    for (requests, signal) in [(2, Signal::KILL), (3, Signal::INT)] {
        hub.world.model.wait_for_requests(requests);
        hub.stop(signal);
        hub.start_again();
    }
    assert_eq!(keyed.ship(task()), run);
    hub.api.reaches(&run, "shipped");
    assert_eq!((commits_on_main(&hub.world), items(&hub.api.get("/runs")["items"]).len()), (2, 1));
}

#[test]
fn a_run_with_nothing_to_prove_it_is_refused_before_anything_is_spent() {
    let hub = hub();
    assert_eq!(
        hub.api.send("POST", "/runs", with(task(), "checks", json!([]))).has(422)["code"],
        "no_checks"
    );
    hub.api.send("POST", "/runs", with(task(), "checks", json!([" "]))).has(400);
    hub.api.send("POST", "/runs", with(task(), "check", json!("true"))).has(422);
    hub.api.send("POST", "/runs", with(task(), "onto", json!("--help"))).has(422);
    assert!(hub.world.model.requests().is_empty() && hub.api.get("/runs")["items"] == json!([]));
}
