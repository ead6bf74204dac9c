//! Playing the same scripts to each racer, and timing the gaps from the model's side.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use afk_testkit::{Request, Step, World};
use anyhow::{Result, ensure};

use super::racers::{Racer, Way};
use super::{median, memory, millis};

pub(super) const STEPS: usize = 50;
const LONG_STEPS: usize = 500;
const FLOOD: &str = "head -c 200000000 /dev/zero | tr '\\0' x | fold -w 100";

pub(super) struct Figures {
    pub name: &'static str,
    pub is_afk: bool,
    pub first_request_ms: f64,
    pub step_ms: f64,
    pub late_step_ms: f64,
    pub peak_mb: f64,
    /// Measured for afk only, and held against the peers' ordinary peak.
    pub flooded_peak_mb: f64,
    pub first_request_bytes: usize,
    pub broken_prefixes: usize,
    pub extra_requests: usize,
}

pub(super) struct Played {
    /// From the start of the process to its end.
    pub whole_ms: f64,
    started: Instant,
    turns: Vec<Arc<Request>>,
    extra_requests: usize,
    pub peak_mb: f64,
}

impl Played {
    /// From the end of each reply to the start of the next request.
    fn gaps_ms(&self) -> Vec<f64> {
        self.turns.windows(2).map(|pair| millis(pair[1].arrived - pair[0].answered)).collect()
    }
}

/// Gives the megabytes in use.
type Gauge = fn() -> f64;

pub(super) struct Track<'a> {
    pub racer: &'a Racer,
    pub world: World,
    pub modules: &'a Path,
}

impl Track<'_> {
    fn play(&self, steps: Vec<Step>, gauge: Option<Gauge>) -> Result<Played> {
        let (world, expected) = (&self.world, steps.len() + 1);
        let earlier = world.model.requests().len();
        world.model.script(steps.into_iter().chain([Step::say("Done.")]));
        let log = File::create(world.path("../output.log"))?;
        let mut command = (self.racer.command)(world, self.modules, Way::Headless);
        command.stdout(log.try_clone()?).stderr(log);

        let started = Instant::now();
        let (mut child, mut peak_mb) = (command.spawn()?, 0.0);
        while let Some(gauge) = gauge
            && child.try_wait()?.is_none()
        {
            peak_mb = gauge().max(peak_mb);
            std::thread::sleep(Duration::from_millis(5));
        }
        let (status, whole_ms) = (child.wait()?, millis(started.elapsed()));
        memory::end_leftovers();

        let (turns, extra): (Vec<_>, Vec<_>) =
            world.model.requests().into_iter().skip(earlier).partition(|request| request.is_turn);
        ensure!(
            status.success() && turns.len() == expected,
            "{} failed:\n{}",
            self.racer.name,
            world.read("../output.log")
        );
        Ok(Played { whole_ms, started, turns, extra_requests: extra.len(), peak_mb })
    }

    pub(super) fn echo(&self, steps: usize, gauge: Option<Gauge>) -> Result<Played> {
        self.world.write("steps.txt", "");
        let played = self
            .play((0..steps).map(|step| Step::bash(&format!("echo {step} >> steps.txt"))).collect(), gauge)?;
        let expected: String = (0..steps).map(|step| format!("{step}\n")).collect();
        ensure!(self.world.read("steps.txt") == expected, "{} did not run each step once", self.racer.name);
        Ok(played)
    }

    fn measure(&self, runs: usize) -> Result<Figures> {
        let repeat =
            |play: &dyn Fn() -> Result<Played>| (0..runs).map(|_| play()).collect::<Result<Vec<_>>>();
        // The first start in a new home makes databases and caches.
        self.play(Vec::new(), None)?;
        let replies = repeat(&|| self.play(Vec::new(), None))?;
        let timed = repeat(&|| self.echo(STEPS, None))?;
        // Sampling memory slows a racer down, so it has runs of its own.
        let watched = repeat(&|| self.echo(STEPS, Some(memory::in_use)))?;
        let is_afk = self.racer.package.is_none();
        let flooded = if is_afk {
            repeat(&|| self.play(vec![Step::bash(FLOOD)], Some(memory::in_use)))?
        } else {
            Vec::new()
        };
        // A peer's long session takes up to a minute, which averages out noise by itself. afk's takes a second.
        let long = if is_afk {
            repeat(&|| self.echo(LONG_STEPS, None))?
        } else {
            vec![self.echo(LONG_STEPS, None)?]
        };

        Ok(Figures {
            name: self.racer.name,
            is_afk,
            first_request_ms: median(
                replies.iter().map(|played| millis(played.turns[0].arrived - played.started)),
            ),
            step_ms: median(timed.iter().map(|played| median(played.gaps_ms()))),
            late_step_ms: median(
                long.iter().map(|played| median(played.gaps_ms().split_off(LONG_STEPS - STEPS))),
            ),
            peak_mb: median(watched.iter().map(|played| played.peak_mb)),
            flooded_peak_mb: median(flooded.iter().map(|played| played.peak_mb)),
            first_request_bytes: replies[0].turns[0].bytes.len(),
            broken_prefixes: long[0].turns.windows(2).filter(|pair| !pair[1].extends(&pair[0])).count(),
            extra_requests: timed[0].extra_requests,
        })
    }
}

pub(super) fn run(racers: &[&Racer], afk: &Path, modules: &Path, runs: usize) -> Result<Vec<Figures>> {
    let measure = |racer: &&Racer| {
        println!("Racing {}", racer.package.unwrap_or(racer.name));
        let mut world = World::new(afk);
        world.use_program("node");
        world.commit(&[("README.md", "# Sample\n")]);
        Track { racer, world, modules }.measure(runs)
    };
    racers.iter().map(measure).collect()
}
