//! A conversation as plain text, for a model that did not take part in it.

use afk_llm::Message;
use afk_protocol::text::clip;
use afk_protocol::{Task, TaskStatus};

pub(crate) const MAX_GOAL_BYTES: usize = 24_000;
/// Of a transcript that stands in for a session which a runtime does not have.
pub(crate) const MAX_EXCERPT_BYTES: usize = 100_000;

pub(crate) fn transcript(messages: &[Message]) -> String {
    messages.iter().map(retell).collect()
}

fn retell(message: &Message) -> String {
    match message {
        Message::User { text, files } => {
            let names: String = files.iter().map(|file| format!("(attached {})\n", file.name)).collect();
            format!("[user]\n{names}{}\n\n", clip(text, 48_000))
        }
        Message::Assistant(reply) => {
            let calls = reply.calls().map(|call| format!("{} {}\n", call.name, clip(&call.arguments, 1_500)));
            format!("[agent]\n{}\n{}\n", clip(&reply.text(), 8_000), calls.collect::<String>())
        }
        Message::Result(result) => format!("[result]\n{}\n\n", clip(&result.output, 2_500)),
    }
}

/// The first goal, and as many of the latest as `room` bytes hold.
pub(crate) fn fit(goals: &[String], room: usize) -> Vec<String> {
    let mut clipped = goals.iter().map(|goal| clip(goal, room / 2).into_owned());
    let Some(first) = clipped.next() else { return Vec::new() };
    let mut used = 0;
    let fits = |goal: &String| {
        let had_room = used + first.len() < room;
        used += goal.len();
        had_room
    };
    let latest: Vec<String> = clipped.rev().take_while(fits).collect();
    [first].into_iter().chain(latest.into_iter().rev()).collect()
}

/// All that a model goes on from, in place of the conversation.
pub(crate) fn recap(goals: &[String], summary: &str, tasks: &[Task]) -> String {
    let mut text =
        "<afk>The conversation so far has been compacted. Read files again before you change them. \
                    If work was under way, carry on with it.</afk>\n"
            .to_owned();
    text.extend(goals.iter().map(|goal| format!("\n<from_the_user>\n{goal}\n</from_the_user>\n")));
    text += &format!("\n<summary>\n{summary}\n</summary>\n");
    if !tasks.is_empty() {
        text += &format!("\n<task_list>\n{}</task_list>\n", tasks.iter().map(task_line).collect::<String>());
    }
    text
}

fn task_line(task: &Task) -> String {
    let status = match task.status {
        TaskStatus::Pending => "pending",
        TaskStatus::InProgress => "in_progress",
        TaskStatus::Completed => "completed",
    };
    format!("- [{status}] {}\n", task.text)
}
