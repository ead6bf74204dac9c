//! What each known test runner prints, as multi-line patterns.

pub(super) struct Runner {
    /// Each may capture `passed`, `failed`, `errors`, `skipped` and `total`, or a `list` such as "1 failed, 2 passed".
    /// One that captures nothing is the runner saying that it found no test.
    pub(super) summaries: &'static [&'static str],
    /// Opens a run. A run has one summary, its last; any before that was printed by a test.
    pub(super) start: Option<&'static str>,
    /// Printed along with any summary that counts tests. Without it, the summary is a line from some other program.
    pub(super) evidence: Option<&'static str>,
    /// Captures the name of a test that failed.
    pub(super) failure: &'static str,
}

const PLAIN: Runner = Runner { summaries: &[], start: None, evidence: None, failure: "" };

pub(super) const RUNNERS: &[Runner] = &[
    // cargo test
    Runner {
        summaries: &[concat!(
            r"^test result: (?:ok|FAILED)\. (?<passed>\d+) passed; (?<failed>\d+) failed; (?<skipped>\d+) ignored; ",
            r"\d+ measured; \d+ filtered out(?:; finished in [\d.]+s)?$",
        )],
        start: Some(r"^running \d+ tests?$"),
        evidence: Some(r"^(?:running \d+ tests?$|test .+ \.\.\. |[.iF]+$)"),
        failure: r"^(?:test (.+?)(?: - should panic)? \.\.\. FAILED|(\S+) --- FAILED)$",
    },
    // nextest
    Runner {
        summaries: &[
            r"^ +Summary \[ *[\d.]+s\] \d+(?:/\d+)? tests? run: (?<list>.+)$",
            r"^error: no tests to run$",
        ],
        failure: r"^ +(?:FAIL|TIMEOUT|SIG[A-Z]+) \[ *[\d.]+s\] (?:\([ \d/]+\) )?\S+ (\S+)$",
        ..PLAIN
    },
    // pytest
    Runner {
        summaries: &[concat!(
            r"^(?:=+ )?(?:no tests ran|(?<list>\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|",
            r"errors?)(?:, \d+ [a-z ]+)*)|\d+ tests? collected|no tests collected) ",
            r"in [\d.]+s(?: \([\d:]+\))?(?: =+)?$",
        )],
        start: Some(r"^=+ test session starts =+$"),
        evidence: Some(r"^=+ (?:test session starts|short test summary info|ERRORS) =+$|\[ *\d+%\]$"),
        failure: r"^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$",
    },
    // unittest
    Runner {
        summaries: &[
            r"^-{70}\nRan (?<total>\d+) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(?: \((?<list>.+)\))?$",
        ],
        failure: r"^={70}\n(?:FAIL|ERROR): (\S+)",
        ..PLAIN
    },
    // Jest
    Runner {
        summaries: &[
            r"^Test Suites: .*\d+ total\nTests: +(?<list>(?:\d+ [a-z]+, )*)\d+ total$",
            r"^No tests found(?:, exiting with code \d| related to files changed since .*)$",
        ],
        failure: r"^  ● (?:Console|(.+))$",
        ..PLAIN
    },
    // Vitest
    Runner {
        summaries: &[
            r"^ Test Files  .+\n +Tests  (?:no tests|(?<list>\d+ [a-z ]+(?:\| \d+ [a-z ]+)*)\(\d+\))$",
            r"^No test files found, exiting with code \d$",
        ],
        start: Some(r"^ RUN  v\d"),
        failure: r"^ FAIL  .+? > (.+)$",
        ..PLAIN
    },
    // Mocha
    Runner {
        summaries: &[
            concat!(
                r"^\n  (?<passed>\d+) passing \(\d+(?:ms|s|m|h)\)",
                r"(?:\n  (?<skipped>\d+) pending)?(?:\n  (?<failed>\d+) failing)?$",
            ),
            r"^Error: No test files found(?::.*)?$",
        ],
        failure: r"^  \d+\) (?:.+\n {7,})*(.+):\n+ {5,6}\S",
        ..PLAIN
    },
    // node --test, with the spec or the TAP reporter
    Runner {
        summaries: &[concat!(
            r"^[#ℹ] tests \d+\n(?:[#ℹ] suites \d+\n)?[#ℹ] pass (?<passed>\d+)\n[#ℹ] fail (?<failed>\d+)\n",
            r"[#ℹ] cancelled (?<errors>\d+)\n[#ℹ] skipped (?<skipped>\d+)\n[#ℹ] (?<list>todo \d+)\n[#ℹ] duration_ms ",
        )],
        start: Some(r"^TAP version \d+$"),
        failure: r"^(?: *not ok \d+ - ([^#\n]+)|test at .+\n✖ (.+) \([\d.]+ms\))$",
        ..PLAIN
    },
    // Bun
    Runner {
        summaries: &[
            concat!(
                r"^(?<list> +\d+ pass\n(?: +\d+ [a-z ]+\n)*)(?:.*(?:expect\(\) calls|snapshots).*\n)*",
                r"Ran \d+ tests? across \d+ files?\.",
            ),
            r"^(?:No tests found!|error: 0 test files matching .*)$",
        ],
        start: Some(r"^bun test v\d"),
        failure: r"^(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
        ..PLAIN
    },
    // Playwright
    Runner {
        summaries: &[
            concat!(
                r"^(?<list>(?:  \d+ (?:failed|interrupted|flaky)\n(?:    .+›.+\n)+|",
                r"  \d+ (?:skipped|did not run)\n|  \d+ passed \([\d.]+(?:ms|s|m|h)\)\n)+)",
            ),
            r"^Error: No tests found\.?$",
        ],
        start: Some(r"^Running \d+ tests? using \d+ workers?"),
        failure: r"^  \d+\) .+:\d+:\d+ › (.+?)[ ─]*$",
        ..PLAIN
    },
    // Maven Surefire. The line for each class goes on with the time that it took.
    Runner {
        summaries: &[
            concat!(
                r"^(?:\[[A-Z]+\] )?Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<errors>\d+), ",
                r"Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$",
            ),
            r"^\[INFO\] (?:No tests to run|Tests are skipped)\.$",
        ],
        failure: r"^\[ERROR\] (\S+?)(?: --)? +Time elapsed: .+<<< (?:FAILURE|ERROR)!$",
        ..PLAIN
    },
    // Gradle gives numbers only when a test fails.
    Runner {
        summaries: &[r"^(?<total>\d+) tests? completed, (?<list>\d+ failed(?:, \d+ skipped)?)$"],
        failure: r"^(\S+ > .+) FAILED$",
        ..PLAIN
    },
    // XCTest, which also prints a line for each suite inside the outermost.
    Runner {
        summaries: &[concat!(
            r"^Test Suite '(?:All|Selected) tests' (?:passed|failed) at .+\n\s+Executed (?<total>\d+) tests?, ",
            r"with (?:(?<skipped>\d+) tests? skipped and )?(?<failed>\d+) failures? ",
        )],
        failure: r"^Test Case '(.+)' failed \(",
        ..PLAIN
    },
    // Swift Testing, which counts issues and not the tests that had them.
    Runner {
        summaries: &[concat!(
            r"^\S+ +Test run with (?<total>\d+) tests? (?:in \d+ suites? )?",
            r"(?:passed after |failed after [\d.]+ seconds with (?<failed>\d+) issue)",
        )],
        failure: r#"^\S+ +Test (\S+\)|".+") failed after "#,
        ..PLAIN
    },
];

/// Between these, a runner repeats what tests printed, which may be the output of a runner that they started.
pub(super) const QUOTES: &[(&str, &str)] = &[
    (r"^---- .+ stdout ----$", r"^(?:failures|successes):$"),
    (r"^-+ Captured \w+ \w+ -+$", r"^=+ short test summary info =+$"),
    (r"^ +Starting \d+ tests? across \d+ binar", r"^ +Summary \["),
];

/// Without `-v`, `go test` names only packages and the tests that failed.
pub(super) const GO_PACKAGE: &str =
    r"^(ok  |FAIL|\?   )\t\S+(?:\t[\d.]+s|\t\(cached\)|\t\[no test files\]| \[(?:build|setup) failed\])(.*)$";
pub(super) const GO_TEST: &str = r"^--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$";

/// Gradle had nothing to run. It says nothing of the tests of a task that passed.
pub(super) const GRADLE_TASK: &str = r"^> Task \S*:test(?: (\S+))?$";

/// What pnpm, Turborepo and `concurrently` put before each line of a package's output.
pub(super) const PREFIX: &str = r"^(?:[\w@./-]+[ :]test[\w:-]*:|\[\d{1,2}\])(?: |$)";
pub(super) const ESCAPE: &str = r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)";
