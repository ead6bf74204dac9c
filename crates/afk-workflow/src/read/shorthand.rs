//! Writing out `steps`, `judge` and `routes` as nodes.

use afk_protocol::workflow::StopReason;

use crate::error::hint;
use crate::spec::{FlowSpec, JudgeSpec, Named, NodeSpec, RouteSpec, Short};

pub(super) fn nodes(flow: &FlowSpec) -> Result<Named<NodeSpec>, String> {
    if !flow.nodes.0.is_empty() {
        if !flow.steps.is_empty() || flow.judge.is_some() || !flow.routes.0.is_empty() {
            return Err("a flow with `nodes` cannot also have `steps`, `judge` or `routes`".to_owned());
        }
        return Ok(flow.nodes.clone());
    }
    let mut nodes = Named::default();
    for (index, Short(step)) in flow.steps.iter().enumerate() {
        let id = step.id.as_ref().or(step.stage.as_ref());
        let id = id.ok_or_else(|| format!("step {} of the flow names no stage", index + 1))?;
        add(&mut nodes, id, step.clone())?;
    }
    let steps: Vec<String> = nodes.names().map(str::to_owned).collect();
    match &flow.judge {
        Some(Short(judge)) => add_judge(&mut nodes, judge, &flow.routes)?,
        None if flow.routes.0.is_empty() => {}
        None => return Err("the flow has `routes` but no `judge` to choose one".to_owned()),
    }
    for (index, (_, node)) in nodes.0.iter_mut().take(steps.len()).enumerate() {
        if node.next.is_none() && node.stop_reason.is_none() && node.routes.is_none() {
            node.next = steps.get(index + 1).cloned();
            node.stop_reason = node.next.is_none().then(|| StopReason::COMPLETED.to_owned());
        }
    }
    Ok(nodes)
}

fn add(nodes: &mut Named<NodeSpec>, id: &str, node: NodeSpec) -> Result<(), String> {
    if nodes.get(id).is_some() {
        return Err(format!("node `{id}` appears twice; give one of them an `id`"));
    }
    nodes.0.push((id.to_owned(), node));
    Ok(())
}

fn add_judge(
    nodes: &mut Named<NodeSpec>,
    judge: &JudgeSpec,
    routes: &Named<RouteSpec>,
) -> Result<(), String> {
    let id = judge.id.as_deref().unwrap_or("judge");
    let after = judge.after.as_deref().or(nodes.names().last()).unwrap_or_default().to_owned();
    let Some((_, before)) = nodes.0.iter_mut().find(|(name, _)| *name == after) else {
        return Err(format!(
            "node `{id}`: it comes after the unknown step `{after}`; {}",
            hint(&after, nodes.names())
        ));
    };
    if before.stop_reason.is_some() || before.next.as_ref().is_some_and(|next| next != id) {
        return Err(format!(
            "node `{after}`: the judge follows it, so it cannot have `next` or `stopReason`"
        ));
    }
    before.next = Some(id.to_owned());

    let place = nodes.0.len();
    add(nodes, id, NodeSpec::from(judge.stage.clone().unwrap_or_else(|| "judge".to_owned())))?;
    let routes = if judge.routes.0.is_empty() { routes } else { &judge.routes };
    let routes: Result<_, _> = routes.0.iter().map(|(id, spec)| route(nodes, id, spec.clone())).collect();
    nodes.0[place].1.routes = Some(routes.map_err(|cause| format!("node `{id}`: {cause}"))?);
    Ok(())
}

fn route(nodes: &mut Named<NodeSpec>, id: &str, mut route: RouteSpec) -> Result<RouteSpec, String> {
    route.id = Some(id.to_owned());
    let leads_on = route.next.is_some() || route.stop_reason.is_some();
    let Some(step) = route.step.take() else {
        // With no target, its own name is that of a node or of a stop reason.
        match nodes.get(id) {
            _ if leads_on => {}
            Some(_) if route.reply.is_none() => route.next = Some(id.to_owned()),
            _ => route.stop_reason = Some(id.to_owned()),
        }
        return Ok(route);
    };
    let completed = || (!leads_on).then(|| StopReason::COMPLETED.to_owned());
    let node = NodeSpec {
        next: route.next.replace(step.clone()),
        stop_reason: route.stop_reason.take().or_else(completed),
        reply: route.reply.take(),
        ..NodeSpec::from(step.clone())
    };
    match nodes.get(&step) {
        None => add(nodes, &step, node)?,
        Some(other) if leads_on && (&other.next, &other.stop_reason) != (&node.next, &node.stop_reason) => {
            return Err(format!(
                "route `{id}` says what follows `{step}`, which is already a node; leave that out"
            ));
        }
        Some(_) => {}
    }
    Ok(route)
}
