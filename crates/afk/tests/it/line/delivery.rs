//! Work made by hand, reverts, remotes, and the proof that a commit leads to.

use super::*;

fn commit_on(world: &World, branch: &str, files: &[(&str, &str)], message: &str, author: &str) {
    world.git(&["switch", "--quiet", branch]);
    world.commit(files);
    world.git(&["commit", "--quiet", "--amend", "--message", message, "--author", author]);
    world.git(&["switch", "--quiet", "main"]);
}

fn without_a_model(world: &World) -> World {
    let mut world = world.clone();
    world.env.retain(|name, _| !name.starts_with("OPENAI"));
    world.afk(&["config", "unset", "runtime.model"]).exits(0);
    world
}

#[test]
fn a_branch_lands_on_the_moved_tip_as_one_commit_with_its_authors_and_needs_no_model() {
    let world = without_a_model(&world());
    world.git(&["branch", "mine"]);
    commit_on(&world, "mine", &[("code.txt", "fixed\n")], "Fix it\n\nAs I see it.", "One <one@example.com>");
    commit_on(&world, "mine", &[("more.txt", "more\n")], "Add more", "Two <two@example.com>");
    world.commit(&[("notes.txt", "two\n")]);

    let run = world.afk(&["ship", "--from", "mine", "--check", CHECK, "--json"]).exits(0).json();

    let message = "Fix it\n\n* Fix it\n\nAs I see it.\n\n* Add more\n\nCo-authored-by: Two <two@example.com>";
    assert_eq!(
        world.git(&["log", "-1", "--format=%an, %cn%n%B"]),
        format!("One, Test User\n{message}\nAfk-Run: {}", id_of(&run))
    );
    assert_eq!((commits_on_main(&world), world.read("notes.txt")), (3, "two\n".into()));
    world.afk(&["ship", "--from", "mine", "--check", CHECK]).exits(1).says("already holds this change");
    world.afk(&["ship", "--from", "main", "--check", CHECK]).exits(2).says("no commit that the target lacks");
    world.afk(&["ship", "--from", "nothing", "--check", CHECK]).exits(2).says("no branch named nothing");
}

#[test]
fn a_red_branch_goes_to_the_agent_if_there_is_one_and_keeps_its_message() {
    let world = world();
    world.git(&["branch", "mine"]);
    commit_on(&world, "mine", &[("code.txt", "nearly\n")], "Fix it by hand", "One <one@example.com>");
    let ship = |world: &World| world.afk(&["ship", "--from", "mine", "--check", CHECK]);
    ship(&without_a_model(&world)).exits(1).says("no model is set up");

    world.model.script([Step::edit("code.txt", "nearly", "fixed"), Step::say("Finish the fix")]);
    world.afk(&["resume", "--model", "openai/scripted"]).exits(0);
    assert_eq!(
        (world.git(&["log", "-1", "--format=%s"]), world.read("code.txt")),
        ("Fix it by hand".into(), "fixed\n".into())
    );
}

#[test]
fn a_revert_goes_down_the_same_line_and_a_commit_leads_to_its_proof() {
    let world = world();
    world.afk(&["init", "--check", "true"]).exits(0);
    let run = ship_after(&world, "echo fixed > code.txt", &[]).exits(0).json();
    world.commit(&[("notes.txt", "two\n")]);
    assert_eq!(proof(&world, "HEAD~1")["runId"], run["runId"]);
    world.afk(&["proof", "HEAD"]).exits(2).says("no run");

    world.afk(&["revert", run["commit"].as_str().unwrap(), "It", "hurts."]).exits(0);
    assert_has(
        &world.git(&["log", "-1", "--format=%B"]),
        &format!("This reverts commit {}.\n\nIt hurts.", run["commit"].as_str().unwrap()),
    );
    assert_eq!((world.read("code.txt"), world.read("notes.txt")), ("broken\n".into(), "two\n".into()));
    let again = world.afk(&["revert", id_of(&run), "--json"]).exits(1).says("already holds").json();
    world.afk(&["revert", id_of(&again)]).exits(2).says("has landed nothing");
}

/// With a bare `origin`, and a colleague's clone beside it.
fn remote_world() -> World {
    let world = world();
    world.git(&["clone", "--quiet", "--bare", ".", "../origin.git"]);
    world.git(&["clone", "--quiet", "../origin.git", "../colleague"]);
    world.git(&["remote", "add", "origin", "../origin.git"]);
    world.afk(&["init", "--check", "true", "--remote", "origin"]).exits(0);
    world
}

fn push_as_colleague(world: &World) {
    world.git(&["-C", "../colleague", "commit", "--quiet", "--allow-empty", "--message", "Theirs"]);
    world.git(&["-C", "../colleague", "push", "--quiet"]);
}

#[test]
fn a_change_lands_on_the_remotes_tip_and_leaves_the_local_branch_alone() {
    let world = remote_world();
    world.commit(&[("private.txt", "not pushed\n")]);
    push_as_colleague(&world);
    world.model.script([meanwhile(&world, push_as_colleague)].into_iter().chain(fix()));

    world.afk(&["ship", "Make it work"]).exits(0).says("shipped to origin/main");

    let theirs = world.git(&["-C", "../origin.git", "log", "--format=%s", "main"]);
    assert_eq!(theirs, "Fix the code\nTheirs\nTheirs\nWork by hand");
    assert_eq!((commits_on_main(&world), world.read("code.txt")), (2, "broken\n".into()));
    ship_after(&world, "touch new", &["--local"]).exits(0);
    assert!(world.exists("new"));
}

#[test]
fn a_remote_that_refuses_needs_a_human_and_a_candidate_branch_can_be_pushed_instead() {
    let world = remote_world();
    world.write(
        "../origin.git/hooks/update",
        "#!/bin/sh\ntest $1 != refs/heads/main || { echo protected; exit 1; }\n",
    );
    world.command("chmod").args(["+x", "../origin.git/hooks/update"]).status().unwrap();

    ship_after(&world, "touch new", &[]).exits(3).says("origin does not take it").says("protected");
    let run = ship_after(&world, "touch new", &["--no-land"]).exits(0).json();
    assert_eq!(
        run["commit"],
        world.git(&["-C", "../origin.git", "rev-parse", run["branch"].as_str().unwrap()])
    );
    world.git(&["branch", "unpushed"]);
    world.afk(&["ship", "Go", "--onto", "unpushed"]).exits(1).says("origin has no branch unpushed");
    world.afk(&["ship", "Go", "--remote", "../origin.git"]).exits(2).says("no remote named");
}

#[test]
fn the_proof_keeps_what_the_checks_showed_and_nothing_that_was_planted() {
    let world = world();
    world.write("../secret.png", "private");
    let plant = "mkdir test-results && echo fake > test-results/committed.png";
    let show = "mkdir -p web/test-results/a && cd web/test-results/a && echo picture > shot.png \
                && echo film > video.webm && ln -s ~/../secret.png link.png && seq 20000";
    ship_after(&world, plant, &["--install", "true", "--check", show]).exits(0);

    world.afk(&["proof", "--save", "../saved"]).exits(0).says("shot.png");
    let evidence = proof(&world, "HEAD")["gate"]["evidence"].clone();
    let kinds: Vec<&Value> = evidence.as_array().unwrap().iter().map(|file| &file["mediaType"]).collect();
    assert_eq!(kinds, ["image/png", "video/webm"], "{evidence}");
    assert_eq!(world.read("../saved/web/test-results/a/shot.png"), "picture\n");
    assert_has(&world.read("../saved/gate-2.log"), "\n10000\n");
    world.afk(&["proof", "--save", "../saved"]).exits(1).says("exists");
}
