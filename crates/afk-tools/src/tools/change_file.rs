//! `write_file` and `edit_file`. Neither overwrites a change that the model has not seen.

use std::path::PathBuf;
use std::time::Duration;

use afk_protocol::{ContentHash, Exit};
use afk_workspace::{Site, Wait, shell};
use serde::Deserialize;
use serde_json::{Value, json};

use super::read_file::{existing, numbered};
use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::edit::{Edit, Miss, Tolerance};
use crate::permissions::Need;
use crate::text_file::TextFile;

#[derive(Deserialize)]
pub(crate) struct WriteFile {
    path: PathBuf,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &'static str = "write_file";
    const EFFECT: Effect = Effect::Writes;
    const DESCRIPTION: &'static str = "Create a file, with its folders, or replace one that you have read.";
    const REQUIRED: &'static [&'static str] = &["path", "content"];

    fn properties() -> Value {
        json!({"path": {"type": "string"}, "content": {"type": "string"}})
    }

    fn need(&self) -> Need<'_> {
        Need::Write(&self.path)
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let name = context.show(&context.path);
        let before = context.workspace.read(&context.path).await.map_err(context.cannot("write"))?;
        let hash = before.as_deref().map(ContentHash::of);
        let file = before.as_deref().and_then(|bytes| TextFile::decode(bytes).ok());
        keep_secrets(&context, file.as_ref().map_or("", |file| &file.text), &self.content)?;
        let bytes = match &file {
            Some(file) => file.encode_like(&self.content)?,
            None => self.content.as_bytes().to_vec(),
        };

        if before.as_deref().is_some_and(|before| !before.is_empty() && before != bytes) {
            match context.seen.get(&context.path) {
                Some(seen) if Some(seen) == hash.as_ref() => {}
                Some(_) => {
                    return Err(format!("{name} has changed since you read it. Read it again first.").into());
                }
                None if is_recoverable(&context).await => {}
                None => {
                    return Err(format!(
                        "{name} holds uncommitted content that you have not read. Read all of it first."
                    )
                    .into());
                }
            }
        }
        let seen = context.seen_as(&bytes);
        context.workspace.write(&context.path, bytes, hash).await.map_err(context.cannot("write"))?;
        let verb = if before.is_some() { "Replaced" } else { "Created" };
        let product = context.diff(file.as_ref().map_or("", |file| &file.text), &self.content);
        Ok(Report { seen, product, ..Report::success(format!("{verb} {name}.")) })
    }
}

/// Whether overwriting the file unread would lose nobody's work.
async fn is_recoverable(context: &Context<'_>) -> bool {
    const IS_COMMITTED: &str =
        r#"cd "${0%/*}" && [ "$(git hash-object -- "$0")" = "$(git rev-parse "HEAD:./${0##*/}")" ]"#;
    if context.workspace.plan().site != Site::InPlace {
        return true;
    }
    // Git must not run outside the sandbox, in a repository whose settings an agent may have written.
    if context.workspace.plan().policy != context.workspaces.current().plan().policy {
        return false;
    }
    let argv = [shell(IS_COMMITTED), vec![context.path.to_string_lossy().into_owned()]].concat();
    let asked = context.workspace.run(argv, Wait::ThenKill(Duration::from_secs(30))).await;
    asked.is_ok_and(|progress| progress.exit.is_some_and(Exit::is_success) && progress.output.head.is_empty())
}

/// The model sees secrets masked, and would write a mask where the secret should be.
fn keep_secrets(context: &Context<'_>, old_text: &str, new_text: &str) -> Result<(), Refusal> {
    match context.secrets.masks().find(|mask| new_text.contains(mask) && !old_text.contains(mask)) {
        Some(mask) => {
            Err(format!("{mask} stands for a secret that you cannot see. Use edit_file around it.").into())
        }
        None => Ok(()),
    }
}

#[derive(Deserialize)]
pub(crate) struct EditFile {
    path: PathBuf,
    old_string: String,
    new_string: String,
    replace_all: Option<bool>,
}

impl Tool for EditFile {
    const NAME: &'static str = "edit_file";
    const EFFECT: Effect = Effect::Writes;
    const DESCRIPTION: &'static str = "Replace old_string with new_string in a file. Quote just enough to be unique, \
        or set replace_all. The file's line endings and encoding are kept.";
    const REQUIRED: &'static [&'static str] = &["path", "old_string", "new_string"];

    fn properties() -> Value {
        json!({
            "path": {"type": "string"},
            "old_string": {"type": "string"},
            "new_string": {"type": "string"},
            "replace_all": {"type": "boolean"},
        })
    }

    fn need(&self) -> Need<'_> {
        Need::Write(&self.path)
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        if self.old_string.is_empty() {
            return Err("old_string is empty. To create a file, use write_file.".into());
        }
        let name = context.show(&context.path);
        let before = existing(&context).await?;
        let (file, hash) = (TextFile::decode(&before)?, ContentHash::of(&before));
        keep_secrets(&context, &file.text, &self.new_string)?;

        // An exact quote proves that the model knows the text it replaces, whatever happened elsewhere in the file.
        let is_known = context.seen.get(&context.path).map(|seen| *seen == hash);
        let is_stale = is_known == Some(false);
        let tolerance = if is_stale { Tolerance::Exact } else { Tolerance::Loose };
        let edit = Edit {
            old: &self.old_string,
            new: &self.new_string,
            all: self.replace_all == Some(true),
            tolerance,
        };
        let staleness = if is_stale { " The file has changed since you read it." } else { "" };
        let edited = edit.apply(&file.text).map_err(|miss| explain(miss, &context, &file.text, staleness))?;
        if edited.text == file.text {
            return Err("That would change nothing: old_string and new_string are the same.".into());
        }

        let bytes = file.encode(&edited.text)?;
        let seen = context.seen_as(&bytes).filter(|_| is_known == Some(true));
        context.workspace.write(&context.path, bytes, Some(hash)).await.map_err(context.cannot("write"))?;
        let place = match edited.count {
            1 => format!("at line {}", edited.lines.start + 1),
            count => format!("in {count} places"),
        };
        let mut text = format!("Edited {name} {place}.{staleness}");
        if edited.tolerance == Tolerance::Loose {
            text += " Your spacing or quotes differed, and the file's were kept:\n";
            text += &numbered(&context, &edited.text, edited.lines);
        }
        Ok(Report { seen, product: context.diff(&file.text, &edited.text), ..Report::success(text) })
    }
}

fn explain(miss: Miss, context: &Context<'_>, text: &str, staleness: &str) -> Refusal {
    let name = context.show(&context.path);
    Refusal(match miss {
        Miss::NotFound(None) => {
            format!("old_string is not in {name}.{staleness} Read the file, and quote it exactly.")
        }
        Miss::NotFound(Some(lines)) => {
            let nearest = numbered(context, text, lines.start.saturating_sub(1)..lines.end + 1);
            format!("old_string is not in {name}.{staleness} The nearest match:\n{nearest}")
        }
        Miss::Ambiguous(lines, count) => {
            let lines: Vec<String> = lines.iter().map(|line| (line + 1).to_string()).collect();
            format!(
                "old_string matches {count} places in {name} (lines {}). Quote more around it, or quote it exactly \
                 and set replace_all.",
                lines.join(", ")
            )
        }
    })
}
