//! Following a command into a script file, and telling the gate's scripts from the product's.

use super::reach::Tracer;
use super::shell;
use super::tools::TOOLS;
use crate::paths::{self, fits_any};
use crate::suite::{self, Role};

/// A script elsewhere, with another name, is likely the product itself, which a check may well run.
const TOOLING_DIRECTORIES: &[&str] =
    &["scripts", "script", "tools", "ci", ".ci", "hack", "build", "tasks", ".github"];
const TOOLING_NAMES: &str =
    "*test* *check* *lint* *verify* build* ci ci-* ci_* gate* *install* setup* bootstrap*";

impl Tracer<'_> {
    pub(super) fn interpreter(
        &mut self,
        arguments: &[String],
        directory: &str,
        caller: Option<&str>,
        is_shell: bool,
    ) {
        let mut flag = "";
        for word in arguments {
            match flag {
                "-m" | "--test" => return,
                _ if word.starts_with('-') => {}
                _ if is_shell && flag.starts_with('-') && flag.ends_with('c') => {
                    return self.push(word, directory, caller);
                }
                "-o" | "-euo" | "-W" | "-X" | "-r" | "--require" | "--import" | "--loader" => {}
                _ => return self.script(word, directory, caller, is_shell),
            }
            flag = word;
        }
    }

    pub(super) fn script(&mut self, word: &str, directory: &str, caller: Option<&str>, is_shell: bool) {
        // In `"$(dirname "$0")/lint.sh"` or `$ROOT/lint.sh`, only the end is known.
        let known = word.rsplit_once('$').and_then(|(_, rest)| rest.split_once('/')).map(|(_, known)| known);
        let bases = match known {
            Some(_) => vec![caller.map_or("", paths::directory), ""],
            None => vec![directory],
        };
        for path in bases.into_iter().map(|base| paths::join(base, known.unwrap_or(word))) {
            let Some(text) = self.text(&path) else { continue };
            let first_line = text.lines().next().unwrap_or_default();
            let is_shell = is_shell
                || path.ends_with(".sh")
                || first_line.starts_with("#!") && first_line.contains("sh");
            let is_tooling =
                paths::is_under(&path, TOOLING_DIRECTORIES) || fits_any(TOOLING_NAMES, paths::stem(&path));
            if fits_any("gradlew mvnw", paths::name(&path)) {
                self.watch(&path).is_whole = true;
            } else if is_shell {
                self.watch(&path).is_whole |= is_tooling || caller.is_none() || runs_a_tool(&text);
                self.push(&text, directory, Some(&path));
            } else if is_tooling
                && (suite::role(&path) == Role::Product || paths::stem(&path).starts_with("run"))
            {
                self.watch(&path).is_whole = true;
                self.mentions(&text, directory);
            }
        }
    }
}

fn runs_a_tool(script: &str) -> bool {
    let is_tool = |word: &String| word == "go" || TOOLS.iter().any(|tool| fits_any(tool.programs, word));
    shell::commands(script, "").iter().any(|command| command.words.iter().take(3).any(is_tool))
}
