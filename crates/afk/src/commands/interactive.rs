use std::io::IsTerminal;

use afk_daemon::{Continuation, Opening};
use afk_llm::{Model, ModelError};
use afk_protocol::text::{cost, usage};
use afk_protocol::{Action, Delivery, PermissionMode, Slash, UserMessage};
use afk_tui::ReplError;

use super::{config_setup, trust};
use crate::cli::AgentFlags;
use crate::ui::{self, style};
use crate::{Context, Exit, Failure};

/// Talk with the agent in this folder. Plain `afk` does the same
///
/// /help lists the commands and keys. Sessions are saved as they go.
#[derive(clap::Args)]
#[command(
    visible_alias = "i",
    after_help = "\
Examples:
  afk
  afk \"Explain this project's structure\" --permission-mode plan
  afk --continue"
)]
pub(crate) struct Args {
    /// A first message, which is sent at once
    pub prompt: Vec<String>,

    #[command(flatten)]
    pub session: SessionFlags,
}

/// Which session to talk in, and on what terms.
#[derive(clap::Args)]
pub(crate) struct SessionFlags {
    /// Go on with this project's latest session
    #[arg(long = "continue", short, conflicts_with_all = ["resume", "session_key"])]
    continue_latest: bool,

    /// Go on with this session; with no name, pick one
    #[arg(long, short, value_name = "NAME or ID", num_args = 0..=1, conflicts_with = "session_key")]
    resume: Option<Option<String>>,

    /// Go on with this project's session of this name, or start it
    #[arg(long, value_name = "KEY")]
    session_key: Option<String>,

    /// default, plan, autonomous or bypassPermissions
    #[arg(long, value_name = "MODE")]
    pub permission_mode: Option<PermissionMode>,

    #[command(flatten)]
    pub agent: AgentFlags,
}

impl SessionFlags {
    pub(crate) fn keyed(key: String, permission_mode: Option<PermissionMode>, agent: AgentFlags) -> Self {
        Self { continue_latest: false, resume: None, session_key: Some(key), permission_mode, agent }
    }

    pub(crate) fn continuation(&self) -> Continuation {
        match (self.resume.clone().flatten(), self.session_key.clone()) {
            (Some(name), _) => Continuation::Named(name),
            (_, Some(key)) => Continuation::Keyed(key),
            _ if self.continue_latest => Continuation::Latest,
            _ => Continuation::New,
        }
    }

    pub(crate) fn wants_picker(&self) -> bool {
        self.resume == Some(None)
    }
}

/// Whether there is a terminal that the REPL can draw on.
pub(crate) fn is_possible(context: &Context) -> bool {
    context.can_ask()
        && std::io::stdout().is_terminal()
        && !context.json
        && context.env.get("TERM") != Some("dumb")
}

pub(crate) async fn run(Args { prompt, session }: Args, context: &Context) -> Result<Exit, Failure> {
    if !is_possible(context) {
        return Err(Failure::usage("the REPL needs a terminal, and prints no JSON")
            .hint("`afk chat PROMPT` gives one answer, and `afk --help` lists the commands"));
    }
    let first = match (prompt.join(" "), session.wants_picker()) {
        (text, wants_picker) if text.trim().is_empty() => {
            wants_picker.then(|| Action::Slash { command: Slash::Resume, arguments: String::new() })
        }
        (text, false) => Some(Action::Submit { message: UserMessage::new(text), delivery: Delivery::Now }),
        (_, true) => {
            return Err(Failure::usage("with a first message, --resume needs a session's name or id"));
        }
    };

    let mut config = walk_through(context, &session)?;
    config.warnings.iter().for_each(|warning| ui::warn(warning));
    ui::warn_of_home(&config, session.permission_mode);
    session.agent.apply(&mut config.settings);
    let daemon = context.daemon(config, &context.store().await?, std::sync::Arc::new(|_| ()))?;
    let opening = Opening {
        session: session.continuation(),
        wish: session.agent.wish(),
        effort: session.agent.effort,
        mode: session.permission_mode,
        yields: false,
    };
    let ending = afk_tui::run(&daemon, opening, first).await.map_err(|error| match error {
        ReplError::Daemon(error) => error.into(),
        ReplError::Terminal(_) => Failure::new(error),
    })?;

    if ending.standing.turns > 0 {
        let spend = &ending.standing.spend;
        ui::note(style(format!("\n{}; cost {}", usage(spend), cost(spend.cost_usd))).dim());
        ui::note(style(format!("Go on with `afk --resume {}`", ending.session)).dim());
    }
    Ok(ending.signal.map_or(Exit::Done, Exit::Signal))
}

/// Settles what a first start leaves open, and returns the settings as they then are.
fn walk_through(context: &Context, flags: &SessionFlags) -> Result<afk_config::Config, Failure> {
    let mut config = context.quiet_config()?;
    // First, since the project's own settings may be what connects a model.
    if !config.withheld.is_empty() {
        trust::review(context, false)?;
        config = context.quiet_config()?;
    }
    let lacks_model = matches!(
        Model::choose(&config, config.settings.runtime.model.as_deref()),
        Err(ModelError::NoModel | ModelError::Config(afk_config::ConfigError::NoKey { .. }))
    );
    let runtime = flags.agent.wish().runtime.unwrap_or(config.settings.runtime.name.clone());
    if lacks_model && runtime.is_native() && flags.agent.model.is_none() {
        ui::note(format!("{} First, connect a model.", style("Welcome to afk.").bold()));
        config_setup::connect(config_setup::Args::default(), context, true)?;
        config = context.quiet_config()?;
        if config.withheld.is_empty() && !config.was_ever_trusted() {
            ui::note(
                style(
                    "This project asks for nothing that needs your trust. If it ever does, afk asks first.",
                )
                .dim(),
            );
        }
    }
    Ok(config)
}
