//! Keeping every descendant within reach, and ending them all.

use std::ffi::CStr;
use std::io;

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

/// Leaves the user's terminal, and on Linux adopts every orphan below, even one that calls `setsid`.
///
/// `name` leaves out "afk", so that `pkill afk` does not take away the process that cleans up.
pub(super) fn become_head(name: &CStr) -> io::Result<()> {
    // A group's leader cannot start a session, so it first steps into its parent's group, if that is still there.
    if process::setsid().is_err()
        && let Some(group) = process::getppid().filter(|parent| !parent.is_init()).and_then(group_of)
    {
        let _ = process::setpgid(None, Some(group)).and_then(|()| process::setsid());
    }
    #[cfg(target_os = "linux")]
    {
        process::set_child_subreaper(Some(process::getpid()))?;
        // Commands run as the same user, and could otherwise trace this process or take its socket.
        process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)?;
        rustix::thread::set_name(name)?;
    }
    #[cfg(not(target_os = "linux"))]
    let _ = name;
    Ok(())
}

#[expect(
    unsafe_code,
    reason = "rustix's call cannot return 0, which is a group that began outside this namespace"
)]
fn group_of(process: Pid) -> Option<Pid> {
    // SAFETY: it only takes and returns numbers.
    Pid::from_raw(unsafe { libc::getpgid(process.as_raw_pid()) }.max(0))
}

/// For a process that outlives the command which started it, before it opens anything. A pipe or a lock that it had
/// inherited would keep whoever ran that command waiting.
#[expect(unsafe_code, reason = "an inherited descriptor has no owner that could close it")]
pub fn leave_parent(name: &CStr) -> io::Result<()> {
    let number = |entry: std::fs::DirEntry| entry.file_name().to_str()?.parse().ok();
    let open: Vec<i32> = std::fs::read_dir("/dev/fd")?.flatten().filter_map(number).collect();
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > 2) {
        // SAFETY: nothing in this process has opened a file yet, so nothing refers to these.
        unsafe { libc::close(descriptor) };
    }
    become_head(name)
}

pub(super) fn has_children() -> bool {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    !matches!(process::waitid(WaitId::All, peek), Err(Errno::CHILD))
}

/// Kills children until none is left. Theirs are adopted as they die, and go in the next round.
pub(super) fn end_descendants() {
    while has_children() {
        let mut killed = false;
        for child in children() {
            let _ = process::kill_process_group(child, Signal::KILL);
            killed |= process::kill_process(child, Signal::KILL).is_ok();
        }
        // What is left belongs to another user, as after `sudo`.
        if !killed {
            return;
        }
        let _ = process::wait(WaitOptions::empty());
        while let Ok(Some(_)) = process::wait(WaitOptions::NOHANG) {}
    }
}

fn children() -> Vec<Pid> {
    let me = process::getpid();
    parents().into_iter().filter(|(_, parent)| *parent == me).map(|(pid, _)| pid).collect()
}

pub(super) fn descendants() -> Vec<Pid> {
    let (parents, mut family, mut next) = (parents(), vec![process::getpid()], 0);
    while let Some(above) = family.get(next).copied() {
        family.extend(parents.iter().filter(|(_, parent)| *parent == above).map(|(pid, _)| *pid));
        next += 1;
    }
    family.split_off(1)
}

/// Each process with its parent. Empty where there is no `/proc`; jobs are then ended by process group alone.
fn parents() -> Vec<(Pid, Pid)> {
    let read = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The fields are: pid (name) state parent. The name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        Some((pid, Pid::from_raw(stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?)?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}
