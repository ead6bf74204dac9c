//! Opening a store and bringing its schema up to date. The engines' differences end here.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Arc;

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{Any, AnyPool, ConnectOptions, Transaction};
use url::Url;

use crate::presence::Presence;
use crate::{Blobs, StoreError};

/// Each runs once, in order, as it is written for SQLite or for PostgreSQL. A released one is never edited.
const MIGRATIONS: [[&str; 2]; 4] = [
    [include_str!("../migrations/001_logs.sql"); 2],
    [
        include_str!("../migrations/002_search.sqlite.sql"),
        include_str!("../migrations/002_search.postgres.sql"),
    ],
    [include_str!("../migrations/003_hub.sql"); 2],
    [include_str!("../migrations/004_line.sql"); 2],
];

/// `NORMAL` survives the death of any process; [`Log::append_synced`](crate::Log::append_synced) also survives the
/// machine's. The WAL is kept short because the first process to open the store reads all of it.
const SQLITE_PRAGMAS: &str = "
    PRAGMA busy_timeout = 60000;
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 256;
    PRAGMA journal_size_limit = 2097152;
";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Engine {
    Sqlite,
    Postgres,
}

/// A handle on the store, cheap to clone. Its clones count as one process when they hold leases.
#[derive(Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    pub(crate) engine: Engine,
    pub(crate) presence: Arc<Presence>,
    blobs: Blobs,
}

impl Store {
    /// Opens the SQLite store in the data folder, making both if need be.
    pub async fn open(data: &Path) -> Result<Self, StoreError> {
        let file = data.join("store.db");
        let url = Url::from_file_path(&file)
            .map_err(|()| StoreError::io(data)(std::io::Error::other("not an absolute path")))?;
        let url = format!("sqlite://{}?mode=rwc", url.path());
        Self::start(Engine::Sqlite, &url, file.display().to_string(), data).await
    }

    /// Connects to PostgreSQL. Blobs and this machine's sockets still live in the data folder.
    pub async fn connect(url: &str, data: &Path) -> Result<Self, StoreError> {
        let host = Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
        Self::start(Engine::Postgres, url, host.unwrap_or_default(), data).await
    }

    async fn start(engine: Engine, url: &str, place: String, data: &Path) -> Result<Self, StoreError> {
        DirBuilder::new().recursive(true).mode(0o700).create(data).map_err(StoreError::io(data))?;
        let opened = async {
            let store = Self {
                pool: connect(engine, url).await?,
                engine,
                presence: Arc::new(Presence::new(data)),
                blobs: Blobs::new(data.join("blobs")),
            };
            store.migrate(data).await.map(|()| store)
        };
        opened.await.map_err(|error| match error {
            StoreError::Database(source) => StoreError::Open { place, source },
            other => other,
        })
    }

    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    /// Starts a transaction that will write. SQLite must be told so, or it fails at once on a busy store.
    pub(crate) async fn begin(&self) -> Result<Transaction<'static, Any>, StoreError> {
        Ok(self.pool.begin_with(self.begin_statement()).await?)
    }

    pub(crate) fn begin_statement(&self) -> &'static str {
        match self.engine {
            Engine::Sqlite => "BEGIN IMMEDIATE",
            Engine::Postgres => "BEGIN",
        }
    }

    async fn migrate(&self, data: &Path) -> Result<(), StoreError> {
        const VERSION: &str = "SELECT CAST(COUNT(*) AS BIGINT) FROM migrations";
        let known = MIGRATIONS.len() as i64;
        match sqlx::query_scalar::<_, i64>(VERSION).fetch_one(&self.pool).await {
            Ok(found) if found == known => return Ok(()),
            Ok(found) if found > known => return Err(StoreError::TooNew { found, known }),
            // The table may be missing. Any other failure comes up again below.
            _ => {}
        }

        if self.engine == Engine::Sqlite {
            // The switch to WAL does not wait for other connections, so processes take turns at it.
            let turn = File::open(data).map_err(StoreError::io(data))?;
            let _turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await;
            sqlx::raw_sql("PRAGMA journal_mode = WAL").execute(&self.pool).await?;
        }
        let mut transaction = self.begin().await?;
        if self.engine == Engine::Postgres {
            sqlx::raw_sql("DO 'BEGIN PERFORM pg_advisory_xact_lock(1); END'")
                .execute(&mut *transaction)
                .await?;
        }
        sqlx::raw_sql("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
            .execute(&mut *transaction)
            .await?;
        let done: i64 = sqlx::query_scalar(VERSION).fetch_one(&mut *transaction).await?;
        for (version, migration) in (1_i64..).zip(MIGRATIONS).skip(done as usize) {
            sqlx::raw_sql(migration[self.engine as usize]).execute(&mut *transaction).await?;
            sqlx::query("INSERT INTO migrations VALUES ($1)")
                .bind(version)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn connect(engine: Engine, url: &str) -> Result<AnyPool, sqlx::Error> {
    sqlx::any::install_default_drivers();
    let options = url.parse::<AnyConnectOptions>()?.disable_statement_logging();
    let pool = match engine {
        Engine::Postgres => AnyPoolOptions::new().max_connections(8),
        // SQLite takes one writer at a time, and each connection costs a thread.
        Engine::Sqlite => AnyPoolOptions::new()
            .max_connections(1)
            .acquire_timeout(std::time::Duration::from_mins(2))
            .idle_timeout(None)
            .max_lifetime(None)
            .test_before_acquire(false)
            .after_connect(|connection, _| {
                Box::pin(async move { sqlx::raw_sql(SQLITE_PRAGMAS).execute(connection).await.map(drop) })
            }),
    };
    Ok(pool.connect_lazy_with(options))
}

pub(crate) fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub(crate) fn timestamp(ms: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(ms).unwrap_or_default()
}
