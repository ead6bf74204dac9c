//! Completing the paths that follow `@`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use afk_config::Dirs;
use ignore::WalkBuilder;
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher};

const MOST_OFFERED: usize = 50;
const MOST_LISTED: usize = 300_000;
/// A listing is used again while someone is still typing the same path.
const FRESH_FOR: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(crate) struct Paths {
    workdir: PathBuf,
    dirs: Dirs,
    listing: Arc<Mutex<Option<Listing>>>,
}

/// When it was last used, and every path in the project.
type Listing = (Instant, Vec<String>);

impl Paths {
    pub(crate) fn new(workdir: PathBuf, dirs: Dirs) -> Self {
        Self { workdir, dirs, listing: Arc::default() }
    }

    pub(crate) async fn complete(&self, typed: String) -> Vec<String> {
        let paths = self.clone();
        let is_elsewhere = typed.is_empty()
            || typed.starts_with(['/', '~'])
            || typed.starts_with("./")
            || typed.starts_with("../");
        let work = move || if is_elsewhere { paths.in_folder(&typed) } else { paths.in_project(&typed) };
        tokio::task::spawn_blocking(work).await.unwrap_or_default()
    }

    /// As a shell would complete it.
    fn in_folder(&self, typed: &str) -> Vec<String> {
        let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
        let entries =
            fs::read_dir(self.dirs.expand(Path::new(folder), &self.workdir)).into_iter().flatten().flatten();
        let offer = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let is_wanted = name.to_lowercase().starts_with(&start.to_lowercase())
                && name.starts_with('.') == start.starts_with('.');
            is_wanted.then(|| format!("{folder}{name}{}", if entry.path().is_dir() { "/" } else { "" }))
        };
        let mut offers: Vec<String> = entries.take(MOST_LISTED).filter_map(offer).collect();
        offers.sort();
        offers.truncate(MOST_OFFERED);
        offers
    }

    fn in_project(&self, typed: &str) -> Vec<String> {
        let mut listing = self.listing.lock().unwrap_or_else(PoisonError::into_inner);
        let paths = listing
            .take()
            .filter(|(used, _)| used.elapsed() < FRESH_FOR)
            .map_or_else(|| self.walk(), |(_, paths)| paths);

        let atom = Atom::new(typed, CaseMatching::Smart, Normalization::Smart, AtomKind::Fuzzy, false);
        let mut matches = atom.match_list(&paths, &mut Matcher::new(Config::DEFAULT.match_paths()));
        matches.sort_unstable_by_key(|(path, score)| (std::cmp::Reverse(*score), path.len(), *path));
        let offers = matches.into_iter().take(MOST_OFFERED).map(|(path, _)| path.clone()).collect();
        *listing = Some((Instant::now(), paths));
        offers
    }

    fn walk(&self) -> Vec<String> {
        let mut walk = WalkBuilder::new(&self.workdir);
        walk.hidden(false)
            .require_git(false)
            .git_global(false)
            .filter_entry(|entry| entry.file_name() != ".git");
        let name = |entry: ignore::DirEntry| {
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            Some(format!("{}{slash}", entry.path().strip_prefix(&self.workdir).ok()?.to_str()?))
        };
        walk.build().flatten().skip(1).take(MOST_LISTED).filter_map(name).collect()
    }
}
