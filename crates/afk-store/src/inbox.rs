//! Commands on their way to whoever owns a log, or will next.

use std::time::Duration;

use afk_protocol::random_name;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::{Engine, now_ms};
use crate::{Log, Resource, Store, StoreError};

/// A command that stays in the inbox until the events that follow from it are stored.
pub struct Posted<C> {
    pub(crate) id: String,
    pub command: C,
}

impl Store {
    /// Stores the command and wakes the owner, if there is one.
    pub async fn post(&self, to: Resource<'_>, command: &impl Serialize) -> Result<(), StoreError> {
        let stream = to.name();
        sqlx::query("INSERT INTO inbox (stream, id, at, body) VALUES ($1, $2, $3, $4)")
            .bind(&stream)
            .bind(random_name(12))
            .bind(now_ms())
            .bind(serde_json::to_string(command).map_err(StoreError::format(&stream))?)
            .execute(&self.pool)
            .await?;
        if let Some(mut owner) = self.owner(to).await? {
            owner.nudge().await;
        }
        Ok(())
    }
}

impl<E> Log<E> {
    /// The commands that wait, oldest first.
    pub async fn inbox<C: DeserializeOwned>(&self) -> Result<Vec<Posted<C>>, StoreError> {
        let stream = &self.lease.name;
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT id, body FROM inbox WHERE stream = $1 ORDER BY at, id")
                .bind(stream)
                .fetch_all(&self.lease.store.pool)
                .await?;
        let parse = |(id, body): (String, String)| {
            Ok(Posted { id, command: serde_json::from_str(&body).map_err(StoreError::format(stream))? })
        };
        rows.into_iter().map(parse).collect()
    }

    /// Waits until the inbox holds a command that is `wanted`, and leaves it there.
    pub async fn wait_for<C: DeserializeOwned>(&self, wanted: impl Fn(&C) -> bool) -> Result<(), StoreError> {
        let store = &self.lease.store;
        let mut nudges = store.presence.nudges();
        while !self.inbox().await?.iter().any(|posted| wanted(&posted.command)) {
            tokio::select! {
                _ = nudges.changed() => {}
                // A sender on another machine cannot reach this one's socket.
                () = tokio::time::sleep(Duration::from_secs(1)), if store.engine == Engine::Postgres => {}
            }
        }
        Ok(())
    }
}
