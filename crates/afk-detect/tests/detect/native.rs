//! Cargo, Go, Gradle, Maven, SwiftPM, Xcode and Make.

use crate::{CI, Files, assert_checks, assert_gate, assert_reason, detect, lines, workflow};

#[test]
fn cargo_lints_as_ci_does() {
    let ci = workflow(&["cargo fmt --check", "cargo +stable clippy --all-targets -- -D warnings"]);
    let mut files = vec![
        ("Cargo.toml", "[workspace]"),
        ("Cargo.lock", ""),
        ("a/Cargo.toml", ""),
        ("a/src/lib.rs", "#[test]"),
    ];
    let test = "cargo test --workspace --locked";
    assert_gate(&files, &["cargo fetch --locked"], &["cargo build --workspace --locked"], &[test]);

    files.push((CI, &ci));
    let clippy = "cargo clippy --workspace --locked --all-targets -- -D warnings";
    assert_checks(&files, &["cargo fmt --all --check", clippy, test]);
}

#[test]
fn without_tests_the_build_is_the_check() {
    let cases: &[(Files, &str)] = &[
        (&[("Cargo.toml", "[package]"), ("src/main.rs", "fn main() {}")], "cargo build"),
        (&[("go.mod", ""), ("main.go", ""), ("testdata/a_test.go", "")], "go build -o /dev/null ./..."),
        (&[("pom.xml", "")], "mvn -B -DskipTests verify"),
        (&[("build.gradle", "id 'com.android.application'")], "gradle --no-daemon assembleDebug"),
        (&[("Package.swift", ".target(name: \"A\")")], "swift build --disable-sandbox"),
    ];
    for (files, check) in cases {
        assert_checks(files, &[check]);
        assert_reason(files, "the build stands in");
    }
}

#[test]
fn each_go_module_is_tested_alone() {
    let ci = workflow(&["gofmt -l .", "go vet ./..."]);
    let files = [("go.mod", ""), ("a.go", ""), ("cli/go.mod", ""), ("cli/a_test.go", "")];
    assert_checks(&files, &["cd cli && go test ./..."]);
    assert_checks(&[files[0], files[1], (CI, &ci)], &["! gofmt -l . 2>&1 | grep .", "go vet ./..."]);
}

#[test]
fn a_jvm_project_is_built_by_one_tool() {
    let ci = workflow(&["./mvnw verify"]);
    let mut files =
        vec![("pom.xml", ""), ("mvnw", ""), ("a/pom.xml", ""), ("a/src/test/java/example/A.java", "")];
    assert_gate(&files, &[], &[], &["./mvnw -B verify"]);
    files.extend([("settings.gradle.kts", ""), ("gradlew", ""), ("a/build.gradle.kts", "")]);
    assert_gate(&files, &[], &["./gradlew --no-daemon assemble"], &["./gradlew --no-daemon check"]);
    files.push((CI, &ci));
    assert_checks(&files, &["./mvnw -B verify"]);
}

#[test]
fn swiftpm_is_preferred_to_a_project_beside_it() {
    let files =
        [("Package.swift", ".testTarget("), ("A.xcodeproj/project.pbxproj", ""), (".swiftlint.yml", "")];
    assert_checks(&files, &["swiftlint lint", "swift test --disable-sandbox"]);
}

#[test]
fn xcode_takes_the_scheme_that_has_tests() {
    let mut files = [
        ("A.xcodeproj/project.pbxproj", "SDKROOT = macosx;"),
        ("A.xcodeproj/xcshareddata/xcschemes/A.xcscheme", ""),
        ("A.xcodeproj/xcshareddata/xcschemes/My App.xcscheme", "<TestableReference"),
    ];
    let options = "-project A.xcodeproj -scheme 'My App' -destination platform=macOS CODE_SIGNING_ALLOWED=NO";
    assert_checks(&files, &[&format!("xcodebuild test {options}")]);

    files[0].1 = "SDKROOT = iphoneos;";
    assert!(lines(&detect(&files).gate.checks)[0].contains("-destination \"id=$(xcrun simctl list"));
}

#[test]
fn make_runs_each_fit_target_once() {
    let cases: &[(&str, &[&str])] = &[
        ("lint:\n\tshellcheck a\ntest:\n\t./run\n", &["make lint", "make test"]),
        ("lint:\n\tshellcheck a\ntest: a \\\n  lint\n\t./run\n", &["make test"]),
        ("lint: ; shellcheck a\ncheck:\n\t@$(MAKE) lint\n", &["make check"]),
        ("lint: tidy\n\tshellcheck a\ntidy:\n\tshfmt -w .\n", &[]),
        (".PHONY: test\ntest := 1\n# check:\n", &[]),
        ("test:\n\t@echo none yet\n", &[]),
    ];
    for (makefile, checks) in cases {
        assert_checks(&[("Makefile", makefile)], checks);
    }
}

#[test]
fn make_adds_only_what_the_native_tool_does_not_do() {
    let makefile = "GO ?= go\nbuild:\n\t$(GO) build\ntest:\n\t$(GO) test ./...\nlint:\n\tshellcheck a\n";
    let files = [("Makefile", makefile), ("go.mod", ""), ("a_test.go", "")];
    assert_gate(
        &files,
        &["go mod download"],
        &["go build -o /dev/null ./..."],
        &["make lint", "go test ./..."],
    );
}
