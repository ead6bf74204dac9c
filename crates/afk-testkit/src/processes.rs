//! Watching the processes that a test started.

use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// For a condition outside this process, which has no event to wait on. Fails the test after a minute.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[derive(Clone, Debug)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    pub command: String,
}

/// Every live process. A zombie has ended, whatever its parent knows.
fn all() -> Vec<Process> {
    let listing = Command::new("ps")
        .args(["-A", "-o", "pid=,ppid=,stat=,args="])
        .output()
        .expect("these tests need `ps`");
    let parse = |line: &str| {
        let mut fields = line.split_whitespace();
        let (id, parent) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        (!fields.next()?.starts_with('Z')).then(|| Process {
            id,
            parent,
            command: fields.collect::<Vec<_>>().join(" "),
        })
    };
    String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
}

pub fn descendants(top: u32) -> Vec<Process> {
    let (all, mut found, mut parents) = (all(), Vec::new(), vec![top]);
    while let Some(parent) = parents.pop() {
        for child in all.iter().filter(|process| process.parent == parent) {
            parents.push(child.id);
            found.push(child.clone());
        }
    }
    found
}

pub fn wait_until_gone(processes: &[Process]) {
    let is_listed = |live: &Process| {
        processes.iter().any(|process| process.id == live.id && process.command == live.command)
    };
    wait_until(&format!("these have ended: {processes:?}"), || !all().iter().any(is_listed));
}

pub fn signal(id: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(id as i32).unwrap(), signal);
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A server that ends with the test that started it.
pub struct Server(pub Child);

impl Server {
    pub fn start(command: &mut Command, port: u16) -> Self {
        let mut server =
            Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")));
        wait_until(&format!("{command:?} listens"), || {
            assert!(server.0.try_wait().unwrap().is_none(), "{command:?} ended before it listened");
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        signal(self.0.id(), Signal::TERM);
        let _ = self.0.wait();
    }
}
