//! `kill -9`, at the worst moments and at random ones.

use std::os::unix::fs::PermissionsExt;
use std::time::Instant;

use afk_testkit::processes::{signal, wait_until, wait_until_gone};
use afk_testkit::{Running, program};
use rustix::process::Signal;

use crate::*;

fn sleeps(running: &mut Running) -> usize {
    running.descendants().iter().filter(|process| process.command == "sleep 600").count()
}

#[test]
fn a_killed_call_dies_with_afk_and_is_not_run_again() {
    let world = world();
    let command = |command: &str| ("bash".to_owned(), json!({"command": command}));
    let stubborn = "echo x >> ran; trap '' TERM HUP; (setsid sleep 600 &); sleep 600";
    world.model.script([Step::Call(vec![
        command("echo first"),
        command(stubborn),
        command("echo x >> ran"),
    ])]);
    let mut chat = world.start(&["chat", "Go."]);
    wait_until("both sleeps run", || sleeps(&mut chat) == 2);

    let family = chat.descendants();
    chat.signal(Signal::KILL);
    wait_until_gone(&family);

    let told = results(&world, &["--continue"], []);
    assert_eq!(told[0], "first");
    assert_has(&told[1], "may have had effects");
    assert_has(&told[2], "It had no effect");
    assert_eq!(world.read("ran"), "x\n");
}

#[test]
fn a_killed_warden_leaves_no_process_and_the_session_goes_on() {
    let world = world();
    world.model.script([
        Step::bash("(setsid sleep 600 &); sleep 600"),
        Step::bash("echo again"),
        Step::say("Done."),
    ]);
    let mut chat = world.start(&["chat", "Go."]);
    wait_until("both sleeps run", || sleeps(&mut chat) == 2);

    let family = chat.descendants();
    signal(family.iter().rfind(|process| process.command.ends_with("__warden")).unwrap().id, Signal::KILL);

    chat.finish().exits(0);
    wait_until_gone(&family);
    let told = world.model.last_request().results();
    assert!(told[0].starts_with("Interrupted") && told[1] == "again", "{told:?}");
}

#[test]
fn a_signal_during_the_gate_keeps_the_run_and_counts_as_no_failure() {
    let world = world();
    world.model.script(fix());
    let mut shipping = world.start(&["ship", "Make it work", "--check", "test -n \"$GO\" || sleep 600"]);
    wait_until("the check runs", || sleeps(&mut shipping) == 1);
    let family = shipping.descendants();

    shipping.signal(Signal::TERM).exits(143).says("interrupted in prove");

    wait_until_gone(&family);
    let mut world = world;
    world.set("GO", "1");
    assert_eq!(world.afk(&["resume", "--json"]).exits(0).json()["repairs"], 0);
}

/// A `git` that kills afk just after the real one has finished a command that holds `words`.
fn kill_after_git(world: &mut World, words: &str) {
    let (git, flag) = (program("git"), world.path("../armed"));
    let script = format!(
        "#!/bin/sh\n{} \"$@\"; code=$?\ncase \"$*\" in *'{words}'*) rm {} 2>/dev/null && kill -9 $PPID;; \
            esac\nexit $code\n",
        git.display(),
        flag.display()
    );
    world.write("../armed", "");
    world.write("../bin/git", script);
    std::fs::set_permissions(world.path("../bin/git"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", world.path("../bin").display(), world.env["PATH"].display());
    world.set("PATH", path);
}

#[test]
fn a_lander_killed_at_any_step_lands_once_and_brings_the_users_tree_along() {
    for words in ["--no-tags", "--dry-run", "afk: ship"] {
        let mut world = world();
        kill_after_git(&mut world, words);
        world.model.script(fix());
        assert_eq!(ship(&world, &[]).code, None, "{words}");

        world.afk(&["resume"]).exits(0);

        assert_eq!((commits_on_main(&world), world.read("code.txt")), (2, "fixed\n".into()), "{words}");
        assert_eq!(world.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_killed_landing_can_be_cancelled_only_if_the_branch_has_not_moved() {
    for (words, code, commits) in [("--dry-run", 0, 1), ("afk: ship", 1, 2)] {
        let mut world = world();
        kill_after_git(&mut world, words);
        world.model.script(fix());
        ship(&world, &[]);

        world.afk(&["cancel", id_of(&world.afk(&["status", "--json"]).json())]).exits(code);

        assert_eq!(
            (commits_on_main(&world), world.git(&["status", "--porcelain"])),
            (commits, String::new())
        );
    }
}

#[test]
fn a_landing_is_recognised_after_another_has_gone_on_top() {
    let mut world = world();
    kill_after_git(&mut world, "afk: ship");
    world.model.script(fix());
    ship(&world, &[]);
    // As if git too had been killed, between the branch and the files.
    world.git(&["read-tree", "-m", "-u", "HEAD", "HEAD~1"]);
    let killed = world.afk(&["status", "--json"]).json();
    world.model.script([Step::write("other.txt", "x\n"), Step::say("Add another file")]);
    ship(&world, &[]).exits(0);

    world.afk(&["resume", id_of(&killed)]).exits(0);

    assert_eq!((commits_on_main(&world), world.git(&["status", "--porcelain"])), (3, String::new()));
}

#[test]
fn a_run_killed_again_and_again_at_random_lands_once_and_repeats_no_call() {
    const CALLS: usize = 12;
    let rounds = if cfg!(feature = "e2e-full") { 60 } else { 6 };
    let mut random = fastrand::Rng::with_seed(1);
    let (mut kills, mut whole_run) = (0, None);

    for _ in 0..rounds {
        let world = world();
        let calls = (0..CALLS).map(|number| Step::bash(&format!("echo {number} >> calls.txt")));
        // The first answer fails the gate, so a repair is in the history too. A lost fix is made by the next step.
        let repair = vec![Step::bash(&format!("{CHECK} || echo fixed > code.txt")); 8];
        world.model.script_by_history(
            calls.chain([Step::say("Add calls")]).chain(repair).chain([Step::say("Fix the code")]),
        );

        let started = Instant::now();
        for attempt in 0.. {
            let has_run = world.afk(&["runs", "--json"]).exits(0).json() != json!([]);
            let arguments =
                if has_run { &["resume"][..] } else { &["ship", "Make it work", "--check", CHECK] };
            let mut running = world.start(arguments);
            // The first round is not disturbed, and tells how long a run takes on this machine.
            let Some(whole_run) = whole_run.filter(|_| attempt < 6) else {
                running.finish().exits(0);
                break;
            };
            std::thread::sleep(std::time::Duration::mul_f64(whole_run, random.f64() * 0.6));
            let family = running.descendants();
            kills += usize::from(running.signal(Signal::KILL).code.is_none());
            wait_until_gone(&family);
        }
        whole_run.get_or_insert(started.elapsed());

        assert_eq!((commits_on_main(&world), world.read("code.txt")), (2, "fixed\n".into()));
        assert_eq!(world.git(&["status", "--porcelain"]), "");
        let ran: Vec<usize> = world.read("calls.txt").lines().map(|line| line.parse().unwrap()).collect();
        assert!(ran.is_sorted_by(|a, b| a < b), "a call ran twice: {ran:?}");
        for (number, told) in world.model.last_request().results()[..CALLS].iter().enumerate() {
            assert!(
                ran.contains(&number) || told.starts_with("Interrupted"),
                "call {number} was lost: {told}"
            );
        }
    }
    assert!(kills > 0, "no kill found afk running");
}

#[test]
fn finishing_a_killed_landing_does_not_bring_back_what_the_user_has_reverted() {
    let mut world = world();
    kill_after_git(&mut world, "afk: ship");
    world.model.script(fix());
    ship(&world, &[]);
    world.git(&["revert", "--no-edit", "HEAD"]);
    world.afk(&["resume"]).exits(0);
    assert_eq!(
        (world.read("code.txt"), world.git(&["status", "--porcelain"])),
        ("broken\n".into(), String::new())
    );
}
