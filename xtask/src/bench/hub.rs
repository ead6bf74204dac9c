//! `afk web`: its start and memory against `codex app-server`, and its latency under load.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use afk_testkit::{Api, Hub, Step, World};
use anyhow::{Context, Result};
use jiff::Timestamp;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::racers::{Way, codex};
use super::report::{against, heading, row};
use super::scale::long_session;
use super::{median, memory, millis};

const MODEL: [&str; 2] = ["--model", "openai/scripted"];
const FEW: usize = 20;
const MANY: usize = 200;
/// Each of the many writes fifty words a second, for three seconds in each of its turns.
const PACE: Duration = Duration::from_millis(20);
const WORDS: usize = 150;
const TURNS: usize = 5;

pub(super) fn run(afk: &Path, modules: &Path, runs: usize) -> Result<()> {
    let own: Vec<[f64; 2]> = (0..runs).map(|_| few_sessions(afk)).collect();
    let peer = (0..runs).map(|_| few_threads(afk, modules)).collect::<Result<Vec<_>>>()?;
    let figure = |samples: &[[f64; 2]], place: usize| median(samples.iter().map(|sample| sample[place]));
    let Load { peak_mb, latencies } = load(afk);
    heading(["afk web", "codex", "ratio", "target"].map(str::to_owned).into());
    for (label, own, peer, factor) in [
        ("Ready, ms", figure(&own, 0), figure(&peer, 0), 2.0),
        ("With 20 sessions, MB", figure(&own, 1), figure(&peer, 1), 4.0),
        ("200 streaming (codex: 20 idle), MB", peak_mb, figure(&peer, 1), 1.0),
    ] {
        row(
            label,
            [own, peer].map(|value| format!("{value:.1}")).into_iter().chain(against(peer, own, factor)),
        );
    }

    heading(["events", "median", "95th", "target"].map(str::to_owned).into());
    let [middle, high] = [50, 95].map(|percent| latencies[latencies.len() * percent / 100]);
    let target = format!("50{}", if high > 50.0 { " MISSED" } else { "" });
    row(
        "Event to follower, ms",
        [latencies.len().to_string(), format!("{middle:.1}"), format!("{high:.1}"), target],
    );

    heading(["50", "50,000"].map(str::to_owned).into());
    row(
        "Open a transcript, by events, ms",
        [50, 50_000].map(|events| format!("{:.1}", opening(afk, events, runs))),
    );
    Ok(())
}

fn project(afk: &Path) -> World {
    let world = World::new(afk);
    world.commit(&[("README.md", "A project.\n")]);
    world
}

/// The time until a started hub has answered, and its memory once each of a few sessions has had a turn.
fn few_sessions(afk: &Path) -> [f64; 2] {
    let mut hub = Hub::start(&project(afk), &MODEL);
    hub.stop(Signal::TERM);
    let started = Instant::now();
    hub.start_again();
    hub.api.get("/me");
    let ready = millis(started.elapsed());
    hub.world.model.script_on("Hello", [Step::say("Hello to you.")]);
    for _ in 0..FEW {
        hub.api.reaches(&hub.api.talk("Hello"), "idle");
    }
    [ready, settled_memory()]
}

fn settled_memory() -> f64 {
    thread::sleep(Duration::from_secs(1));
    memory::in_use()
}

/// The peer's server, which speaks JSON-RPC on its standard streams.
struct AppServer {
    child: Child,
    lines: std::io::Lines<BufReader<ChildStdout>>,
}

impl AppServer {
    fn start(world: &World, modules: &Path) -> Result<Self> {
        let mut command = codex(world, modules, Way::Server);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        let mut server = Self { child, lines };
        server.call("initialize", json!({"clientInfo": {"name": "bench", "version": "1"}}))?;
        Ok(server)
    }

    fn stop(mut self) -> Result<()> {
        drop(self.child.stdin.take());
        self.child.wait()?;
        memory::end_leftovers();
        Ok(())
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let input = self.child.stdin.as_mut().context("no input")?;
        input.write_all(
            format!("{}\n", json!({"id": method, "method": method, "params": params})).as_bytes(),
        )?;
        let answer = self.wait_for(|message| message["id"] == method)?;
        answer.get("result").cloned().with_context(|| format!("codex refused {method}: {answer}"))
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        let mut messages =
            self.lines.by_ref().map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
        messages.find(is_wanted).context("codex app-server has ended")
    }
}

fn few_threads(afk: &Path, modules: &Path) -> Result<[f64; 2]> {
    let world = project(afk);
    // The first start makes its home folder, as afk's first made the store.
    AppServer::start(&world, modules)?.stop()?;
    let started = Instant::now();
    let mut server = AppServer::start(&world, modules)?;
    let ready = millis(started.elapsed());
    world.model.script(vec![Step::say("Hello to you."); FEW]);
    for _ in 0..FEW {
        let thread = server.call("thread/start", json!({"model": "scripted"}))?["thread"]["id"].clone();
        server
            .call("turn/start", json!({"threadId": thread, "input": [{"type": "text", "text": "Hello"}]}))?;
        server.wait_for(|message| message["method"] == "turn/completed")?;
    }
    anyhow::ensure!(world.model.steps_left() == 0, "codex did not take its turns");
    let in_use = settled_memory();
    server.stop()?;
    Ok([ready, in_use])
}

struct Load {
    peak_mb: f64,
    /// In milliseconds, sorted.
    latencies: Vec<f64>,
}

/// Every session has a follower, and the first has a second one that reads nothing. In each turn, a tenth of them
/// also change a file with a sandboxed command, and so take two snapshots.
fn load(afk: &Path) -> Load {
    let mut hub = Hub::start(&project(afk), &MODEL);
    let (api, server, is_over) = (hub.api.clone(), hub.server().child().id(), AtomicBool::new(false));
    hub.world.model.script_on("Hello", [Step::say("Hello to you.")]);
    hub.world.model.script_on("Write", [Step::Paced("word ".repeat(WORDS), PACE)]);
    let edit = Step::bash("date +%N > \"edited-$((RANDOM % 100))\"");
    hub.world.model.script_on("Edit", [edit, Step::Paced("word ".repeat(WORDS), PACE)]);
    let sessions: Vec<String> = (0..MANY).map(|_| api.talk("Hello")).collect();
    let _stalled = api.follow(&format!("{}/events", sessions[0]));

    thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let samples = std::iter::repeat_with(|| memory::of(server)).inspect(|_| thread::sleep(PACE * 5));
            samples.take_while(|_| !is_over.load(Ordering::Relaxed)).fold(0.0, f64::max)
        });
        let start = |(number, session)| {
            // Over the length of one turn, so that turns begin and end all the time.
            thread::sleep(PACE * WORDS as u32 / MANY as u32);
            let api = &api;
            scope
                .spawn(move || work_and_follow(api, session, if number % 10 == 0 { "Edit" } else { "Write" }))
        };
        let followers: Vec<_> = sessions.iter().map(String::as_str).enumerate().map(start).collect();
        let mut latencies: Vec<f64> =
            followers.into_iter().flat_map(|follower| follower.join().unwrap_or_default()).collect();
        latencies.sort_by(f64::total_cmp);
        is_over.store(true, Ordering::Relaxed);
        Load { peak_mb: sampler.join().unwrap_or(f64::NAN), latencies }
    })
}

/// For each event, the time from just before it was stored until the follower had it.
fn work_and_follow(api: &Api, session: &str, task: &str) -> Vec<f64> {
    let after = api.reaches(session, "idle")["seq"].clone();
    // This program shares the processors with afk, so it parses only what it measures.
    let frames = api.follow_unparsed(&format!("{session}/events?after={after}"));
    let frames = frames
        .filter(|frame| frame.starts_with(r#"{"type":"event""#))
        .flat_map(|frame| frame.parse::<Value>());
    let (mut latencies, mut turns) = (Vec::new(), 0);
    thread::scope(|scope| {
        scope.spawn(|| (0..TURNS).for_each(|_| drop(api.submit(session, task))));
        for frame in frames {
            let stored = frame["event"]["at"].as_str().and_then(|at| at.parse::<Timestamp>().ok());
            latencies
                .extend(stored.map(|stored| Timestamp::now().duration_since(stored).as_secs_f64() * 1e3));
            turns += usize::from(frame["event"]["end"]["state"] == "completed");
            if turns == TURNS {
                break;
            }
        }
    });
    latencies
}

/// What the console asks for when it opens a session: its state, its last events, and a stream from there.
fn opening(afk: &Path, events: usize, runs: usize) -> f64 {
    let hub = Hub::start(&long_session(afk, events), &MODEL);
    let session =
        format!("/sessions/{}", hub.api.get("/sessions")["items"][0]["id"].as_str().unwrap_or_default());
    let open = |_| {
        let started = Instant::now();
        hub.api.get(&session);
        let seq = &hub.api.get(&format!("{session}/transcript?limit=50"))["seq"];
        hub.api.follow(&format!("{session}/events?after={seq}")).next();
        millis(started.elapsed())
    };
    median((0..runs * 5).map(open))
}
