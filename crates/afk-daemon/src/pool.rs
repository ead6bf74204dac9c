//! The checkouts that runs take turns in, so that files and build output stay warm.
//!
//! Each has one path for life, and serves one side of one project: build output that an agent has touched never
//! meets a gate. An agent's is its run's until the work is saved. A gate's is held by a lease.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use afk_config::Dirs;
use afk_line::Run;
use afk_protocol::{ProjectId, RunId, random_name};
use afk_store::{Lease, Resource, Store};
use afk_workspace::{WorkspaceError, remove_large_tree};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::isolation::checkouts;
use crate::{DaemonError, LocalDaemon, storage};

const PREFIX: &str = "pool-";
const LABEL: &str = "label.json";
const KEPT_UNUSED: Duration = Duration::from_hours(7 * 24);
const BETWEEN_MEASURINGS: Duration = Duration::from_mins(10);
/// The ranges lie below the ports that the system hands out.
const FIRST_PORT: u16 = 21_000;
const PORTS_EACH: u16 = 20;
const PORT_RANGES: u32 = 500;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Side {
    Agent,
    Gate,
}

pub(crate) struct Berth {
    number: u32,
    pub folder: PathBuf,
    label: Label,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Label {
    project: ProjectId,
    side: Side,
    /// The last run whose agent worked here, and whether it still has the checkout.
    run: Option<RunId>,
    is_held: bool,
    used_at: Timestamp,
    bytes: u64,
    measured_at: Timestamp,
}

impl Berth {
    pub(crate) fn side(&self) -> Side {
        self.label.side
    }

    pub(crate) fn ports(&self) -> RangeInclusive<u16> {
        let first = FIRST_PORT + (self.number % PORT_RANGES) as u16 * PORTS_EACH;
        first..=first + PORTS_EACH - 1
    }

    fn save(&self) -> Result<(), WorkspaceError> {
        let (draft, path) = (self.folder.join("label.new"), self.folder.join(LABEL));
        let write = || {
            fs::create_dir_all(&self.folder)?;
            fs::write(&draft, serde_json::to_vec(&self.label)?)?;
            fs::rename(&draft, &path)
        };
        write().map_err(|source| WorkspaceError::Io { path: path.clone(), source })
    }

    fn at(folder: PathBuf) -> Option<Self> {
        let number = folder.file_name()?.to_str()?.strip_prefix(PREFIX)?.parse().ok()?;
        let label = serde_json::from_slice(&fs::read(folder.join(LABEL)).ok()?).ok()?;
        Some(Self { number, folder, label })
    }

    /// Takes it out of the pool unless it is in use, and returns the folder to delete. The pool must be leased.
    async fn retire(&self, store: &Store) -> Result<Option<PathBuf>, DaemonError> {
        let Ok(lease) = store.try_lease(Resource::Checkout(self.number)).await? else { return Ok(None) };
        let aside = self.folder.with_file_name(format!("retired-{}", random_name(8)));
        let is_moved = fs::rename(&self.folder, &aside).is_ok();
        lease.release().await?;
        Ok(is_moved.then_some(aside))
    }
}

/// The most recently used first.
fn berths(dirs: &Dirs) -> Vec<Berth> {
    let mut berths: Vec<Berth> = storage::entries(&checkouts(dirs)).filter_map(Berth::at).collect();
    berths.sort_by_key(|berth| std::cmp::Reverse(berth.label.used_at));
    berths
}

pub(crate) fn is_pooled(folder: &Path) -> bool {
    Berth::at(folder.to_owned()).is_some()
}

/// Removes those that hold no unsaved work of a run, or only measures them. Returns their bytes.
pub(crate) async fn drain(store: &Store, dirs: &Dirs, is_dry_run: bool) -> Result<u64, DaemonError> {
    let (pool, mut bytes) = (store.lease(Resource::Pool, || ()).await?, 0);
    for berth in berths(dirs) {
        let (mut lease, mut is_spare) = (None, true);
        if let Some(id) = berth.label.run.as_ref().filter(|_| berth.label.is_held) {
            // The lease keeps the run from being resumed meanwhile.
            lease = store.try_lease(Resource::Run(id)).await?.ok();
            let is_done = |run: Run| run.stage.has_ended() && !run.has_unsaved_work;
            is_spare = lease.is_some() && Run::load(store, id).await?.is_none_or(is_done);
        }
        if is_spare && is_dry_run {
            bytes += storage::bytes(&berth.folder);
        } else if is_spare && let Some(retired) = berth.retire(store).await? {
            bytes += storage::bytes(&retired);
            remove_large_tree(retired).await?;
        }
        drop(lease);
    }
    pool.release().await?;
    Ok(bytes)
}

impl LocalDaemon {
    fn berths(&self, side: Side) -> Vec<Berth> {
        let is_ours =
            |berth: &Berth| berth.label.project == self.config.project.id && berth.label.side == side;
        berths(&self.config.dirs).into_iter().filter(is_ours).collect()
    }

    fn new_berth(&self, side: Side) -> Berth {
        let folder = |number| checkouts(&self.config.dirs).join(format!("{PREFIX}{number}"));
        let number = (0..).find(|number| !folder(*number).exists()).unwrap_or_default();
        let (project, never) = (self.config.project.id.clone(), Timestamp::UNIX_EPOCH);
        let label =
            Label { project, side, run: None, is_held: false, used_at: never, bytes: 0, measured_at: never };
        Berth { number, folder: folder(number), label }
    }

    /// The one that the run's agent has, if it has one.
    pub(crate) fn berth_of(&self, run: &RunId) -> Option<Berth> {
        let is_its = |berth: &Berth| berth.label.is_held && berth.label.run.as_ref() == Some(run);
        self.berths(Side::Agent).into_iter().find(is_its)
    }

    pub(crate) async fn take_agents_berth(&self, run: &Run) -> Result<Berth, DaemonError> {
        self.make_room(run).await?;
        let pool = self.store.lease(Resource::Pool, || ()).await?;
        let free = self.berths(Side::Agent).into_iter().filter(|berth| !berth.label.is_held);
        let best = free.min_by_key(|berth| berth.label.run.as_ref() != Some(&run.id));
        let mut berth = best.unwrap_or_else(|| self.new_berth(Side::Agent));
        (berth.label.run, berth.label.is_held, berth.label.used_at) =
            (Some(run.id.clone()), true, Timestamp::now());
        berth.save()?;
        pool.release().await?;
        Ok(berth)
    }

    /// Runs that wait keep their checkouts, up to as many as there are slots. Beyond that the oldest gives its up.
    async fn make_room(&self, run: &Run) -> Result<(), DaemonError> {
        let berths = self.berths(Side::Agent);
        if berths.len() < 2 * run.spec.slots as usize || berths.iter().any(|berth| !berth.label.is_held) {
            return Ok(());
        }
        for id in berths.iter().rev().filter_map(|berth| berth.label.run.as_ref()) {
            if let Ok(_lease) = self.store.try_lease(Resource::Run(id)).await?
                && let Some(other) = Run::load(&self.store, id).await?
                && self.vacate(&other).await.unwrap_or(false)
            {
                break;
            }
        }
        Ok(())
    }

    pub(crate) async fn free_berth(&self, mut berth: Berth) -> Result<(), DaemonError> {
        (berth.label.is_held, berth.label.used_at) = (false, Timestamp::now());
        Ok(berth.save()?)
    }

    /// With the leases that make it the caller's. One that `is_alone` gets those of all the project's gates.
    pub(crate) async fn take_gates_berth(&self, is_alone: bool) -> Result<(Berth, Vec<Lease>), DaemonError> {
        let turn = self.store.lease(Resource::Solitude(&self.config.project.id), || ()).await?;
        let (mut leases, mut chosen) = (Vec::new(), None);
        for berth in self.berths(Side::Gate) {
            let lease = match (is_alone, &chosen) {
                (true, _) => Some(self.store.lease(Resource::Checkout(berth.number), || ()).await?),
                (false, None) => self.store.try_lease(Resource::Checkout(berth.number)).await?.ok(),
                (false, Some(_)) => break,
            };
            // It may have been retired just before it was leased.
            let is_ours =
                |now: &Berth| now.label.project == berth.label.project && now.label.side == Side::Gate;
            if let Some((lease, berth)) = lease.zip(Berth::at(berth.folder.clone()).filter(is_ours)) {
                leases.push(lease);
                chosen.get_or_insert(berth);
            }
        }
        let pool = self.store.lease(Resource::Pool, || ()).await?;
        let mut berth = match chosen {
            Some(berth) => berth,
            None => {
                let berth = self.new_berth(Side::Gate);
                leases.push(self.store.lease(Resource::Checkout(berth.number), || ()).await?);
                berth
            }
        };
        berth.label.used_at = Timestamp::now();
        berth.save()?;
        pool.release().await?;
        match is_alone {
            true => leases.push(turn),
            false => turn.release().await?,
        }
        Ok((berth, leases))
    }

    /// Removes the free checkouts that have gone unused, and the oldest for as long as all of them take too much room.
    pub(crate) async fn trim_pool(&self) -> Result<(), DaemonError> {
        let (now, mut sizes) = (Timestamp::now(), Vec::new());
        let is_stale =
            |label: &Label| label.used_at > label.measured_at && label.measured_at + BETWEEN_MEASURINGS < now;
        for Berth { folder, .. } in
            berths(&self.config.dirs).into_iter().filter(|berth| is_stale(&berth.label))
        {
            sizes.extend(tokio::task::spawn_blocking(move || (storage::bytes(&folder), folder)).await);
        }

        let pool = self.store.lease(Resource::Pool, || ()).await?;
        let (mut room, mut retired) =
            (u64::from(self.config.settings.limits.checkout_gb) * 1_000_000_000, Vec::new());
        for mut berth in berths(&self.config.dirs).into_iter().filter(|berth| !berth.label.is_held) {
            if let Some((bytes, _)) = sizes.iter().find(|(_, folder)| *folder == berth.folder) {
                (berth.label.bytes, berth.label.measured_at) = (*bytes, now);
                berth.save()?;
            }
            match room.checked_sub(berth.label.bytes).filter(|_| berth.label.used_at + KEPT_UNUSED > now) {
                Some(left) => room = left,
                None => retired.extend(berth.retire(&self.store).await?),
            }
        }
        pool.release().await?;
        for folder in retired {
            remove_large_tree(folder).await?;
        }
        Ok(())
    }
}
