//! What a hub remembers between starts: its settings, what it has done, and the work that it has in hand.

use afk_protocol::{RunId, SessionId};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::database::now_ms;
use crate::{Resource, Store, StoreError};

/// Proof that something was done, so that it is not done twice.
#[derive(Debug, Default, PartialEq)]
pub struct Receipt {
    /// The path and digest of what was asked.
    pub request: String,
    /// Empty while it is being done.
    pub answer: String,
}

impl Store {
    pub async fn hub_setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, StoreError> {
        let select = sqlx::query_scalar("SELECT body FROM hub_settings WHERE name = $1");
        let body: Option<String> = select.bind(name).fetch_optional(&self.pool).await?;
        body.map(|body| serde_json::from_str(&body)).transpose().map_err(StoreError::format(name))
    }

    pub async fn set_hub_setting(&self, name: &str, value: &impl Serialize) -> Result<(), StoreError> {
        const SET: &str = "
            INSERT INTO hub_settings (name, body) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET body = $2";
        let body = serde_json::to_string(value).map_err(StoreError::format(name))?;
        sqlx::query(SET).bind(name).bind(body).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn receipt(&self, name: &str) -> Result<Option<Receipt>, StoreError> {
        let select = sqlx::query_as("SELECT request, answer FROM receipts WHERE name = $1");
        let row = select.bind(name).fetch_optional(&self.pool).await?;
        Ok(row.map(|(request, answer)| Receipt { request, answer }))
    }

    pub async fn add_receipt(&self, name: &str, receipt: &Receipt) -> Result<(), StoreError> {
        const ADD: &str = "
            INSERT INTO receipts (name, at, request, answer) VALUES ($1, $2, $3, $4)
            ON CONFLICT (name) DO UPDATE SET answer = $4";
        let add = sqlx::query(ADD).bind(name).bind(now_ms());
        add.bind(&receipt.request).bind(&receipt.answer).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remove_receipt(&self, name: &str) -> Result<(), StoreError> {
        sqlx::query("DELETE FROM receipts WHERE name = $1").bind(name).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn remove_receipts(&self, before: Timestamp) -> Result<(), StoreError> {
        let delete = sqlx::query("DELETE FROM receipts WHERE at < $1");
        delete.bind(before.as_millisecond()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn set_hosted(&self, stream: Resource<'_>, is_hosted: bool) -> Result<(), StoreError> {
        let statement = match is_hosted {
            true => "INSERT INTO hosted (stream) VALUES ($1) ON CONFLICT (stream) DO NOTHING",
            false => "DELETE FROM hosted WHERE stream = $1",
        };
        sqlx::query(statement).bind(stream.name()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn hosted_sessions(&self) -> Result<Vec<SessionId>, StoreError> {
        Ok(self.hosted("session/").await?.map(SessionId::new).collect())
    }

    pub async fn hosted_runs(&self) -> Result<Vec<RunId>, StoreError> {
        Ok(self.hosted("run/").await?.map(RunId::new).collect())
    }

    async fn hosted(&self, kind: &'static str) -> Result<impl Iterator<Item = String>, StoreError> {
        let streams: Vec<String> =
            sqlx::query_scalar("SELECT stream FROM hosted").fetch_all(&self.pool).await?;
        Ok(streams.into_iter().filter_map(move |stream| stream.strip_prefix(kind).map(str::to_owned)))
    }
}
