//! Finding files by name and lines by pattern, as git would see the tree.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use globset::{GlobBuilder, GlobSet};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use ignore::gitignore::GitignoreBuilder;
use ignore::{WalkBuilder, WalkState};

use crate::wire::{Found, Hit, Query, Search};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_LINE_BYTES: usize = 2_000;

/// `excludes` holds ignore rules beyond those in the tree.
pub(super) fn run(search: &Search, excludes: &str) -> io::Result<Found> {
    search.top.metadata()?;
    let glob = search.glob.as_deref().map(Pattern::new).transpose()?;
    let matcher = search.query.as_ref().map(compile_regex).transpose()?;
    let first = Mutex::new(First { limit: search.limit, ..First::default() });
    let deadline = Instant::now() + DEADLINE;

    let skip = search.skip.clone();
    let mut walk = WalkBuilder::new(&search.top);
    walk.hidden(false).require_git(false).git_global(false);
    let mut rules = GitignoreBuilder::new(&search.top);
    excludes.lines().for_each(|line| drop(rules.add_line(None, line)));
    let rules = rules.build().map_err(io::Error::other)?;
    walk.filter_entry(move |entry| {
        let is_excluded =
            rules.matched(entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir())).is_ignore();
        entry.file_name() != ".git" && !is_excluded && !skip.iter().any(|path| path == entry.path())
    });
    walk.build_parallel().run(|| {
        let (glob, matcher, first) = (&glob, &matcher, &first);
        let mut searcher = searcher(search.query.as_ref().map_or(0, |query| query.context));
        Box::new(move |entry| {
            let lock = || first.lock().unwrap_or_else(PoisonError::into_inner);
            if Instant::now() > deadline {
                lock().is_partial = true;
                return WalkState::Quit;
            }
            let Ok(entry) = entry else { return WalkState::Continue };
            // A link is listed but never read: it may lead out of what the caller was allowed.
            let is_wanted = entry
                .file_type()
                .is_some_and(|kind| kind.is_file() || kind.is_symlink() && matcher.is_none());
            if !is_wanted
                || glob.as_ref().is_some_and(|glob| !glob.matches(relative(entry.path(), &search.top)))
            {
                return WalkState::Continue;
            }
            let mut lines = Lines { hits: Vec::new(), limit: search.limit + 1 };
            if let Some(matcher) = matcher {
                let _ = searcher.search_path(matcher, entry.path(), &mut lines);
            }
            if matcher.is_none() || !lines.hits.is_empty() {
                lock().add(entry.into_path(), lines.hits);
            }
            WalkState::Continue
        })
    });
    Ok(first.into_inner().unwrap_or_else(PoisonError::into_inner).finish())
}

fn relative<'a>(path: &'a Path, top: &Path) -> &'a Path {
    path.strip_prefix(top).ok().filter(|rest| *rest != Path::new("")).unwrap_or(path)
}

/// As in `.gitignore`, a pattern with no slash matches at any depth, and `!` turns it round.
struct Pattern {
    globs: GlobSet,
    is_negated: bool,
}

impl Pattern {
    fn new(text: &str) -> io::Result<Self> {
        let pattern = text.trim_start_matches('!');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        let anchored = format!("{depth}{}", pattern.trim_start_matches("./"));
        // Web frameworks name folders `[id]`, so brackets are also tried as themselves.
        let literal = anchored.replace('[', "\\[").replace(']', "\\]");
        let compile = |glob: &String| GlobBuilder::new(glob).literal_separator(true).build();
        let globs =
            [anchored, literal].iter().map(compile).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        Ok(Self { globs: globs.map_err(io::Error::other)?, is_negated: text.starts_with('!') })
    }

    fn matches(&self, path: &Path) -> bool {
        self.globs.is_match(path) != self.is_negated
    }
}

fn compile_regex(query: &Query) -> io::Result<RegexMatcher> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(query.ignore_case).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
    builder.build(&query.regex).map_err(io::Error::other)
}

fn searcher(context: usize) -> Searcher {
    SearcherBuilder::new()
        .binary_detection(BinaryDetection::quit(0))
        .heap_limit(Some(16 << 20))
        .before_context(context)
        .after_context(context)
        .build()
}

struct Lines {
    hits: Vec<Hit>,
    limit: usize,
}

impl Lines {
    fn push(&mut self, line: Option<u64>, bytes: &[u8], is_context: bool) -> io::Result<bool> {
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_LINE_BYTES)]).trim_end().to_owned();
        self.hits.push(Hit { line: line.unwrap_or_default(), text, is_context });
        Ok(self.hits.len() < self.limit)
    }
}

impl Sink for Lines {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.push(found.line_number(), found.bytes(), false)
    }

    fn context(&mut self, _: &Searcher, near: &SinkContext<'_>) -> io::Result<bool> {
        self.push(near.line_number(), near.bytes(), true)
    }
}

/// The first `limit` results by path, whatever order the threads find them in.
#[derive(Default)]
struct First {
    files: BTreeMap<PathBuf, Vec<Hit>>,
    size: usize,
    limit: usize,
    total_files: u64,
    is_partial: bool,
}

impl First {
    fn add(&mut self, path: PathBuf, hits: Vec<Hit>) {
        self.total_files += 1;
        self.size += hits.len().max(1);
        self.files.insert(path, hits);
        while let Some(last) = self.files.last_entry()
            && self.size - last.get().len().max(1) >= self.limit
        {
            self.size -= last.remove().len().max(1);
            self.is_partial = true;
        }
    }

    fn finish(mut self) -> Found {
        if let (true, Some(mut last)) = (self.size > self.limit, self.files.last_entry()) {
            let kept = last.get().len() - (self.size - self.limit);
            last.get_mut().truncate(kept);
            self.is_partial = true;
        }
        Found {
            files: self.files.into_iter().collect(),
            total_files: self.total_files,
            is_partial: self.is_partial,
        }
    }
}
