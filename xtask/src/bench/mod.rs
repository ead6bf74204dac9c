//! Speed as ratios from one run. The method is in `docs/performance.md`.

mod driving;
mod hub;
mod line;
mod memory;
mod race;
mod racers;
mod repl;
mod report;
mod scale;

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{build_afk, run as run_command};
use crate::tools;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these peers: claude, codex, opencode, pi; or none
    peers: Vec<String>,
    /// Only these parts
    #[arg(long, value_enum, value_delimiter = ',')]
    only: Vec<Part>,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Set on the second start, inside the namespaces: the afk binary and the peers' packages
    #[arg(long, hide = true, num_args = 2)]
    inside: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Agent,
    Repl,
    Scale,
    Line,
    Hub,
    Runtimes,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let is_wanted = |name: &str| args.peers.is_empty() || args.peers.iter().any(|wanted| wanted == name);
    let [afk, modules] = &args.inside[..] else {
        return isolate();
    };
    let racers: Vec<_> =
        racers::ALL.iter().filter(|racer| racer.package.is_none() || is_wanted(racer.name)).collect();
    let (runs, is_due) = (args.runs.into(), |part| args.only.is_empty() || args.only.contains(&part));
    if is_due(Part::Agent) {
        report::print(&race::run(&racers, afk, modules, runs)?);
    }
    if is_due(Part::Repl) {
        repl::run(&racers, afk, modules, runs);
    }
    if is_due(Part::Scale) {
        scale::run(afk, runs);
    }
    if is_due(Part::Line) {
        line::run(afk, runs);
    }
    if is_due(Part::Runtimes) {
        driving::run(&racers, afk, modules, runs)?;
    }
    if is_due(Part::Hub) {
        hub::run(afk, modules, runs)?;
    }
    Ok(())
}

/// Starts again where there is only loopback, so that no peer can call home, and only our own processes, so that
/// all of them can be counted.
fn isolate() -> Result<()> {
    let afk = build_afk(true)?;
    let packages: Vec<&str> = racers::ALL.iter().filter_map(|racer| racer.package).collect();
    let modules = tools::npm("peers", &packages)?;

    let mut bwrap = Command::new("bwrap");
    bwrap.args([
        "--dev-bind",
        "/",
        "/",
        "--proc",
        "/proc",
        "--unshare-net",
        "--unshare-pid",
        "--die-with-parent",
    ]);
    bwrap.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    bwrap.arg(std::env::current_exe()?).args(std::env::args_os().skip(1));
    run_command(bwrap.arg("--inside").args([afk, modules]))
}

fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut sorted: Vec<f64> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
}

fn millis(duration: std::time::Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
