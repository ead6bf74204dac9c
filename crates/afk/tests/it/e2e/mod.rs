//! Tests that need more than Rust, git and Node. `cargo xtask e2e` runs them once for each sandbox backend.

mod aimock;
mod cheats;
mod guard;
mod push;
mod repl;
mod runtimes;
mod sandbox;
#[cfg(target_os = "linux")]
pub(crate) mod schemathesis;
mod toolchains;

use std::path::PathBuf;

use crate::*;

pub(crate) fn sandboxed_world() -> World {
    assert!(backend().is_some(), "AFK_TEST_SANDBOX must name a backend; `cargo xtask e2e` sets it");
    world()
}

pub(crate) fn with_toolchains() -> World {
    let mut world = sandboxed_world();
    world.use_toolchains();
    world
}

/// Something that `cargo xtask e2e` installed.
pub(crate) fn installed(path: &str) -> PathBuf {
    let folder =
        std::env::var_os("AFK_TEST_TOOLS").expect("AFK_TEST_TOOLS is not set; `cargo xtask e2e` sets it");
    PathBuf::from(folder).join(path)
}

/// Whether each command succeeds, when run in order by one agent.
fn succeed<const N: usize>(world: &World, flags: &[&str], commands: [&str; N]) -> [bool; N] {
    let told = results(
        world,
        flags,
        commands.map(|command| Step::bash(&format!("({command}) >/dev/null 2>&1; echo $?"))),
    );
    std::array::from_fn(|number| told[number].lines().next() == Some("0"))
}
