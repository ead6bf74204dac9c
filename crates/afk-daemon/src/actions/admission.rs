//! Checking a command that comes ready-made. A front end may be any program, so nothing in one is taken on trust.

use afk_config::Config;
use afk_protocol::{Answer, Attachment, Chore, Queued, SessionCommand, Setting, Shipment};
use afk_session::lineage;

use crate::attachments::MOST_ATTACHED;
use crate::{DaemonError, OpenSession};

const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// The text with secrets masked, if it makes a message with these attachments.
pub(crate) fn screen(config: &Config, text: &str, attachments: &[Attachment]) -> Result<String, DaemonError> {
    if text.len() > MAX_MESSAGE_BYTES {
        Err(DaemonError::refused("a message can be 8 MiB; put the text in a file and name that"))
    } else if attachments.len() > MOST_ATTACHED {
        Err(DaemonError::refused(format!("a message can hold {MOST_ATTACHED} attachments")))
    } else if text.trim().is_empty() && attachments.is_empty() {
        Err(DaemonError::refused("the message is empty"))
    } else {
        Ok(config.secrets().mask(text))
    }
}

impl OpenSession {
    pub(super) async fn admit(&self, mut command: SessionCommand) -> Result<SessionCommand, DaemonError> {
        match &mut command {
            SessionCommand::Say(message)
            | SessionCommand::Queue(Queued { message, .. })
            | SessionCommand::Answer { answer: Answer::Reply(message), .. } => {
                message.text = screen(self.config(), &message.text, &message.attachments)?;
            }
            SessionCommand::Set { setting: Setting::Model(model) } => *model = self.usable_model(model)?,
            SessionCommand::Set { setting: Setting::Runtime { name, model } } => {
                *model = self
                    .daemon
                    .engine(&crate::Wish { runtime: Some(name.clone()), model: Some(model.clone()) }, None)?
                    .model;
            }
            SessionCommand::Set { setting: Setting::Name(name) } => self.require_free(name).await?,
            SessionCommand::Set { setting: Setting::Grant(_) } => {
                return Err(DaemonError::refused("a grant comes from /add-dir, or from answering a request"));
            }
            SessionCommand::Do { chore: Chore::Summarise { focus } } => {
                *focus = self.config().secrets().mask(focus);
            }
            // Any other position would make the conversation a loop, or a part of someone else's.
            SessionCommand::Do { chore: Chore::Rewind { to, .. } } => {
                let is_ours =
                    to.seq > 0 && lineage::precedes(&self.daemon.store, to, &self.position()).await?;
                if !is_ours {
                    return Err(DaemonError::refused("that is not a moment of this session"));
                }
            }
            SessionCommand::Do { chore: Chore::Ship(Shipment { base, tree, gate, .. }) } => {
                let is_id = |id: &str| id.len() >= 40 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
                if !is_id(base.as_str()) || !is_id(tree.as_str()) || gate.has_blank() {
                    return Err(DaemonError::refused("that is not a shipment that /ship offered"));
                }
            }
            _ => {}
        }
        Ok(command)
    }
}
