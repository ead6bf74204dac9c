//! A runtime's program as it runs in its sandbox, and all that comes from it.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use afk_config::Kind;
use afk_llm::{Relay, Traffic};
use afk_protocol::text::clip;
use afk_protocol::{CallId, Effort, PermissionMode, RuntimeName, SavedSession, Standing};
use afk_store::Blobs;
use afk_workspace::{
    Guest, JobId, Lodging, Plan, Policy, Spawned, Wait, Workspace, WorkspaceError, Workspaces,
};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, FramedRead};
use tokio_util::task::AbortOnDropHandle;

use super::dialects::{self, Dialect, Outbox, Setting, Signal};
use super::door::{Door, Knock};
use super::{Access, saving};
use crate::kit::Kit;
use crate::system_prompt;

const LONGEST_LINE: usize = 128 << 20;
const TIME_TO_OPEN: Duration = Duration::from_secs(90);

/// What a program is started for. With other terms it must be started again.
#[derive(Clone, PartialEq)]
pub(super) struct Terms {
    pub runtime: RuntimeName,
    pub model: Option<String>,
    effort: Option<Effort>,
    policy: Policy,
    mode: PermissionMode,
}

impl Terms {
    pub(super) fn of(kit: &Kit, standing: &Standing) -> Self {
        Self {
            runtime: standing.runtime.clone(),
            model: standing.model.clone(),
            effort: standing.effort.or(kit.config().settings.runtime.effort),
            policy: kit.pipeline.policy(standing.mode, &standing.grants),
            mode: standing.mode,
        }
    }

    /// These terms with the sandbox that the session now calls for. All else waits for the next turn.
    pub(super) fn confined_as(&self, kit: &Kit, standing: &Standing) -> Self {
        let Self { policy, mode, .. } = Self::of(kit, standing);
        Self { policy, mode, ..self.clone() }
    }
}

pub(super) enum News {
    Signal(Signal),
    Traffic(Traffic),
    Knock(Knock),
    /// A line that means nothing to afk, but shows that the program lives.
    Noise,
    Gone,
}

/// Where a program is to start, and from what.
pub(super) struct Start<'a> {
    pub kit: &'a Kit,
    pub standing: &'a Standing,
    pub terms: &'a Terms,
    pub name: &'a str,
    pub saved: Option<(&'a SavedSession, &'a Blobs)>,
}

pub(super) struct Link {
    pub terms: Terms,
    pub access: Access,
    pub workspaces: Workspaces,
    pub door: Door,
    pub dialect: Box<dyn Dialect>,
    /// The conversation that it is a part of, and how many of that one's messages it knows.
    pub thread: Arc<()>,
    pub told: usize,
    /// The permission that a person has been asked for.
    pub open: Option<(Value, CallId)>,
    pub warnings: Vec<String>,
    traffic: mpsc::UnboundedReceiver<Traffic>,
    outbox: Outbox,
    input: mpsc::UnboundedSender<Value>,
    output: FramedRead<pipe::Receiver, AnyDelimiterCodec>,
    job: JobId,
    _writing: AbortOnDropHandle<io::Result<()>>,
    pub lodging: Lodging,
}

impl Link {
    /// Returns once the program's session is open.
    pub(super) async fn open(start: Start<'_>) -> Result<Self, String> {
        let access = Access::new(start.kit.config(), &start.terms.runtime, start.terms.model.as_deref());
        let access = access.map_err(|error| error.to_string())?;
        let label = access.program.label.clone();
        let mut link =
            Self::start(&start, access).await.map_err(|error| format!("cannot start {label}: {error}"))?;
        link.speak(|dialect, out| dialect.open(out));
        let opening = async {
            loop {
                match link.next().await {
                    News::Signal(Signal::Ready) => return Ok(()),
                    News::Signal(Signal::Warning(text)) => link.warnings.push(text),
                    News::Signal(Signal::Ended(Err(error))) => return Err(error.message),
                    News::Gone => return Err(link.last_words().await),
                    _ => {}
                }
            }
        };
        let late = |_| Err(format!("it has not answered in {TIME_TO_OPEN:?}"));
        match tokio::time::timeout(TIME_TO_OPEN, opening).await.unwrap_or_else(late) {
            Ok(()) => Ok(link),
            Err(problem) => {
                link.close().await;
                Err(start.kit.mask(&format!("{label} did not start: {problem}")))
            }
        }
    }

    async fn start(start: &Start<'_>, access: Access) -> Result<Self, WorkspaceError> {
        let Start { kit, standing, terms, .. } = start;
        let config = kit.pipeline.config();
        let lodging = Lodging::new(config, start.name)?;
        if let Some((saved, blobs)) = start.saved {
            saving::restore(saved, blobs, &lodging)?;
        }
        let (guest, policy) = (furnish(&access, &lodging)?, terms.policy.clone());
        let plan = Plan { guest, policy, ..kit.pipeline.workspaces().current().plan().clone() };
        let workspace = Workspace::new(config.clone(), plan);
        workspace.start().await?;
        let listener = workspace.listen().await.map_err(|error| {
            WorkspaceError::Refused(format!(
                "its sandbox has no loopback ({error}); with no network it needs bwrap"
            ))
        })?;
        let address = listener.local_addr().map_err(|error| WorkspaceError::Refused(error.to_string()))?;
        let (origin, token) = (format!("http://{address}"), token()?);

        let setting = Setting {
            config,
            access: &access,
            lodging: &lodging,
            workdir: &workspace.plan().workdir,
            policy: &terms.policy,
            mode: terms.mode,
            effort: terms.effort,
            instructions: &kit.instructions(system_prompt::FOR_GUESTS, standing.mode, &standing.grants),
            origin: &origin,
            token: &token,
            resumed: start.saved.map(|(saved, _)| saved.id.as_str()),
        };
        let (mut launch, dialect) = dialects::prepare(&setting)?;
        let direct =
            config.env.get("NO_PROXY").or(config.env.get("no_proxy")).into_iter().chain(["127.0.0.1"]);
        let direct = direct.collect::<Vec<_>>().join(",");
        ["NO_PROXY", "no_proxy"].into_iter().for_each(|name| launch.set(name, &direct));
        let argv =
            [&[access.path.display().to_string()], &access.program.argv[1..], &launch.arguments].concat();
        let Spawned { job, input, output } = workspace.spawn(argv, launch.env).await?;

        let ((reports, traffic), (lines, unwritten)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (secrets, silence) = (config.secrets(), config.settings.limits.model_silence.0);
        let relay = access.connection.clone().map(|connection| Relay {
            connection,
            secrets,
            silence,
            traffic: reports,
        });
        Ok(Self {
            terms: (*terms).clone(),
            access,
            workspaces: Workspaces::new(workspace),
            door: Door::new(listener, &token, relay, kit.pipeline.shared_specs(standing.mode)),
            dialect,
            thread: Arc::default(),
            told: 0,
            open: None,
            warnings: Vec::new(),
            traffic,
            outbox: Outbox::default(),
            input: lines,
            output: FramedRead::new(
                output,
                AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), LONGEST_LINE),
            ),
            job,
            _writing: AbortOnDropHandle::new(tokio::spawn(write(unwritten, input))),
            lodging,
        })
    }

    pub(super) fn speak<T>(&mut self, say: impl FnOnce(&mut dyn Dialect, &mut Outbox) -> T) -> T {
        let outcome = say(self.dialect.as_mut(), &mut self.outbox);
        self.outbox.lines.drain(..).for_each(|line| drop(self.input.send(line)));
        outcome
    }

    /// Safe to cancel.
    pub(super) async fn next(&mut self) -> News {
        if let Some(signal) = self.outbox.signals.pop_front() {
            return News::Signal(signal);
        }
        let line = tokio::select! {
            biased;
            Some(traffic) = self.traffic.recv() => return News::Traffic(traffic),
            line = self.output.next() => line,
            Some(knock) = self.door.knocks.recv() => return News::Knock(knock),
        };
        let Some(Ok(line)) = line else { return News::Gone };
        if let Ok(message) = serde_json::from_slice(&line) {
            self.speak(|dialect, out| dialect.hear(&message, out));
        }
        self.outbox.signals.pop_front().map_or(News::Noise, News::Signal)
    }

    pub(super) async fn next_traffic(&mut self) -> Option<Traffic> {
        self.traffic.recv().await
    }

    /// How the program ended, and the end of what it wrote to standard error.
    pub(super) async fn last_words(&self) -> String {
        match self.workspaces.current().wait(self.job, Wait::ThenKill(Duration::from_secs(1))).await {
            Ok(progress) => {
                let exit = progress.exit.map(|exit| exit.to_string()).unwrap_or_default();
                format!("{exit}: {}", clip(progress.output.text().trim(), 1_200))
                    .trim_end_matches([':', ' '])
                    .to_owned()
            }
            Err(error) => error.to_string(),
        }
    }

    /// Returns what the person should be warned of.
    pub(super) async fn close(self) -> Vec<String> {
        self.workspaces.close().await.iter().map(ToString::to_string).collect()
    }
}

/// The login is linked and not copied, because the program renews it.
fn furnish(access: &Access, lodging: &Lodging) -> Result<Guest, WorkspaceError> {
    let (program, own) = (&access.program, lodging.path().to_owned());
    let mut guest = Guest { read: vec![access.folder.clone()], write: vec![own] };
    let logs_in = access.connection.is_none() || program.kind == Kind::Acp;
    for login in program.login.iter().filter(|login| logs_in && login.exists()) {
        guest.write.push(login.clone());
        if let Some(name) = program.home.as_ref().and_then(|home| login.strip_prefix(home).ok()) {
            lodging.link(name, login)?;
        }
    }
    for name in dialects::shared_files(program.kind) {
        if let Some(path) = program.home.as_ref().map(|home| home.join(name)).filter(|path| path.exists()) {
            lodging.link(Path::new(name), &path)?;
            guest.read.push(path);
        }
    }
    Ok(guest)
}

/// A task of its own, so that a program which has stopped reading holds nothing else up.
async fn write(mut lines: mpsc::UnboundedReceiver<Value>, mut input: pipe::Sender) -> io::Result<()> {
    while let Some(line) = lines.recv().await {
        input.write_all(format!("{line}\n").as_bytes()).await?;
    }
    Ok(())
}

fn token() -> Result<String, WorkspaceError> {
    let half = || getrandom::u64().map_err(|error| WorkspaceError::Refused(error.to_string()));
    Ok(format!("afk-{:016x}{:016x}", half()?, half()?))
}
