//! The test suites, and what each one needs.

use std::process::Command;

use afk_testkit::{Peer, Postgres, program};
use anyhow::Result;

use crate::cargo::{cargo, run, target};
use crate::tools;

const BACKENDS: &[&str] = if cfg!(target_os = "linux") { &["bwrap", "landlock"] } else { &["sandbox-exec"] };
/// Slow, and little to do with the backend. After the first, only `--full` runs them.
const ONCE: [&str; 5] = ["line::", "web::", "schemathesis", "contract::opencode", "contract::codex_with"];

/// Always over the whole workspace, so that every suite uses the same build of the dependencies.
fn cargo_test(arguments: &[&str], filter: Option<&str>) -> Command {
    let mut command = cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]);
    command.args(arguments).args(filter).env_remove("AFK_TEST_SANDBOX").env_remove("AFK_TEST_POSTGRES");
    command
}

pub(crate) fn test(filter: Option<&str>) -> Result<()> {
    run(&mut cargo_test(&[], filter))?;
    run(tools::console("test")?.args(filter.iter().flat_map(|filter| ["--testNamePattern", filter])))
}

pub(crate) fn soak() -> Result<()> {
    let mut simulation = cargo_test(&["--test", "simulation", "--", "--nocapture"], None);
    run(simulation.env("AFK_TEST_HISTORIES", "3000"))?;
    let mut kills = cargo_test(&["--test", "it", "--", "--nocapture"], Some("line::soak"));
    run(kills.env("AFK_TEST_SOAK", "1").env("AFK_TEST_SANDBOX", BACKENDS[0]))
}

pub(crate) fn e2e(is_full: bool, filter: Option<&str>) -> Result<()> {
    tools::npm("aimock", &["@copilotkit/aimock@1.44.0"])?;
    tools::npm("runtimes", &Peer::ALL.map(|peer| peer.package))?;
    tools::pip("checkers", &["http-ece==1.2.1", "schemathesis==4.32.5"])?;
    if is_full {
        tools::llama()?;
        tools::conda("mailpit", "mailpit")?;
    }

    println!("The store, on PostgreSQL");
    let postgres = Postgres::start();
    run(cargo_test(&["--test", "store"], filter).env("AFK_TEST_POSTGRES", postgres.url()))?;
    drop(postgres);

    let features = if is_full { "afk/e2e-full" } else { "afk/e2e" };
    for backend in BACKENDS {
        println!("afk, under {backend}");
        let mut suite = cargo_test(&["--test", "it", "--features", features], filter);
        if !is_full && *backend != BACKENDS[0] {
            suite.arg("--").args(ONCE.iter().flat_map(|tests| ["--skip", tests]));
        }
        run(suite.env("AFK_TEST_SANDBOX", backend).env("AFK_TEST_TOOLS", tools::folder()?))?;
    }

    println!("The console, in Chromium");
    // The whole workspace again, for the same build of the dependencies.
    run(&mut cargo(&["build", "--locked", "--workspace", "--bins", "--tests"]))?;
    let (programs, mut suite) = (target()?.join("debug"), tools::console("e2e")?);
    suite.env("AFK_BIN", programs.join("afk")).env("AFK_STAGE", programs.join("afk-stage"));
    suite.env("CHROMIUM", std::env::var_os("CHROMIUM").map_or_else(|| program("chromium"), Into::into));
    run(suite.args(filter.iter().flat_map(|filter| ["--pass-with-no-tests", "--grep", filter])))
}
