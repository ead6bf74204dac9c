//! Tables, with their widest columns wrapped until they fit.

use super::inline::Inline;
use crate::line::Line;
use crate::look::{BOLD, PLAIN, QUIET};

const GUTTER: usize = 2;
const NARROWEST: usize = 4;

/// `None` if the rows are no table, or one with too many columns to lay out.
pub(super) fn render(sources: &[String], columns: usize) -> Option<Vec<Line>> {
    let [head, rule, body @ ..] = sources else { return None };
    let rules = cells(rule);
    if !rules.iter().all(|rule| rule.contains('-') && rule.chars().all(|c| c == '-' || c == ':')) {
        return None;
    }
    let parse = |row: &String, style| {
        cells(row).iter().map(|cell| Inline::parse(cell, style).line).collect::<Vec<_>>()
    };
    let rows: Vec<Vec<Line>> =
        [parse(head, BOLD)].into_iter().chain(body.iter().map(|row| parse(row, PLAIN))).collect();

    let count = rows.iter().map(Vec::len).max()?;
    let room = (columns + GUTTER).checked_sub(count * GUTTER).filter(|room| *room >= count * NARROWEST)?;
    let widest = |column| rows.iter().filter_map(|row| row.get(column).map(Line::width)).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..count).map(|column| widest(column).clamp(1, room)).collect();
    while widths.iter().sum::<usize>() > room {
        *widths.iter_mut().max()? -= 1;
    }

    let is_right =
        |column: usize| rules.get(column).is_some_and(|rule| rule.ends_with(':') && !rule.starts_with(':'));
    let mut lines = Vec::new();
    for (place, row) in rows.iter().enumerate() {
        let none = Line::default();
        let wrapped: Vec<Vec<Line>> =
            row.iter().zip(&widths).map(|(cell, width)| cell.wrap(*width, &none, &none)).collect();
        for depth in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let (mut line, mut start) = (Line::default(), 0);
            for (column, cell) in wrapped.iter().enumerate() {
                if let Some(piece) = cell.get(depth) {
                    let slack =
                        if is_right(column) { widths[column].saturating_sub(piece.width()) } else { 0 };
                    line = line.padded(start + slack).then(piece);
                }
                start += widths[column] + GUTTER;
            }
            lines.push(line);
        }
        if place == 0 {
            let rules: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
            lines.push(Line::new(&rules.join(&" ".repeat(GUTTER)), QUIET));
        }
    }
    Some(lines)
}

/// Models often leave a `|` in code unescaped, so one between backticks does not end a cell.
fn cells(row: &str) -> Vec<String> {
    let row = row.trim();
    let (mut cells, mut cell) = (Vec::new(), String::new());
    for piece in row.strip_prefix('|').unwrap_or(row).split_terminator('|') {
        cell += piece;
        if cell.ends_with('\\') {
            cell.pop();
            cell.push('|');
        } else if cell.matches('`').count() % 2 == 1 && row.matches('`').count().is_multiple_of(2) {
            cell.push('|');
        } else {
            cells.push(std::mem::take(&mut cell).trim().to_owned());
        }
    }
    cells.extend((!cell.is_empty()).then_some(cell));
    cells
}
