//! The command line: the list of commands, and the flags that several share.

use std::convert::Infallible;
use std::num::NonZeroU64;
use std::path::PathBuf;

use afk_config::{Settings, Span};
use afk_daemon::Wish;
use afk_protocol::{Check, Effort, Gate};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;

use crate::commands::*;
use crate::{Context, Exit, Failure, ui};

/// Hand a coding task to an agent, walk away, and come back to a proven, landed change.
#[derive(Parser)]
#[command(
    name = "afk",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  afk
  afk ship \"Fix the off-by-one in the parser\"
  afk chat \"Where is the retry logic?\"
  afk web --open

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 waiting for you or for quota, 130 or 143 on a signal."
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    repl: interactive::Args,
    #[command(flatten)]
    shared: Shared,
}

/// Reads the command line, or exits and says what is wrong with it.
pub(crate) fn parse() -> (Command, Shared) {
    let mut definition = Cli::command();
    let matches =
        definition.try_get_matches_from_mut(std::env::args_os()).unwrap_or_else(|error| refuse(&error));
    let Cli { command, repl, shared } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| refuse(&error));
    let Some(command) = command else {
        // A mistyped command must not become a prompt, and be paid for.
        let likeness =
            |name: &&str| strsim::damerau_levenshtein(repl.prompt.first().map_or("", String::as_str), name);
        let names = definition.get_subcommands().map(clap::Command::get_name).filter(|name| name.len() > 3);
        if let Some(name) = names
            .min_by_key(likeness)
            .filter(|name| likeness(name) == 1 && repl.prompt.len() <= 2)
            .map(str::to_owned)
        {
            let message =
                format!("did you mean `afk {name}`? To send these words to the agent, put `i` before them");
            refuse(&definition.error(ErrorKind::InvalidSubcommand, message));
        }
        return (Command::Interactive(repl), shared);
    };

    let is_given = |flag: &&clap::Arg| {
        let id = flag.get_id();
        matches.ids().any(|known| known == id)
            && matches.value_source(id.as_str()) == Some(ValueSource::CommandLine)
    };
    let misplaced = definition.get_arguments().filter(|flag| !flag.is_global_set()).find(is_given);
    if let Some(misplaced) = misplaced.and_then(clap::Arg::get_long).map(str::to_owned) {
        refuse(
            &definition.error(ErrorKind::ArgumentConflict, format!("put --{misplaced} after the command")),
        );
    }
    (command, shared)
}

/// A script that asked for JSON gets its one document even so.
fn refuse(error: &clap::Error) -> ! {
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let text = error.to_string();
        let problem = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        ui::json(&json!({"error": problem, "hint": "see --help"}));
    }
    error.exit()
}

#[derive(Args, Default)]
#[command(next_help_heading = "Shared options")]
pub(crate) struct Shared {
    /// Work in this folder instead of the current one
    #[arg(long, global = true, value_name = "PATH")]
    pub workspace: Option<PathBuf>,
    /// Print one JSON document; progress goes to standard error
    #[arg(long, global = true)]
    pub json: bool,
    /// Do not ask for confirmation. Only `afk trust --yes` grants trust
    #[arg(long, short, global = true)]
    pub yes: bool,
}

macro_rules! commands {
    ($($variant:ident($module:ident)),* $(,)?) => {
        #[derive(Subcommand)]
        pub(crate) enum Command {
            $($variant($module::Args)),*
        }

        impl Command {
            pub(crate) async fn run(self, context: &Context) -> Result<Exit, Failure> {
                match self {
                    $(Self::$variant(args) => Box::pin($module::run(args, context)).await),*
                }
            }
        }
    };
}

commands! {
    Ship(ship),
    Run(run),
    Init(init),
    Interactive(interactive),
    Chat(chat),
    Web(web),
    Open(open),
    Runs(runs),
    Status(status),
    Logs(logs),
    Diff(diff),
    Proof(proof),
    Checkout(checkout),
    Resume(resume),
    Answer(answer),
    Approve(approve),
    Reject(reject),
    Cancel(cancel),
    Revert(revert),
    Issue(issue),
    Sessions(sessions),
    Storage(storage),
    Config(config),
    Auth(auth),
    Trust(trust),
    Doctor(doctor),
}

impl Command {
    pub(crate) fn serves(&self) -> bool {
        matches!(self, Self::Web(_) | Self::Open(_))
    }

    pub(crate) fn prints_json(&self) -> bool {
        matches!(self, Self::Chat(args) if args.prints_json())
    }
}

/// Which agent works, and for how long.
#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Agent")]
pub(crate) struct AgentFlags {
    /// PROVIDER/MODEL, or an alias: sonnet, opus, haiku, gpt, deepseek
    #[arg(long, short)]
    pub model: Option<String>,
    /// How hard the model thinks: low, medium or high
    #[arg(long, value_name = "LEVEL")]
    pub effort: Option<Effort>,

    /// What drives the session: native, claude, codex, opencode, or an ACP agent of your settings
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,
    /// How long one turn of the agent may take
    #[arg(long, value_name = "MILLISECONDS")]
    timeout_ms: Option<NonZeroU64>,
    /// Stop after this many replies from the model [default: 1000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Stop after this many tokens, not counting cache reads [default: 20000000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Stop after the agent has worked this long, such as 90s or 2h [default: 4h]
    #[arg(long, value_name = "TIME")]
    max_time: Option<Span>,
}

impl AgentFlags {
    pub(crate) fn apply(&self, settings: &mut Settings) {
        let limits = &mut settings.limits;
        limits.steps = self.max_steps.unwrap_or(limits.steps);
        limits.tokens = self.max_tokens.unwrap_or(limits.tokens);
        limits.time = self.max_time.unwrap_or(limits.time);
        settings.runtime.timeout_ms = self.timeout_ms.or(settings.runtime.timeout_ms);
    }

    pub(crate) fn wish(&self) -> Wish {
        Wish { runtime: self.runtime.as_ref().map(Into::into), model: self.model.clone() }
    }
}

#[derive(Args)]
pub(crate) struct GateFlags {
    /// A command that must pass; can be repeated [default: the project's]
    #[arg(long, value_name = "COMMAND", value_parser = command)]
    check: Vec<Check>,
    /// A check that is quick; where there are any, only these run again if the branch moves; can be repeated
    #[arg(long, value_name = "COMMAND", value_parser = command)]
    fast_check: Vec<Check>,

    /// A command that must pass before the checks; can be repeated
    #[arg(long, value_name = "COMMAND", value_parser = command)]
    build: Vec<Check>,

    /// A command that prepares a fresh checkout, for the agent and for the checks; can be repeated
    #[arg(long, value_name = "COMMAND", value_parser = command)]
    install: Vec<Check>,
}

impl From<GateFlags> for Gate {
    fn from(flags: GateFlags) -> Self {
        Self {
            install: flags.install,
            build: flags.build,
            fast_checks: flags.fast_check,
            checks: flags.check,
        }
    }
}

fn command(line: &str) -> Result<Check, Infallible> {
    Ok(Check::Shell(line.to_owned()))
}

#[derive(Args)]
pub(crate) struct WorkflowFlags {
    /// The workflow to go through; with no name, the project's own
    #[arg(long, value_name = "NAME", num_args = 0..=1)]
    pub workflow: Option<Option<String>>,

    /// An option of its pipeline, such as maxSteps=2; can be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = option)]
    pub pipeline_option: Vec<(String, String)>,
}

fn option(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}
