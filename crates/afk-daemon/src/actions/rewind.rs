//! `/rewind`: choosing a message, and seeing what going back to it would change.

use afk_protocol::text::{age, count, some_of};
use afk_protocol::{
    Action, Choice, Chore, FileEdit, Menu, Part, Position, Record, Response, Rewinding, Search,
    SessionCommand, SessionEvent, UserMessage,
};
use afk_session::{Ledger, Reversal, lineage};
use afk_store::{Resource, Stretch};

use super::{Outcome, remark};
use crate::{DaemonError, OpenSession};

const LIMITS: &str = "Ignored files, files over 32 MiB and anything outside the project are not restored.";

impl OpenSession {
    pub(super) async fn rewind(&self, arguments: &str) -> Outcome {
        self.require_idle()?;
        let store = &self.daemon.store;
        // Its start is looked for, since one that was cut short must be undone all the more.
        let (mut undoing, chores) = (None, Stretch::after(0).of_kinds(&["chore_started"]));
        let note = |Record { seq, at, event }| {
            if let SessionEvent::ChoreStarted { chore: Chore::Rewind { .. } } = event {
                undoing = Some((Position { session: self.id().clone(), seq }, at));
            }
        };
        store.scan(Resource::Session(self.id()), chores, note).await?;
        match (arguments.to_lowercase().as_str(), &undoing) {
            ("", _) => {}
            ("undo", Some((to, _))) => return self.preview_rewind(to.clone(), None).await,
            ("undo", None) => return Err(DaemonError::refused("nothing has been rewound")),
            _ => return Err(DaemonError::refused("write /rewind, or /rewind undo")),
        }

        let mut choices = Vec::new();
        for (session, record) in
            lineage::events(store, &self.position(), &["user_message"]).await?.into_iter().rev()
        {
            if let SessionEvent::UserMessage(message) = record.event {
                let (label, to) = (message.gist().to_owned(), Position { session, seq: record.seq - 1 });
                choices.push(Choice::new(
                    label,
                    age(record.at),
                    Action::PreviewRewind { to, message: Some(message) },
                ));
            }
        }
        let selected = usize::from(undoing.is_some() && !choices.is_empty());
        if let Some((to, at)) = undoing {
            choices.insert(
                0,
                Choice::new("Undo the last rewind", age(at), Action::PreviewRewind { to, message: None }),
            );
        }
        if choices.is_empty() {
            return Ok(remark("There is no message to rewind to."));
        }
        let title = "Rewind to before a message".to_owned();
        Ok(Response::from(Menu { title, choices, selected, search: Search::Choices, ..Menu::default() }))
    }

    pub(super) async fn preview_rewind(&self, to: Position, message: Option<UserMessage>) -> Outcome {
        let ledger = Ledger::read(&self.daemon.store, Some(&to), &self.settled_position().await).await?;
        let reversals = match ledger.is_empty() {
            true => Vec::new(),
            false => ledger.reversals_now(&self.daemon.snapshots()?).await?.1,
        };
        let (contested, safe): (Vec<Reversal>, Vec<Reversal>) =
            reversals.into_iter().partition(|reversal| reversal.is_contested);
        let edits = |reversals: Vec<Reversal>| -> Vec<FileEdit> {
            reversals.into_iter().map(|reversal| reversal.edit).collect()
        };
        let (safe, overwrites) = (edits(safe), edits(contested));
        let contested: Vec<String> = overwrites.iter().map(|edit| edit.path.clone()).collect();

        let rewind = |what, overwrite: &[String]| {
            let command = SessionCommand::Do {
                chore: Chore::Rewind {
                    to: to.clone(),
                    what,
                    overwrite: overwrite.to_vec(),
                    is_undo: message.is_none(),
                },
            };
            match message.clone().filter(|_| what != Rewinding::Files) {
                Some(message) => Action::Edit { command: Some(command), message },
                None => Action::Send { command },
            }
        };
        let mut menu = Menu {
            title: if message.is_some() { "Rewind" } else { "Undo the last rewind" }.to_owned(),
            ..Menu::default()
        };
        menu.body.extend(
            message.as_ref().map(|message| Part::Quote { is_user: true, text: message.gist().to_owned() }),
        );
        let has_files = !safe.is_empty() || !contested.is_empty();
        if !has_files {
            menu.body.push(Part::Text("There are no changes to files to take back.".to_owned()));
        }
        if !safe.is_empty() {
            let (files, patch) = self.daemon.snapshots()?.describe(&safe).await?;
            menu.body.push(Part::Files(files));
            menu.patch.push(self.patch(&patch));
            let restores = format!("restores {}", count(safe.len() as u64, "file"));
            menu.choices.push(Choice::new("Conversation and files", &restores, rewind(Rewinding::Both, &[])));
            menu.choices.push(Choice::new("Files only", restores, rewind(Rewinding::Files, &[])));
        }
        menu.choices.insert(
            menu.choices.len().min(1),
            Choice::new("Conversation only", "files stay as they are", rewind(Rewinding::Conversation, &[])),
        );
        if !contested.is_empty() {
            menu.body.push(Part::Caution(format!(
                "Left alone, since you may have edited them: {}",
                some_of(&contested)
            )));
            let (_, patch) = self.daemon.snapshots()?.describe(&overwrites).await?;
            menu.patch
                .extend([Part::Caution("Only if you choose all files:".to_owned()), self.patch(&patch)]);
            let overwrites = format!("overwrites your edits in {}", count(contested.len() as u64, "file"));
            menu.choices.push(Choice::new(
                "Conversation and all files",
                &overwrites,
                rewind(Rewinding::Both, &contested),
            ));
            menu.choices.push(Choice::new(
                "All files only",
                overwrites,
                rewind(Rewinding::Files, &contested),
            ));
        }
        menu.body.push(Part::Remark(LIMITS.to_owned()));
        Ok(Response::from(menu))
    }
}
