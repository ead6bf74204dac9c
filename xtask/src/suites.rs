//! The test suites, and what each one needs.

use std::process::Command;

use afk_testkit::Postgres;
use anyhow::Result;

use crate::cargo::{cargo, run};
use crate::tools;

const BACKENDS: &[&str] = if cfg!(target_os = "linux") { &["bwrap", "landlock"] } else { &["sandbox-exec"] };

/// Always over the whole workspace, so that every suite uses the same build of the dependencies.
fn cargo_test(arguments: &[&str], filter: Option<&str>) -> Command {
    let mut command = cargo(&["test", "--locked", "--workspace", "--no-fail-fast"]);
    command.args(arguments).args(filter).env_remove("AFK_TEST_SANDBOX").env_remove("AFK_TEST_POSTGRES");
    command
}

pub(crate) fn test(filter: Option<&str>) -> Result<()> {
    run(&mut cargo_test(&[], filter))
}

pub(crate) fn e2e(is_full: bool, filter: Option<&str>) -> Result<()> {
    tools::npm("aimock", &["@copilotkit/aimock@1.44.0"])?;
    if is_full {
        tools::llama()?;
    }

    println!("The store, on PostgreSQL");
    let postgres = Postgres::start();
    run(cargo_test(&["--test", "store"], filter).env("AFK_TEST_POSTGRES", postgres.url()))?;
    drop(postgres);

    let features = if is_full { "afk/e2e-full" } else { "afk/e2e" };
    for backend in BACKENDS {
        println!("afk, under {backend}");
        let mut suite = cargo_test(&["--test", "it", "--features", features], filter);
        run(suite.env("AFK_TEST_SANDBOX", backend).env("AFK_TEST_TOOLS", tools::folder()?))?;
    }
    Ok(())
}
