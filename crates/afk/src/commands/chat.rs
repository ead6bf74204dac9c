use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use afk_daemon::{Chat, ChatEnd, Continuation};
use afk_protocol::text::{cost, plain, usage};
use afk_protocol::{Delta, Observer, SessionEvent, TurnEnd, Update, UserMessage};
use serde_json::{Value, json};

use super::interactive::{self, SessionFlags};
use crate::context::text_of;
use crate::signals::Signals;
use crate::ui::{self, Progress, report, style};
use crate::{Context, Exit, Failure};

/// Ask the agent one thing, in this folder, and exit
///
/// The answer goes to standard output and progress to standard error. Nobody can be asked for a permission, so
/// whatever would need one is refused. If the agent has a question, afk prints it and exits with code 3.
/// With no prompt, on a terminal, this is the REPL.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk chat \"Where is the retry logic?\" --permission-mode plan
  afk chat --continue \"Now add a test for it\"
  afk chat \"Why is the button cut off?\" --attach screenshot.png
  git diff | afk chat \"Review this:\" - --format json")]
pub(crate) struct Args {
    /// The message; `-` reads it from standard input. Leave it out to finish an interrupted turn
    prompt: Vec<String>,

    /// An image, a PDF or a text file to send along; can be repeated
    #[arg(long, short, value_name = "FILE")]
    attach: Vec<PathBuf>,

    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    session: SessionFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The answer
    Text,
    /// One document, at the end
    Json,
    /// A line for each event as it happens, then that document
    StreamJson,
}

impl Args {
    pub(crate) fn prints_json(&self) -> bool {
        self.format != Format::Text
    }
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let Args { prompt, attach, session: flags, .. } = &args;
    let has_message = !prompt.is_empty() || !attach.is_empty();
    if !has_message && !args.prints_json() && interactive::is_possible(context) {
        return interactive::run(interactive::Args { prompt: Vec::new(), session: args.session }, context)
            .await;
    }
    let session = flags.continuation();
    if flags.wants_picker() {
        return Err(
            Failure::usage("--resume needs a session's name or id here").hint("`afk sessions` lists them")
        );
    } else if !has_message && matches!(session, Continuation::New) {
        return Err(
            Failure::usage("there is no prompt").hint("write one, or `-` to read it from standard input")
        );
    }
    let text = if prompt.is_empty() { String::new() } else { text_of(prompt, "prompt")? };

    let mut config = context.config()?;
    flags.agent.apply(&mut config.settings);
    ui::warn_of_home(&config, flags.permission_mode);

    let format = if context.json && args.format == Format::Text { Format::Json } else { args.format };
    let view = Arc::new(View::new(format));
    let (signals, store) = (Signals::listen()?, context.store().await?);
    let daemon = context.daemon(config, &store, view.clone().observer())?;
    let attachments =
        daemon.attach(&attach.iter().map(|path| context.cwd.join(path)).collect::<Vec<_>>()).await?;
    let message = has_message.then_some(UserMessage { text, attachments, key: None });
    let ended = daemon
        .chat(
            Chat {
                session,
                message,
                wish: flags.agent.wish(),
                effort: flags.agent.effort,
                mode: flags.permission_mode,
            },
            signals.stop.clone(),
        )
        .await;
    view.progress.finish();

    let interrupted = signals.received().unwrap_or(Exit::Failed);
    let Some(ended) = ended? else { return Ok(interrupted) };
    view.conclude(&ended);
    Ok(match ended.end {
        TurnEnd::Completed { .. } => Exit::Done,
        TurnEnd::WaitingForYou { .. } | TurnEnd::WaitingForQuota { .. } | TurnEnd::LimitReached { .. } => {
            Exit::Waiting
        }
        TurnEnd::Stopped => interrupted,
        TurnEnd::Failed { .. } => Exit::Failed,
    })
}

struct View {
    format: Format,
    /// A pipe gets only the final answer, so that a script never sees narration or a retried half.
    streams_text: bool,
    has_streamed: AtomicBool,
    is_mid_line: AtomicBool,
    progress: Progress,
}

impl View {
    fn new(format: Format) -> Self {
        let streams_text = format == Format::Text && std::io::stdout().is_terminal();
        Self {
            format,
            streams_text,
            has_streamed: false.into(),
            is_mid_line: false.into(),
            progress: Progress::new(),
        }
    }

    fn observer(self: Arc<Self>) -> Observer {
        Arc::new(move |update| self.show(update))
    }

    fn show(&self, update: Update<'_>) {
        let transcript = self.progress.transcript();
        match update {
            _ if self.format == Format::StreamJson => ui::json(&update),
            Update::Live(Delta::TextDelta { text }) if self.streams_text => {
                self.progress.finish();
                ui::raw(plain(text).as_bytes());
                self.has_streamed.store(true, Ordering::Relaxed);
                self.is_mid_line.store(!text.ends_with('\n'), Ordering::Relaxed);
            }
            Update::Session { record, .. } => {
                if self.is_mid_line.swap(false, Ordering::Relaxed) {
                    ui::raw(b"\n");
                }
                let lines = match &record.event {
                    SessionEvent::Reply(reply) if self.streams_text || reply.calls().next().is_none() => {
                        transcript.calls(reply)
                    }
                    _ => transcript.lines(update),
                };
                self.progress.show(update, lines);
            }
            _ => self.progress.show(update, transcript.lines(update)),
        }
    }

    fn conclude(&self, ended: &ChatEnd) {
        let ChatEnd { session, end, spend, .. } = ended;
        match (self.format, end) {
            (Format::Json | Format::StreamJson, _) => ui::json(&to_json(ended)),
            (Format::Text, TurnEnd::Completed { .. }) if self.has_streamed.load(Ordering::Relaxed) => {}
            (Format::Text, TurnEnd::Completed { text } | TurnEnd::WaitingForYou { question: text }) => {
                ui::out(plain(text.trim_end()));
            }
            (Format::Text, _) => {}
        }

        let go_on = format!("go on with `afk chat --resume {session}`");
        match end {
            TurnEnd::Completed { .. } if self.streams_text => {
                ui::note(
                    style(format!("session {session}: {}; cost {}", usage(spend), cost(spend.cost_usd)))
                        .dim(),
                );
            }
            TurnEnd::Completed { .. } => {}
            TurnEnd::WaitingForYou { .. } => {
                ui::hint(&format!("answer with `afk chat --resume {session} \"...\"`"))
            }
            TurnEnd::WaitingForQuota { error, resets_at } => {
                let when =
                    resets_at.map(|time| format!(" after {}", report::local_time(time))).unwrap_or_default();
                ui::error(&format!("the quota is spent: {error}"), Some(&format!("{go_on}{when}")));
            }
            TurnEnd::LimitReached { limit } => ui::error(&limit.to_string(), Some(&go_on)),
            TurnEnd::Stopped => ui::error("interrupted", Some(&go_on)),
            TurnEnd::Failed { error } => ui::error(error, Some(&go_on)),
        }
    }
}

fn to_json(ChatEnd { session, engine, end, spend }: &ChatEnd) -> Value {
    let mut document = json!({"type": "result", "sessionId": session});
    for part in [json!(end), json!({"runtime": engine.runtime, "model": engine.model}), json!(spend)] {
        for (name, value) in part.as_object().into_iter().flatten() {
            document[name] = value.clone();
        }
    }
    document
}
