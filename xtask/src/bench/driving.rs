//! What afk adds to another runtime's own time and memory.

use std::path::Path;

use afk_testkit::{DUMMY_KEY, Peer, World};
use anyhow::Result;
use serde_json::json;

use super::race::{STEPS, Track};
use super::racers::{Racer, Way};
use super::report::{heading, row};
use super::{median, memory};

pub(super) fn run(racers: &[&Racer], afk: &Path, modules: &Path, runs: usize) -> Result<()> {
    let mut figures = Vec::new();
    for racer in racers {
        if let Some(peer) = Peer::ALL.iter().find(|peer| peer.name == racer.name) {
            figures.push((peer.name, measure(racer, &peer.program(modules), afk, modules, runs)?));
        }
    }
    let cells =
        |cell: &dyn Fn([f64; 3]) -> String| figures.iter().map(|(_, all)| cell(*all)).collect::<Vec<_>>();
    let verdict = |is_met: bool| if is_met { "" } else { " MISSED" };
    heading(figures.iter().map(|(name, _)| (*name).to_owned()).collect());
    row("50 steps alone, ms", cells(&|[alone, ..]| format!("{alone:.0}")));
    row("Driven by afk, ms", cells(&|[_, driven, _]| format!("{driven:.0}")));
    row(
        "Ratio (target 1.10)",
        cells(&|[alone, driven, _]| format!("{:.2}{}", driven / alone, verdict(driven <= alone * 1.1))),
    );
    row("afk's memory, MB (target 25)", cells(&|[.., own]| format!("{own:.1}{}", verdict(own <= 25.0))));
    Ok(())
}

fn measure(racer: &Racer, program: &Path, afk: &Path, modules: &Path, runs: usize) -> Result<[f64; 3]> {
    let world = || {
        let mut world = World::new(afk);
        world.commit(&[("README.md", "# Sample\n")]);
        world.set("ANTHROPIC_API_KEY", DUMMY_KEY);
        world
    };
    let (model, driver) =
        (if racer.name == "claude" { "anthropic/scripted" } else { "openai/scripted" }, world());
    let runtime = json!({"name": racer.name, "command": {"command": program}, "model": model});
    driver.write("../.config/afk-dev/config.json", json!({"runtime": runtime}).to_string());
    let command = |world: &World, _: &Path, _: Way| world.afk_command(&["chat", "Run the steps."]);
    let driven = Track { racer: &Racer { command, ..*racer }, world: driver, modules };
    let alone = Track { racer, world: world(), modules };

    // The first start in a new home makes databases and caches.
    let round = |_| Ok([alone.echo(STEPS, None)?.whole_ms, driven.echo(STEPS, None)?.whole_ms]);
    round(0)?;
    let times = (0..runs).map(round).collect::<Result<Vec<_>>>()?;
    let [alone, driven_ms] = [0, 1].map(|side| median(times.iter().map(|pair| pair[side])));
    Ok([alone, driven_ms, driven.echo(STEPS, Some(memory::of_afk))?.peak_mb])
}
