//! Many runs at once, killed at random. `cargo xtask soak` runs the long form.

use std::collections::HashSet;
use std::time::Duration;

use afk_testkit::Running;
use afk_testkit::processes::wait_until_gone;
use rustix::process::Signal;

use super::*;

/// The trees on which a check has passed, as the checks themselves report them to a server of the test's.
fn witness() -> (String, std::sync::mpsc::Receiver<String>) {
    let (listener, (trees, seen)) =
        (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), std::sync::mpsc::channel());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let mut reports =
            listener.incoming().flatten().filter_map(|caller| std::io::read_to_string(caller).ok());
        reports.try_for_each(|tree| trees.send(tree.trim().to_owned()))
    });
    // At most one file may hold the word, so some changes pass alone and fail together.
    let test = "test $(grep -l greedy *.txt | wc -l) -le 1";
    (format!("{test} && git add --all && git write-tree > /dev/tcp/127.0.0.1/{port}"), seen)
}

#[test]
fn runs_that_are_killed_at_random_each_land_once_and_only_on_proven_trees() {
    let is_long = std::env::var_os("AFK_TEST_SOAK").is_some();
    let (count, wanted_kills) = if is_long { (20, 200) } else { (6, 20) };
    let (world, (check, proven)) = (world(), witness());
    configure(&world, "limits.slots", &count.to_string());
    // A call that a kill cuts short is not run again, so each is safe to repeat and is asked for several times.
    let insist = |command: String| [vec![Step::bash(&command); 4], vec![Step::say("Add a file")]].concat();
    let tame = "for file in $(git diff --name-only HEAD); do echo modest > $file; done";
    world.model.script_on("afk ran the checks", insist(tame.to_owned()));
    let mut running: Vec<(String, Running)> = Vec::new();
    for number in 0..count {
        let (task, word) = (format!("Add <{number}>"), if number % 5 == 0 { "greedy" } else { "modest" });
        world.model.script_on(&task, insist(format!("echo {word} > {number}.txt")));
        let process = world.start(&["ship", &task, "--check", &check]);
        running.push((task, process));
    }
    let runs = || world.afk(&["runs", "--json"]).exits(0).json().as_array().unwrap().clone();
    wait_until("all are submitted", || runs().len() == count);
    let ids = runs();
    let id = |task: &str| id_of(ids.iter().find(|run| run["task"] == task).unwrap());

    let (mut random, mut kills) = (fastrand::Rng::with_seed(5), 0);
    while kills < wanted_kills && !running.is_empty() {
        std::thread::sleep(Duration::from_millis(random.u64(..if is_long { 60 } else { 120 })));
        let (task, mut victim) = running.swap_remove(random.usize(..running.len()));
        let family = victim.descendants();
        let ended = victim.signal(Signal::KILL);
        wait_until_gone(&family);
        kills += usize::from(ended.code.is_none());
        if ended.code != Some(0) {
            let process = world.start(&["resume", id(&task)]);
            running.push((task, process));
        }
    }
    println!("{kills} kills");
    assert!(kills == wanted_kills || !is_long && kills > 0, "only {kills} kills found afk running");
    for (_, process) in running {
        process.finish().exits(0);
    }

    let trailers = world.git(&["log", "--format=%(trailers:key=Afk-Run,valueonly)"]);
    let mut landed: Vec<&str> = trailers.split_whitespace().collect();
    let mut expected: Vec<&str> = ids.iter().map(id_of).collect();
    [&mut landed, &mut expected].into_iter().for_each(|ids| ids.sort_unstable());
    assert_eq!((landed, world.git(&["status", "--porcelain"])), (expected, String::new()));
    let proven: HashSet<String> = proven.try_iter().collect();
    for tree in world.git(&["reflog", "--format=%T", "main"]).lines().rev().skip(1) {
        assert!(proven.contains(tree), "main was moved to {tree}, which no check passed");
    }
}
