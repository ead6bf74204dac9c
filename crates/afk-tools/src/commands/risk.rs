//! The commands that are risky whatever the user's rules say.

use super::parse::{Command, ELEVATORS};

/// What is risky about the command, in words that follow "the command".
pub(super) fn assess(command: &Command) -> Option<&'static str> {
    let arguments: Vec<&str> = command.words[1..].iter().map(|word| word.as_deref().unwrap_or("?")).collect();
    match command.program() {
        name if ELEVATORS.contains(&name) => Some("would run as another user"),
        "git" if is_forced_push(&arguments) => Some("would overwrite or delete a remote branch"),
        _ => None,
    }
}

/// Whether these words, in no known arrangement, could make a risky command.
pub(super) fn is_mentioned(words: &[&str]) -> bool {
    let push = words.iter().position(|word| *word == "push").filter(|_| words.contains(&"git"));
    words.iter().any(|word| word.rsplit('/').next().is_some_and(|name| ELEVATORS.contains(&name)))
        || push.is_some_and(|push| is_forced_push(&words[push..]))
}

fn is_forced_push(mut arguments: &[&str]) -> bool {
    loop {
        arguments = match arguments {
            ["push", rest @ ..] => return rest.iter().copied().any(forces),
            ["-C" | "-c" | "--git-dir" | "--work-tree" | "--namespace", _, rest @ ..] => rest,
            [flag, rest @ ..] if flag.starts_with('-') => rest,
            _ => return false,
        };
    }
}

fn forces(argument: &str) -> bool {
    match argument.strip_prefix("--") {
        Some(long) => ["force", "mirror", "delete", "prune"].iter().any(|name| long.starts_with(name)),
        None => {
            argument.starts_with(['+', ':']) || argument.starts_with('-') && argument.contains(['f', 'd'])
        }
    }
}
