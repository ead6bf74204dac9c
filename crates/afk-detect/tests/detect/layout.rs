//! Several projects in one repository, and input that is broken, missing or huge.

use std::collections::BTreeMap;

use afk_detect::{propose, wanted};

use crate::{CI, assert_checks, assert_reason, detect};

const LINTED: &str = r#"{"scripts": {"lint": "eslint ."}}"#;

#[test]
fn folders_are_quoted_and_their_checks_sorted_together() {
    let files = [("-api/go.mod", ""), ("-api/a_test.go", ""), ("web $(app)/package.json", LINTED)];
    assert_checks(&files, &["cd 'web $(app)' && npm run lint", "cd ./-api && go test ./..."]);
}

#[test]
fn what_is_not_the_product_is_left_out() {
    for dir in ["examples/a", "test/a", "a/__fixtures__/b", "vendor/a", "Docs", "react-template", ".github/a"]
    {
        assert_checks(&[(&format!("{dir}/package.json"), LINTED)], &[]);
    }
    assert_reason(&[("examples/a/package.json", LINTED)], "examples/");
    assert_checks(
        &[("docs/package.json", LINTED), ("docsite/package.json", LINTED)],
        &["cd docsite && npm run lint"],
    );
    assert_checks(&[("pubspec.yaml", ""), ("android/build.gradle", "")], &[]);
}

#[test]
fn a_broken_manifest_gives_a_reason_and_spares_the_rest() {
    let deep = "[".repeat(10_000);
    for name in ["a/package.json", "a/Cargo.toml", "a/pyproject.toml", CI, ".pre-commit-config.yaml"] {
        for text in ["{\"é\": ", "\"\0", &deep] {
            let files = [(name, text), ("b/package.json", LINTED)];
            assert_reason(&files, &format!("{name} left out: it is broken"));
            assert_checks(&files, &["cd b && npm run lint"]);
        }
    }
}

#[test]
fn a_manifest_that_was_not_read_gives_a_reason() {
    let proposal = propose(&["package.json".to_owned()], &BTreeMap::new());
    assert_eq!(proposal.reasons[0], "package.json left out: it was not read");
    assert_eq!(proposal.gate, detect(&[]).gate);
}

#[test]
fn a_huge_repository_is_read_in_part_and_from_the_top() {
    let names = ["package.json", "tsconfig.json", "pyproject.toml", "setup.cfg", "package-lock.json"];
    let mut paths: Vec<_> = (0..50_000).map(|n| format!("libs/{}/{}", n / 5, names[n % 5])).collect();
    paths.push("package.json".to_owned());
    let wanted = wanted(&paths);
    assert_eq!((wanted.len(), wanted[0].as_str()), (399, "package.json"));

    let files = wanted.into_iter().map(|path| (path, LINTED.to_owned())).collect();
    let proposal = propose(&paths, &files);
    assert_eq!(proposal.gate.checks.len(), 12);
    assert!(proposal.reasons.iter().any(|reason| reason.contains("too many")));
}
