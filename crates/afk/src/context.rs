//! The process's surroundings, read once and handed to the libraries.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use afk_config::{Config, Dirs, Environment, Project};
use afk_daemon::{LocalDaemon, Surroundings};
use afk_line::Run;
use afk_protocol::Observer;
use afk_store::{RunFilter, Store};
use afk_workspace::ConsolePort;

use crate::cli::{AgentFlags, Shared};
use crate::{Failure, ui};

const MAX_INPUT_BYTES: u64 = 8 << 20;

pub(crate) struct Context {
    pub json: bool,
    pub yes: bool,
    pub dirs: Dirs,
    pub env: Environment,
    pub cwd: PathBuf,
    workspace: PathBuf,
}

impl Context {
    #[expect(clippy::disallowed_methods, reason = "this is the one place that looks")]
    pub(crate) fn capture(shared: Shared) -> Result<Self, Failure> {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let env: Environment = variables.collect();
        let cwd = std::env::current_dir()
            .map_err(|error| Failure::new(format!("cannot use the current folder: {error}")))?;
        let workspace = cwd.join(shared.workspace.unwrap_or_default());
        Ok(Self { json: shared.json, yes: shared.yes, dirs: Dirs::new(&env)?, env, cwd, workspace })
    }

    pub(crate) fn project(&self) -> Result<Project, Failure> {
        Ok(Project::find(&self.workspace, &self.dirs.home)?)
    }

    /// The settings of the project that the user is in, with nothing said about them.
    pub(crate) fn quiet_config(&self) -> Result<Config, Failure> {
        self.config_at(&self.workspace)
    }

    /// The settings for starting work, after telling the user which of them will not apply.
    pub(crate) fn config(&self) -> Result<Config, Failure> {
        let config = self.quiet_config()?;
        config.warnings.iter().for_each(|warning| ui::warn(warning));
        if let Some(keys) = config.withheld_keys() {
            ui::warn(&format!(
                "ignoring project settings that you have not trusted: {keys} (see `afk trust`)"
            ));
        }
        Ok(config)
    }

    pub(crate) fn config_at(&self, workspace: &Path) -> Result<Config, Failure> {
        Ok(Config::load(self.env.clone(), &self.cwd, workspace)?)
    }

    pub(crate) async fn store(&self) -> Result<Store, Failure> {
        Ok(Store::open(&self.dirs.data).await?)
    }

    /// A daemon for running agents and gates.
    pub(crate) fn daemon(
        &self,
        config: Config,
        store: &Store,
        observer: Observer,
    ) -> Result<LocalDaemon, Failure> {
        self.console_port()?.hold();
        Ok(LocalDaemon::new(Arc::new(config), store.clone(), observer, self.own_program()?))
    }

    /// For a daemon that serves every project. The flags overrule the settings of each.
    pub(crate) fn surroundings(&self, agent: AgentFlags) -> Result<Surroundings, Failure> {
        Ok(Surroundings {
            env: self.env.clone(),
            dirs: self.dirs.clone(),
            workspace: self.project()?.workdir,
            afk: self.own_program()?,
            adjust: Box::new(move |settings| {
                agent.apply(settings);
                if let Some(runtime) =
                    agent.wish().runtime.filter(|runtime| *runtime != settings.runtime.name)
                {
                    (settings.runtime.name, settings.runtime.model) = (runtime, None);
                }
                settings.runtime.model = agent.model.clone().or(settings.runtime.model.take());
                settings.runtime.effort = agent.effort.or(settings.runtime.effort);
            }),
        })
    }

    pub(crate) fn console_port(&self) -> Result<ConsolePort, Failure> {
        let data = &self.dirs.data;
        ConsolePort::of(data, self.own_program()?)
            .map_err(|error| Failure::new(format!("cannot use {}: {error}", data.display())))
    }

    /// On Linux this still names the running binary after an upgrade has replaced the file.
    pub(crate) fn own_program(&self) -> Result<PathBuf, Failure> {
        Ok(if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? })
    }

    /// A daemon for looking at a run's work or ending it, whatever has become of its project.
    pub(crate) fn daemon_of(&self, run: &Run, store: &Store) -> Result<LocalDaemon, Failure> {
        self.onlooker(&run.spec.root, store)
    }

    fn onlooker(&self, root: &Path, store: &Store) -> Result<LocalDaemon, Failure> {
        let config = self.config_at(root).unwrap_or_else(|_| self.bare_config(root));
        Ok(LocalDaemon::new(Arc::new(config), store.clone(), Arc::new(|_| ()), self.own_program()?))
    }

    pub(crate) fn bare_config(&self, root: &Path) -> Config {
        Config::bare(self.env.clone(), self.dirs.clone(), root)
    }

    /// The latest run with this session key, else the one whose id starts with `name` or that made the commit of
    /// that name. With no name, this project's latest.
    pub(crate) async fn find_run(&self, store: &Store, name: Option<&str>) -> Result<Run, Failure> {
        if let Some(run) = self.latest_with_key(store, name).await? {
            return Ok(run);
        }
        let mut ids = match name {
            Some("") => Vec::new(),
            Some(name) => store.runs_starting(&name.trim_start_matches("afk/").to_ascii_lowercase()).await?,
            None => {
                store
                    .runs(RunFilter { project: Some(&self.project()?.id), ..RunFilter::default() }, 1)
                    .await?
            }
        };
        if let Some(revision) = name.filter(|name| !name.is_empty() && ids.is_empty()) {
            ids.extend(self.onlooker(&self.project()?.root, store)?.run_of_commit(revision).await);
        }
        let missing = || match name {
            Some(name) => {
                Failure::usage(format!("there is no run `{name}`, nor a commit of that name that a run made"))
                    .hint("`afk runs --all` lists them")
            }
            None => Failure::usage("this project has no runs").hint("start one with `afk ship TASK`"),
        };
        match &ids[..] {
            [] => Err(missing()),
            [id] => Run::load(store, id).await?.ok_or_else(missing),
            _ => Err(Failure::usage("more than one run starts that way").hint("give more of the id")),
        }
    }

    async fn latest_with_key(&self, store: &Store, key: Option<&str>) -> Result<Option<Run>, Failure> {
        let (Some(key), Ok(project)) = (key, self.project()) else { return Ok(None) };
        let named =
            store.sessions_named(key).await?.into_iter().find(|listing| listing.entry.project == project.id);
        let Some(session) = named.map(|listing| listing.entry.id) else { return Ok(None) };
        for id in
            store.runs(RunFilter { project: Some(&project.id), ..RunFilter::default() }, u32::MAX).await?
        {
            if let Some(run) = Run::load(store, &id).await?.filter(|run| run.spec.session == session) {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// Whether a person is there to answer a prompt.
    pub(crate) fn can_ask(&self) -> bool {
        std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }
}

/// The words of a prompt, task or answer as one text; a `-` among them stands for standard input.
pub(crate) fn text_of(words: &[String], what: &str) -> Result<String, Failure> {
    let expand = |word: &String| {
        if word == "-" { Ok(format!("\n\n{}\n\n", standard_input()?.trim_end())) } else { Ok(word.clone()) }
    };
    let text = words.iter().map(expand).collect::<Result<Vec<_>, Failure>>()?.join(" ");
    match text.trim() {
        "" => Err(Failure::usage(format!("the {what} is empty"))),
        _ => Ok(text.trim_start_matches('\n').trim_end().to_owned()),
    }
}

pub(crate) fn standard_input() -> Result<String, Failure> {
    let mut bytes = Vec::new();
    if std::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
        return Err(Failure::usage("standard input is larger than the limit of 8 MiB")
            .hint("put it in a file and name that"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
