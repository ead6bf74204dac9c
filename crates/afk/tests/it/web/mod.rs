//! `afk web`, as a script sees it. The browser's own tests are with the console.

mod access;
mod history;
mod port;
mod runs;
mod sessions;
mod settings;
mod streams;

use afk_testkit::{Api, Hub};
use rustix::process::Signal;

use crate::*;

pub(crate) fn hub() -> Hub {
    Hub::start(&world(), &[])
}

pub(crate) fn ask(question: &str) -> Step {
    Step::call("ask_user", json!({"question": question}))
}

pub(crate) fn task() -> Value {
    json!({"path": ".", "task": "Make it work", "checks": [CHECK]})
}

/// Plays the steps in a new session, and returns its path once the turn has ended.
pub(crate) fn talked(hub: &Hub, text: &str, steps: impl IntoIterator<Item = Step>) -> String {
    hub.world.model.script(steps);
    let session = hub.api.talk(text);
    hub.api.until(&session, |now| now["state"] != "working");
    session
}

fn act(api: &Api, session: &str, action: &Value) -> Value {
    api.post(&format!("{session}/actions"), action.clone())
}

/// The action of the menu's choice with this label.
#[track_caller]
fn choice<'a>(menu: &'a Value, label: &str) -> &'a Value {
    let found = items(&menu["choices"]).iter().find(|choice| choice["label"] == label);
    &found.unwrap_or_else(|| panic!("no {label:?} in {menu}"))["action"]
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn texts_of(list: &Value, field: &str) -> Vec<String> {
    items(list).iter().filter_map(|item| Some(item[field].as_str()?.to_owned())).collect()
}

/// The user's messages in the conversation as it stands, read a few events at a time.
fn messages(api: &Api, session: &str) -> Vec<String> {
    let (mut events, mut query) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = query {
        let page = api.get(&format!("{session}/transcript?limit=3{cursor}"));
        events.splice(
            ..0,
            items(&page["items"]).iter().filter(|event| event["type"] == "user_message").cloned(),
        );
        query = page["next"].as_str().map(|next| format!("&cursor={next}"));
    }
    texts_of(&events.into(), "text")
}

fn name_of(session: &str) -> &str {
    session.rsplit('/').next().unwrap()
}

#[cfg(feature = "e2e")]
pub(crate) fn prefer(hub: &Hub, delay_seconds: u16, email: Value) {
    let preferences =
        json!({"delaySeconds": delay_seconds, "whenNeeded": true, "whenRunEnds": true, "email": email});
    assert_lacks(&hub.api.send("PUT", "/settings/notices", preferences).has(200).to_string(), "hunter2");
}

/// For what only the passing of time, or a crash at one very moment, would do.
fn tamper(world: &World, sql: &str) {
    use sqlx::Connection;
    let url = format!("sqlite://{}", world.path("../.local/share/afk-dev/store.db").display());
    let change = async {
        let mut connection = sqlx::SqliteConnection::connect(&url).await?;
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(change).unwrap();
}
