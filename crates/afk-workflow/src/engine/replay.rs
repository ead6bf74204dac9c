//! Talking to a pipeline's program, which is started afresh for every step and answered from the journal.
//!
//! A waiting run therefore holds no process, and a crash needs no path of its own.

use afk_protocol::text::{clip, one_line};
use afk_protocol::workflow::{Assignment, Entry, Program, Role, StopReason, Workflow};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{Next, history, prompt, stop, stop_reason};
use crate::WorkflowError;
use crate::error::hint;

const RUN_ID: &str = "run";
const METHODS: [&str; 3] = ["agent.run", "checks.run", "event.emit"];
const EVENT_BYTES: usize = 2_000;
/// Neither is a step, so a loop of them needs a bound of its own.
const CHECKS_PER_STEP: u32 = 2;
const EVENTS_PER_STEP: u32 = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// Write this and a newline to the program.
    Send(String),
    Nothing,
    /// The program has got past the journal. End it, and take this step.
    Next(Next),
}

/// One life of the program.
#[derive(Debug)]
pub struct Replay<'a> {
    workflow: &'a Workflow,
    program: &'a Program,
    task: &'a str,
    /// What has not been replayed yet.
    rest: &'a [Entry],
    used: Used,
    /// Since the last turn.
    answers: Vec<&'a str>,
}

/// Since the last renewal.
#[derive(Debug, Default)]
struct Used {
    steps: u32,
    checks: u32,
    events: u32,
}

enum Outcome {
    Known(Value),
    New(Next),
}

#[derive(Deserialize)]
struct AgentCall {
    prompt: String,
    role: Option<String>,
    label: Option<String>,
    fresh: Option<bool>,
    routes: Option<Vec<RouteOffer>>,
}

#[derive(Deserialize)]
struct RouteOffer {
    id: String,
    #[serde(default)]
    description: String,
}

#[derive(Deserialize)]
struct EventCall {
    message: String,
}

impl<'a> Replay<'a> {
    pub fn new(workflow: &'a Workflow, program: &'a Program, task: &'a str, journal: &'a [Entry]) -> Self {
        Self { workflow, program, task, rest: journal, used: Used::default(), answers: Vec::new() }
    }

    /// The first line for the program, without its newline.
    pub fn opening(&self) -> String {
        let describe = |(name, role): (&String, &Role)| {
            (name.clone(), json!({ "readonly": role.readonly, "runtime": role.runtime, "model": role.model }))
        };
        let params = json!({
            "task": self.task,
            "options": serde_json::from_str::<Map<String, Value>>(&self.program.options).unwrap_or_default(),
            "roles": self.workflow.roles.iter().map(describe).collect::<Map<_, _>>(),
        });
        json!({ "jsonrpc": "2.0", "id": RUN_ID, "method": "run", "params": params }).to_string()
    }

    pub fn hear(&mut self, line: &str) -> Result<Heard, WorkflowError> {
        self.respond(line)
            .map_err(|cause| WorkflowError::Program { workflow: self.workflow.name.clone(), cause })
    }

    fn respond(&mut self, line: &str) -> Result<Heard, String> {
        if line.trim().is_empty() {
            return Ok(Heard::Nothing);
        }
        let message: Value = serde_json::from_str(line).map_err(|_| {
            format!("wrote a line that is not JSON (logs belong on standard error): {}", one_line(line, 100))
        })?;
        let Some(method) = message["method"].as_str() else {
            return self.finish(&message).map(|reason| Heard::Next(Next::Stop(reason)));
        };
        let id = &message["id"];
        let outcome = match method {
            "agent.run" | "checks.run" if id.is_null() => {
                return Err(format!("called `{method}` without an `id`, so it cannot be answered"));
            }
            "agent.run" => self.agent(params(method, &message)?)?,
            "checks.run" => self.checks()?,
            "event.emit" => self.event(params(method, &message)?)?,
            _ => {
                return Err(format!(
                    "called the unknown method `{}`; {}",
                    one_line(method, 60),
                    hint(method, METHODS)
                ));
            }
        };
        Ok(match outcome {
            Outcome::New(next) => Heard::Next(next),
            Outcome::Known(_) if id.is_null() => Heard::Nothing,
            Outcome::Known(result) => {
                Heard::Send(json!({ "jsonrpc": "2.0", "id": id, "result": result }).to_string())
            }
        })
    }

    fn finish(&mut self, message: &Value) -> Result<StopReason, String> {
        let error = &message["error"];
        if !error.is_null() {
            let text = error["message"].as_str().map_or_else(|| error.to_string(), str::to_owned);
            return Err(format!("failed: {}", clip(&text, EVENT_BYTES)));
        }
        if message["id"] != RUN_ID {
            let line = one_line(&message.to_string(), 100);
            return Err(format!("wrote neither a call nor the response to `run`: {line}"));
        }
        let id = message["result"]["stopReason"].as_str().ok_or("answered `run` without a `stopReason`")?;
        stop::check(&self.workflow.stop_reasons, id).map_err(|cause| format!("stopped, but {cause}"))?;
        self.pass_people();
        match self.take() {
            Some(entry) => Err(mismatch("stopped", entry)),
            None => Ok(stop_reason(self.workflow, id)),
        }
    }

    fn agent(&mut self, call: AgentCall) -> Result<Outcome, String> {
        let stop = |id| Ok(Outcome::New(Next::Stop(stop_reason(self.workflow, id))));
        let mut asked = self.assignment(&call)?;
        let (mut misses, mut report) = (0, String::new());
        loop {
            if self.pass_people() {
                (misses, report) = (0, String::new());
            }
            if misses == 2 {
                return stop(StopReason::INVALID_JUDGE_DECISION);
            }
            let Some(entry) = self.take() else { break };
            let is_asked = |past: &Assignment| {
                (&past.role, &past.label, &past.routes) == (&asked.role, &asked.label, &asked.routes)
            };
            let route = match entry {
                Entry::Turn { assignment, output, route } if is_asked(assignment) => {
                    report = prompt::whole_report(&report, output);
                    route.as_ref().filter(|route| asked.routes.contains(route))
                }
                _ => return Err(mismatch(&format!("called for {}", describe_turn(&asked)), entry)),
            };
            self.used.steps += 1;
            self.answers.clear();
            if route.is_some() || asked.routes.is_empty() {
                return Ok(Outcome::Known(json!({ "output": report, "route": route })));
            }
            misses += 1;
        }
        if self.used.steps >= self.workflow.max_steps {
            return stop(StopReason::MAX_STEPS);
        }
        let offers = call.routes.iter().flatten();
        let routes = prompt::routes(offers.map(|route| (route.id.as_str(), route.description.as_str())));
        let is_reminder = misses > 0;
        let mut prompt = if is_reminder { prompt::reminder(&routes) } else { call.prompt };
        prompt::add_answers(&mut prompt, None, &self.answers);
        if !is_reminder && !asked.routes.is_empty() {
            prompt::add_choice(&mut prompt, Some(&routes));
        }
        asked.is_fresh &= !is_reminder;
        Ok(Outcome::New(Next::Turn { assignment: asked, prompt }))
    }

    fn assignment(&self, call: &AgentCall) -> Result<Assignment, String> {
        let (roles, name) = (&self.workflow.roles, call.role.as_deref().unwrap_or(Role::MAIN));
        let role = roles.get(name).ok_or_else(|| {
            format!("called for the unknown role `{name}`; {}", hint(name, roles.keys().map(String::as_str)))
        })?;
        if call.prompt.trim().is_empty() {
            return Err("called `agent.run` with an empty prompt".to_owned());
        }
        let mut routes = Vec::new();
        for RouteOffer { id, .. } in call.routes.iter().flatten() {
            if id.trim().is_empty() || routes.contains(id) {
                return Err(format!("offered the route `{id}`, whose id is empty or repeated"));
            }
            routes.push(id.clone());
        }
        let label = one_line(call.label.as_deref().unwrap_or(name), 80);
        let is_fresh = call.fresh.unwrap_or(role.readonly);
        Ok(Assignment { node: label.clone(), label, role: name.to_owned(), is_fresh, routes })
    }

    fn checks(&mut self) -> Result<Outcome, String> {
        self.pass_people();
        self.used.checks += 1;
        match self.take() {
            Some(Entry::Checks { results }) => Ok(Outcome::Known(history::checks(results))),
            Some(entry) => Err(mismatch("called `checks.run`", entry)),
            None => self.bounded("checks.run", self.used.checks, CHECKS_PER_STEP, Next::Checks),
        }
    }

    /// The text is not compared, so that it may tell the time.
    fn event(&mut self, call: EventCall) -> Result<Outcome, String> {
        self.pass_people();
        self.used.events += 1;
        match self.take() {
            Some(Entry::Event { .. }) => Ok(Outcome::Known(json!({}))),
            Some(entry) => Err(mismatch("called `event.emit`", entry)),
            None => {
                let entry = Entry::Event { message: clip(&call.message, EVENT_BYTES).into_owned() };
                self.bounded("event.emit", self.used.events, EVENTS_PER_STEP, Next::Note(entry))
            }
        }
    }

    fn bounded(&self, method: &str, calls: u32, per_step: u32, next: Next) -> Result<Outcome, String> {
        let limit = self.workflow.max_steps.saturating_add(1).saturating_mul(per_step);
        if calls > limit {
            return Err(format!(
                "called `{method}` more than {limit} times; a higher `maxSteps` allows more"
            ));
        }
        Ok(Outcome::New(next))
    }

    /// Passes the entries that a person made, which answer no call. Returns whether one was a renewal.
    fn pass_people(&mut self) -> bool {
        let mut is_renewed = false;
        loop {
            match self.rest.first() {
                Some(Entry::Renewed) => (self.used, is_renewed) = (Used::default(), true),
                Some(Entry::Answer { text }) => self.answers.push(text),
                _ => return is_renewed,
            }
            self.take();
        }
    }

    fn take(&mut self) -> Option<&'a Entry> {
        self.rest.split_off_first()
    }
}

fn params<T: DeserializeOwned>(method: &str, message: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(&message["params"])
        .map_err(|error| format!("called `{method}` with bad params: {error}"))
}

fn describe_turn(assignment: &Assignment) -> String {
    let routes = match assignment.routes.as_slice() {
        [] => String::new(),
        routes => format!(" with the routes {}", routes.join(", ")),
    };
    format!("the turn `{}` of role `{}`{routes}", assignment.label, assignment.role)
}

fn mismatch(action: &str, entry: &Entry) -> String {
    let earlier = match entry {
        Entry::Turn { assignment, .. } => describe_turn(assignment),
        Entry::Checks { .. } => "a run of the checks".to_owned(),
        _ => "an event".to_owned(),
    };
    format!("{action} where the journal has {earlier}; given the same answers, it must make the same calls")
}
