//! `afk chat`: its formats, its sessions and what it tells the model.

use afk_testkit::DUMMY_KEY;

use crate::*;

#[test]
fn in_a_pipe_standard_output_is_the_answer_alone() {
    let world = world();
    world.model.script([Step::bash("echo hi"), Step::say("It says hi.")]);

    let chat = world.afk(&["chat", "What", "does", "it", "say?"]).exits(0);

    assert_eq!(chat.stdout, "It says hi.\n");
    assert_has(&chat.stderr, "bash       echo hi");
    assert!(world.model.last_request().contains("What does it say?"));
}

#[test]
fn json_is_one_document_and_an_unknown_price_is_not_zero() {
    let world = world();
    world.model.script([Step::say("One."), Step::say("Two.")]);

    let unknown =
        world.afk_with_input(&["chat", "Read:", "-", "--format", "json"], b"From a pipe\n").exits(0).json();
    let priced = world.afk(&["chat", "Hi", "--json", "--model", "gpt"]).exits(0).json();

    assert_eq!(
        (&unknown["state"], &unknown["text"], &unknown["costUsd"]),
        (&json!("completed"), &json!("One."), &Value::Null)
    );
    assert_eq!(unknown["usage"], json!({"input": 100, "output": 10, "cacheRead": 0, "cacheWrite": 0}));
    assert_eq!((&priced["model"], &priced["costUsd"]), (&json!("openai/gpt-5.5"), &json!(0.0008)));
    assert!(world.model.requests()[0].contains("From a pipe"));
}

#[test]
fn stream_json_gives_every_event_in_order_and_then_the_result() {
    let world = world();
    world.model.script([Step::bash("true"), Step::say("Done.")]);

    let chat = world.afk(&["chat", "Go.", "--format", "stream-json"]).exits(0);

    let lines: Vec<Value> = chat.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let kinds: Vec<&str> = lines.iter().map(|line| line["type"].as_str().unwrap()).collect();
    let expected = [
        "started",
        "turn_started",
        "user_message",
        "reply",
        "snapshotted",
        "tool_result",
        "text_delta",
        "reply",
        "files_changed",
        "turn_ended",
        "result",
    ];
    assert_eq!(kinds, expected);
    assert_eq!(
        lines.iter().filter_map(|line| line["seq"].as_u64()).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5, 6, 7, 8, 9]
    );
}

#[test]
fn each_request_extends_the_last_across_steps_and_processes_in_both_formats() {
    for model in ["openai/scripted", "anthropic/scripted"] {
        let world = world();
        let both = Step::Call(vec![
            ("read_file".into(), json!({"path": "code.txt"})),
            ("glob".into(), json!({"pattern": "*"})),
        ]);
        world.model.script([
            both,
            Step::bash("echo hi"),
            Step::bash("true"),
            Step::bash("true"),
            Step::say("One."),
            Step::say("Two."),
            Step::say("Three."),
        ]);

        let first = world.afk(&["chat", "First", "--json", "--model", model]).exits(0).json();
        world.write("AGENTS.md", "A rule that came later.");
        world.afk(&["chat", "--continue", "Second"]).exits(0);
        world
            .afk(&["chat", "--resume", &first["sessionId"].as_str().unwrap()[..6], "Third"])
            .exits(0)
            .says("Three.");

        let requests = world.model.requests();
        assert_eq!(requests.len(), 7);
        // Anthropic allows four markers.
        assert!(
            requests.iter().all(|request| request.json().to_string().matches("cache_control").count() <= 3)
        );
        assert!(requests.windows(2).all(|pair| pair[1].extends(&pair[0])), "{model}");
        assert!(requests[0].bytes.len() <= 9_000);
    }
}

#[test]
fn each_format_sends_its_key_its_own_way_and_anthropic_is_asked_to_cache() {
    let mut world = world();
    world.set("ANTHROPIC_API_KEY", "sk-ant-dummy-0123456789");
    world.model.script([Step::say("One."), Step::say("Two.")]);

    world.afk(&["chat", "Hi"]).exits(0);
    world.afk(&["chat", "Hi", "--model", "sonnet"]).exits(0);

    let requests = world.model.requests();
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {DUMMY_KEY}"));
    assert_eq!(requests[1].headers["x-api-key"], "sk-ant-dummy-0123456789");
    let body = requests[1].json();
    assert_eq!(body["system"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(body["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[test]
fn with_no_model_named_the_keys_choose_one_or_the_error_says_how() {
    let mut world = world();
    world.afk(&["config", "unset", "runtime.model"]).exits(0);
    world.model.script([Step::say("Hello.")]);
    assert_eq!(world.afk(&["chat", "Hi", "--json"]).exits(0).json()["model"], "openai/gpt-5.5");

    world.env.remove("OPENAI_API_KEY");
    world.afk(&["chat", "Hi"]).exits(2).says("afk config setup").says("ANTHROPIC_API_KEY");
    world.afk(&["chat", "Hi", "--model", "deepseek"]).exits(2).says("afk auth set deepseek");
    assert_has(
        world.afk(&["chat", "Hi", "--model", "nonsense", "--json"]).exits(2).json()["hint"].as_str().unwrap(),
        "PROVIDER/MODEL",
    );
}

#[test]
fn instructions_load_from_the_root_down_and_never_through_a_link_that_leaves() {
    let world = world();
    world.write("AGENTS.md", "\u{feff}Root rule.\r\n");
    world.write("CLAUDE.md", "Shadowed rule.");
    world.write("a/CLAUDE.md", "Middle rule.");
    world.write("../private.txt", "Private words.");
    world.write("a/b/keep", "");
    std::os::unix::fs::symlink(world.path("../private.txt"), world.path("a/b/AGENTS.md")).unwrap();

    results(&world, &["--workspace", "a/b"], []);

    let prompt = world.model.last_request().json()["messages"][0]["content"].as_str().unwrap().to_owned();
    assert!(prompt.find("\nRoot rule.\n").unwrap() < prompt.find("Middle rule.").unwrap());
    assert_lacks(&prompt, "Shadowed");
    assert_lacks(&prompt, "Private");
}

#[test]
fn a_question_parks_the_session_and_the_next_message_answers_it() {
    let world = world();
    let calls = vec![
        ("ask_user".into(), json!({"question": "Tabs or spaces?"})),
        ("bash".into(), json!({"command": "echo x >> ran"})),
    ];
    world.model.script([Step::Call(calls), Step::say("Tabs it is.")]);

    world.afk(&["chat", "Format it"]).exits(3).says("Tabs or spaces?");
    world.afk(&["chat", "--continue"]).exits(3).says("Tabs or spaces?");
    world
        .afk(&["chat", "--continue", "Tabs", "--permission-mode", "autonomous"])
        .exits(0)
        .says("Tabs it is.");

    assert_eq!(world.model.last_request().results(), ["(no output)", "Tabs"]);
    assert_eq!(world.read("ran"), "x\n");
}

#[test]
fn limits_stop_a_runaway_and_the_session_can_go_on() {
    let world = world();
    world.model.script([
        Step::bash("true"),
        Step::bash("true"),
        Step::bash("true"),
        Step::bash("sleep 600"),
        Step::say("Done."),
    ]);

    world.afk(&["chat", "Go.", "--max-steps", "2"]).exits(3).says("limits.steps");
    world.afk(&["chat", "--continue", "--max-tokens", "50"]).exits(3).says("limits.tokens");
    assert_eq!(world.model.requests().len(), 3);
    world.afk(&["chat", "--continue", "--max-time", "2s"]).exits(3).says("limits.time");
    world.afk(&["chat", "--continue"]).exits(0).says("Done.");
}

#[test]
fn a_bad_call_is_a_result_for_the_model_and_not_the_end() {
    let steps = [
        Step::call("teleport", json!({})),
        Step::call("bash", json!({"command": "rm *", "cwd": "src"})),
        Step::call("read_file", json!({"path": 7})),
    ];
    let told = results(&world(), &[], steps);

    assert_has(&told[0], "The tools are bash, job, read_file");
    assert_has(&told[1], "there is no argument `cwd`");
    assert_has(&told[2], "path: invalid type");
}

#[test]
fn escape_sequences_from_the_model_or_a_command_are_shown_as_text() {
    let world = world();
    world.model.script([Step::bash("printf '\x1b[2J'; false"), Step::say("\x1b]0;title\x07hello\u{9b}")]);

    let chat = world.afk(&["chat", "Go."]).exits(0).says("␛]0;title␇hello");

    assert!(!(chat.stdout + &chat.stderr).contains(['\x1b', '\x07', '\u{9b}']));
}

#[test]
fn a_session_is_only_resumed_in_its_own_project() {
    let world = world();
    world.afk(&["chat", "--continue", "Hi"]).exits(2).says("no session to continue");
    world.model.script([Step::say("Hello.")]);
    let session =
        world.afk(&["chat", "Hi", "--json"]).exits(0).json()["sessionId"].as_str().unwrap().to_owned();
    world.write("../elsewhere/file", "");

    world
        .afk(&["chat", "--resume", &session, "Hi", "--workspace", "../elsewhere"])
        .exits(2)
        .says("another project");
}

#[test]
fn resuming_many_times_refers_to_history_and_keeps_the_wal_short() {
    let world = world();
    let long = "word ".repeat(20_000);
    world.model.script([Step::say(&long)].into_iter().chain(vec![Step::say("Yes."); 40]));
    world.afk(&["chat", "Start"]).exits(0);
    for _ in 0..40 {
        world.afk(&["chat", "--continue", "Still there?"]).exits(0);
    }

    let size = |name: &str| {
        world.path(&format!("../.local/share/afk-dev/{name}")).metadata().map_or(0, |file| file.len())
    };
    assert!(size("store.db") < 600_000, "{}", size("store.db"));
    assert!(size("store.db-wal") <= 2 << 20, "{}", size("store.db-wal"));
}

#[test]
fn ten_processes_share_a_new_store_and_take_turns_at_one_session() {
    let world = world();
    world.model.script(vec![Step::say("Yes."); 20]);
    let together = |arguments: &[&str]| {
        let started: Vec<_> = (0..10).map(|_| world.start(arguments)).collect();
        started.into_iter().map(|running| running.finish().exits(0).json()).collect::<Vec<_>>()
    };

    let first = together(&["chat", "Hi", "--json"]).remove(0);
    let turns = together(&["chat", "Again", "--json", "--resume", first["sessionId"].as_str().unwrap()]);

    let mut steps: Vec<u64> = turns.iter().map(|turn| turn["steps"].as_u64().unwrap()).collect();
    steps.sort_unstable();
    assert_eq!(steps, (2..12).collect::<Vec<_>>());
}
