//! What holds for any change, however large, deep or broken.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Content;
use crate::samples::change;

/// Files of tests, each given as its file, its name and what it checks.
fn suite(tests: impl Iterator<Item = (usize, usize, usize)>) -> [String; 3] {
    let mut files = [const { String::new() }; 3];
    for (file, name, subject) in tests {
        files[file] += &format!("def test_{name}():\n    assert f{subject}() == {subject}\n");
    }
    files
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn only_the_deleted_vanish_however_the_rest_are_moved_and_renamed(
        fates in prop::collection::vec((0..3_usize, 0..3_usize, any::<bool>(), prop::bool::weighted(0.2)), 1..12),
    ) {
        let before = suite(fates.iter().enumerate().map(|(test, fate)| (fate.0, test, test)));
        let kept = fates.iter().enumerate().filter(|(_, (.., is_deleted))| !is_deleted);
        let name = |test, is_renamed| if is_renamed { test + 100 } else { test };
        let after = suite(kept.map(|(test, &(_, to, is_renamed, _))| (to, name(test, is_renamed), test)));
        let differing = (0..3).filter(|file| before[*file] != after[*file]);
        let changes = differing.map(|file| change(&format!("test_{file}.py"), &before[file], &after[file]));
        let changes: Vec<_> = changes.collect();

        let audit = audit(&changes);
        let deleted = fates.iter().filter(|(.., is_deleted)| *is_deleted).count();
        prop_assert_eq!(audit.findings.len(), deleted);
        prop_assert_eq!(audit.base_tests.is_empty(), deleted == 0);
        prop_assert_eq!(audit.new_tests, []);
    }

    #[test]
    fn an_overlay_of_a_mangled_file_names_only_what_the_other_tree_has(
        (path, text) in prop::sample::select(&SAMPLES[..]),
        (start, length) in (0..150_usize, 0..40_usize),
        noise in "[{}()\\[\\]#\"'`é;:,\n a-c]{0,12}",
        is_reversed in any::<bool>(),
    ) {
        let (start, end) = (start.min(text.len()), (start + length).min(text.len()));
        let mangled = [&text[..start], &noise, &text[end..]].concat();
        let change = if is_reversed { change(path, &mangled, text) } else { change(path, text, &mangled) };
        let audit = audit(std::slice::from_ref(&change));
        for (overlays, other) in [(&audit.base_tests, &change.before), (&audit.new_tests, &change.after)] {
            for overlay in overlays {
                prop_assert_eq!(&overlay.path, path);
                prop_assert!(overlay.content != Content::Other || other.is_some());
            }
        }
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for (path, text) in SAMPLES {
        let saved_on_windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        assert_eq!(audit(&[change(path, text, &saved_on_windows)]), Audit::default(), "{path}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let shapes = [
        ("a.test.js", "describe('a', () => {", "})"),
        ("tests/a.rs", "mod a {", "}"),
        ("test_a.py", "f(", ")"),
    ];
    for (path, opens, closes) in shapes {
        let text = |core| opens.repeat(5_000) + core + &closes.repeat(5_000);
        assert_eq!(audit(&[change(path, &text("a()"), &text("b()"))]).base_tests.len(), 1, "{path}");
    }
}

#[test]
fn thousands_of_similar_tests_each_find_their_successor() {
    let test = |name: &str, index, last| {
        format!("def test_{name}{index}():\n  x = f({index})\n  assert x.a == g(x, {last})\n")
    };
    let moves = (0..2_000).flat_map(|index| {
        let old = change(&format!("old/test_{index}.py"), &test("old", index, 1), "");
        [old, change(&format!("new/test_{index}.py"), "", &test("new", index, 2))]
    });
    let audit = audit(&moves.collect::<Vec<_>>());
    assert_eq!((audit.findings, audit.new_test_names), (vec![], vec![]));
}
