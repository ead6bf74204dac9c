//! The targets of a Makefile, and the commands that each comes to.

use std::collections::{BTreeMap, BTreeSet};

use crate::command::Command;

/// In the order that make looks for them.
pub(crate) const NAMES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Makefile {
    rules: BTreeMap<String, Rule>,
    variables: BTreeMap<String, String>,
}

impl Makefile {
    /// Matches lines and no more: includes are not followed, and both arms of a conditional count.
    pub(crate) fn read(text: &str) -> Self {
        let mut makefile = Self::default();
        let mut current: Vec<&str> = Vec::new();
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in text.lines() {
            if let Some(recipe) = line.strip_prefix('\t') {
                makefile.extend(&current, "", recipe);
                continue;
            }
            let line = line.split('#').next().unwrap_or(line);
            let (head, recipe) = line.split_once(';').unwrap_or((line, ""));
            if let Some((name, value)) = head.split_once('=') {
                let name = name.trim_end_matches([':', '?', '+', ' ', '\t']).trim_start_matches("export ");
                makefile.variables.entry(name.to_owned()).or_insert_with(|| value.trim().to_owned());
            } else if let Some((targets, prerequisites)) = head.split_once(':') {
                current = targets.split_whitespace().take(16).collect();
                makefile.extend(&current, prerequisites.trim_start_matches(':'), recipe);
            }
        }
        makefile
    }

    pub(crate) fn has(&self, target: &str) -> bool {
        self.rules.contains_key(target)
    }

    fn extend(&mut self, targets: &[&str], prerequisites: &str, recipe: &str) {
        for target in targets {
            let rule = self.rules.entry((*target).to_owned()).or_default();
            rule.prerequisites.extend(prerequisites.split_whitespace().map(str::to_owned));
            rule.recipe.push(recipe.trim_start_matches(['@', '-', '+', ' ', '\t']).to_owned());
        }
    }

    /// The targets that making `goal` makes, and their commands.
    pub(crate) fn reach<'a>(&'a self, goal: &'a str) -> (BTreeSet<&'a str>, Vec<Command>) {
        let (mut targets, mut commands) = (BTreeSet::new(), Vec::new());
        let mut pending = vec![goal];
        while let Some(target) = pending.pop() {
            let is_new = targets.insert(target);
            let Some(rule) = self.rules.get(target).filter(|_| is_new) else { continue };
            pending.extend(rule.prerequisites.iter().map(String::as_str));
            for line in &rule.recipe {
                if line.contains("$(MAKE)") && !line.contains("-C") || line.starts_with("make ") {
                    pending.extend(line.split_whitespace().filter(|word| self.rules.contains_key(*word)));
                }
                let words: Vec<_> = line.split_whitespace().map(|word| self.value(word)).collect();
                commands.extend(Command::split(&words.join(" ")));
            }
        }
        (targets, commands)
    }

    /// One level is enough to see through `$(GO) test`.
    fn value<'a>(&'a self, word: &'a str) -> &'a str {
        let name = word.strip_prefix('$').map(|name| name.trim_matches(['(', ')', '{', '}']));
        name.and_then(|name| self.variables.get(name))
            .filter(|value| value.len() < 200)
            .map_or(word, String::as_str)
    }
}
