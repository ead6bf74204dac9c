//! Settling which runtime and model work is done with.

use std::time::Duration;

use afk_config::{Kind, PROVIDERS, Program};
use afk_line::Run;
use afk_llm::Model;
use afk_protocol::text::one_line;
use afk_protocol::workflow::Role;
use afk_protocol::{PermissionMode, RuntimeName, Setting, Standing};
use afk_session::{Access, AccessError};
use afk_workspace::{Guest, Plan, Wait, Workspace};

use crate::{DaemonError, LocalDaemon};

/// A runtime, and a model that it can drive.
#[derive(Clone, Debug, PartialEq)]
pub struct Engine {
    pub runtime: RuntimeName,
    pub model: String,
}

/// What a person has named, if anything.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    pub runtime: Option<RuntimeName>,
    pub model: Option<String>,
}

impl Engine {
    pub(crate) fn of(standing: &Standing) -> Option<Self> {
        Some(Self { runtime: standing.runtime.clone(), model: standing.model.clone()? })
    }

    pub(crate) fn of_run(run: &Run) -> Option<Self> {
        Some(Self { runtime: run.runtime.clone(), model: run.model.clone()? })
    }

    /// What makes a session that stands so use this one.
    pub(crate) fn setting_after(&self, standing: &Standing) -> Setting {
        match self.clone() {
            Self { runtime, model } if runtime == standing.runtime => Setting::Model(model),
            Self { runtime, model } => Setting::Runtime { name: runtime, model },
        }
    }
}

impl Wish {
    pub(crate) fn of(role: &Role) -> Self {
        Self { runtime: role.runtime.as_ref().map(Into::into), model: role.model.clone() }
    }
}

impl From<Option<Engine>> for Wish {
    fn from(engine: Option<Engine>) -> Self {
        let (runtime, model) = engine.map(|engine| (engine.runtime, engine.model)).unzip();
        Self { runtime, model }
    }
}

impl LocalDaemon {
    /// What is wished for, else what was used `last`, else what the settings say. A model that was meant for another
    /// runtime is passed over if this one cannot drive it.
    pub fn engine(&self, wish: &Wish, last: Option<&Engine>) -> Result<Engine, DaemonError> {
        let settings = &self.config.settings.runtime;
        let runtime = wish.runtime.as_ref().or(last.map(|last| &last.runtime)).unwrap_or(&settings.name);
        let meant = [
            wish.model.as_ref().map(|model| (runtime, model)),
            last.map(|last| (&last.runtime, &last.model)),
            settings.model.as_ref().map(|model| (&settings.name, model)),
        ];
        for (meant_for, model) in meant.into_iter().flatten() {
            match self.pair(runtime, Some(model)) {
                _ if meant_for != runtime && !self.carries_over(model, runtime) => {}
                Err(_) if meant_for != runtime => {}
                paired => return paired,
            }
        }
        self.pair(runtime, None)
    }

    /// Whether a model that was chosen for another runtime is worth trying with this one.
    fn carries_over(&self, model: &str, runtime: &RuntimeName) -> bool {
        let is_at = |provider: &str| model.split_once('/').is_some_and(|(own, _)| own == provider);
        let is_at_a_vendor = PROVIDERS.iter().any(|provider| provider.needs_key && is_at(provider.id));
        match self.config.program(runtime).map(|program| program.kind) {
            _ if model == RuntimeName::OWN_MODEL => false,
            Ok(Kind::Acp) => false,
            // No other vendor is known to speak Responses.
            Ok(Kind::Codex) => !is_at_a_vendor || is_at("openai") || is_at("openrouter"),
            _ => true,
        }
    }

    /// `None` if nothing is wished for.
    pub fn engine_on_resuming(&self, run: &Run, wish: &Wish) -> Result<Option<Engine>, DaemonError> {
        let is_wished = wish.runtime.is_some() || wish.model.is_some();
        is_wished.then(|| self.engine(wish, Engine::of_run(run).as_ref())).transpose()
    }

    fn pair(&self, runtime: &RuntimeName, wanted: Option<&str>) -> Result<Engine, DaemonError> {
        let model = match runtime.is_native() {
            true => Model::choose(&self.config, wanted)?.name,
            false => {
                Access::new(&self.config, runtime, wanted)?.model.unwrap_or(RuntimeName::OWN_MODEL.to_owned())
            }
        };
        Ok(Engine { runtime: runtime.clone(), model })
    }

    /// Each runtime with its label, and why it cannot be used if it cannot.
    pub fn runtimes(&self) -> Vec<(RuntimeName, String, Option<DaemonError>)> {
        let others = self.config.programs().into_iter().map(|program| (program.name, program.label));
        let judge = |(name, label): (RuntimeName, String)| {
            let problem = self.engine(&Wish { runtime: Some(name.clone()), model: None }, None).err();
            (name, label, problem)
        };
        [(RuntimeName::default(), "afk's own agent".to_owned())]
            .into_iter()
            .chain(others)
            .map(judge)
            .collect()
    }

    /// The program's version, as it gives that in the sandbox, and whose credentials it would use.
    pub async fn examine(&self, program: &Program) -> Result<String, DaemonError> {
        let engine = self.engine(&Wish { runtime: Some(program.name.clone()), model: None }, None)?;
        let access = Access::new(&self.config, &program.name, Some(&engine.model))?;
        let plan = self.in_place(&self.config.project.root, PermissionMode::Autonomous).plan().clone();
        let guest = Guest { read: vec![access.folder.clone()], write: Vec::new() };
        let workspace = Workspace::new(self.config.clone(), Plan { guest, ..plan });
        let argv =
            [&[access.path.display().to_string()], &program.argv[1..], &["--version".to_owned()]].concat();
        let ran = workspace.run(argv, Wait::ThenKill(Duration::from_secs(30))).await;
        workspace.close().await;
        let (ran, key) = (ran?, access.connection.map(|connection| connection.credential));
        let said = one_line(ran.output.text().trim().lines().last().unwrap_or_default(), 200);
        if !ran.exit.is_some_and(|exit| exit.is_success()) {
            return Err(DaemonError::refused(format!("it does not run in the sandbox: {said}")));
        }
        Ok(match key {
            Some(Some(key)) => format!("{said}, with the key from {}", key.source),
            Some(None) => format!("{said}, with no key"),
            None => format!("{said}, with its own login"),
        })
    }
}

impl From<AccessError> for DaemonError {
    fn from(error: AccessError) -> Self {
        match error {
            AccessError::Config(error) => Self::Config(error),
            AccessError::Model(error) => Self::Model(error),
            error => Self::Runtime(error),
        }
    }
}
