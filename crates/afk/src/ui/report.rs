//! Where a run stands, as a summary for people and as JSON.

use afk_line::{Report, Run};
use afk_protocol::text::{cost, count, duration, one_line, plain, usage};
use afk_protocol::{CheckResult, FileChange, Stage};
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
    lines.extend(
        run.stage
            .reason()
            .map(|reason| field(if is_question(run) { "asks" } else { "reason" }, plain(reason))),
    );
    if let Stage::WaitingForQuota { resets_at: Some(time), .. } = &run.stage {
        lines.push(field("resets", local_time(*time)));
    }
    lines.push(field("run", &run.id));
    if let Some(candidate) = run.candidate.as_ref().filter(|candidate| !candidate.files.is_empty()) {
        let subject = plain(candidate.message.lines().next().unwrap_or_default());
        lines.push(field("commit", format!("{} {subject}", style(candidate.commit.short()).yellow())));
        lines.push(field("files", files(&candidate.files)));
    }
    if let Some(proof) = run.current_proof() {
        lines.push(field("checks", proof.results().map(verdict).collect::<Vec<_>>().join("\n")));
    }
    lines.push(field("time", duration(run.time_ms)));
    lines.push(field("cost", format!("{}; {}", cost(run.spend.cost_usd), usage(&run.spend))));
    lines.extend(next_step(run, is_active).map(|step| field("next", step)));
    out(lines.join("\n"));
}

/// Colour means state: green is done, red has failed, yellow needs a person.
pub(crate) fn state(run: &Run, is_active: bool) -> StyledObject<String> {
    let label = style(run.stage.label());
    match &run.stage {
        Stage::Shipped { .. } | Stage::Proven { .. } => label.green(),
        Stage::Failed { .. } => label.red(),
        Stage::Cancelled { .. } => label.dim(),
        stage if stage.is_working() && is_active => label.cyan(),
        stage if stage.is_working() => style(format!("interrupted in {}", stage.label())).yellow(),
        _ => label.yellow(),
    }
}

pub(crate) fn verdict(result: &CheckResult) -> String {
    let (command, time) = (one_line(&result.command, 100), duration(result.duration_ms));
    match result.exit.is_success() {
        true => format!("{} {command} {}", style("✓").green(), style(time).dim()),
        false => format!(
            "{} {command} {} {}",
            style("✗").red(),
            style(format!("({})", result.exit)).red(),
            style(time).dim()
        ),
    }
}

pub(crate) fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%a %-d %b %H:%M %Z").to_string()
}

fn is_question(run: &Run) -> bool {
    matches!(run.stage, Stage::WaitingForYou { .. })
}

fn headline(run: &Run) -> String {
    let place = match &run.stage {
        Stage::Shipped { .. } => format!("to {}", run.spec.target),
        Stage::Proven { branch, .. } => format!("on {branch}"),
        _ => format!("for {}", run.spec.target),
    };
    format!("{}: {}", plain(&place), one_line(&run.spec.task, 100))
}

fn files(files: &[FileChange]) -> String {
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
        Stage::Shipped { .. } | Stage::Proven { .. } => return None,
        Stage::WaitingForYou { .. } => format!("afk answer {id} \"...\""),
        Stage::AwaitingApproval { .. } => format!("afk diff {id}, then afk approve {id} or afk reject {id}"),
        Stage::WaitingForQuota { .. } => format!("afk resume {id}, later or with another --model"),
        Stage::Failed { .. } if has_work => {
            format!("afk checkout {id} to take the work, or afk resume {id} to try again")
        }
        Stage::Cancelled { .. } => has_work.then(|| format!("afk checkout {id} to take the work"))?,
        _ if is_active => format!("afk logs {id} -f"),
        _ => format!("afk resume {id}"),
    })
}
