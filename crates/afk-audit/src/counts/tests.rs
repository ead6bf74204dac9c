//! The summaries of each runner, for a suite in which two tests pass, one fails and one is skipped.

use super::count_tests;

const CARGO: &str = "running 4 tests\ntest bad ... FAILED\n\nfailures:\n    bad\n
test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s\n";
const PASSING: &str = "running 9 tests
test result: ok. 9 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n";
const VITEST: &str =
    " FAIL  a.test.js > bad\n Test Files  1 failed (1)\n      Tests  1 failed | 2 passed | 1 skipped (4)\n";

fn numbers(output: &str) -> Option<(u64, u64, u64)> {
    count_tests(output).map(|counts| (counts.passed, counts.failed, counts.skipped))
}

fn unittest(count: u8, verdict: &str) -> String {
    format!(
        "{}\nFAIL: bad (a.T)\n{}\nRan {count} tests in 0.001s\n\n{verdict}\n",
        "=".repeat(70),
        "-".repeat(70)
    )
}

fn node(sign: &str, [passed, failed, skipped]: [u8; 3]) -> String {
    let lines = format!(
        "tests 4\nsuites 0\npass {passed}\nfail {failed}\ncancelled 0\nskipped {skipped}\ntodo 0\nduration_ms 1"
    );
    lines.lines().map(|line| format!("{sign} {line}\n")).collect()
}

#[test]
fn each_runner_gives_its_numbers_and_the_failure_even_in_colour_on_windows() {
    let outputs = [
        CARGO,
        VITEST,
        "        FAIL [   0.004s] (3/3) x bad
     Summary [   0.005s] 3 tests run: 2 passed (1 slow, 1 flaky), 1 failed, 1 skipped",
        "..Fs  [100%]\nFAILED a.py::bad - assert 0\n1 failed, 2 passed, 1 skipped, 3 warnings in 61.02s (0:01:01)",
        &unittest(4, "FAILED (failures=1, skipped=1)"),
        "  ● Console\n\n  ● bad\n\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 skipped, 2 passed, 4 total",
        "\n\n  2 passing (5ms)\n  1 pending\n  1 failing\n\n  1) group\n       bad:\n     Error: x",
        &("not ok 3 - bad\n".to_owned() + &node("#", [2, 1, 1])),
        &(node("ℹ", [2, 1, 1]) + "test at a.js:1:1\n✖ bad (0.1ms)"),
        "(fail) bad [0.13ms]\n\n 2 pass\n 1 skip\n 1 fail\n 3 expect() calls\nRan 4 tests across 1 file. [32.00ms]",
        "  1) a.js:2:9 › bad ───\n\n  1 failed\n    a.js:2:9 › bad ───\n  1 skipped\n  2 passed (1.2s)",
        "--- PASS: A (0.00s)\n    --- PASS: A/x (0.00s)\n--- PASS: B (0.00s)\n--- FAIL: bad (0.00s)\n\
         --- SKIP: C (0.00s)\nFAIL\tx/a\t0.002s",
        "[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.1 s <<< FAILURE! -- in A\n\
         [ERROR] A.bad -- Time elapsed: 0.01 s <<< FAILURE!\n[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1",
        "> Task :test FAILED\nA > bad FAILED\n4 tests completed, 1 failed, 1 skipped",
        "Test Case 'A.bad' failed (0.1 seconds)\nTest Suite 'All tests' failed at 10:00\n\
         \t Executed 4 tests, with 1 test skipped and 1 failure (0 unexpected) in 0.1 (0.1) seconds",
    ];
    for output in outputs {
        let coloured: String = output.lines().map(|line| format!("\x1b[1;32m{line}\x1b[0m\r\n")).collect();
        assert_eq!(numbers(output), Some((2, 1, 1)), "{output}");
        assert_eq!(count_tests(&coloured), count_tests(output));
        let failures = count_tests(output).unwrap().failures;
        assert!(failures.len() == 1 && failures[0].ends_with("bad"), "{failures:?} in {output}");
    }
}

#[test]
fn a_runner_that_found_nothing_has_still_spoken() {
    let outputs = [
        &PASSING.replace('9', "0"),
        "===== no tests ran in 0.01s =====",
        "4 deselected in 0.01s",
        &unittest(0, "OK"),
        "No tests found, exiting with code 0",
        "No test files found, exiting with code 0",
        "\n\n  0 passing (1ms)\n",
        &node("ℹ", [0, 0, 0]),
        "Error: No tests found",
        "?   \tx/b\t[no test files]\nok  \tx/a\t0.002s [no tests to run]",
        "[INFO] No tests to run.",
        "> Task :test NO-SOURCE",
        "✔ Test run with 0 tests in 0 suites passed after 0.001 seconds.",
    ];
    for output in outputs {
        assert_eq!(numbers(output), Some((0, 0, 0)), "{output}");
    }
}

#[test]
fn other_output_is_no_count() {
    for output in ["", "All checks passed!", "ok 3 passed", "> Task :a:test NO-SOURCE\n> Task :b:test"] {
        assert_eq!(numbers(output), None, "{output}");
    }
}

#[test]
fn binaries_and_packages_add_up() {
    assert_eq!(numbers(&[PASSING, CARGO].concat()), Some((11, 1, 1)));
    assert_eq!(numbers("ok  \tx/a\t0.1s\nok  \tx/b\t(cached)\nFAIL\tx/c [build failed]"), Some((2, 1, 0)));
    let mixed: String =
        VITEST.lines().map(|line| format!("apps/a test: {line}\n@x/b:test: {line}\n")).collect();
    assert_eq!(numbers(&mixed), Some((4, 2, 2)));
}

#[test]
fn a_summary_that_a_test_printed_is_not_counted() {
    let quoted = CARGO.replace("failures:", &format!("---- bad stdout ----\n{PASSING}\nfailures:"));
    let uncaptured = CARGO.replace("failures:", PASSING.lines().last().unwrap());
    let of_another_runner = unittest(4, "FAILED (failures=1, skipped=1)") + "=== 9 passed in 0.01s ===";
    for output in [quoted, uncaptured, of_another_runner] {
        assert_eq!(numbers(&output), Some((2, 1, 1)), "{output}");
    }
}

#[test]
fn a_summary_counts_though_the_start_of_its_run_was_cut_out() {
    assert_eq!(numbers(&CARGO.replace("running 4 tests", "   Compiling x\n[cut]")), Some((2, 1, 1)));
}
