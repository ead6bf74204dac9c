//! Pipelines that are programs.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use afk_protocol::workflow::{Course, Entry, Program, Workflow};
use afk_workflow::{Heard, Next, PluginRef, Replay, WorkflowError, load};
use serde_json::{Value, json};

use crate::project::{Project, TASK, assert_has, checks};

fn project(pipeline: Value) -> Project {
    let project =
        Project::new(json!({ "plugins": ["p"], "workflow": { "pipeline": "own", "options": { "a": 1 } } }));
    project.plugin("p", json!({ "name": "p", "pipelines": [pipeline] }));
    project
}

fn workflow(max_steps: u32) -> Workflow {
    Workflow { max_steps, ..project(json!({ "name": "own", "command": "x" })).load().workflow }
}

fn program_of(workflow: &Workflow) -> &Program {
    let Course::Program(program) = &workflow.course else { panic!("not a program") };
    program
}

fn call(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }).to_string()
}

/// What comes of a program that says this line over and over.
fn repeat(workflow: &Workflow, journal: &[Entry], line: &str) -> Result<Next, WorkflowError> {
    let mut replay = Replay::new(workflow, program_of(workflow), TASK, journal);
    loop {
        if let Heard::Next(next) = replay.hear(line)? {
            return Ok(next);
        }
    }
}

fn entry(next: Next, route: Option<&str>) -> Entry {
    match next {
        Next::Turn { assignment, .. } => {
            Entry::Turn { assignment, output: "Said".into(), route: route.map(Into::into) }
        }
        Next::Checks => checks(1),
        Next::Note(entry) => entry,
        other => panic!("no step: {other:?}"),
    }
}

fn is_stop(next: Result<Next, WorkflowError>, id: &str) -> bool {
    matches!(next, Ok(Next::Stop(reason)) if reason.id == id)
}

#[test]
fn a_command_knows_its_folder_and_options() {
    let project = project(json!({ "name": "own", "command": "./run --data=${pluginRoot}/d 'a b'" }));
    let options = [("b", "[2]"), ("c", "text")].map(|(key, value)| (key.to_owned(), value.to_owned()));
    let workflow = load(project.sources(), None, &options).unwrap().workflow;
    let (program, root) = (program_of(&workflow), project.root.display());
    assert_eq!(program.argv, [format!("{root}/p/run"), format!("--data={root}/p/d"), "a b".into()]);
    assert_eq!(program.options, r#"{"a":1,"b":[2],"c":"text"}"#);
}

#[test]
fn a_module_is_refused_with_what_to_write_instead() {
    assert_has(&project(json!({ "name": "own", "module": "x.js" })).refusal(), "\"command\"");
}

#[test]
fn a_program_that_breaks_the_protocol_is_told_how() {
    let workflow = workflow(5);
    for (line, cause) in [
        ("hello".to_owned(), "not JSON"),
        ("[]".to_owned(), "neither a call"),
        (json!({ "id": "run", "error": { "message": "boom" } }).to_string(), "failed: boom"),
        (json!({ "id": "run", "result": { "stopReason": "odd" } }).to_string(), "stop reason `odd`"),
        (
            json!({ "id": "run", "result": { "stopReason": "completed" } }).to_string(),
            "where the journal has",
        ),
        (call("agent.ran", json!({})), "did you mean `agent.run`?"),
        (call("agent.run", json!({})), "missing field `prompt`"),
        (call("agent.run", json!({ "prompt": "Go", "role": "ghost" })), "unknown role `ghost`"),
        (call("agent.run", json!({ "prompt": "Go" })), "where the journal has a run of the checks"),
    ] {
        assert_has(&repeat(&workflow, &[checks(0)], &line).unwrap_err().to_string(), cause);
    }
}

#[test]
fn no_loop_of_calls_goes_on_for_ever() {
    let workflow = workflow(2);
    let notification = json!({ "method": "event.emit", "params": { "message": "Hi" } }).to_string();
    let turn = call("agent.run", json!({ "prompt": "Go" }));
    for (line, allowed) in [(turn, 2), (call("checks.run", json!({})), 6), (notification, 30)] {
        let mut journal = Vec::new();
        for _ in 0..allowed {
            journal.push(entry(repeat(&workflow, &journal, &line).unwrap(), None));
        }
        let next = repeat(&workflow, &journal, &line);
        assert!(next.is_err() || is_stop(next, "max_steps"));
        journal.push(Entry::Renewed);
        entry(repeat(&workflow, &journal, &line).unwrap(), None);
    }
}

#[test]
fn a_programs_judge_is_reminded_and_the_program_hears_only_the_choice() {
    let (workflow, mut journal) = (workflow(5), Vec::new());
    let line = call("agent.run", json!({ "prompt": "Good?", "routes": [{ "id": "yes" }] }));
    for _ in 0..2 {
        journal.push(entry(repeat(&workflow, &journal, &line).unwrap(), None));
    }
    assert!(is_stop(repeat(&workflow, &journal, &line), "invalid_judge_decision"));
    journal.push(Entry::Renewed);
    journal.push(entry(repeat(&workflow, &journal, &line).unwrap(), Some("yes")));
    let answer = json!({ "jsonrpc": "2.0", "id": 7, "result": { "output": "Said", "route": "yes" } });
    let heard = Replay::new(&workflow, program_of(&workflow), TASK, &journal).hear(&line);
    assert_eq!(heard, Ok(Heard::Send(answer.to_string())));
}

#[expect(clippy::disallowed_methods, reason = "the test has to find Node.js")]
fn step(workflow: &Workflow, journal: &[Entry], home: &Path) -> Next {
    let program = program_of(workflow);
    let mut command = Command::new(&program.argv[0]);
    command.args(&program.argv[1..]).current_dir(home).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.env_clear().env("HOME", home).env("PATH", std::env::var_os("PATH").unwrap_or_default());
    let mut child = command.spawn().expect("`node` must be installed");
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("pipes");
    let mut replay = Replay::new(workflow, program, TASK, journal);
    writeln!(input, "{}", replay.opening()).expect("it listens");
    let next = BufReader::new(output).lines().map_while(Result::ok).find_map(|line| {
        match replay.hear(&line).expect("it keeps to the protocol") {
            Heard::Send(answer) => writeln!(input, "{answer}").expect("it listens"),
            Heard::Nothing => {}
            Heard::Next(next) => return Some(next),
        }
        None
    });
    drop(input);
    child.wait().expect("it ends with its input");
    next.expect("a step")
}

#[test]
fn the_example_tries_again_until_the_checks_pass() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/custom-pipeline-plugin");
    let mut project = Project::new(json!({}));
    project.plugins.push(PluginRef::Path { path: example.into() });
    project.outside.push(example.into());
    let loaded = project.load();
    assert_eq!(loaded.warnings, [""; 0]);
    let (mut journal, mut exits) = (Vec::new(), [1, 1, 0].into_iter());
    let reason = loop {
        journal.push(match step(&loaded.workflow, &journal, &project.root) {
            Next::Stop(reason) => break reason,
            Next::Checks => checks(exits.next().unwrap()),
            next => entry(next, None),
        });
    };
    assert_eq!((reason.id.as_str(), journal.len()), ("completed", 8));
}
