//! The processes of the racer at hand: all in this PID namespace but its first and this one.

use std::fs;

use afk_testkit::processes::{signal, wait_until};
use rustix::process::Signal;

/// The kernel's flag for a process that has forked and not yet started a program.
const FORKED_NO_EXEC: u64 = 0x40;

fn racers_processes() -> impl Iterator<Item = u32> {
    let names = fs::read_dir("/proc").into_iter().flatten().flatten();
    names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(|id| *id > std::process::id())
}

/// In megabytes of proportional set size, so that pages which the processes share count once.
pub(super) fn in_use() -> f64 {
    racers_processes().map(of).sum()
}

pub(super) fn of(id: u32) -> f64 {
    let kilobytes = || {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let flags: u64 = stat.rsplit_once(')')?.1.split_whitespace().nth(6)?.parse().ok()?;
        // Such a process may be borrowing its parent's memory, and reports all of it.
        let usage = fs::read_to_string(format!("/proc/{id}/smaps_rollup"))
            .ok()
            .filter(|_| flags & FORKED_NO_EXEC == 0)?;
        usage
            .lines()
            .find_map(|line| line.strip_prefix("Pss:")?.split_whitespace().next()?.parse::<f64>().ok())
    };
    kilobytes().unwrap_or(0.0) * 1024.0 / 1e6
}

/// Milliseconds on a processor so far, over every thread.
pub(super) fn processor_ms() -> f64 {
    let threads = racers_processes()
        .flat_map(|id| fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten());
    let nanoseconds = |thread: fs::DirEntry| {
        fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    threads.filter_map(nanoseconds).sum::<f64>() / 1e6
}

/// Some peers leave a daemon behind, which would count against the next.
pub(super) fn end_leftovers() {
    wait_until("the racer's processes have ended", || {
        racers_processes().map(|id| signal(id, Signal::KILL)).count() == 0
    });
}

/// Of afk's own processes and its sandbox, without the runtime that it drives.
pub(super) fn of_afk() -> f64 {
    let name = |id: &u32| fs::read_to_string(format!("/proc/{id}/comm")).unwrap_or_default();
    racers_processes()
        .filter(|id| ["afk", "bwrap", "keeper", "warden"].contains(&name(id).trim()))
        .map(of)
        .sum()
}
