//! The `{{placeholders}}` of a prompt.

use std::collections::BTreeSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placeholder {
    Task,
    LatestOutput,
    LatestJudgeReport,
    History,
    Checks,
    Routes,
    Counters,
    Diff,
    Context,
}

impl Placeholder {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "task" => Self::Task,
            "latestOutput" => Self::LatestOutput,
            "latestJudgeReport" => Self::LatestJudgeReport,
            "historyMarkdown" => Self::History,
            "checksJson" => Self::Checks,
            "routesMarkdown" | "routes" => Self::Routes,
            "countersJson" => Self::Counters,
            "diff" => Self::Diff,
            "workflowContext" => Self::Context,
            _ => return None,
        })
    }

    pub(super) fn is_in(self, template: &str) -> bool {
        scan(template).any(|(_, name)| Self::named(name) == Some(self))
    }
}

pub(crate) fn unknown(template: &str) -> BTreeSet<&str> {
    scan(template).map(|(_, name)| name).filter(|name| Placeholder::named(name).is_none()).collect()
}

/// Only the template is searched, so a placeholder inside a value stays text.
pub(super) fn fill(template: &str, value: impl Fn(Placeholder) -> String) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for (range, name) in scan(template) {
        if let Some(placeholder) = Placeholder::named(name) {
            text += &template[done..range.start];
            text += &value(placeholder);
            done = range.end;
        }
    }
    text + &template[done..]
}

fn scan(template: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    template.match_indices('{').filter_map(|(start, _)| {
        let inner = template[start..].strip_prefix("{{")?.trim_start();
        let (name, rest) = inner.split_at(inner.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
        let rest = rest.trim_start().strip_prefix("}}")?;
        (!name.is_empty()).then_some((start..template.len() - rest.len(), name))
    })
}
