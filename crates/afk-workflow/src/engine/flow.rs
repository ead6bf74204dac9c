//! Going through a flow.

use std::collections::BTreeMap;

use afk_protocol::CheckResult;
use afk_protocol::text::clip;
use afk_protocol::workflow::{Assignment, Edge, Entry, Flow, Node, Onward, Route, StopReason, Workflow};
use serde_json::json;

use super::template::{self, Placeholder};
use super::{Next, history, prompt, stop_reason};

/// The step that follows the journal. Take it, append its entry, and ask again.
pub fn next(workflow: &Workflow, flow: &Flow, task: &str, journal: &[Entry]) -> Next {
    let stop = |id| Next::Stop(stop_reason(workflow, id));
    let mut walk = Walk::new(workflow, flow);
    for entry in journal {
        walk.record(entry);
    }
    let (id, is_reminder) = match walk.place {
        Place::At(node) => (node, false),
        Place::Undecided(node) => (node, true),
        Place::Asking(_) => return Next::Ask { question: walk.question.unwrap_or_default() },
        Place::Stopped { reason, .. } => return stop(reason),
    };
    let Some(node) = walk.node(id) else { return stop(StopReason::INVALID_FLOW_CONFIG) };
    if walk.steps >= workflow.max_steps {
        return stop(StopReason::MAX_STEPS);
    }
    if !is_reminder && walk.visits.get(id).copied().unwrap_or(0) >= flow.max_visits_per_node {
        return stop(StopReason::MAX_VISITS);
    }
    if !is_reminder && walk.checks.is_none() && Placeholder::Checks.is_in(&node.prompt) {
        return Next::Checks;
    }

    let mut prompt =
        if is_reminder { prompt::reminder(&route_list(node)) } else { walk.prompt(node, task, journal) };
    prompt::add_answers(&mut prompt, walk.question.as_deref(), &walk.answers);
    if !is_reminder && !routes(node).is_empty() {
        let list = (!Placeholder::Routes.is_in(&node.prompt)).then(|| route_list(node));
        prompt::add_choice(&mut prompt, list.as_deref());
    }
    let assignment = Assignment {
        node: node.id.clone(),
        label: node.label.clone(),
        role: node.role.clone(),
        is_fresh: node.is_fresh && !is_reminder,
        routes: routes(node).iter().map(|route| route.id.clone()).collect(),
    };
    Next::Turn { assignment, prompt }
}

#[derive(Clone, Copy)]
enum Place<'a> {
    At(&'a str),
    /// This judge has had its turn and chosen nothing.
    Undecided(&'a str),
    /// This node waits for an answer.
    Asking(&'a str),
    Stopped {
        reason: &'a str,
        after: &'a str,
    },
}

/// What the entries so far add up to.
struct Walk<'a> {
    workflow: &'a Workflow,
    flow: &'a Flow,
    place: Place<'a>,
    steps: u32,
    visits: BTreeMap<&'a str, u32>,
    /// `None` once a role may have changed the files.
    checks: Option<&'a [CheckResult]>,
    output: &'a str,
    report: String,
    /// These two are since the last turn.
    question: Option<String>,
    answers: Vec<&'a str>,
}

impl<'a> Walk<'a> {
    fn new(workflow: &'a Workflow, flow: &'a Flow) -> Self {
        Self {
            workflow,
            flow,
            place: Place::At(&flow.start),
            steps: 0,
            visits: BTreeMap::new(),
            checks: None,
            output: "",
            report: String::new(),
            question: None,
            answers: Vec::new(),
        }
    }

    fn node(&self, id: &str) -> Option<&'a Node> {
        self.flow.nodes.iter().find(|node| node.id == id)
    }

    fn record(&mut self, entry: &'a Entry) {
        match entry {
            Entry::Turn { assignment, output, route } => self.turn(assignment, output, route.as_deref()),
            Entry::Checks { results } => self.checks = Some(results),
            Entry::Answer { text } => {
                self.answers.push(text);
                if let Place::Asking(node) = self.place {
                    self.place = Place::At(node);
                }
            }
            Entry::Event { .. } => {}
            Entry::Renewed => {
                self.steps = 0;
                self.visits.clear();
                self.place = match self.place {
                    Place::Undecided(node) => Place::At(node),
                    Place::Stopped { reason, after } if !stop_reason(self.workflow, reason).successful => {
                        Place::At(after)
                    }
                    place => place,
                };
            }
        }
    }

    fn turn(&mut self, assignment: &'a Assignment, output: &'a str, choice: Option<&str>) {
        let id = assignment.node.as_str();
        let was_reminded = matches!(self.place, Place::Undecided(_));
        self.steps += 1;
        *self.visits.entry(id).or_default() += u32::from(!was_reminded);
        self.question = None;
        self.answers.clear();
        if !self.workflow.roles.get(&assignment.role).is_some_and(|role| role.readonly) {
            self.checks = None;
        }
        let Some(node) = self.node(id) else {
            self.place = Place::Stopped { reason: StopReason::INVALID_FLOW_CONFIG, after: id };
            return;
        };
        let (edge, said) = match &node.onward {
            Onward::Stage { edge } => {
                self.output = output;
                (Some(edge), output)
            }
            Onward::Judge { routes } => {
                self.report = prompt::whole_report(if was_reminded { &self.report } else { "" }, output);
                let route = routes.iter().find(|route| Some(route.id.as_str()) == choice);
                (route.map(|route| &route.edge), self.report.as_str())
            }
        };
        self.place = match edge {
            Some(Edge::Next { node }) => Place::At(node),
            Some(Edge::Stop { reason }) => Place::Stopped { reason, after: id },
            Some(Edge::Ask { node: onward }) => {
                self.question = Some(match said.trim() {
                    "" => format!("`{}` needs your word to go on. What should happen next?", node.label),
                    said => said.to_owned(),
                });
                Place::Asking(onward)
            }
            None if was_reminded => Place::Stopped { reason: StopReason::INVALID_JUDGE_DECISION, after: id },
            None => Place::Undecided(id),
        };
    }

    fn prompt(&self, node: &Node, task: &str, journal: &[Entry]) -> String {
        let text = template::fill(&node.prompt, |placeholder| self.value(placeholder, node, task, journal));
        let is_own_turn =
            |entry: &Entry| matches!(entry, Entry::Turn { assignment, .. } if assignment.role == node.role);
        let remembers_task = !node.is_fresh && journal.iter().any(is_own_turn);
        if remembers_task || Placeholder::Task.is_in(&node.prompt) || Placeholder::Context.is_in(&node.prompt)
        {
            return text;
        }
        format!("## Task\n\n{task}\n\n## This step\n\n{text}")
    }

    fn value(&self, placeholder: Placeholder, node: &Node, task: &str, journal: &[Entry]) -> String {
        let or_none = |text: &str| if text.is_empty() { "(none)".to_owned() } else { text.to_owned() };
        match placeholder {
            Placeholder::Task => task.to_owned(),
            Placeholder::LatestOutput => or_none(&clip(self.output.trim(), prompt::OUTPUT_BYTES)),
            Placeholder::LatestJudgeReport => or_none(&clip(self.report.trim(), prompt::OUTPUT_BYTES)),
            Placeholder::History => or_none(&history::markdown(journal)),
            Placeholder::Checks => format!("{:#}", history::checks(self.checks.unwrap_or_default())),
            Placeholder::Routes => or_none(&route_list(node)),
            Placeholder::Diff => prompt::DIFF.to_owned(),
            Placeholder::Counters => {
                let counters = json!({
                    "step": self.steps + 1,
                    "maxSteps": self.workflow.max_steps,
                    "visits": self.visits,
                    "maxVisitsPerNode": self.flow.max_visits_per_node,
                });
                counters.to_string()
            }
            Placeholder::Context => template::fill(CONTEXT, |part| self.value(part, node, task, journal)),
        }
    }
}

const CONTEXT: &str = "## Task\n\n{{task}}\n\n## History\n\n{{historyMarkdown}}\n\n\
    ## Latest output\n\n{{latestOutput}}\n\n## Latest judge report\n\n{{latestJudgeReport}}\n\n\
    ## Counters\n\n{{countersJson}}";

fn routes(node: &Node) -> &[Route] {
    match &node.onward {
        Onward::Stage { .. } => &[],
        Onward::Judge { routes } => routes,
    }
}

fn route_list(node: &Node) -> String {
    prompt::routes(routes(node).iter().map(|route| (route.id.as_str(), route.description.as_str())))
}
