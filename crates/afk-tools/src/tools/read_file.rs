//! `read_file`: a text file a page at a time, or a whole image or PDF.

use std::ops::Range;
use std::path::PathBuf;

use afk_protocol::Product;
use afk_workspace::Search;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::attachment::is_media;
use crate::permissions::Need;
use crate::pipeline::MAX_RESULT_BYTES;
use crate::text_file::TextFile;

const DEFAULT_LINES: usize = 2_000;
const MAX_LINE_BYTES: usize = 4_000;

#[derive(Deserialize)]
pub(crate) struct ReadFile {
    path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &'static str = "read_file";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str = "Read a text file, image or PDF. Each line comes after its number and a tab, \
        which are not part of it.";
    const REQUIRED: &'static [&'static str] = &["path"];

    fn properties() -> Value {
        json!({
            "path": {"type": "string"},
            "offset": {"type": "integer", "description": "First line, from 1."},
            "limit": {"type": "integer", "description": "Number of lines."},
        })
    }

    fn need(&self) -> Need<'_> {
        Need::Read(&self.path)
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let bytes = existing(&context).await?;
        if is_media(&bytes) {
            let name = context.show(&context.path);
            let product = Some(Product::Attachment(context.intake.take(&name, bytes).await?));
            return Ok(Report { product, ..Report::success(format!("{name} follows.")) });
        }
        let text = TextFile::decode(&bytes)?.text;
        let total = text.lines().count();
        let first = self.offset.unwrap_or(1).saturating_sub(1);
        if first >= total && first > 0 {
            return Err(format!("The file has only {total} lines.").into());
        }

        let wanted = self.limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LINES);
        let page = numbered(&context, &text, first..first.saturating_add(wanted));
        let last = first + page.lines().count();
        let footer = match total {
            0 => "[The file is empty.]".to_owned(),
            _ if last < total => {
                format!("[Lines {}-{last} of {total}. Continue with offset {}.]", first + 1, last + 1)
            }
            _ => String::new(),
        };
        // A glance at the top of a file is no licence to replace all of it.
        let seen = context.seen_as(&bytes).filter(|_| last >= total);
        Ok(Report { footer, seen, ..Report::success(page) })
    }
}

/// As many of `lines`, counted from 0, as fit in one result.
pub(super) fn numbered(context: &Context<'_>, text: &str, lines: Range<usize>) -> String {
    let mut page = String::new();
    for (number, line) in text.lines().enumerate().take(lines.end).skip(lines.start) {
        let row = format!("{}\t{}\n", number + 1, context.clip(line, MAX_LINE_BYTES));
        if page.len() + row.len() > MAX_RESULT_BYTES - 1_000 {
            break;
        }
        page += &row;
    }
    page
}

/// The file's bytes, or a refusal that names files which may have been meant.
pub(super) async fn existing(context: &Context<'_>) -> Result<Vec<u8>, Refusal> {
    if let Some(bytes) = context.workspace.read(&context.path).await.map_err(context.cannot("read"))? {
        return Ok(bytes.into());
    }
    let name = context.path.file_name().unwrap_or_default().to_string_lossy();
    let search = Search {
        top: context.workspace.plan().root.clone(),
        glob: Some(name.into_owned()),
        query: None,
        skip: context.permissions.credential_stores().to_vec(),
        limit: 5,
    };
    let namesakes = context.workspace.search(search).await.unwrap_or_default().files;
    let advice = match namesakes.iter().map(|(path, _)| context.show(path)).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "Look for it with glob, or create it with write_file.".to_owned(),
        paths => format!("Files of that name: {paths}"),
    };
    Err(format!("{} does not exist. {advice}", context.show(&context.path)).into())
}
