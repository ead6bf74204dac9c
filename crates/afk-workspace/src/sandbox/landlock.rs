//! The Landlock backend, which needs nothing installed and no user namespaces.
//!
//! Landlock only grants, and a grant covers everything below it. So a folder with something hidden inside is
//! granted entry by entry. Seccomp fills in where the kernel's Landlock is too old.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::rules::{Access, Rules};

/// The newest version whose rights this module has been written for.
const KNOWN: ABI = ABI::V9;

/// Not `/dev/pts`, which holds the user's other terminals.
const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/shm"];

fn required() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn has(right: AccessFs) -> bool {
    required().handle_access(right).is_ok()
}

/// Before this right, no file could be moved between folders, and few builds would work.
pub(super) fn is_usable() -> bool {
    has(AccessFs::Refer)
}

fn has_scopes() -> bool {
    required().scope(Scope::Signal | Scope::AbstractUnixSocket).is_ok()
}

pub(super) fn gaps_under_bwrap() -> Vec<&'static str> {
    let mut gaps =
        vec!["A socket that is created later, outside /run, /tmp and your dot-folders, can be reached."];
    if !has_scopes() {
        gaps.push("With the network on, abstract Unix sockets (X11) can be reached. Linux 6.12 closes this.");
    }
    gaps
}

pub(super) fn gaps() -> Vec<&'static str> {
    let mut gaps = vec![
        ".git/hooks is not read-only; it is checked and restored after each command.",
        "Names in hidden folders, and other processes' command lines, can be listed.",
        "The mode and times of your files outside the workspace can be changed.",
        "/dev/shm is shared, /tmp is closed (commands must use $TMPDIR), and no terminal can be opened.",
        "Cargo fails below your home folder while ~/.cargo/config.toml holds a token; move it to credentials.toml.",
        "With network \"none\", loopback is closed too.",
    ];
    if !has(AccessFs::ResolveUnix) {
        gaps.push("Unix sockets are all closed, or all open once runtime.sandbox.sockets names one.");
    }
    if !has_scopes() {
        gaps.push("Your other processes can be signalled. Linux 6.12 closes this.");
    }
    if !has(AccessFs::Truncate) {
        gaps.push("A readable file outside the workspace can be emptied. Linux 6.2 closes this.");
    }
    gaps
}

/// Does nothing on a kernel that cannot do it.
pub(super) fn close_abstract_sockets() -> io::Result<()> {
    let restrict = || Ruleset::default().scope(Scope::AbstractUnixSocket)?.create()?.restrict_self();
    restrict().map(drop).map_err(io::Error::other)
}

pub(super) fn confine(rules: &Rules, has_network: bool, has_sockets: bool) -> io::Result<()> {
    if !is_usable() {
        return Err(io::Error::other("this kernel has no Landlock, or one from before Linux 5.19"));
    }
    let mut rules = rules.clone();
    rules.insert("/dev".into(), Access::Hidden);
    DEVICES.iter().for_each(|device| rules.set(Path::new(device), Access::Write));
    let (readable, writable) = (granted(&rules, Access::Read), granted(&rules, Access::Write));

    let restrict = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(KNOWN))?
            .scope(Scope::Signal | Scope::AbstractUnixSocket)?
            .create()?
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(KNOWN)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(KNOWN)))?
            .restrict_self()
    };
    restrict().map_err(io::Error::other)?;

    // With no new privileges allowed, root does not get these back when it starts a program.
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    close_sockets(has_network, has_sockets || has(AccessFs::ResolveUnix)).map_err(io::Error::other)
}

/// The paths that together cover everything with `access`, and nothing that is hidden.
fn granted(rules: &Rules, access: Access) -> Vec<PathBuf> {
    let changes: Vec<(&Path, Access)> = rules.changes().collect();
    let hides_something =
        |folder: &Path| changes.iter().any(|(path, to)| *to == Access::Hidden && path.starts_with(folder));

    let tops = changes.iter().map(|(path, _)| path.to_path_buf()).chain([PathBuf::from("/")]);
    let mut pending: Vec<PathBuf> = tops.collect();
    let mut granted = Vec::new();
    while let Some(path) = pending.pop() {
        if rules.access(&path) != access {
            continue;
        }
        if !hides_something(&path) {
            granted.push(path);
            continue;
        }
        // A rule on a link would apply to its target.
        let entries = std::fs::read_dir(&path).into_iter().flatten().flatten();
        pending.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
                .map(|entry| entry.path()),
        );
    }
    granted
}

/// Refuses to make the kinds of socket that Landlock cannot police. A connected pair is always allowed.
fn close_sockets(allow_network: bool, allow_unix: bool) -> Result<(), seccompiler::Error> {
    let family = |comparison| {
        SeccompRule::new(vec![SeccompCondition::new(
            0,
            SeccompCmpArgLen::Dword,
            comparison,
            libc::AF_UNIX as u64,
        )?])
    };
    let refused = match (allow_network, allow_unix) {
        (true, true) => return Ok(()),
        (true, false) => vec![family(SeccompCmpOp::Eq)?],
        (false, true) => vec![family(SeccompCmpOp::Ne)?],
        (false, false) => Vec::new(),
    };
    // io_uring makes sockets without the system call, and x86-64 has a second number for each call.
    let mut calls = BTreeMap::from([(libc::SYS_socket, refused), (libc::SYS_io_uring_setup, Vec::new())]);
    if cfg!(target_arch = "x86_64") {
        calls.extend(
            [libc::SYS_socket, libc::SYS_io_uring_setup].map(|call| (call | 0x4000_0000, Vec::new())),
        );
    }
    let denied = SeccompAction::Errno(libc::EACCES as u32);
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, denied, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

#[cfg(test)]
mod tests {
    use std::net::UdpSocket;
    use std::os::unix::net::UnixDatagram;

    use super::close_sockets;

    /// Newer kernels never take the Unix branches, so they are tried here, each on a thread of its own.
    #[test]
    fn seccomp_closes_exactly_the_kinds_of_socket_that_it_is_asked_to() {
        for (network, unix) in [(true, false), (false, true), (false, false)] {
            let confined = move || {
                close_sockets(network, unix).unwrap();
                (
                    UdpSocket::bind("127.0.0.1:0").is_ok(),
                    UnixDatagram::unbound().is_ok(),
                    UnixDatagram::pair().is_ok(),
                )
            };
            assert_eq!(std::thread::spawn(confined).join().unwrap(), (network, unix, true));
        }
    }
}
