//! Whether a rule fits a command: strictly where it would allow it, and loosely where it would hold it up.

use afk_config::Rule;
use globset::Glob;

use super::parse::{Command, Word};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// It depends on a word that only running the shell would tell.
    Perhaps,
    Yes,
}

fn matches(pattern: &str, word: &str) -> bool {
    pattern == word
        || pattern.contains('*') && Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(word))
}

/// How much a rule says, which decides between one that allows and one that asks.
pub(super) fn precision(rule: &Rule) -> usize {
    rule.words.iter().filter(|word| *word != "*").count()
}

/// Whether the command starts with exactly the rule's words.
pub(super) fn starts(rule: &Rule, command: &Command) -> bool {
    rule.words.iter().enumerate().all(|(place, pattern)| {
        let word = command.words.get(place).and_then(Option::as_deref);
        pattern == "*" || word.is_some_and(|word| matches(pattern, word))
    })
}

/// The rule's flags may be anywhere, and other flags may come between its words.
pub(super) fn fit(rule: &Rule, command: &Command) -> Fit {
    let (Some((program, patterns)), arguments) = (rule.words.split_first(), &command.words[1..]) else {
        return Fit::No;
    };
    let (flags, operands): (Vec<&str>, Vec<&str>) = patterns
        .iter()
        .map(String::as_str)
        .filter(|word| *word != "*")
        .partition(|word| word.starts_with('-'));
    let is_program = matches(program.rsplit('/').next().unwrap_or(program), command.program());
    match is_program && flags.iter().all(|flag| has_flag(arguments, flag)) {
        true => has_operands(arguments, &operands),
        false => Fit::No,
    }
}

/// `-rf` is also there in `-fr` and in `-r -f`.
fn has_flag(arguments: &[Word], flag: &str) -> bool {
    let words = || arguments.iter().flatten();
    let is_short = |word: &str| word.starts_with('-') && !word.starts_with("--");
    let has_letter = |letter: char| words().any(|word| is_short(word) && word.contains(letter));
    words().any(|word| matches(flag, word) || word.split('=').next() == Some(flag))
        || is_short(flag) && flag.chars().all(has_letter)
}

fn has_operands(arguments: &[Word], operands: &[&str]) -> Fit {
    let Some((operand, later)) = operands.split_first() else { return Fit::Yes };
    let (mut best, mut follows_flag) = (Fit::No, false);
    for (place, word) in arguments.iter().enumerate() {
        let rest = &arguments[place + 1..];
        match word.as_deref() {
            Some(word) if matches(operand, word) => return has_operands(rest, later).max(best),
            Some(word) if word.starts_with('-') => {
                follows_flag = !word.contains('=');
                continue;
            }
            None if !follows_flag && !operand.contains('*') => best = Fit::Perhaps,
            _ => {}
        }
        // A word after a flag may be its value. A pattern stands for a file, which can be any of several.
        if !std::mem::take(&mut follows_flag) && !operand.contains('*') {
            break;
        }
    }
    best
}

pub(super) fn is_mentioned(rule: &Rule, words: &[&str]) -> bool {
    let is_named =
        |pattern: &String, word: &&str| matches(pattern, word) || word.ends_with(&format!("/{pattern}"));
    rule.words.iter().all(|pattern| words.iter().any(|word| is_named(pattern, word)))
}
