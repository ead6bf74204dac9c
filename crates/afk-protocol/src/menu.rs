//! What a front end is given to show, and what it hands back: data with no layout in it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Answer, CallId, FileChange, PermissionMode, Position, Request, Scope, SessionCommand, SessionId, Slash,
    UserMessage,
};

/// Something that a person does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Action {
    /// A line as they typed it: a message, a `/command` or a `!command`.
    Submit {
        message: UserMessage,
        #[serde(default)]
        delivery: Delivery,
    },
    Slash {
        command: Slash,
        #[serde(default)]
        arguments: String,
    },
    Send {
        command: SessionCommand,
    },
    /// The menu of sessions that match `words`.
    FindSessions {
        words: String,
        is_everywhere: bool,
    },
    PreviewSession {
        session: SessionId,
    },
    Open {
        session: SessionId,
    },
    /// `message` is the one that comes right after `to`.
    PreviewRewind {
        to: Position,
        message: Option<UserMessage>,
    },
    /// Leaves at once, whatever is running.
    Cancel,
    /// Puts the message in the composer, after any command.
    Edit {
        command: Option<SessionCommand>,
        message: UserMessage,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// It starts a turn, or answers the request that the person can see.
    #[default]
    Now,
    AfterTheTurn,
    IntoTheTurn,
}

/// What comes of an [`Action`], besides any events.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", content = "value", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Response {
    Nothing,
    Show(Vec<Part>),
    Menu(Box<Menu>),
    Draft(UserMessage),
    /// Leave this session for another, or for a new one.
    Open(Option<SessionId>),
    Exit {
        is_cancelled: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", content = "value", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Part {
    Text(String),
    /// Less important than the rest.
    Remark(String),
    Caution(String),
    Markdown(String),
    Code {
        language: &'static str,
        text: String,
    },
    /// Labels and values.
    Fields(#[schemars(with = "Vec<Vec<String>>")] Vec<(String, String)>),
    Files(Vec<FileChange>),
    /// In git's format.
    Patch(String),
    /// The front end's own shortcuts.
    Keys,
    /// The start of something that was said.
    Quote {
        is_user: bool,
        text: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Menu {
    pub title: String,
    pub body: Vec<Part>,
    /// The change in full, for a person who asks to see it.
    pub patch: Vec<Part>,
    pub choices: Vec<Choice>,
    /// The choice to start on.
    pub selected: usize,
    pub search: Search,
    /// What Esc does besides closing the menu.
    pub on_cancel: Option<Action>,
}

/// What typing does in a menu.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Search {
    /// A digit picks a choice.
    #[default]
    None,
    /// It narrows the choices that are there.
    Choices,
    /// It asks again, with [`Action::FindSessions`].
    Sessions { is_everywhere: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Choice {
    pub label: String,
    pub detail: String,
    pub action: Action,
}

impl From<Menu> for Response {
    fn from(menu: Menu) -> Self {
        Self::Menu(Box::new(menu))
    }
}

impl Choice {
    pub fn new(label: impl Into<String>, detail: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), detail: detail.into(), action }
    }
}

impl Request {
    /// The answers on offer. `None` for a question, which is answered in words.
    pub fn menu(&self, call: &CallId, mode_after_plan: PermissionMode) -> Option<Menu> {
        let send = |answer| Action::Send { command: SessionCommand::Answer { call: call.clone(), answer } };
        let allow = |scope| send(Answer::Allow { scope });
        let in_words = Action::Edit { command: None, message: UserMessage::default() };
        let mut choices = vec![Choice::new("Allow once", "", allow(Scope::Once))];
        if let Some(grant) = self.grant() {
            let what = match self {
                Self::Path { .. } => grant.to_string(),
                _ => "exactly this command".to_owned(),
            };
            choices.push(Choice::new("Allow for this session", &what, allow(Scope::Session)));
            choices.push(Choice::new("Always allow in this project", what, allow(Scope::Always)));
        }
        choices.push(Choice::new("Deny", "", send(Answer::Deny)));
        choices.push(Choice::new("Deny, and say what to do instead", "", in_words.clone()));

        let (title, body) = match self {
            Self::Question { .. } => return None,
            Self::Plan { .. } => {
                choices = vec![
                    Choice::new(
                        "Approve",
                        format!("carry it out in {mode_after_plan} mode"),
                        allow(Scope::Once),
                    ),
                    Choice::new("Revise", "say what to change", in_words),
                    Choice::new("Reject", "stop here, in plan mode", send(Answer::Dismiss)),
                ];
                ("Plan approval", Vec::new())
            }
            Self::Path { tool, path, is_write, .. } => {
                let verb = if *is_write { "write" } else { "read" };
                (
                    "Path access approval",
                    vec![Part::Text(format!("{tool} wants to {verb} {}", path.display()))],
                )
            }
            Self::Command { command, reason, .. } => {
                let code = Part::Code { language: "sh", text: command.clone() };
                ("Command approval", vec![code, Part::Caution(format!("This command {reason}."))])
            }
        };
        Some(Menu {
            title: title.to_owned(),
            body,
            choices,
            on_cancel: Some(send(Answer::Dismiss)),
            ..Menu::default()
        })
    }
}
