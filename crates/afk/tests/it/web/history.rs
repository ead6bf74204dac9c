//! Finding, archiving, exporting and deleting sessions, and what they spent.

use super::*;

#[test]
fn sessions_are_paged_searched_archived_and_exported() {
    let hub = hub();
    configure(&hub.world, "models.openai/scripted.price", r#"{"input": 1000, "output": 0}"#);
    let api = &hub.api;
    let answers = ["A zebra <script>alert(1)</script> ![x](http://127.0.0.1:1/x)", "A horse", "A mule"];
    let sessions =
        [0, 1, 2].map(|number| talked(&hub, &format!("Task {number}"), [Step::say(answers[number])]));
    let titles = |query: &str| texts_of(&api.get(&format!("/sessions?{query}"))["items"], "title");
    let spent = |spending: &Value| {
        items(&spending["items"]).iter().filter_map(|hour| hour["costUsd"].as_f64()).sum::<f64>()
    };
    api.until("/spending", |spending| (spent(spending) - 0.3).abs() < 1e-6);

    assert_eq!(titles("limit=2"), ["Task 2", "Task 1"]);
    assert_eq!(
        titles(&format!("limit=2&cursor={}", api.get("/sessions?limit=2")["next"].as_str().unwrap())),
        ["Task 0"]
    );
    assert_has(api.get("/sessions?q=zebr")["items"][0]["match"].as_str().unwrap(), "A zebra");

    api.send("POST", &format!("{}/archive", sessions[0]), Value::Null).has(204);
    assert_eq!([titles("archived=true"), titles("archived=false&q=zebra")], [vec!["Task 0"], vec![]]);
    let page = api.send("GET", &format!("{}/export?format=html", sessions[0]), Value::Null).text;
    assert!(page.contains("A zebra") && !page.contains("<script") && !page.contains("<img"), "{page}");
    api.send("POST", &format!("{}/restore", sessions[0]), Value::Null).has(204);
    api.send("DELETE", &sessions[1], Value::Null).has(204);
    assert_eq!(titles("archived=false"), ["Task 2", "Task 0"]);
    assert!((spent(&api.get("/spending")) - 0.3).abs() < 1e-6, "what a deleted session spent stays spent");
}

#[test]
fn retention_does_what_its_preview_said_and_spares_what_is_still_needed() {
    let mut hub = hub();
    let sessions =
        ["Idle", "Archived", "Just archived"].map(|title| talked(&hub, title, [Step::say("Said.")]));
    talked(&hub, "Waiting", [ask("Well?")]);
    hub.world.model.script(fix());
    let new = json!({"path": ".", "message": {"text": "Unshipped"}, "isolation": "checkout"});
    let isolated = format!("/sessions/{}", hub.api.post("/sessions", new)["id"].as_str().unwrap());
    hub.api.reaches(&isolated, "idle");
    hub.stop(Signal::TERM);
    hub.world.afk(&["sessions", "archive", name_of(&sessions[1]), name_of(&isolated)]).exits(0);
    let ten_days = 10 * 86_400_000;
    tamper(&hub.world, &format!("UPDATE sessions SET used_at = used_at - {ten_days}, shelved_at = 0"));
    hub.world.afk(&["sessions", "archive", name_of(&sessions[2])]).exits(0);
    hub.start_again();
    talked(&hub, "Recent", [Step::say("Said.")]);

    let (api, policy) = (&hub.api, json!({"archiveAfterDays": 7, "deleteAfterDays": 7}));
    let titles = |sweep: Value| ["archive", "delete"].map(|what| texts_of(&sweep[what]["sessions"], "title"));
    assert_eq!(titles(api.post("/retention/preview", policy.clone())), [["Idle"], ["Archived"]]);
    assert_eq!(api.post("/retention/apply", Value::Null)["delete"]["count"], 0, "a preview saves no policy");
    api.send("PUT", "/settings/retention", json!({"archiveAfterDays": 0})).has(422);
    api.send("PUT", "/settings/retention", policy).has(200);
    assert_eq!(titles(api.post("/retention/apply", Value::Null)), [["Idle"], ["Archived"]]);
    assert_eq!(titles(api.post("/retention/apply", Value::Null)), [[""; 0]; 2]);
    assert_eq!(
        texts_of(&api.get("/sessions?archived=true")["items"], "title"),
        ["Unshipped", "Just archived", "Idle"]
    );
}
