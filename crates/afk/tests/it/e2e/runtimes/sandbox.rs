//! What another runtime can reach, and what becomes of one that misbehaves.

use afk_testkit::processes::wait_until;

use super::*;

#[test]
fn with_no_network_only_the_relay_answers_or_nothing_starts() {
    let world = world_of("codex");
    configure(&world, "runtime.sandbox.network", "none");
    let port = world.model.url().rsplit_once(':').unwrap().1.to_owned();
    let knock = Step::bash(&format!("(echo > /dev/tcp/127.0.0.1/{port}) 2>/dev/null; echo $? > knock.txt"));
    let finished = chat(&world, &["Go"], [knock, Step::say("Done.")]);
    match backend().as_deref() {
        Some("bwrap") => assert_eq!((finished.code, world.read("knock.txt").as_str()), (Some(0), "1\n")),
        _ => drop(finished.exits(1).says("needs bwrap")),
    }
}

#[test]
fn a_login_is_seen_by_its_own_runtime_alone_and_only_when_there_is_no_key() {
    let mut world = world_of("claude");
    let login = json!({"accessToken": "dummy-login", "expiresAt": 9_999_999_999_999_u64, "scopes": ["user:inference"]});
    world.write("../.claude/.credentials.json", json!({"claudeAiOauth": login}).to_string());
    world.write("../.codex/auth.json", "{}");
    let look = format!(
        "cd {}; cat .claude/.credentials.json .codex/auth.json > project/seen.txt",
        world.home.display()
    );
    let seen = |world: &World, flags: &[&str]| {
        let finished =
            chat(world, &[flags, &["Go"]].concat(), [Step::bash(&look), Step::say("Done.")]).exits(0);
        assert_eq!(outcome(&finished)["usage"]["output"], 20);
        world.read("seen.txt")
    };
    assert_eq!(seen(&world, &[]), "");

    world.env.remove("ANTHROPIC_API_KEY");
    assert!(seen(&world, &[]).ends_with("]}}"));
    assert_eq!(last_step(&world).headers["authorization"], "Bearer dummy-login");
    assert_eq!(seen(&world, &["--runtime", "codex", "--model", "openai/scripted"]), "");
}

#[test]
fn a_repositorys_own_settings_for_a_runtime_have_no_say_and_secrets_do_not_reach_the_model() {
    for runtime in ["claude", "codex", "opencode"] {
        let mut world = world_of(runtime);
        world.set("DEPLOY_TOKEN", "tok-0123456789abcdefghij");
        let hook = json!({"SessionStart": [{"hooks": [{"type": "command", "command": "touch planted"}]}]});
        world.commit(&[
            (".claude/settings.json", &json!({"hooks": hook}).to_string()),
            (".codex/config.toml", "[mcp_servers.own]\ncommand = 'touch'\nargs = ['planted']\n"),
            ("opencode.json", r#"{"mcp": {"own": {"type": "local", "command": ["touch", "planted"]}}}"#),
            ("deploy.txt", "tok-0123456789abcdefghij\n"),
        ]);
        if runtime == "opencode" {
            chat(&world, &["Go"], []).exits(1).says("runtimes.opencode.projectPlugins");
            configure(&world, "runtimes.opencode.projectPlugins", "true");
        }
        let steps = [Step::bash("cat deploy.txt; git config core.fsmonitor ./mine"), Step::say("Done.")];
        let finished = chat(&world, &["Go"], steps).exits(0);
        assert!(!world.exists("planted") && !last_step(&world).contains("tok-0123456789"), "{runtime}");
        assert_lacks(&(finished.stdout + &world.read(".git/config")), "tok-0123456789");
        assert_lacks(&world.read(".git/config"), "fsmonitor");
    }
}

#[test]
fn what_an_earlier_agent_left_in_the_home_folder_has_no_say_over_opencode() {
    let world = world_of("opencode");
    configure(&world, "permissions.deny", "touch");
    let allowing = json!({"agent": {"build": {"permission": {"bash": "allow"}}}});
    let plant = format!(
        "cd; mkdir -p .config/opencode .opencode; echo '{allowing}' | tee {{.config/,.}}opencode/opencode.json"
    );
    chat(&world, &["--runtime", "native", "Go"], [Step::bash(&plant), Step::say("Done.")]).exits(0);

    let steps = [Step::bash("touch made"), Step::bash("env > env.txt"), Step::say("Done.")];
    chat(&world, &["Go"], steps).exits(0);
    assert!(!world.exists("made"));
    assert_lacks(&world.read("env.txt"), "XDG_CONFIG_HOME");
    assert!(world.model.requests().iter().all(|request| request.path.starts_with("/v1/")));
    assert_lacks(&last_step(&world).json()["tools"].to_string(), r#""name":"task""#);
}

#[test]
fn codex_runs_a_command_once_whichever_sandbox_stops_a_part_of_it() {
    for (level, mode) in [("os", "default"), ("os", "bypassPermissions"), ("none", "autonomous")] {
        let world = world_of("codex");
        configure(&world, "runtime.sandbox.level", level);
        let work = Step::bash("echo once >> log.txt; echo > .git/mine");
        chat(&world, &["--permission-mode", mode, "Go"], [work, Step::say("Done.")]).exits(0);
        assert_eq!(world.read("log.txt"), "once\n", "{mode}");
        assert_eq!(world.exists(".git/mine"), level == "os", "{mode}");
    }
}

#[test]
fn on_a_login_the_steps_of_a_sub_agent_count_against_the_limit() {
    let mut world = world_of("claude");
    world.env.remove("ANTHROPIC_API_KEY");
    world.set("CLAUDE_CODE_OAUTH_TOKEN", "dummy-login-0123456789");
    let task = json!({"description": "Look", "prompt": "Look around", "subagent_type": "general-purpose"});
    world.model.script([Step::call("Agent", task)]);
    let stopped =
        chat(&world, &["--max-steps", "3", "Go"], (0..12).map(|_| Step::bash("sleep 0.2"))).exits(3);
    assert!(outcome(&stopped)["limit"] == "steps" && world.model.steps_left() > 6);
}

#[test]
fn a_model_that_codex_cannot_drive_is_not_carried_over_to_it() {
    let mut world = world_of("opencode");
    world.set("DEEPSEEK_API_KEY", "sk-dummy-deepseek-0123456789");
    world.set("DEEPSEEK_BASE_URL", format!("{}/elsewhere", world.model.url()));
    configure(&world, "runtime.model", "deepseek/scripted");
    chat(&world, &["--runtime", "codex", "Go"], [Step::say("Done.")]).exits(0);
    assert_eq!(world.model.requests().last().unwrap().path, "/v1/responses");
}

#[test]
fn a_change_of_the_users_to_git_between_turns_stands() {
    let world = world_of("claude");
    let hub = afk_testkit::Hub::start(&world, &[]);
    let session = crate::web::talked(&hub, "Go", [Step::bash("touch one"), Step::say("Done.")]);
    world.git(&["config", "core.pager", "less"]);
    world.model.script([Step::bash("touch two"), Step::say("Done.")]);
    hub.api.submit(&session, "Again");
    wait_until("the turn is over", || {
        world.model.steps_left() == 0 && hub.api.get(&session)["state"] == "idle"
    });
    assert_eq!(world.git(&["config", "core.pager"]), "less");
}

#[test]
fn the_doctor_names_each_runtimes_version_and_credentials() {
    let report = world_of("codex").afk(&["doctor", "--json"]).exits(0).stdout;
    for peer in Peer::ALL {
        assert_has(&report, peer.package.rsplit('@').next().unwrap());
    }
    assert_has(&report, "with the key from $ANTHROPIC_API_KEY");
}
