//! Starting and steering sessions.

use super::*;

#[test]
fn an_approval_and_a_question_wait_in_the_inbox_and_the_first_answer_wins() {
    let hub = hub();
    let steps = [Step::write("../elsewhere/a.txt", "a\n"), ask("Which one?"), Step::say("Done.")];
    let (api, session) = (&hub.api, talked(&hub, "Go", steps));
    let inbox = api.until("/inbox", |inbox| items(&inbox["sessions"]).len() == 1);
    assert_eq!(api.get("/projects")["items"][0]["waiting"], 1);
    let menu = &inbox["sessions"][0]["request"]["menu"];
    act(api, &session, choice(menu, "Allow once"));
    act(api, &session, choice(menu, "Deny"));

    api.until(&session, |now| now["request"]["request"]["question"] == "Which one?");
    api.submit(&session, "The blue one");
    api.reaches(&session, "idle");
    assert_eq!(hub.world.read("../elsewhere/a.txt"), "a\n");
    assert_eq!(hub.world.model.last_request().results().pop().unwrap(), "The blue one");
    api.until("/inbox", |inbox| inbox["sessions"] == json!([]));
}

#[test]
fn a_repeated_command_is_carried_out_once_also_across_a_restart() {
    let mut hub = hub();
    hub.world.model.script([Step::say("One."), Step::say("Two.")]);
    let (first, second) = (hub.api.with("idempotency-key", "1"), hub.api.with("idempotency-key", "2"));
    let sessions = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| first.talk("Hello"))).map(|sent| sent.join().unwrap())
    });
    let session = &sessions[0];
    assert!(sessions.iter().all(|other| other == session));
    hub.api.reaches(session, "idle");
    second.submit(session, "Again");
    hub.api.until(session, |now| now["spend"]["steps"] == 2 && now["state"] == "idle");

    hub.stop(Signal::KILL);
    hub.start_again();
    assert_eq!(first.talk("Hello"), *session);
    second.submit(session, "Again");
    first.send("POST", "/sessions", json!({"path": ".", "message": {"text": "Other"}})).has(409);
    assert_eq!(messages(&hub.api, session), ["Hello", "Again"]);
    assert_eq!(items(&hub.api.get("/sessions")["items"]).len(), 1);
}

#[test]
fn a_command_whose_answer_was_lost_in_a_crash_is_not_run_again() {
    let hub = hub();
    let session = talked(&hub, "Hello", [Step::say("One.")]);
    hub.world.model.script([Step::say("Two.")]);
    let send = |key: &str, text: &str| {
        let action = json!({"type": "submit", "message": {"text": text}});
        hub.api.with("idempotency-key", key).send("POST", &format!("{session}/actions"), action)
    };
    send("1", "Again").has(200);
    hub.api.until(&session, |now| now["spend"]["steps"] == 2 && now["state"] == "idle");
    send("2", "!echo ran >> ran.txt").has(200);
    send("3", "/nonsense").has(422);
    hub.api.until(&session, |now| hub.world.exists("ran.txt") && now["state"] == "idle");

    tamper(&hub.world, "UPDATE receipts SET answer = ''");
    send("1", "Again").has(200);
    assert_has(&send("2", "!echo ran >> ran.txt").has(409).to_string(), "see whether it was done");
    send("3", "/nonsense").has(422);
    assert_eq!(messages(&hub.api, &session), ["Hello", "Again"]);
    assert_eq!(hub.world.read("ran.txt"), "ran\n");
}

#[test]
fn the_transcript_follows_rewinds_and_forks_page_by_page() {
    let hub = hub();
    let (api, session) = (&hub.api, talked(&hub, "First", [Step::say("1")]));
    let say = |session: &str, text: &str, steps: &[Step]| {
        let turns = api.get(session)["turns"].clone();
        hub.world.model.script(steps.iter().cloned().chain([Step::say("Said.")]));
        api.submit(session, text);
        api.until(session, |now| now["turns"] != turns && now["state"] == "idle");
    };
    say(&session, "Second", &[Step::write("new.txt", "new\n")]);
    assert_eq!(
        api.get(&format!("{session}/changes"))["files"],
        json!([{"path": "new.txt", "added": 1, "removed": 0}])
    );

    let preview = act(api, &session, choice(&api.submit(&session, "/rewind")["value"], "Second"));
    assert_eq!(
        act(api, &session, choice(&preview["value"], "Conversation and files"))["value"]["text"],
        "Second"
    );
    api.until(&session, |_| messages(api, &session).len() == 1);
    api.reaches(&session, "idle");
    say(&session, "Third", &[]);
    let fork = format!("/sessions/{}", api.submit(&session, "/fork side")["value"].as_str().unwrap());
    say(&fork, "Fourth", &[]);

    assert!(!hub.world.exists("new.txt"));
    assert_eq!(messages(api, &session), ["First", "Third"]);
    assert_eq!(messages(api, &fork), ["First", "Third", "Fourth"]);
    let foreign = format!("{session}/transcript?cursor={}.1", name_of(&fork));
    api.send("GET", &foreign, Value::Null).has(400);
}

#[test]
fn a_command_that_no_menu_offered_is_refused() {
    let hub = hub();
    let session = talked(&hub, "Go", [Step::say("Gone.")]);
    let ahead = json!({"session": name_of(&session), "seq": 1_000});
    let gate = json!({"install": [], "checks": ["true"]});
    let rewind = json!({"kind": "rewind", "to": ahead, "what": "both", "overwrite": [], "isUndo": false});
    let ship =
        json!({"kind": "ship", "target": "main", "base": "--help", "tree": "x", "message": "", "gate": gate});
    let commands = [
        json!({"type": "do", "chore": rewind}),
        json!({"type": "do", "chore": ship}),
        json!({"type": "set", "setting": {"grant": {"folder": "/"}}}),
        json!({"type": "set", "setting": {"model": "nobody/nothing"}}),
        json!({"type": "say", "text": " "}),
    ];
    for command in commands {
        hub.api
            .send("POST", &format!("{session}/actions"), json!({"type": "send", "command": command}))
            .has(422);
    }
    for (path, text) in [("missing", "Go"), (".", "/help"), (".", "/nonsense"), (".", "")] {
        hub.api.send("POST", "/sessions", json!({"path": path, "message": {"text": text}})).has(422);
    }
    assert_eq!(items(&hub.api.get("/sessions")["items"]).len(), 1);
}

#[test]
fn an_isolated_session_leaves_the_working_tree_alone_until_it_ships() {
    let (hub, settings) = (hub(), json!({"install": ["echo ready > installed"], "checks": [CHECK]}));
    let (api, world) = (&hub.api, &hub.world);
    world.commit(&[("afk-dev.config.json", &settings.to_string()), (".gitignore", "installed\n")]);
    world.afk(&["trust", "--yes"]).exits(0);
    world.write("notes.txt", "mine\n");
    world.model.script([Step::bash("cat installed notes.txt")].into_iter().chain(fix()));
    let new = json!({"path": ".", "message": {"text": "Fix the code"}, "isolation": "checkout"});
    let session = format!("/sessions/{}", api.post("/sessions", new)["id"].as_str().unwrap());
    let now = api.until(&session, |now| now["spend"]["steps"] == 3 && now["state"] == "idle");

    assert_has(&world.model.last_request().results()[0], "ready\none");
    assert_eq!((world.read("code.txt"), world.exists("installed")), ("broken\n".to_owned(), false));
    assert_has(api.get(&format!("{session}/changes"))["patch"].as_str().unwrap(), "-broken\n+fixed");
    world.afk(&["storage", "gc"]).exits(0);
    world.git(&["switch", "--quiet", "--create", "other"]);

    act(api, &session, choice(&api.submit(&session, "/ship")["value"], "Ship"));
    let shipped = api.until(&session, |now| now["changedAt"] == 0 && now["state"] == "idle");
    api.reaches(&format!("/runs/{}", shipped["shipping"].as_str().unwrap()), "shipped");
    assert_eq!([world.git(&["show", "main:code.txt"]), world.read("notes.txt")], ["fixed", "mine\n"]);

    api.send("DELETE", &session, Value::Null).has(204);
    assert!(!std::path::Path::new(now["workspace"].as_str().unwrap()).exists());
}

#[test]
fn an_upload_reaches_the_model_with_secrets_masked() {
    let hub = hub();
    let upload = |bytes: Vec<u8>| hub.api.fetch("POST", "/api/v1/attachments?name=log.txt", bytes);
    assert_has(
        upload(vec![0, 159, 0, 0, 1]).has(422)["error"].as_str().unwrap(),
        "log.txt cannot be attached",
    );
    let attachment = upload(format!("<script>key {}", afk_testkit::DUMMY_KEY).into_bytes()).has(200);
    hub.world.model.script([Step::say("Read.")]);
    hub.api.post("/sessions", json!({"path": ".", "message": {"text": "", "attachments": [attachment]}}));
    hub.world.model.wait_for_requests(1);
    assert!(hub.world.model.last_request().contains("<script>key [masked OPENAI_API_KEY]"));
    let blob = hub.api.send("GET", &format!("/blobs/{}", attachment["text"].as_str().unwrap()), Value::Null);
    assert_eq!(blob.headers["content-type"], "application/octet-stream");
}

#[test]
fn the_hub_lets_go_of_an_idle_session_that_a_command_needs() {
    let hub = hub();
    let session = talked(&hub, "Go", [Step::say("One."), Step::say("Two."), Step::say("Three.")]);
    let flags = ["chat", "Plan", "--resume", name_of(&session), "--permission-mode", "plan"];
    hub.world.afk(&flags).exits(0).says("Two.");
    hub.api.submit(&session, "More");
    assert_eq!(hub.api.until(&session, |now| now["turns"] == 3 && now["state"] == "idle")["mode"], "plan");
    hub.world.afk(&["sessions", "delete", name_of(&session), "--yes"]).exits(0);
    hub.api.send("GET", &session, Value::Null).has(404);
}

#[test]
fn changes_that_land_after_a_resume_are_no_longer_the_sessions() {
    let hub = hub();
    let (api, session) = (&hub.api, talked(&hub, "Go", fix()));
    act(api, &session, choice(&api.submit(&session, "/ship --check false")["value"], "Ship"));
    let left = api.until(&session, |now| now["state"] == "idle" && now["shipping"].is_string());
    let run = format!("/runs/{}", left["shipping"].as_str().unwrap());
    let changed = || items(&api.get(&format!("{session}/changes"))["files"]).len();
    assert_eq!(changed(), 1);
    api.post(
        &format!("{run}/commands"),
        json!({"type": "resume", "gate": {"install": [], "checks": [CHECK]}}),
    );
    api.reaches(&run, "shipped");
    assert_eq!(changed(), 0);
}

#[test]
fn a_setting_that_is_changed_in_a_terminal_holds_for_the_next_turn() {
    let hub = hub();
    let session = talked(&hub, "Go", [Step::say("One."), Step::bash("touch made"), Step::say("Two.")]);
    configure(&hub.world, "permissions.deny", "touch");
    hub.api.submit(&session, "Again");
    hub.api.until(&session, |now| now["turns"] == 2 && now["state"] == "idle");
    assert!(!hub.world.exists("made"));
}

#[test]
fn an_isolated_session_ships_over_a_conflict_and_goes_on_from_what_landed() {
    let hub = hub();
    let (api, world) = (&hub.api, &hub.world);
    world.model.script(fix());
    let new = json!({"path": ".", "message": {"text": "Fix the code"}, "isolation": "checkout"});
    let session = format!("/sessions/{}", api.post("/sessions", new)["id"].as_str().unwrap());
    let checkout = api.reaches(&session, "idle")["workspace"].as_str().unwrap().to_owned();
    world.commit(&[("code.txt", "mended\n")]);

    world.model.script([Step::write("code.txt", "mended and fixed\n"), Step::say("Fix the mended code")]);
    let preview = api.submit(&session, "/ship --check true");
    assert_has(&preview.to_string(), "main has changed the same lines");
    act(api, &session, choice(&preview["value"], "Ship"));
    api.until(&session, |now| now["changedAt"] == 0 && now["state"] == "idle");
    assert_eq!(
        [world.read("code.txt"), world.read(&format!("{checkout}/code.txt"))],
        ["mended and fixed\n"; 2]
    );
    assert_eq!(api.get(&format!("{session}/changes"))["files"], json!([]));
}

#[test]
fn a_session_that_a_failure_halted_is_in_the_inbox_until_it_goes_on() {
    let hub = hub();
    let session = talked(&hub, "Go", [Step::fail(401, None, "bad key"), Step::say("Done.")]);
    let inbox = hub.api.until("/inbox", |inbox| items(&inbox["sessions"]).len() == 1);
    assert_has(inbox["sessions"][0]["trouble"].as_str().unwrap(), "bad key");
    hub.api.send("GET", &format!("{session}/events?after=999"), Value::Null).has(400);
    hub.api.submit(&session, "/continue");
    hub.api.until("/inbox", |inbox| inbox["sessions"] == json!([]));
}
