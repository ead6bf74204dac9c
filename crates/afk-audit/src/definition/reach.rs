//! Following the gate's commands through scripts to the tools and files that they come to.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use afk_protocol::Gate;

use super::formats;
use super::recipes::Used;
use super::shell::{self, Command};
use super::tools::{Entry, TAKE_ANY_NAME, TASK_RUNNERS, TEST_RUNNERS, TOOLS, Tool, names_a_version};
use crate::change;
use crate::paths::{self, fits_any};
use crate::suite::Selection;

const MOST_COMMANDS: usize = 20_000;
const MOST_ROOTS: usize = 100;

/// These run nothing of the project's, whatever they name.
const INERT: &str =
    "echo printf rm mkdir cp mv cat test [ which type grep sed pip pip3 apt* brew rustup git curl";
const SHELLS: &str = "sh bash zsh dash ksh source .";
const INTERPRETERS: &str = "python python3* pypy3 node tsx ts-node ruby perl php";
/// These take the program to run as their first plain argument.
const WRAPPERS: &str = "env exec time timeout nice cross-env xvfb-run uv poetry pipenv run bundle npx c8 nyc";
const SETTINGS_FLAGS: &str = "--config --config-file --rcfile --project --ignore-path";
const OTHER_PATH_FLAGS: &str = "--ignore* --exclude --cov -r --require";
/// These hold much else besides one tool's settings.
const SHARED_FILES: &str = "pyproject.toml setup.cfg tox.ini package.json";
/// In prose and code, these are more often plain words than the tools of the same name.
const AMBIGUOUS_NAMES: &str = "task next standard cross tap";

/// Which parts of one file define the gate.
#[derive(Default)]
pub(super) struct Watch {
    pub(super) is_whole: bool,
    /// Patterns for keys, as in the table of tools.
    pub(super) keys: BTreeSet<String>,
    pub(super) recipes: Option<Used>,
}

impl Watch {
    pub(super) fn takes(&self, key: &[String]) -> bool {
        self.is_whole && !names_a_version(key)
            || self.recipes.is_some()
            || self.keys.iter().any(|pattern| key.is_empty() || formats::covers(pattern, key))
    }
}

#[derive(Default)]
pub(crate) struct Reach {
    /// Files of the base that would tell more.
    pub(crate) unread: BTreeSet<String>,
    /// By name, with the directories in which each is run.
    pub(super) tools: BTreeMap<&'static str, BTreeSet<String>>,
    pub(super) files: BTreeMap<String, Watch>,
    roots: BTreeSet<String>,
}

impl Reach {
    /// `paths` are the base's, and `read` holds the contents of some.
    pub(crate) fn trace(gate: &Gate, paths: &BTreeSet<&str>, read: &BTreeMap<String, String>) -> Self {
        let mut tracer =
            Tracer { reach: Self::default(), paths, read, queue: Vec::new(), seen: HashSet::new() };
        for check in gate.commands() {
            tracer.push(&check.to_string(), "", None);
        }
        for _ in 0..MOST_COMMANDS {
            let Some((command, caller)) = tracer.queue.pop() else { break };
            tracer.command(&command, caller.as_deref());
        }
        tracer.reach
    }

    pub(crate) fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        selection.takes_any_name = self.tools.keys().any(|name| fits_any(TAKE_ANY_NAME, name));
        self.roots.iter().take(MOST_ROOTS).for_each(|root| selection.add_root(root));
        selection
    }
}

pub(super) struct Tracer<'a> {
    pub(super) reach: Reach,
    pub(super) paths: &'a BTreeSet<&'a str>,
    read: &'a BTreeMap<String, String>,
    /// Each command, with the script file that it stands in.
    queue: Vec<(Command, Option<String>)>,
    seen: HashSet<(String, String)>,
}

impl Tracer<'_> {
    pub(super) fn push(&mut self, text: &str, directory: &str, caller: Option<&str>) {
        if self.is_first(text, directory) {
            let commands = shell::commands(text, directory).into_iter();
            self.queue.extend(commands.map(|command| (command, caller.map(str::to_owned))));
        }
    }

    pub(super) fn is_first(&mut self, what: &str, place: &str) -> bool {
        self.seen.insert((what.to_owned(), place.to_owned()))
    }

    pub(super) fn text(&mut self, path: &str) -> Option<String> {
        if self.paths.contains(path) && !self.read.contains_key(path) {
            self.reach.unread.insert(path.to_owned());
        }
        self.read.get(path).map(|text| change::text(text.as_bytes()))
    }

    pub(super) fn watch(&mut self, path: &str) -> &mut Watch {
        self.reach.files.entry(path.to_owned()).or_default()
    }

    /// Any word may be the program, since there is no end to the wrappers that can stand before it.
    fn command(&mut self, Command { directory, words }: &Command, caller: Option<&str>) {
        let mut is_program = true;
        for (index, word) in words.iter().enumerate() {
            let (name, rest) = (paths::name(word), &words[index + 1..]);
            if is_program && fits_any(INERT, word) || index > 0 && matches!(name, "install" | "add") {
                return;
            }
            self.tool(name, directory, rest);
            match name {
                "npm" | "pnpm" | "yarn" | "bun" => self.package_manager(name, rest, directory),
                "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => self.scripts(rest, directory),
                "turbo" | "lerna" | "nx" => self.workspace_scripts(rest, directory),
                "concurrently" => self.concurrently(rest, directory),
                "make" | "gmake" | "just" => self.recipes(name == "just", rest, directory),
                "cargo" => self.cargo(rest, directory),
                "node" if rest.first().is_some_and(|first| first == "--run") => {
                    self.scripts(&rest[1..], directory)
                }
                _ if fits_any(SHELLS, name) && (is_program || name != ".") => {
                    self.interpreter(rest, directory, caller, true)
                }
                _ if fits_any(INTERPRETERS, name) => self.interpreter(rest, directory, caller, false),
                _ if is_program && word.contains('/') => self.script(word, directory, caller, false),
                _ => {}
            }
            is_program &= fits_any(WRAPPERS, name)
                || word.starts_with(|sign: char| sign == '-' || sign.is_ascii_digit())
                || word.contains('=');
        }
    }

    pub(super) fn tool(&mut self, word: &str, directory: &str, arguments: &[String]) {
        let word =
            if word == "node" && arguments.iter().any(|flag| flag == "--test") { "node-test" } else { word };
        if fits_any("python python3* unittest pytest tox nox", word) {
            self.reach.tools.entry("python").or_default().insert(directory.to_owned());
        }
        let Some(tool) = TOOLS.iter().find(|tool| fits_any(tool.programs, word)) else { return };
        self.arguments(tool, directory, arguments);
        if !self.reach.tools.entry(tool.name()).or_default().insert(directory.to_owned()) {
            return;
        }
        if fits_any(TASK_RUNNERS, tool.name()) || tool.name() == "pytest" {
            tool.settings.iter().for_each(|entry| self.settings(&Entry(entry), directory));
        }
    }

    /// Reads a tool's settings for the further tools and the test paths that they name.
    fn settings(&mut self, entry: &Entry, directory: &str) {
        let spellings = BTreeSet::from([entry.file().replace('*', ""), entry.file().replace('*', "a")]);
        for path in spellings.iter().map(|name| paths::join(directory, name)) {
            let Some(text) = self.text(&path) else { continue };
            for (key, value) in formats::read(&path, &text).into_iter().filter(|(key, _)| entry.takes(key)) {
                match key.last().map(String::as_str) {
                    Some("testpaths") => {
                        let roots = value.split_whitespace().map(|root| paths::join(directory, root));
                        self.reach.roots.extend(roots);
                    }
                    Some(_) => self.mentions(&value, directory),
                    None => self.mentions(&text, directory),
                }
            }
        }
    }

    /// Notes the settings files and the test paths that a tool is given.
    fn arguments(&mut self, tool: &Tool, directory: &str, arguments: &[String]) {
        let words = arguments.iter().flat_map(|word| word.splitn(2, '='));
        let mut flag = "";
        for word in words {
            let path = paths::join(directory, word);
            // To Prettier, `-c` means "check".
            let names_settings = fits_any(SETTINGS_FLAGS, flag) || flag == "-c" && tool.name() != "prettier";
            let names_tests = fits_any(TEST_RUNNERS, tool.name()) && !fits_any(OTHER_PATH_FLAGS, flag);
            if names_settings {
                self.watch(&path).is_whole |= !fits_any(SHARED_FILES, paths::name(word));
            } else if names_tests && !word.starts_with('-') {
                self.reach.roots.insert(path);
            }
            flag = word;
        }
    }

    /// For code that cannot be followed, every tool that it names is taken to be run.
    pub(super) fn mentions(&mut self, text: &str, directory: &str) {
        let words: BTreeSet<_> = text.split(|sign: char| !sign.is_alphanumeric() && sign != '-').collect();
        for word in words.into_iter().filter(|word| !fits_any(AMBIGUOUS_NAMES, word)) {
            self.tool(word, directory, &[]);
        }
    }

    fn cargo(&mut self, arguments: &[String], directory: &str) {
        let Some(subcommand) = arguments.iter().find(|word| !word.starts_with(['-', '+'])) else { return };
        self.tool(&format!("cargo-{subcommand}"), directory, &[]);
        for name in [".cargo/config.toml", ".cargo/config"] {
            let path = paths::join(directory, name);
            self.watch(&path).keys.insert(format!("alias/{subcommand}"));
            let settings = self.text(&path).map(|text| formats::read(&path, &text)).unwrap_or_default();
            if let Some(alias) = settings.get(&vec!["alias".to_owned(), subcommand.clone()]) {
                self.push(&format!("cargo {}", alias.replace('\n', " ")), directory, None);
            }
        }
        if subcommand == "xtask" {
            let sources =
                self.paths.iter().filter(|path| path.starts_with("xtask/") && path.ends_with(".rs"));
            for path in sources {
                let Some(text) = self.text(path) else { continue };
                self.watch(path).is_whole = true;
                self.mentions(&text.replace("\"fmt\"", "rustfmt"), directory);
            }
        }
    }
}
