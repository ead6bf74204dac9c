use afk_config::{PROJECT_SETTINGS, SettingsFile};
use afk_daemon::DaemonError;
use afk_link::ProjectFacts;
use afk_protocol::text::plain;
use afk_protocol::{Branch, Check, Gate, ProjectSetup};
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Input, MultiSelect, Select};
use serde_json::json;

use crate::cli::GateFlags;
use crate::driving::Driver;
use crate::signals::Signals;
use crate::ui::{self, field, style};
use crate::{Context, Exit, Failure};

/// Set the project up: the commands that prove a change, its rules, and where changes land
///
/// afk proposes commands from the repository's lock files, scripts and tool settings, for you to accept or edit. The
/// setup is stored with afk's data. A flag changes only what it names, and "" clears that. With no flag, a project
/// that has no afk-dev.config.json gets one, which names the built-in workflow.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  afk init                                    see the proposal, try it, edit it
  afk init --yes --try                        accept it if it passes on the base
  afk init --fast-check \"npm run lint\" --check \"npm test\"
  afk init --risky-path \"infra/\" --risky-path \"!src/auth/copy.ts\" --remote origin")]
pub(crate) struct Args {
    #[command(flatten)]
    gate: GateFlags,

    /// Propose commands afresh, in place of the stored ones
    #[arg(long)]
    detect: bool,

    /// Run the commands on the base, and store nothing if they fail there
    #[arg(long = "try")]
    try_first: bool,

    #[command(flatten)]
    rules: Rules,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Rules")]
struct Rules {
    /// T3 paths besides the default ones, as in .gitignore; `!` exempts; can be repeated
    #[arg(long, value_name = "PATTERN")]
    risky_path: Option<Vec<String>>,

    /// Files that may hold what looks like a credential; can be repeated
    #[arg(long, value_name = "PATTERN")]
    credential_path: Option<Vec<String>>,

    /// Approve in advance every change to tests, and to what defines the gate
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    allow_test_changes: Option<bool>,

    /// Leave the repository's commit hooks out of the gate
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    skip_hooks: Option<bool>,

    /// Start from this remote's branches, and push there; "" for the local ones
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,

    /// Leave each proven change on a new branch
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    no_land: Option<bool>,
}

impl Rules {
    fn apply(self, setup: ProjectSetup) -> ProjectSetup {
        let given =
            |patterns: Vec<String>| patterns.into_iter().filter(|pattern| !pattern.is_empty()).collect();
        ProjectSetup {
            risky_paths: self.risky_path.map_or(setup.risky_paths, given),
            credential_paths: self.credential_path.map_or(setup.credential_paths, given),
            allow_test_changes: self.allow_test_changes.unwrap_or(setup.allow_test_changes),
            skip_hooks: self.skip_hooks.unwrap_or(setup.skip_hooks),
            remote: self.remote.or(setup.remote).filter(|name| !name.is_empty()),
            no_land: self.no_land.unwrap_or(setup.no_land),
            gate: setup.gate,
        }
    }
}

pub(crate) async fn run(args: Args, context: &Context) -> Result<Exit, Failure> {
    let driver = Driver::new(context, context.config()?, &context.store().await?)?;
    let mut given = Gate::from(args.gate);
    let is_told = given != Gate::default() || args.rules != Rules::default();
    let has_begun = !is_told && !args.detect && !args.try_first && begin_settings(context)?;
    let facts = match driver.daemon.project_facts(None).await {
        Err(DaemonError::NotARepository(_) | DaemonError::NoCommits) if has_begun => {
            return Ok(only_begun(context));
        }
        facts => facts?,
    };
    let mut setup = args.rules.apply(facts.setup.clone().unwrap_or_default());
    let is_proposing = args.detect || !is_told && !setup.gate.has_checks() && !facts.committed.has_checks();
    if !given.checks.is_empty() && given.fast_checks.is_empty() && !is_proposing {
        given
            .fast_checks
            .extend(setup.gate.fast_checks.iter().filter(|fast| !given.checks.contains(fast)).cloned());
    }
    setup.gate = given.or(if is_proposing { facts.proposal.gate.clone() } else { setup.gate });
    let Gate { install, build, fast_checks, checks } = &mut setup.gate;
    for commands in [install, build, fast_checks, checks] {
        commands.retain(|command| !command.is_blank());
    }
    driver.daemon.require_remote(setup.remote.as_deref()).await?;
    show(&setup, &facts, is_proposing);

    let must_ask = !context.yes && (is_proposing || !is_told && !args.try_first);
    let mut is_accepted = !must_ask;
    if must_ask && context.can_ask() && !context.json {
        is_accepted = confirm(&driver, &mut setup, &facts).await?;
    } else if is_proposing && !setup.gate.has_checks() {
        if has_begun {
            return Ok(only_begun(context));
        }
        return Err(Failure::usage("no checks were detected")
            .hint("name them, as in `afk init --check \"make test\"`"));
    }
    let has_failed = args.try_first && !try_on_base(&driver, &setup.gate).await?;
    let is_stored = is_accepted && !has_failed;
    if is_stored {
        driver.daemon.save_setup(&setup).await?;
        let next = match setup.gate.has_checks() || facts.committed.has_checks() {
            true => "Ship a change with `afk ship TASK`.",
            false => "It has no check yet: `afk init` proposes some.",
        };
        ui::note(format!("\n{} {next}", style("Stored.").green().bold()));
    } else if has_failed {
        ui::error(
            "the commands fail on the base, so nothing was stored",
            Some("leave out --try to store them anyway"),
        );
    } else if is_proposing {
        ui::hint("nothing was stored; `afk init --yes` accepts this");
    }
    if context.json {
        ui::json(
            &json!({"setup": setup, "stored": is_stored, "proposal": facts.proposal, "committed": facts.committed}),
        );
    }
    Ok(if has_failed { Exit::Failed } else { Exit::Done })
}

/// Gives a project with no settings the built-in workflow. Returns whether it did.
fn begin_settings(context: &Context) -> Result<bool, Failure> {
    let file = SettingsFile(context.project()?.settings_path());
    let is_new = file.0.symlink_metadata().is_err();
    if is_new {
        file.put("plugins", json!([{"name": "code-review-and-fix"}]))?;
        ui::note(format!("Made {PROJECT_SETTINGS}, so that `afk run` has each change reviewed.\n"));
    }
    Ok(is_new)
}

fn only_begun(context: &Context) -> Exit {
    ui::hint("there are no checks yet; name one, as in `afk init --check \"make test\"`");
    if context.json {
        ui::json(&json!({"stored": false}));
    }
    Exit::Done
}

/// For a first `afk ship`, which has no checks. Fails with `missing` unless a setup is confirmed.
pub(super) async fn offer(
    context: &Context,
    driver: &Driver,
    onto: Option<Branch>,
    missing: Failure,
) -> Result<(), Failure> {
    let facts = driver.daemon.project_facts(onto).await?;
    let Some(mut setup) = facts.proposed_setup() else { return Err(missing) };
    show(&setup, &facts, true);
    if !(context.yes || context.can_ask() && confirm(driver, &mut setup, &facts).await?) {
        return Err(
            missing.hint("accept these with --yes, edit them with `afk init`, or add --check \"COMMAND\"")
        );
    }
    ui::note("");
    Ok(driver.daemon.save_setup(&setup).await?)
}

fn show(setup: &ProjectSetup, facts: &ProjectFacts, is_proposal: bool) {
    let title = if is_proposal { "Proposed from" } else { "The setup for" };
    let mut lines = vec![style(format!("{title} {}", plain(facts.branch.as_str()))).bold().to_string()];
    lines.extend(ui::gate(&facts.committed.clone().or(setup.gate.clone())));
    let reasons = facts.proposal.reasons.iter().filter(|_| is_proposal);
    lines.extend(reasons.map(|reason| field("why", style(plain(reason)).dim())));
    if facts.committed != Gate::default() {
        lines.push(field("note", "the commands that afk-dev.config.json names overrule the stored ones"));
    }

    let place = setup
        .remote
        .as_ref()
        .map_or("the local branch".to_owned(), |remote| format!("the branch of {remote}"));
    let lands = if setup.no_land { format!("on a new branch, from {place}") } else { format!("on {place}") };
    let own = setup.risky_paths.iter().map(|pattern| format!("\n{pattern}")).collect::<String>();
    lines.push(field("lands", plain(&lands)));
    lines.push(field("T3", plain(&format!("paths for schema, money, auth and policy{own}"))));
    let hooks = if setup.skip_hooks { "they are skipped" } else { "they run after the checks" };
    lines.extend((facts.has_hooks || setup.skip_hooks).then(|| field("hooks", hooks)));
    lines.extend(setup.allow_test_changes.then(|| field("allows", "changes to tests and to the gate")));
    let credentials = format!("credentials in {}", setup.credential_paths.join(", "));
    lines.extend((!setup.credential_paths.is_empty()).then(|| field("allows", plain(&credentials))));
    ui::note(lines.join("\n"));
}

/// Returns whether the user accepts the commands, perhaps after trying and editing them.
async fn confirm(driver: &Driver, setup: &mut ProjectSetup, facts: &ProjectFacts) -> Result<bool, Failure> {
    const CHOICES: [&str; 4] = ["Accept", "Try them on the base", "Edit them", "Cancel"];
    loop {
        ui::note("");
        let first = if facts.committed.clone().or(setup.gate.clone()).has_checks() { 0 } else { 2 };
        match Select::with_theme(&ColorfulTheme::default()).items(CHOICES).default(first).interact_opt()? {
            Some(0) => return Ok(true),
            Some(1) => drop(try_on_base(driver, &setup.gate).await?),
            Some(2) => {
                setup.gate = edit(&setup.gate)?;
                show(setup, facts, false);
            }
            _ => return Ok(false),
        }
    }
}

fn edit(gate: &Gate) -> Result<Gate, Failure> {
    let theme = ColorfulTheme::default();
    ui::note(style("Clear a line to drop that command. An empty line ends each list.").dim());
    let list = |name: &str, commands: Vec<&Check>| {
        let (mut old, mut new) = (commands.into_iter(), Vec::new());
        loop {
            let was = old.next().map(|check| plain(&check.to_string()).into_owned());
            let input = Input::<String>::with_theme(&theme).with_prompt(name).allow_empty(true);
            match input.with_initial_text(was.as_deref().unwrap_or_default()).interact_text()?.trim() {
                "" if was.is_none() => return Ok::<_, Failure>(new),
                "" => {}
                line => new.push(Check::Shell(line.to_owned())),
            }
        }
    };
    let (install, build) =
        (list("install", gate.install.iter().collect())?, list("build", gate.build.iter().collect())?);
    let checks = list("check", gate.all_checks().collect())?;
    let mut fast = Vec::new();
    if checks.len() > 1 {
        let marked = checks.iter().map(|check| (check, gate.fast_checks.contains(check)));
        let prompt =
            "Fast checks, the only ones to run again if the branch moves (Space marks; none for all)";
        fast = MultiSelect::with_theme(&theme).with_prompt(prompt).items_checked(marked).interact()?;
    }
    let (fast_checks, checks) =
        checks.into_iter().enumerate().partition::<Vec<_>, _>(|(place, _)| fast.contains(place));
    let bare = |checks: Vec<(usize, Check)>| checks.into_iter().map(|(_, check)| check).collect();
    Ok(Gate { install, build, fast_checks: bare(fast_checks), checks: bare(checks) })
}

async fn try_on_base(driver: &Driver, gate: &Gate) -> Result<bool, Failure> {
    let signals = Signals::listen()?;
    let tried = driver.daemon.try_on_base(gate.clone(), &signals.stop).await;
    driver.progress.finish();
    let (base, proof) = tried?;
    if signals.received().is_some() {
        return Err(Failure::new("stopped, and nothing was stored"));
    }
    let outcome = if proof.is_green() { style("passes").green() } else { style("fails").red() };
    ui::note(format!("The gate {outcome} on {}.", base.short()));
    Ok(proof.is_green())
}
