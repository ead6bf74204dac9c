//! The files that a message names, as attachments.

use std::path::{Path, PathBuf};

use afk_protocol::Attachment;
use afk_protocol::text::size;
use afk_tools::attachment::{Intake, MAX_FILE_BYTES};

use crate::{DaemonError, LocalDaemon};

const MEDIA_ENDINGS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "pdf"];
pub(crate) const MOST_ATTACHED: usize = 20;
/// A longer file that is named with `@` is left for the agent to read as it sees fit.
const MAX_MENTIONED_BYTES: u64 = 64 << 10;

impl LocalDaemon {
    pub(crate) fn intake(&self) -> Intake {
        Intake { afk: self.afk.clone(), blobs: self.store.blobs().clone(), secrets: self.config.secrets() }
    }

    pub async fn attach(&self, paths: &[PathBuf]) -> Result<Vec<Attachment>, DaemonError> {
        if paths.len() > MOST_ATTACHED {
            return Err(DaemonError::refused(format!(
                "a message can hold {MOST_ATTACHED} attachments, and this has {}",
                paths.len()
            )));
        }
        let mut attachments = Vec::new();
        for path in paths {
            let refuse = |problem: String| {
                DaemonError::refused(format!("{} cannot be attached: {problem}", path.display()))
            };
            let metadata = path.metadata().map_err(|error| refuse(error.to_string()))?;
            if !metadata.is_file() {
                return Err(refuse("it is not a file".to_owned()));
            } else if metadata.len() > MAX_FILE_BYTES {
                return Err(refuse(format!("it is larger than the limit of {}", size(MAX_FILE_BYTES))));
            }
            let bytes = std::fs::read(path).map_err(|error| refuse(error.to_string()))?;
            let name =
                path.strip_prefix(&self.config.project.workdir).ok().or(path.file_name().map(Path::new));
            let taken = self.intake().take(&name.unwrap_or(path).to_string_lossy(), bytes).await;
            attachments.push(taken.map_err(DaemonError::Refused)?);
        }
        Ok(attachments)
    }

    /// An image or PDF is attached if it is named with `@`, by a full path as a terminal writes a dropped file, or
    /// alone. A text file is attached if it is named with `@` and lies in the project.
    pub(crate) async fn attach_mentioned(
        &self,
        text: &str,
        workdir: &Path,
    ) -> Result<Vec<Attachment>, DaemonError> {
        let is_media = |path: &Path| {
            path.extension()
                .is_some_and(|ending| MEDIA_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
        };
        let locate = |word: &str| {
            let file_url = url::Url::parse(word).ok().and_then(|url| url.to_file_path().ok());
            Some(file_url.unwrap_or_else(|| self.config.dirs.expand(Path::new(word), workdir)))
                .filter(|path| path.is_file())
        };
        let (mut media, mut texts) = (Vec::new(), Vec::new());
        let words = words(text);
        let alone = [Word { text: text.trim().to_owned(), is_marked: false }];
        for (place, Word { text: word, is_marked }) in alone.iter().chain(&words).enumerate() {
            let is_meant = *is_marked
                || place == 0
                || words.len() == 1
                || ["/", "~/", "./", "../", "file://"].iter().any(|start| word.starts_with(start));
            let spellings = [word, word.trim_end_matches(['.', ',', ';', ':', '?', '!', ')'])];
            let path = spellings
                .into_iter()
                .filter(|word| is_meant && (*is_marked || is_media(Path::new(word))))
                .find_map(locate);
            match path.filter(|path| !media.contains(path) && !texts.contains(path)) {
                Some(path) if is_media(&path) => media.push(path),
                Some(path) if self.is_short_and_ours(&path) && texts.len() < MOST_ATTACHED => {
                    texts.push(path)
                }
                None if *is_marked && is_media(Path::new(word)) && locate(word).is_none() => {
                    return Err(DaemonError::refused(format!(
                        "there is no file {word} to attach; leave out the @ to only name it"
                    )));
                }
                _ => {}
            }
        }

        let mut attachments = self.attach(&media).await?;
        for path in texts {
            // One that is not text after all is still named in the message.
            attachments.extend(self.attach(&[path]).await.unwrap_or_default());
        }
        Ok(attachments)
    }

    /// A link in the project can lead to any of the user's files.
    fn is_short_and_ours(&self, path: &Path) -> bool {
        let project = &self.config.project;
        path.canonicalize().is_ok_and(|real| real.starts_with(self.tree()) && !project.holds_home)
            && path.metadata().is_ok_and(|metadata| metadata.len() <= MAX_MENTIONED_BYTES)
    }
}

struct Word {
    text: String,
    /// It came after an `@`.
    is_marked: bool,
}

/// Split at spaces, except within quotes or after a backslash, which is how terminals write a dropped file.
fn words(mut text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    while let Some(start) = text.find(|c: char| !c.is_whitespace() && c != '(') {
        let is_marked = text[start..].starts_with('@');
        text = &text[start + usize::from(is_marked)..];
        let within_quotes = |quote: char| {
            let (quoted, rest) = text.strip_prefix(quote)?.split_once([quote, '\n'])?;
            Some((quoted.to_owned(), rest))
        };
        let (word, rest) = ['"', '\'', '`'].into_iter().find_map(within_quotes).unwrap_or_else(|| {
            let (mut word, mut characters) = (String::new(), text.chars());
            while let Some(c) = characters.next().filter(|c| !c.is_ascii_whitespace()) {
                word.extend(if c == '\\' { characters.next() } else { Some(c) });
            }
            (word, characters.as_str())
        });
        words.push(Word { text: word, is_marked });
        text = rest;
    }
    words
}
