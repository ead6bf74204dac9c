//! Judging a shell command by the user's rules and by its risks, part by part.
//!
//! This keeps an honest model from a costly mistake. It is not the boundary: a script can hide anything, and the
//! sandbox is what holds then.

mod parse;
mod risk;
mod rules;
#[cfg(test)]
mod tests;

use afk_config::{CommandRules, Rule};

use parse::{Command, Script};
use rules::Fit;

/// From mild to grave. Each reason follows the words "the command".
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Allowed,
    /// One of the user's rules asks about it, or may deny it.
    Doubtful(String),
    Risky(String),
    Denied(String),
}

/// Without `minds_risks`, only the rules count.
pub(crate) fn judge(text: &str, rules: &CommandRules, minds_risks: bool) -> Verdict {
    let script = Script::parse(text);
    let mut verdicts = Vec::new();
    let mut is_vouched_for = false;
    for command in &script.commands {
        let risk = risk::assess(command).filter(|_| !allows_the_risk(command, rules));
        verdicts.extend(risk.map(|risk| Verdict::Risky(risk.to_owned())));
        verdicts.push(by_rules(command, rules, is_vouched_for));
        // A rule such as `sudo apt-get` has named the command that `sudo` runs.
        is_vouched_for = command.program() != "git" && allows_the_risk(command, rules);
    }
    if script.is_too_deep {
        verdicts.push(Verdict::Risky("nests shells too deeply to be judged".to_owned()));
    }
    if script.has_hidden_part {
        verdicts.extend(by_mentions(&parse::mentions(text), rules));
    }
    verdicts.retain(|verdict| minds_risks || !matches!(verdict, Verdict::Risky(_)));
    verdicts.into_iter().max().unwrap_or(Verdict::Allowed)
}

fn by_rules(command: &Command, rules: &CommandRules, is_vouched_for: bool) -> Verdict {
    let fitting = |fit| rules.deny.iter().find(move |rule| rules::fit(rule, command) == fit);
    if let Some(rule) = fitting(Fit::Yes) {
        return Verdict::Denied(format!("matches the rule `{}` in permissions.deny", rule.text));
    }
    if let Some(rule) = fitting(Fit::Perhaps) {
        return Verdict::Doubtful(format!("may match the rule `{}` in permissions.deny", rule.text));
    }

    let allowing = rules.allow.iter().filter(|rule| rules::starts(rule, command)).map(rules::precision).max();
    let is_exempt = |rule: &Rule| (command.is_wrapper || is_vouched_for) && rules::precision(rule) == 0;
    let asking = rules.ask.iter().filter(|rule| rules::fit(rule, command) != Fit::No && !is_exempt(rule));
    match asking.max_by_key(|rule| rules::precision(rule)) {
        Some(rule) if Some(rules::precision(rule)) >= allowing => {
            Verdict::Doubtful(format!("matches the rule `{}` in permissions.ask", rule.text))
        }
        _ => Verdict::Allowed,
    }
}

/// A rule for `git` was not written with a forced push in mind. Only one that is itself risky was.
fn allows_the_risk(command: &Command, rules: &CommandRules) -> bool {
    let names_a_risk = |rule: &Rule| {
        let words = rule.words.iter().cloned().map(Some).collect();
        risk::assess(&Command { words, is_wrapper: false }).is_some()
    };
    rules.allow.iter().any(|rule| rules::starts(rule, command) && names_a_risk(rule))
}

/// Honest commands often hold parts that cannot be judged, such as `$PYTHON -m pytest`. Such a command is held up
/// only if it so much as mentions something that would be.
fn by_mentions(words: &[&str], rules: &CommandRules) -> impl Iterator<Item = Verdict> {
    const HIDES: &str = "has a part that cannot be judged, and mentions";
    let risky =
        risk::is_mentioned(words).then(|| Verdict::Risky(format!("{HIDES} another user or a forced push")));
    let rule = rules.deny.iter().chain(&rules.ask).find(|rule| rules::is_mentioned(rule, words));
    risky
        .into_iter()
        .chain(rule.map(|rule| Verdict::Doubtful(format!("{HIDES} what the rule `{}` names", rule.text))))
}
