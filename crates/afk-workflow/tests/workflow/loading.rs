//! Spellings, roles, defaults and refusals.

use afk_protocol::workflow::{Edge, Onward};
use afk_workflow::{WorkflowSettings, load, offered};
use serde_json::{Value, json};

use crate::project::{Project, assert_has, flow_of};

fn own(workflow: Value) -> Project {
    Project::new(json!({ "workflow": workflow }))
}

fn casting(project: &Project) -> Vec<String> {
    let workflow = project.load().workflow;
    let nodes = flow_of(&workflow).nodes.iter();
    nodes
        .map(|node| format!("{} {}{}", node.id, node.role, if node.is_fresh { " fresh" } else { "" }))
        .collect()
}

#[test]
fn both_spellings_of_a_graph_are_one_workflow() {
    let ours = own(json!({
        "name": "docs", "pipeline": "flow",
        "options": { "flow": { "start": "draft", "nodes": {
            "draft": { "type": "stage", "stage": "draft", "stopReason": "completed" },
        } } },
    }));
    let theirs = own(json!({
        "name": "docs",
        "flow": { "nodes": { "draft": { "type": "step", "step": "draft", "stopReason": "completed" } } },
    }));
    let short = own(json!({ "name": "docs", "flow": { "steps": ["draft"] } }));
    let agent = own(json!({ "name": "docs", "kind": "agent", "steps": { "draft": {} } }));
    for other in [theirs, short, agent] {
        assert_eq!(other.load(), ours.load());
    }
    assert!(ours.load().warnings.is_empty());
}

#[test]
fn the_shorthand_becomes_nodes_and_roles() {
    let project = Project::new(json!({ "plugins": ["./p"] }));
    project.write("p/agents/critic.md", "---\nmode: x\n---\nBe exact.").write("p/look.md", "Look.");
    project.plugin(
        "p",
        json!({ "schemaVersion": 2, "name": "p", "workflows": { "w": {
        "flow": {
            "steps": ["make", "look"],
            "judge": { "id": "gate", "step": "decide", "after": "look" },
            "routes": {
                "fine": {},
                "mend": { "step": "mend", "next": "look" },
                "help": { "stop": "waiting", "reply": { "label": "Say" } },
            },
            "stopReasons": { "fine": { "successful": true, "tone": "success" }, "waiting": {} },
        },
        "steps": {
            "make": { "agent": "build", "model": "m" },
            "look": { "agent": "critic", "readonly": true, "session": true, "prompt": "look.md" },
            "decide": { "agent": "build", "readonly": true },
            "mend": { "agent": "build", "model": "m", "session": false },
        },
    } } }),
    );
    assert_eq!(casting(&project), ["make main", "look critic", "gate build/decide fresh", "mend main fresh"]);
    let loaded = project.load();
    assert_eq!(loaded.warnings, [""; 0]);
    let roles = &loaded.workflow.roles;
    assert_eq!((roles["main"].model.as_deref(), roles["main"].instructions.as_str()), (Some("m"), ""));
    assert_eq!(roles["critic"].instructions, "Be exact.");
    let Onward::Judge { routes } = &flow_of(&loaded.workflow).nodes[2].onward else { panic!() };
    let edges: Vec<_> = routes.iter().map(|route| route.edge.clone()).collect();
    let (reason, mend, make) = ("fine".into(), "mend".into(), "make".into());
    assert_eq!(edges, [Edge::Stop { reason }, Edge::Next { node: mend }, Edge::Ask { node: make }]);
}

#[test]
fn the_first_writer_that_is_reached_becomes_main() {
    let project = own(json!({
        "roles": { "late": {}, "planner": { "readonly": true }, "builder": { "runtime": "codex" } },
        "stages": { "a": { "role": "planner" }, "b": { "role": "builder" }, "c": { "role": "late" }, "d": {} },
    }));
    assert_eq!(casting(&project), ["a planner fresh", "b main", "c late", "d main"]);
    assert_eq!(project.load().workflow.roles["main"].runtime.as_deref(), Some("codex"));
}

#[test]
fn the_model_of_one_stage_does_not_spread_to_the_next() {
    let project = own(json!({ "stages": { "a": { "model": "small" }, "b": {} } }));
    assert_eq!(casting(&project), ["a main/a", "b main"]);
    assert_eq!(project.load().workflow.roles["main"].model, None);
}

#[test]
fn settings_overrule_a_plugins_roles_and_prompts() {
    let project = own(json!({
        "name": "code-review-and-fix",
        "roles": { "reviewer": { "runtime": "claude" }, "main": { "runtime": "codex" }, "reviwer": {} },
        "stages": { "verify": { "prompt": "mine.md" } },
    }));
    let loaded = project.write("mine.md", "Mine.").load();
    let reviewer = &loaded.workflow.roles["reviewer"];
    assert!(reviewer.readonly && !reviewer.instructions.is_empty());
    assert_eq!(reviewer.runtime.as_deref(), Some("claude"));
    assert_eq!(loaded.workflow.roles["main"].runtime.as_deref(), Some("codex"));
    assert_eq!(flow_of(&loaded.workflow).nodes[1].prompt, "Mine.");
    assert_eq!(loaded.warnings, ["role `reviwer` is used by no stage"]);
}

#[test]
fn the_default_is_offered_first() {
    for (settings, names) in [
        (json!({}), vec!["single", "code-review-and-fix"]),
        (json!({ "plugins": [{ "name": "code-review-and-fix" }] }), vec!["code-review-and-fix", "single"]),
        (
            json!({ "plugins": ["code-review-and-fix"], "workflow": "single" }),
            vec!["single", "code-review-and-fix"],
        ),
        (json!({ "workflow": { "stages": { "a": {} } } }), vec!["project", "single", "code-review-and-fix"]),
    ] {
        let project = Project::new(settings);
        let loaded = project.load();
        assert_eq!((loaded.workflow.name.as_str(), loaded.warnings.len()), (names[0], 0));
        assert_eq!(offered(project.sources()).iter().map(|offer| &offer.name).collect::<Vec<_>>(), names);
    }
}

#[test]
fn a_broken_plugin_or_graph_hides_no_other() {
    let project = Project::new(json!({ "plugins": ["bad", { "path": "good" }] }));
    project.write("bad/afk-dev.plugin.json", "{");
    project
        .plugin("good", json!({ "name": "good", "workflows": { "odd": 1, "w": { "steps": { "a": {} } } } }));
    assert_has(&project.refusal(), "plugin `bad`");
    assert!(offered(project.sources()).iter().any(|offer| offer.name == "w"));
    assert_has(&load(project.sources(), Some("w"), &[]).unwrap().warnings[0], "plugin `bad`");
    assert!(load(own(json!({ "flow": 7 })).sources(), Some("single"), &[]).is_ok());
    assert_has(&own(json!("singel")).refusal(), "did you mean `single`?");
}

#[test]
fn a_bad_graph_is_refused_with_its_node_and_cause() {
    let done = json!({ "id": "x", "stopReason": "completed" });
    for (node, cause) in [
        (json!({ "next": "nowhere" }), "unknown node `nowhere`"),
        (json!({ "stopReason": "fine" }), "stop reason `fine`"),
        (json!({ "next": "a", "stopReason": "completed" }), "both"),
        (json!({}), "neither"),
        (json!({ "type": "gate" }), "unknown type `gate`"),
        (json!({ "type": "judge" }), "at least one route"),
        (json!({ "routes": [done, done] }), "`x` appears twice"),
        (json!({ "next": "a", "ask": true }), "no stop can be reached"),
        (json!({ "stopReason": "completed", "ask": true }), "needs a `next`"),
        (json!({ "stage": "cast", "stopReason": "completed" }), "unknown role `ghost`"),
        (json!({ "stage": "file", "stopReason": "completed" }), "gone.md: it does not exist"),
    ] {
        let stages = json!({ "cast": { "role": "ghost" }, "file": { "prompt": "gone.md" } });
        let refusal = own(json!({ "stages": stages, "flow": { "nodes": { "a": node } } })).refusal();
        assert_has(&refusal, "node `a`");
        assert_has(&refusal, cause);
    }
    let many: Vec<String> = (0..201).map(|number| format!("n{number}")).collect();
    for (flow, cause) in [
        (json!({ "start": "b", "steps": ["a"] }), "unknown node `b`"),
        (json!({ "steps": many }), "201 nodes"),
        (json!({ "steps": ["a"], "maxSteps": 0 }), "`maxSteps`"),
        (json!({ "steps": ["a"], "maxSteps": 1001 }), "`maxSteps`"),
        (json!({ "nodes": { "a": { "next": 1 } } }), "flow.nodes.a.next"),
    ] {
        assert_has(&own(json!({ "flow": flow })).refusal(), cause);
    }
}

#[test]
fn unknown_keys_and_placeholders_are_named() {
    let project = own(json!({
        "stages": { "a": { "promptText": "{{taks}}", "colour": 1 } },
        "flow": { "steps": [{ "step": "a", "size": 2 }] },
    }));
    let warnings = project.load().warnings.join("\n");
    for name in ["`stages.a.colour`", "`flow.steps.0.size`", "`{{taks}}`"] {
        assert_has(&warnings, name);
    }
}

#[test]
fn options_overrule_settings_and_settings_the_flow() {
    let project = Project::new(json!({ "workflow": "code-review-and-fix", "pipeline": { "maxSteps": 5 } }));
    let with = |key: &str, value: &str| load(project.sources(), None, &[(key.into(), value.into())]);
    assert_eq!(project.load().workflow.max_steps, 5);
    assert_eq!(with("maxSteps", "2").unwrap().workflow.max_steps, 2);
    assert_has(&with("maxSteps", "lots").unwrap_err().to_string(), "whole number");
    assert_has(&with("depth", "2").unwrap_err().to_string(), "`maxSteps` and `maxVisitsPerNode`");
}

#[test]
fn the_schema_describes_the_graph() {
    assert_has(&schemars::schema_for!(WorkflowSettings).as_value().to_string(), "maxVisitsPerNode");
}

#[test]
fn the_examples_in_the_manual_load() {
    let manual = include_str!("../../../../docs/workflows.md");
    for block in manual.split("```json").skip(1) {
        let settings = serde_json::from_str(block.split("```").next().unwrap()).unwrap();
        assert_eq!(Project::new(settings).load().warnings, [""; 0]);
    }
}
