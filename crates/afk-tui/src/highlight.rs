//! Colouring code, a line at a time.

use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::line::Line;
use crate::look::{ACCENT, BAD, CAUTION, GOOD, PLAIN, QUIET};

/// Some grammars take seconds over a line of minified code.
const LONGEST_LINE: usize = 1_000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first that fits the innermost scope counts.
static STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    let (keyword, name) = (AnsiColor::Magenta.on_default(), AnsiColor::Blue.on_default());
    let styles = [
        ("comment", QUIET),
        ("string", GOOD),
        ("constant", CAUTION),
        ("keyword.operator", PLAIN),
        ("keyword", keyword),
        ("storage", keyword),
        ("entity.name.function", name),
        ("entity.name.tag", name),
        ("support.function", name),
        ("variable.function", name),
        ("entity", ACCENT),
        ("support", ACCENT),
        ("markup.inserted", GOOD),
        ("markup.deleted", BAD),
        ("markup.heading", ACCENT),
        ("meta.diff", ACCENT),
    ];
    styles.into_iter().filter_map(|(scope, style)| Some((Scope::new(scope).ok()?, style))).collect()
});

pub(crate) struct Highlighter {
    /// Absent for a language that has no grammar.
    state: Option<(ParseState, ScopeStack)>,
}

impl Highlighter {
    /// Takes a language's name or file ending. The grammars load only once one is named.
    pub(crate) fn new(language: &str) -> Self {
        let language = match language {
            "" | "text" => return Self { state: None },
            "shell" | "console" => "sh",
            "jsx" => "tsx",
            "jsonc" => "json",
            "golang" => "go",
            "csharp" => "cs",
            other => other,
        };
        Self {
            state: SYNTAXES
                .find_syntax_by_token(language)
                .map(|syntax| (ParseState::new(syntax), ScopeStack::new())),
        }
    }

    pub(crate) fn line(&mut self, text: &str) -> Line {
        self.coloured(text).unwrap_or_else(|| Line::new(text, PLAIN))
    }

    fn coloured(&mut self, text: &str) -> Option<Line> {
        let (state, scopes) = self.state.as_mut().filter(|_| text.len() <= LONGEST_LINE)?;
        let (text, mut line) = (format!("{text}\n"), Line::default());
        for (piece, change) in ScopeRegionIterator::new(&state.parse_line(&text, &SYNTAXES).ok()?, &text) {
            scopes.apply(change).ok()?;
            let style_of = |scope: &Scope| STYLES.iter().find(|(known, _)| known.is_prefix_of(*scope));
            let style = scopes.as_slice().iter().rev().find_map(style_of).map_or(PLAIN, |(_, style)| *style);
            line.push(piece.trim_end_matches('\n'), style);
        }
        Some(line)
    }
}
