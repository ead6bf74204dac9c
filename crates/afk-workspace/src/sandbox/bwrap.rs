//! The bubblewrap backend: namespaces of its own, and a file system put together from mounts.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use afk_config::Grants;
use tokio::process::Command;

use super::rules::{Access, Rules};
use crate::warden::WARDEN;

pub(super) fn command(bwrap: &Path, afk: &Path, mut rules: Rules, grants: &Grants) -> io::Result<Command> {
    // A read-only mount does not stop a connection, so each socket that is still in view is covered.
    let granted: Vec<PathBuf> = grants.sockets.iter().filter_map(|path| path.canonicalize().ok()).collect();
    for socket in listening_sockets(&rules)
        .into_iter()
        .filter(|socket| !granted.iter().any(|top| socket.starts_with(top)))
    {
        rules.insert(socket, Access::Hidden);
    }

    let links = rules.hidden_links();
    // Unless the user has opened the real one, /tmp is the private temporary folder.
    if let Some(temp) =
        Path::new("/tmp").canonicalize().ok().filter(|temp| rules.access(temp) == Access::Hidden)
    {
        rules.insert(temp, Access::Scratch);
    }

    let mut command = Command::new(bwrap);
    // As process 1 the warden cannot be killed from inside, and when it exits the kernel ends the rest. There is
    // no --die-with-parent: the warden must outlive its owner for long enough to put guarded files back.
    command.args(["--unshare-pid", "--as-pid-1", "--unshare-ipc", "--new-session"]);
    // Root would otherwise keep the power to undo the mounts.
    command.args(["--cap-drop", "ALL"]);
    if !grants.has_network() {
        command.arg("--unshare-net");
    }
    let root = if rules.access(Path::new("/")) == Access::Write { "--bind" } else { "--ro-bind" };
    command.args([root, "/", "/", "--dev", "/dev", "--proc", "/proc"]);

    let mut emptied = Vec::new();
    for (path, access) in rules.changes().filter(|(path, _)| path.parent().is_some()) {
        match access {
            Access::Scratch => command.arg("--tmpfs").arg(path),
            Access::Hidden if path.is_dir() => {
                emptied.push(path);
                command.arg("--tmpfs").arg(path)
            }
            // A device cannot be opened on such a mount, so the file is unreadable rather than empty.
            Access::Hidden => command.args(["--ro-bind", "/dev/null"]).arg(path),
            Access::Read => command.arg("--ro-bind-try").args([path, path]),
            Access::Write if path.starts_with("/dev") => command.arg("--dev-bind").args([path, path]),
            Access::Write => command.arg("--bind").args([path, path]),
        };
    }
    for (link, target) in links {
        command.arg("--symlink").args([target, link]);
    }
    // Last, once the mount points inside them exist.
    for path in emptied {
        command.arg("--remount-ro").arg(path);
    }

    // The binary goes in as an open file, since it may be hidden inside or have been replaced on disk.
    command.stdout(File::open(afk)?).args(["--", "/proc/self/fd/1", WARDEN]);
    Ok(command)
}

fn listening_sockets(rules: &Rules) -> Vec<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let mut paths: Vec<&Path> =
        table.lines().filter_map(|row| Some(Path::new(&row[row.find(" /")? + 1..]))).collect();
    paths.sort_unstable();
    paths.dedup();

    let is_socket = |path: &PathBuf| path.metadata().is_ok_and(|metadata| metadata.file_type().is_socket());
    let in_view = |path: &Path| {
        rules.access(path) != Access::Hidden && !path.starts_with("/proc") && !path.starts_with("/dev")
    };
    let real = paths.into_iter().filter(|path| in_view(path)).filter_map(|path| path.canonicalize().ok());
    real.filter(|path| in_view(path) && is_socket(path)).collect()
}
