//! What the transcript looks like.

use afk_testkit::keys::*;

use super::*;

const RED: Option<u8> = Some(1);
const GREEN: Option<u8> = Some(2);
const MAGENTA: Option<u8> = Some(5);

#[test]
fn each_way_to_start_opens_the_repl_and_a_first_prompt_is_sent_at_once() {
    let world = world();
    for arguments in [&[][..], &["i"], &["interactive"], &["chat"]] {
        let mut terminal = open(&world, arguments, 80);
        terminal.shows("default mode · openai/scripted · ").say("/exit");
        assert_eq!(terminal.exit_code(), 0);
    }
    assert_eq!(
        world.afk(&["storage", "--json"]).json()["counts"]["events"],
        0,
        "an unused session leaves nothing"
    );

    let answer = script(&world, []);
    let terminal = open(&world, &["Explain this. Do not modify files."], 80);
    finish(&terminal, &answer);
    turn(&world, &terminal, "And then?", []);
    assert_eq!(said(&world), ["Explain this. Do not modify files.", "And then?"]);
}

#[test]
fn a_turn_shows_a_line_for_each_call_a_coloured_diff_highlighted_code_and_the_cost() {
    for columns in WIDTHS {
        let world = world();
        let prices =
            json!({"openai/scripted": {"window": 10_000, "price": {"input": 1_000, "output": 1_000}}});
        configure(&world, "models", &prices.to_string());
        let steps = [
            Step::read("notes.txt"),
            Step::edit("code.txt", "broken", "fixed"),
            held(),
            Step::bash("ls nonesuch"),
        ];
        world
            .model
            .script(steps.into_iter().chain([Step::say("It is **done**:\n\n```rust\nfn main() {}\n```")]));
        let terminal = open(&world, &[], columns);
        terminal.say("Fix it").shows(HOLDING).shows("1s · esc to stop");
        release(&world);
        finish(&terminal, "fn main");

        let screen = terminal.screen();
        assert_has(&screen, "› Fix it\n\n● read_file notes.txt · 1 line\n● edit_file code.txt +1 -1\n");
        assert_has(&screen, "\n      1 - broken\n      1 + fixed\n");
        assert_has(&screen, "✗ bash ls nonesuch\n  │ ls: ");
        assert_has(&screen, "\n\nIt is done:\n\n  fn main() {}\n");
        assert!(screen.contains("% context · $") && !screen.contains("$0.00"), "{screen}");
        assert_eq!(
            ["broken", "fixed", "fn main"].map(|text| terminal.colour_of(text)),
            [RED, GREEN, MAGENTA]
        );
    }
}

#[test]
fn more_than_a_screenful_streams_through_resizes_and_each_line_is_printed_once() {
    let mut world = world();
    // This emulator cuts lines off when it is narrowed, as the terminal that it is named for does.
    world.set("TERM", "vt100");
    let (step, dictation) = Step::dictated();
    world.model.script([step]);
    let terminal = open(&world, &["Go"], 200);
    for number in 0..150 {
        dictation.send(format!("Line {number} {}", "word ".repeat(number % 9))).unwrap();
        terminal.shows(&format!("Line {number}"));
        if number % 20 == 10 {
            terminal.resize(WIDTHS[number / 20 % 2], if number % 3 == 0 { 40 } else { 50 });
        }
        dictation.send("end.\n".to_owned()).unwrap();
    }
    drop(dictation);
    terminal.loses("esc to stop");

    let history = terminal.history();
    let lines: Vec<&str> = history.iter().map(|row| row.trim_end()).filter(|row| !row.is_empty()).collect();
    let expected: Vec<String> =
        (0..150).map(|number| format!("Line {number} {}end.", "word ".repeat(number % 9))).collect();
    assert_eq!(lines[2..lines.len() - 2], expected);
    assert!(!terminal.output().contains("\x1b[2J") && !terminal.output().contains("\x1b[3J"));
}

#[test]
fn escape_sequences_from_anywhere_are_shown_as_text() {
    let world = world();
    let evil = "\u{1b}]0;owned\u{7}\u{1b}[31m\u{9b}2J";
    let terminal = open(&world, &[], 200);
    world.model.script([
        Step::write(&format!("name{evil}"), evil),
        Step::bash(&format!("echo '{evil}'; false")),
        Step::call("task_list", json!({"tasks": [{"text": evil, "status": "pending"}]})),
        Step::say(&format!("{evil} &#27;]0;owned `{evil}`\n```\n{evil}\n```\nThe end.")),
    ]);
    finish(terminal.press(paste(evil)).press(ENTER), "The end.");
    terminal.say("/diff").shows("new file").say("/rewind").shows("Rewind to");

    assert_has(&terminal.screen(), "␛]0;owned␇");
    assert!(!terminal.output().contains("\x1b]") && !terminal.output().contains('\u{9b}'));
}

#[test]
fn no_color_turns_colours_off() {
    let mut world = world();
    world.set("NO_COLOR", "1");
    let terminal = open(&world, &[], 80);
    turn(&world, &terminal, "Fix it", [Step::edit("code.txt", "broken", "fixed")]);
    assert_eq!(terminal.colour_of("fixed"), None);
}

#[test]
fn the_first_start_walks_through_trust_and_connecting_a_model() {
    let mut world = bare_world();
    world.env.remove("OPENAI_API_KEY");
    world.commit(&[("afk-dev.config.json", r#"{"runtime": {"sandbox": {"level": "none"}}}"#)]);
    let terminal = world.on_terminal(&[], 80);
    terminal.shows("runtime.sandbox.level = \"none\"").shows("Trust these?").press("y");
    terminal.shows("connect a model").shows("OpenAI").press(DOWN).shows("❯ OpenAI").press(ENTER);
    terminal.shows("Model").say("").shows("API key");
    afk_testkit::processes::wait_until("the key would not be echoed", || !terminal.is_sane());
    terminal.say(afk_testkit::DUMMY_KEY).shows("default mode · openai/");
    turn(&world, &terminal, "Hello", []);

    assert_eq!(
        world.model.last_request().headers["authorization"],
        format!("Bearer {}", afk_testkit::DUMMY_KEY)
    );
    assert_lacks(&terminal.output(), afk_testkit::DUMMY_KEY);
    assert_lacks(&open(&world, &[], 80).screen(), "connect a model");
}
