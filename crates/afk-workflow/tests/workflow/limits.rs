//! Whatever the graph and the judges, a run ends.

use std::collections::BTreeMap;

use afk_protocol::workflow::Entry;
use afk_workflow::{Next, load};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use crate::project::{Project, Run, checks};

/// One way on makes a stage, and more make a judge.
fn node(ways: &[(usize, u8)], count: usize) -> Value {
    let way = |(index, &(target, kind)): (usize, &(usize, u8))| match kind {
        0 => json!({ "id": index.to_string(), "stopReason": "completed" }),
        1 => json!({ "id": index.to_string(), "stopReason": "completed", "reply": true }),
        _ => json!({ "id": index.to_string(), "next": (target % count).to_string(), "ask": kind == 2 }),
    };
    match ways {
        [only] => way((0, only)),
        _ => json!({ "routes": ways.iter().enumerate().map(way).collect::<Vec<_>>() }),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_accepted_graph_stops_within_its_limits(
        graph in vec(vec((0..6usize, 0..7u8), 1..4), 1..6),
        choices in vec(0..4usize, 30),
        (max_steps, max_visits) in (1..30usize, 1..5usize),
    ) {
        let nodes = graph.iter().enumerate().map(|(id, ways)| (id.to_string(), node(ways, graph.len())));
        let project = Project::new(json!({ "workflow": {
            "stages": { "0": { "promptText": "{{checksJson}}" }, "1": { "readonly": true } },
            "flow": { "nodes": nodes.collect::<Map<_, _>>(), "maxSteps": max_steps, "maxVisitsPerNode": max_visits },
        } }));
        let Ok(loaded) = load(project.sources(), None, &[]) else {
            prop_assert!(project.refusal().contains("no stop can be reached"));
            return Ok(());
        };
        let mut run = Run { workflow: loaded.workflow, journal: Vec::new() };
        let (mut steps, mut visits) = (0, BTreeMap::<String, usize>::new());
        loop {
            let entry = match run.next() {
                Next::Stop(reason) => {
                    prop_assert_ne!(reason.id, "invalid_flow_config");
                    break;
                }
                Next::Turn { assignment, prompt } => {
                    let route = assignment.routes.get(choices[steps]).cloned();
                    steps += 1;
                    let is_reminder = prompt.starts_with("You ended");
                    *visits.entry(assignment.node.clone()).or_default() += usize::from(!is_reminder);
                    Entry::Turn { assignment, output: String::new(), route }
                }
                Next::Checks => checks(0),
                Next::Ask { .. } => Entry::Answer { text: "Yes".into() },
                Next::Note(entry) => entry,
            };
            run.journal.push(entry);
            prop_assert!(steps <= max_steps && run.journal.len() <= 3 * max_steps);
            prop_assert!(visits.values().all(|count| *count <= max_visits));
        }
    }
}
