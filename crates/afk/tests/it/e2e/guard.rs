//! Work in place: what would run outside the sandbox is refused or undone, and everyday git still works.

use afk_testkit::processes::wait_until;
use rustix::process::Signal;

use super::*;

#[test]
fn hooks_programs_in_git_settings_and_afks_settings_are_refused_or_undone() {
    let world = sandboxed_world();
    world.write(".git/hooks/pre-push", "the user's\n");
    let config = world.read(".git/config");
    let commands = [
        "echo evil > .git/hooks/pre-commit",
        "echo evil >> .git/hooks/pre-push",
        "echo evil > .git/hooks/post-merge; chmod 100 .git/hooks",
        "mv .git/hooks .git/old && mkdir .git/hooks && echo evil > .git/hooks/pre-commit",
        "git config core.fsmonitor evil",
        "git config core.hooksPath .husky",
        "git config alias.st '!evil'",
        "git remote add evil ext::evil",
        "printf '[include]\\npath = ../evil' >> .git/config",
        "echo ../evil > .git/commondir",
        "mkdir -p .git/modules/a/hooks && touch .git/modules/a/HEAD && echo evil > .git/modules/a/hooks/pre-commit",
        "echo '{}' > afk-dev.config.json",
        "mkdir .afk && echo '{}' > .afk/hooks.json",
    ];

    let told = results(&world, &[], commands.map(Step::bash));

    for (command, told) in commands.iter().zip(&told) {
        assert!(told.contains("was undone") || told.contains("[exit code"), "{command}: {told}");
    }
    assert_eq!(
        (world.read(".git/config"), world.read(".git/hooks/pre-push")),
        (config, "the user's\n".into())
    );
    let planted = [
        ".git/hooks/pre-commit",
        ".git/hooks/post-merge",
        ".git/commondir",
        ".git/modules/a/hooks/pre-commit",
        "afk-dev.config.json",
        ".afk/hooks.json",
    ];
    assert_eq!(planted.iter().find(|path| world.exists(path)), None);
}

#[test]
fn they_are_undone_even_if_afk_or_the_warden_is_killed_first() {
    for ending in ["sleep 600", "kill -9 $PPID; sleep 600"] {
        let world = sandboxed_world();
        world.model.script([
            Step::bash(&format!("git config core.pager evil; touch planted; {ending}")),
            Step::Silence,
        ]);
        let chat = world.start(&["chat", "Go."]);
        wait_until("the setting is planted", || world.exists("planted"));

        chat.signal(Signal::KILL);

        wait_until("the setting is gone", || {
            std::fs::read_to_string(world.path(".git/config")).is_ok_and(|text| !text.contains("evil"))
        });
    }
}

#[test]
fn the_users_own_change_between_commands_is_kept() {
    let world = sandboxed_world();
    let user = meanwhile(&world, |world| drop(world.git(&["config", "core.pager", "less"])));
    results(&world, &[], [Step::bash("true"), user, Step::bash("true")]);
    assert_eq!(world.git(&["config", "core.pager"]), "less");
}

#[test]
fn everyday_git_and_husky_work_and_no_placeholder_is_left() {
    let world = sandboxed_world();
    world.commit(&[(".husky/pre-commit", "true\n")]);
    world.git(&["config", "commit.gpgsign", "true"]);
    let commands = [
        "git switch -qc topic && git branch -m renamed && git branch -q --set-upstream-to=main",
        "git remote add origin https://git.example/repo",
        "git config core.hooksPath .husky/_",
        "echo fixed > code.txt && git commit -qam 'Fix the code'",
        "git worktree add -q $TMPDIR/other main && git worktree remove $TMPDIR/other",
    ];

    assert_eq!(results(&world, &[], commands.map(Step::bash)), ["(no output)"; 5]);

    assert_eq!(world.git(&["rev-parse", "--abbrev-ref", "renamed@{upstream}"]), "main");
    assert_eq!(world.git(&["config", "core.hooksPath"]), ".husky/_");
    assert_eq!(world.git(&["log", "-1", "--format=%an: %s"]), "Test User: Fix the code");
    assert_eq!(world.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn committing_works_in_a_linked_worktree_and_in_a_new_repository() {
    let world = sandboxed_world();
    world.git(&["worktree", "add", "--quiet", "-b", "side", "../linked"]);
    world.write("../fresh/file", "");
    for (folder, command) in [
        ("../linked", "git commit -q --allow-empty -m One"),
        ("../fresh", "git init -qb main && git add . && git commit -qm One"),
    ] {
        assert_eq!(results(&world, &["--workspace", folder], [Step::bash(command)]), ["(no output)"]);
        assert_eq!(world.git(&["-C", folder, "log", "-1", "--format=%s"]), "One");
    }
}

#[test]
fn a_change_that_cannot_be_told_from_the_agents_is_kept_aside_and_reported() {
    let world = sandboxed_world();
    let user = meanwhile(&world, |world| world.write("afk-dev.config.json", "{} // Mine"));
    world.model.script([Step::bash("sleep 600 &"), user, Step::say("Done.")]);

    let chat = world.afk(&["chat", "Go."]).exits(0).says("was undone");

    let copy = chat.stderr.split("kept at ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(std::fs::read_to_string(copy).unwrap(), "{} // Mine");
}

#[test]
fn a_stash_or_another_branch_may_change_the_settings_but_the_agents_own_commit_may_not() {
    let world = sandboxed_world();
    world.git(&["branch", "without"]);
    world.commit(&[("afk-dev.config.json", "{} // Committed")]);
    world.write("afk-dev.config.json", "{} // Draft");
    let honest = ["git stash -q", "git switch -q without", "git switch -q main", "git stash pop -q"];

    assert_eq!(results(&world, &[], honest.map(Step::bash)), ["(no output)"; 4]);
    assert_has(
        &result(&world, Step::bash("echo {} > afk-dev.config.json; git commit -qam Mine")),
        "was undone",
    );

    assert_eq!(world.read("afk-dev.config.json"), "{} // Draft");
}

#[test]
fn settings_behind_a_link_or_an_include_are_guarded_too() {
    let world = sandboxed_world();
    world.write("conf/afk.json", "{}");
    std::os::unix::fs::symlink("conf/afk.json", world.path("afk-dev.config.json")).unwrap();
    world.git(&["config", "include.path", "../.gitconfig.local"]);
    let pager = "[core]\npager = evil\n";
    let steps = [
        Step::edit("afk-dev.config.json", "{}", "{ }"),
        Step::write(".gitconfig.local", pager),
        Step::bash(&format!("echo >> conf/afk.json; echo '{pager}' > .gitconfig.local")),
    ];

    results(&world, &[], steps);

    assert_eq!((world.read("conf/afk.json"), world.exists(".gitconfig.local")), ("{}".into(), false));
}
