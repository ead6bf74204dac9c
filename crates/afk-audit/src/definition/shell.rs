//! Splitting shell text into the simple commands that it runs, each with its directory.

use crate::paths;
use crate::syntax::{self, Language, children, source};

const MOST_WORDS: usize = 200;
const LONGEST_WORD: usize = 4_096;
const LONGEST_DIRECTORY: usize = 1_024;

pub(super) struct Command {
    pub(super) directory: String,
    pub(super) words: Vec<String>,
}

pub(super) fn commands(text: &str, directory: &str) -> Vec<Command> {
    let Some(tree) = Language::Shell.parse(text) else { return Vec::new() };
    let mut commands = Vec::new();
    // The directory of each open subshell, and the offset at which it ends.
    let mut shells = vec![(directory.to_owned(), usize::MAX)];
    syntax::walk(tree.root_node(), |node, _| {
        while shells.pop_if(|(_, end)| *end <= node.start_byte()).is_some() {}
        let Some((directory, _)) = shells.last_mut() else { return false };
        match node.kind() {
            "subshell" | "command_substitution" => {
                let inner = (directory.clone(), node.end_byte());
                shells.push(inner);
            }
            "command" => {
                let parts = children(node)
                    .into_iter()
                    .filter(|part| !paths::fits_any("*_assignment *_redirect", part.kind()));
                let parts = parts.map(|part| source(part, text)).filter(|part| part.len() <= LONGEST_WORD);
                let words: Vec<_> = parts.take(MOST_WORDS).map(unquote).collect();
                match &words[..] {
                    [cd, target] if matches!(cd.as_str(), "cd" | "pushd") => {
                        // A computed directory is nearly always the project's root.
                        let is_known = !target.contains(['$', '`']) && directory.len() < LONGEST_DIRECTORY;
                        *directory = if is_known { paths::join(directory, target) } else { String::new() };
                    }
                    _ => commands.push(Command { directory: directory.clone(), words }),
                }
            }
            _ => {}
        }
        true
    });
    commands
}

fn unquote(word: &str) -> String {
    match shlex::split(word) {
        Some(parts) => parts.join(" "),
        None => word.to_owned(),
    }
}
