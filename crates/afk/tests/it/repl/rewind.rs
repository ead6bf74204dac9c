//! Taking back messages and changes to files.

use std::os::unix::fs::PermissionsExt;

use afk_testkit::keys::*;

use super::*;

/// Opens the preview for the message that holds `words`.
fn preview<'a>(terminal: &'a Terminal, words: &str) -> &'a Terminal {
    terminal.say("/rewind").shows("Rewind to before").say(words).shows("Ignored files")
}

/// Picks the choice with this label, and waits until the rewind is done.
fn choose(terminal: &Terminal, label: &str) {
    let screen = terminal.screen();
    let row =
        screen.lines().find(|row| row.contains(&format!(". {label}"))).unwrap_or_else(|| panic!("{screen}"));
    let rewinds = |rows: Vec<String>| {
        rows.iter().filter(|row| row.starts_with("Rewound") || row.starts_with("Undid")).count()
    };
    let before = rewinds(terminal.history());
    terminal.press(row.matches(char::is_numeric).next().unwrap());
    afk_testkit::processes::wait_until("the rewind is done", || rewinds(terminal.history()) > before);
    terminal.loses("esc to stop");
}

#[test]
fn esc_esc_loads_an_earlier_message_to_edit_and_the_model_forgets_what_followed() {
    for columns in WIDTHS {
        let world = world();
        let terminal = open(&world, &[], columns);
        turn(&world, &terminal, "one", []);
        turn(&world, &terminal, "two", [Step::write("made.txt", "x")]);
        turn(&world, &terminal, "three", []);
        terminal.press("\x1b\x1b").shows("Rewind to before").press(DOWN).press(ENTER).shows("made.txt  -1");
        choose(&terminal, "Conversation only");
        turn(&world, &terminal, ", revised", []);
        assert_eq!(said(&world), ["one", "two, revised"]);
        assert!(world.exists("made.txt"));
    }
}

#[test]
fn what_commands_changed_is_undone_after_a_resume_to_the_byte_and_git_is_left_alone() {
    let world = world();
    world.commit(&[(".gitignore", "*.log\n"), (".gitattributes", "* text=auto\n"), ("dir/old.txt", "old\n")]);
    world.write("forced.log", "tracked\n");
    world.git(&["add", "--force", "forced.log"]);
    world.write("private.txt", "mine\r\nalone\n");
    std::fs::set_permissions(world.path("private.txt"), std::fs::Permissions::from_mode(0o600)).unwrap();
    let git_state = || {
        (
            std::fs::read(world.path(".git/index")).unwrap(),
            world.git(&["for-each-ref"]),
            world.git(&["count-objects"]),
        )
    };
    let before = git_state();

    let script = "rm -r dir; mkdir -p new/deep; echo x | tee new/deep/file private.txt forced.log build.log; \
                  chmod +x code.txt; rm notes.txt; ln -s code.txt notes.txt";
    turn(&world, &open(&world, &[], 80), "Wreck it", [Step::bash(script)]);
    let terminal = open(&world, &["--continue"], 80);
    preview(&terminal, "wreck").shows("restores 6 files").press("d").shows("+ tracked");
    choose(&terminal, "Conversation and files");

    let texts =
        ["dir/old.txt", "private.txt", "forced.log", "notes.txt", "build.log"].map(|path| world.read(path));
    assert_eq!(texts, ["old\n", "mine\r\nalone\n", "tracked\n", "one\n", "x\n"]);
    let mode = |path| world.path(path).symlink_metadata().unwrap().permissions().mode();
    assert_eq!(
        (mode("private.txt") & 0o777, mode("code.txt") & 0o111, world.exists("new")),
        (0o600, 0, false)
    );
    assert!(git_state() == before);
}

#[test]
fn the_users_later_edits_stay_unless_they_ask_and_a_rewind_can_itself_be_undone() {
    let world = world();
    let terminal = open(&world, &[], 200);
    let steps = [
        Step::edit("code.txt", "broken", "fixed"),
        Step::write("agent.txt", "agent\n"),
        meanwhile(&world, |world| world.write("during.txt", "user\n")),
    ];
    turn(&world, &terminal, "Work", steps);
    world.write("code.txt", "fixed\nand mine\n");
    world.write("after.txt", "user\n");

    preview(&terminal, "work").shows("Left alone, since you may have edited them: code.txt, during.txt");
    choose(&terminal, "Files only");
    assert!(
        !world.exists("agent.txt")
            && world.exists("during.txt")
            && world.read("code.txt") == "fixed\nand mine\n"
    );

    choose(preview(&terminal, "work"), "Conversation and all files");
    assert!(world.read("code.txt") == "broken\n" && world.exists("after.txt"));

    choose(
        terminal.press(ctrl('c')).say("/rewind undo").shows("Undo the last rewind"),
        "Conversation and files",
    );
    assert!(world.read("code.txt") == "fixed\nand mine\n" && world.exists("during.txt"));
    turn(&world, &terminal, "Next", []);
    assert_eq!(said(&world), ["Work", "Next"]);
}

#[test]
fn a_file_that_was_only_ignored_is_never_deleted_as_if_it_were_new() {
    let world = world();
    world.commit(&[(".gitignore", ".env\n")]);
    world.write(".env", "PRECIOUS=1\n");
    let terminal = open(&world, &[], 80);
    turn(&world, &terminal, "Tidy", [Step::bash("echo notes.txt > .gitignore; echo MORE=1 >> .env")]);
    choose(preview(&terminal, "tidy"), "Files only");
    assert_eq!(
        [".env", ".gitignore", "notes.txt"].map(|path| world.read(path)),
        ["PRECIOUS=1\nMORE=1\n", ".env\n", "one\n"]
    );
}

#[test]
fn rewinding_works_without_git_past_a_compaction_and_after_a_kill() {
    let world = world();
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    let first = open(&world, &[], 80);
    turn(&world, &first, "one", []);
    turn(&world, &first, "two", [Step::edit("code.txt", "broken", "fixed")]);
    first.say("/compact").shows("now a summary").loses("esc to stop");
    world.model.script([Step::bash("echo x > cut.txt; echo half$((1+1)); sleep 600")]);
    first.say("three").shows("half2");
    drop(first);

    let terminal = open(&world, &["--continue"], 80);
    choose(preview(&terminal, "two").shows("may have edited them: cut.txt"), "Conversation and all files");
    assert!(world.read("code.txt") == "broken\n" && !world.exists("cut.txt"));
    turn(&world, &terminal, "", []);
    assert_eq!(said(&world), ["one", "two"]);
}

#[test]
fn only_the_agents_lines_come_out_of_a_file_that_the_user_edited_before_or_after_its_command() {
    let world = world();
    let text = |top: &str, middle: &str, bottom: &str| {
        [top, middle, bottom].join(&"\nsame".repeat(5)).replace("same", "same\n")
    };
    world.commit(&[("shared.txt", &text("top", "middle", "bottom"))]);
    let terminal = open(&world, &[], 80);
    let edit_while_it_thinks = meanwhile(&world, move |world| {
        // People are slower than the gap between two scripted steps, in which afk does not look.
        std::thread::sleep(std::time::Duration::from_millis(150));
        world.write("shared.txt", text("my top", "middle", "bottom"));
        std::fs::remove_file(world.path("notes.txt")).unwrap();
    });
    let steps = [
        Step::write("first.txt", "x"),
        edit_while_it_thinks,
        Step::bash("sed -i s/middle/its/ shared.txt; mv code.txt moved.txt"),
    ];
    turn(&world, &terminal, "Work", steps);
    world.write("shared.txt", text("my top", "its", "my bottom"));

    choose(preview(&terminal, "work"), "Files only");
    assert_eq!(world.read("shared.txt"), text("my top", "middle", "my bottom"));
    assert_eq!(
        ["first.txt", "notes.txt", "moved.txt", "code.txt"].map(|path| world.exists(path)),
        [false, false, false, true]
    );
}

#[test]
fn the_folder_that_the_user_is_in_stays_when_it_is_emptied() {
    let world = world();
    std::fs::create_dir(world.path("package")).unwrap();
    let terminal = open(&world, &["--workspace", "package"], 80);
    turn(&world, &terminal, "Work", [Step::write("src/new.txt", "x")]);
    choose(preview(&terminal, "work"), "Files only");
    assert!(world.exists("package") && !world.exists("package/src"));
}
