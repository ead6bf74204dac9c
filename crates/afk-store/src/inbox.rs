//! Commands on their way to whoever owns a log, or will next.

use std::time::Duration;

use afk_protocol::random_name;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use crate::database::Engine;
use crate::{Log, Resource, Store, StoreError};

/// A command that stays in the inbox until the events that follow from it are stored.
pub struct Posted<C> {
    pub(crate) id: String,
    pub command: C,
}

impl Store {
    /// Whether any command waits.
    pub async fn has_mail(&self, of: Resource<'_>) -> Result<bool, StoreError> {
        let any = sqlx::query("SELECT id FROM inbox WHERE stream = $1 LIMIT 1");
        Ok(any.bind(of.name()).fetch_optional(&self.pool).await?.is_some())
    }

    /// The commands that wait, oldest first. Anyone may look.
    pub async fn mail<C: DeserializeOwned>(&self, of: Resource<'_>) -> Result<Vec<Posted<C>>, StoreError> {
        self.mail_of(&of.name()).await
    }

    async fn mail_of<C: DeserializeOwned>(&self, stream: &str) -> Result<Vec<Posted<C>>, StoreError> {
        let select = sqlx::query_as("SELECT id, body FROM inbox WHERE stream = $1 ORDER BY at, id");
        let parse = |(id, body): (String, String)| {
            Ok(Posted { id, command: serde_json::from_str(&body).map_err(StoreError::format(stream))? })
        };
        select.bind(stream).fetch_all(&self.pool).await?.into_iter().map(parse).collect()
    }

    /// Stores the command and wakes the owner, if there is one.
    pub async fn post(&self, to: Resource<'_>, command: &impl Serialize) -> Result<(), StoreError> {
        let stream = to.name();
        sqlx::query("INSERT INTO inbox (stream, id, at, body) VALUES ($1, $2, $3, $4)")
            .bind(&stream)
            .bind(random_name(12))
            .bind(Timestamp::now().as_microsecond())
            .bind(serde_json::to_string(command).map_err(StoreError::format(&stream))?)
            .execute(&self.pool)
            .await?;
        if !self.presence.nudge(&stream)
            && let Some(mut owner) = self.owner(to).await?
        {
            owner.nudge().await;
        }
        Ok(())
    }
}

impl<E> Log<E> {
    /// The commands that wait, oldest first.
    pub async fn inbox<C: DeserializeOwned>(&self) -> Result<Vec<Posted<C>>, StoreError> {
        self.lease.store.mail_of(&self.lease.name).await
    }

    /// Takes a command out of the inbox.
    pub async fn dismiss<C>(&self, posted: &Posted<C>) -> Result<(), StoreError> {
        let delete = sqlx::query("DELETE FROM inbox WHERE stream = $1 AND id = $2");
        delete.bind(&self.lease.name).bind(&posted.id).execute(&self.lease.store.pool).await?;
        Ok(())
    }

    pub fn bell(&self) -> Bell {
        let store = &self.lease.store;
        let mut nudges = store.presence.nudges(&self.lease.name);
        nudges.mark_changed();
        Bell { nudges, is_shared: store.engine == Engine::Postgres }
    }

    /// Waits until the inbox holds a command that is `wanted`, and leaves it there.
    pub async fn wait_for<C: DeserializeOwned>(&self, wanted: impl Fn(&C) -> bool) -> Result<(), StoreError> {
        let mut bell = self.bell();
        loop {
            bell.rung().await;
            if self.inbox().await?.iter().any(|posted| wanted(&posted.command)) {
                return Ok(());
            }
        }
    }
}

/// Tells an owner when to look in its inbox: once at first, and then whenever something may have been posted.
pub struct Bell {
    nudges: watch::Receiver<()>,
    /// A sender may be on another machine, which cannot reach this one's socket.
    is_shared: bool,
}

impl Bell {
    /// For an owner that has left commands in the inbox.
    pub fn ring(&mut self) {
        self.nudges.mark_changed();
    }

    pub async fn rung(&mut self) {
        tokio::select! {
            _ = self.nudges.changed() => {}
            () = tokio::time::sleep(Duration::from_secs(1)), if self.is_shared => {}
        }
    }
}
