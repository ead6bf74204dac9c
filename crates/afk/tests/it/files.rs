//! The file tools, on files as people really have them.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::*;

#[test]
fn an_edit_leaves_every_other_byte_as_it_was() {
    let utf16 = |text: &str| {
        [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect::<Vec<u8>>()
    };
    let cases: [(Vec<u8>, Vec<u8>); 6] = [
        (b"one\r\ntwo\r\nend\r\n".into(), b"one\r\nnew\r\ntwo\r\nend\r\n".into()),
        (b"top\none\r\ntwo\nend".into(), b"top\none\r\nnew\r\ntwo\nend".into()),
        (b"\xef\xbb\xbfone\ntwo\n".into(), b"\xef\xbb\xbfone\nnew\ntwo\n".into()),
        (b"caf\xe9\none\ntwo\n".into(), b"caf\xe9\none\nnew\ntwo\n".into()),
        (b"\x93\xfa\x96\x7b\x81\x8d\none\ntwo\n".into(), b"\x93\xfa\x96\x7b\x81\x8d\none\nnew\ntwo\n".into()),
        (utf16("é\r\none\r\ntwo"), utf16("é\r\none\r\nnew\r\ntwo")),
    ];
    let world = world();
    let names: Vec<String> = (0..cases.len()).map(|number| format!("{number}.txt")).collect();
    names.iter().zip(&cases).for_each(|(name, (before, _))| world.write(name, before));

    results(&world, &[], names.iter().map(|name| Step::edit(name, "one\ntwo", "one\nnew\ntwo")));

    for (name, (_, after)) in names.iter().zip(&cases) {
        assert_eq!(&fs::read(world.path(name)).unwrap(), after, "{name}");
    }
}

#[test]
fn a_whole_write_keeps_the_files_bom_and_line_endings() {
    let world = world();
    world.write("a.txt", "\u{feff}old\r\n");
    results(&world, &[], [Step::read("a.txt"), Step::write("a.txt", "new\nlines\n")]);
    assert_eq!(world.read("a.txt"), "\u{feff}new\r\nlines\r\n");
}

#[test]
fn a_tolerant_match_keeps_the_files_characters_and_a_miss_shows_the_nearest() {
    let world = world();
    world.write("a.py", "def greet():\n\tprint(“hello”)\n\treturn 1\n");
    let steps = [
        Step::edit("a.py", "    print(\"hello\")\n    return 1", "    print(\"hello\")\n    return 2"),
        Step::edit("a.py", "def greeting():", "def f():"),
        Step::edit("a.py", "e", "E"),
    ];

    let told = results(&world, &[], steps);

    assert_eq!(world.read("a.py"), "def greet():\n\tprint(“hello”)\n\treturn 2\n");
    assert_has(&told[1], "The nearest match:\n1\tdef greet():");
    assert_has(&told[2], "matches 5 places");
}

#[test]
fn links_and_modes_survive_edits_and_writes() {
    let world = world();
    world.write("real.sh", "echo old\n");
    fs::set_permissions(world.path("real.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::hard_link(world.path("real.sh"), world.path("hard.sh")).unwrap();
    symlink("real.sh", world.path("soft.sh")).unwrap();

    results(
        &world,
        &[],
        [Step::read("soft.sh"), Step::edit("soft.sh", "old", "newer"), Step::write("soft.sh", "echo new\n")],
    );

    assert!(world.path("soft.sh").is_symlink());
    assert_eq!(world.read("hard.sh"), "echo new\n");
    assert_eq!(world.path("real.sh").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn an_unseen_change_is_never_overwritten_even_with_the_same_size_and_time() {
    let world = world();
    results(&world, &[], [Step::read("notes.txt"), Step::read("code.txt")]);
    let time = world.path("notes.txt").metadata().unwrap().modified().unwrap();
    world.write("notes.txt", "two\n");
    fs::File::open(world.path("notes.txt")).unwrap().set_modified(time).unwrap();
    // Saved again with the same content, which is no change.
    world.write("code.txt", "broken\n");

    let steps = [
        Step::write("notes.txt", "mine\n"),
        Step::edit("notes.txt", "one", "mine"),
        Step::edit("notes.txt", "\n", "\nmore\n"),
        Step::write("notes.txt", "mine\n"),
        Step::write("code.txt", "fixed\n"),
    ];
    let told = results(&world, &["--continue"], steps);

    assert!(told[2..6].iter().all(|result| result.contains("has changed since you read it")), "{told:?}");
    assert_eq!((world.read("notes.txt"), world.read("code.txt")), ("two\nmore\n".into(), "fixed\n".into()));
}

#[test]
fn an_unread_file_is_replaced_only_if_git_has_its_content() {
    let world = world();
    world.write("notes.txt", "the user's draft\n");
    world.write("new.txt", "also theirs\n");

    world.write("long.txt", "line\n".repeat(9));
    let glance = Step::call("read_file", json!({"file_path": "long.txt", "limit": "2"}));
    let writes = ["code.txt", "notes.txt", "new.txt", "long.txt"].map(|path| Step::write(path, "mine\n"));

    let told = results(&world, &[], [glance].into_iter().chain(writes));

    assert_eq!(world.read("code.txt"), "mine\n");
    assert!(told[2..].iter().all(|result| result.contains("Read all of it first")), "{told:?}");
    assert_eq!(world.read("notes.txt") + &world.read("new.txt"), "the user's draft\nalso theirs\n");
}

#[test]
fn a_link_that_leads_outside_is_judged_and_shown_by_where_it_leads() {
    let world = world();
    world.write("../outside/diary.txt", "Dear diary");
    symlink(world.path("../outside"), world.path("door")).unwrap();
    symlink("../outside/new.txt", world.path("dangling")).unwrap();
    let search = Step::call("grep", json!({"pattern": "diary"}));

    let told = results(
        &world,
        &[],
        [
            Step::read("door/diary.txt"),
            Step::write("dangling", "x"),
            Step::write("a/../../up.txt", "x"),
            search,
        ],
    );

    assert_has(&told[0], &format!("resolves to {}", world.path("../outside/diary.txt").display()));
    assert_has(&told[1], &format!("resolves to {}", world.path("../outside/new.txt").display()));
    assert_has(&told[1], "runtime.sandbox.write");
    assert_has(&told[3], "Nothing matches");
    assert!(!world.exists("../outside/new.txt") && !world.exists("../up.txt"));
}

#[test]
fn a_grant_opens_a_folder_to_the_file_tools() {
    let world = world();
    world.write("../docs/guide.txt", "Read me");
    configure(&world, "runtime.sandbox.read", "~/docs");

    let told = results(
        &world,
        &[],
        [Step::read("~/docs/guide.txt"), Step::edit("../docs/guide.txt", "Read", "Write")],
    );

    assert_eq!(told[0], "1\tRead me");
    assert_has(&told[1], "outside the workspace");
}

#[test]
fn bypass_reaches_anywhere_but_credential_stores() {
    let world = world();
    world.write("../.ssh/id_test", "PRIVATE KEY");
    let search = Step::call("grep", json!({"pattern": "PRIVATE", "path": "~"}));
    let steps = [
        Step::write("../outside.txt", "x"),
        Step::read("../.ssh/id_test"),
        Step::read("~/.config/afk-dev/config.json"),
        search,
    ];

    let told = results(&world, &["--permission-mode", "bypassPermissions"], steps);

    assert!(world.exists("../outside.txt"));
    assert!(told[1].contains("holds credentials") && told[2].contains("holds credentials"));
    assert_has(&told[3], "Nothing matches");
}

#[test]
fn file_tools_refuse_git_hooks_git_settings_and_afks_own() {
    let world = world();
    let paths =
        [".git/hooks/pre-commit", ".git/config", "sub/.git/config", "afk-dev.config.json", ".afk/hooks.json"];
    let told = results(&world, &[], paths.map(|path| Step::write(path, "x")));
    assert!(told.iter().all(|result| result.starts_with("Refused")), "{told:?}");
}

#[test]
fn a_masked_secret_is_never_written_over_the_real_one() {
    let world = world();
    world.write(".env", "STRIPE_SECRET=sk_test_0123456789abcdefgh\n");

    let told = results(
        &world,
        &[],
        [Step::read(".env"), Step::write(".env", "STRIPE_SECRET=[masked STRIPE_SECRET]\nA=1\n")],
    );

    assert_eq!(told[0], "1\tSTRIPE_SECRET=[masked STRIPE_SECRET]");
    assert_eq!(world.read(".env"), "STRIPE_SECRET=sk_test_0123456789abcdefgh\n");
}

#[test]
fn reading_pages_through_long_files_and_explains_what_it_cannot_read() {
    let world = world();
    world.write("src/long.txt", "line\n".repeat(5_000));
    world.write("image.png", b"\x89PNG\0\0");
    world.command("mkfifo").arg("pipe").status().unwrap();
    let page = Step::call("read_file", json!({"path": "src/long.txt", "offset": 4_999}));

    let told = results(
        &world,
        &[],
        [
            Step::read("src/long.txt"),
            page,
            Step::read("long.txt"),
            Step::read("image.png"),
            Step::read("src"),
            Step::read("pipe"),
        ],
    );

    assert_has(&told[0], "Continue with offset 2001");
    assert_eq!(told[1], "4999\tline\n5000\tline");
    for (result, advice) in told[2..].iter().zip([
        "Files of that name: src/long.txt",
        "binary file",
        "is a folder",
        "not a regular file",
    ]) {
        assert_has(result, advice);
    }
}

#[test]
fn searches_are_sorted_bounded_and_skip_what_git_ignores() {
    let world = world();
    world.write(".gitignore", "target/\n");
    ["src/b.rs", "src/a.rs", "target/c.rs", ".github/d.rs"]
        .iter()
        .for_each(|path| world.write(path, "before\r\nfn Main() {}\r\n"));
    world.write("many.txt", "needle\n".repeat(1_000));
    let steps = [
        Step::call("glob", json!({"pattern": "*.rs"})),
        Step::call(
            "grep",
            json!({"pattern": r"main\(\) \{\}$", "ignore_case": true, "glob": "src/a*", "context": 1}),
        ),
        Step::call("grep", json!({"pattern": "needle"})),
        Step::call("grep", json!({"pattern": "fn ("})),
    ];

    let told = results(&world, &[], steps);

    assert_eq!(told[0], ".github/d.rs\nsrc/a.rs\nsrc/b.rs");
    assert_eq!(told[1], "src/a.rs-1-before\nsrc/a.rs:2:fn Main() {}");
    assert_has(&told[2], "[Only the first 200 results");
    assert_has(&told[3], "unclosed group");
}

#[test]
fn the_diff_shows_edits_and_new_files_and_leaves_the_index_alone() {
    let world = world();
    let diff = || Step::call("workspace_diff", json!({}));

    let told = results(
        &world,
        &[],
        [diff(), Step::edit("code.txt", "broken", "fixed"), Step::write("new.txt", "hello\n"), diff()],
    );

    assert_eq!(told[0], "No changes.");
    assert!(told[3].contains("-broken\n+fixed") && told[3].contains("+hello"), "{}", told[3]);
    assert_eq!(world.git(&["status", "--porcelain"]), " M code.txt\n?? new.txt");
}

#[test]
fn searches_take_brackets_negation_and_the_users_global_ignores() {
    let world = world();
    world.write("../.ignores", "*.secret\n");
    world.git(&["config", "--global", "core.excludesFile", "~/.ignores"]);
    ["app/[id]/page.tsx", "key.secret"].iter().for_each(|path| world.write(path, "x"));
    let glob = |pattern: &str| Step::call("glob", json!({"pattern": pattern}));

    let told =
        results(&world, &[], [glob("app/[id]/*"), glob("!*.txt"), Step::bash("git status --porcelain")]);

    assert_eq!(told, ["app/[id]/page.tsx", "app/[id]/page.tsx", "?? app/"]);
}
