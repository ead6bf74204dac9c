//! Following and steering runs.

use afk_testkit::processes::{wait_until, wait_until_gone};

use crate::*;

#[test]
fn a_question_parks_the_run_and_an_answer_resumes_it_from_anywhere() {
    let world = world();
    world
        .model
        .script([Step::write("early.txt", "kept\n"), Step::call("ask_user", json!({"question": "Really?"}))]);
    world.model.script(fix());

    let run = ship(&world, &[]).exits(3).json();
    assert_eq!((&run["state"], &run["question"]), (&json!("waiting_for_you"), &json!("Really?")));
    world.afk(&["runs"]).exits(0).says("waiting for you").says("Make it work");
    world.afk(&["resume"]).exits(3).says("afk answer");
    world.afk(&["approve", id_of(&run)]).exits(2).says("not awaiting approval");

    world.afk(&["answer", &id_of(&run)[..5], "Yes,", "really", "--workspace", ".."]).exits(0).says("shipped");

    assert_eq!(world.model.last_request().results()[1], "Yes, really");
    assert_eq!(world.read("early.txt"), "kept\n");
    world.afk(&["answer", id_of(&run), "No"]).exits(2).says("no open question");
}

#[test]
fn approval_survives_a_clean_rebase_but_not_a_new_patch() {
    let world = world();
    world.model.script(fix());
    let first = ship(&world, &["--review"]).exits(3).json();
    world.model.script([Step::edit("code.txt", "broken", "fixed\nagain"), Step::say("Fix it again")]);
    let second = ship(&world, &["--review"]).exits(3).json();
    world.commit(&[("notes.txt", "two\n")]);

    world.afk(&["approve", id_of(&first)]).exits(0).says("rebased onto");
    world.model.script([Step::write("code.txt", "fixed\nagain\n"), Step::say("Fix it again")]);
    world.afk(&["approve", id_of(&second)]).exits(3).says("awaiting approval");

    world.afk(&["reject", id_of(&second), "Not", "needed"]).exits(0).says("rejected: Not needed");
    assert_eq!((commits_on_main(&world), world.read("code.txt")), (3, "fixed\n".into()));
}

#[test]
fn a_live_run_can_be_followed_inspected_and_cancelled_from_another_process() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "half"), Step::bash("sleep 600")]);
    let mut shipping = world.start(&["ship", "Make it work", "--check", CHECK]);
    wait_until("the command runs", || {
        shipping.descendants().iter().any(|process| process.command == "sleep 600")
    });
    let family = shipping.descendants();

    let run = world.afk(&["status", "--json"]).exits(0).json();
    assert_eq!((&run["state"], &run["active"]), (&json!("build"), &json!(true)));
    assert_eq!(run["steps"], 2);
    // Half-edited settings must not stand in the way of stopping a run.
    world.write("afk-dev.config.json", "{\"checks\": [");
    world.afk(&["diff"]).exits(0).says("+half");
    let following = world.start(&["logs", "--follow"]);
    world.afk(&["cancel", id_of(&run)]).exits(0).says("cancelled");

    shipping.finish().exits(1).says("cancelled by you");
    following.finish().exits(0).says("> Make it work").says("sleep 600").says("cancelled by you");
    wait_until_gone(&family);
    world.afk(&["checkout", "--branch", "rescued"]).exits(0);
    assert_eq!(world.git(&["show", "rescued:code.txt"]), "half");
    world.afk(&["cancel", id_of(&run)]).exits(2).says("already ended");
}

#[test]
fn cancelling_a_killed_run_saves_its_work_first() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "half"), Step::Silence]);
    let shipping = world.start(&["ship", "Make it work", "--check", CHECK]);
    world.model.wait_for_requests(2);
    shipping.signal(rustix::process::Signal::KILL);

    let run = world.afk(&["status"]).exits(0).says("interrupted in build").says("afk resume");
    let id = run.stdout.split("afk resume ").nth(1).unwrap().trim();
    let mut world = world;
    std::fs::rename(&world.repo, world.path("../renamed")).unwrap();
    world.repo = world.path("../renamed");
    world.afk(&["cancel", id]).exits(0).says("1 step");

    world.afk(&["diff", id]).exits(0).says("+half");
}

#[test]
fn a_limit_or_a_spent_quota_parks_the_run_until_it_is_resumed() {
    let world = world();
    world.model.script([
        Step::bash("true"),
        Step::bash("true"),
        Step::fail(429, Some(86_400), "Daily limit"),
    ]);
    world.model.script(fix());

    assert_eq!(ship(&world, &["--max-steps", "2"]).exits(3).json()["state"], "needs_a_human");
    world.afk(&["resume"]).exits(3).says("waiting for quota").says("resets");
    world.afk(&["resume", "--model", "anthropic/other"]).exits(0);

    assert_eq!(world.model.last_request().path, "/v1/messages");
}

#[test]
fn repairs_draw_on_the_same_allowance() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "wrong")].into_iter().chain(vec![
        Step::say(
            "Fix the code"
        );
        4
    ]));
    ship(&world, &["--max-steps", "3", "--fast-check", "! grep wrong code.txt"])
        .exits(3)
        .says("limits.steps");
    assert_eq!(world.model.requests().len(), 3);
}

#[test]
fn logs_keep_long_output_and_an_unknown_run_is_a_usage_error() {
    let world = world();
    world.model.script([Step::bash("seq 20000")]);
    world.model.script(fix());
    ship(&world, &[]).exits(0);

    assert_lacks(&world.afk(&["logs"]).exits(0).says("│ 20000").says(CHECK).stdout, "│ 10000");
    world.afk(&["logs", "--full"]).exits(0).says("│ 10000\n");
    let events = world.afk(&["logs", "--json"]).exits(0).json();
    assert_eq!(events.as_array().unwrap().last().unwrap()["stage"]["state"], "shipped");
    world.afk(&["status", "nosuchrun"]).exits(2).says("there is no run");
}
