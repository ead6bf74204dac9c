//! The commands that work on a session as a whole.

use afk_testkit::keys::*;

use super::*;
use crate::sessions::chat;

#[test]
fn help_lists_every_command() {
    let terminal = open(&world(), &[], 80);
    let history = terminal.say("/help").shows("Shift+Tab").history().join("\n");
    for name in
        "help model compact clear rewind resume fork name diff cost status export plan add-dir init exit ship"
            .split(' ')
    {
        assert_has(&history, &format!("  /{name} "));
    }
}

#[test]
fn the_model_is_switched_by_the_picker_or_by_name() {
    for columns in WIDTHS {
        let mut world = world();
        world.set("ANTHROPIC_API_KEY", afk_testkit::DUMMY_KEY);
        let terminal = open(&world, &[], columns);
        terminal
            .say("/model")
            .shows("Choose a model")
            .say("gpt-5 mini")
            .shows("The model is now openai/gpt-5");
        turn(&world, &terminal, "one", []);
        assert_has(world.model.last_request().json()["model"].as_str().unwrap(), "mini");

        terminal
            .say("/model nonesuch")
            .shows("does not name a model")
            .say("/model sonnet")
            .shows("mode · anthropic/claude-sonnet");
        turn(&world, &terminal, "two", []);
        assert!(
            world.model.last_request().path.ends_with("/messages")
                && world.model.last_request().contains("one")
        );
    }
}

#[test]
fn compact_summarises_or_clears_and_clear_starts_afresh_without_touching_files() {
    let world = world();
    let terminal = open(&world, &[], 80);
    terminal.say("/compact").shows("nothing to compact");
    turn(
        &world,
        terminal.loses("esc to stop"),
        "Work",
        [Step::bash("seq 1000; touch made"), Step::bash("true")],
    );
    terminal
        .press(ctrl('o'))
        .shows("(no output)")
        .say("/compact tools")
        .shows("old tool output was cleared")
        .loses("esc to stop");
    world.model.script_asides([Step::fail(404, None, "no such model"), Step::say("The gist.")]);
    terminal.say("/compact").shows("no such model").loses("esc to stop");
    terminal.say("/compact the tests").shows("now a summary").loses("esc to stop");
    assert!(world.model.last_request().contains("Attend most to: the tests"));
    turn(&world, &terminal, "More", []);
    assert!(
        world.model.last_request().contains("The gist.") && world.model.last_request().results().is_empty()
    );

    terminal.say("/cost").shows("2 turns, 5 steps").say("/clear").say("/cost").shows("0 turns, 0 steps");
    turn(&world, &terminal, "Fresh", []);
    assert!(said(&world) == ["Fresh"] && world.exists("made"));
    assert_eq!(world.afk(&["sessions", "--json"]).json().as_array().unwrap().len(), 2);
}

#[test]
fn the_resume_picker_filters_previews_and_confirms() {
    for columns in WIDTHS {
        let world = world();
        world.write("../other/file", "");
        chat(&world, &[], "Fix the parser", "It dropped a byte.");
        chat(&world, &[], "Write the docs", "Written.");
        chat(&world, &["--workspace", "../other"], "Far away", "Indeed.");

        let terminal = open(&world, &[], columns);
        terminal.say("/resume").shows("❯ Write the docs  just now · scripted · 1 turn · $?");
        assert_lacks(&terminal.screen(), "Far away");
        terminal.press("pars").loses("Write the docs").press(ENTER).shows("It dropped a byte.");
        terminal
            .press(ESC)
            .shows("Search: pars")
            .press(ENTER)
            .shows("Resume this session")
            .press(ENTER)
            .shows("Resumed Fix the parser");
        turn(&world, &terminal, "Go on", []);
        assert_eq!(said(&world), ["Fix the parser", "Go on"]);
    }
}

#[test]
fn with_none_in_this_folder_the_picker_offers_all_and_a_session_brings_its_own_folder() {
    let world = world();
    world.write("../other/file", "");
    chat(&world, &["--workspace", "../other"], "Far away", "Indeed.");
    let terminal = world.on_terminal(&["--resume"], 80);
    terminal
        .shows("any folder")
        .shows("other: Far away")
        .press(ENTER)
        .shows("Indeed.")
        .press(ENTER)
        .shows("Resumed");
    turn(&world, &terminal, "Write", [Step::write("here.txt", "x")]);
    assert!(world.exists("../other/here.txt"));
}

#[test]
fn a_fork_refers_to_its_parent_and_both_are_resumed_by_name() {
    let world = world();
    let terminal = open(&world, &[], 80);
    turn(&world, &terminal, "shared", vec![Step::bash("true"); 20]);
    let events = || world.afk(&["storage", "--json"]).json()["counts"]["events"].as_u64().unwrap();
    terminal.say("/name Trunk").shows("now named Trunk");
    let before = events();
    terminal.say("/fork trunk").shows("already has that name").say("/fork branch").shows("Resumed branch");
    assert!(events() - before < 5);

    turn(&world, &terminal, "in the fork", []);
    assert_eq!(said(&world), ["shared", "in the fork"]);
    turn(&world, terminal.say("/resume trunk").shows("Resumed Trunk"), "in the trunk", []);
    assert_eq!(said(&world), ["shared", "in the trunk"]);

    world.afk(&["sessions", "delete", "trunk", "--yes"]).exits(1).says("is open");
    terminal.say("/resume branch").shows("· branch");
    world.afk(&["sessions", "delete", "trunk", "--yes"]).exits(0).says("a fork shares");
    chat(&world, &["--resume", "branch"], "from a script", "Heard.");
    terminal.shows("› from a script").shows("Heard.");
    assert_eq!(said(&world), ["shared", "in the fork", "from a script"]);
}

#[test]
fn diff_status_export_and_init_do_what_they_say() {
    let world = world();
    world.write("notes.txt", "my own edit\n");
    let terminal = open(&world, &[], 200);
    turn(&world, &terminal, "/init", [Step::write("AGENTS.md", "Run make.\n")]);
    assert_has(&said(&world)[0], "Write an AGENTS.md");
    assert_lacks(&terminal.say("/diff").shows("new file").screen(), "my own edit");
    terminal.say("/status").shows("with the key from $OPENAI_API_KEY");
    terminal.say("/export notes.txt").shows("File exists").say("/export talk.html").shows("Saved to");
    assert!(
        world.read("talk.html").starts_with("<!doctype html>") && world.read("notes.txt") == "my own edit\n"
    );
}
