//! `workspace_diff`: the work so far, as a patch.

use std::path::{Path, PathBuf};
use std::time::Duration;

use afk_protocol::{CommitId, Exit};
use afk_workspace::{Wait, shell};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Context, Refusal, Report, Tool};
use crate::Effect;
use crate::permissions::Need;

/// Takes the base and the path. It runs in the sandbox, since it uses a git directory that the agent can write,
/// and marks new files in a scratch index and object store, so that it also works where nothing else is writable.
const SCRIPT: &str = r#"
set -e
git_dir=$(git rev-parse --absolute-git-dir)
base=$(git rev-parse -q --verify "$0" || git hash-object -t tree /dev/null)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GIT_ALTERNATE_OBJECT_DIRECTORIES=$(git rev-parse --path-format=absolute --git-path objects)
export GIT_OBJECT_DIRECTORY=$scratch GIT_INDEX_FILE=$scratch/index GIT_LITERAL_PATHSPECS=1
[ ! -f "$git_dir/index" ] || cp -p "$git_dir/index" "$scratch/index"
git add --intent-to-add --ignore-errors -- "$1" 2>/dev/null || true
git diff --no-ext-diff --no-color --stat --patch "$base" -- "$1"
"#;

#[derive(Deserialize)]
pub(crate) struct WorkspaceDiff {
    path: Option<PathBuf>,
}

impl Tool for WorkspaceDiff {
    const NAME: &'static str = "workspace_diff";
    const EFFECT: Effect = Effect::Reads;
    const DESCRIPTION: &'static str = "Show all changes in the workspace as a patch, new files included.";
    const REQUIRED: &'static [&'static str] = &[];

    fn properties() -> Value {
        json!({"path": {"type": "string", "description": "Only this file or folder."}})
    }

    fn need(&self) -> Need<'_> {
        Need::ReadInProject(self.path.as_deref().unwrap_or(Path::new(".")))
    }

    async fn run(self, context: Context<'_>) -> Result<Report, Refusal> {
        let base = context.base.map_or("HEAD", CommitId::as_str).to_owned();
        let path = if self.path.is_some() { &context.path } else { &context.workspace.plan().root };
        let argv = [shell(SCRIPT), vec![base, path.to_string_lossy().into_owned()]].concat();
        let progress = context.workspace.run(argv, Wait::ThenKill(Duration::from_mins(2))).await?;

        let is_error = !progress.exit.is_some_and(Exit::is_success);
        let footer = if progress.output.head.is_empty() && !is_error { "No changes." } else { "" };
        Ok(Report { output: progress.output, footer: footer.to_owned(), is_error, ..Report::default() })
    }
}
