//! A PostgreSQL server of the tests' own.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::processes::{Server, free_port, wait_until};

const NOBODY: u32 = 65_534;

pub struct Postgres {
    port: u16,
    _server: Server,
    _data: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let (data, port, programs) = (tempfile::tempdir().unwrap(), free_port(), programs());
        let is_root = rustix::process::geteuid().is_root();
        if is_root {
            std::os::unix::fs::chown(data.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let command = |name: &str| {
            let mut command = Command::new(programs.join(name));
            command.env_clear().current_dir(data.path()).stdout(Stdio::null());
            // PostgreSQL refuses to run as root.
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };

        let made = command("initdb")
            .args(["-D", ".", "-U", "afk", "-A", "trust", "-E", "UTF8", "--no-sync"])
            .status()
            .unwrap();
        assert!(made.success(), "initdb failed");
        let port_text = port.to_string();
        let mut server = command("postgres");
        server
            .args(["-D", ".", "-h", "127.0.0.1", "-p", &port_text, "-k", "", "-F", "-N", "300"])
            .stderr(Stdio::null());
        let server = Server::start(&mut server, port);
        wait_until("PostgreSQL is ready", || {
            command("pg_isready")
                .args(["-h", "127.0.0.1", "-p", &port_text, "-U", "afk"])
                .status()
                .unwrap()
                .success()
        });
        Self { port, _server: server, _data: data }
    }

    /// The server's address, to which a database's name can be added.
    pub fn url(&self) -> String {
        format!("postgres://afk@127.0.0.1:{}", self.port)
    }
}

/// Debian keeps the server's programs off PATH.
fn programs() -> PathBuf {
    let on_path =
        which::which("initdb").ok().and_then(|path| Some(path.canonicalize().ok()?.parent()?.to_owned()));
    let versions = std::fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let packaged =
        versions.map(|version| version.path().join("bin")).filter(|bin| bin.join("initdb").exists()).max();
    on_path.or(packaged).expect("these tests need PostgreSQL's server programs, such as `initdb`")
}
