//! The API: one table of routes, and a module of handlers for each subject.

mod callers;
mod document;
mod idempotency;
mod overview;
mod projects;
mod refusal;
mod routes;
mod runs;
mod sessions;
mod settings;
mod streams;

use std::str::FromStr;
use std::sync::Arc;

use afk_link::{Code, Outcome};
use afk_store::Access::{Admin, Read, Write};
use axum::extract::State;
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use idempotency::Turnstile;
pub(crate) use refusal::Refusal;
use routes::Routes;

pub(crate) const ROOT: &str = "/api/v1";

type Hub = State<Arc<crate::Hub>>;
type Reply<T> = Result<Json<T>, Refusal>;
type Done = Result<axum::response::NoContent, Refusal>;

#[rustfmt::skip]
fn table(api: &mut Routes<'_>) {
    api.open_post("/sign-in", callers::sign_in, "Exchange a code for a browser's cookie and page key");
    api.post("/sign-out", Read, callers::sign_out, "Revoke the browser that calls");
    api.get("/me", Read, callers::me, "Who calls");
    api.get("/openapi.json", Read, document::serve, "This document");
    api.get("/devices", Admin, callers::devices, "List the browsers that are signed in");
    api.delete("/devices/{id}", Admin, callers::revoke_device, "Sign a browser out");
    api.post("/pairings", Admin, callers::pair, "Make a one-time code for another browser");
    api.get("/keys", Admin, callers::keys, "List API keys");
    api.post("/keys", Admin, callers::add_key, "Make an API key, which is shown only this once");
    api.delete("/keys/{id}", Admin, callers::revoke_key, "Revoke an API key");

    api.get("/events", Read, overview::events, "Hear which sessions and runs have changed");
    api.get("/inbox", Read, overview::inbox, "Everything that waits for a person, oldest first");
    api.get("/projects", Read, overview::projects, "List projects, with what runs, waits and has shipped");
    api.delete("/projects/{id}", Write, overview::forget_project, "Hide a project until it is used again");
    api.get("/spending", Read, overview::spending, "What was spent, by hour and project");
    api.get("/folders", Write, overview::folders, "List a folder's folders");
    api.get("/setup", Write, overview::setup, "What starting work in a folder would mean");
    api.post("/trust", Admin, overview::trust, "Trust the settings that a project asks for");

    api.get("/project", Write, projects::facts, "A repository's stored setup, and the one that its files suggest");
    api.put("/project/setup", Admin, projects::save, "Store its commands and rules");
    api.post("/project/trial", Write, projects::try_on_base, "Run commands on its base, and follow them");
    api.get("/projects/{id}/issues", Read, projects::issues, "A project's issue list");
    api.command("/projects/{id}/issues", Admin, projects::add_issue, "List a task, whose T3 paths need no approval");
    api.delete("/projects/{id}/issues/{number}", Admin, projects::remove_issue, "Take one off the list");

    api.get("/commands", Read, sessions::commands, "List the slash commands");
    api.get("/sessions", Read, sessions::list, "List or search sessions, latest first");
    api.command("/sessions", Write, sessions::start, "Start a session");
    api.get("/sessions/{id}", Read, sessions::read, "Where a session stands");
    api.delete("/sessions/{id}", Write, sessions::delete, "Delete a session for good, with its checkout");
    api.command("/sessions/{id}/actions", Write, sessions::perform, "Send a message, an answer or a command");
    api.post("/sessions/{id}/archive", Write, sessions::archive, "Archive a session");
    api.post("/sessions/{id}/restore", Write, sessions::restore, "Bring a session back from the archive");
    api.get("/sessions/{id}/transcript", Read, sessions::transcript, "Read a conversation, from its end back");
    api.get("/sessions/{id}/events", Read, sessions::events, "Follow a session");
    api.get("/sessions/{id}/changes", Read, sessions::changes, "A session's changes that have not landed");
    api.get("/sessions/{id}/diagnostics", Read, sessions::diagnostics, "A session's model, sandbox and context");
    api.get("/sessions/{id}/export", Read, sessions::export, "A conversation as a file");
    api.get("/sessions/{id}/paths", Write, sessions::paths, "Complete a path in a session's folder");
    api.post("/attachments", Write, sessions::attach, "Upload a file, for a message to hold");
    api.get("/blobs/{id}", Read, sessions::blob, "An attachment, a check's long output, or evidence");

    api.get("/runs", Read, runs::list, "List runs, newest first");
    api.command("/runs", Write, runs::submit, "Send a task down the line");
    api.get("/runs/{id}", Read, runs::read, "Where a run stands");
    api.command("/runs/{id}/commands", Write, runs::command, "Answer, approve, revise, reject, cancel or resume");
    api.get("/runs/{id}/events", Read, runs::events, "Follow a run and its gate");
    api.get("/runs/{id}/changes", Read, runs::changes, "A run's change, even while the agent is at work");
    api.get("/runs/{id}/proof", Read, runs::proof, "All that speaks for a run's change");
    api.post("/runs/{id}/branch", Write, runs::branch, "Put a run's work on a new branch");

    api.get("/providers", Admin, settings::providers, "List model providers");
    api.put("/providers/{id}", Admin, settings::set_provider, "Set a provider's address or key");
    api.delete("/providers/{id}", Admin, settings::remove_provider, "Forget a provider's address and key");
    api.post("/providers/{id}/test", Admin, settings::try_model, "Send one short request to a model");
    api.get("/settings/agent", Read, settings::agent, "The model, effort and mode that work starts with");
    api.put("/settings/agent", Admin, settings::set_agent, "Change them");
    api.get("/settings/git", Read, settings::git, "The author and attribution of commits");
    api.put("/settings/git", Admin, settings::set_git, "Change them");
    api.get("/settings/guidelines", Read, settings::guidelines, "The user's instructions for every project");
    api.put("/settings/guidelines", Admin, settings::set_guidelines, "Change them");
    api.get("/settings/retention", Read, settings::retention, "When old sessions are archived and deleted");
    api.put("/settings/retention", Admin, settings::set_retention, "Change that");
    api.post("/retention/preview", Read, settings::preview_sweep, "What a policy would archive and delete now");
    api.post("/retention/apply", Admin, settings::sweep, "Apply the saved policy now");
    api.get("/settings/notices", Admin, settings::notices, "When notices are sent, and how mail is");
    api.put("/settings/notices", Admin, settings::set_notices, "Change that");
    api.post("/notices/test", Admin, settings::send_test, "Send a test notice");
    api.get("/push", Read, settings::push, "The key to subscribe with, and whether this browser has");
    api.put("/push", Admin, settings::subscribe, "Send pushes to this browser");
    api.delete("/push", Admin, settings::unsubscribe, "Send it no more");
    api.put("/presence", Write, settings::presence, "Say whether a person is looking, which holds notices back");
}

pub(crate) fn router(hub: &Arc<crate::Hub>) -> Router<Arc<crate::Hub>> {
    Routes::new(hub).with(table).into_router()
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
struct Id<T> {
    id: T,
}

const USUAL_PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 1_000;

fn page_size(limit: Option<u32>) -> Outcome<u32> {
    let limit = Some(limit.unwrap_or(USUAL_PAGE)).filter(|limit| (1..=LONGEST_PAGE).contains(limit));
    limit.ok_or_else(|| Code::Invalid.because(format!("the limit is a number from 1 to {LONGEST_PAGE}")))
}

fn cursor<T: FromStr<Err = &'static str>>(text: Option<&str>) -> Outcome<Option<T>> {
    text.map(str::parse).transpose().map_err(|problem| Code::Invalid.because(problem))
}
