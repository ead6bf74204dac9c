//! Runs.

use afk_line::{ProofOfWork, Report};
use afk_link::{Changes, NewRun, Page};
use afk_protocol::{Branch, Frame, ProjectId, RunCommand, RunEvent, RunId};
use afk_store::{Caller, Cursor, Resource, RunFilter};
use axum::extract::{Path, Query, State};
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::idempotency::Attempt;
use super::sessions::Detail;
use super::streams::{Listener, Resumption, Streaming};
use super::{Hub, Id, Refusal, Reply, cursor, page_size};

type Named = Path<Id<RunId>>;

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct RunSearch {
    project: Option<ProjectId>,
    limit: Option<u32>,
    cursor: Option<String>,
}

pub(super) async fn list(State(hub): Hub, Query(search): Query<RunSearch>) -> Reply<Page<Report>> {
    let (limit, before) = (page_size(search.limit)?, cursor(search.cursor.as_deref())?);
    let filter =
        RunFilter { project: search.project.as_ref(), before: before.as_ref(), ..RunFilter::default() };
    let runs = hub.reports(filter, limit + 1).await?;
    Ok(Json(Page::cut(runs, limit, |last| Cursor::new(last.created_at, &last.run_id).to_string())))
}

pub(super) async fn submit(
    State(hub): Hub,
    Extension(attempt): Extension<Attempt>,
    Json(new): Json<NewRun>,
) -> Reply<Report> {
    Ok(Json(hub.submit(&RunId::of(&attempt.seed), new).await?))
}

pub(super) async fn read(State(hub): Hub, Path(Id { id }): Named) -> Reply<Report> {
    Ok(Json(hub.report(&id).await?))
}

pub(super) async fn proof(State(hub): Hub, Path(Id { id }): Named) -> Reply<ProofOfWork> {
    let (run, is_active) = hub.observed(&id).await?;
    Ok(Json(ProofOfWork::of(&run, is_active)))
}

pub(super) async fn command(
    State(hub): Hub,
    Path(Id { id }): Named,
    Extension(attempt): Extension<Attempt>,
    Extension(caller): Extension<Caller>,
    Json(mut command): Json<RunCommand>,
) -> Reply<Report> {
    attempt.require_first()?;
    if let RunCommand::Approve { by, .. } = &mut command {
        *by = caller.name;
    }
    Ok(Json(hub.command(&id, command).await?))
}

pub(super) async fn events(
    State(hub): Hub,
    Path(Id { id }): Named,
    resumption: Query<Resumption>,
    listener: Listener,
) -> Result<Streaming<Frame<RunEvent, Report>>, Refusal> {
    let (reader, followed) = (hub.clone(), id.clone());
    let after = listener.after(resumption, hub.run(&id).await?.seq)?;
    let frames = hub.tidings.follow(Resource::Run(&id), after, move || {
        let (hub, id) = (reader.clone(), followed.clone());
        async move { hub.report(&id).await.ok().map(|report| (report.seq, report)) }
    });
    Ok(listener.hear(frames))
}

pub(super) async fn changes(
    State(hub): Hub,
    Path(Id { id }): Named,
    Query(detail): Query<Detail>,
) -> Reply<Changes> {
    Ok(detail.of(hub.link.run_changes(&hub.run(&id).await?).await?))
}

#[derive(Serialize, JsonSchema)]
pub(super) struct MadeBranch {
    branch: Branch,
}

pub(super) async fn branch(State(hub): Hub, Path(Id { id }): Named) -> Reply<MadeBranch> {
    Ok(Json(MadeBranch { branch: hub.link.branch(&hub.run(&id).await?).await? }))
}
