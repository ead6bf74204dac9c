//! A conversation as a file: Markdown, JSON, or a page that runs and fetches nothing.

use std::collections::HashMap;
use std::path::Path;

use afk_protocol::text::{cost, count, one_line, plain};
use afk_protocol::{
    Answer, Position, Product, Record, Request, SessionEvent, SessionId, Standing, TurnEnd, UserMessage,
};
use afk_session::{Conversation, lineage};
use afk_store::{Store, StoreError};
use pulldown_cmark::{Event, Options, Parser, Tag, html};
use serde_json::json;

const PAGE: &str = include_str!("export.html");
const EXTENSIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Json,
    Html,
}

impl Format {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }

    pub fn of_file(path: &Path) -> Self {
        path.extension().and_then(|ending| Self::named(ending.to_str()?)).unwrap_or(Self::Markdown)
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Json => "json",
            Self::Html => "html",
        }
    }
}

enum Entry {
    User(String),
    Agent(String),
    Output { heading: String, language: &'static str, text: String },
    Remark(String),
}

/// What was rewound is left out, and what was compacted is not.
pub async fn write(store: &Store, id: &SessionId, format: Format) -> Result<String, StoreError> {
    let standing = Conversation::read_standing(store, id).await?;
    let records = lineage::events(store, &Position { session: id.clone(), seq: standing.seq }, &[]).await?;
    let records: Vec<Record<SessionEvent>> = records.into_iter().map(|(_, record)| record).collect();
    let (title, model) = (one_line(standing.label(), 200), standing.model.as_deref().unwrap_or_default());
    let (turns, spent) = (count(standing.turns, "turn"), cost(standing.spend.cost_usd));
    let facts = format!("Session {id}, {}, {model}, {turns}, cost {spent}", standing.at.strftime("%F"));
    Ok(match format {
        Format::Json => {
            let mut document = summary(id, &standing);
            document["events"] = json!(records);
            format!("{document:#}\n")
        }
        Format::Markdown => {
            let blocks = entries(records).into_iter().map(|entry| markdown(&entry));
            let head = [format!("# {}", inert(&title).trim_end()), inert(&facts)];
            head.into_iter()
                .chain(blocks)
                .map(|block| plain(block.trim_end()).into_owned())
                .collect::<Vec<_>>()
                .join("\n\n")
                + "\n"
        }
        Format::Html => {
            let body: String = entries(records).iter().map(page_part).collect();
            let (head, foot) = PAGE.split_once("{body}").unwrap_or_default();
            format!(
                "{}<p class=remark>{}</p>\n{}{foot}",
                head.replace("{title}", &escaped(&title)),
                escaped(&facts),
                plain(&body)
            )
        }
    })
}

/// A session in JSON, without its events.
pub fn summary(id: &SessionId, standing: &Standing) -> serde_json::Value {
    json!({
        "sessionId": id,
        "name": standing.name,
        "title": standing.title,
        "workspace": standing.workspace.as_ref().map(|folder| folder.to_string_lossy()),
        "model": standing.model,
        "turns": standing.turns,
        "usage": standing.spend.usage,
        "costUsd": standing.spend.cost_usd,
        "updatedAt": standing.at,
    })
}

fn entries(records: Vec<Record<SessionEvent>>) -> Vec<Entry> {
    let user = |message: UserMessage| {
        let attached =
            message.attachments.iter().map(|attachment| format!("\n[attached {}]", attachment.name));
        Entry::User(message.text.clone() + &attached.collect::<String>())
    };
    let (mut entries, mut calls) = (Vec::new(), HashMap::new());
    for record in records {
        entries.push(match record.event {
            SessionEvent::UserMessage(message)
            | SessionEvent::Answered { answer: Answer::Reply(message), .. } => user(message),
            SessionEvent::Reply(reply) => {
                calls.extend(
                    reply.calls().map(|call| (call.id.clone(), format!("{} {}", call.name, call.subject()))),
                );
                match reply.text() {
                    text if text.trim().is_empty() => continue,
                    text => Entry::Agent(text),
                }
            }
            SessionEvent::ToolResult(result) => {
                let heading = calls.remove(&result.call).unwrap_or_default();
                match result.product {
                    Some(Product::Diff(diff)) => {
                        Entry::Output { heading, language: "diff", text: diff.hunks }
                    }
                    _ => Entry::Output { heading, language: "", text: result.output },
                }
            }
            SessionEvent::ShellRan { command, output, .. } => {
                Entry::Output { heading: format!("! {command}"), language: "", text: output }
            }
            SessionEvent::Asked {
                request: Request::Question { question: text } | Request::Plan { plan: text },
                ..
            } => Entry::Agent(text),
            SessionEvent::Asked { request, .. } => Entry::Remark(request.to_string()),
            SessionEvent::Answered { answer: Answer::Allow { .. }, .. } => {
                Entry::Remark("Approved.".to_owned())
            }
            SessionEvent::Answered { .. } => Entry::Remark("Declined.".to_owned()),
            SessionEvent::Compacted(_) => Entry::Remark("The conversation was compacted.".to_owned()),
            SessionEvent::TurnEnded { end: TurnEnd::Stopped } => Entry::Remark("Stopped.".to_owned()),
            SessionEvent::TurnEnded { end: TurnEnd::Failed { error } } => Entry::Remark(error),
            _ => continue,
        });
    }
    entries
}

fn markdown(entry: &Entry) -> String {
    match entry {
        Entry::User(text) => format!("## You\n\n{}", inert(text)),
        Entry::Agent(text) => format!("## afk\n\n{}", inert(text)),
        Entry::Remark(text) => format!("> {}", inert(&one_line(text, 400))),
        Entry::Output { heading, language, text } => {
            let fence = "`".repeat(longest_run(&format!("{heading}\n{text}"), '`').max(2) + 1);
            format!("{fence}{language}\n$ {heading}\n{}\n{fence}", text.trim_end())
        }
    }
}

fn longest_run(text: &str, mark: char) -> usize {
    text.split(|c| c != mark).map(str::len).max().unwrap_or(0)
}

/// The same Markdown, with its HTML as text, its images as links, and no code block left open.
fn inert(markdown: &str) -> String {
    let mut text = markdown.trim_end().to_owned();
    // What was inside HTML is read as Markdown once that is escaped, so it is looked at again.
    loop {
        let mut marks = Vec::new();
        for (event, range) in Parser::new_ext(&text, EXTENSIONS).into_offset_iter() {
            if matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })) {
                marks.extend(text[range.clone()].find(['<', '!']).map(|place| range.start + place));
            }
        }
        if marks.is_empty() {
            break;
        }
        marks.sort_unstable();
        let (mut escaped, mut done) = (String::new(), 0);
        for mark in marks {
            escaped.extend([&text[done..mark], if text[mark..].starts_with('<') { "&lt;" } else { "&#33;" }]);
            done = mark + 1;
        }
        text = escaped + &text[done..];
    }

    let probe = format!("{text}\n\n---");
    if Parser::new_ext(&probe, EXTENSIONS).last() != Some(Event::Rule) {
        let mark = text
            .lines()
            .rev()
            .map(str::trim_start)
            .find(|line| line.starts_with("```") || line.starts_with("~~~"));
        let mark = mark.and_then(|line| line.chars().next()).unwrap_or('`');
        text += &format!("\n{}", mark.to_string().repeat(longest_run(&text, mark)));
    }
    text
}

fn page_part(entry: &Entry) -> String {
    match entry {
        Entry::User(text) => format!("<p class=user>{}</p>\n", escaped(text)),
        Entry::Remark(text) => format!("<p class=remark>{}</p>\n", escaped(text)),
        Entry::Agent(text) => {
            let mut part = String::new();
            html::push_html(&mut part, Parser::new_ext(&inert(text), EXTENSIONS).map(without_odd_links));
            part
        }
        Entry::Output { heading, language, text } => {
            let line = |line: &str| match (*language, line.chars().next()) {
                ("diff", Some('+')) => format!("<ins>{}</ins>\n", escaped(line)),
                ("diff", Some('-')) => format!("<del>{}</del>\n", escaped(line)),
                _ => escaped(line) + "\n",
            };
            let lines: String = text.lines().map(line).collect();
            format!("<details><summary>{}</summary><pre>{lines}</pre></details>\n", escaped(heading))
        }
    }
}

/// A link such as `javascript:…` leads nowhere.
fn without_odd_links(mut event: Event<'_>) -> Event<'_> {
    if let Event::Start(Tag::Link { dest_url, .. }) = &mut event
        && !["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme))
    {
        *dest_url = "#".into();
    }
    event
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    html::push_html(&mut escaped, [Event::Text(text.into())].into_iter());
    escaped
}
