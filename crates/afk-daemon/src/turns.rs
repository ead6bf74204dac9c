//! One turn of a run's agent, in its checkout or in the user's own working tree.

use afk_line::{Built, Run};
use afk_protocol::workflow::Role;
use afk_protocol::{PermissionMode, SessionCommand, SessionEvent, Setting};
use afk_session::{Purpose, Session, Stage, Terms, Timing};
use afk_store::{Resource, SessionEntry};
use afk_workspace::{Plan, Policy, Workspace};
use tokio_util::sync::CancellationToken;

use crate::host::Duty;
use crate::{DaemonError, Engine, LocalDaemon, Wish};

impl LocalDaemon {
    /// `workspace` and `purpose` are those of a role that writes.
    pub(crate) async fn take_turn(
        &self,
        run: &Run,
        (workspace, purpose): (Workspace, Purpose),
        brief: &SessionCommand,
        stop: &CancellationToken,
    ) -> Result<Built, DaemonError> {
        let (stage, role) = stage_of(run).unzip();
        let (role, own_engine) = (role.unwrap_or_default(), Engine::of_run(run));
        let engine = self.engine(&Wish::of(&role), own_engine.as_ref())?;
        let own_mode = run.spec.in_place.as_ref().map_or(PermissionMode::Autonomous, |place| place.mode);
        let (mode, purpose) = match role.readonly {
            true => (
                PermissionMode::Plan,
                Purpose::Review { base: run.spec.in_place.is_none().then(|| run.base().clone()) },
            ),
            false => (own_mode, purpose),
        };
        let policy = Policy::of(&self.config, afk_config::Role::Agent, mode, Vec::new());
        let plan = Plan { policy, ..workspace.plan().clone() };
        let (folder, routes) =
            (plan.workdir.clone(), run.assignment.iter().flat_map(|turn| turn.routes.clone()).collect());
        let duty = Duty { purpose, instructions: role.instructions, routes };
        let agent = self.agent(&engine, Workspace::new(self.config.clone(), plan), duty).await?;

        let mut session = self.open_session_of(run, stop).await?;
        if session.standing().workspace.as_ref().is_some_and(|earlier| *earlier != folder) {
            session.record(SessionEvent::Moved { workspace: folder }).await?;
        }
        session.set_effort(run.spec.effort).await?;
        let (Engine { runtime, model }, turn_time_ms) = (engine.clone(), run.spec.turn_time_ms);
        let terms = Terms { runtime, model, mode, ceiling: run.ceiling(), turn_time_ms, stage };
        let end = session.turn(&agent, brief.clone(), terms).await?;
        session.dismiss(&agent).await?;

        // A person may go on with this session, and expects it as the run began it.
        if let (Some(_), Some(own)) = (&run.spec.in_place, own_engine) {
            let settings = [
                (own != engine).then(|| own.setting_after(session.standing())),
                (mode != own_mode).then_some(Setting::Mode(own_mode)),
            ];
            for setting in settings.into_iter().flatten() {
                session.set(setting).await?;
            }
        }
        let (spend, route) = (session.standing().spend, session.route().map(str::to_owned));
        let seq = session.standing().seq;
        session.close().await?;
        let changed = match run.spec.in_place {
            // A folder that cannot have snapshots has been warned of.
            Some(_) => {
                Some((self.changes_in_place(run).await.map(|(files, _)| files).unwrap_or_default(), seq))
            }
            None => None,
        };
        Ok(Built { end, spend, route, changed })
    }

    async fn open_session_of(&self, run: &Run, stop: &CancellationToken) -> Result<Session, DaemonError> {
        let (id, place) = (&run.spec.session, run.spec.in_place.as_ref());
        let entry = SessionEntry::new(id.clone(), &self.config.project.root);
        let entry = SessionEntry { run: place.is_none().then(|| run.id.clone()), ..entry };
        if place.is_some() && self.store.owner(Resource::Session(id)).await?.is_some() {
            self.store.post(Resource::Session(id), &SessionCommand::Release).await?;
        }
        let mut session = Session::open(&self.store, entry, self.observer.clone(), stop.clone()).await?;
        if let Some(place) = place {
            self.keep_snapshots(&mut session, Timing::WhenNeeded);
            if session.standing().name.is_none() {
                session.set(Setting::Name(place.key.clone())).await?;
            }
        }
        Ok(session)
    }
}

/// A turn that the workflow did not call for, such as a repair, is the main role's.
fn stage_of(run: &Run) -> Option<(Stage, Role)> {
    let (workflow, key) = (run.spec.workflow.as_ref()?, format!("{}/{}", run.id, run.steps_taken()));
    let stage = match run.assignment.clone() {
        Some(turn) => Stage { key, label: turn.label, role: turn.role, is_fresh: turn.is_fresh },
        None => Stage { key, label: "Repair".to_owned(), role: Role::MAIN.to_owned(), is_fresh: false },
    };
    let role = workflow.roles.get(&stage.role).cloned().unwrap_or_default();
    Some((stage, role))
}
