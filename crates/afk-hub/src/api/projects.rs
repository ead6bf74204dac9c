//! A project's setup and issue list.

use std::path::PathBuf;
use std::sync::Arc;

use afk_link::{Code, Page, Problem, ProjectFacts};
use afk_protocol::{Activity, Gate, Issue, Observer, ProjectId, ProjectSetup, Proof, Update};
use afk_store::Caller;
use axum::extract::{Path, Query, State};
use axum::response::NoContent;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};

use super::idempotency::Attempt;
use super::overview::Place;
use super::streams::{Listener, Streamed, Streaming};
use super::{Done, Hub, Id, Reply};

pub(super) async fn facts(State(hub): Hub, Query(Place { path }): Query<Place>) -> Reply<ProjectFacts> {
    Ok(Json(hub.link.project_facts(&path).await?))
}

pub(super) async fn save(
    State(hub): Hub,
    Query(Place { path }): Query<Place>,
    Json(setup): Json<ProjectSetup>,
) -> Done {
    Ok(hub.link.save_setup(&path, &setup).await.map(|()| NoContent)?)
}

/// The stream ends after the proof or the problem.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum TrialFrame {
    Activity { activity: Activity },
    Proof { proof: Proof },
    Problem { problem: Problem },
    Ping,
}

impl Streamed for TrialFrame {
    fn ping() -> Self {
        Self::Ping
    }

    fn seq(&self) -> Option<u64> {
        None
    }
}

pub(super) async fn try_on_base(
    State(hub): Hub,
    Query(Place { path }): Query<Place>,
    listener: Listener,
    Json(gate): Json<Gate>,
) -> Streaming<TrialFrame> {
    let ((frames, heard), (live, mut latest)) = (mpsc::channel(1), watch::channel(Activity::default()));
    let observer: Observer = Arc::new(move |update| {
        if let Update::Live(delta) = update {
            live.send_modify(|activity| activity.follow(delta));
        }
    });
    tokio::spawn(async move {
        let relay = async {
            while latest.changed().await.is_ok() {
                let activity = latest.borrow_and_update().clone();
                let _ = frames.send(TrialFrame::Activity { activity }).await;
            }
        };
        let trying = async { tokio::join!(hub.link.try_on_base(&path, gate, observer), relay).0 };
        let last = tokio::select! {
            outcome = trying => match outcome {
                Ok(proof) => TrialFrame::Proof { proof },
                Err(problem) => TrialFrame::Problem { problem },
            },
            () = frames.closed() => return,
        };
        let _ = frames.send(last).await;
    });
    listener.hear(heard)
}

async fn root_of(hub: &crate::Hub, id: &ProjectId) -> afk_link::Outcome<PathBuf> {
    let found = hub.link.projects().await?.into_iter().find(|project| project.id == *id);
    found.map(|project| project.root).ok_or_else(|| Code::NotFound.because("there is no such project"))
}

pub(super) async fn issues(State(hub): Hub, Path(Id { id }): Path<Id<ProjectId>>) -> Reply<Page<Issue>> {
    root_of(&hub, &id).await?;
    Ok(Json(hub.store.issues(&id).await?.into_iter().collect()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewIssue {
    text: String,
}

pub(super) async fn add_issue(
    State(hub): Hub,
    Path(Id { id }): Path<Id<ProjectId>>,
    Extension(caller): Extension<Caller>,
    Extension(attempt): Extension<Attempt>,
    Json(NewIssue { text }): Json<NewIssue>,
) -> Reply<Issue> {
    attempt.require_first()?;
    let text = hub.link.screen_issue(&root_of(&hub, &id).await?, &text)?;
    Ok(Json(hub.store.add_issue(&id, &text, &caller.name).await?))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Entry {
    id: ProjectId,
    number: u32,
}

pub(super) async fn remove_issue(State(hub): Hub, Path(Entry { id, number }): Path<Entry>) -> Done {
    match hub.store.remove_issue(&id, number).await? {
        true => Ok(NoContent),
        false => Err(Code::NotFound.because("the project's list has no such issue").into()),
    }
}
