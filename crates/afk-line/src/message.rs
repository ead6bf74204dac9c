//! A commit message from the agent's own summary.

use afk_protocol::{Attribution, Identity};

use crate::Run;

const SUBJECT_WIDTH: usize = 72;
const MAX_BODY_CHARS: usize = 6_000;

/// With no usable subject in the summary, keeps the last candidate's message, or starts from the task.
pub(crate) fn for_commit(run: &Run, summary: &str) -> String {
    let Identity { name, email } = Identity::afk();
    let trailer = match run.spec.attribution {
        Attribution::Trailer => format!("Afk-Run: {}", run.id),
        Attribution::CoAuthor => format!("Afk-Run: {}\nCo-authored-by: {name} <{email}>", run.id),
        Attribution::None => String::new(),
    };
    if let Some(given) = &run.spec.message {
        return with_trailer(given, &trailer);
    }
    let lines = plain_lines(summary);
    let (subject, body) = match (lines.split_first().filter(|(first, _)| is_subject(first)), &run.candidate) {
        (Some((first, rest)), _) => (tidy(first), rest.to_vec()),
        (None, Some(earlier)) if run.proof.is_some() || lines.is_empty() => return earlier.message.clone(),
        (None, _) => {
            let task = plain_lines(&run.spec.task);
            (shorten(&tidy(task.first().map_or("", String::as_str))), lines)
        }
    };

    // Indented lines are code or output, whose breaks matter.
    let wrap = |line: &String| match line.starts_with([' ', '\t']) {
        true => line.clone(),
        false => {
            let hang = if line.starts_with("- ") || line.starts_with("* ") { "  " } else { "" };
            let options = textwrap::Options::new(SUBJECT_WIDTH).break_words(false).subsequent_indent(hang);
            textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
        }
    };
    let body: String =
        body.iter().map(wrap).collect::<Vec<_>>().join("\n").chars().take(MAX_BODY_CHARS).collect();
    let body = if body.split_whitespace().count() > 2 { body.trim_matches('\n') } else { "" };
    let subject = if subject.is_empty() { "Make the requested change" } else { &subject };
    [subject, body, &trailer].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
        + "\n"
}

/// A message that was written by hand stays as it is. Git reads trailers from the last paragraph only.
fn with_trailer(message: &str, trailer: &str) -> String {
    let kept: Vec<&str> = message.lines().filter(|line| !names_a_run(line)).collect();
    let message = kept.join("\n");
    let is_trailer = |line: &str| line.split_once(": ").is_some_and(|(key, _)| !key.contains(' '));
    let has_trailers =
        message.trim_end().rsplit_once("\n\n").is_some_and(|(_, last)| last.lines().all(is_trailer));
    let gap = if has_trailers { "\n" } else { "\n\n" };
    format!("{}{gap}{trailer}", message.trim_end()).trim_end().to_owned() + "\n"
}

fn names_a_run(line: &str) -> bool {
    line.to_lowercase().starts_with("afk-run:")
}

/// The task of a run whose work is done is the message that the user gave it.
pub(crate) fn for_handed_in(run: &Run) -> String {
    let task = &run.spec.task;
    for_commit(run, if task.contains('\n') || task.chars().count() > SUBJECT_WIDTH { task } else { "" })
}

/// Without control characters, code fences, leading blank lines, or a trailer that would name another run.
fn plain_lines(text: &str) -> Vec<String> {
    let lines = text.lines().map(|line| line.trim_end().replace(|c: char| c.is_control() && c != '\t', ""));
    let kept = lines.filter(|line| !line.starts_with("```") && !names_a_run(line));
    kept.skip_while(|line| line.is_empty()).collect()
}

/// Not "Done.", a paragraph, a lead-in, or a remark in the first person.
fn is_subject(line: &str) -> bool {
    let line = tidy(line);
    let first_word = line.split([' ', '\'', '\u{2019}', ',', '!']).next().unwrap_or_default().to_lowercase();
    let is_chatter =
        ["i", "done", "all", "here", "great", "perfect", "sure", "okay", "ok"].contains(&first_word.as_str());
    let is_phrase = line.contains(' ') || !line.is_ascii();
    is_phrase && line.chars().count() <= SUBJECT_WIDTH && !line.ends_with([':', '?']) && !is_chatter
}

fn tidy(line: &str) -> String {
    line.trim_start_matches(['#', ' ', '\t']).trim_matches('*').trim_end_matches('.').trim().to_owned()
}

fn shorten(line: &str) -> String {
    let sentence = line.split(". ").next().unwrap_or(line);
    if sentence.chars().count() <= SUBJECT_WIDTH {
        return sentence.to_owned();
    }
    let start: String = sentence.chars().take(SUBJECT_WIDTH - 3).collect();
    format!("{}...", start.rsplit_once(' ').map_or(start.as_str(), |(words, _)| words))
}
