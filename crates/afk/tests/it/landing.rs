//! Moving the branch while the user, and other runs, get on with their work.

use crate::*;

#[test]
fn the_users_other_edits_survive_and_no_reverse_diff_appears() {
    let world = world();
    world.write("staged.txt", "staged\n");
    world.git(&["add", "staged.txt"]);
    world.write("notes.txt", "edited\n");
    world.write("untracked.txt", "mine\n");
    let before = world.git(&["status", "--porcelain"]);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    assert_eq!(world.git(&["status", "--porcelain"]), before);
    assert_eq!((world.read("code.txt"), world.read("notes.txt")), ("fixed\n".into(), "edited\n".into()));
}

#[test]
fn work_in_the_way_makes_the_run_wait_and_say_why() {
    for (path, ignored) in [
        ("code.txt", ""),
        ("out/new.txt", ""),
        ("out/new.txt", "new.txt"),
        ("out/new.txt", "out/"),
        ("out", "out"),
    ] {
        let world = world();
        world.model.script([Step::write("out/new.txt", "agent's\n")]);
        world.model.script(fix());
        let run = ship(&world, &["--review"]).exits(3).json();
        world.write(".git/info/exclude", ignored);
        world.write(path, "mine\n");

        world
            .afk(&["approve", id_of(&run)])
            .exits(3)
            .says("needs a human")
            .says("you have uncommitted work in");
        assert_eq!((commits_on_main(&world), world.read(path)), (1, "mine\n".into()));

        world.git(&["stash", "--all", "--quiet"]);
        world.afk(&["resume"]).exits(0);
        assert_eq!((commits_on_main(&world), world.read("out/new.txt")), (2, "agent's\n".into()));
    }
}

#[test]
fn a_rebase_under_way_on_the_target_makes_the_run_wait() {
    let world = world();
    world.commit(&[("notes.txt", "two\n")]);
    world.command("git").args(["rebase", "--exec", "false", "HEAD~1"]).output().unwrap();
    world.model.script(fix());
    ship(&world, &[]).exits(3).says("a rebase is under way on main");
}

#[test]
fn when_the_base_moves_the_change_is_rebased_and_proven_again() {
    let world = world();
    world.model.script([meanwhile(&world, |world| world.commit(&[("notes.txt", "two\n")]))]);
    world.model.script(fix());

    let shipped = ship(&world, &[]).exits(0).says("rebased onto");

    assert_eq!(shipped.stderr.matches(&format!("✓ {CHECK}")).count(), 2);
    assert_eq!(
        (commits_on_main(&world), world.read("notes.txt"), world.read("code.txt")),
        (3, "two\n".into(), "fixed\n".into())
    );
}

#[test]
fn a_change_that_only_fails_on_the_new_base_is_repaired_there() {
    let world = world();
    world.model.script([meanwhile(&world, |world| world.commit(&[("needs-manual", "")]))]);
    world.model.script(fix());
    world.model.script([
        Step::bash("test -e needs-manual && grep fixed code.txt > manual"),
        Step::say("Fix the code and its manual"),
    ]);

    ship(&world, &["--check", "! test -e needs-manual || test -s manual"]).exits(0);

    assert_eq!((commits_on_main(&world), world.read("manual")), (3, "fixed\n".into()));
}

#[test]
fn a_commit_that_the_user_took_back_does_not_return_with_the_change() {
    let world = world();
    world.commit(&[("regret.txt", "")]);
    world
        .model
        .script([meanwhile(&world, |world| drop(world.git(&["reset", "--quiet", "--hard", "HEAD~1"])))]);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    assert_eq!(world.git(&["ls-tree", "--name-only", "main"]), "code.txt\nnotes.txt");
}

#[test]
fn a_conflict_goes_to_the_agent_and_markers_never_land() {
    let world = world();
    world.model.script([meanwhile(&world, |world| world.commit(&[("code.txt", "theirs\n")]))]);
    world.model.script(fix());
    world.model.script([
        Step::say("Looks fine to me"),
        Step::write("code.txt", "theirs\nfixed\n"),
        Step::say("Fix the code"),
    ]);

    ship(&world, &[]).exits(0).says("must resolve code.txt");

    assert!(world.model.last_request().contains("Conflict markers are still in code.txt"));
    assert_eq!((commits_on_main(&world), world.read("code.txt")), (3, "theirs\nfixed\n".into()));
}

#[test]
fn onto_and_no_land_leave_the_current_branch_alone() {
    let world = world();
    world.git(&["branch", "release"]);
    world.model.script(fix().into_iter().chain(fix()));

    ship(&world, &["--onto", "release"]).exits(0);
    let proven = ship(&world, &["--no-land"]).exits(0).json();

    assert_eq!(proven["state"], "proven");
    for branch in ["release", proven["branch"].as_str().unwrap()] {
        assert_eq!(world.git(&["show", &format!("{branch}:code.txt")]), "fixed");
    }
    assert_eq!((commits_on_main(&world), world.git(&["status", "--porcelain"])), (1, String::new()));
}

#[test]
fn runs_side_by_side_all_land_once() {
    let world = world();
    world.model.script_by_history([Step::bash("mktemp new-XXXXXX"), Step::say("Add a file")]);

    let runs: Vec<_> = (0..6).map(|_| world.start(&["ship", "Add a file", "--check", "ls new-*"])).collect();
    runs.into_iter().for_each(|run| drop(run.finish().exits(0)));

    assert_eq!(commits_on_main(&world), 7);
    assert_eq!(world.git(&["ls-files", "new-*"]).lines().count(), 6);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_commit_is_signed_if_the_user_signs() {
    let world = world();
    let signer = world.path("../sign");
    let script = "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho A SIGNATURE\n";
    world.write("../sign", script);
    world.command("chmod").arg("+x").arg(&signer).status().unwrap();
    world.git(&["config", "gpg.program", signer.to_str().unwrap()]);
    world.git(&["config", "commit.gpgsign", "yes"]);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    assert_has(&world.git(&["cat-file", "commit", "main"]), "gpgsig A SIGNATURE");

    world.write("../sign", "#!/bin/sh\nread passphrase </dev/tty\n");
    ship(&world, &[]).exits(2).says("signing does not work");
    assert_eq!(world.model.requests().len(), 2);
}
