//! The commands that only show something.

use afk_protocol::text::{cost, count, duration, tokens};
use afk_protocol::{Part, Response, SessionEvent, Slash, Spend};
use afk_session::Ledger;
use afk_store::{Resource, Stretch};

use super::{Outcome, remark};
use crate::{DaemonError, OpenSession};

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

impl OpenSession {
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
        Response::Show(vec![Part::Fields(self.daemon.diagnose(self.id(), &self.workdir, &self.now()))])
    }

    pub(super) async fn diff(&self) -> Outcome {
        let ledger = Ledger::read(&self.daemon.store, None, &self.settled_position().await).await?;
        let (files, patch) = self.daemon.changes(ledger, self.now().standing.snapshot).await?;
        Ok(match files.is_empty() {
            true => remark("This session has changed no file."),
            false => Response::Show(vec![self.patch(&patch), Part::Files(files)]),
        })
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
