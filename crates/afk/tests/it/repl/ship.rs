//! `/ship`: a session's own changes down the line.

use afk_testkit::keys::*;

use super::*;

fn ship(terminal: &Terminal, message: &str) {
    terminal.say(&format!("/ship --check \"{CHECK}\" {message}")).shows("Ship this session's changes");
}

fn confirm(terminal: &Terminal, world: &World) {
    let before = commits_on_main(world);
    terminal.press(ENTER);
    afk_testkit::processes::wait_until("it has landed", || commits_on_main(world) > before);
    finish(terminal, &format!("Shipped as {}", &world.git(&["rev-parse", "main"])[..8]));
}

#[test]
fn only_the_sessions_changes_land_and_working_files_that_equal_them_do_not_block() {
    let world = world();
    world.commit(&[("old.txt", "old\n")]);
    world.write("notes.txt", "my own edit\n");
    world.write("scratch.txt", "mine\n");
    let terminal = open(&world, &[], 80);
    terminal.say("/ship").shows("no change");
    turn(
        &world,
        &terminal,
        "Fix the code",
        [Step::edit("code.txt", "broken", "fixed"), Step::bash("rm old.txt; echo a > new.txt")],
    );
    terminal.say("/ship").shows("there are no checks");

    ship(&terminal, "");
    terminal.shows("new.txt   +1").shows("Your own edits stay out: notes.txt, scratch.txt");
    confirm(&terminal, &world);
    assert_eq!(
        world.git(&["show", "--format=%s", "--name-status"]),
        "Fix the code\n\nM\tcode.txt\nA\tnew.txt\nD\told.txt"
    );
    assert_eq!(world.git(&["status", "--short"]), " M notes.txt\n?? scratch.txt");

    turn(&world, &terminal, "More", [Step::bash("echo b >> new.txt")]);
    ship(&terminal, "Add the second line, which isn't much");
    confirm(&terminal, &world);
    assert_eq!(
        world.git(&["show", "--format=%s", "--numstat"]),
        "Add the second line, which isn't much\n\n1\t0\tnew.txt"
    );
}

#[test]
fn the_users_hunks_in_a_shared_file_stay_uncommitted_and_line_endings_follow_the_project() {
    let world = world();
    let lines = |first: &str, last: &str| format!("{first}\r\n{}{last}\r\n", "middle\r\n".repeat(9));
    world.commit(&[
        (".gitattributes", "*.md text eol=crlf\n"),
        ("shared.md", &lines("top", "bottom")),
        ("code.txt", "fixed\n"),
    ]);
    world.write("shared.md", lines("my top", "bottom"));
    let terminal = open(&world, &[], 80);
    turn(&world, &terminal, "Edit", [Step::edit("shared.md", "bottom", "its bottom")]);
    ship(&terminal, "Change the bottom");
    confirm(&terminal, &world);

    assert_eq!(
        world.git(&["show", "main:shared.md"]),
        lines("top", "its bottom").replace('\r', "").trim_end()
    );
    assert_eq!(world.read("shared.md"), lines("my top", "its bottom"));
    assert_eq!(world.git(&["status", "--short"]), " M shared.md");
}

#[test]
fn a_change_that_builds_on_uncommitted_work_is_refused_before_any_run() {
    let world = world();
    world.write("code.txt", "mine\n");
    let terminal = open(&world, &[], 200);
    turn(&world, &terminal, "Edit", [Step::edit("code.txt", "mine", "fixed")]);
    terminal.say("/ship --check true").shows("code.txt build on edits that main does not have");
    assert_eq!(world.afk(&["runs", "--json"]).json(), json!([]));
}

#[test]
fn a_red_gate_is_repaired_and_the_working_files_follow() {
    let world = world();
    let terminal = open(&world, &[], 80);
    turn(
        &world,
        &terminal,
        "Fix the code",
        [Step::edit("code.txt", "broken", "nearly"), Step::write("new.txt", "a\n")],
    );
    ship(&terminal, "");
    world.model.script([Step::edit("code.txt", "nearly", "fixed"), Step::say("Fix the code properly")]);
    confirm(&terminal, &world);

    terminal.shows("✗ grep").shows("Repair 1 of 3").shows("✓ grep");
    assert!(world.model.last_request().contains("yours to land: Fix the code"));
    assert_eq!(
        (world.read("code.txt").as_str(), world.git(&["status", "--short"]).as_str()),
        ("fixed\n", "")
    );
}

#[test]
fn a_change_that_the_user_discarded_is_not_shipped() {
    let world = world();
    let terminal = open(&world, &[], 80);
    turn(&world, &terminal, "Try", [Step::bash("echo bad >> code.txt; echo one > new.txt")]);
    world.git(&["checkout", "code.txt"]);
    world.git(&["clean", "--force"]);
    turn(&world, &terminal, "Again", [Step::bash("echo fixed > code.txt; echo two > new.txt")]);
    ship(&terminal, "Fix the code");
    confirm(&terminal, &world);
    assert_eq!(world.git(&["show", "main:code.txt", "main:new.txt"]), "fixed\ntwo");
}
