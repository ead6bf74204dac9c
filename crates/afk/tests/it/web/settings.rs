//! Settings through the API, and their effect on the work that follows.

use super::*;

#[test]
fn a_provider_is_added_tried_and_used_and_its_key_is_never_shown() {
    const KEY: &str = "sk-second-0123456789";
    let hub = hub();
    let api = &hub.api;
    let session = talked(&hub, "Go", [Step::say("One."), Step::say("Two.")]);
    let put = |id: &str, body: Value| api.send("PUT", &format!("/providers/{id}"), body);
    put("a.b", json!({"baseUrl": "http://127.0.0.1:1"})).has(400);
    put("own", json!({"baseUrl": "ftp://127.0.0.1"})).has(422);
    let listed =
        put("own", json!({"baseUrl": hub.world.model.url(), "api": "messages", "key": KEY})).has(200);
    assert_lacks(&listed.to_string(), KEY);

    hub.world.model.script_asides([Step::fail(401, None, &format!("bad key {KEY}"))]);
    let refusal = api.send("POST", "/providers/own/test", json!({"model": "small"})).has(422);
    assert_has(refusal["error"].as_str().unwrap(), "bad key [masked own]");
    assert_has(
        api.post("/providers/own/test", json!({"model": "small"}))["message"].as_str().unwrap(),
        "own/small answered",
    );

    api.submit(&session, "/model own/small");
    api.submit(&session, "/effort high");
    api.submit(&session, "Again");
    api.until(&session, |now| now["turns"] == 2 && now["state"] == "idle");
    let request = hub.world.model.last_request();
    assert_eq!(
        (request.headers["x-api-key"].as_str(), &request.json()["output_config"]["effort"]),
        (KEY, &json!("high"))
    );

    api.send("DELETE", "/providers/own", Value::Null).has(204);
    assert_lacks(&hub.world.read("../.local/share/afk-dev/auth.json"), KEY);
}

#[test]
fn identity_attribution_effort_and_guidelines_apply_to_the_next_run_from_anywhere() {
    let hub = hub();
    let put = |name: &str, body: Value| hub.api.send("PUT", &format!("/settings/{name}"), body);
    put("git", json!({"name": "A <b>", "attribution": "none"})).has(400);
    let git = put("git", json!({"name": "Night Shift", "email": " ", "attribution": "co_author"})).has(200);
    assert_eq!(git["fallback"]["email"], "test@example.com");
    put("guidelines", json!({"text": "Prefer short names."})).has(200);
    put("guidelines", json!({"text": "x".repeat(70_000)})).has(422);
    put("agent", json!({"model": "openai/other", "effort": "low", "mode": "default"})).has(200);

    hub.world.model.script(fix());
    let run = ship(&hub.world, &[]).exits(0).json();
    let request = hub.world.model.last_request();
    assert!(request.contains("Prefer short names."));
    assert_eq!([&request.json()["model"], &request.json()["reasoning_effort"]], ["other", "low"]);
    assert_eq!(
        hub.world.git(&["log", "-1", "--format=%an <%ae>%n%(trailers)"]),
        format!(
            "Night Shift <test@example.com>\nAfk-Run: {}\nCo-authored-by: afk <afk@localhost>",
            id_of(&run)
        )
    );
}

#[test]
fn trust_is_given_only_to_what_was_shown() {
    let hub = hub();
    hub.world.write("afk-dev.config.json", r#"{"permissionMode": "autonomous", "limits": {"steps": 5000}}"#);
    let shown = hub.api.get("/setup")["untrusted"].clone();
    assert_eq!(texts_of(&shown, "key"), ["limits.steps"]);
    let trust = |settings: &Value| hub.api.send("POST", "/trust", json!({"path": ".", "settings": settings}));
    hub.world.write("afk-dev.config.json", r#"{"permissionMode": "bypassPermissions"}"#);
    trust(&shown).has(409);
    assert_eq!(hub.api.get("/setup")["mode"], "default");
    trust(&hub.api.get("/setup")["untrusted"]).has(204);
    assert_eq!(hub.api.get("/setup")["mode"], "bypassPermissions");
}
