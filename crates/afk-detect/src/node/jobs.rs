//! Choosing which of one package's scripts and tools do the build and the checks.

use super::{manager::Manager, package::Package, reach::Reach};
use crate::{
    ci::Ci,
    command::{Command, Hazard},
    folder::Folder,
    plan::{Plan, Stage},
};

/// From each row, the first script that is fit for a gate is taken.
const SCRIPTS: &[(Stage, &[&str])] = &[
    (Stage::Build, &["build", "compile"]),
    (Stage::Lint, &["check"]),
    (
        Stage::Format,
        &["format:check", "format-check", "fmt:check", "check:format", "check-format", "lint:format"],
    ),
    (Stage::Format, &["prettier:check", "prettier-check", "check:prettier", "lint:prettier"]),
    (Stage::Format, &["format", "fmt", "prettier"]),
    (Stage::Lint, &["lint:check", "lint:ci", "lint", "check:lint", "eslint"]),
    (Stage::Types, &["typecheck", "type-check", "check-types", "check:types", "types:check", "test:types"]),
    (Stage::Types, &["lint:types", "tsc"]),
    (Stage::Test, &["test", "test:ci", "test:run", "test:unit", "tests", "unit"]),
    (Stage::Browser, &["test:e2e", "e2e", "test:playwright", "playwright"]),
];
const RUNNERS: &[&str] =
    &["jest", "vitest", "mocha", "ava", "react-scripts test", "ng test", "bun test", "--test"];
const FORMAT_CHECKS: &[&str] = &["--check", "-c", "--list-different", "-l", "check", "ci"];

pub(super) struct Job<'a> {
    pub(super) folder: Folder<'a>,
    pub(super) stage: Stage,
    /// Set where `line` runs just this script, with nothing added.
    pub(super) script: Option<String>,
    pub(super) line: String,
    pub(super) reach: Reach,
}

pub(super) struct Chooser<'p, 'a> {
    pub(super) manager: Manager,
    pub(super) all: &'p [Package<'a>],
    pub(super) ci: &'p Ci,
}

impl<'a> Chooser<'_, 'a> {
    /// Stages in `taken` are not looked at.
    pub(super) fn scripts(&self, package: &Package<'a>, taken: &[Stage], plan: &mut Plan) -> Vec<Job<'a>> {
        let mut jobs: Vec<Job> = Vec::new();
        for (stage, names) in SCRIPTS.iter().filter(|(stage, _)| !taken.contains(stage)) {
            if *stage != Stage::Lint && jobs.iter().any(|job| job.stage == *stage) {
                continue;
            }
            let mut present = names.iter().filter(|name| package.scripts.contains_key(**name));
            jobs.extend(present.find_map(|name| self.script(package, *stage, name, plan)));
        }
        for name in package.scripts.keys().filter(|name| self.is_run_by_ci(name)) {
            let is_new = !jobs.iter().any(|job| job.script.as_ref() == Some(name));
            let is_open = |stage: &Stage| {
                !taken.contains(stage)
                    && (*stage != Stage::Test || !jobs.iter().any(|job| job.stage == *stage))
            };
            let stage = uncommon_stage(name, &Reach::of(package, name, self.all));
            if let Some(stage) = stage.filter(is_open).filter(|_| is_new) {
                jobs.extend(self.script(package, stage, name, plan));
            }
        }
        jobs
    }

    fn is_run_by_ci(&self, script: &str) -> bool {
        self.ci.commands().iter().any(|command| {
            let arguments = command.after(self.manager.program()).unwrap_or_default();
            arguments.iter().find(|word| *word != "run").is_some_and(|word| word == script)
        })
    }

    fn script(&self, package: &Package<'a>, stage: Stage, name: &str, plan: &mut Plan) -> Option<Job<'a>> {
        let reach = Reach::of(package, name, self.all);
        let commands = || reach.commands.iter().map(|(_, command)| command);
        // A script that is only called "format" is taken to write unless it shows otherwise.
        let may_write =
            ["format", "fmt", "prettier"].contains(&name) && !commands().any(|c| c.has(FORMAT_CHECKS));
        if let Some(hazard) = reach.hazard().or(may_write.then_some(Hazard::Rewrites)) {
            plan.note(package.folder, format!("script `{name}` left out: {hazard}"));
            return None;
        }
        let (is_playwright, is_unit) = (reach.runs_any(&["playwright test"]), reach.runs_any(RUNNERS));
        if stage == Stage::Browser && !is_playwright {
            plan.note(package.folder, format!("script `{name}` left out: it may need running services"));
            return None;
        }
        if stage == Stage::Test && is_unit && !package.has_tests() {
            plan.note(package.folder, format!("script `{name}` left out: no tests found"));
            return None;
        }
        // Angular's Karma builder watches even under CI.
        let watches =
            |command: &Command| command.runs("ng test") && !command.words.iter().any(|w| w.contains("watch"));
        let flag = commands().any(watches).then_some("--watch=false");
        Some(Job {
            folder: package.folder,
            stage: if is_playwright && !is_unit { Stage::Browser } else { stage },
            script: flag.is_none().then(|| name.to_owned()),
            line: self.manager.run(name, flag),
            reach,
        })
    }

    /// Tools that the package has set up, and that none of `jobs` runs.
    pub(super) fn bare_tools(&self, package: &Package<'a>, jobs: &[Job]) -> Vec<Job<'a>> {
        let folder = package.folder;
        let is_open = |stage| !jobs.iter().any(|job| job.stage == stage && job.folder == folder);
        // Project references only work with `tsc -b`, which writes, and plain tsc cannot read components.
        let is_plain_typescript =
            folder.text("tsconfig.json").is_some_and(|text| !text.contains("\"references\""))
                && !package.is_workspace()
                && !["vue", "svelte", "astro", "next"].iter().any(|framework| package.needs(framework));
        // Settings may be there only for the editor, which shows when CI does without the tool.
        let is_kept_up = |program| self.ci.runs(program) || !self.ci.is_plain(self.manager.program());
        let has_eslint = folder.has_stem(&["eslint.config.", ".eslintrc"])
            && (is_kept_up("eslint") || package.scripts.values().any(|line| line.contains("eslint")));
        let has_tests = is_open(Stage::Test) && !package.is_workspace() && package.has_usual_tests();
        let tools = [
            (Stage::Format, "prettier", "prettier --check .", self.ci.runs("prettier")),
            (Stage::Lint, "@biomejs/biome", "biome ci .", folder.has_stem(&["biome.json"])),
            (Stage::Lint, "eslint", "eslint .", has_eslint),
            (Stage::Types, "typescript", "tsc --noEmit", is_plain_typescript && is_kept_up("tsc")),
            (Stage::Test, "vitest", "vitest run", has_tests),
            (Stage::Test, "jest", "jest", has_tests && !package.needs("vitest")),
            (Stage::Browser, "@playwright/test", "playwright test", folder.has_stem(&["playwright.config."])),
        ];
        let mut found = Vec::new();
        for (stage, dependency, line, is_set_up) in tools {
            let program = line.split(' ').next().unwrap_or(line);
            let is_run = jobs.iter().any(|job| job.reach.runs_for(folder, program));
            if is_set_up && package.needs(dependency) && is_open(stage) && !is_run {
                let reach = Reach::of_line(package, line);
                found.push(Job { folder, stage, script: None, line: self.manager.exec(line), reach });
            }
        }
        let has_other_runner = package.needs("@playwright/test") || package.scripts.contains_key("test");
        if self.manager == Manager::Bun
            && has_tests
            && !has_other_runner
            && !found.iter().any(|job| job.stage >= Stage::Test)
        {
            let (line, reach) = ("bun test".to_owned(), Reach::of_line(package, "bun test"));
            found.push(Job { folder, stage: Stage::Test, script: None, line, reach });
        }
        found
    }
}

/// For a script of an uncommon name, which counts only because CI runs it.
fn uncommon_stage(name: &str, reach: &Reach) -> Option<Stage> {
    let only_runs = |tools: &[&str]| {
        !reach.commands.is_empty() && reach.commands.iter().all(|(_, command)| command.runs_any(tools))
    };
    let has = |words: &[&str]| name.split([':', '-', '_']).any(|word| words.contains(&word));
    if has(&["fix", "write", "update", "generate", "gen", "build", "e2e", "integration"]) {
        None
    } else if has(&["format", "fmt", "prettier"]) || only_runs(&["prettier"]) {
        Some(Stage::Format)
    } else if has(&["typecheck", "tsc"])
        || has(&["types", "type"]) && has(&["check", "test", "tests", "lint"])
    {
        Some(Stage::Types)
    } else if has(&["lint", "eslint", "stylelint", "knip"]) || only_runs(&["eslint", "oxlint", "biome"]) {
        Some(Stage::Lint)
    } else {
        has(&["test"]).then_some(Stage::Test)
    }
}
