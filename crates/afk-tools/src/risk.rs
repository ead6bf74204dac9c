//! Finding the risky parts of a shell command, wherever in it they are.
//!
//! This keeps an honest model from a costly mistake. It is not the boundary: a script can hide anything, and the
//! sandbox is what holds then.

use tree_sitter::{Node, Parser};

const ELEVATORS: [&str; 5] = ["sudo", "doas", "su", "pkexec", "run0"];
const SHELLS: [&str; 5] = ["bash", "sh", "zsh", "dash", "ksh"];
/// Programs that run the rest of their arguments.
const WRAPPERS: [&str; 12] = [
    "builtin", "command", "env", "exec", "ionice", "nice", "nohup", "setsid", "stdbuf", "time", "timeout",
    "xargs",
];
const MAX_NESTING: usize = 8;

const ELEVATES: &str = "would run as another user";
const REWRITES: &str = "would overwrite or delete a remote branch";
const SUSPECT: &str = "has a part that cannot be judged, and mentions another user or a forced push";
const HIDES: &str = "nests shells too deeply to be judged";

/// What is risky about the command, in words that follow "the command".
pub(crate) fn assess(command: &str) -> Option<&'static str> {
    Judge { whole: command, depth: 0 }.script(command)
}

/// A word of a command. `None` where only running the shell would tell.
type Word = Option<String>;

#[derive(Clone, Copy)]
struct Judge<'a> {
    whole: &'a str,
    depth: usize,
}

impl Judge<'_> {
    fn script(self, script: &str) -> Option<&'static str> {
        if self.depth > MAX_NESTING {
            return Some(HIDES);
        }
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()
            .and_then(|()| parser.parse(script, None));
        let Some(tree) = tree else { return self.unknown() };

        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            if node.kind() == "command"
                && let Some(risk) = self.command(&words(node, script))
            {
                return Some(risk);
            }
            pending.extend(node.named_children(&mut node.walk()));
        }
        tree.root_node().has_error().then(|| self.unknown()).flatten()
    }

    fn command(self, words: &[Word]) -> Option<&'static str> {
        let (name, arguments) = words.split_first()?;
        let Some(name) = name.as_deref().and_then(|path| path.rsplit('/').next()) else {
            return self.unknown();
        };
        let position = |wanted: &dyn Fn(&str) -> bool| {
            arguments.iter().position(|word| word.as_deref().is_some_and(wanted))
        };
        let inner = Self { depth: self.depth + 1, ..self };
        match name {
            _ if self.depth > MAX_NESTING => Some(HIDES),
            _ if ELEVATORS.contains(&name) => Some(ELEVATES),
            "git" => {
                let known: Vec<&str> = arguments.iter().map(|word| word.as_deref().unwrap_or("?")).collect();
                is_forced_push(&known).then_some(REWRITES)
            }
            "eval" => match arguments.iter().cloned().collect::<Option<Vec<String>>>() {
                Some(parts) => inner.script(&parts.join(" ")),
                None => self.unknown(),
            },
            "find" => inner.command(&arguments[position(&|word| word.starts_with("-exec"))? + 1..]),
            "command" if position(&|word| word.eq_ignore_ascii_case("-v")) == Some(0) => None,
            _ if WRAPPERS.contains(&name) => {
                let start =
                    arguments.iter().position(|word| !word.as_deref().is_some_and(is_wrapper_option))?;
                inner.command(&arguments[start..])
            }
            _ if SHELLS.contains(&name) => match position(&|word| {
                word.starts_with('-') && word.ends_with('c')
            }) {
                Some(flag) => arguments
                    .get(flag + 1)?
                    .as_deref()
                    .map_or_else(|| self.unknown(), |line| inner.script(line)),
                // With no file either, it runs what it is fed.
                None => position(&|word| !word.starts_with('-')).is_none().then(|| self.unknown()).flatten(),
            },
            _ => None,
        }
    }

    /// Honest commands often hold parts that cannot be judged, such as `$PYTHON -m pytest`. Such a command is
    /// risky if it so much as mentions something that is.
    fn unknown(self) -> Option<&'static str> {
        let is_separator = |c: char| c.is_whitespace() || "\"'`;&|()=$".contains(c);
        let words: Vec<&str> = self.whole.split(is_separator).filter(|word| !word.is_empty()).collect();
        if words.iter().any(|word| word.rsplit('/').next().is_some_and(|name| ELEVATORS.contains(&name))) {
            return Some(SUSPECT);
        }
        let push = words.iter().position(|word| *word == "push").filter(|_| words.contains(&"git"))?;
        is_forced_push(&words[push..]).then_some(SUSPECT)
    }
}

/// A flag, an assignment, a duration, a variable's or signal's name, or xargs' placeholder.
fn is_wrapper_option(word: &str) -> bool {
    word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        || word.contains('=')
        || !word.contains(char::is_lowercase)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_risky_part_is_found_wherever_it_hides() {
        let commands = [
            "ls && sudo rm -rf /",
            "ls; /usr/bin/sudo id",
            "echo \"$(sudo id)\"",
            "echo `doas id`",
            "cat <(sudo id)",
            "FOO=$(sudo id) ls",
            "s'u'\\do id",
            "if true; then (cd x || sudo id); fi",
            "env -u HOME A=1 timeout -s KILL 5 sudo id",
            "find . -exec sudo rm {} +",
            "ls | xargs -I {} sudo rm {}",
            "bash -lc 'ls; sh -c \"sudo id\"'",
            "eval 'sudo' id",
            "x=sudo; $x id",
            "echo sudo id | sh",
            "cat <<EOF\n$(sudo id)\nEOF",
            "git status && git -C repo push --force origin main",
            "git push -uf origin main",
            "git push origin +main",
            "git push origin :main",
        ];
        for command in commands {
            assert!(assess(command).is_some(), "{command}");
        }
    }

    #[test]
    fn ordinary_work_passes_even_when_it_mentions_risky_words() {
        let commands = [
            "cargo test 2>&1 | tail -n 40",
            "grep -rn sudo docs",
            "git commit -m 'Do not push --force with sudo'",
            "git push -u origin feature",
            "git stash push -f",
            "command -v sudo",
            "\"$PYTHON\" -m pytest $(ls tests)",
            "cat > install.md <<'EOF'\nsudo apt install x\nEOF",
            "ls | xargs grep sudo",
            "for (( broken syntax",
        ];
        for command in commands {
            assert_eq!(assess(command), None, "{command}");
        }
    }
}
