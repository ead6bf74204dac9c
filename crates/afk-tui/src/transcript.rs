//! Events as finished lines, and what is going on between them.

use std::mem;

use afk_protocol::text::{clip, count, duration, one_line, some_of};
use afk_protocol::{
    Answer, Author, CheckResult, Chore, Exit, Grant, Product, Request, Rewinding, RunEvent, Scope,
    SessionEvent, Setting, Stage, Task, TaskStatus, ToolCall, ToolResult, TurnEnd, UserMessage, Withholding,
};
use anstyle::Style;

use crate::diff;
use crate::line::{Line, paragraphs};
use crate::look::{ACCENT, BAD, BOLD, CAUTION, GOOD, PLAIN, QUIET};
use crate::markdown::Markdown;

const MESSAGE_ROWS: usize = 30;
const DIFF_ROWS: usize = 40;
const NEW_FILE_ROWS: usize = 12;
const FAILURE_ROWS: usize = 4;
const SHELL_ROWS: usize = 200;

/// Blocks of different kinds have a blank line between them.
#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Apart,
    Prose,
    Steps,
    Notices,
}

#[derive(Default)]
pub(crate) struct Transcript {
    pub columns: usize,
    /// The lines that wait to be printed.
    pub finished: Vec<Line>,
    /// What the session is doing, where that is not a tool call.
    pub activity: String,
    /// The calls of the last reply that have no result yet.
    pub running: Vec<ToolCall>,
    /// The latest output of a command, or of the model's reasoning.
    pub tail: String,
    markdown: Markdown,
    has_streamed: bool,
    last: Kind,
    is_mid_answer: bool,
    chore: Option<Chore>,
}

impl Transcript {
    /// Adds lines that stand apart from any before and after.
    pub(crate) fn show(&mut self, lines: Vec<Line>) {
        self.add(Kind::Apart, lines);
    }

    pub(crate) fn notice(&mut self, text: &str, style: Style) {
        self.add(Kind::Notices, paragraphs(text, style, self.columns, &Line::default()));
    }

    pub(crate) fn error(&mut self, text: &str) {
        self.add(Kind::Notices, paragraphs(text, PLAIN, self.columns, &Line::new("error: ", BAD.bold())));
    }

    fn add(&mut self, kind: Kind, lines: Vec<Line>) {
        if !lines.is_empty() {
            self.finished.extend(self.needs_gap(kind).then(Line::default));
            self.finished.extend(lines);
            self.last = kind;
        }
    }

    fn needs_gap(&self, kind: Kind) -> bool {
        kind != self.last || kind == Kind::Apart
    }

    /// The part of a streaming answer that is not finished.
    pub(crate) fn preview(&self) -> Vec<Line> {
        let lines = self.markdown.preview(self.columns);
        let gap = (self.needs_gap(Kind::Prose) && !lines.is_empty()).then(Line::default);
        gap.into_iter().chain(lines).collect()
    }

    pub(crate) fn text(&mut self, text: &str) {
        (self.has_streamed, self.is_mid_answer) = (true, true);
        self.doing("Writing");
        let lines = self.markdown.push(text, self.columns);
        self.add(Kind::Prose, lines);
    }

    pub(crate) fn reasoning(&mut self, text: &str) {
        self.tail += text;
        self.tail.drain(..self.tail.ceil_char_boundary(self.tail.len().saturating_sub(2_000)));
    }

    pub(crate) fn doing(&mut self, activity: &str) {
        activity.clone_into(&mut self.activity);
        self.tail.clear();
    }

    fn end_answer(&mut self) {
        if mem::take(&mut self.is_mid_answer) {
            let lines = self.markdown.finish(self.columns);
            self.add(Kind::Prose, lines);
            self.last = if self.last == Kind::Prose { Kind::Apart } else { self.last };
        }
    }

    pub(crate) fn event(&mut self, event: &SessionEvent) {
        match event {
            SessionEvent::TurnStarted { .. } => self.doing("Thinking"),
            // During /ship, this is the line's brief to the agent that repairs.
            SessionEvent::UserMessage(_) if matches!(self.chore, Some(Chore::Ship(_))) => {}
            SessionEvent::UserMessage(message) => self.message(message),
            SessionEvent::Reply(reply) => {
                if !self.has_streamed {
                    self.text(&reply.text());
                }
                self.end_answer();
                (self.running, self.has_streamed) = (reply.calls().cloned().collect(), false);
                self.doing("Thinking");
            }
            SessionEvent::ToolResult(result) => self.result(result),
            SessionEvent::Asked { request: Request::Question { question: text }, .. } => {
                self.put("Question", text)
            }
            SessionEvent::Asked { request: Request::Plan { plan: text }, .. } => self.put("Plan", text),
            SessionEvent::Answered { call, answer } => {
                let call = self
                    .running
                    .iter()
                    .position(|running| running.id == *call)
                    .map(|place| self.running.remove(place));
                self.answer(call, answer);
            }
            SessionEvent::Retry { attempt, of, delay_ms, error } => {
                self.end_answer();
                self.has_streamed = false;
                self.notice(
                    &format!("Retry {attempt} of {of} in {}: {}", duration(*delay_ms), one_line(error, 400)),
                    CAUTION,
                );
            }
            SessionEvent::TurnEnded { end } => self.turn_end(end),
            SessionEvent::Shipped { commit, .. } => {
                self.notice(&format!("Shipped as {}.", commit.short()), GOOD.bold());
            }
            SessionEvent::ChoreStarted { chore } => self.chore(chore),
            SessionEvent::ChoreEnded { error } => {
                self.chore = None;
                error.iter().for_each(|error| self.error(error));
            }
            SessionEvent::Rewound { what, .. } => {
                let text = match (&self.chore, what) {
                    (Some(Chore::Rewind { is_undo: true, .. }), _) => "Undid the rewind.",
                    (_, Rewinding::Files) => "Rewound the files. /rewind undo takes that back.",
                    _ => "Rewound the conversation. /rewind undo takes that back.",
                };
                self.notice(text, QUIET);
            }
            SessionEvent::ShellRan { output, exit, .. } => {
                let mut lines = self.output(output, SHELL_ROWS, PLAIN);
                let failure = exit.filter(|exit| *exit != Exit::Code(0));
                lines.extend(failure.map(|exit| Line::new(&format!("  {exit}"), BAD)));
                self.finished.extend(lines);
            }
            SessionEvent::Warning { text } => self.notice(text, CAUTION),
            SessionEvent::FilesChanged { edits, .. } if matches!(self.chore, Some(Chore::Rewind { .. })) => {
                let paths: Vec<String> = edits
                    .iter()
                    .filter(|edit| edit.by == Author::Session)
                    .map(|edit| edit.path.clone())
                    .collect();
                if !paths.is_empty() {
                    self.notice(&format!("Restored {}", some_of(&paths)), QUIET);
                }
            }
            event => remark(event).into_iter().for_each(|text| self.notice(&text, QUIET)),
        }
    }

    pub(crate) fn typed(&mut self, lead: &str, text: &str) {
        let mut lines = paragraphs(&clip(text, 20_000), BOLD, self.columns, &Line::new(lead, ACCENT.bold()));
        if lines.len() > MESSAGE_ROWS {
            lines.truncate(MESSAGE_ROWS - 1);
            lines.push(Line::new(
                &format!("  … {} in all", count(text.lines().count() as u64, "line")),
                QUIET,
            ));
        }
        self.show(lines);
    }

    fn message(&mut self, message: &UserMessage) {
        self.typed("› ", message.gist());
        let attached =
            message.attachments.iter().map(|file| Line::new(&format!("  attached {}", file.name), QUIET));
        self.finished.extend(attached);
    }

    fn put(&mut self, heading: &str, markdown: &str) {
        self.show(
            [vec![Line::new(heading, CAUTION.bold())], Markdown::render(markdown, self.columns)].concat(),
        );
    }

    fn answer(&mut self, call: Option<ToolCall>, answer: &Answer) {
        let is_tool =
            call.as_ref().is_some_and(|call| !["ask_user", "propose_plan"].contains(&call.name.as_str()));
        match (answer, call.filter(|_| is_tool)) {
            (Answer::Allow { scope }, Some(call)) => {
                self.running.insert(0, call);
                if *scope == Scope::Always {
                    self.notice("Always allowed in this project. /permissions revokes it.", QUIET);
                }
            }
            (Answer::Allow { .. }, None) => self.notice("Plan approved.", GOOD),
            (_, Some(call)) => {
                self.add(Kind::Steps, vec![self.call_line(&call, BAD, Line::new(" denied", BAD))])
            }
            (Answer::Reply(_), None) => {}
            (_, None) => self.notice("Plan rejected.", QUIET),
        }
        if let Answer::Reply(message) = answer {
            self.message(message);
        }
    }

    pub(crate) fn call_line(&self, call: &ToolCall, mark: Style, outcome: Line) -> Line {
        let symbol = if mark == BAD { "✗ " } else { "● " };
        let name = Line::new(symbol, mark).and(&one_line(&call.name, 40), BOLD).and(" ", PLAIN);
        let room = self.columns.saturating_sub(name.width() + outcome.width());
        name.and(&one_line(&call.subject(), room), PLAIN).then(&outcome)
    }

    fn result(&mut self, result: &ToolResult) {
        self.doing("Thinking");
        let Some(place) = self.running.iter().position(|call| call.id == result.call) else { return };
        let call = self.running.remove(place);
        let size =
            || Line::new(&format!(" · {}", count(result.output.lines().count() as u64, "line")), QUIET);
        let (outcome, below) = match &result.product {
            _ if result.is_error => (Line::default(), self.output(&result.output, FAILURE_ROWS, QUIET)),
            Some(Product::Diff(diff)) => {
                let most = if diff.hunks.starts_with("@@ -1,0 ") { NEW_FILE_ROWS } else { DIFF_ROWS };
                (diff::counts(diff.added, diff.removed), diff::render(&diff.hunks, most, self.columns))
            }
            Some(Product::Tasks(_)) => (Line::new(&result.output, QUIET), Vec::new()),
            Some(Product::Attachment(_)) => (Line::default(), Vec::new()),
            None if result.output.lines().nth(1).is_some() || call.name == "read_file" => {
                (size(), Vec::new())
            }
            None | Some(Product::Route(_)) => {
                (Line::new(&format!(" · {}", one_line(&result.output, self.columns / 3)), QUIET), Vec::new())
            }
        };
        let line = self.call_line(&call, if result.is_error { BAD } else { GOOD }, outcome);
        self.add(Kind::Steps, [vec![line], below].concat());
    }

    /// The last rows of some output.
    pub(crate) fn output(&self, text: &str, most: usize, style: Style) -> Vec<Line> {
        // A progress bar writes its line again and again.
        let lines = text
            .trim_end()
            .lines()
            .rev()
            .take(most + 1)
            .map(|line| line.rsplit('\r').find(|part| !part.is_empty()));
        let margin = Line::new("  │ ", QUIET);
        let wrap = |line: Option<&str>| {
            Line::new(&clip(line.unwrap_or_default(), 4_000), style).wrap(self.columns, &margin, &margin)
        };
        let mut rows: Vec<Line> = lines.map(wrap).collect::<Vec<_>>().into_iter().rev().flatten().collect();
        if rows.len() > most {
            rows.splice(..=rows.len() - most, [margin.and("…", QUIET)]);
        }
        rows
    }

    fn turn_end(&mut self, end: &TurnEnd) {
        self.end_answer();
        self.has_streamed = false;
        match end {
            // This turn is a run's, and the end of the /ship says how to go on with that.
            _ if matches!(self.chore, Some(Chore::Ship(_))) => {}
            TurnEnd::Completed { .. } | TurnEnd::WaitingForYou { .. } => {}
            TurnEnd::Stopped => self.notice("Stopped. The work so far is kept.", QUIET),
            TurnEnd::LimitReached { limit } => {
                self.notice(&format!("Paused: {limit}. /continue goes on."), CAUTION)
            }
            TurnEnd::WaitingForQuota { error, .. } => {
                self.notice(
                    &format!("The quota is spent: {error}\n/continue tries again, and /model switches."),
                    CAUTION,
                );
            }
            TurnEnd::Failed { error } => self.error(&format!("{error}\n/continue tries again.")),
        }
    }

    fn chore(&mut self, chore: &Chore) {
        (self.running, self.chore) = (Vec::new(), Some(chore.clone()));
        self.doing(match chore {
            Chore::Summarise { .. } | Chore::ClearResults => "Compacting",
            Chore::Shell { .. } => "Running",
            Chore::Install { .. } => "Installing",
            Chore::Rewind { .. } => "Rewinding",
            Chore::Ship(_) => "Shipping",
        });
        match chore {
            Chore::Shell { command } => self.typed("! ", command),
            Chore::Ship(shipment) => {
                self.notice(&format!("Shipping the changes to {}.", shipment.target), QUIET)
            }
            _ => {}
        }
    }

    pub(crate) fn run_event(&mut self, event: &RunEvent) {
        match event {
            RunEvent::Entered { stage: Stage::Prove } => self.doing("Proving on a clean checkout"),
            RunEvent::Entered { stage: Stage::Land { .. } } => self.doing("Landing"),
            RunEvent::Repairing { attempt, of } => {
                self.notice(&format!("Repair {attempt} of {of}, in a checkout of its own."), CAUTION);
            }
            RunEvent::Rebased(_) | RunEvent::Conflicted { .. } => self.notice("The branch has moved.", QUIET),
            _ => {}
        }
    }

    pub(crate) fn purpose(&mut self, purpose: &str) {
        self.notice(&format!("Now {purpose}."), QUIET);
    }

    pub(crate) fn check(&mut self, result: &CheckResult) {
        let (mark, below) = match result.has_passed() {
            true => (Line::new("✓ ", GOOD), Vec::new()),
            false => (Line::new("✗ ", BAD), self.output(&result.excerpt, 3 * FAILURE_ROWS, QUIET)),
        };
        let command = one_line(&result.command, self.columns.saturating_sub(12));
        let line = mark.and(&command, PLAIN).and(&format!(" · {}", duration(result.duration_ms)), QUIET);
        self.add(Kind::Steps, [vec![line], below].concat());
    }
}

/// The events that need only a quiet line.
fn remark(event: &SessionEvent) -> Option<String> {
    let text = match event {
        SessionEvent::Set { setting: Setting::Model(model) } => {
            return Some(format!("The model is now {model}."));
        }
        SessionEvent::Set { setting: Setting::Runtime { name, model } } => {
            return Some(format!("From here on, {} drives this session.", name.with(model)));
        }
        SessionEvent::StageBegan { label, .. } => return Some(format!("── {label}")),
        SessionEvent::Set { setting: Setting::Name(name) } => {
            return Some(format!("This session is now named {name}."));
        }
        SessionEvent::Set { setting: Setting::Grant(grant @ Grant::Folder(_)) } => {
            return Some(format!("The agent may now {grant}."));
        }
        SessionEvent::Set { setting: Setting::Revoke(grant) } => {
            return Some(format!("The agent may no longer {grant}."));
        }
        SessionEvent::Forked { .. } => "Forked here. The original stays as it was.",
        SessionEvent::TakenUp => "The last turn was cut short. /continue finishes it.",
        SessionEvent::Compacted(_) => "Compacted: the conversation so far is now a summary.",
        SessionEvent::ResultsCleared { .. } => "Compacted: old tool output was cleared.",
        SessionEvent::AttachmentsWithheld { which } => match which {
            Withholding::Documents => "The model refused the request, so PDFs now go as their text.",
            Withholding::NewImages | Withholding::Images => {
                "The model refused the request, so it goes on without the images."
            }
            Withholding::Nothing => "The attachments were not the cause, and will be sent again.",
        },
        _ => return None,
    };
    Some(text.to_owned())
}

pub(crate) fn task_line(task: &Task) -> Line {
    let (mark, style) = match task.status {
        TaskStatus::Completed => (Line::new("  ✓ ", GOOD), QUIET),
        TaskStatus::InProgress => (Line::new("  ▸ ", ACCENT), BOLD),
        TaskStatus::Pending => (Line::new("  ○ ", QUIET), PLAIN),
    };
    mark.and(&task.text, style)
}
