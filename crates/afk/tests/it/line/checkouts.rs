//! Checkouts that are ready, warm and never stale.

use super::*;
use crate::web::ask;

fn pool(world: &World) -> usize {
    std::fs::read_dir(world.path("../.local/share/afk-dev/checkouts")).unwrap().count()
}

/// What the check printed.
fn printed(world: &World, work: &str, flags: &[&str]) -> String {
    ship_after(world, work, flags).exits(0);
    proof(world, "HEAD")["gate"]["checks"][0]["excerpt"].as_str().unwrap().trim().replace('\n', " ")
}

#[test]
fn build_output_stays_warm_in_the_gate_and_nothing_else_stays_or_comes_from_the_agent() {
    let world = world();
    world.commit(&[(".gitignore", "target\nnode_modules\n.build\n"), ("package.json", "{}")]);
    let make = |who: &str| {
        format!(
            "mkdir -p target/debug/deps node_modules .build; touch target/CACHEDIR.TAG target/debug/deps/{who} \
             target/debug/{who} node_modules/{who} .build/{who}"
        )
    };
    let check = format!(
        "find . -name gate -o -name agent | sort; cat notes.txt; {}; echo 1 > notes.txt",
        make("gate")
    );
    let round = |work: &str| printed(&world, &format!("{}; {work}", make("agent")), &["--check", &check]);

    assert_eq!(round("touch a"), "one");
    assert_eq!(round("touch b"), "./node_modules/gate ./target/debug/deps/gate one");
    assert_eq!(round("echo '{\"dependencies\": {}}' > package.json"), "./target/debug/deps/gate one");
    assert_eq!(pool(&world), 2);
}

#[test]
fn a_checkout_that_was_left_in_any_state_is_exactly_the_next_runs_tree() {
    let world = world();
    world.commit(&[("src/a.txt", "a\n"), ("lib/b.txt", "b\n"), ("c.txt", "c\n")]);
    let wreck = "mv src elsewhere; ln -s elsewhere src; rm -r lib; touch lib; rm c.txt; mkdir -p c.txt/d; \
                 touch -r code.txt stamp; echo BROKEN > code.txt; touch -r stamp code.txt; rm -rf .git; ln -s .. .git";
    let check = format!(
        "git status --porcelain --ignored; find . -type l; cat src/a.txt lib/b.txt c.txt code.txt; {wreck}"
    );
    for name in ["x", "y"] {
        assert_eq!(printed(&world, &format!("touch {name}"), &["--check", &check]), "a b c broken");
    }
}

#[test]
fn a_warm_checkout_follows_files_that_become_folders_or_links_and_back() {
    let world = world();
    world.commit(&[("one", "1\n"), ("two/a", "2\n"), (".gitignore", "node_modules\n")]);
    let check = "git status --porcelain; find one two | sort; mkdir -p two/node_modules 2>/dev/null; echo spoilt > notes.txt";
    let round = |work: &str| printed(&world, work, &["--check", check]);
    assert_eq!(round("touch x"), "one two two/a");
    assert_eq!(round("rm -r one two; mkdir one; touch one/b two"), "one one/b two");
    assert_eq!(round("rm -r one two; ln -s x one; mkdir two; touch two/c"), "one two two/c");
}

#[test]
fn what_git_would_not_list_is_swept_too_and_no_deleted_folder_lives_on_for_its_cache() {
    let world = world();
    add_submodule(&world);
    world.commit(&[("pkg/deep/a", "a\n"), ("src/b", "b\n")]);
    let check = "find pkg src vendor -mindepth 1 -not -path '*/.git/*' | sort; git init -q src; mkfifo src/pipe; \
                 mkdir -p pkg/deep/node_modules/x; chmod 500 src";
    printed(&world, "touch x", &["--check", check]);
    let work = "rm -r pkg; git rm -q --cached vendor/library; rm -rf vendor";
    let seen = printed(
        &world,
        work,
        &["--check", &format!("test -w src && ({check}) 2>/dev/null; ls -d pkg/deep/*")],
    );
    assert_eq!(seen, "src/b pkg/deep/node_modules");
    assert_eq!(printed(&world, "touch y", &["--check", "ls -d pkg src 2>/dev/null; true"]), "src");
}

#[test]
fn one_runs_attributes_and_environment_have_no_say_in_the_next_runs_files() {
    let world = world();
    world.commit(&[(".editorconfig", "a\n"), (".gitattributes", "*.png binary\n")]);
    let spoil = "echo '* text eol=crlf' > .gitattributes; echo b | tee -a .editorconfig notes.txt";
    ship_after(&world, spoil, &["--check", "true", "--no-land"]).exits(0);
    ship_after(&world, "echo two >> notes.txt; mkdir env; touch env/pyvenv.cfg", &["--check", "true"])
        .exits(0);
    ship_after(&world, "mkdir -p env; echo X > env/prod.conf", &["--check", "true"]).exits(0);
    assert_eq!([world.read("notes.txt"), world.read("env/prod.conf")], ["one\ntwo\n", "X\n"]);
}

#[test]
fn what_a_failed_install_left_is_not_kept() {
    let world = world();
    world.commit(&[("package.json", "{}")]);
    let install =
        "[ -d node_modules ] || { mkdir node_modules; grep -q fixed code.txt && touch node_modules/dep; }";
    let flags = ["init", "--try", "--install", install, "--check", "test -e node_modules/dep"];
    world.afk(&flags).exits(1);
    world.commit(&[("code.txt", "fixed\n")]);
    world.afk(&flags).exits(0);
}

#[test]
fn included_files_reach_both_checkouts_and_never_the_commit() {
    let world = world();
    world.commit(&[
        (".gitignore", "*.local\n"),
        (".worktreeinclude", "\u{feff}# Settings\r\n\r\nconf/*\r\nloose\r\n"),
    ]);
    for path in ["conf/db.local", "other.local", "loose"] {
        world.write(path, "setting\n");
    }
    std::os::unix::fs::symlink(world.path("../.gitconfig"), world.path("conf/link.local")).unwrap();
    let look = "ls conf other.local loose 2>/dev/null; true";

    assert_eq!(
        printed(&world, "cp conf/db.local seen.txt; rm .gitignore; git add -A", &["--check", look]),
        "conf: db.local"
    );
    assert_eq!(world.git(&["show", "--format=", "--name-only"]), ".gitignore\nseen.txt");
}

#[test]
fn a_link_in_the_change_leads_no_included_file_out_of_the_checkout() {
    let world = world();
    world.commit(&[(".gitignore", "*.local\n"), (".worktreeinclude", "*.local\n")]);
    world.write("conf/db.local", "setting\n");
    world.write("../outside/keep", "");
    let link = format!("rm -r conf; ln -s {} conf", world.path("../outside").display());
    ship_after(&world, &link, &["--check", "true", "--no-land"]).exits(0);
    assert!(!world.exists("../outside/db.local"));
}

#[test]
fn runs_side_by_side_have_ports_of_their_own_and_the_oldest_that_waits_gives_its_checkout_up() {
    let world = world();
    configure(&world, "limits.slots", "1");
    let mut runs = Vec::new();
    for name in ["a", "b", "c"] {
        let note = Step::bash(&format!("echo $AFK_PORT-$AFK_PORT_LAST > {name}.txt"));
        world.model.script_on(&format!("<{name}>"), [note, ask("How?"), Step::say("Note the ports")]);
        runs.push(world.afk(&["ship", &format!("<{name}>"), "--check", "true", "--json"]).exits(3).json());
    }
    assert_eq!(pool(&world), 2);
    for run in [&runs[1], &runs[0], &runs[2]] {
        world.afk(&["answer", id_of(run), "Well"]).exits(0);
    }
    assert_eq!(["a", "b"].map(|name| world.read(&format!("{name}.txt"))), ["21000-21019\n", "21020-21039\n"]);
    assert!(world.model.requests().iter().any(|request| request.contains("Your checkout is now")));
}

#[test]
fn warm_checkouts_take_no_more_room_than_the_limit_and_gc_frees_them() {
    let world = world();
    ship_after(&world, "touch a", &["--check", "true"]).exits(0);
    world.afk(&["storage", "gc"]).exits(0);
    assert_eq!(pool(&world), 0);
    configure(&world, "limits.checkoutGb", "0");
    ship_after(&world, "touch b", &["--check", "true"]).exits(0);
    assert_eq!(pool(&world), 0);
}

fn add_submodule(world: &World) {
    world.git(&["init", "--quiet", "--initial-branch=main", "../library"]);
    world.write("../library/lib.txt", "library\n");
    world.git(&["-C", "../library", "add", "--all"]);
    world.git(&["-C", "../library", "commit", "--quiet", "--message", "Start"]);
    world.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        "../library",
        "vendor/library",
    ]);
    world.git(&["commit", "--quiet", "--message", "Add a library"]);
}

#[test]
fn submodules_are_checked_out_afresh_and_what_the_agent_left_in_git_is_saved() {
    let world = world();
    add_submodule(&world);
    let work = "git switch -qc side && touch side && git add side && git commit -qm 'On a side branch' \
                && git switch -q --detach main && git commit -q --allow-empty -m Detached && git switch -q main \
                && echo stashed > notes.txt && git stash -q && cp vendor/library/lib.txt copy.txt && cd vendor/library \
                && git commit -q --allow-empty -m 'In the library' && echo edited > lib.txt && cd ../.. && touch HEAD && git checkout -q --orphan none";
    let check = "cat vendor/library/lib.txt copy.txt; echo spoilt > vendor/library/lib.txt";
    assert_eq!(printed(&world, work, &["--check", check]), "library library");

    let saved = world.afk(&["checkout", "--commits", "--json"]).exits(0).json();
    let branch = |subject: &str| {
        let found = saved
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["subject"].as_str().unwrap().contains(subject));
        found.unwrap_or_else(|| panic!("no {subject} in {saved}"))["branch"].as_str().unwrap()
    };
    assert_eq!(world.git(&["show", &format!("{}:notes.txt", branch("WIP on main"))]), "stashed");
    assert_eq!(world.git(&["show", &format!("{}:lib.txt", branch("In the library"))]), "edited");
    assert_ne!(branch("Detached"), branch("On a side branch"));
    assert_eq!(printed(&world, "touch again", &["--check", check]), "library library");
}

#[test]
fn a_submodule_commit_that_only_the_agent_has_never_lands() {
    let world = world();
    add_submodule(&world);
    let work = "git -C vendor/library commit -q --allow-empty -m Mine && git add vendor/library";
    ship_after(&world, work, &["--check", "true"]).exits(3).says("your own checkout of it does not have");
}

#[test]
fn commit_hooks_judge_the_change_in_the_gate_unless_the_project_skips_them() {
    let world = world();
    world.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\n[ $(git branch --show-current) != main ] && ! git diff --cached | grep TODO\n",
    );
    world.write(
        ".git/hooks/commit-msg",
        "#!/bin/sh\ngrep -q '^fix: ' \"$1\" || { echo 'no type'; exit 1; }\n",
    );
    world.command("chmod").args(["+x", ".git/hooks/pre-commit", ".git/hooks/commit-msg"]).status().unwrap();
    world.model.script([Step::write("code.txt", "fixed\nTODO\n"), Step::say("Fix the code")]);
    world.model.script([
        Step::write("code.txt", "fixed\n"),
        Step::say("Fix the code"),
        Step::say("fix: mend the code"),
    ]);

    assert_eq!(ship(&world, &[]).exits(0).says("+TODO").says("no type").json()["repairs"], 2);

    world.git(&["switch", "--quiet", "--create", "mine"]);
    world.write("mine.txt", "mine\n");
    world.git(&["add", "mine.txt"]);
    world.git(&["commit", "--quiet", "--no-verify", "--message", "Mine"]);
    world.git(&["switch", "--quiet", "main"]);
    world.afk(&["ship", "--from", "mine", "--check", "true"]).exits(1).says("with another subject");
    world.afk(&["ship", "--from", "mine", "fix: add mine", "--check", "true"]).exits(0);

    world.afk(&["init", "--skip-hooks"]).exits(0);
    ship_after(&world, "echo TODO > new", &["--check", "true"]).exits(0);
}

#[test]
fn in_a_sparse_clone_the_whole_tree_is_proven_and_the_users_tree_stays_sparse() {
    let world = world();
    world.commit(&[("seen/a.txt", "a\n"), ("unseen/b.txt", "b\n")]);
    world.git(&["sparse-checkout", "set", "seen"]);
    let work = "echo new | tee -a seen/a.txt unseen/b.txt unseen/c.txt";
    assert_eq!(printed(&world, work, &["--check", "cat unseen/b.txt"]), "b new");
    assert_eq!((world.read("seen/a.txt"), world.exists("unseen")), ("a\nnew\n".into(), false));
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_change_to_a_tracked_hook_waits_and_no_link_beside_it_brings_a_file_in() {
    let world = world();
    world.write("../private.txt", "private\n");
    world.commit(&[("tools/pre-commit", "#!/bin/sh\n")]);
    world.git(&["config", "core.hooksPath", "tools"]);
    std::os::unix::fs::symlink(world.path("../private.txt"), world.path("tools/notes")).unwrap();
    let run = ship_after(&world, "echo true >> tools/pre-commit", &["--check", "! test -e tools/notes"])
        .exits(3)
        .json();
    assert_eq!((&run["state"], kinds(&run)), (&json!("awaiting_approval"), vec!["gate_changed"]));
}
