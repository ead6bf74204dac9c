//! Runs over the link.

use std::path::Path;
use std::sync::Arc;

use afk_line::{Daemon, Run};
use afk_link::{Changes, Code, NewRun, Outcome, Work};
use afk_protocol::{Branch, Gate, RunCommand, RunSpec};
use async_trait::async_trait;

use super::{Machine, changes};
use crate::Request;
use crate::actions::screen;

fn require_commands(gate: &Gate) -> Outcome<()> {
    if gate.has_blank() { Err(Code::Invalid.because("a check or install command is empty")) } else { Ok(()) }
}

#[async_trait]
impl Work for Machine {
    async fn survey(&self, new: NewRun) -> Outcome<RunSpec> {
        let NewRun { path, task, attachments, model, effort, onto, install, checks, land, review } = new;
        let (daemon, gate) = (self.daemon(&path)?, Gate { install, checks });
        require_commands(&gate)?;
        let task = screen(&daemon.config, &task, &attachments)?;
        let request = Request { task, onto, gate, land: land.unwrap_or(true), review, model, effort };
        Ok(RunSpec { attachments, ..daemon.survey(request).await?.spec })
    }

    async fn screen(&self, run: &Run, mut command: RunCommand) -> Outcome<RunCommand> {
        let daemon = self.onlooker(&run.spec.root);
        match &mut command {
            RunCommand::Answer { text }
            | RunCommand::Revise { text }
            | RunCommand::Reject { reason: Some(text) } => {
                *text = screen(&daemon.config, text, &[])?;
            }
            RunCommand::Resume { model, gate } => {
                require_commands(gate)?;
                if let Some(model) = model {
                    *model = daemon.model(Some(model))?.name;
                }
            }
            RunCommand::Approve { .. } | RunCommand::Reject { reason: None } | RunCommand::Cancel => {}
        }
        Ok(command)
    }

    async fn worker(&self, root: &Path, only_ends: bool) -> Outcome<Arc<dyn Daemon>> {
        Ok(Arc::new(if only_ends { self.onlooker(root) } else { self.daemon(root)? }))
    }

    async fn run_changes(&self, run: &Run) -> Outcome<Changes> {
        let daemon = self.onlooker(&run.spec.root);
        let Some(work) = daemon.work_so_far(run).await? else { return Ok(Changes::default()) };
        let patch = daemon.patch(&work).await?;
        Ok(changes(&daemon, work.files, &patch))
    }

    async fn branch(&self, run: &Run) -> Outcome<Branch> {
        let daemon = self.onlooker(&run.spec.root);
        let work = daemon
            .work_so_far(run)
            .await?
            .ok_or_else(|| Code::Refused.because("the run has changed nothing"))?;
        Ok(daemon.add_branch(run, &work, None).await?)
    }
}
