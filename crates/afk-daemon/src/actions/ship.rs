//! `/ship`: the session's own changes as a change to the branch, shown before it goes down the line.

use std::collections::BTreeSet;

use afk_protocol::text::{one_line, some_of};
use afk_protocol::{
    Action, Branch, Check, Choice, Chore, Gate, Menu, Part, Response, SessionCommand, SessionEvent, Shipment,
    Slash, UserMessage,
};
use afk_session::{Ledger, lineage};

use super::Outcome;
use crate::{DaemonError, OpenSession, Request};

const NOTHING: &str = "this session has no change that is not already on the branch";
/// Before any other flag, it accepts the commands that are proposed for a project with none.
const ACCEPT: &str = "--yes";

impl OpenSession {
    pub(super) async fn preview_ship(&self, arguments: &str) -> Outcome {
        self.require_idle()?;
        let (daemon, position) = (&self.daemon, self.settled_position().await);
        let mut ledger = Ledger::unshipped(&daemon.store, &position).await?;
        if ledger.is_empty() {
            return Err(DaemonError::refused(NOTHING));
        }
        let (accepts_setup, arguments) = match arguments.strip_prefix(ACCEPT) {
            Some(rest) if rest.is_empty() || rest.starts_with(' ') => (true, rest.trim_start()),
            _ => (false, arguments),
        };
        let (mut request, flags) = parse(arguments)?;
        let (repository, mirror) = daemon.repositories()?;
        // The changes were made on top of the branch that is checked out.
        request.onto = request.onto.or_else(|| daemon.checkout_branch());
        if request.onto.is_none() && daemon.config.project.root.join(".git").exists() {
            request.onto = repository.current_branch().await?;
        }
        if request.task.is_empty() {
            request.task = self.first_unshipped_message().await?;
        }
        request.wish = crate::Engine::of(&self.now().standing).into();
        let submission = match daemon.survey(request.clone()).await {
            Err(DaemonError::NoChecks { .. }) => {
                let facts = daemon.project_facts(request.onto.clone()).await?;
                let setup = facts.proposed_setup().ok_or(DaemonError::NoChecksForShip)?;
                if !accepts_setup {
                    return Ok(offer(&setup.gate, facts.proposal.reasons, arguments).into());
                }
                daemon.save_setup(&setup).await?;
                daemon.survey(request).await?
            }
            surveyed => surveyed?,
        };
        let spec = submission.spec;

        let snapshots = daemon.snapshots()?;
        let shared = ledger.reconcile(&snapshots.versions(&snapshots.take().await?).await?);
        ledger.forget_through(&mirror.versions(&spec.base.as_tree()).await?);
        let steps = ledger.steps();
        let merge = snapshots.replay(&steps, (&repository, &mirror), &spec.base).await?;
        // In place, a conflict is with the user's uncommitted work. In a checkout, the branch has moved.
        let can_be_resolved = daemon.checkout.is_some() && steps.len() == 1;
        if !merge.conflicts.is_empty() && !can_be_resolved {
            return Err(DaemonError::refused(format!(
                "the session's changes to {} build on edits that {} does not have; commit those first",
                some_of(&merge.conflicts),
                spec.target
            )));
        }
        let base = spec.base.as_tree();
        let (files, patch) =
            tokio::try_join!(mirror.changes(&base, &merge.tree), mirror.patch(&base, &merge.tree))?;
        if files.is_empty() {
            return Err(DaemonError::refused(NOTHING));
        }

        let commands = submission.gate.commands().map(Check::to_string);
        let facts = [
            ("onto", spec.destination()),
            ("message", spec.task.clone()),
            ("checks", commands.collect::<Vec<_>>().join("\n")),
        ];
        let paths: BTreeSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let shared: Vec<String> = shared.into_iter().filter(|path| paths.contains(path.as_str())).collect();
        // Git lists a new folder as one path.
        let is_shipped = |path: &String| {
            paths.range(path.as_str()..).next().is_some_and(|next| next.starts_with(path.as_str()))
        };
        let left_out: Vec<String> =
            daemon.uncommitted().await?.into_iter().filter(|path| !is_shipped(path)).collect();
        let mut body = vec![
            Part::Fields(facts.map(|(label, value)| (label.to_owned(), value)).into()),
            Part::Files(files),
        ];
        if !merge.conflicts.is_empty() {
            let (target, paths) = (&spec.target, some_of(&merge.conflicts));
            body.push(Part::Caution(format!(
                "{target} has changed the same lines, so an agent will first merge: {paths}"
            )));
        }
        if !shared.is_empty() {
            body.push(Part::Caution(format!(
                "You may have edited these too, so look at the diff: {}",
                some_of(&shared)
            )));
        }
        body.extend(
            (!left_out.is_empty())
                .then(|| Part::Remark(format!("Your own edits stay out: {}", some_of(&left_out)))),
        );
        body.extend(submission.notices.into_iter().map(Part::Remark));

        let reworded = UserMessage::new(
            ["/ship", flags.trim_end(), &spec.task]
                .iter()
                .filter(|part| !part.is_empty())
                .copied()
                .collect::<Vec<_>>()
                .join(" "),
        );
        let shipment = Shipment {
            target: spec.target,
            base: spec.base,
            tree: merge.tree,
            conflicts: merge.conflicts,
            message: spec.task,
            gate: spec.gate,
        };
        let choices = vec![
            Choice::new(
                "Ship",
                "prove it on a clean checkout, then land it",
                Action::Send { command: SessionCommand::Do { chore: Chore::Ship(shipment) } },
            ),
            Choice::new("Edit the message", "", Action::Edit { command: None, message: reworded }),
        ];
        let title = "Ship this session's changes".to_owned();
        Ok(Response::from(Menu { title, body, choices, patch: vec![self.patch(&patch)], ..Menu::default() }))
    }

    async fn first_unshipped_message(&self) -> Result<String, DaemonError> {
        let mut first = None;
        for (_, record) in
            lineage::events(&self.daemon.store, &self.position(), &["user_message", "shipped"]).await?
        {
            first = match record.event {
                SessionEvent::UserMessage(message) => first.or(Some(one_line(message.gist(), 200))),
                _ => None,
            };
        }
        Ok(first.unwrap_or_else(|| self.now().standing.label().to_owned()))
    }
}

fn offer(gate: &Gate, reasons: Vec<String>, arguments: &str) -> Menu {
    let lines =
        |commands: Vec<&Check>| commands.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    let parts = [
        ("install", gate.install.iter().collect()),
        ("build", gate.build.iter().collect()),
        ("checks", gate.all_checks().collect()),
    ];
    let fields = parts.map(|(label, commands)| (label.to_owned(), lines(commands)));
    let mut body = vec![Part::Fields(fields.into_iter().filter(|(_, lines)| !lines.is_empty()).collect())];
    body.extend(reasons.into_iter().map(Part::Remark));
    let accept = Action::Slash { command: Slash::Ship, arguments: format!("{ACCEPT} {arguments}") };
    let own = Action::Edit { command: None, message: UserMessage::new("/ship --check ") };
    let choices = vec![
        Choice::new("Accept", "they are stored with the project", accept),
        Choice::new("Name a check", "for this change only", own),
    ];
    Menu {
        title: "Prove changes to this project with these commands?".to_owned(),
        body,
        choices,
        ..Menu::default()
    }
}

/// Flags come first, and the rest is the message as it was typed. Also returns the flags' text.
fn parse(arguments: &str) -> Result<(Request, &str), DaemonError> {
    let (mut gate, mut onto, mut rest) = (Gate::default(), None, arguments);
    while let Some(flagged) = rest.strip_prefix("--") {
        let (flag, after) = flagged.split_once([' ', '=']).unwrap_or((flagged, ""));
        let after = after.trim_start();
        let quoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| after.strip_prefix(quote).map(|inner| inner.split_once(quote)));
        let (value, after) = quoted
            .unwrap_or_else(|| after.split_once(char::is_whitespace).or(Some((after, ""))))
            .unwrap_or_default();
        match flag {
            _ if value.trim().is_empty() => {
                return Err(DaemonError::refused(format!(
                    "--{flag} needs a value, in quotes if it has spaces"
                )));
            }
            "check" => gate.checks.push(Check::Shell(value.to_owned())),
            "install" => gate.install.push(Check::Shell(value.to_owned())),
            "onto" => onto = Some(Branch::new(value)),
            _ => {
                return Err(DaemonError::refused(format!(
                    "/ship takes --check, --install and --onto, and no --{flag}"
                )));
            }
        }
        rest = after.trim_start();
    }
    let request = Request { task: rest.to_owned(), onto, gate, ..Request::of_session() };
    Ok((request, &arguments[..arguments.len() - rest.len()]))
}
