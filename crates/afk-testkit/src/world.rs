//! A sealed place to run afk: a temporary home and repository, a dummy key and a scripted model.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;

use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use crate::processes::{self, Process};
use crate::{ScriptedModel, Terminal};

pub const DUMMY_KEY: &str = "sk-dummy-0123456789abcdefghij";

/// The full path of a program that a test needs.
pub fn program(name: &str) -> PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("this needs `{name}`, which is not on PATH"))
}

/// Clones share the same folders and model.
#[derive(Clone)]
pub struct World {
    pub model: Arc<ScriptedModel>,
    pub root: PathBuf,
    pub home: PathBuf,
    pub repo: PathBuf,
    /// All that a program started here sees of the environment.
    pub env: BTreeMap<String, OsString>,
    afk: PathBuf,
    _folder: Arc<TempDir>,
}

impl World {
    /// With a git identity, an empty repository on `main`, and the model reachable as `openai` and `anthropic`.
    pub fn new(afk: impl Into<PathBuf>) -> Self {
        let folder = tempfile::Builder::new().prefix("afk-world-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, model) = (root.join("home"), ScriptedModel::start());
        let mut world = Self {
            env: BTreeMap::from([
                ("HOME".to_owned(), home.clone().into()),
                ("PATH".to_owned(), "/usr/local/bin:/usr/bin:/bin".into()),
                ("LANG".to_owned(), "C.UTF-8".into()),
                ("GIT_CONFIG_NOSYSTEM".to_owned(), "1".into()),
                ("OPENAI_API_KEY".to_owned(), DUMMY_KEY.into()),
                ("OPENAI_BASE_URL".to_owned(), format!("{}/v1", model.url()).into()),
                ("ANTHROPIC_BASE_URL".to_owned(), model.url().into()),
            ]),
            repo: home.join("project"),
            model: Arc::new(model),
            afk: afk.into(),
            _folder: Arc::new(folder),
            root,
            home,
        };
        world.use_program("git");
        world.write("../.gitconfig", "[user]\nname = Test User\nemail = test@example.com\n");
        fs::create_dir_all(&world.repo).unwrap();
        world.git(&["init", "--quiet", "--initial-branch=main"]);
        world
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.insert(name.to_owned(), value.into());
    }

    /// Puts the folder of one of this machine's programs on PATH.
    pub fn use_program(&mut self, name: &str) {
        let folder = program(name).parent().unwrap().to_owned();
        let rest = std::env::split_paths(&self.env["PATH"]).filter(|other| *other != folder);
        self.set("PATH", std::env::join_paths([folder.clone()].into_iter().chain(rest)).unwrap());
    }

    /// Passes on how this machine finds its toolchains and package registries.
    pub fn use_toolchains(&mut self) {
        self.inherit(&["PATH", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION"]);
        self.inherit(&["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "PIP_CERT"]);
        self.inherit(&[
            "PIP_INDEX_URL",
            "NPM_CONFIG_REGISTRY",
            "HTTPS_PROXY",
            "NO_PROXY",
            "https_proxy",
            "no_proxy",
        ]);
    }

    /// Passes on those of these variables that are set here.
    pub fn inherit(&mut self, names: &[&str]) {
        self.env.extend(names.iter().filter_map(|name| Some(((*name).to_owned(), std::env::var_os(name)?))));
    }

    /// A path relative to the repository; `../` leads to the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.repo.join(path), |rest| self.home.join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(path, content)| self.write(path, content));
        let paths: Vec<&str> = files.iter().map(|(path, _)| *path).collect();
        self.git(&[&["add", "--all", "--"], &paths[..]].concat());
        self.git(&["commit", "--quiet", "--message", "Work by hand"]);
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        Finished::from(self.command("git").args(arguments).output().unwrap())
            .exits(0)
            .stdout
            .trim_end()
            .to_owned()
    }

    /// A command in the repository, with nothing of this machine's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.env).current_dir(&self.repo).stdin(Stdio::null());
        command
    }

    pub fn afk_command(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(&self.afk);
        command.args(arguments);
        command
    }

    pub fn afk(&self, arguments: &[&str]) -> Finished {
        self.afk_with_input(arguments, b"")
    }

    pub fn afk_with_input(&self, arguments: &[&str], input: &[u8]) -> Finished {
        let mut running = self.start(arguments);
        let _ = running.child().stdin.take().unwrap().write_all(input);
        running.finish()
    }

    pub fn on_terminal(&self, arguments: &[&str], columns: u16) -> Terminal {
        Terminal::start(self.afk_command(arguments), columns, 40)
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        let mut command = self.afk_command(arguments);
        Running(Some(
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        ))
    }
}

/// An afk process, which is killed if the test ends first.
pub struct Running(Option<Child>);

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn descendants(&mut self) -> Vec<Process> {
        processes::descendants(self.child().id())
    }

    pub fn signal(mut self, signal: Signal) -> Finished {
        processes::signal(self.child().id(), signal);
        self.finish()
    }

    pub fn finish(mut self) -> Finished {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    /// Absent after a fatal signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let is_said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(is_said, "missing {text:?}\n--- stdout\n{}--- stderr\n{}", self.stdout, self.stderr);
        self
    }

    /// All of standard output, as one document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}
