//! Each REPL's time to its prompt, and what it uses while it waits there.

use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use afk_testkit::{Step, Terminal, World};

use super::racers::{AFK_PROMPT, Racer, Way};
use super::report::{against, heading, row};
use super::{median, memory, millis};

const TIME_TO_SETTLE: Duration = Duration::from_secs(3);
const IDLE_TIME: Duration = Duration::from_secs(3);
const FACTOR: f64 = 5.0;
const LABELS: [&str; 3] = ["Prompt shown, ms", "Idle memory, MB", "Idle processor time, ms/s"];

pub(super) fn run(racers: &[&Racer], afk: &Path, modules: &Path, runs: usize) {
    let measure = |racer: &&Racer| {
        println!("Opening {}", racer.package.unwrap_or(racer.name));
        let mut world = World::new(afk);
        world.use_program("node");
        world.commit(&[("README.md", "# Sample\n")]);
        let open = |_| {
            let terminal = Terminal::start((racer.command)(&world, modules, Way::Interactive), 120, 40);
            let shown_ms = millis(terminal.shows(racer.prompt).started.elapsed());
            let [memory, processor] = at_rest(terminal);
            [shown_ms, memory, processor]
        };
        // The first start in a new home makes databases and caches.
        let samples: Vec<[f64; 3]> = (0..=runs).map(open).collect();
        [0, 1, 2].map(|place| median(samples[1..].iter().map(|sample| sample[place])))
    };
    let all: Vec<(&&Racer, [f64; 3])> = racers.iter().map(|racer| (racer, measure(racer))).collect();
    let [memory, processor] = after_work(afk);

    heading(all.iter().map(|(racer, _)| racer.name.to_owned()).collect());
    for (place, label) in LABELS.iter().enumerate() {
        row(label, all.iter().map(|(_, figures)| format!("{:.1}", figures[place])));
    }
    println!(
        "\nAfter a turn with a sandboxed command and code in two languages: {memory:.1} MB, {processor:.1} ms/s"
    );

    let (own, peers): (Vec<_>, Vec<_>) = all.iter().partition(|(racer, _)| racer.package.is_none());
    if !peers.is_empty() {
        heading(own.iter().flat_map(|(racer, _)| [racer.name.to_owned(), "target".to_owned()]).collect());
        for (place, label) in LABELS[..2].iter().enumerate() {
            let best = peers.iter().map(|(_, figures)| figures[place]).fold(f64::INFINITY, f64::min);
            row(label, own.iter().flat_map(|(_, figures)| against(best, figures[place], FACTOR)));
        }
    }
}

/// Megabytes, and milliseconds of processor time in each second.
fn at_rest(terminal: Terminal) -> [f64; 2] {
    sleep(TIME_TO_SETTLE);
    let before = memory::processor_ms();
    sleep(IDLE_TIME);
    let figures = [memory::in_use(), (memory::processor_ms() - before).max(0.0) / IDLE_TIME.as_secs_f64()];
    // What looked like a prompt may have been a dialog.
    terminal.press("probe").shows("probe");
    drop(terminal);
    memory::end_leftovers();
    figures
}

fn after_work(afk: &Path) -> [f64; 2] {
    let world = World::new(afk);
    let answer =
        "```rust\nfn main() { println!(\"hi\"); }\n```\n```ts\nconst add = (a: number) => a + 1;\n```\nDone.";
    world.model.script([Step::bash("echo hi > new.txt"), Step::say(answer)]);
    let terminal = world.on_terminal(&["Go", "--model", "openai/scripted"], 120);
    terminal.shows("Done.").shows(AFK_PROMPT);
    at_rest(terminal)
}
