//! The REPL with much stored and much to snapshot, against the same with little.

use std::path::Path;
use std::time::Instant;

use afk_testkit::{Step, World};
use serde_json::json;

use super::line::repository_of;
use super::racers::AFK_PROMPT;
use super::report::{heading, row};
use super::{median, memory, millis};

const MODEL: [&str; 2] = ["--model", "openai/scripted"];
const CALLS_IN_A_REPLY: usize = 99;

pub(super) fn run(afk: &Path, runs: usize) {
    let pair = |label: &str, [small, large]: [f64; 2]| {
        row(label, [small, large, large - small].map(|ms| format!("{ms:.1}")));
    };
    heading(["10", "10,000", "more"].map(str::to_owned).into());
    let resumes = [10, 10_000].map(|events| resume(afk, events, runs));
    pair("Resume, by events: prompt, ms", resumes.map(|times| times[0]));
    pair("Resume: all of it read, ms", resumes.map(|times| times[1]));
    let pickers = [10, 10_000].map(|sessions| picker(afk, sessions, runs));
    pair("Open the picker, by sessions, ms", pickers.map(|times| times[0]));
    pair("Type a word in it, ms", pickers.map(|times| times[1]));

    heading(["1 file", "50,000 files", "more"].map(str::to_owned).into());
    let snapshots = [1, 50_000].map(|files| snapshot(afk, files, runs));
    for (place, label) in
        ["Start to first request, ms", "First write ever, ms", "First write of a turn, ms"].iter().enumerate()
    {
        pair(label, snapshots.map(|times| times[place]));
    }
}

/// With one session of about so many events, which no compaction has shortened.
pub(super) fn long_session(afk: &Path, events: usize) -> World {
    let world = World::new(afk);
    world.commit(&[("code.txt", &"a line of some forty characters, or so\n".repeat(25))]);
    let read = ("read_file".to_owned(), json!({"path": "code.txt"}));
    // Each request holds the whole history, so a very long session is made in few of them.
    let calls = if events > 10_000 { events / 10 - 1 } else { CALLS_IN_A_REPLY.min(events - 6) };
    let replies = vec![Step::Call(vec![read; calls]); events / (calls + 1)];
    world.model.script(replies.into_iter().chain([Step::say("All read.")]));
    world.afk(&[&["chat", "Read", "--max-tokens", "1000000000"], &MODEL[..]].concat()).exits(0);
    world
}

fn resume(afk: &Path, events: usize, runs: usize) -> [f64; 2] {
    let world = long_session(afk, events);
    let times = |_| {
        let terminal = world.on_terminal(&["--continue"], 120);
        let shown = millis(terminal.shows("All read.").shows(AFK_PROMPT).started.elapsed());
        [shown, millis(terminal.loses(" 0 tokens").started.elapsed())]
    };
    medians((0..runs).map(times).collect())
}

fn medians(samples: Vec<[f64; 2]>) -> [f64; 2] {
    [0, 1].map(|place| median(samples.iter().map(|sample| sample[place])))
}

fn picker(afk: &Path, sessions: usize, runs: usize) -> [f64; 2] {
    let world = World::new(afk);
    for number in 0..sessions {
        let topic = if number == 0 { "zebra".to_owned() } else { format!("topic{number}") };
        world.model.script([Step::say(&format!("Here is what I found out about {topic}. ").repeat(10))]);
        world.afk(&[&["chat", &format!("Task number {number}.")], &MODEL[..]].concat()).exits(0);
    }

    let times = |_| {
        let terminal = world.on_terminal(&MODEL, 120);
        terminal.shows(AFK_PROMPT).press("/resume").shows("Open a saved session");
        let timed = |keys: &str, shown: &str| {
            let started = Instant::now();
            terminal.press(keys).shows(shown);
            millis(started.elapsed())
        };
        [timed("\r", "❯ Task number"), timed("found zebra", "❯ Task number 0.")]
    };
    medians((0..runs).map(times).collect())
}

/// The model answers at once, so a write waits for all of the snapshot. A real one leaves less of it to wait for.
fn snapshot(afk: &Path, files: usize, runs: usize) -> [f64; 3] {
    let world = repository_of(afk, files);
    let turn = |round: usize| {
        world.model.script([Step::write(&format!("new-{round}.txt"), "new\n"), Step::say("Written.")]);
        let terminal = world.on_terminal(&[&["Write"], &MODEL[..]].concat(), 120);
        terminal.shows("Written.").loses("esc to stop");
        let requests = world.model.requests().split_off(2 * round);
        [requests[0].arrived - terminal.started, requests[1].arrived - requests[0].answered].map(millis)
    };
    let samples: Vec<[f64; 2]> = (0..=runs).map(turn).collect();
    memory::end_leftovers();
    let later = |place: usize| median(samples[1..].iter().map(|sample| sample[place]));
    [later(0), samples[0][1], later(1)]
}
