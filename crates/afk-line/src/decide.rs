//! The line's rules: from a run and the outcome of its step, to the events that follow. Nothing here does I/O.

use std::path::Path;

use afk_protocol::text::some_of;
use afk_protocol::workflow::{Entry, StopReason};
use afk_protocol::{
    Branch, Candidate, CheckResult, Exit, Finding, FindingKind, Inspection, Intent, Landing, Limit, Proof,
    RunEvent, SessionCommand, Stage, TurnEnd,
};

use crate::proving::{Judged, fail_alike, is_port_clash};
use crate::{Built, Captured, MESSAGE_HOOK, Rebase, Run, briefs};

const MAX_REPAIRS: u32 = 3;
const MAX_REDERIVATIONS: u32 = 2;
/// Ejections by a check that then passes, and landings that found the branch moved or were cut short.
const MAX_SETBACKS: u32 = 20;
const FINDINGS_NAMED: usize = 5;

pub(crate) type Events = Vec<RunEvent>;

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

/// The run that it was to follow has ended, and landed nothing.
pub(crate) fn let_down(other: &Run) -> Events {
    let reason = format!(
        "it was to come after run {}, which ended as {}; resuming goes on without that",
        other.id,
        other.stage.label()
    );
    vec![needs_a_human(reason, Stage::NEW)]
}

/// `rebase` is the work on the target's tip, if it was done on something else.
pub(crate) fn handed_in(run: &Run, candidate: Candidate, rebase: Option<Rebase>) -> Events {
    let holding = Run { handed_in: Some(candidate.clone()), ..run.clone() };
    let rest = match (rebase, run.spec.conflicts.clone()) {
        (None, paths) if !paths.is_empty() => misfit(&holding, Rebase::Conflict(candidate.clone(), paths)),
        (None, _) if candidate.files.is_empty() => misfit(&holding, Rebase::Clean(candidate.clone())),
        (None, _) => vec![enter(Stage::Prove)],
        (Some(Rebase::Clean(moved)), _) if !moved.files.is_empty() => {
            vec![RunEvent::Rebased(moved), enter(Stage::Prove)]
        }
        (Some(rebase), _) => misfit(&holding, rebase),
    };
    [vec![RunEvent::HandedIn(candidate)], rest].concat()
}

pub(crate) fn no_agent(run: &Run) -> Events {
    let problem = match run.current_proof().and_then(Proof::failure) {
        Some(failure) => format!("`{}` fails", failure.command),
        None if !run.conflicts.is_empty() => {
            format!("it conflicts with {} in {}", run.spec.target, some_of(&run.conflicts))
        }
        None => "it needs more work".to_owned(),
    };
    vec![failed(format!("{problem}, and no model is set up to mend that"), run.stage.clone())]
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

/// The agent has finished, and said `text`.
pub(crate) fn finished(run: &Run, text: &str, Captured { candidate, unresolved }: Captured) -> Events {
    let next = if candidate.files.is_empty() {
        let reason = format!("the agent changed nothing. It said: {}", text.trim());
        vec![failed(reason, Stage::Workstation { then: briefs::nothing_changed(run) })]
    } else if unresolved.is_empty() {
        vec![enter(Stage::Prove)]
    } else {
        let problem = format!("conflict markers are still in {}", unresolved.join(", "));
        repair(run, briefs::unresolved(run, &unresolved), &problem)
    };
    [vec![RunEvent::Captured(candidate)], next].concat()
}

/// Only a run in place has nothing `captured`.
pub(crate) fn built(run: &Run, built: Built, captured: Option<Captured>) -> Events {
    let mut events = vec![RunEvent::Spent(built.spend)];
    events.extend(built.changed.map(|(files, session_seq)| RunEvent::Changed { files, session_seq }));
    match (&built.end, &run.assignment, captured) {
        (TurnEnd::Completed { text }, None, Some(captured)) => {
            return [events, finished(run, text, captured)].concat();
        }
        (_, _, captured) => events.extend(captured.map(|captured| RunEvent::Captured(captured.candidate))),
    }
    match built.end {
        TurnEnd::Completed { text: output } => events.push(match run.assignment.clone() {
            Some(assignment) => {
                RunEvent::Noted { entry: Entry::Turn { assignment, output, route: built.route } }
            }
            None => enter(Stage::Prove),
        }),
        TurnEnd::LimitReached { limit: limit @ Limit::Turn } => {
            events.extend(stopped(run, StopReason::AGENT_TIMED_OUT));
            events.push(failed(limit.to_string(), Stage::Workstation { then: SessionCommand::Continue }));
        }
        TurnEnd::WaitingForYou { question } => events.push(enter(Stage::WaitingForYou { question })),
        TurnEnd::WaitingForQuota { error, resets_at } => {
            events.push(enter(Stage::WaitingForQuota { reason: error, resets_at }))
        }
        TurnEnd::LimitReached { limit } => {
            events.push(needs_a_human(limit.to_string(), Stage::Build { brief: SessionCommand::Continue }));
        }
        TurnEnd::Failed { error } => {
            events.extend(stopped(run, StopReason::AGENT_FAILED));
            events.push(failed(error, Stage::Workstation { then: SessionCommand::Continue }))
        }
        // The run stays where it is, for whoever takes it up next.
        TurnEnd::Stopped => events.push(enter(run.stage.clone())),
    }
    events
}

fn stopped(run: &Run, id: &str) -> Option<RunEvent> {
    Some(RunEvent::Stopped { reason: afk_workflow::stop_reason(run.spec.workflow.as_ref()?, id) })
}

/// Resuming goes on at the node where it stopped.
pub(crate) fn workflow_stopped(run: &Run, reason: StopReason) -> Events {
    let why = format!("the workflow stopped with `{}`: {}", reason.id, reason.label);
    let retry = Stage::Workstation { then: SessionCommand::Continue };
    let saved = run.candidate.clone().filter(|_| run.has_unsaved_work).map(RunEvent::Captured);
    saved.into_iter().chain([RunEvent::Stopped { reason }, failed(why, retry)]).collect()
}

/// A run in place. With no checks, it ends on the agent's word.
pub(crate) fn checked(run: &Run, proof: Proof) -> Events {
    let next =
        proof.failure().map_or_else(|| vec![enter(Stage::Completed)], |failure| red(run, failure, None));
    [vec![RunEvent::Proved(proof)], next].concat()
}

pub(crate) fn proved(run: &Run, Judged { proof, base, inspection }: Judged) -> Events {
    let next = match (&proof, proof.as_ref().and_then(Proof::failure)) {
        (None, _) => {
            let found = list(inspection.open().filter(|finding| finding.kind == FindingKind::Credential));
            let way = "Send it back to the agent, or allow that file in Project settings or with \
                `afk init --credential-path PATTERN`.";
            vec![needs_a_human(format!("the change holds a credential:{found}\n{way}"), Stage::Prove)]
        }
        (_, Some(failure)) => red(run, failure, base.as_ref()),
        (Some(proof), None) if proof.is_green() => vec![enter(after_green(run, &inspection))],
        _ => vec![needs_a_human(format!("{} no longer defines any checks", run.spec.target), Stage::Prove)],
    };
    let seen = [proof.map(RunEvent::Proved), base.map(RunEvent::BaseTried)].into_iter().flatten();
    seen.chain([RunEvent::Inspected(Box::new(inspection))]).chain(next).collect()
}

fn red(run: &Run, failure: &CheckResult, base: Option<&Proof>) -> Events {
    let (command, brief) = (&failure.command, briefs::red_gate(run, failure));
    let stop = if is_missing(failure) && run.proof.as_ref().and_then(Proof::failure).is_some_and(is_missing) {
        needs_a_human(
            format!(
                "`{command}` names a command that is not there; resume the run with other checks, or an install step"
            ),
            Stage::Prove,
        )
    } else if command == MESSAGE_HOOK && run.spec.message.is_some() {
        let way =
            "which the agent did not write; take the work as a branch, and ship that with another subject";
        failed(
            format!("{MESSAGE_HOOK} refuses the message, {way}:\n{}", failure.excerpt.trim_end()),
            Stage::Prove,
        )
    } else if is_port_clash(failure) {
        needs_a_human(
            format!(
                "`{command}` finds a port taken, even with no other gate running; free it, or use $AFK_PORT"
            ),
            Stage::Prove,
        )
    } else if base.and_then(Proof::failure).is_some_and(|on_base| fail_alike(on_base, failure)) {
        let reason = format!(
            "the base is red: `{command}` fails in the same way on {} without the change, \
             and a repair has not mended it",
            run.spec.target
        );
        needs_a_human(reason, Stage::Workstation { then: brief })
    } else {
        return repair(
            run,
            brief,
            &format!("`{command}` still fails ({})", failure.problem().unwrap_or_default()),
        );
    };
    vec![stop]
}

/// The shell's code for a command that it cannot find. If a repair does not mend that, the gate is wrong.
fn is_missing(result: &CheckResult) -> bool {
    result.exit == Exit::Code(127)
}

fn repair(run: &Run, brief: SessionCommand, problem: &str) -> Events {
    if run.repairs >= MAX_REPAIRS {
        let reason = format!("{problem} after {MAX_REPAIRS} repairs");
        return stopped(run, StopReason::CHECKS_FAILED)
            .into_iter()
            .chain([failed(reason, Stage::Workstation { then: brief })])
            .collect();
    }
    let stage =
        if run.is_checkout_stale { Stage::Workstation { then: brief } } else { Stage::Build { brief } };
    vec![RunEvent::Repairing { attempt: run.repairs + 1, of: MAX_REPAIRS }, enter(stage)]
}

fn after_green(run: &Run, inspection: &Inspection) -> Stage {
    let reason = match list(inspection.open()) {
        _ if !run.spec.land || run.approval.is_some() => return Stage::READY,
        found if !found.is_empty() => {
            format!("the change is proven, but a person must decide on this:{found}")
        }
        _ if run.spec.review => "the change is proven, and you asked to review it".to_owned(),
        _ => return Stage::READY,
    };
    Stage::AwaitingApproval { reason }
}

/// The first few, each on a new line.
fn list<'a>(mut findings: impl Iterator<Item = &'a Finding>) -> String {
    let named: String =
        findings.by_ref().take(FINDINGS_NAMED).map(|finding| format!("\n- {finding}")).collect();
    match findings.count() {
        0 => named,
        more => format!("{named}\n- and {more} more, in the proof"),
    }
}

/// The candidate conflicts with the target's tip, or changes nothing there.
pub(crate) fn misfit(run: &Run, rebase: Rebase) -> Events {
    let target = &run.spec.target;
    match rebase {
        Rebase::Clean(_) => {
            vec![enter(Stage::Cancelled { reason: format!("{target} already holds this change") })]
        }
        Rebase::Conflict(_, paths) if run.rederivations >= MAX_REDERIVATIONS => {
            vec![needs_a_human(
                format!("{target} keeps changing the same lines in {}", paths.join(", ")),
                Stage::READY,
            )]
        }
        Rebase::Conflict(candidate, paths) => {
            let then = briefs::conflict(run, &paths);
            vec![RunEvent::Conflicted { candidate, paths }, enter(Stage::Workstation { then })]
        }
    }
}

/// The landing checks fail with only this change on the tip. Its own process proves it there again, with its own
/// environment, and the agent hears of a failure that comes again.
pub(crate) fn ejected(run: &Run, candidate: Candidate, proof: Proof) -> Events {
    let next = match run.setbacks >= MAX_SETBACKS {
        true => needs_a_human(
            "the landing checks keep failing, and passing when they run again".to_owned(),
            Stage::Prove,
        ),
        false => enter(Stage::Prove),
    };
    vec![RunEvent::Rebased(candidate), RunEvent::Ejected(proof), next]
}

pub(crate) fn claimed(intent: Intent) -> Events {
    vec![enter(Stage::Land { intent: Some(Box::new(intent)) })]
}

pub(crate) fn landed(run: &Run, intent: &Intent, landing: &Landing) -> Events {
    let (target, candidate) = (&run.spec.target, &intent.candidate);
    let touches = |paths: &[String]| {
        let overlap =
            |one: &str, other: &str| Path::new(one).starts_with(other) || Path::new(other).starts_with(one);
        paths.iter().any(|path| candidate.files.iter().any(|file| overlap(&file.path, path)))
    };
    match landing {
        Landing::Landed => {
            let rebased =
                (run.candidate.as_ref() != Some(candidate)).then(|| RunEvent::Rebased(candidate.clone()));
            rebased.into_iter().chain([enter(Stage::Shipped { commit: candidate.commit.clone() })]).collect()
        }
        Landing::Blocked { reason, paths } if paths.is_empty() || touches(paths) => {
            vec![needs_a_human(format!("the change is proven, but {reason}"), Stage::READY)]
        }
        Landing::Stranded(reason) => {
            let reason = format!("{target} has the change, but your files could not follow: {reason}");
            vec![needs_a_human(reason, run.stage.clone())]
        }
        _ if run.setbacks >= MAX_SETBACKS => {
            vec![needs_a_human(format!("{target} keeps moving while the landing checks run"), Stage::READY)]
        }
        Landing::Moved | Landing::Blocked { .. } => vec![enter(Stage::READY)],
    }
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
