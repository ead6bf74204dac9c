use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SAMPLE: &str = "\
# Title

Some **bold** and `code`, a [link](https://example.com) and Vec<String>, in a paragraph that is long enough to be \
finished row by row while **it is still being written** and has 漢字 and snake_case_names in it, more than once over.


1. First item that wraps onto a second row
   - nested
> quoted

```rust
fn main() {}

```
| Name | Size |
|---|--:|
| `a|b` | 10 |
---
";

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text().trim_end()).collect()
}

#[test]
fn each_kind_of_block_is_laid_out() {
    let expected = [
        "Title",
        "",
        "Some bold and code, a link",
        "(https://example.com) and",
        "Vec<String>, in a paragraph that is",
        "long enough to be finished row by",
        "row while it is still being written",
        "and has 漢字 and snake_case_names in",
        "it, more than once over.",
        "",
        "1. First item that wraps onto a",
        "   second row",
        "   • nested",
        "│ quoted",
        "",
        "  fn main() {}",
        "",
        "Name  Size",
        "────  ────",
        "a|b     10",
        "────────────────────────────────────",
    ];
    let lines = Markdown::render(SAMPLE, 36);
    assert_eq!(texts(&lines), expected);
    assert!(lines[15].spans().any(|(text, style)| text == "fn" && style != PLAIN));
}

fn streamed(text: &str, size: usize, columns: usize) -> Vec<Line> {
    let (mut markdown, mut lines) = (Markdown::default(), Vec::new());
    for chunk in text.chars().collect::<Vec<_>>().chunks(size) {
        lines.extend(markdown.push(&String::from_iter(chunk), columns));
        markdown.preview(columns);
    }
    [lines, markdown.finish(columns)].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(11), ..ProptestConfig::default() })]

    #[test]
    fn how_the_text_is_cut_into_deltas_changes_nothing(size in 1..40usize, columns in 30..90usize) {
        prop_assert_eq!(streamed(SAMPLE, size, columns), Markdown::render(SAMPLE, columns));
    }

    #[test]
    fn no_word_is_lost_or_repeated_however_odd_the_markers(
        text in "(Q|QQ|Ж| |  |\t|\n|\r|\\*|_|`|\\||#|> |- |\\\\|&amp;|\u{1b}|\\[|\\]|<){0,300}",
        size in 1..9usize,
        columns in 1..30usize,
    ) {
        let text = text.replace("``", "`");
        let letters = |text: &str| text.matches(['Q', 'Ж']).count();
        let shown: usize = streamed(&text, size, columns).iter().map(|line| letters(line.text())).sum();
        prop_assume!(!text.contains("``"));
        prop_assert_eq!(shown, letters(&text));
    }
}
