//! Going back through what was typed before, by stepping or by searching.

#[derive(Default)]
pub(crate) struct History {
    /// Newest first, with no repeats. Absent until it is first wanted.
    lines: Option<Vec<String>>,
    /// The line that is shown, and the draft that it stands in for.
    visit: Option<(usize, String)>,
}

impl History {
    pub(crate) fn is_loaded(&self) -> bool {
        self.lines.is_some()
    }

    pub(crate) fn load(&mut self, mut lines: Vec<String>) {
        let mut seen = std::collections::HashSet::new();
        lines.retain(|line| !line.is_empty() && seen.insert(line.clone()));
        self.lines = Some(lines);
    }

    /// It is read again when it is next wanted, with whatever has been sent since.
    pub(crate) fn reset(&mut self) {
        *self = Self::default();
    }

    /// The nearest line before or after the one shown that holds `sought`. After the newest comes the draft.
    pub(crate) fn step(&mut self, is_back: bool, sought: &str, draft: &str) -> Option<String> {
        let (lines, sought) = (self.lines.as_ref()?, sought.to_lowercase());
        let shown = self.visit.as_ref().map(|(place, _)| *place);
        let holds = |place: &usize| lines[*place].to_lowercase().contains(&sought);
        let found = match is_back {
            true => (shown.map_or(0, |place| place + 1)..lines.len()).find(holds)?,
            false => match (0..shown?).rfind(holds) {
                Some(found) => found,
                None => return self.leave(),
            },
        };
        self.visit.get_or_insert_with(|| (found, draft.to_owned())).0 = found;
        Some(lines[found].clone())
    }

    /// Returns the draft, if a line stood in for it.
    pub(crate) fn leave(&mut self) -> Option<String> {
        self.visit.take().map(|(_, draft)| draft)
    }
}
