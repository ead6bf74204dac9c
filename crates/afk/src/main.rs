//! The `afk` command: reads the environment, wires the libraries together, and picks the exit code.

mod background;
mod browser;
mod cli;
mod commands;
mod context;
mod driving;
mod failure;
mod serving;
mod signals;
mod ui;

use std::process::ExitCode;

use context::Context;
use failure::{Exit, Failure};
use tokio::runtime::Builder;

fn main() -> ExitCode {
    let first_argument = std::env::args_os().nth(1).unwrap_or_default();
    if first_argument == afk_daemon::BACKGROUND {
        return finish(background::run(), false);
    }
    let played = match first_argument.to_str().unwrap_or_default() {
        afk_tools::attachment::PDF_READER => Some(afk_tools::attachment::read_pdf()),
        other => afk_workspace::warden::play(other),
    };
    if let Some(played) = played {
        return finish(played.map(|()| Exit::Done).map_err(Failure::from), false);
    }
    let (command, shared) = cli::parse();
    let json = shared.json || command.prints_json();
    finish(run(command, shared), json)
}

fn run(command: cli::Command, shared: cli::Shared) -> Result<Exit, Failure> {
    let context = Context::capture(shared)?;
    block_on(command.serves(), command.run(&context))
}

fn block_on(hosts_many: bool, work: impl Future<Output = Result<Exit, Failure>>) -> Result<Exit, Failure> {
    // For one session, a pool would only slow the start. With many, starting a process must not hold the others up.
    let runtime = match hosts_many {
        true => Builder::new_multi_thread().worker_threads(2).enable_all().build()?,
        false => Builder::new_current_thread().enable_all().build()?,
    };
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome
}

fn finish(outcome: Result<Exit, Failure>, json: bool) -> ExitCode {
    let exit = outcome.unwrap_or_else(|failure| failure.report(json));
    ExitCode::from(exit.code())
}
