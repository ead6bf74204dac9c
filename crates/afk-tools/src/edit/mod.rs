//! Replacing a piece of text that a model quoted, perhaps not to the byte.

mod find;
mod splice;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use find::Tolerance;

pub(crate) struct Edit<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
    /// The loosest match that may be taken.
    pub tolerance: Tolerance,
}

#[derive(Debug)]
pub(crate) struct Edited {
    pub text: String,
    pub count: usize,
    /// The lines of the first replacement in the new text, counted from 0.
    pub lines: Range<usize>,
    pub tolerance: Tolerance,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Miss {
    /// With the lines that come closest, if any do.
    NotFound(Option<Range<usize>>),
    /// With the first lines on which a match starts, and how many matches there are.
    Ambiguous(Vec<usize>, usize),
}

impl Edit<'_> {
    pub(crate) fn apply(&self, text: &str) -> Result<Edited, Miss> {
        let (old, new) = (self.old.replace("\r\n", "\n"), self.new.replace("\r\n", "\n"));
        let line_at = |text: &str, offset: usize| text[..offset].matches('\n').count();

        for tolerance in
            [Tolerance::Exact, Tolerance::Loose].into_iter().filter(|level| *level <= self.tolerance)
        {
            let places = find::all(text, &old, tolerance, !self.all);
            if places.len() > 1 && (!self.all || tolerance == Tolerance::Loose) {
                let lines = places.iter().take(10).map(|place| line_at(text, place.start));
                return Err(Miss::Ambiguous(lines.collect(), places.len()));
            }
            let replacements =
                places.iter().map(|place| splice::replacement(text, place.clone(), &old, &new));
            let replacements: Vec<String> = replacements.collect::<Option<_>>().unwrap_or_default();
            let Some((first, first_text)) = places.first().zip(replacements.first()) else { continue };

            let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
            for (place, replacement) in places.iter().zip(&replacements) {
                edited.extend([&text[done..place.start], replacement]);
                done = place.end;
            }
            edited += &text[done..];
            let start = line_at(text, first.start);
            let lines = start..start + first_text.lines().count().max(1);
            return Ok(Edited { text: edited, count: places.len(), lines, tolerance });
        }
        Err(Miss::NotFound(find::nearest(text, &old)))
    }
}

fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}')
}
