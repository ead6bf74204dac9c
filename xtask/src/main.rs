//! The project's own tasks. Run them as `cargo xtask TASK`.

#![expect(clippy::print_stdout, clippy::disallowed_methods, reason = "this is a program, not a library")]

mod bench;
mod cargo;
mod demo;
mod suites;
mod tools;
mod tour;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run the tests that need only Rust, git and Node
    Test {
        /// Only tests whose name holds this
        filter: Option<String>,
    },
    /// Run the tests under each sandbox backend, and those that need PostgreSQL, Chromium, npm, pip or a registry
    E2e {
        /// Also a real model server and mail server, real projects, and many more kills
        #[arg(long)]
        full: bool,
        /// Only tests whose name holds this
        filter: Option<String>,
    },
    /// Put the line through thousands of simulated histories, and twenty real runs through 200 kills
    Soak,
    /// Take a sample project down the line with a scripted model
    Demo {
        /// Serve the console instead, with several scripted sessions and runs in it
        #[arg(long)]
        tour: bool,
        /// The tour's; 0 takes any that is free
        #[arg(long, default_value_t = 0)]
        port: u16,
    },
    /// Race afk against other agent programs, and its line against plain git
    Bench(bench::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Test { filter } => suites::test(filter.as_deref()),
        Task::E2e { full, filter } => suites::e2e(full, filter.as_deref()),
        Task::Soak => suites::soak(),
        Task::Demo { tour: false, .. } => demo::run(),
        Task::Demo { port, .. } => tour::run(port),
        Task::Bench(args) => bench::run(&args),
    }
}
