//! Checking that a flow's nodes make a graph that can be run.

use std::collections::BTreeSet;

use afk_protocol::workflow::{Edge, Onward, Route, StopReason};

use super::shorthand;
use crate::engine::stop;
use crate::error::hint;
use crate::spec::{FlowSpec, Named, NodeSpec, RouteSpec};

const MAX_NODES: usize = 200;

pub(super) struct Graph {
    pub start: String,
    /// Nearest to the start first. Those that cannot be reached are checked, and then left out.
    pub nodes: Vec<Vertex>,
}

pub(super) struct Vertex {
    pub id: String,
    pub stage: String,
    pub onward: Onward,
    /// A stop with a `reply` counts, though it has become a question.
    has_stop: bool,
}

impl Vertex {
    fn successors(&self) -> impl Iterator<Item = &str> {
        let edges = match &self.onward {
            Onward::Stage { edge } => vec![edge],
            Onward::Judge { routes } => routes.iter().map(|route| &route.edge).collect(),
        };
        edges.into_iter().filter_map(|edge| match edge {
            Edge::Next { node } | Edge::Ask { node } => Some(node.as_str()),
            Edge::Stop { .. } => None,
        })
    }
}

impl Graph {
    pub(super) fn of(
        flow: &FlowSpec,
        stops: &[StopReason],
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let specs = shorthand::nodes(flow)?;
        if specs.0.len() > MAX_NODES {
            return Err(format!("the flow has {} nodes, and the limit is {MAX_NODES}", specs.0.len()));
        }
        let first = specs.names().next().ok_or("the flow has no nodes")?;
        let start = flow.start.as_deref().unwrap_or(first);
        if specs.get(start).is_none() {
            return Err(format!("`start` names the unknown node `{start}`; {}", hint(start, specs.names())));
        }
        let targets = Targets { start, nodes: &specs, stops };
        let vertex = |(id, spec): &(String, NodeSpec)| {
            targets.vertex(id, spec).map_err(|cause| format!("node `{id}`: {cause}"))
        };
        let mut rest = specs.0.iter().map(vertex).collect::<Result<Vec<_>, _>>()?;
        if let Some(trapped) = trapped(&rest) {
            return Err(format!("node `{trapped}`: no stop can be reached from it"));
        }

        let mut nodes: Vec<Vertex> = rest.extract_if(.., |node| node.id == start).collect();
        let mut done = 0;
        while let Some(node) = nodes.get(done) {
            let take = |id: &str| Some(rest.remove(rest.iter().position(|other| other.id == id)?));
            let reached: Vec<Vertex> = node.successors().filter_map(take).collect();
            nodes.extend(reached);
            done += 1;
        }
        warnings
            .extend(rest.iter().map(|node| format!("node `{}` cannot be reached from the start", node.id)));
        Ok(Self { start: start.to_owned(), nodes })
    }
}

fn trapped(nodes: &[Vertex]) -> Option<&str> {
    let mut can_stop = BTreeSet::new();
    loop {
        let mut open = nodes.iter().filter(|node| !can_stop.contains(node.id.as_str()));
        let leads_out = |node: &&Vertex| node.has_stop || node.successors().any(|id| can_stop.contains(id));
        let found: Vec<&str> = open.clone().filter(leads_out).map(|node| node.id.as_str()).collect();
        if found.is_empty() {
            return open.next().map(|node| node.id.as_str());
        }
        can_stop.extend(found);
    }
}

/// What an edge may lead to.
struct Targets<'a> {
    start: &'a str,
    nodes: &'a Named<NodeSpec>,
    stops: &'a [StopReason],
}

impl Targets<'_> {
    fn vertex(&self, id: &str, spec: &NodeSpec) -> Result<Vertex, String> {
        let is_judge = match spec.kind.as_deref() {
            None => spec.routes.is_some(),
            Some("judge") => true,
            Some("stage" | "step") => false,
            Some(other) => {
                return Err(format!("unknown type `{other}`; {}", hint(other, ["stage", "judge"])));
            }
        };
        let NodeSpec { next, stop_reason, ask, reply, .. } = spec.clone();
        let exit = RouteSpec { next, stop_reason, ask, reply, ..RouteSpec::default() };
        let routes = spec.routes.as_deref().unwrap_or_default();
        let onward = if is_judge {
            if exit.next.is_some() || exit.stop_reason.is_some() || exit.ask.is_some() {
                return Err(
                    "a judge goes on by its routes, so move `next`, `stopReason` and `ask` there".into()
                );
            }
            Onward::Judge { routes: self.routes(routes)? }
        } else if routes.is_empty() {
            Onward::Stage { edge: self.edge(&exit)? }
        } else {
            return Err("it has `routes`, so its type must be `judge`".to_owned());
        };
        let has_stop = routes.iter().chain([&exit]).any(|way| way.stop_reason.is_some());
        let stage = spec.stage.as_deref().unwrap_or(id).to_owned();
        Ok(Vertex { id: id.to_owned(), stage, onward, has_stop })
    }

    fn routes(&self, specs: &[RouteSpec]) -> Result<Vec<Route>, String> {
        if specs.is_empty() {
            return Err("a judge needs at least one route".to_owned());
        }
        let mut routes: Vec<Route> = Vec::new();
        for spec in specs {
            let id = spec.id.clone().filter(|id| !id.trim().is_empty()).ok_or("a route has no `id`")?;
            if routes.iter().any(|route| route.id == id) {
                return Err(format!("route `{id}` appears twice"));
            }
            let edge = self.edge(spec).map_err(|cause| format!("route `{id}`: {cause}"))?;
            let description = spec.description.clone().unwrap_or_else(|| match &edge {
                Edge::Next { node } => format!("Go on with `{node}`."),
                Edge::Ask { .. } => "Ask a person.".to_owned(),
                Edge::Stop { reason } => format!("End the run as `{reason}`."),
            });
            routes.push(Route { id, description, edge });
        }
        Ok(routes)
    }

    fn edge(&self, way: &RouteSpec) -> Result<Edge, String> {
        let has_reply = way.reply.as_ref().is_some_and(|reply| *reply != false);
        let asks = way.ask == Some(true);
        match (way.next.clone(), way.stop_reason.clone()) {
            _ if way.step.is_some() => Err("`step` belongs in a flow with `steps`; use `next`".to_owned()),
            (Some(_), Some(_)) => Err("it has both `next` and `stopReason`; keep one".to_owned()),
            (None, None) => Err("it has neither `next` nor `stopReason`; add one".to_owned()),
            (Some(node), None) if self.nodes.get(&node).is_none() => {
                Err(format!("`next` names the unknown node `{node}`; {}", hint(&node, self.nodes.names())))
            }
            (Some(node), None) if asks || has_reply => Ok(Edge::Ask { node }),
            (Some(node), None) => Ok(Edge::Next { node }),
            (None, Some(_)) if asks => Err("`ask` needs a `next` to take the answer".to_owned()),
            (None, Some(reason)) => {
                stop::check(self.stops, &reason)?;
                Ok(if has_reply { Edge::Ask { node: self.start.to_owned() } } else { Edge::Stop { reason } })
            }
        }
    }
}
