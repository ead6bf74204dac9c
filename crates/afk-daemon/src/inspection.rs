//! Looking at a session, which needs no hold on it.

use std::path::Path;

use afk_llm::Facts;
use afk_protocol::text::tokens;
use afk_protocol::{FileChange, Grant, SessionId, Status, TreeId};
use afk_session::Ledger;

use crate::{DaemonError, LocalDaemon};

impl LocalDaemon {
    pub(crate) fn facts(&self, model: &str) -> Facts {
        Facts::of(model, self.config.settings.models.get(model))
    }

    /// Labels and values.
    pub(crate) fn diagnose(&self, id: &SessionId, workdir: &Path, status: &Status) -> Vec<(String, String)> {
        let (config, standing) = (&self.config, &status.standing);
        let model = standing.model.clone().unwrap_or_default();
        let connection = config.connection(model.split('/').next().unwrap_or_default()).ok();
        let endpoint = connection.map(|connection| match &connection.credential {
            Some(credential) => format!("{}, with the key from {}", connection.host(), credential.source),
            None => format!("{}, with no key", connection.host()),
        });
        let context = match (tokens(status.context_tokens), self.facts(&model).window) {
            (used, Some(window)) => format!("{used} of {} tokens", tokens(window)),
            (used, None) => format!("{used} tokens, of a window that afk does not know"),
        };
        let is_sandboxed = self.in_place(workdir, standing.mode).is_sandboxed();
        let added = standing.grants.iter().filter_map(|grant| match grant {
            Grant::Folder(folder) => Some(("also", folder.display().to_string())),
            _ => None,
        });
        let effort = standing.effort.or(config.settings.runtime.effort);

        let mut pairs = vec![("session", id.to_string())];
        pairs.extend(standing.name.clone().map(|name| ("name", name)));
        pairs.extend([("folder", workdir.display().to_string())].into_iter().chain(added));
        pairs.extend([("runtime", standing.runtime.to_string()), ("model", model)]);
        pairs.extend(effort.map(|effort| ("effort", effort.name().to_owned())));
        pairs.extend(endpoint.map(|endpoint| ("endpoint", endpoint)));
        pairs.push(("mode", format!("{}: {}", standing.mode, standing.mode.meaning())));
        pairs.push(("sandbox", if is_sandboxed { "on" } else { "off" }.to_owned()));
        pairs.push(("context", context));
        pairs.extend(config.withheld_keys().map(|keys| ("untrusted", format!("{keys}; see `afk trust`"))));
        pairs.push(("version", env!("CARGO_PKG_VERSION").to_owned()));
        pairs.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()
    }

    /// The ledger's changes as counts and as a patch, with all that has changed since a running turn's `snapshot`.
    pub(crate) async fn changes(
        &self,
        mut ledger: Ledger,
        snapshot: Option<TreeId>,
    ) -> Result<(Vec<FileChange>, Vec<u8>), DaemonError> {
        let snapshots = self.snapshots()?;
        if let Some(before) = snapshot {
            ledger.extend(snapshots.edits(&before, &snapshots.take().await?).await?);
        }
        let (mut files, mut patch) = (Vec::<FileChange>::new(), Vec::new());
        for (place, step) in ledger.steps().iter().enumerate() {
            let (changed, more) = snapshots.describe(step).await?;
            patch.extend(more);
            for change in changed {
                let earlier =
                    if place == 0 { None } else { files.iter_mut().find(|file| file.path == change.path) };
                match earlier {
                    Some(file) => {
                        (file.added, file.removed) =
                            (file.added + change.added, file.removed + change.removed)
                    }
                    None => files.push(change),
                }
            }
        }
        Ok((files, patch))
    }
}
