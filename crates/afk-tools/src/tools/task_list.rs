//! `task_list`: the agent's list of what is done and what is left.

use afk_protocol::{Product, Task, TaskStatus};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

const MAX_TASKS: usize = 100;
const MAX_TASK_BYTES: usize = 500;

#[derive(Deserialize)]
pub(crate) struct TaskList {
    tasks: Vec<Task>,
}

impl Tool for TaskList {
    const NAME: &'static str = "task_list";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str = "Replace your task list, for work of several steps. The user sees it, and it \
        outlasts your context. Update it as each task starts and ends.";
    const REQUIRED: &'static [&'static str] = &["tasks"];

    fn properties() -> Value {
        let status = json!({"type": "string", "enum": ["pending", "in_progress", "completed"]});
        let task = json!({
            "type": "object",
            "properties": {"text": {"type": "string"}, "status": status},
            "required": ["text", "status"],
        });
        json!({"tasks": {"type": "array", "items": task}})
    }

    fn need(&self) -> Need<'_> {
        Need::Nothing
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        if self.tasks.len() > MAX_TASKS {
            return Err(format!("The list can hold {MAX_TASKS} tasks. Group them.").into());
        }
        let stored = |task: Task| Task {
            text: context.clip(&context.secrets.mask(&task.text), MAX_TASK_BYTES),
            ..task
        };
        let tasks: Vec<Task> = self.tasks.into_iter().map(stored).collect();
        let done = tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
        let text = format!("{done} of {} tasks are done.", tasks.len());
        Ok(Report { product: Some(Product::Tasks(tasks)), ..Report::success(text) })
    }
}
