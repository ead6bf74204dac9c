//! Runs over the link.

use std::path::Path;
use std::sync::Arc;

use afk_config::{Config, KeptEnvironment};
use afk_line::{Daemon, Run};
use afk_link::{Changes, Code, NewRun, Outcome, Work};
use afk_protocol::{Branch, Gate, RunCommand, RunId, RunSpec, Source};
use async_trait::async_trait;

use super::{Machine, changes, problem};
use crate::actions::screen;
use crate::setting_up::require_commands;
use crate::{Request, Wish};

#[async_trait]
impl Work for Machine {
    async fn survey(&self, new: NewRun) -> Outcome<RunSpec> {
        let NewRun { path, task, source, after, attachments, runtime, model, effort, onto, .. } = new;
        let NewRun { install, build, fast_checks, checks, land, review, allow_test_changes, .. } = new;
        let (daemon, gate) = (self.daemon(&path)?, Gate { install, build, fast_checks, checks });
        let task = match source {
            Source::Session => {
                return Err(Code::Invalid.because("a session's changes are shipped with its /ship"));
            }
            Source::Issue { .. } if !attachments.is_empty() => {
                return Err(Code::Invalid.because("a run for an issue takes no attachments"));
            }
            _ if task.is_empty() && source != Source::Task => task,
            _ => screen(&daemon.config, &task, &attachments)?,
        };
        let request = Request {
            task,
            source,
            onto,
            after,
            gate,
            remote: None,
            land,
            review,
            allow_test_changes,
            wish: Wish { runtime, model },
            effort,
            workflow: new.workflow,
            options: Vec::new(),
        };
        let submission = match new.in_place {
            true if request.source != Source::Task => {
                return Err(Code::Invalid.because("a run in place takes a task, and no other source"));
            }
            true => daemon.survey_in_place(request, new.session_key, None).await?,
            false => daemon.survey(request).await?,
        };
        Ok(RunSpec { attachments, ..submission.spec })
    }

    async fn screen(&self, run: &Run, mut command: RunCommand) -> Outcome<RunCommand> {
        let daemon = self.onlooker(&run.spec.root);
        match &mut command {
            RunCommand::Answer { text }
            | RunCommand::Revise { text }
            | RunCommand::Reject { reason: Some(text) } => {
                *text = screen(&daemon.config, text, &[])?;
            }
            RunCommand::Resume { runtime, model, gate } => {
                require_commands(gate)?;
                let wish = Wish { runtime: runtime.take(), model: model.take() };
                Wish { runtime: *runtime, model: *model } = daemon.engine_on_resuming(run, &wish)?.into();
            }
            RunCommand::Approve { .. } | RunCommand::Reject { reason: None } | RunCommand::Cancel => {}
        }
        Ok(command)
    }

    async fn worker(&self, run: &RunId, root: &Path, only_ends: bool) -> Outcome<Arc<dyn Daemon>> {
        if only_ends {
            return Ok(Arc::new(self.onlooker(root)));
        }
        Ok(Arc::new(match KeptEnvironment::new(&self.around.dirs, run).read().map_err(problem)? {
            Some(env) => self.daemon_with(Config::load(env, root, root).map_err(problem)?),
            None => self.daemon(root)?,
        }))
    }

    fn has_kept_environment(&self, run: &RunId) -> bool {
        KeptEnvironment::new(&self.around.dirs, run).exists()
    }

    fn screen_issue(&self, root: &Path, text: &str) -> Outcome<String> {
        Ok(self.onlooker(root).screen_issue(text)?)
    }

    async fn run_changes(&self, run: &Run) -> Outcome<Changes> {
        let daemon = self.onlooker(&run.spec.root);
        let (files, patch) = daemon.changes_of(run).await?;
        Ok(changes(&daemon, files, &patch))
    }

    async fn branch(&self, run: &Run) -> Outcome<Branch> {
        let daemon = self.onlooker(&run.spec.root);
        let work = daemon
            .work_so_far(run)
            .await?
            .ok_or_else(|| Code::Refused.because("the run has changed nothing"))?;
        Ok(daemon.add_branch(run, &work.commit, None).await?)
    }
}
