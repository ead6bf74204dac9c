//! How each agent program is started against the scripted model.

use std::path::Path;
use std::process::Command;

use afk_testkit::{DUMMY_KEY, Peer, World};
use serde_json::json;

const PROMPT: &str = "Run the steps.";
pub(super) const AFK_PROMPT: &str = " mode · ";

pub(super) struct Racer {
    pub name: &'static str,
    /// Absent for afk itself.
    pub package: Option<&'static str>,
    /// Takes the peers' `node_modules`. Native binaries are started directly, without their npm launchers.
    pub command: fn(&World, &Path, Way) -> Command,
    /// Text that its REPL shows once it takes input.
    pub prompt: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Headless,
    Interactive,
    /// Only Codex is raced this way.
    Server,
}

impl Way {
    fn pick<'a>(self, headless: &'a [&'a str], interactive: &'a [&'a str]) -> &'a [&'a str] {
        if self == Self::Headless { headless } else { interactive }
    }
}

pub(super) const ALL: [Racer; 6] = [
    Racer {
        name: "afk",
        package: None,
        command: |world, _, way| afk(world, way, "bypassPermissions"),
        prompt: AFK_PROMPT,
    },
    Racer {
        name: "afk sandboxed",
        package: None,
        command: |world, _, way| afk(world, way, "default"),
        prompt: AFK_PROMPT,
    },
    Racer { name: "claude", package: Some(Peer::CLAUDE.package), command: claude, prompt: "❯" },
    Racer { name: "codex", package: Some(Peer::CODEX.package), command: codex, prompt: "›" },
    Racer {
        name: "opencode",
        package: Some(Peer::OPENCODE.package),
        command: opencode,
        prompt: "Ask anything",
    },
    Racer {
        name: "pi",
        package: Some("@mariozechner/pi-coding-agent@0.73.1"),
        command: pi,
        prompt: "scripted",
    },
];

fn afk(world: &World, way: Way, mode: &str) -> Command {
    world.afk_command(
        &[way.pick(&["chat", PROMPT], &[]), &["--model", "openai/scripted", "--permission-mode", mode]]
            .concat(),
    )
}

fn claude(world: &World, modules: &Path, way: Way) -> Command {
    let mut command = world.command(Peer::CLAUDE.program(modules));
    command.env("ANTHROPIC_API_KEY", DUMMY_KEY).env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    // It refuses its bypass mode to root.
    command
        .args(way.pick(&["--allowedTools", "Bash", "--permission-mode", "dontAsk", "--print", PROMPT], &[]));
    if way == Way::Interactive && !world.exists("../.claude.json") {
        let answered = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[DUMMY_KEY.len() - 20..]]},
            "projects": {world.repo.to_string_lossy(): {"hasTrustDialogAccepted": true}},
        });
        world.write("../.claude.json", answered.to_string());
    }
    command
}

pub(super) fn codex(world: &World, modules: &Path, way: Way) -> Command {
    let provider = format!(
        "{{name='own', base_url='{}/v1', env_key='OPENAI_API_KEY', wire_api='responses'}}",
        world.model.url()
    );
    let off = [
        "check_for_update_on_startup",
        "analytics.enabled",
        "feedback.enabled",
        "features.plugins",
        "features.daemon_updates",
    ];
    let settings = off.map(|name| format!("{name}=false")).into_iter();

    let mut command = world.command(Peer::CODEX.program(modules));
    world.write("../.codex/config.toml", format!("[projects.{:?}]\ntrust_level = \"trusted\"\n", world.repo));
    match way {
        Way::Server => command.arg("app-server"),
        _ => command.args(way.pick(&["exec"], &[])).args([
            "--sandbox",
            "danger-full-access",
            "--model",
            "scripted",
        ]),
    };
    for setting in
        settings.chain(["model_provider='own'".to_owned(), format!("model_providers.own={provider}")])
    {
        command.args(["--config", &setting]);
    }
    command.args(way.pick(&[PROMPT], &[]));
    command
}

fn opencode(world: &World, modules: &Path, way: Way) -> Command {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{}/v1", world.model.url()), "apiKey": DUMMY_KEY},
        "models": {"scripted": {"limit": {"context": 200_000, "output": 8_192}}},
    });
    let settings =
        json!({"provider": {"own": provider}, "enabled_providers": ["own"], "model": "own/scripted"});
    world.write("../.config/opencode/opencode.json", settings.to_string());

    let mut command = world.command(Peer::OPENCODE.program(modules));
    command.envs(
        ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD"].map(|what| (format!("OPENCODE_DISABLE_{what}"), "1")),
    );
    command.args(way.pick(&["run", "--auto", PROMPT], &[]));
    command
}

fn pi(world: &World, modules: &Path, way: Way) -> Command {
    let url = format!("{}/v1", world.model.url());
    let provider = json!({
        "api": "openai-completions",
        "baseUrl": url,
        "apiKey": DUMMY_KEY,
        "models": [{"id": "scripted"}],
    });
    world.write("../.pi/agent/models.json", json!({"providers": {"own": provider}}).to_string());

    let mut command = world.command("node");
    command.arg(modules.join("@mariozechner/pi-coding-agent/dist/cli.js")).env("PI_OFFLINE", "1");
    command.args(["--model", "own/scripted"]).args(way.pick(&["--print", PROMPT], &[]));
    command
}
