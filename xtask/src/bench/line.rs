//! afk's own time from task to landing, against doing the same by hand with git.

use std::path::Path;
use std::time::Instant;

use afk_testkit::{Step, World};

use super::report::{heading, row};
use super::{median, millis};

const SIZES: [usize; 2] = [500, 50_000];

pub(super) fn run(afk: &Path, runs: usize) {
    let figures = SIZES.map(|files| measure(afk, files, runs));
    heading(SIZES.iter().map(|files| format!("{files} files")).collect());
    row("afk ship, ms", figures.map(|(afk, _)| format!("{afk:.0}")));
    row("git worktree, commit, merge, ms", figures.map(|(_, git)| format!("{git:.0}")));
    row("Ratio", figures.map(|(afk, git)| format!("{:.2}", afk / git)));
    let (afk, git) = figures[1];
    row("Target", [String::new(), format!("0.50{}", if afk > git / 2.0 { " MISSED" } else { "" })]);
}

pub(super) fn repository_of(afk: &Path, files: usize) -> World {
    let world = World::new(afk);
    for number in 0..files {
        world.write(
            &format!("src/{}/{number}.txt", number / 50),
            format!("line of file {number}\n").repeat(100),
        );
    }
    world.git(&["config", "gc.auto", "0"]);
    world.git(&["add", "--all"]);
    world.git(&["commit", "--quiet", "--message", "Start"]);
    world.git(&["repack", "-adq"]);
    world
}

fn measure(afk: &Path, files: usize, runs: usize) -> (f64, f64) {
    let world = repository_of(afk, files);
    let ship = |round: usize| {
        world.model.script([Step::write(&format!("afk-{round}.txt"), "new\n"), Step::say("Add a file")]);
        world.afk(&["ship", "Add a file", "--check", "true", "--model", "openai/scripted"]).exits(0);
    };
    let by_hand = |round: usize| {
        world.git(&["worktree", "add", "--quiet", "-B", "task", "../task"]);
        world.write(&format!("../task/git-{round}.txt"), "new\n");
        world.git(&["-C", "../task", "add", "--all"]);
        world.git(&["-C", "../task", "commit", "--quiet", "--message", "Add a file"]);
        world.git(&["merge", "--quiet", "--ff-only", "task"]);
    };
    let time = |work: &dyn Fn(usize), round: usize| {
        let started = Instant::now();
        work(round);
        millis(started.elapsed())
    };

    // The first run makes the mirror and the checkouts.
    ship(0);
    let (shipped, merged): (Vec<f64>, Vec<f64>) = (1..=runs)
        .map(|round| {
            let times = (time(&ship, round), time(&by_hand, round));
            world.git(&["worktree", "remove", "../task"]);
            times
        })
        .unzip();
    (median(shipped), median(merged))
}
