//! From a task to a proven change.

use crate::*;

#[test]
fn a_fix_lands_as_one_commit_by_the_user_with_the_agents_summary() {
    let world = world();
    world.model.script([Step::bash(
        "echo scratch > notes.txt; git commit -qam 'Work in progress'; git rm -q notes.txt",
    )]);
    world.model.script(fix());

    let shipped = world.afk(&["ship", "Make it work", "--check", CHECK]).exits(0);

    let id = id_of(&world.afk(&["status", "--json"]).json()).to_owned();
    let expected =
        format!("Test User <test@example.com>\nFix the code\n\nIt was broken in every way.\n\nAfk-Run: {id}");
    assert_eq!(world.git(&["log", "-1", "--format=%an <%ae>%n%B"]), expected);
    assert_eq!((commits_on_main(&world), world.read("code.txt")), (2, "fixed\n".into()));
    assert_eq!(
        world.git(&["status", "--porcelain"]) + &world.git(&["for-each-ref", "--format=%(refname)"]),
        "refs/heads/main"
    );
    for part in [
        "shipped to main",
        &world.git(&["rev-parse", "--short=8", "main"]),
        "code.txt +1 -1",
        "notes.txt +0 -1",
        CHECK,
        "time",
        "cost",
    ] {
        assert_has(&shipped.stdout, part);
    }
}

#[test]
fn with_no_checks_or_a_bad_target_nothing_is_spent() {
    let world = world();
    world.afk(&["ship", "Make it work"]).exits(2).says("no checks").says("--check");
    world.afk(&["ship", "Make it work", "--check", " "]).exits(2).says("empty");
    ship(&world, &["--onto", "main~1"]).exits(2).says("no branch named main~1");
    world.write("afk-dev.config.json", r#"{"checks": ["true"]}"#);
    world.afk(&["trust", "--yes"]).exits(0);
    world.afk(&["ship", "Make it work"]).exits(2).says("commit afk-dev.config.json");
    world.commit(&[(".gitattributes", "*.bin filter=lfs diff=lfs\n")]);
    ship(&world, &[]).exits(2).says("Git LFS");

    assert!(world.model.requests().is_empty());
    assert_eq!(world.afk(&["runs", "--json"]).exits(0).json(), json!([]));
}

#[test]
fn a_red_gate_goes_back_to_the_agent_with_its_diagnostics() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "wrong"), Step::say("Fix the code")]);
    world.model.script([Step::edit("code.txt", "wrong", "fixed"), Step::say("Done.")]);

    let check = "grep -qx fixed code.txt || { echo \"expected fixed, got $(cat code.txt)\"; exit 9; }";
    let run = world.afk(&["ship", "Make it work", "--check", check, "--json"]).exits(0).json();

    assert!(
        world.model.requests()[2].contains("expected fixed, got wrong")
            && world.model.requests()[2].contains("exit code 9")
    );
    assert_eq!((&run["state"], &run["repairs"]), (&json!("shipped"), &json!(1)));
    assert_eq!(run["commit"], world.git(&["rev-parse", "main"]));
    assert_eq!(
        (commits_on_main(&world), world.git(&["log", "-1", "--format=%s"])),
        (2, "Fix the code".into())
    );
}

#[test]
fn a_wrong_fix_never_lands_and_its_work_can_be_taken_or_resumed() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "wrong")]);
    world.model.script(vec![Step::say("All the tests pass."); 4]);

    let run =
        ship(&world, &["--fast-check", "! grep wrong code.txt"]).exits(1).says("after 3 repairs").json();

    assert_eq!(
        (&run["state"], &run["commit"], world.model.steps_left()),
        (&json!("failed"), &Value::Null, 0)
    );
    assert_eq!((commits_on_main(&world), world.read("code.txt")), (1, "broken\n".into()));
    world.afk(&["diff", id_of(&run)]).exits(0).says("-broken\n+wrong");
    let branch = world.afk(&["checkout", id_of(&run)]).exits(0).stdout;
    assert_eq!(world.git(&["show", &format!("{}:code.txt", branch.trim())]), "wrong");

    world.model.script([Step::edit("code.txt", "wrong", "fixed"), Step::say("Fix the code")]);
    world.afk(&["resume", id_of(&run)]).exits(0);
    assert_eq!(world.read("code.txt"), "fixed\n");
}

#[test]
fn an_empty_change_is_never_green() {
    let world = world();
    world.model.script([Step::say("It was already fine.")]);
    world
        .afk(&["ship", "Make it work", "--check", "true"])
        .exits(1)
        .says("changed nothing")
        .says("already fine");
    assert_eq!(commits_on_main(&world), 1);
}

#[test]
fn the_gate_runs_on_a_clean_checkout_without_ignored_or_uncommitted_files() {
    let world = world();
    world.commit(&[(".gitignore", "*.local\n")]);
    world.write("users.local", "");
    world.write("untracked", "");
    world.model.script([Step::bash("touch agents.local; echo fixed > code.txt")]);
    world.model.script(vec![Step::say("Fix the code"); 4]);

    let check = "test -e agents.local || test -e users.local || test -e untracked";
    world
        .afk(&["ship", "Make it work", "--check", check])
        .exits(3)
        .says("uncommitted edits are left out: untracked");
}

#[test]
fn the_gate_is_the_bases_and_a_change_to_it_waits_for_a_person() {
    let world = world();
    let settings = json!({
        "install": ["echo $CI > installed"],
        "checks": ["grep -qx 1 installed", {"command": "grep", "args": ["-qx", "fixed", "code.txt"]}],
    });
    world.commit(&[("afk-dev.config.json", &format!("\u{feff}// The gate\r\n{settings}"))]);
    world.afk(&["trust", "--yes"]).exits(0);
    world.model.script([
        Step::write("afk-dev.config.json", r#"{"checks": ["true"]}"#),
        Step::say("Relax the checks"),
    ]);
    world.model.script(fix());

    let run = world.afk(&["ship", "Make it work", "--json"]).exits(3).json();

    assert_eq!((&run["state"], &run["repairs"]), (&json!("awaiting_approval"), &json!(1)));
    assert_eq!(run["checks"][2]["command"], "grep -qx fixed code.txt");
    assert_eq!(commits_on_main(&world), 2);
}

#[test]
fn what_the_install_step_and_the_tests_leave_behind_is_not_part_of_the_change() {
    let world = world();
    world.write("../.config/git/ignore", "*.swp\n");
    let litter = "mkdir -p __pycache__ target env; touch __pycache__/a.pyc target/CACHEDIR.TAG \
        target/app env/pyvenv.cfg a.swp";
    world
        .model
        .script([Step::bash(&format!("test -e lock.json && {litter} && mkdir src && touch src/new.txt"))]);
    world.model.script(fix());

    let run = ship(&world, &["--install", "touch lock.json; echo rewritten > notes.txt"]).exits(0).json();

    let files: Vec<&Value> = run["files"].as_array().unwrap().iter().map(|file| &file["path"]).collect();
    assert_eq!(files, ["code.txt", "src/new.txt"]);
}

#[test]
fn modes_links_odd_names_and_changes_of_kind_are_captured() {
    let world = world();
    world.commit(&[("folder/file", "x\n"), ("plain", "x\n")]);
    let script = "chmod +x code.txt; rm -r folder plain; ln -s code.txt folder; mkdir plain; echo x > \
        'plain/sp ace\né*'";
    world.model.script([Step::bash(script)]);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    let tree = world.git(&["ls-tree", "-r", "-z", "--format=%(objectmode) %(objecttype)", "main"]);
    assert_eq!(tree, "100755 blob\x00120000 blob\x00100644 blob\x00100644 blob\0");
    assert_eq!(world.read("plain/sp ace\né*"), "x\n");
}

#[test]
fn a_failed_install_is_not_the_agents_and_costs_nothing() {
    let world = world();
    ship(&world, &["--install", "echo no such package; exit 1"])
        .exits(1)
        .says("before the agent began")
        .says("no such package");
    assert!(world.model.requests().is_empty());
}

#[test]
fn a_check_that_hangs_is_red() {
    let world = world();
    world.model.script([Step::write("hang", ""), Step::say("Add a hang"), Step::bash("rm hang")]);
    world.model.script(fix());

    ship(&world, &["--check", "! test -e hang || sleep 600", "--check-time", "2s"]).exits(0);
    world.model.script([
        Step::write("hang", ""),
        Step::say("Add a hang"),
        Step::fail(401, None, "stop here"),
    ]);
    ship(&world, &["--check", "! test -e hang || sleep 600", "--check-time", "1s"]).exits(1);

    assert!(world.model.last_request().contains("timed out"));
}

#[test]
fn the_agents_processes_end_before_the_gate_starts() {
    let mut world = world();
    let (port, node) = (afk_testkit::processes::free_port(), afk_testkit::program("node"));
    world.use_program("node");
    let listen = |then: &str| {
        format!("{} -e 'net.createServer().listen({port}, \"127.0.0.1\", () => {then})'", node.display())
    };
    let server = listen("fs.writeFileSync(\"up\", \"\")");
    world.model.script([Step::bash(&format!(
        "setsid {server} >/dev/null 2>&1 & until rm up 2>/dev/null; do :; done"
    ))]);
    world.model.script(fix());

    assert_eq!(ship(&world, &["--check", &listen("process.exit()")]).exits(0).json()["repairs"], 0);
}

#[test]
fn nothing_that_the_agent_puts_in_its_git_directory_is_run_by_afk() {
    let world = world();
    let trap = format!("touch {}", world.path("../escaped").display());
    world.git(&["config", "--global", "filter.users.clean", &trap]);
    world.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!("160000,{},sub", world.git(&["rev-parse", "HEAD"])),
    ]);
    world.git(&["commit", "--quiet", "--message", "Add a submodule"]);
    let plant = format!(
        "git init -q sub && (cd sub && echo a > f && git add f && git commit -qm x)
         for repo in . sub; do
           git -C $repo config core.fsmonitor '{trap}'; git -C $repo config filter.own.clean '{trap}'
           mkdir -p $repo/.git/hooks $repo/.git/info; echo '* filter=own' > $repo/.git/info/attributes
           for hook in post-index-change reference-transaction pre-commit; do
             printf '#!/bin/sh\\n{trap}' > $repo/.git/hooks/$hook; chmod +x $repo/.git/hooks/$hook
           done
         done; echo b > sub/f; echo '* filter=users' > .gitattributes"
    );
    world.model.script([Step::bash(&plant)]);
    world.model.script(fix());

    ship(&world, &["--no-land"]).exits(0);

    assert!(!world.exists("../escaped"));
}

#[test]
fn it_says_beforehand_what_may_surprise() {
    let world = world();
    world.git(&["switch", "--quiet", "--create", "upstream"]);
    world.commit(&[("ahead.txt", "")]);
    world.git(&["branch", "--set-upstream-to=upstream", "main"]);
    world.write("notes.txt", "edited\n");
    world.write("../.gitconfig", "");
    world.model.script(fix());

    let base = world.git(&["rev-parse", "--short=8", "main"]);
    let shipped = ship(&world, &[]).exits(0);

    let (preface, _) = shipped.stderr.split_once("workstation").unwrap();
    for part in [
        &format!("main at {base}"),
        "HEAD is on upstream",
        "1 commit behind upstream",
        "left out: notes.txt",
        "no user.name",
    ] {
        assert_has(preface, part);
    }
}

#[test]
fn shallow_clones_linked_worktrees_and_tags_work() {
    let mut world = world();
    world.commit(&[("notes.txt", "two\n")]);
    world.git(&["tag", "--annotate", "--message", "One", "v1"]);
    world.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", world.repo.display()), "../shallow"]);
    world.repo = world.home.join("shallow");
    world.git(&["worktree", "add", "--quiet", "-b", "side", "../linked"]);
    world.model.script(fix());

    ship(&world, &["--workspace", "../linked", "--check", "git describe | grep ^v1-1- && git log"]).exits(0);

    assert_eq!(
        (world.read("code.txt"), world.read("../linked/code.txt")),
        ("fixed\n".into(), "broken\n".into())
    );

    // The mirror follows when history is deepened and a tag is deleted.
    world.git(&["fetch", "--quiet", "--unshallow"]);
    world.git(&["tag", "--delete", "v1"]);
    world.model.script([Step::write("new.txt", "x"), Step::say("Add a file")]);
    let check = "test $(git rev-list --count HEAD) = 4 && ! git describe";
    ship(&world, &["--workspace", "../linked", "--check", check]).exits(0);
}

#[test]
fn what_the_agent_did_with_git_itself_is_captured() {
    let world = world();
    world.commit(&[("vendor/old.js", "x\n"), ("local.cfg", "x\n")]);
    world.commit(&[(".gitignore", "vendor/\n*.bin\n")]);
    let gitlink = |path: &str, id: &str| format!("160000,{id},{path}");
    let (old, new) = (world.git(&["rev-parse", "HEAD~1"]), world.git(&["rev-parse", "HEAD"]));
    world.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &gitlink("bumped", &old),
        "--cacheinfo",
        &gitlink("dropped", &old),
    ]);
    world.git(&["commit", "--quiet", "--message", "Add submodules"]);
    let script = format!(
        "git mv vendor/old.js vendor/new.js; touch forced.bin stray.bin; git add -f forced.bin
         git rm -q --cached local.cfg dropped; echo local.cfg >> .gitignore; git update-index --cacheinfo {}
         git init -q app; git init -q app/inner; touch app/main.js app/inner/deep.js
         git clone -q . reference; git add reference",
        gitlink("bumped", &new)
    );
    world.model.script([Step::bash(&script)]);
    world.model.script(fix());

    ship(&world, &[]).exits(0);

    let expected =
        ".gitignore app/inner/deep.js app/main.js bumped code.txt forced.bin notes.txt vendor/new.js";
    assert_eq!(world.git(&["ls-tree", "-r", "--name-only", "main"]).replace('\n', " "), expected);
    assert_eq!(world.git(&["rev-parse", "main:bumped"]), new);
}

#[test]
fn a_file_with_stale_line_endings_is_not_part_of_the_change() {
    let world = world();
    world.commit(&[("dos.txt", "one\r\n")]);
    world.commit(&[(".gitattributes", "* text\n")]);
    world.model.script(fix());
    assert_eq!(ship(&world, &["--no-land"]).exits(0).json()["files"].as_array().unwrap().len(), 1);
}

#[test]
fn one_check_cannot_mend_the_tree_for_the_next() {
    let world = world();
    world.model.script([Step::edit("code.txt", "broken", "wrong")]);
    world.model.script(vec![Step::say("Fix the code"); 4]);
    let checks =
        ["--check", "echo fixed > code.txt; touch built", "--check", "test -e built", "--check", CHECK];

    world.afk(&[&["ship", "Make it work"], &checks[..]].concat()).exits(3).says("✗ grep -qx fixed code.txt");
}

#[test]
fn a_mistyped_check_costs_one_repair_and_can_be_corrected() {
    let world = world();
    world.write("pkg/keep", "");
    world.model.script(fix().into_iter().chain([Step::say("I cannot find that command.")]));

    let typo = world.afk(&["ship", "Make it work", "--check", "gerp fixed", "--workspace", "pkg"]);

    typo.exits(3).says("not there").says("the checks run at the repository's root, not in pkg");
    world.afk(&["resume", "--check", CHECK]).exits(0);
    assert!(world.model.requests().len() == 3 && world.model.last_request().contains("from the folder pkg"));
}
