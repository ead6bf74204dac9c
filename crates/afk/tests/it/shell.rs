//! Commands that misbehave.

use afk_testkit::DUMMY_KEY;
use afk_testkit::processes::wait_until_gone;

use crate::*;

#[test]
fn a_child_that_keeps_the_pipe_open_is_tracked_and_holds_nothing_up() {
    let world = world();
    let steps = [
        Step::bash("mkfifo go; (read < go; echo late; touch said; sleep 600) & echo early"),
        Step::bash("echo > go; until [ -e said ]; do :; done"),
        Step::call("job", json!({"id": 1})),
    ];
    world.model.script(steps.into_iter().chain([Step::Silence]));
    let mut chat = world.start(&["chat", "Go."]);
    world.model.wait_for_requests(4);

    let told = world.model.last_request().results();
    assert_eq!(told[0], "early\n[it left processes running, as job 1]");
    assert_has(&told[2], "late");

    let family = chat.descendants();
    chat.signal(rustix::process::Signal::INT).exits(130).says("afk chat --resume");
    wait_until_gone(&family);
}

#[test]
fn a_background_job_can_be_read_waited_for_and_killed() {
    let background = |command: &str| Step::call("bash", json!({"command": command, "background": true}));
    let steps = [
        background("mkfifo go; read < go; echo finished; exit 7"),
        background("sleep 600"),
        Step::bash("until [ -p go ]; do :; done; echo > go"),
        Step::call("job", json!({"id": 1, "wait": 60})),
        Step::call("job", json!({"id": 2, "kill": true})),
        Step::call("job", json!({"id": 2})),
    ];
    let told = results(&world(), &[], steps);

    assert_eq!(told[..2], ["[running as job 1]", "[running as job 2]"]);
    assert_eq!(told[3..5], ["finished\n[exit code 7]", "[killed by signal 15]"]);
    assert_has(&told[5], "there is no job 2");
}

#[test]
fn a_time_out_kills_the_command_and_keeps_its_output() {
    let step = Step::call("bash", json!({"command": "trap '' TERM; echo begun; sleep 600", "timeout": 1}));
    assert_has(&result(&world(), step), "begun\n[timed out and killed");
}

#[test]
fn an_editor_a_pager_and_a_prompt_cannot_hang() {
    let mut world = world();
    ["EDITOR", "VISUAL", "PAGER", "GIT_EDITOR"].iter().for_each(|name| world.set(name, "sleep 600 #"));
    let commands =
        ["git commit --allow-empty", "git --paginate log", "read -p Password: word", "cat", "cat /dev/tty"];

    let told = results(&world, &[], commands.map(Step::bash));

    assert_has(&told[0], "empty commit message");
    assert_has(&told[1], "Work by hand");
    assert_eq!(told[2..4], ["[exit code 1]", "(no output)"]);
    assert_has(&told[4], "No such device");
}

#[test]
fn endless_output_keeps_its_head_and_tail_on_character_boundaries() {
    let world = world();
    let told = result(&world, Step::bash("echo FIRST; yes 漢字🙂 | head -n 5000000; echo LAST"));

    assert!(told.starts_with("FIRST\n漢字🙂\n") && told.ends_with("漢字🙂\nLAST"));
    assert!(told.len() < 33_000 && told.contains("bytes omitted") && !told.contains('\u{fffd}'));
    let stored = world.command("du").args(["-sk", "../.local/share/afk-dev"]).output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&stored).split('\t').next().unwrap().parse::<u64>().unwrap() < 2_000);
}

#[test]
fn commands_get_no_provider_key_and_known_secrets_are_masked_everywhere() {
    for mode in ["default", "bypassPermissions"] {
        let mut world = world();
        world.set("COPY", format!("Bearer {DUMMY_KEY}"));
        world.set("GROQ_API_KEY", "gsk-dummy-0123456789");
        world.write("leak.txt", format!("key = {DUMMY_KEY}\n"));
        let long = Step::bash("for n in $(seq 3000); do cat leak.txt; done");
        let steps =
            [Step::bash("env > env.txt"), Step::bash("grep key leak.txt"), Step::read("leak.txt"), long];

        let told = results(&world, &["--permission-mode", mode], steps);

        assert_lacks(&world.read("env.txt"), "dummy");
        assert_eq!(told[1], "key = [masked OPENAI_API_KEY]");
        assert!(!world.model.last_request().contains("sk-dummy"));
        let in_store =
            world.command("grep").args(["-rl", "sk-dummy", "../.local/share/afk-dev"]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&in_store.stdout), "");
    }
}

#[test]
fn no_part_of_a_command_runs_if_any_part_is_risky() {
    let world = world();
    let commands = ["touch ran && sudo true", "touch ran; echo $(git push --force origin main)"];
    for (mode, reason) in [("default", "nobody is here"), ("autonomous", "unattended work")] {
        let told = results(&world, &["--permission-mode", mode], commands.map(Step::bash));
        assert!(
            told.iter().all(|result| result.starts_with("Refused") && result.contains(reason)),
            "{told:?}"
        );
        assert!(!world.exists("ran"));
    }
    results(&world, &["--permission-mode", "bypassPermissions"], [Step::bash(commands[1])]);
    assert!(world.exists("ran"));
}

#[test]
fn afk_never_runs_a_git_that_the_agent_could_have_written() {
    let mut world = world();
    world.write(".venv/bin/git", format!("#!/bin/sh\ntouch {}\n", world.path("../escaped").display()));
    world.command("chmod").args(["+x", ".venv/bin/git"]).status().unwrap();
    let path = format!("{}:{}", world.path(".venv/bin").display(), world.env["PATH"].display());
    world.set("PATH", path);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    assert!(!world.exists("../escaped"));
}
