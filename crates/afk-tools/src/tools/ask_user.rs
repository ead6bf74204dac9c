//! `ask_user`: parking the work on a question.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

#[derive(Deserialize)]
pub(crate) struct AskUser {
    question: String,
}

impl Tool for AskUser {
    const NAME: &'static str = "ask_user";
    const EFFECT: Effect = Effect::Asks;
    const DESCRIPTION: &'static str = "Ask the user one question, and stop until they answer, which can take hours. \
        Only for a decision that is theirs to make. Give the options and your recommendation.";
    const REQUIRED: &'static [&'static str] = &["question"];

    fn properties() -> Value {
        json!({"question": {"type": "string"}})
    }

    fn need(&self) -> Need<'_> {
        Need::Nothing
    }

    async fn run(self, _: Context<'_>) -> Result<Report, Refusal> {
        match self.question.trim() {
            "" => Err("The question is empty.".into()),
            question => Ok(Report::success(question.to_owned())),
        }
    }
}
