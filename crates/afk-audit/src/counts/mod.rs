//! Reading how many tests ran from what a command printed.

mod runners;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use afk_protocol::TestCounts;
use regex::{Captures, Regex};

const MOST_NAMES: usize = 20;

struct Runner {
    summaries: Vec<Regex>,
    start: Option<Regex>,
    evidence: Option<Regex>,
    failure: Regex,
}

struct Patterns {
    runners: Vec<Runner>,
    quotes: Vec<(Regex, Regex)>,
    go_package: Regex,
    go_test: Regex,
    gradle_task: Regex,
    prefix: Regex,
    escape: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(&format!("(?m){pattern}")).expect("the patterns are valid");
    let runner = |runner: &runners::Runner| Runner {
        summaries: runner.summaries.iter().copied().map(compile).collect(),
        start: runner.start.map(compile),
        evidence: runner.evidence.map(compile),
        failure: compile(runner.failure),
    };
    Patterns {
        runners: runners::RUNNERS.iter().map(runner).collect(),
        quotes: runners::QUOTES.iter().map(|(opens, closes)| (compile(opens), compile(closes))).collect(),
        go_package: compile(runners::GO_PACKAGE),
        go_test: compile(runners::GO_TEST),
        gradle_task: compile(runners::GRADLE_TASK),
        prefix: compile(runners::PREFIX),
        escape: compile(runners::ESCAPE),
    }
});

/// Sums over the binaries and packages in a command's combined output. `None` if no known runner spoke.
pub fn count_tests(output: &str) -> Option<TestCounts> {
    let mut parts = Vec::new();
    let mut failures = BTreeSet::new();
    for stream in streams(output) {
        let text =
            PATTERNS.quotes.iter().fold(stream, |text, (opens, closes)| unquoted(&text, opens, closes));
        for runner in &PATTERNS.runners {
            let summaries = summaries(runner, &text);
            if summaries.iter().any(|counts| counts.failed > 0) {
                let names = runner.failure.captures_iter(&text);
                failures.extend(
                    names.filter_map(|groups| Some(groups.iter().flatten().nth(1)?.as_str().to_owned())),
                );
            }
            parts.extend(summaries);
        }
        parts.extend(go(&text));
        parts.extend(gradle_without_tests(&text));
    }
    let mut total = parts.into_iter().reduce(|mut total, part| {
        total.passed = total.passed.saturating_add(part.passed);
        total.failed = total.failed.saturating_add(part.failed);
        total.skipped = total.skipped.saturating_add(part.skipped);
        total.failures.extend(part.failures);
        total
    })?;
    failures.extend(total.failures);
    total.failures = failures.into_iter().take(MOST_NAMES).collect();
    Some(total)
}

/// The plain text of each package, since those that run side by side mix their lines.
fn streams(output: &str) -> impl Iterator<Item = String> {
    let plain = PATTERNS.escape.replace_all(output, "");
    let mut streams = BTreeMap::<String, String>::new();
    for line in plain.lines() {
        let shown = line.trim_end().rsplit('\r').next().unwrap_or_default();
        let (prefix, rest) = shown.split_at(PATTERNS.prefix.find(shown).map_or(0, |prefix| prefix.end()));
        streams.entry(prefix.trim_end().to_owned()).or_default().extend([rest, "\n"]);
    }
    streams.into_values()
}

/// A quote that never closes is kept, since the real summary may follow the place where its end was cut out.
fn unquoted(text: &str, opens: &Regex, closes: &Regex) -> String {
    let mut kept = String::new();
    let mut position = 0;
    while let Some(open) = opens.find_at(text, position)
        && let Some(close) = closes.find_at(text, open.end())
    {
        kept.push_str(&text[position..open.start()]);
        position = close.start();
    }
    kept + &text[position..]
}

fn summaries(runner: &Runner, text: &str) -> Vec<TestCounts> {
    let starts: Vec<_> =
        runner.start.iter().flat_map(|start| start.find_iter(text)).map(|at| at.start()).collect();
    let mut found: Vec<_> = runner.summaries.iter().flat_map(|summary| summary.captures_iter(text)).collect();
    found.sort_by_key(|groups| std::cmp::Reverse(groups.get_match().start()));
    let run = |groups: &Captures| starts.partition_point(|start| *start <= groups.get_match().start());
    found.dedup_by(|earlier, later| run(earlier) > 0 && run(earlier) == run(later));
    let is_credible = runner.evidence.as_ref().is_none_or(|evidence| evidence.is_match(text));
    found.iter().map(read_summary).filter(|counts| is_credible || counts.passed == 0).collect()
}

fn read_summary(groups: &Captures) -> TestCounts {
    let number =
        |name| groups.name(name).and_then(|digits| digits.as_str().parse::<u32>().ok()).map(u64::from);
    let mut counts = TestCounts {
        passed: number("passed").unwrap_or(0),
        failed: number("failed").unwrap_or(0) + number("errors").unwrap_or(0),
        skipped: number("skipped").unwrap_or(0),
        failures: Vec::new(),
    };
    let list = groups.name("list").map_or("", |list| list.as_str());
    for entry in list.lines().filter(|line| !line.contains('›')).flat_map(|line| line.split([',', '|'])) {
        // nextest qualifies a count in brackets: "3 passed (1 slow, 1 flaky)".
        if entry.ends_with(')') && !entry.contains('(') {
            continue;
        }
        let words =
            entry.split('(').next().unwrap_or_default().split([' ', '=']).filter(|word| !word.is_empty());
        let (numbers, label): (Vec<_>, Vec<_>) = words.partition(|word| word.parse::<u32>().is_ok());
        let count = match label.join(" ").as_str() {
            "passed" | "pass" | "xpassed" | "flaky" => &mut counts.passed,
            "failed"
            | "fail"
            | "failures"
            | "error"
            | "errors"
            | "timed out"
            | "exec failed"
            | "interrupted"
            | "unexpected successes" => &mut counts.failed,
            "skipped" | "skip" | "todo" | "xfailed" | "expected failures" | "expected fail"
            | "did not run" => &mut counts.skipped,
            _ => continue,
        };
        *count += numbers.first().and_then(|digits| digits.parse::<u64>().ok()).unwrap_or(0);
    }
    if let Some(total) = number("total") {
        // Some runners count each failed assertion or subtest.
        counts.failed = counts.failed.min(total.max(1));
        counts.passed = total.saturating_sub(counts.failed + counts.skipped);
    }
    counts
}

fn go(text: &str) -> Option<TestCounts> {
    let mut packages = None::<TestCounts>;
    for groups in PATTERNS.go_package.captures_iter(text) {
        let packages = packages.get_or_insert_default();
        match &groups[1] {
            "FAIL" => packages.failed += 1,
            "ok  " if !groups[2].contains("[no tests to run]") => packages.passed += 1,
            _ => {}
        }
    }
    let packages = packages?;
    let mut tests = TestCounts::default();
    for groups in PATTERNS.go_test.captures_iter(text) {
        match &groups[1] {
            "PASS" => tests.passed += 1,
            "SKIP" => tests.skipped += 1,
            _ => tests.failures.push(groups[2].to_owned()),
        }
    }
    let is_verbose = tests.passed + tests.skipped > 0;
    Some(match is_verbose {
        true => TestCounts { failed: packages.failed.max(tests.failures.len() as u64), ..tests },
        false => TestCounts { failures: tests.failures, ..packages },
    })
}

fn gradle_without_tests(text: &str) -> Option<TestCounts> {
    let mut tasks = PATTERNS.gradle_task.captures_iter(text).peekable();
    tasks.peek()?;
    let is_idle =
        |task: Captures| task.get(1).is_some_and(|state| matches!(state.as_str(), "NO-SOURCE" | "SKIPPED"));
    tasks.all(is_idle).then(TestCounts::default)
}
