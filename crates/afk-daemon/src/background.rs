//! Leaving a run to the one background process of this data folder, which ends when nothing is pending.

use std::fs::File;
use std::process::{Command, Stdio};

use afk_config::{KeptEnvironment, looks_secret};
use afk_line::{Due, Run};
use afk_store::Resource;
use afk_workspace::WorkspaceError;

use crate::{DaemonError, LocalDaemon};

/// The first argument that makes afk that process.
pub const BACKGROUND: &str = "__background";

impl LocalDaemon {
    /// For when this process has driven the run as far as it will, and was not interrupted. Whoever goes on with it
    /// does so with this environment.
    pub async fn leave(&self, run: &Run) -> Result<(), DaemonError> {
        let (log, kept) = (Resource::Run(&run.id), KeptEnvironment::new(&self.config.dirs, &run.id));
        if run.stage.has_ended() && !self.store.has_mail(log).await? {
            return self.wake_background().await;
        }
        // Whoever holds the lease may only be looking, and would then leave the mail unread.
        let lease = self.store.try_lease(log).await?.ok();
        if (lease.is_some() || self.store.has_mail(log).await?)
            && let Some(run) = Run::load(&self.store, &run.id).await?
        {
            let is_pending = run.due(&self.store).await? != Due::Never;
            if is_pending || !run.stage.has_ended() {
                kept.write(&self.config, run.spec.remote.is_some())?;
            }
            self.store.set_hosted(log, is_pending).await?;
        }
        // Letting go of it tells the process that is there already to look again.
        if let Some(lease) = lease {
            lease.release().await?;
        }
        self.wake_background().await
    }

    /// Starts the process if it is not there and has something to do. The end of one run can be another's start.
    pub async fn wake_background(&self) -> Result<(), DaemonError> {
        let mut is_needed = false;
        for id in self.store.hosted_runs().await? {
            if KeptEnvironment::new(&self.config.dirs, &id).exists()
                && let Some(run) = Run::load(&self.store, &id).await?
            {
                is_needed |= matches!(run.due(&self.store).await?, Due::Now | Due::At(_));
            }
        }
        if !is_needed || self.store.owner(Resource::Background).await?.is_some() {
            return Ok(());
        }

        let path = self.config.dirs.data.join("background.log");
        let mut command = Command::new(&self.afk);
        command.arg(BACKGROUND).current_dir("/").stdin(Stdio::null()).stdout(Stdio::null());
        command.env_clear().envs(self.config.env.iter().filter(|(name, _)| !looks_secret(name)));
        let started = File::create(&path).and_then(|log| command.stderr(log).spawn());
        let mut child = started.map_err(|source| WorkspaceError::Io { path, source })?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}
