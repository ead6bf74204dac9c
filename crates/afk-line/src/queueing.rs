//! Waiting for a turn: after other runs, for a slot, or for a quota to be renewed.

use std::path::Path;
use std::time::Duration;

use afk_protocol::text::count;
use afk_protocol::{ProjectId, RunId, Stage};
use afk_store::{Cursor, Lease, Resource, RunFilter, Store, StoreError, Watch};
use futures_util::future::select_all;
use jiff::Timestamp;

use crate::decide::{self, Events, enter};
use crate::{Coordinator, Run};

/// A provider's clock may be behind ours, and one that names a time in the past must not be asked again and again.
const LEAST_QUOTA_WAIT: Duration = Duration::from_secs(2);

pub(crate) enum Admission {
    Granted(Lease),
    /// The run's reason for waiting has changed, or the wait cannot end.
    Record(Events),
    NotYet,
}

/// When a run that no process is driving next needs one.
#[derive(Debug, PartialEq)]
pub enum Due {
    Now,
    /// Its quota is renewed then, and it is to be resumed.
    At(Timestamp),
    /// When another run has ended.
    Later,
    /// Only a person can move it on.
    Never,
}

impl Run {
    pub async fn due(&self, store: &Store) -> Result<Due, StoreError> {
        Ok(match &self.stage {
            _ if store.has_mail(Resource::Run(&self.id)).await? => Due::Now,
            Stage::Queued { after: Some(other), .. } => match Run::load(store, other).await? {
                Some(other) if !other.stage.has_ended() => Due::Later,
                _ => Due::Now,
            },
            Stage::WaitingForQuota { resets_at: Some(time), .. } => {
                Due::At((*time).max(self.updated_at + LEAST_QUOTA_WAIT))
            }
            stage if stage.is_working() => Due::Now,
            _ => Due::Never,
        })
    }
}

impl Coordinator {
    pub(crate) async fn admit(&self, run: &Run) -> Result<Admission, StoreError> {
        let Stage::Queued { then, .. } = &run.stage else {
            // Work that has begun takes a free slot ahead of the queue.
            return Ok(match self.free_slot(run).await? {
                Some(slot) => Admission::Granted(slot),
                None => Admission::Record(vec![enter(for_a_slot(run, Some(Box::new(run.stage.clone()))))]),
            });
        };
        for other in run.spec.after.iter().filter(|_| then.is_none()) {
            if let Some(admission) = self.follow(run, other).await? {
                return Ok(admission);
            }
        }

        let waiting = for_a_slot(run, then.clone());
        if run.stage != waiting {
            let slot = if self.ahead_of(run).await?.is_none() { self.free_slot(run).await? } else { None };
            return Ok(slot.map_or_else(|| Admission::Record(vec![enter(waiting)]), Admission::Granted));
        }
        while let Some((ahead, mut owner)) = self.ahead_of(run).await? {
            let log = Resource::Run(&ahead.id);
            while owner.changed().await
                && self.store.still_holds(log, &owner).await?
                && self.store.last_seq(log).await? == ahead.seq
            {}
        }
        let project = ProjectId::of(&run.spec.root);
        let slots = slots(run, &project).into_iter().map(|slot| Box::pin(self.store.lease(slot, || ())));
        select_all(slots).await.0.map(Admission::Granted)
    }

    /// `None` once the other run is out of the way.
    async fn follow(&self, run: &Run, id: &RunId) -> Result<Option<Admission>, StoreError> {
        let reason = Some(format!("it comes after run {id}"));
        let waiting = Stage::Queued { reason, after: Some(id.clone()), then: None };
        loop {
            let owner = self.store.owner(Resource::Run(id)).await?;
            let Some(other) = Run::load(&self.store, id).await? else { return Ok(None) };
            match (&other.stage, owner) {
                (Stage::Shipped { .. } | Stage::Completed, _) => return Ok(None),
                (stage, _) if stage.has_ended() => {
                    return Ok((!run.goes_on_regardless).then(|| Admission::Record(decide::let_down(&other))));
                }
                _ if run.stage != waiting => return Ok(Some(Admission::Record(vec![enter(waiting)]))),
                (_, None) => return Ok(Some(Admission::NotYet)),
                (_, Some(mut owner)) => {
                    while owner.changed().await && self.store.still_holds(Resource::Run(id), &owner).await? {}
                }
            }
        }
    }

    async fn free_slot(&self, run: &Run) -> Result<Option<Lease>, StoreError> {
        for slot in slots(run, &ProjectId::of(&run.spec.root)) {
            if let Ok(lease) = self.store.try_lease(slot).await? {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    /// The run that waits for a slot just ahead of this one, and a line to its owner.
    async fn ahead_of(&self, run: &Run) -> Result<Option<(Run, Watch)>, StoreError> {
        let place = Cursor::new(run.created_at, &run.id);
        let older = RunFilter { states: &["queued"], before: Some(&place), ..RunFilter::default() };
        for id in self.store.runs(older, u32::MAX).await? {
            let Some(owner) = self.store.owner(Resource::Run(&id)).await? else { continue };
            if let Some(other) = Run::load(&self.store, &id).await?
                && matches!(other.stage, Stage::Queued { reason: Some(_), after: None, .. })
                && folder(&other) == folder(run)
            {
                return Ok(Some((other, owner)));
            }
        }
        Ok(None)
    }
}

/// The working tree that it has to itself, if it runs in place. That is then its only slot.
fn folder(run: &Run) -> Option<&Path> {
    run.spec.in_place.as_ref().map(|_| run.spec.root.as_path())
}

fn slots<'a>(run: &Run, project: &'a ProjectId) -> Vec<Resource<'a>> {
    match folder(run) {
        Some(_) => vec![Resource::InPlace(project)],
        None => (0..run.spec.slots.max(1)).map(Resource::Slot).collect(),
    }
}

fn for_a_slot(run: &Run, then: Option<Box<Stage>>) -> Stage {
    let reason = match (folder(run), count(run.spec.slots.into(), "run")) {
        (Some(_), _) => "another run is at work in this folder".to_owned(),
        (None, slots) => format!("it waits for a slot; `limits.slots` lets {slots} work at once"),
    };
    Stage::Queued { reason: Some(reason), after: None, then }
}
