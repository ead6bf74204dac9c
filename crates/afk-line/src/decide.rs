//! The line's rules: from a run and the outcome of its step, to the events that follow. Nothing here does I/O.

use afk_protocol::{
    Branch, Candidate, CheckResult, Exit, Landing, Proof, RunEvent, SessionCommand, Stage, TurnEnd,
};

use crate::{Built, Captured, Rebase, Run, briefs};

pub(crate) const MAX_REPAIRS: u32 = 3;
const MAX_REDERIVATIONS: u32 = 2;
const MAX_REBASES: u32 = 10;

/// A change to these would define the gate and the sandbox of later runs.
const OWN_SETTINGS: [&str; 2] = ["afk-dev.config.json", ".afk"];

type Events = Vec<RunEvent>;

pub(crate) fn enter(stage: Stage) -> RunEvent {
    RunEvent::Entered { stage }
}

fn failed(reason: String, retry: Stage) -> RunEvent {
    enter(Stage::Failed { reason, retry: Box::new(retry) })
}

fn needs_a_human(reason: String, retry: Stage) -> RunEvent {
    enter(Stage::NeedsAHuman { reason, retry: Box::new(retry) })
}

pub(crate) fn queued(run: &Run) -> Events {
    vec![enter(Stage::Workstation { then: briefs::task(run) })]
}

pub(crate) fn handed_in(run: &Run, candidate: Candidate) -> Events {
    let paths = run.spec.conflicts.clone();
    if paths.is_empty() {
        return vec![RunEvent::HandedIn(candidate), enter(Stage::Prove)];
    }
    let then = briefs::conflict(&Run { handed_in: Some(candidate.clone()), ..run.clone() }, &paths);
    vec![
        RunEvent::HandedIn(candidate.clone()),
        RunEvent::Conflicted { candidate, paths },
        enter(Stage::Workstation { then }),
    ]
}

pub(crate) fn prepared(run: &Run, then: &SessionCommand, failure: Option<CheckResult>) -> Events {
    match failure {
        // Once the checkout holds the agent's work, that may be the cause, and the gate will send it back.
        Some(CheckResult { command, exit, excerpt, .. }) if run.candidate.is_none() => {
            let reason = format!(
                "`{command}` failed on the base ({exit}), before the agent began:\n{}",
                excerpt.trim_end()
            );
            vec![failed(reason, run.stage.clone())]
        }
        _ => vec![enter(Stage::Build { brief: then.clone() })],
    }
}

pub(crate) fn checkout_lost(brief: &SessionCommand) -> Events {
    vec![enter(Stage::Workstation { then: brief.clone() })]
}

pub(crate) fn built(run: &Run, built: Built, captured: Captured) -> Events {
    let Captured { candidate, unresolved } = captured;
    let is_empty = candidate.files.is_empty();
    let mut events = vec![RunEvent::Spent(built.spend), RunEvent::Captured(candidate)];
    match built.end {
        TurnEnd::Completed { text } if is_empty => {
            let reason = format!("the agent changed nothing. It said: {}", text.trim());
            events.push(failed(reason, Stage::Workstation { then: briefs::nothing_changed(run) }));
        }
        TurnEnd::Completed { .. } if unresolved.is_empty() => events.push(enter(Stage::Prove)),
        TurnEnd::Completed { .. } => {
            let problem = format!("conflict markers are still in {}", unresolved.join(", "));
            events.extend(repair(run, briefs::unresolved(run, &unresolved), &problem));
        }
        TurnEnd::WaitingForYou { question } => events.push(enter(Stage::WaitingForYou { question })),
        TurnEnd::WaitingForQuota { error, resets_at } => {
            events.push(enter(Stage::WaitingForQuota { reason: error, resets_at }))
        }
        TurnEnd::LimitReached { limit } => {
            events.push(needs_a_human(limit.to_string(), Stage::Build { brief: SessionCommand::Continue }));
        }
        TurnEnd::Failed { error } => {
            events.push(failed(error, Stage::Workstation { then: SessionCommand::Continue }))
        }
        // The run stays where it is, for whoever takes it up next.
        TurnEnd::Stopped => events.push(enter(run.stage.clone())),
    }
    events
}

pub(crate) fn proved(run: &Run, candidate: &Candidate, proof: Proof) -> Events {
    let next = match proof.failure() {
        Some(failure)
            if is_missing(failure) && run.proof.as_ref().and_then(Proof::failure).is_some_and(is_missing) =>
        {
            let reason = format!(
                "`{}` names a command that is not there; `afk resume` takes --check and --install",
                failure.command
            );
            vec![needs_a_human(reason, Stage::Prove)]
        }
        Some(failure) => {
            let problem = format!("`{}` still fails ({})", failure.command, failure.exit);
            repair(run, briefs::red_gate(run, failure), &problem)
        }
        None if proof.is_green() => vec![enter(after_green(run, candidate))],
        None => vec![needs_a_human(
            format!("{} no longer defines any checks", run.spec.target),
            Stage::Land { intent: None },
        )],
    };
    [vec![RunEvent::Proved(proof)], next].concat()
}

/// The shell's code for a command that it cannot find. If a repair does not mend that, the gate is wrong.
fn is_missing(result: &CheckResult) -> bool {
    result.exit == Exit::Code(127)
}

fn repair(run: &Run, brief: SessionCommand, problem: &str) -> Events {
    if run.repairs >= MAX_REPAIRS {
        return vec![failed(
            format!("{problem} after {MAX_REPAIRS} repairs"),
            Stage::Workstation { then: brief },
        )];
    }
    let stage =
        if run.is_checkout_stale { Stage::Workstation { then: brief } } else { Stage::Build { brief } };
    vec![RunEvent::Repairing { attempt: run.repairs + 1, of: MAX_REPAIRS }, enter(stage)]
}

fn after_green(run: &Run, candidate: &Candidate) -> Stage {
    let is_own_settings = |path: &&str| {
        let top = path.split('/').next().unwrap_or(path);
        OWN_SETTINGS.iter().any(|name| top.eq_ignore_ascii_case(name))
    };
    let reason = match candidate.files.iter().map(|file| file.path.as_str()).find(is_own_settings) {
        Some(path) => Some(format!("the change is proven, but it edits afk's own settings ({path})")),
        None => run.spec.review.then(|| "the change is proven, and you asked to review it".to_owned()),
    };
    match reason.filter(|_| run.spec.land && !run.is_approved) {
        Some(reason) => Stage::AwaitingApproval { reason },
        None => Stage::Land { intent: None },
    }
}

pub(crate) fn rebased(run: &Run, candidate: &Candidate, rebase: Rebase) -> Events {
    let target = &run.spec.target;
    match rebase {
        // The only way to a landing: the tree that would land is the very tree that passed.
        Rebase::Needless if run.current_proof().is_some_and(Proof::is_green) => {
            vec![enter(Stage::Land { intent: Some(candidate.commit.clone()) })]
        }
        Rebase::Needless => vec![enter(Stage::Prove)],
        Rebase::Clean(moved) if moved.files.is_empty() => {
            vec![enter(Stage::Cancelled { reason: format!("{target} already holds this change") })]
        }
        Rebase::Clean(_) if run.rebases >= MAX_REBASES => {
            vec![needs_a_human(
                format!("{target} moved {MAX_REBASES} times while the gate ran"),
                run.stage.clone(),
            )]
        }
        Rebase::Clean(moved) => vec![RunEvent::Rebased(moved), enter(Stage::Prove)],
        Rebase::Conflict(_, paths) if run.rederivations >= MAX_REDERIVATIONS => {
            vec![needs_a_human(
                format!("{target} keeps changing the same lines in {}", paths.join(", ")),
                run.stage.clone(),
            )]
        }
        Rebase::Conflict(candidate, paths) => {
            let then = briefs::conflict(run, &paths);
            vec![RunEvent::Conflicted { candidate, paths }, enter(Stage::Workstation { then })]
        }
    }
}

pub(crate) fn landed(run: &Run, candidate: &Candidate, landing: Landing) -> Events {
    let (target, start_over) = (&run.spec.target, Stage::Land { intent: None });
    vec![match landing {
        Landing::Landed => enter(Stage::Shipped { commit: candidate.commit.clone() }),
        Landing::Moved => enter(start_over),
        Landing::Blocked(reason) => needs_a_human(format!("the change is proven, but {reason}"), start_over),
        Landing::Stranded(reason) => needs_a_human(
            format!("{target} has the change, but your files could not follow: {reason}"),
            run.stage.clone(),
        ),
    }]
}

pub(crate) fn published(candidate: &Candidate, branch: Branch) -> Events {
    vec![enter(Stage::Proven { commit: candidate.commit.clone(), branch })]
}

/// The step could not be taken at all. Resuming takes it again.
pub(crate) fn broke(run: &Run, error: String) -> Events {
    match run.stage {
        Stage::Workstation { .. } => vec![failed(error, run.stage.clone())],
        _ => vec![needs_a_human(error, run.stage.clone())],
    }
}
