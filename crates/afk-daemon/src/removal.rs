//! Deleting sessions for good.

use std::time::Duration;

use afk_config::Dirs;
use afk_protocol::{SessionCommand, SessionId};
use afk_store::{Doing, Listing, Resource, Store};
use afk_workspace::remove_large_tree;

use crate::{DaemonError, isolation};

/// How long a process that only hosts a session may take to end its jobs and let go.
const TIME_TO_RELEASE: Duration = Duration::from_secs(3);

/// Deletes all of them, or none if one is open. Returns those of which a fork keeps a part.
pub async fn delete(store: &Store, dirs: &Dirs, listings: &[Listing]) -> Result<Vec<SessionId>, DaemonError> {
    let mut leases = Vec::new();
    for Listing { entry, status, .. } in listings {
        let (log, is_open) = (Resource::Session(&entry.id), || DaemonError::SessionOpen(entry.id.clone()));
        leases.push(match store.try_lease(log).await? {
            Ok(lease) => lease,
            Err(_) if Doing::of(status) == Doing::Work => return Err(is_open()),
            Err(_) => {
                store.post(log, &SessionCommand::Release).await?;
                tokio::time::timeout(TIME_TO_RELEASE, store.lease(log, || ()))
                    .await
                    .map_err(|_| is_open())??
            }
        });
    }
    let (checkouts, mut shared) = (isolation::checkouts(dirs), Vec::new());
    for (Listing { entry, status, .. }, lease) in listings.iter().zip(leases) {
        shared.extend(store.delete_session(&entry.id, lease).await?.then(|| entry.id.clone()));
        let workdir = status.standing.workspace.as_ref();
        if let Some(path) = workdir.and_then(|workdir| isolation::folder_of(&checkouts, workdir))
            && entry.run.is_none()
            && isolation::is_deserted(store, &path).await?
        {
            remove_large_tree(path).await?;
        }
    }
    Ok(shared)
}
