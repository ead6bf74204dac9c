//! The settings that OpenCode is started with. It then speaks ACP.

use std::path::Path;

use afk_config::{Api, Connection};
use afk_llm::Facts;
use afk_workspace::{Policy, WorkspaceError};
use serde_json::{Value, json};

use super::{Launch, Setting};
use crate::external::access::providers_logged_in;

pub(super) const DATABASE: &str = "opencode.db";
const OWN_FOLDERS: [&str; 4] = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];
const PROJECT_FILES: [&str; 3] = [".opencode", "opencode.json", "opencode.jsonc"];

pub(super) fn launch(setting: &Setting<'_>) -> Result<Launch, WorkspaceError> {
    let Setting { access, lodging, .. } = setting;
    refuse_plugins(setting)?;
    let mut settings = json!({
        "instructions": [lodging.put(Path::new("afk.md"), setting.instructions.as_bytes())?.to_string_lossy()],
        // A sub-agent's requests for permission never come over ACP, so it would wait for ever.
        "permission": {"bash": "ask", "edit": "ask", "external_directory": "ask", "question": "deny", "task": "deny"},
        "shell": "bash",
        "share": "disabled",
        // afk keeps snapshots and titles itself.
        "snapshot": false,
        "agent": {"title": {"disable": true}},
    });
    let mut launch = Launch::default();
    match (&access.connection, access.model_id(), &access.model) {
        (Some(connection), Some(id), _) => {
            settings["provider"] = json!({"afk": provider(setting, connection, id)});
            (settings["enabled_providers"], settings["model"]) = (json!(["afk"]), format!("afk/{id}").into());
            launch.set("OPENCODE_DISABLE_MODELS_FETCH", "1");
        }
        (_, _, Some(model)) => settings["model"] = model.as_str().into(),
        // Else it may choose one of the models that its maker offers to anyone.
        _ => settings["enabled_providers"] = json!(providers_logged_in(&access.program)),
    }
    launch.add(&["acp", "--pure"]);
    move_in(setting, &mut launch)?;
    launch.set("OPENCODE_CONFIG_CONTENT", settings);
    launch.set("OPENCODE_DB", lodging.path().join("session").join(DATABASE).display());
    lodging.put(Path::new("session/.keep"), b"")?;
    // A repository's own settings could allow commands, load plugins or send the login elsewhere.
    for name in ["PROJECT_CONFIG", "AUTOUPDATE", "LSP_DOWNLOAD"] {
        launch.set(&format!("OPENCODE_DISABLE_{name}"), "1");
    }
    Ok(launch)
}

/// Nothing turns off the plugins that a project holds or names: they run as the program starts.
fn refuse_plugins(Setting { config, access, workdir, .. }: &Setting<'_>) -> Result<(), WorkspaceError> {
    let is_allowed =
        config.settings.runtimes.get(&access.program.name).is_some_and(|own| own.project_plugins);
    let top = workdir.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(Path::new("/"));
    let folders = workdir.ancestors().filter(|folder| folder.starts_with(top) && *folder != config.dirs.home);
    match folders.flat_map(|folder| PROJECT_FILES.map(|name| folder.join(name))).find(|path| path.exists()) {
        Some(path) if !is_allowed => Err(WorkspaceError::Refused(format!(
            "it would run any plugin of {}; if you trust that, set runtimes.opencode.projectPlugins to true",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// It loads settings and code from its usual folders, where an earlier agent could have left some. So it gets new ones,
/// and its commands get the usual ones back.
fn move_in(
    Setting { config, lodging, policy, .. }: &Setting<'_>,
    launch: &mut Launch,
) -> Result<(), WorkspaceError> {
    let mut undo = format!("unset BASH_ENV {}\n", OWN_FOLDERS.join(" "));
    for name in OWN_FOLDERS {
        launch.set(name, lodging.path().display());
        let usual = config.env.get(name).filter(|_| **policy == Policy::Unconfined);
        undo.extend(
            usual.and_then(|usual| Some(format!("export {name}={}\n", shlex::try_quote(usual).ok()?))),
        );
    }
    launch.set("OPENCODE_TEST_HOME", lodging.path().display());
    launch.set("BASH_ENV", lodging.put(Path::new("afk.sh"), undo.as_bytes())?.display());
    // Without these, each start would download its library for plugins.
    let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
    lodging.put(Path::new("opencode/package-lock.json"), lock.to_string().as_bytes())?;
    lodging.put(Path::new("opencode/node_modules/.keep"), b"").map(drop)
}

fn provider(setting: &Setting<'_>, connection: &Connection, id: &str) -> Value {
    let (package, effort) = match (connection.api, connection.host()) {
        (Api::Messages, _) => ("@ai-sdk/anthropic", "effort"),
        (_, "api.openai.com") => ("@ai-sdk/openai", "reasoningEffort"),
        _ => ("@ai-sdk/openai-compatible", "reasoningEffort"),
    };
    let name = setting.access.model.as_deref().unwrap_or_default();
    let facts = Facts::of(name, setting.config.settings.models.get(name));
    let mut model = json!({"modalities": {"input": ["text", "image"], "output": ["text"]}});
    if let Some(window) = facts.window {
        model["limit"] = json!({"context": window, "output": facts.max_output.unwrap_or(window / 4)});
    }
    if let Some(level) = setting.effort {
        model["options"] = json!({effort: level.name()});
    }
    let options = json!({"baseURL": format!("{}/v1", setting.origin), "apiKey": setting.token});
    json!({"npm": package, "options": options, "models": {id: model}})
}
