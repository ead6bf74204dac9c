//! `afk run`, and workflows in place and down the line.

use afk_testkit::processes::wait_until;
use rustix::process::Signal;

use crate::web::ask;
use crate::*;

fn run(world: &World, flags: &[&str], steps: impl IntoIterator<Item = Step>) -> Finished {
    world.model.script(steps);
    world.afk(&[&["run", "Make it work", "--json"], flags].concat())
}

fn route(id: &str, report: &str) -> [Step; 2] {
    [Step::call("choose_route", json!({"route": id})), Step::say(report)]
}

fn nodes(run: &Value) -> Vec<&str> {
    run["workflow"]["steps"].as_array().unwrap().iter().map(|step| step["node"].as_str().unwrap()).collect()
}

/// No role of it is read-only, which would take a sandbox.
fn with_a_judge() -> World {
    let world = world();
    let routes = json!([
        {"id": "good", "description": "It works", "stopReason": "completed"},
        {"id": "again", "description": "It does not", "next": "build"},
        {"id": "unsure", "description": "Only the user knows", "next": "build", "ask": true},
    ]);
    let nodes = json!({
        "build": {"type": "stage", "stage": "build", "next": "judge"},
        "judge": {"type": "judge", "stage": "judge", "routes": routes},
    });
    let workflow = json!({
        "roles": {"critic": {"session": false}},
        "stages": {"judge": {"role": "critic", "promptText": "Judge this: {{latestOutput}} {{checksJson}}"}},
        "options": {"flow": {"start": "build", "nodes": nodes}},
    });
    world.commit(&[("afk-dev.config.json", &json!({"workflow": workflow}).to_string())]);
    world
}

#[test]
fn a_run_works_in_place_is_repaired_and_goes_on_under_its_key() {
    let world = world();
    world.write("notes.txt", "my own edit\n");
    let steps = [
        Step::say("It works, trust me."),
        Step::edit("code.txt", "broken", "fixed"),
        Step::say("Now it does."),
    ];
    let first = run(&world, &["--check", CHECK], steps).exits(0).json();
    assert_eq!(
        json!([first["state"], first["stopReason"], first["sessionKey"], first["repairs"]]),
        json!(["completed", "completed", "make-it-work", 1])
    );
    assert_eq!(world.git(&["status", "--short"]), " M code.txt\n M notes.txt");
    let artifacts = std::path::Path::new(first["artifacts"].as_str().unwrap());
    assert_eq!(
        ["report.json", "summary.md", "trace.json"].map(|name| artifacts.join(name).exists()),
        [true, true, false]
    );

    world.model.script([Step::write("more.txt", "more\n"), Step::say("Added.")]);
    let second = world.afk(&["resume", "make-it-work", "--task", "Add more", "--json"]).exits(0).json();
    assert_eq!(
        json!([second["sessionId"], second["steps"], second["files"][0]["path"]]),
        json!([first["sessionId"], 2, "more.txt"])
    );
    assert!(world.model.last_request().contains("Now it does."));
    assert_lacks(&world.afk(&["diff", id_of(&first)]).exits(0).says("+fixed").stdout, "more");
    assert_eq!(world.afk(&["status", "make-it-work", "--json"]).exits(0).json()["runId"], second["runId"]);
    world.afk(&["sessions"]).exits(0).says("make-it-work");
}

#[test]
fn checks_that_keep_failing_and_a_turn_that_takes_too_long_each_have_their_stop_reason() {
    let world = world();
    let failed = run(&world, &["--check", CHECK], vec![Step::say("Done."); 4]).exits(1).json();
    assert_eq!(failed["stopReason"], "checks_failed");
    assert!(std::path::Path::new(failed["artifacts"].as_str().unwrap()).join("trace.json").exists());
    assert_eq!(
        run(&world, &["--timeout-ms", "200"], [Step::Silence]).exits(1).json()["stopReason"],
        "agent_timed_out"
    );
    assert_eq!(run(&world, &[], [Step::fail(400, None, "No")]).exits(1).json()["stopReason"], "agent_failed");
}

#[test]
fn a_judge_routes_asks_and_has_a_context_of_its_own() {
    let world = with_a_judge();
    world.model.script([Step::say("First try.")].into_iter().chain(route("unsure", "Tabs or spaces?")));
    let asked = run(&world, &["--check", CHECK], []).exits(3).json();
    assert_eq!(asked["question"], "Tabs or spaces?");
    let judged = world.model.last_request();
    assert!(judged.contains("Judge this: First try.") && judged.contains(CHECK));

    world.model.script(fix().into_iter().chain(route("nonsense", "Hm.")).chain(route("good", "Fine.")));
    let done = world.afk(&["answer", id_of(&asked), "Tabs", "--json"]).exits(0).json();
    assert_eq!(nodes(&done), ["build", "judge", "build", "judge", "judge"]);
    let built = world.model.requests()[3].clone();
    assert!(
        built.extends(&world.model.requests()[0]) && built.contains("Tabs") && !built.contains("Judge this")
    );
}

#[test]
fn a_run_resumes_at_the_node_where_a_limit_a_question_or_a_crash_stopped_it() {
    let world = with_a_judge();
    let stopped = run(&world, &["--pipeline-option", "maxSteps=1"], fix()).exits(1).json();
    assert_eq!(stopped["stopReason"], "max_steps");

    world.model.script([ask("May I judge?"), Step::Silence]);
    world.afk(&["resume"]).exits(3).says("May I judge?");
    let running = world.start(&["resume", "--task", "You may"]);
    wait_until("the judge thinks", || world.model.steps_left() == 0);
    running.signal(Signal::KILL);

    world.model.script(route("good", "Fine."));
    assert_eq!(nodes(&world.afk(&["resume", "--json"]).exits(0).json()), ["build", "judge"]);
}

#[test]
fn down_the_line_the_gate_follows_the_workflow_and_a_repair_is_the_builders() {
    let world = with_a_judge();
    world.model.script([Step::write("code.txt", "wrong\n"), Step::say("Break the code")]);
    world.model.script(route("good", "I see no fault."));
    world.model.script([Step::write("code.txt", "fixed\n"), Step::say("Fix the code")]);
    assert_eq!(ship(&world, &["--workflow"]).exits(0).json()["repairs"], 1);
    assert!(!world.model.last_request().contains("I see no fault."));
    assert_eq!(world.git(&["log", "-1", "--format=%s"]), "Fix the code");
}

#[test]
fn one_run_at_a_time_works_in_a_folder() {
    let world = world();
    world.model.script_on(
        "First",
        [Step::bash("touch begun; until [ -e go ]; do sleep 0.01; done"), Step::say("One.")],
    );
    world.model.script_on("Second", [Step::say("Two.")]);
    let first = world.start(&["run", "First"]);
    wait_until("the first works", || world.exists("begun"));
    let second = world.start(&["run", "Second"]);
    wait_until("the second waits", || {
        world.afk(&["status"]).stdout.contains("another run is at work in this folder")
    });
    world.write("go", "");
    first.finish().exits(0);
    second.finish().exits(0);
}

#[test]
fn a_bad_graph_is_refused_by_its_node_and_keeps_nothing_else_from_working() {
    let world = world();
    let flow =
        json!({"start": "draft", "nodes": {"draft": {"type": "stage", "stage": "draft", "next": "nowhere"}}});
    world.write("afk-dev.config.json", json!({"workflow": {"options": {"flow": flow}}}).to_string());
    run(&world, &[], []).exits(2).says("draft").says("nowhere");
    world.afk(&["doctor"]).exits(1).says("nowhere");
    assert!(world.model.requests().is_empty());
    results(&world, &[], []);
}

#[test]
fn the_example_pipeline_runs_as_a_program_from_a_folder_outside_the_project() {
    let mut world = world();
    world.use_program("node");
    let example =
        std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/custom-pipeline-plugin"));
    configure(&world, "plugins", &json!([example.canonicalize().unwrap()]).to_string());
    world.model.script([Step::say("The test fails.")]);
    let done = run(&world, &["--check", CHECK], fix()).exits(0).json();
    assert_eq!((nodes(&done).len(), world.read("code.txt").as_str()), (2, "fixed\n"));
}

#[test]
fn init_names_the_built_in_workflow_and_the_schema_describes_the_settings() {
    let world = world();
    std::fs::remove_dir_all(world.path(".git")).unwrap();
    world.afk(&["init"]).exits(0);
    let settings: Value = serde_json::from_str(&world.read("afk-dev.config.json")).unwrap();
    assert_eq!(settings, json!({"plugins": [{"name": "code-review-and-fix"}]}));
    let schema = world.afk(&["config", "schema"]).exits(0).json();
    assert!(
        ["plugins", "workflow", "runtime", "checks"].iter().all(|key| schema["properties"][key].is_object())
    );
    run(&world, &["--workflow", "single"], fix()).exits(0);
}
