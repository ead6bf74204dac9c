//! The rules and variables of a Makefile or a justfile.

use std::collections::{BTreeMap, BTreeSet};

use super::formats::Settings;
use crate::paths::fits_any;

/// Targets and variables that act on every recipe.
const GLOBAL: &str = "SHELL .SHELLFLAGS MAKEFLAGS .IGNORE .ONESHELL .RECIPEPREFIX PATH";
const LONGEST_EXPANSION: usize = 16_384;
const DEEPEST_EXPANSION: usize = 4;
const MOST_TARGETS_IN_A_RULE: usize = 32;

#[derive(Default)]
pub(super) struct Rule {
    pub(super) prerequisites: Vec<String>,
    pub(super) commands: Vec<String>,
    /// The conditionals around its lines.
    conditions: u64,
}

#[derive(Default)]
pub(super) struct Recipes {
    pub(super) rules: BTreeMap<String, Rule>,
    pub(super) includes: Vec<String>,
    first: Option<String>,
    /// Each with its value, and the conditionals around its assignments.
    variables: BTreeMap<String, (String, u64)>,
    exported: BTreeSet<String>,
}

/// The targets and variables that the gate's commands come to.
#[derive(Clone, Default)]
pub(super) struct Used {
    pub(super) names: BTreeSet<String>,
    pub(super) has_default_goal: bool,
    pub(super) is_just: bool,
}

impl Recipes {
    /// Adds a file's contents. In a justfile, any indented line is part of a recipe.
    pub(super) fn read(&mut self, text: &str, is_just: bool) {
        let joined = text.replace("\\\n", " ");
        let mut targets: Vec<String> = Vec::new();
        let mut conditions = vec![0];
        let mut lines = joined.lines();
        while let Some(line) = lines.next() {
            let content = line.split_whitespace().collect::<Vec<_>>().join(" ");
            let condition = conditions.last().copied().unwrap_or_default();
            let (word, rest) = content.split_once(' ').unwrap_or((&content, ""));
            let is_command =
                !targets.is_empty() && (line.starts_with('\t') || is_just && line.starts_with(' '));
            match word {
                _ if content.is_empty() || content.trim_start_matches('@').starts_with('#') => {}
                _ if is_command => self.add_command(&targets, &content, condition),
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    conditions.push(crate::syntax::hash((condition, &content)))
                }
                "else" => {
                    *conditions.last_mut().unwrap_or(&mut 0) = crate::syntax::hash((condition, &content))
                }
                "endif" => drop(conditions.pop()),
                "include" | "-include" | "sinclude" | "import" => {
                    self.includes
                        .extend(rest.split(' ').map(|path| path.trim_matches(['"', '\'']).to_owned()));
                }
                "define" => {
                    let body: Vec<_> =
                        lines.by_ref().map(str::trim).take_while(|line| *line != "endef").collect();
                    self.assign(rest.trim_end_matches([' ', ':', '=']), &body.join("\n"), condition);
                }
                _ => {
                    targets =
                        self.statement(content.split('#').next().unwrap_or_default(), is_just, condition)
                }
            }
        }
    }

    /// Reads an assignment or the head of a rule, and gives the targets that the next commands belong to.
    fn statement(&mut self, line: &str, is_just: bool, condition: u64) -> Vec<String> {
        let (head, tail) =
            line.split_at(line.find(if is_just { &[':'][..] } else { &[':', '='] }).unwrap_or(0));
        if let Some(value) = tail.trim_start_matches(':').strip_prefix('=') {
            let name = head.trim_end_matches([' ', '?', '+', '!']).rsplit(' ').next().unwrap_or_default();
            if head.starts_with("export ") || head.starts_with("set ") || fits_any(GLOBAL, name) {
                self.exported.insert(name.to_owned());
            }
            self.assign(name, value.trim(), condition);
            return Vec::new();
        }
        let most = if is_just { 1 } else { MOST_TARGETS_IN_A_RULE };
        let targets: Vec<_> =
            head.split_whitespace().take(most).map(|name| name.trim_start_matches('@').to_owned()).collect();
        let (prerequisites, command) =
            tail.trim_start_matches(':').split_once(';').unwrap_or((tail.trim_start_matches(':'), ""));
        for target in &targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.prerequisites.extend(prerequisites.split_whitespace().map(str::to_owned));
            if self.first.is_none() && !target.starts_with(['.', '%']) {
                self.first = Some(target.clone());
            }
        }
        if !command.is_empty() {
            self.add_command(&targets, command.trim(), condition);
        }
        targets
    }

    fn add_command(&mut self, targets: &[String], command: &str, condition: u64) {
        for target in targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.commands.push(command.trim_start_matches('@').to_owned());
            rule.conditions |= condition;
        }
    }

    fn assign(&mut self, name: &str, value: &str, condition: u64) {
        let (known, conditions) = self.variables.entry(name.to_owned()).or_default();
        known.extend([if known.is_empty() { "" } else { " " }, value]);
        *conditions |= condition;
    }

    pub(super) fn default_goal(&self) -> Option<&str> {
        self.variables.get(".DEFAULT_GOAL").map(|(goal, _)| goal.as_str()).or(self.first.as_deref())
    }

    /// Fills in variables, as far as that needs no function, and notes their names.
    pub(super) fn expand(&self, text: &str, used: &mut Used) -> String {
        let mut text = text.replace("{{ ", "{{").replace(" }}", "}}").replace("{{", "${").replace("}}", "}");
        for _ in 0..DEEPEST_EXPANSION {
            let mut pieces = text.split('$');
            let mut expanded = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let reference =
                    piece.strip_prefix(['(', '{']).and_then(|inner| inner.split_once([')', '}', ',']));
                let name = reference.map_or("", |(name, _)| name.trim_start_matches("call "));
                used.names.insert(name.to_owned());
                match (self.variables.get(name), reference) {
                    (_, Some(("MAKE", rest))) => expanded.extend(["make", rest]),
                    (Some((value, _)), Some((_, rest))) if expanded.len() < LONGEST_EXPANSION => {
                        expanded.extend([value, rest]);
                    }
                    _ => expanded.extend(["$", piece]),
                }
            }
            text = expanded;
        }
        text
    }

    /// Lists of source files are left out, since they grow with ordinary work.
    pub(super) fn settings(&self, used: &Used) -> Settings {
        let is_file =
            |word: &&str| word.contains('.') && !word.starts_with('-') && !word.contains(['=', '$']);
        let is_source =
            |word: &&str| fits_any("*.c *.cc *.cpp *.h *.o *.go *.rs *.java", word) && !word.contains("test");
        let phony: BTreeSet<_> =
            self.rules.get(".PHONY").iter().flat_map(|rule| &rule.prerequisites).collect();
        let mut settings = Settings::new();
        for (name, rule) in &self.rules {
            if used.names.contains(name) || fits_any(GLOBAL, name) {
                let prerequisites = rule.prerequisites.iter().map(String::as_str);
                let prerequisites: Vec<_> = prerequisites.filter(|word| !is_file(word)).collect();
                let value = (prerequisites, &rule.commands, rule.conditions, phony.contains(name));
                settings.insert(vec![name.clone()], format!("{value:?}"));
            }
        }
        for (name, (value, conditions)) in &self.variables {
            if (used.names.contains(name) || self.exported.contains(name))
                && !name.to_uppercase().contains("VERSION")
            {
                let words: Vec<_> = value.split(' ').filter(|word| !is_source(word)).collect();
                settings.insert(vec![format!("$({name})")], format!("{words:?} {conditions}"));
            }
        }
        settings.extend(self.includes.iter().map(|path| (vec![format!("include {path}")], String::new())));
        if used.has_default_goal {
            settings
                .extend(self.default_goal().map(|goal| (vec![".DEFAULT_GOAL".to_owned()], goal.to_owned())));
        }
        settings
    }
}
