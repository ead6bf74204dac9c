//! Pushes, decrypted by http-ece and verified by cryptography.

use std::io::{BufRead, BufReader};
use std::process::{ChildStdout, Command, Stdio};

use afk_testkit::processes::Server;
use afk_testkit::{Api, Hub};
use rustix::process::Signal;

use super::*;
use crate::web::{ask, hub, prefer, talked, task};

/// A browser's push service and the browser's keys, in one program.
struct PushService {
    lines: BufReader<ChildStdout>,
    _server: Server,
}

impl PushService {
    fn subscribe(browser: &Api) -> Self {
        let mut command = Command::new(installed("checkers/bin/python"));
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/e2e/push_service.py"));
        command.arg(browser.get("/push")["publicKey"].as_str().unwrap());
        let mut child = command.env_clear().stdout(Stdio::piped()).spawn().unwrap();
        let mut service =
            Self { lines: BufReader::new(child.stdout.take().unwrap()), _server: Server(child) };
        browser.send("PUT", "/push", service.next()).has(204);
        service
    }

    fn next(&mut self) -> Value {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("no push came")
    }
}

#[test]
fn a_push_goes_only_to_a_person_who_is_needed_and_absent() {
    let mut hub = hub();
    let browser = hub.browser();
    let mut service = PushService::subscribe(&browser);
    let look = |is_looking: bool| browser.send("PUT", "/presence", json!({"isLooking": is_looking})).has(204);
    let answer = |hub: &Hub, session: &str| {
        hub.api.submit(session, "So");
        hub.api.reaches(session, "idle");
    };

    prefer(&hub, 600, Value::Null);
    answer(&hub, &talked(&hub, "Answered in time", [ask("One?"), Step::say("Good.")]));
    look(true);
    prefer(&hub, 0, Value::Null);
    let watched = talked(&hub, "Answered while looking", [ask("Two?")]);
    hub.world.model.script(fix());
    hub.api.reaches(&hub.api.ship(task()), "shipped");
    hub.world.model.script([Step::say("Good.")]);
    answer(&hub, &watched);
    let left = talked(&hub, "Left\nwaiting", [ask("Three? ✓")]);
    look(false);

    let push = service.next();
    assert_eq!([&push["title"], &push["body"]], ["A question in project: Left …", "Three? ✓"]);
    assert_eq!(push["url"], left);

    hub.stop(Signal::TERM);
    hub.start_again();
    hub.world.model.script([Step::write("more.txt", "more\n"), Step::say("Add some more")]);
    let run = ship(&hub.world, &[]).exits(0).json();
    // The first may come again, if the hub was stopped between sending it and noting that.
    let next =
        std::iter::repeat_with(|| service.next()).take(2).find(|next| next["tag"] != push["tag"]).unwrap();
    assert_eq!(
        [&next["title"], &next["url"]],
        ["Shipped in project: Make it work", &format!("/runs/{}", id_of(&run))]
    );
}

#[test]
fn with_no_console_running_the_background_process_tells_how_a_detached_run_ended() {
    let mut hub = hub();
    let mut service = PushService::subscribe(&hub.browser());
    prefer(&hub, 0, Value::Null);
    hub.stop(Signal::TERM);
    hub.world.model.script(fix());
    ship(&hub.world, &["--detach"]).exits(0);
    assert_eq!(service.next()["title"], "Shipped in project: Make it work");
}
