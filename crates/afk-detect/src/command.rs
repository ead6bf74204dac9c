//! What a line of shell would do, judged by its words.

use std::fmt;

use crate::folder::file_name;

const WATCH_FLAGS: &[&str] = &["--watch", "--watchAll", "--watch=true", "--watchAll=true", "--ui", "--open"];
const REWRITE_FLAGS: &[&str] = &[
    "--fix",
    "--write",
    "--apply",
    "--apply-unsafe",
    "--in-place",
    "--updateSnapshot",
    "--update-snapshots",
];
const DRY_FLAGS: &[&str] = &["--check", "--check-only", "--diff", "--dry-run"];

/// Why a command has no place in a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    Rewrites,
    NeverEnds,
    Deploys,
    Placeholder,
    InstallsGlobally,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rewrites => "it rewrites files",
            Self::NeverEnds => "it watches or starts a server",
            Self::Deploys => "it deploys or publishes",
            Self::Placeholder => "it is a placeholder",
            Self::InstallsGlobally => "it installs outside the checkout",
        })
    }
}

/// One program with its arguments. Launchers such as `npx` stay in, so a tool is looked for in every word.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Command {
    pub(crate) words: Vec<String>,
}

impl Command {
    pub(crate) fn split(script: &str) -> Vec<Self> {
        let script = script.replace("\r\n", "\n").replace("\\\n", " ");
        let mut commands = Vec::new();
        for line in script.lines() {
            let subshell = line.trim().strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
            let line = subshell.unwrap_or(line).replace("&&", " && ").replace("; ", " ; ");
            let words =
                shlex::split(&line).unwrap_or_else(|| line.split_whitespace().map(Into::into).collect());
            let parts = words.split(|word| matches!(word.as_str(), "&&" | "||" | ";" | "|" | "&"));
            commands.extend(parts.filter(|part| !part.is_empty()).map(|part| Self { words: part.to_vec() }));
        }
        commands
    }

    /// The words after `program`, if the command names it.
    pub(crate) fn after(&self, program: &str) -> Option<&[String]> {
        let is_program = |word: &String| file_name(word).split('@').next() == Some(program);
        Some(&self.words[self.words.iter().position(is_program)? + 1..])
    }

    /// Takes a program, or a program and its subcommand, such as "cargo test".
    pub(crate) fn runs(&self, tool: &str) -> bool {
        match tool.split_once(' ') {
            None => self.after(tool).is_some(),
            Some((program, wanted)) => {
                let mut arguments = self.after(program).into_iter().flatten();
                arguments.find(|word| !word.starts_with(['-', '+'])).is_some_and(|word| word == wanted)
            }
        }
    }

    pub(crate) fn runs_any(&self, tools: &[&str]) -> bool {
        tools.iter().any(|tool| self.runs(tool))
    }

    pub(crate) fn has(&self, flags: &[&str]) -> bool {
        self.words.iter().any(|word| flags.contains(&word.as_str()))
    }

    /// Whether it proves nothing, whatever becomes of the code.
    pub(crate) fn is_idle(&self) -> bool {
        self.words
            .first()
            .is_none_or(|first| ["echo", "printf", "exit", "true", ":", "cd"].contains(&&**first))
    }

    /// A name under which two spellings of one job compare equal.
    pub(crate) fn native_tool(&self) -> Option<String> {
        let cargo = ["cargo build", "cargo fmt", "cargo clippy", "cargo test"];
        let others = ["go build", "go vet", "go test", "pytest", "mypy", "ruff check", "ruff format"];
        let is_install = self.has(&["install", "sync"]);
        cargo.into_iter().chain(others).find(|tool| !is_install && self.runs(tool)).map(str::to_owned)
    }

    pub(crate) fn hazard(&self) -> Option<Hazard> {
        if self.is_idle() {
            None
        } else if self.deploys() {
            Some(Hazard::Deploys)
        } else if self.never_ends() {
            Some(Hazard::NeverEnds)
        } else if self.runs("sudo") || self.has(&["install", "i", "add"]) && self.has(&["-g", "--global"]) {
            Some(Hazard::InstallsGlobally)
        } else {
            self.rewrites().then_some(Hazard::Rewrites)
        }
    }

    fn deploys(&self) -> bool {
        let tools = ["gh-pages", "semantic-release", "release-it", "git push", "docker push", "twine upload"];
        let deploys = self.has(&["deploy", "publish"]) || self.runs("vercel") && self.has(&["--prod"]);
        (deploys || self.runs_any(&tools)) && !self.has(&["--dry-run"])
    }

    fn never_ends(&self) -> bool {
        let watchers =
            ["nodemon", "watchexec", "ptw", "vitest watch", "vitest dev", "tsx watch", "cargo watch"];
        let servers =
            ["vite dev", "vite serve", "vite preview", "next dev", "next start", "nuxt dev", "astro dev"];
        let more_servers = ["ng serve", "webpack serve", "webpack-dev-server", "cypress open", "runserver"];
        // For jest and npm, `-w` means workers and a workspace.
        let short_flag =
            self.has(&["-w"]) && self.runs_any(&["tsc", "rollup", "mocha", "vitest", "ava", "webpack"]);
        let is_known = [&watchers[..], &servers, &more_servers].iter().any(|tools| self.runs_any(tools));
        self.is_on(WATCH_FLAGS) || short_flag || is_known || self.words == ["vite"]
    }

    fn rewrites(&self) -> bool {
        let by_default = [
            "cargo fmt",
            "black",
            "isort",
            "ruff format",
            "go fmt",
            "dprint fmt",
            "deno fmt",
            "oxfmt",
            "vp fmt",
            "lint-staged",
        ];
        let by_flag = self.has(&["-w"])
            && self.runs_any(&["prettier", "gofmt", "goimports", "gofumpt", "shfmt"])
            || self.has(&["-u", "--update"]) && self.runs_any(&["jest", "vitest", "playwright"])
            || self.has(&["-i"]) && self.runs("clang-format");
        self.is_on(REWRITE_FLAGS) || by_flag || self.runs_any(&by_default) && !self.has(DRY_FLAGS)
    }

    fn is_on(&self, flags: &[&str]) -> bool {
        let is_off = |index: usize| self.words.get(index + 1).is_some_and(|value| value == "false");
        self.words.iter().enumerate().any(|(index, word)| flags.contains(&word.as_str()) && !is_off(index))
    }
}
