//! One folder under the policies that a session goes through.

use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::join_all;

use crate::{JobId, Policy, Undone, Workspace};

const PEEK_INTERVAL: Duration = Duration::from_millis(250);

/// A sandbox cannot be changed once it is entered, so each policy has a workspace of its own. Widening the policy
/// leaves the narrower ones running, with their jobs, and narrowing it ends the wider ones.
pub struct Workspaces {
    open: Mutex<Open>,
}

struct Open {
    current: Arc<Workspace>,
    all: Vec<Arc<Workspace>>,
}

impl Open {
    fn under(&mut self, policy: Policy) -> Arc<Workspace> {
        if let Some(found) = self.all.iter().find(|workspace| workspace.plan().policy == policy) {
            return found.clone();
        }
        let new = Arc::new(self.current.sibling(policy));
        self.all.push(new.clone());
        new
    }
}

impl Workspaces {
    pub fn new(first: Workspace) -> Self {
        let current = Arc::new(first);
        Self { open: Mutex::new(Open { all: vec![current.clone()], current }) }
    }

    fn open(&self) -> MutexGuard<'_, Open> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn all(&self) -> Vec<Arc<Workspace>> {
        self.open().all.clone()
    }

    pub fn current(&self) -> Arc<Workspace> {
        self.open().current.clone()
    }

    /// For the single things that a person lets out of the sandbox.
    pub fn unconfined(&self) -> Arc<Workspace> {
        self.open().under(Policy::Unconfined)
    }

    pub async fn adopt(&self, policy: Policy) -> Vec<Undone> {
        let too_wide = {
            let mut open = self.open();
            if policy == open.current.plan().policy {
                return Vec::new();
            }
            let is_widening = policy.covers(&open.current.plan().policy);
            open.current = open.under(policy.clone());
            open.all.extract_if(.., |other| !is_widening && !policy.covers(&other.plan().policy)).collect()
        };
        close_all(too_wide).await
    }

    /// Where the job runs, or the current workspace if it runs nowhere.
    pub async fn holding(&self, job: JobId) -> Arc<Workspace> {
        for workspace in self.all() {
            if workspace.has_job(job).await {
                return workspace;
            }
        }
        self.current()
    }

    /// Ends the command that is being waited for, whose wait then returns with its output so far.
    pub async fn interrupt(&self) {
        join_all(self.all().iter().map(|workspace| workspace.interrupt())).await;
    }

    pub async fn close(&self) -> Vec<Undone> {
        close_all(self.all()).await
    }
}

impl Workspace {
    /// Awaits `work`, which runs a command here, and meanwhile shows the end of that command's output.
    pub async fn watching<T>(&self, work: impl Future<Output = T>, show: &(dyn Fn(&str) + Sync)) -> T {
        let mut work = pin!(work);
        let watch = async {
            let mut shown = String::new();
            loop {
                tokio::time::sleep(PEEK_INTERVAL).await;
                if let Some(tail) = self.peek().await.filter(|tail| *tail != shown) {
                    show(&tail);
                    shown = tail;
                }
            }
        };
        tokio::select! {
            outcome = &mut work => outcome,
            never = watch => never,
        }
    }
}

async fn close_all(workspaces: Vec<Arc<Workspace>>) -> Vec<Undone> {
    join_all(workspaces.iter().map(|workspace| workspace.close())).await.into_iter().flatten().collect()
}
