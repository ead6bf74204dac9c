//! The instructions that a project keeps for agents.

use std::fs::File;
use std::io::Read;
use std::path::Path;

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_FILE_BYTES: usize = 64 << 10;

/// Paragraphs for the system prompt: one for each folder from `root` down to `workdir` that has instructions.
pub(crate) fn load(root: &Path, workdir: &Path) -> Vec<String> {
    let mut folders: Vec<&Path> = workdir.ancestors().take_while(|folder| folder.starts_with(root)).collect();
    folders.reverse();
    let in_folder = |folder: &&Path| NAMES.iter().find_map(|name| read(root, &folder.join(name)));
    let mut paragraphs: Vec<String> = folders.iter().filter_map(in_folder).collect();
    if !paragraphs.is_empty() {
        let lead = "Follow the project's instructions below; later ones win. A folder that you work in \
            may have its own.";
        paragraphs.insert(0, lead.to_owned());
    }
    paragraphs
}

fn read(root: &Path, path: &Path) -> Option<String> {
    // This is read outside the sandbox, and a repository can hold a link to any of the user's files.
    let real = path.canonicalize().ok().filter(|real| real.starts_with(root) && real.is_file())?;
    let mut bytes = Vec::new();
    File::open(real).ok()?.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes).ok()?;

    let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
    let rest =
        if bytes.len() == MAX_FILE_BYTES { "\n[The file goes on. Read the rest yourself.]" } else { "" };
    let name = path.strip_prefix(root).ok()?.display();
    (!text.trim().is_empty())
        .then(|| format!("<instructions from=\"{name}\">\n{}{rest}\n</instructions>", text.trim()))
}
