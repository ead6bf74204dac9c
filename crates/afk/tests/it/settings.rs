//! `afk config`, `afk auth` and `afk doctor`.

use std::os::unix::fs::PermissionsExt;

use crate::*;

const USER: &str = "../.config/afk-dev/config.json";
const AUTH: &str = "../.local/share/afk-dev/auth.json";

fn get(world: &World, key: &str) -> Value {
    world.afk(&["config", "get", key, "--json"]).exits(0).json()
}

#[test]
fn flags_beat_the_project_which_beats_the_user_which_beats_the_defaults() {
    let world = world();
    configure(&world, "limits.steps", "50");
    world.afk(&["config", "set", "--project", "runtime.model", "openai/project"]).exits(0);
    world.model.script([Step::say("One."), Step::say("Two.")]);

    assert_eq!((get(&world, "limits.steps"), get(&world, "limits.time")), (json!(50), json!("4h")));
    assert_eq!(world.afk(&["chat", "Hi", "--json"]).json()["model"], "openai/project");
    assert_eq!(world.afk(&["chat", "Hi", "--json", "--model", "openai/flag"]).json()["model"], "openai/flag");
    world.afk(&["config", "unset", "--project", "runtime.model"]).exits(0);
    assert_eq!(world.afk(&["config", "get", "runtime.model"]).stdout, "openai/scripted\n");
    assert_eq!(world.afk(&["config", "path"]).stdout.trim(), world.path(USER).to_str().unwrap());
}

#[test]
fn an_edit_keeps_comments_line_endings_and_a_link_to_dotfiles() {
    let world = bare_world();
    world.write("../dotfiles/afk.json", "\u{feff}{\r\n  // Mine\r\n  \"permissionMode\": \"PLAN\",\r\n}\r\n");
    world.write("../.config/afk-dev/keep", "");
    std::os::unix::fs::symlink(world.path("../dotfiles/afk.json"), world.path(USER)).unwrap();

    configure(&world, "models.openai/gpt-9.5.window", "1000");

    assert!(world.path(USER).is_symlink());
    assert_has(
        &world.read("../dotfiles/afk.json"),
        "{\r\n  // Mine\r\n  \"permissionMode\": \"PLAN\",\r\n  \"models\"",
    );
    assert_eq!(
        (get(&world, "permissionMode"), get(&world, "models")["openai/gpt-9.5"]["window"].clone()),
        (json!("plan"), json!(1000))
    );
}

#[test]
fn a_bad_key_or_value_is_named_and_nothing_is_written() {
    let world = bare_world();
    world.afk(&["config", "set", "runtime.modle", "x"]).exits(2).says("did you mean `runtime.model`");
    world.afk(&["config", "set", "model", "x"]).exits(2).says("did you mean `runtime.model`");
    world.afk(&["config", "set", "runtime.sandbox.network", "some"]).exits(2).says("not one of full, none");
    world.afk(&["config", "set", "limits.time", "soon"]).exits(2).says("such as 90s");
    assert!(!world.exists(USER));

    world.write(USER, r#"{"runtime": {"sandbox": {"netwrok": "none"}}}"#);
    world.afk(&["config", "get"]).exits(0).says("did you mean `runtime.sandbox.network`");
}

#[test]
fn a_parse_error_never_resets_a_file() {
    let world = bare_world();
    world.write(USER, "{\n  \"runtime\": {\"model\": \"x\"\n");
    world.afk(&["config", "set", "limits.steps", "5"]).exits(2).says("config.json").says("line");
    assert_eq!(world.read(USER), "{\n  \"runtime\": {\"model\": \"x\"\n");

    world.write(USER, "");
    world.write(AUTH, "{\"openai\": \"sk-half");
    assert_lacks(
        &world
            .afk_with_input(&["auth", "set", "openai", "--stdin"], b"sk-new")
            .exits(2)
            .says("auth.json")
            .stderr,
        "sk-half",
    );
    assert_eq!(world.read(AUTH), "{\"openai\": \"sk-half");
}

#[test]
fn ten_processes_write_settings_at_once_and_none_is_lost() {
    let world = bare_world();
    let keys: Vec<String> = (0..10).map(|number| format!("providers.p{number}.baseUrl")).collect();
    let writers: Vec<_> =
        keys.iter().map(|key| world.start(&["config", "set", key, "http://127.0.0.1:1"])).collect();
    writers.into_iter().for_each(|writer| drop(writer.finish().exits(0)));
    assert_eq!(get(&world, "providers").as_object().unwrap().len(), 10);
}

#[test]
fn scripted_setup_stores_the_key_apart_and_privately() {
    let mut world = world();
    world.env.retain(|name, _| !name.starts_with("OPENAI"));
    let url = world.model.url();
    let setup = [
        "config",
        "setup",
        "--runtime",
        "native",
        "--model",
        "deepseek/deepseek-chat",
        "--base-url",
        &url,
        "--api-key-stdin",
        "--yes",
    ];
    world.afk_with_input(&setup, b"sk-stored-dummy-key\r\n").exits(0);

    results(&world, &[], []);

    assert_eq!(world.model.last_request().headers["authorization"], "Bearer sk-stored-dummy-key");
    assert_eq!(world.path(AUTH).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_lacks(&(world.read(USER) + &world.afk(&["auth", "list"]).says("deepseek").stdout), "sk-stored");
    world.afk(&["auth", "remove", "deepseek"]).exits(0);
    assert_eq!(world.afk(&["auth", "list", "--json"]).json(), json!([]));
}

#[test]
fn with_no_terminal_nothing_waits_on_a_prompt() {
    let mut world = bare_world();
    world.env.remove("OPENAI_API_KEY");
    world.afk(&["config", "setup"]).exits(2).says("no model is set up");
    world.afk(&["auth", "set", "openai"]).exits(2).says("--stdin");
}

#[test]
fn a_key_comes_from_the_shell_then_this_folders_env_file_then_the_projects_then_the_store() {
    let mut world = world();
    let key_used = |world: &World| {
        world.model.script([Step::say("Hello.")]);
        let mut chat = world.afk_command(&["chat", "Hi", "--workspace", "../project"]);
        Finished::from(chat.current_dir(world.path("../here")).output().unwrap()).exits(0);
        world.model.last_request().headers["authorization"].replace("Bearer ", "")
    };
    world.afk_with_input(&["auth", "set", "openai", "--stdin"], b"from-store").exits(0);
    world.write(".env", "\u{feff}OPENAI_API_KEY=from-project # the team's\r\n\r\nnot a variable\r\n");
    world.write("../here/.env", "# Mine\nexport OPENAI_API_KEY = \"from-here\"\n");

    assert_eq!(key_used(&world), afk_testkit::DUMMY_KEY);
    world.env.remove("OPENAI_API_KEY");
    assert_eq!(key_used(&world), "from-here");
    world.write("../here/.env", "");
    assert_eq!(key_used(&world), "from-project");
    world.write(".env", "OPENAI_API_KEY=\n");
    assert_eq!(key_used(&world), "from-store");
}

#[test]
fn with_no_working_backend_afk_fails_closed_and_says_how_to_fix_it() {
    let world = world();
    let absent = if cfg!(target_os = "linux") { "sandbox-exec" } else { "bwrap" };
    configure(&world, "runtime.sandbox", &json!({"backend": absent}).to_string());

    world.afk(&["chat", "Hi"]).exits(1).says("no sandbox is available").says("install bubblewrap");
    ship(&world, &[]).exits(1).says("no sandbox is available");

    assert!(world.model.requests().is_empty());
    let report = world.afk(&["doctor", "--json"]).exits(1).json();
    let sandbox = report["checks"].as_array().unwrap().iter().find(|check| check["id"] == "sandbox").unwrap();
    assert_eq!((&report["status"], &sandbox["status"]), (&json!("fail"), &json!("fail")));
}

#[test]
fn guidelines_that_cannot_be_used_stop_the_work_and_are_named() {
    let world = world();
    world.write("../.config/afk-dev/AGENTS.md", "x".repeat(70_000));
    world.afk(&["chat", "Go"]).says("AGENTS.md").says("64 KiB");
    assert!(world.model.requests().is_empty());
}
