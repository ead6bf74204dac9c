//! What is true of a session as a whole, whatever was rewound or compacted.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::workflow::Role;
use crate::{
    Answer, Author, CallId, Effort, Grant, PermissionMode, Product, Queued, Record, Request, Rewinding,
    RunId, RuntimeName, SessionEvent, Setting, Spend, Task, ToolResult, TreeId, TurnEnd, UserMessage,
};

/// A message is sent twice only by a process that died just after it sent it once.
const KEYS_KEPT: usize = 16;
const TITLE_WIDTH: usize = 120;

/// A fold over a session's log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// The last event that is folded in, and its time.
    pub seq: u64,
    pub at: Timestamp,
    /// Absent until the conversation has begun.
    pub workspace: Option<PathBuf>,
    pub name: Option<String>,
    /// The start of the first message.
    pub title: String,
    pub runtime: RuntimeName,
    pub model: Option<String>,
    pub effort: Option<Effort>,
    pub mode: PermissionMode,
    /// The mode that an approved plan is carried out in.
    pub mode_after_plan: PermissionMode,
    pub grants: Vec<Grant>,
    pub queue: Vec<Queued>,
    pub turns: u64,
    pub spend: Spend,
    pub phase: Phase,
    /// A snapshot that the files have not yet been compared with.
    pub snapshot: Option<TreeId>,
    /// The last event that may have changed a file, or 0 if every change is known to have landed.
    pub changed_at: u64,
    /// The latest run that the session's changes were handed to.
    pub shipping: Option<RunId>,
    /// What ended the last turn, if that was neither the agent nor a person.
    pub trouble: Option<String>,
    /// Whether the work under way, or the last that was, is a chore and not a turn.
    pub is_chore: bool,
    /// The key and the role of the workflow's stage that began last.
    pub stage: Option<(String, String)>,
    /// The last event of each other role's conversation.
    pub roles: BTreeMap<String, u64>,
    /// The turn under way, or the last that was, is the native runtime's. Its replies then carry their own usage.
    is_native_turn: bool,
    phase_after_chore: Phase,
    keys: VecDeque<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The next queued message is due.
    #[default]
    Idle,
    Working,
    Stopping,
    WaitingForYou,
    /// Work ended early, so queued messages wait for a person's word.
    Halted,
}

impl Phase {
    pub fn is_busy(self) -> bool {
        matches!(self, Self::Working | Self::Stopping)
    }
}

/// All that a front end shows besides the transcript. The store keeps a copy, so that the log need not be read
/// from its start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub standing: Standing,
    pub context_tokens: u64,
    pub tasks: Vec<Task>,
    pub request: Option<(CallId, Request)>,
}

impl Status {
    /// Brings a stored copy up to date. A rewind or a summary is not followed: its owner stores a new copy.
    pub fn apply(&mut self, record: &Record<SessionEvent>) {
        self.standing.apply(record);
        match &record.event {
            SessionEvent::Reply(reply) if self.standing.is_native_turn => {
                self.context_tokens = reply.usage.context()
            }
            SessionEvent::Spent { context_tokens: Some(tokens), .. } => self.context_tokens = *tokens,
            SessionEvent::ToolResult(ToolResult { product: Some(Product::Tasks(tasks)), .. }) => {
                self.tasks.clone_from(tasks);
            }
            SessionEvent::Asked { call, request } => self.request = Some((call.clone(), request.clone())),
            SessionEvent::Answered { .. } => self.request = None,
            _ => {}
        }
    }
}

impl Standing {
    /// The name, or without one the title.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.title)
    }

    pub fn role(&self) -> &str {
        self.stage.as_ref().map_or(Role::MAIN, |(_, role)| role)
    }

    /// Whether the turn under way, or the last that was, is afk's own agent's.
    pub fn is_native_turn(&self) -> bool {
        self.is_native_turn
    }

    /// Whether this very message has already reached the conversation.
    pub fn has_heard(&self, message: &UserMessage) -> bool {
        message.key.as_ref().is_some_and(|key| self.keys.contains(key))
    }

    pub fn apply(&mut self, record: &Record<SessionEvent>) {
        if self.phase.is_busy() && record.event != SessionEvent::TakenUp {
            self.spend.time_ms += record.at.duration_since(self.at).as_millis().max(0) as u64;
        }
        (self.seq, self.at) = (record.seq, record.at);
        if let SessionEvent::TurnEnded { end } = &record.event {
            self.trouble = end.trouble();
        }
        match &record.event {
            SessionEvent::Started { workspace, .. } | SessionEvent::Moved { workspace } => {
                self.workspace = Some(workspace.clone())
            }
            SessionEvent::Forked { workspace, title, turns, .. } => {
                (self.workspace, self.title, self.turns) = (Some(workspace.clone()), title.clone(), *turns);
                self.changed_at = record.seq;
            }
            SessionEvent::Set { setting } => self.set(setting.clone()),
            SessionEvent::Queued(queued) => {
                match self.queue.iter_mut().find(|earlier| earlier.message.key == queued.message.key) {
                    Some(earlier) => earlier.clone_from(queued),
                    None => self.queue.push(queued.clone()),
                }
            }
            SessionEvent::Unqueued { key } => self.unqueue(key),
            SessionEvent::TurnStarted { runtime, model, mode } => {
                (self.runtime, self.is_native_turn) = (runtime.clone(), runtime.is_native());
                (self.model, self.phase) = (Some(model.clone()), Phase::Working);
                (self.trouble, self.is_chore) = (None, false);
                self.set(Setting::Mode(*mode));
            }
            SessionEvent::UserMessage(message) => {
                self.turns += 1;
                if self.title.is_empty() {
                    self.title = one_line(message.gist(), TITLE_WIDTH);
                }
                self.hear(message);
            }
            SessionEvent::Answered { answer: Answer::Reply(message), .. } => self.hear(message),
            SessionEvent::StageBegan { key, role, .. } => {
                if self.turns > 0 {
                    self.roles.insert(self.role().to_owned(), record.seq - 1);
                }
                self.stage = Some((key.clone(), role.clone()));
            }
            SessionEvent::Reply(reply) if self.is_native_turn => self.spend.add(reply.usage, reply.cost_usd),
            SessionEvent::Spent { usage, cost_usd, .. } => self.spend.add(*usage, *cost_usd),
            SessionEvent::Snapshotted { tree } => self.snapshot = Some(tree.clone()),
            SessionEvent::FilesChanged { edits, .. } => {
                self.snapshot = None;
                if edits.iter().any(|edit| edit.by != Author::Other) {
                    self.changed_at = record.seq;
                }
            }
            SessionEvent::Shipping { run } => self.shipping = Some(run.clone()),
            SessionEvent::Shipped { .. } => self.changed_at = 0,
            SessionEvent::ChoreStarted { .. } => {
                let has_nothing_held = self.phase == Phase::Halted && self.queue.is_empty();
                self.phase_after_chore = if has_nothing_held { Phase::Idle } else { self.phase };
                (self.phase, self.trouble, self.is_chore) = (Phase::Working, None, true);
            }
            SessionEvent::Rewound { what: Rewinding::Both | Rewinding::Conversation, .. } => {
                self.phase_after_chore = Phase::Halted;
            }
            SessionEvent::StopRequested => {
                self.phase = if self.phase.is_busy() { Phase::Stopping } else { Phase::Halted }
            }
            SessionEvent::ChoreEnded { error: None } if self.phase == Phase::Working => {
                self.phase = self.phase_after_chore;
            }
            SessionEvent::TurnEnded { end: TurnEnd::Completed { .. } } if self.phase == Phase::Working => {
                self.phase = Phase::Idle;
            }
            SessionEvent::TurnEnded { end: TurnEnd::WaitingForYou { .. } } => {
                self.phase = Phase::WaitingForYou
            }
            SessionEvent::TurnEnded { .. } | SessionEvent::ChoreEnded { .. } | SessionEvent::TakenUp => {
                self.phase = Phase::Halted;
            }
            _ => {}
        }
    }

    fn set(&mut self, setting: Setting) {
        match setting {
            Setting::Model(model) => self.model = Some(model),
            Setting::Runtime { name, model } => (self.runtime, self.model) = (name, Some(model)),
            Setting::Effort(effort) => self.effort = effort,
            Setting::Mode(PermissionMode::Plan) => self.mode = PermissionMode::Plan,
            Setting::Mode(mode) => (self.mode, self.mode_after_plan) = (mode, mode),
            Setting::Name(name) => self.name = Some(name),
            Setting::Grant(grant) if !self.grants.contains(&grant) => self.grants.push(grant),
            Setting::Grant(_) => {}
            Setting::Revoke(grant) => self.grants.retain(|granted| *granted != grant),
        }
    }

    fn hear(&mut self, message: &UserMessage) {
        let Some(key) = &message.key else { return };
        self.unqueue(key);
        self.keys.push_front(key.clone());
        self.keys.truncate(KEYS_KEPT);
    }

    fn unqueue(&mut self, key: &str) {
        self.queue.retain(|queued| queued.message.key.as_deref() != Some(key));
    }
}
