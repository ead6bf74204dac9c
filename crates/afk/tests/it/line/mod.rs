//! The line beyond one honest run: setup, many runs at once, and what must wait for a person.

mod checkouts;
mod delivery;
mod honesty;
mod queue;
mod risk;
mod setup;
mod soak;
mod waiting;

use afk_testkit::processes::wait_until;

use crate::*;

/// Has the agent run the command, and then ships with these flags.
pub(crate) fn ship_after(world: &World, command: &str, flags: &[&str]) -> Finished {
    let cue = format!("Task {}.", fastrand::u64(..));
    world.model.script_on(&cue, [Step::bash(command), Step::say("Make the change")]);
    world.model.script_on("afk ran the checks", [Step::say("Make the change")]);
    world.afk(&[&["ship", &cue, "--json"], flags].concat())
}

pub(crate) fn proof(world: &World, name: &str) -> Value {
    world.afk(&["proof", name, "--json"]).exits(0).json()
}

pub(crate) fn kinds(run: &Value) -> Vec<&str> {
    run["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].as_str().unwrap()).collect()
}

fn status(world: &World, id: &str) -> Value {
    world.afk(&["status", id, "--json"]).exits(0).json()
}

fn reaches(world: &World, id: &str, state: &str) -> Value {
    wait_until(&format!("run {id} is {state}"), || status(world, id)["state"] == state);
    status(world, id)
}

/// A task whose agent adds the file `NAME.txt`.
fn adding(world: &World, name: &str) -> String {
    let task = format!("Add <{name}>");
    world
        .model
        .script_on(&task, [Step::write(&format!("{name}.txt"), "new\n"), Step::say(&format!("Add {name}"))]);
    task
}

fn with_store<T>(world: &World, work: impl AsyncFnOnce(afk_store::Store) -> T) -> T {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    runtime.block_on(async {
        work(afk_store::Store::open(&world.path("../.local/share/afk-dev")).await.unwrap()).await
    })
}
