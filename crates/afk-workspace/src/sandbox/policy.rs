//! The default policy: what of the machine a sandbox shows.
//!
//! Credentials live in the home folder's dot-files, under more names than any list could hold. So those are all
//! hidden, and the toolchains among them are revealed by name.

use std::path::{Path, PathBuf};

use afk_config::{Config, Grants};

use super::home::{self, TOOLCHAINS};
use super::registries::{self, RegistryFile};
use super::rules::{Access, Rules};
use super::{Plan, Site};
use crate::git::git_dirs;

/// Other programs' sockets and scratch files.
const SHARED_FOLDERS: [&str; 4] = ["/run", "/var/run", "/tmp", "/var/tmp"];

/// Below the home folder. These stay hidden inside a revealed folder, and from file tools in every mode.
const CREDENTIALS_AT_HOME: &[&str] = &[
    ".afk/config",
    ".aws",
    ".azure",
    ".cache/huggingface/token",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".config/glab-cli",
    ".config/google-chrome",
    ".docker",
    ".gem/credentials",
    ".gemini",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".local/share/opencode/auth.json",
    ".local/share/uv/credentials",
    ".mozilla",
    ".netrc",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    "Library/Keychains",
];

/// What file permissions keep from everyone but root.
const CREDENTIALS_OF_ROOT: [&str; 6] =
    ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];

/// Variables that name a store of credentials, or a socket that would use one.
const CREDENTIAL_VARIABLES: [&str; 10] = [
    "AWS_SHARED_CREDENTIALS_FILE",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "DOCKER_CONFIG",
    "GH_CONFIG_DIR",
    "GNUPGHOME",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "KUBECONFIG",
    "NETRC",
    "SSH_AUTH_SOCK",
];

/// Variables that name a toolchain or a certificate bundle, wherever the user keeps it.
const TOOLCHAIN_VARIABLES: &[&str] = &[
    "ANDROID_HOME",
    "ASDF_DATA_DIR",
    "CARGO_HTTP_CAINFO",
    "CONDA_PREFIX",
    "CURL_CA_BUNDLE",
    "DOTNET_ROOT",
    "FNM_DIR",
    "GIT_SSL_CAINFO",
    "GOROOT",
    "JAVA_HOME",
    "MISE_DATA_DIR",
    "NODE_EXTRA_CA_CERTS",
    "NVM_DIR",
    "PIP_CERT",
    "PIP_FIND_LINKS",
    "PLAYWRIGHT_BROWSERS_PATH",
    "PNPM_HOME",
    "PYENV_ROOT",
    "REQUESTS_CA_BUNDLE",
    "RUSTUP_HOME",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "VIRTUAL_ENV",
    "VOLTA_HOME",
];

/// Every known place that holds credentials, and afk's own folders. They need not exist.
pub fn credential_stores(config: &Config) -> Vec<PathBuf> {
    let (dirs, env) = (&config.dirs, &config.env);
    let mut stores = vec![dirs.data.clone(), dirs.config.clone(), dirs.cache.clone()];
    for name in CREDENTIALS_AT_HOME {
        stores.push(dirs.home.join(name));
        stores.extend(home::relocated(config, name));
    }
    stores.extend(CREDENTIAL_VARIABLES.iter().filter_map(|name| env.absolute_path(name)));
    stores.extend(config.programs().into_iter().flat_map(|program| program.login));
    if rustix::process::geteuid().is_root() {
        stores.extend(CREDENTIALS_OF_ROOT.map(PathBuf::from));
    }
    // `KUBECONFIG=/dev/null` is a way to say "none".
    stores.retain(|store| !store.starts_with("/dev"));
    stores
}

pub(super) fn host_temp(config: &Config) -> PathBuf {
    let named = config.env.absolute_path("TMPDIR").and_then(|path| path.canonicalize().ok());
    named.or_else(|| Path::new("/tmp").canonicalize().ok()).unwrap_or_default()
}

/// Later steps overrule earlier ones, and the user's grants come last.
pub(super) fn rules(config: &Config, plan: &Plan, grants: &Grants) -> Rules {
    let mut rules = Rules::default();
    hide_the_user(&mut rules, config);
    reveal_toolchains(&mut rules, config);

    let work = if plan.policy.is_read_only() { Access::Read } else { Access::Write };
    match &plan.site {
        Site::InPlace => open_project(&mut rules, config, work),
        // A run sees the base and nothing uncommitted: not `.env`, and not a package installed from this tree.
        Site::Checkout { .. } => {
            rules.seal(&config.project.root);
            if let Some(dirs) = git_dirs(&config.project.root) {
                rules.seal(&dirs.common);
            }
            if config.project.holds_home {
                reveal_toolchains(&mut rules, config);
            }
        }
    }
    for store in credential_stores(config) {
        rules.seal(&store);
    }

    // A new dot-file in the home folder would run at the next login, so that folder itself stays closed.
    if config.dirs.home.canonicalize().ok().as_ref() != Some(&plan.root) {
        rules.set(&plan.root, work);
    }
    rules.set(&plan.home(config), Access::Write);
    if let Site::Checkout { objects, .. } = &plan.site {
        rules.set(objects, Access::Read);
    }
    grants.read.iter().for_each(|path| rules.reveal(path));
    grants.write.iter().for_each(|path| rules.set(path, work));
    // The guard watches only the project's own repository.
    for git_dir in plan.policy.folders().iter().map(|folder| folder.join(".git")) {
        read_only(&mut rules, &git_dir);
    }
    grants.sockets.iter().for_each(|path| rules.set(path, Access::Write));
    plan.guest.read.iter().for_each(|path| rules.reveal(path));
    plan.guest.write.iter().for_each(|path| rules.set(path, Access::Write));
    rules
}

fn hide_the_user(rules: &mut Rules, config: &Config) {
    let named =
        ["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TMPDIR"];
    let named = named.into_iter().filter_map(|name| config.env.absolute_path(name));
    let folders =
        SHARED_FOLDERS.into_iter().map(PathBuf::from).chain(named).chain([config.dirs.home.clone()]);
    // Containers often run with HOME=/.
    for folder in folders.filter(|folder| folder.parent().is_some()) {
        rules.set(&folder, Access::Hidden);
    }
    rules.keep_link(&config.dirs.home);
    for entry in home::ordinary_entries(config) {
        match entry.is_symlink() {
            true => rules.keep_link(&entry),
            false => rules.set(&entry, Access::Read),
        }
    }
    for path in strays(config) {
        rules.seal(&path);
    }
    // Often a link into /run. The whole folder, because the file is replaced when the network changes.
    if let Ok(resolver) = Path::new("/etc/resolv.conf").canonicalize() {
        rules.reveal(resolver.parent().filter(|folder| folder.components().count() > 2).unwrap_or(&resolver));
    }
}

/// Secrets in ordinary folders: dot-files that are kept in a repository and linked into place, and the `.env` of
/// each project beside this one.
fn strays(config: &Config) -> Vec<PathBuf> {
    const MOST: usize = 500;
    let (home, root) = (config.dirs.home.canonicalize().unwrap_or_default(), &config.project.root);
    let entries = |folder: &Path| {
        std::fs::read_dir(folder).into_iter().flatten().flatten().take(MOST).map(|entry| entry.path())
    };
    let is_dotted =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));

    let linked = entries(&home)
        .filter(is_dotted)
        .chain(entries(&home.join(".config")))
        .filter(|path| path.is_symlink());
    let targets = linked
        .filter_map(|link| link.canonicalize().ok())
        .filter(|target| target.starts_with(&home) && *target != home);
    let neighbours = entries(&home).chain(root.parent().into_iter().flat_map(entries));
    let env_files =
        neighbours.flat_map(|folder| [".env", ".env.local", ".envrc"].map(|name| folder.join(name)));
    let env_files = env_files.filter(|path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
    targets.chain(env_files).filter(|path| !path.starts_with(root) || config.project.holds_home).collect()
}

fn reveal_toolchains(rules: &mut Rules, config: &Config) {
    let home = &config.dirs.home;
    // What is in the project is in view or not with the project, and an agent may have made it a link.
    let is_in_project = |path: &Path| path.starts_with(&config.project.root) && !config.project.holds_home;
    let is_narrow = |path: &PathBuf| {
        path.is_absolute() && !home.starts_with(path) && path.components().count() > 2 && !is_in_project(path)
    };

    let at_home = TOOLCHAINS.iter().map(|name| home::locate(config, name));
    let named = TOOLCHAIN_VARIABLES.iter().filter_map(|name| config.env.absolute_path(name));
    // Cargo and yarn also look for these in every folder above the project, and stop at one they cannot open.
    let secrets = config.secrets();
    let settings = registries::FILES.iter().filter_map(|name| RegistryFile::read(config, name, &secrets));
    let clean_settings = settings.filter(|file| file.is_clean).map(|file| file.path);
    for path in at_home.chain(named).chain(clean_settings).filter(is_narrow) {
        rules.reveal(&path);
    }
    for folder in config.env.search_path().filter(is_narrow) {
        rules.reveal(&folder);
        // Not the whole prefix: tools such as `~/.fly` keep their login beside their `bin`.
        let prefix = folder.parent().filter(|prefix| folder.ends_with("bin") && prefix != home);
        if let Some(prefix) = prefix.filter(|prefix| rules.access(prefix) == Access::Hidden) {
            let parts =
                ["lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"].map(|part| prefix.join(part));
            parts.iter().filter(|part| !part.ends_with(".local/share")).for_each(|part| rules.reveal(part));
        }
    }
}

fn open_project(rules: &mut Rules, config: &Config, work: Access) {
    let root = &config.project.root;
    if let Some(dirs) = git_dirs(root) {
        rules.set(&dirs.common, work);
        read_only(rules, &dirs.common.join("hooks"));
    }
    if config.project.holds_home {
        for entry in home::ordinary_entries(config).iter().filter(|entry| !entry.is_symlink()) {
            rules.set(entry, work);
        }
    }
}

/// A link here could have been left by an agent, to have its target revealed.
fn read_only(rules: &mut Rules, path: &Path) {
    if !path.is_symlink() {
        rules.set(path, Access::Read);
    }
}
