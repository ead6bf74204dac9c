//! The commands that change how a session works.

use std::path::{Path, PathBuf};

use afk_config::{ConfigError, GrantFile, Rule};
use afk_llm::{ModelError, offered_models};
use afk_protocol::text::tokens;
use afk_protocol::{
    Action, Answer, Choice, Effort, Grant, Menu, Part, PermissionMode, Request, Response, RuntimeName, Scope,
    Search, SessionCommand, Setting, Slash,
};
use afk_workspace::{credential_stores, real_path};

use super::{Outcome, remark};
use crate::{DaemonError, Engine, OpenSession, Wish};

impl OpenSession {
    async fn set(&self, setting: Setting) -> Outcome {
        self.command(SessionCommand::Set { setting }).await
    }

    pub(super) fn usable_model(&self, wanted: &str) -> Result<String, DaemonError> {
        let wish = Wish { runtime: Some(self.now().standing.runtime), model: Some(wanted.to_owned()) };
        match self.daemon.engine(&wish, None) {
            Ok(engine) => Ok(engine.model),
            Err(DaemonError::Model(ModelError::Config(ConfigError::NoKey { provider }))) => {
                Err(DaemonError::refused(format!(
                    "no API key for {provider}; store one with `afk auth set {provider}`, then `afk --continue`"
                )))
            }
            Err(error) => Err(error),
        }
    }

    pub(super) async fn runtime(&self, wanted: &str) -> Outcome {
        let standing = self.now().standing;
        if !wanted.is_empty() {
            let wish = Wish { runtime: Some(wanted.into()), model: None };
            return self
                .set(self.daemon.engine(&wish, Engine::of(&standing).as_ref())?.setting_after(&standing))
                .await;
        }
        let runtimes = self.daemon.runtimes();
        let choice = |(name, label, problem): &(RuntimeName, String, Option<DaemonError>)| {
            let detail = problem.as_ref().map_or_else(|| label.clone(), ToString::to_string);
            Choice::new(
                name.as_str(),
                detail,
                Action::Slash { command: Slash::Runtime, arguments: name.to_string() },
            )
        };
        Ok(Response::from(Menu {
            title: "Choose what drives this session".to_owned(),
            body: vec![Part::Remark("From the next turn on. It is told the conversation so far.".to_owned())],
            selected: runtimes.iter().position(|(name, ..)| *name == standing.runtime).unwrap_or(0),
            choices: runtimes.iter().map(choice).collect(),
            ..Menu::default()
        }))
    }

    pub(super) async fn effort(&self, wanted: &str) -> Outcome {
        const DEFAULT: &str = "default";
        match wanted {
            "" => {}
            _ if wanted.eq_ignore_ascii_case(DEFAULT) => return self.set(Setting::Effort(None)).await,
            _ => return self.set(Setting::Effort(Some(wanted.parse().map_err(DaemonError::Refused)?))).await,
        }
        let efforts: Vec<Option<Effort>> = [None].into_iter().chain(Effort::ALL.map(Some)).collect();
        let (current, usual) = (self.now().standing.effort, self.config().settings.runtime.effort);
        let choice = |effort: &Option<Effort>| {
            let name = effort.map_or(DEFAULT, Effort::name);
            let detail = if effort.is_some() { "" } else { usual.map_or("the model's own", Effort::name) };
            Choice::new(name, detail, Action::Slash { command: Slash::Effort, arguments: name.to_owned() })
        };
        Ok(Response::from(Menu {
            title: "Choose how hard the model thinks".to_owned(),
            selected: efforts.iter().position(|effort| *effort == current).unwrap_or(0),
            choices: efforts.iter().map(choice).collect(),
            ..Menu::default()
        }))
    }

    pub(super) async fn model(&self, wanted: &str) -> Outcome {
        if !wanted.is_empty() {
            return self.set(Setting::Model(self.usable_model(wanted)?)).await;
        }
        let (current, mut models) =
            (self.now().standing.model.unwrap_or_default(), offered_models(self.config()));
        models.retain(|(model, _)| self.usable_model(model).is_ok());
        if !models.iter().any(|(model, _)| *model == current) {
            models.insert(0, (current.clone(), None));
        }
        let choice = |(model, alias): &(String, Option<&str>)| {
            let facts = self.facts(model);
            let details = [
                (*model == current).then(|| "current".to_owned()),
                alias.map(str::to_owned),
                facts.window.map(|window| tokens(window).replace(".0", "")),
                facts.price.map(|price| format!("${} in, ${} out", price.input, price.output)),
            ];
            let details: Vec<String> = details.into_iter().flatten().collect();
            Choice::new(
                model,
                details.join(" · "),
                Action::Slash { command: Slash::Model, arguments: model.clone() },
            )
        };
        Ok(Response::from(Menu {
            title: "Choose a model".to_owned(),
            body: vec![Part::Remark("For this session. /model PROVIDER/NAME takes any other.".to_owned())],
            selected: models.iter().position(|(model, _)| *model == current).unwrap_or(0),
            choices: models.iter().map(choice).collect(),
            search: Search::Choices,
            ..Menu::default()
        }))
    }

    pub(super) async fn mode(&self, wanted: &str) -> Outcome {
        if !wanted.is_empty() {
            return self.set(Setting::Mode(wanted.parse().map_err(DaemonError::Refused)?)).await;
        }
        let choice = |mode: PermissionMode| {
            Choice::new(
                mode.name(),
                mode.meaning(),
                Action::Slash { command: Slash::Mode, arguments: mode.to_string() },
            )
        };
        let current = self.now().standing.mode;
        Ok(Response::from(Menu {
            title: "Choose a permission mode".to_owned(),
            selected: PermissionMode::ALL.iter().position(|mode| *mode == current).unwrap_or(0),
            choices: PermissionMode::ALL.map(choice).into(),
            ..Menu::default()
        }))
    }

    pub(super) async fn plan(&self, task: &str) -> Outcome {
        let status = self.now();
        if !task.eq_ignore_ascii_case("approve") {
            let response = self.set(Setting::Mode(PermissionMode::Plan)).await;
            return if task.is_empty() { response } else { self.say(task).await };
        }
        self.require_idle()?;
        match status.request {
            Some((call, Request::Plan { .. })) => {
                self.command(SessionCommand::Answer { call, answer: Answer::Allow { scope: Scope::Once } })
                    .await
            }
            // Some models give their plan as a plain answer.
            _ if status.standing.mode == PermissionMode::Plan && status.standing.turns > 0 => {
                self.set(Setting::Mode(status.standing.mode_after_plan)).await?;
                self.say("I approve the plan. Carry it out.").await
            }
            _ => Err(DaemonError::refused("there is no plan to approve; /plan TASK asks for one")),
        }
    }

    pub(super) async fn name(&self, name: &str) -> Outcome {
        self.require_free(name).await?;
        self.set(Setting::Name(name.to_owned())).await
    }

    pub(super) async fn require_free(&self, name: &str) -> Result<(), DaemonError> {
        match self.daemon.named(name).await?.filter(|other| other.entry.id != *self.id()) {
            Some(other) => {
                Err(DaemonError::refused(format!("the session {} already has that name", other.entry.id)))
            }
            None => Ok(()),
        }
    }

    pub(super) async fn add_folder(&self, named: &str) -> Outcome {
        let (config, named) = (self.config(), named.trim_start_matches('@').trim_matches(['"', '\'']));
        let refuse = |problem: &str| Err(DaemonError::refused(format!("cannot add {named}: {problem}")));
        let folder = real_path(config.dirs.expand(Path::new(named), &self.workdir));
        let is_or_holds =
            |store: PathBuf| store.exists() && store.starts_with(&folder) || folder.starts_with(&store);
        if named.is_empty() {
            Err(DaemonError::refused("name a folder, as in /add-dir ../library"))
        } else if !folder.is_dir() {
            refuse("there is no such folder")
        } else if folder.starts_with(self.daemon.tree()) {
            refuse("it is already part of the project")
        } else if real_path(config.dirs.home.clone()).starts_with(&folder)
            || credential_stores(config).into_iter().map(real_path).any(is_or_holds)
        {
            refuse("it holds credentials or afk's own data; name a narrower folder")
        } else {
            self.set(Setting::Grant(Grant::Folder(folder))).await
        }
    }

    /// With `revoked`, takes back the grant that reads so.
    pub(super) async fn permissions(&self, revoked: &str) -> Outcome {
        let (file, of_session) = (GrantFile::new(self.config()), self.now().standing.grants);
        let lasting = file.read()?;
        if !revoked.is_empty() {
            let grant = of_session.into_iter().chain(lasting).find(|grant| grant.to_string() == revoked);
            let grant = grant
                .ok_or_else(|| DaemonError::refused("that is not among the things that you have allowed"))?;
            file.set(&grant, false)?;
            return self.set(Setting::Revoke(grant)).await;
        }

        let rules = &self.config().settings.permissions;
        let list = |(kind, rules): (&str, &Vec<Rule>)| {
            let texts: Vec<&str> = rules.iter().map(|rule| rule.text.as_str()).collect();
            (!texts.is_empty()).then(|| (format!("permissions.{kind}"), texts.join(", ")))
        };
        let rules: Vec<_> = [("allow", &rules.allow), ("ask", &rules.ask), ("deny", &rules.deny)]
            .into_iter()
            .filter_map(list)
            .collect();
        let body = Vec::from_iter((!rules.is_empty()).then_some(Part::Fields(rules)));
        let grants = of_session
            .iter()
            .map(|grant| (grant, "this session"))
            .chain(lasting.iter().map(|grant| (grant, "always")));
        let choice = |(grant, span): (&Grant, &str)| {
            Choice::new(
                grant.to_string(),
                span,
                Action::Slash { command: Slash::Permissions, arguments: grant.to_string() },
            )
        };
        Ok(match grants.map(choice).collect::<Vec<_>>() {
            none if none.is_empty() && body.is_empty() => {
                remark("You have no rules, and have allowed nothing for longer than once.")
            }
            none if none.is_empty() => Response::Show(body),
            choices => Response::from(Menu {
                title: "Choose something to revoke".to_owned(),
                body,
                choices,
                ..Menu::default()
            }),
        })
    }
}
