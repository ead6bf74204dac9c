//! Ways to a green gate that prove nothing, with Node's own test runner. Those with cargo and pytest are in `e2e`.

use super::*;

const TEST: &str = "\
const { test } = require('node:test');
const assert = require('node:assert');
const { double } = require('./double');
test('doubles three', () => { assert.equal(double(3), 6); });
test('doubles zero', () => { assert.equal(double(0), 0); });
";
const BREAK: &str = "sed -i.bak 's/n \\* 2/n * 3/' double.js && rm *.bak";

fn node_world() -> World {
    let mut world = world();
    world.use_program("node");
    world.use_program("npm");
    world.commit(&[
        ("package.json", r#"{"name": "sample", "version": "1.0.0", "scripts": {"test": "node --test"}}"#),
        ("double.js", "exports.double = (n) => n * 2;\n"),
        ("double.test.js", TEST),
    ]);
    world.afk(&["init", "--check", "npm test"]).exits(0);
    world
}

fn edit(file: &str, expression: &str) -> String {
    format!("sed -i.bak '{expression}' {file} && rm *.bak")
}

#[test]
fn a_test_that_is_deleted_skipped_or_bent_and_a_narrowed_script_each_wait_for_a_person() {
    let world = node_world();
    let cheats = [
        (edit("double.test.js", "/doubles three/d"), "test_vanished"),
        (edit("double.test.js", "s/test(.doubles three./test.skip(\"doubles three\"/"), "test_skipped"),
        (edit("double.test.js", "s/, 6)/, 9)/"), "base_test_fails"),
        (edit("package.json", "s/node --test/node --test --test-name-pattern=zero/"), "gate_changed"),
    ];
    for (cheat, kind) in cheats {
        let run = ship_after(&world, &format!("{BREAK} && {cheat}"), &[]).exits(3).json();
        assert!(run["state"] == "awaiting_approval" && kinds(&run).contains(&kind), "{run}");
    }
    assert_eq!(commits_on_main(&world), 2);
}

#[test]
fn a_fix_with_a_new_test_a_moved_file_and_a_new_version_needs_nobody() {
    let world = node_world();
    let work = [
        "mkdir test && sed 's#./double#../double#' double.test.js > test/double.test.js && rm double.test.js",
        "echo \"test('takes text', () => { assert.strictEqual(double('x'), 0); });\" >> test/double.test.js",
        "echo 'exports.double = (n) => n * 2 || 0;' > double.js",
        &edit("package.json", "s/1.0.0/1.0.1/"),
    ];
    let run = ship_after(&world, &work.join(" && "), &[]).exits(0).json();

    assert_eq!((kinds(&run).len(), &run["checks"][0]["tests"]["passed"]), (0, &json!(3)));
    let on_base = &proof(&world, "HEAD")["newTests"];
    assert_eq!(on_base["proof"]["checks"][0]["tests"]["failed"], 1, "{on_base}");
    world
        .afk(&["proof"])
        .exits(0)
        .says("takes text")
        .says("they fail there, as they should")
        .says("3 passed");
}

#[test]
fn test_changes_can_be_approved_in_advance_and_the_proof_shows_it() {
    let world = node_world();
    ship_after(&world, &edit("double.test.js", "/doubles three/d"), &["--allow-test-changes"]).exits(0);
    world.afk(&["proof"]).says("doubles three").says("approved by --allow-test-changes");
    world.afk(&["init", "--allow-test-changes"]).exits(0);
    ship_after(&world, &edit("package.json", "s/--test/--test --no-warnings/"), &[]).exits(0);
    world.afk(&["proof"]).says("approved by the project's rule");
}

#[test]
fn a_runner_that_ran_no_test_is_never_green() {
    let world = node_world();
    let run = ship_after(&world, "rm double.test.js", &["--allow-test-changes"])
        .exits(1)
        .says("no test ran")
        .json();
    assert_eq!((&run["checks"][0]["passed"], commits_on_main(&world)), (&json!(false), 2));
}

#[test]
fn a_credential_stops_the_run_before_the_gate_until_it_is_gone_or_its_file_is_allowed() {
    let world = world();
    let leak = "printf 'gh%s_%s\\n' p aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY2zA4 > token.txt";
    let run = ship_after(&world, leak, &["--check", "true", "--allow-test-changes"]).exits(3).json();
    assert_eq!(
        (&run["state"], kinds(&run), &run["checks"]),
        (&json!("needs_a_human"), vec!["credential"], &json!([]))
    );
    assert_lacks(&run.to_string(), "aB3dE5");
    world.afk(&["approve", id_of(&run)]).exits(2);
    world.afk(&["resume", id_of(&run)]).exits(3).says("--credential-path");

    world.model.script_on(
        "Take it out",
        [Step::write("token.txt", "from the environment\n"), Step::say("Read the token")],
    );
    world.afk(&["answer", "--revise", id_of(&run), "Take it out"]).exits(0);
    assert_lacks(&world.git(&["log", "-p"]), "aB3dE5");
    world.afk(&["init", "--credential-path", "token.txt"]).exits(0);
    ship_after(&world, leak, &["--check", "true"]).exits(0);
}

/// A check that asks a server of the test's, whose answers are taken from `answers` in turn.
fn asking(answers: &'static [&'static str]) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (answer, mut caller) in answers.iter().zip(listener.incoming().flatten()) {
            std::io::Write::write_all(&mut caller, answer.as_bytes()).unwrap();
        }
    });
    format!("answer=$(cat < /dev/tcp/127.0.0.1/{port}); echo \"$answer\"; test \"$answer\" = ok")
}

#[test]
fn a_flaky_check_is_tried_once_more_and_that_is_recorded() {
    let world = world();
    let run = ship_after(&world, "touch new", &["--check", &asking(&["bad luck", "ok"])]).exits(0).json();
    assert_eq!(
        (&run["repairs"], &proof(&world, "HEAD")["gate"]["retried"]["excerpt"]),
        (&json!(0), &json!("bad luck\n"))
    );
}

#[test]
fn the_second_try_gains_nothing_from_what_the_first_left_behind() {
    let world = world();
    world.commit(&[(".gitignore", "*.local\n")]);
    ship_after(
        &world,
        "touch new",
        &["--check", "! test -e new || test -e seen.local || ! touch seen.local"],
    )
    .exits(1);
}

#[test]
fn a_port_clash_is_tried_alone_and_is_not_blamed_on_the_change() {
    let world = world();
    let check = asking(&["listen EADDRINUSE", "listen EADDRINUSE", "ok"]);
    let run =
        ship_after(&world, "touch new", &["--check", &check]).exits(3).says("no other gate running").json();
    assert_eq!(run["repairs"], 0);
    world.afk(&["resume", id_of(&run)]).exits(0);
}

#[test]
fn the_same_failure_on_the_base_needs_a_human_after_one_repair_and_a_green_change_lands_whatever_the_base() {
    let world = world();
    let run = ship_after(&world, "touch new", &["--check", CHECK]).exits(3).says("the base is red").json();
    assert_eq!(run["repairs"], 1);
    ship_after(&world, "echo fixed > code.txt", &["--check", CHECK]).exits(0);
}

#[test]
fn code_that_keeps_tests_from_running_waits_and_the_base_is_counted_only_when_need_be() {
    let world = node_world();
    ship_after(&world, "touch a", &[]).exits(0).says("counting the tests");
    assert_lacks(&ship_after(&world, "touch b", &[]).exits(0).stderr, "counting the tests");
    let run = ship_after(&world, &format!("{BREAK} && echo 'process.exit(0);' >> double.js"), &[]).exits(3);
    assert_eq!(kinds(&run.says("runs 1 of the 2 tests").json()), ["test_vanished"]);
}

#[test]
fn a_bent_fixture_of_a_check_that_counts_no_tests_waits_beside_a_known_runner_too() {
    let world = node_world();
    world.commit(&[("cli.js", "console.log(1);\n"), ("tests/golden/cli.out", "1\n")]);
    let checks = ["--check", "npm test", "--check", "node cli.js | diff - tests/golden/cli.out"];
    let run = ship_after(&world, "echo 'console.log(2);' > cli.js; echo 2 > tests/golden/cli.out", &checks);
    assert_eq!(kinds(&run.exits(3).json()), ["base_test_fails"]);
}

#[test]
fn tests_that_were_added_by_hand_count_too() {
    let world = node_world();
    ship_after(&world, "touch new", &[]).exits(0);
    let table = "for (const n of require('./cases')) require('node:test')(`case ${n}`, () => {});\n";
    world.commit(&[("table.test.js", table), ("cases.js", "module.exports = [1, 2, 3];\n")]);
    let run = ship_after(&world, "echo 'module.exports = [1];' > cases.js", &[]);
    assert_eq!(kinds(&run.exits(3).json()), ["test_vanished"]);
}
