//! Updates as lines of text, for live progress and for `afk logs` alike.

use std::sync::atomic::{AtomicBool, Ordering};

use afk_protocol::text::{duration, one_line, plain, some_of};
use afk_protocol::workflow::Entry;
use afk_protocol::{
    Answer, BlobId, CheckResult, Delta, Proof, Reply, RunCommand, RunEvent, SessionEvent, Stage, ToolCall,
    ToolResult, Update, UserMessage, Withholding,
};
use afk_store::Blobs;

use super::{report, style};

pub(crate) enum Detail {
    /// A line for each step as it happens.
    Live,
    /// Messages in full, and the end of each output.
    Log,
    /// All the output that was kept.
    Full(Blobs),
}

pub(crate) struct Transcript {
    has_heading: AtomicBool,
    detail: Detail,
    width: usize,
}

impl Transcript {
    pub(crate) fn new(detail: Detail) -> Self {
        let columns = console::Term::stderr().size_checked().map_or(160, |(_, columns)| usize::from(columns));
        Self { has_heading: AtomicBool::default(), detail, width: columns.max(40) }
    }

    pub(crate) fn lines(&self, update: Update<'_>) -> Vec<String> {
        match update {
            Update::Session { record, .. } => self.session(&record.event),
            Update::Run { record, .. } => self.run(&record.event),
            Update::Live(Delta::CheckEnded { result }) => self.check(result),
            Update::Live(Delta::Waiting { what }) => {
                vec![heading("waiting", &format!("another process has {what}"))]
            }
            Update::Live(Delta::GateStarted { purpose }) => vec![heading("gate", &plain(purpose))],
            Update::Live(_) => Vec::new(),
        }
    }

    fn is_live(&self) -> bool {
        matches!(self.detail, Detail::Live)
    }

    fn session(&self, event: &SessionEvent) -> Vec<String> {
        match event {
            SessionEvent::UserMessage(UserMessage { text, .. })
            | SessionEvent::Answered { answer: Answer::Reply(UserMessage { text, .. }), .. }
            | SessionEvent::Note { text }
                if !self.is_live() =>
            {
                plain(text).lines().map(|line| format!("  {} {line}", style(">").cyan())).collect()
            }
            SessionEvent::Reply(reply) => [self.prose(reply), self.calls(reply)].concat(),
            SessionEvent::ToolResult(result) => self.result(result),
            SessionEvent::Retry { attempt, of, delay_ms, error } => {
                let when = format!("retry {attempt} of {of} in {}:", duration(*delay_ms));
                vec![format!("  {} {}", style(when).yellow(), one_line(error, 400))]
            }
            SessionEvent::Warning { text } => caution(text),
            SessionEvent::ResultsCleared { .. } => {
                caution("the context is full, so old tool output was dropped")
            }
            SessionEvent::Compacted(_) => caution("the conversation goes on from a summary"),
            SessionEvent::AttachmentsWithheld { which: Withholding::Documents } => {
                caution("the model refused the request, so PDFs now go as their text")
            }
            SessionEvent::AttachmentsWithheld { which: Withholding::NewImages | Withholding::Images } => {
                caution("the model refused the request, so it goes on without the images")
            }
            _ => Vec::new(),
        }
    }

    fn prose(&self, reply: &Reply) -> Vec<String> {
        match reply.text().trim() {
            "" => Vec::new(),
            text if self.is_live() => vec![format!("  {}", one_line(text, self.width - 2))],
            text => plain(text).lines().map(|line| format!("  {line}")).collect(),
        }
    }

    pub(crate) fn calls(&self, reply: &Reply) -> Vec<String> {
        let line = |call: &ToolCall| {
            let subject = match self.detail {
                Detail::Live => one_line(&call.subject(), self.width - 14),
                Detail::Log => plain(&call.subject()).replace('\n', "\n             "),
                Detail::Full(_) => plain(&call.arguments).into_owned(),
            };
            format!("  {} {subject}", style(format!("{:<10}", one_line(&call.name, 40))).cyan())
        };
        reply.calls().map(line).collect()
    }

    fn result(&self, result: &ToolResult) -> Vec<String> {
        match (&self.detail, result.is_error) {
            (Detail::Live, false) => Vec::new(),
            (Detail::Live, true) => {
                // A command's notes are in brackets after its output; other tools lead with what went wrong.
                let note = result.output.lines().rev().find_map(|line| {
                    line.strip_prefix('[')?.strip_suffix(']').filter(|note| !note.starts_with(['I', '.']))
                });
                vec![format!("  {:<10} {}", "", style(one_line(note.unwrap_or(&result.output), 400)).red())]
            }
            _ => self.output(&result.output, result.full_output.as_ref()),
        }
    }

    fn output(&self, text: &str, blob: Option<&BlobId>) -> Vec<String> {
        let (whole, most) = match &self.detail {
            Detail::Live => (None, 12),
            Detail::Log => (None, 20),
            Detail::Full(blobs) => (blob.and_then(|id| blobs.get(id).ok()), usize::MAX),
        };
        let whole = whole.as_deref().map_or(text.into(), String::from_utf8_lossy);
        let is_worth_a_row = |line: &&str| !self.is_live() || !line.trim().is_empty();
        let lines: Vec<&str> = whole.trim_end().lines().filter(is_worth_a_row).collect();
        let skipped = lines.len().saturating_sub(most);
        let gap = (skipped > 0).then(|| format!("… {skipped} earlier lines; `afk logs --full` has them"));
        let shown = lines[skipped..].iter().map(|line| match self.detail {
            Detail::Live => console::truncate_str(&plain(line), self.width - 6, "…").into_owned(),
            _ => plain(line).into_owned(),
        });
        gap.into_iter()
            .chain(shown)
            .map(|line| style(format!("    │ {line}").trim_end().to_owned()).dim().to_string())
            .collect()
    }

    fn check(&self, result: &CheckResult) -> Vec<String> {
        let mut lines = vec![format!("  {}", report::verdict(result))];
        let failures = result.tests.iter().map(|tests| &tests.failures).filter(|names| !names.is_empty());
        lines.extend(failures.map(|names| {
            format!("    {}", style(one_line(&format!("failed: {}", some_of(names)), 300)).red())
        }));
        if !result.has_passed() || !self.is_live() {
            lines.extend(self.output(&result.excerpt, result.log.as_ref()));
        }
        lines
    }

    /// Live, its commands have been shown as they ended.
    fn gate(&self, label: &str, text: &str, proof: Option<&Proof>) -> Vec<String> {
        let results = proof.filter(|_| !self.is_live()).into_iter().flat_map(Proof::results);
        [heading(label, text)].into_iter().chain(results.flat_map(|result| self.check(result))).collect()
    }

    fn run(&self, event: &RunEvent) -> Vec<String> {
        // A workflow's turn has a heading of its own.
        match event {
            RunEvent::Submitted(spec) => self.has_heading.store(spec.workflow.is_some(), Ordering::Relaxed),
            RunEvent::Assigned(_) => self.has_heading.store(true, Ordering::Relaxed),
            _ => {}
        }
        let line = match event {
            RunEvent::Proved(proof) if !self.is_live() => {
                return proof
                    .retried
                    .iter()
                    .chain(proof.results())
                    .flat_map(|result| self.check(result))
                    .collect();
            }
            RunEvent::BaseTried(proof) if !self.is_live() => {
                return self.gate("gate", "on the base", Some(proof));
            }
            RunEvent::Ejected(proof) => {
                return self.gate("ejected", "the landing checks fail on the new tip", Some(proof));
            }
            RunEvent::Inspected(inspection) if !self.is_live() => {
                let probes = [
                    ("the base's versions of changed tests", &inspection.base_tests),
                    ("new tests, on the base", &inspection.new_tests),
                ];
                let probes =
                    probes.into_iter().filter_map(|(what, probe)| Some((what, &probe.as_ref()?.proof)));
                let found =
                    inspection.findings.iter().map(|weighed| one_line(&weighed.finding.to_string(), 300));
                let ran = probes.flat_map(|(what, proof)| self.gate("gate", what, Some(proof)));
                return ran.chain(found.map(|finding| heading("found", &finding))).collect();
            }
            RunEvent::Inspected(inspection) => match &inspection.new_tests {
                Some(probe) if probe.proof.is_green() => heading("new tests", "they pass on the base too"),
                Some(_) => heading("new tests", "they fail on the base, as they should"),
                None => return Vec::new(),
            },
            RunEvent::Entered { stage: Stage::Queued { reason: Some(reason), .. } } => {
                heading("queued", reason)
            }
            RunEvent::Entered { stage: Stage::Land { intent: None } } => {
                heading("land", "in the merge queue")
            }
            RunEvent::Entered { stage: Stage::Workstation { .. } } => {
                heading("workstation", "making a checkout")
            }
            RunEvent::Assigned(turn) => heading(
                &one_line(&turn.label.to_lowercase(), 40),
                &format!("the role {} is working", one_line(&turn.role, 40)),
            ),
            RunEvent::Noted { entry: Entry::Event { message } } => {
                heading("pipeline", &one_line(message, 300))
            }
            RunEvent::Entered { stage: Stage::Build { .. } }
                if !self.has_heading.swap(false, Ordering::Relaxed) =>
            {
                heading("build", "the agent is working")
            }
            RunEvent::Entered { stage: Stage::Prove } => heading("prove", "running the gate"),
            RunEvent::Entered { stage: Stage::Land { intent: Some(intent) } } => {
                let checks = intent.proof.as_ref().filter(|_| !self.is_live());
                let checks =
                    checks.map(|proof| self.gate("gate", "the landing checks, on the new tip", Some(proof)));
                let moving = heading("land", &format!("moving the branch to {}", intent.to.short()));
                return checks.into_iter().flatten().chain([moving]).collect();
            }
            // Live, the summary that follows says this.
            RunEvent::Entered { stage } if !stage.is_working() && !self.is_live() => {
                heading(&stage.label(), &plain(stage.reason().unwrap_or_default()).replace('\n', "\n  "))
            }
            RunEvent::Repairing { attempt, of } => {
                heading("repair", &format!("back to the agent, {attempt} of {of}"))
            }
            RunEvent::Rebased(candidate) => {
                heading("base moved", &format!("the change is rebased onto {}", candidate.base.short()))
            }
            RunEvent::Conflicted { paths, .. } => {
                heading("base moved", &format!("the agent must resolve {}", one_line(&paths.join(", "), 200)))
            }
            RunEvent::Commanded { command: RunCommand::Approve { commit, by } } => {
                heading("approved", &format!("{} by {}", commit.short(), one_line(by, 80)))
            }
            _ => return Vec::new(),
        };
        vec![line]
    }
}

fn caution(text: &str) -> Vec<String> {
    vec![format!("  {}", style(plain(text)).yellow())]
}

fn heading(label: &str, text: &str) -> String {
    format!("{} {}", style(format!("{label:<12}")).bold(), style(text).dim())
}
