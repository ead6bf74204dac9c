//! Sessions, and the files that go into and come out of them.

use afk_link::{Changes, Code, Diagnostics, NewSession, Page, Session, Transcript};
use afk_protocol::{Action, Attachment, BlobId, Frame, ProjectId, Response, SessionEvent, SessionId, Slash};
use afk_store::{Among, Cursor, SessionFilter, Shelf};
use aide::generate::GenContext;
use aide::openapi::{Operation, StatusCode};
use aide::operation::OperationOutput;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::{IntoResponse, NoContent};
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::document::{Responses, response};
use super::idempotency::Attempt;
use super::streams::{Listener, Resumption, Streaming};
use super::{Done, Hub, Id, Refusal, Reply, cursor, page_size};

type Named = Path<Id<SessionId>>;

#[derive(Serialize, JsonSchema)]
pub(super) struct SlashCommand {
    name: Slash,
    arguments: &'static str,
    summary: &'static str,
}

pub(super) async fn commands() -> Reply<Page<SlashCommand>> {
    let command = |&name: &Slash| SlashCommand { name, arguments: name.arguments(), summary: name.summary() };
    Ok(Json(Slash::ALL.iter().map(command).collect()))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Search {
    project: Option<ProjectId>,
    /// Leave it out for both.
    archived: Option<bool>,
    /// Words that must all have been said, or be in the title. A search also finds the sessions of runs.
    #[serde(default)]
    q: String,
    limit: Option<u32>,
    cursor: Option<String>,
}

pub(super) async fn list(State(hub): Hub, Query(search): Query<Search>) -> Reply<Page<Session>> {
    let (limit, before) = (page_size(search.limit)?, cursor(search.cursor.as_deref())?);
    let filter = SessionFilter {
        among: search.project.as_ref().map_or(Among::All, Among::Project),
        shelf: search.archived.map(|is_archived| if is_archived { Shelf::Archived } else { Shelf::Current }),
        words: &search.q,
        with_runs: !search.q.trim().is_empty(),
        before: before.as_ref(),
        ..SessionFilter::default()
    };
    let sessions = hub.link.sessions(filter, limit + 1).await?;
    Ok(Json(Page::cut(sessions, limit, |last| Cursor::new(last.updated_at, &last.id).to_string())))
}

pub(super) async fn start(
    State(hub): Hub,
    Extension(attempt): Extension<Attempt>,
    Json(new): Json<NewSession>,
) -> Reply<Session> {
    Ok(Json(hub.link.start(&SessionId::of(&attempt.seed), new).await?))
}

pub(super) async fn read(State(hub): Hub, Path(Id { id }): Named) -> Reply<Session> {
    Ok(Json(hub.link.session(&id).await?))
}

pub(super) async fn delete(State(hub): Hub, Path(Id { id }): Named) -> Done {
    Ok(hub.link.delete(&id).await.map(|()| NoContent)?)
}

pub(super) async fn perform(
    State(hub): Hub,
    Path(Id { id }): Named,
    Extension(attempt): Extension<Attempt>,
    Json(mut action): Json<Action>,
) -> Reply<Response> {
    if let Action::Submit { message, .. } = &mut action {
        message.key = Some(SessionId::of(&attempt.seed).to_string());
    }
    let is_command = |text: &str| text.starts_with('!') || Slash::split(text).is_some();
    if !matches!(&action, Action::Submit { message, .. } if !is_command(&message.text)) {
        attempt.require_first()?;
    }
    Ok(Json(hub.link.perform(&id, action).await?))
}

pub(super) async fn archive(State(hub): Hub, Path(Id { id }): Named) -> Done {
    Ok(hub.link.shelve(&id, Shelf::Archived).await.map(|()| NoContent)?)
}

pub(super) async fn restore(State(hub): Hub, Path(Id { id }): Named) -> Done {
    Ok(hub.link.shelve(&id, Shelf::Current).await.map(|()| NoContent)?)
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Stretch {
    limit: Option<u32>,
    cursor: Option<String>,
}

pub(super) async fn transcript(
    State(hub): Hub,
    Path(Id { id }): Named,
    Query(stretch): Query<Stretch>,
) -> Reply<Transcript> {
    Ok(Json(hub.link.transcript(&id, cursor(stretch.cursor.as_deref())?, page_size(stretch.limit)?).await?))
}

pub(super) async fn events(
    State(hub): Hub,
    Path(Id { id }): Named,
    resumption: Query<Resumption>,
    listener: Listener,
) -> Result<Streaming<Frame<SessionEvent, Session>>, Refusal> {
    // The agent of a run can be followed before it has begun.
    let last = hub.link.session(&id).await.map_or(u64::MAX, |session| session.seq);
    let frames = hub.link.follow(&id, listener.after(resumption, last)?);
    Ok(listener.hear(frames))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Detail {
    /// False for only the counts.
    patch: Option<bool>,
}

impl Detail {
    pub(super) fn of(&self, changes: Changes) -> Json<Changes> {
        Json(if self.patch == Some(false) {
            Changes { files: changes.files, ..Changes::default() }
        } else {
            changes
        })
    }
}

pub(super) async fn changes(
    State(hub): Hub,
    Path(Id { id }): Named,
    Query(detail): Query<Detail>,
) -> Reply<Changes> {
    Ok(detail.of(hub.link.session_changes(&id).await?))
}

pub(super) async fn diagnostics(State(hub): Hub, Path(Id { id }): Named) -> Reply<Diagnostics> {
    Ok(Json(hub.link.diagnostics(&id).await?))
}

/// Bytes to save, which no browser will take for a page.
pub(super) struct Download {
    file_name: String,
    bytes: Vec<u8>,
}

impl IntoResponse for Download {
    fn into_response(self) -> axum::response::Response {
        ([(CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", self.file_name))], self.bytes)
            .into_response()
    }
}

impl OperationOutput for Download {
    type Inner = Vec<u8>;

    fn inferred_responses(_: &mut GenContext, _: &mut Operation) -> Responses {
        vec![(Some(StatusCode::Code(200)), response("The file", "application/octet-stream", None))]
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Format {
    #[schemars(extend("enum" = ["md", "json", "html"]))]
    format: Option<String>,
}

pub(super) async fn export(
    State(hub): Hub,
    Path(Id { id }): Named,
    Query(Format { format }): Query<Format>,
) -> Result<Download, Refusal> {
    let export = hub.link.export(&id, format.as_deref().unwrap_or("md")).await?;
    Ok(Download { file_name: export.file_name, bytes: export.text.into_bytes() })
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct Typed {
    #[serde(default)]
    typed: String,
}

pub(super) async fn paths(
    State(hub): Hub,
    Path(Id { id }): Named,
    Query(Typed { typed }): Query<Typed>,
) -> Reply<Page<String>> {
    Ok(Json(hub.link.complete_path(&id, typed).await?.into_iter().collect()))
}

#[derive(Deserialize, JsonSchema)]
#[schemars(inline)]
pub(super) struct FileName {
    name: String,
}

pub(super) async fn attach(
    State(hub): Hub,
    Query(FileName { name }): Query<FileName>,
    bytes: Bytes,
) -> Reply<Attachment> {
    if !(1..=255).contains(&name.len()) || name.contains(char::is_control) {
        return Err(Code::Invalid.because("a file's name is one line of up to 255 bytes").into());
    }
    Ok(Json(hub.link.attach(&name, bytes.into()).await?))
}

pub(super) async fn blob(State(hub): Hub, Path(Id { id }): Path<Id<BlobId>>) -> Result<Download, Refusal> {
    Ok(Download { file_name: "blob".to_owned(), bytes: hub.link.blob(&id).await? })
}
