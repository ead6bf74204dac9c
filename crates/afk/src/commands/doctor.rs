use std::collections::BTreeSet;
use std::sync::Arc;

use afk_config::{Config, Role};
use afk_daemon::{DaemonError, LocalDaemon, Wish};
use afk_llm::{Model, ModelError};
use afk_protocol::text::plain;
use afk_session::AccessError;
use afk_workspace::git::Git;
use afk_workspace::{gaps, host_program};
use serde::Serialize;
use serde_json::json;

use crate::ui::{self, style};
use crate::{Context, Exit, Failure};

/// Check that afk can work here, and say what the sandbox cannot enforce
///
/// Sends nothing to any model. Exits with code 1 if a check fails.
#[derive(clap::Args)]
pub(crate) struct Args {}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pass,
    Warn,
    Fail,
}

struct Finding {
    status: Status,
    message: String,
    suggestions: Vec<String>,
}

impl Finding {
    fn pass(message: impl Into<String>) -> Self {
        Self { status: Status::Pass, message: message.into(), suggestions: Vec::new() }
    }

    fn warn(message: impl Into<String>, suggestions: Vec<String>) -> Self {
        Self { status: Status::Warn, message: message.into(), suggestions }
    }

    fn fail(error: impl Into<Failure>) -> Self {
        let Failure { message, hint, .. } = error.into();
        Self { status: Status::Fail, message, suggestions: hint.into_iter().collect() }
    }
}

pub(crate) async fn run(_: Args, context: &Context) -> Result<Exit, Failure> {
    let findings = examine(context).await;
    let status = findings.iter().map(|(_, finding)| finding.status).max().unwrap_or(Status::Pass);
    if context.json {
        let check = |(label, finding): &(&str, Finding)| {
            let Finding { status, message, suggestions } = finding;
            json!({
                "id": label.to_lowercase(),
                "label": label,
                "status": status,
                "message": message,
                "suggestions": suggestions,
            })
        };
        ui::json(&json!({"status": status, "checks": findings.iter().map(check).collect::<Vec<_>>()}));
    } else {
        for (label, finding) in &findings {
            let mark = match finding.status {
                Status::Pass => style("✓").green(),
                Status::Warn => style("!").yellow(),
                Status::Fail => style("✗").red(),
            };
            ui::out(format!("{mark} {label:<9} {}", plain(&finding.message)));
            finding
                .suggestions
                .iter()
                .for_each(|line| ui::out(format!("{:12}{}", "", style(plain(line)).dim())));
        }
    }
    Ok(if status == Status::Fail { Exit::Failed } else { Exit::Done })
}

/// Stops early only where later checks cannot be made without the failed one.
async fn examine(context: &Context) -> Vec<(&'static str, Finding)> {
    let config = match context.quiet_config() {
        Ok(config) => config,
        Err(failure) => return vec![("Settings", Finding::fail(failure))],
    };
    let git = async { Git::new(&config)?.version().await }.await;
    let bash = host_program("bash", &config).map(|path| path.display().to_string());
    let mut findings = vec![
        ("Settings", settings(&config)),
        ("Trust", trust(&config)),
        ("Git", git.map_or_else(Finding::fail, Finding::pass)),
        ("Shell", bash.map_or_else(Finding::fail, Finding::pass)),
    ];

    let has_network = config.settings.runtime.sandbox.grants(Role::Agent).has_network();
    match context.store().await.and_then(|store| context.daemon(config, &store, Arc::new(|_| ()))) {
        Ok(daemon) => findings.extend([
            ("Store", Finding::pass(context.dirs.data.display().to_string())),
            ("Model", model(&daemon)),
            ("Runtimes", runtimes(&daemon).await),
            ("Plugins", plugins(&daemon)),
            ("Workflow", workflow(&daemon)),
            ("Sandbox", sandbox(&daemon, has_network).await),
        ]),
        Err(failure) => findings.push(("Store", Finding::fail(failure))),
    }
    findings
}

fn settings(config: &Config) -> Finding {
    let grants = Role::ALL.map(|role| config.settings.runtime.sandbox.grants(role));
    let paths =
        grants.iter().flat_map(|grants| grants.read.iter().chain(&grants.write).chain(&grants.sockets));
    let missing: BTreeSet<_> =
        paths.filter(|path| !config.dirs.expand(path, &config.project.root).exists()).collect();
    let missing = missing.iter().map(|path| format!("{} is granted, but does not exist", path.display()));
    let problems: Vec<String> = config.warnings.iter().cloned().chain(missing).collect();
    if !problems.is_empty() {
        return Finding::warn("some have no effect", problems);
    }
    let files = [config.dirs.user_settings(), config.project.settings_path()];
    let found: Vec<String> =
        files.iter().filter(|path| path.exists()).map(|path| path.display().to_string()).collect();
    Finding::pass(if found.is_empty() { "the defaults".to_owned() } else { found.join(", ") })
}

fn trust(config: &Config) -> Finding {
    match config.withheld_keys() {
        Some(keys) => Finding::warn(
            format!("ignored until trusted: {keys}"),
            vec!["review them with `afk trust`".to_owned()],
        ),
        None => Finding::pass("nothing in this project is waiting for it"),
    }
}

fn model(daemon: &LocalDaemon) -> Finding {
    let (config, engine) = (daemon.config(), daemon.engine(&Wish::default(), None));
    let model = match engine {
        Ok(engine) if !engine.runtime.is_native() => {
            return Finding::pass(engine.runtime.with(&engine.model));
        }
        Ok(engine) => Model::choose(config, Some(&engine.model)).map_err(DaemonError::from),
        Err(error) => Err(error),
    };
    let model = match model {
        Ok(model) => model,
        // One can still be named with --model.
        Err(error @ DaemonError::Model(ModelError::NoModel)) => {
            return Finding { status: Status::Warn, ..Finding::fail(error) };
        }
        Err(error) => return Finding::fail(error),
    };
    let key = model
        .connection
        .credential
        .as_ref()
        .map_or("no key".to_owned(), |key| format!("the key from {}", key.source));
    let mut finding = Finding::pass(format!("{} at {}, with {key}", model.name, model.connection.host()));
    if model.facts.price.is_none() {
        finding.suggestions.push(format!("its cost is unknown until you set models.{}.price", model.name));
    }
    finding
}

/// One that is not installed is no fault. If it is the one in use, the check of the model has failed.
async fn runtimes(daemon: &LocalDaemon) -> Finding {
    let (mut found, mut notes, mut status) = (vec!["native".to_owned()], Vec::new(), Status::Pass);
    for program in daemon.config().programs() {
        match daemon.examine(&program).await {
            Ok(account) => {
                found.push(program.name.to_string());
                notes.push(format!("{}: {account}", program.name));
            }
            Err(error @ DaemonError::Runtime(AccessError::NotInstalled { .. })) => {
                notes.push(error.to_string())
            }
            Err(error) => {
                status = Status::Warn;
                notes.push(format!("{}: {error}", program.name));
            }
        }
    }
    Finding { status, message: found.join(", "), suggestions: notes }
}

fn plugins(daemon: &LocalDaemon) -> Finding {
    let names: Vec<String> = daemon.workflows().into_iter().map(|offer| offer.name).collect();
    let problem = |name: &String| Some(format!("{name}: {}", daemon.workflow(Some(name), &[]).err()?));
    match names.iter().filter_map(problem).collect::<Vec<_>>() {
        problems if problems.is_empty() => Finding::pass(format!("the workflows {}", names.join(", "))),
        problems => Finding::warn("some workflows cannot be used", problems),
    }
}

fn workflow(daemon: &LocalDaemon) -> Finding {
    let loaded = daemon.workflow(None, &[]).and_then(|(workflow, passed_over)| {
        daemon.engine(&Wish::default(), None).map_or(Ok(()), |own| daemon.require_roles(&workflow, &own))?;
        Ok((workflow.name, passed_over))
    });
    match loaded {
        Ok((name, passed_over)) if passed_over.is_empty() => Finding::pass(name),
        Ok((name, passed_over)) => Finding::warn(name, passed_over),
        Err(error) => Finding::fail(error),
    }
}

async fn sandbox(daemon: &LocalDaemon, has_network: bool) -> Finding {
    let started = match daemon.try_sandbox().await {
        Ok(started) => started,
        Err(error) => return Finding::fail(error),
    };
    let Some(backend) = started.backend else {
        let advice =
            "turn it on with `afk config unset runtime.sandbox.level`, adding --project if it is set there";
        return Finding::warn(
            "off: commands can reach all your files and credentials",
            vec![advice.to_owned()],
        );
    };
    let passed_over = started.passed_over.iter().map(|reason| format!("Passed over {reason}"));
    let gaps = gaps(backend).into_iter().map(|gap| format!("Not enforced: {gap}"));
    let network = if has_network { "full" } else { "none" };
    Finding {
        suggestions: passed_over.chain(gaps).collect(),
        ..Finding::pass(format!("{}, network {network}", backend.name()))
    }
}
