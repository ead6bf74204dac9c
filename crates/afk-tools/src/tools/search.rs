//! `glob` and `grep`.

use std::path::{Path, PathBuf};

use afk_workspace::{Found, Query, Search};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

const MAX_FILES: usize = 400;
const MAX_LINES: usize = 200;
const MAX_LINE_BYTES: usize = 300;
const NOTHING: &str = "Nothing matches. Files that git ignores are skipped, unless `path` names them.";

#[derive(Deserialize)]
pub(crate) struct Glob {
    pattern: String,
    path: Option<PathBuf>,
}

impl Tool for Glob {
    const NAME: &'static str = "glob";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str =
        "List files by a pattern such as src/**/*.rs. One with no slash matches at any depth.";
    const REQUIRED: &'static [&'static str] = &["pattern"];

    fn properties() -> Value {
        json!({"pattern": {"type": "string"}, "path": {"type": "string", "description": "Folder to search."}})
    }

    fn need(&self) -> Need<'_> {
        Need::Read(self.path.as_deref().unwrap_or(Path::new(".")))
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let found = search(&context, Some(&self.pattern), None, MAX_FILES).await?;
        let paths: Vec<String> = found.files.iter().map(|(path, _)| context.show(path)).collect();
        Ok(report(paths, &found))
    }
}

#[derive(Deserialize)]
pub(crate) struct Grep {
    pattern: String,
    path: Option<PathBuf>,
    glob: Option<String>,
    ignore_case: Option<bool>,
    context: Option<usize>,
}

impl Tool for Grep {
    const NAME: &'static str = "grep";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str =
        "Search files for a regular expression, in ripgrep's syntax. Returns path:line:text.";
    const REQUIRED: &'static [&'static str] = &["pattern"];

    fn properties() -> Value {
        json!({
            "pattern": {"type": "string"},
            "path": {"type": "string", "description": "File or folder to search."},
            "glob": {"type": "string", "description": "Only files that match, such as *.ts."},
            "ignore_case": {"type": "boolean"},
            "context": {"type": "integer", "description": "Lines to show around each match."},
        })
    }

    fn need(&self) -> Need<'_> {
        Need::Read(self.path.as_deref().unwrap_or(Path::new(".")))
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let query = Query {
            regex: self.pattern,
            ignore_case: self.ignore_case == Some(true),
            context: self.context.unwrap_or(0).min(50),
        };
        let found = search(&context, self.glob.as_deref(), Some(query), MAX_LINES).await?;
        let mut rows = Vec::new();
        for (path, hits) in &found.files {
            for hit in hits {
                let mark = if hit.is_context { '-' } else { ':' };
                rows.push(format!(
                    "{}{mark}{}{mark}{}",
                    context.show(path),
                    hit.line,
                    context.clip(&hit.text, MAX_LINE_BYTES)
                ));
            }
        }
        Ok(report(rows, &found))
    }
}

async fn search(
    context: &Context<'_>,
    glob: Option<&str>,
    query: Option<Query>,
    limit: usize,
) -> Result<Found, Refusal> {
    let top = context.path.clone();
    let relative =
        |glob: &str| Path::new(glob).strip_prefix(&top).unwrap_or(Path::new(glob)).display().to_string();
    let glob = glob.filter(|glob| !glob.is_empty()).map(relative);
    let search = Search { glob, top, query, skip: context.permissions.credential_stores().to_vec(), limit };
    context.workspace.search(search).await.map_err(context.cannot("search"))
}

fn report(rows: Vec<String>, found: &Found) -> Report {
    let footer = match (found.is_partial, rows.is_empty()) {
        (true, _) => format!(
            "[Only the first {} results, from {} matching files. Narrow the search.]",
            rows.len(),
            found.total_files
        ),
        (false, true) => NOTHING.to_owned(),
        (false, false) => String::new(),
    };
    Report { footer, ..Report::success(rows.join("\n")) }
}
