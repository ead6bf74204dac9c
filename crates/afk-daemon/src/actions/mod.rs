//! What each thing that a person can do in a session comes to: commands, or something to show them.

mod admission;
mod reports;
mod resume;
mod rewind;
mod settings;
mod ship;

use std::fs::File;
use std::io::Write;
use std::path::Path;

use afk_protocol::{
    Action, Chore, Delivery, Part, Phase, Queued, Response, SessionCommand, Slash, UserMessage, random_name,
};

pub(crate) use admission::screen;

use crate::export::{self, Format};
use crate::{DaemonError, OpenSession};

type Outcome = Result<Response, DaemonError>;

const INIT: &str = "\
Write an AGENTS.md at the root of this project for coding agents, or improve the one that is there. Look first at the \
README, the build and test settings, CI and any instructions for other agents. Give only what a newcomer could not \
guess: the exact commands to install, build, lint and run one test, how the code is laid out, and the conventions \
that it keeps. Check that the commands work. Keep it under 60 lines.";

impl OpenSession {
    pub async fn perform(&self, action: Action) -> Outcome {
        match action {
            Action::Submit { message: draft, delivery } => self.submit(draft, delivery).await,
            Action::Slash { command, arguments } => self.slash(command, &arguments).await,
            Action::Send { command } => self.command(self.admit(command).await?).await,
            Action::FindSessions { words, is_everywhere } => self.find_sessions(&words, is_everywhere).await,
            Action::PreviewSession { session: id } => self.preview_session(&id).await,
            Action::Open { session: id } => self.require_idle().map(|()| Response::Open(Some(id))),
            Action::PreviewRewind { to, message } => self.preview_rewind(to, message).await,
            Action::Edit { command, message } => {
                if let Some(command) = command {
                    self.command(self.admit(command).await?).await?;
                }
                // With its key, it would be taken for a message that has been heard already.
                Ok(Response::Draft(UserMessage { key: None, ..message }))
            }
            Action::Cancel => Ok(Response::Exit { is_cancelled: true }),
        }
    }

    async fn submit(&self, draft: UserMessage, delivery: Delivery) -> Outcome {
        let (line, masked) = (&draft.text, screen(self.config(), &draft.text, &draft.attachments)?);
        self.daemon.store.add_prompt(&self.entry.project, self.id(), &masked).await?;
        match (Slash::split(line), line.strip_prefix('!').map(str::trim)) {
            (Some((name, arguments)), _) => {
                self.slash(Slash::named(name).ok_or_else(|| unknown(name))?, arguments).await
            }
            (_, Some("")) => Err(DaemonError::refused("write a command after the `!`")),
            (_, Some(command)) => self.chore(Chore::Shell { command: command.to_owned() }).await,
            (None, None) => self.deliver(UserMessage { text: masked, ..draft }, delivery).await,
        }
    }

    async fn slash(&self, command: Slash, arguments: &str) -> Outcome {
        match command {
            Slash::Help => Ok(reports::help()),
            Slash::Runtime => self.runtime(arguments).await,
            Slash::Model => self.model(arguments).await,
            Slash::Effort => self.effort(arguments).await,
            Slash::Mode => self.mode(arguments).await,
            Slash::Plan => self.plan(arguments).await,
            Slash::Compact if arguments.eq_ignore_ascii_case("tools") => {
                self.chore(Chore::ClearResults).await
            }
            Slash::Compact => {
                self.chore(Chore::Summarise { focus: self.config().secrets().mask(arguments) }).await
            }
            Slash::Clear => self.require_idle().map(|()| Response::Open(None)),
            Slash::Rewind => self.rewind(arguments).await,
            Slash::Resume => self.resume(arguments).await,
            Slash::Continue => self.go_on().await,
            Slash::Fork => self.fork(arguments).await,
            Slash::Name => self.name(arguments).await,
            Slash::Diff => self.diff().await,
            Slash::Ship => self.preview_ship(arguments).await,
            Slash::Output => self.last_output().await,
            Slash::Cost => Ok(self.cost()),
            Slash::Status => Ok(self.report_status()),
            Slash::Export => self.export(arguments).await,
            Slash::AddDir => self.add_folder(arguments).await,
            Slash::Permissions => self.permissions(arguments).await,
            Slash::Init => self.say(INIT).await,
            Slash::Exit => Ok(Response::Exit { is_cancelled: false }),
        }
    }

    async fn say(&self, text: &str) -> Outcome {
        let status = self.now();
        let is_free = !status.standing.phase.is_busy() && status.request.is_none();
        let message = UserMessage::new(self.config().secrets().mask(text));
        self.deliver(message, if is_free { Delivery::Now } else { Delivery::AfterTheTurn }).await
    }

    async fn deliver(&self, mut message: UserMessage, delivery: Delivery) -> Outcome {
        message.attachments.extend(self.daemon.attach_mentioned(&message.text, &self.workdir).await?);
        message.key.get_or_insert_with(|| random_name(12));
        let command = match delivery {
            Delivery::Now => SessionCommand::Say(message),
            later => SessionCommand::Queue(Queued { message, is_urgent: later == Delivery::IntoTheTurn }),
        };
        self.command(command).await
    }

    async fn go_on(&self) -> Outcome {
        self.require_idle()?;
        match self.now().standing {
            standing if standing.phase == Phase::Halted && standing.turns > 0 => {
                self.command(SessionCommand::Continue).await
            }
            _ => Err(DaemonError::refused("no turn was cut short")),
        }
    }

    async fn chore(&self, chore: Chore) -> Outcome {
        self.command(SessionCommand::Do { chore }).await
    }

    async fn command(&self, command: SessionCommand) -> Outcome {
        if matches!(command, SessionCommand::Do { .. }) {
            self.require_idle()?;
        }
        self.send(command).await.map(|()| Response::Nothing)
    }

    fn require_idle(&self) -> Result<(), DaemonError> {
        match self.now().standing.phase.is_busy() {
            true => Err(DaemonError::refused("that must wait until the agent has finished, or you stop it")),
            false => Ok(()),
        }
    }

    fn require_begun(&self) -> Result<(), DaemonError> {
        self.now()
            .standing
            .workspace
            .map(drop)
            .ok_or_else(|| DaemonError::refused("nothing has been said in this session yet"))
    }

    async fn export(&self, arguments: &str) -> Outcome {
        self.require_begun()?;
        let (position, standing) = (self.position(), self.now().standing);
        let (format, name) = match Format::named(if arguments.is_empty() { "md" } else { arguments }) {
            Some(format) => (format, format!("afk-{}-{}.{}", self.id(), standing.turns, format.ending())),
            None => (Format::of_file(Path::new(arguments)), arguments.to_owned()),
        };
        let text = export::write(&self.daemon.store, &position.session, format).await?;
        let path = self.config().dirs.expand(Path::new(&name), &self.workdir);
        let saved = File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes()));
        saved.map_err(|error| DaemonError::refused(format!("cannot make {}: {error}", path.display())))?;
        Ok(remark(format!("Saved to {}", path.display())))
    }
}

fn remark(text: impl Into<String>) -> Response {
    Response::Show(vec![Part::Remark(text.into())])
}

fn unknown(name: &str) -> DaemonError {
    let likeness = |command: &Slash| strsim::jaro_winkler(&name.to_lowercase(), command.name());
    let nearest = Slash::ALL
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|command| likeness(command) > 0.8);
    let advice = match nearest {
        Some(command) => format!("did you mean /{}?", command.name()),
        None => "/help lists them, and a space in front makes it a message".to_owned(),
    };
    DaemonError::refused(format!("there is no command /{name}; {advice}"))
}
