//! Modes, approvals and plans.

use afk_testkit::keys::*;

use super::*;

fn with_neighbour() -> World {
    let world = world();
    world.write("../other/a.txt", "first\n");
    world.write("../other/b.txt", "second\n");
    world
}

fn plan(text: &str) -> Step {
    Step::call("propose_plan", json!({"plan": text}))
}

#[test]
fn shift_tab_cycles_three_modes_and_autonomous_is_entered_on_purpose() {
    for columns in WIDTHS {
        let world = with_neighbour();
        let terminal = open(&world, &[], columns);
        terminal
            .shows("default mode")
            .press(SHIFT_TAB)
            .shows("plan mode")
            .press(SHIFT_TAB)
            .shows("bypassPermissions mode");
        turn(&world, &terminal, "Read", [Step::read("../other/a.txt")]);
        assert_has(&last_result(&world), "first");

        terminal.press(SHIFT_TAB).shows("default mode").say("/mode autonomous").shows("autonomous mode");
        turn(&world, &terminal, "Read", [Step::read("../other/a.txt")]);
        assert_has(&last_result(&world), "Refused");
        terminal.press(SHIFT_TAB).shows("default mode");
    }
}

#[test]
fn the_first_mode_comes_from_the_flag_or_the_settings_and_bypass_is_never_resumed() {
    let world = world();
    let first = open(&world, &["--permission-mode", "bypassPermissions"], 80);
    turn(&world, first.shows("bypassPermissions mode"), "Hello", []);
    drop(first);
    open(&world, &["--continue"], 80).shows("default mode");
    configure(&world, "permissionMode", "autonomous");
    open(&world, &[], 80).shows("autonomous mode");
}

#[test]
fn a_path_is_allowed_once_for_the_session_or_always_or_is_denied() {
    for columns in WIDTHS {
        let world = with_neighbour();
        let ask = |terminal: &Terminal, step: Step, choice: &str| {
            let answer = script(&world, [step]);
            terminal.say("Go").shows("Path access approval").press(choice);
            finish(terminal, &answer);
            last_result(&world)
        };
        let terminal = open(&world, &[], columns);
        let answer = script(&world, [Step::read("../other/a.txt")]);
        terminal
            .say("Go")
            .shows(&format!("read_file wants to read {}", world.path("../other/a.txt").display()));
        finish(terminal.press(ENTER), &answer);
        assert_has(&last_result(&world), "first");

        assert_has(&ask(&terminal, Step::read("../other/a.txt"), "4"), "denied");
        assert_has(&ask(&terminal, Step::read("../other/a.txt"), "2"), "first");
        turn(&world, &terminal, "Go", [Step::read("../other/b.txt")]);
        assert_has(&last_result(&world), "second");
        assert_has(&ask(&terminal, Step::write("../other/new.txt", "x"), "1"), "Created");

        let next = open(&world, &[], columns);
        assert_has(&ask(&next, Step::read("../other/b.txt"), "3\r"), "second");
        assert_has(&result(&world, Step::read("../other/a.txt")), "first");
        next.say("/permissions").shows("always").press(ENTER).shows("may no longer read");
        assert_has(&result(&world, Step::read("../other/a.txt")), "Refused");
    }
}

#[test]
fn no_grant_opens_credentials_or_another_repositorys_hooks() {
    let world = with_neighbour();
    world.write("../.ssh/id_test", "private");
    std::os::unix::fs::symlink(world.path("../.ssh/id_test"), world.path("../other/link")).unwrap();
    let terminal = open(&world, &[], 200);
    terminal.say("/add-dir ~").shows("holds credentials").say("/add-dir ../other").shows("may now work in");
    turn(&world, &terminal, "Go", [Step::write("../other/c.txt", "x"), Step::read("../other/link")]);
    assert!(world.exists("../other/c.txt") && last_result(&world).contains("holds credentials"));

    world.model.script([Step::write("../other/.git/hooks/pre-commit", "x")]);
    assert_lacks(&terminal.say("Go").shows("Allow once").screen(), "Always");
    terminal.press(ESC).shows("Stopped.");
    assert!(!world.exists("../other/.git"));
}

#[test]
fn rules_allow_ask_and_deny_and_a_project_can_only_add_to_them() {
    let world = world();
    configure(&world, "permissions", r#"{"ask": ["touch"], "allow": ["touch fine*"], "deny": ["git push"]}"#);
    world.commit(&[("afk-dev.config.json", r#"{"permissions": {"deny": ["rm"], "ask": []}}"#)]);
    let terminal = open(&world, &["--permission-mode", "bypassPermissions"], 80);
    turn(
        &world,
        &terminal,
        "Go",
        [Step::bash("touch fine1"), Step::bash("touch fine2 && git push"), Step::bash("echo $(rm fine1)")],
    );
    assert!(world.exists("fine1") && !world.exists("fine2"));

    let answer = script(&world, [Step::bash("touch asked")]);
    terminal.say("Go").shows("matches the rule `touch`").press("5").shows("What should it do instead?");
    finish(terminal.say("Use another name"), &answer);
    assert!(!world.exists("asked") && last_result(&world).contains("Use another name"));
    assert_has(&result(&world, Step::bash("touch asked")), "nobody is here");
}

#[test]
fn typing_a_message_never_answers_a_request() {
    let world = with_neighbour();
    script(&world, [held(), Step::read("../other/a.txt")]);
    let last = script(&world, []);
    let terminal = open(&world, &["Go"], 80);
    terminal.shows(HOLDING).press("fix the ").shows("› fix the");
    release(&world);
    terminal.shows("Path access approval").say("3 tests").shows("[queued]").say("1").shows("[2 queued]");

    terminal.press(TAB).shows("❯ 1. Allow once").say("and 2 more").shows("[3 queued]");
    assert_eq!(world.model.requests().len(), 2, "a digit or Enter was taken for an answer");
    terminal.press(TAB).press("4").shows(&last);
    assert_eq!(said(&world)[1], "fix the 3 tests");
}

#[test]
fn taking_a_session_over_never_widens_its_mode_and_a_script_answers_no_approval() {
    let world = with_neighbour();
    let owner = open(&world, &[], 80);
    world.model.script([Step::read("../other/a.txt")]);
    owner.say("Go").shows("Path access approval");
    world.afk(&["chat", "--continue", "From a script"]).exits(3).says("nothing was sent");
    owner.press(ESC).shows("Stopped.").loses("queued");

    let follower = open(&world, &["--continue", "--permission-mode", "bypassPermissions"], 80);
    follower.say("/mode plan").shows("plan mode");
    drop(owner);
    turn(&world, &follower, "Go", [Step::write("new.txt", "x")]);
    assert_has(&last_result(&world), "plan mode is read-only");
}

#[test]
fn an_approval_survives_a_kill_and_the_first_of_two_front_ends_answers_it() {
    let world = with_neighbour();
    let answer = script(&world, [Step::write("../other/new.txt", "x")]);
    open(&world, &["Go"], 80).shows("Path access approval");

    let [owner, follower] = [(); 2].map(|()| {
        let terminal = world.on_terminal(&["--continue"], 80);
        terminal.shows("Path access approval");
        terminal
    });
    follower.shows("open in another process").press("1");
    owner.press("4");
    finish(&owner, &answer);
    finish(&follower, &answer);
    let export = world.afk(&["sessions", "export", "--json"]).json();
    let answers: Vec<&Value> =
        export["events"].as_array().unwrap().iter().filter(|event| event["type"] == "answered").collect();
    assert_eq!(answers.len(), 1);
    assert_eq!(world.exists("../other/new.txt"), answers[0]["answer"]["kind"] == "allow");

    drop(owner);
    turn(&world, &follower, "You take over", []);
}

#[test]
fn plan_mode_ends_in_a_plan_to_revise_reject_or_approve() {
    let world = world();
    world.model.script([plan("1. Do it *badly*"), plan("1. Do it slowly")]);
    let terminal = open(&world, &[], 80);
    terminal
        .say("/plan Fix the code")
        .shows("1. Do it badly")
        .shows("Plan approval")
        .press("2")
        .shows("What should change");
    terminal
        .say("Not badly")
        .shows("Do it slowly")
        .shows("Plan approval")
        .press("3")
        .shows("Plan rejected.")
        .shows("plan mode");
    assert_has(&last_result(&world), "revised: Not badly");

    terminal.loses("esc to stop");
    let answer = script(
        &world,
        [
            Step::edit("code.txt", "broken", "early"),
            plan("1. Do it well"),
            Step::edit("code.txt", "broken", "fixed"),
        ],
    );
    terminal.say("Try again").shows("Do it well").shows("carry it out in default mode").press(ENTER);
    finish(terminal.shows("default mode · "), &answer);
    assert_eq!(world.read("code.txt"), "fixed\n");
    assert!(world.model.requests().windows(2).all(|pair| pair[1].extends(&pair[0])));
}
