//! The console, alive with sessions and runs in three small projects.

use std::io::Read;
use std::time::Duration;

use afk_testkit::{Api, Hub, Step, World};
use anyhow::Result;
use serde_json::{Value, json};

use crate::cargo::build_afk;

const SETTINGS: &str = r#"{
  "runtime": {"model": "openai/scripted"},
  "models": {"openai/scripted": {"window": 200000, "price": {"input": 90, "output": 450}}}
}"#;

/// Each project's name, and its files. All are checked with Node's own test runner.
const PROJECTS: [(&str, &[(&str, &str)]); 3] = [
    (
        "storefront",
        &[
            ("src/cart.mjs", include_str!("../assets/tour/cart.mjs")),
            ("test/cart.test.mjs", include_str!("../assets/tour/cart.test.mjs")),
        ],
    ),
    (
        "billing",
        &[
            ("src/retry.mjs", include_str!("../assets/tour/retry.mjs")),
            ("test/retry.test.mjs", include_str!("../assets/tour/retry.test.mjs")),
        ],
    ),
    ("handbook", &[("README.md", "# Handbook\n\nHow we relase software.\n")]),
];

const TEST: &str = "node --test";
const PACE: Duration = Duration::from_millis(35);

pub(crate) fn run(port: u16) -> Result<()> {
    let mut world = World::new(build_afk(false)?);
    world.use_program("node");
    world.write("../.config/afk-dev/config.json", SETTINGS);
    for (name, files) in PROJECTS {
        let mut project = world.clone();
        project.repo = world.home.join(name);
        project.write("afk-dev.config.json", json!({"checks": [TEST]}).to_string());
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project.git(&["add", "--all"]);
        project.commit(files);
    }
    std::fs::remove_dir_all(&world.repo)?;
    world.repo = world.home.join(PROJECTS[0].0);
    world.model.script_on("", [Step::Paced(include_str!("../assets/tour/unscripted.md").to_owned(), PACE)]);

    let hub = Hub::start_on(&world, port, &[]);
    let tour = Tour { world: &world, api: &hub.api };
    tour.runs();
    tour.sessions();
    println!("\nThe model on this tour is scripted. Everything else is real, in temporary repositories.");
    println!("Answer what waits in the inbox, comment on a diff, and ship it. Enter ends the tour.\n");
    println!("{}", hub.url);
    std::io::stdin().read_exact(&mut [0]).unwrap_or_default();
    Ok(())
}

struct Tour<'a> {
    world: &'a World,
    api: &'a Api,
}

fn say(text: &str) -> Step {
    Step::Paced(text.to_owned(), PACE)
}

fn tasks(states: [&str; 3]) -> Step {
    let texts = ["Find where the total is rounded", "Keep prices in whole cents", "Cover it with a test"];
    let tasks: Vec<Value> =
        texts.iter().zip(states).map(|(text, status)| json!({"text": text, "status": status})).collect();
    Step::call("task_list", json!({"tasks": tasks}))
}

impl Tour<'_> {
    fn talk(&self, project: &str, text: &str, mode: &str, steps: impl IntoIterator<Item = Step>) -> String {
        self.world.model.script_on(text, steps);
        let new = json!({"path": format!("~/{project}"), "message": {"text": text}, "mode": mode});
        format!("/sessions/{}", self.api.post("/sessions", new)["id"].as_str().unwrap_or_default())
    }

    fn ship(&self, project: &str, task: &str, more: Value, steps: impl IntoIterator<Item = Step>) -> String {
        self.world.model.script_on(task, steps);
        let mut run = more;
        (run["path"], run["task"]) = (format!("~/{project}").into(), task.into());
        self.api.ship(run)
    }

    fn runs(&self) {
        let typo =
            [Step::edit("README.md", "relase", "release"), Step::say("Fix a typo in the introduction")];
        self.api.reaches(&self.ship("handbook", "Proofread the introduction", json!({}), typo), "shipped");

        // The first attempt breaks a test on purpose, so that the gate sends it back.
        let (before, wrong, right) = ("FIRST_DELAY * 2 ** attempt", "Math.max(", "Math.min(");
        let attempt = [
            Step::read("src/retry.mjs"),
            Step::edit("src/retry.mjs", before, &format!("{wrong}{before}, 30_000)")),
            Step::say("Cap the delay between retries"),
        ];
        let summary =
            "Cap the delay between retries at 30 seconds\n\nThe tenth retry waited over eight minutes.";
        let repair = [Step::edit("src/retry.mjs", wrong, right), Step::bash(TEST), Step::say(summary)];
        self.world.model.script_on("this one failed", repair);
        let capped = self.ship(
            "billing",
            "Never wait more than 30 seconds to retry",
            json!({"review": true}),
            attempt,
        );
        self.api.reaches(&capped, "awaiting_approval");

        let slow = "for page in $(seq 300); do echo \"page $page of 300: links ok\"; sleep 1; done";
        let page = [
            Step::write("on-call.md", "# On call\n\nStart with the inbox.\n"),
            Step::say("Add a page on being on call"),
        ];
        self.ship("handbook", "Write a page on being on call", json!({"checks": [slow]}), page);
    }

    fn sessions(&self) {
        let plan = [
            Step::read("src/retry.mjs"),
            Step::call("propose_plan", json!({"plan": include_str!("../assets/tour/plan.md")})),
            Step::edit("src/retry.mjs", "attempt < 10", "attempt < 10 && error.retryable !== false"),
            say("A declined card is now thrown at once, and everything else is retried as before."),
        ];
        self.talk("billing", "Stop retrying declined cards", "plan", plan);

        let question = "Should shipping be free from $50 before discounts, or after them?";
        let ask = [
            Step::read("src/cart.mjs"),
            Step::call("ask_user", json!({"question": question})),
            say("Noted, thank you."),
        ];
        self.talk("storefront", "Add free shipping on large orders", "default", ask);

        let peek = [
            Step::write("../storefront/NOTICE", "See the handbook.\n"),
            say("The storefront now points to the handbook."),
        ];
        self.talk("handbook", "Link the storefront to the handbook", "default", peek);

        let fix = [
            tasks(["in_progress", "pending", "pending"]),
            Step::call("grep", json!({"pattern": "toFixed"})),
            Step::read("src/cart.mjs"),
            Step::write("src/cart.mjs", include_str!("../assets/tour/cart.fixed.mjs")),
            Step::write("test/rounding.test.mjs", include_str!("../assets/tour/rounding.test.mjs")),
            Step::bash(TEST),
            tasks(["completed"; 3]),
            say(include_str!("../assets/tour/rounding.md")),
        ];
        self.talk(
            "storefront",
            "The cart total is sometimes a cent too low. Find out why and fix it.",
            "default",
            fix,
        );
    }
}
