//! The user's registry, mirror and proxy settings, with the credentials taken out.

use std::fs;
use std::path::PathBuf;

use afk_config::{Config, Secrets, looks_secret, url_password};

use super::home::locate;

/// Below the home folder.
pub(super) const FILES: &[&str] = &[
    ".bundle/config",
    ".bunfig.toml",
    ".cargo/config",
    ".cargo/config.toml",
    ".condarc",
    ".config/go/env",
    ".config/mise/config.toml",
    ".config/pip/pip.conf",
    ".config/pnpm/rc",
    ".config/uv/uv.toml",
    ".gemrc",
    ".gradle/gradle.properties",
    ".m2/settings.xml",
    ".npmrc",
    ".pip/pip.conf",
    ".yarnrc",
    ".yarnrc.yml",
];

pub(super) struct RegistryFile {
    pub path: PathBuf,
    /// What commands may see of it.
    pub text: String,
    /// Nothing had to be taken out.
    pub is_clean: bool,
}

impl RegistryFile {
    pub(super) fn read(config: &Config, name: &str, secrets: &Secrets) -> Option<Self> {
        let path = locate(config, name);
        let whole = String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned();
        let text = without_credentials(name, &whole, secrets);
        Some(Self { path, is_clean: text == whole, text })
    }
}

fn without_credentials(name: &str, text: &str, secrets: &Secrets) -> String {
    let mut text = text.to_owned();
    for element in ["servers", "password", "passphrase"].into_iter().filter(|_| name.ends_with(".xml")) {
        while let Some((before, rest)) = text.split_once(&format!("<{element}>")) {
            text =
                [before, rest.split_once(&format!("</{element}>")).map_or("", |(_, after)| after)].concat();
        }
    }
    // These two files take logins under names of the user's own choosing, so only known keys are kept.
    let is_known = |line: &str| match name {
        ".gradle/gradle.properties" => {
            ["org.gradle.", "systemProp.", "kotlin."].iter().any(|start| line.starts_with(start))
        }
        ".bundle/config" => !line.contains("__") || line.starts_with("BUNDLE_MIRROR"),
        _ => true,
    };
    let is_harmless = |line: &&str| {
        let has_conda_token = name == ".condarc" && line.contains("/t/");
        is_known(line)
            && !has_conda_token
            && !sets_secret(line)
            && url_password(line).is_none()
            && !secrets.occur_in(line)
    };
    text.split_inclusive('\n').filter(is_harmless).collect()
}

/// Whether the line gives a plain value to a key with a secret's name, in INI, TOML, YAML or XML.
fn sets_secret(line: &str) -> bool {
    let separator = ["=", ": ", "\" ", ">"].into_iter().find(|separator| line.contains(separator));
    let pieces: Vec<&str> = separator.map(|separator| line.split(separator).collect()).unwrap_or_default();
    pieces.windows(2).any(|pair| {
        let (key, value) = (pair[0].split_whitespace().last().unwrap_or_default(), pair[1].trim());
        // Taking out the first line of a list would break the file, and a provider only says where to ask.
        let is_plain = !value.starts_with(['[', '{']) && !matches!(value, "" | "true" | "false");
        is_plain && looks_secret(key) && !key.contains("provider")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_everything_else_stays() {
        let cases = [
            (".npmrc", "registry=https://r.example/\nalways-auth=true\n", "//r.example/:_authToken=SECRET\n"),
            (".yarnrc.yml", "npmRegistryServer: \"https://r.example\"\n", "npmAuthToken: SECRET\n"),
            (".yarnrc", "registry \"https://r.example\"\n", "\"//r.example/:_authToken\" \"SECRET\"\n"),
            (
                ".cargo/config.toml",
                "global-credential-providers = [\n  \"cargo:token\",\n]\n",
                "token = \"SECRET\"\n",
            ),
            (
                ".bunfig.toml",
                "[install]\n",
                "registry = { url = \"https://r.example\", token = \"SECRET\" }\n",
            ),
            (".config/pip/pip.conf", "[global]\n", "index-url = https://me:SECRET@r.example/simple\n"),
            (".condarc", "channels:\n", "  - https://r.example/t/SECRET/main\n"),
            (
                ".gradle/gradle.properties",
                "org.gradle.caching=true\n",
                "nexusLogin=SECRET\nsystemProp.http.proxyPassword=SECRET\n",
            ),
            (
                ".m2/settings.xml",
                "<mirror><url>https://r.example</url></mirror>\n",
                "<password>\n  SECRET\n</password>",
            ),
        ];
        for (name, harmless, credential) in cases {
            assert_eq!(
                without_credentials(name, &format!("{harmless}{credential}"), &Secrets::default()),
                harmless
            );
        }
    }
}
