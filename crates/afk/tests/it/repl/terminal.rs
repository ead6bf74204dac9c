//! The terminal after afk has had it.

use afk_testkit::keys::*;
use afk_testkit::processes::{descendants, signal, wait_until, wait_until_gone};
use rustix::process::Signal;

use super::*;

#[test]
fn the_terminal_is_sane_after_a_signal_or_a_crash_and_no_process_is_left() {
    for fatal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT, Signal::ABORT, Signal::SEGV] {
        let world = world();
        world.model.script([held()]);
        let mut shell = world.command("sh");
        shell.args(["-c", "ulimit -c 0; exec \"$0\" Go", env!("CARGO_BIN_EXE_afk")]);
        let mut terminal = Terminal::start(shell, 80, 24);
        assert!(!terminal.shows(HOLDING).is_sane());

        let family = descendants(terminal.pid());
        signal(terminal.pid(), fatal);
        assert_eq!(terminal.exit_code(), 128 + fatal.as_raw());
        wait_until("the terminal is sane", || terminal.is_sane());
        wait_until_gone(&family);
    }
}

#[test]
fn ctrl_z_gives_the_shell_a_sane_terminal_and_fg_brings_the_draft_back() {
    let world = world();
    let mut shell = world.command("bash");
    shell.args(["--norc", "--noediting"]).env("PS1", "shell> ");
    let terminal = Terminal::start(shell, 80, 24);
    terminal.say(env!("CARGO_BIN_EXE_afk")).shows("default mode").press("half a thought").shows("› half");
    terminal.press(ctrl('z')).shows("Stopped").loses("default mode");
    assert!(terminal.is_sane());

    terminal.say("fg").shows("› half a thought");
    turn(&world, &terminal, ", whole", []);
    assert_eq!(said(&world), ["half a thought, whole"]);
    terminal.press(ctrl('c')).shows("again to exit").press(ctrl('c')).shows("afk --resume");
    assert!(terminal.is_sane());
}

#[test]
fn a_tiny_terminal_breaks_nothing() {
    let world = world();
    world.write("../other.txt", "");
    let answer = script(&world, [Step::edit("code.txt", "broken", "漢字"), Step::read("../other.txt")]);
    let terminal = open(&world, &[], 80);
    terminal.resize(3, 2);
    terminal.say("/help").say("漢字 go");
    world.model.wait_for_requests(2);
    terminal.resize(80, 24);
    finish(terminal.shows("Allow once").press(ENTER), &answer);
}
