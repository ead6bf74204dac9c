//! The sandbox as a session's permissions change.

use afk_testkit::keys::*;

use super::sandboxed_world;
use crate::repl::{finish, last_result, open, script, turn};
use crate::*;

#[test]
fn one_command_leaves_the_sandbox_when_a_person_allows_it_and_the_next_does_not() {
    let world = sandboxed_world();
    world.write("../other/keep", "");
    let outside = || {
        Step::call(
            "bash",
            json!({"command": "echo key=$OPENAI_API_KEY. > ../other/out", "outside_sandbox": true}),
        )
    };
    assert_has(&result(&world, outside()), "nobody is here");

    let terminal = open(&world, &[], 80);
    let answer = script(&world, [outside(), Step::bash("touch ../other/next")]);
    finish(terminal.say("Go").shows("would run outside the sandbox").press(ENTER), &answer);
    assert!(world.read("../other/out") == "key=.\n" && !world.exists("../other/next"));

    turn(&world, terminal.press(SHIFT_TAB).shows("plan mode"), "Go", [outside(), Step::bash("touch inside")]);
    assert!(world.model.last_request().contains("not allowed in plan mode") && !world.exists("inside"));
}

#[test]
fn widening_the_sandbox_keeps_jobs_and_narrowing_it_ends_them() {
    let world = sandboxed_world();
    world.write("../other/keep", "");
    let look = || Step::call("job", json!({"id": 1}));
    let terminal = open(&world, &[], 80);
    turn(
        &world,
        &terminal,
        "Serve",
        [Step::call("bash", json!({"command": "sleep 600", "background": true}))],
    );

    terminal.say("/add-dir ../other").shows("may now work in");
    turn(&world, &terminal, "Go", [Step::bash("touch ../other/new"), look()]);
    assert!(world.exists("../other/new") && last_result(&world) == "[running as job 1]");

    turn(&world, terminal.press(SHIFT_TAB).shows("plan mode"), "Go", [look()]);
    assert_has(&last_result(&world), "there is no job 1");
}

#[test]
fn a_file_in_the_users_own_temporary_folder_is_asked_for_and_not_mistaken_for_scratch() {
    let world = sandboxed_world();
    let log = world.root.join("build.log");
    std::fs::write(&log, "the real one\n").unwrap();
    let answer = script(&world, [Step::read(log.to_str().unwrap())]);
    finish(world.on_terminal(&["Go"], 80).shows("Path access approval").press(ENTER), &answer);
    assert_has(&last_result(&world), "the real one");
}
