//! One owner at a time for a session, a run or a project's lander.
//!
//! A lease is lost at once when its holder dies, as seen from the same machine, and by time-out as seen from
//! any other. Each new holder gets a higher fence, which every write checks.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use afk_protocol::{Delta, ProjectId, RunId, SessionId};

use crate::database::{Engine, now_ms};
use crate::select::Select;
use crate::{News, Store, StoreError, Watch};

const TERM: Duration = Duration::from_secs(30);

/// Something that one process at a time may own.
#[derive(Clone, Copy)]
pub enum Resource<'a> {
    Session(&'a SessionId),
    Run(&'a RunId),
    /// The right to move a project's branches.
    Lander(&'a ProjectId),
    /// The right to fetch into a project's mirror.
    Mirror(&'a ProjectId),
    /// The right to give one of the pool's checkouts to a run, or to remove one.
    Pool,
    /// The use of that checkout by a gate.
    Checkout(u32),
    /// The right to keep every other gate of a project waiting.
    Solitude(&'a ProjectId),
    /// One of the places in which a run may work.
    Slot(u32),
    /// The right to run in the project's own working tree.
    InPlace(&'a ProjectId),
    /// The right to serve the console.
    Hub,
    /// The right to be the one process that does pending work in the background.
    Background,
}

impl Resource<'_> {
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Session(id) => format!("session/{id}"),
            Self::Run(id) => format!("run/{id}"),
            Self::Lander(id) => format!("lander/{id}"),
            Self::Mirror(id) => format!("mirror/{id}"),
            Self::Pool => "pool".to_owned(),
            Self::Checkout(number) => format!("checkout/{number}"),
            Self::Solitude(id) => format!("solitude/{id}"),
            Self::Slot(number) => format!("slot/{number}"),
            Self::InPlace(id) => format!("in-place/{id}"),
            Self::Background => "background".to_owned(),
            Self::Hub => "hub".to_owned(),
        }
    }
}

/// Proof of ownership. Dropping it releases it soon; [`Lease::release`] does so before it returns.
pub struct Lease {
    pub(crate) store: Store,
    pub(crate) name: String,
    pub(crate) fence: i64,
    is_released: bool,
}

impl Lease {
    pub(crate) fn announce(&self, news: &News) {
        self.store.presence.announce(&self.name, news);
    }

    pub async fn release(mut self) -> Result<(), StoreError> {
        self.store.release(&self.name, self.fence).await?;
        // Only now, since a caller may give up half way.
        self.is_released = true;
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.store.presence.working.send_modify(|count| *count -= 1);
        if let (false, Ok(runtime)) = (self.is_released, tokio::runtime::Handle::try_current()) {
            let (store, name, fence) = (self.store.clone(), self.name.clone(), self.fence);
            runtime.spawn(async move { store.release(&name, fence).await });
        }
    }
}

/// Who holds a lease.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    ThisProcess,
    Another,
}

/// The leases that live processes held at one moment.
pub struct Holders(HashMap<String, Holder>);

impl Holders {
    pub fn of(&self, resource: Resource<'_>) -> Option<Holder> {
        self.0.get(&resource.name()).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

enum Standing {
    Held(Watch),
    Free { last_fence: i64 },
}

impl Store {
    /// Takes the lease, or returns a line to the process that has it.
    pub async fn try_lease(&self, resource: Resource<'_>) -> Result<Result<Lease, Watch>, StoreError> {
        let (store, name) = (self.clone(), resource.name());
        // A task of its own, so that a caller who gives up half way still leaves a `Lease` to be dropped.
        let taking = tokio::spawn(async move { store.take_lease(name).await });
        taking.await.map_err(|error| StoreError::io(self.presence.folder())(error.into()))?
    }

    async fn take_lease(&self, name: String) -> Result<Result<Lease, Watch>, StoreError> {
        const TAKE: &str = "
            INSERT INTO leases (name, fence, holder, machine, expires_at) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (name) DO UPDATE
            SET fence = $2, holder = $3, machine = $4, expires_at = $5
            WHERE leases.fence = $2 - 1";

        self.appear()?;
        // Most leases are on something new, and the first try then saves a read.
        let mut fence = 1;
        loop {
            let taken = sqlx::query(TAKE)
                .bind(&name)
                .bind(fence)
                .bind(&self.presence.holder)
                .bind(&self.presence.machine)
                .bind(expiry())
                .execute(&self.pool)
                .await?;
            if taken.rows_affected() == 1 {
                self.presence.working.send_modify(|count| *count += 1);
                return Ok(Ok(Lease { store: self.clone(), name, fence, is_released: false }));
            }
            match self.standing(&name).await? {
                Standing::Held(watch) => return Ok(Err(watch)),
                Standing::Free { last_fence } => fence = last_fence + 1,
            }
        }
    }

    /// Takes the lease as soon as it is free. `waiting` is called once if it is not free now.
    pub async fn lease(&self, resource: Resource<'_>, waiting: impl FnOnce()) -> Result<Lease, StoreError> {
        let mut waiting = Some(waiting);
        loop {
            let mut watch = match self.try_lease(resource).await? {
                Ok(lease) => return Ok(lease),
                Err(watch) => watch,
            };
            if let Some(waiting) = waiting.take() {
                waiting();
            }
            while watch.changed().await && self.still_holds(resource, &watch).await? {}
        }
    }

    /// A line to the live process that holds the lease, if there is one.
    pub async fn owner(&self, resource: Resource<'_>) -> Result<Option<Watch>, StoreError> {
        Ok(match self.standing(&resource.name()).await? {
            Standing::Held(watch) => Some(watch),
            Standing::Free { .. } => None,
        })
    }

    /// Whether the process at the end of `watch` has the lease.
    pub async fn still_holds(&self, resource: Resource<'_>, watch: &Watch) -> Result<bool, StoreError> {
        let holder: Option<String> = sqlx::query_scalar("SELECT holder FROM leases WHERE name = $1")
            .bind(resource.name())
            .fetch_optional(&self.pool)
            .await?;
        Ok(holder.as_ref() == Some(&watch.holder))
    }

    async fn standing(&self, name: &str) -> Result<Standing, StoreError> {
        let row: Option<(i64, String, String, i64)> =
            sqlx::query_as("SELECT fence, holder, machine, expires_at FROM leases WHERE name = $1")
                .bind(name)
                .fetch_optional(&self.pool)
                .await?;
        let (last_fence, holder, machine, expires_at) = row.unwrap_or_default();
        let watch = if machine == self.presence.machine {
            self.presence.reach(&holder, name).await
        } else {
            (expires_at > now_ms()).then(|| Watch::remote(&holder))
        };
        Ok(watch.map_or(Standing::Free { last_fence }, Standing::Held))
    }

    async fn release(&self, name: &str, fence: i64) -> Result<(), StoreError> {
        sqlx::query(
            "UPDATE leases SET holder = '', machine = '', expires_at = 0 WHERE name = $1 AND fence = $2",
        )
        .bind(name)
        .bind(fence)
        .execute(&self.pool)
        .await?;
        self.presence.announce::<()>(name, &News::Released);
        Ok(())
    }

    /// Awaits `idleness` under one lease. While all of a process's leases rest, it does not wake to renew them.
    /// They still hold on this machine. With PostgreSQL other machines go by their term, so they are renewed anyway.
    pub async fn resting<T>(&self, idleness: impl Future<Output = T>) -> T {
        let resting = i64::from(self.engine == Engine::Sqlite);
        self.presence.working.send_modify(|count| *count -= resting);
        let outcome = idleness.await;
        self.presence.working.send_modify(|count| *count += resting);
        outcome
    }

    pub async fn holders(&self) -> Result<Holders, StoreError> {
        self.find_holders(Select::default()).await
    }

    /// Knows only of this one lease.
    pub async fn holders_of(&self, resource: Resource<'_>) -> Result<Holders, StoreError> {
        self.find_holders(Select::equal_to("name", resource.name())).await
    }

    async fn find_holders(&self, mut select: Select) -> Result<Holders, StoreError> {
        select.require("holder > ''");
        let (mut holders, mut are_alive) = (HashMap::new(), HashMap::new());
        for (name, holder) in select.fetch::<(String, String)>(self, "name, holder FROM leases", "").await? {
            if holder == self.presence.holder {
                holders.insert(name, Holder::ThisProcess);
                continue;
            }
            if !are_alive.contains_key(&holder) {
                are_alive.insert(holder.clone(), matches!(self.standing(&name).await?, Standing::Held(_)));
            }
            holders.extend(are_alive[&holder].then_some((name, Holder::Another)));
        }
        Ok(Holders(holders))
    }

    /// Shows progress under a lease of this process's to whoever watches that.
    pub fn show(&self, resource: Resource<'_>, delta: Delta<'_>) {
        self.presence.announce(&resource.name(), &News::Live(delta));
    }

    pub(crate) fn appear(&self) -> Result<(), StoreError> {
        if self.presence.appear().map_err(StoreError::io(self.presence.folder()))? {
            self.keep_leases_alive();
        }
        Ok(())
    }

    fn keep_leases_alive(&self) {
        let (pool, presence) = (self.pool.clone(), Arc::downgrade(&self.presence));
        let mut working = self.presence.working.subscribe();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(TERM / 3).await;
                let _ = working.wait_for(|count| *count > 0).await;
                let Some(holder) = presence.upgrade().map(|presence| presence.holder.clone()) else { return };
                let renew = sqlx::query("UPDATE leases SET expires_at = $1 WHERE holder = $2");
                // If renewals keep failing the lease passes to another process, and the fence stops this one.
                let _ = renew.bind(expiry()).bind(holder).execute(&pool).await;
            }
        });
    }
}

fn expiry() -> i64 {
    now_ms() + TERM.as_millis() as i64
}
