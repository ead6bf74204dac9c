//! All that is on screen, and laying out the live part of it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use afk_protocol::text::{cost, duration, one_line, tokens};
use afk_protocol::{Action, CallId, PermissionMode, Phase, Request, Status, TaskStatus};

use crate::composer::Composer;
use crate::line::Line;
use crate::look::{ACCENT, BAD, CAUTION, PLAIN, QUIET};
use crate::picker::{Picker, window};
use crate::screen::Frame;
use crate::terminal::Size;
use crate::transcript::{Transcript, task_line};

pub(crate) const TICK: Duration = Duration::from_millis(100);
/// A request does not take the keyboard from someone who is typing, whose next key would answer it.
const TYPING_PAUSE: Duration = Duration::from_millis(800);
const SPINNER: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
const TAIL_ROWS: usize = 4;
const TASK_ROWS: usize = 6;
const QUEUE_ROWS: usize = 3;

#[derive(Default)]
pub(crate) struct View {
    pub transcript: Transcript,
    pub composer: Composer,
    /// The last is on screen, and Esc goes back to the one before.
    pub pickers: Vec<Picker>,
    pub modal: Modal,
    pub status: Status,
    /// The model's, in tokens.
    pub window: Option<u64>,
    /// What keys have asked for, in order.
    pub actions: VecDeque<Action>,
    /// The mode that Shift+Tab has reached, until the session has it, and when to send it if that is still to do.
    pub next_mode: Option<(PermissionMode, Option<Instant>)>,
    /// What the last key would do if it were pressed again.
    pub armed: Option<Armed>,
    pub busy_since: Option<Instant>,
    pub typed_at: Option<Instant>,
    /// An action is taking long enough to be worth a word.
    pub is_waiting: bool,
}

/// Why the first picker is there, if it goes away by itself.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Modal {
    #[default]
    None,
    Interrupt,
    Request(CallId),
    /// The request's menu has made way for an answer in words.
    Replying(CallId),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Armed {
    Rewind,
    Exit,
    /// Ctrl+X, which starts a chord.
    Chord,
}

impl View {
    pub(crate) fn is_busy(&self) -> bool {
        self.status.standing.phase.is_busy()
    }

    pub(crate) fn mode(&self) -> PermissionMode {
        self.next_mode.map_or(self.status.standing.mode, |(mode, _)| mode)
    }

    pub(crate) fn open_request(&self) -> Option<&(CallId, Request)> {
        self.status.request.as_ref().filter(|_| !self.is_busy())
    }

    /// Opens and closes the menus that follow from the session's state.
    pub(crate) fn follow_status(&mut self, may_open: bool) {
        self.busy_since = self.is_busy().then(|| self.busy_since.unwrap_or_else(Instant::now));
        self.next_mode.take_if(|(mode, due)| due.is_none() && *mode == self.status.standing.mode);
        let is_over = match &self.modal {
            Modal::None => false,
            Modal::Interrupt => !self.is_busy(),
            Modal::Request(call) | Modal::Replying(call) => {
                self.open_request().is_none_or(|(open, _)| open != call)
            }
        };
        if is_over {
            (self.modal, self.pickers) = (Modal::None, Vec::new());
        }

        let is_free = may_open && self.modal == Modal::None && self.pickers.is_empty();
        if let Some((call, request)) = self.open_request().filter(|_| is_free)
            && let Some(menu) = request.menu(call, self.status.standing.mode_after_plan)
        {
            let is_typing = !self.composer.is_empty()
                || self.typed_at.is_some_and(|typed| typed.elapsed() < TYPING_PAUSE);
            (self.modal, self.pickers) = (Modal::Request(call.clone()), vec![Picker::new(menu)]);
            self.pickers[0].has_keyboard = !is_typing;
        }
    }

    pub(crate) fn frame(&mut self, size: Size) -> Frame {
        let mut frame = Frame::default();
        let preview = self.transcript.preview();
        frame.lines.extend_from_slice(&preview[preview.len().saturating_sub(size.rows / 3)..]);
        frame.lines.push(Line::default());

        let progress = self.progress(size);
        let has_gap = !progress.is_empty();
        frame.lines.extend(progress.into_iter().chain(has_gap.then(Line::default)));
        if let Some(picker) = self.pickers.last_mut() {
            self.transcript.show(picker.spill(size));
            frame.focus(picker.draw(size));
            if picker.has_keyboard {
                return frame;
            }
            frame.lines.push(Line::default());
        }

        let (lead, placeholder) = (self.lead(), self.placeholder());
        frame.focus(self.composer.draw(&lead, placeholder, size.columns, (size.rows / 3).max(1)));
        if !self.composer.has_offers() {
            frame.lines.push(self.footer(size.columns));
        }
        // A terminal is resized some time before afk hears of it. From the top, nothing above the cursor can have
        // been wrapped anew, so no line is left behind to be printed twice.
        if self.is_busy() && self.composer.is_empty() {
            frame.cursor = (0, 0);
        }
        frame
    }

    /// The activity, the tasks and the queue.
    fn progress(&self, size: Size) -> Vec<Line> {
        let (Status { standing, tasks, .. }, transcript) = (&self.status, &self.transcript);
        let mut lines = Vec::new();
        if let Some(since) = self.busy_since {
            let spinner = SPINNER[(since.elapsed().as_millis() / TICK.as_millis()) as usize % SPINNER.len()];
            let activity = match (standing.phase, transcript.running.first()) {
                (Phase::Stopping, _) => Line::new("stopping…", CAUTION),
                (_, Some(call)) => {
                    Line::new(&format!("{} {}", call.name, one_line(&call.subject(), 400)), PLAIN)
                }
                (_, None) => Line::new(&format!("{}…", transcript.activity), PLAIN),
            };
            let seconds = since.elapsed().as_secs();
            let elapsed = if seconds < 60 { format!("{seconds}s") } else { duration(seconds * 1_000) };
            let hint = if standing.phase == Phase::Working && self.pickers.is_empty() {
                " · esc to stop"
            } else {
                ""
            };
            let after = Line::new(&format!(" {elapsed}{hint}"), QUIET);
            let activity = activity.fit(size.columns.saturating_sub(after.width() + 2));
            lines.push(Line::new(spinner, ACCENT).and(" ", PLAIN).then(&activity).then(&after));
        } else if self.is_waiting {
            lines.push(Line::new("One moment… · esc to give up", QUIET));
        }
        if !self.pickers.is_empty() {
            return lines;
        }

        if self.is_busy() {
            lines.extend(transcript.output(&transcript.tail, TAIL_ROWS.min(size.rows / 6).max(1), QUIET));
        }
        let next = tasks.iter().position(|task| task.status != TaskStatus::Completed);
        if let Some(next) = next.filter(|_| self.open_request().is_none()) {
            lines
                .extend(tasks[window(tasks.len(), next, TASK_ROWS.min(size.rows / 4))].iter().map(task_line));
        }
        for queued in standing.queue.iter().rev().take(QUEUE_ROWS).rev() {
            let when = if queued.is_urgent { "  ↳ next step: " } else { "  ↳ " };
            lines.push(Line::new(when, QUIET).and(&one_line(queued.message.gist(), size.columns), QUIET));
        }
        lines
    }

    fn lead(&self) -> Line {
        let queued = match self.status.standing.queue.len() {
            0 => String::new(),
            1 => "[queued] ".to_owned(),
            count => format!("[{count} queued] "),
        };
        Line::new(&queued, CAUTION).and("› ", ACCENT.bold())
    }

    fn placeholder(&self) -> &'static str {
        match (self.open_request(), self.is_busy(), self.status.standing.queue.is_empty()) {
            (Some((_, Request::Question { .. })), ..) => "Type your answer",
            (Some(_), ..) if !self.pickers.is_empty() => "enter queues a message",
            (Some((_, Request::Plan { .. })), ..) => "What should change in the plan? · esc to go back",
            (Some(_), ..) => "What should it do instead? · esc to go back",
            (None, true, true) => "enter queues a message · ctrl+s sends it into this turn",
            (None, true, false) => "up to edit · ctrl+s to send into this turn",
            (None, false, false) => "enter to send · up to edit",
            (None, false, true) if self.status.standing.turns == 0 => {
                "Describe a task · / for commands · @ for files"
            }
            (None, false, true) => "",
        }
    }

    fn footer(&self, columns: usize) -> Line {
        match self.armed {
            Some(Armed::Rewind) => return Line::new("  Press Esc again to rewind", CAUTION),
            Some(Armed::Exit) => return Line::new("  Press Ctrl+C again to exit", CAUTION),
            _ => {}
        }
        let (mode, Status { standing, context_tokens, .. }) = (self.mode(), &self.status);
        let style = match mode {
            PermissionMode::Default => QUIET,
            PermissionMode::Plan => ACCENT,
            PermissionMode::Autonomous => CAUTION,
            PermissionMode::BypassPermissions => BAD,
        };
        let context = match self.window.filter(|window| *window > 0) {
            Some(window) => format!("{}% context", context_tokens.saturating_mul(100) / window),
            None => format!("{} tokens", tokens(*context_tokens)),
        };
        let spent = standing.spend.cost_usd.map_or("cost unknown".to_owned(), |usd| cost(Some(usd)));
        let figures = Line::new(&format!(" · {context} · {spent}"), QUIET);
        let mode = Line::spaces(2).and(&format!("{mode} mode"), style);

        let (model, room) = (
            &standing.runtime.with(standing.model.as_deref().unwrap_or_default()),
            columns.saturating_sub(mode.width() + figures.width()),
        );
        let model = if model.len() + 3 > room { model.rsplit('/').next().unwrap_or(model) } else { model };
        let footer = mode.then(&Line::new(&format!(" · {model}"), QUIET).fit(room)).then(&figures);
        let extra = standing.name.as_deref().unwrap_or("shift+tab for modes");
        match footer.width() + extra.len() + 3 <= columns {
            true => footer.and(&format!(" · {extra}"), QUIET),
            false => footer,
        }
    }
}
