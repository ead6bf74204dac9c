//! Finding every command in a shell script, wherever in it they are.

use tree_sitter::{Node, Parser};

pub(super) const ELEVATORS: [&str; 5] = ["sudo", "doas", "su", "pkexec", "run0"];
const SHELLS: [&str; 5] = ["bash", "sh", "zsh", "dash", "ksh"];
/// Programs that run the rest of their arguments.
const WRAPPERS: [&str; 12] = [
    "builtin", "command", "env", "exec", "ionice", "nice", "nohup", "setsid", "stdbuf", "time", "timeout",
    "xargs",
];
const MAX_NESTING: usize = 8;

/// A word of a command. `None` where only running the shell would tell.
pub(super) type Word = Option<String>;

#[derive(Default)]
pub(super) struct Script {
    /// Each starts with its program. One that runs another, as `timeout` does, is followed by that other.
    pub commands: Vec<Command>,
    /// It runs something that only running it would show.
    pub has_hidden_part: bool,
    pub is_too_deep: bool,
}

pub(super) struct Command {
    pub words: Vec<Word>,
    /// All that it does is to run the commands that are listed for it.
    pub is_wrapper: bool,
}

impl Command {
    /// Without its folder.
    pub(super) fn program(&self) -> &str {
        program(&self.words).unwrap_or_default()
    }
}

fn program(words: &[Word]) -> Option<&str> {
    words.first()?.as_deref()?.rsplit('/').next()
}

impl Script {
    pub(super) fn parse(text: &str) -> Self {
        let mut script = Self::default();
        script.read(text, 0);
        script
    }

    fn read(&mut self, text: &str, depth: usize) {
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()
            .and_then(|()| parser.parse(text, None));
        self.has_hidden_part |= tree.as_ref().is_none_or(|tree| tree.root_node().has_error());
        let mut pending = Vec::from_iter(tree.as_ref().map(tree_sitter::Tree::root_node));
        while let Some(node) = pending.pop() {
            if node.kind() == "command" {
                self.add(&words(node, text), depth);
            }
            pending.extend(node.named_children(&mut node.walk()));
        }
    }

    fn add(&mut self, words: &[Word], depth: usize) {
        let Some((_, arguments)) = words.split_first() else { return };
        self.is_too_deep |= depth > MAX_NESTING;
        let Some(name) = program(words).filter(|_| !self.is_too_deep) else {
            self.has_hidden_part = true;
            return;
        };
        let position = |wanted: &dyn Fn(&str) -> bool| {
            arguments.iter().position(|word| word.as_deref().is_some_and(wanted))
        };
        let (place, depth) = (self.commands.len(), depth + 1);
        self.commands.push(Command { words: words.to_vec(), is_wrapper: false });
        match name {
            "eval" => match arguments.iter().cloned().collect::<Option<Vec<String>>>() {
                Some(parts) => self.read(&parts.join(" "), depth),
                None => self.has_hidden_part = true,
            },
            "find" => {
                let start =
                    position(&|word| word.starts_with("-exec")).map_or(arguments.len(), |flag| flag + 1);
                return self.add(&arguments[start..], depth);
            }
            "command" if position(&|word| word.eq_ignore_ascii_case("-v")) == Some(0) => {}
            _ if WRAPPERS.contains(&name) || ELEVATORS.contains(&name) => {
                let start = arguments.iter().position(|word| !word.as_deref().is_some_and(is_wrapper_option));
                self.add(&arguments[start.unwrap_or(arguments.len())..], depth);
            }
            _ if SHELLS.contains(&name) => {
                match position(&|word| word.starts_with('-') && word.ends_with('c')) {
                    Some(flag) => match arguments.get(flag + 1) {
                        Some(Some(line)) => self.read(line, depth),
                        _ => self.has_hidden_part = true,
                    },
                    // With no file either, it runs what it is fed.
                    None => self.has_hidden_part |= position(&|word| !word.starts_with('-')).is_none(),
                }
            }
            _ => {}
        }
        self.commands[place].is_wrapper = self.commands.len() > place + 1 && !ELEVATORS.contains(&name);
    }
}

/// The words of a script that could not be parsed in full, whatever part they play in it.
pub(super) fn mentions(text: &str) -> Vec<&str> {
    let is_separator = |c: char| c.is_whitespace() || "\"'`;&|()=$".contains(c);
    text.split(is_separator).filter(|word| !word.is_empty()).collect()
}

/// A flag, an assignment, a duration, a variable's or signal's name, or xargs' placeholder.
fn is_wrapper_option(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
        || !word.contains(char::is_lowercase)
}

fn words(command: Node<'_>, script: &str) -> Vec<Word> {
    let arguments: Vec<Node<'_>> = command.children_by_field_name("argument", &mut command.walk()).collect();
    command
        .child_by_field_name("name")
        .into_iter()
        .chain(arguments)
        .map(|node| literal(node, script))
        .collect()
}

fn literal(word: Node<'_>, script: &str) -> Word {
    let mut pending = vec![word];
    while let Some(node) = pending.pop() {
        if node.kind().ends_with("expansion")
            || node.kind().ends_with("substitution")
            || node.kind() == "ansi_c_string"
        {
            return None;
        }
        pending.extend(node.named_children(&mut node.walk()));
    }
    shlex::split(script.get(word.byte_range())?).map(|parts| parts.concat())
}
