//! The project's own tasks. Run them as `cargo xtask TASK`.

#![expect(clippy::print_stdout, clippy::disallowed_methods, reason = "this is a program, not a library")]

mod bench;
mod cargo;
mod demo;
mod suites;
mod tools;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the tests that need only Rust, git and Node
    Test {
        /// Only tests whose name holds this
        filter: Option<String>,
    },
    /// Run the tests under each sandbox backend, and those that need PostgreSQL, npm, pip or a registry
    E2e {
        /// Also a real model server, real projects and many more kills
        #[arg(long)]
        full: bool,
        /// Only tests whose name holds this
        filter: Option<String>,
    },
    /// Take a sample project down the line with a scripted model
    Demo,
    /// Race afk against other agent programs, and its line against plain git
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test { filter } => suites::test(filter.as_deref()),
        Task::E2e { full, filter } => suites::e2e(full, filter.as_deref()),
        Task::Demo => demo::run(),
        Task::Bench(args) => bench::run(&args),
    }
}
