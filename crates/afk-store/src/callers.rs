//! Who may call the hub. These tables belong to it, and hold only the hashes of secrets.

use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::database::{now_ms, timestamp};
use crate::select::Select;
use crate::{Store, StoreError};

/// Each includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Sees sessions, runs and their changes.
    Read,
    /// Starts and steers them, and so can run any command.
    Write,
    /// Changes settings, trust, keys and devices.
    Admin,
}

impl Access {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Admin => "admin",
        }
    }
}

impl FromStr for Access {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = [Self::Read, Self::Write, Self::Admin]
            .into_iter()
            .find(|access| access.name().eq_ignore_ascii_case(text));
        named.ok_or("use read, write or admin")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallerKind {
    Device,
    Key,
}

impl CallerKind {
    fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Key => "key",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    pub id: String,
    pub kind: CallerKind,
    pub name: String,
    pub access: Access,
    pub created_at: Timestamp,
    pub used_at: Option<Timestamp>,
    /// A browser's subscription to notices.
    pub push: Option<String>,
}

fn hash(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

impl Store {
    pub async fn add_caller(&self, caller: &Caller, secret: &str) -> Result<(), StoreError> {
        sqlx::query("INSERT INTO callers (id, kind, name, access, secret, created_at) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(&caller.id)
            .bind(caller.kind.name())
            .bind(&caller.name)
            .bind(caller.access.name())
            .bind(hash(secret))
            .bind(caller.created_at.as_millisecond())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn callers(&self, kind: CallerKind) -> Result<Vec<Caller>, StoreError> {
        self.select_callers(kind, Select::default()).await
    }

    /// The caller whose secret this is, noted as having called now.
    pub async fn identify(&self, kind: CallerKind, secret: &str) -> Result<Option<Caller>, StoreError> {
        const NOTED_EVERY: Duration = Duration::from_mins(1);
        let caller = self.select_callers(kind, Select::equal_to("secret", hash(secret))).await?.pop();
        let is_stale =
            |caller: &&Caller| caller.used_at.is_none_or(|time| time + NOTED_EVERY < Timestamp::now());
        if let Some(caller) = caller.as_ref().filter(is_stale) {
            let note = sqlx::query("UPDATE callers SET used_at = $2 WHERE id = $1");
            note.bind(&caller.id).bind(now_ms()).execute(&self.pool).await?;
        }
        Ok(caller)
    }

    async fn select_callers(&self, kind: CallerKind, mut select: Select) -> Result<Vec<Caller>, StoreError> {
        type Row = (String, String, String, i64, Option<i64>, Option<String>);
        const COLUMNS: &str = "id, name, access, created_at, used_at, push FROM callers";
        select.equal("kind", Some(kind.name()));
        let caller = |(id, name, access, created_at, used_at, push): Row| {
            let access = access.parse().unwrap_or(Access::Read);
            let (created_at, used_at) = (timestamp(created_at), used_at.map(timestamp));
            Caller { id, kind, name, access, created_at, used_at, push }
        };
        Ok(select.fetch(self, COLUMNS, "ORDER BY created_at").await?.into_iter().map(caller).collect())
    }

    /// Returns whether there was such a caller.
    pub async fn remove_caller(&self, kind: CallerKind, id: &str) -> Result<bool, StoreError> {
        let delete = sqlx::query("DELETE FROM callers WHERE id = $1 AND kind = $2");
        Ok(delete.bind(id).bind(kind.name()).execute(&self.pool).await?.rows_affected() > 0)
    }

    pub async fn set_push(&self, id: &str, subscription: Option<&str>) -> Result<(), StoreError> {
        let update = sqlx::query("UPDATE callers SET push = $2 WHERE id = $1");
        update.bind(id).bind(subscription).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn add_code(&self, code: &str, expires_at: Timestamp) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM codes WHERE expires_at <= $1").bind(now_ms()).execute(&self.pool).await?;
        let insert = sqlx::query("INSERT INTO codes (secret, expires_at) VALUES ($1, $2)");
        insert.bind(hash(code)).bind(expires_at.as_millisecond()).execute(&self.pool).await?;
        Ok(())
    }

    /// Returns whether the code was good. It no longer is.
    pub async fn use_code(&self, code: &str) -> Result<bool, StoreError> {
        let delete = sqlx::query("DELETE FROM codes WHERE secret = $1 AND expires_at > $2");
        Ok(delete.bind(hash(code)).bind(now_ms()).execute(&self.pool).await?.rows_affected() > 0)
    }
}
