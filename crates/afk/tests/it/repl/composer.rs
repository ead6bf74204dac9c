//! Writing a message.

use afk_testkit::keys::*;

use super::*;
use crate::attachments::{pdf, png};

#[test]
fn a_paste_with_wide_characters_is_one_unsent_draft_and_is_sent_exactly() {
    for columns in WIDTHS {
        let world = world();
        let terminal = open(&world, &[], columns);
        let pasted = format!("  漢字 👩‍💻\n\n\tindented \n/exit\n{}last", "filler\n".repeat(3_000));
        terminal.press(paste(&pasted)).press(" é🙂").shows("last é🙂").shows("line 3005 of 3005");
        assert!(world.model.requests().is_empty());
        turn(&world, &terminal, "", []);
        assert_eq!(said(&world), [format!("{pasted} é🙂")]);
    }
}

#[test]
fn several_lines_are_written_and_edited_with_emacs_keys() {
    let world = world();
    let terminal = open(&world, &[], 80);
    terminal
        .press("one\x1b\rtwo\\\rthree\nfour junk")
        .press(ctrl('w'))
        .press(ctrl('p'))
        .press(ctrl('a'))
        .press(ctrl('k'));
    terminal.press(ctrl('n')).press(ctrl('e')).press(ctrl('y')).shows("› one\n  two\n");
    turn(&world, &terminal, "", []);
    assert_eq!(said(&world), ["one\ntwo\n\nfour three"]);
}

#[test]
fn history_outlasts_the_process_and_can_be_searched() {
    let world = world();
    let first = open(&world, &[], 80);
    ["alpha parser", "beta lexer", "gamma parser"].iter().for_each(|line| turn(&world, &first, line, []));
    drop(first);

    let terminal = open(&world, &[], 80);
    terminal.press("draft").press(UP).shows("› gamma parser").press(UP).shows("› beta lexer");
    terminal.press(DOWN).press(DOWN).shows("› draft");
    terminal.press(ctrl('r')).press("PARS").shows("› gamma parser").press(ctrl('r')).shows("› alpha parser");
    terminal.press(ENTER).loses("search the history");
    turn(&world, &terminal, " again", []);
    assert_eq!(said(&world), ["alpha parser again"]);
}

#[test]
fn the_draft_goes_through_the_users_editor_and_survives_its_failure() {
    let mut world = world();
    world.write(
        "../editor.sh",
        "grep -q fail \"$1\" && exit 3; [ -t 0 ] && printf ' edited\\r\\nmore\\r\\n' >> \"$1\"",
    );
    world.set("EDITOR", "sh ~/editor.sh");
    let terminal = open(&world, &[], 80);
    terminal.press("fail").press(ctrl('g')).shows("the draft is as it was").shows("› fail");
    terminal
        .press(ctrl('u'))
        .press("draft")
        .press(ctrl('x'))
        .press(ctrl('e'))
        .shows("› draft edited\n  more");
    turn(&world, &terminal, "", []);
    assert_eq!(said(&world), ["draft edited\nmore"]);
}

#[test]
fn commands_and_paths_complete_and_a_named_file_goes_along() {
    let world = world();
    world.commit(&[("src/deep/my parser.rs", "fn parse() {}\n"), (".gitignore", "parser.log\n")]);
    world.write("parser.log", "");
    let terminal = open(&world, &[], 80);
    terminal.press("/co").shows("/compact").shows("Show tokens").press("s").press(ENTER).shows("0 turns");
    terminal.say("/stauts").shows("did you mean /status?");

    terminal.press("Explain @parser").shows("❯ src/deep/my parser.rs");
    assert_lacks(&terminal.screen(), "parser.log");
    turn(&world, terminal.press(TAB), "now", []);
    let expected = "<attachment name=\"src/deep/my parser.rs\">\nfn parse() {}\n\n</attachment>\n\n\
                    Explain @src/deep/my\\ parser.rs now";
    assert_eq!(said(&world), [expected]);
}

#[test]
fn a_dropped_image_or_pdf_attaches_with_no_caption_and_a_passing_mention_does_not() {
    let world = world();
    world.write("../Screen Shot.png", png(8, 8));
    world.write("taxes.pdf", pdf("Private"));
    world.write("broken.png", &png(64, 64)[..50]);
    let terminal = open(&world, &[], 200);
    turn(&world, &terminal, "Leave taxes.pdf alone", []);
    assert!(!world.model.last_request().contains("file_data"));

    let dropped = world.path("../Screen Shot.png").display().to_string().replace(' ', "\\ ");
    turn(&world, terminal.press(paste(&dropped)), "", []);
    turn(&world, &terminal, "taxes.pdf", []);
    terminal.shows("attached Screen Shot.png");
    assert!(
        world.model.last_request().contains("image_url") && world.model.last_request().contains("file_data")
    );
    terminal.say("@nonesuch.png").shows("no file nonesuch.png").press(ctrl('c'));
    terminal
        .say("Look at ./broken.png")
        .shows("broken.png cannot be attached")
        .shows("› Look at ./broken.png");
}

#[test]
fn a_bang_command_runs_without_the_model_and_the_model_sees_it_next() {
    let world = world();
    let terminal = open(&world, &[], 80);
    terminal.press(SHIFT_TAB).shows("plan mode");
    terminal
        .say("!echo $((6*7)) key=$OPENAI_API_KEY. | tee ../mine; exit 3")
        .shows("│ 42 key=.")
        .shows("exit code 3")
        .loses("esc to stop");
    assert!(world.model.requests().is_empty() && world.exists("../mine"));
    turn(&world, &terminal, "What now?", []);
    assert!(world.model.last_request().contains("42 key=."));
}
