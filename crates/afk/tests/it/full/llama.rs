//! A real model on a real server. It proves the wire formats, not coding skill.

use std::process::Stdio;

use afk_testkit::processes::{Server, free_port, wait_until};

use crate::e2e::{installed, sandboxed_world};
use crate::*;

#[test]
fn a_conversation_with_llama_server_works_in_both_wire_formats() {
    let mut world = sandboxed_world();
    let port = free_port();
    let mut llama = world.command(installed("llama/bin/llama-server"));
    llama.args([
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
        "--jinja",
        "--temp",
        "0",
        "--repeat-penalty",
        "1.3",
        "--predict",
        "200",
        "--model",
    ]);
    let _server =
        Server::start(llama.arg(installed("smollm.gguf")).stdout(Stdio::null()).stderr(Stdio::null()), port);
    let url = format!("http://127.0.0.1:{port}");
    wait_until("the model is loaded", || {
        world.command("curl").args(["-sf", &format!("{url}/health")]).output().unwrap().status.success()
    });
    world.set("LLAMACPP_BASE_URL", &url);
    world.set("ANTHROPIC_BASE_URL", &url);

    world.write("spec.pdf", crate::attachments::pdf("The limit is nine"));
    world.write("shot.png", crate::attachments::png(64, 64));

    for model in ["llamacpp/smollm", "anthropic/smollm"] {
        let first = world
            .afk(&["chat", "What is the capital of France?", "--model", model, "--json"])
            .exits(0)
            .json();
        let second =
            world.afk(&["chat", "--continue", "And what is the capital of Italy?", "--json"]).exits(0).json();

        assert_has(first["text"].as_str().unwrap(), "Paris");
        // So small a model does not always know, but it has heard the question.
        assert!(
            ["Rome", "Ital"].iter().any(|word| second["text"].as_str().unwrap().contains(word)),
            "{second}"
        );
        // The server found the whole first exchange in its cache.
        let cached = |turn: &Value| turn["usage"]["cacheRead"].as_u64().unwrap();
        assert!(
            cached(&second) - cached(&first) >= first["usage"]["input"].as_u64().unwrap(),
            "{first} {second}"
        );

        // This model sees neither images nor documents, and the server says so in its own way.
        let attached = [
            "chat",
            "What is the capital of Spain?",
            "--json",
            "--attach",
            "spec.pdf",
            "--attach",
            "shot.png",
            "--model",
            model,
        ];
        // It may ramble into its output limit, so any reply counts.
        assert!(world.afk(&attached).says("without the images").json()["steps"].as_u64() > Some(0));
    }
}
