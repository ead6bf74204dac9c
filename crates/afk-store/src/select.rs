//! The conditions of a listing, and a place in one.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use afk_protocol::ProjectId;
use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, FromRow};

use crate::{Store, StoreError};

/// A count for each project.
pub type Tally = HashMap<ProjectId, u64>;

/// The last row of a page. The next page starts after it, whatever has been added since.
#[derive(Clone, Debug)]
pub struct Cursor {
    ms: i64,
    id: String,
}

impl Cursor {
    pub fn new(time: Timestamp, id: impl ToString) -> Self {
        Self { ms: time.as_millisecond(), id: id.to_string() }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.ms, self.id)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(ms, id): (&str, &str)| Some(Self { ms: ms.parse().ok()?, id: id.to_owned() });
        text.split_once('.').and_then(parse).ok_or("the cursor is not one that a page gave")
    }
}

/// Text is always bound. Only numbers and afk's own words are written into the query.
#[derive(Default)]
pub(crate) struct Select {
    conditions: Vec<String>,
    values: Vec<String>,
}

impl Select {
    pub(crate) fn equal_to(column: &'static str, value: impl ToString) -> Self {
        let mut select = Self::default();
        select.equal(column, Some(value));
        select
    }

    /// Returns the value's place.
    pub(crate) fn bind(&mut self, value: String) -> usize {
        self.values.push(value);
        self.values.len()
    }

    pub(crate) fn require(&mut self, condition: impl Into<String>) {
        self.conditions.push(condition.into());
    }

    pub(crate) fn equal(&mut self, column: &'static str, value: Option<impl ToString>) {
        if let Some(value) = value {
            let place = self.bind(value.to_string());
            self.require(format!("{column} = ${place}"));
        }
    }

    pub(crate) fn among(&mut self, column: &'static str, words: &'static [&'static str]) {
        self.conditions
            .extend((!words.is_empty()).then(|| format!("{column} IN ('{}')", words.join("', '"))));
    }

    pub(crate) fn since(&mut self, column: &'static str, time: Option<Timestamp>) {
        self.conditions.extend(time.map(|time| format!("{column} >= {}", time.as_millisecond())));
    }

    pub(crate) fn before(&mut self, column: &'static str, cursor: Option<&Cursor>) {
        if let Some(Cursor { ms, id }) = cursor {
            let place = self.bind(id.clone());
            self.require(format!("({column}, id) < ({ms}, ${place})"));
        }
    }

    pub(crate) async fn fetch<Row>(
        self,
        store: &Store,
        what: &str,
        rest: &str,
    ) -> Result<Vec<Row>, StoreError>
    where
        Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin,
    {
        let conditions: String =
            self.conditions.iter().map(|condition| format!(" AND {condition}")).collect();
        let query = sqlx::query_as(AssertSqlSafe(format!("SELECT {what} WHERE TRUE{conditions} {rest}")));
        Ok(self
            .values
            .into_iter()
            .fold(query, |query, value| query.bind(value))
            .fetch_all(&store.pool)
            .await?)
    }

    pub(crate) async fn tally(self, store: &Store, table: &'static str) -> Result<Tally, StoreError> {
        let what = format!("project, COUNT(*) FROM {table}");
        let rows: Vec<(String, i64)> = self.fetch(store, &what, "GROUP BY project").await?;
        Ok(rows.into_iter().map(|(project, count)| (ProjectId::new(project), count as u64)).collect())
    }
}
