//! The merge queue, shared by separate processes.

use afk_protocol::ProjectId;
use afk_store::Resource;
use afk_testkit::Running;
use rustix::process::Signal;

use super::*;

/// Starts the runs, and lets none land until all are ready and `meanwhile` is done. Returns how they ended, and how
/// often the lander ran the gate.
fn land_together(
    world: &World,
    tasks: &[String],
    check: &str,
    meanwhile: impl FnOnce(),
) -> (Vec<Finished>, usize) {
    with_store(world, async |store| {
        let project = ProjectId::of(&world.repo);
        let lander = store.lease(Resource::Lander(&project), || ()).await.unwrap();
        let runs: Vec<Running> =
            tasks.iter().map(|task| world.start(&["ship", task, "--check", check, "--json"])).collect();
        while store.landing_runs(&project).await.unwrap().len() < tasks.len() {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        meanwhile();
        lander.release().await.unwrap();
        let ended = runs.into_iter().map(Running::finish).collect();
        let log = store.events::<Value>(Resource::Lander(&project), 0).await.unwrap();
        (ended, log.iter().filter(|record| record.event["type"] == "gated").count())
    })
}

fn tasks(world: &World, count: usize) -> Vec<String> {
    (0..count).map(|number| adding(world, &number.to_string())).collect()
}

#[test]
fn twenty_ready_changes_land_with_one_run_of_the_gate() {
    let world = world();
    let (ended, gate_runs) = land_together(&world, &tasks(&world, 20), "true", || ());

    let last = ended.into_iter().map(|run| run.exits(0).json()).collect::<Vec<_>>().remove(19);
    assert_eq!(
        (gate_runs, commits_on_main(&world), world.git(&["status", "--porcelain"])),
        (1, 21, String::new())
    );
    let landing = &proof(&world, last["commit"].as_str().unwrap())["landing"];
    assert_eq!(landing["proof"]["tree"], world.git(&["rev-parse", "main^{tree}"]));
    assert_eq!(landing["batch"].as_array().unwrap().len(), 20);
}

#[test]
fn a_red_batch_ejects_only_the_culprit_with_diagnostics() {
    let world = world();
    world.model.script_on("13 is banned", [Step::bash("mv 13.txt 13b.txt"), Step::say("Add 13 elsewhere")]);
    let check = "! ls strict 13.txt 2>/dev/null || { echo \"$((12 + 1)) is banned\"; false; }";
    let (ended, gate_runs) =
        land_together(&world, &tasks(&world, 20), check, || world.commit(&[("strict", "")]));

    let repairs: Vec<Value> = ended.into_iter().map(|run| run.exits(0).json()["repairs"].clone()).collect();
    assert_eq!(repairs, (0..20).map(|number| json!(u8::from(number == 13))).collect::<Vec<_>>());
    assert!(gate_runs <= 12, "{gate_runs}");
    assert_eq!((commits_on_main(&world), world.exists("13.txt"), world.exists("13b.txt")), (22, false, true));
}

#[test]
fn of_two_that_conflict_only_the_second_goes_back_to_its_agent() {
    let world = world();
    let mut tasks = tasks(&world, 1);
    for side in ["Left", "Right"] {
        world.model.script_on(
            side,
            [Step::bash(&format!("echo {side} > notes.txt")), Step::say("Change the notes")],
        );
        tasks.push(side.to_owned());
    }
    world.model.script_on(
        "these paths conflict",
        [Step::bash("echo both > notes.txt"), Step::say("Merge the notes")],
    );

    let (ended, _) = land_together(&world, &tasks, "true", || ());
    let merged =
        ended.into_iter().filter(|run| run.code == Some(0) && run.stderr.contains("must resolve")).count();
    assert_eq!((merged, commits_on_main(&world), world.read("notes.txt")), (1, 4, "both\n".into()));
}

#[test]
fn the_users_work_in_one_file_holds_up_only_the_change_to_that_file() {
    let world = world();
    let (ended, _) = land_together(&world, &tasks(&world, 3), "true", || world.write("1.txt", "mine\n"));
    assert_eq!(ended.iter().map(|run| run.code.unwrap()).collect::<Vec<_>>(), [0, 3, 0]);
    assert_eq!((commits_on_main(&world), world.read("1.txt")), (3, "mine\n".into()));
}

#[test]
fn a_run_that_is_cancelled_in_the_queue_does_not_land() {
    let world = world();
    let cancel = || {
        let runs = world.afk(&["runs", "--json"]).json();
        let run = runs.as_array().unwrap().iter().find(|run| run["task"] == "Add <1>").unwrap();
        world.afk(&["cancel", id_of(run)]).exits(0);
    };
    let (ended, _) = land_together(&world, &tasks(&world, 3), "true", cancel);
    assert_eq!(ended.iter().map(|run| run.code.unwrap()).collect::<Vec<_>>(), [0, 1, 0]);
    assert!(!world.exists("1.txt"));
}

#[test]
fn where_some_checks_are_fast_only_those_run_again_on_a_moved_tip() {
    let world = world();
    world.model.script(
        [meanwhile(&world, |world| world.commit(&[("notes.txt", "two\n")]))].into_iter().chain(fix()),
    );
    let run = ship(&world, &["--fast-check", "echo quick", "--build", "echo built"]).exits(0).json();

    let proof = proof(&world, id_of(&run));
    let commands = |proof: &Value| {
        let results =
            ["preparation", "checks"].into_iter().flat_map(|part| proof[part].as_array().unwrap().clone());
        results.map(|result| result["command"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(commands(&proof["gate"]), ["echo built", "echo quick", CHECK]);
    assert_eq!(commands(&proof["landing"]["proof"]), ["echo built", "echo quick"]);
    assert_ne!(proof["gate"]["tree"], proof["landing"]["proof"]["tree"]);
}

#[test]
fn when_the_lander_is_killed_in_its_gate_another_process_takes_over() {
    let world = world();
    let (first, second) = (adding(&world, "a"), adding(&world, "b"));
    let start =
        |task: &str, check: &str| world.start(&["ship", task, "--check", check, "--review", "--json"]);
    let waiting = start(&first, "! test -e moved || sleep 600").finish().exits(3).json();
    world.commit(&[("moved", "")]);
    let mut lander = world.start(&["approve", id_of(&waiting)]);
    wait_until("the landing check runs", || {
        lander.descendants().iter().any(|process| process.command == "sleep 600")
    });

    let other = world.start(&["ship", &second, "--check", "true", "--json"]);
    wait_until("the other is in the queue", || {
        world.afk(&["status", "--json"]).json()["task"] == second.as_str()
            && world.afk(&["status", "--json"]).json()["state"] == "land"
    });
    lander.signal(Signal::KILL);
    other.finish().exits(0);
    assert_eq!((world.exists("a.txt"), world.exists("b.txt")), (false, true));
    assert_eq!(status(&world, id_of(&waiting))["interrupted"], true);
}
