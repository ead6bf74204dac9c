//! Reading settings that are written as programs, and scripts, without their layout and comments.

use super::formats::Settings;
use crate::paths::{self, fits_any};
use crate::syntax::{self, Code, Language, field};

/// A Gradle statement that starts with one of these, or names one as a task, bears on the checks.
const GRADLE_WORDS: &str = "test Test *Test check checkstyle spotless ktlint detekt lint lintOptions testOptions \
    jacocoTestCoverageVerification excludedTaskNames ignoreFailures";

pub(super) fn read(path: &str, text: &str) -> Settings {
    let name = paths::name(path);
    if fits_any("*.gradle *.gradle.kts", name) {
        return gradle(text);
    }
    let is_shell =
        paths::extension(path).is_empty() && text.lines().next().is_some_and(|line| line.contains("sh"));
    let language = Language::of(path).or((is_shell && text.starts_with("#!")).then_some(Language::Shell));
    let Some(tree) = language.and_then(|language| language.parse(text)) else {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        return whole(lines.collect::<Vec<_>>().join("\n"));
    };
    if name.starts_with("vite.config.") {
        let mut settings = Settings::new();
        syntax::walk(tree.root_node(), |node, _| {
            // Rollup's options have a `test` too, which is a regular expression.
            let is_test = node.kind() == "pair"
                && field(node, "key", text).trim_matches(['"', '\'']) == "test"
                && !field(node, "value", text).starts_with('/');
            if is_test {
                *settings.entry(vec!["test".to_owned()]).or_default() +=
                    &Code::of_node(node, text).print.to_string();
            }
            !is_test
        });
        return settings;
    }
    // To the parser this is a comment, but it picks the interpreter and may carry `-e`.
    let interpreter = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
    let interpreter = interpreter.trim_start_matches("#!/usr/bin/env ").trim_start_matches("#!/bin/");
    whole(format!("{interpreter} {}", Code::of_node(tree.root_node(), text).print))
}

/// Equal for command lines that differ only in spacing and comments.
pub(super) fn command_print(line: &str) -> Option<u64> {
    Some(Code::of_node(Language::Shell.parse(line)?.root_node(), line).print)
}

fn whole(value: String) -> Settings {
    Settings::from_iter(Some((Vec::new(), value)).filter(|(_, value)| !value.is_empty()))
}

/// Keeps the lines that bear on the checks, and the blocks that they open.
fn gradle(text: &str) -> Settings {
    let mut settings = Settings::new();
    let mut depth = 0_usize;
    // The key that the open block is kept under, if it is kept, and the depth outside it.
    let mut block: Option<(Option<&str>, usize)> = None;
    for line in text.lines().map(str::trim).filter(|line| !line.starts_with(['/', '*'])) {
        let line = line.split(" //").next().unwrap_or(line);
        if block.is_none() {
            let mut words = line.split(|sign: char| !sign.is_alphanumeric());
            block = match line.starts_with("dependencies")
                || line.starts_with("plugins")
                || line.starts_with("import")
            {
                true => Some((None, depth)),
                false => words.find(|word| fits_any(GRADLE_WORDS, word)).map(|word| (Some(word), depth)),
            };
        }
        if let Some((Some(key), _)) = block {
            settings
                .entry(vec![key.to_owned()])
                .or_default()
                .extend(line.replace('\'', "\"").split_whitespace());
        }
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        block = block.filter(|(_, outer)| depth > *outer);
    }
    settings
}
