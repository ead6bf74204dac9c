//! Finding the session that a person means.

use std::path::PathBuf;

use afk_protocol::{ProjectId, SessionId, Status};
use afk_store::{Among, Listing, SessionEntry, SessionFilter, Shelf, Store};

use crate::{DaemonError, LocalDaemon};

pub enum Continuation {
    New,
    /// A new one, whose id and folder are settled.
    NewAs {
        id: SessionId,
        workdir: PathBuf,
    },
    Latest,
    Exactly(SessionId),
    /// A name, an id, or the start of an id.
    Named(String),
    /// This project's session of this name, which is made if there is none.
    Keyed(String),
}

/// A name in `project` beats an id, which beats a name in any other project.
pub async fn find_session(store: &Store, project: &ProjectId, name: &str) -> Result<Listing, DaemonError> {
    let name = name.trim();
    let (ours, others): (Vec<_>, Vec<_>) =
        store.sessions_named(name).await?.into_iter().partition(|listing| listing.entry.project == *project);
    let by_id = if name.is_empty() {
        Vec::new()
    } else {
        store.sessions_starting(&name.to_ascii_lowercase()).await?
    };
    let mut found = [ours, by_id, others].into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    match (found.pop(), found.is_empty()) {
        (Some(listing), true) => Ok(listing),
        (Some(_), false) => Err(DaemonError::AmbiguousSession(name.to_owned())),
        (None, _) => Err(DaemonError::UnknownSession(name.to_owned())),
    }
}

impl LocalDaemon {
    /// The session, whether or not it exists yet, and the name that a new one is to have.
    pub(crate) async fn find(
        &self,
        continuation: Continuation,
    ) -> Result<(Listing, Option<String>), DaemonError> {
        let project = &self.config.project.id;
        let new = |id| {
            let entry = SessionEntry::new(id, &self.config.project.root);
            Listing { entry, shelf: Shelf::Current, status: Status::default() }
        };
        let listing = match continuation {
            Continuation::New => new(SessionId::random()),
            Continuation::NewAs { id, workdir } => {
                let mut listing = new(id);
                listing.status.standing.workspace = Some(workdir);
                listing
            }
            Continuation::Latest => {
                let filter = SessionFilter {
                    among: Among::Project(project),
                    shelf: Some(Shelf::Current),
                    ..SessionFilter::default()
                };
                self.store.sessions(filter, 1).await?.pop().ok_or(DaemonError::NothingToContinue)?
            }
            Continuation::Exactly(id) => {
                self.store.session(&id).await?.ok_or_else(|| DaemonError::UnknownSession(id.to_string()))?
            }
            Continuation::Named(name) => find_session(&self.store, project, &name).await?,
            Continuation::Keyed(key) => match self.named(&key).await? {
                Some(listing) => listing,
                None => return Ok((new(SessionId::random()), Some(key))),
            },
        };
        match &listing.entry.run {
            Some(run) => Err(DaemonError::SessionOfRun(run.clone())),
            None => Ok((listing, None)),
        }
    }

    pub(crate) async fn named(&self, name: &str) -> Result<Option<Listing>, DaemonError> {
        const MAX_NAME_CHARS: usize = 80;
        if name.trim().is_empty() || name.contains(char::is_control) || name.chars().count() > MAX_NAME_CHARS
        {
            return Err(DaemonError::refused(format!(
                "a session's name is one line of up to {MAX_NAME_CHARS} characters"
            )));
        }
        let named = self.store.sessions_named(name).await?;
        Ok(named.into_iter().find(|listing| listing.entry.project == self.config.project.id))
    }
}
