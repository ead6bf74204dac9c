//! What afk itself says to an agent, around a workflow's prompts.

use afk_protocol::text::clip;

/// The tool with which a judge chooses. Its one argument is `route`.
pub const ROUTE_TOOL: &str = "choose_route";

pub(super) const OUTPUT_BYTES: usize = 24_000;

pub(super) const DIFF: &str = "Look at the change yourself: run `git status`, then `git diff refs/afk/base` \
    or, if that ref does not exist, `git diff HEAD`. A diff leaves out untracked files, so read those too.";

pub(super) fn routes<'a>(routes: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let line = |(id, description): (&str, &str)| match description {
        "" => format!("- `{id}`"),
        _ => format!("- `{id}`: {description}"),
    };
    routes.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// `routes` is left out when the prompt already lists them.
pub(super) fn add_choice(prompt: &mut String, routes: Option<&str>) {
    if let Some(routes) = routes {
        *prompt += &format!("\n\n## Routes\n\n{routes}");
    }
    *prompt += &format!(
        "\n\nChoose exactly one of the routes by calling the tool `{ROUTE_TOOL}` with its id as `route`. \
         Naming it in text does not count. Then write your report: your last message is your report, and it \
         is all that the next step sees of this turn."
    );
}

pub(super) fn reminder(routes: &str) -> String {
    format!(
        "You ended your turn without choosing a valid route. Call the tool `{ROUTE_TOOL}` now, with one of \
         these ids as `route`:\n\n{routes}\n\nYour last message is added to your report."
    )
}

/// A judge's report, given what it said before and after a reminder.
pub(super) fn whole_report(before: &str, after: &str) -> String {
    if after.contains(before.trim()) {
        return after.to_owned();
    }
    format!("{before}\n\n{after}").trim().to_owned()
}

pub(super) fn add_answers(prompt: &mut String, question: Option<&str>, answers: &[&str]) {
    if answers.is_empty() {
        return;
    }
    if let Some(question) = question.map(|question| clip(question.trim(), OUTPUT_BYTES))
        && !prompt.contains(&*question)
    {
        *prompt += &format!("\n\n## What the user was asked\n\n{question}");
    }
    *prompt += &format!("\n\n## The user's answer\n\n{}", answers.join("\n\n"));
}
