//! A project's workflows: loading one, asking a pipeline's program for its next step, and a run's artifacts.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use afk_config::Trace;
use afk_line::{ProofOfWork, Run};
use afk_protocol::text::clip;
use afk_protocol::workflow::{Course, Entry, Program, Workflow};
use afk_protocol::{PermissionMode, Stage};
use afk_store::Resource;
use afk_workflow::{Heard, Loaded, Next, Offer, Replay, Sources};
use afk_workspace::{Guest, Plan, Spawned, Wait, Workspace, WorkspaceError};
use futures_util::StreamExt;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::{DaemonError, Engine, LocalDaemon, Wish};

const LONGEST_LINE: usize = 8 << 20;
/// A program only decides. The work is in the calls that it makes.
const TIME_TO_DECIDE: Duration = Duration::from_mins(2);

impl LocalDaemon {
    fn sources(&self) -> Sources<'_> {
        let settings = &self.config.settings;
        Sources {
            root: &self.config.project.root,
            plugins: &settings.plugins,
            workflow: settings.workflow.as_ref(),
            pipeline: &settings.pipeline,
            outside: &self.config.outside,
        }
    }

    /// The default first.
    pub fn workflows(&self) -> Vec<Offer> {
        afk_workflow::offered(self.sources())
    }

    /// With no name, or an empty one, the project's own. Also returns what was passed over in reading it.
    pub fn workflow(
        &self,
        name: Option<&str>,
        options: &[(String, String)],
    ) -> Result<(Workflow, Vec<String>), DaemonError> {
        let loaded = afk_workflow::load(self.sources(), name.filter(|name| !name.is_empty()), options);
        let Loaded { workflow, warnings } = loaded?;
        let is_confined = self.in_place(&self.config.project.root, PermissionMode::Autonomous).is_sandboxed();
        let is_untrusted = self.config.withheld.iter().any(|setting| setting.key == "plugins");
        if matches!(workflow.course, Course::Program(_)) && is_untrusted && !is_confined {
            return Err(DaemonError::UntrustedGate);
        }
        Ok((workflow, warnings))
    }

    pub(crate) fn skills(&self) -> Result<String, DaemonError> {
        Ok(afk_workflow::skills(self.sources(), &self.config.settings.runtime.skills)?)
    }

    /// So that a run does not stop half way, at a role that could never have worked.
    pub fn require_roles(&self, workflow: &Workflow, own: &Engine) -> Result<(), DaemonError> {
        for (name, role) in &workflow.roles {
            let refused = |error| DaemonError::refused(format!("the role `{name}` cannot work: {error}"));
            self.engine(&Wish::of(role), Some(own)).map_err(refused)?;
        }
        Ok(())
    }

    /// `workspace` is the agent's.
    pub(crate) async fn ask_program(
        &self,
        mut replay: Replay<'_>,
        program: &Program,
        workspace: &Workspace,
    ) -> Result<Next, DaemonError> {
        let guest = Guest { read: vec![program.folder.clone()], write: Vec::new() };
        let plan = Plan { guest, workdir: workspace.plan().root.clone(), ..workspace.plan().clone() };
        let workspace = Workspace::new(self.config.clone(), plan);
        let Spawned { job, mut input, output } = workspace.spawn(program.argv.clone(), Vec::new()).await?;
        let mut lines = FramedRead::new(output, LinesCodec::new_with_max_length(LONGEST_LINE));
        let talk = async {
            let mut heard = Heard::Send(replay.opening());
            loop {
                match heard {
                    // If it has stopped reading, the end of its output tells.
                    Heard::Send(line) => drop(input.write_all(format!("{line}\n").as_bytes()).await),
                    Heard::Next(next) => return Ok(next),
                    Heard::Nothing => {}
                }
                let line = lines
                    .next()
                    .await
                    .ok_or("it ended without an answer")?
                    .map_err(|error| error.to_string())?;
                heard = replay.hear(&line).map_err(|error| error.to_string())?;
            }
        };
        let late = |_| Err(format!("it has made no call in {TIME_TO_DECIDE:?}"));
        let next = match tokio::time::timeout(TIME_TO_DECIDE, talk).await.unwrap_or_else(late) {
            Ok(next) => Ok(next),
            Err::<_, String>(problem) => {
                let said =
                    workspace.wait(job, Wait::KillNow).await.map(|end| end.output.text()).unwrap_or_default();
                let account = format!("the pipeline's program failed: {problem}\n{}", clip(&said, 2_000));
                Err(DaemonError::refused(self.config.secrets().mask(account.trim_end())))
            }
        };
        workspace.close().await;
        next
    }

    pub(crate) fn artifacts(&self) -> PathBuf {
        self.config.dirs.data.join("artifacts")
    }

    /// For a run that has ended.
    pub(crate) async fn write_artifacts(&self, run: &Run) -> Result<(), DaemonError> {
        let Some(folder) = run.artifacts() else { return Ok(()) };
        let mut files = vec![
            ("report.json", format!("{:#}\n", json!(ProofOfWork::of(run, false)))),
            ("summary.md", summary(run)),
        ];
        let has_failed = matches!(run.stage, Stage::Failed { .. } | Stage::Cancelled { .. });
        if self.config.settings.artifacts.trace == Some(Trace::On)
            || has_failed && self.config.settings.artifacts.trace != Some(Trace::Off)
        {
            let since = run.spec.in_place.as_ref().map_or(0, |place| place.since);
            let of_run = self.store.events::<afk_protocol::RunEvent>(Resource::Run(&run.id), 0).await?;
            let of_session = self
                .store
                .events::<afk_protocol::SessionEvent>(Resource::Session(&run.spec.session), since)
                .await?;
            files.push(("trace.json", json!({"run": of_run, "session": of_session}).to_string()));
        }
        let write = || {
            afk_workspace::remove_tree(&folder)?;
            std::fs::create_dir_all(&folder)?;
            files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name), text))
        };
        Ok(write().map_err(|source| WorkspaceError::Io { path: folder.clone(), source })?)
    }
}

fn summary(run: &Run) -> String {
    let outcome = run.stop_reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
    let mut text = format!("# Run {}: {}{outcome}\n\n{}\n", run.id, run.stage.label(), run.spec.task);
    text.extend(run.stage.reason().map(|reason| format!("\n{reason}\n")));
    for entry in &run.journal {
        let _ = match entry {
            Entry::Turn { assignment, output, route } => {
                let route = route.as_ref().map(|route| format!(": {route}")).unwrap_or_default();
                write!(text, "\n## {}{route}\n\n{output}\n", assignment.label)
            }
            Entry::Answer { text: answer } => write!(text, "\n## Your answer\n\n{answer}\n"),
            Entry::Event { message } => write!(text, "\n- {message}\n"),
            Entry::Checks { .. } | Entry::Renewed => Ok(()),
        };
    }
    if let Some(proof) = run.current_proof().filter(|proof| proof.results().next().is_some()) {
        text += "\n## Checks\n\n";
        text.extend(proof.results().map(|result| {
            format!("- `{}`: {}\n", result.command, result.problem().unwrap_or("passed".to_owned()))
        }));
    }
    text
}
