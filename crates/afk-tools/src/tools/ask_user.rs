//! `ask_user` and `propose_plan`: parking the work until a person answers.

use afk_protocol::Request;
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
        match self.question.trim() {
            "" => Need::Nothing,
            question => Need::Person(Request::Question { question: question.to_owned() }),
        }
    }

    /// Reached only when there is nothing to ask.
    async fn run(self, _: Context<'_>) -> Result<Report, Refusal> {
        Err("The question is empty.".into())
    }
}

#[derive(Deserialize)]
pub(crate) struct ProposePlan {
    plan: String,
}

impl Tool for ProposePlan {
    const NAME: &'static str = "propose_plan";
    const EFFECT: Effect = Effect::Asks;
    const DESCRIPTION: &'static str =
        "In plan mode, put your finished plan, in Markdown, to the user for approval.";
    const REQUIRED: &'static [&'static str] = &["plan"];

    fn properties() -> Value {
        json!({"plan": {"type": "string"}})
    }

    fn need(&self) -> Need<'_> {
        match self.plan.trim() {
            "" => Need::Nothing,
            plan => Need::Person(Request::Plan { plan: plan.to_owned() }),
        }
    }

    /// Reached only when there is nothing to propose.
    async fn run(self, _: Context<'_>) -> Result<Report, Refusal> {
        Err("The plan is empty.".into())
    }
}
