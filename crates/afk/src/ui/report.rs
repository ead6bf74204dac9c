//! Where a run stands, as a summary for people and as JSON.

use afk_line::{Outline, Report, Run};
use afk_protocol::text::{cost, count, duration, one_line, plain, usage};
use afk_protocol::{CheckResult, FileChange, Stage, Weighed};
use console::StyledObject;
use jiff::Timestamp;

use super::{field, out, style};

const FILES_SHOWN: usize = 12;

/// `is_active` says whether some process is driving the run now.
pub(crate) fn print(run: &Run, is_active: bool, as_json: bool) {
    if as_json {
        return super::json(&Report::of(run, is_active));
    }
    let mut lines = vec![format!("{} {}", state(run, is_active).bold(), headline(run))];
    let label = if is_question(run) { "asks" } else { "reason" };
    lines.extend(run.state().1.map(|reason| field(label, plain(&reason))));
    if let Stage::WaitingForQuota { resets_at: Some(time), .. } = &run.stage {
        lines.push(field("resets", local_time(*time)));
    }
    lines.push(field("run", &run.id));
    if let Some(candidate) = run.candidate.as_ref().filter(|candidate| !candidate.files.is_empty()) {
        let subject = plain(candidate.message.lines().next().unwrap_or_default());
        lines.push(field("commit", format!("{} {subject}", style(candidate.commit.short()).yellow())));
    }
    lines.extend(run.spec.in_place.as_ref().map(|place| field("session", plain(&place.key))));
    lines.extend(Outline::of(run).map(|outline| field("flow", plain(&course(&outline, run.stop_reason())))));
    lines.extend((!run.changes().is_empty()).then(|| field("files", files(run.changes()))));
    if let Some(proof) = run.current_proof() {
        let verdicts = proof.results().map(verdict).reduce(|earlier, next| format!("{earlier}\n{next}"));
        lines.push(field(
            "checks",
            verdicts.unwrap_or_else(|| "none are set up, so nothing is proven".to_owned()),
        ));
    }
    // Where they are the reason for a wait, they have been named already.
    if let Some(inspection) =
        run.inspection.as_ref().filter(|found| !found.findings.is_empty() && run.stage.has_ended())
    {
        lines.push(field(
            "found",
            findings(&inspection.findings[..inspection.findings.len().min(FILES_SHOWN)]),
        ));
    }
    lines.push(field("time", duration(run.time_ms)));
    lines.push(field("cost", format!("{}; {}", cost(run.spend.cost_usd), usage(&run.spend))));
    lines.extend(
        run.artifacts()
            .filter(|_| run.stage.has_ended())
            .map(|folder| field("report", folder.join("summary.md").display())),
    );
    lines.extend(next_step(run, is_active).map(|step| field("next", step)));
    out(lines.join("\n"));
}

fn course(outline: &Outline, stop_reason: Option<&str>) -> String {
    let steps = outline.steps.iter().chain(&outline.current).map(|step| step.label.as_str());
    format!("{}: {}", outline.name, steps.chain(stop_reason).collect::<Vec<_>>().join(" → "))
}

/// Colour means state: green is done, red has failed, yellow needs a person.
pub(crate) fn state(run: &Run, is_active: bool) -> StyledObject<String> {
    let name = run.state().0.replace('_', " ");
    let label = style(name.clone());
    match &run.stage {
        Stage::Shipped { .. } | Stage::Proven { .. } | Stage::Completed => label.green(),
        Stage::Failed { .. } => label.red(),
        Stage::Cancelled { .. } => label.dim(),
        _ if run.is_interrupted(is_active) => style(format!("interrupted in {name}")).yellow(),
        stage if stage.is_working() => label.cyan(),
        _ => label.yellow(),
    }
}

pub(crate) fn verdict(result: &CheckResult) -> String {
    let (command, time) = (one_line(&result.command, 100), duration(result.duration_ms));
    let counts = result.tests.as_ref().map(|tests| format!("{tests}, ")).unwrap_or_default();
    let figures = style(counts + &time).dim();
    match result.problem() {
        None => format!("{} {command} {figures}", style("✓").green()),
        Some(problem) => {
            format!("{} {command} {} {figures}", style("✗").red(), style(format!("({problem})")).red())
        }
    }
}

pub(super) fn findings(findings: &[Weighed]) -> String {
    let line = |Weighed { finding, waiver }: &Weighed| {
        let waiver = waiver.as_ref().map(|waiver| format!(" (approved by {waiver})")).unwrap_or_default();
        format!("{}{}", one_line(&finding.to_string(), 300), style(waiver).dim())
    };
    findings.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%a %-d %b %H:%M %Z").to_string()
}

fn is_question(run: &Run) -> bool {
    matches!(run.stage, Stage::WaitingForYou { .. })
}

pub(super) fn headline(run: &Run) -> String {
    let place = match &run.stage {
        _ if run.spec.in_place.is_some() => "in place".to_owned(),
        Stage::Shipped { .. } => format!("to {}", run.spec.destination()),
        Stage::Proven { branch, .. } => format!("on {branch}"),
        Stage::Land { .. } => format!("on {}", run.spec.destination()),
        _ => format!("for {}", run.spec.destination()),
    };
    format!("{}: {}", plain(&place), one_line(&run.spec.task, 100))
}

pub(super) fn files(files: &[FileChange]) -> String {
    let row = |file: &FileChange| {
        let (added, removed) =
            (style(format!("+{}", file.added)).green(), style(format!("-{}", file.removed)).red());
        format!("{} {added} {removed}", one_line(&file.path, 100))
    };
    let more = files
        .len()
        .checked_sub(FILES_SHOWN + 1)
        .map(|more| format!("and {}", count(more as u64 + 1, "other file")));
    files.iter().take(FILES_SHOWN).map(row).chain(more).collect::<Vec<_>>().join("\n")
}

fn next_step(run: &Run, is_active: bool) -> Option<String> {
    let id = &run.id;
    let has_work = run.candidate.as_ref().is_some_and(|candidate| !candidate.files.is_empty());
    Some(match &run.stage {
        Stage::Shipped { .. } | Stage::Proven { .. } | Stage::Completed => return None,
        Stage::WaitingForYou { .. } => format!("afk answer {id} \"...\""),
        Stage::AwaitingApproval { .. } => {
            format!("afk diff {id} and afk proof {id}, then afk approve {id} or afk reject {id}")
        }
        Stage::WaitingForQuota { resets_at: Some(_), .. } => {
            format!("nothing: it goes on by itself then; or afk resume {id} with another --model")
        }
        Stage::Queued { after: Some(_), .. } => {
            "nothing: it starts by itself when that run has shipped".to_owned()
        }
        Stage::NeedsAHuman { retry, .. } if **retry == Stage::Prove => {
            format!("afk resume {id}, or afk answer --revise {id} \"...\" to send it back to the agent")
        }
        Stage::WaitingForQuota { .. } => format!("afk resume {id}, later or with another --model"),
        Stage::Failed { .. } if run.spec.in_place.is_some() && run.stop_reason().is_some() => {
            format!(
                "afk resume {id} --task \"...\" to go on with another task, or without to try this one again"
            )
        }
        Stage::Failed { .. } if has_work => {
            format!("afk checkout {id} to take the work, or afk resume {id} to try again")
        }
        Stage::Cancelled { .. } => has_work.then(|| format!("afk checkout {id} to take the work"))?,
        _ if is_active => format!("afk logs {id} -f"),
        _ => format!("afk resume {id}"),
    })
}
