//! The loop: keys and updates in, actions and frames out.

use std::collections::VecDeque;
use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use afk_daemon::{DaemonError, LocalDaemon, OpenSession, Opening};
use afk_protocol::text::count;
use afk_protocol::{
    Action, Chore, Response, SessionCommand, SessionEvent, SessionId, Slash, Standing, Status,
};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::input::{Input, Key};
use crate::keys::Errand;
use crate::line::Line;
use crate::look::{ACCENT, CAUTION, QUIET};
use crate::news::{Feed, News};
use crate::picker::Picker;
use crate::screen::{Frame, Screen};
use crate::signals::{Signal, Signals};
use crate::terminal::{self, Size, Terminal};
use crate::view::{Modal, TICK, View};
use crate::{external, parts};

/// Frames are drawn no faster than a screen shows them.
const FRAME_TIME: Duration = Duration::from_millis(16);
const PATIENCE: Duration = Duration::from_millis(300);
/// After a turn this long the person has probably looked away, so its end rings the bell.
const LONG_TURN: Duration = Duration::from_secs(30);
const RECAP_MESSAGES: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum ReplError {
    #[error(transparent)]
    Daemon(#[from] DaemonError),
    #[error("the terminal failed: {0}")]
    Terminal(#[from] io::Error),
}

pub struct Ending {
    pub session: SessionId,
    pub standing: Standing,
    /// The signal that ended it. A cancel counts as an interrupt.
    pub signal: Option<u8>,
}

struct Repl {
    session: Arc<OpenSession>,
    status: watch::Receiver<Status>,
    feed: Feed,
    terminal: Terminal,
    screen: Screen,
    view: View,
    /// Keys wait while an action is under way, so that typing ahead does what it would have done later.
    keys: VecDeque<Key>,
    doing: Option<Doing>,
    completing: Option<AbortOnDropHandle<Vec<String>>>,
    drawn_at: Instant,
    ending: Option<Option<u8>>,
}

struct Doing {
    action: Action,
    /// It was chosen in a menu, which closes once it is done.
    is_a_choice: bool,
    since: Instant,
    task: AbortOnDropHandle<Result<Response, DaemonError>>,
}

/// Runs until the person leaves. `first` is done at once, as if they had asked for it.
pub async fn run(daemon: &LocalDaemon, opening: Opening, first: Option<Action>) -> Result<Ending, ReplError> {
    let (mut signals, mut input, feed) = (Signals::listen()?, Input::new()?, Feed::new());
    let session = Arc::new(daemon.open(opening, feed.observer()).await?);
    let mut repl = Repl {
        status: session.status(),
        screen: Screen::new(&session.config().env),
        terminal: Terminal::take()?,
        view: View { actions: first.into_iter().collect(), ..View::default() },
        keys: VecDeque::new(),
        doing: None,
        completing: None,
        drawn_at: Instant::now() - FRAME_TIME,
        ending: None,
        session,
        feed,
    };
    let outcome = async {
        repl.greet().await?;
        repl.serve(&mut input, &mut signals).await
    };
    let outcome = outcome.await;

    repl.leave_screen();
    repl.terminal.give_back();
    // Closing ends commands and takes a last snapshot. A second signal need not wait for that.
    tokio::select! {
        closed = repl.session.close() => closed?,
        Signal::End(_) = signals.next() => {}
    }
    let standing = repl.status.borrow().standing.clone();
    outcome.map(|signal| Ending { session: repl.session.id().clone(), standing, signal })
}

impl Repl {
    async fn serve(&mut self, input: &mut Input, signals: &mut Signals) -> Result<Option<u8>, ReplError> {
        loop {
            self.catch_up(signals).await?;
            if let Some(signal) = self.ending {
                return Ok(signal);
            }
            let frame_due = self.draw();
            let is_animated = self.view.is_busy() || self.doing.is_some();
            let mode_due = self.view.next_mode.and_then(|(_, due)| due);
            let due =
                [frame_due, mode_due, is_animated.then(|| self.drawn_at + TICK)].into_iter().flatten().min();

            tokio::select! {
                keys = input.read() => match keys {
                    Ok(keys) => self.keys.extend(keys),
                    Err(_) => return Ok(Some(libc::SIGHUP as u8)),
                },
                news = self.feed.next() => self.take_in(news),
                changed = self.status.changed() => if changed.is_err() {
                    return Ok(None);
                },
                outcome = or_never(self.doing.as_mut().map(|doing| &mut doing.task)) => {
                    self.conclude(outcome.unwrap_or_else(|error| Err(DaemonError::Refused(error.to_string())))).await?;
                }
                paths = or_never(self.completing.as_mut()) => {
                    self.completing = None;
                    self.view.composer.offer_paths(paths.unwrap_or_default());
                }
                signal = signals.next() => match signal {
                    Signal::End(signal) => return Ok(Some(signal)),
                    Signal::Suspend => self.run_errand(Errand::Suspend, signals).await?,
                    Signal::Continued if self.terminal.take_again()? => self.screen.forget(),
                    Signal::Continued | Signal::Resized => {}
                },
                () = or_never(due.map(|due| tokio::time::sleep_until(due.into()))) => {
                    if mode_due.is_some_and(|due| due <= Instant::now()) {
                        self.view.send_mode();
                    }
                }
            }
        }
    }

    /// Takes in all that has come, and starts the next action.
    async fn catch_up(&mut self, signals: &mut Signals) -> Result<(), ReplError> {
        self.view.transcript.columns = self.size().columns;
        while let Some(news) = self.feed.try_next() {
            self.take_in(news);
        }
        let was_long = self.view.busy_since.is_some_and(|since| since.elapsed() > LONG_TURN);
        self.view.status = self.status.borrow_and_update().clone();
        self.view.window =
            self.view.status.standing.model.as_ref().and_then(|model| self.session.facts(model).window);
        if was_long && !self.view.is_busy() {
            self.terminal.write(b"\x07");
        }

        let gives_up = |key: &Key| matches!(key, Key::Esc | Key::Ctrl('c'));
        self.view.is_waiting = self.doing.as_ref().is_some_and(|doing| doing.since.elapsed() > PATIENCE);
        if self.view.is_waiting && self.keys.iter().any(gives_up) {
            self.keys.clear();
            self.conclude(Ok(Response::Nothing)).await?;
        }
        while self.doing.is_none() && self.ending.is_none() {
            if let Some(action) = self.view.actions.pop_front() {
                // The next key will ask for another search.
                if matches!((&action, self.keys.front()), (Action::FindSessions { .. }, Some(Key::Text(_)))) {
                    continue;
                }
                let (session, performed) = (self.session.clone(), action.clone());
                let task =
                    AbortOnDropHandle::new(tokio::spawn(async move { session.perform(performed).await }));
                let is_shift_tab = matches!(action, Action::Send { command: SessionCommand::Set { .. } });
                let is_a_choice =
                    !is_shift_tab && self.view.pickers.last().is_some_and(|picker| picker.has_keyboard);
                self.doing = Some(Doing { action, is_a_choice, since: Instant::now(), task });
            } else if let Some(key) = self.keys.pop_front() {
                self.press(key, signals).await?;
            } else {
                break;
            }
        }
        self.complete_path();
        self.view.follow_status(self.doing.is_none());
        Ok(())
    }

    async fn press(&mut self, key: Key, signals: &mut Signals) -> Result<(), ReplError> {
        let composer = &mut self.view.composer;
        if matches!(key, Key::Up | Key::Ctrl('r')) && !composer.history.is_loaded() {
            composer.history.load(self.session.prompts().await?);
        }
        // Tab takes the offer for what has been typed, not for what was typed a moment ago.
        if key == Key::Tab {
            self.complete_path();
            if let Some(completing) = self.completing.take() {
                self.view.composer.offer_paths(completing.await.unwrap_or_default());
            }
        }
        match self.view.press(&key) {
            Some(errand) => self.run_errand(errand, signals).await,
            None => Ok(()),
        }
    }

    fn complete_path(&mut self) {
        if let Some(typed) = self.view.composer.take_wanted_path() {
            let session = self.session.clone();
            self.completing =
                Some(AbortOnDropHandle::new(tokio::spawn(async move { session.complete_path(typed).await })));
        }
    }

    fn take_in(&mut self, news: News) {
        if matches!(&news, News::Event(event) if matches!(**event, SessionEvent::Asked { .. })) {
            self.terminal.write(b"\x07");
        }
        news.tell(&mut self.view.transcript);
    }

    async fn conclude(&mut self, outcome: Result<Response, DaemonError>) -> Result<(), ReplError> {
        let (Some(Doing { action, is_a_choice, .. }), view) = (self.doing.take(), &mut self.view) else {
            return Ok(());
        };
        if is_a_choice && !matches!(outcome, Ok(Response::Menu(_))) {
            view.pickers.clear();
        }
        match outcome {
            Ok(Response::Nothing) => {}
            Ok(Response::Show(shown)) => view.transcript.show(parts::render(&shown, view.transcript.columns)),
            Ok(Response::Menu(menu)) => match view.pickers.last_mut() {
                Some(picker) if matches!(action, Action::FindSessions { .. }) => picker.menu = *menu,
                _ => view.pickers.push(Picker::new(*menu)),
            },
            Ok(Response::Draft(message)) => {
                view.composer.restore(message);
                if let (true, Modal::Request(call)) = (is_a_choice, &view.modal) {
                    view.modal = Modal::Replying(call.clone());
                }
            }
            Ok(Response::Open(id)) => return self.switch(id).await,
            Ok(Response::Exit { is_cancelled }) => {
                self.ending = Some(is_cancelled.then_some(libc::SIGINT as u8))
            }
            Err(error) => {
                view.transcript.error(&error.to_string());
                if is_a_choice {
                    view.modal = Modal::None;
                }
                // A command is in the history. A message may be long, and is not lost.
                if let Action::Submit { message: draft, .. } = action
                    && Slash::split(&draft.text)
                        .is_none_or(|(name, _)| Slash::named(name).is_none() && draft.text.contains(' '))
                {
                    view.composer.restore(draft);
                }
            }
        }
        Ok(())
    }

    async fn switch(&mut self, id: Option<SessionId>) -> Result<(), ReplError> {
        let feed = Feed::new();
        let session = match self.session.open_next(id, feed.observer()).await {
            Ok(session) => Arc::new(session),
            Err(error) => {
                self.view.transcript.error(&error.to_string());
                return Ok(());
            }
        };
        std::mem::replace(&mut self.session, session).close().await?;
        (self.status, self.feed, self.view.next_mode) = (self.session.status(), feed, None);
        self.greet().await
    }

    /// Says which session this is, and shows how it ended last time.
    async fn greet(&mut self) -> Result<(), ReplError> {
        // What happened while it was opened is in the recap.
        self.feed.skip_through(self.session.opened_at());
        self.view.transcript.columns = self.size().columns;
        let (standing, transcript) = (self.status.borrow().standing.clone(), &mut self.view.transcript);
        let name = Line::new("afk", ACCENT.bold())
            .and(&format!(" {} · {}", env!("CARGO_PKG_VERSION"), self.session.place()), QUIET);
        let resumed = format!("Resumed {} · {}", standing.label(), count(standing.turns, "turn"));
        let resumed = (standing.turns > 0).then(|| Line::new(&resumed, QUIET).fit(transcript.columns));
        transcript.show([name].into_iter().chain(resumed).collect());

        let recap = if standing.workspace.is_some() { self.session.recap().await? } else { Vec::new() };
        let mut messages = recap
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, record)| matches!(record.event, SessionEvent::UserMessage(_)));
        let start = messages.nth(RECAP_MESSAGES - 1).map_or(0, |(place, _)| place);
        if standing.turns as usize > RECAP_MESSAGES {
            transcript.notice("Earlier messages are not shown. /export has them all.", QUIET);
        }
        let is_stale = |event: &SessionEvent| {
            matches!(
                event,
                SessionEvent::Set { .. }
                    | SessionEvent::Rewound { .. }
                    | SessionEvent::ChoreStarted { chore: Chore::Ship(_) }
            )
        };
        recap[start..]
            .iter()
            .filter(|record| !is_stale(&record.event))
            .for_each(|record| transcript.event(&record.event));
        if self.session.is_following() {
            transcript
                .notice("This session is open in another process, which runs what you send here.", CAUTION);
        }
        if let Some(keys) = self.session.config().withheld_keys() {
            transcript
                .notice(&format!("Ignoring project settings that you have not trusted: {keys}"), CAUTION);
        }
        Ok(())
    }

    async fn run_errand(&mut self, errand: Errand, signals: &mut Signals) -> Result<(), ReplError> {
        self.leave_screen();
        match errand {
            Errand::Repaint => self.terminal.write(b"\x1b[H\x1b[2J"),
            Errand::Suspend => {
                self.terminal.give_back();
                terminal::stop();
            }
            Errand::OpenEditor => {
                self.terminal.give_back();
                let editing = external::edit(self.view.composer.text(), self.session.config());
                match signals.leaving_the_keyboard_to(editing).await {
                    Ok(Ok(text)) => self.view.composer.set_text(&text),
                    Ok(Err(error)) => self.view.transcript.error(&format!("the draft is as it was: {error}")),
                    Err(signal) => self.ending = Some(Some(signal)),
                }
            }
        }
        self.screen.forget();
        Ok(self.terminal.take_again().map(drop)?)
    }

    /// One column is kept free, so that no line that afk has wrapped touches the edge.
    fn size(&self) -> Size {
        let size = self.terminal.size();
        Size { columns: (size.columns - 1).max(1), ..size }
    }

    /// Returns when to draw instead, if the last frame is too recent.
    fn draw(&mut self) -> Option<Instant> {
        if self.drawn_at.elapsed() < FRAME_TIME {
            return Some(self.drawn_at + FRAME_TIME);
        }
        let frame = self.view.frame(self.size());
        self.paint(frame);
        self.drawn_at = Instant::now();
        None
    }

    fn leave_screen(&mut self) {
        self.paint(Frame::default());
    }

    fn paint(&mut self, frame: Frame) {
        let finished = std::mem::take(&mut self.view.transcript.finished);
        self.terminal.write(self.screen.draw(&finished, frame, self.terminal.size()).as_bytes());
    }
}

async fn or_never<F: Future>(future: Option<F>) -> F::Output {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
