//! Commands that are detected, confirmed once and stored.

use super::*;

fn npm_world() -> World {
    let mut world = world();
    world.use_program("npm");
    world.commit(&[("package.json", &json!({"scripts": {"test": CHECK}}).to_string()), ("a.test.js", "")]);
    world
}

#[test]
fn a_first_run_proposes_commands_and_yes_stores_them_outside_the_repository() {
    let world = npm_world();
    world.afk(&["ship", "Make it work"]).exits(2).says("npm run test").says("--yes");
    world.afk(&["init"]).exits(0).says("npm run test").says("nothing was stored");
    assert!(world.model.requests().is_empty());

    ship_after(&world, "echo fixed > code.txt", &["--yes"]).exits(0);
    assert_eq!(ship_after(&world, "touch new", &[]).exits(0).json()["checks"][1]["command"], "npm run test");
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]), "?? afk-dev.config.json");
}

#[test]
fn a_flag_beats_the_bases_settings_which_beat_the_stored_setup() {
    let world = world();
    let commands = |flags: &[&str]| {
        let run = ship_after(&world, "echo more >> notes.txt", flags).exits(0).json();
        run["checks"].as_array().unwrap().iter().map(|check| check["command"].clone()).collect::<Vec<_>>()
    };
    world.afk(&["init", "--install", ": stored", "--fast-check", ": fast", "--check", ": stored"]).exits(0);
    assert_eq!(commands(&[]), [": stored", ": fast", ": stored"]);
    world.commit(&[("afk-dev.config.json", r#"{"checks": [": committed"]}"#)]);
    world.afk(&["trust", "--yes"]).exits(0);
    assert_eq!(commands(&[]), [": stored", ": committed"]);
    assert_eq!(commands(&["--check", ": given"]), [": stored", ": given"]);
}

#[test]
fn commands_that_fail_on_the_base_are_stored_only_without_try() {
    let world = npm_world();
    assert_eq!(
        world.afk(&["init", "--yes", "--try", "--json"]).exits(1).says("✗ npm run test").json()["stored"],
        false
    );
    world.commit(&[("code.txt", "fixed\n")]);
    assert_eq!(world.afk(&["init", "--yes", "--try", "--json"]).exits(0).json()["stored"], true);
    let setup = world.afk(&["init", "--no-land", "--json"]).exits(0).json()["setup"].clone();
    assert_eq!((&setup["gate"]["checks"], &setup["noLand"]), (&json!(["npm run test"]), &json!(true)));
    assert_eq!(ship_after(&world, "touch new", &[]).exits(0).json()["state"], "proven");
}

#[test]
fn with_nothing_detected_it_says_how_to_name_a_check() {
    let world = world();
    world.afk(&["init", "--yes"]).exits(0).says("afk init --check");
    world.afk(&["init", "--yes"]).exits(2).says("afk init --check");
}

#[test]
fn naming_a_fast_check_drops_no_other() {
    let world = world();
    let stored = |flags: &[&str]| {
        let gate = world.afk(&[&["init", "--json"], flags].concat()).exits(0).json()["setup"]["gate"].clone();
        json!([gate["fastChecks"], gate["checks"]])
    };
    stored(&["--check", ": lint", "--check", ": test"]);
    assert_eq!(stored(&["--fast-check", ": lint"]), json!([[": lint"], [": test"]]));
    assert_eq!(stored(&["--check", ": all"]), json!([[": lint"], [": all"]]));
    let run = ship_after(&world, "touch new", &["--fast-check", ": quick"]).exits(0).json();
    assert_eq!(run["checks"].as_array().unwrap().len(), 3);
}

#[test]
fn an_empty_command_clears_a_stored_one_and_is_refused_for_a_run() {
    let world = world();
    world.afk(&["init", "--install", ": old", "--check", ": test"]).exits(0);
    let gate = world.afk(&["init", "--install", "", "--json"]).exits(0).json()["setup"]["gate"].clone();
    assert_eq!(json!([gate["install"], gate["checks"]]), json!([[], [": test"]]));
    world.afk(&["ship", "Go", "--check", " "]).exits(2).says("is empty");
    assert_has(world.afk(&["ship", "--json", "--chek"]).exits(2).json()["error"].as_str().unwrap(), "--chek");
}

#[test]
fn a_first_ship_in_the_repl_offers_the_commands_once() {
    let world = npm_world();
    let terminal = crate::repl::open(&world, &[], 100);
    crate::repl::turn(&world, &terminal, "Fix it", [Step::edit("code.txt", "broken", "fixed")]);
    terminal.say("/ship Mend the code").shows("with these commands?").shows("npm run test");
    terminal.press(afk_testkit::keys::ENTER).shows("Ship this session's changes").shows("Mend the code");
    assert_eq!(world.afk(&["init", "--json"]).exits(0).json()["setup"]["gate"]["checks"][0], "npm run test");
}
