//! Stop reasons, built in and declared.

use afk_protocol::workflow::{StopReason, Workflow};

use crate::error::hint;

const BUILT_IN: [(&str, &str); 9] = [
    (StopReason::COMPLETED, "Completed"),
    (StopReason::MAX_STEPS, "Reached the limit of steps"),
    (StopReason::MAX_VISITS, "Reached the limit of visits to one node"),
    (StopReason::AGENT_FAILED, "The agent failed"),
    (StopReason::AGENT_TIMED_OUT, "The agent timed out"),
    (StopReason::CHECKS_FAILED, "The checks failed"),
    (StopReason::INVALID_FLOW_CONFIG, "The workflow is not valid"),
    (StopReason::INVALID_JUDGE_DECISION, "The judge chose no route"),
    (StopReason::CANCELLED, "Cancelled"),
];

/// An id that is neither built in nor declared is its own label, and no success.
pub fn stop_reason(workflow: &Workflow, id: &str) -> StopReason {
    built_in(id)
        .or_else(|| workflow.stop_reasons.iter().find(|reason| reason.id == id).cloned())
        .unwrap_or_else(|| StopReason { id: id.to_owned(), label: id.to_owned(), successful: false })
}

pub(crate) fn built_in(id: &str) -> Option<StopReason> {
    let (_, label) = BUILT_IN.into_iter().find(|(other, _)| *other == id)?;
    Some(StopReason { id: id.to_owned(), label: label.to_owned(), successful: id == StopReason::COMPLETED })
}

pub(crate) fn check(declared: &[StopReason], id: &str) -> Result<(), String> {
    let declared = declared.iter().map(|reason| reason.id.as_str());
    if built_in(id).is_some() || declared.clone().any(|other| other == id) {
        return Ok(());
    }
    let hint = hint(id, declared.chain([StopReason::COMPLETED]));
    Err(format!("the stop reason `{id}` is not declared in `stopReasons`; {hint}"))
}
