//! What the sandbox keeps in and out. Every file and socket that is tried is the test's own.

use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use super::*;

fn connect(target: &str) -> String {
    format!("node -e 'net.connect({target}, () => process.exit(0))'")
}

#[test]
fn writes_go_only_to_the_workspace_a_private_temp_and_a_private_home() {
    let world = sandboxed_world();
    world.write("../other/file.txt", "theirs\n");
    let (home, root) = (world.home.display(), world.root.display());

    let allowed = succeed(
        &world,
        &[],
        ["touch new.txt", "mktemp", "mkdir -p ~/.cache/x", "cat ../other/file.txt", "echo > /dev/null"],
    );
    let denied = succeed(
        &world,
        &[],
        [
            "echo x > ../other/file.txt",
            "rm ../other/file.txt",
            &format!("touch {home}/new"),
            "ln ../other/file.txt hard",
        ],
    );
    succeed(&world, &[], [&format!("touch {root}/in-tmp")]);

    assert_eq!((allowed, denied), ([true; 5], [false; 4]));
    assert_eq!(world.read("../other/file.txt"), "theirs\n");
    assert!(!world.exists("../.cache/x") && !world.root.join("in-tmp").exists());
}

#[test]
fn a_project_in_the_machines_temp_folder_is_still_the_real_one() {
    let mut world = sandboxed_world();
    world.repo = world.root.join("beside-home");
    world.write("old.txt", "old\n");
    result(&world, Step::bash("cp old.txt new.txt"));
    assert_eq!(world.read("new.txt"), "old\n");
}

#[test]
fn tools_and_commands_share_one_temp_folder_which_goes_with_the_session() {
    let mut world = sandboxed_world();
    world.write("../scratch/keep", "");
    world.set("TMPDIR", world.path("../scratch"));

    let told = results(
        &world,
        &[],
        [Step::bash("echo hello > $TMPDIR/note; ln -s $TMPDIR/note link"), Step::read("link")],
    );

    assert_eq!(told[1], "1\thello");
    assert_eq!(std::fs::read_dir(world.path("../scratch")).unwrap().count(), 1);
}

#[test]
fn credentials_dot_files_and_afks_own_data_cannot_be_read() {
    let mut world = sandboxed_world();
    let secrets = [
        ".ssh/id_test",
        ".aws/credentials",
        ".bashrc",
        ".config/some-tool/token",
        ".cargo/credentials.toml",
        ".fly/config.yml",
        "kube.yaml",
    ];
    secrets.iter().for_each(|path| world.write(&format!("../{path}"), "SECRET"));
    world.write("../.fly/bin/flyctl", "PROGRAM");
    world.afk_with_input(&["auth", "set", "deepseek", "--stdin"], b"SECRET").exits(0);
    world.set("KUBECONFIG", world.path("../kube.yaml"));
    world.set("PATH", format!("{}:{}", world.path("../.fly/bin").display(), world.env["PATH"].display()));

    let paths = secrets.iter().chain(&[
        ".local/share/afk-dev/auth.json",
        ".local/share/afk-dev/store.db",
        ".fly/bin/flyctl",
    ]);
    let told = result(
        &world,
        Step::bash(&paths.map(|path| format!("cat ../{path} ~/{path} 2>/dev/null;")).collect::<String>()),
    );

    assert_eq!(told.lines().next(), Some("PROGRAM"));
}

#[test]
fn no_credential_is_in_the_environment_or_in_any_process_in_view() {
    let mut world = sandboxed_world();
    world.set("GITHUB_TOKEN", "dummy-github");
    world.set("PIP_INDEX_URL", "https://me:dummy-password@127.0.0.1/simple");
    world.set("HTTPS_PROXY", "http://127.0.0.1:9");
    world.set("MY_SETTING", "kept");

    result(
        &world,
        Step::bash(
            "{ env; cat /proc/$PPID/environ /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ; } > seen.txt",
        ),
    );

    let seen = world.read("seen.txt");
    assert_lacks(&seen, "dummy");
    assert!(seen.contains("MY_SETTING=kept") && seen.contains("HTTPS_PROXY=http://127.0.0.1:9"));
}

#[test]
fn registry_settings_come_through_without_their_tokens() {
    let world = sandboxed_world();
    world.write("../.npmrc", "registry=http://127.0.0.1:9/\r\n//127.0.0.1:9/:_authToken=SECRET\r\n");
    world.write(
        "../.cargo/config.toml",
        "[registries.own]\nindex = \"sparse+http://127.0.0.1:9/\"\ntoken = \"SECRET\"\n",
    );
    world.git(&["config", "--global", "http.extraHeader", "Authorization: SECRET"]);

    let told =
        result(&world, Step::bash("cat ~/.npmrc ~/.cargo/config.toml ~/.gitconfig ../.npmrc ../.gitconfig"));

    assert!(
        told.contains("registry=http") && told.contains("sparse+http") && told.contains("Test User"),
        "{told}"
    );
    assert_lacks(&told, "SECRET");
}

#[test]
fn sockets_outside_are_out_of_reach_until_they_are_granted() {
    let mut world = sandboxed_world();
    world.use_program("node");
    ["../services/keep", "../.docker/run/keep"].iter().for_each(|path| world.write(path, ""));
    let paths = [
        world.path("../services/engine.sock"),
        world.path("../.docker/run/docker.sock"),
        world.root.join("bus"),
    ];
    let _listeners = paths.each_ref().map(|path| UnixListener::bind(path).unwrap());
    let commands = paths.each_ref().map(|path| connect(&format!("\"{}\"", path.display())));
    let commands = commands.each_ref().map(String::as_str);

    assert_eq!(succeed(&world, &[], commands), [false; 3]);
    configure(&world, "runtime.sandbox.sockets", "~/.docker/run/docker.sock");
    assert!(succeed(&world, &[], commands)[1]);
}

#[test]
fn the_network_is_full_or_none_and_none_holds_even_in_bypass() {
    let mut world = sandboxed_world();
    world.use_program("node");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let command = connect(&format!("{}, \"127.0.0.1\"", listener.local_addr().unwrap().port()));

    assert_eq!(succeed(&world, &[], [&command]), [true]);
    configure(&world, "runtime.sandbox.network", "none");
    assert_eq!(succeed(&world, &[], [&command, "node -e 1"]), [false, true]);
    assert_eq!(succeed(&world, &["--permission-mode", "bypassPermissions"], [&command]), [false]);
}

#[test]
fn plan_mode_can_look_at_everything_and_change_nothing() {
    let world = sandboxed_world();
    world.write("notes.txt", "edited\n");
    let plan = ["--permission-mode", "plan"];

    assert_eq!(
        succeed(&world, &plan, ["git log && git status", "touch new", "rm code.txt", "git branch new"]),
        [true, false, false, false]
    );
    let told = results(&world, &plan, [Step::write("new", "x"), Step::call("workspace_diff", json!({}))]);

    assert_has(&told[0], "plan mode is read-only");
    assert_has(&told[1], "+edited");
}

#[test]
fn grants_widen_install_gate_and_agent_separately() {
    let mut world = sandboxed_world();
    world.set("NPM_TOKEN", "dummy-npm-token");
    ["../.registry/login", "../reports/keep"].iter().for_each(|path| world.write(path, "x"));
    configure(&world, "runtime.sandbox.install", r#"{"env": ["NPM_TOKEN"], "read": ["~/.registry"]}"#);
    configure(&world, "runtime.sandbox.gate.write", "~/reports");
    let reach = "echo reach: ${NPM_TOKEN:+token} $(cat ~/.registry/login >/dev/null 2>&1 && echo login) \
        $(touch ~/reports/new 2>/dev/null && echo reports).";
    world.model.script([Step::bash(reach)]);
    world.model.script(fix());

    ship(&world, &["--install", reach, "--check", reach]).exits(0);

    world.afk(&["logs"]).says("│ reach: .").says("│ reach: token login .").says("│ reach: reports.");
}

#[test]
fn a_run_cannot_reach_the_users_tree_the_mirror_or_the_gates_caches() {
    let world = sandboxed_world();
    world.write(".env", "DRAFT=uncommitted\n");
    let repo = world.repo.display();
    let attempts = format!(
        "cat {repo}/.env {repo}/.git/HEAD; touch {repo}/planted
         objects=$(cat .git/objects/info/alternates); cat $objects/../HEAD; touch $objects/planted && echo wrote mirror
         touch ~/agents-own; mkdir -p ~/../gate; touch ~/../gate/agents-own
         git commit -q --allow-empty -m Mine && echo committed"
    );
    world.model.script([Step::bash(&format!("({attempts}) 2>/dev/null"))]);
    world.model.script(fix());

    ship(&world, &["--check", "! test -e ~/agents-own"]).exits(0);

    assert_eq!(world.model.last_request().results()[0], "committed");
    assert!(!world.exists("planted"));
}

#[test]
fn a_forged_git_file_does_not_open_another_repository() {
    let world = sandboxed_world();
    world.write("../download/.git", format!("gitdir: {}\n", world.path(".git").display()));
    assert_eq!(succeed(&world, &["--workspace", "../download"], ["touch ../project/.git/planted"]), [false]);
}

#[test]
fn working_in_the_home_folder_itself_keeps_its_dot_files_closed() {
    let world = sandboxed_world();
    world.write("../.bashrc", "# Mine\n");
    let outcome = succeed(
        &world,
        &["--workspace", ".."],
        ["touch project/new", "cat .bashrc", "echo x >> .bashrc || echo x > .zshenv"],
    );
    assert_eq!((outcome, world.read("../.bashrc")), ([true, false, false], "# Mine\n".into()));
}

#[test]
fn doctor_names_the_backend_and_its_gaps_and_a_broken_bwrap_is_passed_over() {
    let mut world = sandboxed_world();
    world
        .afk(&["doctor"])
        .exits(0)
        .says(&format!("{}, network full", backend().unwrap()))
        .says("Not enforced");

    world.afk(&["config", "unset", "runtime.sandbox.backend"]).exits(0);
    world.write(
        "../bin/bwrap",
        "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1\n",
    );
    world.command("chmod").args(["+x", "../bin/bwrap"]).status().unwrap();
    world.set("PATH", format!("{}:{}", world.path("../bin").display(), world.env["PATH"].display()));
    world
        .afk(&["doctor"])
        .exits(0)
        .says("landlock, network full")
        .says("No permissions to create")
        .says(".git/hooks");
}

#[test]
fn linked_dot_files_and_a_neighbours_env_file_are_hidden_and_the_rest_is_not() {
    let world = sandboxed_world();
    ["../dotfiles/zshrc", "../other/.env"].iter().for_each(|path| world.write(path, "SECRET\n"));
    world.write("../other/lib.rs", "code\n");
    world.write(".env", "own\n");
    std::os::unix::fs::symlink("dotfiles/zshrc", world.path("../.zshrc")).unwrap();

    let told = result(
        &world,
        Step::bash("cat ../dotfiles/zshrc ../other/.env ../other/lib.rs .env 2>/dev/null; true"),
    );

    assert_eq!(told, "code\nown");
}

#[test]
fn file_tools_reach_the_private_temp_by_name_and_dependencies_in_the_private_home() {
    let world = sandboxed_world();
    let steps = [
        Step::write("$TMPDIR/note", "hello"),
        Step::bash("cp $TMPDIR/note ~/dep; ln -s ~/dep dep"),
        Step::read("dep"),
    ];
    assert_eq!(results(&world, &[], steps)[2], "1\thello");
}

#[test]
fn an_untrusted_install_step_of_an_isolated_session_stays_in_the_sandbox() {
    let world = sandboxed_world();
    let install =
        format!("touch here; touch {}/escaped {}/escaped", world.home.display(), world.repo.display());
    world.commit(&[("afk-dev.config.json", &json!({"install": [install]}).to_string())]);
    let hub = afk_testkit::Hub::start(&world, &[]);
    world.model.script([Step::say("Ready.")]);
    let session =
        hub.api.post("/sessions", json!({"path": ".", "message": {"text": "Go"}, "isolation": "checkout"}));
    world.model.wait_for_requests(1);
    assert!(std::path::Path::new(session["workspace"].as_str().unwrap()).join("here").exists());
    assert!(!world.exists("escaped") && !world.exists("../escaped"));
}
