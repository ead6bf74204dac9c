//! Values as people read them, the same in every front end.

use std::borrow::Cow;

use jiff::Timestamp;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::Spend;

/// The text with nothing in it that a terminal would obey. Control characters become their printable pictures.
pub fn plain(text: &str) -> Cow<'_, str> {
    let is_command =
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{202d}' | '\u{202e}');
    if !text.contains(is_command) {
        return text.into();
    }
    let picture = |c: char| match c {
        _ if !is_command(c) => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.replace("\r\n", "\n").chars().map(picture).collect()
}

/// The first line, cut to `width` columns, with an ellipsis if anything is left out.
pub fn one_line(text: &str, width: usize) -> String {
    let text = text.trim();
    let first = text.lines().next().unwrap_or_default();
    let more = if first.len() < text.len() { " …" } else { "" };
    let start = &first[..first.floor_char_boundary(width * 8)];
    let line = format!("{}{more}", plain(start).replace('\t', " "));
    if line.width() <= width {
        return line;
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= width
    };
    line.graphemes(true).take_while(fits).chain(["…"]).collect()
}

/// At most about `limit` bytes of the text: its start and its end.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n[... {} bytes omitted ...]\n{}", &text[..head], tail - head, &text[tail..]).into()
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    let (named, rest) = names.split_at(names.len().min(5));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    named.join(", ") + &more
}

pub fn size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.0} kB", bytes as f64 / 1e3),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(ms: u64) -> String {
    let seconds = ms / 1_000;
    match seconds {
        0..10 => format!("{:.1}s", ms as f64 / 1_000.0),
        10..60 => format!("{seconds}s"),
        60..3_600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3_600, seconds / 60 % 60),
    }
}

pub fn age(then: Timestamp) -> String {
    match Timestamp::now().duration_since(then).as_mins() {
        ..1 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..2_880 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1_440),
    }
}

/// An unknown price is never shown as zero.
pub fn cost(usd: Option<f64>) -> String {
    match usd {
        None => "unknown".to_owned(),
        Some(usd) if usd > 0.0 && usd < 0.005 => "<$0.01".to_owned(),
        Some(usd) => format!("${usd:.2}"),
    }
}

pub fn tokens(count: u64) -> String {
    match count {
        0..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

pub fn usage(spend: &Spend) -> String {
    let (prompt, cached) = (spend.usage.prompt(), spend.usage.cache_read);
    let share = if cached > 0 {
        format!(" ({:.0}% cached)", cached as f64 * 100.0 / prompt as f64)
    } else {
        String::new()
    };
    format!(
        "{}, {} tokens in{share}, {} out",
        count(spend.steps, "step"),
        tokens(prompt),
        tokens(spend.usage.output)
    )
}
