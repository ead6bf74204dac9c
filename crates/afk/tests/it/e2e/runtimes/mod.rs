//! Claude Code, Codex and OpenCode as npm has them, on the scripted model.

mod contract;
mod sandbox;

use afk_testkit::{DUMMY_KEY, Peer};

use super::*;

/// With every runtime installed, and this one chosen.
pub(crate) fn world_of(runtime: &str) -> World {
    let mut world = sandboxed_world();
    let path = "../.config/afk-dev/config.json";
    let mut settings: Value = serde_json::from_str(&world.read(path)).unwrap();
    for peer in Peer::ALL {
        settings["runtimes"][peer.name] =
            json!({"command": {"command": peer.program(&installed("runtimes/node_modules"))}});
    }
    settings["runtime"]["name"] = runtime.into();
    settings["runtime"]["model"] = model_of(runtime).into();
    world.write(path, settings.to_string());
    world.set("ANTHROPIC_API_KEY", DUMMY_KEY);
    // Whatever else a program tries to reach, it gets no further than the test's own server.
    for name in ["HTTPS_PROXY", "HTTP_PROXY"] {
        world.set(name, world.model.url());
    }
    world
}

fn model_of(runtime: &str) -> &'static str {
    if runtime == "claude" { "anthropic/scripted" } else { "openai/scripted" }
}

/// The latest request that offered tools.
pub(crate) fn last_step(world: &World) -> std::sync::Arc<afk_testkit::Request> {
    world.model.requests().into_iter().rfind(|request| request.is_turn).unwrap()
}

fn chat(world: &World, flags: &[&str], steps: impl IntoIterator<Item = Step>) -> Finished {
    world.model.script(steps);
    world.afk(&[&["chat", "--format", "stream-json"], flags].concat())
}

fn events(finished: &Finished, kind: &str) -> Vec<Value> {
    let all = finished.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    all.filter(|event| event["type"] == kind).collect()
}

fn outcome(finished: &Finished) -> Value {
    events(finished, "result").remove(0)
}
