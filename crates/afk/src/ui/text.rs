//! Values as people read them.

use std::borrow::Cow;

use afk_protocol::Spend;
use jiff::Timestamp;

/// The text with nothing in it that a terminal would obey. Control characters become their printable pictures.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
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
pub(crate) fn one_line(text: &str, width: usize) -> String {
    let text = text.trim();
    let first = text.lines().next().unwrap_or_default();
    let more = if first.len() < text.len() { " …" } else { "" };
    let start = &first[..first.floor_char_boundary(width * 8)];
    console::truncate_str(&format!("{}{more}", plain(start).replace('\t', " ")), width, "…").into_owned()
}

pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub(crate) fn duration(ms: u64) -> String {
    let seconds = ms / 1_000;
    match seconds {
        0..10 => format!("{:.1}s", ms as f64 / 1_000.0),
        10..60 => format!("{seconds}s"),
        60..3_600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3_600, seconds / 60 % 60),
    }
}

pub(crate) fn age(then: Timestamp) -> String {
    match Timestamp::now().duration_since(then).as_mins() {
        ..1 => "just now".to_owned(),
        minutes @ ..60 => format!("{minutes}m ago"),
        minutes @ ..2_880 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1_440),
    }
}

/// An unknown price is never shown as zero.
pub(crate) fn cost(usd: Option<f64>) -> String {
    match usd {
        None => "unknown".to_owned(),
        Some(usd) if usd > 0.0 && usd < 0.005 => "<$0.01".to_owned(),
        Some(usd) => format!("${usd:.2}"),
    }
}

pub(crate) fn usage(spend: &Spend) -> String {
    let tokens = |count: u64| match count {
        0..1_000 => count.to_string(),
        1_000..1_000_000 => format!("{:.1}k", count as f64 / 1e3),
        _ => format!("{:.1}M", count as f64 / 1e6),
    };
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
