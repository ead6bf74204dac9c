//! The REPL, on a pseudo-terminal, as a vt100 shows it.

mod composer;
mod permissions;
mod rewind;
mod screen;
mod sessions;
mod ship;
mod steering;
mod terminal;

use afk_testkit::Terminal;

use crate::*;

const WIDTHS: [u16; 2] = [80, 200];

/// Returns once the prompt is shown.
pub(crate) fn open(world: &World, arguments: &[&str], columns: u16) -> Terminal {
    let terminal = world.on_terminal(arguments, columns);
    terminal.shows(" mode · ");
    terminal
}

/// Adds the steps and a last answer to the script. Returns that answer, which no other turn has.
pub(crate) fn script(world: &World, steps: impl IntoIterator<Item = Step>) -> String {
    let answer = format!("Finished {}.", world.model.requests().len() + world.model.steps_left());
    world.model.script(steps.into_iter().chain([Step::say(&answer)]));
    answer
}

#[track_caller]
pub(crate) fn finish(terminal: &Terminal, answer: &str) {
    terminal.wait(&format!("came to rest after {answer:?}"), |screen| {
        screen.contains(answer) && !screen.contains("esc to stop")
    });
}

#[track_caller]
pub(crate) fn turn(world: &World, terminal: &Terminal, line: &str, steps: impl IntoIterator<Item = Step>) {
    let answer = script(world, steps);
    finish(terminal.say(line), &answer);
}

/// A command that runs until [`release`] is called.
fn held() -> Step {
    Step::bash("echo waiting$((1+1)); until [ -e .git/go ]; do sleep 0.01; done; rm .git/go")
}

/// What [`held`] shows once it runs.
const HOLDING: &str = "waiting2";

fn release(world: &World) {
    world.write(".git/go", "");
}

/// The user's messages in the last request, without afk's own notes.
fn said(world: &World) -> Vec<String> {
    let body = world.model.last_request().json();
    let users = body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "user");
    users
        .filter_map(|message| message["content"].as_str())
        .filter(|text| !text.starts_with("<afk>"))
        .map(str::to_owned)
        .collect()
}

pub(crate) fn last_result(world: &World) -> String {
    world.model.last_request().results().pop().unwrap()
}
