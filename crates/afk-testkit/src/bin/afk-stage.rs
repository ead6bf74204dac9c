//! A sealed world and its scripted model, for tests that are not written in Rust.
//!
//! It prints one line of JSON, `{"env", "home", "repo"}`, and then answers each line of its input with one more.
//! The world is removed when the input ends.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "this is the outside world of the tests")]

use std::collections::BTreeMap;
use std::time::Duration;

use afk_testkit::{Step, World};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Order {
    /// What the model does after a message that holds `cue`.
    Script { cue: String, steps: Vec<Line> },
    /// Answered with the body of each request that the model has had.
    Requests,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Paced { say: String, pause: u64 },
    Say { say: String },
    Call { call: String, with: Value },
    Fail { fail: u16, message: String },
}

impl From<Line> for Step {
    fn from(line: Line) -> Self {
        match line {
            Line::Paced { say, pause } => Self::Paced(say, Duration::from_millis(pause)),
            Line::Say { say } => Self::Say(say),
            Line::Call { call, with } => Self::call(&call, with),
            Line::Fail { fail, message } => Self::fail(fail, None, &message),
        }
    }
}

fn main() {
    let world = World::new("afk");
    let env: BTreeMap<_, _> = world.env.iter().map(|(name, value)| (name, value.to_string_lossy())).collect();
    println!("{}", json!({"env": env, "home": world.home, "repo": world.repo}));
    for line in std::io::stdin().lines() {
        let answer = match serde_json::from_str(&line.unwrap()).unwrap() {
            Order::Script { cue, steps } => {
                world.model.script_on(&cue, steps.into_iter().map(Step::from));
                Value::Null
            }
            Order::Requests => world.model.requests().iter().map(|request| request.json()).collect(),
        };
        println!("{answer}");
    }
}
