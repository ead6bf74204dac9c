//! The work that a session does between turns.

use std::collections::HashSet;

use afk_protocol::text::some_of;
use afk_protocol::{Chore, FileEdit, Position, Rewinding, SessionEvent, TurnEnd};
use afk_store::StoreError;

use crate::{Agent, Halt, Ledger, Session};

impl Session {
    pub async fn begin_chore(&mut self, agent: &Agent, chore: &Chore) -> Result<(), StoreError> {
        self.conclude_snapshot().await?;
        self.begin(&agent.kit, self.standing().mode).await?;
        self.settle(true).await?;
        let chore = match chore {
            Chore::Shell { command } => Chore::Shell { command: agent.kit.mask(command) },
            other => other.clone(),
        };
        self.record(SessionEvent::ChoreStarted { chore }).await?;
        self.desk.list().await
    }

    pub async fn end_chore(&mut self, outcome: Result<(), Halt>) -> Result<(), StoreError> {
        let error = match outcome {
            Ok(()) | Err(Halt::End(TurnEnd::Stopped)) => None,
            Err(Halt::End(TurnEnd::Failed { error } | TurnEnd::WaitingForQuota { error, .. })) => Some(error),
            Err(Halt::End(_)) => Some("it was cut short".to_owned()),
            Err(Halt::Store(error)) => return Err(error),
        };
        self.conclude_snapshot().await?;
        self.record(SessionEvent::ChoreEnded { error }).await
    }

    /// Files that hold someone else's edits are left as they are, unless `overwrite` names them.
    pub async fn rewind(&mut self, to: Position, what: Rewinding, overwrite: &[String]) -> Result<(), Halt> {
        let ledger = Ledger::read(&self.store, Some(&to), &self.position()).await?;
        if what != Rewinding::Conversation && !ledger.is_empty() {
            self.restore_files(&ledger, overwrite.iter().collect()).await?;
        }
        self.record(SessionEvent::Rewound { to, what }).await?;

        // The model must not go on believing in files that are not as it left them.
        let note = match what {
            Rewinding::Files => {
                "The user has put files back as they were earlier. Some of your changes are gone."
            }
            Rewinding::Conversation if !ledger.is_empty() => {
                "The user has taken back later messages. Files may still hold changes from them."
            }
            _ => return Ok(()),
        };
        Ok(self.record(SessionEvent::Note { text: note.to_owned() }).await?)
    }

    async fn restore_files(&mut self, ledger: &Ledger, overwrite: HashSet<&String>) -> Result<(), Halt> {
        let source =
            self.undo.as_ref().ok_or_else(|| Halt::failed("this session keeps no snapshots"))?.snapshots();
        let snapshots = source.get().map_err(Halt::failed)?;
        let (tree, reversals) = ledger.reversals_now(snapshots).await.map_err(Halt::failed)?;
        let wanted = reversals
            .into_iter()
            .filter(|reversal| !reversal.is_contested || overwrite.contains(&reversal.edit.path));
        let mut edits: Vec<FileEdit> = wanted.map(|reversal| reversal.edit).collect();

        // With this snapshot the rewind can itself be undone, also if it is cut short.
        self.record(SessionEvent::Snapshotted { tree }).await?;
        let workdir = self.standing().workspace.clone().unwrap_or_default();
        let blocked = snapshots.apply(&edits, &workdir).await.map_err(Halt::failed)?;
        edits.retain(|edit| !blocked.contains(&edit.path));
        let tree = snapshots.take().await.map_err(Halt::failed)?;
        self.record(SessionEvent::FilesChanged { tree, edits }).await?;
        if !blocked.is_empty() {
            self.warn(format!(
                "Something else is in the way of {}, which was not restored.",
                some_of(&blocked)
            ))
            .await?;
        }
        Ok(())
    }
}
