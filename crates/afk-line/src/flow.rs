//! A run's way through its workflow: each step is one turn, one run of the checks, or a question.

use afk_protocol::workflow::{Course, Entry, StopReason, Workflow};
use afk_protocol::{Proof, RunEvent, SessionCommand, Stage};
use afk_store::Resource;
use afk_workflow::Next;
use tokio_util::sync::CancellationToken;

use crate::decide::{self, Events, enter};
use crate::{Breakdown, Coordinator, Run, Saving, Trial, briefs, message};

impl Coordinator {
    /// Between two turns.
    pub(crate) async fn follow_workflow(
        &self,
        run: &Run,
        workflow: &Workflow,
        stop: &CancellationToken,
    ) -> Result<Events, Breakdown> {
        let next = match &workflow.course {
            Course::Flow(flow) => afk_workflow::next(workflow, flow, &briefs::whole_task(run), &run.journal),
            Course::Program(program) => match self.daemon.consult(run, workflow, program, stop).await? {
                Some(next) => next,
                None => return Ok(Vec::new()),
            },
        };
        Ok(match next {
            Next::Turn { assignment, prompt } => {
                vec![
                    RunEvent::Assigned(assignment),
                    enter(Stage::Build { brief: briefs::assignment(run, prompt) }),
                ]
            }
            Next::Checks => {
                let results = self.check_the_work(run, stop).await?.results().cloned().collect();
                Vec::from_iter(
                    (!stop.is_cancelled()).then_some(RunEvent::Noted { entry: Entry::Checks { results } }),
                )
            }
            Next::Ask { question } => vec![enter(Stage::WaitingForYou { question })],
            Next::Note(entry) => vec![RunEvent::Noted { entry }],
            Next::Stop(reason) if reason.successful => self.leave_workflow(run, workflow, reason).await?,
            Next::Stop(reason) => decide::workflow_stopped(run, reason),
        })
    }

    /// For a reviewer to read. The verdict that counts comes after the workflow.
    async fn check_the_work(&self, run: &Run, stop: &CancellationToken) -> Result<Proof, Breakdown> {
        if run.spec.in_place.is_some() {
            return self.daemon.check_in_place(run, stop).await;
        }
        let commit = run.candidate.as_ref().map_or(run.base(), |candidate| &candidate.commit);
        let gate = self.daemon.gate(run, run.base()).await?;
        let purpose = Some("running the checks for the workflow".to_owned());
        let trial = Trial { purpose, ..Trial::of(run, commit, &gate, vec![Resource::Run(&run.id)]) };
        self.daemon.run_gate(&trial, stop).await
    }

    async fn leave_workflow(
        &self,
        run: &Run,
        workflow: &Workflow,
        reason: StopReason,
    ) -> Result<Events, Breakdown> {
        let written = run.journal.iter().rev().find_map(|entry| match entry {
            Entry::Turn { assignment, output, .. } if !workflow.is_read_only(&assignment.role) => {
                Some(output.as_str())
            }
            _ => None,
        });
        let (summary, stopped) = (written.unwrap_or_default(), RunEvent::Stopped { reason });
        if run.spec.in_place.is_some() {
            return Ok(vec![stopped, enter(Stage::Prove)]);
        }
        Ok(match self.daemon.capture(run, &message::for_commit(run, summary), Saving::Finished).await? {
            Some(captured) => [vec![stopped], decide::finished(run, summary, captured)].concat(),
            None => decide::checkout_lost(&SessionCommand::Continue),
        })
    }
}
