//! A model double that someone else wrote, so that the codecs are not only checked against our own reading.

use std::process::Stdio;

use afk_testkit::processes::{Server, free_port};

use super::*;

#[test]
fn a_tool_round_trip_works_in_both_wire_formats() {
    let mut world = sandboxed_world();
    world.use_program("node");
    let call = |name: &str, arguments: Value| json!({"name": name, "arguments": arguments.to_string()});
    let calls = [
        call("read_file", json!({"path": "code.txt"})),
        call("bash", json!({"command": "echo ran >> calls.txt"})),
    ];
    let fixtures = json!({"fixtures": [
        {"match": {"hasToolResult": true}, "response": {"content": "The code is broken."}},
        {"match": {"userMessage": "Inspect"}, "response": {"toolCalls": calls}},
    ]});
    world.write("../fixtures.json", fixtures.to_string());
    let port = free_port();
    let mut aimock = world.command(installed("aimock/node_modules/.bin/llmock"));
    aimock.args([
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
        "--chunk-size",
        "5",
        "--fixtures",
        "../fixtures.json",
    ]);
    let _server = Server::start(aimock.stdout(Stdio::null()), port);
    world.set("OPENAI_BASE_URL", format!("http://127.0.0.1:{port}/v1"));
    world.set("ANTHROPIC_BASE_URL", format!("http://127.0.0.1:{port}"));

    for model in ["openai/gpt-5.5", "sonnet"] {
        let chat = world.afk(&["chat", "Inspect it", "--model", model, "--format", "stream-json"]).exits(0);
        chat.says(r#""output":"1\tbroken""#).says(r#""state":"completed","text":"The code is broken.""#);
    }
    assert_eq!(world.read("calls.txt"), "ran\nran\n");
}
