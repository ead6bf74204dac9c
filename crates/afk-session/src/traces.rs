//! Telling the session's changes from those that someone else made meanwhile, by when each file last changed.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use afk_protocol::{Author, FileEdit, Version};
use afk_workspace::real_path;
use rustix::time::{ClockId, clock_gettime};

/// Files are stamped from this clock, which lags the exact one.
#[cfg(target_os = "linux")]
const FILE_CLOCK: ClockId = ClockId::RealtimeCoarse;
#[cfg(not(target_os = "linux"))]
const FILE_CLOCK: ClockId = ClockId::Realtime;

/// The most that it lags.
const CLOCK_LAG: Duration = Duration::from_millis(10);
/// Looking for someone else's changes costs a few milliseconds, which is not worth it between two quick steps.
const GAP_WORTH_A_LOOK: Duration = Duration::from_millis(100);

/// When the session's tools were at work, since a snapshot.
pub(crate) struct Traces {
    snapshot: SystemTime,
    /// The end of the last call that could write, or else the snapshot.
    quiet_since: SystemTime,
    commands: Vec<RangeInclusive<SystemTime>>,
    /// The stamp that a file tool left on each file.
    written: HashMap<PathBuf, SystemTime>,
}

/// A tool call that may change files, from its start.
pub(crate) struct Writing {
    started: SystemTime,
    /// Absent for a command, which may change any.
    file: Option<PathBuf>,
}

impl Writing {
    pub(crate) fn start(file: Option<PathBuf>) -> Self {
        let now = clock_gettime(FILE_CLOCK);
        Self { started: moment(now.tv_sec, now.tv_nsec), file }
    }
}

impl Traces {
    pub(crate) fn since(snapshot: SystemTime) -> Self {
        Self { snapshot, quiet_since: snapshot, commands: Vec::new(), written: HashMap::new() }
    }

    pub(crate) fn add(&mut self, writing: Writing, has_written: bool) {
        self.quiet_since = SystemTime::now();
        match writing.file.map(real_path) {
            Some(file) => {
                self.written.extend(stamp(&file).filter(|_| has_written).map(|stamp| (file, stamp)))
            }
            None => self.commands.push(writing.started..=self.quiet_since),
        }
    }

    pub(crate) fn has_been_quiet(&self) -> bool {
        self.quiet_since.elapsed().is_ok_and(|quiet| quiet > GAP_WORTH_A_LOOK)
    }

    /// Whether the file has changed while no tool was at work. For one that is gone, its folder tells.
    pub(crate) fn is_foreign(&self, path: &Path) -> bool {
        match stamp(path) {
            Some(stamp) => stamp > self.snapshot && !self.is_ours(path, stamp),
            None => path.ancestors().find_map(stamp).is_some_and(|stamp| stamp > self.quiet_since),
        }
    }

    fn is_ours(&self, path: &Path, stamp: SystemTime) -> bool {
        // Some file systems keep only whole seconds.
        let is_whole =
            stamp.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() == 0);
        let latest = if is_whole { stamp + Duration::from_secs(1) } else { stamp };
        let covers = |span: &RangeInclusive<SystemTime>| *span.start() <= latest && stamp <= *span.end();
        self.written.get(path) == Some(&stamp) || self.commands.iter().any(covers)
    }

    pub(crate) fn attribute(&self, edits: &mut [FileEdit], root: &Path) {
        for edit in edits.iter_mut() {
            let path = root.join(&edit.path);
            edit.by = match stamp(&path) {
                Some(stamp) if self.is_ours(&path, stamp) => Author::Session,
                Some(_) if !self.written.contains_key(&path) => Author::Other,
                None if self.commands.is_empty() && !self.written.contains_key(&path) => Author::Other,
                None if !self.is_foreign(&path) => Author::Session,
                _ => Author::Both,
            };
        }

        // A file that is new to the snapshots but not to the disk was renamed, or else was ignored until now.
        // Deleting one of those as if it were new would lose the only copy.
        let deleted: Vec<Version> =
            edits.iter().filter(|edit| edit.after.is_none()).filter_map(|edit| edit.before.clone()).collect();
        let is_old = |edit: &&mut FileEdit| {
            let born = || root.join(&edit.path).symlink_metadata().and_then(|file| file.created());
            edit.by == Author::Session
                && edit.before.is_none()
                && born().is_ok_and(|born| born + CLOCK_LAG < self.snapshot)
        };
        let old: Vec<&mut FileEdit> = edits.iter_mut().filter(is_old).collect();
        if old.len() > deleted.len() {
            let renamed: HashSet<&str> = deleted.iter().map(Version::object).collect();
            let is_unexplained = |edit: &&mut FileEdit| {
                !edit.after.as_ref().is_some_and(|after| renamed.contains(after.object()))
            };
            old.into_iter().filter(is_unexplained).for_each(|edit| edit.by = Author::Both);
        }
    }
}

/// When the file last changed in any way. Unlike its modification time, no program can set this.
fn stamp(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok().map(|metadata| moment(metadata.ctime(), metadata.ctime_nsec()))
}

fn moment(seconds: i64, nanoseconds: i64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32)
}
