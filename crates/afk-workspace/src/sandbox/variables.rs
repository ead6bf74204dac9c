//! The environment that commands get.

use std::collections::BTreeMap;
use std::path::Path;

use afk_config::{Config, Role, is_provider_key, looks_secret, url_password};

use super::home::{self, RELOCATIONS};
use super::{Plan, Site};

/// Nothing may wait for a person.
const UNATTENDED: [(&str, &str); 10] = [
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("EDITOR", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PAGER", "cat"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("TERM", "dumb"),
    ("VISUAL", "false"),
];

/// These open a dialog, or point git at another repository.
const NEVER: [&str; 7] =
    ["GIT_ASKPASS", "SSH_ASKPASS", "SUDO_ASKPASS", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OLDPWD"];

/// These lead to a socket or a cache outside the sandbox. Without them, tools use the private home.
const OUTSIDE: &[&str] = &[
    "CCACHE_DIR",
    "COREPACK_HOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_HOST",
    "GOBIN",
    "GOCACHE",
    "GOMODCACHE",
    "GOTMPDIR",
    "NPM_CONFIG_CACHE",
    "PIP_CACHE_DIR",
    "POETRY_CACHE_DIR",
    "TEMP",
    "TMP",
    "TMUX",
    "UV_CACHE_DIR",
    "WAYLAND_DISPLAY",
    "XDG_RUNTIME_DIR",
    "YARN_CACHE_FOLDER",
];

/// Signing keys are out of reach, whatever the repository's own config asks for.
const UNSIGNED: [(&str, &str); 5] = [
    ("GIT_CONFIG_COUNT", "2"),
    ("GIT_CONFIG_KEY_0", "commit.gpgsign"),
    ("GIT_CONFIG_VALUE_0", "false"),
    ("GIT_CONFIG_KEY_1", "tag.gpgsign"),
    ("GIT_CONFIG_VALUE_1", "false"),
];

type Variables = BTreeMap<String, String>;

fn set(variables: &mut Variables, name: &str, value: impl ToString) {
    variables.insert(name.to_owned(), value.to_string());
}

/// `temp` is the private temporary folder, which only a sandbox has.
pub(super) fn for_commands(config: &Config, plan: &Plan, temp: Option<&Path>) -> Vec<(String, String)> {
    let mut variables = without_provider_keys(config);
    variables.retain(|name, _| !NEVER.contains(&name.as_str()));
    let path = std::env::join_paths(config.env.search_path()).unwrap_or_default();
    set(&mut variables, "PATH", path.display());

    if let Some(temp) = temp {
        confine(&mut variables, config, plan);
        set(&mut variables, "TMPDIR", temp.display());
    }
    if plan.site != Site::InPlace {
        leave_the_users_tree(&mut variables, config, plan);
    }
    if let Site::Checkout { ports: Some(ports), .. } = &plan.site {
        set(&mut variables, "AFK_PORT", ports.start());
        set(&mut variables, "AFK_PORT_LAST", ports.end());
    }
    if plan.role != Role::Agent {
        set(&mut variables, "CI", "1");
    }
    set(&mut variables, "PWD", plan.workdir.display());
    UNATTENDED.iter().for_each(|(name, value)| set(&mut variables, name, value));

    for name in plan.grants(config).env {
        if let Some(value) = config.env.get(&name) {
            set(&mut variables, &name, value);
        }
    }
    variables.into_iter().collect()
}

/// A key is also withheld under any other name that it was copied to.
pub(crate) fn without_provider_keys(config: &Config) -> Variables {
    let keys = config.provider_keys();
    let kept =
        config.env.iter().filter(|(name, value)| !is_provider_key(name, config) && !keys.occur_in(value));
    kept.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn confine(variables: &mut Variables, config: &Config, plan: &Plan) {
    variables.retain(|name, value| {
        // Where a proxy is the only way out, nothing works without its password.
        let is_proxy = name.to_ascii_lowercase().ends_with("_proxy");
        let is_credential = looks_secret(name) || url_password(value).is_some() && !is_proxy;
        let is_relocation = RELOCATIONS.iter().any(|(_, variable)| variable == name);
        !(is_credential
            || is_relocation
            || name.starts_with("GIT_CONFIG_")
            || OUTSIDE.contains(&name.as_str()))
    });
    UNSIGNED.iter().for_each(|(name, value)| set(variables, name, value));

    let home = plan.home(config);
    set(variables, "HOME", home.display());
    set(variables, "npm_config_cache", home.join(".npm").display());
    set(variables, "GOPATH", home.join(".cache/go").display());
    // Java takes the home folder from the password file.
    set(variables, "GRADLE_USER_HOME", home.join(".gradle").display());
    let maven =
        format!("{} -Duser.home={}", config.env.get("MAVEN_OPTS").unwrap_or_default(), home.display());
    set(variables, "MAVEN_OPTS", maven.trim_start());
    // sccache would hand the compiler's command line to its server outside.
    set(variables, "RUSTC_WRAPPER", "");
    own_build_output(variables, config, plan);
}

fn leave_the_users_tree(variables: &mut Variables, config: &Config, plan: &Plan) {
    let granted = plan.grants(config).read;
    let is_in_tree = |path: &Path| {
        let root = &config.project.root;
        path.starts_with(root)
            && !config.project.holds_home
            && !granted.iter().any(|top| path.starts_with(top))
    };
    for name in ["PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV"] {
        let Some(list) = variables.remove(name) else { continue };
        let kept = std::env::join_paths(std::env::split_paths(&list).filter(|path| !is_in_tree(path)));
        if let Some(kept) = kept.ok().filter(|kept| !kept.is_empty()) {
            set(variables, name, kept.display());
        }
    }
    own_build_output(variables, config, plan);
}

/// A target folder that checkouts share would let one candidate's tests run another's binary.
fn own_build_output(variables: &mut Variables, config: &Config, plan: &Plan) {
    let in_settings = std::fs::read_to_string(home::locate(config, ".cargo/config.toml"))
        .is_ok_and(|text| text.contains("target-dir"));
    let in_variables =
        ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].iter().any(|name| config.env.get(name).is_some());
    if in_settings || in_variables {
        set(variables, "CARGO_TARGET_DIR", plan.root.join("target").display());
    }
}
