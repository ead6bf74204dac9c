//! Slots, order, quota, and the process that sees to them in the background.

use std::os::unix::fs::PermissionsExt;

use afk_store::Resource;
use afk_testkit::Hub;

use super::*;
use crate::web::ask;

fn detach(world: &World, task: &str, flags: &[&str]) -> String {
    let run = world
        .afk(&[&["ship", task, "--check", "true", "--detach", "--json"], flags].concat())
        .exits(0)
        .json();
    assert_eq!(run["interrupted"], false, "{run}");
    id_of(&run).to_owned()
}

fn wait_for_the_background_to_end(world: &World) {
    let is_there =
        || with_store(world, async |store| store.owner(Resource::Background).await.unwrap().is_some());
    wait_until("the background process has ended", || !is_there());
}

#[test]
fn detached_runs_take_slots_in_order_and_a_run_that_waits_holds_none() {
    let world = world();
    configure(&world, "limits.slots", "1");
    let (step, words) = Step::dictated();
    world.model.script_on("Slow", [Step::write("slow.txt", "new\n"), step]);
    world.model.script_on("Ask", [ask("How?"), Step::write("asked.txt", "new\n"), Step::say("Add asked")]);

    let slow = detach(&world, "Slow", &[]);
    world.model.wait_for_requests(2);
    let queued =
        ["Ask".to_owned(), adding(&world, "b"), adding(&world, "c")].map(|task| detach(&world, &task, &[]));
    for id in &queued {
        wait_until("it says why it waits", || status(&world, id)["reason"].is_string());
        world.afk(&["status", id]).says("queued").says("limits.slots");
    }
    words.send("Add slow".to_owned()).unwrap();
    drop(words);

    reaches(&world, &queued[2], "shipped");
    assert_eq!(world.git(&["log", "--format=%s", "-3"]), "Add c\nAdd b\nAdd slow");
    assert_eq!(
        (&status(&world, &slow)["state"], &status(&world, &queued[0])["active"]),
        (&json!("shipped"), &json!(false))
    );
    wait_for_the_background_to_end(&world);
    world.afk(&["answer", &queued[0], "Well", "--detach"]).exits(0);
    reaches(&world, &queued[0], "shipped");
}

#[test]
fn a_run_starts_from_what_the_one_before_it_shipped_and_waits_with_no_process() {
    let world = world();
    let first =
        world.afk(&["ship", &adding(&world, "a"), "--check", "true", "--review", "--json"]).exits(3).json();
    world.model.script_on("Copy", [Step::bash("cp a.txt b.txt"), Step::say("Copy the file")]);
    let second =
        world.afk(&["ship", "Copy", "--check", "true", "--after", id_of(&first), "--json"]).exits(3).json();
    assert_eq!((&second["state"], &second["interrupted"]), (&json!("queued"), &json!(false)));
    let third = detach(&world, &adding(&world, "c"), &["--after", id_of(&second)]);
    wait_for_the_background_to_end(&world);

    world.afk(&["approve", id_of(&first)]).exits(0);
    reaches(&world, &third, "shipped");
    assert_eq!((world.read("b.txt"), commits_on_main(&world)), ("new\n".into(), 4));
}

#[test]
fn a_run_whose_forerunner_is_rejected_needs_a_human() {
    let world = world();
    let first =
        world.afk(&["ship", &adding(&world, "a"), "--check", "true", "--review", "--json"]).exits(3).json();
    let second = detach(&world, &adding(&world, "b"), &["--after", id_of(&first)]);
    world.afk(&["reject", id_of(&first)]).exits(0);
    assert_has(reaches(&world, &second, "needs_a_human")["reason"].as_str().unwrap(), "ended as cancelled");
    world.afk(&["resume", &second]).exits(0);
    world.afk(&["ship", "Go", "--check", "true", "--after", "zzzz"]).exits(2).says("no run");
}

#[test]
fn a_run_keeps_its_submitters_path_and_key_until_it_ends_and_no_other_secret() {
    let world = world();
    let mut submitter = world.clone();
    submitter.write("../tools/bin/own-check", "#!/bin/sh\n");
    std::fs::set_permissions(world.path("../tools/bin/own-check"), PermissionsExt::from_mode(0o755)).unwrap();
    submitter
        .set("PATH", format!("{}:{}", world.path("../tools/bin").display(), world.env["PATH"].display()));
    submitter.set("DEPLOY_TOKEN", "not-for-the-run-1234567890");
    let mut other = world.clone();
    other.env.retain(|name, _| !name.starts_with("OPENAI"));
    let hub = Hub::start(&other, &[]);

    world.model.script([ask("How?")].into_iter().chain(fix()));
    let run = ship(&submitter, &["--check", "own-check"]).exits(3).json();
    let kept = format!("../.local/share/afk-dev/environments/{}.json", id_of(&run));
    assert_eq!(world.path(&kept).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(world.read(&kept).contains("DEPLOY_TOKEN"), backend().is_none());

    hub.api.post(&format!("/runs/{}/commands", id_of(&run)), json!({"type": "answer", "text": "Well"}));
    reaches(&world, id_of(&run), "shipped");
    wait_until("the environment is forgotten", || !world.exists(&kept));
}

#[test]
fn a_run_goes_on_by_itself_when_its_quota_is_renewed() {
    let world = world();
    world.model.script([Step::fail(429, Some(1), "insufficient_quota")].into_iter().chain(fix()));
    let run = ship(&world, &[]).exits(3).json();
    assert!(run["state"] == "waiting_for_quota" && run["resetsAt"].is_string(), "{run}");
    reaches(&world, id_of(&run), "shipped");
    wait_for_the_background_to_end(&world);
}
