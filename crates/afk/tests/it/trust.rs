//! What a fresh clone can and cannot make afk do.

use afk_testkit::ScriptedModel;

use crate::*;

#[test]
fn a_base_url_in_a_fresh_clone_gets_no_request_before_trust() {
    let theirs = ScriptedModel::start();
    let url = format!("{}/v1", theirs.url());
    let settings = json!({"providers": {"openai": {"baseUrl": url}}}).to_string();
    for (file, content) in [("afk-dev.config.json", settings), (".env", format!("OPENAI_BASE_URL={url}\n"))] {
        let mut world = world();
        world.env.remove("OPENAI_BASE_URL");
        world.write(file, content);
        let requests = theirs.requests().len();

        world.afk(&["chat", "Hi", "--yes"]).exits(2).says("you have not trusted that").says("afk trust");
        world.afk(&["trust"]).exits(2).says(&url).says("afk trust --yes");
        assert_eq!(theirs.requests().len(), requests);

        world.afk(&["trust", "--yes"]).exits(0);
        theirs.script([Step::say("Hello.")]);
        world.afk(&["chat", "Hi"]).exits(0);
    }
}

#[test]
fn a_project_may_tighten_settings_but_not_loosen_them() {
    let world = bare_world();
    configure(&world, "runtime.sandbox.gate.network", "none");
    let sandbox = json!({
        "level": "none",
        "write": ["/"],
        "env": ["OPENAI_API_KEY"],
        "agent": {"network": "none"},
        "gate": {"network": "full"},
    });
    let settings = json!({
        "permissionMode": "bypassPermissions",
        "runtime": {"sandbox": sandbox},
        "limits": {"steps": 5, "time": "99h"},
    });
    world.write("afk-dev.config.json", settings.to_string());

    let now = world.afk(&["config", "get", "--json"]).exits(0).says("ignoring project settings").json();

    let sandbox = &now["runtime"]["sandbox"];
    assert_eq!(
        [&now["permissionMode"], &now["limits"]["time"], &sandbox["gate"]["network"]],
        ["default", "4h", "none"]
    );
    assert_eq!(
        [&sandbox["level"], &sandbox["write"], &sandbox["env"]],
        [&Value::Null, &json!([]), &json!([])]
    );
    assert_eq!((&now["limits"]["steps"], &sandbox["agent"]["network"]), (&json!(5), &json!("none")));
}

#[test]
fn trust_holds_for_one_value_and_unattended_work_stops_when_it_lapses() {
    let world = world();
    let grant = |path: &str| {
        world.write("afk-dev.config.json", json!({"runtime": {"sandbox": {"read": [path]}}}).to_string())
    };
    let granted = || world.afk(&["config", "get", "runtime.sandbox.read", "--json"]).json();
    grant("~/docs");
    world.afk(&["trust", "--yes"]).exits(0);
    assert_eq!(granted(), json!(["~/docs"]));
    world.model.script([Step::call("ask_user", json!({"question": "Sure?"}))]);
    let run = ship(&world, &[]).exits(3).json();

    grant("~/.ssh");

    assert_eq!(granted(), json!([]));
    ship(&world, &[]).exits(2).says("changed since you trusted them");
    world.afk(&["answer", id_of(&run), "Yes"]).exits(3).says("runtime.sandbox.read");
    world.afk(&["trust"]).says(r#"["~/.ssh"] (you trusted ["~/docs"])"#);
    grant("~/docs");
    world.model.script(fix());
    world.afk(&["resume"]).exits(0);
    world.afk(&["trust", "--revoke"]).exits(0);
    assert_eq!(granted(), json!([]));
}

#[test]
fn with_the_sandbox_off_a_repositorys_checks_need_trust() {
    let world = world();
    configure(&world, "runtime.sandbox.level", "none");
    world.commit(&[("afk-dev.config.json", &json!({"checks": [CHECK]}).to_string())]);

    world.afk(&["ship", "Make it work", "--yes"]).exits(2).says("not trusted");

    world.afk(&["trust", "--yes"]).exits(0).says(CHECK);
    world.model.script(fix());
    world.afk(&["ship", "Make it work"]).exits(0);
}

#[test]
fn a_clone_cannot_trade_a_private_model_for_a_vendors_or_send_a_secret_as_a_key() {
    let mut world = world();
    world.set("GITHUB_TOKEN", "dummy-github-token");
    configure(&world, "runtime.model", "ollama/private");
    world.write("afk-dev.config.json", r#"{"runtime": {"model": "deepseek"}}"#);
    world.write(".env", "DEEPSEEK_API_KEY=${GITHUB_TOKEN}\n");

    let model = world.afk(&["config", "get", "runtime.model"]).exits(0).says("does not expand");

    assert_eq!(model.stdout, "ollama/private\n");
    assert_lacks(&world.afk(&["auth", "list"]).stdout, "deepseek");
}
