//! afk as its users meet it: the real binary, real git and real processes, with only the model scripted.
//!
//! These run without a sandbox, so that they need nothing installed. `cargo xtask e2e` runs them again under each
//! backend, which it names in `AFK_TEST_SANDBOX`.

#![expect(clippy::unwrap_used, clippy::disallowed_methods, reason = "tests")]

mod acp;
mod attachments;
mod chat;
mod compaction;
mod crashes;
#[cfg(feature = "e2e")]
mod e2e;
mod files;
#[cfg(feature = "e2e-full")]
mod full;
mod landing;
mod line;
mod repl;
mod sessions;
mod settings;
mod shell;
mod ship;
mod steering;
mod streams;
mod trust;
mod web;
mod workflows;

use afk_testkit::{Finished, Step, World};
use serde_json::{Value, json};

const CHECK: &str = "grep -qx fixed code.txt";

/// With no settings at all.
fn bare_world() -> World {
    World::new(env!("CARGO_BIN_EXE_afk"))
}

fn backend() -> Option<String> {
    std::env::var("AFK_TEST_SANDBOX").ok()
}

/// With one commit, in which `code.txt` is broken.
fn world() -> World {
    let world = bare_world();
    let sandbox = backend().map_or(json!({"level": "none"}), |backend| json!({"backend": backend}));
    let settings = json!({"runtime": {"model": "openai/scripted", "sandbox": sandbox}});
    world.write("../.config/afk-dev/config.json", settings.to_string());
    world.commit(&[("code.txt", "broken\n"), ("notes.txt", "one\n")]);
    world
}

fn configure(world: &World, key: &str, value: &str) {
    world.afk(&["config", "set", key, value]).exits(0);
}

/// Plays the steps in one `afk chat`, and returns what the model was told of each call.
fn results(world: &World, flags: &[&str], steps: impl IntoIterator<Item = Step>) -> Vec<String> {
    world.model.script(steps.into_iter().chain([Step::say("Finished.")]));
    world.afk(&[&["chat", "Go."], flags].concat()).exits(0);
    world.model.last_request().results()
}

fn result(world: &World, step: Step) -> String {
    results(world, &[], [step]).remove(0)
}

/// Does something to the world while the agent is at work.
fn meanwhile(world: &World, action: impl Fn(&World) + Send + Sync + 'static) -> Step {
    let world = world.clone();
    Step::meanwhile(move || action(&world))
}

fn fix() -> [Step; 2] {
    [Step::edit("code.txt", "broken", "fixed"), Step::say("Fix the code\n\nIt was broken in every way.")]
}

fn ship(world: &World, flags: &[&str]) -> Finished {
    world.afk(&[&["ship", "Make it work", "--check", CHECK, "--json"], flags].concat())
}

fn id_of(run: &Value) -> &str {
    run["runId"].as_str().unwrap()
}

fn commits_on_main(world: &World) -> usize {
    world.git(&["rev-list", "--count", "main"]).parse().unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "missing {part:?} in:\n{text}");
}

#[track_caller]
fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "found {part:?} in:\n{text}");
}
