//! What the model knows: a fold over the events on the conversation's path.

use std::mem;
use std::sync::Arc;

use afk_llm::{File, History, Message, estimate_tokens};
use afk_protocol::text::clip;
use afk_protocol::{
    Answer, Attachment, CallId, Compaction, Memory, Position, Product, Record, Reply, Request, SavedSession,
    SessionEvent, Standing, Status, Task, ToolCall, ToolResult, UserMessage, Withholding,
};
use afk_store::{Blobs, Resource, Store, StoreError};
use afk_tools::Seen;

use crate::lineage::{self, Reach};
use crate::retelling;

const CLEARED: &str = "[This output was removed to make room. Repeat the call if you need it.]";
/// Clearing a shorter result gains little.
const WORTH_CLEARING: usize = 500;
const TOOL_TOKENS: u64 = 1_000;
const FILE_TOKENS: u64 = 1_600;

/// Replaying the same events always gives the same thread.
#[derive(Default)]
pub(crate) struct Thread {
    pub system_prompt: String,
    pub history: History,
    /// The calls that have no result yet.
    pub pending: Vec<ToolCall>,
    pub request: Option<(CallId, Request)>,
    pub approved: Option<(CallId, Request)>,
    pub seen: Seen,
    pub tasks: Vec<Task>,
    /// What the user has asked for and approved, in their own words.
    pub goals: Vec<String>,
    pub unanswered: Option<UserMessage>,
    /// Since the last compaction.
    pub messages_heard: usize,
    /// What the model was last told that it may do, unless that is still what the system prompt says.
    pub briefing: Option<String>,
    /// As the provider last counted, with an estimate for what has changed since.
    pub context_tokens: u64,
    /// A judge's choice, since the last message.
    pub route: Option<String>,
    /// Another runtime's last saved session, and how many of the messages that knows.
    pub saved: Option<(SavedSession, usize)>,
    /// Some of the replies are another runtime's.
    pub is_foreign: bool,
    /// Shared with a runtime that follows this very thread, and not one that a rewind has put in its place.
    pub identity: Arc<()>,
    is_foreign_turn: bool,
    /// The results that are a person's words, which are never cleared.
    answers: Vec<CallId>,
    /// Nothing may come between a call and its result, so these wait.
    held: Vec<Message>,
    model: String,
}

impl Thread {
    pub(crate) async fn at(store: &Store, end: &Position) -> Result<Self, StoreError> {
        let mut thread = Self::default();
        for (session, stretch) in lineage::path(store, end, Reach::LastCompaction).await? {
            let visit = |record: Record<_>| thread.apply(record.event, store.blobs());
            store.scan(Resource::Session(&session), stretch, visit).await?;
        }
        Ok(thread)
    }

    pub(crate) fn status(&self, standing: Standing) -> Status {
        Status {
            standing,
            context_tokens: self.context_tokens,
            tasks: self.tasks.clone(),
            request: self.request.clone(),
        }
    }

    pub(crate) fn apply(&mut self, event: SessionEvent, blobs: &Blobs) {
        match event {
            SessionEvent::Started { system_prompt, .. } => self.begin(system_prompt),
            SessionEvent::Compacted(compaction) => self.begin_again(compaction, blobs),
            SessionEvent::StageBegan { memory: Memory::Fresh { system_prompt }, .. } => {
                self.begin(system_prompt)
            }
            SessionEvent::TurnStarted { runtime, model, .. } => {
                self.is_foreign_turn = !runtime.is_native();
                if model != self.model {
                    self.history.withhold(Withholding::Nothing);
                    self.model = model;
                }
            }
            SessionEvent::RuntimeSaved(saved) => self.saved = Some((saved, self.history.messages().len())),
            SessionEvent::Spent { context_tokens: Some(tokens), .. } => self.context_tokens = tokens,
            SessionEvent::UserMessage(message) => self.hear(message, blobs),
            SessionEvent::Note { text } => self.held.push(note(&text)),
            SessionEvent::Moved { workspace } => {
                self.held.push(note(&format!(
                    "Your checkout is now {}, and the old one is gone.",
                    workspace.display()
                )));
            }
            SessionEvent::Briefed { permissions } => {
                self.held.push(note(&format!("The permissions have changed. {permissions}")));
                self.briefing = Some(permissions);
            }
            SessionEvent::ShellRan { command, output, exit } => {
                let exit = exit.map(|exit| format!(" ({exit})")).unwrap_or_default();
                let text =
                    format!("<afk>The user ran this command themselves{exit}.</afk>\n$ {command}\n{output}");
                self.held.push(Message::user(text));
            }
            SessionEvent::Reply(reply) => {
                match self.is_foreign_turn {
                    true => self.is_foreign = true,
                    false => self.context_tokens = reply.usage.context(),
                }
                self.pending.extend(reply.calls().cloned());
                self.unanswered = None;
                self.history.push(Message::Assistant(reply));
            }
            SessionEvent::ToolResult(result) => self.add_result(result, blobs),
            SessionEvent::Asked { call, request } => self.request = Some((call, request)),
            SessionEvent::Answered { answer, .. } => self.take_answer(answer, blobs),
            SessionEvent::AttachmentsWithheld { which } => self.history.withhold(which),
            SessionEvent::ResultsCleared { count } => self.clear_results(count),
            _ => {}
        }
        if self.pending.is_empty() {
            mem::take(&mut self.held).into_iter().for_each(|message| self.push(message));
        }
    }

    /// The last message, if it is the model's.
    pub(crate) fn last_reply(&self) -> Option<&Reply> {
        match self.history.last()? {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        }
    }

    /// How many results come before the last `kept`, and the tokens that clearing them would free.
    pub(crate) fn clearable(&self, kept: usize) -> (usize, u64) {
        let results: Vec<&ToolResult> = self.history.results().collect();
        let count = results.len().saturating_sub(kept);
        let worthwhile = results[..count].iter().filter(|result| is_worth_clearing(result, &self.answers));
        (count, worthwhile.map(|result| estimate_tokens(result.output.len() - CLEARED.len())).sum())
    }

    fn clear_results(&mut self, count: usize) {
        let kept = self.history.results().count().saturating_sub(count);
        self.context_tokens = self.context_tokens.saturating_sub(self.clearable(kept).1);
        for result in self.history.results_mut().take(count) {
            if is_worth_clearing(result, &self.answers) {
                CLEARED.clone_into(&mut result.output);
            }
        }
    }

    fn begin(&mut self, system_prompt: String) {
        let context_tokens = TOOL_TOKENS + estimate_tokens(system_prompt.len());
        *self = Self { system_prompt, context_tokens, ..Self::default() };
    }

    fn begin_again(&mut self, compaction: Compaction, blobs: &Blobs) {
        let Compaction { system_prompt, summary, goals, tasks, unanswered } = compaction;
        let text = retelling::recap(&goals, &summary, &tasks);
        self.begin(system_prompt);
        (self.goals, self.tasks) = (goals, tasks);
        self.push(Message::user(text));
        if let Some(message) = unanswered {
            self.hear(message, blobs);
        }
    }

    fn hear(&mut self, message: UserMessage, blobs: &Blobs) {
        self.held.push(with_attachments(&message.text, &message.attachments, blobs));
        self.goals.push(message.gist().to_owned());
        (self.unanswered, self.route) = (Some(message), None);
        self.messages_heard += 1;
    }

    fn push(&mut self, message: Message) {
        self.context_tokens += match &message {
            Message::User { text, files } => estimate_tokens(text.len()) + FILE_TOKENS * files.len() as u64,
            Message::Result(result) => estimate_tokens(result.output.len()),
            Message::Assistant(_) => 0,
        };
        self.history.push(message);
    }

    fn add_result(&mut self, mut result: ToolResult, blobs: &Blobs) {
        self.pending.retain(|call| call.id != result.call);
        self.approved.take_if(|(call, _)| *call == result.call);
        self.seen.extend(result.seen.take().map(|file| (file.path, file.hash)));
        match result.product.take() {
            Some(Product::Tasks(tasks)) => self.tasks = tasks,
            Some(Product::Attachment(attachment)) => {
                self.held.push(with_attachments("", &[attachment], blobs))
            }
            Some(Product::Route(route)) => self.route = Some(route),
            Some(Product::Diff(_)) | None => {}
        }
        self.push(Message::Result(result));
    }

    fn take_answer(&mut self, answer: Answer, blobs: &Blobs) {
        let Some((call, request)) = self.request.take() else { return };
        if let Answer::Reply(message) = &answer {
            let asked = request.to_string();
            self.goals.push(format!("In answer to \"{}\": {}", clip(&asked, 400), message.text));
            if !message.attachments.is_empty() {
                self.held.push(with_attachments("", &message.attachments, blobs));
            }
        }
        let result = match (request, answer) {
            (Request::Question { .. }, Answer::Reply(message)) => ToolResult::success(call, message.gist()),
            (Request::Question { .. }, _) => ToolResult::failure(call, "The user did not answer."),
            (Request::Plan { plan }, Answer::Allow { .. }) => {
                self.goals.push(format!("I approved this plan:\n{plan}"));
                ToolResult::success(call, "The user approved the plan. Carry it out.")
            }
            (Request::Plan { .. }, Answer::Reply(message)) => {
                ToolResult::success(call, format!("The user wants the plan revised: {}", message.gist()))
            }
            (Request::Plan { .. }, _) => ToolResult::failure(call, "The user rejected the plan."),
            (request, Answer::Allow { .. }) => return self.approved = Some((call, request)),
            (_, Answer::Reply(message)) => {
                ToolResult::failure(call, format!("The user denied this, and said: {}", message.gist()))
            }
            (_, Answer::Deny | Answer::Dismiss) => {
                ToolResult::failure(call, "The user denied this. Do not try to do the same another way.")
            }
        };
        self.answers.push(result.call.clone());
        self.add_result(result, blobs);
    }
}

fn note(text: &str) -> Message {
    Message::user(format!("<afk>{text}</afk>"))
}

fn is_worth_clearing(result: &ToolResult, answers: &[CallId]) -> bool {
    result.output.len() > WORTH_CLEARING && !answers.contains(&result.call)
}

fn with_attachments(text: &str, attachments: &[Attachment], blobs: &Blobs) -> Message {
    let (mut files, mut parts) = (Vec::new(), Vec::new());
    for Attachment { name, media, text } in attachments {
        let stand_in = match text.as_ref().and_then(|text| blobs.get(text).ok()) {
            Some(text) => {
                format!("<attachment name={name:?}>\n{}\n</attachment>", String::from_utf8_lossy(&text))
            }
            None => format!(
                "<afk>The attachment {name} cannot be shown to you. Tell the user if that matters.</afk>"
            ),
        };
        match media.as_ref().and_then(|media| Some((media, blobs.get(&media.blob).ok()?))) {
            Some((media, bytes)) => {
                files.push(File::new(name.clone(), media.media_type.clone(), &bytes, stand_in))
            }
            None => parts.push(stand_in),
        }
    }
    parts.extend((!text.is_empty()).then(|| text.to_owned()));
    Message::User { text: parts.join("\n\n"), files }
}
