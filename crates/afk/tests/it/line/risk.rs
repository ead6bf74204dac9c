//! T3 paths, and the list of issues that may touch them.

use afk_testkit::Hub;

use super::*;

const MIGRATE: &str = "mkdir -p db/migrations && echo 'DROP TABLE users;' > db/migrations/002.sql";

#[test]
fn a_t3_path_waits_for_approval_and_the_proof_says_who_gave_it() {
    let world = world();
    let run = ship_after(&world, MIGRATE, &["--check", "true", "--allow-test-changes"]).exits(3).json();
    assert_eq!((&run["state"], kinds(&run)), (&json!("awaiting_approval"), vec!["risk"]));
    assert_has(run["reason"].as_str().unwrap(), "db/migrations/002.sql");

    world.commit(&[("notes.txt", "two\n")]);
    world.afk(&["approve", id_of(&run)]).exits(0);
    let approval = &proof(&world, "HEAD")["approval"];
    assert_eq!(
        (&approval["by"], &approval["commit"]),
        (&json!("Test User <test@example.com>"), &run["candidate"])
    );
}

#[test]
fn a_projects_rules_add_paths_and_exempt_them() {
    let world = world();
    world
        .afk(&["init", "--check", "true", "--risky-path", "Infra/", "--risky-path", "!db/migrations/*.sql"])
        .exits(0);
    ship_after(&world, MIGRATE, &[]).exits(0);
    ship_after(&world, "mkdir infra && touch infra/main.tf", &[]).exits(3).says("Infra/");
    world.afk(&["init", "--risky-path", "{a"]).exits(2).says("{a");
}

#[test]
fn a_run_for_a_listed_issue_skips_the_t3_wait_and_no_other() {
    let world = world();
    world.commit(&[("check.sh", "true\n")]);
    world.afk(&["init", "--check", "sh check.sh"]).exits(0);
    for (text, work) in [("Drop the users", MIGRATE), ("Loosen the check", "echo exit 0 > check.sh")] {
        world.afk(&["issue", "add", text]).exits(0);
        world.model.script_on(text, [Step::bash(work), Step::say("Do as listed")]);
    }

    world.afk(&["ship", "--issue", "1", "And more"]).exits(2);
    world.afk(&["ship", "--issue", "1"]).exits(0);
    world.afk(&["proof"]).says("approved by issue 1");
    world.afk(&["ship", "--issue", "1"]).exits(2).says("already has run");
    assert_eq!(kinds(&world.afk(&["ship", "--issue", "2", "--json"]).exits(3).json()), ["gate_changed"]);
    world.afk(&["issue"]).says("shipped").says("awaiting approval");
    world.afk(&["issue", "remove", "2"]).exits(0);
    world.afk(&["ship", "--issue", "2"]).exits(2).says("no issue 2");
}

#[test]
fn the_api_sets_a_project_up_and_takes_an_issue_to_a_proof_and_back() {
    let hub = Hub::start(&world(), &[]);
    let (api, world) = (&hub.api, &hub.world);
    world.commit(&[("Makefile", "test:\n\tgrep -q . code.txt\n"), ("AGENTS.md", "Be brief.\n")]);
    let facts = api.get("/project");
    assert_eq!((&facts["setup"], &facts["instructions"]["text"]), (&Value::Null, &json!("Be brief.\n")));
    assert_eq!(facts["proposal"]["gate"]["checks"], json!(["make test"]));
    let trial = |check: &str| {
        let stream = api.send("POST", "/project/trial", json!({"checks": [check]})).text;
        serde_json::from_str::<Value>(stream.rsplit_once("data: ").unwrap().1).unwrap()
    };
    assert_eq!(trial("exit 4")["proof"]["checks"][0]["exit"]["code"], 4);
    assert_eq!(trial(" ")["problem"]["code"], "invalid");
    api.send("PUT", "/project/setup", json!({"remote": "nowhere"})).has(422);
    api.send("PUT", "/project/setup", json!({"gate": {"checks": ["true"]}})).has(204);

    let issues = format!("/projects/{}/issues", api.get("/projects")["items"][0]["id"].as_str().unwrap());
    assert_eq!(api.post(&issues, json!({"text": "Drop the users"}))["listedBy"], "tests");
    world.model.script([Step::bash(MIGRATE), Step::say("Drop the users")]);
    let source = json!({"kind": "issue", "number": 1});
    api.send("POST", "/runs", json!({"path": ".", "source": source, "task": "Other"})).has(422);
    let run = api.ship(json!({"path": ".", "source": source}));
    let shipped = api.reaches(&run, "shipped");
    assert_eq!(api.get(&issues)["items"][0]["state"], "shipped");

    let revert = api.ship(json!({"path": ".", "source": {"kind": "revert", "run": id_of(&shipped)}}));
    let commit = api.reaches(&revert, "awaiting_approval")["candidate"].clone();
    api.post(
        &format!("{revert}/commands"),
        json!({"type": "approve", "commit": commit, "by": "Someone else"}),
    );
    api.reaches(&revert, "shipped");
    assert_eq!(
        (&api.get(&format!("{revert}/proof"))["approval"]["by"], world.exists("db")),
        (&json!("tests"), false)
    );
}

#[test]
fn a_ci_workflow_waits_only_if_an_agent_wrote_the_change() {
    let world = world();
    world.afk(&["init", "--check", "true"]).exits(0);
    let run = ship_after(&world, "mkdir -p .github/workflows && touch .github/workflows/ci.yml", &[])
        .exits(3)
        .json();
    world.afk(&["checkout", id_of(&run), "--branch", "mine"]).exits(0);
    world.afk(&["ship", "--from", "mine"]).exits(0);
}

#[test]
fn a_change_that_a_rename_carries_onto_a_t3_path_waits() {
    let world = world();
    world.commit(&[("util/x.py", &"line\n".repeat(20))]);
    let rename = |world: &World| {
        world.git(&["mv", "util", "auth"]);
        world.git(&["commit", "--quiet", "--message", "Rename"]);
    };
    world.model.script([
        meanwhile(&world, rename),
        Step::bash("echo more >> util/x.py"),
        Step::say("Add more"),
    ]);
    world.afk(&["ship", "Go", "--check", "true"]).exits(3).says("auth/x.py: a T3 path");
}
