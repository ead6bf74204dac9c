//! Edits on files as people really save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn edit(text: &str, old: &str, new: &str) -> Result<String, Miss> {
    Edit { old, new, all: false, tolerance: Tolerance::Loose }.apply(text).map(|edited| edited.text)
}

#[test]
fn new_lines_end_as_their_neighbours_do() {
    assert_eq!(edit("a\r\nb\r\n", "a\nb", "a\nx\nb").unwrap(), "a\r\nx\r\nb\r\n");
    assert_eq!(edit("a\r\nb\nc\r\n", "b", "b\nx").unwrap(), "a\r\nb\nx\nc\r\n");
    assert_eq!(edit("a\r\nb\nc\r\n", "a\nb\nc\n", "A\nb\nc\nd\n").unwrap(), "A\r\nb\nc\r\nd\r\n");
    assert_eq!(edit("a\r\nb", "b", "b\nc").unwrap(), "a\r\nb\r\nc");
}

#[test]
fn spaces_for_tabs_keep_the_tabs_at_every_level() {
    let text = "fn f() {\n\tif a {\n\t\tb();\n\t}\n}\n";
    let edited =
        edit(text, "    if a {\n        b();", "    if a {\n        if c {\n            b();\n        }");
    assert_eq!(edited.unwrap(), "fn f() {\n\tif a {\n\t\tif c {\n\t\t\tb();\n\t\t}\n\t}\n}\n");
    assert_eq!(edit("\tx = 1\n", "    x = 1", "    if y:\n        x = 2").unwrap(), "\tif y:\n\t\tx = 2\n");
}

#[test]
fn a_dedented_quote_is_put_back_at_its_depth() {
    let edited = edit("def f():\n    if a:\n        b\n", "if a:\n    b", "if a:\n    b\nelse:\n    c");
    assert_eq!(edited.unwrap(), "def f():\n    if a:\n        b\n    else:\n        c\n");
}

#[test]
fn straight_quotes_keep_the_curly_ones_even_on_the_changed_line() {
    let edited = edit("say(“it’s  old”) \n", "say(\"it's old\")", "say(\"it's new\")");
    assert_eq!(edited.unwrap(), "say(“it’s  new”) \n");
}

#[test]
fn a_quote_with_another_structure_is_not_a_match() {
    let missed = edit("\tif a:\n\t\tb\n\tc\n", "  if a:\n    b\n    c", "x");
    assert!(matches!(missed, Err(Miss::NotFound(_))));
    assert!(matches!(edit("max = 1\n", "  x = 1", "  x = 2"), Err(Miss::NotFound(_))));
}

#[test]
fn two_matches_are_refused_even_if_they_overlap_or_are_loose() {
    assert_eq!(edit("x\ny\nx\n", "x", "z"), Err(Miss::Ambiguous(vec![0, 2], 2)));
    assert_eq!(edit("}\n}\n}\n", "}\n}", "z"), Err(Miss::Ambiguous(vec![0, 1], 2)));
    assert_eq!(edit("\tx\n\t\tx\n", "  x", "z"), Err(Miss::Ambiguous(vec![0, 1], 2)));
}

#[test]
fn a_miss_points_at_the_nearest_lines() {
    let text = "fn one() {}\n\nfn total(items: &[u32]) -> u32 {\n    items.iter().sum()\n}\n";
    assert_eq!(edit(text, "fn total(items: &[u64]) -> u64 {", "x"), Err(Miss::NotFound(Some(2..3))));
    assert_eq!(edit(text, "fn sum() {\n    items.iter().sum()\n}", "x"), Err(Miss::NotFound(Some(2..5))));
    assert_eq!(edit(text, "zzz", "x"), Err(Miss::NotFound(None)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_exact_edit_is_a_plain_replacement_whatever_the_line_endings(
        (before, after) in ("([ab \té]{0,4}(\n|\r\n)){0,3}[a \t]{0,2}", "[a \t]{0,2}((\n|\r\n)[ab \té]{0,4}){0,3}"),
        (old, new) in ("[ab \t\n]{0,6}#[ab \t\n]{0,6}", "[ab# \t\n]{0,14}"),
        ending in "\n|\r\n",
    ) {
        let edited = edit(&format!("{before}{}{after}", old.replace('\n', &ending)), &old, &new).unwrap();

        let middle = edited.strip_prefix(&before).and_then(|rest| rest.strip_suffix(&after));
        prop_assert_eq!(middle.map(|middle| middle.replace("\r\n", "\n")), Some(new));
    }

    #[test]
    fn no_quote_makes_an_edit_panic_or_change_more_than_blanks_unasked(
        text in "[a“\" \t\r\n]{0,16}",
        old in "[a\" \t\n]{1,6}",
    ) {
        if let Ok(edited) = edit(&text, &old, &old) {
            prop_assert_eq!(edited, text);
        }
    }
}
