//! The work of each stage before the merge queue.

use afk_protocol::{RunEvent, SessionCommand, Stage, TurnEnd};
use afk_store::{Lease, StoreError};
use tokio_util::sync::CancellationToken;

use crate::decide::{self, Events};
use crate::queueing::Admission;
use crate::{Breakdown, Coordinator, Run, Saving, briefs, message};

impl Coordinator {
    /// Takes one step, in a slot if it needs one. `None` if the run must wait for something that no process is doing.
    pub(crate) async fn advance(
        &self,
        run: &Run,
        slot: &mut Option<Lease>,
        stop: &CancellationToken,
    ) -> Result<Option<Events>, StoreError> {
        if slot.is_none() && !matches!(run.stage, Stage::Land { .. }) {
            match stop.run_until_cancelled(self.admit(run)).await.transpose()? {
                Some(Admission::Granted(granted)) => *slot = Some(granted),
                Some(Admission::Record(events)) => return Ok(Some(events)),
                Some(Admission::NotYet) => return Ok(None),
                None => return Ok(Some(Vec::new())),
            }
        }
        Ok(Some(self.step(run, stop).await.unwrap_or_else(|error| decide::broke(run, error.to_string()))))
    }

    async fn step(&self, run: &Run, stop: &CancellationToken) -> Result<Events, Breakdown> {
        // A command that was stopped has not failed, so its result is thrown away.
        let unless_stopped = |events| if stop.is_cancelled() { Vec::new() } else { events };

        Ok(match (&run.stage, &run.candidate) {
            (Stage::Queued { then: Some(stage), .. }, _) => vec![decide::enter((**stage).clone())],
            (Stage::Queued { .. }, _) if run.spec.in_place.is_some() => {
                vec![decide::enter(Stage::Build { brief: briefs::task(run) })]
            }
            (Stage::Queued { .. }, _) => self.begin(run).await?,
            (Stage::Workstation { .. } | Stage::Build { .. }, _) if run.model.is_none() => {
                decide::no_agent(run)
            }
            (Stage::Workstation { then }, _) if run.spec.in_place.is_some() => {
                decide::prepared(run, then, None)
            }
            (Stage::Prove, _) if run.spec.in_place.is_some() => {
                unless_stopped(decide::checked(run, self.daemon.check_in_place(run, stop).await?))
            }
            (Stage::Build { .. }, _) if let Some(workflow) = run.workflow_between_turns() => {
                self.follow_workflow(run, workflow, stop).await?
            }
            (Stage::Workstation { then }, _) => {
                unless_stopped(decide::prepared(run, then, self.daemon.prepare(run, stop).await?))
            }
            (Stage::Build { brief }, _) => self.build(run, brief, stop).await?,
            (Stage::Prove, Some(candidate)) => {
                unless_stopped(decide::proved(run, self.prove(run, candidate, stop).await?))
            }
            (Stage::Land { .. }, Some(candidate)) => {
                decide::published(candidate, self.daemon.publish(run, candidate).await?)
            }
            (stage, _) => {
                return Err(
                    format!("the run's log reached the stage {} with no work in it", stage.label()).into()
                );
            }
        })
    }

    /// The target may have moved while the run was queued.
    async fn begin(&self, run: &Run) -> Result<Events, Breakdown> {
        let tip = self.daemon.tip(run).await?;
        let Some(tree) = &run.spec.work else {
            let based = (tip != *run.base()).then_some(RunEvent::Based { base: tip });
            return Ok(based.into_iter().chain(decide::queued(run)).collect());
        };
        let candidate = self.daemon.take_in(run, tree, &message::for_handed_in(run)).await?;
        let rebase = match tip != candidate.base && run.spec.conflicts.is_empty() {
            true => Some(self.daemon.rebase(run, &candidate, &tip).await?),
            false => None,
        };
        Ok(decide::handed_in(run, candidate, rebase))
    }

    async fn build(
        &self,
        run: &Run,
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> Result<Events, Breakdown> {
        let Some(built) = self.daemon.build(run, brief, stop).await? else {
            return Ok(decide::checkout_lost(brief));
        };
        if run.spec.in_place.is_some() {
            return Ok(decide::built(run, built, None));
        }
        let (summary, saving) = match &built.end {
            TurnEnd::Completed { text } if run.assignment.is_none() => (text.as_str(), Saving::Finished),
            _ => ("", Saving::Unfinished),
        };
        Ok(match self.daemon.capture(run, &message::for_commit(run, summary), saving).await? {
            Some(captured) => decide::built(run, built, Some(captured)),
            None => decide::checkout_lost(brief),
        })
    }
}
