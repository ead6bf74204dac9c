//! The commands that only show something.

use afk_protocol::text::{cost, count, duration, tokens};
use afk_protocol::{Grant, Part, Response, SessionEvent, Slash, Spend};
use afk_session::Ledger;
use afk_store::{Resource, Stretch};

use super::{Outcome, remark};
use crate::{DaemonError, Link};

fn fields<'a>(pairs: impl IntoIterator<Item = (&'a str, String)>) -> Response {
    Response::Show(vec![Part::Fields(
        pairs.into_iter().map(|(label, value)| (label.to_owned(), value)).collect(),
    )])
}

pub(super) fn help() -> Response {
    let line = |command: &Slash| {
        (format!("/{} {}", command.name(), command.arguments()), command.summary().to_owned())
    };
    Response::Show(vec![Part::Fields(Slash::ALL.iter().map(line).collect()), Part::Keys])
}

impl Link {
    pub(super) fn cost(&self) -> Response {
        let standing = self.now().standing;
        let Spend { steps, usage, cost_usd, time_ms } = standing.spend;
        let price = match cost_usd {
            Some(_) => cost(cost_usd),
            None => "unknown; the setting `models` takes a model's price".to_owned(),
        };
        let (read, written) = (tokens(usage.cache_read), tokens(usage.cache_write));
        fields([
            ("cost", price),
            (
                "work",
                format!("{}, {}, {}", count(standing.turns, "turn"), count(steps, "step"), duration(time_ms)),
            ),
            (
                "input",
                format!(
                    "{} tokens ({read} read from the cache, {written} written to it)",
                    tokens(usage.prompt())
                ),
            ),
            ("output", format!("{} tokens", tokens(usage.output))),
        ])
    }

    pub(super) fn report_status(&self) -> Response {
        let (config, status) = (self.config(), self.now());
        let standing = &status.standing;
        let model = standing.model.clone().unwrap_or_default();
        let connection = config.connection(model.split('/').next().unwrap_or_default()).ok();
        let endpoint = connection.map(|connection| match &connection.credential {
            Some(credential) => format!("{}, with the key from {}", connection.host(), credential.source),
            None => format!("{}, with no key", connection.host()),
        });
        let context = match (tokens(status.context_tokens), self.facts(&model).window) {
            (used, Some(window)) => format!("{used} of {} tokens", tokens(window)),
            (used, None) => format!("{used} tokens, of a window that afk does not know"),
        };
        let is_sandboxed = self.daemon.in_place(&self.workdir, standing.mode).is_sandboxed();
        let added = standing.grants.iter().filter_map(|grant| match grant {
            Grant::Folder(folder) => Some(("also", folder.display().to_string())),
            _ => None,
        });

        let mut pairs = vec![("session", self.id().to_string())];
        pairs.extend(standing.name.clone().map(|name| ("name", name)));
        pairs.extend([("folder", self.workdir.display().to_string())].into_iter().chain(added));
        pairs.push(("model", model));
        pairs.extend(endpoint.map(|endpoint| ("endpoint", endpoint)));
        pairs.push(("mode", format!("{}: {}", standing.mode, standing.mode.meaning())));
        pairs.push(("sandbox", if is_sandboxed { "on" } else { "off" }.to_owned()));
        pairs.push(("context", context));
        pairs.extend(config.withheld_keys().map(|keys| ("untrusted", format!("{keys}; see `afk trust`"))));
        pairs.push(("version", env!("CARGO_PKG_VERSION").to_owned()));
        fields(pairs)
    }

    pub(super) async fn diff(&self) -> Outcome {
        let steps = Ledger::read(&self.daemon.store, None, &self.settled_position().await).await?.steps();
        let (mut files, mut patches) = (Vec::new(), Vec::new());
        for step in &steps {
            let (changed, patch) = self.daemon.snapshots()?.describe(step).await?;
            files.extend(changed);
            patches.push(self.patch(&patch));
        }
        let mut parts = match files.is_empty() {
            true => vec![Part::Remark("This session has changed no file.".to_owned())],
            false => patches.into_iter().chain([Part::Files(files)]).collect(),
        };
        if self.now().standing.snapshot.is_some() {
            parts.push(Part::Remark("The running turn's changes are added when it ends.".to_owned()));
        }
        Ok(Response::Show(parts))
    }

    pub(super) fn patch(&self, bytes: &[u8]) -> Part {
        Part::Patch(self.config().secrets().mask(&String::from_utf8_lossy(bytes)))
    }

    pub(super) async fn last_output(&self) -> Result<Response, DaemonError> {
        let (store, outputs) =
            (&self.daemon.store, Stretch::after(0).of_kinds(&["tool_result", "shell_ran"]));
        let text =
            match store.last_event(Resource::Session(self.id()), outputs).await?.map(|record| record.event) {
                Some(SessionEvent::ToolResult(result)) => {
                    let whole = result.full_output.and_then(|blob| store.blobs().get(&blob).ok());
                    whole.map_or(result.output, |bytes| String::from_utf8_lossy(&bytes).into_owned())
                }
                Some(SessionEvent::ShellRan { output, .. }) => output,
                _ => return Ok(remark("No tool has run yet.")),
            };
        Ok(Response::Show(vec![Part::Code { language: "", text }]))
    }
}
